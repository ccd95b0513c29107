"""Volume 10 to 20 minutes ahead from priors alone, against persistence, in the busy 2 by 3 degree boxes of a file.

    python benchmarks/cold_start.py FILE

The priors were set outside Europe, so only European boxes are scored. Forecasts start five minutes into the data.
"""

import sys

import numpy as np
import pandas as pd

import sectorcast as sc
from sectorcast.base.times import to_seconds
from sectorcast.forecast.aircraft.forecaster import daily_views
from sectorcast.forecast.aircraft.priors import Priors
from sectorcast.forecast.aircraft.sky import Sky

EUROPE = -24, 36, 42, 72
HORIZONS, LEAST_VOLUME = (10, 15, 20), 5


def errors(reports, rules):
    boxes = pd.DataFrame({"west": reports["longitude"] // 3 * 3, "south": reports["latitude"] // 2 * 2})
    minutes = reports["timestamp"].dt.floor("min")
    heard = boxes.assign(aircraft=reports["icao24"], minute=minutes).drop_duplicates().value_counts(["west", "south"])
    for west, south in heard.index[heard >= LEAST_VOLUME * minutes.nunique() * 0.9]:
        if not (EUROPE[0] <= west <= EUROPE[2] and EUROPE[1] <= south <= EUROPE[3]):
            continue
        try:
            data = sc.measure(reports, bbox=(west, south, west + 3, south + 2), rules=rules)
        except sc.InputError:  # nothing flies at those levels
            continue
        volume = data.series["volume"].set_axis(to_seconds(data.series.index).astype(int))
        if not volume.mean() >= LEAST_VOLUME:
            continue
        priors, as_of_s = Priors(Sky(data.traffic, -np.inf), "volume"), volume.index[5:21].to_numpy()
        for view in daily_views(priors.sky, as_of_s):
            for horizon, period in zip(HORIZONS, priors.periods(view, HORIZONS), strict=True):
                forecast, last = period.forecast(), volume.reindex(view.as_of_s - 60).to_numpy()
                actual = volume.reindex(view.as_of_s + 60 * (horizon - 1)).to_numpy()
                columns = {"ours": (forecast.mean - actual) ** 2, "persistence": (last - actual) ** 2}
                columns["mass"] = forecast.mass_between(np.nan_to_num(actual), 0.05, 0.95)
                yield pd.DataFrame(columns).dropna().assign(box=f"{west},{south}", horizon=horizon)


def summary(table):
    """The interval comes from resampling whole boxes."""
    sums = table.groupby("box")[["ours", "persistence"]].sum().to_numpy()
    drawn = sums[np.random.default_rng(1).integers(len(sums), size=(2000, len(sums)))].sum(axis=1)
    low, high = np.quantile(np.sqrt(drawn[:, 0] / drawn[:, 1]), [0.025, 0.975])
    ratio = np.sqrt(table["ours"].sum() / table["persistence"].sum())
    return f"{len(sums)} boxes, RMSE ratio {ratio:.2f} ({low:.2f}-{high:.2f}), mass in 90 {table['mass'].mean():.3f}"


for path in sys.argv[1:]:
    for rules in ("icao", "auto"):
        table = pd.concat(errors(pd.read_parquet(path), rules))
        for name, rows in [("all", table), *table.groupby("horizon")]:
            print(f"{rules}, {name} min: {summary(rows)}", flush=True)
