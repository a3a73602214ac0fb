"""The ways in which a hand could have ended, given the play so far and the rows laid open."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from referee import FLOWER, KINDS, ORPHANS, RED_FIVES, UNREAD
from vision.decode import costs
from vision.decode.landings import Landing
from vision.decode.melds import Meld
from vision.decode.scene import Scene
from vision.decode.shown import (
    Opening,
    Reading,
    beside,
    completes,
    find_openings,
    in_order,
    is_clear,
    is_waiting,
    pooled,
    read_row,
)
from vision.decode.tiles import Tile

LAYING_S = 1.2  # For the rest of a hand, or its winning tile, to be laid down.
_AT_ONCE_S, _SECOND_RON_S = 2.5, 10.0
_CLAIMING_S = 3.0
_A_ROUND_S = 12.0
_NEARLY_NINE = 7  # Kinds of terminals and honours.
_MISCOUNTED_DRAWS = 4  # By which the count of the wall may be out.
_PLAIN_RON = -3.0  # The most that its reading may cost.
_SURE = 0.9


@dataclass(frozen=True)
class Standing:
    """How play stood when it stopped."""

    last: Landing | None
    discarder: int
    since: float  # A row laid open before this did not end the hand.
    to_play: int | None
    drew: bool  # The player whose turn it is was seen to draw, or has a replacement owing.
    melds: tuple[Meld, ...]
    used: int
    draws_left: int
    leeway: int  # How many draws too high that count may be.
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


@dataclass(frozen=True, eq=False)
class Ending:
    kind: Literal["none", "unread", "win", "exhaustive", "nine-terminals"]
    cost: float
    standing: Standing
    shows: Sequence[Show] = field(default=())

    @property
    def claim(self) -> Hashable:
        """A win's value also rests on the winner's melds, and on any that cancels ippatsu."""
        if self.kind == "win" and self.shows[0].false:
            return "false win", self.shows[0].opening.seat
        wins = {x.opening.seat: x.target for x in self.shows if x.target is not None}
        melds, since = self.standing.melds if wins else (), self.standing.since - _A_ROUND_S
        own = sorted((meld.kind, sorted(meld.names)) for meld in melds if meld.seat in wins)
        return self.kind, *wins.items(), str(own), any(meld.came > since for meld in melds)


class Endings:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        found = (opening for seat in range(4) for opening in find_openings(scene, seat))
        self.openings = sorted(found, key=lambda opening: opening.seen)
        self._readings: dict[object, list[Reading]] = {}

    def rows(self, standing: Standing, seats: Sequence[int]) -> list[Opening]:
        """The fullest row of each seat that could be a hand laid open after the play so far."""
        rows: dict[int, Opening] = {}
        for opening in self.openings:
            seat, row = opening.seat, [k for k in opening.row if not k.bit & standing.used]
            still_open = opening.with_riichi and len(row) == standing.size(seat)
            still_open &= all(tile.went > standing.since + 1 for tile in row)
            is_hand = len(row) >= min(3, standing.size(seat)) and (
                len({tile.kind for tile in row}) > 1 or len(row) < 3
            )
            if seat in seats and is_hand and (opening.seen > standing.since or still_open):
                rows[seat] = max(rows.get(seat, opening), opening, key=lambda x: len(x.row))
        return sorted(rows.values(), key=lambda opening: opening.seen)

    def after(self, standing: Standing, seats: Sequence[int]) -> Iterator[Ending]:
        rows = self.rows(standing, seats)
        fresh = [row for row in rows if row.seen > standing.since and not row.with_riichi]
        laid = sum(costs.SHOWN_TILE * min(len(row.row), 10) for row in fresh)
        yield Ending("none", 0, standing)
        # The others often show what they were waiting on, however the hand has ended.
        waits = {row: self.at_a_draw(row, standing).cost for row in fresh[1:]}
        if fresh:
            yield Ending(
                "unread", laid + sum(waits.values()), standing, [Show(row, 0) for row in fresh]
            )
        began = fresh[0].seen if fresh else math.inf
        rons = [show for row in rows if (show := self._ron(row, standing))]
        for first in (row for row in rows if row.seen < began + _AT_ONCE_S):
            shows = [show for show in rons if show.opening is first]
            if first in fresh:
                # Whoever shows their hand second is only answering, unless it wins.
                false = self.false(first, standing) if first is fresh[0] else None
                shows += filter(None, (self._tsumo(first, standing), false))
            for show in shows:
                others = [
                    other
                    for other in rons * (show in rons)
                    if first.seen < other.opening.seen < began + _SECOND_RON_S
                ]
                plain = [show, *(other for other in others if other.cost < _PLAIN_RON)]
                cost = laid + sum((waits | {each.opening: each.cost for each in plain}).values())
                yield Ending("win", cost, standing, plain)
                if len(others) >= len(plain):  # A second hand that may have won too is as likely.
                    yield Ending("win", cost, standing, [show, *others])
        short = max(standing.draws_left - standing.leeway, 0)
        if short <= 2 * bool(fresh) and not standing.drew and (fresh or standing.draws_left <= 0):
            shows = [self.at_a_draw(row, standing) for row in rows]
            cost = laid + sum(show.cost for show in shows) + costs.DRAW_LEFT_IN_WALL * short
            complete = [x for row in fresh[:1] for x in self._read(row, standing, 1) if x.cost < 3]
            won = complete or any(show.cost < _PLAIN_RON for show in rons)
            cost += costs.PASSED_A_WIN if won else costs.WALL_RAN_OUT
            yield Ending("exhaustive", cost, standing, shows)
        if standing.first_turn and len(fresh) == 1 and (show := self._nine_terminals(fresh[0])):
            yield Ending("nine-terminals", laid + show.cost, standing, [show])

    def _read(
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

    def _ron(self, row: Opening, standing: Standing) -> Show | None:
        offer, last, seat = standing.offer, standing.last, row.seat
        target = offer.seat if offer else standing.discarder
        tile = offer.tiles[0] if offer else last.tile if last else None
        if not (offer or last) or target == seat:
            return None
        cost = costs.RON_AFTER_DRAWING * (standing.drew and standing.to_play == seat)
        if tile is None:
            unseen = (x for each in self._read(row, standing, 0) for x in _won_unseen(each, cost))
            return self._show(row, list(unseen), target)
        stayed = costs.RON_TILE_STAYED * (tile.went > row.seen + 5)
        readings = []
        for kind in (k for k, share in tile.kinds.items() if share > 0.002 and k in KINDS):
            base = cost + tile.cost_as(kind)
            for each in self._read(row, standing, 0, kind):
                kinds, tiles = (*each.kinds, kind), (*each.tiles, tile)
                readings.append(Reading(each.cost + base, kinds, tiles, len(each.kinds)))
            # The winner may have fetched the tile from the river.
            for each in self._read(row, standing, 1):
                if kind in each.kinds and None not in each.tiles:
                    apart = each.apart is not None and each.kinds[each.apart] == kind
                    index = each.apart if apart else each.kinds.index(kind)
                    readings.append(each._replace(cost=each.cost + base + stayed, apart=index))
        return self._show(row, readings, target)

    def _tsumo(self, row: Opening, standing: Standing) -> Show | None:
        if standing.to_play not in (row.seat, None):
            return None
        last = standing.last.tile if standing.last else None
        cost = costs.UNSEEN_WINNING_DRAW * (not standing.drew)
        readings = [
            each._replace(cost=each.cost + cost, apart=_drawn_tile(each))
            for each in self._read(row, standing, 1)
            # One that is hidden at an end is the winning tile, which is read below.
            if each.apart is not None or None not in (each.tiles[0], each.tiles[-1])
        ]
        apart = _laid_apart(row, *next(iter(row.views(standing.used)), ([], [])), standing)
        for each in self._read(row, standing, 0):
            cost = costs.HIDDEN_WINNING_TILE + costs.UNSEEN_DRAW_AND_TILE * (not standing.drew)
            cost += costs.PASSED_A_WIN * bool(last and completes([*each.kinds, last.kind]))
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
            known = agreed[kind] >= 0 and (winning or index != best.apart)
            names.append((tile.name_as(kind) if tile else kind) if known else UNREAD)
            unsure += known and self.may_be_red_or_plain(kind, tile)
        won_on = names.pop(best.apart) if best.apart is not None else UNREAD
        kinds = [kind for index, kind in enumerate(best.kinds) if index != best.apart]
        cost += costs.READ_HAND
        return Show(row, cost, tuple(names), target, won_on, False, unsure, in_order(kinds))

    def may_be_red_or_plain(self, kind: str, tile: Tile | None) -> bool:
        if (red := f"{kind}r") not in RED_FIVES or not {kind, red} <= self._scene.tile_set.keys():
            return False
        shares = [tile.odds.get(name, 0) if tile else 0 for name in (kind, red)]
        return max(shares) <= _SURE * sum(shares)

    def _laid_down(self, row: Opening, used: int) -> tuple[list[Tile], list[Tile]]:
        """The row and the tiles apart from it. Both are empty while more may be on their way."""
        tiles, others = next(iter(row.views(used)), ([], []))
        settled = all(self._scene.now > tile.first_seen + LAYING_S for tile in (*tiles, *others))
        return (tiles, others) if settled else ([], [])

    def _as_it_lies(self, row: Opening, used: int) -> list[Tile]:
        """Empty unless it has all been laid down and every tile was read well."""
        tiles, _ = self._laid_down(row, used)
        return tiles if is_clear(tiles) else []

    def false(self, row: Opening, standing: Standing) -> Show | None:
        """A whole hand that is claimed as a win, and is none."""
        tiles, others = self._laid_down(row, standing.used)
        claimed = None if standing.offer else _claimed_win(row, tiles, others, standing)
        if claimed is None:
            return None
        target, winning = claimed
        hand = [tile for tile in tiles if tile is not winning]
        kinds = [tile.kind for tile in hand]
        whole, faint = [*kinds, winning.kind], sum(not is_clear([k]) for k in (*hand, winning))
        if FLOWER in kinds or any(completes([*kinds, k.kind]) for k in (winning, *others)):
            return None
        left = standing.draws_left - standing.leeway
        if any(is_waiting(whole[:index] + whole[index + 1 :]) for index in range(len(whole))):
            # One misread tile would excuse it, and would most likely be faint or out of order.
            if faint or not in_order(kinds) or left <= _MISCOUNTED_DRAWS:
                return None
        elif faint > 1 or left <= (0 if target == row.seat else _MISCOUNTED_DRAWS):
            return None  # Near the end of the wall, thirteen tiles may be shown for a drawn hand.
        names, cost = tuple(k.name for k in hand), costs.READ_HAND + costs.FALSE_CLAIM
        return Show(row, cost, names, target, winning.name, false=True)

    def could_win(self, row: Opening, standing: Standing) -> bool:
        return bool(self._ron(row, standing) or self._tsumo(row, standing))

    def at_a_draw(self, row: Opening, standing: Standing) -> Show:
        """Its tiles are told only if they are tenpai, or clearly not."""
        readings = self._read(row, standing, 0)
        if readings and readings[0].cost < costs.FALSE_CLAIM:
            best = readings[0]
            names = (k.name_as(kind) for k, kind in zip(best.tiles, best.kinds, strict=True) if k)
            return Show(row, costs.READ_HAND + best.cost, tuple(names))
        tiles = self._as_it_lies(row, standing.used)
        if len(tiles) == standing.size(row.seat) and in_order([tile.kind for tile in tiles]):
            return Show(row, 0, tuple(tile.name for tile in tiles), false=True)
        return Show(row, 0)

    def _nine_terminals(self, row: Opening) -> Show | None:
        """Its tiles are told only if they are all there, and clearly too few."""
        tiles, others = row.views(0)[0]
        tiles = [tile for tile in (*tiles, *others) if tile.kind != FLOWER]
        if len(ORPHANS & {tile.kind for tile in tiles}) < _NEARLY_NINE:
            return None
        possible = {kind for k in tiles for kind, share in k.kinds.items() if share > 0.004}
        false = len(ORPHANS & possible) < 9 and len(tiles) == 14 and self._as_it_lies(row, 0)
        names = tuple(tile.name if false else UNREAD for tile in tiles)
        return Show(row, costs.NINE_TERMINALS, names, false=bool(false))


def _won_unseen(waiting: Reading, cost: float) -> list[Reading]:
    """A tenpai hand with each tile that it could have won on, where that tile was not seen."""
    waits = [kind for kind in KINDS if completes([*waiting.kinds, kind])]
    cost += waiting.cost + math.log(len(waits))
    tiles = (*waiting.tiles, None)
    return [Reading(cost, (*waiting.kinds, kind), tiles, len(waiting.kinds)) for kind in waits]


def _claimed_win(
    row: Opening, tiles: list[Tile], others: list[Tile], standing: Standing
) -> tuple[int, Tile] | None:
    """Who would pay for a whole hand laid open, and the tile that it would win on."""
    seat, size, last = row.seat, standing.size(row.seat), standing.last
    if not (last and last.tile):
        return None
    own_turn = standing.to_play == seat
    # With no draw seen, one more tile may be the discard, unless that is still in its river.
    drew = own_turn and (standing.drew or (last.timed and last.tile.went > row.seen + 3))
    if len(tiles) != size:
        return (seat, tiles[-1]) if drew and len(tiles) == size + 1 else None
    # After a draw, the tile that it wins on may be lying unseen, unless there was no time.
    at_once = not own_turn and row.seen < last.t + _CLAIMING_S
    if last.timed and standing.discarder != seat and (at_once or not standing.drew):
        return standing.discarder, last.tile
    apart = _laid_apart(row, tiles, others, standing)
    return (seat, apart) if drew and apart else None


def _laid_apart(
    row: Opening, tiles: list[Tile], others: list[Tile], standing: Standing
) -> Tile | None:
    """A drawn tile is shown before the hand or with it. Faces that come later may be the ura."""
    shown = (k for k in beside(tiles, others) if standing.since < k.first_seen < row.seen + 1)
    return next(shown, None)


def _drawn_tile(reading: Reading) -> int | None:
    """It lies apart, or is the one tile out of order at an end."""
    kinds = reading.kinds
    if reading.apart is not None or len(kinds) == 2:
        return 1 if reading.apart is None else reading.apart
    ends = [(len(kinds) - 1, kinds[:-1]), (0, kinds[1:])] * (not in_order(kinds))
    return next((index for index, rest in ends if in_order(rest)), None)
