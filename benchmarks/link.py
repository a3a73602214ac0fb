"""The figures in docs/reference/link.md: `python -m benchmarks.link`."""

import multiprocessing
import random
import shutil
import time
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from hardware import Link, LinkSettings
from tests.support.peers import FirmwarePeer, ModbusPeer

TAPS = 100


def listen(settings: LinkSettings, pipe: Connection) -> None:
    with Link(settings) as link:
        while not link.connected:
            time.sleep(0.05)
        pipe.send("ready")
        cpu, start = time.process_time(), time.monotonic()
        pipe.recv()
        pipe.send(((time.process_time() - cpu) / (time.monotonic() - start), link.take()))


def measure(peer: ModbusPeer | FirmwarePeer, protocol: Literal["modbus", "lines"]) -> None:
    ours, theirs = multiprocessing.Pipe()
    settings = LinkSettings(port=peer.port, protocol=protocol)
    multiprocessing.get_context("spawn").Process(target=listen, args=(settings, theirs)).start()
    ours.recv()
    taps = []
    for _ in range(TAPS):
        taps.append(time.monotonic())
        peer.press("dice", 0.1)
        time.sleep(random.uniform(0.25, 0.3))
    ours.send("done")
    cpu, signals = ours.recv()
    worst = max(min(abs(signal.when.t - tap) for tap in taps) for signal in signals)
    print(f"{protocol}: {len(signals)} of {TAPS}, within {worst * 1000:.0f} ms, {cpu:.1%} CPU")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        with ModbusPeer(Path(folder)) as module:
            measure(module, "modbus")
        with FirmwarePeer(Path(folder), shutil.which("micropython")) as pico:
            measure(pico, "lines")
