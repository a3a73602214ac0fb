"""The colour of each player's hands, learnt from those seen reaching over the mat."""

from collections import deque

import numpy as np

from models import Array, Image

_SAMPLES, _LEAST_SAMPLES = 15, 3
_TINT, _NOISE = 0.005, 110  # As in mat_colour.compare.
_DARKEST, _BRIGHTEST = 0.5, 1.3  # Against the back of the hand.


class HandColours:
    """Learns any colour, with no model of skin, so gloves work too."""

    def __init__(self) -> None:
        self._samples: list[deque[Array]] = [deque(maxlen=_SAMPLES) for _ in range(4)]
        self._by_seat: dict[int, Array] = {}
        self._colours = np.zeros((0, 3), np.float32)

    def learn(self, seat: int, cells: Image) -> None:
        """`cells` are from the back of a hand."""
        samples = self._samples[seat]
        samples.append(np.sort(cells)[:, cells.shape[1] // 2])
        if len(samples) >= _LEAST_SAMPLES:
            self._by_seat[seat] = np.sort(samples, axis=0)[len(samples) // 2]
            self._colours = np.array(list(self._by_seat.values()), np.float32)

    def match(self, cells: Image) -> Image:
        """Which of these colours are those of somebody's hand."""
        seen, colours = cells.astype(np.float32), self._colours
        shared = colours @ seen
        brightness = shared / ((colours * colours).sum(axis=1, keepdims=True) + 1)
        same = (seen * seen).sum(axis=0) < shared * (brightness + _TINT) + _NOISE
        return np.asarray((same & (brightness > _DARKEST) & (brightness < _BRIGHTEST)).any(axis=0))
