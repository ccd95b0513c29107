import numpy as np
import pandas as pd
import pytest

from sectorcast.extract.pipeline import measure
from sectorcast.simulate.run import simulate

BOX = -41.5, 29, -38.5, 31


@pytest.fixture(scope="session")
def simulation():
    return simulate("enroute", 13 / 24, seed=7)


@pytest.fixture(scope="session")
def reports(simulation):
    """Simulated traffic, with jumps and missing values for the cleaning to act on."""
    table = simulation.reports.query("'2024-01-01 06:30Z' <= timestamp < '2024-01-01 11:00Z'")
    rng = np.random.default_rng(0)
    table["latitude"] += rng.random(len(table)) < 0.005
    for column in ("altitude", "track", "vertical_rate"):
        table[column] = table[column].mask(rng.random(len(table)) < 0.03)
    return table


@pytest.fixture(scope="session")
def extraction(reports):
    return measure(reports)


@pytest.fixture(scope="session")
def with_upstream(simulation):
    return pd.concat([simulation.reports, simulation.upstream]).query("timestamp >= '2024-01-01 03:00Z'")


@pytest.fixture(scope="session")
def in_sector(with_upstream):
    return measure(with_upstream, bbox=BOX, rules="china")
