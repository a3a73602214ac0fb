"""Photo files, read as bytes so that a failure has its cause, which OpenCV's own calls hide."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from hardware.errors import InputError


def read_photo(path: Path) -> NDArray[Any]:
    """The picture in colour, turned upright as its EXIF tag says."""
    try:
        data = np.fromfile(path, np.uint8)
    except OSError as error:
        raise InputError(path, error.strerror) from error
    if data.size == 0:
        raise InputError(path, "the file is empty")
    image = cv2.imdecode(data, cv2.IMREAD_COLOR)
    if image is None:
        raise InputError(path, "not a picture, or cut off (JPEG, PNG and WebP are read)")
    return image


def write_photo(path: Path, image: NDArray[Any]) -> None:
    if not cv2.haveImageWriter(path.suffix):
        raise InputError(path, "name a .jpg or .png file")
    try:
        path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())
    except OSError as error:
        raise InputError(path, f"cannot be written: {error.strerror}") from error
