"""What the bare mat looks like, and how much a shadow may change a colour.

Pictures here have their three colours first.
"""

import cv2
import numpy as np

from models import Array, Image

_FELT_LEARNING_S = 3.5
_PLAIN_WITHIN = 0.3
_THREE_BY_THREE = np.ones((3, 3), np.uint8)


def dot(a: Image, b: Image) -> Image:
    product: Image = np.einsum("c...,c...->...", a, b)
    return product


def compare(picture: Image, model: Image, tint: float = 0.008) -> tuple[Image, Image]:
    """How bright each cell is against the model, and whether its colour is the model's.

    A shadow changes the first, and the second by no more than `tint` allows.
    """
    return _compare(picture, model, dot(model, model) + 1, tint)


def _compare(picture: Image, model: Image, power: Image, tint: float) -> tuple[Image, Image]:
    shared = dot(picture, model)
    brightness = shared / power
    shared *= brightness + tint
    shared += 110
    return brightness, dot(picture, picture) < shared


class Felt:
    """The mat as it would look with nothing on it."""

    def __init__(self, picture: Image, on_mat: Image) -> None:
        colour = np.median(picture[:, on_mat], axis=1) if on_mat.any() else np.zeros(3)
        felt = np.broadcast_to(colour[:, None, None], picture.shape).astype(np.float32)
        for low, high in ((0.7, 1.25), (0.85, 1.12)):
            brightness, same_colour = compare(picture, felt)
            self.showed = on_mat & same_colour & (brightness > low) & (brightness < high)
            weight = self.showed.astype(np.float32)
            total = np.array([cv2.GaussianBlur(plane * weight, (0, 0), 10) for plane in picture])
            felt = (total + 1e-3 * felt) / (cv2.GaussianBlur(weight, (0, 0), 10) + np.float32(1e-3))
        self._colours, self._power = felt, dot(felt, felt) + 1
        usual = np.median(felt, axis=(1, 2))
        # A grey mat is much like a sleeve or a tile, so its tolerances are tighter.
        grey = np.ptp(usual) < 0.25 * usual.max()
        self._darkest_shadow, brightest = (0.58, 1.16) if grey else (0.42, 1.7)
        self._tint = 0.002 if grey else 0.008
        # Where the felt seems darker than usual, it may be an arm's shadow in this first frame.
        self._brightest = brightest * np.maximum(usual.sum() / (felt.sum(axis=0) + 1), 1)

    def shows_in(self, picture: Image) -> Image:
        brightness, bare = _compare(picture, self._colours, self._power, self._tint)
        bare &= (brightness > self._darkest_shadow) & (brightness < self._brightest)
        # Ink and white together can average out to the mat's colour, but never evenly.
        percent = cv2.convertScaleAbs(brightness, alpha=100)
        bare &= cv2.morphologyEx(percent, cv2.MORPH_GRADIENT, _THREE_BY_THREE) < 25
        return cv2.morphologyEx(bare.view(np.uint8), cv2.MORPH_OPEN, _THREE_BY_THREE).view(bool)

    def is_doubtful(self, picture: Image, at: Array) -> Image:
        """Which of these mat-like cells could be a sleeve of the same hue."""
        seen, known = (x.reshape(3, -1).take(at, axis=1) for x in (picture, self._colours))
        doubtful: Image = np.abs(dot(seen, known) / self._power.take(at) - 1) > _PLAIN_WITHIN
        return doubtful

    def only_shaded(self, seen: Image, known: Image) -> Image:
        brightness, same_colour = compare(seen, known, self._tint)
        return same_colour & (brightness > self._darkest_shadow) & (brightness < 1.2)

    def learn(self, picture: Image, where: Image, elapsed: float) -> None:
        for seen, known in zip(picture, self._colours, strict=True):
            cv2.accumulateWeighted(seen, known, elapsed / _FELT_LEARNING_S, where.view(np.uint8))
        self._power = dot(self._colours, self._colours) + 1
