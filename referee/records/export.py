"""Writes judged hands as MJAI and as tenhou.net/6 JSON."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from referee.judge import Judgement
from referee.records.mjai_writer import mjai_lines
from referee.records.outline import Notes, outline_games
from referee.records.tenhou6_writer import tenhou6_document
from referee.rules.rulebook import RuleBook

Names = Sequence[Sequence[str]]  # For each game, the names of seats 0 to 3.
Sides = Sequence[tuple[int, ...] | None]  # For each game, as `RecordedGame.sides`.


def to_mjai(
    judgement: Judgement, rules: RuleBook, names: Names = (), sides: Sides = ()
) -> tuple[str, list[str]]:
    """The MJAI text, and notes on what it leaves out. Raises RecordError if there is no hand."""
    notes = Notes()
    games = outline_games(judgement, rules, names, sides, notes)
    return _json_lines(line for game in games for line in mjai_lines(game, notes)), list(notes)


def to_tenhou6(
    judgement: Judgement, rules: RuleBook, names: Names = (), sides: Sides = ()
) -> tuple[str, list[str]]:
    """As `to_mjai`. The format holds one game, so several are written one a line."""
    notes = Notes()
    games = outline_games(judgement, rules, names, sides, notes)
    if len(games) > 1:
        notes.add(f"there are {len(games)} games, one a line; a viewer takes one at a time")
    return _json_lines(tenhou6_document(game, notes) for game in games), list(notes)


def _json_lines(values: Iterable[dict[str, Any]]) -> str:
    return "".join(json.dumps(v, ensure_ascii=False, separators=(",", ":")) + "\n" for v in values)
