"""premature-draw: the tile leaves the wall before the previous discard lands."""

from collections import Counter

from referee._events import AddedKan, Call, ClosedKan, Discard, Draw, Event, SetAside
from referee._hand import Hand
from referee._incident import Incident, certainty_of
from referee._rulebook import RuleBook


def premature_draw(hand: Hand, play: list[Event], rules: RuleBook) -> list[Incident]:
    foul = rules.fouls.premature_draw
    if foul.penalty == "allowed":
        return []
    found = []
    to_discard = hand.start.oya  # Whose discard the table is waiting for.
    early: Draw | None = None
    replacements: Counter[int] = Counter()
    for event in play:
        match event:
            case SetAside() | ClosedKan() | AddedKan():
                replacements[event.actor] += 1
            case Call():
                replacements[event.actor] += event.kind == "daiminkan"
                to_discard, early = event.actor, None
            case Draw() if to_discard is None or to_discard == event.actor:
                replacements[event.actor] -= (
                    to_discard is not None and replacements[event.actor] > 0
                )
                to_discard = event.actor
            case Draw() if replacements[event.actor] > 0:
                replacements[event.actor] -= 1  # A forgotten replacement may be taken at any time.
            case Draw() if to_discard is not None and event.actor == hand.seat_after(to_discard):
                early = early or event
            case Discard() if early and event.actor == to_discard:
                apart = event.when.earliest - early.when.latest >= foul.margin_seconds
                likely = event.when.t - early.when.t >= foul.margin_seconds
                if likely and not hand.blind_between(early.when.earliest, event.when.latest):
                    certainty = certainty_of(early.confidence, event.confidence)
                    found.append(
                        Incident(
                            rule="premature-draw",
                            cause="early-draw",
                            seat=early.actor,
                            t=early.when.t,
                            hand=hand.number,
                            certainty=certainty if apart else "review",
                            penalty=foul.penalty,
                            evidence=(early, event),
                        )
                    )
                to_discard, early = early.actor, None
            case Discard():
                to_discard, early = None, None
    return found
