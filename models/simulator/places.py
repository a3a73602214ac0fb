"""Where tiles go on the table: walls, hands, rivers and melds."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from models.arrays import Array
from models.simulator.camera import seat_angle, seen_from, turn
from models.simulator.conditions import Conditions
from models.simulator.furniture import Table
from models.simulator.tiles import Pose, Tile, TileSet


class Places:
    def __init__(
        self,
        rng: Generator,
        table: Table,
        tiles: TileSet,
        count: int | None,
        conditions: Conditions,
    ) -> None:
        self._rng, self.table, self.tiles = rng, table, tiles
        self._count = count
        self._untidy = rng.uniform(0.2, 0.9)
        self._river_shift = rng.normal(0, 2.5, 4)
        self.hand_near = table.half - rng.uniform(28, 42, 4)
        self._looseness = rng.uniform(0.3, 1, 4) if "loose-rivers" in conditions else np.zeros(4)
        self._river_slant = rng.normal(0, 0.04, 4) if "loose-rivers" in conditions else np.zeros(4)
        # How far each player's melds lie from their corner: leftwards, and inwards.
        loose_melds = "loose-melds" in conditions
        self._meld_shift = rng.uniform(0, (35, 30), (4, 2)) if loose_melds else np.zeros((4, 2))

    def lay(
        self,
        seat: int,
        name: str,
        right: float,
        near: float,
        pose: Pose = "up",
        sideways: bool = False,
    ) -> Tile:
        """A tile put down by hand, so never quite straight."""
        place = seen_from(seat, right, near + self._rng.normal(0, self._untidy))
        angle = seat_angle(seat) + np.pi / 2 * sideways + self._rng.normal(0, 0.025 * self._untidy)
        return Tile(name, place, angle, pose)

    def wall(self, stacks_a_side: int) -> list[tuple[Tile, Tile]]:
        """The wall's stacks as (top, bottom), clockwise from a random break."""
        stacks = []
        for seat in (3, 2, 1, 0):
            slant = seat_angle(seat) + self._rng.uniform(-0.09, 0.02)
            right, near = self._rng.normal(0, 5), self._rng.uniform(218, 240)
            # Keep clear of the other walls' ends, and of the standing tiles.
            near = max(near, 8.5 * self.tiles.width + self.tiles.length / 2)
            middle = seen_from(
                seat, right, min(near, self.table.half - 46 - 0.8 * self.tiles.length)
            )
            for index in range(stacks_a_side):
                along = ((stacks_a_side - 1) / 2 - index) * self.tiles.width
                place = middle + turn(slant) @ (along, 0)
                top = Tile(
                    "P", place + self._rng.normal(0, 0.5, 2), slant, "down", self.tiles.depth
                )
                stacks.append((top, Tile("P", place, slant, "down")))
        cut = int(self._rng.integers(4)) * stacks_a_side + int(self._rng.integers(7, 12))
        stacks = stacks[cut:] + stacks[:cut]
        return stacks[-self._count // 2 :] if self._count else stacks

    def in_hand(self, seat: int, index: float, name: str = "P", pose: Pose = "standing") -> Tile:
        return self.lay(
            seat, name, (index - 6.5) * (self.tiles.width + 0.2), self.hand_near[seat], pose
        )

    def in_river(self, seat: int, name: str, row: int, before: list[bool], sideways: bool) -> Tile:
        """The next place in a row; `before` says which of the tiles already there lie sideways."""
        loose = self._looseness[seat]
        width, length = self.tiles.width + 0.5 + 2.5 * loose, self.tiles.length + 0.8 + 3 * loose
        right = -3 * width + self._river_shift[seat] + sum(length if s else width for s in before)
        right += (length if sideways else width) / 2
        near = self.table.console_half + 3 + (row + 0.5) * length
        slant = self._river_slant[seat]
        near += slant * right + 70 * abs(slant)
        tile = self.lay(seat, name, right, near, sideways=sideways)
        if not loose:
            return tile
        place = tile.place + self._rng.normal(0, 1.1 * loose, 2)
        return replace(tile, place=place, angle=tile.angle + self._rng.normal(slant, 0.07 * loose))

    def is_free_for_wall(self, place: Array) -> bool:
        """Whether a wall tile here is out of the way of every river and hand, however they grow."""
        width, length = self.tiles.width, self.tiles.length
        for seat in range(4):
            right, near = turn(-seat_angle(seat)) @ place
            river_end = self.table.console_half + 3.5 * length + 6 + 9 * self._looseness[seat]
            if -4 * width < right < 5 * width and 0 < near < river_end:
                return False
            if near > self.hand_near[seat] - length:
                return False
        return True

    def in_meld(self, seat: int, line: int, names: list[str], sideways: int | None) -> list[Tile]:
        """A meld in the right-hand corner; each later one lies further in."""
        tiles, (edge, near) = [], self.table.half - 4 - self._meld_shift[seat]
        near -= (line + 0.5) * (self.tiles.length + 2)
        for index, name in reversed(list(enumerate(names))):
            width = (self.tiles.length if index == sideways else self.tiles.width) + 0.4
            pose: Pose = "down" if sideways is None and index in (0, 3) else "up"
            tiles.append(self.lay(seat, name, edge - width / 2, near, pose, index == sideways))
            edge -= width
        return tiles[::-1]

    def set_aside(self, seat: int, name: str, index: int) -> Tile:
        right = (
            self.table.half
            - 135
            - self._meld_shift[seat, 0] / 2
            - index % 2 * (self.tiles.width + 0.5)
        )
        return self.lay(
            seat, name, right, self.table.half - 4 - self.tiles.length * (0.5 + index // 2)
        )
