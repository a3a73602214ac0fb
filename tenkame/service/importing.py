"""Puts a video or a game record in the archive."""

import math
import shutil
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from dashboard import IMPORTS, Archive, ImportedGame, Rules, Spell
from dashboard import Standing as Opening
from hardware import Frame, InputError, can_copy_file, record_file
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
from tenkame.default_book import PARLOUR_BOOKS, book_for_record
from tenkame.judging import read_record_file
from tenkame.service.data_folder import DataFolder
from tenkame.service.upkeep.retention import import_footage
from tenkame.service.worker.reporter import SightTeller
from tenkame.standing import Standing
from tenkame.video import Progress, fitting_book, watch_video
from vision import HandLog, Log, Watcher, write_log

_LEAST_FREE = 50e6
# The share of an import's time that is spent watching, by how the footage is then stored.
_WATCHING_IF_COPIED, _WATCHING_IF_ENCODED = 0.98, 0.55


def import_file(
    data: DataFolder,
    archive: Archive,
    path: Path,
    name: str,
    rules: Rules | None,
    *,
    other_rules: Sequence[Rules] = (),
    table_log: Path | None = None,
    corners: Sequence[Sequence[float]] | None = None,
    weights: Path | None = None,
    standing: Standing | None = None,
    progress: Progress = lambda done, total: None,
) -> list[int]:
    """Import a file and return the ids of its games. On InputError, nothing is stored.

    Its incidents' clips are only marked as wanted, and are cut later.

    If a video shows a number of players that `rules` is not for, the first of `other_rules` that
    is takes its place. With no `rules`, the book is chosen as `tenkame judge` chooses it.
    """
    if record := read_record_file(path):
        if table_log or corners or standing:
            raise InputError(path, "a game record takes no table log, corners or standing")
        rules = rules or data.rules(book_for_record(record))
        games = recorded_games(record, parse_rule_book(rules.text))
        return archive.imports.add(name, games, rules, None)
    choices = [rules, *other_rules] if rules else list(map(data.rules, PARLOUR_BOOKS))
    books = [parse_rule_book(choice.text) for choice in choices]
    sight, passes = SightTeller(IMPORTS, 0.0), _TwoPasses(path, progress)
    watchers: set[Watcher] = set()

    def note(frame: Frame, watcher: Watcher) -> None:
        watchers.add(watcher)
        sight.frame(frame.t, watcher.blind, watcher.corners)

    log = watch_video(
        path,
        books[0],
        other_books=books[1:],
        table_log=table_log,
        corners=corners,
        weights=weights,
        progress=passes.watching,
        each_frame=note,
    )
    rules = choices[fitting_book(log, books)]
    if not (filmed := _filmed_games(log, parse_rule_book(rules.text), standing)):
        raise InputError(path, "no discard was seen", "no-discard")
    seen = watchers.pop().log().hands
    filmed = [replace(game, observations=_observations(game, seen)) for game in filmed]
    footage = import_footage(archive.clock.now())
    try:
        record_file(path, data.footage(footage), _LEAST_FREE, passes.recording)
        for spell in sight.tell(time.time()):
            archive.spells.store(Spell(**spell.model_dump(), footage=footage))
        return archive.imports.add(name, filmed, rules, footage, passes.storing)
    finally:
        if not archive.imports.uses(footage):  # It failed, or had been stored before.
            shutil.rmtree(data.footage(footage), ignore_errors=True)
            archive.spells.forget(footage)


class _TwoPasses:
    """Reports watching a video and then storing it as one progress, in seconds of video."""

    def __init__(self, video: Path, progress: Progress) -> None:
        self._video, self._progress = video, progress
        self._watched = 0.0

    @cached_property
    def _watching_share(self) -> float:
        return _WATCHING_IF_COPIED if can_copy_file(self._video) else _WATCHING_IF_ENCODED

    def watching(self, t: float, total: float | None) -> None:
        self._watched = t
        self._progress(t * self._watching_share, total)

    def recording(self, t: float) -> None:
        share, total = self._watching_share, self._watched
        self._progress(share * total + (1 - share) * min(max(t, 0), total), total)

    def storing(self, _: float) -> None:
        self.recording(self._watched)


def _observations(game: ImportedGame, seen: Sequence[HandLog]) -> tuple[bytes, ...]:
    """The observation log of each hand, found by the time of the hand's middle event."""
    middles = (events[len(events) // 2].when.t for events in game.hands)
    logs = (min(seen, key=lambda log: max(log.start - t, t - log.now)) for t in middles)
    return tuple(write_log(Log(hands=(log,), blind=log.blind), compressed=True) for log in logs)


def import_upload(
    data: DataFolder,
    archive: Archive,
    path: Path,
    name: str,
    rules: str | None,
    tables_rules: Sequence[str],
    start: Opening | None,
    progress: Callable[[float | None], object],
) -> list[int]:
    """Import an upload; see `Shop.import_file`.

    `start` is ignored for a record, which has its own.

    With no `rules`, a record suggests its own, and a video gets those that most tables use.
    """
    if record := read_record_file(path):
        suggested = record.rules if record.rules in data.rule_books() else "tenhou"
        chosen = data.rules(rules or suggested)
        games = recorded_games(record, parse_rule_book(chosen.text))
        return archive.imports.add(name, games, chosen, None, progress)
    usual = [book for book, _ in Counter(tables_rules).most_common()]
    first, *others = map(data.rules, [rules] if rules else [*usual, *PARLOUR_BOOKS])
    standing = None
    if start and start.wind is not None and start.kyoku:
        standing = Standing(start.wind, start.kyoku, start.honba or 0, (start.pot or 0) // 1000)
    return import_file(
        data,
        archive,
        path,
        name,
        first,
        other_rules=others,
        standing=standing,
        progress=lambda done, total: progress(min(done / total, 1) if total else None),
    )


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
    """Split a video's hands into games.

    With no standing, they form one game with unknown scores.
    """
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
