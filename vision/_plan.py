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

# Mats are 65 to 70 cm. Taking them all as 67 leaves tiles well inside the detector's range.
MAT_HALF = 335.0
CONSOLE_HALF = 66.0
TILE_WIDTH, TILE_LENGTH = 21.0, 28.0
RIVER_REACH = CONSOLE_HALF + 5 * TILE_LENGTH  # Four rows, and room to push them about.
WALL_REACH = 288.0  # Further out are the players' own tiles.
LEAST_TILE_PX = 14
_CORNERS = np.array([[-1, 1], [1, 1], [1, -1], [-1, -1]], np.float32) * MAT_HALF
# For each seat, the directions of its player's right hand and of the player.
SEAT_AXES = np.array([[[1, 0], [0, 1]], [[0, -1], [1, 0]], [[-1, 0], [0, -1]], [[0, 1], [-1, 0]]])


class SightError(ValueError):
    """The picture cannot be read; the message says why."""


def too_small(width: float) -> str:
    return (
        f"tiles are too small to read: about {width:.0f} px wide, and {LEAST_TILE_PX} are needed; "
        "move the camera closer or raise its resolution"
    )


class Frame(Protocol):
    t: float

    @property
    def size(self) -> tuple[int, int]: ...

    def image(self) -> Image: ...

    def thumbnail(self, shrink: int) -> Image: ...


def as_seen_by(seat: int, places: Array) -> Array:
    """Places as (to the player's right, towards the player)."""
    seen: Array = places @ SEAT_AXES[seat].T
    return seen


def side_of(place: Array) -> int:
    return int(np.argmax(SEAT_AXES[:, 1] @ place))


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

    def rectify(
        self, image: Image, origin: Array, size: tuple[int, int], mm_per_px: float, shrink: int = 1
    ) -> Image:
        """The plan from `origin` on, out of a picture that was made `shrink` times smaller."""
        # Places count from the corner of a pixel, and OpenCV from its middle.
        x, y = origin + mm_per_px / 2
        to_table = np.array([[mm_per_px, 0, x], [0, mm_per_px, y], [0, 0, 1]])
        to_image = np.array([[1 / shrink, 0, -0.5], [0, 1 / shrink, -0.5], [0, 0, 1]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpPerspective(image, to_image @ self.to_pixels @ to_table, size, flags=flags)

    def plan(self, frame: Frame, origin: Array, size: tuple[int, int]) -> Image:
        """The plan from `origin` on, at one pixel a millimetre."""
        shrink = int(self.px_per_mm / 1.1)  # Warping alone would alias a much finer picture.
        if shrink < 2:
            return self.rectify(frame.image(), origin, size, 1)
        return self.rectify(frame.thumbnail(shrink), origin, size, 1, shrink)
