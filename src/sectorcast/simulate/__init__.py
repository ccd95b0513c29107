"""Seeded, simulated traffic with a controller. Nothing here is real, or tuned to either paper's findings."""
