"""Keeps one table's worker running: one that crashes or hangs is replaced, with back-off."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Thread
from typing import IO

from tenkame.service.children import Child, Priority
from tenkame.service.worker.messages import MESSAGE, Job, Message

_log = logging.getLogger(__name__)
_HUNG_S = 10.0  # A worker that is silent for this long has hung.
_FIRST_WORD_WITHIN_S = 60.0  # Longer, because all tables start at once on a small PC.
_STOPS_WITHIN_S = 4.0
_BACK_OFF_S = (0.5, 30.0)  # The first pause before a restart, and the longest.
_HEALTHY_S = 60.0  # After a worker that ran this long, the pause is the first again.


class Supervisor:
    def __init__(self, job: Job, receive: Callable[[Message], None]) -> None:
        self.job, self.restarts = job, 0
        self._receive = receive
        self._deadline = 0.0
        self._stopping = Event()
        self._thread = Thread(target=self._run, name=f"table {job.table}")
        self._thread.start()

    def ask_to_stop(self) -> None:
        self._stopping.set()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _run(self) -> None:
        pause = _BACK_OFF_S[0]
        while not self._stopping.is_set():
            began = time.monotonic()
            try:
                ending = self._run_worker()
            except OSError as error:
                ending = f"could not be started ({error.strerror or error})"
            if self._stopping.is_set():
                return
            self.restarts += 1
            pause = _BACK_OFF_S[0] if time.monotonic() - began > _HEALTHY_S else pause
            _log.error("table %s: its worker %s; again in %g s", self.job.table, ending, pause)
            self._stopping.wait(pause)
            pause = min(2 * pause, _BACK_OFF_S[1])

    def _run_worker(self) -> str:
        with Child(f"table {self.job.table}", Priority.TABLE, pipe_stderr=True) as worker:
            self._deadline = time.monotonic() + _FIRST_WORD_WITHIN_S
            readers = [
                Thread(target=self._hear, args=[worker.stdout]),
                Thread(target=self._log_lines, args=[worker.stderr]),
            ]
            for reader in readers:
                reader.start()
            with suppress(BrokenPipeError):
                worker.stdin.write(self.job.model_dump_json().encode() + b"\n")
            hung = False
            while not (hung or self._stopping.is_set() or worker.ends_within(0.25)):
                hung = time.monotonic() > self._deadline
            worker.stdin.close()
            worker.ends_within(0 if hung else _STOPS_WITHIN_S)
            worker.kill()
            for reader in readers:
                reader.join()
            return "hung" if hung else f"ended with status {worker.status()}"

    def _hear(self, lines: IO[bytes]) -> None:
        for line in lines:
            self._deadline = time.monotonic() + _HUNG_S
            try:
                self._receive(MESSAGE.validate_json(line))
            except ValueError:  # As when it was killed in the middle of a line.
                _log.warning("table %s: a message could not be read", self.job.table)

    def _log_lines(self, lines: IO[bytes]) -> None:
        for line in lines:
            _log.warning("table %s: %s", self.job.table, line.decode(errors="replace").rstrip())
