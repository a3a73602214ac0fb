"""What players do to their standing tiles besides playing them, and tiles that fall over."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from models.simulator.camera import seat_angle, seen_from
from models.simulator.stage import Stage
from referee import KINDS

_CLEAR_MM = 27  # The least distance between the middles of scattered tiles.


def regroup(rng: Generator, stage: Stage, seat: int, standing: list[int], at: float) -> None:
    """Part the hand into two or three groups, and loosen them a little."""
    hand, shift = stage.hands[seat], 0.0
    hand.go(stage.tile(standing[len(standing) // 3]).place, 30, at)
    t = hand.stay(rng.uniform(0.5, 1.2))
    breaks = rng.integers(1, max(len(standing), 2), 2)
    # Leftwards, since drawn tiles join at the right.
    for index, number in reversed(list(enumerate(standing))):
        tile = stage.tile(number)
        stage.put(t, replace(tile, place=tile.place - seen_from(seat, shift, 0)), number)
        shift += rng.uniform(4, 22) if index in breaks else rng.exponential(0.3)
    hand.go_home()


def tip_over(rng: Generator, stage: Stage, seat: int, number: int, name: str, at: float) -> float:
    """A standing tile falls on its back and is stood up again. Return when it fell."""
    hand, tile = stage.hands[seat], stage.tile(number)
    hand.go(tile.place, 30, at)
    t = hand.stay(0.2)
    place = tile.place - seen_from(seat, rng.normal(0, 3), rng.uniform(20, 34))
    angle = seat_angle(seat) + rng.normal(0, 0.2)
    stage.put(t, replace(tile, name=name, pose="up", place=place, angle=angle), number)
    hand.go_home()
    hand.go(place, 20, t + rng.uniform(1.5, 3.5))
    stage.put(hand.stay(0.25), tile, number)
    hand.go_home()
    return t


def scatter(rng: Generator, stage: Stage, seat: int, numbers: list[int], at: float) -> float:
    """Tiles are knocked over, most of them face up, and stay so. Return when."""
    hand = stage.hands[seat]
    middle = np.mean([stage.tile(number).place for number in numbers], axis=0)
    hand.go(middle, 25, at)
    t = hand.stay(0.15)
    fallen = [stage.lift(t, number) for number in numbers]
    for number, tile in zip(numbers, fallen, strict=True):
        places = np.clip(tile.place * 0.93 + rng.normal(0, 30, (40, 2)), -305, 305)
        place = next((p for p in places if stage.is_clear([p], _CLEAR_MM)), places[0])
        tile = replace(tile, place=place, angle=rng.uniform(0, 2 * np.pi), lift=0, pose="down")
        if rng.random() < 0.7:
            tile = replace(tile, name=str(rng.choice(KINDS)), pose="up")
        stage.put(t, tile, number)
    hand.go_home()
    return t
