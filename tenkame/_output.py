"""Results as tables for people, and progress on stderr."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from tqdm import tqdm

_SIDES = ("bottom", "right", "top", "left")
_CALLS = ("chi", "pon", "daiminkan", "ankan", "kakan")


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float, float | None], None]]:
    """Nothing is shown for an input that is refused at once."""
    interval = 0.2 if sys.stderr.isatty() else 5
    shape = "{desc}: {n:.0f} of {total_fmt} s |{bar}| {remaining} left"
    with tqdm(
        desc=label, bar_format=shape, delay=max(interval, 1), mininterval=interval, leave=False
    ) as bar:

        def update(done: float, total: float | None) -> None:
            bar.total = None if total is None else max(round(total), int(done) + 1)
            bar.update(done - bar.n)

        yield update


def show_reading(report: dict[str, Any]) -> None:
    console = _console()
    counts = Counter(tile["tile"] for tile in report["tiles"])
    backs = counts.pop("back", 0)
    console.print(f"{report['source']}: {counts.total()} faces, {backs} backs", soft_wrap=True)
    console.print(" ".join(sorted(counts.elements(), key=lambda name: (name[1:2], name))))
    table = Table("river", "row", "tiles", "from the owner's left", box=box.SIMPLE)
    for seat, rows in report["rivers"].items():
        for number, row in enumerate(rows, 1):
            table.add_row(
                _seat(int(seat)) * (number == 1), str(number), str(len(row)), " ".join(row)
            )
    console.print(table if table.rows else "No rivers.")


def show_judgement(report: dict[str, Any]) -> None:
    console = _console()
    console.print(report["source"], soft_wrap=True)
    hands = Table("hand", "from", "players", "dealer", "discards", "calls", "end", box=box.SIMPLE)
    for number, hand in enumerate(report["hands"]):
        counts = Counter(event["type"] for event in hand["events"])
        winners = [_seat(event["actor"]) for event in hand["events"] if event["type"] == "hora"]
        hands.add_row(
            str(number),
            _clock(hand["events"][0]["t"]),
            str(len(hand["seats"])),
            _seat(hand["dealer"]),
            str(counts["dahai"]),
            str(sum(counts[call] for call in _CALLS)),
            f"won by {', '.join(winners)}"
            if winners
            else "drawn"
            if counts["ryukyoku"]
            else "not seen",
        )
    if hands.rows:
        console.print(hands)
    incidents = Table("time", "hand", "seat", "rule", "certainty", "penalty", box=box.SIMPLE)
    for incident in report["incidents"]:
        incidents.add_row(
            _clock(incident["t"]),
            str(incident["hand"]),
            _seat(incident["seat"]),
            incident["rule"] + (" (mended)" if incident["mended_at"] is not None else ""),
            incident["certainty"],
            incident["penalty"],
        )
    console.print(incidents if incidents.rows else "No incidents.")
    for start, end in report["blind"]:
        console.print(f"Blind from {_clock(start)} to {_clock(end)}: nothing was judged there.")
    for note in report["notes"]:
        console.print(f"Note: {note}.")


def _console() -> Console:
    return Console(markup=False, highlight=False, emoji=False)  # File names are only text.


def _seat(seat: int | None) -> str:
    return "unknown" if seat is None else f"{seat} {_SIDES[seat]}"


def _clock(t: float) -> str:
    minutes, tenths = divmod(round(t * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"
