"""A Pico's pins for MicroPython on a PC: one byte in the file $PINS, a bit for each contact."""

import os
import sys
import time

_FIRST = 2
_SLOWER_MS = int(os.getenv("SLOWER_MS", "0"))
_contacts = 0


class Pin:
    IN, PULL_UP = "in", "pull-up"

    def __init__(self, number, mode, pull):
        assert (mode, pull) == (Pin.IN, Pin.PULL_UP)
        self._index = number - _FIRST

    def value(self):
        global _contacts
        if self._index == 0:
            time.sleep(_SLOWER_MS / 1000)  # On a PC, `sleep_ms` wakes 2,000 times a second.
            os.stat("/proc/" + os.getenv("PARENT"))  # noqa: PTH116  Ends with a killed test run.
            with open(os.getenv("PINS"), "rb") as file:  # noqa: PTH123
                _contacts = file.read(1)[0]
        return 0 if _contacts >> self._index & 1 else 1


def reset():
    sys.exit(1)
