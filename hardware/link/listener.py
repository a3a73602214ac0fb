"""The thread that keeps a port open and passes its bytes to a decoder."""

import math
import select
import threading
import time
from collections import deque
from pathlib import Path
from typing import Protocol, Self

import serial

from hardware.link.contacts import Contacts, Reading
from hardware.link.line_protocol import LineDecoder
from hardware.link.ports import open_port, stable_port_name
from hardware.link.settings import LinkSettings
from referee import Signal

_SILENT_S = 2.0
_RETRY_S = 0.25
# Reopen a silent port after this long. That can free a hung adapter, but it also resets an Arduino,
# so it must be rare.
_REOPEN_S = 30.0
_BUTTON_STUCK_S = 30.0
_LONGEST_WAIT_S = 0.2
_MOST_SIGNALS = 1000
_CHUNK = 4096
_BREATH_S = 0.002  # A pause after bytes that decode to nothing, to limit a noisy device's CPU cost.


class _Decoder(Protocol):
    due: float

    def request(self, now: float) -> bytes: ...
    def feed(self, chunk: bytes, now: float) -> list[Reading]: ...
    def why_silent(self) -> str: ...


class Link:
    """Listens to one table while entered. A missing or lost device is tried again for ever."""

    def __init__(self, settings: LinkSettings) -> None:
        self._settings = settings
        self._name = settings.port
        self._decoder = _decoder(settings)
        self._contacts = Contacts(settings)
        self._signals: deque[Signal] = deque(maxlen=_MOST_SIGNALS)
        self._port: serial.Serial | None = None
        self._opened = self._heard = -math.inf
        self._fault: str | None = "not opened"
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="link", daemon=True)

    def __enter__(self) -> Self:
        self._open()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()

    def take(self) -> list[Signal]:
        """The signals since the last call, in order, timed by `time.monotonic()`."""
        signals = [self._signals.popleft() for _ in range(len(self._signals))]
        return sorted(signals, key=lambda signal: signal.when.t)

    @property
    def connected(self) -> bool:
        return time.monotonic() - self._heard < _SILENT_S

    @property
    def port_open(self) -> bool:
        """Whether the port is open, even if nothing answers.

        It is valid as soon as `with` begins.
        """
        return self._port is not None

    @property
    def starting(self) -> bool:
        """Whether the port has only just opened, so that silence is not yet a fault."""
        waited = time.monotonic() - self._opened
        return self.port_open and not self.connected and waited < _SILENT_S

    @property
    def problem(self) -> str | None:
        """What is wrong with the link, or None if it is connected and no button is stuck."""
        if self.connected:
            stuck = self._contacts.held_for("centre-button") > _BUTTON_STUCK_S
            return "the centre button reads as held down; check its contact" if stuck else None
        if self.starting:
            return "waiting for the device to answer"
        return self._fault or self._decoder.why_silent()

    def _run(self) -> None:
        while not self._stop.is_set():
            if port := self._port:
                try:
                    self._listen(port)
                except OSError:
                    self._fault = "the device was unplugged or has failed"
                finally:
                    self._port, self._heard = None, -math.inf
                    port.close()
            if not self._stop.wait(_RETRY_S):
                self._open()

    def _open(self) -> None:
        try:
            self._name = stable_port_name(self._name)
            port = open_port(self._name, self._settings)
        except OSError as error:
            self._fault = error.strerror
            return
        self._contacts.interrupt()
        self._opened, self._port, self._fault = time.monotonic(), port, None

    def _listen(self, port: serial.Serial) -> None:
        device = Path(self._name).resolve()
        while not self._stop.is_set():
            wait = min(max(self._decoder.due - time.monotonic(), 0), _LONGEST_WAIT_S)
            if select.select([port], [], [], wait)[0] and not self._hear(port.read(_CHUNK)):
                time.sleep(_BREATH_S)
            now = time.monotonic()
            if now >= self._decoder.due:
                port.write(self._decoder.request(now))
            silence = now - max(self._heard, self._opened)
            if silence > _SILENT_S and (
                silence > _REOPEN_S or Path(self._name).resolve() != device
            ):
                return

    def _hear(self, chunk: bytes) -> bool:
        now = time.monotonic()
        readings = self._decoder.feed(chunk, now)
        for reading in readings:
            # Ignore old readings that waited in a buffer while the port was closed.
            if reading.when.t >= self._opened:
                self._signals.extend(self._contacts.feed(reading))
                self._heard = now
        return bool(readings)


def _decoder(settings: LinkSettings) -> _Decoder:
    if settings.protocol == "lines":
        return LineDecoder()
    from hardware.link.modbus import ModbusPoller  # pymodbus is slow to import.

    return ModbusPoller(settings)
