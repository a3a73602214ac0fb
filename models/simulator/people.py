"""Draws the players' arms and heads over a picture of the table."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from models.arrays import Array, Image
from models.simulator.arms import Arm, Person, draw_arm
from models.simulator.camera import Camera, seen_from
from models.simulator.paint import disc, shade
from models.simulator.stage import Hand, Stage
from models.simulator.tiles import Tile, TileSet, draw_tiles

_HEAD_MM, _HEAD_HEIGHT_MM = 85, 380
_WORTH_A_CUTOUT_S = 0.8


@dataclass(frozen=True)
class _Cutout:
    """A still arm, drawn once and pasted into each frame. Redrawing would take most of the time."""

    corner: Array  # Pixels, top left.
    keep: Image  # How much of the table shows through each pixel, out of 255.
    paint: Image

    def paste(self, frame: Image, shift: Array) -> None:
        corner = self.corner + shift.round().astype(int)
        low = np.maximum(corner, 0)
        high = np.minimum(corner + self.keep.shape[1::-1], frame.shape[1::-1])
        if (low < high).all():
            area = np.s_[low[1] : high[1], low[0] : high[0]]
            own = tuple(
                slice(a, b)
                for a, b in zip((low - corner)[::-1], (high - corner)[::-1], strict=True)
            )
            cv2.multiply(frame[area], self.keep[own], frame[area], scale=1 / 255)
            cv2.add(frame[area], self.paint[own], frame[area])


class People:
    def __init__(
        self, people: dict[int, Person], stage: Stage, half: float, camera: Camera
    ) -> None:
        self._people, self._stage, self._half, self._camera = people, stage, half, camera
        self._cutouts: dict[tuple[int, int], tuple[Array, _Cutout | None]] = {}

    def draw(self, frame: Image, t: float, look: TileSet) -> None:
        arms = [
            (seat, hand, hand.at(t))
            for seat in self._stage.hands
            for hand in (self._stage.off_hands[seat], self._stage.hands[seat])
        ]
        for seat, hand, tip in sorted(arms, key=lambda arm: float(arm[2][2])):
            sway = 1.5 * np.sin(t * np.array([1.3, 1.7, 0]) + seat + hand.side)
            drawn_at, cutout = self._cutouts.get((seat, hand.side), (None, None))
            if drawn_at is None or not np.array_equal(drawn_at, tip):
                arm = self._arm(seat, hand, tip, hand.load(t))
                if hand.stillness(t) < _WORTH_A_CUTOUT_S:
                    self._draw_arm(frame, replace(arm, tip=arm.tip + sway), hand.load(t), look)
                    continue
                cutout = self._cut_out(arm, look)
                self._cutouts[seat, hand.side] = tip, cutout
            if cutout:
                at, swayed = self._camera.project(np.array([tip, tip + sway]))
                cutout.paste(frame, swayed - at)
        for start, end, side in self._stage.passes:
            if start < t < end:
                self._draw_passer_by(frame, side, 1800 * ((t - start) / (end - start) - 0.5))
        for start, end, seat in self._stage.leans:
            if start < t < end and seat in self._people:
                share = min(1.0, (t - start) / 0.7, (end - t) / 0.7)
                self._draw_head(frame, seat, self._half + 330 - 360 * share)

    def _arm(self, seat: int, hand: Hand, tip: Array, load: Tile | None) -> Arm:
        side = hand.side
        # People lean forward to reach far.
        lean = np.clip(np.hypot(*(tip - hand.edge)[:2]) - 350, 0, 300)
        shoulder = np.array([*seen_from(seat, side * 190, self._half + 330 - lean / 2), 330])
        # Fingers reach over the tile that they hold, and hide most of it.
        over = (tip - shoulder) * (1, 1, 0)
        tip = tip + 16 * over / np.linalg.norm(over)
        return Arm(self._people[seat], shoulder, tip, side, 0 if load else 0.3)

    def _draw_arm(self, frame: Image, arm: Arm, load: Tile | None, look: TileSet) -> None:
        area = self._camera.area_around(np.array([arm.tip, arm.shoulder]), 170)
        if area is not None:
            camera, canvas = self._camera.cropped(area), frame[area]
            if load:
                draw_tiles(canvas, camera, [load], look)
            draw_arm(canvas, camera, arm, look.light)

    def _cut_out(self, arm: Arm, look: TileSet) -> _Cutout | None:
        shape = (*self._camera.size[::-1], 3)
        on_black, on_white = np.zeros(shape, np.uint8), np.full(shape, 255, np.uint8)
        for canvas in (on_black, on_white):
            self._draw_arm(canvas, arm, None, look)
        keep = cv2.subtract(on_white, on_black)
        x, y, width, height = cv2.boundingRect(cv2.bitwise_not(cv2.extractChannel(keep, 0)))
        area = np.s_[y : y + height, x : x + width]
        return (
            _Cutout(np.array([x, y]), keep[area].copy(), on_black[area].copy()) if width else None
        )

    def _draw_head(self, frame: Image, seat: int, near: float) -> None:
        cloth = self._people[seat].cloth[-1, -1]
        for back, radius, colour in (
            (170, 140, cloth * 0.8),
            (0, _HEAD_MM, np.array([22, 24, 30])),
        ):
            middle = np.array([*seen_from(seat, 0, near + back), _HEAD_HEIGHT_MM - back / 2])
            disc(
                frame, self._camera.project(middle), radius * self._camera.px_per_mm(middle), colour
            )

    def _draw_passer_by(self, frame: Image, side: int, right: float) -> None:
        """A shoulder at the edge of the picture, and a broad shadow that crosses the mat."""
        camera = self._camera
        middle = np.array([*seen_from(side, right, self._half - 60), 0])
        shadow = np.zeros(frame.shape[:2], np.uint8)
        disc(shadow, camera.project(middle), 260 * camera.px_per_mm(middle), [255])
        shade(frame, shadow, 50 * camera.px_per_mm(middle), 0.3)
        shoulder = np.array([*seen_from(side, right, self._half + 60), _HEAD_HEIGHT_MM])
        disc(frame, camera.project(shoulder), 170 * camera.px_per_mm(shoulder), (70, 50, 45))
