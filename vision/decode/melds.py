"""What the faces at a player's edge could be: a called set, a kan, or a tile set aside."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, permutations
from typing import Literal, TypeAlias

from referee import FLOWER, KINDS, UNREAD, CallKind, is_run
from vision.decode import costs
from vision.decode.landings import Landing
from vision.decode.scene import Scene
from vision.decode.takes import Take
from vision.decode.tiles import Tile

_TOUCHING_MM, _MELD_MM = 36, 85
_TOGETHER_S = 3.0
_LAID_WITHIN_S = 8.0  # Of the caller's discard.
_FOUND_WITHIN_S = 40.0  # A meld can lie under a resting hand for this long.
_MOST_FACES = 9  # That one meld is looked for among.
_CLOSE = 2.2  # Two readings nearer in cost than this leave the tiles unread.


# A cost, the kind of call, its tiles with the called one first, and which face each of those is.
_Reading: TypeAlias = tuple[float, CallKind, tuple[str, ...], tuple[int, ...]]


@dataclass(frozen=True, eq=False)
class Meld:
    kind: CallKind | Literal["ankan", "kakan", "nukidora"]
    seat: int
    names: tuple[str, ...]  # The called or added tile comes first.
    tiles: tuple[Tile, ...]  # Those that lie in it and were seen.
    cost: float
    used: int  # The bits of every face that it explains.
    reading: float = 0.99
    shown_at: float = math.inf
    named_by: tuple[Tile | None, ...] = ()  # The face that gave each name, if one did.
    is_foul: bool = False
    replacement: Take | None = None  # For a move that is known by this alone.

    @property
    def id(self) -> int:
        return self.replacement.id if self.replacement else min(tile.id for tile in self.tiles)

    @property
    def came(self) -> float:
        if self.replacement:
            return self.replacement.when.t - 0.7
        return self.tiles[0].came if self.tiles else self.shown_at

    @property
    def is_call(self) -> bool:
        return self.kind in ("chi", "pon", "daiminkan")

    @property
    def is_replaced(self) -> bool:
        """Whether a tile is drawn from the dead wall for it."""
        return self.kind not in ("chi", "pon")


@cache
def _sets_with(kind: str) -> list[tuple[str, ...]]:
    runs = (KINDS[index : index + 3] for index in range(len(KINDS)))
    return [(kind,) * 3, *(run for run in runs if kind in run and is_run(run))] * (kind in KINDS)


def _bits(tiles: Sequence[Tile]) -> int:
    return sum(tile.bit for tile in set(tiles))


def _lie_together(a: Tile, b: Tile, within: float) -> bool:
    t = max(a.first_seen, b.first_seen)
    came_together = max(a.earliest, b.earliest) < min(a.first_seen, b.first_seen) + _TOGETHER_S
    return came_together and abs(a.at(t) - b.at(t)) < within


class Melds:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._faces = []
        for seat, tiles in enumerate(scene.aside):
            # A meld can come to light with a hand laid open, but only it has a sideways tile.
            sideways = [tile for tile in tiles if tile.is_sideways(seat)]
            self._faces.append(
                [
                    tile
                    for tile in tiles
                    if tile.first_seen < scene.cleared
                    and tile.clarity > 0.25
                    and (
                        tile not in scene.crowded
                        or any(_lie_together(tile, other, 55) for other in sideways)
                    )
                ]
            )
        self._own = [list(self._own_moves(seat)) for seat in range(4)]
        self._calls: dict[object, list[Meld]] = {}
        self._readings: dict[object, list[_Reading]] = {}

    def calls(
        self, seat: int, discard: Landing, span: tuple[float, float], used: int, may_chi: bool
    ) -> list[Meld]:
        """The calls that a seat could have made on a discard, before its own at `span`'s end."""
        pool = [
            tile
            for tile in self._faces[seat]
            if span[0] < tile.first_seen < span[1] + _FOUND_WITHIN_S
            and tile.earliest < span[1] + _LAID_WITHIN_S
            and (tile.arrival or tile.first_seen > self._scene.hand.start + _LAID_WITHIN_S)
            and not tile.bit & used
        ][:_MOST_FACES]
        if not pool and not discard.vanished:
            return []
        key = (seat, discard, span[1], _bits(pool), may_chi)
        if key not in self._calls:
            melds = list(self._called_sets(seat, discard, span, pool, may_chi))
            self._calls[key] = sorted(melds, key=lambda meld: meld.cost)[:3]
        return self._calls[key]

    def _called_sets(
        self,
        seat: int,
        discard: Landing,
        span: tuple[float, float],
        pool: list[Tile],
        may_chi: bool,
    ) -> Iterator[Meld]:
        taken, scene = discard.tile, self._scene
        base = costs.CALL
        if taken is None:
            base += costs.CALLED_UNSEEN
        elif taken.went > min(span[1] + _LAID_WITHIN_S, scene.cleared - 1):
            soon = scene.now < min(span[1], taken.first_seen + _LAID_WITHIN_S) + _LAID_WITHIN_S
            base += costs.CALLED_BUT_STAYED * (0.4 if soon else 1)
        lasting = [tile for tile in pool if scene.lasts(tile)]
        for group in [*_groups(lasting), ()] if taken else _groups(lasting):
            laid = min((tile.first_seen for tile in group), default=math.inf)
            shown = [
                tile
                for tile in pool
                if tile not in group
                and tile.first_seen < min(laid, span[1] + 1)
                and (tile not in lasting or not scene.in_corner(seat, tile))
            ]
            key = (taken, group, *shown, may_chi)
            if key not in self._readings:
                self._readings[key] = sorted(_readings(seat, taken, group, shown, may_chi))
            if not (readings := self._readings[key]):
                continue
            cost, kind, kinds, order = readings[0]
            rival = next(
                (each[0] for each in readings if sorted(each[2]) != sorted(kinds)), math.inf
            )
            shown = [tile for tile in shown if tile.kind in kinds]
            faces = _faces(kinds, [group[i] if i < len(group) else None for i in order], shown)
            if taken and kinds[0] in taken.kinds and (not faces[0] or taken.share > faces[0].share):
                # If a five of the other colour was taken for it, that one is still in the meld.
                twins = [i for i, k in enumerate(faces) if k and k.name == taken.name]
                if twins and faces[0] and faces[0].kind == taken.kind:
                    faces[twins[0]] = faces[0]
                faces[0] = taken
            names = [k.name_as(kind) if k else kind for k, kind in zip(faces, kinds, strict=True)]
            if (rival < cost + _CLOSE and _is_set(kinds)) or not (group or shown):
                names[1:] = [UNREAD] * (len(names) - 1)
            cost += base + sum(costs.MELD_TILE * tile.clarity for tile in group)
            cost += costs.NO_MELD_SEEN * (not group and not shown)
            cost += self._indicator_cost(laid) if kind == "daiminkan" else 0
            if group:
                cost += costs.LATE_PER_S * max(min(k.came for k in group) - span[1] - 3, 0)
            passing = [tile for tile in pool if tile not in lasting and tile.kind in kinds]
            yield Meld(
                kind,
                seat,
                tuple(names),
                group,
                cost,
                _bits([*group, *shown, *passing]),
                costs.confidence(rival - readings[0][0]),
                min((tile.turned_up.t for tile in (*shown, *group)), default=math.inf),
                tuple(faces),
                not _is_set(kinds) or (kind == "chi" and not may_chi),
            )

    def own_moves(
        self, seat: int, span: tuple[float, float], used: int, melds: Sequence[Meld]
    ) -> list[tuple[Meld, float]]:
        """Kans from the hand and tiles set aside that could be of this turn, with their costs."""
        moves = self._own[seat]
        for pon in melds:
            if pon.kind == "pon" and pon.seat == seat:
                moves = moves + self._added_kans(pon)
        found = []
        for move in moves:
            first = move.tiles[0]
            # A flower may be set aside out of turn, and is then told in its player's next.
            missed = first.first_seen < span[0] - (25 if move.names[0] == FLOWER else 4)
            if not (move.used & used or missed or first.earliest > span[1] + _TOGETHER_S):
                t = first.came if first.arrival else span[0]
                late = max(span[0] - t, t - span[1], 0)
                found.append((move, move.cost + min(costs.LATE_PER_S * late, 3)))
        return found

    def _indicator_cost(self, t: float) -> float:
        turned = (k.arrival and t - 3 < k.first_seen < t + 12 for k in self._scene.on_wall)
        return costs.KAN_INDICATOR * any(turned)

    def _added_kans(self, pon: Meld) -> list[Meld]:
        if pon not in self._calls:
            self._calls[pon] = [
                Meld(
                    "kakan",
                    pon.seat,
                    (tile.name, *pon.names),
                    (tile,),
                    cost,
                    tile.bit,
                    named_by=(tile,),
                )
                for tile in self._faces[pon.seat]
                if pon.names[0].startswith(tile.kind)
                and tile.first_seen > pon.shown_at + _TOGETHER_S
                and self._scene.lasts(tile)
                and (cost := self._added_kan_cost(pon, tile)) < costs.BEAM / 2
            ]
        return self._calls[pon]

    def _added_kan_cost(self, pon: Meld, tile: Tile) -> float:
        """It lies by its pon, and is not just one of the pon's own tiles found again."""
        t = tile.first_seen + 1
        beside = any(abs(k.at(t) - tile.at(t)) < _MELD_MM for k in pon.tiles)
        fourth = sum(other.went > t for other in pon.tiles) >= 3
        cost = costs.ADDED_KAN * tile.clarity + self._indicator_cost(t)
        return cost + 2.5 * (not beside) + 3.5 * (not fourth)

    def _own_moves(self, seat: int) -> Iterator[Meld]:
        scene = self._scene
        lasting = [tile for tile in self._faces[seat] if scene.lasts(tile)]
        kind = FLOWER if FLOWER in scene.tile_set else "N"
        aside = [tile for tile in lasting if tile.kind == kind and tile.arrival]
        count = 0
        for tile in aside:
            # A tile that is set aside stays, so there are only as many as have lain there at once.
            if sum(other.lies_at(tile.first_seen) for other in aside) > count:
                count += 1
                cost = costs.SET_ASIDE * tile.clarity + costs.KAN_SIDEWAYS * tile.is_sideways(seat)
                yield Meld("nukidora", seat, (kind,), (tile,), cost, tile.bit, tile.reading)
        for kind in dict.fromkeys(tile.kind for tile in lasting if tile.kind in KINDS):
            for group in _groups([tile for tile in lasting if tile.kind == kind and tile.arrival]):
                if len(group) != 3:
                    yield self._closed_kan(seat, kind, group, lasting)

    def _closed_kan(self, seat: int, kind: str, group: tuple[Tile, ...], rest: list[Tile]) -> Meld:
        scene, t = self._scene, max(tile.first_seen for tile in group)
        # Pale backs are read as white dragons.
        backs = [*scene.backs, *(k for k in rest if k.kind == "P" != kind)]
        backs = [
            back
            for back in backs
            if abs(back.first_seen - t) < _TOGETHER_S
            and any(_lie_together(back, tile, _TOUCHING_MM - 8) for tile in group)
        ][:2]
        beside = [k for k in rest if k not in group and k not in backs]
        touching = any(_lie_together(k, tile, _TOUCHING_MM) for k in beside for tile in group)
        cost = costs.CLOSED_KAN + sum(costs.MELD_TILE * tile.clarity for tile in group)
        cost += costs.KAN_BACK * len(backs) + self._indicator_cost(t)
        cost += costs.KAN_IN_THE_HAND * (not scene.in_corner(seat, group[0]))
        cost += costs.KAN_SIDEWAYS * (touching or any(tile.is_sideways(seat) for tile in group))
        cost += costs.FIFTH_OF_A_KIND * 2 * (scene.count(kind, t) > len(group))
        names = (*(tile.name for tile in group), *[kind] * (4 - len(group)))
        reading = min(tile.reading for tile in group)
        return Meld("ankan", seat, names, group, cost, _bits([*group, *backs]), reading, t, group)


def _groups(tiles: list[Tile]) -> list[tuple[Tile, ...]]:
    """Three or four that touch in a line, and pairs that are part of no such three."""
    tiles = tiles[:_MOST_FACES]
    touch = {pair for pair in permutations(tiles, 2) if _lie_together(*pair, _TOUCHING_MM + 12)}
    groups = [
        group
        for size in (3, 4)
        for group in combinations(tiles, size)
        if sum(pair in touch for pair in combinations(group, 2)) >= size - 1
        and all(_lie_together(*pair, _MELD_MM) for pair in combinations(group, 2))
    ]
    pairs = (pair for pair in combinations(tiles, 2) if pair in touch)
    return groups + [pair for pair in pairs if not any(set(pair) <= set(g) for g in groups)]


def _is_set(kinds: Sequence[str]) -> bool:
    return len(set(kinds)) == 1 or is_run(kinds)


def _readings(
    seat: int, taken: Tile | None, group: tuple[Tile, ...], shown: list[Tile], may_chi: bool
) -> Iterator[_Reading]:
    seen = [*group, *shown[:2], *([taken] if taken else [])]
    likely = {kind for tile in seen for kind, share in tile.kinds.items() if share > 0.02}
    sets = {each for kind in likely for each in _sets_with(kind)}
    as_read = tuple(sorted(tile.kind for tile in group))
    if len(group) == 4:
        sets = {(*each, each[0]) for each in sets if not is_run(each)}
    elif len(group) == 3 and set(as_read) <= set(KINDS):
        sets.add(as_read)
    sideways = costs.CALLED_TILE_SIDEWAYS * (1 if taken else 2)
    turned = [*(sideways * tile.is_sideways(seat) for tile in group), 0.0, 0.0, 0.0]
    for each in sets:
        chi = is_run(each) or (may_chi and len(set(each)) == 3)
        kind: CallKind = "daiminkan" if len(each) == 4 else "chi" if chi else "pon"
        base = costs.INVALID_MELD * (not _is_set(each)) + costs.OPEN_KAN * (len(each) == 4)
        base += costs.FORBIDDEN_CHI * (chi and not may_chi)
        as_each = [[tile.cost_as(k) for k in each] for tile in group]
        as_each += [[0.0] * len(each)] * (len(each) - len(group))
        if base + sum(map(min, as_each)) > costs.BEAM:
            continue
        for called in {each.index(k) for k in each}:
            slots = [called, *(index for index in range(len(each)) if index != called)]
            kinds = tuple(each[slot] for slot in slots)
            matched = sum(min(kinds[1:].count(k), sum(x.kind == k for x in shown)) for k in {*each})
            cost = base + costs.SHOWN_FOR_CALL * matched
            cost += taken.cost_as(kinds[0]) if taken else 0
            if cost + sum(map(min, as_each)) > costs.BEAM:
                continue
            fit, order = min(
                (sum(as_each[i][slot] for i, slot in zip(x, slots, strict=True)) + turned[x[0]], x)
                for x in permutations(range(len(each)))
            )
            yield cost + fit, kind, kinds, order


def _faces(
    kinds: tuple[str, ...], tiles: list[Tile | None], shown: list[Tile]
) -> list[Tile | None]:
    """Each tile as it lies in the meld, or else as it was shown."""
    spare = list(shown)
    faces = []
    for index, (kind, tile) in enumerate(zip(kinds, tiles, strict=True)):
        if index and (twin := next((k for k in spare if k.kind == kind), None)):
            spare.remove(twin)
            tile = tile or twin
        faces.append(tile)
    return faces
