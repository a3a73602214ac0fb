"""Whether a hand, as the camera told it, adds up. It needs no truth, only the game's own counts."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from referee.events import (
    AddedKan,
    Call,
    ClosedKan,
    Discard,
    Draw,
    DrawnHand,
    Event,
    HandShown,
    Indicator,
    RiverSeen,
    SetAside,
    Signal,
    Win,
)
from referee.judge import judge
from referee.ledger.game import dealer_repeats
from referee.rules.rulebook import RuleBook
from referee.state.hand import Hand
from referee.state.incident import GUESSED, SURE
from referee.tiles import BACK, UNREAD, kind_of

Fault: TypeAlias = Literal["wall", "rivers", "tiles", "ending", "dealer"]

_WELL_READ = 0.7
_EVEN_ODDS = 0.5


@dataclass(frozen=True)
class SelfCheck:
    faults: tuple[Fault, ...]  # Empty if it adds up.
    discards: int
    # The seat and the likeliest name of each discard that was hidden or hard to read.
    doubtful: tuple[tuple[int, str], ...]


def check_hand(events: Sequence[Event], book: RuleBook, next_dealer: int | None) -> SelfCheck:
    """`events` are one finished hand's. `next_dealer` is None if no hand of its game follows."""
    hand = judge(events, book).hands[0]
    book = book.for_players(len(hand.start.seats))
    fits: dict[Fault, bool] = {
        "wall": _draws_match_the_wall(hand, book),
        "rivers": _discards_match_the_rivers(hand),
        "tiles": _tiles_match_the_set(hand, book),
        "ending": any(isinstance(event, Win | DrawnHand) for event in events)
        or bool(hand.result.kind)
        or _was_cut_short(hand),
        "dealer": next_dealer is None or next_dealer in _possible_dealers(hand, book),
    }
    discards = [event for event in events if isinstance(event, Discard)]
    return SelfCheck(
        tuple(fault for fault, is_fine in fits.items() if not is_fine),
        len(discards),
        doubtful_discards(discards),
    )


def doubtful_discards(discards: Sequence[Discard]) -> tuple[tuple[int, str], ...]:
    return tuple((each.actor, each.pai) for each in discards if _is_doubtful(each))


def _is_doubtful(discard: Discard) -> bool:
    return discard.pai == UNREAD or discard.reading < _WELL_READ


def _was_cut_short(hand: Hand) -> bool:
    """By a press in mid-play, which leaves no ending to be read."""
    pressed = (each for each in hand.incidents if isinstance(each.finding.event, Signal))
    return any(each.finding.confidence >= SURE for each in pressed)


def _draws_match_the_wall(hand: Hand, book: RuleBook) -> bool:
    if hand.start.oya is None:  # It was under way when watching began.
        return True
    draws = [event for event in hand.events if isinstance(event, Draw)]
    first = next((e for e in hand.events if isinstance(e, Draw | Discard | SetAside)), None)
    drawn = len(draws) + (not isinstance(first, Draw))  # The dealer's first may be dealt.
    left = book.draws_in_a_hand(len(hand.start.seats)) - drawn
    went_round = sum(isinstance(event, Discard) for event in hand.events) > len(hand.start.seats)
    ran_out = any(isinstance(event, DrawnHand) for event in hand.events) and went_round
    if ran_out and hand.result.reason in (None, "nine-terminals"):
        return 0 <= left <= book.tiles.flowers  # Flowers that nobody drew stay in the wall.
    return left >= 0


def _discards_match_the_rivers(hand: Hand) -> bool:
    """Each discard was seen and came in its turn, and no river holds more or fewer."""
    seats, lying = hand.start.seats, Counter[int]()
    to_play, is_unseen = hand.start.oya, False
    for event in hand.events:
        match event:
            case Discard(actor=seat):
                if is_unseen or to_play not in (None, seat) or seat not in seats:
                    return False
                is_unseen = event.confidence <= GUESSED
                lying[seat] += 1
                to_play = seats[(seats.index(seat) + 1) % len(seats)]
            case Call():
                if event.confidence <= GUESSED:
                    return False
                is_unseen = False  # A discard that is called at once shows only in the meld.
                lying[event.target] -= 1
                to_play = event.actor
            case RiverSeen(actor=seat):
                if hand.start.oya is not None and sum(event.rows) != lying[seat]:
                    return False
                lying[seat] = sum(event.rows)
    return not is_unseen


def _tiles_match_the_set(hand: Hand, book: RuleBook) -> bool:
    """Each discard and meld was read, and the table shows no more of a tile than the set has."""
    doubtful = [e for e in hand.events if isinstance(e, Discard) and _is_doubtful(e)]
    all_right = math.prod(0 if each.pai == UNREAD else each.reading for each in doubtful)
    if all_right < _EVEN_ODDS:
        return False
    if any(isinstance(event, Call) and UNREAD in event.consumed for event in hand.events):
        return False
    in_set = book.tile_set(len(hand.start.seats))
    kinds = Counter[str]()
    for name, count in in_set.items():
        kinds[kind_of(name)] += count
    seen = Counter(name for name in _face_up(hand) if name not in (UNREAD, BACK))
    # A red five that is read as plain is no fault here, so plain ones are counted by their kind.
    reds_fit = all(n <= in_set.get(name, 0) for name, n in seen.items() if name != kind_of(name))
    return reds_fit and not Counter(map(kind_of, seen.elements())) - kinds


def _face_up(hand: Hand) -> Iterator[str]:
    shown: dict[int, tuple[str, ...]] = {}
    if hand.start.dora_marker:
        yield hand.start.dora_marker
    for event in hand.events:
        match event:
            case Discard() | AddedKan() | SetAside():
                yield event.pai
            case Call() | ClosedKan():
                yield from event.consumed
            case Indicator():
                yield event.dora_marker
            case HandShown():
                shown[event.actor] = event.tiles
    for tiles in shown.values():
        yield from tiles


def _possible_dealers(hand: Hand, book: RuleBook) -> set[int]:
    seats, dealer = hand.start.seats, hand.start.oya
    if dealer is None or dealer not in seats:
        return set(seats)
    repeats = dealer_repeats(dealer, hand.result, book)
    following = seats[(seats.index(dealer) + 1) % len(seats)]
    return {dealer, following} if repeats is None else {dealer if repeats else following}
