"""Finds a tile again in a recorded frame, to learn from."""

import numpy as np

from models import Array, Image, TileReader, crop_face
from vision.table.plan import Frame, Mat, span

_SEARCH_HALF_MM = 64
_FOUND_WITHIN_MM = 9


def crop_at(reader: TileReader, frame: Frame, corners: Array, place: Array) -> Image | None:
    """The face that lies at a place on the mat, as the classifier sees it, if one shows."""
    plan = Mat(corners).plan(
        frame, place - _SEARCH_HALF_MM, (2 * _SEARCH_HALF_MM, 2 * _SEARCH_HALF_MM)
    )
    for face in reader.name(plan, reader.find(plan, 0.5)):
        if face.is_tile and span(face.centre, np.full(2, _SEARCH_HALF_MM)) < _FOUND_WITHIN_MM:
            return crop_face(plan, face.quad)
    return None
