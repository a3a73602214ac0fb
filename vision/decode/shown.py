"""Rows of faces laid open at a player's edge, and the hands that they could be read as."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations, pairwise, product
from statistics import median
from typing import NamedTuple, TypeAlias

from referee import FLOWER, KINDS, When, is_complete, is_sorted
from vision.decode import costs
from vision.decode.scene import Scene
from vision.decode.tiles import UNDER_HAND_S, Tile, seen_by
from vision.table.plan import TILE_WIDTH, side_of

_TOGETHER_S = 3.0
_COVERED_S = 1.5  # How long the hands that lay a row open may hide it.
_ARRANGING_S = 12.0
_WINNING_TILE_AHEAD_S = 8.0
_IN_ROW_MM = 3.4 * TILE_WIDTH  # With room for two tiles that are hidden.
_BESIDE_MM = 130


_View: TypeAlias = tuple[list[Tile], list[Tile]]


@dataclass(eq=False)
class Opening:
    seat: int
    row: list[Tile]  # The tiles that were turned together.
    near: list[Tile]  # The row, and the tiles that lie beside it or were uncovered later.
    seen: float
    with_riichi: bool  # It was shown with a sideways discard, as an open riichi is.
    _views: dict[int, list[_View]] = field(default_factory=dict)

    @property
    def when(self) -> When:
        t = min(tile.first_seen for tile in self.row) - UNDER_HAND_S
        t = min(max(t, median(tile.came for tile in self.row)), self.seen)
        return When(t, t - 1, self.seen)

    @property
    def began(self) -> float:
        """The earliest that it is likely to have been laid open, under the hands that did so."""
        return min(max(median(tile.came for tile in self.row), self.seen - _COVERED_S), self.seen)

    def views(self, used: int) -> list[_View]:
        """The row from its owner's left and the tiles apart from it, at its two fullest moments."""
        used &= sum(tile.bit for tile in self.near)
        if used in self._views:
            return self._views[used]
        near = [tile for tile in self.near if not tile.bit & used]
        times = {max(t, self.seen) for k in near for t in k.moves if t < self.seen + _ARRANGING_S}
        views = {}
        for t in sorted(times):
            # A vanished tile counts as covered until the mat shows in its place.
            lying = [k for k in near if k.first_seen <= t and (t < k.went or not k.left_bare)]
            row = _in_line(self.seat, [k for k in self.row if k in lying][:3], lying, t)
            row.sort(key=lambda tile: seen_by(self.seat, tile.at(t)).real)
            views[tuple(row)] = (row, [tile for tile in lying if tile not in row])
        self._views[used] = sorted(views.values(), key=lambda view: -len(view[0]))[:2]
        return self._views[used]


def find_openings(scene: Scene, seat: int) -> list[Opening]:
    """Faces that came together, and lie side by side in a straight row."""
    own = set(scene.aside[seat])
    faces = [
        tile
        # A long row can reach into the corner where the player on the left lays melds.
        for tile in (*scene.aside[seat], *scene.aside[seat - 1])
        if tile.kind != FLOWER and scene.hand.start + 1.2 < tile.first_seen < scene.cleared
        if tile in own or (side_of(tile.place) == seat and not tile.is_sideways(seat))
    ]
    left, openings = faces, []
    for first in scene.aside[seat]:
        if first not in left or scene.in_corner(seat, first) or first.is_sideways(seat):
            continue
        then = [tile for tile in left if 0 <= tile.first_seen - first.first_seen < _TOGETHER_S]
        row = _in_line(seat, [first], then, first.first_seen)
        touching = sum(any(0 < abs(a.place - b.place) < 27 for b in row) for a in row)
        # Skip a hand that was knocked over, in which only a few of many tiles are in line.
        heap = [tile for tile in then if not scene.in_corner(seat, tile)]
        if 5 * len(row) < 3 * len(heap) - 3 or 3 * touching < 2 * len(row) - 2:
            continue
        seen = median(tile.first_seen for tile in row)
        near = [
            tile
            for tile in faces
            if seen - _WINNING_TILE_AHEAD_S < tile.first_seen < seen + _ARRANGING_S
            and (tile in row or tile.went > seen)
            and any(abs(tile.place - other.place) < 3 * _BESIDE_MM for other in row)
        ]
        before = sorted((k for k in scene.river if k.came < seen + 3), key=lambda k: k.came)
        with_riichi = scene.open_riichi and any(
            side_of(k.place) == seat and k.is_sideways(seat, k.settled) and k.came > seen - 6
            for k in before[-1:]
        )
        openings.append(Opening(seat, row, near, seen, with_riichi and len(row) > 3))
        left = [tile for tile in left if tile not in row]
    return openings


def _in_line(seat: int, seeds: list[Tile], tiles: list[Tile], t: float) -> list[Tile]:
    row, places = list(seeds), {tile: seen_by(seat, tile.at(t)) for tile in (*seeds, *tiles)}
    for member in row:
        axis = member.axis_at(t)
        for tile in tiles:
            offset = places[tile] - places[member]
            in_line = abs(offset) < _IN_ROW_MM and abs(offset.imag) < 8 + 0.12 * abs(offset.real)
            if in_line and tile not in row and abs((tile.axis_at(t) / axis).real) > 0.96:
                row.append(tile)
    return row


class Reading(NamedTuple):
    cost: float
    kinds: tuple[str, ...]
    tiles: tuple[Tile | None, ...]  # None for one that was hidden.
    apart: int | None = None  # The index of a tile that lies apart from the rest.


@lru_cache(maxsize=20_000)
def _is_complete(kinds: tuple[str, ...]) -> bool:
    return all(kind in KINDS for kind in kinds) and is_complete(kinds)


def completes(kinds: Sequence[str]) -> bool:
    return _is_complete(tuple(sorted(kinds)))


def is_waiting(kinds: Sequence[str]) -> bool:
    return any(completes([*kinds, kind]) for kind in KINDS)


def in_order(kinds: Sequence[str]) -> bool:
    """Sorted, with the honours outside the suits."""
    suited = [index for index, kind in enumerate(kinds) if kind[0].isdigit()]
    together = not suited or suited[-1] - suited[0] < len(suited)
    return all(kind in KINDS for kind in kinds) and is_sorted(kinds) and together


def read_row(
    opening: Opening, used: int, size: int, test: Callable[[Sequence[str]], bool], hidden: bool
) -> list[Reading]:
    """The ways in which `size` tiles pass the test. `hidden` allows one that was not seen."""
    found: dict[object, Reading] = {}
    views = opening.views(used)
    if views and len(views[-1][0]) < len(views[0][0]) <= size + 1:
        views = views[:1]  # A tile that was uncovered later is not hidden.
    for row, others in views:
        for lie in _lies(opening.seat, row, others, size, hidden):
            for reading in _named(lie, test):
                key = tuple(sorted(reading.kinds))
                if key not in found or reading.cost < found[key].cost:
                    found[key] = reading
    return sorted(found.values(), key=lambda reading: reading.cost)


def _lies(
    seat: int, row: list[Tile], others: list[Tile], size: int, hidden: bool
) -> Iterator[Reading]:
    """Each choice of which faces belong to the hand and where one is hidden. Names come later."""
    t = max((tile.first_seen for tile in row), default=0)
    right = {tile: seen_by(seat, tile.at(t)).real for tile in row}

    def doubt(tile: Tile) -> float:
        nearest = min((abs(right[tile] - right[k]) for k in row if k is not tile), default=0)
        share = 0.3 if nearest < 0.8 * TILE_WIDTH else 0.7 if nearest > 1.4 * TILE_WIDTH else 1
        return costs.NOT_OF_THE_HAND * share * (0.3 + 0.7 * tile.clarity**2)

    doubtful = sorted(row, key=doubt)[:3]
    spares = [None, *beside(row, others)[:3]] if size % 3 == 2 else [None]
    for count, spare in product(range(3), spares):
        short = size - len(row) + count - (spare is not None)
        for dropped in combinations(doubtful, count) if 0 <= short <= hidden else ():
            kept = [tile for tile in row if tile not in dropped]
            cost, tail = sum(map(doubt, dropped)), [spare] if spare else []
            gaps = [(right[b] - right[a]) / TILE_WIDTH for a, b in pairwise(kept)]
            slots = {i + 1: costs.HIDDEN_IN_A_GAP for i, gap in enumerate(gaps) if gap > 1.55}
            empty = costs.GAP_LEFT_EMPTY * any(1.75 < gap < 2.25 for gap in gaps[1:-1])
            slots |= dict.fromkeys((0, len(kept)), costs.HIDDEN_AT_AN_END + empty)
            for slot, extra in slots.items() if short else [(-1, 0.0)]:
                tiles: list[Tile | None] = list(kept)
                spaces = list(gaps)
                if short:
                    tiles.insert(slot, None)
                    inside = 0 < slot < len(kept)
                    spaces[max(slot - 1, 0) : slot] = _split(gaps, slot, inside)
                ends = {0: spaces[0], len(tiles) - 1: spaces[-1]} if spaces else {}
                apart = max(ends, key=ends.__getitem__, default=None)
                apart = apart if apart is not None and ends[apart] > 1.25 else None
                yield Reading(cost + extra, (), (*tiles, *tail), len(tiles) if spare else apart)


def beside(row: list[Tile], others: list[Tile]) -> list[Tile]:
    """Those of the others that lie near enough to the row to be its winning tile."""
    t = max((tile.first_seen for tile in row), default=0)
    return [k for k in others if any(abs(k.at(t) - x.at(t)) < _BESIDE_MM for x in row)]


def _split(gaps: list[float], slot: int, inside: bool) -> list[float]:
    """The spaces on either side of a hidden tile, which lies against the longer part of the row."""
    if not inside:
        return [*gaps[slot - 1 : slot], 1.0] if slot else [1.0]
    rest = gaps[slot - 1] - 1
    return [1.0, rest] if 2 * slot > len(gaps) else [rest, 1.0]


def _named(lie: Reading, test: Callable[[Sequence[str]], bool]) -> Iterator[Reading]:
    """The readings that pass the test, with up to two tiles renamed to less likely names."""
    budget = -costs.READ_HAND - lie.cost
    changes = sorted(
        (cost, index, kind)
        for index, tile in enumerate(lie.tiles)
        if tile
        for kind in (tile.kinds if tile.clarity > 0.84 else KINDS)
        if kind != tile.kind and (cost := tile.cost_as(kind)) < budget
    )[:24]
    slot = lie.tiles.index(None) if None in lie.tiles else None
    clear = [k.kind for i, k in enumerate(lie.tiles) if k and k.clarity > 0.84 and i != lie.apart]
    inside = slot is not None and 0 < slot < len(lie.tiles) - 1
    disorder = (costs.SHOWN_OUT_OF_ORDER + costs.BETWEEN_NEIGHBOURS * inside) * in_order(clear)
    for count in range(3 if slot is None else 2):
        for chosen in combinations(changes, count):
            cost = sum(change[0] for change in chosen)
            if cost > budget or len({change[1] for change in chosen}) < count:
                continue
            kinds = [tile.kind if tile else "" for tile in lie.tiles]
            for _, index, kind in chosen:
                kinds[index] = kind
            for kind in KINDS if slot is not None else KINDS[:1]:
                if slot is not None:
                    kinds[slot] = kind
                if test(kinds):
                    rest = [kind for index, kind in enumerate(kinds) if index != lie.apart]
                    total = lie.cost + cost + disorder * (not in_order(rest))
                    yield lie._replace(cost=total, kinds=tuple(kinds))


def is_clear(tiles: Sequence[Tile]) -> bool:
    """Whether every tile was read well enough to be held against its player."""
    return all(k.looks > 1 and k.reading >= 0.9 and k.is_tile >= 0.7 for k in tiles)


def pooled(all_costs: Sequence[float]) -> float:
    """The combined cost of several alternative readings, from the sum of their probabilities."""
    return -math.log(sum(math.exp(-cost) for cost in all_costs)) if all_costs else math.inf
