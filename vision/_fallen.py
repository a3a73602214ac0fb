"""Tiles that fell face up in mid-hand: one that is stood up again, or many that lie anyhow."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from referee import DOUBTFUL, FLOWER, UNREAD, Collapse, Draw, Event, TileExposed, When, kind_of
from vision._plan import CONSOLE_HALF, TILE_LENGTH, as_seen_by, side_of, span
from vision._rivers import RiverTile
from vision._tracks import Track, spot

_UNDER_HAND_S = 0.7
_HAND_MM = (165, 245)  # To either side of its player, and from the middle at the least.
_CLEARLY = 0.9
_PLAYED_WITHIN_S = 8.0
_BEYOND_RIVERS_MM = CONSOLE_HALF + 3 * TILE_LENGTH
_FEWEST_FALLEN = 4
_TOGETHER_S, _TOGETHER_MM = 2.0, 230
_LEFT_LYING_S = 3.0
_ORDERLY = 0.8  # How nearly parallel the tiles of a hand laid open are, at the least.


def exposures(
    seat: int, unexplained: list[Track], discards: list[RiverTile], turns: list[Event]
) -> list[Event]:
    """Faces that lay a while where the hand stands, and went back into it as play went on."""
    events: dict[str, Event] = {}
    melded = [e.when.t for e in turns if e.seats_named == {seat} and not isinstance(e, Draw)]
    for track in unexplained:
        right, near = as_seen_by(seat, track.path[0][1].place)
        at_hand = abs(right) < _HAND_MM[0] and near > _HAND_MM[1]
        # Fingers, and the tops of standing tiles, pass for a white dragon.
        read = track.name not in (UNREAD, FLOWER, "P") and track.confidence * track.share > _CLEARLY
        in_play = discards[0].came < track.first_seen < track.went < discards[-1].came
        played = any(_was_played(track, tile, seat) for tile in discards) or any(
            track.first_seen < t < track.went + _PLAYED_WITHIN_S for t in melded
        )
        if at_hand and read and in_play and not played:
            events[kind_of(track.name)] = TileExposed(
                when=_fell(track),
                place=spot(track.path[0][1].place),
                actor=seat,
                pai=track.name,
                confidence=DOUBTFUL,
            )
    return list(events.values())


def _was_played(track: Track, tile: RiverTile, seat: int) -> bool:
    """It was put down on its way to the river, or shown for a call."""
    if tile.seat == seat:
        same = kind_of(tile.name) == kind_of(track.name)
        return same and track.first_seen < tile.came < track.went + _PLAYED_WITHIN_S
    return tile.came < track.first_seen and (
        track.first_seen - _PLAYED_WITHIN_S < tile.track.went < track.went + _PLAYED_WITHIN_S
        and tile.called_by in (seat, None)
    )


@dataclass(frozen=True)
class Heap:
    tracks: list[Track]

    @property
    def event(self) -> Collapse:
        place = np.mean([track.path[0][1].place for track in self.tracks], axis=0)
        hands = Counter(k.arrival.seat for k in self.tracks if k.arrival and k.seen_laid)
        seat = hands.most_common(1)[0][0] if hands else None
        return Collapse(
            when=_fell(self.tracks[0]),
            place=spot(place),
            actor=side_of(place) if seat is None else seat,
            confidence=DOUBTFUL,
        )


def find_heap(tracks: list[Track], now: float) -> Heap | None:
    """Faces that came together, every way round, and stayed while the rivers lay still."""
    faces = [track for track in tracks if not track.is_back]
    outer = [k for k in faces if np.abs(k.path[0][1].place).max() > _BEYOND_RIVERS_MM]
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
        if len(fallen) < _FEWEST_FALLEN or _order(fallen) > _ORDERLY:
            continue
        discards = [track for track in rivers if track.first_seen < t - 1 < track.went]
        swept = sum(track.went < t + _LEFT_LYING_S for track in discards)
        if len(discards) > 1 and swept < 2:
            return Heap(sorted(fallen, key=lambda track: track.first_seen))
    return None


def _order(tracks: list[Track]) -> float:
    """One if all are parallel or square to each other, and near nothing if they lie anyhow."""
    angles = np.array([np.arctan2(*track.path[0][1].axis) for track in tracks])
    return float(abs(np.exp(4j * angles).mean()))


def _fell(track: Track) -> When:
    """The mat never shows under a standing hand or a wall, so a track's own time may be early."""
    seen = track.first_seen
    t = max(track.came, seen - _UNDER_HAND_S)
    return When(t, t - 1, seen)
