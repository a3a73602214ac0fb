"""Where every tile and hand is at every moment."""

from bisect import bisect_right
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np

from models.arrays import Array
from models.simulator.camera import seen_from
from models.simulator.furniture import Chip, Stick
from models.simulator.tiles import Tile

Thing = Tile | Stick | Chip
TOUCH = 20.0  # Height of fingertips on a tile that lies on the mat.
REST_HEIGHT = 35.0


@dataclass
class Hand:
    """The fingertips of a player's working hand, as a path through resting points."""

    rest: Array
    side: int
    haste: float = 1.0
    times: list[float] = field(default_factory=list)
    points: list[Array] = field(default_factory=list)
    loads: list[tuple[float, float, Tile]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.times.append(-1.0)
        self.points.append(self.rest)

    @property
    def free_at(self) -> float:
        return self.times[-1]

    def travel_time(self, place: Array) -> float:
        return (0.22 + float(np.hypot(*(place - self.points[-1][:2]))) / 1500) / self.haste

    def go(self, place: Array, height: float, arrive: float = -np.inf) -> float:
        """Be at `place` at `arrive`, or as soon after as can be done; return when that is."""
        travel = self.travel_time(place)
        self.stay(arrive - travel - self.free_at)
        self.times.append(self.free_at + travel)
        self.points.append(np.array([*place, height]))
        return self.free_at

    def stay(self, seconds: float) -> float:
        if seconds > 0:
            self.times.append(self.free_at + seconds)
            self.points.append(self.points[-1])
        return self.free_at

    def go_home(self) -> float:
        return self.go(self.rest[:2], REST_HEIGHT)

    def at(self, t: float) -> Array:
        index = bisect_right(self.times, t)
        if index == len(self.times):
            return self.points[-1]
        start, end = self.points[index - 1 : index + 1]
        share = (t - self.times[index - 1]) / (self.times[index] - self.times[index - 1])
        eased = share**3 * (10 - 15 * share + 6 * share**2)  # As people move: with least jerk.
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


class Stage:
    def __init__(self, seats: list[int], half: float, left_handed: set[int], fast: bool) -> None:
        self.hands = {}
        for seat in seats:
            side = -1 if seat in left_handed else 1
            rest = np.array([*seen_from(seat, side * 170, half + 22), REST_HEIGHT])
            self.hands[seat] = Hand(rest, side, 1.3 if fast else 1.0)
        self.changes: list[tuple[float, int, Thing | None]] = []
        self.lying: dict[int, Thing] = {}  # After the last change made so far.
        self.open_spells: list[tuple[float, float]] = []  # When the centre is raised.
        self.deals: list[float] = []  # When the other set of tiles comes up.
        self.leans: list[tuple[float, float, int]] = []  # When a seat's head is over the mat.
        self._numbers = count()

    def put(self, t: float, thing: Thing, number: int | None = None) -> int:
        """Lay a thing down, or move the one with this number."""
        number = next(self._numbers) if number is None else number
        self.changes.append((t, number, thing))
        self.lying[number] = thing
        return number

    def lift(self, t: float, number: int) -> Tile:
        tile = self.tile(number)
        self.remove(t, number)
        return tile

    def remove(self, t: float, number: int) -> None:
        self.changes.append((t, number, None))
        del self.lying[number]

    def tile(self, number: int) -> Tile:
        thing = self.lying[number]
        assert isinstance(thing, Tile)
        return thing
