"""Echoes: one aircraft shown again as a second target, by another source or by ground radar's view of it."""

import numpy as np

from sectorcast.base.compiled import inlined, kernel
from sectorcast.base.runs import run_bounds
from sectorcast.base.units import Flags, Floats, Ints
from sectorcast.base.vectors import apart_m, between, dot, resolved
from sectorcast.tracks.tracks import ANONYMOUS, NO_ADDRESS, OWN_ADSB, Reach, Tracks

ECHO_LATERAL_M, ECHO_VERTICAL_FT = 1_000, 400
OVERRUN_S = 15  # an echo often starts as the aircraft's own reports pause
DELAY_S, SAME_CALLSIGN_DELAY_S = 8, 60  # by which another source's clock may differ
NEAR_M = 20_000
AROUND_S = 120


def echoes(tracks: Tracks, reach: Reach) -> Flags:
    """Reports of a target that, most of the time around them, keeps to one with a better claim to be the aircraft.

    The better is its own ADS-B, then a relayed position, then a bare callsign, then an anonymous target. Of two
    addresses with one callsign, it is the first in order.
    """
    if not tracks.standing.any() and (tracks.callsign < 0).all():
        return np.zeros(len(tracks), dtype=bool)
    bounds = run_bounds(np.cumsum(np.r_[True, ~tracks.follows(reach.max_gap_s)], dtype=np.int32))
    names, doubted = (tracks.aircraft, tracks.callsign, tracks.standing), np.zeros(len(bounds) - 1, bool)
    _doubted(bounds, *names, np.full(tracks.callsign.max() + 2, -1), doubted)
    beside, mostly = np.zeros((2, len(tracks)), bool)
    if doubted.any():
        boxes_m = np.tile([[np.inf], [-np.inf]], (len(doubted), 1, 3))
        _enclose(bounds, tracks.position_m, boxes_m)
        flown = tracks.time_s, tracks.position_m, tracks.altitude_ft
        pieces = _contemporaries(tracks.time_s[bounds[:-1]], tracks.time_s[bounds[1:] - 1], np.flatnonzero(doubted))
        _beside(bounds, *pieces, boxes_m, *names, *flown, reach.causal, beside)
    if beside.any():
        _mostly(bounds, tracks.time_s, beside, reach.causal, mostly)
    return mostly


def _contemporaries(start_s: Floats, end_s: Floats, doubted: Ints) -> tuple[Ints, Ints]:
    """The pieces in order of start; and rows of each doubted one, with the range of that order that may overlap it."""
    hosts = np.argsort(start_s)
    earliest = np.searchsorted(np.maximum.accumulate(end_s[hosts]), start_s[doubted] - OVERRUN_S)
    stop = np.searchsorted(start_s[hosts], end_s[doubted] + OVERRUN_S, side="right")
    return hosts, np.column_stack([doubted, earliest, stop])


@kernel
def _doubted(bounds: Ints, aircraft: Ints, callsign: Ints, standing: Ints, owner: Ints, doubted: Flags) -> None:
    """The pieces of track that are not an aircraft's own ADS-B, or use the callsign of an earlier aircraft."""
    for piece in range(len(doubted)):
        for row in range(bounds[piece], bounds[piece + 1]):
            if owner[callsign[row]] < 0:
                owner[callsign[row]] = aircraft[row]
            if standing[row] != OWN_ADSB or (callsign[row] >= 0 and owner[callsign[row]] != aircraft[row]):
                doubted[piece] = True


@kernel
def _enclose(bounds: Ints, position_m: Floats, boxes_m: Floats) -> None:
    """Widen each piece's box, of a low and a high corner, to hold it."""
    for piece in range(len(boxes_m)):
        for row in range(bounds[piece], bounds[piece + 1]):
            for axis in range(3):
                boxes_m[piece, 0, axis] = min(boxes_m[piece, 0, axis], position_m[row, axis])
                boxes_m[piece, 1, axis] = max(boxes_m[piece, 1, axis], position_m[row, axis])


@kernel
def _mostly(bounds: Ints, time_s: Floats, beside: Flags, causal: bool, mostly: Flags) -> None:
    for piece in range(len(bounds) - 1):
        first, stop, count = bounds[piece], bounds[piece], 0
        for row in range(bounds[piece], bounds[piece + 1]):
            while stop < bounds[piece + 1] and time_s[stop] <= time_s[row] + (0 if causal else AROUND_S):
                count, stop = count + beside[stop], stop + 1
            while time_s[first] < time_s[row] - AROUND_S:
                count, first = count - beside[first], first + 1
            mostly[row] = 2 * count > stop - first or (beside[row] and 3 * count > stop - first and not causal)


@kernel
def _beside(
    bounds: Ints,
    hosts: Ints,
    doubted: Ints,
    boxes_m: Floats,
    aircraft: Ints,
    callsign: Ints,
    standing: Ints,
    time_s: Floats,
    position_m: Floats,
    altitude_ft: Floats,
    causal: bool,
    beside: Flags,
) -> None:
    """Whether each report lies where a better claimed piece of track was at that moment."""
    for number in range(len(doubted)):
        own = doubted[number, 0]
        for host in hosts[doubted[number, 1] : doubted[number, 2]]:
            first, last = bounds[host], bounds[host + 1] - 1
            apart = aircraft[first] == aircraft[bounds[own]] or first == last
            apart |= max(time_s[first] - time_s[bounds[own + 1] - 1], time_s[bounds[own]] - time_s[last]) > OVERRUN_S
            for axis in range(3):
                apart |= boxes_m[own, 0, axis] - boxes_m[host, 1, axis] > NEAR_M
                apart |= boxes_m[host, 0, axis] - boxes_m[own, 1, axis] > NEAR_M
            latest = first
            for row in range(bounds[own], bounds[own] if apart else bounds[own + 1]):
                while latest < last and time_s[latest + 1] <= time_s[row]:
                    latest += 1
                end = latest if causal or latest == last else latest + 1
                if end > first and time_s[first] - OVERRUN_S < time_s[row] < time_s[end] + OVERRUN_S:
                    start = end - 1
                    while start > first and time_s[end] - time_s[start] < OVERRUN_S / 2:
                        start -= 1
                    delay_s = _delay_s(aircraft, callsign, standing, row, latest)
                    previous = max(row - 1, bounds[own])
                    beside[row] |= delay_s >= 0 and _on_leg(
                        time_s, position_m, altitude_ft, (start, end), (previous, row), delay_s
                    )


@inlined
def _delay_s(aircraft: Ints, callsign: Ints, standing: Ints, row: int, host: int) -> float:
    """How far in time the report may be from the host and still be its echo; negative if it cannot be one."""
    named = min(callsign[row], callsign[host]) >= 0
    if named and callsign[row] == callsign[host]:
        better = (standing[host], aircraft[host]) < (standing[row], aircraft[row])
        return SAME_CALLSIGN_DELAY_S if better else -1.0
    if standing[host] >= standing[row] or (named and standing[row] < NO_ADDRESS):
        return -1.0
    return DELAY_S if not named or standing[row] == ANONYMOUS else 0.0


@inlined
def _on_leg(
    time_s: Floats, position_m: Floats, altitude_ft: Floats, leg: tuple[int, int], own: tuple[int, int], delay_s: float
) -> bool:
    """Whether a report is on the line through a leg, going the same way, where the leg puts it give or take a delay."""
    (start, end), (previous, row) = leg, own
    direction, leg_s = between(position_m, start, end), time_s[end] - time_s[start]
    share, across_m2 = resolved(between(position_m, start, row), direction)
    due = (time_s[row] - time_s[start]) / leg_s
    nearest = min(max(share, due - delay_s / leg_s), due + delay_s / leg_s)
    off_m2 = across_m2 + dot(direction, direction) * (share - nearest) ** 2
    above_ft, climbed_ft = altitude_ft[row] - altitude_ft[start], altitude_ft[end] - altitude_ft[start]
    off_ft = min(abs(above_ft - climbed_ft * due), abs(above_ft - climbed_ft * nearest))
    if off_m2 > ECHO_LATERAL_M**2 or off_ft > ECHO_VERTICAL_FT:
        return False
    return (
        min(apart_m(position_m, start, row), apart_m(position_m, end, row)) < NEAR_M
        and dot(between(position_m, previous, row), direction) >= 0
    )
