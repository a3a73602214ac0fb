"""Sees the centre console rise to take the tiles.

A raised console is nearer the camera, so it looks the same but larger. No hand, stick or dice roll
looks like that.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from models import Image
from referee import OPENS_WITHIN_S
from vision.observations import ConsoleRise, between
from vision.perceive.background import Background
from vision.perceive.touches import Touch
from vision.table.cells import cells_around
from vision.table.plan import CONSOLE_HALF, Frame, Mat

_FACE_MM = 54  # Half of the part that every console fills.
_SEARCH_MM = 116
_SHIFTED_MM = 10
_MM_PER_PX = 2
_RAISED = (1.06, 1.1, 1.14, 1.19, 1.25)  # How much larger it may then look.
_AS_IT_WAS = 0.96
_REMEMBER_EVERY_S = 2.0
_CHECK_EVERY_S, _AFTER_A_TOUCH_EVERY_S = 0.6, 0.2


class Console:
    def __init__(self, ids: Iterator[int]) -> None:
        self.rises: list[ConsoleRise] = []
        self._ids = ids
        self._at_rest: Image | None = None
        self._checked_at = self._remembered_at = self._watch_until = -np.inf

    def touched(self, touch: Touch) -> None:
        if np.abs(touch.place).max() < CONSOLE_HALF:
            self._watch_until = touch.end + OPENS_WITHIN_S

    def update(self, frame: Frame, mat: Mat, background: Background) -> None:
        t = frame.t
        pause = _AFTER_A_TOUCH_EVERY_S if t < self._watch_until else _CHECK_EVERY_S
        if t < self._checked_at + pause - 1e-6:
            return
        self._checked_at, face = t, _grey(frame, mat, _FACE_MM)
        before = self._at_rest
        if (
            before is not None
            and _likeness(face, before) < _AS_IT_WAS
            and _has_risen(_grey(frame, mat, _SEARCH_MM), before)
        ):
            self.rises.append(ConsoleRise(next(self._ids), between(t, t - _CHECK_EVERY_S, t)))
            self._at_rest = None
        elif (
            t > max(self._watch_until, self._remembered_at + _REMEMBER_EVERY_S)
            and not background.cover[cells_around(np.zeros(2), 80)].any()
        ):
            self._at_rest, self._remembered_at = face, t


def _likeness(view: Image, face: Image) -> float:
    return float(cv2.matchTemplate(view, face, cv2.TM_CCOEFF_NORMED).max())


def _has_risen(view: Image, before: Image) -> bool:
    _, same, _, corner = cv2.minMaxLoc(cv2.matchTemplate(view, before, cv2.TM_CCOEFF_NORMED))
    # A tilted camera sees the console shift as it rises. That is evidence too, and helps with a
    # distant camera, which sees it grow very little.
    shifted = np.hypot(*(np.array(corner) * _MM_PER_PX - _SEARCH_MM + _FACE_MM)) > _SHIFTED_MM
    raised = (_likeness(view, cv2.resize(before, None, None, scale, scale)) for scale in _RAISED)
    # A plain console looks much the same at any size, so halving the mismatch will do.
    margin = 0.02 if shifted else float(np.clip((1 - same) / 2, 0.02, 0.1))
    needed = max(0.8, same + margin)
    return needed < 1 and any(likeness > needed for likeness in raised)


def _grey(frame: Frame, mat: Mat, half: int) -> Image:
    side = 2 * half // _MM_PER_PX
    plan = mat.plan(frame, np.full(2, -half), (side, side), _MM_PER_PX)
    return cv2.cvtColor(plan, cv2.COLOR_BGR2GRAY)
