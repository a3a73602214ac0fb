"""Views of the table for staff: from above, and the camera's own with all faces made unreadable."""

import cv2
import numpy as np

from models import Array, Image
from vision.draw.mask import MASK_CELLS, SHOWN_REACH
from vision.table.plan import TILE_WIDTH, Frame, Mat

_SPARE_MM = 8  # Drawn beyond the mask's edge, so that rounding leaves no black line.
_PALEST = 150  # Greys are clipped here. Every face is paler, so inked and blank ones look alike.
_WHOLE_PX = 480  # The least width of the camera's whole view.
_WHOLE_GRAINS = 90  # Its detail is reduced to this many rows, too few to read a tile.


def plan_view(frame: Frame, corners: Array, half_mm: float, side: int) -> Image:
    """The mat from above with seat 0 at the bottom, with nothing hidden yet."""
    return Mat(corners).plan(frame, np.full(2, -half_mm), (side, side), 2 * half_mm / side)


def inner_view(frame: Frame, corners: Array, half_mm: float, side: int) -> Image:
    """As `plan_view`, but black where the mask will show nothing, which is nearly half of it."""
    step = 2 * half_mm / side
    margin = max(int((half_mm - SHOWN_REACH - _SPARE_MM) / step), 0)
    inner = plan_view(frame, corners, half_mm - margin * step, side - 2 * margin)
    return cv2.copyMakeBorder(inner, margin, margin, margin, margin, cv2.BORDER_CONSTANT)


def coarse_view(frame: Frame, corners: Array) -> Image:
    """The part of the plan that the mask shows, as `Mask.silhouettes` takes it."""
    return plan_view(frame, corners, SHOWN_REACH, MASK_CELLS)


def tile_width(corners: Array) -> float:
    """The width of a standard tile, in the camera's pixels."""
    return Mat(corners).px_per_mm * TILE_WIDTH


def conceal_whole(
    frame: Frame, corners: Array | None, concealed: Image | None, half_mm: float
) -> Image:
    """The camera's own view for setting it up: coarse and grey, with the concealed plan in it."""
    shrink = 2 ** int(np.log2(max(frame.size[0] / _WHOLE_PX, 1)))
    width, height = (side // shrink for side in frame.size)
    image = frame.part((0, 0, width * shrink, height * shrink), shrink)
    coarse = _coarse(
        _grey(image, (_WHOLE_GRAINS * width // height, _WHOLE_GRAINS)), (width, height)
    )
    if corners is None or concealed is None:
        return coarse
    scale = 2 * half_mm / len(concealed)
    to_table = np.array([[scale, 0, -half_mm], [0, scale, -half_mm], [0, 0, 1]])
    to_image = np.diag([1, 1, shrink]) @ Mat(corners).to_pixels @ to_table
    return cv2.warpPerspective(
        concealed, to_image, (width, height), coarse, borderMode=cv2.BORDER_TRANSPARENT
    )


def _grey(image: Image, size: tuple[int, int]) -> Image:
    # OpenCV shrinks by a whole factor many times faster than by a fraction.
    fine = cv2.resize(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), (4 * size[0], 4 * size[1]))
    return cv2.resize(fine, size, interpolation=cv2.INTER_AREA)


def _coarse(grey: Image, size: tuple[int, int]) -> Image:
    return cv2.cvtColor(cv2.resize(np.minimum(grey, _PALEST), size), cv2.COLOR_GRAY2BGR)
