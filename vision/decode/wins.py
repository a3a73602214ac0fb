"""Reads a row of faces that was laid open as a ron, a self-draw or a tenpai hand."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from referee import KINDS, RED_FIVES, UNREAD
from vision.decode import costs
from vision.decode.landings import Landing
from vision.decode.melds import Meld
from vision.decode.scene import Scene
from vision.decode.shown import (
    Opening,
    Reading,
    beside,
    completes,
    in_order,
    is_clear,
    is_waiting,
    pooled,
    read_row,
)
from vision.decode.tiles import Tile

_SURE = 0.9
_RON_WITHIN_S = 5.0  # The time to call a ron and lay the hand open.


class Standing(NamedTuple):
    """How play stood when it stopped."""

    last: Landing | None
    discarder: int
    since: float  # A row laid open before this did not end the hand.
    to_play: int | None
    drew: bool  # The player whose turn it is was seen to draw, or has a replacement owing.
    replaced: bool  # Their last draw was a replacement tile.
    melds: tuple[Meld, ...]
    used: int
    draws_left: int
    leeway: int  # How much too high `draws_left` may be.
    first_turn: bool
    offer: Meld | None = None  # A kan or a north that may be robbed.

    def size(self, seat: int) -> int:
        sets = sum(m.seat == seat and m.kind not in ("kakan", "nukidora") for m in self.melds)
        return 13 - 3 * sets


@dataclass(frozen=True, eq=False)
class Show:
    """What one row laid open is taken to be."""

    opening: Opening
    cost: float
    names: tuple[str, ...] = ()  # Without the winning tile, if that can be told from the rest.
    target: int | None = None  # Who pays, for a win; the winner on a self-draw.
    tile: str = UNREAD
    false: bool = False
    unsure_fives: int = 0
    is_sorted: bool = True
    faces: tuple[Tile, ...] = ()  # Those that the reading rests on.
    tile_unseen: bool = False  # The winning tile was hidden, and is at most inferred.


class Wins:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._readings: dict[object, list[Reading]] = {}

    def readings(
        self, row: Opening, standing: Standing, extra: int, offered: str = ""
    ) -> list[Reading]:
        """As a complete hand with `extra` tiles, as one with the tile offered, or as tenpai."""
        size = standing.size(row.seat) + extra
        key = (row, standing.used & sum(tile.bit for tile in row.near), size, offered)
        if key not in self._readings:

            def test(kinds: Sequence[str]) -> bool:
                if extra or offered:
                    return completes([*kinds, offered] if offered else kinds)
                return is_waiting(kinds)

            self._readings[key] = read_row(row, key[1], size, test, bool(extra or offered))
        return self._readings[key]

    def ron(self, row: Opening, standing: Standing) -> Show | None:
        offer, last, seat = standing.offer, standing.last, row.seat
        target = offer.seat if offer else standing.discarder
        tile = offer.tiles[0] if offer else last.tile if last else None
        if not (offer or last) or target == seat:
            return None
        cost = costs.RON_AFTER_DRAWING * (standing.drew and standing.to_play == seat)
        if last and last.timed and not offer:
            cost += (
                costs.RON_LATE_PER_S
                * max(row.began - last.t - _RON_WITHIN_S, 0)
                * (not row.with_riichi)
            )
        if tile is None:
            unseen = (
                x for each in self.readings(row, standing, 0) for x in _won_unseen(each, cost)
            )
            return self._show(row, list(unseen), target)
        stayed = costs.RON_TILE_STAYED * (tile.went > row.seen + 5)
        readings = []
        for kind in (k for k, share in tile.kinds.items() if share > 0.002 and k in KINDS):
            base = cost + tile.cost_as(kind)
            for each in self.readings(row, standing, 0, kind):
                kinds, tiles = (*each.kinds, kind), (*each.tiles, tile)
                readings.append(Reading(each.cost + base, kinds, tiles, len(each.kinds)))
            # The winner may have fetched the tile from the river.
            for each in self.readings(row, standing, 1):
                if kind in each.kinds and None not in each.tiles:
                    apart = each.apart is not None and each.kinds[each.apart] == kind
                    index = each.apart if apart else each.kinds.index(kind)
                    readings.append(each._replace(cost=each.cost + base + stayed, apart=index))
        return self._show(row, readings, target)

    def tsumo(self, row: Opening, standing: Standing) -> Show | None:
        has_called = standing.last is None and standing.discarder >= 0 and not standing.drew
        if standing.to_play not in (row.seat, None) or has_called:
            return None
        last = standing.last.tile if standing.last else None
        cost = costs.UNSEEN_WINNING_DRAW * (not standing.drew)
        is_ron = last and self.readings(row, standing, 0, last.kind)
        passed = costs.PASSED_A_WIN * bool(is_ron and is_ron[0].cost < 1)
        # A last discard that left its river was likely fetched for a ron. If a draw was seen, its
        # turn has paid for that already.
        fetched = standing.last.vanished if standing.last else 0
        cost += passed * bool(fetched) if standing.drew else passed + fetched
        readings = [
            each._replace(cost=each.cost + cost, apart=_drawn_tile(each))
            for each in self.readings(row, standing, 1)
            # One that is hidden at an end is the winning tile, which is read below.
            if each.apart is not None or None not in (each.tiles[0], each.tiles[-1])
        ]
        apart = laid_apart(row, *next(iter(row.views(standing.used)), ([], [])), standing)
        for each in self.readings(row, standing, 0):
            cost = costs.HIDDEN_WINNING_TILE + costs.UNSEEN_DRAW_AND_TILE * (not standing.drew)
            wins_on_last = last is not None and completes([*each.kinds, last.kind])
            cost += max(passed, costs.PASSED_A_WIN * wins_on_last)
            cost += costs.NOT_OF_THE_HAND * bool(apart and is_clear([apart]))
            readings += _won_unseen(each, cost)
        return self._show(row, readings, row.seat)

    def _show(self, row: Opening, readings: list[Reading], target: int) -> Show | None:
        """The likeliest reading, with UNREAD for each tile on which the likely ones differ."""
        if (cost := pooled([reading.cost for reading in readings])) > -costs.READ_HAND:
            return None
        best, *rivals = sorted(readings, key=lambda reading: reading.cost)
        agreed, winning = Counter(best.kinds), best.apart is not None
        doubt = 1 - math.exp(cost - best.cost)
        for rival in rivals:
            if doubt < (1 - _SURE) / (3 if None in best.tiles else 1):
                break
            doubt -= math.exp(cost - rival.cost)
            agreed &= Counter(rival.kinds)
            if best.apart is not None:
                tile_won_on = None if rival.apart is None else rival.kinds[rival.apart]
                winning &= tile_won_on == best.kinds[best.apart]
        names, unsure = [], 0
        for index, (kind, tile) in enumerate(zip(best.kinds, best.tiles, strict=True)):
            agreed[kind] -= 1
            known = agreed[kind] >= 0 and (winning or index != best.apart or target == row.seat)
            names.append((tile.name_as(kind) if tile else kind) if known else UNREAD)
            unsure += known and self.may_be_red_or_plain(kind, tile)
        # If it is unclear which tile was drawn, all are shown, so that none is taken for it.
        apart = best.apart if winning or target != row.seat else None
        won_on = UNREAD if apart is None else names.pop(apart)
        kinds = [kind for index, kind in enumerate(best.kinds) if index != best.apart]
        cost += costs.READ_HAND
        return Show(
            row,
            cost,
            tuple(names),
            target,
            won_on,
            unsure_fives=unsure,
            is_sorted=in_order(kinds),
            faces=tuple(filter(None, best.tiles)),
            tile_unseen=best.apart is not None and best.tiles[best.apart] is None,
        )

    def may_be_red_or_plain(self, kind: str, tile: Tile | None) -> bool:
        if (red := f"{kind}r") not in RED_FIVES or not {kind, red} <= self._scene.tile_set.keys():
            return False
        shares = [tile.odds.get(name, 0) if tile else 0 for name in (kind, red)]
        return max(shares) <= _SURE * sum(shares)


def _won_unseen(waiting: Reading, cost: float) -> list[Reading]:
    """A tenpai hand with each tile that it could have won on, where that tile was not seen."""
    waits = [kind for kind in KINDS if completes([*waiting.kinds, kind])]
    cost += waiting.cost + math.log(len(waits))
    tiles = (*waiting.tiles, None)
    return [Reading(cost, (*waiting.kinds, kind), tiles, len(waiting.kinds)) for kind in waits]


def laid_apart(
    row: Opening, tiles: list[Tile], others: list[Tile], standing: Standing
) -> Tile | None:
    """The winning tile of a self-draw, if one lies apart. Faces that come later may be ura."""
    shown = (k for k in beside(tiles, others) if standing.since < k.first_seen < row.seen + 1)
    return next(shown, None)


def _drawn_tile(reading: Reading) -> int | None:
    """The index of the drawn tile: the one that lies apart, or an end tile that is out of order."""
    kinds = reading.kinds
    if reading.apart is not None or len(kinds) == 2:
        return 1 if reading.apart is None else reading.apart
    ends = [(len(kinds) - 1, kinds[:-1]), (0, kinds[1:])] * (not in_order(kinds))
    return next((index for index, rest in ends if in_order(rest)), None)
