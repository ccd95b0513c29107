"""Running the notebooks, and turning them into one page."""
