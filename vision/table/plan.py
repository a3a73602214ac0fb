"""The table seen from straight above, in millimetres from the middle of the mat.

x runs towards seat 1 and y towards seat 0.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import cv2
import numpy as np

from models import Array, Image
from referee import CodedError

# Every mat is drawn 670 wide, which keeps tiles well inside the detector's range. The sizes of
# tiles below are the usual ones; a table's own are these times its `scale`.
MAT_HALF = 335.0
CONSOLE_HALF = 66.0
TILE_WIDTH, TILE_LENGTH = 21.0, 28.0
SAME_PLACE_MM = 12  # Two tiles cannot lie side by side this close.
THREE_ROWS_REACH = CONSOLE_HALF + 3 * TILE_LENGTH
RIVER_REACH = CONSOLE_HALF + 5 * TILE_LENGTH  # Four rows, and room to push them about.
WALL_REACH = 288.0  # Further out are the players' own tiles.
LEAST_TILE_PX = 14
_CORNERS = np.array([[-1, 1], [1, 1], [1, -1], [-1, -1]], np.float32) * MAT_HALF
_UNIT_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
# For each seat, the directions of its player's right hand and of the player.
SEAT_AXES = np.array([[[1, 0], [0, 1]], [[0, -1], [1, 0]], [[-1, 0], [0, -1]], [[0, 1], [-1, 0]]])


class SightError(CodedError):
    """The picture cannot be read; the message says why."""


def too_small(width: float) -> str:
    return (
        f"tiles are too small to read: about {width:.0f} px wide, and {LEAST_TILE_PX} are needed; "
        "move the camera closer or raise its resolution"
    )


class Frame(Protocol):
    t: float
    keyed_at: float  # The time of the latest key frame.

    @property
    def size(self) -> tuple[int, int]: ...

    def image(self) -> Image: ...

    def part(self, box: tuple[int, int, int, int], shrink: int = 1) -> Image: ...


def as_seen_by(seat: int, places: Array) -> Array:
    """Places as (to the player's right, towards the player)."""
    seen: Array = places @ SEAT_AXES[seat].T
    return seen


def side_of(place: Array | complex) -> int:
    """The seat whose edge is nearest to a place, which is a pair or x + iy."""
    x, y = (place.real, place.imag) if isinstance(place, complex) else place.tolist()
    towards = [y, x, -y, -x]
    return towards.index(max(towards))


def common_slant(axes: Array) -> complex:
    """The tiles' mean direction, with angles multiplied by four so that sideways tiles agree."""
    return complex(np.exp(4j * np.arctan2(axes[:, 1], axes[:, 0])).mean())


def span(a: Array, b: Array) -> float:
    return math.dist(a.tolist(), b.tolist())


def transform(homography: Array, points: Array) -> Array:
    flat = cv2.perspectiveTransform(np.asarray(points, float).reshape(1, -1, 2), homography)
    return flat.reshape(np.shape(points))


@dataclass(frozen=True)
class Mat:
    """Where the mat lies in the camera's picture."""

    corners: Array  # Pixels: bottom-left, bottom-right, top-right, top-left.

    @cached_property
    def to_pixels(self) -> Array:
        return cv2.getPerspectiveTransform(_CORNERS, self.corners.astype(np.float32))

    @cached_property
    def px_per_mm(self) -> float:
        return float(np.sqrt(cv2.contourArea(self.corners.astype(np.float32))) / (2 * MAT_HALF))

    def plan(
        self, frame: Frame, origin: Array, size: tuple[int, int], mm_per_px: float = 1
    ) -> Image:
        """The plan from `origin` on. What is outside the picture is black."""
        # Warping alone would alias a much finer picture.
        shrink = 2 ** int(math.log2(max(self.px_per_mm * mm_per_px / 1.1, 1)))
        outline = origin + _UNIT_SQUARE * size * mm_per_px
        part, (left, top) = part_around(frame, transform(self.to_pixels, outline), shrink)
        # Places count from the corner of a pixel, and OpenCV from its middle.
        x, y = origin + mm_per_px / 2
        to_table = np.array([[mm_per_px, 0, x], [0, mm_per_px, y], [0, 0, 1]])
        to_part = np.array([[1, 0, -left - shrink / 2], [0, 1, -top - shrink / 2], [0, 0, shrink]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpPerspective(part, to_part @ self.to_pixels @ to_table, size, flags=flags)


def part_around(frame: Frame, pixels: Array, shrink: int = 1) -> tuple[Image, tuple[int, int]]:
    """As much of a frame as holds these pixels, and where its top left corner is."""
    step = 2 * shrink  # Colour comes at half the resolution.
    (x0, y0), (x1, y1) = pixels.min(axis=0).tolist(), pixels.max(axis=0).tolist()
    width, height = frame.size
    left, top = (max(int(low // step) - 1, 0) * step for low in (x0, y0))
    right = min(int(x1 // step) + 2, width // step) * step
    bottom = min(int(y1 // step) + 2, height // step) * step
    if left >= right or top >= bottom:
        return np.zeros((1, 1, 3), np.uint8), (0, 0)
    return frame.part((left, top, right, bottom), shrink), (left, top)
