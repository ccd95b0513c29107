"""The nearest great-circle arc to each of many points."""

import numpy as np

from sectorcast.base.compiled import inlined, kernel
from sectorcast.base.geodesy import norm
from sectorcast.base.units import Floats, Ints

LEVELS = 9  # of halving a cube around the Earth, down to cells of 25 km
CELLS_TO_EDGE = 2 ** (LEVELS - 1)
ROUNDING = 1e-6


def nearest_arc(position_m: Floats, ends_m: Floats) -> Ints:
    """`ends_m[i]` holds an arc's two ends. Of arcs that are equally near, the first is taken."""
    points = np.minimum(position_m / norm(position_m)[:, None], np.nextafter(1, 0))
    start, end = (ends_m / norm(ends_m)[..., None]).transpose(1, 0, 2)
    pole = np.cross(start, end)
    pole /= np.maximum(norm(pole), 1e-300)[:, None]
    arcs = np.stack([start, end, pole, np.cross(pole, start), np.cross(end, pole)], axis=1)
    cell, nearest = np.zeros((2, len(points)), np.int64)
    _cells(points, cell)
    order = np.sort(cell << 32 | np.arange(len(cell))) & 0xFFFF_FFFF
    listed = np.tile(np.arange(len(arcs), dtype=np.uint32), (LEVELS + 1, 1))
    _nearest(points, cell, order, arcs, listed, np.full(LEVELS + 1, len(arcs)), np.empty(len(arcs)), nearest)
    return nearest


@kernel
def _cells(points: Floats, cell: Ints) -> None:
    """Three bits for each level, the coarsest first."""
    for row in range(len(points)):
        for axis in range(3):
            along = np.int64(np.floor(points[row, axis] * CELLS_TO_EDGE)) + CELLS_TO_EDGE
            for level in range(LEVELS):
                cell[row] |= (along >> level & 1) << 3 * level + axis


@kernel
def _nearest(
    points: Floats, cell: Ints, order: Ints, arcs: Floats, listed: Ints, counts: Ints, chord: Floats, nearest: Ints
) -> None:
    """Each cell lists those of the enclosing cell's arcs that can be nearest to a point in it."""
    current = -1
    for row in order:
        point = points[row, 0], points[row, 1], points[row, 2]
        for level in range(LEVELS - 1 if cell[row] != current else -1, -1, -1):
            if cell[row] >> 3 * level != current >> 3 * level:
                side, least, count = (1 << level) / CELLS_TO_EDGE, np.inf, 0
                centre = _middle(point[0], side), _middle(point[1], side), _middle(point[2], side)
                radius = np.sqrt(centre[0] ** 2 + centre[1] ** 2 + centre[2] ** 2)
                centre = centre[0] / radius, centre[1] / radius, centre[2] / radius
                for place in range(counts[level + 1]):
                    chord[place] = np.sqrt(_squared_chord(centre, arcs, listed[level + 1, place]))
                    least = min(least, chord[place])
                # No point of the cell is further from the centre than half its diagonal, magnified by the projection.
                reach = least + np.sqrt(3 / radius) * side + ROUNDING
                for place in range(counts[level + 1]):
                    listed[level, count] = listed[level + 1, place]
                    count += chord[place] <= reach
                counts[level] = count
        current, least, best = cell[row], np.inf, np.uint32(0)
        for place in range(counts[0]):
            squared = _squared_chord(point, arcs, listed[0, place])
            least, best = (squared, listed[0, place]) if squared < least else (least, best)
        nearest[row] = best


@inlined
def _middle(coordinate: float, side: float) -> float:
    return (np.floor(coordinate / side) + 0.5) * side


@inlined
def _squared_chord(point: tuple[float, float, float], arcs: Floats, arc: int) -> float:
    """To the arc itself if the point is abeam of it, else to the nearer end."""
    start = end = pole = past_start = before_end = 0.0
    for axis in range(3):
        start += point[axis] * arcs[arc, 0, axis]
        end += point[axis] * arcs[arc, 1, axis]
        pole += point[axis] * arcs[arc, 2, axis]
        past_start += point[axis] * arcs[arc, 3, axis]
        before_end += point[axis] * arcs[arc, 4, axis]
    abeam, at_end = np.sqrt(max(1 - pole * pole, 0.0)), max(start, end)
    return max(2 - 2 * (abeam if (past_start > 0) & (before_end > 0) else at_end), 0.0)
