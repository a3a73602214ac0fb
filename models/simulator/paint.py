"""Drawing primitives with sub-pixel coordinates."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from models.arrays import Array, Image

Colour = Array | Sequence[float]
_SHIFT = 4


def _fixed(points: Array) -> Array:
    fixed: Array = ((points - 0.5) * 2**_SHIFT).round().astype(np.int32)
    return fixed


def fill(canvas: Image, points: Array, colour: Colour) -> None:
    """Fill a convex outline."""
    cv2.fillConvexPoly(canvas, _fixed(points), np.asarray(colour).tolist(), cv2.LINE_8, _SHIFT)


def fill_each(canvas: Image, outlines: Array, colours: Array) -> None:
    """Fill convex outlines in order, each with its own colour."""
    for outline, colour in zip(_fixed(outlines), colours.reshape(-1, 3).tolist(), strict=True):
        cv2.fillConvexPoly(canvas, outline, colour, cv2.LINE_8, _SHIFT)


def stroke_each(
    canvas: Image, ends: Array, colour: Colour, widths: Array, smooth: bool = True
) -> None:
    """Draw straight lines with round ends, each with its own width."""
    ink, line = [float(c) for c in colour], cv2.LINE_AA if smooth else cv2.LINE_8
    for (start, end), width in zip(_fixed(ends).tolist(), widths.tolist(), strict=True):
        cv2.line(canvas, start, end, ink, max(1, round(width)), line, _SHIFT)


def stroke(canvas: Image, points: Array, colour: Colour, width: float) -> None:
    """Draw a line with round ends through the points."""
    ink, thickness = [float(c) for c in colour], max(1, round(width))
    cv2.polylines(canvas, [_fixed(points)], False, ink, thickness, cv2.LINE_AA, _SHIFT)


def disc(canvas: Image, centre: Array | tuple[float, float], radius: float, colour: Colour) -> None:
    stroke(canvas, np.array([centre, centre]), colour, 2 * radius)


def shade(canvas: Image, shadow: Image, softness: float, depth: float) -> None:
    """Darken the canvas under a 0-or-255 mask, whose edge is blurred by `softness` pixels."""
    x, y, width, height = cv2.boundingRect(shadow)
    if width == 0:
        return
    pad = int(2.5 * softness) + 1
    area = np.s_[max(y - pad, 0) : y + height + pad, max(x - pad, 0) : x + width + pad]
    box = 2 * int(softness) + 1
    soft = cv2.blur(cv2.blur(shadow[area], (box, box)), (box, box))
    light = cv2.convertScaleAbs(soft, alpha=-depth, beta=255)
    cv2.multiply(canvas[area], cv2.merge([light] * 3), canvas[area], scale=1 / 255)


def hsv(hue: float, saturation: float, value: float) -> Array:
    """A colour from a hue in degrees and two fractions."""
    pixel = np.array([[[hue % 360, saturation, value]]], np.float32)
    colour: Array = cv2.cvtColor(pixel, cv2.COLOR_HSV2BGR)[0, 0].astype(float) * 255
    return colour


def any_colour(rng: Generator) -> Array:
    return hsv(rng.uniform(0, 360), rng.uniform(0, 0.9), rng.uniform(0.1, 0.95))


def clouds(rng: Generator, size: tuple[int, int], cells: int) -> Image:
    """Smooth noise with a standard deviation of about one, and `cells` bumps across."""
    coarse = rng.standard_normal((cells, cells), np.float32)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)
