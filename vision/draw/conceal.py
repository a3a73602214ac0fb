"""Pictures that staff may see while a hand is being played.

Nothing here depends on finding a tile, so a tile that is missed is still hidden.
"""

from functools import cache

import cv2
import numpy as np

from models import Array, Image
from vision.draw.mask import blank_view
from vision.table.plan import RIVER_REACH, TILE_WIDTH, Frame, Mat

_WALLS_REACH = 280.0  # Standing hands, drawn tiles and melds are further out than this.
_GRAIN_MM = 7.0  # A face is three grains by four.
_PALEST = 150  # Every face is at least this pale, inked or blank.
_MOVED = 22
_AROUND = np.ones((5, 5), np.uint8)
_PALE = ((0, 0, 70), (180, 95, 255))  # Hue, saturation and value: ivory too, and in shadow.
_WHOLE_PX, _WHOLE_GRAINS = 480, 90  # At least this wide, and this many grains high.


def plan_view(frame: Frame, corners: Array, half_mm: float, side: int) -> Image:
    """The mat from above with seat 0 at the bottom, with nothing hidden yet."""
    return Mat(corners).plan(frame, np.full(2, -half_mm), (side, side), 2 * half_mm / side)


def inner_view(frame: Frame, corners: Array, half_mm: float, side: int) -> Image:
    """As `plan_view`, but black where `conceal` will leave nothing, which is nearly half of it."""
    step = 2 * half_mm / side
    margin = max(int((half_mm - _WALLS_REACH - 4 * _GRAIN_MM) / step), 0)
    inner = plan_view(frame, corners, half_mm - margin * step, side - 2 * margin)
    return cv2.copyMakeBorder(inner, margin, margin, margin, margin, cv2.BORDER_CONSTANT)


def tile_width(corners: Array) -> float:
    """In the camera's pixels."""
    return Mat(corners).px_per_mm * TILE_WIDTH


def conceal(plan: Image, earlier: Image | None, half_mm: float) -> Image:
    """Blank the players' edges, and further in blur whatever might be a concealed face.

    That is anything pale among the walls, or that differs from an `earlier` plan, since a drawn
    tile is carried over the rivers. Rivers, backs and a coloured mat stay sharp.
    """
    side = len(plan)
    across = round(2 * half_mm / _GRAIN_MM)
    grains = (across, across)
    small = _grey(plan, grains)
    guarded = np.ones_like(small)
    if earlier is not None:
        moved = (cv2.absdiff(small, _grey(earlier, grains)) > _MOVED).view(np.uint8)
        guarded = cv2.dilate(moved, _AROUND) | (1 - _within(RIVER_REACH, half_mm, across))
    fine = cv2.resize(plan, (2 * across, 2 * across), interpolation=cv2.INTER_LINEAR)
    pale = cv2.inRange(cv2.cvtColor(fine, cv2.COLOR_BGR2HSV), *_PALE)
    near_pale = cv2.dilate(
        cv2.resize(pale, grains, interpolation=cv2.INTER_AREA), _AROUND[1:-1, 1:-1]
    )
    hidden = cv2.resize(guarded * (near_pale > 0) * np.uint8(255), (side, side))
    shown = cv2.copyTo(_coarse(small, (side, side)), hidden, plan.copy())
    return cv2.copyTo(shown, _within(_WALLS_REACH, half_mm, side), blank_view(side))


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
    # OpenCV averages whole squares of pixels many times faster than parts of them.
    fine = cv2.resize(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), (4 * size[0], 4 * size[1]))
    return cv2.resize(fine, size, interpolation=cv2.INTER_AREA)


def _coarse(grey: Image, size: tuple[int, int]) -> Image:
    return cv2.cvtColor(cv2.resize(np.minimum(grey, _PALEST), size), cv2.COLOR_GRAY2BGR)


@cache
def _within(reach: float, half_mm: float, side: int) -> Image:
    inside = np.abs(np.linspace(-half_mm, half_mm, side)) < reach
    return (inside[:, None] & inside).astype(np.uint8)
