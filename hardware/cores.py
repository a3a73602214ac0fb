"""How many cores this process may use."""

import os
import sys


def usable_cores() -> int:
    return (len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()) or 1
