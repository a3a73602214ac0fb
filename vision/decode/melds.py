"""Melds and tiles set aside, and the groups of faces at a player's edge that could be one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, permutations
from typing import Literal

from referee import FLOWER, CallKind
from vision.decode import costs
from vision.decode.scene import Scene
from vision.decode.takes import Take
from vision.decode.tiles import Tile

# The greatest distance between the centres of neighbouring tiles, and of any two in a meld.
TOUCHING_MM, MELD_MM = 36, 85
TOGETHER_S = 3.0
_INDICATOR_WITHIN_S = 12.0
MOST_FACES = 9  # A meld is looked for among no more faces than this.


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
    called_at: float = math.inf  # When the discard that it takes landed.
    replacement: Take | None = None  # Set if the replacement draw is the only sign of the move.

    @property
    def id(self) -> int:
        return self.replacement.id if self.replacement else min(tile.id for tile in self.tiles)

    @property
    def came(self) -> float:
        if self.replacement:
            return self.replacement.when.t - 0.7
        return self.tiles[0].came if self.tiles else self.shown_at

    @property
    def is_prompt(self) -> bool:
        """Whether it was seen at once, so that its time is reliable. A flower has no set time."""
        first = self.tiles[0]
        return first.first_seen < first.earliest + TOGETHER_S and self.names[0] != FLOWER

    @property
    def added(self) -> tuple[str, ...]:
        """The tiles that it adds to its player's melds."""
        return self.names[:1] if self.kind == "kakan" else self.names

    @property
    def is_call(self) -> bool:
        return self.kind in ("chi", "pon", "daiminkan")

    @property
    def is_replaced(self) -> bool:
        """Whether a tile is drawn from the dead wall for it."""
        return self.kind not in ("chi", "pon")


def meld_faces(scene: Scene, seat: int) -> list[Tile]:
    """The faces at a seat's edge that could be in a meld.

    Many faces that appear at once are a hand being laid open or pushed over, and are left out.
    A meld that is uncovered at the same moment is recognised by lying in the corner with a sideways
    tile, and a tile set aside by its name.
    """
    corner = [tile for tile in scene.aside[seat] if scene.in_corner(seat, tile)]
    marks = [tile for tile in corner if tile.is_sideways(seat)]
    uncovered = [
        tile
        for tile in corner
        if tile.kind == scene.bonus or any(lie_together(tile, k, 55) for k in marks)
    ]
    return [
        tile
        for tile in scene.aside[seat]
        if tile.first_seen < scene.cleared
        and tile.clarity > 0.25
        and (tile not in scene.crowded or tile in uncovered)
    ]


def kan_indicator_cost(scene: Scene, t: float) -> float:
    """A new indicator soon after `t` is evidence of a kan, and the lack of one is against it."""
    until = t + _INDICATOR_WITHIN_S
    if any(k.arrival and t - 3 < k.first_seen < until for k in scene.on_wall):
        return costs.KAN_INDICATOR
    # A new indicator adds a face to the wall, however late it comes out from under a hand.
    before = sum(k.lies_at(t - 3) and k.clarity > 0.8 for k in scene.on_wall)
    after = sum(k.went > until and k.came < until for k in scene.on_wall)
    went_on = any(until < k.came < scene.cleared for k in scene.river)
    return costs.KAN_WITH_NO_INDICATOR * (0 < after <= before and went_on)


def bits_of(tiles: Sequence[Tile]) -> int:
    return sum(tile.bit for tile in set(tiles))


def lie_together(a: Tile, b: Tile, within: float) -> bool:
    t = max(a.first_seen, b.first_seen)
    came_together = max(a.earliest, b.earliest) < min(a.first_seen, b.first_seen) + TOGETHER_S
    return came_together and abs(a.at(t) - b.at(t)) < within


def meld_groups(tiles: list[Tile]) -> list[tuple[Tile, ...]]:
    """Three or four that touch in a line, and pairs that are part of no such three."""
    tiles = tiles[:MOST_FACES]
    touch = {pair for pair in permutations(tiles, 2) if lie_together(*pair, TOUCHING_MM + 12)}
    groups = [
        group
        for size in (3, 4)
        for group in combinations(tiles, size)
        if sum(pair in touch for pair in combinations(group, 2)) >= size - 1
        and all(lie_together(*pair, MELD_MM) for pair in combinations(group, 2))
    ]
    pairs = (pair for pair in combinations(tiles, 2) if pair in touch)
    return groups + [pair for pair in pairs if not any(set(pair) <= set(g) for g in groups)]
