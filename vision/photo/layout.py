"""Finds the tiles of a set laid out in a known order, including those that cannot be named yet."""

from collections.abc import Sequence

import cv2
import numpy as np

from models import Array, Face, Image, TileReader
from referee import BACK, FLOWER
from vision.photo.reader import find_boxes, named_all_ways, read_tiles
from vision.table.plan import TILE_LENGTH, TILE_WIDTH, SightError, transform

Place = tuple[int, int]  # Row and column, from 0.

_LEAST_ANCHORS = 12
_LEAST_LAYOUT_SCORE = 0.25
_MARGIN = 2  # Places of bare table round the layout.


def find_layout(
    image: Image, reader: TileReader, rows: Sequence[Sequence[str]]
) -> dict[Place, Face]:
    """The face at each place that has one, with its corners from the layout's top left.

    The faces that are already read fix the grid. Raises SightError if too few of them do.
    """
    to_grid, anchors = _fit_grid(read_tiles(image, reader).faces, rows)
    size = np.median([np.ptp(transform(to_grid, face.quad), axis=0) for _, face in anchors], axis=0)
    extent = np.array([max(map(len, rows)), len(rows)]) + 2 * _MARGIN
    boxes = []
    for zoom in (0.9, 1.2):
        x, y = zoom * np.array([TILE_WIDTH, TILE_LENGTH]) / np.maximum(size, 0.3)
        warp = np.array([[x, 0, x * _MARGIN], [0, y, y * _MARGIN], [0, 0, 1]]) @ to_grid
        boxes += find_boxes(image, reader, warp, (int(x * extent[0]), int(y * extent[1])))
    fitting = [
        (_from_top_left(quad, to_grid), score)
        for quad, score in sorted(boxes, key=lambda box: -box[1])
        if score > _LEAST_LAYOUT_SCORE
        and np.allclose(np.ptp(transform(to_grid, quad), axis=0), size, rtol=0.3)
    ]
    centres = transform(to_grid, np.reshape([quad.mean(axis=0) for quad, _ in fitting], (-1, 2)))
    chosen = {}
    for row, names in enumerate(rows):
        for column in range(len(names)):
            if len(near := np.flatnonzero(np.abs(centres - (column, row)).max(axis=1) < 0.48)):
                chosen[row, column] = fitting[near[0]]
    faces = named_all_ways(image, reader, list(chosen.values()))
    return {place: face for place, face in zip(chosen, faces, strict=True) if face.name != BACK}


def _fit_grid(
    faces: list[Face], rows: Sequence[Sequence[str]]
) -> tuple[Array, list[tuple[Place, Face]]]:
    """The homography from pixels to column and row, and the faces that agree with it."""
    pairs = [
        ((row, column), face)
        for row, names in enumerate(rows)
        for column, name in enumerate(names)
        for face in faces
        if face.name == name != FLOWER
    ]
    anchors = []
    if len(pairs) >= _LEAST_ANCHORS:
        pixels = np.array([face.centre for _, face in pairs])
        places = np.array([place[::-1] for place, _ in pairs], float)
        reach = 0.3 * float(np.median([face.size for _, face in pairs]))
        to_pixels, agree = cv2.findHomography(places, pixels, cv2.RANSAC, reach, maxIters=20_000)
        anchors = [pair for pair, agrees in zip(pairs, agree, strict=True) if agrees]
    if len(anchors) < _LEAST_ANCHORS or len({row for (row, _), _ in anchors}) < 2:
        raise SightError(
            "the tiles are not in the order shown; lay them face up in those rows, "
            "with the left ends in line",
            "tile-rows",
        )
    right, down = np.diff(transform(to_pixels, np.array([[0.0, 0], [1, 0], [1, 1]])), axis=0)
    if right[0] * down[1] < right[1] * down[0]:
        raise SightError("the rows are in reverse order, or the picture is mirrored", "mirrored")
    return np.linalg.inv(to_pixels), anchors


def _from_top_left(quad: Array, to_grid: Array) -> Array:
    return np.roll(quad, -int(transform(to_grid, quad).sum(axis=1).argmin()), axis=0)
