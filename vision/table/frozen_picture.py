"""Tells a camera that repeats one picture from a table at which nothing moves.

Many encoders drop the sensor's noise, so an idle table is just as still as a frozen picture
between key frames. But each key frame is coded afresh from the sensor. A live one always differs
from all before it, whereas a frozen picture soon comes out the same as it did before.
"""

import math
from collections import deque

import cv2
import numpy as np

from models import Image

_STILL_S = 5.0  # A shorter stillness is never called frozen.
_HANDS_STILL_S = 7.0  # Hands at the edge seldom stay completely still for this long.
_REACHING_MM = 100  # An arm that reaches further in than this is never completely still.
_LONGEST_KEY_GAP_S = 60.0  # "Smart" codecs send key frames this rarely while nothing moves.
_MAT_AREA = np.s_[6:-6, 6:-6]  # Beyond it, the camera's clock may tick over a frozen picture.
_BLOCKS = 52  # Across the mat.
_MIDDLE_BLOCKS = np.s_[8:-8, 8:-8]
_BLOCK_MOVED = 14  # Grey levels in a block; more than an encoder changes by itself.
_FLICKER = 0.4  # Grey levels over the whole picture.
_JUMP_BLOCKS, _JUMP_BLOCKS_IN_MIDDLE = 150, 10
_GRAINY_SHARE, _GRAINY_FRAMES = 0.2, 8
_REPEAT_SHARE = 0.01  # Of the cells, by which a key frame may differ from one that it repeats.
_KEY_STEP_S, _KEYS_KEPT = 1.0, 100
# While rate control wanders, the key frames of a frozen picture are new too. The first few
# usually are, and up to about 20 in a row at a constant bit rate.
_USUALLY_NEW, _SURELY_LIVE = 3, 30


class Pulse:
    def __init__(self) -> None:
        self.stopped = False
        # Set for the one frame in which a picture that stood still leaps ahead.
        self.leapt_from: float | None = None
        self.alive_at = -math.inf  # The last time at which the picture was surely live.
        self._suspect = False  # A key frame was repeated, or an arm stopped in mid-air.
        self._attended = False  # A hand was in view at the last movement.
        self._blocks: Image | None = None  # As of the last movement.
        self._brightness = 0.0
        self._previous: Image | None = None
        self._grainy_frames = 0
        self._keyed_at = -math.inf
        self._keys: deque[Image] = deque(maxlen=_KEYS_KEPT)  # Since the last movement.
        self._new_keys: deque[float] = deque(maxlen=_SURELY_LIVE)  # Times, since the last repeat.

    def update(self, t: float, picture: Image, keyed_at: float, reach: float = 0) -> None:
        """`keyed_at` is the time of the latest key frame; `reach`, how far in any arm comes."""
        grey = cv2.extractChannel(picture[_MAT_AREA], 1)
        sample = grey[::2, ::2].copy()
        self.leapt_from = None
        moved, grainy = self._moved(grey), self._has_grain(sample)
        if moved or grainy:
            self.alive_at, self._suspect, self._attended = t, reach > _REACHING_MM, reach > 0
            self._keys.clear()
            self._new_keys.clear()
        elif keyed_at >= max(self._keyed_at + _KEY_STEP_S, self.alive_at):
            self._keyed_at = keyed_at
            self._compare_key_frame(t, sample)
        changed_at = self._new_keys[-1] if self._new_keys else self.alive_at
        still = t - self.alive_at
        self.stopped = (
            (self._suspect and still > _STILL_S)
            or (self._attended and still > _HANDS_STILL_S and len(self._new_keys) < _USUALLY_NEW)
            or t > changed_at + _LONGEST_KEY_GAP_S + _STILL_S
        )

    def _compare_key_frame(self, t: float, sample: Image) -> None:
        most = _REPEAT_SHARE * sample.size
        if any(np.count_nonzero(sample != earlier) < most for earlier in self._keys):
            self._suspect = True
            self._new_keys.clear()
            return
        self._keys.append(sample)
        self._new_keys.append(t)
        if len(self._new_keys) == _SURELY_LIVE:
            self.alive_at, self._suspect = self._new_keys[0], False

    def _moved(self, grey: Image) -> bool:
        blocks = cv2.resize(grey, (4 * _BLOCKS,) * 2)
        for side in (2 * _BLOCKS, _BLOCKS):
            blocks = cv2.resize(blocks, (side, side), interpolation=cv2.INTER_AREA)
        brightness = cv2.mean(grey)[0]
        if self._blocks is not None:
            moved = cv2.absdiff(blocks, self._blocks) > _BLOCK_MOVED
            count = np.count_nonzero(moved)
            if not count and abs(brightness - self._brightness) < _FLICKER:
                return False
            if (
                count > _JUMP_BLOCKS
                or np.count_nonzero(moved[_MIDDLE_BLOCKS]) > _JUMP_BLOCKS_IN_MIDDLE
            ):
                lively = len(self._new_keys) >= _USUALLY_NEW and not self._suspect
                self.leapt_from = self._new_keys[-_USUALLY_NEW] if lively else self.alive_at
        self._blocks, self._brightness = blocks, brightness
        return True

    def _has_grain(self, sample: Image) -> bool:
        """Whether there is fresh noise in every frame."""
        changed = 0 if self._previous is None else np.count_nonzero(sample != self._previous)
        grainy = changed > _GRAINY_SHARE * sample.size
        self._previous, self._grainy_frames = sample, self._grainy_frames + 1 if grainy else 0
        return self._grainy_frames >= _GRAINY_FRAMES
