"""Discards that were called before they came out from under a hand, or in a blind spell."""

from dataclasses import replace

from referee import Call, When
from vision.decode.discard_order import seat_after
from vision.decode.rivers import RiverTile
from vision.perceive.tracks import Move, Track

_LAID_BEFORE_S, _TAKEN_BEFORE_S = 2.3, 0.8  # The meld is laid.
_A_TURN_S = 0.8


def called_unseen(
    melds: list[tuple[int, Track]],
    tiles: list[RiverTile],
    calls: dict[RiverTile, Call],
    seats: tuple[int, ...],
) -> list[RiverTile]:
    """`melds` are callers and their called tiles. The turn says whose discard each was."""
    unseen = []
    for caller, called in melds:
        following = next(
            (k for k in tiles if k.seat == caller and k.track.first_seen > called.came), None
        )
        if following is None:
            continue
        index = tiles.index(following)
        last = tiles[index - 1]
        if index == 0 or (
            last.track.departure and last not in calls and last.track.went < called.first_seen
        ):
            continue
        seat = calls[last].actor if last in calls else seat_after(last.seat, seats)
        since, until = last.came, min(following.came, called.first_seen)
        if seat == caller or not last.track.arrival or until < since + _A_TURN_S:
            continue
        laid = min(max(called.came - _LAID_BEFORE_S, since + _A_TURN_S), until - 0.2)
        taken = min(max(called.came - _TAKEN_BEFORE_S, laid + 0.05), until - 0.1)
        track = replace(
            called,
            arrival=Move(When(laid, since, taken), seat),
            departure=Move(When(taken, laid, until), caller),
            path=[(laid, called.path[0][1])],
        )
        unseen.append(RiverTile(track, seat, unseen=True))
    return unseen
