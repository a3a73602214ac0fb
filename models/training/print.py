"""Printed things that are not tiles: books and notices behind a table, and the marks on it."""

import cv2
import numpy as np
from numpy.random import Generator

from models.arrays import Array, Image
from models.simulator.artwork import FACE_PX
from models.simulator.paint import any_colour, clouds, disc, fill, hsv, stroke

_LETTERS = list("0123456789ABCEGHKMNORSTUabcdeghikmnorstu   ")


def printed_matter(rng: Generator, side: int) -> Image:
    """Strips of paper side by side, at any angle, with lines of writing along them."""
    large = round(side * 1.45)
    canvas = np.full((large, large, 3), any_colour(rng) * 0.5, np.uint8)
    top = -rng.uniform(0, 40)
    while top < large:
        depth = rng.uniform(22, 90) if rng.random() < 0.8 else rng.uniform(90, 300)
        pale = hsv(rng.uniform(0, 360), rng.uniform(0, 0.2), rng.uniform(0.55, 1))
        left, right = np.sort(rng.uniform(-0.6, 1.6, 2) * large) + np.array([-150, 150])
        sheet = _oblong(np.array([left, top]), right - left, depth)
        fill(canvas, sheet, pale if rng.random() < 0.75 else any_colour(rng))
        lines = int(rng.integers(1, 2 + int(depth / 28)))
        for line in range(lines):
            middle = top + depth * (line + 1) / (lines + 1)
            size = min(depth / (lines + 0.6) * rng.uniform(0.3, 1), 48)
            _write(rng, canvas, np.array([max(left, 0), middle]), min(right, large), size)
        top += depth + rng.exponential(2.5)
    turn = cv2.getRotationMatrix2D((large / 2, large / 2), rng.uniform(0, 360), 1)
    turn = turn - np.array([0, 0, (large - side) / 2])
    light = 1 + 0.08 * clouds(rng, (side, side), 5)[..., None]
    return cv2.convertScaleAbs(cv2.warpAffine(canvas, turn, (side, side)) * light)


def strange_flower(rng: Generator) -> Image:
    """A made-up flower tile's face, so that the network does not reject everything with writing."""
    face = np.full((FACE_PX[1] * 2, FACE_PX[0] * 2, 3), 255, np.uint8)
    for _ in range(rng.integers(4, 14)):
        colour = hsv(rng.choice([0, 0, 130, 130, 225, 40]), 0.85, rng.uniform(0.35, 0.8))
        place = rng.uniform((22, 50), (74, 108))
        if rng.random() < 0.4:
            disc(face, place, rng.uniform(3, 10), colour)
        else:
            stroke(face, place + rng.normal(0, 11, (3, 2)), colour, rng.uniform(2, 5))
    _glyph(rng, face, rng.uniform((30, 28), (66, 36)), rng.uniform(28, 46), _ink(rng))
    return cv2.resize(face, FACE_PX, interpolation=cv2.INTER_AREA)


def with_clutter(rng: Generator, image: Image) -> Image:
    """Add what real tables have beside their tiles: grooves, lamps, printed dice and lettering."""
    cluttered = image.copy()
    square = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]])
    for _ in range(rng.poisson(2)):
        place, size = rng.uniform(0, len(image), 2), rng.uniform(10, 28)
        pale = hsv(rng.uniform(0, 360), rng.uniform(0, 0.25), rng.uniform(0.6, 1))
        ink = rng.choice([(30, 30, 30), (40, 40, 210), tuple(any_colour(rng))])
        match rng.integers(4):
            case 0:
                shape = square * (size * rng.uniform(1, 8), size) + place + rng.normal(0, 3, (5, 2))
                stroke(
                    cluttered, shape, ink if rng.random() < 0.3 else (25, 25, 25), rng.uniform(1, 4)
                )
            case 1:
                for share in (1.1, 0.85, 0.6)[: rng.integers(2, 4)]:
                    disc(cluttered, place, size * share, pale if share == 0.85 else any_colour(rng))
            case 2:
                fill(cluttered, square[:4] * size * 1.5 + place, any_colour(rng) * 0.4)
                fill(cluttered, square[:4] * size * 0.8 + place, pale)
                for pip in rng.permutation(square[:4])[: rng.integers(1, 5)]:
                    disc(cluttered, pip * size * 0.4 + place, size * 0.17, ink)
            case _:
                fill(cluttered, square[:4] * (200, size * 1.5) + place, any_colour(rng) * 0.25)
                text = "".join(rng.choice(list("0123456789AMOSREX"), 7))
                corner = (place + np.array([-120, size])).astype(int).tolist()
                colour = (pale if rng.random() < 0.5 else ink).tolist()
                cv2.putText(cluttered, text, corner, 0, size / 12, colour, int(rng.integers(1, 4)))
    return cluttered


def _oblong(corner: Array, width: float, height: float) -> Array:
    corners: Array = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * (width, height) + corner
    return corners


def _ink(rng: Generator) -> Array:
    dark: Array = np.full(3, rng.uniform(10, 90))
    return (
        dark if rng.random() < 0.6 else hsv(rng.choice([0, 130, 220]), 0.8, rng.uniform(0.4, 0.8))
    )


def _write(rng: Generator, canvas: Image, place: Array, end: float, size: float) -> None:
    """Words from `place` to the right, some of them on labels of their own."""
    while place[0] < end:
        count, ink = int(rng.integers(1, 9)), _ink(rng)
        pitch = size * rng.uniform(1.02, 1.5)
        if rng.random() < 0.2:
            label = _oblong(place - 0.7 * size, pitch * (count - 1) + 1.4 * size, 1.4 * size)
            dark = rng.random() < 0.4
            fill(canvas, label, ink if dark else (235, 235, 235))
            ink = np.full(3, 235.0) if dark else ink
        if rng.random() < 0.25:
            text = "".join(rng.choice(_LETTERS, round(count * 1.4)))
            corner = (place + np.array([-0.5, 0.4]) * size).astype(int).tolist()
            cv2.putText(canvas, text, corner, 0, size / 28, ink.tolist(), 1 + int(size > 20))
        else:
            for index in range(count):
                _glyph(rng, canvas, place + np.array([index * pitch, 0]), size, ink)
        place = place + np.array([count * pitch + rng.exponential(size), 0])


def _glyph(rng: Generator, canvas: Image, middle: Array, size: float, ink: Array) -> None:
    """Level, upright and slanting strokes in a square, as a character has."""
    width = size * rng.uniform(0.025, 0.11)
    for _ in range(rng.integers(2, 11)):
        a, b = rng.uniform(-0.5, 0.1), rng.uniform(0.1, 0.5)
        at = rng.uniform(-0.45, 0.45)
        shapes = (
            [[a, at], [b, at]],
            [[a, at], [b, at], [b, at / 3]],
            rng.uniform(-0.5, 0.5, (2, 2)),
        )
        points = np.array(shapes[rng.choice(3, p=[0.55, 0.2, 0.25])])
        stroke(canvas, middle + size * points[:, :: rng.choice([-1, 1])], ink, width)
