"""Readings, scores and rule books as tables for people."""

from collections import Counter
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from referee import CAUSES, Language, RuleBook, foul_name, foul_sentence, penalty_name

_SIDES = ("bottom", "right", "top", "left")


def show_reading(report: dict[str, Any]) -> None:
    console = plain_console()
    counts = Counter(tile["tile"] for tile in report["tiles"])
    backs = counts.pop("back", 0)
    console.print(f"{report['source']}: {counts.total()} faces, {backs} backs", soft_wrap=True)
    console.print(" ".join(sorted(counts.elements(), key=lambda name: (name[1:2], name))))
    table = Table("river", "row", "tiles", "from the owner's left", box=box.SIMPLE)
    for seat, rows in report["rivers"].items():
        for number, row in enumerate(rows, 1):
            table.add_row(
                seat_label(int(seat)) * (number == 1), str(number), str(len(row)), " ".join(row)
            )
    console.print(table if table.rows else "No rivers.")


def show_score(report: dict[str, Any]) -> None:
    table = Table("yaku", "", "han", box=box.SIMPLE)
    for yaku in report["yaku"]:
        table.add_row(yaku["name"], yaku["japanese"], str(yaku["han"]))
    size = (
        f"{report['yakuman']} yakuman"
        if report["yakuman"]
        else f"{report['han']} han {report['fu']} fu"
    )
    console = plain_console()
    console.print(table, f"{size}: {report['total']:,} ({_payers(report['payments'])})")
    if report["chips"]:
        console.print(f"Chips: {report['chips']} ({_payers(report['chip_payments'])})")
    for note in report["notes"]:
        console.print(f"Check the tiles: {note}.")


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
    plain_console().print(table)


def plain_console() -> Console:
    # Rich must not read a file's or player's name as markup.
    return Console(markup=False, highlight=False, emoji=False)


def seat_label(seat: int | None, filmed: bool = True) -> str:
    return "unknown" if seat is None else f"{seat} {_SIDES[seat]}" if filmed else str(seat)
