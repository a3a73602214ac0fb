"""Part of a wall or a hand that was knocked over, and left lying anyhow."""

from dataclasses import dataclass
from statistics import median

import numpy as np

from referee import DOUBTFUL, Collapse
from vision.perceive.tracks import Track, spot
from vision.table.plan import THREE_ROWS_REACH, common_slant, side_of, span

_FEWEST_FALLEN = 4
_TOGETHER_S, _TOGETHER_MM = 2.0, 230
_FALLING_S, _LEFT_LYING_S = 0.6, 3.0
_ORDERLY = 0.8  # How nearly parallel the tiles of a hand laid open are, at the least.


@dataclass(frozen=True)
class Heap:
    tracks: list[Track]

    @property
    def event(self) -> Collapse:
        place = np.mean([track.path[0][1].place for track in self.tracks], axis=0)
        return Collapse(
            when=self.tracks[0].turned_up,
            place=spot(place),
            actor=side_of(place),  # Fingertips are lost among the tiles.
            confidence=DOUBTFUL,
        )


def find_heap(tracks: list[Track], now: float) -> Heap | None:
    """Faces that came together, every way round, and stayed while the rivers lay still."""
    faces = [track for track in tracks if not track.is_back]
    outer = [k for k in faces if k.path[0][1].reach > THREE_ROWS_REACH]
    rivers = [track for track in faces if track not in outer]
    for first in (track for track in outer if not track.is_straight):
        t = first.first_seen
        fallen = [
            track
            for track in outer
            if abs(track.first_seen - t) < _TOGETHER_S
            and span(track.path[0][1].place, first.path[0][1].place) < _TOGETHER_MM
            and min(track.went, now) > t + _LEFT_LYING_S
        ]
        if len(fallen) < _FEWEST_FALLEN - 1:
            continue
        fell = median(track.came for track in fallen)
        fallen += [track for track in rivers if _fell_with(first, fell, track)]
        if len(fallen) < _FEWEST_FALLEN or _order(fallen) > _ORDERLY:
            continue
        discards = [track for track in rivers if track.first_seen < t - 1 < track.went]
        swept = sum(track.went < t + _LEFT_LYING_S for track in discards)
        if len(discards) > 1 and swept < 2:
            return Heap(sorted(fallen, key=lambda track: track.first_seen))
    return None


def _fell_with(first: Track, fell: float, track: Track) -> bool:
    """Some of a heap land in a river, where they would pass for discards or for the sweep."""
    near = span(track.path[0][1].place, first.path[0][1].place) < _TOGETHER_MM
    return near and abs(track.came - fell) < _FALLING_S


def _order(tracks: list[Track]) -> float:
    """One if all are parallel or square to each other, and near nothing if they lie anyhow."""
    return abs(common_slant(np.array([track.path[0][1].axis for track in tracks])))
