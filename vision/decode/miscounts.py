"""Hands that stand a tile long or short from one turn to the next."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from referee import DOUBTFUL, Call, ClosedKan, Draw, Event, HandCounted, When
from vision.decode.rivers import RiverTile
from vision.perceive.standing_tiles import Count
from vision.perceive.tracks import spot
from vision.table.plan import MAT_HALF, SEAT_AXES

_BEFORE_A_DRAW_S = 0.5


@dataclass(frozen=True)
class _Rest:
    """From a player's discard until their next turn."""

    discard: RiverTile
    counts: list[Count]
    surplus: set[int]

    @property
    def is_wrong(self) -> bool:
        """Three too few is a meld that was missed."""
        return all(surplus % 3 for surplus in self.surplus)


def miscounts(
    counts: Sequence[Count], discards: list[RiverTile], turns: list[Event], until: float
) -> list[Event]:
    """A hand that was counted right between turns, and wrong alike twice and ever since."""
    events: list[Event] = []
    for seat in sorted({tile.seat for tile in discards}):
        melds = [e.when.t for e in turns if isinstance(e, Call | ClosedKan) and e.actor == seat]
        own = [count for count in counts if count.seat == seat and count.t < until]
        surplus = {c: c.tiles - 13 + 3 * sum(t < c.t for t in melds) for c in own}
        rests = [
            _Rest(tile, during, {surplus[count] for count in during})
            for tile, since, end in _rests(seat, discards, turns)
            if (during := [count for count in own if since < count.t < end])
        ]
        # Whatever hides a tile, or passes for one, is gone in the end; a miscount stays.
        wrong = list(takewhile(lambda rest: rest.is_wrong, reversed(rests)))[::-1]
        first = next((a for a, b in pairwise(wrong) if a.surplus & b.surplus & {-1, 1}), None)
        before = [rest.surplus for rest in rests[: len(rests) - len(wrong)]]
        # If it has read wrong like this and come right before, it is the reading that is at fault.
        if first and any(0 in each for each in before) and first.surplus not in before:
            last = next(count for count in first.counts[::-1] if abs(surplus[count]) == 1)
            events.append(
                HandCounted(
                    when=When(first.discard.came + 0.01, first.discard.came, last.t),
                    place=spot((MAT_HALF - 35) * SEAT_AXES[seat][1]),
                    actor=seat,
                    size=last.tiles,
                    confidence=DOUBTFUL,
                )
            )
    return events


def _rests(
    seat: int, discards: list[RiverTile], turns: list[Event]
) -> list[tuple[RiverTile, float, float]]:
    """Each of a seat's discards, and the times between which it had no business with its hand."""
    draws = [e.when.t for e in turns if isinstance(e, Draw) and e.actor == seat]
    own = [index for index, tile in enumerate(discards) if tile.seat == seat]
    rests = []
    for index, following in pairwise([*own, len(discards)]):
        # A call is made, and a draw is due, once the last of the others has discarded.
        since, due = discards[index].came, discards[following - 1].came
        drew = min((t for t in draws if t > since), default=math.inf)
        rests.append((discards[index], since, min(due, drew - _BEFORE_A_DRAW_S)))
    return rests
