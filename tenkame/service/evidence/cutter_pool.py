"""Has each clip cut in a process of its own: in spare time, or at once for someone who waits."""

import logging
import math
import time
from collections.abc import Callable, Hashable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Lock

from tenkame.service.children import Child, Priority
from tenkame.service.data_folder import DataFolder
from tenkame.service.status_board import Board
from tenkame.service.upkeep.chores import Chore
from tenkame.service.worker.messages import Cut

_log = logging.getLogger(__name__)
_CHECK_TASKS_EVERY_S, _LOOK_FOR_HURRIED_EVERY_S = 0.5, 0.15
_HURRIED_FOR_S = 60.0
_STARVED_S = 45.0  # A clip that spare time has not finished in this long gets a table's priority,
_CALM_FOR_S = 120.0  # unless a table has fallen behind within this time.
_RECOVERED_S = 2.0  # No clip goes before the tables until this long after one was last behind.
_LONGEST_URGENT_S = 15.0  # Cutting a longer clip before the tables would make them drop frames.
_CUTTER_HUNG_S = 300.0
_LONGEST_CUT_S = 1800.0
_RETRY_AFTER_S = 30.0


@dataclass(frozen=True)
class Task:
    key: Hashable
    table: str
    until: float  # It needs the table's recording up to this time.
    cut: Callable[[Path], Cut]  # The orders to cut it into this folder.
    take: Callable[[Path], None]  # Given that folder, which does not exist if there is no footage.
    only_if_hurried: bool = False


class Cutter:
    """Cuts one hurried clip and one other at a time. `tasks` lists them, the most pressing first.

    A process cannot raise its priority without privileges, so a clip that becomes more pressing is
    begun again in a new process. None opens the archive, whose lock it could hold while starved.
    """

    def __init__(self, data: DataFolder, tasks: Callable[[], Iterable[Task]], board: Board) -> None:
        self._data, self._tasks, self._board = data, tasks, board
        self._hurried_until: dict[Hashable, float] = {}
        self._retry_at: dict[Hashable, float] = {}
        self._under_way: set[Hashable] = set()
        self._starved: Hashable = None
        self._lock, self._stopping = Lock(), Event()
        self._hurried_chore = Chore(self._cut_hurried, _LOOK_FOR_HURRIED_EVERY_S)
        self._chores = [self._hurried_chore, Chore(self._cut, _CHECK_TASKS_EVERY_S)]

    def start(self) -> None:
        for chore in self._chores:
            chore.start()

    def stop(self) -> None:
        self._stopping.set()
        for chore in self._chores:
            chore.stop()

    def hurry(self, *keys: Hashable) -> None:
        with self._lock:
            self._hurried_until |= dict.fromkeys(keys, time.monotonic() + _HURRIED_FOR_S)
        self._hurried_chore.wake()

    def _is_hurried(self, key: Hashable) -> bool:
        return time.monotonic() < self._hurried_until.get(key, -math.inf)

    def _cut_hurried(self) -> bool:
        return self._cut(hurried=True)

    def _cut(self, hurried: bool = False) -> bool:
        """Return whether there was a clip to cut."""
        if (task := self._claim(hurried)) is None:
            return False
        # The task is released first, as a killed process may wait long for the spare time to die.
        with ExitStack() as stack:
            try:
                work = TemporaryDirectory(dir=self._data.scratch, ignore_cleanup_errors=True)
                cut = task.cut(Path(stack.enter_context(work), "files"))
                priority = self._priority(task, cut, hurried)
                child = stack.enter_context(Child("clip", priority))
                cut = cut.model_copy(update={"urgent": priority is Priority.URGENT})
                if _run(child, cut, lambda taken: self._goes_on(task, hurried, priority, taken)):
                    task.take(cut.folder)
            except Exception:
                _log.exception("a clip could not be cut, and will be tried again")
                with self._lock:
                    self._retry_at[task.key] = time.monotonic() + _RETRY_AFTER_S
            finally:
                with self._lock:
                    self._under_way.remove(task.key)
        return True

    def _claim(self, hurried: bool) -> Task | None:
        with self._lock:
            for times in (self._hurried_until, self._retry_at):
                for key in [key for key, until in times.items() if until < time.monotonic()]:
                    del times[key]
            if self._stopping.is_set() or (hurried and not self._hurried_until):
                return None
            for task in self._tasks():
                free = task.key not in self._under_way and task.key not in self._retry_at
                allowed = hurried or not task.only_if_hurried
                if free and allowed and self._is_hurried(task.key) == hurried:
                    self._under_way.add(task.key)
                    return task
        return None

    def _priority(self, task: Task, cut: Cut, hurried: bool) -> Priority:
        if not hurried:
            return Priority.TABLE if task.key == self._starved else Priority.SPARE_TIME
        is_short = cut.end - cut.start <= _LONGEST_URGENT_S
        can_spare = not self._board.lagged_within(_RECOVERED_S)
        return Priority.URGENT if is_short and can_spare else Priority.TABLE

    def _goes_on(self, task: Task, hurried: bool, priority: Priority, taken: float) -> bool:
        if priority is not Priority.SPARE_TIME:
            if taken > _CUTTER_HUNG_S:
                raise TimeoutError("its process hung")
        elif taken > _STARVED_S and not self._board.lagged_within(_CALM_FOR_S):
            self._starved = task.key
            return False
        return not self._stopping.is_set() and (hurried or not self._is_hurried(task.key))


def cut_now(cut: Cut, goes_on: Callable[[], bool]) -> bool:
    """Cut at a table's priority, for a caller who waits. Return False if it was called off."""
    with Child("clip", Priority.TABLE) as child:
        return _run(child, cut, lambda taken: goes_on() and taken < _LONGEST_CUT_S)


def _run(child: Child, cut: Cut, goes_on: Callable[[float], bool]) -> bool:
    """Return False if it was called off. `goes_on` is given the seconds taken so far."""
    began = time.monotonic()
    child.stdin.write(cut.model_dump_json().encode() + b"\n")
    while not child.ends_within(_LOOK_FOR_HURRIED_EVERY_S):
        if not goes_on(time.monotonic() - began):
            child.kill()
            return False
    if (answer := child.stdout.readline()) != b"\n":
        raise OSError(answer.decode().strip() or "its process ended")
    return True
