"""The LSTM paper's five columns from plain pandas and cKDTree: `plain_series.py FOLDER ROUTES.geojson OUT.csv`."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyproj
from scipy.spatial import cKDTree

folder, routes, out = sys.argv[1:]
geod, to_xyz = pyproj.Geod(ellps="WGS84"), pyproj.Transformer.from_crs(4326, 4978, always_xy=True)
measured = ["longitude", "latitude", "altitude", "groundspeed"]


def xyz(longitude, latitude):
    return np.column_stack(to_xyz.transform(longitude, latitude, np.zeros(len(longitude))))


reports = pd.read_parquet(folder, columns=["timestamp", "icao24", *measured])
reports["time"] = (reports.pop("timestamp") - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
reports["icao24"] = pd.factorize(reports["icao24"])[0]
reports = reports.sort_values(["icao24", "time"]).drop_duplicates(["icao24", "time"])
reports["leg"] = (reports["icao24"].diff().ne(0) | reports["time"].diff().gt(180)).cumsum()

pieces = []
for _, leg in reports.groupby("leg"):
    time = leg["time"].to_numpy()
    grid = np.arange(np.ceil(time[0] / 10) * 10, time[-1] + 1e-6, 10)
    values = [np.interp(grid, time, leg[name].to_numpy()) for name in measured]
    pieces.append(np.column_stack([grid, np.full(len(grid), leg["icao24"].iloc[0]), *values]))
states = pd.DataFrame(np.concatenate(pieces), columns=["time", "icao24", *measured])
states = states[states["altitude"].between(28_800, 41_200)]
states["minute"] = states["time"] // 60 * 60

lines = json.loads(Path(routes).read_text())["coordinates"]
length_km = np.array([geod.inv(*start, *end)[2] / 1000 for start, end in lines])
samples = [
    geod.npts(*start, *end, int(km / 2) + 2, initial_idx=0, terminus_idx=0)
    for (start, end), km in zip(lines, length_km, strict=True)
]
segment = np.repeat(np.arange(len(lines)), [len(points) for points in samples])
stays = states.groupby(["minute", "icao24"])[["longitude", "latitude", "groundspeed"]].mean()
nearest = cKDTree(xyz(*np.concatenate(samples).T)).query(xyz(stays["longitude"], stays["latitude"]), workers=-1)[1]
stays["per_km"] = 1 / length_km[segment[nearest]]
series = stays.groupby("minute").agg(
    volume=("per_km", "size"), density=("per_km", "sum"), velocity=("groundspeed", "mean")
)
series["velocity"] *= 1.852

safety = {}
for minute, rows in states[states["time"] == states["minute"]].groupby("minute"):
    points, metres, reach_m = xyz(rows["longitude"], rows["latitude"]), rows["altitude"].to_numpy() * 0.3048, 10_000
    tree = cKDTree(points)
    while len(rows) > 1:
        a, b = tree.query_pairs(reach_m, output_type="ndarray").T
        ratio = np.maximum(np.linalg.norm(points[a] - points[b], axis=1) / 10_000, np.abs(metres[a] - metres[b]) / 300)
        if len(ratio) and ratio.min() <= reach_m / 10_000:
            safety[minute] = (ratio < 1).sum(), ratio.min() - 1
            break
        reach_m *= 2
series.join(pd.DataFrame(safety.values(), list(safety), ["paper_conflicts", "min_index"])).to_csv(out)
