"""Forecasting counts: one model interface, one splitter, one scorer."""
