"""What the futures of two aircraft do to each other."""

import numpy as np

from sectorcast.base.compiled import inlined, kernel
from sectorcast.base.flight import is_climbing
from sectorcast.base.threads import THREADS, in_parallel
from sectorcast.base.units import Flags, Floats, Ints
from sectorcast.extract.pairs import Relative, abeam, inside_cylinder
from sectorcast.forecast.aircraft.futures import RULED, Futures
from sectorcast.forecast.aircraft.question import Question
from sectorcast.forecast.aircraft.sky import Live

PAIRINGS = 2  # each drawn future of one aircraft meets this many of the other's
OUTCOMES = ("event", "legs", "lateral", "tracked", "least_m", "least_ft")
FUTURE_NAMES = ("straight", "levelling", "holding", "drawn")


def meetings(live: Live, futures: Futures, a: Ints, b: Ints, question: Question) -> dict[str, Floats]:
    """Each of `OUTCOMES` under each of `FUTURE_NAMES`."""

    def meet(rows: Ints) -> Floats:
        limits = (*question.limits(live, a[rows], b[rows]), float(question.look_ahead_s))
        table = np.zeros((len(rows), len(FUTURE_NAMES), len(OUTCOMES)))
        _outcomes(futures.point, futures.inside, futures.after_s, a[rows], b[rows], limits, futures.level_fpm, table)
        return table

    table = np.concatenate(in_parallel(meet, np.array_split(np.arange(len(a)), THREADS)))
    return {
        f"{future}_{outcome}": table[:, row, column]
        for row, future in enumerate(FUTURE_NAMES)
        for column, outcome in enumerate(OUTCOMES)
    }


@kernel
def _outcomes(
    point: Floats,
    inside: Flags,
    after_s: Floats,
    a: Ints,
    b: Ints,
    limits: tuple[Floats, Floats, float],
    level_rate_fpm: float,
    table: Floats,
) -> None:
    """`OUTCOMES` under each rule, then their mean over pairings of drawn futures."""
    ruled = len(RULED)
    drawn = point.shape[1] - ruled
    for pair in range(len(a)):
        own = limits[0][pair], limits[1][pair], limits[2]
        for trial in range(ruled + drawn * PAIRINGS):
            first = second = slot = trial
            if trial >= ruled:
                number, turn = (trial - ruled) % drawn, (trial - ruled) // drawn
                first, second, slot = ruled + number, ruled + (number + 5 * turn + 1) % drawn, ruled
            outcome = _meet(point, inside, after_s, (a[pair], first), (b[pair], second), own, level_rate_fpm)
            for column in range(len(OUTCOMES)):
                table[pair, slot, column] += outcome[column] / (1 if trial < ruled else drawn * PAIRINGS)


@inlined
def _meet(
    point: Floats,
    inside: Flags,
    after_s: Floats,
    first: tuple[int, int],
    second: tuple[int, int],
    limits: tuple[float, float, float],
    level_rate_fpm: float,
) -> tuple[float, float, float, float, float, float]:
    """`OUTCOMES` for one future of each aircraft. `legs` is the share with an event; `least_ft` is while near."""
    lateral_m, vertical_ft, look_ahead_s = limits
    legs = len(after_s) - 1
    event = lateral = tracked = 0.0
    least_m, least_ft = 3 * lateral_m, 3 * vertical_ft
    for leg in range(legs):
        start, end = _apart(point, first, second, leg), _apart(point, first, second, leg + 1)
        if np.isnan(start[0] + end[0]) or not (inside[(*first, leg)] or inside[(*second, leg)]):
            continue
        seconds = after_s[leg + 1] - after_s[leg]
        climb_fts = (end[3] - start[3]) / seconds
        if look_ahead_s and not is_climbing(60 * climb_fts, level_rate_fpm):
            climb_fts = 0.0
        rate = ((end[0] - start[0]) / seconds, (end[1] - start[1]) / seconds, (end[2] - start[2]) / seconds, climb_fts)
        seconds += look_ahead_s
        tracked += 1 / legs
        abeam_s, miss_m2, speed_ms2 = abeam(start, rate)
        short_by_s = max(-abeam_s, abeam_s - seconds, 0.0)
        least_m = min(least_m, np.sqrt(miss_m2 + speed_ms2 * short_by_s**2))
        enter_s, leave_s, _ = inside_cylinder(start, rate, seconds, lateral_m, np.inf)
        if enter_s >= 0:
            entering_ft, leaving_ft = start[3] + climb_fts * enter_s, start[3] + climb_fts * leave_s
            gap_ft = 0.0 if entering_ft * leaving_ft < 0 else min(abs(entering_ft), abs(leaving_ft))
            least_ft, lateral = min(least_ft, gap_ft), 1.0
            event += (gap_ft < vertical_ft) / legs
    return np.sign(event), event, lateral, tracked, least_m, least_ft


@inlined
def _apart(point: Floats, first: tuple[int, int], second: tuple[int, int], time: int) -> Relative:
    (i, k), (j, m) = first, second
    return (
        float(point[j, m, time, 0] - point[i, k, time, 0]),
        float(point[j, m, time, 1] - point[i, k, time, 1]),
        float(point[j, m, time, 2] - point[i, k, time, 2]),
        float(point[j, m, time, 3] - point[i, k, time, 3]),
    )
