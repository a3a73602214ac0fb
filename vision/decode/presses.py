"""Fingers on the centre console, and the console opening, as events."""

from referee import DOUBTFUL, ConsoleTouch, Event, Signal, When
from vision.observations import HandLog, Touch
from vision.table.plan import CONSOLE_HALF

_OPENS_WITHIN_S = 2.0
_OPENING_S = 0.3  # The least time from a press until the console visibly opens.
_LOST_FINGERS_MM = 35  # Dark fingers on a dark console seem to end short of it.


def console_events(hand: HandLog, last_discard: float) -> list[Event]:
    """The console's events.

    Fingers that stop just short of it count only after the last discard.
    """
    # A raised console is mistaken for a hand, so ignore touches while it is open.
    touches = [
        touch
        for touch in hand.touches
        if _reach(touch) < CONSOLE_HALF + _LOST_FINGERS_MM
        and not any(-_OPENING_S < touch.start - x.when.t < _OPENS_WITHIN_S for x in hand.rises)
    ]
    on_it = [touch for touch in touches if _reach(touch) < CONSOLE_HALF]
    if all(touch.end < last_discard for touch in on_it):
        on_it += [touch for touch in touches if touch.start > last_discard]
    events: list[Event] = [
        ConsoleTouch(
            when=When(touch.start, touch.start, touch.end),
            actor=touch.seat,
            place=touch.place,
            id=f"touch:{touch.id}",
        )
        for touch in on_it
    ]
    for rise in hand.rises:
        seen, when = rise.when.t, rise.when
        if lately := [x for x in on_it if x.start < seen < x.end + _OPENS_WITHIN_S]:
            when = When(min(lately[-1].end, seen), lately[-1].start, seen)
        # This has never been tested on a real table, so alone it gives only `review`.
        events.append(
            Signal(when=when, kind="centre-open", confidence=DOUBTFUL, id=f"rise:{rise.id}")
        )
    return events


def _reach(touch: Touch) -> float:
    return max(map(abs, touch.place))
