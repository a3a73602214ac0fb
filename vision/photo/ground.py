"""Tells tiles on a table from print in the room behind it, such as books and notices."""

import cv2
import numpy as np

from models import Array, Face, Image
from referee import BACK
from vision.table.mat import brightness_and_hue, common_colours
from vision.table.plan import span

_WORK_PX = 480
_SURE_NAME, _SURE_FOUND = 0.93, 0.5
_SURE_FOR_A_ROW = 2
_NEIGHBOUR = 1.6  # In lengths of a tile.
_SAME_GROUND = np.array([0.5, 0.035, 0.035])  # Log brightness, and colourfulness.
_AROUND = 1.7  # Times the size of a face.
_LEAST_GROUND = 0.12  # Of a group's surroundings.


def on_the_table(image: Image, faces: list[Face]) -> list[Face]:
    """Keep each group of faces that is sure, or lies on the same surface as the sure ones."""
    if not (sure := list(filter(_is_sure, faces))):
        return faces
    scale = min(1.0, _WORK_PX / max(image.shape))
    colours = brightness_and_hue(cv2.resize(image, None, None, scale, scale, cv2.INTER_AREA))
    taken = _covered(colours, faces, scale, 1.15)

    def around(group: list[Face]) -> Array:
        return colours[_covered(colours, group, scale, _AROUND) > taken]

    # Tiles' own tops and sides lie round their faces, and are as white as paper.
    body, beside = _commonest(colours[_covered(colours, sure, scale, 1) > 0]), around(sure)
    ground = _commonest(beside[~_alike(beside, body)])
    kept = set()
    for group in _groups(faces):
        near = around(group)
        on_ground = np.count_nonzero(_alike(near, ground)) >= _LEAST_GROUND * len(near)
        if on_ground or sum(map(_is_sure, group)) >= _SURE_FOR_A_ROW:
            kept |= set(map(id, group))
    return [face for face in faces if id(face) in kept]


def _is_sure(face: Face) -> bool:
    return (
        face.confidence > _SURE_NAME and face.found > _SURE_FOUND and face.name not in ("P", BACK)
    )


def _covered(picture: Image, faces: list[Face], scale: float, grown: float) -> Image:
    mask = np.zeros(picture.shape[:2], np.uint8)
    for face in faces:
        outline = (face.centre + (face.quad - face.centre) * grown) * scale
        cv2.fillConvexPoly(mask, outline.round().astype(np.int32), [1])
    return mask


def _alike(colours: Array, colour: Array) -> Array:
    alike: Array = (np.abs(colours - colour) < _SAME_GROUND).all(axis=-1)
    return alike


def _commonest(colours: Array) -> Array:
    found = common_colours(colours[:: len(colours) // 400 + 1], _SAME_GROUND)
    return next((colour for colour, _ in found), np.zeros(3))


def _groups(faces: list[Face]) -> list[list[Face]]:
    groups: list[list[Face]] = []
    for face in faces:
        joined = [group for group in groups if any(_beside(face, other) for other in group)]
        groups = [group for group in groups if all(group is not each for each in joined)]
        groups.append([face, *(other for group in joined for other in group)])
    return groups


def _beside(a: Face, b: Face) -> bool:
    return span(a.centre, b.centre) < _NEIGHBOUR * min(a.size, b.size)
