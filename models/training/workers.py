"""Writes shards of examples on every core."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Self

import cv2
import psutil
from tqdm import tqdm

from models.training.sources import Sources, load_sources

Writer = Callable[[Sources, int, Path], None]

_held: list[Sources] = []  # In a worker, its copy of the data.


class ShardWriters:
    def __init__(self, data: Path) -> None:
        """Raises DataError."""
        self._threads = cv2.getNumThreads()
        cv2.setNumThreads(1)  # OpenCV's threads do not survive a fork.
        self._pool = ProcessPoolExecutor(initializer=_begin, initargs=(load_sources(data),))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)
        cv2.setNumThreads(self._threads)

    def start(self, folder: Path, count: int, write: Writer) -> Callable[[], list[Path]]:
        """Begin on the shards that are missing. Calling the result waits for all their paths."""
        folder.mkdir(parents=True, exist_ok=True)
        paths = [folder / f"{seed:04}.npz" for seed in range(count)]
        jobs = [
            self._pool.submit(_write, write, seed, path)
            for seed, path in enumerate(paths)
            if not path.exists()
        ]

        def finished() -> list[Path]:
            for job in tqdm(jobs, folder.name, mininterval=2, disable=not jobs):
                job.result()
            return paths

        return finished


def _begin(sources: Sources) -> None:
    cv2.setNumThreads(1)
    if psutil.POSIX:
        psutil.Process().nice(19)  # The process that feeds the GPU comes first.
    _held.append(sources)


def _write(write: Writer, seed: int, path: Path) -> None:
    write(_held[0], seed, path)
