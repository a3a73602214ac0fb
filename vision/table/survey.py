"""What the tiles say about the view: how large they are in the plan, and if it is mirrored."""

import math
from collections import Counter, deque
from collections.abc import Iterator
from statistics import median

import cv2
import numpy as np

from models import Array, Face, Image, TileReader
from referee import BACK, kind_of
from vision.table.plan import (
    CONSOLE_HALF,
    THREE_ROWS_REACH,
    TILE_LENGTH,
    TILE_WIDTH,
    Frame,
    Mat,
    as_seen_by,
)

_SURVEYED_MM = 256  # The rivers and the walls. The players' own tiles are not looked at.
_RIVERS_REACH = 176  # Enough once the walls have given the scale.
_SETTLED_SCALES = 2
_LEAST_FOUND, _SURE_VOTE = 0.5, 0.9
_LEAST_TILES, _MOST_NAMED = 6, 48
_SCALES = (0.75, 1.4)  # Tiles of 26 to 33 mm on mats of 62 to 72 cm give 0.86 to 1.28.
# Faces that a mirror changes. About 2 in 100 are read better the wrong way round.
_HANDED = {*(f"{number}m" for number in range(1, 10)), "3p", "7p", *"ESWNF"}
_BETTER = 1.5  # In log odds.
_LEAST_VOTES = 3  # Votes from different names or rivers. Each vote against needs two more.
_UNDECIDED_PAUSE_S, _DECIDED_PAUSE_S = 4.0, 60.0


class Survey:
    """Scans the whole table now and then, separately from following the play."""

    def __init__(self, reader: TileReader) -> None:
        self.scale = 1.0  # A tile's size in the plan, over TILE_WIDTH and TILE_LENGTH.
        self.mirrored: bool | None = None  # None until enough faces have been seen.
        self._reader = reader.unlearnt()  # Learnt tiles make a face surer, mirrored or not.
        self._scales: deque[float] = deque(maxlen=9)
        self._looked_at = -math.inf

    def update(self, frame: Frame, mat: Mat, moved_at: float) -> None:
        """`moved_at` is when anything last moved on the table."""
        pause = _DECIDED_PAUSE_S if self.mirrored is False else _UNDECIDED_PAUSE_S
        if frame.t < self._looked_at + pause or moved_at <= self._looked_at:
            return
        self._looked_at = frame.t
        reach = _SURVEYED_MM if len(self._scales) < _SETTLED_SCALES else _RIVERS_REACH
        plan = mat.plan(frame, np.full(2, -reach), (2 * reach, 2 * reach))
        boxes = self._reader.find(plan, _LEAST_FOUND)
        boxes.sort(key=lambda box: np.abs(box[0].mean(axis=0) - reach).max())  # Rivers first.
        tiles = [face for face in self._reader.name(plan, boxes[:_MOST_NAMED]) if face.is_tile]
        self._measure(tiles)
        self._check_handedness(plan, tiles)

    def _measure(self, tiles: list[Face]) -> None:
        areas = [cv2.contourArea(tile.quad.astype(np.float32)) for tile in tiles]
        scales = [math.sqrt(area / (TILE_WIDTH * TILE_LENGTH)) for area in areas]
        scales = [scale for scale in scales if _SCALES[0] < scale < _SCALES[1]]
        if len(scales) >= _LEAST_TILES:
            self._scales.append(median(scales))
            self.scale = round(median(self._scales), 2)

    def _check_handedness(self, plan: Image, tiles: list[Face]) -> None:
        faces = [tile for tile in tiles if tile.name != BACK]
        if len(faces) < _LEAST_VOTES:
            return
        boxes = [(_flipped(face.quad, len(plan)), face.found) for face in faces]
        votes = set(map(_vote, faces, self._reader.name(cv2.flip(plan, 1), boxes)))
        by_faces = Counter(vote[1] for vote in votes if vote)
        count = by_faces + Counter(_rows_begun_at_right(faces, len(plan) / 2, self.scale))
        for mirrored in (True, False):
            if by_faces[mirrored] and count[mirrored] >= _LEAST_VOTES + 2 * count[not mirrored]:
                self.mirrored = mirrored


def _rows_begun_at_right(faces: list[Face], middle: float, scale: float) -> Iterator[bool]:
    """For each river with a part row that lies to one side, whether that is its owner's right."""
    places = (np.array([face.centre for face in faces]) - middle) / scale
    axes = np.array([face.down / np.hypot(*face.down) for face in faces])
    for seat in range(4):
        right, near = as_seen_by(seat, places).T
        own = (np.abs(as_seen_by(seat, axes)[:, 1]) > 0.8) & (np.abs(right) < 3.5 * TILE_WIDTH)
        own &= (near > CONSOLE_HALF) & (near < THREE_ROWS_REACH)
        if own.any():
            last_row = right[own & (near > near[own].max() - TILE_LENGTH / 2)]
            if abs(last_row.mean()) > TILE_WIDTH:
                yield bool(last_row.mean() > 0)


def _flipped(quad: Array, width: int) -> Array:
    flipped: Array = quad[[1, 0, 3, 2]] * (-1, 1) + (width, 0)
    return flipped


def _vote(seen: Face, flipped: Face) -> tuple[str, bool] | None:
    """The name of a face and whether it reads better in a mirror; None if it cannot tell."""
    best = max(seen, flipped, key=lambda face: face.confidence)
    gain = _log_odds(flipped.confidence) - _log_odds(seen.confidence)
    if best.confidence < _SURE_VOTE or kind_of(best.name) not in _HANDED or abs(gain) < _BETTER:
        return None
    return best.name, gain > 0


def _log_odds(chance: float) -> float:
    return math.log(chance / max(1 - chance, 1e-4))
