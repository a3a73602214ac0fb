"""The colour of each player's hands, learnt from those seen reaching over the mat."""

from collections import deque

import numpy as np

from models import Array, Image
from vision.table.mat_colour import compare

_SAMPLES, _LEAST_SAMPLES = 15, 3
_TINT = 0.005
_DARKEST, _BRIGHTEST = 0.5, 1.3  # Against the back of the hand.


class HandColours:
    """Learns any colour, with no model of skin, so gloves work too."""

    def __init__(self) -> None:
        self._samples: list[deque[Array]] = [deque(maxlen=_SAMPLES) for _ in range(4)]
        self._colours: dict[int, Array] = {}

    def learn(self, seat: int, cells: Image) -> None:
        """`cells` are colours from the back of a hand, as three rows."""
        samples = self._samples[seat]
        samples.append(np.sort(cells)[:, cells.shape[1] // 2])
        if len(samples) >= _LEAST_SAMPLES:
            self._colours[seat] = np.sort(samples, axis=0)[len(samples) // 2].astype(np.float32)

    def match(self, cells: Image) -> Image:
        """Which of these colours, given as three rows, are those of somebody's hand."""
        if not self._colours:
            return np.zeros(cells.shape[1], bool)
        colours = np.array(list(self._colours.values())).T[:, :, None]
        brightness, same = compare(cells.astype(np.float32)[:, None], colours, _TINT)
        return np.asarray((same & (brightness > _DARKEST) & (brightness < _BRIGHTEST)).any(axis=0))
