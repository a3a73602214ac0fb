"""Starts the service's child processes, none of which can outlive it.

Each child holds the reading end of a pipe, its lifeline, and the service holds the writing end.
The kernel kills the child as soon as that end is closed, however the service ends. This works on a
child that is starved of CPU time or stuck in a driver, and so could not notice by itself.
"""

import atexit
import fcntl
import os
import select
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from enum import IntEnum
from threading import Lock
from typing import IO, Self

# With a process for each table, thread pools and malloc's many arenas only waste time and memory.
_ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}
_FORKED_WITHIN_S = 60.0  # The first request waits for the imports, perhaps on a PC that is booting.
_DIES_WITHIN_S = 10.0  # A process needs some CPU time even to die.


class Priority(IntEnum):
    """How much nicer than the service a child is. Staff wait for all that the service does."""

    URGENT = 0
    TABLE = 6
    SPARE_TIME = 19


class Child:
    """A process that runs one of the fork server's programs. Leaving its `with` block kills it.

    `name` is "table ID" or "clip". Raises OSError if it cannot be started.
    """

    def __init__(self, name: str, priority: Priority, *, pipe_stderr: bool = False) -> None:
        with ExitStack() as theirs, ExitStack() as ours:

            def pipe(our_mode: str) -> tuple[IO[bytes], int]:
                reading, writing = os.pipe()
                own, other = (reading, writing) if our_mode == "rb" else (writing, reading)
                theirs.callback(os.close, other)
                buffering = -1 if our_mode == "rb" else 0
                return ours.enter_context(os.fdopen(own, our_mode, buffering)), other

            self._status, status = pipe("rb")
            self._lifeline, lifeline = pipe("wb")
            self.stdin, stdin = pipe("wb")
            self.stdout, stdout = pipe("rb")
            self.stderr, stderr = pipe("rb")
            streams = [stdin, stdout, stderr] if pipe_stderr else [stdin, stdout]
            self.pid = _FORK_SERVER.fork(name, [status, lifeline, *streams])
            _kill_when_closed(lifeline, self.pid)
            _set_priority(self.pid, priority)
            self._pipes = ours.pop_all()

    def ends_within(self, seconds: float) -> bool:
        poll = select.poll()
        poll.register(self._status, select.POLLIN)
        return bool(poll.poll(1000 * seconds))

    def status(self) -> str:
        """Its exit status, once it has ended. That is unknown if the fork server ended first."""
        known = self.ends_within(_DIES_WITHIN_S) and os.read(self._status.fileno(), 16)
        return known.decode() if known else "unknown"

    def kill(self) -> None:
        self._lifeline.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self.ends_within(_DIES_WITHIN_S)
        self._pipes.close()


class _ForkServer:
    """The process that forks the children. It starts on first use, and again after it dies."""

    def __init__(self) -> None:
        self._lock, self._resources = Lock(), ExitStack()
        self._running: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        atexit.register(self._stop)

    def fork(self, name: str, pipes: list[int]) -> int:
        with self._lock:
            try:
                if self._running is None or self._running[0].poll() is not None:
                    self._stop()
                    self._running = self._start()
                requests = self._running[1]
                socket.send_fds(requests, [name.encode()], pipes)
                if not (pid := requests.recv(16)):
                    raise OSError(None, "the fork server ended")
            except OSError:
                self._stop()
                raise
            return int(pid)

    def _start(self) -> tuple[subprocess.Popen[bytes], socket.socket]:
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._resources.enter_context(ours).settimeout(_FORKED_WITHIN_S)
        lifeline, our_end = os.pipe()
        self._resources.callback(os.close, our_end)
        with theirs, os.fdopen(lifeline, "rb"):
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "tenkame.service.fork_server", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                env=os.environ | _ENVIRONMENT,
                pass_fds=[theirs.fileno(), lifeline],
                process_group=0,  # Ctrl+C is for the service, which then stops the others.
            )
            self._resources.enter_context(process)
            self._resources.callback(process.kill)
            _kill_when_closed(lifeline, process.pid)
        return process, ours

    def _stop(self) -> None:
        self._running = None
        self._resources.close()


_FORK_SERVER = _ForkServer()


def _kill_when_closed(read_end: int, group: int) -> None:
    """Have the kernel kill a process group as soon as the pipe's other end is closed."""
    fcntl.fcntl(read_end, fcntl.F_SETOWN, -group)
    fcntl.fcntl(read_end, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(read_end, fcntl.F_SETFL, os.O_ASYNC)


def _set_priority(pid: int, priority: Priority) -> None:
    os.setpriority(os.PRIO_PROCESS, pid, os.getpriority(os.PRIO_PROCESS, pid) + priority)
    if priority is Priority.SPARE_TIME:
        with suppress(OSError):  # Some sandboxes refuse this. The nice value still applies.
            os.sched_setscheduler(pid, os.SCHED_IDLE, os.sched_param(0))
