"""Starts the service's child processes, none of which can outlive it."""

import fcntl
import os
import signal
import subprocess
import sys
import weakref

# Thread pools only get in each other's way when there is a process for each table.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}


def launch(module: str, *arguments: str, stderr: int | None = None) -> subprocess.Popen[bytes]:
    """Run a module of the service, with pipes to and from it."""
    childs_end, our_end = os.pipe()
    try:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"tenkame.service.{module}", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            env=os.environ | _ONE_THREAD,
            pass_fds=[childs_end],
            process_group=0,  # Ctrl+C is for the service, which then stops the others.
        )
        _kill_when_closed(childs_end, process.pid)
    except OSError:
        os.close(our_end)
        raise
    finally:
        os.close(childs_end)
    weakref.finalize(process, os.close, our_end)
    # The service has little to do, and staff wait for all of it. The others are equals, so that a
    # long clip cannot take a table's share.
    os.setpriority(os.PRIO_PROCESS, process.pid, os.nice(0) + 3)
    return process


def _kill_when_closed(read_end: int, group: int) -> None:
    """Have the kernel kill a process group as soon as the pipe's other end is closed.

    That happens however the service ends, and works on a child that is starved of CPU time or
    stuck in a driver, which could not notice by itself.
    """
    fcntl.fcntl(read_end, fcntl.F_SETOWN, -group)
    fcntl.fcntl(read_end, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(read_end, fcntl.F_SETFL, os.O_ASYNC)
