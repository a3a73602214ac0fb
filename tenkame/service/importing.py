"""Puts a video or a game record in the archive."""

import math
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from dashboard import IMPORTS, Archive, Rules, Spell
from hardware import Frame, InputError, record_file
from referee import Event, GameStart, HandStart, parse_rule_book
from tenkame.judging import read_record_file
from tenkame.service.data_folder import DataFolder
from tenkame.service.upkeep.retention import import_footage
from tenkame.service.worker.reporter import SightTeller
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
    progress: Progress | None = None,
) -> list[int]:
    """Return its games. Its clips are left wanted. Raises InputError, with nothing stored."""
    if record := read_record_file(path):
        if table_log or corners:
            raise InputError(path, "a game record takes no table log or corners")
        return archive.games.add_import(name, _by_hand(record.events), rules, None)
    sight = SightTeller(IMPORTS, 0.0)

    def note(frame: Frame, watcher: Watcher) -> None:
        sight.frame(frame.t, watcher.blind, watcher.corners)

    log = watch_video(
        path,
        parse_rule_book(rules.text),
        table_log=table_log,
        corners=corners,
        weights=weights,
        progress=progress,
        each_frame=note,
    )
    if not (hands := _by_hand(log)):
        raise InputError(path, "no discard was seen")
    footage, in_use = import_footage(archive.clock.now()), False
    try:
        record_file(path, data.footage(footage), _LEAST_FREE)
        for spell in sight.tell(math.inf, time.time()):
            archive.spells.store(Spell(**spell.model_dump(), footage=footage))
        games = archive.games.add_import(name, hands, rules, footage)
        in_use = archive.games.get(games[0]).hands[0].footage == footage  # Not if it came before.
        return games
    finally:
        if not in_use:
            shutil.rmtree(data.footage(footage), ignore_errors=True)
            archive.spells.forget(footage)


def _by_hand(log: Sequence[Event]) -> list[list[Event]]:
    hands: list[list[Event]] = []
    begins: list[Event] = []
    for event in sorted(log, key=lambda event: event.when.t):
        if isinstance(event, GameStart):
            begins = [event]
        elif isinstance(event, HandStart):
            hands.append([*begins, event])
            begins = []
        elif hands:
            hands[-1].append(event)
    return hands
