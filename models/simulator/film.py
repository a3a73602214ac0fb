"""Simulated play: its frames, its truth and its table signals."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any

import cv2
import numpy as np

from models.arrays import Array, Image
from models.simulator.arms import Person
from models.simulator.camera import Camera
from models.simulator.conditions import Condition
from models.simulator.furniture import (
    Belonging,
    Chip,
    Stick,
    Table,
    draw_belonging,
    draw_chip,
    draw_stick,
)
from models.simulator.optics import lighting
from models.simulator.people import People
from models.simulator.performance import Performance
from models.simulator.script import Outcome, Script
from models.simulator.sensor import Sensor
from models.simulator.stage import Glide, Thing
from models.simulator.tiles import Tile, TileSet, draw_tiles

_ZOOM = 2
# In close framing, the mat's furthest corner is this share of the way to the picture's edge.
_CLOSE_FILL = 0.95
_THING_MM = 55  # How far from its middle an object or its shadow can reach.


def _furnish(rng: np.random.Generator, odd_sizes: bool) -> tuple[Table, TileSet]:
    if not odd_sizes:
        return Table.random(rng), TileSet.random(rng)
    tiles = TileSet.random(rng, (26, 33))
    # The largest tiles do not fit the smallest mats, and a console is six tiles wide.
    table = Table.random(rng, (max(310, 10 * tiles.length), 360))
    return replace(table, console_half=3 * tiles.width + rng.uniform(1, 6)), tiles


class Film:
    """The seed picks the table, the tiles, the people, the light, the camera and the timing."""

    def __init__(
        self,
        script: Script,
        seed: int,
        size: tuple[int, int] = (1920, 1080),
        rate: float = 15,
        conditions: Collection[Condition] = (),
    ) -> None:
        rng = np.random.default_rng([seed, 2])
        self.rate, self._seed, self._script = rate, seed, script
        self._conditions = frozenset(conditions)
        self._table, first_set = _furnish(rng, "odd-sizes" in conditions)
        self._sets = [first_set, replace(first_set, back=TileSet.random(rng).back)]
        if "hidden-backs" in conditions:
            self._sets[0] = replace(first_set, back=self._table.mat_colour * 1.12)
        self._people = {seat: Person.random(rng) for seat in script.seats}
        self._camera = self._aim(rng, size)
        self._light = lighting(rng, size, 0.5)
        self._noise = rng.uniform(0.8, 2.5)
        performance = Performance(rng, script, self._table, first_set, self._conditions)
        self._stage, self._truth = performance.stage, performance.truth
        self.duration, self.signals = performance.duration, performance.truth.signals

    def _aim(self, rng: np.random.Generator, size: tuple[int, int]) -> Camera:
        target, distance = rng.normal(0, 8, 2), rng.uniform(1050, 1400)
        field, tilt = rng.uniform(830, 880), rng.uniform(0, 10)
        bearing, roll = rng.uniform(0, 2 * np.pi), rng.normal(0, 0.04)
        if "tilt" in self._conditions:
            tilt += 15
        if "rotation" in self._conditions:
            # With more roll, each seat would be nearer to another side of the picture.
            roll = rng.uniform(0.25, 0.7) * rng.choice([-1, 1])
            field = max(field, 770 * (np.cos(roll) + abs(np.sin(roll))))
        aimed = partial(
            Camera.aimed,
            target,
            distance=distance,
            size=size,
            tilt=np.radians(tilt),
            bearing=bearing,
            roll=roll,
        )
        camera = aimed(px_per_mm=min(size) / field)
        if "close-framing" not in self._conditions:
            return camera
        middle = np.array(size) / 2
        filled = (np.abs(camera.project(self._table.corners) - middle) / middle).max()
        return aimed(px_per_mm=min(size) / field * _CLOSE_FILL / filled)

    def _sensor(self) -> Sensor:
        rng = np.random.default_rng([self._seed, 3])
        knocks = self._stage.knocks
        return Sensor(rng, self._light, self._noise, self.duration, self._conditions, knocks)

    @property
    def truth(self) -> dict[str, Any]:
        sensor = self._sensor()
        return {
            "version": 1,
            "players": len(self._script.seats),
            "seats": self._script.seats,
            "dealer": self._script.hands[0].dealer,
            "conditions": sorted(self._conditions),
            "corners": sensor.bent(self._camera.project(self._table.corners)).round(1).tolist(),
            "hands": self._hands(),
            "events": sorted(self._truth.events, key=lambda event: event["t"]),
            "incidents": sorted(self._truth.incidents, key=lambda incident: incident["t"]),
            "blind": [[round(t, 2) for t in sensor.blackout]] if sensor.blackout else [],
        }

    def _hands(self) -> list[dict[str, Any]]:
        starts = [round(start, 2) for start, _ in self._truth.hands]
        ends = [*starts[1:], round(self.duration, 2)]
        return [
            {"start": start, "end": end, "dealer": hand.dealer}
            | {"dora_marker": hand.indicators[0] if hand.indicators else None}
            | (hand.outcome or Outcome()).model_dump()
            for start, end, hand in zip(starts, ends, self._script.hands, strict=True)
        ]

    @property
    def frame_count(self) -> int:
        return int(self.duration * self.rate)

    def frames(self) -> Iterator[tuple[float, Image]]:
        sensor = self._sensor()
        people = People(self._people, self._stage, self._table.half, self._camera)
        changes = sorted(self._stage.changes, key=lambda change: change[0])[::-1]
        glides = sorted(self._stage.glides, key=lambda glide: glide.start)[::-1]
        gliding: list[Glide] = []
        lying: dict[int, Thing] = {}
        still = self._table.draw(self._camera)
        was_open = None
        for t in sensor.moments(self.frame_count, self.rate).tolist():
            look = self._sets[sum(deal <= t for deal in self._stage.deals) % 2]
            is_open = any(start <= t < end for start, end in self._stage.open_spells)
            touched = [np.zeros(2)] * (is_open != was_open)
            was_open = is_open
            while changes and changes[-1][0] <= t:
                _, number, thing = changes.pop()
                touched += [x.place for x in (lying.pop(number, None), thing) if x]
                if thing:
                    lying[number] = thing
            while glides and glides[-1].start <= t:
                gliding.append(glides.pop())
            gliding = [glide for glide in gliding if t < glide.end and glide.number in lying]
            for glide in gliding:
                touched.append(lying[glide.number].place)
                lying[glide.number] = glide.at(t)
                touched.append(lying[glide.number].place)
            if touched:
                self._repaint(still, np.array(touched), list(lying.values()), look, is_open)
            frame = still.copy()
            people.draw(frame, t, look)
            yield t, sensor.take(frame, t)

    def _repaint(
        self, still: Image, places: Array, things: list[Thing], look: TileSet, is_open: bool
    ) -> None:
        """Draw the part of the table around `places` again, with smooth edges."""
        margin = 110 if not places.any(axis=1).all() else 45
        margin = max(margin, 60) if "belongings" in self._conditions else margin
        area = self._camera.area_around(np.column_stack([places, np.zeros(len(places))]), margin)
        if area is None:
            return
        camera = self._camera.cropped(area).zoomed(_ZOOM)
        # Pick the objects by their place in the picture. With a rotated camera, the area reaches
        # further over the table than the margin.
        pixels = camera.project(np.reshape([(*x.place, 0) for x in things], (-1, 3)))
        outside = np.maximum(-pixels, pixels - camera.size).max(axis=1)
        near = list(compress(things, outside < _THING_MM * camera.px_per_mm(np.zeros(3))))
        canvas = self._table.draw(camera)
        self._table.draw_console(canvas, camera)
        for belonging in (thing for thing in near if isinstance(thing, Belonging)):
            draw_belonging(canvas, camera, belonging)
        for stick in (thing for thing in near if isinstance(thing, Stick)):
            draw_stick(canvas, camera, stick)
        for chip in (thing for thing in near if isinstance(thing, Chip)):
            draw_chip(canvas, camera, chip)
        draw_tiles(canvas, camera, [thing for thing in near if isinstance(thing, Tile)], look)
        if is_open:
            self._table.draw_console(canvas, camera, raised=90)
        still[area] = cv2.resize(canvas, None, None, 1 / _ZOOM, 1 / _ZOOM, cv2.INTER_AREA)
