"""From the observation log to events, with no pixels and no state."""

from collections.abc import Iterable

from referee import Blind, Event, RuleBook, When
from vision.decode.story import decode_hand
from vision.observations import BlindSpell, HandLog, Log


def retell_log(log: Log, book: RuleBook | None) -> list[Event]:
    """Every hand's events, and then every blind spell."""
    events = [event for hand in log.hands for event in decode_hand(hand, book)]
    return events + blind_events(log.blind)


def retell_hand(hand: HandLog, book: RuleBook | None) -> list[Event]:
    """One hand's events with its blind spells; none if nothing was played."""
    return with_spells(decode_hand(hand, book), hand)


def with_spells(events: list[Event], hand: HandLog) -> list[Event]:
    if not events:
        return []
    # The referee takes a spell to be in the hand in which it begins.
    start = events[0].when.t
    return events + blind_events(
        BlindSpell(max(spell.start, start), spell.end) for spell in hand.blind if start < spell.end
    )


def blind_events(spells: Iterable[BlindSpell]) -> list[Event]:
    return [Blind(when=When(x.start, x.start, x.end), id=f"blind:{x.start:.3f}") for x in spells]
