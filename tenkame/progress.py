"""Progress through a video or several inputs, on stderr."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from tqdm import tqdm

from tenkame.video import Progress


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    with _bar(label, "{desc}: {n:.0f} of {total_fmt} s") as bar:

        def update(done: float, total: float | None) -> None:
            bar.total = None if total is None else max(round(total), int(done) + 1)
            bar.update(done - bar.n)

        yield update


class InputsBar:
    """One bar for inputs that are worked on at once."""

    def __init__(self, count: int) -> None:
        tqdm.monitor_interval = 0  # Its thread must not hold a lock while workers are forked.
        self._bar = _bar("", "{n:.1f} of {total_fmt} files", count)
        self._drawn = False

    def update(self, done: float) -> None:
        self._drawn |= bool(self._bar.update(max(done - self._bar.n, 0)))

    def clear(self) -> None:
        """Erase the bar, so that a line of output can be printed."""
        if self._drawn:
            self._bar.clear()
            self._drawn = False

    def close(self) -> None:
        self._bar.close()


def _bar(label: str, shape: str, total: int | None = None) -> "tqdm[NoReturn]":
    """A bar that appears after a delay, so that an input that is refused at once shows none."""
    interval = 0.2 if sys.stderr.isatty() else 5
    return tqdm(
        desc=label,
        total=total,
        bar_format=shape + " |{bar}| {remaining} left",
        delay=max(interval, 1),
        mininterval=interval,
        miniters=0,
        leave=False,
    )
