"""One peer's pair search, in the peers' environment: `searches.py NAME STATES.parquet PAIRS.parquet`.

Prints the least time of a few runs. Loading, and shaping the input as the peer wants it, are not timed.
"""

import sys
import timeit
from types import SimpleNamespace

import numpy as np
import pandas as pd

LATERAL_M, VERTICAL_FT, LOOK_AHEAD_S, M_PER_FT = 9260, 800, 300, 0.3048


def traffic_cpa(table):
    from traffic.core import Traffic

    flights, result = Traffic(table).assign_id().eval(), []
    address = flights.data.groupby("flight_id")["icao24"].first()
    seconds = timeit.timeit(
        lambda: result.append(flights.closest_point_of_approach(10_000, 1200, max_workers=2)), number=1
    )
    close = result[0].data.query("lateral * 1852 < 10_000 and vertical < 1200")
    sides = [address[close[f"flight_id_{side}"]].to_numpy() for side in "xy"]
    return seconds, pd.DataFrame(
        {"time": close["timestamp"].to_numpy(), "a": np.minimum(*sides), "b": np.maximum(*sides)}
    )


def bluesky(table):
    from bluesky.traffic.asas import cstatebased

    columns = {
        "lat": "latitude",
        "lon": "longitude",
        "trk": "track",
        "gs": "speed_ms",
        "alt": "height_m",
        "vs": "climb_ms",
    }
    calls = []
    for _, rows in table.groupby("time_s"):
        sky = SimpleNamespace(**{key: rows[name].to_numpy(copy=True) for key, name in columns.items()})
        sky.id, sky.ntraf = list(rows.index), len(rows)
        calls.append(
            (
                sky,
                sky,
                *(np.full(len(rows), float(limit)) for limit in (LATERAL_M, VERTICAL_FT * M_PER_FT, LOOK_AHEAD_S)),
            )
        )
    return _best(
        lambda: [cstatebased.detect(*call)[0] for call in calls],
        lambda found: [p for ps in found for p in ps if p[0] < p[1]],
    )


def kd_tree(table):
    from scipy.spatial import cKDTree

    points, feet = np.ascontiguousarray(table[["x", "y", "z"]]), table["altitude_ft"].to_numpy()
    instants = [(rows[0], rows[-1] + 1) for rows in table.groupby("time_s").indices.values()]

    def search():
        for first, stop in instants:
            tree = cKDTree(points[first:stop], balanced_tree=False, compact_nodes=False)
            pairs = first + tree.query_pairs(LATERAL_M, output_type="ndarray")
            yield pairs[np.abs(feet[pairs[:, 0]] - feet[pairs[:, 1]]) < VERTICAL_FT]

    return _best(lambda: list(search()), np.concatenate)


def _best(search, to_pairs):
    return min(timeit.repeat(search, number=1, repeat=3)), pd.DataFrame(to_pairs(search()), columns=["a", "b"])


if __name__ == "__main__":
    name, source, target = sys.argv[1:]
    seconds, pairs = {"traffic": traffic_cpa, "bluesky": bluesky, "kd-tree": kd_tree}[name](pd.read_parquet(source))
    pairs.to_parquet(target)
    print(seconds)
