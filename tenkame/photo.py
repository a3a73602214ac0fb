"""`tenkame read`."""

from pathlib import Path
from typing import Any

import hardware
from hardware import InputError
from tenkame.inputs import AnyPath, display_name, other_file, rule_book, tile_reader
from vision import SightError, annotate_photo, read_tiles


def read_photo(
    photo: AnyPath,
    *,
    annotate: AnyPath | None = None,
    weights: AnyPath | None = None,
    rules: AnyPath | None = None,
) -> dict[str, Any]:
    """Find and name the tiles in a photo; the result is what `tenkame read --json` prints.

    With `rules`, only tiles of that rule book's set are named.
    Raises InputError, naming the file and the cause, when it cannot be done.
    """
    opened = hardware.open_photo(Path(photo))
    reader = tile_reader(weights)
    if rules is not None:
        book = rule_book(rules)
        reader = reader.only(book.tile_set(max(book.game.players)))
    try:
        reading = read_tiles(opened.image, reader)
    except SightError as error:
        raise InputError(photo, str(error)) from error
    if annotate is not None:
        hardware.write_photo(other_file(annotate, photo), annotate_photo(opened.image, reading))
    report: dict[str, Any] = {"source": display_name(photo), **reading.to_json()}
    for tile in report["tiles"]:
        tile["quad"] = opened.in_original(tile["quad"])
    return report
