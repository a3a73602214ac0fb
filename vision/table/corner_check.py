"""Checks corners, whether given or found, against the mat that the camera sees.

Wrong corners would put the rivers in the wrong place, and the mask beside the players' tiles.
"""

import cv2
import numpy as np

from models import Image
from vision.table.mat_colour import Felt
from vision.table.plan import MAT_HALF, Frame, Mat

_STEP_MM, _SIDE = 3, 280
_PLAN_REACH_MM = _SIDE * _STEP_MM / 2
_CORNER = np.s_[: _SIDE // 2, : _SIDE // 2]  # The top left quarter of the plan.
_DEPTHS = MAT_HALF - _PLAN_REACH_MM + (np.arange(_SIDE // 2) + 0.5) * _STEP_MM  # Of its rows.
_QUARTER_DEPTH = np.minimum.outer(_DEPTHS, _DEPTHS)
_PLAN_DEPTH = np.pad(_QUARTER_DEPTH, (0, _SIDE // 2), mode="symmetric")
# A lens bends the sides, and nobody pins a corner exactly, so the line itself is not looked at.
_OUTSIDE = np.outer(_DEPTHS < -24, _DEPTHS > 20)
_JUST_INSIDE = np.outer((_DEPTHS > 10) & (_DEPTHS < 45), (_DEPTHS > 20) & (_DEPTHS < 200))
_EDGE = 0.09  # In log brightness over two steps. A frame of the mat's own colour gives more.
_NARROW_GAP = np.ones((4, 4), np.uint8)
_LEAST_PATCH = 150  # Pixels, well inside the corners, for a patch of bare mat to count.
_MOST_OUTSIDE, _LEAST_INSIDE = 0.04, 0.08


def fits_the_mat(frame: Frame, mat: Mat) -> bool:
    """Whether, on both sides of each corner, the mat comes up to the line and ends there."""
    plan = cv2.blur(mat.plan(frame, np.full(2, -_PLAN_REACH_MM), (_SIDE, _SIDE), _STEP_MM), (2, 2))
    shown = plan.any(axis=2)
    planes = np.array(cv2.split(plan), np.float32)
    bare = Felt(planes, shown & (_PLAN_DEPTH > 10)).shows_in(planes)
    light = np.log(plan + np.float32(20))
    steps = cv2.morphologyEx(light, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    smooth = bare & (steps.max(axis=2) < _EDGE)
    for turn in range(4):
        felt = _joined_to_the_middle(np.rot90(smooth, turn)[_CORNER])
        if max(felt[_OUTSIDE].mean(), felt[_OUTSIDE.T].mean()) > _MOST_OUTSIDE:
            return False
        seen, visible = (np.rot90(each, turn)[_CORNER] for each in (bare, shown))
        for band in (_JUST_INSIDE, _JUST_INSIDE.T):
            if seen[band].sum() < _LEAST_INSIDE * visible[band].sum():
                return False
    return True


def _joined_to_the_middle(smooth: Image) -> Image:
    """The smooth area joined to the middle.

    An edge separates it from a frame of the same colour.
    """
    wide = cv2.morphologyEx(smooth.astype(np.uint8), cv2.MORPH_OPEN, _NARROW_GAP)
    count, labels = cv2.connectedComponents(wide, connectivity=4)
    joined = np.bincount(labels[_QUARTER_DEPTH > 80], minlength=count) > _LEAST_PATCH
    joined[0] = False
    felt: Image = joined.take(np.asarray(labels, int))
    return felt
