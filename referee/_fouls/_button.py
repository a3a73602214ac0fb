"""button-press: the centre opened after the dealer's first discard, before the hand ended."""

from referee._events import Blind, Call, ConsoleTouch, Discard, Draw, Event, RiverSeen, Signal
from referee._incident import DOUBTFUL, Finding

_OPENS_WITHIN_S = 2.0  # Presses this close together are also one press.
_TOUCH_SLACK_S = 0.3
# Ron is spoken, not seen. After this long with no play, the hand may well have ended by word.
_STALE_S = 20.0


def button_press(events: list[Event]) -> list[Finding]:
    """Every press after the first discard. `events` begin with the hand's start."""
    signals = [event for event in events if isinstance(event, Signal)]
    if not signals:
        return []
    touches = [event for event in events if isinstance(event, ConsoleTouch)]
    found = []
    under_way = False
    last_move = blind_until = handled_until = float("-inf")
    for event in events:
        t = event.when.t
        match event:
            case Discard() | RiverSeen():
                under_way, last_move = True, t
            case Draw() | Call():
                last_move = t
            case Blind():
                blind_until = event.when.latest
            case Signal(kind="centre-button" | "centre-open") if under_way and t > handled_until:
                handled_until = t + _OPENS_WITHIN_S
                if last_move < blind_until:
                    continue
                opening = [
                    s for s in signals if s.kind == "centre-open" and t <= s.when.t <= handled_until
                ]
                fingers = _fingers(touches, event)
                fresh = 1 if t - last_move <= _STALE_S else DOUBTFUL
                found.append(
                    Finding(
                        "button-press",
                        "centre-opened" if opening else "pressed-only",
                        fingers[0].actor if len({touch.actor for touch in fingers}) == 1 else None,
                        event,
                        min(event.confidence, events[0].confidence, fresh),
                        (*fingers[:1], event, *(s for s in opening[:1] if s is not event)),
                    )
                )
    return found


def _fingers(touches: list[ConsoleTouch], signal: Signal) -> list[ConsoleTouch]:
    """Those on the console at a press, or last before an opening that came without one."""
    t = signal.when.t
    before = [touch for touch in touches if touch.when.earliest <= t + _TOUCH_SLACK_S]
    if signal.kind == "centre-open" and before:
        t = min(t, max(t - _OPENS_WITHIN_S, *(touch.when.latest for touch in before)))
    return [touch for touch in before if touch.when.latest >= t - _TOUCH_SLACK_S]
