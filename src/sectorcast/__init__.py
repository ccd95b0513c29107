"""From raw ADS-B to a report on flight conflicts in an air traffic sector."""
