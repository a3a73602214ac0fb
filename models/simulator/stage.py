"""Where every tile and hand is at every moment."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np

from models.arrays import Array
from models.simulator.camera import seen_from
from models.simulator.furniture import Belonging, Chip, Stick
from models.simulator.tiles import Tile

Thing = Tile | Stick | Chip | Belonging
TOUCH = 20.0  # Height of fingertips on a tile that lies on the mat.
REST_HEIGHT = 35.0


@dataclass
class Hand:
    """The fingertips of one of a player's hands, as a path through points where they stop."""

    rest: Array  # Where it goes when it has nothing to do.
    side: int  # 1 for a right hand, -1 for a left.
    haste: float = 1.0
    times: list[float] = field(default_factory=list)
    points: list[Array] = field(default_factory=list)
    loads: list[tuple[float, float, Tile]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.edge = self.rest  # Its resting place off the mat.
        self.times.append(-1.0)
        self.points.append(self.rest)

    @property
    def free_at(self) -> float:
        return self.times[-1]

    def travel_time(self, place: Array) -> float:
        return (0.22 + float(np.hypot(*(place - self.points[-1][:2]))) / 1500) / self.haste

    def go(self, place: Array, height: float, arrive: float = -np.inf) -> float:
        """Reach `place` at time `arrive`, or as soon after as possible. Return that time."""
        travel = self.travel_time(place)
        self.stay(arrive - travel - self.free_at)
        self.times.append(self.free_at + travel)
        self.points.append(np.array([*place, height]))
        return self.free_at

    def drag(self, place: Array, start: float, end: float) -> float:
        """Move to `place` at its present height, between the two times."""
        self.stay(start - self.free_at)
        self.times.append(end)
        self.points.append(np.array([*place, self.points[-1][2]]))
        return end

    def stay(self, seconds: float) -> float:
        if seconds > 0:
            self.times.append(self.free_at + seconds)
            self.points.append(self.points[-1])
        return self.free_at

    def go_home(self) -> float:
        return self.go(self.rest[:2], float(self.rest[2]))

    @property
    def is_home(self) -> bool:
        return np.array_equal(self.points[-1], self.rest)

    def rest_at(self, point: Array, arrive: float) -> None:
        """Make `point` its resting place, and go there if it is resting now."""
        moves = self.is_home and not np.array_equal(point, self.rest)
        self.rest = point
        if moves:
            self.go(point[:2], float(point[2]), arrive)

    def stillness(self, t: float) -> float:
        """The length of the pause that the hand is in at time `t`, or zero if it is moving."""
        index = bisect_right(self.times, t)
        if index == len(self.times):
            return np.inf
        is_still = self.points[index - 1] is self.points[index]
        return self.times[index] - self.times[index - 1] if is_still else 0.0

    def at(self, t: float) -> Array:
        index = bisect_right(self.times, t)
        if index == len(self.times):
            return self.points[-1]
        start, end = self.points[index - 1 : index + 1]
        share = (t - self.times[index - 1]) / (self.times[index] - self.times[index - 1])
        eased = _eased(share)
        arc = min(float(np.hypot(*(end - start)[:2])) / 6, 40) * np.sin(np.pi * eased)
        point: Array = start + (end - start) * eased + (0, 0, arc)
        return point

    def load(self, t: float) -> Tile | None:
        """The tile that it is carrying, under its fingertips."""
        for start, end, tile in self.loads:
            if start <= t < end:
                tip = self.at(t)
                return replace(tile, place=tip[:2], lift=max(float(tip[2]) - 20, 0))
        return None


@dataclass(frozen=True)
class Glide:
    """A thing sliding over the mat. Its arrival is also one of the stage's changes."""

    start: float
    end: float
    number: int
    before: Thing
    after: Thing

    def at(self, t: float) -> Thing:
        eased = _eased((t - self.start) / (self.end - self.start))
        place = self.before.place + (self.after.place - self.before.place) * eased
        angle = self.before.angle + (self.after.angle - self.before.angle) * eased
        return replace(self.before, place=place, angle=angle)


def _eased(share: float) -> float:
    """The share of the distance covered after this share of the time.

    This is the minimum-jerk curve, which human reaches follow.
    """
    return share**3 * (10 - 15 * share + 6 * share**2)


class Stage:
    def __init__(self, seats: list[int], half: float, left_handed: set[int], fast: bool) -> None:
        self.hands: dict[int, Hand] = {}  # The hand that each player draws and discards with.
        self.off_hands: dict[int, Hand] = {}
        for seat in seats:
            side = -1 if seat in left_handed else 1
            rest = np.array([*seen_from(seat, side * 170, half + 22), REST_HEIGHT])
            self.hands[seat] = Hand(rest, side, 1.3 if fast else 1.0)
            rest = np.array([*seen_from(seat, -side * 150, half + 12), REST_HEIGHT])
            self.off_hands[seat] = Hand(rest, -side, 1.3 if fast else 1.0)
        self.glides: list[Glide] = []
        self.changes: list[tuple[float, int, Thing | None]] = []
        self.lying: dict[int, Thing] = {}  # After the last change made so far.
        self.open_spells: list[tuple[float, float]] = []  # When the centre is raised.
        self.deals: list[float] = []  # When the other set of tiles comes up.
        self.leans: list[tuple[float, float, int]] = []  # When a seat's head is over the mat.
        self.passes: list[tuple[float, float, int]] = []  # When someone walks behind a seat.
        self.knocks: list[float] = []  # When the table is struck hard enough to shake the camera.
        self._numbers = count()
        self._changed: dict[int, float] = {}

    def put(self, t: float, thing: Thing, number: int | None = None) -> int:
        """Lay a thing down, or move the one with this number."""
        number = next(self._numbers) if number is None else number
        self._change(t, number, thing)
        self.lying[number] = thing
        return number

    def lift(self, t: float, number: int) -> Tile:
        tile = self.tile(number)
        self.remove(t, number)
        return tile

    def remove(self, t: float, number: int) -> None:
        self._change(t, number, None)
        del self.lying[number]

    def _change(self, t: float, number: int, thing: Thing | None) -> None:
        # Players act at the same time, but one thing's changes must stay in order.
        self._changed[number] = t = max(t, self.still_from([number]))
        self.changes.append((t, number, thing))

    def slide(self, start: float, end: float, moved: Mapping[int, Thing]) -> None:
        for number, thing in moved.items():
            self.glides.append(Glide(start, end, number, self.lying[number], thing))
            self.put(end, thing, number)

    def still_from(self, numbers: Iterable[int]) -> float:
        """The time of the latest change so far to any of these objects."""
        return max((self._changed.get(number, -np.inf) for number in numbers), default=-np.inf)

    def is_clear(self, places: Sequence[Array], reach: float, but: Collection[int] = ()) -> bool:
        """Whether nothing lies with its middle within `reach` of any of the places."""
        others = [thing.place for number, thing in self.lying.items() if number not in but]
        offsets = np.array(places)[:, None] - np.reshape(others, (1, -1, 2))
        return bool((np.linalg.norm(offsets, axis=2) > reach).all())

    def tile(self, number: int) -> Tile:
        thing = self.lying[number]
        assert isinstance(thing, Tile)
        return thing
