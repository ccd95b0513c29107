"""Altitudes that are wrong, out of date or missing."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sectorcast.base.compiled import inlined, kernel
from sectorcast.base.flight import too_steep
from sectorcast.base.runs import run_bounds
from sectorcast.base.units import Flags, Floats, Ints
from sectorcast.tracks.tracks import Reach, Tracks

STEP_FT = 250  # the least departure from the expected altitude that is a step
BENDING_FTS2 = 1.0  # and more, by the square of the time between two reports
REPORTED_SLACK_FTS, UNKNOWN_RATE_FTS, RETURN_SLACK_FTS = 12.0, 70.0, 8.0
LONGEST_SPIKE_S = 65  # from the last good report to the next; a level bust takes longer
END_REPORTS, END_S = 3, 10
TREND_S, TIMING_S = 8.0, 10.0
GROWTH = 1.5  # a departure that goes on to this many times its first step is being flown
CLEAR_STEP_FT = 800  # where no climb rate is reported
OUTDATED_FT, ASSUMED_FPM, FRESH_WITHIN_S = 100, 2_000, 60


class Profile(NamedTuple):
    time_s: Floats
    altitude_ft: Floats
    rate_fpm: Floats


def spikes(tracks: Tracks, reach: Reach) -> Flags:
    """Runs that step away from the altitude and its reported rate, and step back. A real climb does neither."""
    known = ~np.isnan(tracks.altitude_ft)
    rows = slice(None) if known.all() else np.flatnonzero(known)
    profile = Profile(tracks.time_s[rows], tracks.altitude_ft[rows], tracks.vertical_rate_fpm[rows])
    faulty, found = np.zeros(len(tracks), bool), np.zeros(len(profile.time_s), bool)
    _spikes(run_bounds(tracks.target[rows]), profile, float(reach.max_gap_s), reach.causal, found)
    faulty[rows] = found
    return faulty


@kernel
def _spikes(bounds: Ints, profile: Profile, gap_s: float, causal: bool, faulty: Flags) -> None:
    """Looking backwards, or beside the few reports at a track's end, no return can be seen: the step must be clear."""
    time_s, altitude_ft, rate_fpm = profile
    for target in range(len(bounds) - 1):
        first, stop = bounds[target], bounds[target + 1]
        since, judged = first, first  # the trend is from `since` to the last good report
        for row in range(first + 1, stop):
            good = row - 1
            if row < judged:
                continue
            if time_s[row] - time_s[good] > gap_s:
                first = since = row
                continue
            if abs(altitude_ft[row] - altitude_ft[good]) <= STEP_FT:
                continue
            while since < good and (time_s[good] - time_s[since + 1] >= TREND_S or faulty[since]):
                since += 1
            trend_fts = (altitude_ft[good] - altitude_ft[since]) / (time_s[good] - time_s[since])
            step_ft = abs(_step_ft(profile, good, row, trend_fts))
            if not step_ft:
                continue
            back, returned = _way_back(profile, good, stop, trend_fts, step_ft, gap_s)
            clear = step_ft >= CLEAR_STEP_FT or not np.isnan(rate_fpm[good] + rate_fpm[row])
            ends = back == stop or time_s[back] - time_s[back - 1] > gap_s
            is_tail = ends and _is_few(time_s, row, back) and back - row < row - first
            if clear if causal else returned or (clear and is_tail):
                for spike in range(row, back):
                    faulty[spike] = True
                since, judged = since if returned else back, back + 1
                continue
            if clear and _is_few(time_s, first, row) and row - first < back - row:
                for spike in range(first, row):
                    faulty[spike] = True
            since = row


@inlined
def _way_back(
    profile: Profile, good: int, stop: int, trend_fts: float, step_ft: float, gap_s: float
) -> tuple[int, bool]:
    """The report that steps back in line after `good`, or else the first that shows that none will."""
    time_s, altitude_ft, _ = profile
    impossible = too_steep(abs(altitude_ft[good + 1] - altitude_ft[good]), time_s[good + 1] - time_s[good])
    longest_s = gap_s if impossible else LONGEST_SPIKE_S
    slack_fts = UNKNOWN_RATE_FTS if impossible else RETURN_SLACK_FTS
    for back in range(good + 2, stop):
        span_s = time_s[back] - time_s[good]
        if span_s > longest_s:
            return back, False
        off_ft = abs(_off_ft(profile, good, back, trend_fts))
        if off_ft > GROWTH * step_ft and not (impossible or step_ft >= CLEAR_STEP_FT):
            return back, False
        in_line = off_ft <= min(step_ft / 3, STEP_FT + slack_fts * span_s)
        if in_line and _step_ft(profile, back - 1, back, trend_fts):
            return back, True
    return stop, False


@inlined
def _off_ft(profile: Profile, start: int, end: int, trend_fts: float) -> float:
    """How far a report is from what the trend or the reported rates lead to, whichever is nearer."""
    time_s, altitude_ft, rate_fpm = profile
    climbed_ft, elapsed_s = altitude_ft[end] - altitude_ft[start], time_s[end] - time_s[start]
    by_trend_ft = climbed_ft - trend_fts * elapsed_s
    by_rate_ft = climbed_ft - (rate_fpm[start] + rate_fpm[end]) / 120 * elapsed_s
    if np.isnan(by_trend_ft) and np.isnan(by_rate_ft):
        return np.sign(climbed_ft) * max(abs(climbed_ft) - UNKNOWN_RATE_FTS * elapsed_s, 0.0)
    return by_trend_ft if np.isnan(by_rate_ft) or abs(by_trend_ft) < abs(by_rate_ft) else by_rate_ft


@inlined
def _step_ft(profile: Profile, start: int, end: int, trend_fts: float) -> float:
    """The same, but zero if a change of climb or a rough clock could explain it."""
    elapsed_s, off_ft = profile.time_s[end] - profile.time_s[start], _off_ft(profile, start, end, trend_fts)
    slack_fts = BENDING_FTS2 * elapsed_s
    if not np.isnan(profile.rate_fpm[start] + profile.rate_fpm[end]):
        slack_fts = min(slack_fts, REPORTED_SLACK_FTS)
    timing_ft = 0.0 if np.isnan(trend_fts) else min(abs(trend_fts), UNKNOWN_RATE_FTS) * min(elapsed_s, TIMING_S)
    return off_ft if abs(off_ft) > STEP_FT + slack_fts * elapsed_s + timing_ft else 0.0


@inlined
def _is_few(time_s: Floats, first: int, stop: int) -> bool:
    return stop - first <= END_REPORTS or time_s[stop - 1] - time_s[first] <= END_S


def newer_than_position(tracks: Tracks, reach: Reach) -> Flags:
    """A row that repeats an old position may carry a later altitude. It goes if fresh reports can stand in for it."""
    if not (tracks.position_age_s > 0).any():
        return np.zeros(len(tracks), dtype=bool)
    rate_fpm = np.abs(np.nan_to_num(tracks.vertical_rate_fpm, nan=ASSUMED_FPM))
    doubted = rate_fpm / 60 * tracks.position_age_s > OUTDATED_FT
    rows, before, after = _between(tracks, doubted, ~doubted & ~np.isnan(tracks.altitude_ft), reach.causal)
    doubted[:] = False
    doubted[rows] = tracks.time_s[after] - tracks.time_s[before] <= FRESH_WITHIN_S
    return doubted


def fill_altitude(tracks: Tracks, reach: Reach) -> Tracks:
    """Interpolate missing altitudes between known ones within the gap limit of each other, or hold the last."""
    missing = np.isnan(tracks.altitude_ft)
    if not missing.any():
        return tracks
    rows, before, after = _between(tracks, missing, ~missing, reach.causal)
    span_s = tracks.time_s[after] - tracks.time_s[before]
    share = np.where(span_s <= reach.max_gap_s, (tracks.time_s[rows] - tracks.time_s[before]) / span_s, np.nan)
    altitude_ft = tracks.altitude_ft.copy()
    altitude_ft[rows] = altitude_ft[before] + share * np.nan_to_num(altitude_ft[after] - altitude_ft[before])
    return replace(tracks, altitude_ft=altitude_ft)


def no_altitude(tracks: Tracks, reach: Reach) -> Flags:
    return np.isnan(tracks.altitude_ft)


def _between(tracks: Tracks, wanted: Flags, sound: Flags, causal: bool) -> tuple[Ints, Ints, Ints]:
    """The wanted rows with a sound one of their target on each side, and those two. If causal, the later is itself."""
    known, rows = np.flatnonzero(sound), np.flatnonzero(wanted)
    place = np.searchsorted(known, rows)
    rows, place = (column[(place > 0) & (causal | (place < len(known)))] for column in (rows, place))
    before, after = known[place - 1], rows if causal else known[place]
    same = tracks.target[before] == tracks.target[after]
    return rows[same], before[same], after[same]
