"""A rate limiter: it allows each key a number of uses within a sliding window."""

import time
from collections.abc import Hashable
from threading import Lock


class Throttle:
    def __init__(self, times: int, within_s: float) -> None:
        self._times, self._within_s = times, within_s
        self._taken: dict[Hashable, list[float]] = {}  # The key used longest ago comes first.
        self._lock = Lock()

    def take(self, key: Hashable) -> bool:
        """Use up one of the key's turns, if it has any left."""
        with self._lock:
            now = time.monotonic()
            lapsed = now - self._within_s
            while self._taken and max(self._taken[oldest := next(iter(self._taken))]) < lapsed:
                del self._taken[oldest]
            recent = [t for t in self._taken.get(key, ()) if t >= lapsed]
            if len(recent) >= self._times:
                return False
            self._taken.pop(key, None)
            self._taken[key] = [*recent, now]
            return True

    def give_back(self, key: Hashable) -> None:
        with self._lock:
            self._taken.get(key, [0.0]).pop()
            if not self._taken.get(key):
                self._taken.pop(key, None)
