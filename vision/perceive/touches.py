"""Turns the paths of fingertips into the places where they stopped."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from models import Array
from vision import observations
from vision.observations import moment
from vision.perceive.fingertips import Fingertips
from vision.perceive.tracks import spot
from vision.table.plan import span

_SLOW_MM_PER_S = 220
_SAME_TOUCH_MM = 24
_REMEMBER_S = 120


@dataclass
class Touch:
    """Fingertips rested, or turned back, at a place."""

    seat: int
    place: Array
    start: float
    end: float
    id: int = 0

    def __post_init__(self) -> None:
        self._report: observations.Touch | None = None

    def last_until(self, end: float, seat: int) -> None:
        self.end, self.seat, self._report = max(self.end, end), seat, None

    @property
    def report(self) -> observations.Touch:
        if self._report is None:
            start, end = moment(self.start), moment(self.end)
            self._report = observations.Touch(self.id, self.seat, spot(self.place), start, end)
        return self._report


class Touches:
    def __init__(self, ids: Iterator[int]) -> None:
        self._ids = ids
        self._recent: deque[Touch] = deque()
        self._trail: deque[tuple[float, Fingertips]] = deque()
        self._paths: dict[int, list[tuple[float, Array]]] = {}  # These two are for each arm.
        self._latest: dict[int, Touch] = {}

    def update(self, t: float, fingertips: list[Fingertips]) -> list[Touch]:
        """Return the touches that have just begun."""
        self._paths = {
            tips.arm: [*self._paths.get(tips.arm, [])[-2:], (t, tips.place)] for tips in fingertips
        }
        self._latest = {arm: touch for arm, touch in self._latest.items() if arm in self._paths}
        begun = []
        for tips in fingertips:
            if (rest := _rest(self._paths[tips.arm])) is None:
                continue
            start, end, place = rest
            latest = self._latest.get(tips.arm)
            if latest and start <= latest.end and span(latest.place, place) < _SAME_TOUCH_MM:
                latest.last_until(end, tips.seat)
            else:
                begun.append(Touch(tips.seat, place, start, end, next(self._ids)))
                self._latest[tips.arm] = begun[-1]
        self._recent += begun
        while self._recent and self._recent[0].end < t - _REMEMBER_S:
            self._recent.popleft()
        self._trail += [(t, tips) for tips in fingertips]
        while self._trail and self._trail[0][0] < t - _REMEMBER_S:
            self._trail.popleft()
        return begun

    def trail(self, since: float) -> list[tuple[float, Fingertips]]:
        """Every sight of fingertips from then on, in order."""
        return list(takewhile(lambda entry: entry[0] >= since, reversed(self._trail)))[::-1]

    def seats_near(self, place: Array, radius: float, since: float) -> set[int]:
        """Whose fingertips came near a place, resting or not."""
        return {tips.seat for _, tips in self.trail(since) if span(tips.place, place) < radius}

    def near(self, place: Array, radius: float, since: float) -> list[Touch]:
        return [
            touch
            for touch in self._recent
            if touch.end >= since and span(touch.place, place) < radius
        ]


def _rest(path: list[tuple[float, Array]]) -> tuple[float, float, Array] | None:
    """When and where the last steps of a path stopped, if they did."""
    if len(path) < 2:
        return None
    (then, was), (now, place) = path[-2:]
    if span(was, place) < _SLOW_MM_PER_S * (now - then):
        return then, now, place
    # A quick grab can fall between two frames, and shows only as a sharp turn.
    if len(path) == 3:
        inward, outward = was - path[0][1], place - was
        if inward @ outward < -0.2 * np.hypot(*inward) * np.hypot(*outward):
            return then, then, was
    return None
