"""Simulated serial devices on pseudo-terminals, for a Link in this process or another.

`.port` is a symlink that stays the same while `unplug` and `plug` change the pty behind it.
"""

import asyncio
import contextlib
import os
import subprocess
import threading
import time
import tty
import uuid
from pathlib import Path

from pymodbus.server import ModbusSerialServer
from pymodbus.simulator import DataType, SimData, SimDevice

import hardware

KINDS = ("centre-button", "centre-open", "walls-up", "dice")
FIRMWARE = Path(hardware.__file__).parent / "firmware"
BOARD = Path(__file__).parent / "board"


class Peer:
    """A device runs between `_start(fd)` and `_stop()`, and shows the contacts in `inputs`."""

    def __init__(self, tmp_path):
        self.port = str(tmp_path / f"port-{uuid.uuid4().hex[:8]}")
        self._releases = [0.0] * len(KINDS)
        self._pty = None

    def __enter__(self):
        self.plug()
        return self

    def __exit__(self, *_):
        self.unplug()

    def press(self, kind, seconds=0.2):
        self._releases[KINDS.index(kind)] = time.monotonic() + seconds

    @property
    def inputs(self):
        return sum((time.monotonic() < until) << n for n, until in enumerate(self._releases))

    def plug(self):
        self._pty = _pty()
        self._start(self._pty[0])
        Path(self.port).symlink_to(os.ttyname(self._pty[1]))

    def unplug(self):
        if self._pty:
            Path(self.port).unlink()
            self._stop()
            for fd in self._pty:
                os.close(fd)
            self._pty = None


class ModbusPeer(Peer):
    """A pymodbus server. It opens its port by name too, so two ptys are joined back to back."""

    def __init__(self, tmp_path):
        super().__init__(tmp_path)
        self.functions_asked = set()

    def _start(self, fd):
        ready = threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=[self._serve(fd, ready)])
        self._thread.daemon = True
        self._thread.start()
        assert ready.wait(20)

    def _stop(self):
        self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join()

    async def _serve(self, outer, ready):
        self._loop, self._stopping = asyncio.get_running_loop(), asyncio.Event()
        inner, device = _pty()
        for source, sink in ((outer, inner), (inner, outer)):
            os.set_blocking(sink, False)
            self._loop.add_reader(source, _relay, source, sink)
        coils, inputs = ([SimData(0, values=[False] * 16, datatype=DataType.BITS)] for _ in "ci")
        holding, analogue = ([SimData(0, datatype=DataType.REGISTERS)] for _ in "ha")
        module = SimDevice(1, (coils, inputs, holding, analogue), action=self._read)
        server = ModbusSerialServer(module, port=os.ttyname(device), baudrate=9600)
        await server.serve_forever(background=True)
        ready.set()
        await self._stopping.wait()
        for fd in (outer, inner):
            self._loop.remove_reader(fd)
        await server.shutdown()
        os.close(inner)
        os.close(device)

    async def _read(self, function, _start, _address, _count, registers, _values):
        self.functions_asked.add(function)
        registers[0] = self.inputs


class FirmwarePeer(Peer):
    """The shipped main.py under MicroPython, with board/machine.py for its pins.

    Plugging it in boots it, as USB is a Pico's power.
    """

    def __init__(self, tmp_path, micropython_path, slower_ms=0):
        """`slower_ms` makes it read its pins less often, to save CPU in benchmarks."""
        super().__init__(tmp_path)
        self._slower_ms = slower_ms
        self._micropython = micropython_path
        self._pins = Path(f"{self.port}.pins")
        self._pins.write_bytes(b"\0")
        self._lock = threading.Lock()

    def press(self, kind, seconds=0.2):
        super().press(kind, seconds)
        self._show()
        release = threading.Timer(seconds + 0.001, self._show)
        release.daemon = True
        release.start()

    def _show(self):
        with self._lock, self._pins.open("r+b") as pins:
            pins.write(bytes([self.inputs]))

    def _start(self, fd):
        self.process = subprocess.Popen(
            [self._micropython, FIRMWARE / "main.py"],
            env={
                "MICROPYPATH": str(BOARD),
                "PINS": str(self._pins),
                "PARENT": str(os.getpid()),
                "SLOWER_MS": str(self._slower_ms),
            },
            stdin=subprocess.DEVNULL,
            stdout=fd,
        )

    def _stop(self):
        self.process.kill()
        self.process.wait()


def _pty():
    near, far = os.openpty()
    tty.setraw(far)
    return near, far


def _relay(source, sink):
    # As on a real wire, bytes that nobody reads are lost.
    with contextlib.suppress(BlockingIOError):
        os.write(sink, os.read(source, 4096))
