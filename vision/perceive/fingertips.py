"""Follows each arm from frame to frame: whose it is, and where its fingertips are."""

from dataclasses import dataclass
from itertools import count

import cv2
import numpy as np

from models import Array, Image
from vision.perceive.arm_mask import Arm
from vision.perceive.background import Background
from vision.table.cells import AT_EDGE, CELLS, DEPTH, PLACES
from vision.table.plan import MAT_HALF, side_of

_LEAST_REACH_MM, _PAST_THE_RIM_MM = 30, 20
_LEAST_ENTRY_CELLS, _KEPT_HAND_CELLS = 12, 150
_TO_BODY_MM = 250  # From the edge of the mat to about where shoulders are.
_ONE_SLEEVE_MM = 130  # Crossings of the edge that are further apart are two arms.
_ENTRY_MOVES_MM = 110  # At most, from one frame to the next.
_ARM_HALF_WIDTH_MM = 90  # From the line of an arm to its side.
_SAME_ARM = 0.15  # The share of its cells that an arm must have had in the frame before.
_WHOLE_HAND_MM = 160  # A hand that reaches this far shows its back.
_BACK_OF_HAND_MM = (45, 100)  # From the fingertips.
_LEARN_HANDS_EVERY_S = 0.3
_NEAR, _THREE_BY_THREE = np.ones((5, 5), np.uint8), np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Fingertips:
    arm: int  # The same for as long as the arm stays in sight.
    seat: int
    place: Array


class Arms:
    def __init__(self) -> None:
        self.fingertips: list[Fingertips] = []
        self._blobs: list[Arm] = []
        self._numbers = count(1)
        self._owners = np.zeros((CELLS, CELLS), np.int32)  # Each cell's arm in the last frame.
        self._seats: dict[int, Array] = {}  # For each arm, the weight of evidence for each seat.
        self._entries: dict[int, complex] = {}  # Where each arm that reaches in last came from.
        self._tips: dict[int, complex] = {}
        self._learnt_at = -np.inf

    def update(self, t: float, background: Background) -> None:
        if background.arms is self._blobs:
            return
        self._blobs, self.fingertips = background.arms, []
        owners = np.zeros_like(self._owners)
        seats: dict[int, Array] = {}
        entries: dict[int, complex] = {}
        tips: dict[int, complex] = {}
        learning = t >= self._learnt_at + _LEARN_HANDS_EVERY_S
        blobs = [blob for blob in self._blobs if blob.depth > _PAST_THE_RIM_MM]
        for blob in sorted(blobs, key=lambda blob: -np.count_nonzero(blob.mask)):
            parts = self._parts(blob, background, taken=set(seats))
            for arm, (mask, crossing) in parts.items():
                owners[blob.area][mask] = arm
                places = PLACES[blob.area][mask]
                edge = PLACES[blob.area][crossing]
                entry, tip = _ends(places, DEPTH[blob.area][mask], edge)
                # If the sleeve is invisible against the mat, or merges with another, reuse its last
                # entry point.
                was = self._entries.get(arm)
                recalled = was is not None and (not len(edge) or abs(entry - was) > _ENTRY_MOVES_MM)
                if was is not None and recalled:
                    entry, tip = was, _furthest(places, was, 10)
                reach = abs(entry - tip)
                if (recalled or len(edge)) and reach > _WHOLE_HAND_MM:
                    entries[arm], tips[arm] = entry, tip
                body = entry + (entry - tip) / max(reach, 1) * min(reach, _TO_BODY_MM)
                # The further an arm reaches, the more surely it points back at its owner.
                plain = (
                    len(parts) == 1 and reach > _WHOLE_HAND_MM and crossing.any() and not recalled
                )
                seats[arm] = self._seats.get(arm, np.zeros(4)) * (0.3 if plain else 0.8)
                if not recalled:
                    seats[arm][side_of(body)] += reach**2 / len(parts)
                seat = int(seats[arm].argmax())
                if reach >= _LEAST_REACH_MM:
                    self.fingertips.append(Fingertips(arm, seat, _pair(tip)))
                if learning and plain:
                    behind = np.abs(places - tip)
                    back = (behind > _BACK_OF_HAND_MM[0]) & (behind < _BACK_OF_HAND_MM[1])
                    if back.any():
                        colours = background.picture[:, *blob.area][:, mask][:, back]
                        background.hands.learn(seat, colours)
                        self._learnt_at = t
        self._owners, self._seats, self._entries, self._tips = owners, seats, entries, tips

    def _parts(
        self, blob: Arm, background: Background, taken: set[int]
    ) -> dict[int, tuple[Image, Image]]:
        """Each arm in a blob, with its cells and those of them at the mat's edge."""
        before = self._owners[blob.area]
        at_edge = blob.mask & AT_EDGE[blob.area]
        total, labels = cv2.connectedComponents(cv2.dilate(at_edge.view(np.uint8), _NEAR))
        crossings = [(labels == label) & blob.mask for label in range(1, total)]
        crossings = [cells for cells in crossings if np.count_nonzero(cells) >= _LEAST_ENTRY_CELLS]
        entries = self._arms_at(crossings, blob, taken)
        # A hand whose sleeve is lost against the mat stays its own arm when it touches another.
        for arm in self._entries.keys() - entries.keys() - taken:
            held = np.count_nonzero(before[blob.mask] == arm) > _KEPT_HAND_CELLS
            if held and all(self._seat_of(x) not in (None, self._seat_of(arm)) for x in entries):
                entries[arm] = np.zeros_like(blob.mask)
        if len(entries) < 2:
            crossing = next(iter(entries.values()), np.zeros_like(blob.mask))
            arm = self._known_as(before[blob.mask], taken)
            # A hand that has parted from its sleeve is still the same player's.
            if (
                not crossings
                and (whole := self._known_as(before[blob.mask], set())) in self._entries
            ):
                self._entries[arm], self._seats[arm] = self._entries[whole], self._seats[whole]
            return {arm: (blob.mask, crossing)}
        # Separate touching arms by watershed. Each is seeded where it crosses the mat's edge, and
        # at its cells from the last frame that have not changed.
        markers = np.pad(np.zeros(blob.mask.shape, np.int32), 1)
        steady = blob.mask > background.moved[blob.area]
        for index, (arm, cells) in enumerate(entries.items(), 1):
            kept = cv2.erode((steady & (before == arm)).view(np.uint8), _THREE_BY_THREE).view(bool)
            markers[1:-1, 1:-1][kept | cells] = index
        picture = np.pad(background.picture[:, *blob.area], ((0, 0), (1, 1), (1, 1)), "edge")
        colours = cv2.merge(list(picture))
        colours[1:-1, 1:-1][~blob.mask] = (255, 0, 255)  # A barrier that stops the flood.
        parted = cv2.watershed(colours, markers)[1:-1, 1:-1]
        parts = {
            arm: ((parted == index) & blob.mask | cells, cells)
            for index, (arm, cells) in enumerate(entries.items(), 1)
        }
        return {arm: part for arm, part in parts.items() if part[0].any()}

    def _arms_at(self, crossings: list[Image], blob: Arm, taken: set[int]) -> dict[int, Image]:
        """Which arm each of a blob's crossings of the edge belongs to."""
        entries: dict[int, Image] = {}
        before, places = self._owners[blob.area], PLACES[blob.area]
        claims = [(self._known_as(before[cells], taken), cells) for cells in crossings]

        def strayed(claim: tuple[int, Image]) -> float:
            arm, cells = claim
            if arm not in self._entries:
                return 2 * MAT_HALF + 1 / np.count_nonzero(cells)
            return float(np.abs(places[cells] - self._entries[arm]).min())

        # An arm that brushes a neighbour's edge still comes in where it did.
        for arm, cells in sorted(claims, key=strayed):
            is_new = arm in entries or arm not in self._seats
            if is_new and any(self._runs_past(x, _middle(places[cells])) for x in entries):
                continue
            if arm not in entries:
                entries[arm] = cells
            elif abs(_middle(places[cells]) - _middle(places[entries[arm]])) < _ONE_SLEEVE_MM:
                entries[arm] = entries[arm] | cells
            else:
                entries[next(self._numbers)] = cells
        return entries

    def _runs_past(self, arm: int, place: complex) -> bool:
        """Whether a place lies beside an arm's length, away from where the arm comes in."""
        if arm not in self._entries or arm not in self._tips:
            return False
        length = self._tips[arm] - self._entries[arm]
        seen = (place - self._entries[arm]) / length * abs(length)
        return (
            abs(seen.imag) < _ARM_HALF_WIDTH_MM
            and _ONE_SLEEVE_MM < seen.real < abs(length) + _ARM_HALF_WIDTH_MM
        )

    def _seat_of(self, arm: int) -> int | None:
        return int(self._seats[arm].argmax()) if arm in self._seats else None

    def _known_as(self, before: Image, taken: set[int]) -> int:
        """The arm that most of some cells belonged to in the last frame, or else a new one."""
        if len(known := before[before > 0]):
            arm = int(known[len(known) // 2])
            if 2 * np.count_nonzero(known == arm) < len(known):
                arms, cells = np.unique(known, return_counts=True)
                arm = int(arms[cells.argmax()])
            if arm not in taken and np.count_nonzero(known == arm) >= _SAME_ARM * len(before):
                return arm
        return next(self._numbers)


def _ends(places: Array, depths: Array, crossing: Array) -> tuple[complex, complex]:
    """Where an arm comes over the mat's edge, and its fingertips."""
    if not len(crossing):
        crossing = _unseen_entry(places.view(float).reshape(-1, 2)).view(complex)
    inside = places[depths > 25]
    # An arm can lie along a neighbour's edge, so it enters at the far end of its crossing.
    rough_tip = _furthest(inside if len(inside) else places, _middle(crossing), 10)
    entry = _furthest(crossing, rough_tip, 45)
    return entry, _furthest(places, entry, 10)


def _pair(place: complex) -> Array:
    return np.array([place.real, place.imag])


def _middle(places: Array) -> complex:
    return complex(places.sum()) / len(places)


def _unseen_entry(places: Array) -> Array:
    """Where an arm with an invisible sleeve enters: along its long axis, at the nearer edge."""
    middle = places.mean(axis=0)
    along = np.linalg.eigh(np.cov(places.T, bias=True))[1][:, 1]
    ways = [along, -along]
    distances = [np.min((MAT_HALF - np.sign(way) * middle) / (np.abs(way) + 1e-6)) for way in ways]
    entry: Array = middle + ways[int(np.argmin(distances))] * min(distances)
    return entry


def _furthest(places: Array, origin: complex, band: float) -> complex:
    """The middle of the places that are within `band` of being furthest from `origin`."""
    distances = np.abs(places - origin)
    return _middle(places[distances > distances.max() - band])
