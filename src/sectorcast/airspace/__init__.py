"""Sector volumes, route segments and separation rules."""
