"""Decodes on a second core while the caller works on the frames before."""

from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor

from hardware.video.frame import Frame

_AHEAD = 8  # Frames: enough to go on decoding during one look by the detector.


def read_ahead(frames: Iterator[Frame], cores: int) -> Generator[Frame, None, None]:
    """The same frames and errors, in the same order. Close it before their file."""
    if cores == 1:  # Switching between threads would only cost time.
        yield from frames
        return
    decoding = ThreadPoolExecutor(1, "decoding")
    try:
        coming = deque(decoding.submit(next, frames, None) for _ in range(_AHEAD))
        while frame := coming.popleft().result():
            coming.append(decoding.submit(next, frames, None))
            yield frame
    finally:
        decoding.shutdown(cancel_futures=True)
