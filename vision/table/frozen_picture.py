"""Tells a camera that repeats one picture from a table at which nothing moves.

An encoder polishes a repeated picture and renews it with each key frame, so equal bits are no
test. But it soon comes round to pictures that it has shown before, and a sensor never does.
"""

import math
from collections import deque

import cv2
import numpy as np

from models import Image

_PATIENCE_S = 5.0  # Longer than from one key frame to the next.
_BLOCKS = 56  # Across the mat.
_MIDDLE = np.s_[10:-10, 10:-10]
_MOVED = 14  # Grey levels in a block; more than an encoder changes by itself.
_FLICKER = 0.4  # Grey levels over the whole picture.
_NEW_SHARE, _GRAINY_SHARE, _GRAINY_FRAMES = 0.5, 0.2, 8
_JUMP_BLOCKS, _JUMP_BLOCKS_IN_MIDDLE = 150, 10
_SIGNS = 3  # The first key frames of a frozen picture are new too, so it takes this many.


class Pulse:
    def __init__(self) -> None:
        self.stopped = False
        # Set for the one frame in which a picture that stood still leaps ahead.
        self.leapt_from: float | None = None
        self._signs: deque[float] = deque([-math.inf] * _SIGNS, _SIGNS)  # When life last showed.
        self._blocks: Image | None = None  # As of the last movement.
        self._samples: deque[Image] = deque(maxlen=200)
        self._brightness = 0.0
        self._grainy_frames = 0

    @property
    def alive_at(self) -> float:
        """The last time at which the picture was surely live."""
        return self._signs[0]

    def update(self, t: float, picture: Image) -> None:
        grey = cv2.extractChannel(picture, 1)
        self.leapt_from = None
        if self._moved(t, grey):
            self._signs += [t] * _SIGNS
            self._samples.clear()
        if self._has_grain(grey):
            self._signs.append(t)
        if self.stopped:
            self.stopped = t - self.alive_at > 2 * _PATIENCE_S or t > self._signs[-1]
        else:
            self.stopped = t - self._signs[-1] > _PATIENCE_S

    def _moved(self, t: float, grey: Image) -> bool:
        blocks = cv2.resize(grey, (4 * _BLOCKS,) * 2)
        for side in (2 * _BLOCKS, _BLOCKS):
            blocks = cv2.resize(blocks, (side, side), interpolation=cv2.INTER_AREA)
        brightness = cv2.mean(grey)[0]
        if self._blocks is not None:
            moved = cv2.absdiff(blocks, self._blocks) > _MOVED
            count = np.count_nonzero(moved)
            if not count and abs(brightness - self._brightness) < _FLICKER:
                return False
            if count > _JUMP_BLOCKS or np.count_nonzero(moved[_MIDDLE]) > _JUMP_BLOCKS_IN_MIDDLE:
                self.leapt_from = self.alive_at
        self._blocks, self._brightness = blocks, brightness
        return True

    def _has_grain(self, grey: Image) -> bool:
        """Noise in every frame, or a key frame that is unlike all the others."""
        sample = cv2.resize(grey, (48, 48), interpolation=cv2.INTER_NEAREST)
        share = np.count_nonzero(sample != self._samples[-1]) / sample.size if self._samples else 0
        self._grainy_frames = self._grainy_frames + 1 if share > _GRAINY_SHARE else 0
        grain = self._grainy_frames >= _GRAINY_FRAMES or (
            share > _NEW_SHARE
            and (np.array(self._samples) != sample).mean(axis=(1, 2)).min() > _NEW_SHARE
        )
        self._samples.append(sample)
        return bool(grain)
