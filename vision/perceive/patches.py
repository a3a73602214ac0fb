"""Finds tile-sized patches that are neither mat nor a known tile, where only flat tiles can be."""

import cv2
import numpy as np

from models import Array, Image
from vision.perceive.background import Background
from vision.table.cells import CELL_MM, DEPTH, ORIGIN
from vision.table.plan import CONSOLE_HALF, MAT_HALF, RIVER_REACH, SEAT_AXES, as_seen_by

RIVERS = (DEPTH < MAT_HALF - CONSOLE_HALF) & (DEPTH > MAT_HALF - RIVER_REACH)
_WITH_SHADOW = 1.15  # A tile's size with its sides and shadow, against its face.
_LONGEST_MM = 46
_LEAST_LAID_OPEN = 7  # More faces at once than any call shows.
_HAND_HALF_WIDTH_MM, _BAND_MM = 240, 30
_EDGE = np.array([[-_HAND_HALF_WIDTH_MM, MAT_HALF - 110], [_HAND_HALF_WIDTH_MM, MAT_HALF + 20]])
# For each seat, the low and the high corner of where its hand may be laid open.
EDGES = [np.sort(_EDGE @ axes, axis=0) for axes in SEAT_AXES]
_PATCH_KERNEL = np.ones((3, 3), np.uint8)


def where_faces_lie(new_faces: list[Array]) -> Image:
    """The rivers, and the line of a hand that these faces show to have just been laid open."""
    zone = RIVERS.copy()
    for seat in range(4):
        seen = as_seen_by(seat, np.array(new_faces).reshape(-1, 2))
        near = seen[seen[:, 1] > np.maximum(np.abs(seen[:, 0]), RIVER_REACH), 1]
        if len(near) >= _LEAST_LAID_OPEN:
            middle = float(np.median(near))
            ends = np.array(
                [
                    [-_HAND_HALF_WIDTH_MM, middle - _BAND_MM],
                    [_HAND_HALF_WIDTH_MM, middle + _BAND_MM],
                ]
            )
            corners = (ends @ SEAT_AXES[seat] - ORIGIN) / CELL_MM
            (left, top), (right, bottom) = np.sort(corners, axis=0).astype(int).clip(0).tolist()
            zone[top:bottom, left:right] = True
    zone &= DEPTH > 0
    return zone


def unexplained_patches(
    cells: Image, zone: Image, tiles: list[Array], background: Background, scale: float
) -> list[tuple[Array, float]]:
    """The centre and the slant, in degrees, of each patch in `cells`.

    `tiles` are known outlines.
    """
    if not (cells & zone).any():
        return []
    free = (zone > background.cover).view(np.uint8)
    for quad in tiles:
        middle = quad.mean(axis=0)
        wider = (middle + (quad - middle) * _WITH_SHADOW - ORIGIN) / CELL_MM - 0.5
        cv2.fillConvexPoly(free, np.rint(wider).astype(np.int32), [0])
    patches = (free.view(bool) & np.isfinite(background.bare_at)) > background.bare
    solid = cv2.morphologyEx(patches.view(np.uint8), cv2.MORPH_OPEN, _PATCH_KERNEL, iterations=2)
    found = []
    for outline in cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        (x, y), sides, _ = cv2.minAreaRect(outline)
        if max(sides) * CELL_MM < _LONGEST_MM * scale and cells[int(y), int(x)]:
            left, top, width, height = cv2.boundingRect(outline)
            area = np.s_[top - 2 : top + height + 2, left - 2 : left + width + 2]
            # The patch takes in the tile's shadow, so the face is found by its white.
            white = background.picture[:, *area].min(axis=0) * free[area]
            face = white > (int(white.max()) + np.percentile(white[free[area] > 0], 10)) / 2
            if face.any():
                (x, y), _, degrees = cv2.minAreaRect(np.argwhere(face)[:, ::-1].astype(np.int32))
                found.append((ORIGIN + (np.array([x + left, y + top]) - 1.5) * CELL_MM, degrees))
    return found
