"""The classifier's input crops and output classes, shared by training and inference."""

import cv2
import numpy as np

from models.arrays import Array, Image
from referee import BACK, FLOWER, KINDS, RED_FIVES, WILDCARD

NOT_A_TILE = "not-a-tile"
# Every shop marks its white tile in its own way, so it is only named once it has been learnt.
CLASSES = (*KINDS, *RED_FIVES, FLOWER, BACK, WILDCARD, NOT_A_TILE)
CROP_PX = 48
# The surroundings are what tells a white dragon from the side of a tile.
_CONTEXT = 1.3


def crop_face(image: Image, quad: Array) -> Image:
    """Cut out a parallelogram, with its first edge on top, as a square with some context."""
    across = (quad[1] - quad[0] + quad[2] - quad[3]) / 2
    down = (quad[3] - quad[0] + quad[2] - quad[1]) / 2
    longest = max(np.hypot(*across), np.hypot(*down)) * _CONTEXT
    # warpAffine only interpolates, so a large face is cut out large and then averaged down.
    size = CROP_PX * int(np.clip(round(longest / CROP_PX), 1, 6))
    axes = np.column_stack([across, down]) * _CONTEXT / size
    origin = quad.mean(axis=0) - 0.5 - axes @ np.full(2, (size - 1) / 2)
    crop = cv2.warpAffine(
        image,
        np.column_stack([axes, origin]),
        (size, size),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return cv2.resize(crop, (CROP_PX, CROP_PX), interpolation=cv2.INTER_AREA)


def box_corners(box: Array) -> Array:
    """The corners of (x, y, width, height, radians), clockwise in the picture."""
    x, y, width, height, angle = box
    across = np.array([np.cos(angle), np.sin(angle)]) * width / 2
    down = np.array([-np.sin(angle), np.cos(angle)]) * height / 2
    corners: Array = np.array([-across - down, across - down, across + down, down - across])
    corners += (x, y)
    return corners


def box_of(quad: Array) -> Array:
    """The oriented box that best stands for a face in perspective, first edge on top."""
    across = (quad[1] - quad[0] + quad[2] - quad[3]) / 2
    down = (quad[3] - quad[0] + quad[2] - quad[1]) / 2
    # The rotation nearest to the sheared axes, which favours the longer of them.
    angle = np.arctan2(across[1] - down[0], across[0] + down[1])
    cos, sin = np.cos(angle), np.sin(angle)
    width, height = across @ (cos, sin), down @ (-sin, cos)
    return np.array([*quad.mean(axis=0), width, height, angle])
