"""Sweep and prune: of the aircraft at one instant, the few pairs that are worth solving exactly.

Each straight leg sweeps out a box in space and altitude. The boxes are put in order along one axis, so that those which
one can overlap follow it in a short run. They are kept in single precision, whose rounding cannot part two that touch.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sectorcast.base.compiled import inlined, kernel
from sectorcast.base.errors import InputError
from sectorcast.base.runs import run_bounds
from sectorcast.base.times import iso
from sectorcast.base.units import Floats, Ints
from sectorcast.extract.legs import Legs

Boxes = NDArray[np.float32]  # eight rows: the lows of x, y, z and altitude, then the highs

AXIS_SAMPLE = 32
LANES = 32  # boxes tested at once
BIT_MODULUS = 37  # the first 32 powers of two leave different remainders
LANE_OF_BIT = np.zeros(BIT_MODULUS, np.uint64)
LANE_OF_BIT[2 ** np.arange(LANES) % BIT_MODULUS] = np.arange(LANES)


class Height(NamedTuple):
    """How far above an aircraft to look for another."""

    usual_ft: float
    wide_ft: float = 0.0
    wide_from_ft: float = np.inf


def overlapping(legs: Legs, lateral_m: float, height: Height, most: float = np.inf) -> tuple[Ints, Ints]:
    """Rows `a` < `b` of one instant whose boxes come within the limits. A box with a NaN overlaps none.

    Over `most` pairs are refused.
    """
    boxes = np.empty((8, len(legs.time_s)), np.float32)
    lateral, vertical = (legs.position_m.ravel(), legs.velocity_ms.ravel()), (legs.altitude_ft, legs.climb_fts)
    _fill_boxes(boxes, *lateral, *vertical, legs.duration_s, float(lateral_m), height)
    bounds, pairs = run_bounds(legs.time_s), np.empty((2, len(legs.time_s)), np.int64)
    busiest = np.diff(bounds).max(initial=0)
    ordered, work = np.empty((8, busiest + LANES), np.float32), np.empty((5, busiest + 2), np.uint32)
    while (found := _sweep(boxes, legs.position_m, bounds, ordered, work, pairs)) > pairs.shape[1]:
        if found > most:
            raise InputError(
                f"From {iso(legs.time_s[0])}, each aircraft has about {2 * found // len(legs.time_s):,} others near "
                "it, which is over the limit and far denser than real traffic. Check the positions and the minima."
            )
        pairs = np.empty((2, found), np.int64)
    return pairs[0, :found], pairs[1, :found]


@kernel
def _fill_boxes(
    boxes: Boxes,
    xyz_m: Floats,
    xyz_ms: Floats,
    altitude_ft: Floats,
    climb_fts: Floats,
    duration_s: Floats,
    lateral_m: float,
    height: Height,
) -> None:
    for side in range(3):
        for row in range(len(duration_s)):
            at = np.uint64(3 * row + side)
            boxes[side, row], boxes[4 + side, row] = _span(xyz_m[at], xyz_ms[at] * duration_s[row], lateral_m)
    for row in range(len(duration_s)):
        low_ft, high_ft = _span(altitude_ft[row], climb_fts[row] * duration_s[row], 0.0)
        boxes[3, row], boxes[7, row] = (
            low_ft,
            high_ft + (height.wide_ft if high_ft >= height.wide_from_ft else height.usual_ft),
        )


@inlined
def _span(start: float, change: float, margin: float) -> tuple[float, float]:
    """Written so that a NaN change gives NaN."""
    return start + (0 if change > 0 else change), start + (0 if change < 0 else change) + margin


@kernel
def _sweep(
    boxes: Boxes, position_m: Floats, bounds: Ints, ordered: Boxes, work: NDArray[np.uint32], pairs: Ints
) -> int:
    """Write as many pairs as fit, and return how many there are. `ordered` and `work` hold an instant at a time."""
    rows, reach, found = work[0], work[1], 0
    for instant in range(len(bounds) - 1):
        first, count = bounds[instant], bounds[instant + 1] - bounds[instant]
        if count > LANES:
            axis = _widest_axis(position_m, first, first + count)
            _order(boxes[axis, first : first + count], boxes[4 + axis, first : first + count], work)
        else:
            for place in range(count):
                rows[place], reach[place] = place, count
        for side in range(8):
            for place in range(count):
                ordered[side, place] = boxes[side, np.uint64(first + rows[place])]
        for lane in range(LANES):  # so that every test can take whole lanes
            ordered[0, np.uint64(count + lane)] = np.nan

        for box in range(count):
            for start in range(box + 1, reach[box], LANES):
                hits = _overlaps(ordered, box, start)
                while hits:
                    bit = hits & (np.uint64(0) - hits)
                    hits ^= bit
                    a, b = rows[box], rows[np.uint64(start) + LANE_OF_BIT[bit % np.uint64(BIT_MODULUS)]]
                    if found < pairs.shape[1]:
                        pairs[0, found], pairs[1, found] = first + min(a, b), first + max(a, b)
                    found += 1
    return found


@inlined
def _widest_axis(position_m: Floats, first: int, stop: int) -> int:
    """Judged by the first few rows."""
    widest, widest_m = 0, -1.0
    for axis in range(3):
        low_m, high_m = np.inf, -np.inf
        for row in range(first, min(stop, first + AXIS_SAMPLE)):
            low_m, high_m = min(low_m, position_m[row, axis]), max(high_m, position_m[row, axis])
        if high_m - low_m > widest_m:
            widest, widest_m = axis, high_m - low_m
    return widest


@inlined
def _order(low: Boxes, high: Boxes, work: NDArray[np.uint32]) -> None:
    """A bucket sort, which needs no comparisons. `work` gets the rows in order, then where each one's run ends."""
    rows, reach, bucket, last_bucket, free = work[0], work[1], work[2], work[3], work[4]
    count, least, most = len(low), np.float32(np.inf), np.float32(-np.inf)
    for row in range(0, count, 1 + count // (4 * AXIS_SAMPLE)):  # those beyond the sample share the end buckets
        least, most = low[row] if low[row] < least else least, low[row] if low[row] > most else most
    scale = np.float32(count / max(np.float64(most - least), 1.0))
    for row in range(count):
        bucket[row] = _bucket((low[row] - least) * scale, count)
        last_bucket[row] = _bucket((high[row] - least) * scale, count)
    for place in range(count + 1):
        free[place] = 0
    for row in range(count):
        free[bucket[row]] += 1
    before = 0
    for place in range(count + 1):
        free[place], before = before, before + free[place]
    for row in range(count):
        rows[free[bucket[row]]] = row
        free[bucket[row]] += 1  # each ends as the place after its last box
    for place in range(count):
        reach[place] = free[last_bucket[rows[place]]]


@inlined
def _bucket(place: np.float32, last: int) -> np.int32:
    """NaN goes in the first."""
    place = place if place > 0 else np.float32(0)
    return np.int32(place if place < np.float32(last) else np.float32(last))


@inlined
def _overlaps(boxes: Boxes, box: int, start: int) -> np.uint64:
    """A bit for each lane. With no branch and unsigned indices, it compiles to vector code."""
    hits = np.uint32(0)
    for lane in range(LANES):
        other, overlap = np.uint64(start + lane), True
        for side in range(4):
            overlap &= (boxes[side, other] <= boxes[4 + side, box]) & (boxes[side, box] <= boxes[4 + side, other])
        hits = np.uint32(hits | (np.uint32(1 << lane) if overlap else np.uint32(0)))
    return np.uint64(hits)
