"""Results as tables for people."""

from collections import Counter
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from referee import CAUSES, Language, RuleBook, foul_name, foul_sentence, penalty_name

_SIDES = ("bottom", "right", "top", "left")
_ENDS = {"exhaustive": "drawn", "abort": "abortive draw", "chombo": "chombo", None: "not seen"}
_CALLS = ("chi", "pon", "daiminkan", "ankan", "kakan")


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
    hands = Table("hand", "from", "dealer", "discards", "calls", "end", "points", box=box.SIMPLE)
    for number, hand in enumerate(report["hands"]):
        counts, start = Counter(event["type"] for event in hand["events"]), hand["events"][0]
        filmed = "t" in start
        winners = ", ".join(_seat(win["seat"], filmed) for win in hand["result"]["wins"])
        hands.add_row(
            str(number),
            _clock(start["t"]) if filmed else f"{start['bakaze']}{start['kyoku']}-{start['honba']}",
            _seat(hand["dealer"], filmed),
            str(counts["dahai"]),
            str(sum(counts[call] for call in _CALLS)),
            f"won by {winners}"
            if winners
            else hand["result"]["reason"] or _ENDS[hand["result"]["kind"]],
            " ".join(f"{hand['deltas'][s]:+}" for s in hand["seats"])
            if hand["deltas"]
            else "unknown",
        )
    if hands.rows:
        console.print(hands)
    incidents = Table("time", "hand", "seat", "rule", "certainty", "penalty", box=box.SIMPLE)
    for incident in report["incidents"]:
        filmed = incident["t"] is not None
        incidents.add_row(
            _clock(incident["t"]) if filmed else "",
            str(incident["hand"]),
            _seat(incident["seat"], filmed),
            f"{incident['rule']}: {incident['cause']}"
            + " (mended)" * (incident["mended_at"] is not None),
            incident["certainty"],
            incident["penalty"],
        )
    console.print(incidents if incidents.rows else "No incidents.")
    for game in report["games"]:
        for place, seat in enumerate(game["ranking"] or (), 1):
            console.print(
                f"{place}. seat {seat}: {game['scores'][seat]:,} ({game['results'][seat]:+.1f})"
            )
    for start, end in report["blind"]:
        console.print(f"Blind from {_clock(start)} to {_clock(end)}: nothing was judged there.")
    for note in report["notes"]:
        console.print(f"Note: {note}.")


def show_score(report: dict[str, Any]) -> None:
    table = Table("yaku", "", "han", box=box.SIMPLE)
    for yaku in report["yaku"]:
        table.add_row(yaku["name"], yaku["japanese"], str(yaku["han"]))
    size = (
        f"{report['yakuman']} yakuman"
        if report["yakuman"]
        else f"{report['han']} han {report['fu']} fu"
    )
    console = _console()
    console.print(table, f"{size}: {report['total']:,} ({_payers(report['payments'])})")
    if report["chips"]:
        console.print(f"Chips: {report['chips']} ({_payers(report['chip_payments'])})")


def _payers(payments: dict[str, int]) -> str:
    return ", ".join(f"{payer} pays {amount:,}" for payer, amount in payments.items())


def show_fouls(book: RuleBook, language: Language) -> None:
    table = Table(box=box.SIMPLE, show_header=False)
    for rule, causes in CAUSES.items():
        for cause in causes:
            table.add_row(
                f"{foul_name(rule, language)}\n{rule}" * (cause == causes[0]),
                f"{foul_sentence(rule, cause, language)} ({cause})",
                penalty_name(book.foul(rule).penalty_for(cause), language),
            )
    _console().print(table)


def _console() -> Console:
    return Console(markup=False, highlight=False, emoji=False)  # File names are only text.


def _seat(seat: int | None, filmed: bool = True) -> str:
    return "unknown" if seat is None else f"{seat} {_SIDES[seat]}" if filmed else str(seat)


def _clock(t: float) -> str:
    minutes, tenths = divmod(round(t * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"
