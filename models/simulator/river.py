"""One player's river on the stage."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from models.arrays import Array
from models.simulator.camera import seat_angle, seen_from
from models.simulator.places import Places
from models.simulator.stage import TOUCH, Hand, Stage
from models.simulator.tiles import Tile


class River:
    def __init__(self, seat: int, stage: Stage, places: Places) -> None:
        self._seat, self._stage, self._places = seat, stage, places
        self.rows: list[list[tuple[int, bool]]] = [[]]  # Each tile, and whether it is sideways.
        self._owes_sideways = False
        self._faulty: set[int] = set()
        self._slid: Array = np.zeros(2)

    @property
    def numbers(self) -> list[int]:
        return [number for row in self.rows for number, _ in row]

    @property
    def was_slid(self) -> bool:
        return bool(np.hypot(*self._slid) > 7)

    def next_place(self, name: str, row: int | None, riichi: bool) -> tuple[Tile, int, bool]:
        """The tile as it will lie, its row, and whether it is sideways."""
        rows = self.rows
        row = len(rows) - (len(rows[-1]) < 6 or len(rows) >= 3) if row is None else row
        rows += [[] for _ in range(row + 1 - len(rows))]
        sideways, self._owes_sideways = riichi or self._owes_sideways, False
        before = [flag for _, flag in rows[row]]
        tile = self._places.in_river(self._seat, name, row, before, sideways)
        return replace(tile, place=tile.place + self._slid), row, sideways

    def lay(self, t: float, tile: Tile, row: int, sideways: bool) -> bool:
        """Put a discard in the river. Returns True if that newly breaks the six-per-row rule."""
        rows = self.rows
        too_long = row < 2 and len(rows[row]) == 6
        too_soon = row > 0 and not rows[row] and len(rows[row - 1]) < 6
        rows[row].append((self._stage.put(t, tile), sideways))
        if not (too_long or too_soon) or row - too_soon in self._faulty:
            return False
        self._faulty.add(row - too_soon)
        return True

    def give_up(self, row: int) -> int:
        """Remove a row's last tile, which was called or won on, and return its number."""
        number, self._owes_sideways = self.rows[row].pop()
        return number

    def slide(self, t: float, right: float, near: float) -> None:
        nudge = seen_from(self._seat, right, near)
        self._slid = self._slid + nudge
        for number in self.numbers:
            tile = self._stage.tile(number)
            self._stage.put(t, replace(tile, place=tile.place + nudge), number)

    def tidy(self, rng: Generator, hand: Hand, at: float) -> None:
        """Touch the newest few tiles one after another, turning each straight and nudging it."""
        stage, nudge = self._stage, seen_from(self._seat, -rng.uniform(0, 3), -rng.uniform(0, 2))
        for number, sideways in [each for row in self.rows for each in row][-rng.integers(2, 6) :]:
            tile = stage.tile(number)
            hand.go(tile.place + seen_from(self._seat, 0, 18), TOUCH, at)
            angle = seat_angle(self._seat) + np.pi / 2 * sideways
            angle += np.pi * round((tile.angle - angle) / np.pi)
            stage.put(hand.stay(0.12), replace(tile, place=tile.place + nudge, angle=angle), number)

    def straighten(self, t: float) -> None:
        """Turn the sideways tile upright."""
        self._owes_sideways = False
        for row in self.rows:
            for index, (number, sideways) in enumerate(row):
                if sideways:
                    tile = self._stage.tile(number)
                    place = tile.place - seen_from(self._seat, 3, 0)
                    self._stage.put(
                        t, replace(tile, place=place, angle=seat_angle(self._seat)), number
                    )
                    row[index] = number, False

    def knock(self, rng: Generator, t: float) -> None:
        """Knock the newest tile askew."""
        number = max(self.numbers)
        tile = self._stage.tile(number)
        place = tile.place + seen_from(self._seat, rng.uniform(1, 4), rng.uniform(1, 6))
        self._stage.put(
            t, replace(tile, place=place, angle=tile.angle + rng.uniform(-0.4, 0.4)), number
        )
