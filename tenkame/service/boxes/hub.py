"""The dashboard's PC, where boxes report. A box's table is known here as "box.table"."""

import json
import math
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from dashboard import ALERTS_FOR_S, Archive, WantedClip
from tenkame.service.boxes.broker import Broker, TooSoon
from tenkame.service.config import Config, checked_id
from tenkame.service.data_folder import DataFolder
from tenkame.service.evidence.clips import is_recorded
from tenkame.service.intake import store
from tenkame.service.status_board import Board
from tenkame.service.upkeep.chores import Chore
from tenkame.service.worker.messages import (
    Clip,
    ClipWanted,
    Message,
    Picture,
    Play,
    Ruled,
    Sight,
    Status,
)

LAMP_TOPIC = "tenkame/lamp"
_OFFLINE = json.dumps({"online": False, "alerts": 0, "blind": 0})
_ASK_AGAIN_S, _REPEAT_LAMP_S = 15.0, 10.0
_MOST_TABLES = 1000
_STATUS_WITHIN_S = 3.0
_SAME_DATE_S = 10.0  # A smaller difference between clocks may be only the message's delay.


def is_remote(table: str) -> bool:
    return "." in table


class Hub:
    def __init__(
        self, config: Callable[[], Config], data: DataFolder, archive: Archive, board: Board
    ) -> None:
        self._config, self._data, self._archive, self._board = config, data, archive, board
        settings = config().broker
        assert settings
        self.broker = Broker(settings, data.path, archive, self._hear)
        self.broker.last_words(LAMP_TOPIC, _OFFLINE)
        self._names = archive.relay.remote_tables()
        for table, name in self._names.items():
            silent = Status(table=table, t=0, name=name, cause="box-silent")
            board.hear(silent, table.partition(".")[0])
        # How many seconds each box's clock is behind ours. With no internet, clocks drift, and an
        # incident that seemed an hour old would raise no alert.
        self._behind: dict[str, float] = {}
        self._first_heard: dict[str, float] = {}
        self._asked_at: dict[int, float] = {}
        self._hurried: set[int] = set()
        self._lamp, self._lamp_at = "", -math.inf
        self._chore = Chore(self._relay, 0.5)

    def start(self) -> None:
        self.broker.start()
        self._chore.start()

    def stop(self) -> None:
        self._chore.stop()
        self.broker.announce(LAMP_TOPIC, _OFFLINE)
        self.broker.stop()

    def forget(self, table: str) -> None:
        """Remove a box's table from the dashboard. It returns if the box reports it again."""
        self._names.pop(table, None)
        self._archive.relay.set_remote_tables(self._names)
        self._board.remove(table)

    def hurry(self, incident: int) -> None:
        """Someone has opened this incident, so ask the box to cut its clip first."""
        stored = self._archive.incidents.get(incident)
        new = stored.clip_state in ("wanted", "masked") and incident not in self._hurried
        if new and is_remote(stored.table):
            self._hurried.add(incident)
            self._asked_at.pop(incident, None)

    def _ask_for_clips(self) -> None:
        entries = self._board.entries()
        for clip in self._archive.evidence.wanted():
            entry = entries.get(clip.table)
            if entry and entry.box and is_recorded(clip, entry.current.t):
                self._ask_for(clip)

    def _ask_for(self, clip: WantedClip) -> None:
        if time.monotonic() < self._asked_at.get(clip.incident, -math.inf) + _ASK_AGAIN_S:
            return
        self._asked_at[clip.incident] = time.monotonic()
        has_masked = self._archive.incidents.get(clip.incident).clip_state == "masked"
        wanted = ClipWanted(
            table=clip.table,
            incident=clip.incident,
            start=clip.start,
            end=clip.end,
            moments=clip.moments,
            open_until=clip.open_until,
            has_masked=has_masked,
            hurry=clip.incident in self._hurried,
        )
        self.broker.send(clip.table.partition(".")[0], wanted)

    def _hear(self, box: str, message: Message) -> None:
        message.table = table = f"{checked_id(box)}.{checked_id(message.table)}"
        match message:
            case Status() if table in self._names or len(self._names) < _MOST_TABLES:
                self._board.hear(message, box)
                behind = time.time() - message.date if message.date else 0
                self._behind[box] = behind if abs(behind) > _SAME_DATE_S else 0
                if self._names.get(table) != message.name:
                    self._archive.relay.set_remote_tables(self._names | {table: message.name})
                    self._names[table] = message.name
            case Picture():
                self._board.show(message)
            case Play():
                message.date += self._date_behind(box)
                store(self._archive, message)
            case Sight():
                message.at += self._date_behind(box)
                store(self._archive, message)
            case Clip():
                self._take(message)

    def _date_behind(self, box: str) -> float:
        """How far the box's clock is behind ours, which its status messages give.

        Raises TooSoon until the first status has come, so that a backlog is not stored with wrong
        dates. The wait is short, because a box with no tables sends no status.
        """
        first_heard = self._first_heard.setdefault(box, time.monotonic())
        if box not in self._behind and time.monotonic() < first_heard + _STATUS_WITHIN_S:
            raise TooSoon
        return self._behind.get(box, 0)

    def _take(self, clip: Clip) -> None:
        asked = clip.wanted
        still_wanted = self._archive.evidence.wanted()
        wanted = next((each for each in still_wanted if each.incident == asked.incident), None)
        if wanted is None or wanted.table != clip.table:
            return
        if clip.is_open and wanted.open_until is None:
            raise ValueError("a clip came unmasked before its hand was over")
        has_masked = self._archive.incidents.get(asked.incident).clip_state == "masked"
        if has_masked and not (clip.is_open or asked.has_masked):
            return  # A second answer to the request for the masked clip.
        self._asked_at.pop(asked.incident, None)
        self._hurried.discard(asked.incident)
        if clip.video is None:
            self._archive.evidence.give_up(asked.incident)
            return
        with TemporaryDirectory(dir=self._data.scratch) as work:
            (files := Path(work, "files")).mkdir()
            (files / "clip.mp4").write_bytes(clip.video)
            for index, still in enumerate(clip.key_frames):
                (files / f"{index}.jpg").write_bytes(still)
            cut = replace(
                wanted,
                start=asked.start,
                end=asked.end,
                moments=asked.moments,
                open_until=asked.open_until if clip.is_open else None,
            )
            self._archive.evidence.put(cut, files)

    def _relay(self) -> None:
        def message(table: str, incident: dict[str, Any]) -> bytes | None:
            ruled = Ruled(table=table, incident=incident)
            return ruled.model_dump_json().encode() if is_remote(table) else None

        self._archive.relay.queue_rulings(message)
        self._ask_for_clips()
        config = self._config()
        alerts = [] if config.silent else self._archive.tallies.alerts(time.time() - ALERTS_FOR_S)
        tables = {table.id: table.state for table in self._board.tables()}
        lamp = json.dumps(
            {
                "online": True,
                "alerts": sum(i.rule not in config.muted and i.table in tables for i in alerts),
                "blind": list(tables.values()).count("blind"),
            }
        )
        if not self.broker.connected:
            self._lamp = ""  # The broker says "offline" meanwhile, so it must be told again.
        elif lamp != self._lamp or time.monotonic() > self._lamp_at + _REPEAT_LAMP_S:
            self._lamp, self._lamp_at = lamp, time.monotonic()
            self.broker.announce(LAMP_TOPIC, lamp)
