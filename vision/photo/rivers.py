"""Finds the rivers among a photo's tiles, with neither mat nor history to go by.

Rivers lie as a pinwheel round an empty square, so the square is searched for.
"""

import numpy as np

from models import Array, Face
from referee import BACK
from vision.photo.perspective import lies_in
from vision.photo.river_rows import LONGEST_ROW, ROW_MM, linked_groups, share_out
from vision.table.plan import SEAT_AXES, TILE_LENGTH, TILE_WIDTH, transform

_CONSOLE_HALVES = (51, 58, 66, 75, 85, 96)
_SEARCH_STEP_MM = 7
_LEAST_RIVER_FIT = 2.5


def find_rivers(faces: list[Face], plane: Array) -> dict[int, list[list[Face]]]:
    """For each side of the picture that has a river, its rows outwards from the owner's left."""
    backs = np.reshape([transform(plane, f.centre) for f in faces if f.name == BACK], (-1, 2))
    faces = [face for face in faces if face.name != BACK and lies_in(plane, face)]
    faces = [face for face in faces if not _is_in_a_wall(transform(plane, face.quad), backs)]
    if not faces:
        return {}
    quads = transform(plane, np.array([face.quad for face in faces]))
    across, down = quads[:, 1] - quads[:, 0], quads[:, 3] - quads[:, 0]
    upright = np.hypot(*down.T) >= np.hypot(*across.T)
    axes = np.where(upright[:, None], down, across)
    axes /= np.hypot(*axes.T)[:, None]
    # Square the table to the picture, by the smallest turn that does it.
    angle = np.angle(np.exp(4j * np.arctan2(axes[:, 1], axes[:, 0])).sum()) / 4
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    places, axes = quads.mean(axis=1) @ turn, axes @ turn

    loose = np.flatnonzero(~_in_long_lines(places, axes))
    if len(loose) == 0:
        return {}
    score, centre, half = max(
        (_search(places[loose], axes[loose], upright[loose], half) for half in _CONSOLE_HALVES),
        key=lambda found: found[0],
    )
    if score < _LEAST_RIVER_FIT:
        return {}
    rivers = {
        seat: [[faces[index] for index in row] for row in rows]
        for seat, rows in enumerate(share_out(places - centre, axes, half))
        if rows
    }
    # A single line this long, with no other river, is a hand or tiles in their tray.
    lone_and_long = len(rivers) == 1 and len(next(iter(rivers.values()))[0]) > 7
    return {} if lone_and_long else rivers


def _is_in_a_wall(quad: Array, backs: Array) -> bool:
    """Whether a face is in line with backs, and so an indicator that a long river has reached."""
    side = min(quad[1] - quad[0], quad[3] - quad[0], key=lambda edge: float(np.hypot(*edge)))
    x, y = side / np.hypot(*side)
    along, out = np.abs((backs - quad.mean(axis=0)) @ [[x, -y], [y, x]]).T
    return int(np.sum((along < 2.5 * TILE_WIDTH) & (out < 0.3 * TILE_LENGTH))) >= 2


def _in_long_lines(places: Array, axes: Array) -> Array:
    offsets = places[:, None] - places
    along = np.abs(np.einsum("abi,ai->ab", offsets, axes))
    beside = (along < 0.4 * TILE_LENGTH) & (np.hypot(*offsets.T) < 1.35 * TILE_WIDTH)
    lines = linked_groups(beside & (np.abs(axes @ axes.T) > 0.8))
    long: Array = np.bincount(lines)[lines] > LONGEST_ROW
    return long


def _search(places: Array, axes: Array, upright: Array, half: float) -> tuple[float, Array, float]:
    """The best middle for a console of this size, and how well rivers fit round it."""
    middle = np.median(places, axis=0)
    low = np.maximum(places.min(axis=0) - 120, middle - 400)
    high = np.minimum(places.max(axis=0) + 120, middle + 400)
    centres = np.mgrid[low[0] : high[0] : _SEARCH_STEP_MM, low[1] : high[1] : _SEARCH_STEP_MM]
    centres = centres.reshape(2, -1).T
    offsets = (places - centres[:, None]).astype(np.float32)
    scores = -1.5 * (np.abs(offsets).max(axis=2) < half - 4).sum(axis=1)
    for seat, (to_right, to_player) in enumerate(SEAT_AXES.astype(np.float32)):
        right, depth = offsets @ to_right, (offsets @ to_player - half) / TILE_LENGTH
        facing = axes @ to_player
        # Most players put their discards down the right way up.
        weights = np.where(np.abs(facing) > 0.7, 1 + 0.12 * facing * upright, 0.25)
        fits = weights * np.clip((ROW_MM + 8 - np.abs(right)) / 14, 0, 1)
        rows = [
            (fits * np.clip(1.4 - 2 * np.abs(depth - row - 0.5), 0, 1)).sum(axis=1)
            for row in range(3)
        ]
        second = np.minimum(rows[1], rows[0])
        # A photo is most often taken from behind the river that it shows.
        bias = 1.04 if seat == 0 else 1.0
        scores += bias * (rows[0] + 0.85 * second + 0.7 * np.minimum(rows[2], second))
        # Rows begin at the left, which places a river of only a tile or two.
        scores += 0.2 * (
            (np.abs(right + 2.5 * TILE_WIDTH) < 9) & (np.abs(depth - 0.5) < 0.4) & (weights > 0.5)
        ).any(axis=1)
    best = int(scores.argmax())
    return float(scores[best]) - half / 500, centres[best], half
