"""Progress through a video, on stderr."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from tenkame._video import Progress


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """Nothing is shown for an input that is refused at once."""
    interval = 0.2 if sys.stderr.isatty() else 5
    shape = "{desc}: {n:.0f} of {total_fmt} s |{bar}| {remaining} left"
    with tqdm(
        desc=label, bar_format=shape, delay=max(interval, 1), mininterval=interval, leave=False
    ) as bar:

        def update(done: float, total: float | None) -> None:
            bar.total = None if total is None else max(round(total), int(done) + 1)
            bar.update(done - bar.n)

        yield update
