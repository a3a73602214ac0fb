"""A whole script acted out, hand after hand, before any of it is drawn."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.random import Generator

from models.simulator.camera import seat_angle, seen_from
from models.simulator.conditions import Condition, Conditions
from models.simulator.furniture import Chip, Stick, Table
from models.simulator.places import Places
from models.simulator.play import HandPlay
from models.simulator.scene import Scene
from models.simulator.script import Script
from models.simulator.stage import TOUCH, Stage
from models.simulator.tiles import TileSet
from models.simulator.truth import Truth

_TAIL_S = 2.5


class Performance:
    """An acted script. `stage` has every object's place over time, and `truth` the ground truth."""

    def __init__(
        self, rng: Generator, script: Script, table: Table, tiles: TileSet, conditions: Conditions
    ) -> None:
        share = 0.75 if "left-handed" in conditions else 0.15
        left_handed = {seat for seat in script.seats if rng.random() < share}
        self.stage = stage = Stage(script.seats, table.half, left_handed, "fast" in conditions)
        self.truth = Truth()
        t = 0.0
        for number, hand in enumerate(script.hands):
            if number:
                t = _sweep(rng, stage, t + 1) + 0.5
                if stage.open_spells and stage.open_spells[-1][1] == np.inf:
                    stage.open_spells[-1] = (stage.open_spells[-1][0], t)
                self.truth.hands[-1] = self.truth.hands[-1][0], t
                t = (_wipe(rng, stage, t) if "wiping" in conditions else t) + 1.5
                stage.deals.append(t)
                self.truth.signal(t, "walls-up")
            self.truth.hands.append((t, np.inf))
            if "clutter" in conditions:
                _litter(rng, stage, table, t)
            places = Places(rng, table, tiles, script.tiles, conditions)
            t = HandPlay(
                Scene(rng, stage, places, self.truth, hand, conditions, t + 1.2), t
            ).perform()
        self.duration = t + _TAIL_S
        t = 0.0
        while "passers-by" in conditions and (t := t + rng.uniform(8, 35)) < self.duration:
            stage.passes.append((t, t + rng.uniform(1.5, 4), int(rng.integers(4))))


def rehearse(script: Script, seed: int, conditions: Collection[Condition] = ()) -> Performance:
    """Act out a script without rendering it. It always uses one table, which saves making one."""
    rng = np.random.default_rng([seed, 2])
    return Performance(rng, script, _any_table(), TileSet.random(rng), frozenset(conditions))


@cache
def _any_table() -> Table:
    return Table.random(np.random.default_rng(0))


def _sweep(rng: Generator, stage: Stage, start: float) -> float:
    """Push everything into the centre, a handful at a time; return when the table is clear."""
    for hand in (*stage.hands.values(), *stage.off_hands.values()):
        hand.rest_at(hand.edge, start)
    while stage.lying:
        seat, hand = min(stage.hands.items(), key=lambda item: item[1].free_at)
        first = min(
            stage.lying.values(), key=lambda x: np.hypot(*(x.place - seen_from(seat, 0, 150)))
        )
        handful = [n for n, x in stage.lying.items() if np.hypot(*(x.place - first.place)) < 120]
        hand.go(first.place * 1.2, TOUCH, start)
        for share in (0.65, 0.4):
            t = hand.go(first.place * share, TOUCH)
            for number in handful:
                thing = stage.lying[number]
                place = thing.place * (share + 0.1) + rng.normal(0, 8, 2)
                stage.put(
                    t - 0.1,
                    replace(thing, place=place, angle=thing.angle + rng.normal(0, 0.5)),
                    number,
                )
        for number in handful:
            stage.remove(hand.free_at + 0.1, number)
    return max(hand.go_home() for hand in stage.hands.values())


def _wipe(rng: Generator, stage: Stage, start: float) -> float:
    """A hand goes to and fro over the mat and the console, and the table then stands idle."""
    seat = int(rng.choice(list(stage.hands)))
    hand = stage.hands[seat]
    for stroke, near in enumerate(range(240, -180, -60)):
        hand.go(seen_from(seat, 230 * (-1) ** stroke, near), 8, start)
    hand.go(seen_from(seat, 20, 20), 10)
    hand.stay(0.6)
    return hand.go_home() + rng.uniform(3, 8)


def _litter(rng: Generator, stage: Stage, table: Table, t: float) -> None:
    """Leave counter sticks and chips in the players' left-hand corners."""
    for seat in stage.hands:
        for index in range(rng.integers(3)):
            place = seen_from(seat, -190 - rng.uniform(0, 15), table.half - 60 - 11 * index)
            stage.put(t, Stick(place, seat_angle(seat) + rng.normal(0, 0.15), dots=8))
        for _ in range(rng.integers(3)):
            place = seen_from(seat, rng.uniform(-215, -185), table.half - rng.uniform(18, 35))
            stage.put(t, Chip(place, colour=tuple(rng.choice([40, 120, 235], 3).tolist())))
