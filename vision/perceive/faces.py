"""Finds and names the tiles that lie flat in a part of the plan. All places are in the plan."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from models import CLASSES, NOT_A_TILE, Array, Face, TileReader
from models.crops import box_corners
from referee import BACK
from vision.perceive.tight_rows import Box, mend_rows
from vision.table.plan import (
    CONSOLE_HALF,
    MAT_HALF,
    RIVER_REACH,
    TILE_LENGTH,
    TILE_WIDTH,
    Frame,
    Mat,
    part_around,
    span,
    transform,
)

FURTHEST_MM = MAT_HALF + 18  # A face is above the mat, so from a slant it seems past the far edge.
_NEAREST_MM = CONSOLE_HALF - 8  # On the console, dice are misread as white dragons.
_LEAST_BOX_SCORE, _OUTLINED = 0.25, 0.8
_WHITE_DRAGON, _NO_TILE = CLASSES.index("P"), CLASSES.index(NOT_A_TILE)
_PLAIN_BOX, _PLAIN_NAME = 0.7, 0.9
# The detector can take the halves of a patterned face for two small tiles. In a picture this much
# smaller, they are below the sizes that it finds.
_SMALLER = 1.35
_AROUND_MM, _BOXES_OVERLAP_MM = 45, 15
_IN_LINE_MM = 150  # A winning tile is laid a little apart from the rest.
_NO_TILE_ODDS = np.eye(len(CLASSES))[_NO_TILE]
_BLANKS = (NOT_A_TILE, BACK, "P")
_SHIFTS_MM = ((0, 0), (3, 0), (-3, 0), (0, 3), (0, -3))


@dataclass(frozen=True)
class FaceFinder:
    reader: TileReader
    frame: Frame
    mat: Mat
    scale: float  # How large this table's tiles are in the plan, against the usual.

    def find(
        self, low: Array, high: Array, in_view: Callable[[Array], bool], known: Sequence[Array]
    ) -> list[Face]:
        """The possible tiles between two corners. `known` are the outlines of faces read before."""
        boxes = self._boxes(low, high, self.scale, in_view)
        faces = self.name([box for box in boxes if lies_flat(box[0], self.scale)])
        read = [face.centre for face in faces if is_printed(face)]
        read += [quad.mean(axis=0) for quad in known]
        # No tile stands in a river or in a hand laid open, so there a box of the wrong size is
        # part of a face. It is never named, but shows where to look.
        faces += [
            Face(quad, score, _NO_TILE_ODDS)
            for quad, score in boxes
            if not lies_flat(quad, self.scale) and _among_faces(quad.mean(axis=0), read)
        ]
        doubts = [face.centre for face in faces if face.name != BACK and not _is_plain(face)]
        plain = [face.centre for face in faces if _is_plain(face)]
        if doubts := [place for place in doubts if not self._overlaps(place, plain)]:
            faces = self._with_second_opinion(faces, doubts, in_view)
        return mend_rows(faces, known, self.name)

    def name(self, boxes: Sequence[Box]) -> list[Face]:
        """Classify each box."""
        if not boxes:
            return []
        quads = transform(self.mat.to_pixels, np.array([quad for quad, _ in boxes]))
        middles = quads.mean(axis=1, keepdims=True)
        part, corner = part_around(self.frame, (middles + (quads - middles) * 1.4).reshape(-1, 2))
        scores = [score for _, score in boxes]
        faces = self.reader.name(part, list(zip(quads - corner, scores, strict=True)))
        return [
            blank_if_found(replace(face, quad=quad))
            for face, (quad, _) in zip(faces, boxes, strict=True)
        ]

    def at_patch(self, middle: Array, degrees: float) -> Face | None:
        """The face that best fits a patch on the mat in which the detector found none."""

        def best(tries: list[tuple[Array, float]]) -> tuple[Face, Array, float]:
            size = TILE_WIDTH * self.scale, TILE_LENGTH * self.scale
            boxes = [box_corners(np.array([*at, *size, np.radians(turn)])) for at, turn in tries]
            faces = self.name([(quad, _PLAIN_BOX) for quad in boxes])
            index = int(np.argmax([x.confidence * (x.name not in _BLANKS) for x in faces]))
            return faces[index], *tries[index]

        _, _, turn = best([(middle, turn) for turn in (0, 90, degrees, degrees + 90)])
        face, _, _ = best([(middle + np.array(shift), turn) for shift in _SHIFTS_MM])
        return face if is_printed(face) else None

    def _boxes(
        self, low: Array, high: Array, mm_per_px: float, in_view: Callable[[Array], bool]
    ) -> list[Box]:
        width, height = ((high - low) / mm_per_px).astype(int).tolist()
        plan = self.mat.plan(self.frame, low, (width, height), mm_per_px)
        found = self.reader.find(plan, _LEAST_BOX_SCORE)
        boxes = [(quad * mm_per_px + low, score) for quad, score in found]
        return [box for box in boxes if in_view(box[0].mean(axis=0))]

    def _with_second_opinion(
        self, faces: list[Face], doubts: list[Array], in_view: Callable[[Array], bool]
    ) -> list[Face]:
        low, high = np.min(doubts, axis=0) - _AROUND_MM, np.max(doubts, axis=0) + _AROUND_MM
        plain = [face.centre for face in faces if _is_plain(face)]
        boxes = [
            (quad, score)
            for quad, score in self._boxes(low, high, self.scale * _SMALLER, in_view)
            if lies_flat(quad, self.scale)
            and self._overlaps(quad.mean(axis=0), doubts)
            and not self._overlaps(quad.mean(axis=0), plain)
        ]
        better = [x for x in self.name(boxes) if is_printed(x)]
        places = [face.centre for face in better]
        return [face for face in faces if not self._overlaps(face.centre, places)] + better

    def _overlaps(self, place: Array, others: list[Array]) -> bool:
        return any(span(place, other) < _BOXES_OVERLAP_MM * self.scale for other in others)


def _among_faces(place: Array, faces: list[Array]) -> bool:
    reach = np.abs(place).max()
    if reach < RIVER_REACH:
        return bool(reach > _NEAREST_MM)
    in_line = [
        x
        for x in faces
        if span(place, x) < _IN_LINE_MM and np.abs(place - x).min() < _BOXES_OVERLAP_MM
    ]
    return len(in_line) > 1


def _is_plain(face: Face) -> bool:
    named = face.confidence >= _PLAIN_NAME or face.name == "P"
    return face.found >= _PLAIN_BOX and named and face.name != NOT_A_TILE


def is_printed(face: Face) -> bool:
    """Whether the classifier alone is enough to say that a face is there."""
    return face.confidence >= _PLAIN_NAME and face.name not in _BLANKS


def lies_flat(quad: Array, scale: float = 1.0) -> bool:
    """Whether a box fits a tile lying flat. Standing tiles fail, so concealed hands stay unread."""
    short, long = sorted((span(quad[0], quad[1]) / scale, span(quad[1], quad[2]) / scale))
    on_the_mat = _NEAREST_MM < np.abs(quad.mean(axis=0)).max() < FURTHEST_MM
    return 16 < short < 29 and 22 < long < 39 and on_the_mat


def blank_if_found(face: Face) -> Face:
    """Move "not a tile" odds to the white dragon if the detector is sure of the outline.

    The classifier alone can hardly tell a blank face from no tile.
    """
    odds = face.odds.copy()
    if face.found < _OUTLINED or odds[:_NO_TILE].argmax() != _WHITE_DRAGON:
        return face
    odds[_WHITE_DRAGON] += face.found * odds[_NO_TILE]
    odds[_NO_TILE] *= 1 - face.found
    return Face(face.quad, face.found, odds)
