"""Three-vectors as tuples, which compiled loops keep in registers."""

import numpy as np

from sectorcast.base.compiled import inlined
from sectorcast.base.units import Floats

Vector = tuple[float, float, float]


@inlined
def row_of(vectors: Floats, row: int) -> Vector:
    return vectors[row, 0], vectors[row, 1], vectors[row, 2]


@inlined
def between(position_m: Floats, start: int, end: int) -> Vector:
    """From one row to another."""
    a, b = np.uint64(start), np.uint64(end)
    return position_m[b, 0] - position_m[a, 0], position_m[b, 1] - position_m[a, 1], position_m[b, 2] - position_m[a, 2]


@inlined
def dot(first: Vector, second: Vector) -> float:
    return first[0] * second[0] + first[1] * second[1] + first[2] * second[2]


@inlined
def apart_m(position_m: Floats, start: int, end: int) -> float:
    step = between(position_m, start, end)
    return np.sqrt(dot(step, step))


@inlined
def resolved(offset: Vector, direction: Vector) -> tuple[float, float]:
    """An offset as a multiple of a direction, and the square of what is left across it."""
    along = dot(offset, direction)
    multiple = along / (dot(direction, direction) + 1e-12)
    return multiple, dot(offset, offset) - multiple * along
