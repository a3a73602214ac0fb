"""Made-up designs for the one of bamboos, which every maker draws as a bird of its own."""

import cv2
import numpy as np
from numpy.random import Generator

from models.arrays import Array, Image
from models.simulator.artwork import FACE_PX
from models.simulator.paint import disc, fill, hsv, stroke

_DRAWING_WIDTH, _DRAWING_HEIGHT = (
    3 * FACE_PX[0],
    3 * FACE_PX[1],
)  # The drawing is averaged down to a face.
_BLANK_INK = np.full(3, 255.0)
_ALONG = np.linspace(0, 1, 12)[:, None]


def strange_bird(rng: Generator) -> Image:
    """Upright ink on white: a peacock, a phoenix, or a long-tailed bird seen from the side."""
    pen = _Pen(rng)
    (_peacock, _peacock, _phoenix, _long_tailed)[rng.integers(4)](pen)
    face = pen.face[:, :: rng.choice([-1, 1])]
    return cv2.resize(face, FACE_PX, interpolation=cv2.INTER_AREA)


class _Pen:
    """Draws the parts of a bird in one maker's inks and weight of line."""

    def __init__(self, rng: Generator) -> None:
        self.rng, self.face = rng, np.full((_DRAWING_HEIGHT, _DRAWING_WIDTH, 3), 255, np.uint8)
        self.width = rng.uniform(1.8, 5)
        self.red = hsv(rng.normal(2, 9), rng.uniform(0.6, 0.95), rng.uniform(0.4, 0.9))
        green = hsv(rng.uniform(115, 175), rng.uniform(0.4, 0.95), rng.uniform(0.15, 0.6))
        blue = hsv(rng.uniform(210, 245), rng.uniform(0.4, 0.9), rng.uniform(0.2, 0.7))
        black = np.full(3, rng.uniform(10, 60))
        gold = hsv(rng.uniform(25, 48), 0.8, rng.uniform(0.6, 0.9))
        inks = np.array([green, black, self.red, blue, gold])
        others = rng.choice(5, rng.integers(4), p=[0.3, 0.15, 0.35, 0.12, 0.08])
        self._inks = inks[[rng.integers(2), *others]]

    def ink(self) -> Array:
        ink: Array = self._inks[self.rng.integers(len(self._inks))]
        return ink

    def line(self, points: Array, ink: Array) -> None:
        stroke(self.face, points, ink, self.width)

    def eye(self, place: Array, radius: float, ink: Array, pupil: Array) -> None:
        disc(self.face, place, radius, ink)
        disc(self.face, place, radius * 0.68, _BLANK_INK)
        disc(self.face, place, radius * 0.34, pupil)

    def feather(self, root: Array, tip: Array, bend: float, girth: float, ink: Array) -> None:
        """A solid, outlined or barbed leaf shape, curved by the share `bend` of its length."""
        side = (tip - root)[::-1] * (1, -1)
        spine = root + (tip - root) * _ALONG + side * bend * 4 * _ALONG * (1 - _ALONG)
        half = side / (np.hypot(*side) + 1e-6) * girth * np.sin(np.pi * _ALONG**0.8)
        outline = np.vstack([spine + half, (spine - half)[::-1]])
        style = self.rng.random()
        cv2.fillPoly(
            self.face, [outline.astype(np.int32)], (ink if style < 0.3 else _BLANK_INK).tolist()
        )
        self.line(outline, ink)
        if style > 0.5 and girth > 5:
            for start, end in zip((spine - half)[1:-2:2], (spine + half)[2:-1:2], strict=True):
                self.line(np.array([start, end]), ink)
        elif girth > 3:
            self.line(spine[2:-2], _BLANK_INK if style < 0.3 else ink)

    def wing(self, root: Array, angle: float, length: float) -> None:
        ink, bend = self.ink(), self.rng.normal(0, 0.1)
        for each in angle + np.linspace(-1, 1, self.rng.integers(2, 7)) * self.rng.uniform(
            0.2, 0.6
        ):
            tip = root + _towards(each) * length * self.rng.uniform(0.75, 1)
            self.feather(root, tip, bend, self.rng.uniform(2, 8), ink)

    def head(self, neck: Array, place: Array) -> None:
        rng, ink = self.rng, self.ink()
        self.feather(neck, place, rng.normal(0, 0.2), rng.uniform(3, 7), ink)
        self.eye(place, rng.uniform(6, 12), ink, self.red)
        self.line(place + np.array([[-8, 0], [-rng.uniform(14, 24), rng.normal(3, 5)]]), self.red)
        for _ in range(rng.integers(4)):  # The crest.
            ray = _towards(rng.normal(0.5, 0.5))
            self.line(place + ray * np.array([[8], [rng.uniform(14, 26)]]), self.red)

    def legs(self, hip: Array, length: float) -> None:
        ink = self.red if self.rng.random() < 0.7 else self.ink()
        for side in (-1, 1):
            foot = hip + np.array([side * self.rng.uniform(5, 18), length])
            self.line(np.array([hip + np.array([side * 7, 0]), foot]), ink)
            for toe in (-8, 0, 8):
                self.line(np.array([foot, foot + np.array([toe, 5])]), ink)


def _towards(angle: float) -> Array:
    """The direction that is `angle` radians clockwise from straight up."""
    return np.array([np.sin(angle), -np.cos(angle)])


def _peacock(pen: _Pen) -> None:
    """From the front, under or inside a fan of eyed feathers."""
    rng = pen.rng
    radii = rng.uniform((34, 32), (66, 68))
    middle = np.array([rng.normal(_DRAWING_WIDTH / 2, 3), radii[1] + rng.uniform(6, 26)])
    ink, pupil = pen.ink(), pen.ink()
    if rng.random() < 0.55:
        rim = [middle + _towards(a) * radii * rng.uniform(0.8, 0.9) for a in np.arange(0, 6.2, 0.3)]
        fill(pen.face, np.array(rim), ink)
    inner, rays = rng.choice([0.2, 0.7]), rng.integers(14, 44)
    for angle in np.linspace(-1, 1, rays) * rng.uniform(1.5, 2.7):
        pen.line(middle + _towards(angle) * radii * [[inner], [rng.uniform(0.92, 1.05)]], ink)
    size = rng.uniform(5.5, 12)
    for ring in np.arange(rng.uniform(0, size), 0.82 * radii.min(), rng.uniform(1.8, 2.6) * size):
        for angle in np.linspace(-np.pi, np.pi, max(int(2.8 * ring / size), 1), endpoint=False):
            pen.eye(middle + _towards(angle) * ring * radii / radii.min(), size, ink, pupil)
    chest = np.array([rng.normal(_DRAWING_WIDTH / 2, 5), rng.uniform(112, 140)])
    lift = rng.uniform(1, 2.1)
    for side in (-1, 1):
        pen.wing(chest, side * lift + rng.normal(0, 0.15), rng.uniform(40, 68))
    pen.legs(chest + np.array([0, 16]), rng.uniform(12, 168 - chest[1]))
    down = np.array([rng.normal(0, 10), rng.uniform(16, 28)])
    pen.feather(chest - down, chest + down, rng.normal(0, 0.1), rng.uniform(8, 18), pen.ink())
    pen.head(chest, chest - rng.uniform((-4, 8), (36, 46)))


def _phoenix(pen: _Pen) -> None:
    """From the front, with long plumes that rise on both sides alike and fill the face."""
    rng = pen.rng
    root = np.array([_DRAWING_WIDTH / 2, rng.uniform(105, 150)])
    reach = np.array([rng.uniform(52, 68), root[1] - rng.uniform(8, 24)])
    bend, girth, eye = rng.normal(0, 0.12), rng.uniform(3, 12), rng.uniform(-4, 11)
    for angle in np.linspace(rng.uniform(0.9, 1.6), 0, rng.integers(3, 8)):
        ink, pupil = pen.ink(), pen.ink()
        for side in (-1, 1):
            tip = root + _towards(side * angle) * reach
            pen.feather(root, tip, side * bend * angle, girth, ink)
            if eye > 4:
                pen.eye(root + 0.85 * (tip - root), eye, ink, pupil)
    droop, length = rng.uniform(1.6, 2.5), rng.uniform(36, 62)
    for side in (-1, 1):
        pen.wing(root, side * droop, length)
    if rng.random() < 0.6:
        pen.legs(root + np.array([0, 14]), rng.uniform(10, 170 - root[1]))
    down = np.array([0, rng.uniform(15, 30)])
    pen.feather(root - down, root + down, 0, rng.uniform(8, 16), pen.ink())
    pen.head(root, root - rng.uniform((-3, 10), (14, 50)))


def _long_tailed(pen: _Pen) -> None:
    """From the side, flying or on a twig, with a tail that hangs down or sweeps over its back."""
    rng = pen.rng
    raised = rng.random() < 0.4
    chest = rng.uniform((42, 105), (70, 140)) if raised else rng.uniform((48, 48), (82, 85))
    rump = chest + rng.uniform((10, -6), (40, 16) if raised else (30, 40))
    aim = rng.uniform((55, 10), (120, 30)) if raised else rng.uniform((35, 160), (120, 184))
    bend, spread, eye = rng.normal(0, 0.16), rng.uniform(5, 50), rng.uniform(-8, 11)
    ink = pen.ink()
    for offset in np.linspace(-spread, spread, rng.integers(2, 7)):
        tip = np.clip(
            aim + np.array([offset, rng.normal(0, 8)]),
            10,
            (_DRAWING_WIDTH - 10, _DRAWING_HEIGHT - 8),
        )
        pen.feather(rump, tip, bend, rng.uniform(2, 11), ink if rng.random() < 0.6 else pen.ink())
        for share in (0.9, 0.62) if eye > 4 else ():
            pen.eye(rump + share * (tip - rump), eye, ink, pen.red)
    if raised or rng.random() < 0.6:
        pen.legs((chest + rump) / 2 + (0, 14), rng.uniform(14, 30))
    if not raised and rng.random() < 0.5:
        twig = rump[1] + 24 + np.array([-1, 1]) * rng.normal(0, 16)
        pen.line(np.column_stack([rng.uniform((10, 110), (34, 134)), twig]), pen.ink())
    for _ in range(rng.integers(1, 3)):
        pen.wing(chest, rng.choice([rng.uniform(0.3, 2.2), -rng.uniform(1.2, 2.2)]), 52)
    pen.feather(1.5 * chest - 0.5 * rump, rump, rng.normal(0, 0.1), rng.uniform(11, 20), pen.ink())
    pen.head(chest, chest - rng.uniform((-4, 18), (22, 36)))
