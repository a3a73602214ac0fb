"""Puts a camera's own timestamps on our clock."""

from collections import deque

_WINDOW_S = 3.0
_REORDER_S = 1.0  # B-frames step back by less than this.


class Stamps:
    """A picture cannot arrive before it was taken, so the least delayed one sets the offset.

    Buffering and jitter therefore move nothing, and the window lets the two clocks drift.
    """

    def __init__(self) -> None:
        self._delays: deque[tuple[float, float]] = deque()  # By the camera's time.
        self.offset = 0.0

    def add(self, stamp: float, arrival: float) -> None:
        delays = self._delays
        if delays and stamp < delays[-1][0] - _REORDER_S:
            delays.clear()  # Its clock was reset.
        while delays and delays[0][0] < stamp - _WINDOW_S:
            delays.popleft()
        delays.append((stamp, arrival - stamp))
        self.offset = min(delay for _, delay in delays)
