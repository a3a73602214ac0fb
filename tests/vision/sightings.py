"""A table laid by hand as an observation log, with no pixels."""

import cmath
import math
from dataclasses import dataclass, field
from itertools import count

from referee import FIRST_HAND, When, judge, load_rule_book, parse_tiles
from vision.decode.story import decode_hand
from vision.decode.tiles import seen_by
from vision.observations import (
    Absence,
    BlindSpell,
    Count,
    HandLog,
    Look,
    Move,
    Reach,
    Stick,
    Touch,
    Track,
    WallVisit,
)


def place_of(seat, right, near):
    place = seen_by(-seat, complex(right, near))
    return place.real, place.imag


@dataclass
class Face:
    """A track that a test can still change."""

    id: int
    looks: list
    arrival: Move | None
    departure: Move | None = None
    left_bare: bool = False

    def change(self, **fields):
        self.looks = [look._replace(**fields) for look in self.looks]

    def look_again(self, t, **fields):
        self.looks.append(self.looks[-1]._replace(t=t, **fields))

    def track(self):
        gone = self.departure and self.departure.when.latest
        absences = [Absence(self.departure, gone, gone if self.left_bare else None)] if gone else []
        return Track(self.id, tuple(self.looks), self.arrival, tuple(absences))


@dataclass
class Table:
    tracks: list = field(default_factory=list)
    reports: dict = field(default_factory=dict)
    start: float = 0.0

    def __post_init__(self):
        self._ids = count()
        self.wall = [self.lay(None, 1, "back", 150 - 21 * i, 230) for i in range(15)]

    def lay(self, t, seat, name, right, near, sideways=False):
        """A name like "3s/2s" is read as the first, with the second a poor second."""
        best, _, second = name.partition("/")
        names = ((best, 0.95), (second, 0.05)) if second else ((best, 1.0),)
        angle = math.degrees(cmath.phase(seen_by(-seat, 1 if sideways else 1j))) % 180
        looks = [Look((t or 0) + s, place_of(seat, right, near), angle, names) for s in (0.5, 0.9)]
        arrival = None if t is None else Move(When(t, t - 0.1, t + 0.4), seat)
        self.tracks.append(Face(next(self._ids), looks, arrival))
        return self.tracks[-1]

    def discard(self, t, seat, name="1m", column=0, row=0, sideways=False):
        return self.lay(t, seat, name, -53 + 21 * column, 82 + 28 * row, sideways)

    def show(self, t, seat, tiles, start=-130, near=300):
        names = tiles if isinstance(tiles, list) else parse_tiles(tiles)
        return [self.lay(t, seat, name, start + 21 * i, near) for i, name in enumerate(names)]

    def take(self, t, track, seat):
        track.departure, track.left_bare = Move(When(t, t - 0.2, t + 0.2), seat), True

    def _report(self, key, kind, *fields):
        self.reports[key] = (*self.reports.get(key, ()), kind(next(self._ids), *fields))

    def visit(self, t, seat, stack=0, change=300, passed=None, rested=None):
        fingers = [(seat,) if seats is None else seats for seats in (passed, rested)]
        place, when = self.wall[stack].looks[0].place, When(t, t - 0.3, t + 0.2)
        self._report("visits", WallVisit, place, when, change, *fingers, t + 0.2)

    def reach(self, t, seat, stack=0, again=()):
        place, when = self.wall[stack].looks[0].place, When(t, t - 0.2, t + 0.1)
        self._report("reaches", Reach, seat, place, when, again)

    def touch(self, start, end, seat, right, near):
        self._report("touches", Touch, seat, place_of(seat, right, near), start, end)

    def count(self, t, seat, tiles):
        self._report("counts", Count, seat, t, tiles)

    def stick(self, t, seat):
        self._report("sticks", Stick, seat, t, t)

    def blind(self, start, end):
        self.reports["blind"] = (BlindSpell(start, end),)

    def opening(self):
        """Two turns, which show where the wall's live end is."""
        self.discard(1, 0)
        self.visit(2, 1)
        self.discard(4, 1)
        self.visit(5, 2)
        return self

    def told(self, now=300, swept=False, rules=None, seated=(0, 1, 2, 3)):
        tracks = tuple(face.track() for face in self.tracks)
        log = HandLog(self.start, now, swept, seated=seated, tracks=tracks, **self.reports)
        return decode_hand(log, rules and load_rule_book(rules))

    def judged(self, *signals, rules="yonma", **when):
        return judge([*self.told(**when), *signals], load_rule_book(rules), start=FIRST_HAND)

    def types(self, **how):
        return [event.type for event in self.told(**how)[1:]]

    def findings(self, *signals, **how):
        return [(i.rule, i.seat, i.certainty) for i in self.judged(*signals, **how).incidents]
