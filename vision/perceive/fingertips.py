"""Whose each arm is, where its fingertips are, and where they come to rest."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

import cv2
import numpy as np

from models import Array, Image
from vision import observations
from vision.observations import moment
from vision.perceive.arm_mask import Arm
from vision.perceive.tracks import spot
from vision.table.cells import AT_EDGE, CELL_MM, CELLS, DEPTH, ORIGIN, places_of
from vision.table.plan import MAT_HALF, side_of, span

_LEAST_REACH_MM = 30
_LEAST_ENTRY_CELLS = 12
_TO_BODY_MM = 250  # From the edge of the mat to about where shoulders are.
_SLOW_MM_PER_S = 220
_SAME_PLACE_MM = 24
_REMEMBER_S = 120
_NEAR = np.ones((5, 5), np.uint8)
_PLACES = (places_of(np.ones((CELLS, CELLS))) @ (1, 1j)).reshape(CELLS, CELLS)


@dataclass(frozen=True)
class Fingertips:
    seat: int
    place: Array
    reach: float  # From where the arm crosses the edge of the mat.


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

    @property
    def report(self) -> observations.Touch:
        if self._report is None or self._reported_end != self.end:
            start, end = moment(self.start), moment(self.end)
            self._report = observations.Touch(self.id, self.seat, spot(self.place), start, end)
            self._reported_end: float = self.end
        return self._report


def find_fingertips(arms: list[Arm]) -> dict[int, Fingertips]:
    """For each seat, the hand that reaches furthest."""
    found = sorted((tips for arm in arms for tips in _in_blob(arm)), key=lambda tips: tips.reach)
    return {tips.seat: tips for tips in found if tips.reach >= _LEAST_REACH_MM}


def _in_blob(arm: Arm) -> list[Fingertips]:
    # Places are complex numbers here, x + iy, which takes a third of the time of pairs.
    places, depths = _PLACES[arm.area][arm.mask], DEPTH[arm.area][arm.mask]
    at_edge = cv2.dilate((arm.mask & AT_EDGE[arm.area]).view(np.uint8), _NEAR)
    count, labels = cv2.connectedComponents(at_edge)
    labels = labels[arm.mask]
    crossings = [places[labels == label] for label in range(1, count)]
    crossings = [cells for cells in crossings if len(cells) >= _LEAST_ENTRY_CELLS]
    crossings = crossings or [_unseen_entry(_pairs(places)).view(complex)]
    found = []
    for cells in crossings:
        own, inside = places, depths > 25
        if len(crossings) > 1:
            along = _along_arm(arm, _pairs(places), _pair(_middle(cells)))
            own, inside = places[along], inside[along]
        if len(own) == 0:
            continue
        # An arm can lie along a neighbour's edge, so it enters at the far end of its crossing.
        rough_tip = _furthest(own[inside] if inside.any() else own, _middle(cells), 10)
        entry = _furthest(cells, rough_tip, 45)
        tip = _furthest(own, entry, 10)
        reach = abs(entry - tip)
        body = entry + (entry - tip) / max(reach, 1) * min(reach, _TO_BODY_MM)
        found.append(Fingertips(side_of(_pair(body)), _pair(tip), reach))
    return found


def _pair(place: complex) -> Array:
    return np.array([place.real, place.imag])


def _pairs(places: Array) -> Array:
    return places.view(float).reshape(-1, 2)


def _middle(places: Array) -> complex:
    return complex(places.sum()) / len(places)


def _unseen_entry(places: Array) -> Array:
    """Where an arm whose sleeve is lost against the mat would cross its edge, going lengthways."""
    middle = places.mean(axis=0)
    along = np.linalg.eigh(np.cov(places.T))[1][:, 1]
    ways = [along, -along]
    distances = [np.min((MAT_HALF - np.sign(way) * middle) / (np.abs(way) + 1e-6)) for way in ways]
    entry: Array = middle + ways[int(np.argmin(distances))] * min(distances)
    return entry


def _furthest(places: Array, origin: complex, band: float) -> complex:
    """The middle of the places that are within `band` of being furthest from `origin`."""
    distances = np.abs(places - origin)
    return _middle(places[distances > distances.max() - band])


def _along_arm(arm: Arm, places: Array, entry: Array) -> Array:
    """Of arms that cross or touch, which places are the hand of the one from `entry`.

    An arm is nearly straight: it is followed as far as it runs, and again from near there in
    case it bends at the wrist.
    """
    blob = np.zeros((CELLS, CELLS), bool)
    blob[arm.area] = arm.mask
    heading, run = _longest_run(blob, entry, np.linspace(0, 2 * np.pi, 90, endpoint=False))
    start = entry + 0.7 * run * _direction(heading)
    heading, run = _longest_run(blob, start, heading + np.linspace(-0.6, 0.6, 13))
    along = (places - start) @ _direction(heading)
    beside = np.abs((places - start) @ _direction(heading + np.pi / 2))
    own: Array = (along > 0) & (along < run + 35) & (beside < 55)
    return own


def _direction(angle: float) -> Array:
    return np.array([np.cos(angle), np.sin(angle)])


def _longest_run(blob: Image, start: Array, angles: Array) -> tuple[float, float]:
    """The heading along which the blob goes furthest, and how far that is."""
    x, y = ((start - ORIGIN) / CELL_MM - 0.5).tolist()
    steps = np.arange(0, 700 / CELL_MM, 2, dtype=np.float32)
    across, down = (np.outer(way(angles).astype(np.float32), steps) for way in (np.cos, np.sin))
    outside = cv2.remap(blob.view(np.uint8), across + x, down + y, cv2.INTER_NEAREST) == 0
    runs = (outside.cumsum(axis=1, dtype=np.uint8) < 2).sum(axis=1)
    # The middle of the arm is where neighbouring headings run far too.
    best = int(np.argmax(np.convolve(runs, np.ones(3), "same")))
    return float(angles[best]), float(runs[best] * 2 * CELL_MM)


class Touches:
    """Turns the paths of fingertips into the places where they stopped."""

    def __init__(self, ids: Iterator[int]) -> None:
        self._ids = ids
        self._recent: deque[Touch] = deque()
        self._trail: deque[tuple[float, Fingertips]] = deque()
        self._paths: dict[int, list[tuple[float, Array]]] = {}
        self._latest: dict[int, Touch] = {}

    def update(self, t: float, fingertips: dict[int, Fingertips]) -> list[Touch]:
        """Return the touches that have just begun."""
        self._paths = {
            seat: [*self._paths.get(seat, [])[-2:], (t, tips.place)]
            for seat, tips in fingertips.items()
        }
        begun = []
        for seat, path in self._paths.items():
            if (rest := _rest(path)) is None:
                continue
            start, end, place = rest
            latest = self._latest.get(seat)
            if latest and start <= latest.end and span(latest.place, place) < _SAME_PLACE_MM:
                latest.end = max(latest.end, end)
            else:
                self._latest[seat] = Touch(seat, place, start, end, next(self._ids))
                begun.append(self._latest[seat])
        self._recent += begun
        while self._recent and self._recent[0].end < t - _REMEMBER_S:
            self._recent.popleft()
        self._trail += [(t, tips) for tips in fingertips.values()]
        while self._trail and self._trail[0][0] < t - _REMEMBER_S:
            self._trail.popleft()
        return begun

    def first_near(self, place: Array, radius: float, since: float) -> dict[int, float]:
        """When each seat's fingertips first came near a place, resting or not."""
        lately = takewhile(lambda entry: entry[0] >= since, reversed(self._trail))
        return {tips.seat: t for t, tips in lately if span(tips.place, place) < radius}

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
