"""Puts a video or a game record in the archive."""

import math
import shutil
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from dashboard import IMPORTS, Archive, ImportedGame, Rules, Spell
from hardware import Frame, InputError, record_file
from referee import (
    FIRST_HAND,
    Event,
    GameStart,
    HandStart,
    Position,
    Record,
    RuleBook,
    judge,
    opening,
    parse_rule_book,
)
from tenkame.judging import read_record_file
from tenkame.service.data_folder import DataFolder
from tenkame.service.upkeep.retention import import_footage
from tenkame.service.worker.reporter import SightTeller
from tenkame.standing import Standing
from tenkame.video import Progress, watch_video
from vision import Watcher

_LEAST_FREE = 50e6


def import_file(
    data: DataFolder,
    archive: Archive,
    path: Path,
    name: str,
    rules: Rules,
    *,
    table_log: Path | None = None,
    corners: Sequence[Sequence[float]] | None = None,
    weights: Path | None = None,
    standing: Standing | None = None,
    progress: Progress | None = None,
) -> list[int]:
    """Return its games. Its clips are left wanted. Raises InputError, with nothing stored."""
    book = parse_rule_book(rules.text)
    if record := read_record_file(path):
        if table_log or corners or standing:
            raise InputError(path, "a game record takes no table log, corners or standing")
        return archive.imports.add(name, recorded_games(record, book), rules, None)
    sight = SightTeller(IMPORTS, 0.0)

    def note(frame: Frame, watcher: Watcher) -> None:
        sight.frame(frame.t, watcher.blind, watcher.corners)

    log = watch_video(
        path,
        book,
        table_log=table_log,
        corners=corners,
        weights=weights,
        progress=progress,
        each_frame=note,
    )
    if not (filmed := _filmed_games(log, book, standing)):
        raise InputError(path, "no discard was seen")
    footage, in_use = import_footage(archive.clock.now()), False
    try:
        record_file(path, data.footage(footage), _LEAST_FREE)
        for spell in sight.tell(math.inf, time.time()):
            archive.spells.store(Spell(**spell.model_dump(), footage=footage))
        games = archive.imports.add(name, filmed, rules, footage)
        in_use = archive.games.get(games[0]).hands[0].footage == footage  # Not if it came before.
        return games
    finally:
        if not in_use:
            shutil.rmtree(data.footage(footage), ignore_errors=True)
            archive.spells.forget(footage)


def recorded_games(record: Record, book: RuleBook) -> list[ImportedGame]:
    games, names = [], iter(game.names for game in record.games)
    begins = [event for event in record.events if isinstance(event, GameStart)]
    hands = _by_hand(record.events)
    for start, following in zip(begins, [*begins[1:], None], strict=True):
        a, b, c, d = next(names)
        end = following.when.t if following else math.inf
        if own := [hand for hand in hands if start.when.t <= hand[0].when.t < end]:
            assert isinstance(own[0][0], HandStart)
            game = opening(own[0][0], start, book)
            position = replace(game.position, scores=own[0][0].scores)
            games.append(ImportedGame(own, position, game.opened, start.winds, (a, b, c, d)))
    return games


def _filmed_games(
    log: list[Event], book: RuleBook, standing: Standing | None
) -> list[ImportedGame]:
    """With no standing, one game of which nothing is known."""
    hands = _by_hand(log)
    if not hands or standing is None:
        return [ImportedGame(hands, Position(), opened=False)] if hands else []
    start = replace(standing.position(log, book), dealer=None)
    firsts = judge(log, book, start).first_hands
    return [
        ImportedGame(hands[first:end], FIRST_HAND if first else start, opened=True)
        for first, end in zip(firsts, [*firsts[1:], None], strict=True)
    ]


def _by_hand(log: Sequence[Event]) -> list[list[Event]]:
    hands: list[list[Event]] = []
    for event in sorted(log, key=lambda event: event.when.t):
        if isinstance(event, HandStart):
            hands.append([event])
        elif hands and not isinstance(event, GameStart):
            hands[-1].append(event)
    return hands
