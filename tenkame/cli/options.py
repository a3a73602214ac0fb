"""Options and helpers that several commands share."""

import os
import re
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from hardware import InputError
from referee.typed import plain_text

BAD_INPUT = 2

Json = Annotated[bool, Option("--json", help="Print one JSON object a line, one per input.")]
Data = Annotated[Path, Option(help="The folder of the shop's config and archive.", metavar="DIR")]
Weights = Annotated[
    Path | None, Option(help="A folder from `tenkame learn` or `train`.", metavar="DIR")
]
Rules = Annotated[str, Option(help="yonma, sanma, tenhou, or a TOML file.")]
FittingRules = Annotated[
    str | None,
    Option(
        help="yonma, sanma, tenhou, or a TOML file. "
        "Default: yonma, unless the input is a game of three or a record from Tenhou."
    ),
]
TableLog = Annotated[Path | None, Option(help="The table's signals, one JSON object a line.")]
Corners = Annotated[
    str | None, Option(help="The mat's four corners in pixels.", metavar="'X,Y X,Y X,Y X,Y'")
]
StandingText = Annotated[
    str | None,
    Option("--standing", help="The round of a video's first hand, like E1 or S3.", metavar="E1"),
]
Honba = Annotated[str | None, Option(help="That hand's counters. Default: none.", metavar="N")]
Sticks = Annotated[
    str | None, Option(help="Riichi sticks left from before it. Default: none.", metavar="N")
]
Scores = Annotated[
    str | None,
    Option(
        help="The players' points before it, from the picture's bottom side round by the right. "
        "Default: the rule book's start.",
        metavar="'N N N N'",
    ),
]


def points(text: str | None) -> list[list[float]] | None:
    """The (x, y) pairs in the text of --corners."""
    if text is None:
        return None
    numbers = [float(number) for number in re.findall(r"-?\d+(?:\.\d+)?", plain_text(text))]
    return [numbers[index : index + 2] for index in range(0, len(numbers), 2)]


def keep_files_private() -> None:
    """Make the files that this process creates readable by their owner only.

    Footage is stored unmasked, and a data folder made by hand is usually open to every user.
    """
    os.umask(0o077)


def complain(error: InputError) -> None:
    print(f"tenkame: {error}", file=sys.stderr)
