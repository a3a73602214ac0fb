"""Tiles that keep their identity from look to look, and when each came and went."""

from dataclasses import dataclass, replace

import numpy as np

from models import CLASSES, NOT_A_TILE, Array, Face
from referee import BACK
from vision import observations
from vision.observations import MAX_LOOKS, Absence, Look, Move, moment
from vision.table.plan import TILE_LENGTH, TILE_WIDTH

_NO_TILE_INDEX = CLASSES.index(NOT_A_TILE)
# The most names that a look reports, and their least probability.
_MOST_NAMES, _LEAST_ODDS = 6, 0.0005


def spot(place: Array) -> tuple[float, float]:
    """A place as reports give it."""
    return round(float(place[0]), 1), round(float(place[1]), 1)


@dataclass(frozen=True)
class Sighting:
    """A face or a back lying on the table."""

    place: Array
    axis: Array  # A unit vector along its longer side.
    odds: Array

    @classmethod
    def of_face(cls, face: Face) -> "Sighting":
        longer = max(face.across, face.down, key=lambda side: float(np.hypot(*side)))
        return cls(face.centre, longer / np.hypot(*longer), face.odds)

    @property
    def name(self) -> str:
        return CLASSES[int(self.odds[:_NO_TILE_INDEX].argmax())]

    def as_look(self, t: float) -> Look:
        best = np.argsort(-self.odds[:_NO_TILE_INDEX])[:_MOST_NAMES].tolist()
        kept = [best[0], *(i for i in best[1:] if self.odds[i] >= _LEAST_ODDS)]
        names = tuple((CLASSES[i], round(min(float(self.odds[i]), 1.0), 4)) for i in kept)
        angle = round(float(np.degrees(np.arctan2(self.axis[1], self.axis[0])) % 180), 1)
        no_tile = round(min(float(self.odds[_NO_TILE_INDEX]), 1.0), 4)
        return Look(moment(t), spot(self.place), angle, names, no_tile)


class Track:
    """A tile's growing report, with the values that the tracker needs most often cached."""

    def __init__(self, report: observations.Track) -> None:
        self.colour: Array | None = None  # Of its cells in the small picture, when last seen.
        self._become(report)

    def _become(self, report: observations.Track) -> None:
        self.report, self.name, self.departure = report, report.name, report.departure
        self.is_back, self.last_seen = report.name == BACK, report.last_seen
        self.place, self.axis = np.array(report.path[-1].place), np.array(report.path[-1].axis)
        self.reach = float(np.abs(self.place).max())  # From the middle towards the nearest side.

    def add(self, t: float, sighting: Sighting) -> None:
        self._with_looks((sighting.as_look(t),))

    def continue_as(self, later: "Track") -> None:
        """Take over a track that turned out to be this same tile."""
        self.came_back(later.report.first_seen)
        self._with_looks(later.report.looks)

    def _with_looks(self, more: tuple[Look, ...]) -> None:
        """Past the limit, the first and the latest looks are kept."""
        looks, half = self.report.looks + more, MAX_LOOKS // 2
        kept = looks if len(looks) <= MAX_LOOKS else looks[:half] + looks[-half:]
        self._become(replace(self.report, looks=kept))

    def went_missing(self, t: float, move: Move) -> None:
        absences = (*self.report.absences[1 - MAX_LOOKS :], Absence(move, moment(t)))
        self._become(replace(self.report, absences=absences))

    def mat_showed(self, t: float) -> None:
        *earlier, last = self.report.absences
        self._become(replace(self.report, absences=(*earlier, replace(last, bare=moment(t)))))

    def came_back(self, t: float) -> None:
        *earlier, last = self.report.absences
        self._become(replace(self.report, absences=(*earlier, replace(last, until=moment(t)))))

    def is_read(self, least: float) -> bool:
        """Whether its name has this probability. A white dragon always looks much like no tile."""
        report = self.report
        return report.names[self.name] >= least and (self.name == "P" or report.is_tile >= least)

    def outline(self, scale: float = 1.0) -> Array:
        half = self.axis * scale / 2
        down, across = half * TILE_LENGTH, half[::-1] * (1, -1) * TILE_WIDTH
        corners: Array = self.place + np.array(
            [-across - down, across - down, across + down, down - across]
        )
        return corners
