"""Chaos behind counting noise: a hidden intensity follows a map, and the counts are Poisson draws from it."""
