"""Who will enter the sector, when, and at what level."""

import numpy as np
import pandas as pd

from sectorcast.base.times import to_timestamps
from sectorcast.base.units import HOUR_S
from sectorcast.forecast.aircraft.forecaster import Forecaster, View
from sectorcast.forecast.aircraft.futures import DRAWN, batches

STEP_S = 20
LISTED_FROM = 0.1


def entries(forecaster: Forecaster, view: View) -> pd.DataFrame:
    """Each aircraft outside at each moment, with the share of its drawn futures that enter, and their range."""
    sector, seen = forecaster.sky.traffic.sector, view.seen
    live = seen.live.take(np.isin(seen.live.as_of_s, view.as_of_s))
    position_m, altitude_ft = live.straight_on(np.zeros(1), forecaster.settings.level_rate_fpm)
    live = live.take(~sector.contains_points(position_m[:, 0], altitude_ft[:, 0]))
    prospects, after_s = forecaster.prospects(live, view), np.arange(0.0, HOUR_S + 1, STEP_S)
    times_s, levels_ft = [], []
    for rows in batches(len(live)):
        futures = prospects.futures(rows, after_s)
        first, enters = futures.inside[:, DRAWN].argmax(axis=2), futures.inside[:, DRAWN].any(axis=2)
        times_s.append(np.where(enters, np.maximum(after_s[first] - STEP_S / 2, 0), np.nan))
        levels_ft.append(
            np.where(enters, np.take_along_axis(futures.point[:, DRAWN, :, 3], first[..., None], 2)[..., 0], np.nan)
        )
    time_s, level_ft = np.concatenate(times_s), np.concatenate(levels_ft)
    probability = np.isfinite(time_s).mean(axis=1)
    listed = probability >= LISTED_FROM
    live = live.take(listed)
    (early_s, entry_s, late_s), (low_ft, entry_ft, high_ft) = (
        np.nanquantile(of[listed], [0.05, 0.5, 0.95], axis=1, method="weibull").reshape(3, -1)
        for of in (time_s, level_ft)
    )
    columns = {
        "as_of": to_timestamps(live.as_of_s),
        "aircraft": seen.aircraft_names[live.aircraft],
        "callsign": seen.callsign_names.take(live.callsign, fill_value=np.nan),
        "probability": probability[listed],
        "entry": to_timestamps(live.as_of_s + entry_s.round()),
        "earliest": to_timestamps(live.as_of_s + np.maximum(early_s - STEP_S / 2, 0).round()),
        "latest": to_timestamps(live.as_of_s + (late_s + STEP_S / 2).round()),
        "altitude_ft": entry_ft.round(-2),
        "lowest_ft": low_ft.round(-2),
        "highest_ft": high_ft.round(-2),
    }
    return pd.DataFrame(columns, copy=False).sort_values(["as_of", "entry"], ignore_index=True)
