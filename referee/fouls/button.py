"""button-press: the centre opened after the dealer's first discard, before the hand ended."""

from bisect import bisect_left

from referee.events import (
    Blind,
    Call,
    Collapse,
    ConsoleTouch,
    Discard,
    Draw,
    Event,
    HandShown,
    Riichi,
    RiverSeen,
    Signal,
)
from referee.rules.rulebook import Abort
from referee.state.incident import DOUBTFUL, SURE, Finding
from referee.state.table import Table
from referee.tiles import WINDS

OPENS_WITHIN_S = 2.0  # The centre opens within this long of a press of its button.
_TOUCH_SLACK_S = 0.3
_A_FRAME_S, _BLINK_S = 0.1, 1.2
# A camera cannot hear ron. After this long with no move, the hand may have ended with a spoken
# call, so a press is only marked for review.
_STALE_S = 20.0
_LAID_OPEN = 3  # Fewer face-up tiles than this may just have fallen over.
# A camera may miscount a hand's draws by this many, so with no more than this left the wall may
# really be empty.
_MISCOUNT = 3
_MOST_MISCOUNT = 8  # The most that is allowed for, when some turns are known to have been missed.


def button_press(events: list[Event], table: Table) -> list[Finding]:
    """Find each press of the centre button during play. `events` begin with the hand's start."""
    signals = [event for event in events if isinstance(event, Signal)]
    if not signals:
        return []
    touches = [event for event in events if isinstance(event, ConsoleTouch)]
    openings = [signal for signal in signals if signal.kind == "centre-open"]
    plays = [event for event in events if not isinstance(event, Signal)]
    found = []
    under_way, counted, draws_in_wall, miscount = False, True, table.draws_left, _MISCOUNT
    last_move = doubted_at = blind_until = blink_until = handled_until = float("-inf")
    for event in events:
        t = event.when.t
        match event:
            case Discard() | RiverSeen():
                under_way, last_move = True, t
                miscount += isinstance(event, RiverSeen) and event.confidence < SURE
            case Draw() | Call():
                last_move = t
                draws_in_wall -= isinstance(event, Draw)
                counted &= event.confidence == 1
            # A hand laid open ends play, even if its claim was false, until the next discard.
            case HandShown() if len(event.tiles) >= _LAID_OPEN and not _is_open_riichi(
                events, event
            ):
                under_way = False
            case HandShown() | Collapse():
                doubted_at = t
            case Blind():
                # If the hand had ended during a very short blind spell, its tiles would still be
                # lying open afterwards. So a later press is still reported, for review.
                if event.when.latest - event.when.earliest < _BLINK_S:
                    doubted_at = blink_until = event.when.latest
                else:
                    blind_until = event.when.latest
            case Signal(kind="centre-button" | "centre-open") if under_way and t > handled_until:
                handled_until = t + OPENS_WITHIN_S
                unseen = t < blink_until or last_move < blind_until
                if unseen or (draws_in_wall <= _MISCOUNT and not counted):
                    continue
                first = bisect_left(openings, t, key=lambda signal: signal.when.t)
                opening = [s for s in openings[first : first + 1] if s.when.t <= handled_until]
                fingers = _fingers(touches, event)
                in_play = t - last_move <= _STALE_S and doubted_at < last_move
                may_have_run_out = draws_in_wall <= min(miscount, _MOST_MISCOUNT) and not counted
                goes_on = in_play and not may_have_run_out and not _nearly_aborted(plays, t, table)
                fresh = 1 if goes_on else DOUBTFUL
                found.append(
                    Finding(
                        "button-press",
                        "centre-opened" if opening else "pressed-only",
                        fingers[0].actor if len({touch.actor for touch in fingers}) == 1 else None,
                        event,
                        min(event.confidence, events[0].confidence, fresh),
                        (*fingers[:1], event, *(s for s in opening if s is not event)),
                    )
                )
    return found


def _is_open_riichi(events: list[Event], shown: HandShown) -> bool:
    return any(isinstance(e, Riichi) and e.open and e.actor == shown.actor for e in events)


def _nearly_aborted(events: list[Event], t: float, table: Table) -> bool:
    """Whether the hand is so close to an abortive draw that one misread move could hide it."""
    before = [event for event in events if event.when.t < t]
    tiles = [event.pai for event in before if isinstance(event, Discard)]
    in_riichi = {event.actor for event in before if isinstance(event, Riichi)}
    near: dict[Abort, bool] = {
        "four-winds": len(tiles) <= 4 and any(tiles.count(wind) >= 3 for wind in WINDS),
        "four-riichi": len(table.seats) == 4 and len(in_riichi) >= 3,
        "four-kans": sum(event.type.endswith("kan") for event in before) >= 3,
    }
    return any(near.get(abort) for abort in table.rules.play.abortive_draws)


def _fingers(touches: list[ConsoleTouch], signal: Signal) -> list[ConsoleTouch]:
    """The touches of the console at the time of the signal, or else those nearest to that time.

    Players brush the console all the time. Taking every touch in a wider window would often give
    two players, and leave the seat unknown.
    """
    t = signal.when.t
    early = _TOUCH_SLACK_S if signal.kind == "centre-button" else OPENS_WITHIN_S
    gaps = [
        (max(touch.when.earliest - t, t - touch.when.latest, 0), touch)
        for touch in touches
        if t - early <= touch.when.latest and touch.when.earliest <= t + _TOUCH_SLACK_S
    ]
    nearest = min((gap for gap, _ in gaps), default=0)
    return [touch for gap, touch in gaps if gap <= nearest + _A_FRAME_S]
