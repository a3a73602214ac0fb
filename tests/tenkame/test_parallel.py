import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from hardware import InputError
from tenkame.parallel import in_parallel

# The test process has threads, and the command that forks does not.
pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def job(name, progress):
    path = Path(name)
    if path.name == "waits":
        progress(5, 10)
        until(path.with_name("last").exists)
    elif path.name == "bad":
        raise InputError("bad", "it is no good")
    elif path.name == "dies":
        os.kill(os.getpid(), signal.SIGKILL)
    path.touch()
    return {"source": path.name}


def test_results_keep_their_order_past_a_slow_a_bad_and_a_fatal_input(tmp_path):
    names = [str(tmp_path / name) for name in ("waits", "bad", "dies", "last")]
    told = []
    first, bad, fatal, last = in_parallel(job, names, 2, told.append)
    assert (first, last) == ({"source": "waits"}, {"source": "last"})
    assert str(bad) == "bad: it is no good"
    assert "dies: the work on it ended unexpectedly (Killed" in str(fatal)
    assert told == sorted(told)
    assert told[-1] == 4


@pytest.mark.parametrize("ctrl_c", [True, False], ids=["Ctrl+C", "killed"])
def test_no_worker_outlives_the_command(demo_video, ctrl_c):
    line = [sys.executable, "-m", "tenkame", "judge", "--jobs", "2", *[demo_video] * 6]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(line, start_new_session=True, **pipes) as run:

        def reading():
            workers = psutil.Process(run.pid).children()
            return sum(str(demo_video) in (f.path for f in w.open_files()) for w in workers)

        until(lambda: reading() == 2)
        if ctrl_c:
            os.killpg(run.pid, signal.SIGINT)
        else:
            run.kill()
        out, err = run.communicate(timeout=60)  # The pipes close when the last worker has gone.
    assert (out, "Traceback" in err) == ("", False)
    assert run.returncode == (130 if ctrl_c else -signal.SIGKILL)
