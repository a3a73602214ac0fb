"""The walls on the stage: which tile is drawn next, and the indicators."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from models.simulator.camera import seen_from
from models.simulator.places import Places
from models.simulator.stage import TOUCH, Hand, Stage
from referee import KINDS


class Wall:
    def __init__(
        self, rng: Generator, stage: Stage, places: Places, indicators: list[str] | None
    ) -> None:
        self._rng, self._stage, self._places = rng, stage, places
        self._names = None if indicators is None else list(indicators)
        self.live: list[int] = []
        self._dead: list[int] = []
        self._replacements: list[int] = []
        self._turned = 0

    def raise_up(self, t: float, dealt: int) -> None:
        """With `dealt` tiles gone already, the table has turned the first indicator too."""
        stacks = self._places.wall(17 if len(self._stage.hands) == 4 else 14)
        tiles = [tile for stack in stacks for tile in stack][dealt:]
        if dealt:
            tiles[-6], self._turned = replace(tiles[-6], name=self._next_name(), pose="up"), 1
        numbers = [self._stage.put(t, tile) for tile in tiles]
        self.live, self._dead = numbers[:-14], numbers[-14:]
        self._replacements = [numbers[i] for i in (-2, -1, -4, -3)]

    def next_tile(self, replacement: bool) -> int:
        if replacement:
            return self._replacements.pop(0) if self._replacements else self.live.pop()
        return self.live.pop(0)

    def in_front_of(self, seat: int) -> list[int]:
        """The tiles that are left of one player's wall."""
        towards = seen_from(seat, 0, 1)
        return [
            number
            for number in (*self.live, *self._dead)
            if number in self._stage.lying and self._stage.tile(number).place @ towards > 192
        ]

    def push(self, seat: int, at: float) -> None:
        """Forward and a little aslant, towards the players who will draw from it."""
        hand, numbers = self._stage.hands[seat], self.in_front_of(seat)
        if not numbers:
            return
        middle = self._stage.tile(numbers[len(numbers) // 2]).place
        hand.go(middle + seen_from(seat, 0, 15), 2 * TOUCH, at)
        t, far = hand.stay(0.4), self._rng.uniform(17, 26)
        for number in numbers:
            tile = self._stage.tile(number)
            forward = far + 0.02 * float(tile.place @ seen_from(seat, 1, 0))
            self._stage.put(
                t, replace(tile, place=tile.place - seen_from(seat, 0, forward)), number
            )
        hand.go_home()

    def _next_name(self) -> str:
        return self._names.pop(0) if self._names else str(self._rng.choice(KINDS))

    def turn_indicator(self, hand: Hand) -> None:
        if self._turned == 5 or (self._turned and self._names == []):
            return
        number = self._dead[-6 - 2 * self._turned]
        self._turned += 1
        tile = self._stage.tile(number)
        hand.go(tile.place, tile.lift + TOUCH)
        self._stage.put(hand.stay(0.3), replace(tile, name=self._next_name(), pose="up"), number)

    def turn_ura(self, hand: Hand, names: list[str]) -> None:
        """Each is laid on the mat beside its stack, whose indicator is put back in its place."""
        for index, name in enumerate(names[: self._turned]):
            top, under = (self._dead[offset - 2 * index] for offset in (-6, -5))
            tile = self._stage.tile(under)
            across = np.array([-np.sin(tile.angle), np.cos(tile.angle)])
            place = tile.place - across * (self._places.tiles.length + 6)
            hand.go(tile.place, 2 * TOUCH)
            t = hand.stay(0.5)
            self._stage.put(t, replace(self._stage.tile(top), lift=0), top)
            self._stage.put(t, replace(tile, name=name, pose="up", place=place), under)
