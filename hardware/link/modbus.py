"""Polls a Modbus RTU input module. The caller does the I/O.

pymodbus builds, checks and decodes the frames. Its client is not used, for two reasons. It must be
told whether the adapter echoes. And noise before an answer makes it lose the answer and wait for a
timeout, which is long enough to miss a tap of the button.
"""

import math
import re
from functools import lru_cache

from pymodbus.framer import FramerRTU
from pymodbus.pdu import DecodePDU, ModbusPDU
from pymodbus.pdu.bit_message import ReadDiscreteInputsRequest

from hardware.link.contacts import Reading
from hardware.link.settings import LinkSettings
from referee import When

_PERIOD_S = 0.025  # A poll takes 22 ms at 9600 baud.
_LEAST_PATIENCE_S = 0.05
_MOST_PATIENCE_S = 0.25
_LONGEST_POLL_S = 0.4  # Poll again after this long, even if bytes keep coming.
_LATENCY_JITTER_S = 0.01
_LONGEST_FRAME = 9
# The bus must be silent between frames, or a module takes the request for the end of its answer.
_SILENT_CHARACTERS, _CHARACTER_BITS, _LEAST_SILENCE_S = 3.5, 11, 0.00175

_framer = FramerRTU(DecodePDU(is_server=False))


class ModbusPoller:
    """Send `request` when it is `due`, and `feed` in whatever comes back."""

    def __init__(self, settings: LinkSettings) -> None:
        self._address = settings.address
        highest = max(settings.inputs.values())
        size = (highest + 7) // 8
        # Ask for whole bytes of inputs first. A module with fewer inputs refuses that, and is then
        # asked for exactly as many as are wired.
        self._requests = [
            _framer.buildFrame(ReadDiscreteInputsRequest(dev_id=self._address, count=count))
            for count in (8 * size, highest)
        ]
        # Where an answer or a refusal may start. The request's echo looks like neither.
        self._candidates = re.compile(
            rb"(?=(\x%02x(?:\x02\x%02x.{%d}|\x82.)..))" % (self._address, size, size), re.DOTALL
        )
        self._silence = max(_SILENT_CHARACTERS * _CHARACTER_BITS / settings.baud, _LEAST_SILENCE_S)
        self._pending = b""
        self._asked = self._first_asked = 0.0
        self._latency = math.inf
        self._unanswered = 0
        self._patience = _LEAST_PATIENCE_S
        self._refusal: int | None = None
        self.due = 0.0

    def request(self, now: float) -> bytes:
        if self._unanswered > 1:  # One lost answer is noise; more may be a slow module.
            self._patience = min(2 * self._patience, _MOST_PATIENCE_S)
        elif not self._unanswered:
            self._first_asked = now
        self._unanswered += 1
        self._asked, self.due = now, now + self._patience
        return self._requests[0]

    def feed(self, chunk: bytes, now: float) -> list[Reading]:
        readings = self._read(chunk, now)
        # Keep the bus silent after these bytes. Endless noise must not delay the next poll for
        # ever, so noise counts only for a limited time.
        if readings or now < self._asked + _LONGEST_POLL_S:
            self.due = max(self.due, now + self._silence)
        return readings

    def _read(self, chunk: bytes, now: float) -> list[Reading]:
        data = self._pending + chunk
        answer, used = None, 0
        for match in self._candidates.finditer(data):
            if match.start() >= used and (decoded := _decode(match[1])):
                answer, used = decoded, match.end(1)  # Of several, only the last is fresh.
        self._pending = data[used:][1 - _LONGEST_FRAME :]
        if answer is None:
            if self._unanswered:  # Do not talk over an answer that is still coming.
                self.due = min(now + self._patience, self._asked + _LONGEST_POLL_S)
            return []
        wanted = max(2 * (now - self._asked), 0.9 * self._patience, _LEAST_PATIENCE_S)
        self._patience = min(wanted, _MOST_PATIENCE_S)
        # A duplicate or late answer. There is no telling when its inputs were read.
        if not self._unanswered:
            return []
        earliest = self._asked_for(now)
        # If the request was repeated, wait for the other answers, or they would be taken for new
        # ones.
        self.due = max(self._asked + _PERIOD_S, now + 1.1 * (self._asked - earliest))
        self._unanswered = 0
        if answer.isError():
            self._refusal = answer.exception_code
            self._requests.reverse()
            return []
        self._refusal = None
        inputs = sum(bit << index for index, bit in enumerate(answer.bits))
        return [Reading(When((self._asked + now) / 2, earliest, now), inputs)]

    def _asked_for(self, answered: float) -> float:
        """The time of the earliest request that this answer may belong to."""
        if self._unanswered == 1:
            self._latency = answered - self._asked
        on_time = abs(answered - self._asked - self._latency) < _LATENCY_JITTER_S
        recent = answered - self._first_asked < _MOST_PATIENCE_S
        return self._first_asked if recent and not on_time else self._asked

    def why_silent(self) -> str:
        if self._refusal is not None:
            return f"the module refuses to read its inputs (Modbus exception {self._refusal})"
        return (
            f"no answer from Modbus address {self._address}; "
            "check the module's power, the A and B wires, the address and the baud rate"
        )


@lru_cache(maxsize=64)  # A table gives the same few answers all day.
def _decode(frame: bytes) -> ModbusPDU | None:
    if not _framer.check_CRC(frame[:-2], int.from_bytes(frame[-2:])):
        return None
    return _framer.decoder.decode(frame[1:-2])
