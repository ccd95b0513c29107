"""From reports to events and series."""
