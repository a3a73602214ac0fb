"""`tenkame judge` and `tenkame export`, for videos and game records alike."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import referee
from hardware import InputError
from referee import MAX_RECORD_BYTES, Judgement, Record, RecordError, RuleBook
from tenkame.inputs import AnyPath, display_name, rule_book
from tenkame.video import Progress, watch_video
from vision.observations import looks_like_log

_RECORD_SUFFIXES = (".mjlog", ".xml", ".json", ".jsonl", ".mjson", ".gz")


def judge(
    source: AnyPath,
    *,
    rules: AnyPath = "yonma",
    table_log: AnyPath | None = None,
    corners: Sequence[Sequence[float]] | None = None,
    annotate: AnyPath | None = None,
    observations: AnyPath | None = None,
    weights: AnyPath | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Judge a video or a game record; the result is what `tenkame judge --json` prints.

    `corners` are the mat's four, as pixel (x, y) in any order. `progress` is told the seconds
    done and the video's length, if known. `observations` is where to write a video's observation
    log, which can later be judged in its place. Raises InputError, naming the file and the cause.
    """
    book = rule_book(rules)
    if record := read_record_file(source):
        if table_log or corners or annotate or observations:
            cause = "a game record takes no table log, corners, annotation or observation log"
            raise InputError(source, cause)
        judgement = referee.judge(record.events, book)
        report = judgement.to_json(timed=False)
        for hand, stated in zip(report["hands"], record.stated, strict=True):
            hand["recorded_deltas"] = stated
        notes = []
    else:
        log = watch_video(
            source,
            book,
            table_log=table_log,
            corners=corners,
            annotate=annotate,
            observations=observations,
            weights=weights,
            progress=progress,
        )
        judgement = referee.judge(log, book)
        report = judgement.to_json()
        # A reader would otherwise take these for a clean bill.
        notes = ["no discard was seen"] * (not judgement.hands)
        notes += ["with no table log, a press that opens nothing goes unseen"] * (table_log is None)
    return {
        "source": display_name(source),
        **report,
        "notes": _notes(judgement, book, rules) + notes,
    }


def export(
    source: AnyPath,
    to: Literal["mjai", "tenhou6"],
    *,
    rules: AnyPath = "yonma",
    table_log: AnyPath | None = None,
    corners: Sequence[Sequence[float]] | None = None,
    weights: AnyPath | None = None,
    progress: Progress | None = None,
) -> tuple[str, list[str]]:
    """A video's or a record's hands in another format, and notes of what that could not hold."""
    writers = {"mjai": referee.to_mjai, "tenhou6": referee.to_tenhou6}
    if to not in writers:
        raise InputError(to, f"no such format; there are {', '.join(writers)}")
    book = rule_book(rules)
    if record := read_record_file(source):
        log = record.events
    else:
        log = watch_video(
            source, book, table_log=table_log, corners=corners, weights=weights, progress=progress
        )
    judgement = referee.judge(log, book)
    try:
        text, notes = writers[to](judgement, book)
    except RecordError as error:
        raise InputError(source, str(error)) from error
    if record and any(
        s and s != h.result.deltas for s, h in zip(record.stated, judgement.hands, strict=True)
    ):
        notes.append(f"scores are worked out under {rules}, and differ from the record's own")
    return text, _notes(judgement, book, rules) + notes


def read_record_file(source: AnyPath) -> Record | None:
    """None if the file is something else, which may be a video."""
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


def _notes(judgement: Judgement, book: RuleBook, rules: AnyPath) -> list[str]:
    counts = {len(hand.start.seats) for hand in judgement.hands} - set(book.game.players)
    notes = [
        f"there are {n} players, which {display_name(rules)} is not meant for"
        for n in sorted(counts)
    ]
    return notes + [f"hand {h.number}: {odd}" for h in judgement.hands for odd in h.oddities]
