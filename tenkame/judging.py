"""`tenkame judge` and `tenkame export`, for videos and game records alike."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import referee
from hardware import InputError
from referee import MAX_RECORD_BYTES, Event, HandStart, Judgement, Record, RecordError, RuleBook
from referee.rules.rulebook_file import shipped_name
from tenkame.default_book import PARLOUR_BOOKS, book_for_record, hands_paid_differently
from tenkame.inputs import AnyPath, display_name, rule_book
from tenkame.mistakes import reproduce
from tenkame.standing import Number, Scores, Standing
from tenkame.video import Progress, fitting_book, watch_video
from vision import looks_like_log

_RECORD_SUFFIXES = (".mjlog", ".xml", ".json", ".jsonl", ".mjson", ".gz")


def judge(
    source: AnyPath,
    *,
    rules: AnyPath | None = None,
    standing: str | None = None,
    honba: Number | None = None,
    sticks: Number | None = None,
    scores: Scores | None = None,
    table_log: AnyPath | None = None,
    corners: Sequence[Sequence[float]] | None = None,
    annotate: AnyPath | None = None,
    observations: AnyPath | None = None,
    weights: AnyPath | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Judge a video or a game record; the result is what `tenkame judge --json` prints.

    With no `rules`, the book is yonma, unless the input shows that another shipped book fits it.
    `standing`, like "E1", is the round of a video's first hand, and `honba`, `sticks` and `scores`
    are as they stood before it. `corners` are the mat's four, as pixel (x, y) in any order.
    `observations` is where to write a video's observation log, which can later be judged in its
    place. `progress` is told the seconds done and the video's length, if known.
    Raises InputError, naming the file and the cause.
    """
    books, given = _books(rules), Standing.parse(standing, honba, sticks, scores)
    # Only a regular file can be a mistake file. Probing a pipe would use up its data.
    if case := Path(source).is_file() and reproduce(source):
        if table_log or corners or annotate or observations or given:
            raise InputError(source, "a mistake file holds its own rule book, signals and standing")
        report = case.corrected.to_json() | {"mistake": case.to_json()}
        notes = _notes(case.corrected, case.book, "its rule book")
        return {"source": display_name(source), **report, "notes": notes}
    if record := read_record_file(source):
        if table_log or corners or annotate or observations:
            cause = "a game record takes no table log, corners, annotation or observation log"
            raise InputError(source, cause)
        log = record.events
    else:
        log = watch_video(
            source,
            books[0],
            other_books=books[1:],
            table_log=table_log,
            corners=corners,
            annotate=annotate,
            observations=observations,
            weights=weights,
            progress=progress,
        )
    judgement, _, notes = _judged(log, rules, books, given, record)
    report = judgement.to_json(timed=not record)
    if record:
        for hand, stated in zip(report["hands"], record.stated, strict=True):
            hand["recorded_deltas"] = stated
        for game, first_hand in zip(report["games"], judgement.first_hands, strict=True):
            game["names"] = list(record.game_of(first_hand).names)
            game["sides"] = list(record.game_of(first_hand).sides or ()) or None
    else:
        # Without these notes, "No incidents" would claim more than was checked.
        if not judgement.hands:
            notes.append("no discard was seen")
        if table_log is None:
            notes.append("with no table log, a press that opens nothing goes unseen")
    return {"source": display_name(source), **report, "notes": notes}


def export(
    source: AnyPath,
    to: Literal["mjai", "tenhou6"],
    *,
    rules: AnyPath | None = None,
    standing: str | None = None,
    honba: Number | None = None,
    sticks: Number | None = None,
    scores: Scores | None = None,
    table_log: AnyPath | None = None,
    corners: Sequence[Sequence[float]] | None = None,
    weights: AnyPath | None = None,
    progress: Progress | None = None,
) -> tuple[str, list[str]]:
    """A video's or a record's hands in another format, and notes of what that could not hold."""
    writers = {"mjai": referee.to_mjai, "tenhou6": referee.to_tenhou6}
    if to not in writers:
        raise InputError(to, f"no such format; there are {', '.join(writers)}")
    books, given = _books(rules), Standing.parse(standing, honba, sticks, scores)
    if record := read_record_file(source):
        log = record.events
    else:
        log = watch_video(
            source,
            books[0],
            other_books=books[1:],
            table_log=table_log,
            corners=corners,
            weights=weights,
            progress=progress,
        )
    judgement, book, notes = _judged(log, rules, books, given, record)
    games = [record.game_of(hand) for hand in judgement.first_hands] if record else []
    try:
        text, lost = writers[to](
            judgement, book, [game.names for game in games], [game.sides for game in games]
        )
    except RecordError as error:
        raise InputError(source, str(error)) from error
    return text, notes + lost


def _books(rules: AnyPath | None) -> list[RuleBook]:
    """The book that was named, or else the two that a video may be judged under."""
    return [rule_book(name) for name in (PARLOUR_BOOKS if rules is None else [rules])]


def _judged(
    log: list[Event],
    rules: AnyPath | None,
    books: list[RuleBook],
    given: Standing | None,
    record: Record | None,
) -> tuple[Judgement, RuleBook, list[str]]:
    """The judgement, the book that it was made under, and notes for the reader."""
    notes = []
    if rules is None:
        name = book_for_record(record) if record else PARLOUR_BOOKS[fitting_book(log, books)]
        book = rule_book(name)
        if name != PARLOUR_BOOKS[0]:
            notes.append(f"the rule book is {name}, which fits this input; --rules names another")
    else:
        name, book = display_name(rules), books[0]
    if given and any(isinstance(event, HandStart) and event.bakaze for event in log):
        notes.append("the record says where the game stands, so the standing given is not used")
        given = None
    judgement = referee.judge(log, book, given.position(log, book) if given else None)
    notes += _notes(judgement, book, name)
    return judgement, book, notes + (_differences(record, judgement, name) if record else [])


def _notes(judgement: Judgement, book: RuleBook, book_name: str) -> list[str]:
    counts = {len(hand.start.seats) for hand in judgement.hands} - set(book.game.players)
    notes = [f"there are {n} players, which {book_name} is not meant for" for n in sorted(counts)]
    return notes + [f"hand {h.number}: {odd}" for h in judgement.hands for odd in h.oddities]


def _differences(record: Record, judgement: Judgement, book_name: str) -> list[str]:
    if not hands_paid_differently(record, judgement):
        return []
    note = f"scores are worked out under {book_name}, and differ from the record's own"
    if shipped_name(book_name) != record.rules:
        note += f"; it looks like a game under {record.rules}, so try --rules {record.rules}"
    return [note]


def read_record_file(source: AnyPath) -> Record | None:
    """Read a game record, or return None if the file is something else, such as a video."""
    path = Path(source)
    try:
        with path.open("rb") as file:
            data = file.read(MAX_RECORD_BYTES + 1)
        if looks_like_log(data[:4096]):
            return None
        if referee.looks_like_record(data[:4096]) or path.suffix.lower() in _RECORD_SUFFIXES:
            return referee.read_record(data)
    except OSError as error:
        raise InputError(source, error.strerror) from error
    except RecordError as error:
        raise InputError(source, str(error)) from error
    return None
