"""ADSB.lol's daily archives: where they are, and what is kept of them."""
