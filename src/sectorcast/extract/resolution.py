"""How a conflict ended, and whether that looks like a controller's doing. docs/interventions.md has the reasons."""

from math import ceil
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from sectorcast.airspace.context import TERMINAL_FT
from sectorcast.airspace.rules import Rules, load_rules, minima
from sectorcast.base.compiled import kernel
from sectorcast.base.geodesy import norm, to_track
from sectorcast.base.measures import RESOLUTIONS
from sectorcast.base.settings import ExtractionSettings
from sectorcast.base.units import Flags, Floats, Ints
from sectorcast.extract.legs import held_climb_fts
from sectorcast.extract.pairs import abeam, relative
from sectorcast.extract.scene import Columns
from sectorcast.extract.separation import worst_moment
from sectorcast.tracks.resample import Timeline

LEVEL_OFF, TURN, LEVEL_CHANGE, SPEED, LOSS, UNKNOWN = range(len(RESOLUTIONS))
SAMPLE_S = 10  # or the next multiple of the step
MANOEUVRE_S = 30  # a manoeuvre shows this long after the last prediction
RELEASE_S = 120  # a climb that was held for the other aircraft goes on within this long of passing it
STEADY, BEFORE, END = 0, 2, 3  # samples, of which `END` is at the last prediction
CONFLICTS_AT_ONCE = 2_000

# Shares of the minima.
LEAST_GAIN = 0.05  # a change that adds less explains nothing
NEEDED, NEEDED_IN_TERMINAL = 1.1, 2  # without the manoeuvre, the pair would have come within this
STILL_NEAR = 3  # and with it, they came within this

TURN_DEG, STRAIGHT_DEG, SPEED_SHARE, RATE_FTS = 10, 3, 0.1, 800 / 60
UNDONE_SHARE = 0.5
LEAST_STEP_FT, MOST_STEP_FT, RESUMED_FT = 500, 2_300, 300
TIE = 1e-6  # rounding must not decide between equals


class Flown(NamedTuple):
    """Arrays of (aircraft of the pair, conflict, sample), which are NaN where there is no track."""

    position_m: Floats
    altitude_ft: Floats
    velocity_ms: Floats
    speed_kt: Floats
    track_deg: Floats
    climb_fts: Floats

    @classmethod
    def of(cls, timeline: Timeline, reports: Ints, time_s: Ints, level_rate_fpm: float) -> Self:
        states = timeline.at(np.repeat(reports.ravel(), time_s.shape[1]), np.tile(time_s.ravel(), 2))
        track_deg = to_track(states.position_m, states.velocity_ms)
        motion = states.groundspeed_kt, track_deg, held_climb_fts(states.vertical_rate_fpm, level_rate_fpm)
        columns = states.position_m, states.altitude_ft, states.velocity_ms, *motion
        return cls._make(column.reshape(2, *time_s.shape, *column.shape[1:]) for column in columns)


def followed_s(settings: ExtractionSettings) -> int:
    """How long a pair is followed after its conflict ends, in whole minutes. Only then is an intervention known."""
    return 60 * ceil((settings.look_ahead_s + RELEASE_S) / 60)


def resolve(timeline: Timeline, runs: pd.DataFrame, wanted: Flags, settings: ExtractionSettings) -> Columns:
    """For the wanted runs of sightings, each taken as the end of a conflict: a place in `RESOLUTIONS`, and a flag."""
    resolution, intervention = np.full(len(runs), UNKNOWN, np.int8), np.zeros(len(runs), bool)
    sample_s, rules = timeline.step_s * ceil(SAMPLE_S / timeline.step_s), load_rules(settings)
    after_s = sample_s * np.arange(-END, followed_s(settings) // sample_s + 1)
    reports, end_s = runs[["report_a", "report_b"]].to_numpy().T, runs["end_s"].to_numpy()
    conflicts = np.flatnonzero(wanted)
    for first in range(0, len(conflicts), CONFLICTS_AT_ONCE):
        rows = conflicts[first : first + CONFLICTS_AT_ONCE]
        flown = Flown.of(timeline, reports[:, rows], end_s[rows, None] + after_s, settings.level_rate_fpm)
        with np.errstate(invalid="ignore", divide="ignore"):
            resolution[rows], intervention[rows] = _judge(flown, after_s, rules)
    return {"resolution": resolution, "intervention": intervention}


def _judge(flown: Flown, after_s: Ints, rules: Rules) -> tuple[Ints, Flags]:
    shown = int(np.searchsorted(after_s, MANOEUVRE_S))
    for column in flown:  # a track that has only just begun is taken from there
        column[:, :, BEFORE] = np.where(np.isnan(column[:, :, BEFORE]), column[:, :, END], column[:, :, BEFORE])
    share = _least_share(flown.position_m, flown.altitude_ft, rules, END)
    lost = share < 1 - TIE
    signs = _signs_of_avoidance(flown, after_s, shown, rules)
    avoided = [sign.any(axis=0) & ~lost & (share < STILL_NEAR) for sign in signs.values()]
    otherwise = _most_telling_change(flown, shown, after_s[-1], rules)
    return np.select([lost, *avoided], [LOSS, *signs], otherwise), np.any(avoided, axis=0)


def _signs_of_avoidance(flown: Flown, after_s: Ints, shown: int, rules: Rules) -> dict[int, Flags]:
    """For each aircraft, the manoeuvres that were needed and did not last. A flight's own turns and climbs do last."""
    turned_deg = (flown.track_deg - flown.track_deg[..., BEFORE, None] + 180) % 360 - 180
    faster = np.log(flown.speed_kt / flown.speed_kt[..., BEFORE, None])
    steeper_fts = flown.climb_fts - flown.climb_fts[..., BEFORE, None]
    moved_ft = np.abs(flown.altitude_ft - flown.altitude_ft[..., BEFORE, None])[..., END:]
    level = flown.climb_fts == 0
    low = flown.altitude_ft[..., END].max(axis=0) < TERMINAL_FT
    unavoided = _share_if_unchanged(flown, after_s, rules)
    needed = unavoided < np.where(low, NEEDED_IN_TERMINAL, NEEDED)

    was_straight = ~(np.abs(turned_deg[..., STEADY]) > STRAIGHT_DEG)
    stepped = (level[..., END:] & (moved_ft > LEAST_STEP_FT) & (moved_ft < MOST_STEP_FT)).any(axis=-1)
    left_level = level[..., BEFORE] & ~level[..., shown] & stepped & (unavoided < NEEDED)
    changed_rate = low & needed & ~level[..., BEFORE] & _is_undone(steeper_fts, shown, RATE_FTS)
    paused = level[..., END : np.searchsorted(after_s, 2 * MANOEUVRE_S) + 1].any(axis=-1)
    overhead, held = _at_passing(flown, after_s, rules)
    return {
        TURN: needed & (low | was_straight) & _is_undone(turned_deg, shown, TURN_DEG),
        SPEED: needed & _is_undone(faster, shown, SPEED_SHARE),
        LEVEL_CHANGE: left_level | (changed_rate & ~paused),
        LEVEL_OFF: held | (changed_rate & paused & overhead),
    }


def _is_undone(change: Floats, shown: int, least: float) -> Flags:
    """Whether there is a change of this size once it shows, and much of it is later taken back."""
    onward = change[..., shown:] * np.sign(change[..., shown, None])
    taken_back = onward < (1 - UNDONE_SHARE) * np.fmax.accumulate(onward, axis=-1) - TIE
    return (onward[..., 0] > least - TIE) & taken_back.any(axis=-1)


def _at_passing(flown: Flown, after_s: Ints, rules: Rules) -> tuple[Flags, Flags]:
    """Whether the two pass within the lateral minimum; and whether each waits on the next level, then goes on."""
    apart_m = np.nan_to_num(norm(np.subtract(*flown.position_m[:, :, END:])), nan=np.inf)
    conflict, passing = np.arange(len(apart_m)), END + apart_m.round(3).argmin(axis=-1)
    released = np.searchsorted(after_s, after_s[passing] + RELEASE_S).clip(max=len(after_s) - 1)
    altitude_ft = flown.altitude_ft[:, conflict, passing]
    lateral_m, vertical_ft = minima(rules, *altitude_ft)
    overhead = apart_m.min(axis=-1) < lateral_m
    adjacent = np.abs(np.subtract(*altitude_ft)) < vertical_ft + rules.tolerance_ft - TIE
    onward_ft = (flown.altitude_ft[:, conflict, released] - altitude_ft) * np.sign(flown.climb_fts[..., END])
    return overhead, overhead & adjacent & (flown.climb_fts[:, conflict, passing] == 0) & (onward_ft > RESUMED_FT + TIE)


def _share_if_unchanged(flown: Flown, after_s: Ints, rules: Rules) -> Floats:
    """The least share of the minima had each aircraft in turn kept its motion, while the other flew as it did."""
    since_s, shares = after_s[END:] - after_s[BEFORE], []
    for own in range(2):
        position_m, altitude_ft = flown.position_m[:, :, END:].copy(), flown.altitude_ft[:, :, END:].copy()
        start_m, start_ft, velocity_ms, _, _, climb_fts = (column[own, :, BEFORE, None] for column in flown)
        position_m[own] = start_m + velocity_ms * since_s[:, None]
        altitude_ft[own] = np.where(np.isnan(altitude_ft[own]), np.nan, start_ft + climb_fts * since_s)
        shares.append(_least_share(position_m, altitude_ft, rules))
    return np.array(shares)


def _most_telling_change(flown: Flown, shown: int, ahead_s: int, rules: Rules) -> Ints:
    """Of each aircraft's change in climb, track and speed, the one that alone parts the predicted paths the most."""
    start_m, start_ft, old_ms, old_kt, _, old_fts = (column[:, :, END] for column in flown)
    _, _, new_ms, new_kt, _, new_fts = (column[:, :, shown] for column in flown)
    faster = new_kt / old_kt

    def share(own: int, velocity_ms: Floats, climb_fts: Floats) -> Floats:
        end_m, end_ft = start_m + old_ms * ahead_s, start_ft + old_fts * ahead_s
        end_m[own], end_ft[own] = (start_m + velocity_ms * ahead_s)[own], (start_ft + climb_fts * ahead_s)[own]
        return _least_share(np.stack([start_m, end_m], axis=2), np.stack([start_ft, end_ft], axis=2), rules)

    eased = (np.abs(new_fts) < np.abs(old_fts)) & (new_fts * old_fts >= 0)
    changes = [  # a change of speed keeps the slope
        (np.where(eased, LEVEL_OFF, LEVEL_CHANGE), old_ms, new_fts / faster),
        (np.full(eased.shape, TURN), new_ms / faster[..., None], old_fts),
        (np.full(eased.shape, SPEED), old_ms * faster[..., None], old_fts * faster),
    ]
    names = np.concatenate([name for name, *_ in changes])
    gains = np.array([share(own, *motion) for _, *motion in changes for own in range(2)]) - share(0, old_ms, old_fts)
    gains = np.nan_to_num(gains).round(6)
    return np.where(gains.max(axis=0) > LEAST_GAIN, np.choose(gains.argmax(axis=0), names), UNKNOWN)


def _least_share(position_m: Floats, altitude_ft: Floats, rules: Rules, first: int = 0) -> Floats:
    """For each pair, on straight legs between the samples from `first` on. It is under 1 in a loss; NaN with no leg."""
    _, pairs, samples = altitude_ft.shape
    least = np.full(pairs, np.nan)
    _lower_to_shares(position_m.reshape(-1, 3), altitude_ft.ravel(), rules, first, samples, least)
    return least


@kernel
def _lower_to_shares(
    position_m: Floats, altitude_ft: Floats, rules: Rules, first: int, samples: int, least: Floats
) -> None:
    for pair in range(len(least)):
        for sample in range(first, samples - 1):
            a, b = np.uint64(pair * samples + sample), np.uint64((len(least) + pair) * samples + sample)
            next_a, next_b = a + np.uint64(1), b + np.uint64(1)
            start, end = relative(position_m, altitude_ft, a, b), relative(position_m, altitude_ft, next_a, next_b)
            move = end[0] - start[0], end[1] - start[1], end[2] - start[2], end[3] - start[3]
            if not np.isnan(move[0] + move[3]):
                before = minima(rules, altitude_ft[a], altitude_ft[b])
                after = minima(rules, altitude_ft[next_a], altitude_ft[next_b])
                lateral_m, vertical_ft = min(before[0], after[0]), min(before[1], after[1])
                leg = 0.0, 1.0, min(max(abeam(start, move)[0], 0.0), 1.0)
                share = worst_moment(start, move, leg, lateral_m, vertical_ft - rules.tolerance_ft)[1]
                least[pair] = np.fmin(least[pair], share)
