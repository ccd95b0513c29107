"""The report's opening chapter: the sector's key figures, and a verdict on each claim of the two papers."""
