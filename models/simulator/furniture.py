"""The table itself: mat, frame, console, point sticks and chips."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from models.arrays import Array, Image
from models.simulator.camera import Camera, seen_from, turn
from models.simulator.paint import any_colour, clouds, disc, fill, hsv, stroke

_SQUARE = np.array([[-1, 1], [1, 1], [1, -1], [-1, -1]], float)
_FRAME_MM = 85
_ROOM_MM = 1100
_CONSOLE_PX = 192


@dataclass(frozen=True)
class Table:
    half: float  # Millimetres from the centre to the edge of the mat.
    console_half: float
    top: Image  # The mat with its frame and some floor, one pixel a millimetre.
    console: Image

    @classmethod
    def random(cls, rng: Generator, halves: tuple[float, float] = (325, 350)) -> "Table":
        half = rng.uniform(*halves)
        return cls(half, rng.uniform(62, 72), _top(rng, half), _console(rng))

    @property
    def mat_colour(self) -> Array:
        colour: Array = np.median(self.top[400:700, 400:700], axis=(0, 1))
        return colour

    @property
    def corners(self) -> Array:
        """The mat's corners: bottom-left, bottom-right, top-right, top-left."""
        return np.column_stack([_SQUARE * self.half, np.zeros(4)])

    def draw(self, camera: Camera) -> Image:
        from_top = np.array([[1, 0, -_ROOM_MM / 2], [0, 1, -_ROOM_MM / 2], [0, 0, 1]])
        return cv2.warpPerspective(
            self.top, camera.plane() @ from_top, camera.size, borderMode=cv2.BORDER_REPLICATE
        )

    def draw_console(self, canvas: Image, camera: Camera, raised: float = 0.0) -> None:
        """The centre panel, which rises when the table opens to take the tiles."""
        outline = _SQUARE * self.console_half
        fill(canvas, camera.project(np.column_stack([outline, np.zeros(4)])), (12, 12, 12))
        top = camera.project(np.column_stack([outline, np.full(4, 3 + raised)]))
        source = ((_SQUARE + 1) / 2 * _CONSOLE_PX).astype(np.float32)
        warp = cv2.getPerspectiveTransform(source, top.astype(np.float32))
        cv2.warpPerspective(
            self.console, warp, camera.size, canvas, borderMode=cv2.BORDER_TRANSPARENT
        )


@dataclass(frozen=True)
class Stick:
    place: Array
    angle: float
    colour: tuple[float, ...] = (235, 238, 240)
    dots: int = 1


def draw_stick(canvas: Image, camera: Camera, stick: Stick) -> None:
    def at(points: Array) -> Array:
        flat = points @ turn(stick.angle).T + stick.place
        return camera.project(np.column_stack([flat, np.full(len(flat), 6.0)]))

    fill(canvas, at(_SQUARE * (33, 4.3)), np.array(stick.colour) * 0.5)
    fill(canvas, at(_SQUARE * (32, 3.5)), stick.colour)
    scale = camera.px_per_mm(np.array([*stick.place, 0.0]))
    offsets = (np.arange(stick.dots) - (stick.dots - 1) / 2) * 5
    for dot in at(np.column_stack([offsets, np.zeros(stick.dots)])):
        disc(canvas, dot, 1.5 * scale, (30, 30, 190) if stick.dots % 2 else (30, 30, 30))


@dataclass(frozen=True)
class Chip:
    place: Array
    angle: float = 0.0
    colour: tuple[float, ...] = (235, 238, 240)


def draw_chip(canvas: Image, camera: Camera, chip: Chip) -> None:
    middle = np.array([*chip.place, 3.0])
    for radius, colour in ((15, chip.colour), (11, (225, 225, 225)), (8, chip.colour)):
        disc(canvas, camera.project(middle), radius * camera.px_per_mm(middle), colour)


@dataclass(frozen=True)
class Belonging:
    """Something flat that a player has put on the mat."""

    place: Array
    angle: float
    size: tuple[float, float]
    colour: tuple[float, ...]


def draw_belonging(canvas: Image, camera: Camera, thing: Belonging) -> None:
    for inset, light in ((0, 0.6), (3, 1.0)):
        flat = _SQUARE * (np.array(thing.size) - inset) / 2 @ turn(thing.angle).T + thing.place
        outline = camera.project(np.column_stack([flat, np.full(4, 9.0)]))
        fill(canvas, outline, np.array(thing.colour) * light)


def _mat_colour(rng: Generator) -> Array:
    if rng.random() < 0.2:
        return hsv(rng.uniform(0, 360), rng.uniform(0, 0.15), rng.uniform(0.4, 0.65))
    return hsv(rng.uniform(125, 220), rng.uniform(0.45, 0.95), rng.uniform(0.3, 0.65))


def _top(rng: Generator, half: float) -> Image:
    size, middle = (_ROOM_MM, _ROOM_MM), _ROOM_MM / 2
    top = np.zeros((*size, 3), np.uint8)
    top[:] = hsv(rng.uniform(0, 360), rng.uniform(0, 0.5), rng.uniform(0.1, 0.4))
    frame = hsv(rng.uniform(0, 50), rng.uniform(0, 0.4), rng.choice([0.15, 0.3, 0.75, 0.9]))
    mat = _mat_colour(rng)
    for reach, colour in ((_FRAME_MM, frame), (6, frame * 0.55), (0, mat)):
        fill(top, _SQUARE * (half + reach) + middle, colour)
    groove = mat * rng.choice([0.35, 0.6, 1.3])
    slot, lid = rng.uniform(225, 255), rng.uniform(120, 150)
    for seat in range(4):
        for outline in (
            [(-190, slot), (190, slot), (190, slot + 32), (-190, slot + 32), (-190, slot)],
            [(60, 60), (lid, lid), (-lid, lid)],
        ):
            points = np.array([seen_from(seat, *point) for point in outline])
            stroke(top, points + middle, groove, 1)
        _score_panel(top, rng, seat, half)
    grain = 0.03 * clouds(rng, size, 9) + rng.uniform(0.01, 0.04) * clouds(rng, size, 700)
    return cv2.convertScaleAbs(top * (1 + grain[..., None]))


def _score_panel(top: Image, rng: Generator, seat: int, half: float) -> None:
    panel = np.full((36, 170, 3), 18, np.uint8)
    scores = " ".join(str(score) for score in rng.integers(100, 400, 3))
    cv2.putText(panel, scores, (8, 26), cv2.FONT_HERSHEY_SIMPLEX, 0.75, (40, 50, 255), 2)
    panel = np.rot90(panel, seat)
    x, y = (seen_from(seat, 0, half + 48) + (_ROOM_MM - np.array(panel.shape[1::-1])) / 2).astype(
        int
    )
    top[y : y + panel.shape[0], x : x + panel.shape[1]] = panel


def _console(rng: Generator) -> Image:
    middle = _CONSOLE_PX / 2
    body = hsv(rng.uniform(0, 360), rng.uniform(0, 0.3), rng.choice([0.2, 0.3, 0.45, 0.8]))
    console = np.zeros((_CONSOLE_PX, _CONSOLE_PX, 3), np.uint8)
    console[:] = body
    fill(console, _SQUARE * middle * 0.76 + middle, any_colour(rng) * 0.35)
    metal, lamp = np.full(3, rng.uniform(60, 220)), any_colour(rng)
    for seat in range(4):
        spoke = np.array([(0, 0), seen_from(seat, 52, 52)]) + middle
        stroke(console, spoke, metal, rng.uniform(20, 24))
        disc(console, spoke[1], 8, lamp)
        disc(console, seen_from(seat, 0, 60) + middle, 6, any_colour(rng))
        tray = np.array([seen_from(seat, -46, 85), seen_from(seat, 46, 85)])
        stroke(console, tray + middle, body * 0.6, 10)
    disc(console, (middle, middle), 46, metal)
    disc(console, (middle, middle), 40, _mat_colour(rng) * 0.7)
    for place in rng.uniform(-22, 22, (2, 2)) + middle:
        spin = turn(rng.uniform(0, np.pi))
        fill(console, _SQUARE * rng.uniform(7, 10) @ spin + place, (235, 235, 235))
        for pip in rng.permutation(np.vstack([_SQUARE, (0, 0)]))[: rng.integers(1, 6)]:
            disc(console, pip * 4 @ spin + place, 1.5, (30, 30, rng.choice([30, 200])))
    return console
