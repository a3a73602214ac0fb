"""The observation log of a simulated hand, with seeded mistakes and without any pixels.

It models where things are, but not occlusion. So apart from the errors in `Slips`, it sees more
than a camera would.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import count, pairwise
from random import Random
from statistics import median

from models.simulator import Performance, Tile
from models.simulator.furniture import Stick as Tenbou
from referee import BACK, KINDS, When
from vision.observations import Absence, HandLog, Look, Move, Reach, Stick, Touch, Track, WallVisit
from vision.table.plan import MAT_HALF, TILE_WIDTH, WALL_REACH, side_of, span

_SLID_MM = 45  # Any further, and a tile is found again as a new one.
_SEEN_AFTER_S = 0.9  # A tile that moves on sooner than this is first seen at its next place.


@dataclass(frozen=True, kw_only=True)
class Slips:
    """The probabilities of each kind of error, for each face and for each draw."""

    missed: float = 0.0
    misread: float = 0.0
    invented: float = 0.0
    draw_missed: float = 0.0
    slide_missed: float = 0.0  # A slid discard is dated by the end of its slide.
    shadow: float = 0.0  # The wall seems to change slightly at some other moment.


@dataclass
class _Life:
    looks: list[Look]
    arrival: Move | None
    absences: list[Absence] = field(default_factory=list)


class Glimpses:
    """The observations of a performance's first hand, and of its sweeping if another follows.

    Nothing is seen of the move `deleted`, which is one of the truth's events.
    """

    def __init__(
        self, performance: Performance, seed: int, slips: Slips, deleted: dict | None = None
    ) -> None:
        self._rng, self._slips, self._ids = Random(seed), slips, count()
        self._deleted = deleted or {"t": -9.0, "type": None}
        hidden = self._deleted["t"]
        stage, cleared = performance.stage, performance.truth.hands[0][1]
        self.end = min(cleared, performance.duration)
        self._unit = MAT_HALF / (max(abs(next(iter(stage.hands.values())).edge[:2])) - 22)
        events = performance.truth.events
        self._actors = {e["t"]: e["actor"] for e in events if e["type"] in ("tsumo", "dahai")}
        self._draws = sorted(e["t"] for e in events if e["type"] == "tsumo")
        self._lives: list[_Life] = []
        self._visits: list[WallVisit] = []
        lives, sticks = defaultdict(list), {}
        for t, number, thing in sorted(stage.changes, key=lambda change: change[0]):
            if t <= self.end and (thing is None or isinstance(thing, Tile)):
                lives[number].append((t, thing))
            elif t <= self.end and isinstance(thing, Tenbou) and max(abs(thing.place)) < 85:
                sticks.setdefault(number, Stick(next(self._ids), side_of(thing.place), t, t + 0.5))
        for life in lives.values():
            self._follow(life)
        self._lives.sort(key=lambda life: life.looks[0].t)
        touches = sorted(
            (start, end, seat, self._place(point))
            for seat, hand in stage.hands.items()
            for (start, point), (end, same) in pairwise(zip(hand.times, hand.points, strict=True))
            if point is same and end < self.end and max(abs(point[:2])) < WALL_REACH
            if not start - 0.2 < hidden < end + 0.2 and self._rng.random() >= slips.draw_missed
        )
        self.log = HandLog(
            0.0,
            self.end,
            cleared <= performance.duration - 1,
            seated=tuple(stage.hands),
            tracks=tuple(
                Track(next(self._ids), tuple(x.looks), x.arrival, tuple(x.absences))
                for x in self._lives
            ),
            touches=tuple(Touch(next(self._ids), seat, at, a, b) for a, b, seat, at in touches),
            visits=tuple(sorted(self._visits, key=lambda visit: visit.noticed)),
            reaches=tuple(
                Reach(next(self._ids), seat, at, When(b + 0.06, a, b + 0.15), self._again(b))
                for a, b, seat, at in touches
                if 160 < max(map(abs, at)) < 268
            ),
            sticks=tuple(sticks.values()),
            scale=_tile_width(stage) * self._unit / TILE_WIDTH,
        )

    def _again(self, since: float) -> tuple[float, ...]:
        """Every draw covers the wall, whether or not it is noticed."""
        return tuple(t - 0.2 for t in self._draws if since + 0.3 < t < since + 15)

    def _place(self, place) -> tuple[float, float]:
        return float(place[0] * self._unit), float(place[1] * self._unit)

    def _follow(self, changes: list[tuple[float, Tile | None]]) -> None:
        life, before, laid = None, None, None
        for (t, tile), (then, following) in pairwise([*changes, (math.inf, None)]):
            if before and before.pose == "down" and not (tile and _stays(before, tile, 6)):
                self._wall_changed(t, before.place)
            seen, before, was = t + self._rng.uniform(0.35, 0.9), tile, before
            if life and tile and was and _stays(was, tile, _SLID_MM):
                seen = max(seen, life.looks[-1].t)
                life.looks.append(self._look(seen, tile, life.looks[0].names))
                continue
            if life:
                life.looks[1:] = [look for look in life.looks[1:] if look.t < seen]
                seen = max(seen, life.looks[0].t + 0.1)
                life.absences.append(Absence(Move(When(min(t, seen), t - 0.2, seen)), seen, seen))
            life, laid = None, t if laid is None else laid
            slid = tile and following and then < t + _SEEN_AFTER_S and _stays(tile, following, 99)
            if not slid:
                life, laid = self._begin(laid, t, seen, tile) if tile else None, None

    def _begin(self, laid: float, t: float, seen: float, tile: Tile) -> _Life | None:
        rng, slips, seat = self._rng, self._slips, self._actors.get(round(laid, 2))
        if tile.pose == "standing" or (tile.pose == "down" and tile.lift):
            return None  # A stack is one track, which lasts as long as its lower tile.
        if tile.pose == "up" and (rng.random() < slips.missed or self._is_deleted(laid, tile)):
            return None
        names = ((tile.name if tile.pose == "up" else BACK, 1.0),)
        if tile.pose == "up" and rng.random() < slips.misread:
            # A misreading is consistent over time, and usually has the right name as a distant
            # second.
            second = rng.choice([0.0, 0.01, 0.1, 0.3])
            names = ((rng.choice(KINDS), 1 - second), (tile.name, second))
        if seat is not None and rng.random() < slips.invented:
            ghost = replace(tile, place=[mm + rng.uniform(-45, 45) for mm in tile.place])
            self._lay(t + 1, seen + 1, ghost, ((rng.choice(["P", rng.choice(KINDS)]), 1.0),), None)
        life = self._lay(t, seen, tile, names, seat)
        if laid < t:  # It was slid home.
            came = t if rng.random() < slips.slide_missed else laid
            life.arrival = Move(When(came + rng.uniform(-0.05, 0.1), came - 0.15, seen - 0.1), seat)
        return life

    def _is_deleted(self, laid: float, tile: Tile) -> bool:
        since = laid - self._deleted["t"]
        if self._deleted["type"] in ("chi", "pon", "daiminkan"):
            names = (self._deleted["pai"], *self._deleted["consumed"])
            return -2 < since < 6 and tile.name in names and max(abs(tile.place)) > 230
        return abs(since) < 0.01

    def _lay(self, t: float, seen: float, tile: Tile, names, seat: int | None) -> _Life:
        when = When(t + self._rng.uniform(-0.05, 0.1), t - 0.15, seen - 0.1)
        looks = [self._look(at, tile, names) for at in (seen, seen + 0.4)]
        self._lives.append(_Life(looks, Move(when, seat) if t else None))
        return self._lives[-1]

    def _look(self, t: float, tile: Tile, names) -> Look:
        place = self._place([mm + self._rng.gauss(0, 0.7) for mm in tile.place])
        return Look(t, place, (math.degrees(tile.angle) + 90) % 180, names)

    def _wall_changed(self, t: float, place) -> None:
        rng, seat, at = self._rng, self._actors.get(round(t, 2)), self._place(place)
        if max(map(abs, at)) > WALL_REACH or round(t, 2) == self._deleted["t"]:
            return
        if seat is None and any(abs(visit.when.t - t) < 0.2 for visit in self._visits):
            return  # A wall that is pushed is watched only at its end.
        if rng.random() >= self._slips.draw_missed:
            when = When(t + rng.uniform(-0.05, 0.1), t - 0.3, t + 0.25)
            fingers = (side_of(place) if seat is None else seat,)
            self._visit(at, when, rng.randint(110, 700), fingers, fingers)
        if seat is not None and rng.random() < self._slips.shadow:
            passing, seats = t + rng.uniform(0.6, 3), tuple({side_of(place), rng.randrange(4)})
            when = When(passing, passing - 0.2, passing + 0.2)
            self._visit(at, when, rng.randint(40, 99), seats, ())

    def _visit(self, place, when: When, change: int, seats, rested) -> None:
        visit = WallVisit(next(self._ids), place, when, change, seats, rested, when.latest + 0.2)
        self._visits.append(visit)


def _stays(before: Tile, after: Tile, within: float) -> bool:
    same = (before.name, before.pose, before.lift) == (after.name, after.pose, after.lift)
    return same and span(before.place, after.place) < within


def _tile_width(stage) -> float:
    """From the first standing tiles, which touch."""
    places = [x.place for _, _, x in stage.changes if isinstance(x, Tile) and x.pose == "standing"]
    return median(span(a, b) for a, b in pairwise(places[:40]))
