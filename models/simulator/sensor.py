"""Adds the effects of lighting, the lens and uneven frame times to clean frames."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from models.arrays import Array, Image
from models.simulator.conditions import Conditions

_BLACKOUT_S = 5.0
_RINGING_S, _RINGING_HZ = 1.2, 4.3
_HUNT_S = 1.4


class Sensor:
    def __init__(
        self,
        rng: Generator,
        light: Image,
        noise: float,
        duration: float,
        conditions: Conditions,
        knocks: Sequence[float],
    ) -> None:
        height, width = light.shape[:2]
        self._rng, self._conditions = rng, conditions
        grain = rng.normal(0, noise, (height + 64, width, 3)).round()
        # Adding and subtracting bytes is many times faster than adding signed numbers.
        self._brighter, self._darker = (np.maximum(g, 0).astype(np.uint8) for g in (grain, -grain))
        self._lamps = self._light = cv2.convertScaleAbs(light, alpha=128)
        self._warmth = 0.0
        self._knocks = knocks if "ringing" in conditions else ()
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
        hunts = int(duration / 8) + 1 if "focus-hunting" in conditions else 0
        self._hunts = np.cumsum(rng.uniform(8, 25, hunts))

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
        """The frame as the camera would record it at time `t`.

        `frame` itself may be overwritten.
        """
        frame = self._hunt(self._ring(frame, t), t)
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
        cv2.multiply(frame, self._light, frame, scale=gain / 128)
        shift = int(self._rng.integers(64))
        cv2.add(frame, self._brighter[shift : shift + len(frame)], frame)
        return cv2.subtract(frame, self._darker[shift : shift + len(frame)], frame)

    def _ring(self, frame: Image, t: float) -> Image:
        """After a knock the picture swings by up to 0.5% of its height, and dies down."""
        knock = next((knock for knock in self._knocks if 0 <= t - knock < _RINGING_S), None)
        if knock is None:
            return frame
        swing = np.exp(-3 * (t - knock)) * np.sin(2 * np.pi * _RINGING_HZ * (t - knock))
        x, y = 0.005 * len(frame) * swing * np.array([np.cos(knock), np.sin(knock)])
        shift, size = np.array([[1, 0, x], [0, 1, y]]), frame.shape[1::-1]
        return cv2.warpAffine(frame, shift, size, borderMode=cv2.BORDER_REPLICATE)

    def _hunt(self, frame: Image, t: float) -> Image:
        """The white balance wanders, and now and then the focus goes out and comes back."""
        if not len(self._hunts):
            return frame
        warmth = round(0.06 * np.sin(t / 5) + 0.03 * np.sin(t / 1.9), 2)
        if warmth != self._warmth:
            self._warmth = warmth
            self._light = cv2.transform(self._lamps, np.diag([1 - warmth, 1, 1 + warmth]))
        since = t - self._hunts[self._hunts < t].max(initial=-np.inf)
        if since >= _HUNT_S:
            return frame
        blur = 0.3 + 0.0025 * len(frame) * np.sin(np.pi * since / _HUNT_S)
        return cv2.GaussianBlur(frame, (0, 0), blur)
