"""Groups one river's tiles into rows."""

from statistics import fmean

import numpy as np

from models import Array
from vision.table.plan import TILE_LENGTH, TILE_WIDTH, common_slant

_MOST_SLANT = np.radians(25)


def group_rows(places: Array, axes: Array) -> list[list[int]]:
    """Indices of the tiles, in rows outwards and each from its owner's left.

    `places` and the tiles' long `axes` are in millimetres, as the owner sees them.
    """
    if len(places) == 0:
        return []
    slant = float(np.angle(common_slant(axes))) / 4
    slant = float(np.clip(slant, -_MOST_SLANT, _MOST_SLANT)) * len(places) / (len(places) + 1)
    cos, sin = np.cos(slant), np.sin(slant)
    right, near = (places @ np.array([[cos, -sin], [sin, cos]])).T.tolist()
    rows: list[list[int]] = []
    for tile in sorted(range(len(right)), key=right.__getitem__):
        # Following each row from its last tiles lets it curve and lie ragged.
        drifts = [
            abs(near[tile] - fmean([near[each] for each in row[-2:]]))
            if right[tile] - right[row[-1]] > 0.5 * TILE_WIDTH
            else np.inf
            for row in rows
        ]
        if drifts and min(drifts) < 0.58 * TILE_LENGTH:
            rows[drifts.index(min(drifts))].append(tile)
        else:
            rows.append([tile])
    return sorted(rows, key=lambda row: fmean([near[tile] for tile in row]))
