"""Gathers a hand into a mistake file, leaving out everything that names a person or the shop."""

from dataclasses import replace
from importlib.metadata import version

from dashboard.archive.database import Database
from dashboard.archive.game_log import edited_hands, read_log
from dashboard.archive.hand_rows import hand_row
from dashboard.archive.judging import case_of
from dashboard.archive.tellings import stored_telling
from referee import Judgement, Mistake, store_events
from referee.ledger.entries import Edit, Joined, Split


def gather_mistake(database: Database, hand: int, words: str) -> tuple[Mistake, dict[int, bytes]]:
    """The mistake file's content, and the observation log of each part of the hand that has one."""
    with database.reading() as db:
        row = hand_row(db, hand)
        log = read_log(db, row["game"])
        parts = {hand}
        for entry in reversed(log.in_force):
            if isinstance(entry, Split | Joined) and entry.into in parts:
                parts.add(entry.hand)
        case = case_of(db, log, edited_hands(db, log), log.hands.index(hand))[1]
        judged = case.as_decided()[0]
        edits = [entry for entry in log.in_force if isinstance(entry, Edit) and entry.hand in parts]
        parts |= {entry.into for entry in edits if isinstance(entry, Split | Joined)}
        (book,) = db.execute(
            "SELECT text FROM rule_books WHERE id = ?", [row["rule_book"]]
        ).fetchone()
        mistake = Mistake(
            tenkame=version("tenkame"),
            words=words,
            rule_book=book,
            start=replace(judged.position, provisional=False),
            hand=hand,
            told={part: store_events(stored_telling(db, part)) for part in sorted(parts)},
            corrections=[entry.model_copy(update={"who": "", "at": 0.0}) for entry in edits],
            decisions=store_events(case.staff_words()),
            shown=Judgement([judged]).to_json()["hands"][0],
        )
        query = "SELECT observations FROM logs WHERE hand = ? AND at_game_end IS NULL"
        found = {part: db.execute(query, [part]).fetchone() for part in parts}
        return mistake, {part: row[0] for part, row in found.items() if row and row[0]}
