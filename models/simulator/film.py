"""Simulated play: its frames, its truth and its table signals."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from models.arrays import Array, Image
from models.simulator.arms import Person
from models.simulator.camera import Camera
from models.simulator.conditions import Condition
from models.simulator.furniture import Chip, Stick, Table, draw_chip, draw_stick
from models.simulator.optics import lighting
from models.simulator.people import People
from models.simulator.performance import Performance
from models.simulator.script import Script
from models.simulator.sensor import Sensor
from models.simulator.stage import Thing
from models.simulator.tiles import Tile, TileSet, draw_tiles

_ZOOM = 2
_THING_MM = 85  # How far from its place a thing or its shadow can show.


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
        self._table = Table.random(rng)
        first_set = TileSet.random(rng)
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
            # Any further, and the sides of the picture would be other seats'.
            roll = rng.uniform(0.25, 0.7) * rng.choice([-1, 1])
            field = max(field, 770 * (np.cos(roll) + abs(np.sin(roll))))
        return Camera.aimed(
            target,
            distance=distance,
            px_per_mm=min(size) / field,
            size=size,
            tilt=np.radians(tilt),
            bearing=bearing,
            roll=roll,
        )

    def _sensor(self) -> Sensor:
        rng = np.random.default_rng([self._seed, 3])
        return Sensor(rng, self._light, self._noise, self.duration, self._conditions)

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
            "events": sorted(self._truth.events, key=lambda event: event["t"]),
            "incidents": sorted(self._truth.incidents, key=lambda incident: incident["t"]),
            "blind": [[round(t, 2) for t in sensor.blackout]] if sensor.blackout else [],
        }

    @property
    def frame_count(self) -> int:
        return int(self.duration * self.rate)

    def frames(self) -> Iterator[tuple[float, Image]]:
        sensor = self._sensor()
        people = People(self._people, self._stage, self._table.half, self._camera)
        changes = sorted(self._stage.changes, key=lambda change: change[0])[::-1]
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
        area = self._camera.area_around(np.column_stack([places, np.zeros(len(places))]), margin)
        if area is None:
            return
        camera = self._camera.cropped(area).zoomed(_ZOOM)
        # By the picture and not by the plan: a turned camera's rectangle reaches further.
        near = [x for x in things if camera.area_around(np.append(x.place, 0)[None], _THING_MM)]
        canvas = self._table.draw(camera)
        self._table.draw_console(canvas, camera)
        for stick in (thing for thing in near if isinstance(thing, Stick)):
            draw_stick(canvas, camera, stick)
        for chip in (thing for thing in near if isinstance(thing, Chip)):
            draw_chip(canvas, camera, chip)
        draw_tiles(canvas, camera, [thing for thing in near if isinstance(thing, Tile)], look)
        if is_open:
            self._table.draw_console(canvas, camera, raised=90)
        still[area] = cv2.resize(canvas, None, None, 1 / _ZOOM, 1 / _ZOOM, cv2.INTER_AREA)
