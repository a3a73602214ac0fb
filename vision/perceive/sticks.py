"""Riichi sticks: long thin things that a player's fingers leave at their side of the console."""

from collections.abc import Iterator

import cv2
import numpy as np

from models import Array, Image
from vision.observations import Stick, moment
from vision.perceive.background import Background
from vision.perceive.touches import Touches
from vision.perceive.tracks import Track
from vision.table.plan import SEAT_AXES, Frame, Mat, as_seen_by
from vision.table.strips import Strip

_STICK_REACH_MM = 56  # To either side of the player.
_STICK_ZONE_MM = (34, 82)
_LENGTH_MM, _WIDTH_MM = (48, 80), (3, 12)
_CONTRAST = 0.3  # In log brightness.
_FINGERS_AT_STICK_MM = 55
_STICK_CHECK_EVERY_S = 0.5
_STICK_STRIPS = [Strip(seat, _STICK_REACH_MM, _STICK_ZONE_MM) for seat in range(4)]


class Sticks:
    def __init__(self, touches: Touches, ids: Iterator[int]) -> None:
        self.laid: list[Stick] = []
        self._touches, self._ids = touches, ids
        self._before: dict[int, tuple[float, Image]] = {}
        self._checked_at = -np.inf

    def update(self, frame: Frame, mat: Mat, background: Background, tracks: list[Track]) -> None:
        if frame.t < self._checked_at + _STICK_CHECK_EVERY_S:
            return
        self._checked_at = frame.t
        for seat, strip in enumerate(_STICK_STRIPS):
            cells = strip.cells
            since, before = self._before.get(seat, (-np.inf, None))
            if background.cover[cells].any() or background.uncovered_at[cells].max() < since:
                continue
            light = np.log(cv2.blur(strip.picture(frame, mat).astype(np.float32), (2, 2)) + 35)
            self._before[seat] = frame.t, light
            if before is None or (place := _bar_in(light, before)) is None:
                continue
            # The margins of a row of discards make a thin white line too.
            tiles = [as_seen_by(seat, k.place) - place for k in tracks if not k.departure]
            if any(abs(right) < 30 and abs(near) < 13 for right, near in tiles):
                continue
            touches = self._touches.near(place @ SEAT_AXES[seat], _FINGERS_AT_STICK_MM, since)
            if own := [touch for touch in touches if touch.seat == seat]:
                laid, noticed = moment(own[-1].start), moment(frame.t)
                self.laid.append(Stick(next(self._ids), seat, laid, noticed))

    def lose_sight(self) -> None:
        self._before.clear()


def _bar_in(light: Image, before: Image) -> Array | None:
    """The centre of a bar that is lighter than it was before, and lighter than its surroundings."""
    change = light - before
    change -= np.median(change[::4, ::4])  # The exposure may have changed.
    thin = cv2.morphologyEx(light, cv2.MORPH_TOPHAT, np.ones((_WIDTH_MM[1] + 1, 1), np.uint8))
    lighter = (np.minimum(change, thin).max(axis=2) > _CONTRAST).view(np.uint8)
    lighter = cv2.morphologyEx(lighter, cv2.MORPH_CLOSE, np.ones((1, 5), np.uint8))
    lighter = cv2.morphologyEx(lighter, cv2.MORPH_OPEN, np.ones((3, 25), np.uint8))
    for outline in cv2.findContours(lighter, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        (x, y), sides, _ = cv2.minAreaRect(outline)
        width, length = sorted(sides)
        if _WIDTH_MM[0] <= width <= _WIDTH_MM[1] and _LENGTH_MM[0] <= length <= _LENGTH_MM[1]:
            return np.array([x - _STICK_REACH_MM, y + _STICK_ZONE_MM[0]])
    return None
