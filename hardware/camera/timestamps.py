"""Puts a camera's own timestamps on our clock."""

from collections import deque

_WINDOW_S = 3.0
_REORDER_S = 1.0  # B-frames step back by less than this.


class Stamps:
    """Estimates the offset to add to a camera's timestamps to get our time.

    A frame cannot arrive before it was captured, so the least delayed frame gives the best
    estimate, whatever the buffering and jitter. Only recent frames count, to follow clock drift.
    """

    def __init__(self) -> None:
        self._delays: deque[tuple[float, float]] = deque()  # Each timestamp, with its delay.
        self.offset = 0.0

    def add(self, stamp: float, arrival: float) -> None:
        delays = self._delays
        if delays and stamp < delays[-1][0] - _REORDER_S:
            delays.clear()  # Its clock was reset.
        while delays and delays[0][0] < stamp - _WINDOW_S:
            delays.popleft()
        delays.append((stamp, arrival - stamp))
        self.offset = min(delay for _, delay in delays)
