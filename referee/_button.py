"""button-press: the centre opened after the dealer's first discard, before the hand ended."""

from referee._events import Call, ConsoleTouch, Discard, Draw, Event, RiverSeen, Signal
from referee._hand import Hand
from referee._incident import Incident, certainty_of
from referee._rulebook import RuleBook

_OPENS_WITHIN_S = 2.0  # Presses this close together are also one press.
_TOUCH_SLACK_S = 0.3
# Ron is spoken, not seen. After this long with no play, the hand may well have ended by word.
_STALE_S = 20.0


def button_press(hand: Hand, play: list[Event], rules: RuleBook) -> list[Incident]:
    foul = rules.fouls.button_press
    opened = [e for e in play if isinstance(e, Signal) and e.kind == "centre-open"]
    found = []
    under_way = False
    last_move: Event | None = None
    handled_until = float("-inf")
    for event in play:
        under_way |= isinstance(event, Discard | RiverSeen)
        if isinstance(event, Discard | Draw | Call | RiverSeen):
            last_move = event
        t = event.when.t
        pressed = isinstance(event, Signal) and event.kind in ("centre-button", "centre-open")
        if not (pressed and under_way and last_move) or t <= handled_until:
            continue
        handled_until = t + _OPENS_WITHIN_S
        opening = [signal for signal in opened if signal.when.t <= handled_until]
        penalty = foul.penalty if opening else foul.unopened_penalty
        if penalty == "allowed" or hand.blind_between(last_move.when.t, t):
            continue
        touches = _touches(hand, event)
        fresh = t - last_move.when.t <= _STALE_S
        found.append(
            Incident(
                rule="button-press",
                cause="centre-opened" if opening else "pressed-only",
                seat=touches[0].actor if len({touch.actor for touch in touches}) == 1 else None,
                t=t,
                hand=hand.number,
                certainty=certainty_of(event.confidence, hand.start.confidence, float(fresh)),
                penalty=penalty,
                evidence=(*touches, event, *(signal for signal in opening if signal is not event)),
            )
        )
    return found


def _touches(hand: Hand, signal: Event) -> list[ConsoleTouch]:
    """The fingers on the console at a press, or just before an opening heard without one."""
    t = signal.when.t
    since = t - (_TOUCH_SLACK_S if signal.type == "centre-button" else _OPENS_WITHIN_S)
    return [
        event
        for event in hand.events
        if isinstance(event, ConsoleTouch)
        and event.when.earliest <= t + _TOUCH_SLACK_S
        and event.when.latest >= since
    ]
