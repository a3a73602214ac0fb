"""The process from which workers and clip cutters are forked.

It imports their code once. They then share that memory, and start in milliseconds, where importing
takes a second. The service cannot fork them itself, because it has threads.

`multiprocessing` has a fork server too. But that one is reached through a socket in /tmp, which
systemd deletes after ten days, and it runs the program's main script again in each child.
"""

import gc
import os
import signal
import socket
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import cv2

from tenkame.service.evidence import clip_cutting
from tenkame.service.worker import process

_PROGRAMS = {"table": process.main, "clip": clip_cutting.main}
_LONGEST_REQUEST, _MOST_PIPES = 256, 5


def serve(service: socket.socket) -> None:
    """Fork a child for each request, and answer with its pid.

    A request is the child's name, whose first word chooses its program. It comes with a pipe for
    the exit status, the child's lifeline (see children.py), its stdin, its stdout and perhaps its
    stderr.
    """
    status_pipes: dict[int, int] = {}  # By pid.

    def report_endings(*_: object) -> None:
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                pipe = status_pipes.pop(ended[0])
                with suppress(BrokenPipeError):
                    os.write(pipe, b"%d" % os.waitstatus_to_exitcode(ended[1]))
                os.close(pipe)

    signal.signal(signal.SIGCHLD, report_endings)
    while (request := socket.recv_fds(service, _LONGEST_REQUEST, _MOST_PIPES))[0]:
        name, (status, lifeline, *streams) = request[:2]
        # A child that ends at once must not be reported before it is in `status_pipes`.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
        if (pid := os.fork()) == 0:
            for inherited in (service.detach(), *status_pipes.values()):
                os.close(inherited)
            _run_child(name.decode(), streams)
        status_pipes[pid] = status
        os.setpgid(pid, pid)
        for passed_on in (lifeline, *streams):
            os.close(passed_on)
        service.send(b"%d" % pid)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])


def _run_child(name: str, streams: list[int]) -> NoReturn:
    status = 1
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
            os.close(stream)
        with suppress(OSError):  # It only names the process in `ps` and `top`.
            Path("/proc/self/comm").write_text(name, encoding="utf-8")
        status = _PROGRAMS[name.split()[0]]()
    except BrokenPipeError:  # The service is gone.
        status = 0
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(status)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    gc.collect()
    gc.freeze()  # Otherwise each child's garbage collector would write to, and so copy, all of it.
    serve(socket.socket(fileno=int(sys.argv[1])))
