"""Turns readings of the inputs into signals, with debouncing and normally closed contacts."""

from dataclasses import dataclass
from typing import NamedTuple

from hardware.link.settings import LinkSettings
from referee import Signal, SignalKind, When

# After a gap this long between readings, the time of a change is unknown, so it gives no signal.
_LONGEST_READING_GAP_S = 0.75
_REST_S = 0.05  # A contact that opens for less than this is bouncing, and was not pressed again.
_TAP_BEYOND_DEBOUNCE_S = 0.08
# The confidence of a tap too brief to confirm. It can give `review`, never `sure`.
_UNCONFIRMED = 0.85


class Reading(NamedTuple):
    when: When
    inputs: int  # Bit 0 is input 1.
    afresh: bool = False  # True if readings may have been missed before this one.


@dataclass(slots=True)
class _Contact:
    kind: SignalKind
    debounce_s: float
    active: bool
    changed: When
    # It has rested since its last signal, so the next closure gives a new one.
    armed: bool
    first_read: float  # When its present state was first read.

    def read(self, active: bool, before: When, now: When) -> Signal | None:
        signal = None if active == self.active else self._change(active, before, now)
        if active and self.armed and now.t - self.first_read >= self.debounce_s:
            return self._fire(1.0)
        return signal

    def _change(self, active: bool, before: When, now: When) -> Signal | None:
        signal = None
        edge = When((before.t + now.t) / 2, before.earliest, now.latest)
        if active:
            self.armed |= edge.t - self.first_read >= _REST_S
        elif self.armed:
            # The contact opened again before the debounce time was confirmed. If the readings were
            # far enough apart for a real tap to fit between them, report it with doubt.
            longest = edge.latest - self.changed.earliest
            if longest >= self.debounce_s + _TAP_BEYOND_DEBOUNCE_S:
                signal = self._fire(_UNCONFIRMED)
        self.active, self.changed, self.first_read = active, edge, now.t
        return signal

    def _fire(self, confidence: float) -> Signal:
        self.armed = False
        return Signal(when=self.changed, kind=self.kind, confidence=confidence)


class Contacts:
    def __init__(self, settings: LinkSettings) -> None:
        self._settings = settings
        self._contacts: list[_Contact] = []
        self._before: When | None = None

    def feed(self, reading: Reading) -> list[Signal]:
        before, now = self._before, reading.when
        self._before = now
        states = {
            kind: bool(reading.inputs >> number - 1 & 1) != (kind in self._settings.normally_closed)
            for kind, number in self._settings.inputs.items()
        }
        if (
            before is None
            or reading.afresh
            or now.latest - before.earliest > _LONGEST_READING_GAP_S
        ):
            debounce_s = self._settings.debounce_ms / 1000
            # A module may report every contact as open while it restarts. So a contact that was
            # closed before the gap must rest before it can signal again.
            held = {contact.kind for contact in self._contacts if contact.active}
            self._contacts = [
                _Contact(kind, debounce_s, active, now, not (active or kind in held), now.t)
                for kind, active in states.items()
            ]
            return []
        signals = (contact.read(states[contact.kind], before, now) for contact in self._contacts)
        return [signal for signal in signals if signal]

    def interrupt(self) -> None:
        self._before = None

    def held_for(self, kind: SignalKind) -> float:
        for contact in self._contacts:
            if contact.kind == kind and contact.active and (last := self._before):
                return last.t - contact.changed.t
        return 0.0
