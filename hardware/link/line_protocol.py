"""The protocol of hardware/firmware, without the I/O. docs/reference/link.md defines it."""

import math
import re
import zlib
from typing import NamedTuple

from hardware.link.contacts import Reading
from referee import When

_LINE = re.compile(rb"(TK1 ([0-9a-f]{8}) (\d{1,12}) (\d{1,15}) ([0-9a-f]{2})) \*([0-9a-f]{8})")
_LONGEST_LINE = 64
_BOOTS_REMEMBERED = 32
_IN_STEP_S = 0.05
_FIRST_RUN_S = 0.15
_LATER_RUN_S = 1.0


class _Line(NamedTuple):
    boot: bytes
    number: int
    clock: float
    inputs: int


class _Clock:
    """Estimates the offset to add to the device's clock to get ours.

    A line can arrive late but never early, so the smallest difference is the best estimate. It is
    trusted only after a run of lines has arrived in step with our clock, which a burst from a
    buffer cannot do. Each later run replaces the estimate, to follow drift.
    """

    def __init__(self) -> None:
        self.offset: float | None = None
        self._run_start = 0.0
        self._run_offset = math.inf

    def compare(self, device: float, ours: float) -> None:
        offset = ours - device
        if abs(offset - self._run_offset) > _IN_STEP_S:
            self._run_start, self._run_offset = ours, offset
        self._run_offset = min(self._run_offset, offset)
        if ours - self._run_start >= (_FIRST_RUN_S if self.offset is None else _LATER_RUN_S):
            self.offset, self._run_offset = self._run_offset, math.inf
        elif self.offset is not None:
            self.offset = min(self.offset, offset)


class LineDecoder:
    """Decodes the firmware's lines. It is kept across reconnections, to drop repeated lines."""

    due = math.inf  # No request is ever due: the device sends by itself.

    def __init__(self) -> None:
        self._pending = b""
        self._numbers: dict[bytes, int] = {}
        self._boot = b""
        self._clock = _Clock()
        self._last: _Line | None = None

    def request(self, now: float) -> bytes:
        return b""

    def feed(self, chunk: bytes, now: float) -> list[Reading]:
        data = self._pending + chunk
        lines, used = [], 0
        # Lines are found by pattern and checksum, so noise or a lost line end loses no line.
        for match in _LINE.finditer(data):
            if zlib.crc32(match[1]) == int(match[6], 16):
                used = match.end()
                line = _Line(match[2], int(match[3]), int(match[4]) / 1000, int(match[5], 16))
                if self._is_new(line):
                    lines.append(line)
        self._pending = data[used:][-_LONGEST_LINE:]
        if not lines:
            return []
        if lines[-1].boot != self._boot:
            self._boot, self._clock, self._last = lines[-1].boot, _Clock(), None
        if self._clock.offset is None:
            lines = lines[-1:]  # The rest happened before we were listening.
        self._clock.compare(lines[-1].clock, now)
        if (offset := self._clock.offset) is None:
            return []
        current = (line for line in lines if line.boot == self._boot)
        return [reading for line in current for reading in self._readings(line, offset)]

    def why_silent(self) -> str:
        return "no heartbeat from the device; check that it runs Tenkame's firmware"

    def _is_new(self, line: _Line) -> bool:
        highest = self._numbers.pop(line.boot, -1)
        self._numbers[line.boot] = max(highest, line.number)
        if len(self._numbers) > _BOOTS_REMEMBERED:
            del self._numbers[next(iter(self._numbers))]
        return line.number > highest

    def _readings(self, line: _Line, offset: float) -> list[Reading]:
        last, self._last = self._last, line
        when = When.at(line.clock + offset)
        reading = Reading(when, line.inputs, afresh=last is None)
        if last and line.number == last.number + 1 and line.inputs != last.inputs:
            # Every change is sent, so with no line lost the old state held until this instant.
            return [Reading(when, last.inputs), reading]
        return [reading]
