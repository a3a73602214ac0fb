"""The plan in cells of 4 mm, which is all that most frames are seen in."""

import numpy as np

from models import Array
from vision.table.plan import MAT_HALF

CELL_MM = 4.0
CELLS = 176
_START = -CELLS * CELL_MM / 2
ORIGIN = np.full(2, _START)
_CENTRES = _START + (np.arange(CELLS) + 0.5) * CELL_MM
# How far inside the mat's edge each cell lies; the frame is below zero.
DEPTH = MAT_HALF - np.maximum(np.abs(_CENTRES)[:, None], np.abs(_CENTRES))
AT_EDGE = DEPTH < 10
# Each cell's middle as a complex number, x + iy, which takes a third of the time of a pair.
PLACES = _CENTRES + 1j * _CENTRES[:, None]


def cells_around(place: Array, radius: float) -> tuple[slice, slice]:
    x, y = place.tolist()
    return _range(y - radius, y + radius), _range(x - radius, x + radius)


def _range(low: float, high: float) -> slice:
    first = min(max(round((low - _START) / CELL_MM), 0), CELLS - 1)
    return slice(first, max(round((high - _START) / CELL_MM), first + 1))


def places_of(cells: Array) -> Array:
    """The middles of the marked cells."""
    places: Array = ORIGIN + (np.argwhere(cells)[:, ::-1] + 0.5) * CELL_MM
    return places
