"""Has clips cut in processes of their own: in spare time, or at once for someone who waits."""

import logging
import math
import os
import select
import subprocess
import time
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Lock

from tenkame.service.children import launch
from tenkame.service.data_folder import DataFolder
from tenkame.service.upkeep.chores import Chore
from tenkame.service.worker.messages import Cut

_log = logging.getLogger(__name__)
_LOOK_EVERY_S = 0.5
_HURRIED_FOR_S = 60.0
_STARVED_S = 45.0  # A clip that has had no spare time in this long is hurried.
_HUNG_S = 300.0
_LONGEST_WAIT_S = 1800.0
_AGAIN_S = 30.0
_LINGER_S = 10.0


@dataclass(frozen=True)
class Task:
    key: Hashable
    cut: Callable[[Path], Cut]  # Into this folder.
    take: Callable[[Path], None]  # The folder does not exist if there is no footage.


class Cutter:
    """`tasks` gives what is still to be cut, the most pressing first.

    While tables are `strained`, a clip that nobody waits for takes no time from them.
    A process cannot get its priority back without privileges, so there is one of each kind, for as
    long as it has work. Neither opens the archive, whose lock it could hold while it is starved.
    """

    def __init__(
        self, data: DataFolder, tasks: Callable[[], Iterable[Task]], strained: Callable[[], bool]
    ) -> None:
        self._data, self._tasks, self._strained = data, tasks, strained
        self._hurried: dict[Hashable, float] = {}  # These two hold until when.
        self._failed: dict[Hashable, float] = {}
        self._under_way: set[Hashable] = set()
        self._lock, self._stopping = Lock(), Event()
        self._processes = {hurried: _Process(idle=not hurried) for hurried in (False, True)}
        self._chores = [Chore(self._cut_hurried, _LOOK_EVERY_S), Chore(self._cut, _LOOK_EVERY_S)]

    def start(self) -> None:
        for chore in self._chores:
            chore.start()

    def stop(self) -> None:
        self._stopping.set()
        for chore in self._chores:
            chore.stop()
        for process in self._processes.values():
            process.close()

    def hurry(self, key: Hashable) -> None:
        with self._lock:
            self._hurried[key] = time.monotonic() + _HURRIED_FOR_S

    def is_hurried(self, key: Hashable) -> bool:
        return time.monotonic() < self._hurried.get(key, -math.inf)

    def _cut_hurried(self) -> bool:
        return self._cut(hurried=True)

    def _cut(self, hurried: bool = False) -> bool:
        process = self._processes[hurried]
        if (task := self._claim(hurried)) is None:
            process.rest()
            return False
        try:
            with TemporaryDirectory(dir=self._data.scratch, ignore_cleanup_errors=True) as work:
                files = Path(work, "files")
                if process.cut(task.cut(files), partial(self._goes_on, task.key, hurried)):
                    task.take(files)
        except Exception:
            _log.exception("a clip could not be cut, and will be tried again")
            with self._lock:
                self._failed[task.key] = time.monotonic() + _AGAIN_S
        finally:
            with self._lock:
                self._under_way.remove(task.key)
        return True

    def _claim(self, hurried: bool) -> Task | None:
        with self._lock:
            for marks in (self._hurried, self._failed):
                for key in [key for key, until in marks.items() if until < time.monotonic()]:
                    del marks[key]
            if self._stopping.is_set() or (hurried and not self._hurried):
                return None
            for task in self._tasks():
                free = task.key not in self._under_way and task.key not in self._failed
                if free and self.is_hurried(task.key) == hurried:
                    self._under_way.add(task.key)
                    return task
        return None

    def _goes_on(self, key: Hashable, hurried: bool, taken: float) -> bool:
        if hurried and taken > _HUNG_S:
            raise TimeoutError("its process hung")
        if not hurried and taken > _STARVED_S and not self._strained():
            self.hurry(key)
        return not self._stopping.is_set() and (hurried or not self.is_hurried(key))


def cut_now(cut: Cut, goes_on: Callable[[], bool]) -> bool:
    """In a process of its own, for a caller who waits. False if it was called off."""
    process = _Process(idle=False)
    try:
        return process.cut(cut, lambda taken: goes_on() and taken < _LONGEST_WAIT_S)
    finally:
        process.close()


class _Process:
    def __init__(self, *, idle: bool) -> None:
        self._idle = idle
        self._running: subprocess.Popen[bytes] | None = None
        self._killed: list[subprocess.Popen[bytes]] = []  # Even dying waits for spare time.
        self._used_at = 0.0

    def cut(self, cut: Cut, goes_on: Callable[[float], bool]) -> bool:
        """False if it was called off. `goes_on` is given the seconds that it has taken."""
        began, answer = time.monotonic(), None
        try:
            running = self._running = self._running or self._launch()
            assert running.stdin and running.stdout  # noqa: PT018
            running.stdin.write(cut.model_dump_json().encode() + b"\n")
            running.stdin.flush()
            while not select.select([running.stdout], [], [], _LOOK_EVERY_S / 2)[0]:
                if not goes_on(time.monotonic() - began):
                    return False
            answer = running.stdout.readline()
        finally:
            self._used_at = time.monotonic()
            if not answer:
                self.stop()
        if answer != b"\n":
            raise OSError(answer.decode().strip() or "its process ended")
        return True

    def _launch(self) -> subprocess.Popen[bytes]:
        running = launch("evidence.clip_cutting")
        if self._idle:
            try:
                os.sched_setscheduler(running.pid, os.SCHED_IDLE, os.sched_param(0))
            except OSError:  # Some sandboxes refuse it.
                os.setpriority(os.PRIO_PROCESS, running.pid, 19)
        return running

    def rest(self) -> None:
        """Its memory is given back when there has been nothing to do for a while."""
        if time.monotonic() > self._used_at + _LINGER_S:
            self.stop()

    def close(self) -> None:
        """Nothing is left behind when the service ends."""
        self.stop()
        for killed in self._killed:
            with suppress(subprocess.TimeoutExpired):
                killed.wait(_LINGER_S)

    def stop(self) -> None:
        running, self._running = self._running, None
        if running:
            running.kill()
            self._killed.append(running)
            for pipe in filter(None, (running.stdin, running.stdout)):
                with suppress(BrokenPipeError):
                    pipe.close()
        self._killed = [each for each in self._killed if each.poll() is None]
