"""A decoded picture. To save time, only the part and size asked for is converted to colour."""

from fractions import Fraction
from functools import cache, cached_property
from typing import Any, TypeAlias

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from numpy.typing import NDArray

_Image: TypeAlias = NDArray[Any]
# What H.264 and MJPEG cameras send. Anything else is converted to the first of these.
_PLANAR = ("yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "yuvj444p")
# The weights of red and blue in luma, by FFmpeg's colour space number: BT.709 and BT.2020.
_SHARES = {1: (0.2126, 0.0722), 9: (0.2627, 0.0593), 10: (0.2627, 0.0593)}
_BT601_SHARES = (0.299, 0.114)
_MOST_STRETCH = 4  # A more extreme pixel aspect ratio is taken for a mistake, and ignored.


class Frame:
    """A picture as a player shows it: upright, and with square pixels.

    The frames of one stream share `converters`, as they are slow to set up. `aspect` is a stored
    pixel's width over its height; recorders save space with 2.
    """

    def __init__(
        self,
        picture: av.VideoFrame,
        t: float,
        converters: tuple[VideoReformatter, VideoReformatter],
        aspect: Fraction | None = None,
    ) -> None:
        self.t = t
        self.keyed_at = t  # The time of the latest key frame up to this one.
        self.picture, self._converters = picture, converters
        self._turns = round(picture.rotation / 90) % 4  # Phones store their picture sideways.
        self._stretched = _stretched(picture.width, picture.height, aspect)
        self._image: _Image | None = None

    @property
    def size(self) -> tuple[int, int]:
        width, height = self._stretched
        return (height, width) if self._turns % 2 else (width, height)

    def image(self) -> _Image:
        if self._image is None:
            colour = self._converters[0].reformat(self.picture, *self._stretched, "bgr24")
            self._image = self._upright(colour.to_ndarray())
        return self._image

    def part(self, box: tuple[int, int, int, int], shrink: int = 1) -> _Image:
        """The pixels within left, top, right and bottom, made `shrink` times smaller.

        The box lies inside the picture, and its sides are multiples of `shrink` long.
        """
        left, top, right, bottom = box
        width, height = self.size
        for _ in range(self._turns):
            left, top, right, bottom = height - bottom, left, height - top, right
            width, height = height, width
        size = ((right - left) // shrink, (bottom - top) // shrink)
        planes, to_bgr = self._planes
        channels = []
        for plane in planes:
            across, down = round(width / plane.shape[1]), round(height / plane.shape[0])
            part = plane[top // down : -(-bottom // down), left // across : -(-right // across)]
            channels.append(_resized(part, size))
        return self._upright(cv2.transform(cv2.merge(channels), to_bgr))

    @cached_property
    def _planes(self) -> tuple[list[_Image], _Image]:
        """The Y, U and V planes, as views of the decoder's memory, and the matrix to BGR."""
        frame = self.picture
        if frame.format.name not in _PLANAR or (frame.width, frame.height) != self._stretched:
            frame = self._converters[1].reformat(
                frame,
                *self._stretched,
                format=_PLANAR[0],
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
            )
        planes = [
            np.asarray(plane).reshape(plane.height, -1)[:, : plane.width] for plane in frame.planes
        ]
        full_range = frame.color_range == ColorRange.JPEG or "j" in frame.format.name
        return planes, _to_bgr(frame.colorspace, full_range)

    def _upright(self, image: _Image) -> _Image:
        return np.ascontiguousarray(np.rot90(image, self._turns) if self._turns else image)


def _stretched(width: int, height: int, aspect: Fraction | None) -> tuple[int, int]:
    """The size with square pixels. One side grows, so that no detail is lost."""
    if not aspect or aspect == 1 or not 1 / _MOST_STRETCH <= aspect <= _MOST_STRETCH:
        return width, height
    if aspect > 1:
        return 2 * round(width * aspect / 2), height
    return width, 2 * round(height / aspect / 2)


def _resized(plane: _Image, size: tuple[int, int]) -> _Image:
    # OpenCV halves a picture many times faster than it shrinks one by any other factor.
    while plane.shape[1] >= 2 * size[0] and plane.shape[0] >= 2 * size[1]:
        half = (plane.shape[1] // 2, plane.shape[0] // 2)
        plane = cv2.resize(plane[: 2 * half[1], : 2 * half[0]], half, interpolation=cv2.INTER_AREA)
    return plane if plane.shape[::-1] == size else cv2.resize(plane, size)


@cache
def _to_bgr(colorspace: int, full_range: bool) -> _Image:
    red, blue = _SHARES.get(colorspace, _BT601_SHARES)
    green = 1 - red - blue
    u, v = 2 * (1 - blue), 2 * (1 - red)
    matrix = np.array([[1, u, 0], [1, -u * blue / green, -v * red / green], [1, 0, v]])
    if not full_range:
        matrix *= (255 / 219, 255 / 224, 255 / 224)
    return np.column_stack([matrix, -matrix @ (0 if full_range else 16, 128, 128)])
