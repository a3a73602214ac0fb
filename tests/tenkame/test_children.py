import subprocess
import sys
from pathlib import Path

import psutil

from tests.support.live import until

SERVICE = """
import time
from tenkame.service.children import launch
cutter = launch("evidence.clip_cutting")
print(cutter.pid, flush=True)
time.sleep(60)
"""


def test_a_child_that_cannot_notice_still_ends_with_a_killed_service():
    with subprocess.Popen([sys.executable, "-c", SERVICE], stdout=subprocess.PIPE) as service:
        child = psutil.Process(int(service.stdout.readline()))
        # Like a cutter that is busy or starved of CPU time, it never reads the end of its input.
        with Path(f"/proc/{child.pid}/fd/0").open("wb"):
            service.kill()
            until(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE, 10)
