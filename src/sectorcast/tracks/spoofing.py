"""Spoofed positions: an aircraft held on a point or a small circle, where it could not be flying."""

import numpy as np
import pandas as pd

from sectorcast.base.compiled import kernel
from sectorcast.base.flight import too_far
from sectorcast.base.geodesy import to_degrees
from sectorcast.base.units import Flags, Floats, Ints
from sectorcast.base.vectors import apart_m, row_of
from sectorcast.tracks.pace import slower_than
from sectorcast.tracks.tracks import Reach, Tracks

SPAN_S = 30, 120
HIGH_FT, HIGH_KT = 18_000, 70  # the least headway at this altitude and above
JET_FT, JET_KT = 29_000, 90
CLAIMED_KT, CLAIMED_SHARE = 150, 0.35  # a reported speed above this, of which under this share is made good
LEAP_S = 60  # a leap to a site would be impossible even with this much more time
SITE_M, SITE_S = 6_000, 600
SITE_DEG, SITE_AIRCRAFT, MOST_SITES = 0.2, 3, 200


def spoofed(tracks: Tracks, reach: Reach) -> Flags:
    """Too slow for its height or for its reported speed; or loitering where another is, or where it leapt to."""
    altitude_ft, reported_kt = tracks.altitude_ft, tracks.groundspeed_kt
    least_kt = np.where(altitude_ft >= JET_FT, float(JET_KT), HIGH_KT)
    loiters = _slow(tracks, least_kt, SPAN_S, reach)
    crawls = reported_kt < least_kt / 2
    if not (loiters.any() or crawls.any()):
        return _frozen(tracks, reach)
    unseen = _unseen(tracks, reach)
    high = (altitude_ft >= HIGH_FT) & (loiters | crawls & unseen)
    leapt_to = np.zeros(len(tracks), bool)
    _leapt_to(tracks.aircraft, tracks.target, tracks.time_s, tracks.position_m, loiters, leapt_to)
    evidence = np.flatnonzero(high | leapt_to)
    doubted = np.flatnonzero((loiters | unseen) & ~high)
    evidence = evidence[np.argsort(tracks.time_s[evidence], kind="stable")]
    evidence_s, doubted_s = tracks.time_s[evidence], tracks.time_s[doubted]
    first = np.searchsorted(evidence_s, doubted_s - SITE_S)
    stop = np.searchsorted(evidence_s, doubted_s + (0 if reach.causal else SITE_S), side="right")
    high[doubted] = _near_any(tracks.position_m[doubted], tracks.position_m[evidence], first, stop)
    return high | _frozen(tracks, reach)


def _slow(tracks: Tracks, speed_kt: Floats, span_s: tuple[int, int], reach: Reach) -> Flags:
    slow = slower_than(tracks, speed_kt, span_s)
    return slow if reach.causal or not slow.any() else slow | slower_than(tracks, speed_kt, span_s, ahead=True)


def _frozen(tracks: Tracks, reach: Reach) -> Flags:
    claimed_kt = CLAIMED_SHARE * tracks.groundspeed_kt
    claimed_kt[claimed_kt <= CLAIMED_SHARE * CLAIMED_KT] = 0
    return _slow(tracks, claimed_kt, (SPAN_S[0], 60), reach)


def _unseen(tracks: Tracks, reach: Reach) -> Flags:
    """Reports with too little track around them to show any motion."""
    return ~_slow(tracks, np.full(len(tracks), np.inf), SPAN_S, reach)


@kernel
def _leapt_to(aircraft: Ints, strand: Ints, time_s: Floats, position_m: Floats, loiters: Flags, found: Flags) -> None:
    """The loitering reports of strands that begin far beyond the reach of the one before."""
    leapt, before, first = False, 0, 0
    for row in range(1, len(strand)):
        if strand[row] != strand[row - 1]:
            before, first = row - 1, row
            while before > 0 and strand[before - 1] == strand[row - 1] and time_s[before] > time_s[row]:
                before -= 1
            leapt = aircraft[before] == aircraft[row] and too_far(
                apart_m(position_m, before, row), abs(time_s[row] - time_s[before]) + LEAP_S
            )
        found[row] = leapt and loiters[row] and time_s[row] - time_s[first] <= SITE_S


def _near_any(places_m: Floats, others_m: Floats, first: Ints, stop: Ints) -> Flags:
    """Whether each place is on one site with any of its own run of the others."""
    near = np.zeros(len(places_m), bool)
    if (first < stop).any():
        _mark_near(places_m, others_m, first, stop, near)
    return near


@kernel
def _mark_near(places_m: Floats, others_m: Floats, first: Ints, stop: Ints, near: Flags) -> None:
    for place in range(len(near)):
        x, y, z = row_of(places_m, place)
        for other in range(first[place], stop[place]):
            u, v, w = row_of(others_m, other)
            if (u - x) ** 2 + (v - y) ** 2 + (w - z) ** 2 < SITE_M**2:
                near[place] = True
                break


def by_place(tracks: Tracks, aircraft: Ints, position_m: Floats, names: pd.Index) -> pd.DataFrame:
    """Spoofed reports, as the number for each aircraft at each place.

    An aircraft whose sound reports also come there is left out: it is parked, and its altitude is what is false.
    """
    first, stop = np.searchsorted(tracks.aircraft, aircraft), np.searchsorted(tracks.aircraft, aircraft, side="right")
    elsewhere = ~_near_any(position_m, tracks.position_m, first, stop)
    aircraft, (latitude, longitude) = names[aircraft[elsewhere]], to_degrees(position_m[elsewhere])
    table = pd.DataFrame({"aircraft": aircraft, "latitude": latitude.round(2), "longitude": longitude.round(2)})
    return table.value_counts().rename("reports").reset_index()


def sites(places: pd.DataFrame) -> list[dict[str, float]]:
    """Where several aircraft were held, the busiest first. `places` is any number of `by_place` tables, joined."""
    places = places.groupby(["latitude", "longitude", "aircraft"], as_index=False)["reports"].sum()
    found: list[dict[str, float]] = []
    while len(places) and len(found) < MOST_SITES:
        latitude, longitude = places.groupby(["latitude", "longitude"])["reports"].sum().idxmax()
        near = ((places["latitude"] - latitude).abs() <= SITE_DEG) & (
            (places["longitude"] - longitude).abs() <= SITE_DEG
        )
        counts = {"aircraft": places["aircraft"][near].nunique(), "reports": int(places["reports"][near].sum())}
        found.append({"latitude": float(latitude), "longitude": float(longitude)} | counts)
        places = places[~near]
    return sorted((site for site in found if site["aircraft"] >= SITE_AIRCRAFT), key=lambda site: -site["aircraft"])
