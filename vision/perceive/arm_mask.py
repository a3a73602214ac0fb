"""Finds the arms in the foreground, which is everything that differs from the background."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from models import Image
from vision.table.cells import AT_EDGE, DEPTH

_ARM_CELLS = 55  # Less than this at the edge is a tile, or noise.
_PALM = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (13, 13))
_THREE_BY_THREE = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Arm:
    """One arm, or several that touch."""

    area: tuple[slice, slice]  # Its bounding box in cells, with a margin of one.
    mask: Image  # Within that area.

    @cached_property
    def depth(self) -> float:
        return float(DEPTH[self.area][self.mask].max())

    @cached_property
    def comes_from_edge(self) -> bool:
        return bool((AT_EDGE[self.area] & self.mask).any())


def find_arms(foreground: Image, trusted: Image) -> list[Arm]:
    """The arms in a foreground mask.

    `trusted` marks cells whose background is known to be no arm.
    """
    solid = cv2.morphologyEx(foreground.view(np.uint8), cv2.MORPH_CLOSE, _THREE_BY_THREE)
    solid = cv2.morphologyEx(solid, cv2.MORPH_OPEN, _THREE_BY_THREE)
    arms = []
    for outline in cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(outline)
        if width * height < _ARM_CELLS:
            continue
        left, top = max(x - 1, 0), max(y - 1, 0)
        area = np.s_[top : y + height + 1, left : x + width + 1]
        inside: Image = np.zeros_like(solid[area])
        cv2.drawContours(inside, [outline], 0, [1], cv2.FILLED, offset=(-left, -top))
        inside &= solid[area]
        arm = Arm(area, inside.view(bool))
        # A hand whose sleeve is lost against the mat is still thicker than any row of tiles.
        if np.count_nonzero(arm.mask) >= _ARM_CELLS and (
            arm.comes_from_edge
            or (cv2.erode(inside, _PALM).any() and trusted[area][arm.mask].mean() > 0.5)
        ):
            arms.append(arm)
    return arms
