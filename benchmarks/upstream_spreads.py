"""How far cruising aircraft stray from their straight lines: in real files, and in the simulator's upstream hour.

python benchmarks/upstream_spreads.py FILE...
"""

import sys

import numpy as np
import pandas as pd

import sectorcast as sc
from sectorcast.base.geodesy import norm
from sectorcast.forecast.aircraft.sky import Sky
from sectorcast.simulate.run import simulate

CRUISE_FT, LEVEL_FPM = 29_000, 300


def spreads(data):
    traffic = data.traffic
    minutes_s = np.arange(traffic.first_report_s // 60 + 3, traffic.last_report_s // 60 + 1, dtype=int) * 60
    live = Sky(traffic, -np.inf).seen_at(minutes_s).live
    legs, rows = live.legs(0, LEVEL_FPM), {}
    index = pd.Series(np.arange(len(live)), [live.aircraft, live.as_of_s])
    index = index[~index.index.duplicated()]
    for minutes in (5, 10, 20):
        later = index.reindex(pd.MultiIndex.from_arrays([live.aircraft, live.as_of_s + 60 * minutes])).to_numpy()
        cruising = (live.altitude_ft > CRUISE_FT) & (legs.climb_fts == 0) & (live.tracked_s >= 60)
        now = np.flatnonzero(cruising & np.isfinite(later))
        then, speed_ms = later[now].astype(int), norm(live.velocity_ms[now])
        moved_m, ahead = legs.position_m[then] - legs.position_m[now], live.velocity_ms[now] / speed_ms[:, None]
        across_m = (moved_m * np.cross(legs.position_m[now] / norm(legs.position_m[now])[:, None], ahead)).sum(axis=1)
        errors_m = {"across": across_m, "along": norm(moved_m) - speed_ms * 60 * minutes}
        stays_up = live.altitude_ft[then] > CRUISE_FT
        high = (live.altitude_ft > CRUISE_FT)[later[np.isfinite(later)].astype(int)]
        rows[minutes] = {
            f"{name} km, {level:.0%}": np.quantile(np.abs(error_m[stays_up]), level) / 1000
            for name, error_m in errors_m.items()
            for level in (0.5, 0.9)
        } | {
            "changed level, %": 100 * np.mean(np.abs(live.altitude_ft[then] - live.altitude_ft[now])[stays_up] > 500),
            "came from below FL150, %": 100 * np.mean(live.altitude_ft[np.isfinite(later)][high] < 15_000),
        }
    return pd.DataFrame(rows)


sources = {name: name for name in sys.argv[1:]} | {"simulated": simulate("enroute", 0.5, 1).upstream}
print(pd.concat({name: spreads(sc.measure(source)) for name, source in sources.items()}, axis=1).round(1).to_string())
