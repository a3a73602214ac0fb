"""Reads and writes photos. We open the files ourselves, since OpenCV hides why one failed."""

import io
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import av
import cv2
import imagesize
import numpy as np
from numpy.typing import NDArray

from hardware.errors import InputError
from hardware.video.heif import Heif, is_heif

_MAX_MB = 200
_MAX_PIXELS, _MAX_SIDE = 250_000_000, 65_535  # The largest phones take 200 megapixels.
# Only an ordinary JPEG and a HEIC grid can be reduced while they are decoded. Any other photo is
# held at its full size first, at 3 to 7 bytes a pixel, so it has a lower limit.
_MAX_PIXELS_HELD = 65_000_000
_SEQUENTIAL_FRAMES, _START_OF_SCAN = (0xC0, 0xC1), 0xDA  # JPEG markers.
# A larger photo is decoded at a half, a quarter or an eighth of its width and height.
_WORKING_PIXELS, _WORKING_SIDE = 26_000_000, 16_384
_FLAGS = {
    1: cv2.IMREAD_COLOR,
    2: cv2.IMREAD_REDUCED_COLOR_2,
    4: cv2.IMREAD_REDUCED_COLOR_4,
    8: cv2.IMREAD_REDUCED_COLOR_8,
}
_JPEG = b"\xff\xd8\xff"
_SIGNATURES = (_JPEG, b"\x89PNG", b"GIF8", b"BM", b"II*\0", b"MM\0*")
_NOT_A_PICTURE = "not a picture, or cut off (JPEG, HEIC, PNG and WebP are read)"


@dataclass(frozen=True)
class Photo:
    image: NDArray[Any]  # In colour and upright.
    shrink: int  # How many times narrower the image is than the original.

    def in_original(self, points: list[list[float]]) -> list[list[float]]:
        """Points of the image, as pixels of the original."""
        # A reduced pixel's centre is the centre of the block that it replaces.
        half = (self.shrink - 1) / 2
        return [[round(value * self.shrink + half, 1) for value in point] for point in points]


def is_photo(head: bytes) -> bool:
    return head.startswith(_SIGNATURES) or head[8:12] == b"WEBP" or is_heif(head)


def open_photo(path: Path) -> Photo:
    try:
        with path.open("rb") as file:
            data = b"".join(islice(iter(lambda: file.read(1_000_000), b""), _MAX_MB + 1))
    except OSError as error:
        raise InputError(path, error.strerror) from error
    return decode_photo(data, path)


def read_photo(path: Path) -> NDArray[Any]:
    """A photo's image without its scale, for callers that report no coordinates."""
    return open_photo(path).image


def decode_photo(data: bytes, name: object) -> Photo:
    """Raises InputError under `name`. The size is checked before any pixel is decoded."""
    if not data:
        raise InputError(name, "the file is empty", "empty")
    if not is_photo(data):
        raise InputError(name, _NOT_A_PICTURE, "not-a-picture")
    if len(data) > _MAX_MB * 1_000_000:
        raise InputError(name, f"the photo is too large: the limit is {_MAX_MB} MB", "large-photo")
    try:
        heif = Heif(data) if is_heif(data) else None
        width, height = heif.size if heif else imagesize.get(io.BytesIO(data))
        shrink = _shrink_for(width, height, name)
        parts = heif.part_count if heif else 1
        if width * height / parts > _MAX_PIXELS_HELD and not _is_sequential_jpeg(data):
            raise InputError(
                name,
                f"the photo is too large at {width} x {height}: the limit for its format is "
                f"{_MAX_PIXELS_HELD // 10**6} megapixels; save it as a baseline JPEG",
                "large-for-format",
            )
        image = (
            heif.decode(shrink)
            if heif
            else cv2.imdecode(np.frombuffer(data, np.uint8), _FLAGS[shrink])
        )
    except InputError:
        raise
    except (ValueError, av.FFmpegError, cv2.error) as error:
        raise InputError(name, _NOT_A_PICTURE, "not-a-picture") from error
    if image is None or image.size == 0:
        raise InputError(name, _NOT_A_PICTURE, "not-a-picture")
    return Photo(image, shrink)


def _is_sequential_jpeg(data: bytes) -> bool:
    """Whether it is a JPEG that can be decoded row by row, which a progressive one cannot."""
    at = 2 if data.startswith(_JPEG) else len(data)
    while at + 4 <= len(data) and (marker := data[at + 1]) != _START_OF_SCAN:
        if marker in _SEQUENTIAL_FRAMES:
            return True
        at += 1 if marker == 0xFF else 2 + int.from_bytes(data[at + 2 : at + 4])  # 0xFF is padding.
    return False


def _shrink_for(width: int, height: int, name: object) -> int:
    if min(width, height) < 1:
        raise InputError(name, _NOT_A_PICTURE, "not-a-picture")
    pixels, side = width * height, max(width, height)
    if pixels > _MAX_PIXELS or side > _MAX_SIDE:
        limit = f"{_MAX_PIXELS // 10**6} megapixels, and {_MAX_SIDE:,} pixels a side"
        raise InputError(
            name,
            f"the photo is too large at {width} x {height}: the limit is {limit}",
            "large-photo",
        )
    return next(
        n for n in _FLAGS if pixels <= n * n * _WORKING_PIXELS and side <= n * _WORKING_SIDE
    )


def write_photo(path: Path, image: NDArray[Any]) -> None:
    # OpenCV crashes on a string that is not valid Unicode, such as a Shift_JIS file name.
    if not (path.suffix.isascii() and cv2.haveImageWriter(path.suffix)):
        raise InputError(path, "name a .jpg or .png file")
    try:
        path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())
    except OSError as error:
        raise InputError(path, f"cannot be written: {error.strerror}") from error
