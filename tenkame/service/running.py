"""Everything that runs in the background of `tenkame serve`."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from threading import RLock
from typing import Any

from dashboard import SAVE_EVERY_S, Archive, Rules, StoredIncident
from hardware import InputError
from tenkame.service.boxes.box import Box
from tenkame.service.boxes.hub import Hub, is_remote
from tenkame.service.config import Config, edit_config
from tenkame.service.data_folder import DataFolder
from tenkame.service.device_names import has_unstable_names, use_stable_names
from tenkame.service.evidence.clips import can_be_cut, own_task
from tenkame.service.evidence.cutter_pool import Cutter, Task
from tenkame.service.evidence.early_frames import EarlyFrames, task_key
from tenkame.service.evidence.erasing import erase_recording
from tenkame.service.evidence.hand_videos import HandVideos
from tenkame.service.intake import Intake, store
from tenkame.service.status_board import Board
from tenkame.service.upkeep.chores import Chore
from tenkame.service.upkeep.nightly import NightlyBackups
from tenkame.service.upkeep.retention import keep_up, recorded_until
from tenkame.service.worker.messages import Erase, Message, Picture, Play, Sight, Status
from tenkame.service.worker.supervisor import Supervisor

_log = logging.getLogger(__name__)
_UPKEEP_EVERY_S = 60.0
_EARLY_FRAME_WITHIN_S = 6.0  # Its moment may still be in the future when an incident is raised.


class Service:
    def __init__(self, data: DataFolder, config: Config, archive: Archive) -> None:
        self.data, self.config, self.archive = data, config, archive
        # The archive may be an older copy, and a time given out twice would mix two days' footage.
        archive.clock.skip_to(recorded_until(data))
        self.board = Board()
        self.supervisors: dict[str, Supervisor] = {}
        self._rules = data.rules_of_tables(config)
        # For each table, the time of its last report, and the cause to record for a gap after it.
        self._unwatched: dict[str, tuple[float, str]] = {}
        self._cutter = Cutter(data, self._clips_to_cut, self.board)
        self._early_frames = EarlyFrames(data, archive)
        self._changing = RLock()
        self._intake = Intake(self._keep)
        self.backups = NightlyBackups(data, archive, lambda: self.config, self.change_config)
        self.videos = HandVideos(data, archive)
        self._box: Box | None = None
        self.hub: Hub | None = None
        if config.broker and config.broker.box:
            self._box = Box(
                config.broker, data, archive, self.board, self._cutter, self.erase_footage
            )
        elif config.broker:
            self.hub = Hub(lambda: self.config, data, archive, self.board)

    @property
    def broker_connected(self) -> bool | None:
        end = self._box or self.hub
        return end.broker.connected if end else None

    @contextmanager
    def running(self) -> Iterator[None]:
        parts = (
            self._box or self.hub,
            self._intake,
            self._cutter,
            Chore(self._keep_up, _UPKEEP_EVERY_S, humble=True),
            self.backups,
        )
        with ExitStack() as stack:
            for part in filter(None, parts):
                part.start()
                stack.callback(part.stop)
            stack.callback(lambda: self._stop_workers(list(self.supervisors)))
            self._store_stable_names()
            self._follow_config()
            stack.enter_context(Chore(self._store_stable_names, _UPKEEP_EVERY_S))
            # Start this only now, or it would tell `tenkame doctor` that there are no tables.
            (ticks := Chore(self._tick, SAVE_EVERY_S)).start()
            stack.callback(ticks.stop)
            yield

    def change_config(self, edit: Callable[[Any], object]) -> None:
        """Edit the config, and restart the tables affected. On InputError, nothing has changed."""

        def edit_with_stable_names(document: Any) -> None:
            edit(document)
            use_stable_names(document)

        with self._changing:
            self.config = edit_config(
                self.data.path, edit_with_stable_names, self.data.rules_of_tables
            )
            self._rules = self.data.rules_of_tables(self.config)
            self._follow_config()

    def _store_stable_names(self) -> None:
        """Called at the start, and again each minute for a device that is plugged in later."""
        if has_unstable_names(self.config):
            try:
                self.change_config(lambda _: None)
            except InputError as error:
                _log.warning("a USB device's stable name cannot be stored: %s", error)

    def _follow_config(self) -> None:
        tables, clock = self.config.tables, self.archive.clock
        jobs = {
            table: self.data.job(self.config, table, clock.origin).model_copy(
                update={"rules": self._rules[table].text}
            )
            for table in tables
            if tables[table].watching
        }
        self._stop_workers(
            [t for t, running in self.supervisors.items() if running.job != jobs.get(t)]
        )
        for table in self.board.entries().keys() - tables.keys():
            if not is_remote(table):
                self.board.remove(table)
        for table, own in tables.items():
            if table in self.supervisors:
                continue
            told: dict[str, Any] = {"cause": "starting"} if own.watching else {"off": True}
            self.board.hear(Status(table=table, t=clock.now(), **told))
            if own.watching:
                self._unwatched[table] = (clock.now(), "starting")
                self.supervisors[table] = Supervisor(jobs[table], self._receive)
        for table, own in tables.items():
            self.board.name(table, own.name, own.chairs)

    def _stop_workers(self, tables: list[str]) -> None:
        for table in tables:
            self.supervisors[table].ask_to_stop()
        for table in tables:
            self.supervisors.pop(table).stop()

    def _receive(self, message: Message) -> None:
        match message:
            case Status():
                # A table whose hands cannot be stored must not be shown as recording.
                message.recording &= self._intake.keeps(message.table)
                self.board.hear(message)
            case Picture():
                self.board.show(message)
                if self._box:
                    self._box.forward(message)
            case Play():
                if rules := self._rules.get(message.table):
                    message.rules = (rules.name, rules.text)
                    self._intake.put(message)
            case Sight():
                self._note_no_worker(message.table, message.start)
                self._unwatched[message.table] = (message.end, "worker-down")
                self._intake.put(message)

    def _note_no_worker(self, table: str, until: float) -> None:
        since, cause = self._unwatched[table]
        if until > since + 0.5:
            at = self.archive.clock.date_of(since)
            self._intake.put(Sight(table=table, start=since, end=until, at=at, cause=cause))

    def _keep(self, message: Play | Sight) -> None:
        if self._box:
            self._box.forward(message)
        store(self.archive, message)

    def _tick(self) -> None:
        entries = self.board.entries().values()
        for entry in entries:
            entry.log_change()
        statuses = [entry.current for entry in entries]
        for status in statuses:
            if status.cause == "worker-down" and not is_remote(status.table):
                self._note_no_worker(status.table, self.archive.clock.now())
        self.data.leave_statuses(statuses)
        self.archive.clock.save()

    def _keep_up(self) -> None:
        keep_up(self.data, self.archive, self.config.keep)

    def _clips_to_cut(self) -> Iterator[Task]:
        for task in self._wanted_clips():
            if can_be_cut(self.archive, task):
                yield task
            elif self.archive.clock.now() > task.until:
                self._intake.store_held(task.table)

    def _wanted_clips(self) -> Iterator[Task]:
        if self._box:
            yield from self._box.tasks()
        for wanted in self.archive.evidence.wanted():
            if not is_remote(wanted.table):
                yield from self._early_frames.tasks(wanted)
                yield own_task(self.data, self.archive, wanted)

    def hurry_clip(self, incident: int) -> None:
        self._cutter.hurry(task_key(incident), incident)
        if self.hub:
            self.hub.hurry(incident)

    def early_key_frame(self, incident: StoredIncident, frame: int) -> bytes | None:
        """A box sends its key frames only with the clip."""
        if is_remote(incident.table) or incident.status == "withdrawn":
            return None
        self.hurry_clip(incident.id)
        moments = incident.key_frames
        return self._early_frames.wait_for(incident.id, moments, frame, _EARLY_FRAME_WITHIN_S)

    def erase_footage(self, table: str, footage: str, start: float, end: float) -> None:
        """Erase a stretch of footage.

        For a box's table, the order is repeated until the box confirms it.
        """
        if is_remote(table):
            order = Erase(table=table, start=start, end=end).model_dump_json().encode()
            self.archive.relay.queue(table, f"erase {table} {start} {end}", order)
            return
        erase_recording(self.data.footage(footage), start, end)
        self.videos.delete()

    def rules_of(self, table: str) -> Rules | None:
        return self._rules.get(table)
