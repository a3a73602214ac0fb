"""Chooses the rule book for an input when the user names none."""

from referee import HandStart, Judgement, Record, judge, load_rule_book

PARLOUR_BOOKS = ("yonma", "sanma")  # The default, and then the book for three players.


def book_for_record(record: Record) -> str:
    """The name of the shipped book that a record was most likely played under.

    An MJAI record with nothing particular to either may come from a parlour or from Tenhou. It gets
    the parlour's book, unless Tenhou's agrees better with the record's own payments.
    """
    if not record.rules_are_guessed:
        return record.rules
    players = next(len(event.seats) for event in record.events if isinstance(event, HandStart))
    return min(
        ("yonma" if players == 4 else "sanma", "tenhou"),
        key=lambda name: hands_paid_differently(record, judge(record.events, load_rule_book(name))),
    )


def hands_paid_differently(record: Record, judgement: Judgement) -> int:
    """How many hands the record pays in one way and the judgement in another."""
    pairs = zip(record.stated, (hand.result.deltas for hand in judgement.hands), strict=True)
    return sum(bool(stated and ours and stated != ours) for stated, ours in pairs)
