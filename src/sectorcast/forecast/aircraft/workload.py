"""How busy the sector has lately been, as it was seen at the time."""

import numpy as np
import pandas as pd

from sectorcast.base.units import Ints
from sectorcast.extract.gather import near_m
from sectorcast.forecast.aircraft.futures import is_within
from sectorcast.forecast.aircraft.question import question_for
from sectorcast.forecast.aircraft.reckoning import on_straight_lines
from sectorcast.forecast.aircraft.sky import Live, Sky

WINDOWS_MIN = (1, 10, 30, 120)
FRESH_S = 30


def minutes_before(as_of_s: Ints) -> Ints:
    """Every whole minute that the workload at these moments draws on."""
    return np.arange(as_of_s[0] - 60 * (max(WINDOWS_MIN) - 1), as_of_s[-1] + 1, 60)


def workload(sky: Sky, live: Live, minutes_s: Ints, pairs: tuple[str, ...] = ()) -> pd.DataFrame:
    """Recent mean counts, by minute; NaN if nothing was heard. `pairs` names counts to add, on straight lines."""
    sector, settings = sky.traffic.sector, sky.traffic.settings.model_copy(update={"period_s": 60})
    live = live.take(np.isin(live.as_of_s, minutes_s) & (live.age_s <= FRESH_S))
    live = live.take(is_within(sector, live.position_m, near_m(settings)))
    legs = live.legs(0, settings.level_rate_fpm)
    inside = sector.contains_points(legs.position_m, legs.altitude_ft)
    counted = {"volume": inside, "outside": ~inside, "appeared": live.tracked_s < 60}
    times_s = {name: live.as_of_s[rows] for name, rows in counted.items()}
    for name in pairs:
        found = on_straight_lines(live, question_for(name, 1, settings), sector, settings.level_rate_fpm)
        times_s[name] = live.as_of_s[found.a]
    counts = pd.DataFrame(
        {name: np.bincount(np.searchsorted(minutes_s, at), minlength=len(minutes_s)) for name, at in times_s.items()},
        index=minutes_s,
    )
    # Whether a silence is an outage may not be known yet, so no silent minute is read as an empty sky.
    counts = counts.where(counts["volume"] + counts["outside"] > 0)
    means = {f"_{window}": counts.rolling(window, min_periods=1) for window in WINDOWS_MIN}
    return pd.concat([(rolling.sum() / rolling.count()).add_suffix(name) for name, rolling in means.items()], axis=1)
