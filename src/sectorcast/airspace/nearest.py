"""The nearest great-circle arc to each of many points."""

import numba
import numpy as np
import pandas as pd

from sectorcast.geodesy import norm
from sectorcast.units import Floats, Ints

CELLS_PER_RADIUS = 200  # about 32 km


def nearest_arc(position_m: Floats, ends_m: Floats) -> Ints:
    """`ends_m[i]` holds an arc's two ends. Points in one cell share a short list of the arcs that can be nearest."""
    points = position_m / norm(position_m)[:, None]
    start, end = (ends_m / norm(ends_m)[..., None]).transpose(1, 0, 2)
    pole = np.cross(start, end)
    pole /= np.maximum(norm(pole), 1e-300)[:, None]
    arcs = np.stack([start, end, pole, np.cross(pole, start), np.cross(end, pole)], axis=1)
    x, y, z = np.floor(points * CELLS_PER_RADIUS).astype(np.int64).T
    cell = pd.factorize((x * 1024 + y) * 1024 + z)[0]
    order = np.argsort(cell.astype(np.min_scalar_type(cell.max(initial=0))), kind="stable")
    return _nearest(points, cell, order, arcs)


@numba.njit(cache=True, nogil=True)
def _nearest(points: Floats, cell: Ints, order: Ints, arcs: Floats) -> Ints:
    nearest, listed, from_cell = np.zeros(len(points), np.int64), np.empty(len(arcs), np.int64), np.empty(len(arcs))
    current, count = -1, 0
    for row in order:
        if cell[row] != current:
            current, count, least = cell[row], 0, np.inf
            for arc in range(len(arcs)):
                from_cell[arc] = np.sqrt(_squared_chord(points, row, arcs, arc))
                least = min(least, from_cell[arc])
            for arc in range(len(arcs)):
                if from_cell[arc] <= least + 2 * np.sqrt(3) / CELLS_PER_RADIUS:
                    listed[count] = arc
                    count += 1
        least = np.inf
        for place in range(count):
            squared = _squared_chord(points, row, arcs, listed[place])
            if squared < least:
                least, nearest[row] = squared, listed[place]
    return nearest


@numba.njit(cache=True, nogil=True, inline="always")
def _squared_chord(points: Floats, row: int, arcs: Floats, arc: int) -> float:
    """To the arc itself if the point is abeam of it, else to the nearer end."""
    start = end = pole = past_start = before_end = 0.0
    for axis in range(3):
        start += points[row, axis] * arcs[arc, 0, axis]
        end += points[row, axis] * arcs[arc, 1, axis]
        pole += points[row, axis] * arcs[arc, 2, axis]
        past_start += points[row, axis] * arcs[arc, 3, axis]
        before_end += points[row, axis] * arcs[arc, 4, axis]
    cosine = max(start, end)
    if past_start > 0 and before_end > 0:
        cosine = np.sqrt(max(1 - pole * pole, 0.0))
    return max(2 - 2 * cosine, 0.0)
