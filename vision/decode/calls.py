"""The chi, pon and open kans that could have been called on a discard."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import permutations
from typing import TypeAlias

from referee import KINDS, UNREAD, CallKind, is_run
from vision.decode import costs
from vision.decode.landings import Landing
from vision.decode.melds import MOST_FACES, Meld, bits_of, kan_indicator_cost, meld_groups
from vision.decode.scene import Scene
from vision.decode.tiles import Tile

_LAID_WITHIN_S = 8.0  # The longest time from the caller's discard until the meld is in its corner.
_FOUND_WITHIN_S = 40.0  # A meld can lie under a resting hand for this long.
_CLOSE = 2.2  # If the two best readings differ by less than this, the tiles are left unread.

# A reading's cost, its kind of call, its tiles with the called one first, and the index of the face
# that each of those tiles is.
_Reading: TypeAlias = tuple[float, CallKind, tuple[str, ...], tuple[int, ...]]


class Calls:
    def __init__(self, scene: Scene, faces: list[list[Tile]]) -> None:
        """`faces` are those that could be in a meld, for each seat."""
        self._scene, self._faces = scene, faces
        self._calls: dict[object, list[Meld]] = {}
        self._readings: dict[object, list[_Reading]] = {}

    def on(
        self, discard: Landing, seat: int, span: tuple[float, float], used: int, may_chi: bool
    ) -> list[Meld]:
        """The calls that a seat could have made on a discard.

        `span` ends at the seat's own discard.
        """
        pool = [
            tile
            for tile in self._faces[seat]
            if span[0] < tile.first_seen < span[1] + _FOUND_WITHIN_S
            and tile.earliest < span[1] + _LAID_WITHIN_S
            and (tile.arrival or tile.first_seen > self._scene.hand.start + _LAID_WITHIN_S)
            and not tile.bit & used
        ][:MOST_FACES]
        if not pool and not discard.vanished:
            return []
        key = (seat, discard, span[1], bits_of(pool), may_chi)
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
        for group in [*meld_groups(lasting), ()] if taken else meld_groups(lasting):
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
                # The called tile takes the first place. If that held a five of the other colour,
                # move that five to another place, since it is still in the meld.
                twins = [i for i, k in enumerate(faces) if k and k.name == taken.name]
                if twins and faces[0] and faces[0].kind == taken.kind:
                    faces[twins[0]] = faces[0]
                faces[0] = taken
            names = [k.name_as(kind) if k else kind for k, kind in zip(faces, kinds, strict=True)]
            if (rival < cost + _CLOSE and _is_set(kinds)) or not (group or shown):
                names[1:] = [UNREAD] * (len(names) - 1)
            cost += base + sum(costs.MELD_TILE * tile.clarity for tile in group)
            cost += costs.NO_MELD_SEEN * (not group and not shown)
            cost += kan_indicator_cost(self._scene, laid) if kind == "daiminkan" else 0
            if group:
                cost += costs.LATE_PER_S * max(min(k.came for k in group) - span[1] - 3, 0)
            passing = [tile for tile in pool if tile not in lasting and tile.kind in kinds]
            yield Meld(
                kind,
                seat,
                tuple(names),
                group,
                cost,
                bits_of([*group, *shown, *passing]),
                costs.confidence(rival - readings[0][0]),
                min((tile.turned_up.t for tile in (*shown, *group)), default=math.inf),
                tuple(faces),
                not _is_set(kinds) or (kind == "chi" and not may_chi),
                discard.t,
            )


@cache
def _sets_with(kind: str) -> list[tuple[str, ...]]:
    runs = (KINDS[index : index + 3] for index in range(len(KINDS)))
    return [(kind,) * 3, *(run for run in runs if kind in run and is_run(run))] * (kind in KINDS)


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
    """The face for each tile: the one in the meld, or else the one shown on the way there."""
    spare = list(shown)
    faces = []
    for index, (kind, tile) in enumerate(zip(kinds, tiles, strict=True)):
        if index and (twin := next((k for k in spare if k.kind == kind), None)):
            spare.remove(twin)
            tile = tile or twin
        faces.append(tile)
    return faces
