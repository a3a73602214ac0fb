"""Finds and names the tiles in a photo of unknown scale, rotation and tilt."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from statistics import median
from typing import Any

import cv2
import numpy as np

from models import CLASSES, NOT_A_TILE, Array, Face, Image, TileReader
from referee import BACK, UNREAD
from vision.photo.ground import on_the_table
from vision.photo.perspective import fit_plane, lies_in
from vision.photo.rivers import find_rivers
from vision.table.plan import LEAST_TILE_PX, SightError, span, too_small, transform

_LEAST_PHOTO_SCORE = 0.2
_BLANK_NAMES, _LEAST_BLANK_SCORE = ("P", BACK), 0.35
_SCALE_STEP = 1.9  # Within the range of sizes that the detector knows.
_SMALLEST_VIEW_PX, _LARGEST_VIEW_PX = 110, 2100
_PLAN_MM = 1000  # No table is wider.
_MAX_NAMED = 400  # Boxes in one view; a whole set is 144 tiles.


@dataclass(frozen=True)
class PhotoReading:
    faces: list[Face]
    rivers: dict[int, list[list[Face]]]

    def to_json(self) -> dict[str, Any]:
        return {
            "tiles": [
                {
                    "tile": tile_name(face),
                    "quad": face.quad.round(1).tolist(),
                    "confidence": round(face.confidence, 3),
                }
                for face in self.faces
            ],
            "rivers": {
                str(seat): [[tile_name(face) for face in row] for row in rows]
                for seat, rows in sorted(self.rivers.items())
            },
        }


def tile_name(face: Face) -> str:
    return UNREAD if face.name == NOT_A_TILE or face.confidence < 0.3 else face.name


def read_tiles(image: Image, reader: TileReader) -> PhotoReading:
    """Raises SightError when there are no tiles, or they are too small."""
    size = (image.shape[1], image.shape[0])
    scale = min(_LARGEST_VIEW_PX / max(size) / 1.09, 1.6)
    found: list[Face] = []
    while max(size) * scale >= _SMALLEST_VIEW_PX:
        view = (max(1, round(size[0] * scale)), max(1, round(size[1] * scale)))
        found += _look(image, reader, np.diag([scale, scale, 1]), view)
        scale /= _SCALE_STEP
    if not (clear := _clear(_best(found))):
        raise SightError(
            "no table or tiles found; if there are any, they are too small to read", "no-tiles"
        )
    width = float(np.median([np.hypot(*face.across) for face in clear]))
    if width < LEAST_TILE_PX - 1:
        raise SightError(too_small(width), "no-tiles")
    # Seen from straight above, far tiles are no longer squashed. The second time round, the
    # plane is fitted to outlines that follow the perspective.
    for _ in range(2):
        plane = fit_plane(clear, size)
        found += _look(image, reader, *_view_of(plane, clear), trust=1.1)
        clear = _clear(_best(found)) or clear
    plane = fit_plane(clear, size)
    faces = _best([face for face in found if _believable(face, plane, clear)], clear)
    faces = named_all_ways(image, reader, [(face.quad, face.found) for face in faces])
    # Choose the clear faces again. Wood grain can look like a clear face one way up, and would then
    # lend support to more of it.
    clear = _clear(faces) or clear
    faces = [face for face in faces if face.name != NOT_A_TILE and _believable(face, plane, clear)]
    faces = sorted(on_the_table(image, faces), key=lambda face: (face.centre[1], face.centre[0]))
    return PhotoReading(faces, find_rivers(faces, plane))


def _clear(faces: list[Face]) -> list[Face]:
    """The faces that leave no doubt; blank ones could be any pale rectangle."""
    printed = [face for face in faces if face.name not in (*_BLANK_NAMES, NOT_A_TILE)]
    clear = [face for face in printed if face.confidence > 0.8 and face.found > 0.4]
    # Lettering in the background can look like a face, but hardly ever as surely as one.
    surest = sorted(clear, key=lambda face: -face.found * face.confidence)[: len(clear) // 2 + 1]
    return [face for face in clear if _in_scale(face, surest)]


def _in_scale(face: Face, others: list[Face]) -> bool:
    """Across one table, perspective makes tiles no more than about three times smaller."""
    return 0.3 < face.size / median(other.size for other in others) < 3.3


def named_all_ways(
    image: Image, reader: TileReader, boxes: list[tuple[Array, float]]
) -> list[Face]:
    """A photo gives one look at each tile, so it is shown to the classifier all four ways up."""
    turned = [(np.roll(quad, k, axis=0), found) for quad, found in boxes for k in range(4)]
    odds = np.reshape([face.odds for face in reader.name(image, turned)], (-1, 4, len(CLASSES)))
    return [Face(*box, each.mean(axis=0)) for box, each in zip(boxes, odds, strict=True)]


def _view_of(plane: Array, faces: list[Face]) -> tuple[Array, tuple[int, int]]:
    places = transform(plane, np.array([face.centre for face in faces]))
    middle = np.median(places, axis=0)
    low = np.maximum(places.min(axis=0) - 250, middle - _PLAN_MM / 2)
    high = np.minimum(places.max(axis=0) + 250, middle + _PLAN_MM / 2)
    shift = np.array([[1, 0, -low[0]], [0, 1, -low[1]], [0, 0, 1]])
    return shift @ plane, (int(high[0] - low[0]), int(high[1] - low[1]))


def _look(
    image: Image, reader: TileReader, warp: Array, size: tuple[int, int], trust: float = 1.0
) -> list[Face]:
    """Detect in a warped view, and name from the photo's own pixels."""
    boxes = [(quad, score * trust) for quad, score in find_boxes(image, reader, warp, size)]
    return [face for face in reader.name(image, boxes[:_MAX_NAMED]) if face.is_tile]


def find_boxes(
    image: Image, reader: TileReader, warp: Array, size: tuple[int, int]
) -> list[tuple[Array, float]]:
    """What the detector finds in a warped view, outlined in the photo."""
    back = np.linalg.inv(warp)
    probe = transform(back, np.array(size) / 2 + np.array([[0, 0], [1, 0], [0, 1]]))
    shrink = max(1.0, float(np.linalg.norm(probe[1:] - probe[0], axis=1).min()))
    reduced = np.ceil(np.array(image.shape[1::-1]) / shrink).astype(int).tolist()
    small = cv2.resize(image, reduced, interpolation=cv2.INTER_AREA) if shrink > 1.2 else image
    from_small = np.diag([image.shape[1] / small.shape[1], image.shape[0] / small.shape[0], 1])
    half = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])  # OpenCV counts from a pixel's middle.
    matrix = np.linalg.inv(half) @ warp @ from_small @ half
    view = cv2.warpPerspective(small, matrix, size, borderValue=(90, 90, 90))
    boxes = [
        (transform(back, quad), score) for quad, score in reader.find(view, _LEAST_PHOTO_SCORE)
    ]
    limit = np.array(image.shape[1::-1])
    return [(q, s) for q, s in boxes if ((q.mean(axis=0) > 0) & (q.mean(axis=0) < limit)).all()]


def _best(faces: list[Face], clear: Sequence[Face] = ()) -> list[Face]:
    """Of overlapping readings, keep the one with the highest combined score from both networks."""
    faces = sorted(faces, key=lambda face: -face.found * face.confidence * _whole(face, clear))
    outlines = np.array([face.quad for face in faces], np.float32).reshape(-1, 4, 2)
    low, high = outlines.min(axis=1), outlines.max(axis=1)
    kept = np.zeros(len(faces), bool)
    for index, outline in enumerate(outlines):
        near = kept & ((low < high[index]) & (high > low[index])).all(axis=1)
        kept[index] = all(_overlap(outline, other) < 0.4 for other in outlines[near])
    return list(compress(faces, kept))


def _whole(face: Face, clear: Sequence[Face]) -> float:
    """A penalty factor for a face much smaller than its neighbours, such as one circle of a 3p."""
    nearest = sorted(clear, key=lambda other: span(other.centre, face.centre))[:7]
    return min(face.size / median(other.size for other in nearest) / 0.8, 1) if clear else 1


def _overlap(a: Array, b: Array) -> float:
    """The share of the smaller outline that lies in the other."""
    shared = cv2.intersectConvexConvex(a, b)[0]
    return shared / max(min(cv2.contourArea(a), cv2.contourArea(b)), 1e-6)


def _believable(face: Face, plane: Array, clear: list[Face]) -> bool:
    """Whether a face has the size of a tile on the table, or of the tiles that it stands among.

    At the wrong scale, one circle of a 9p reads as a 1p, and a tile's side as a white dragon.
    """
    if not _in_scale(face, clear):
        return False
    if lies_in(plane, face):
        return face.found > _LEAST_BLANK_SCORE or face.name not in _BLANK_NAMES
    sides = np.sort([np.hypot(*face.across), np.hypot(*face.down)])
    alike = [
        other
        for other in clear
        if 0.5 * sides[0] < np.hypot(*(other.centre - face.centre)) < 3 * sides[1]
        and np.allclose(np.sort([np.hypot(*other.across), np.hypot(*other.down)]), sides, rtol=0.2)
    ]
    return bool(alike) or (
        face.found > 0.7 and face.confidence > 0.9 and face.name not in _BLANK_NAMES
    )
