"""The discards that staff renamed, as examples for `tenkame train --corrections`."""

from itertools import islice
from pathlib import Path

import numpy as np

from dashboard import Archive
from hardware import Footage, InputError, write_photo
from models import CLASSES, Image, TileReader
from referee import Discard
from tenkame.service.data_folder import DataFolder
from vision import crop_at

_LIES_FOR_S = 3.0  # After this long, the tile may have been called and another put in its place.


def export_corrections(data: DataFolder, archive: Archive, out: Path) -> tuple[int, int]:
    """Return how many corrections were written and how many exist.

    Some may have no footage left.
    """
    try:
        out.mkdir(parents=True, exist_ok=True)
        (out / "version").write_text("1\n", encoding="utf-8")
    except OSError as error:
        raise InputError(out, f"cannot be used as a folder: {error.strerror}") from error
    reader, written = TileReader(), 0
    corrections = [found for found in archive.hands.corrected() if found[2].pai in CLASSES]
    for number, hand, discard in corrections:
        footage, tile = archive.hands.get(hand).footage, discard.pai
        if footage and (crop := _crop(data, archive, reader, footage, discard)) is not None:
            (out / tile).mkdir(exist_ok=True)
            write_photo(out / tile / f"{number}.png", crop)
            written += 1
    return written, len(corrections)


def _crop(
    data: DataFolder, archive: Archive, reader: TileReader, footage: str, discard: Discard
) -> Image | None:
    start = discard.when.latest + 0.3
    spells = archive.spells.between(footage, start, start)
    if discard.place is None or not spells or spells[-1].corners is None:
        return None
    corners, place = np.array(spells[-1].corners, np.float32), np.array(discard.place)
    frames = islice(Footage(data.footage(footage)).frames(start, start + _LIES_FOR_S), 0, None, 4)
    crops = (crop_at(reader, frame, corners, place) for frame in frames)
    return next((crop for crop in crops if crop is not None), None)
