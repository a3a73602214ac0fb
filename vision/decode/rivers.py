"""A story's discards as events: their rows and columns, and riichi."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise, takewhile

import numpy as np

from referee import DOUBTFUL, Discard, Event, Riichi, RiichiWithdrawn, RiverSeen, When
from vision.decode import costs
from vision.decode.rows import group_rows
from vision.decode.tiles import SETTLE_S, STRAIGHT, Tile, seen_by
from vision.observations import HandLog
from vision.table.plan import TILE_WIDTH

_FULL_ROW = 6
_WHOLE, _WITH_GAPS = 0.95, 0.6  # The confidence of a count of a river's rows.
_STICK_WITHIN_S = (-3.0, 8.0)  # Of the discard.
_FINGERS_ON_MM = 30
_FOUND_LATE_S = 8.0  # Where such a tile lay at first is not known.
_SPOKEN = 0.85  # Riichi is declared by word, which no camera sees.


@dataclass(eq=False)
class Laid:
    """A tile in a river. It has no event if it lay there when watching began."""

    tile: Tile | None
    event: Discard | None
    margin: float = 0.0  # By which the story prefers it to be a discard.
    placed: bool = True  # Its face is trusted to show where in the river the discard lies.
    called_at: float = math.inf

    @property
    def t(self) -> float:
        return self.event.when.t if self.event else -math.inf


def river_events(seat: int, river: list[Laid], until: float, now: float) -> list[Event]:
    """One seat's discards with their rows, and its rows wherever those do not account for them."""
    events: list[Event] = [laid.event for laid in river if laid.event and not laid.placed]
    seen = {laid: laid.tile for laid in river if laid.tile and laid.placed}
    moments: list[tuple[float, Laid | None]] = [(laid.t, laid) for laid in seen if laid.event]
    moves = {t for laid, tile in seen.items() for t in tile.moves[laid.event is not None :]}
    moments += [(t, None) for t in moves if t < until]
    told: dict[Laid, int] = {}  # The row of each tile, as the events so far imply it.
    for t, new in sorted(moments, key=lambda moment: moment[0]):
        told = {laid: row for laid, row in told.items() if laid.called_at > t}
        # A river is read once it has settled, since a tidying hand hides half of what it moves.
        settled = max(seen[new].settled if new else t, t + SETTLE_S)
        lying = [laid for laid in seen if laid is new or laid.t <= t < laid.called_at]
        lies = tuple(
            (seen_by(seat, seen[x].at(settled)), seen_by(seat, seen[x].axis_at(settled)))
            for x in lying
        )
        grouped = _grouped(lies)
        rows = [[lying[index] for index in row] for row in grouped]
        gaps = [(lies[b][0] - lies[a][0]).real for row in grouped for a, b in pairwise(row)]
        whole = all(gap < 1.8 * TILE_WIDTH for gap in gaps)
        before = _trimmed([sum(laid is not new for laid in row) for row in rows])
        if new and len(rows) > 1 and rows[-1] == [new] and before[-1] < _FULL_ROW:
            unseen = sum(not x.placed and x.t < t < x.called_at for x in river)
            indent = (lies[grouped[-1][0]][0] - lies[grouped[-2][0]][0]).real / TILE_WIDTH
            full = before[-1] + unseen >= _FULL_ROW or (sum(before) + unseen) % _FULL_ROW == 0
            if not whole or full or not -0.7 < indent < 1.5:
                before, whole = (*before[:-1], _FULL_ROW), False  # It has tiles that were not seen.
        implied = _trimmed([list(told.values()).count(row) for row in range(len(told))])
        if before != implied or not whole:
            explained = whole and (not told or sum(before) == len(told))
            events.append(
                RiverSeen(
                    when=When.at(t),
                    actor=seat,
                    rows=before,
                    confidence=_WHOLE if explained else _WITH_GAPS,
                    id=f"river:{seat}:{seen[new].id if new else t}",
                )
            )
        told = {laid: index for index, row in enumerate(rows) for laid in row}
        if new and new.event:
            row, column = told[new], rows[told[new]].index(new)
            event = new.event
            too_long = row < 2 and len(rows[row]) > _FULL_ROW
            if too_long or (row and rows[row] == [new] and before[row - 1] < _FULL_ROW):
                # The search did not know that this tile would be a foul.
                sure = costs.confidence(new.margin - costs.FAULTY_ROW)
                sure *= seen[new].earliest - 1 < t and seen[new].first_seen < t + _FOUND_LATE_S
                event = replace(event, confidence=min(event.confidence, max(sure, DOUBTFUL)))
            has_settled = now >= seen[new].settled or new is not river[-1]
            events.append(replace(event, row=row, column=column) if has_settled else event)
    return events


@lru_cache(maxsize=2048)  # A hand is told again after every discard.
def _grouped(lies: tuple[tuple[complex, complex], ...]) -> list[list[int]]:
    places, axes = np.hsplit(np.array(lies, complex).view(float).reshape(-1, 4), 2)
    return group_rows(places, axes)


def _trimmed(lengths: list[int]) -> tuple[int, ...]:
    while lengths and not lengths[-1]:
        lengths.pop()
    return tuple(lengths)


def riichi_events(
    hand: HandLog, seat: int, river: list[Laid], calls: list[float], landed: list[float]
) -> Iterator[Riichi | RiichiWithdrawn]:
    """`calls` are the times of the seat's calls, and `landed` those of everyone's discards."""
    last_discard = max(landed, default=-math.inf)
    staked = set()
    # After the last discard, a stick may be a payment.
    for stick in (x for x in hand.sticks if x.seat == seat and x.t < last_discard + 2):
        near = [x for x in river if _STICK_WITHIN_S[0] < stick.t - x.t < _STICK_WITHIN_S[1]]
        if near:
            staked.add(max(near, key=lambda x: (_turned(seat, x), -abs(x.t - stick.t))))
    in_riichi_until = -math.inf
    for laid in river:
        if laid.t < in_riichi_until:
            continue
        turned, straightened = _turned(seat, laid), _straightened(seat, laid)
        if laid.tile and straightened < last_discard and not _held(hand, laid.tile, straightened):
            # No tile turns by itself, so one of its readings is wrong and only a stick can decide.
            turned, straightened = 0.5, math.inf
        if laid.tile and straightened < laid.tile.settled:
            turned = 0.5  # It was put straight at once, and may only have slipped.
        if laid.tile and not turned and laid.tile.is_sideways(seat):
            turned = 0.5  # It was turned afterwards.
        if laid.tile and not _was_put(laid) and 2 * sum(map(_was_put, river)) > len(river):
            turned = min(turned, 0.5)  # Fingers laid the others, so this may be a stray face.
        cost = costs.RIICHI + costs.RIICHI_STICK * (laid in staked)
        cost += costs.RIICHI_WITH_OPEN_HAND * any(t < straightened for t in calls)
        # Once the next discard is down the stick is owed, so with none it only lay crooked.
        owed = any(laid.t < t < straightened - 1 for t in landed) and straightened < last_discard
        cost += costs.RIICHI_NEVER_STAKED * (owed and laid not in staked)
        if laid.tile:
            cost += costs.RIICHI_SIDEWAYS * turned + costs.RIICHI_UPRIGHT * (1 - turned)
        if cost >= 0:
            continue
        in_riichi_until = straightened
        if (discard := laid.event) is None:
            continue
        confidence, name = min(costs.confidence(-cost), _SPOKEN), f"riichi:{discard.id}"
        yield Riichi(
            when=discard.when, actor=seat, confidence=confidence, place=discard.place, id=name
        )
        # A tile that is turned after the hand's last discard may be only disturbed.
        if straightened < last_discard:
            yield RiichiWithdrawn(
                when=When(straightened - 0.5, straightened - 1, straightened),
                actor=seat,
                confidence=DOUBTFUL,
                place=discard.place,
                id=f"un{name}",
            )


def _turned(seat: int, laid: Laid) -> float:
    """From 0 to 1: how plainly it was laid sideways. A faint face's outline is often wrong."""
    tile = laid.tile
    if tile is None or not any(tile.is_sideways(seat, t) for t in (0, tile.settled)):
        return 0.0
    first = tile.tracks[0]
    return min(first.is_tile * first.names[first.name] / 0.75, 1) ** 2


def _was_put(laid: Laid) -> bool:
    return bool(laid.tile and laid.tile.arrival and laid.tile.arrival.seat is not None)


def _held(hand: HandLog, tile: Tile, t: float) -> bool:
    """Whether fingers stopped on it before `t`, after laying it. True if none are ever seen."""
    return not hand.touches or any(
        tile.first_seen < touch.end
        and touch.start < t
        and abs(complex(*touch.place) / hand.scale - tile.at(t)) < _FINGERS_ON_MM
        for touch in hand.touches
    )


def _straightened(seat: int, laid: Laid) -> float:
    """When a sideways tile was turned upright for good."""
    if (tile := laid.tile) is None or not _turned(seat, laid):
        return math.inf
    upright = takewhile(
        lambda t: abs(seen_by(seat, tile.axis_at(t)).imag) > STRAIGHT, reversed(tile.moves)
    )
    return min(upright, default=math.inf)
