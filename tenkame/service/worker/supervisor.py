"""Keeps one table's worker running: one that crashes or hangs is replaced, with back-off."""

import logging
import os
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Thread
from typing import IO

from tenkame.service.children import launch
from tenkame.service.worker.messages import MESSAGE, Job, Message

_log = logging.getLogger(__name__)
_HUNG_S, _START_S = 10.0, 60.0  # Of silence. All tables start at once, on a small PC.
_BACK_OFF_S = (0.5, 30.0)
_HEALTHY_S = 60.0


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
                ending = f"could not be started ({error.strerror})"
            if self._stopping.is_set():
                return
            self.restarts += 1
            pause = _BACK_OFF_S[0] if time.monotonic() - began > _HEALTHY_S else pause
            _log.error("table %s: its worker %s; again in %g s", self.job.table, ending, pause)
            self._stopping.wait(pause)
            pause = min(2 * pause, _BACK_OFF_S[1])

    def _run_worker(self) -> str:
        with launch("worker.process", self.job.table, stderr=subprocess.PIPE) as worker:
            assert worker.stdin
            self._deadline = time.monotonic() + _START_S
            readers = [
                Thread(target=self._hear, args=[worker.stdout]),
                Thread(target=self._log_lines, args=[worker.stderr]),
            ]
            for reader in readers:
                reader.start()
            with suppress(BrokenPipeError):
                os.write(worker.stdin.fileno(), self.job.model_dump_json().encode() + b"\n")
            hung = False
            while worker.poll() is None and not hung and not self._stopping.wait(0.25):
                hung = time.monotonic() > self._deadline
            worker.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                worker.wait(0 if hung else 4)
            worker.kill()
            for reader in readers:
                reader.join()
            return "hung" if hung else f"ended with status {worker.wait()}"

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
