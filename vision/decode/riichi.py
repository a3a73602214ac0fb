"""Riichi, by the sideways tile and the stick, and its being taken back."""

from collections.abc import Sequence

from referee import DOUBTFUL, Event, Riichi, RiichiWithdrawn, When
from vision.decode.rivers import RiverTile
from vision.perceive.sticks import Stick

_STICK_WITHIN_S = (-3.0, 8.0)  # Of the discard.
_SEEN = 0.85  # A tile can be knocked round; riichi itself is spoken.
_BY_STICK_ALONE = 0.7
_TURNING_S = 0.5


def stake(discards: list[RiverTile], sticks: Sequence[Stick]) -> None:
    """Mark the discard that each stick went with. After the last, a stick may be a payment."""
    for stick in (stick for stick in sticks if discards and stick.t < discards[-1].came):
        near = [
            tile
            for tile in discards
            if tile.seat == stick.seat
            and _STICK_WITHIN_S[0] < stick.t - tile.came < _STICK_WITHIN_S[1]
        ]
        if near:
            max(near, key=lambda tile: (tile.sideways, -abs(tile.came - stick.t))).staked = True


def riichi_events(seat: int, river: list[RiverTile], last_discard: float) -> list[Event]:
    """A tile that is turned after the hand's last discard may be only disturbed."""
    events: list[Event] = []
    in_riichi_until = -1.0
    for tile in river:
        if not tile.declares or (tile.track.arrival and tile.came < in_riichi_until):
            continue
        in_riichi_until = tile.straightened
        if not tile.track.arrival:
            continue
        # If it was called before it was seen, the next one lies sideways.
        shown = any(other.sideways for other in river[river.index(tile) :][: 1 + tile.is_called])
        confidence = min(tile.track.confidence, _SEEN) if shown else _BY_STICK_ALONE
        events.append(Riichi(when=tile.when, actor=seat, confidence=confidence, place=tile.place))
        if (t := tile.straightened) < last_discard:
            when = When(t - _TURNING_S, t - 2 * _TURNING_S, t)
            events.append(
                RiichiWithdrawn(when=when, actor=seat, confidence=DOUBTFUL, place=tile.place)
            )
    return events
