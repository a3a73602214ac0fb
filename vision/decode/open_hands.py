"""Finds hands laid face up at the players' edges. A standing tile never has a track."""

from dataclasses import dataclass
from statistics import median

import numpy as np

from referee import FLOWER, When, kind_of
from vision.perceive.tracks import UNDER_HAND_S, Track, spot
from vision.table.plan import as_seen_by, span

_TOGETHER_S = 3.0
_ARRANGING_S = 12.0
_WINNING_TILE_AHEAD_S = 6.0
_SAME_ROW_MM = 20
_APART_MM = 75
_HAND_MM, _CORNER_MM = 172, 230  # How far to its owner's right a hand usually reaches, and at most.


@dataclass(frozen=True, eq=False)
class Opening:
    seat: int
    row: list[Track]  # The tiles that were turned together.
    near: list[Track]  # With those laid beside them, before or afterwards.

    @property
    def seen(self) -> float:
        return median(track.first_seen for track in self.row)

    @property
    def when(self) -> When:
        times = [track.arrival.when for track in self.row if track.arrival]
        first_seen = min(track.first_seen for track in self.row)
        # The mat never shows under a standing hand, so the tiles' own times may be far too early.
        t = max(median(when.t for when in times), first_seen - UNDER_HAND_S)
        return When(t, min(when.earliest for when in times), max(t, self.seen))

    @property
    def place(self) -> tuple[float, float]:
        return spot(np.mean([track.path[0][1].place for track in self.row], axis=0))

    def views(self, since: float) -> list[list[Track]]:
        """What lay there after each look from `since` on, from the owner's left; fullest first."""
        since = max(since, self.seen)
        times = {max(k.first_seen, since) for k in self.near if k.first_seen < since + _ARRANGING_S}
        views = [
            sorted(
                (track for track in self.near if track.first_seen <= t < track.went),
                key=lambda track: as_seen_by(self.seat, track.at(t).place)[0],
            )
            for t in sorted(times)
        ]
        return sorted(views, key=len, reverse=True)


def find_openings(seat: int, tracks: list[Track], least: int) -> list[Opening]:
    """Among the tiles that no call explains, each row of `least` or more that is not a kan."""
    places = {track: as_seen_by(seat, track.path[0][1].place) for track in tracks}
    left = sorted(tracks, key=lambda track: track.first_seen)
    openings = []
    for first in list(left):
        if first not in left or places[first][0] > _CORNER_MM:
            continue
        row = [
            track
            for track in left
            if 0 <= track.first_seen - first.first_seen < _TOGETHER_S
            and abs(places[track][1] - places[first][1]) < _SAME_ROW_MM
        ]
        row = _touching([first], row)
        turned = median(track.first_seen for track in row)
        if places[first][0] > _HAND_MM and first.first_seen < turned - 1:
            continue  # It was set aside, or laid in a kan, just before.
        kinds = {kind_of(track.likeliest) for track in row}
        if len(row) < least or kinds == {FLOWER} or (len(kinds) == 1 and len(row) > 2):
            continue
        later = [k for k in left if k.first_seen >= first.first_seen and k.likeliest != FLOWER]
        ahead = [k for k in left if 0 < first.first_seen - k.first_seen < _WINNING_TILE_AHEAD_S]
        ahead = [k for k in ahead if k.went > first.first_seen and places[k][0] < _HAND_MM]
        near = _touching(row, later + (ahead if len(ahead) == 1 else []))
        openings.append(Opening(seat, row, near))
        left = [track for track in left if track not in near]
    return openings


def _touching(group: list[Track], others: list[Track]) -> list[Track]:
    group = list(group)
    for member in group:
        place = member.path[0][1].place
        group += [
            k for k in others if k not in group and span(k.path[0][1].place, place) < _APART_MM
        ]
    return group
