"""Jobs on several inputs at once, in worker processes, with the results in the inputs' order."""

import multiprocessing
import signal
import sys
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any, TypeAlias

from hardware import InputError, usable_cores
from tenkame.video import Progress

Job: TypeAlias = Callable[[str, Progress], dict[str, Any]]
Outcome: TypeAlias = dict[str, Any] | InputError

_MOST_BY_DEFAULT = 8  # Each worker holds a decoder and the networks in memory.
_MOST_AHEAD = 256  # Results that may wait in memory behind a slow input.
_GRACE_S = 3.0
# A forked worker need not import everything again, which takes longer than judging many records.
_processes: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")


def usual_jobs() -> int:
    return min(usable_cores(), _MOST_BY_DEFAULT)


def in_parallel(
    job: Job, inputs: Sequence[str], jobs: int, progress: Callable[[float], object]
) -> Generator[Outcome, None, None]:
    """Run `job` on each input, and yield the outcomes in order.

    `progress` is told how many inputs are done, with fractions. Closing the generator stops the
    workers.

    The standard library's pools do not survive a worker's death, which a broken file can cause in a
    decoder: `multiprocessing.Pool` waits for ever, and `ProcessPoolExecutor` fails every input.
    """
    workers: dict[Connection, Any] = {}
    busy: dict[Connection, int] = {}
    parts: dict[Connection, float] = {}
    outcomes: dict[int, Outcome] = {}
    given = yielded = 0
    try:
        while yielded < len(inputs):
            while len(busy) < jobs and given < min(len(inputs), yielded + _MOST_AHEAD):
                pipe = next((idle for idle in workers if idle not in busy), None)
                pipe = pipe or _start(job, workers)
                with suppress(ConnectionError):  # A dead worker is noticed below.
                    pipe.send(inputs[given])
                busy[pipe] = given
                given += 1
            ready = wait(list(busy))
            for pipe in [each for each in busy if each in ready]:
                try:
                    message = pipe.recv()
                except (EOFError, OSError):
                    message = _obituary(inputs[busy[pipe]], workers.pop(pipe))
                    pipe.close()
                if isinstance(message, float):
                    parts[pipe] = message
                else:
                    parts.pop(pipe, None)
                    outcomes[busy.pop(pipe)] = message
            progress(given - len(busy) + sum(parts.values()))
            while yielded in outcomes:
                yield outcomes.pop(yielded)
                yielded += 1
    finally:
        for worker in workers.values():
            worker.terminate()
        for worker in workers.values():
            worker.join(_GRACE_S)
            worker.kill()


def _start(job: Job, workers: dict[Connection, Any]) -> Connection:
    ours, theirs = _processes.Pipe()
    worker = _processes.Process(target=_work, args=(job, theirs, [ours, *workers]), daemon=True)
    worker.start()
    theirs.close()
    workers[ours] = worker
    pipe: Connection = ours
    return pipe


def _obituary(name: str, worker: Any) -> InputError:
    worker.join()
    code = worker.exitcode
    cause = signal.strsignal(-code) if code < 0 else f"status {code}"
    return InputError(name, f"the work on it ended unexpectedly ({cause})")


def _work(job: Job, pipe: Connection, parents_ends: list[Connection]) -> None:
    for end in parents_ends:  # Held open here, they would hide the parent's death.
        end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent stops us.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # Closes its files.
    told = -1

    def progress(done: float, total: float | None) -> None:
        nonlocal told
        if int(done) != told:
            told = int(done)
            try:
                pipe.send(min(done / total, 1.0) if total else 0.0)
            except ConnectionError:
                sys.exit()

    with suppress(EOFError, ConnectionError):
        while True:
            name = pipe.recv()
            try:
                pipe.send(job(name, progress))
            except InputError as error:
                pipe.send(error)
