"""Finds the tiles of a tight row that the detector cannot tell apart.

Bamboos side by side look like one long pattern, and the detector's boxes fall across the seams.
Tiles in a row are one tile's width apart, so the row is followed from a clear tile, and the
classifier says what lies at each next place.
"""

from collections.abc import Callable, Sequence

import numpy as np

from models import NOT_A_TILE, Array, Face
from referee import BACK
from vision.table.plan import span

Box = tuple[Array, float]

_FIRM_BOX, _FIRM_NAME = 0.8, 0.9
_BELIEVED = 0.7  # The classifier's confidence in a face that the detector did not find.
_SLIPS = np.array([0, -0.08, 0.08, 0.16])  # These four are in tile widths.
_SAME_BOX, _OVERLAPS, _IN_LINE = 0.2, 0.72, 0.35
_COST_OF_SLIPPING = 0.6  # In confidence, for each tile's width.
_BLANKS = (NOT_A_TILE, BACK, "P")  # These have no print by which to align a box.


def mend_rows(
    faces: list[Face], known: Sequence[Array], name: Callable[[list[Box]], list[Face]]
) -> list[Face]:
    """Fix the boxes of tight rows.

    `faces` are the detector's, and `known` were read well before.
    """
    printed = [face for face in faces if face.name != BACK]
    doubtful = [face for face in printed if not _is_firm(face, printed)]
    if not doubtful:
        return faces
    placed = [face.quad for face in printed if not any(face is other for other in doubtful)]
    seeds = [quad for quad in known if not any(_apart(quad, x) < _OVERLAPS for x in placed)]
    seeds = placed + seeds
    width = float(np.median([np.hypot(*_across(quad)) for quad in seeds])) if seeds else 0.0
    kept = [face for face in faces if not any(face is other for other in doubtful)]
    while seeds and doubtful:
        seed = seeds.pop(0)
        step = _across(seed) / np.hypot(*_across(seed)) * width
        for way in (step, -step):
            if any(_apart(seed + way, quad) < _OVERLAPS for quad in placed):
                continue
            if (face := _next_in_row(seed, way, doubtful, name)) is not None:
                doubtful = [x for x in doubtful if _apart(face.quad, x.quad) >= _OVERLAPS]
                kept.append(face)
                placed.append(face.quad)
                seeds.append(face.quad)
    return kept + doubtful


def _next_in_row(
    seed: Array, way: Array, doubtful: list[Face], name: Callable[[list[Box]], list[Face]]
) -> Face | None:
    place, width = seed.mean(axis=0) + way, float(np.hypot(*way))
    aside = way[::-1] * (1, -1) / width
    near = [
        face
        for face in doubtful
        if span(face.centre, place) < _OVERLAPS * width
        and abs((face.centre - place) @ aside) < _IN_LINE * width
    ]
    if not near:
        return None
    nearest = min(near, key=lambda face: span(face.centre, place))
    if span(nearest.centre, place) < _SAME_BOX * width and _is_read(nearest, _FIRM_NAME):
        return nearest
    tried = name([(seed + way * (1 + slip), nearest.found) for slip in _SLIPS])
    read = [
        (face.confidence - _COST_OF_SLIPPING * abs(slip), face)
        for slip, face in zip(_SLIPS, tried, strict=True)
        if _is_read(face, _BELIEVED)
    ]
    return max(read, key=lambda each: each[0])[1] if read else None


def _is_firm(face: Face, faces: list[Face]) -> bool:
    clear = face.found >= _FIRM_BOX and face.is_tile
    named = face.name in _BLANKS or face.confidence >= _FIRM_NAME
    return (
        clear
        and named
        and not any(
            other is not face and other.is_tile and _apart(face.quad, other.quad) < _OVERLAPS
            for other in faces
            if span(face.centre, other.centre) < face.size
        )
    )


def _is_read(face: Face, confidence: float) -> bool:
    return face.name not in _BLANKS and face.confidence >= confidence


def _across(quad: Array) -> Array:
    """Along a tile's shorter side."""
    sides = quad[1] - quad[0], quad[2] - quad[1]
    shorter: Array = min(sides, key=lambda side: float(np.hypot(*side)))
    return shorter


def _apart(quad: Array, other: Array) -> float:
    """The distance between two boxes' middles, in widths of the first."""
    return span(quad.mean(axis=0), other.mean(axis=0)) / float(np.hypot(*_across(quad)))
