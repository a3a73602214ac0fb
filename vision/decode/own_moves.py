"""Finds possible closed kans, added kans and tiles set aside among the faces at a player's edge."""

from collections.abc import Iterator, Sequence

from referee import FLOWER, KINDS
from vision.decode import costs
from vision.decode.melds import (
    MELD_MM,
    TOGETHER_S,
    TOUCHING_MM,
    Meld,
    bits_of,
    kan_indicator_cost,
    lie_together,
    meld_groups,
)
from vision.decode.scene import Scene
from vision.decode.tiles import Tile


class OwnMoves:
    def __init__(self, scene: Scene, faces: list[list[Tile]]) -> None:
        """`faces` are those that could be in a meld, for each seat."""
        self._scene, self._faces = scene, faces
        self._own = [list(self._own_moves(seat)) for seat in range(4)]
        self._added: dict[Meld, list[Meld]] = {}

    def during(
        self, seat: int, span: tuple[float, float], used: int, melds: Sequence[Meld], players: int
    ) -> list[tuple[Meld, float]]:
        """Kans from the hand and tiles set aside that could be of this turn, with their costs."""
        moves = self._own[seat]
        if players == 4:  # Only flowers are set aside.
            moves = [x for x in moves if x.kind != "nukidora" or x.names[0] == FLOWER]
        for pon in melds:
            if pon.kind == "pon" and pon.seat == seat and not pon.is_foul:
                moves = moves + self._added_kans(pon)
        found = []
        for move in moves:
            first = move.tiles[0]
            # A flower may be set aside out of turn. It is then reported in its player's next turn.
            missed = first.first_seen < span[0] - (25 if move.names[0] == FLOWER else 4)
            if not (move.used & used or missed or first.earliest > span[1] + TOGETHER_S):
                t = first.came if first.arrival else span[0]
                late = max(span[0] - t, t - span[1], 0)
                per_s = costs.PROMPT_LATE_PER_S if move.is_prompt else costs.LATE_PER_S
                found.append((move, move.cost + min(per_s * late, 3)))
        return found

    def next_set_aside(self, seat: int, t: float, used: int) -> Meld | None:
        """The first tile set aside that was seen after `t`, of those that no move explains yet."""
        later = (x for x in self._own[seat] if x.tiles[0].first_seen > t and not x.used & used)
        return next((move for move in later if move.kind == "nukidora"), None)

    def _added_kans(self, pon: Meld) -> list[Meld]:
        if pon not in self._added:
            self._added[pon] = [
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
                and tile.first_seen > pon.shown_at + TOGETHER_S
                and self._scene.lasts(tile)
                and (cost := self._added_kan_cost(pon, tile)) < costs.BEAM / 2
            ]
        return self._added[pon]

    def _added_kan_cost(self, pon: Meld, tile: Tile) -> float:
        """An added kan's cost.

        The tile should lie by the pon, and not be one of its three seen again.
        """
        t = tile.first_seen + 1
        beside = any(abs(k.at(t) - tile.at(t)) < MELD_MM for k in pon.tiles)
        fourth = sum(k.kind == tile.kind for k in self._scene.lying_aside(pon.seat, t)) >= 4
        cost = costs.ADDED_KAN * tile.clarity + kan_indicator_cost(self._scene, t)
        return cost + costs.ADDED_APART * (not beside) + costs.ADDED_TO_TWO * (not fourth)

    def _own_moves(self, seat: int) -> Iterator[Meld]:
        scene = self._scene
        lasting = [tile for tile in self._faces[seat] if scene.lasts(tile)]
        kind = scene.bonus
        aside = [tile for tile in lasting if tile.kind == kind and tile.arrival]
        # One that lies among the walls was turned over to look at.
        aside = [k for k in aside if scene.in_corner(seat, k) or k.reach > scene.edge - 80]
        count = 0
        for tile in aside:
            # A tile that is set aside stays there, so count only as many as ever lay there at once.
            if sum(other.lies_at(tile.first_seen) for other in aside) > count:
                count += 1
                cost = costs.SET_ASIDE * tile.clarity + costs.KAN_SIDEWAYS * tile.is_sideways(seat)
                yield Meld("nukidora", seat, (kind,), (tile,), cost, tile.bit, tile.reading)
        for kind in dict.fromkeys(tile.kind for tile in lasting if tile.kind in KINDS):
            for group in meld_groups(
                [tile for tile in lasting if tile.kind == kind and tile.arrival]
            ):
                if len(group) != 3:
                    yield self._closed_kan(seat, kind, group, lasting)

    def _closed_kan(self, seat: int, kind: str, group: tuple[Tile, ...], rest: list[Tile]) -> Meld:
        scene, t = self._scene, max(tile.first_seen for tile in group)
        # Pale backs are read as white dragons.
        backs = [*scene.backs, *(k for k in rest if k.kind == "P" != kind)]
        backs = [
            back
            for back in backs
            if abs(back.first_seen - t) < TOGETHER_S
            and any(lie_together(back, tile, TOUCHING_MM - 8) for tile in group)
        ][:2]
        beside = [k for k in rest if k not in group and k not in backs]
        touching = any(lie_together(k, tile, TOUCHING_MM) for k in beside for tile in group)
        cost = costs.CLOSED_KAN + sum(costs.MELD_TILE * tile.clarity for tile in group)
        cost += costs.KAN_BACK * len(backs) + kan_indicator_cost(self._scene, t)
        cost += costs.KAN_IN_THE_HAND * (not scene.in_corner(seat, group[0]))
        cost += costs.KAN_SIDEWAYS * (touching or any(tile.is_sideways(seat) for tile in group))
        cost += costs.FIFTH_OF_A_KIND * 2 * (scene.count(kind, t) > len(group))
        names = (*(tile.name for tile in group), *[kind] * (4 - len(group)))
        reading = min(tile.reading for tile in group)
        return Meld("ankan", seat, names, group, cost, bits_of([*group, *backs]), reading, t, group)
