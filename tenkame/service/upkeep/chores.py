"""Periodic work in a thread of its own. An error in one round does not stop the next."""

import logging
import os
import threading
from collections.abc import Callable

_log = logging.getLogger(__name__)
_AFTER_FAILURE_S = 5.0


class Chore:
    """Runs `work` every `pause` seconds, and at once if it returns True or `wake` is called."""

    def __init__(self, work: Callable[[], object], pause: float, *, humble: bool = False) -> None:
        self._work, self._pause, self._humble = work, pause, humble
        self._woken, self._stopping = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name=work.__name__, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def __enter__(self) -> None:
        self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._stopping.set()
        self._woken.set()
        self._thread.join(20)

    def _run(self) -> None:
        if self._humble:  # Linux has a priority for each thread. Live frames come first.
            os.nice(9)
        while not self._stopping.is_set():
            self._woken.clear()
            try:
                if not self._work():
                    self._woken.wait(self._pause)
            except Exception:
                _log.exception("%s failed, and will be tried again", self._thread.name)
                self._stopping.wait(_AFTER_FAILURE_S)
