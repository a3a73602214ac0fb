"""From one picture of each face, many crops of how it might look in play."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from models.arrays import Array, Image
from models.crops import box_corners, crop_face
from models.simulator.optics import degrade

_CUT_WIDTH, _LENGTH = 42, 56
_TOUCHING = 0.5  # The chance of a tile on each side, as in a river.


def cut_face(image: Image, quad: Array) -> Image:
    """The face alone, upright if its corners start at the top left."""
    zoom = int(np.clip(round(np.hypot(*(quad[3] - quad[0])) / _LENGTH), 1, 8))
    size = (_CUT_WIDTH * zoom, _LENGTH * zoom)
    target = np.array([[0, 0], [size[0], 0], size, [0, size[1]]], np.float32)
    warp = cv2.getPerspectiveTransform(quad.astype(np.float32) - 0.5, target - 0.5)
    face = cv2.warpPerspective(image, warp, size, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(face, (_CUT_WIDTH, _LENGTH), interpolation=cv2.INTER_AREA)


def variant(rng: Generator, face: Image, others: Sequence[Image]) -> Image:
    """A variant of an upright face, with other neighbours, another camera and a looser box."""
    mat = rng.uniform(0, 1, 3) * rng.uniform(40, 200)
    canvas = np.full((3 * _LENGTH, 3 * _CUT_WIDTH, 3), mat, np.uint8)
    for row, column in np.ndindex(3, 3):
        if (row, column) == (1, 1) or rng.random() < _TOUCHING:
            tile = face if (row, column) == (1, 1) else others[int(rng.integers(len(others)))]
            top, left = row * _LENGTH, column * _CUT_WIDTH
            canvas[top : top + _LENGTH, left : left + _CUT_WIDTH] = tile
    canvas = canvas[_LENGTH // 2 : -_LENGTH // 2, _CUT_WIDTH // 2 : -_CUT_WIDTH // 2]
    scale = rng.uniform(0.42, 1)
    canvas = degrade(rng, cv2.resize(canvas, None, None, scale, scale, cv2.INTER_AREA))
    sides = np.array(canvas.shape[1::-1]) / 2
    middle = sides + rng.normal(0, 0.04, 2) * sides[0]
    sides = sides * np.exp(rng.normal(0, 0.05) + rng.normal(0, 0.035, 2))
    return crop_face(canvas, box_corners(np.array([*middle, *sides, rng.normal(0, 0.06)])))
