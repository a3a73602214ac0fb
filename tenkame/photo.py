"""`tenkame read`."""

from pathlib import Path
from typing import Any

import hardware
from hardware import InputError
from tenkame.inputs import AnyPath, other_file, tile_reader
from vision import SightError, annotate_photo, read_tiles


def read_photo(
    photo: AnyPath, *, annotate: AnyPath | None = None, weights: AnyPath | None = None
) -> dict[str, Any]:
    """Find and name the tiles in a photo; the result is what `tenkame read --json` prints.

    Raises InputError, naming the file and the cause, when it cannot be done.
    """
    image = hardware.read_photo(Path(photo))
    try:
        reading = read_tiles(image, tile_reader(weights))
    except SightError as error:
        raise InputError(photo, str(error)) from error
    if annotate is not None:
        hardware.write_photo(other_file(annotate, photo), annotate_photo(image, reading))
    return {"source": str(photo), **reading.to_json()}
