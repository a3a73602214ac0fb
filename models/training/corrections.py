"""Reads staff corrections: DIR/<tile name>/<id>.png as `crop_face` cuts them, and DIR/version."""

from pathlib import Path

import cv2
import numpy as np

from models.crops import CLASSES, CROP_PX
from models.training.errors import DataError
from models.training.examples import UNKNOWN_WAY_UP, Crop

_CORRECTIONS_VERSION = "1"
_CLASS_OF = {name.lower(): index for index, name in enumerate(CLASSES)}


def load_corrections(folder: Path) -> list[Crop]:
    """Raises DataError. A misread tile may also have been turned, so its way up is not taught."""
    if not (folder / "version").is_file():
        raise DataError(folder, "not a folder of exported corrections: it has no version file")
    version = (folder / "version").read_text(encoding="utf-8-sig", errors="replace").strip()
    if version != _CORRECTIONS_VERSION:
        raise DataError(
            folder, f"has version {version[:20]!r}, and only {_CORRECTIONS_VERSION} is read"
        )
    crops = []
    for path in sorted(folder.glob("[!.]*/[!.]*.[pP][nN][gG]")):
        if (index := _CLASS_OF.get(path.parent.name.lower())) is None:
            raise DataError(path.parent, "not the name of a tile, like 5m, 5mr, E or flower")
        data = np.fromfile(path, np.uint8)
        crop = cv2.imdecode(data, cv2.IMREAD_COLOR) if data.size else None
        if crop is None or crop.shape[:2] != (CROP_PX, CROP_PX):
            raise DataError(path, f"not a picture of {CROP_PX} by {CROP_PX} pixels")
        crops.append((crop, index, UNKNOWN_WAY_UP))
    if not crops:
        raise DataError(folder, "holds no corrections")
    return crops
