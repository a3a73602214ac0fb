"""Simulated play: its frames, its truth and its table signals."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from models._arrays import Array, Image
from models.simulator._arms import Arm, Person, draw_arm
from models.simulator._camera import Camera, seen_from
from models.simulator._furniture import Stick, Table, draw_stick
from models.simulator._optics import lighting
from models.simulator._places import Places
from models.simulator._play import HandPlay, Truth, sweep
from models.simulator._script import Script
from models.simulator._stage import Stage, Thing
from models.simulator._tiles import Tile, TileSet, draw_tiles

_TAIL_S = 2.5
_ZOOM = 2


class Film:
    """The seed picks the table, the tiles, the people, the light, the camera and the timing."""

    def __init__(
        self, script: Script, seed: int, size: tuple[int, int] = (1920, 1080), rate: float = 15
    ) -> None:
        rng = np.random.default_rng([seed, 2])
        self.rate, self._seed, self._script = rate, seed, script
        self._table = Table.random(rng)
        first_set = TileSet.random(rng)
        self._sets = [first_set, replace(first_set, back=TileSet.random(rng).back)]
        self._people = {seat: Person.random(rng) for seat in script.seats}
        self._camera = Camera.aimed(
            rng.normal(0, 8, 2),
            distance=rng.uniform(1050, 1400),
            px_per_mm=min(size) / rng.uniform(830, 880),
            size=size,
            tilt=np.radians(rng.uniform(0, 10)),
            bearing=rng.uniform(0, 2 * np.pi),
            roll=rng.normal(0, 0.04),
        )
        self._light = lighting(rng, size, 0.5)
        self._noise = rng.uniform(0.8, 2.5)
        left_handed = {seat for seat in script.seats if rng.random() < 0.15}
        self._stage = Stage(script.seats, self._table.half, left_handed)
        self._truth = Truth()
        self.duration = self._perform(rng) + _TAIL_S
        self.signals = self._truth.signals

    def _perform(self, rng: np.random.Generator) -> float:
        stage, t = self._stage, 0.0
        for number, hand in enumerate(self._script.hands):
            if number:
                t = sweep(rng, stage, t + 1) + 0.5
                if stage.open_spells and stage.open_spells[-1][1] == np.inf:
                    stage.open_spells[-1] = (stage.open_spells[-1][0], t)
                t += 1.5
                stage.deals.append(t)
                self._truth.signal(t, "walls-up")
            places = Places(rng, self._table, self._sets[0])
            t = HandPlay(rng, stage, places, self._truth, hand, t).perform()
        return t

    @property
    def truth(self) -> dict[str, Any]:
        return {
            "version": 1,
            "players": len(self._script.seats),
            "seats": self._script.seats,
            "dealer": self._script.hands[0].dealer,
            "corners": self._camera.project(self._table.corners).round(1).tolist(),
            "events": sorted(self._truth.events, key=lambda event: event["t"]),
            "incidents": sorted(self._truth.incidents, key=lambda incident: incident["t"]),
        }

    @property
    def frame_count(self) -> int:
        return int(self.duration * self.rate)

    def frames(self) -> Iterator[tuple[float, Image]]:
        rng = np.random.default_rng([self._seed, 3])
        width, height = self._camera.size
        grain = rng.normal(0, self._noise, (height + 64, width, 3)).round().astype(np.int8)
        light = cv2.convertScaleAbs(self._light, alpha=128)
        changes = sorted(self._stage.changes, key=lambda change: change[0])[::-1]
        lying: dict[int, Thing] = {}
        still = self._table.draw(self._camera)
        was_open = None
        for index in range(self.frame_count):
            t = index / self.rate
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
            self._draw_people(frame, t, look)
            flicker = 1 + 0.01 * np.sin(7 * t)
            frame = cv2.multiply(frame, light, scale=flicker / 128)
            shift = int(rng.integers(64))
            yield t, cv2.add(frame, grain[shift : shift + height], dtype=cv2.CV_8U)

    def _repaint(
        self, still: Image, places: Array, things: list[Thing], look: TileSet, is_open: bool
    ) -> None:
        """Draw the part of the table around `places` again, with smooth edges."""
        margin = 110 if not places.any(axis=1).all() else 45
        area = self._camera.area_around(np.column_stack([places, np.zeros(len(places))]), margin)
        if area is None:
            return
        camera = self._camera.cropped(area).zoomed(_ZOOM)
        low, high = places.min(axis=0) - 2 * margin - 40, places.max(axis=0) + 2 * margin + 40
        near = [x for x in things if (x.place > low).all() and (x.place < high).all()]
        canvas = self._table.draw(camera)
        self._table.draw_console(canvas, camera)
        for stick in (thing for thing in near if isinstance(thing, Stick)):
            draw_stick(canvas, camera, stick)
        draw_tiles(canvas, camera, [thing for thing in near if isinstance(thing, Tile)], look)
        if is_open:
            self._table.draw_console(canvas, camera, raised=90)
        still[area] = cv2.resize(canvas, None, None, 1 / _ZOOM, 1 / _ZOOM, cv2.INTER_AREA)

    def _draw_people(self, frame: Image, t: float, look: TileSet) -> None:
        arms = []
        for seat, hand in self._stage.hands.items():
            idle = np.array([*seen_from(seat, -hand.side * 150, self._table.half + 12), 35])
            for side, tip in ((-hand.side, idle), (hand.side, hand.at(t))):
                sway = 1.5 * np.sin(t * np.array([1.3, 1.7, 0]) + seat + side)
                # People lean forward to reach far.
                lean = np.clip(np.hypot(*(tip - hand.rest)[:2]) - 350, 0, 300) * (side == hand.side)
                shoulder = np.array(
                    [*seen_from(seat, side * 190, self._table.half + 330 - lean / 2), 330]
                )
                load = hand.load(t) if side == hand.side else None
                # Fingers reach over the tile that they hold, and hide most of it.
                over = (tip - shoulder) * (1, 1, 0)
                tip = tip + sway + 16 * over / np.linalg.norm(over)
                arms.append(
                    (Arm(self._people[seat], shoulder, tip, side, 0 if load else 0.3), load)
                )
        for arm, load in sorted(arms, key=lambda pair: float(pair[0].tip[2])):
            area = self._camera.area_around(np.array([arm.tip, arm.shoulder]), 170)
            if area is not None:
                camera, canvas = self._camera.cropped(area), frame[area].copy()
                if load:
                    draw_tiles(canvas, camera, [load], look)
                draw_arm(canvas, camera, arm, look.light)
                frame[area] = canvas
