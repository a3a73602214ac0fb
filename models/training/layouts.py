"""Where the tiles of a training scene lie."""

import numpy as np
from numpy.random import Generator

from models.arrays import Array
from models.simulator.camera import seat_angle, seen_from, turn
from models.simulator.furniture import Table
from models.simulator.tiles import Pose, Tile, TileSet
from models.training.sources import FACE_NAMES
from referee import FLOWER, RED_FIVES, kind_of

# The hardest faces are drawn more often: the blank white dragon is easily missed, the 1s has the
# most designs and is easily taken for a flower, and a red five differs from a plain one by colour.
_NAMES = (*FACE_NAMES, *["P"] * 2, *["1s"] * 6, FLOWER, *RED_FIVES, *map(kind_of, RED_FIVES))


class Layout:
    """Lays tiles out, and says where the camera should look."""

    def __init__(self, rng: Generator, look: TileSet) -> None:
        self._rng, self._look = rng, look
        self._untidy = rng.choice([0.15, 0.5, 1.3])
        self.tiles: list[Tile] = []

    def table(self, table: Table) -> Array:
        rng, look = self._rng, self._look
        for seat in range(4):
            angle, count = seat_angle(seat), int(rng.integers(0, 19))
            start = seen_from(seat, rng.normal(-2.5 * look.width, 4), table.console_half + 16)
            for row in range(0, count, 6):
                down = turn(angle) @ (0, row / 6 * (look.length + self._untidy))
                self._row(start + down, angle, min(6, count - row), "up")
            slant = angle + rng.normal(0, 0.1)
            self._wall(seen_from(seat, rng.uniform(-170, 0), rng.uniform(190, 235)), slant)
            pose: Pose = "standing" if rng.random() < 0.65 else "up"
            self._row(seen_from(seat, -140, table.half - 45), angle, int(rng.integers(4, 15)), pose)
            self._row(seen_from(seat, table.half - 95, table.half - 16), angle, 4, "up")
        near = rng.choice([rng.uniform(40, 140), rng.uniform(170, table.half + 20)], p=[0.58, 0.42])
        focus = seen_from(int(rng.integers(4)), rng.uniform(-0.8, 0.9) * near, near)
        if rng.random() < 0.15:
            self._scatter(focus, 4)
        return focus

    def loose(self) -> Array:
        rng, look = self._rng, self._look
        focus = seen_from(int(rng.integers(4)), rng.uniform(-250, 250), rng.uniform(150, 300))
        style = rng.choice(["grid", "rows", "heap", "none"], p=[0.27, 0.35, 0.3, 0.08])
        if style == "heap":
            self._scatter(focus, int(rng.integers(3, 45)))
        elif style != "none":
            rows, columns = rng.integers(2, 7) if style == "grid" else 2, int(rng.integers(3, 12))
            pitch = look.length + (rng.uniform(0, 1) if style == "grid" else rng.uniform(15, 70))
            for row in range(rows):
                start = focus + np.array(
                    [-columns / 2 * look.width, (row + 0.5 - rows / 2) * pitch]
                )
                pose: Pose = "standing" if style == "rows" and rng.random() < 0.4 else "up"
                self._row(start, 0, columns, pose, any_way_up=style == "grid")
        return focus

    def standing(self) -> Array:
        rng, focus = self._rng, np.array([0.0, 200.0])
        for place in focus + rng.normal((0, 25), (45, 35), (int(rng.integers(4, 14)), 2)):
            if all(
                np.hypot(*(tile.place - place)) > 1.15 * self._look.width for tile in self.tiles
            ):
                name = "P" if rng.random() < 0.2 else self._name()
                self.tiles.append(Tile(name, place, rng.normal(0, 0.35), "standing"))
        return focus

    def _name(self) -> str:
        return _NAMES[self._rng.integers(len(_NAMES))]

    def _row(
        self, start: Array, angle: float, count: int, pose: Pose, any_way_up: bool = False
    ) -> None:
        rng, look = self._rng, self._look
        edge, name = -look.width / 2, self._name()
        for _ in range(count):
            name = name if rng.random() < 0.2 else self._name()  # Pairs and sets lie together.
            sideways = pose == "up" and not any_way_up and rng.random() < 0.07
            width = look.length if sideways else look.width
            edge += rng.exponential(self._untidy * 0.6) + width
            place = start + turn(angle) @ (edge - width / 2, rng.normal(0, self._untidy))
            spin = np.pi / 2 * sideways + np.pi * (rng.random() < (0.4 if any_way_up else 0.15))
            lying: Pose = "down" if pose == "up" and rng.random() < 0.03 else pose
            self.tiles.append(
                Tile(
                    name,
                    place,
                    angle + spin * (pose == "up") + rng.normal(0, 0.03 * self._untidy),
                    lying,
                )
            )

    def _wall(self, start: Array, angle: float) -> None:
        rng, look = self._rng, self._look
        stacks = int(rng.integers(0, 18))
        for stack in range(stacks):
            for level in range(1 if stack in (0, stacks - 1) and rng.random() < 0.5 else 2):
                place = start + turn(angle) @ (
                    stack * look.width,
                    rng.normal(0, self._untidy * 0.6),
                )
                pose: Pose = "up" if level and rng.random() < 0.1 else "down"
                self.tiles.append(Tile(self._name(), place, angle, pose, level * look.depth))

    def _scatter(self, focus: Array, count: int) -> None:
        rng = self._rng
        poses: list[Pose] = ["up", "up", "up", "down", "down", "standing"]
        for place in focus + rng.normal(0, 55, (count, 2)):
            if all(np.hypot(*(tile.place - place)) > self._look.length for tile in self.tiles):
                pose = poses[rng.integers(len(poses))]
                self.tiles.append(Tile(self._name(), place, rng.uniform(0, 2 * np.pi), pose))
