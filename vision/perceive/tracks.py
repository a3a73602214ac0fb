"""Tiles that keep their identity from look to look, and when each came and went."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from models import CLASSES, NOT_A_TILE, Array
from referee import BACK, UNREAD, When
from vision import observations
from vision.observations import MAX_LOOKS, Absence, Look, moment
from vision.observations import Move as Move
from vision.table.plan import SEAT_AXES, TILE_LENGTH, TILE_WIDTH, span

UNDER_HAND_S = 0.7  # How long the hand that lays a tile usually hides it.
_NOT_A_TILE = CLASSES.index(NOT_A_TILE)
_LEAST_NAME_SHARE = 0.35
_MOST_NAMES, _LEAST_ODDS = 6, 0.0005  # Of those that a look reports.
_BEST_READING = 0.85
_STRAIGHT = np.cos(np.radians(17))


def spot(place: Array) -> tuple[float, float]:
    """A place as an event gives it."""
    return round(float(place[0]), 1), round(float(place[1]), 1)


class Lie(NamedTuple):
    """A place to a player's right and towards them, and a tile's long axis in the same terms."""

    right: float
    near: float
    across: float
    along: float


@dataclass(frozen=True)
class Sighting:
    """A face or a back lying on the table."""

    place: Array
    axis: Array  # A unit vector along its longer side.
    odds: Array

    @property
    def name(self) -> str:
        return CLASSES[int(self.odds[:_NOT_A_TILE].argmax())]

    def as_look(self, t: float) -> Look:
        best = np.argsort(-self.odds[:_NOT_A_TILE])[:_MOST_NAMES].tolist()
        kept = [best[0], *(i for i in best[1:] if self.odds[i] >= _LEAST_ODDS)]
        names = tuple((CLASSES[i], round(min(float(self.odds[i]), 1.0), 4)) for i in kept)
        angle = round(float(np.degrees(np.arctan2(self.axis[1], self.axis[0])) % 180), 1)
        no_tile = round(min(float(self.odds[_NOT_A_TILE]), 1.0), 4)
        return Look(moment(t), spot(self.place), angle, names, no_tile)

    @classmethod
    def of_look(cls, look: Look) -> "Sighting":
        odds = np.zeros(len(CLASSES))
        for name, share in (*look.names, (NOT_A_TILE, look.no_tile)):
            odds[CLASSES.index(name)] = share
        return cls(np.array(look.place), np.array(look.axis), odds)

    @cached_property
    def seen_by(self) -> list[Lie]:
        """For each seat, in plain numbers, since every telling of the story asks again."""
        lies = np.hstack([SEAT_AXES @ self.place, SEAT_AXES @ self.axis]).tolist()
        return [Lie(*lie) for lie in lies]

    @cached_property
    def reach(self) -> float:
        """From the middle of the mat towards the nearest side."""
        return float(np.abs(self.place).max())

    def is_sideways_to(self, seat: int) -> bool:
        return abs(self.seen_by[seat].across) > 0.8

    def is_upright_to(self, seat: int) -> bool:
        return bool(abs(self.seen_by[seat].along) > _STRAIGHT)


def _winner(votes: Array) -> tuple[str, float]:
    best = int(votes[:_NOT_A_TILE].argmax())
    return CLASSES[best], float(votes[best] / (votes[:_NOT_A_TILE].sum() or 1))


def _thinned(looks: tuple[Look, ...]) -> tuple[Look, ...]:
    """Past the limit, the first and the latest looks are kept."""
    half = MAX_LOOKS // 2
    return looks if len(looks) <= MAX_LOOKS else looks[:half] + looks[-half:]


@dataclass(eq=False)
class Track:
    arrival: Move | None  # None: it lay there before its place was ever seen.
    departure: Move | None = None
    left_bare: bool = False  # The mat has shown where it lay, so it is not merely hidden.
    looks: int = 0
    last_seen: float = 0.0
    votes: Array = field(default_factory=lambda: np.zeros(len(CLASSES)))
    path: list[tuple[float, Sighting]] = field(default_factory=list)  # One entry a resting place.
    id: int = 0
    colour: Array | None = None  # Of its cells in the small picture, when it was last seen.
    seen: tuple[Look, ...] = ()
    absences: tuple[Absence, ...] = ()

    def __post_init__(self) -> None:
        self._tally = (self.votes, *_winner(self.votes))
        self._report: observations.Track | None = None

    @classmethod
    def of_report(cls, report: observations.Track) -> "Track":
        track = cls(report.arrival, id=report.id)
        for look in report.looks:
            track.add(look.t, Sighting.of_look(look))
        track.seen, track.absences = report.looks, report.absences
        track.departure, track.left_bare = report.departure, report.left_bare
        return track

    @property
    def report(self) -> observations.Track:
        """The same object for as long as nothing new is known."""
        old = self._report
        if old is None or old.looks is not self.seen or old.absences is not self.absences:
            old = observations.Track(self.id, self.seen, self.arrival, self.absences)
        self._report = old
        return old

    def went_missing(self, t: float, move: Move) -> None:
        self.departure = move
        self.absences = (*self.absences[1 - MAX_LOOKS :], Absence(move, moment(t)))

    def mat_showed(self, t: float) -> None:
        self.left_bare = True
        self.absences = (*self.absences[:-1], replace(self.absences[-1], bare=moment(t)))

    def came_back(self, t: float) -> None:
        self.departure, self.left_bare = None, False
        if self.absences:
            self.absences = (*self.absences[:-1], replace(self.absences[-1], until=moment(t)))

    def _tallied(self) -> tuple[Array, str, float]:
        """The story asks for these hundreds of times between two looks."""
        if self._tally[0] is not self.votes:
            self.__post_init__()
        return self._tally

    def add(self, t: float, sighting: Sighting) -> None:
        self.votes = self.votes + sighting.odds
        self.looks += 1
        self.last_seen = t
        self.seen = _thinned((*self.seen, sighting.as_look(t)))
        if (
            not self.path
            or span(self.place, sighting.place) > 4
            or abs(self.axis @ sighting.axis) < 0.9
        ):
            self.path.append((t, sighting))

    def continue_as(self, later: "Track") -> None:
        """Take over a track that turned out to be this same tile."""
        self.votes = self.votes + later.votes
        self.looks += later.looks
        self.last_seen = later.last_seen
        self.path += later.path
        self.seen = _thinned(self.seen + later.seen)
        self.came_back(later.first_seen)

    @property
    def likeliest(self) -> str:
        return self._tallied()[1]

    @property
    def name(self) -> str:
        return self.likeliest if self.share > _LEAST_NAME_SHARE else UNREAD

    @property
    def share(self) -> float:
        """Of its votes as a tile, for its likeliest name."""
        return self._tallied()[2]

    def other_names(self, least: float) -> list[tuple[str, float]]:
        """The names besides the likeliest that have at least this share, and their shares."""
        shares = self.votes[:_NOT_A_TILE] / self.looks
        return [
            (CLASSES[i], float(shares[i])) for i in np.argsort(-shares)[1:4] if shares[i] >= least
        ]

    @property
    def reading(self) -> float:
        """That its name is right. A misreading can be steady, so no name accuses by itself."""
        return min(self.share, _BEST_READING)

    @property
    def is_back(self) -> bool:
        return self.likeliest == BACK

    @property
    def confidence(self) -> float:
        """That a tile lay there at all."""
        doubt = self.votes[_NOT_A_TILE] / self.looks
        return float(1 - doubt) * (1.0 if self.looks > 1 else 0.85)

    @property
    def place(self) -> Array:
        return self.path[-1][1].place

    @property
    def axis(self) -> Array:
        return self.path[-1][1].axis

    @property
    def is_straight(self) -> bool:
        """Whether it was laid about square to the table."""
        return bool(np.abs(self.path[0][1].axis).max() > _STRAIGHT)

    def outline(self, scale: float = 1.0) -> Array:
        half = self.axis * scale / 2
        down, across = half * TILE_LENGTH, half[::-1] * (1, -1) * TILE_WIDTH
        corners: Array = self.place + np.array(
            [-across - down, across - down, across + down, down - across]
        )
        return corners

    @property
    def first_seen(self) -> float:
        return self.path[0][0]

    @property
    def seen_laid(self) -> bool:
        return self.arrival is not None and self.arrival.seat is not None

    @property
    def came(self) -> float:
        return self.arrival.when.t if self.arrival else -np.inf

    @property
    def turned_up(self) -> When:
        """Where the mat never showed, as under a standing hand, `came` may be far too early."""
        t = max(self.came, self.first_seen - UNDER_HAND_S)
        return When(t, t - 1, self.first_seen)

    @property
    def went(self) -> float:
        return self.departure.when.t if self.departure else np.inf

    def at(self, t: float) -> Sighting:
        """Where it lay at `t`, or where it was first seen if that is later."""
        for when, seen in reversed(self.path):
            if when <= t:
                return seen
        return self.path[0][1]
