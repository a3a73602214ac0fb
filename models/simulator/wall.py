"""The walls on the stage: which tile is drawn next, and the indicators."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from models.simulator.camera import seen_from, turn
from models.simulator.places import Places
from models.simulator.stage import TOUCH, Hand, Stage
from models.simulator.tiles import Tile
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
        self._sides: dict[int, int] = {}  # The seat in front of which each tile rose.

    def raise_up(self, t: float, dealt: int) -> None:
        """Raise the walls, less the `dealt` tiles.

        If any are dealt, the indicator is turned too.
        """
        stacks = self._places.wall(17 if len(self._stage.hands) == 4 else 14)
        tiles = [tile for stack in stacks for tile in stack][dealt:]
        if dealt:
            tiles[-6], self._turned = replace(tiles[-6], name=self._next_name(), pose="up"), 1
        numbers = [self._stage.put(t, tile) for tile in tiles]
        for number, tile in zip(numbers, tiles, strict=True):
            self._sides[number] = int(
                np.argmax([tile.place @ seen_from(s, 0, 1) for s in range(4)])
            )
        self.live, self._dead = numbers[:-14], numbers[-14:]
        self._replacements = [numbers[i] for i in (-2, -1, -4, -3)]

    def next_tile(self, replacement: bool) -> int:
        if replacement:
            return self._replacements.pop(0) if self._replacements else self.live.pop()
        return self.live.pop(0)

    def in_front_of(self, seat: int) -> list[int]:
        """The tiles that are left of one player's wall."""
        return [
            number
            for number in (*self.live, *self._dead)
            if number in self._stage.lying and self._sides[number] == seat
        ]

    def push(self, seat: int, at: float) -> None:
        """Push a wall forward and a little aslant, towards the players who will draw from it."""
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

    def shove(self, seat: int, at: float, both_hands: bool) -> None:
        """Slide and turn what is left of a player's wall to anywhere that has room for it."""
        rng, numbers = self._rng, self.in_front_of(seat)
        tiles = {number: self._stage.tile(number) for number in numbers}
        for _ in range(25 if numbers else 0):
            pivot = tiles[int(rng.choice(numbers))].place
            angle = rng.normal(0, 0.16)
            shift = seen_from(seat, rng.normal(0, 22), -rng.uniform(-8, 40))
            moved = {
                number: replace(
                    tile,
                    place=pivot + shift + turn(angle) @ (tile.place - pivot),
                    angle=tile.angle + angle,
                )
                for number, tile in tiles.items()
            }
            if self._has_room(moved):
                self._slide(seat, at, moved, both_hands)
                return

    def part(self, seat: int, at: float) -> None:
        """Open a gap in a player's wall, by sliding the stacks on one side of it along."""
        rng = self._rng
        tiles = {number: self._stage.tile(number) for number in self.in_front_of(seat)}
        for _ in range(10 if tiles else 0):
            gap = tiles[int(rng.choice(list(tiles)))]
            along = turn(gap.angle)[:, 0] * rng.choice([-1, 1])
            shift = along * rng.uniform(10, 40)
            moved = {
                number: replace(tile, place=tile.place + shift)
                for number, tile in tiles.items()
                if (tile.place - gap.place) @ along > self._places.tiles.width / 2
            }
            if moved and self._has_room(moved):
                self._slide(seat, at, moved, both_hands=False)
                return

    def top_down(self, hand: Hand, at: float, replacement: bool) -> None:
        """Set the next tile, or the next replacement tile, down on the mat beside its stack."""
        stage, queue = self._stage, self._replacements if replacement else self.live
        if not queue or not (tile := stage.tile(queue[0])).lift:
            return
        along = turn(tile.angle)[:, 0] * (-1 if replacement else 1)
        place = tile.place + along * (self._places.tiles.width + self._rng.uniform(1, 6))
        if not stage.is_clear([place], self._places.tiles.width - 1, queue[:1]):
            return
        hand.go(tile.place, tile.lift + TOUCH, max(at, stage.still_from(queue[:1])))
        hand.stay(0.12)
        stage.put(hand.go(place, TOUCH), replace(tile, place=place, lift=0), queue[0])
        hand.go_home()

    def _has_room(self, moved: dict[int, Tile]) -> bool:
        places = [tile.place for tile in moved.values()]
        return self._stage.is_clear(places, 0.93 * self._places.tiles.length, moved) and all(
            map(self._places.is_free_for_wall, places)
        )

    def _slide(self, seat: int, at: float, moved: dict[int, Tile], both_hands: bool) -> None:
        stage = self._stage
        hand, off_hand = stage.hands[seat], stage.off_hands[seat]
        numbers = list(moved)[:: hand.side]
        grips = [(hand, numbers[0]), (off_hand, numbers[-1])]
        if not both_hands:
            grips = [(hand, numbers[len(numbers) // 2])]
        behind, at = seen_from(seat, 0, 20), max(at, stage.still_from(moved))
        start = max(each.go(stage.tile(n).place + behind, 2 * TOUCH, at) for each, n in grips)
        end = start + self._rng.uniform(0.35, 0.6)
        for each, number in grips:
            each.drag(moved[number].place + behind, start, end)
            each.go_home()
        stage.slide(start, end, moved)

    def _next_name(self) -> str:
        return self._names.pop(0) if self._names else str(self._rng.choice(KINDS))

    def turn_indicator(self, hand: Hand) -> None:
        if self._turned == 5 or (self._turned and self._names == []):
            return
        number = self._dead[-6 - 2 * self._turned]
        self._turned += 1
        tile = self._stage.tile(number)
        hand.go(tile.place, tile.lift + TOUCH, self._stage.still_from([number]))
        self._stage.put(hand.stay(0.3), replace(tile, name=self._next_name(), pose="up"), number)

    def turn_ura(self, hand: Hand, names: list[str]) -> None:
        """Lay each ura indicator on the mat beside its stack, and put the dora indicator back."""
        for index, name in enumerate(names[: self._turned]):
            top, under = (self._dead[offset - 2 * index] for offset in (-6, -5))
            tile = self._stage.tile(under)
            across = np.array([-np.sin(tile.angle), np.cos(tile.angle)])
            place = tile.place - across * (self._places.tiles.length + 6)
            hand.go(tile.place, 2 * TOUCH)
            t = hand.stay(0.5)
            self._stage.put(t, replace(self._stage.tile(top), lift=0), top)
            self._stage.put(t, replace(tile, name=name, pose="up", place=place), under)
