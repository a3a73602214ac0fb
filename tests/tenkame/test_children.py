import subprocess
import sys
from pathlib import Path

import psutil

from tenkame.service.children import Child, Priority
from tests.support.live import until

SERVICE = """
import time
from tenkame.service.children import Child, Priority
cutter = Child("clip", Priority.TABLE)
print(cutter.pid, flush=True)
time.sleep(60)
"""


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_child_that_cannot_notice_still_ends_with_a_killed_service():
    with subprocess.Popen([sys.executable, "-c", SERVICE], stdout=subprocess.PIPE) as service:
        child = psutil.Process(int(service.stdout.readline()))
        both = (child, child.parent())
        # Like a cutter that is busy or starved of CPU time, it never reads the end of its input.
        with Path(f"/proc/{child.pid}/fd/0").open("wb"):
            service.kill()
            until(lambda: all(map(has_ended, both)), 10)


def test_a_childs_failure_comes_with_its_status_and_its_traceback():
    with Child("table 1", Priority.TABLE, pipe_stderr=True) as child:
        child.stdin.write(b"not a job\n")
        assert b"ValidationError" in child.stderr.read()
        assert child.status() == "1"


def test_the_fork_server_has_one_thread_so_that_no_child_inherits_a_held_lock():
    with Child("clip", Priority.TABLE) as child:
        assert psutil.Process(child.pid).parent().num_threads() == 1


def test_a_killed_fork_server_is_replaced_and_leaves_no_child_behind():
    with Child("clip", Priority.TABLE) as child:
        orphan = psutil.Process(child.pid)
        (server := orphan.parent()).kill()
        assert child.status() == "unknown"
    until(lambda: has_ended(orphan) and has_ended(server), 10)
    with Child("clip", Priority.TABLE) as child:
        child.stdin.close()
        assert child.status() == "0"
