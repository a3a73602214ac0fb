"""The command that learns a shop's tiles."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hardware import InputError, open_photo
from tenkame.cli.options import Json, Weights
from tenkame.learning import LAYOUTS, learn_tiles

_ADVICE = """
Push the tiles together, face up, with the left ends in line, and take a picture from above.
m: characters, p: circles, s: bamboos, r: red; P F C: white, green, red; Pw: the marked white.
Leave a gap for a five, Pw or flower that the set does not have."""


class _Layout(StrEnum):
    YONMA = "yonma"
    SANMA = "sanma"


def learn(
    photo: Annotated[
        Path | None, Argument(help="One of each face, laid out as --show-layout prints.")
    ] = None,
    out: Annotated[Path, Option(help="The folder to write.", metavar="DIR")] = Path("tiles"),
    layout: Annotated[
        _Layout, Option(case_sensitive=False, help="sanma has no 2m to 8m.")
    ] = _Layout.YONMA,
    show_layout: Annotated[bool, Option("--show-layout", help="Print the order and stop.")] = False,
    as_json: Json = False,
    weights: Weights = None,
) -> None:
    """Learn a shop's own faces, flowers, red fives and marked white tile from one picture."""
    if show_layout:
        rows = LAYOUTS[layout]
        lines = (" ".join(f"{name:<3}" for name in row).rstrip() for row in rows)
        print(json.dumps({"rows": rows}) if as_json else "\n".join([*lines, _ADVICE]))
        return
    if photo is None:
        raise InputError("learn", "name a photo; --show-layout prints how to lay the tiles out")
    opened = open_photo(photo)
    report = learn_tiles(opened.image, out, layout.value, weights=weights, source=photo)
    for tile in report["tiles"]:
        tile["quad"] = opened.in_original(tile["quad"])
    if as_json:
        print(json.dumps(report))
        return
    print(f"{photo}: learnt {len(report['tiles'])} faces")
    for title, key in (("Misread until now", "new"), ("Not in the picture", "absent")):
        if report[key]:
            print(f"{title}: {' '.join(report[key])}")
    print(f"Use them with --weights {out}")
