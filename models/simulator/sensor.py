"""What a film's light, lens and clock do to its clean frames."""

import cv2
import numpy as np
from numpy.random import Generator

from models.arrays import Array, Image
from models.simulator.conditions import Conditions

_BLACKOUT_S = 5.0


class Sensor:
    def __init__(
        self, rng: Generator, light: Image, noise: float, duration: float, conditions: Conditions
    ) -> None:
        height, width = light.shape[:2]
        self._rng, self._conditions = rng, conditions
        self._grain = rng.normal(0, noise, (height + 64, width, 3)).round().astype(np.int8)
        self._light = cv2.convertScaleAbs(light, alpha=128)
        self._middle = np.array([width, height]) / 2
        self._bend = rng.uniform(0.03, 0.06) / self._middle.min() ** 2 * ("lens" in conditions)
        self._lens = self._glare = None
        grid = np.dstack(np.meshgrid(np.arange(width), np.arange(height))) - self._middle
        if self._bend:
            source = self._middle + grid * (1 + self._bend * (grid**2).sum(axis=2, keepdims=True))
            self._lens = cv2.convertMaps(source.astype(np.float32), np.empty(0), cv2.CV_16SC2)
        if "glare" in conditions:
            offset = (grid - rng.uniform(-0.25, 0.25, 2) * height) / (0.16 * height)
            glow = rng.uniform(45, 80) * np.exp(-(offset**2).sum(axis=2) / 2)
            self._glare = cv2.merge([glow.astype(np.uint8)] * 3)
        self._exposures = rng.uniform(0.65, 1.2, int(duration / 11) + 1)
        start = rng.uniform(0.3, 0.55) * duration
        self.blackout = (start, start + _BLACKOUT_S) if "blackout" in conditions else None

    def bent(self, pixels: Array) -> Array:
        """Where the lens puts these points."""
        straight = seen = pixels - self._middle
        for _ in range(20):
            seen = straight / (1 + self._bend * (seen**2).sum(axis=1, keepdims=True))
        bent: Array = seen + self._middle
        return bent

    def moments(self, count: int, rate: float) -> Array:
        times = np.arange(count) / rate
        if "uneven-rate" not in self._conditions:
            return times
        times[1:] += self._rng.uniform(-0.3, 0.3, count - 1) / rate
        dropped = np.convolve(self._rng.random(count) < 0.03, np.ones(3))[:count] > 0
        kept: Array = times[~dropped | (times == 0)]
        return kept

    def take(self, frame: Image, t: float) -> Image:
        if self._lens:
            frame = cv2.remap(frame, *self._lens, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        if self._glare is not None:
            frame = cv2.add(frame, self._glare)
        gain = 1 + 0.01 * np.sin(7 * t)
        if "flicker" in self._conditions:
            gain += 0.07 * np.sin(31 * t)
        if "exposure-jumps" in self._conditions:
            gain *= self._exposures[int(t / 11)]
        if self.blackout and self.blackout[0] <= t < self.blackout[1]:
            gain = 0.01
        frame = cv2.multiply(frame, self._light, scale=gain / 128)
        shift = int(self._rng.integers(64))
        return cv2.add(frame, self._grain[shift : shift + len(frame)], dtype=cv2.CV_8U)
