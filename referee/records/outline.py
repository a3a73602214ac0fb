"""Prepares judged hands for both export formats: grouped into games, with seats renumbered."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from referee.events import (
    AddedKan,
    Answer,
    Call,
    ClosedKan,
    Discard,
    Draw,
    Event,
    Indicator,
    Riichi,
    Ruling,
    SetAside,
    StatedWin,
)
from referee.judge import Judgement
from referee.ledger.result import PaidWin, Result
from referee.records.record import RecordError
from referee.rules.rulebook import RuleBook
from referee.rules.rulebook_file import SHIPPED_BOOKS, load_rule_book
from referee.state.hand import Hand
from referee.state.incident import event_name
from referee.tiles import UNREAD

Move = Draw | Discard | Call | ClosedKan | AddedKan | SetAside | Riichi | Indicator
CORRECTIONS_NOTE = "staff's corrections of the scores show only in the next hand's scores"
_Seated = TypeVar("_Seated", bound=Event | StatedWin)
_INCIDENT_KEY = re.compile(r"(\S+) (.*?)(?: seat (\d))?")


class Notes:
    """Notes on what an export leaves out, without repeats, in the order first added."""

    def __init__(self) -> None:
        self._said: dict[str, None] = {}

    def add(self, note: str) -> None:
        self._said[note] = None

    def __iter__(self) -> Iterator[str]:
        return iter(self._said)


@dataclass
class Outline:
    """One hand, with its seats numbered as in a record: seat 0 is the game's first dealer."""

    players: int
    wind: int
    dealer: int
    honba: int
    sticks: int
    scores: list[int]
    unknown: list[str]  # Which of the fields above are only placeholders, by their MJAI names.
    indicator: str  # The first dora indicator.
    tehais: list[list[str]] | None  # None if it was filmed.
    events: list[Event]  # In time order, from its start on.
    result: Result
    has_fouls: bool


@dataclass
class GameOutline:
    rules: RuleBook
    book_name: str | None  # None unless it is a shipped rule book.
    east_only: bool
    names: list[str]  # Four, of which the last is "" with three players.
    sides: list[int]  # For each of the record's seats, where that player sat at the table.
    hands: list[Outline]


def outline_games(
    judgement: Judgement,
    rules: RuleBook,
    names: Sequence[Sequence[str]],
    sides: Sequence[tuple[int, ...] | None],
    notes: Notes,
) -> list[GameOutline]:
    book_name = next((name for name in SHIPPED_BOOKS if load_rule_book(name) == rules), None)
    ledgers = dict(zip(judgement.first_hands, judgement.games, strict=False))
    starts = sorted({0, *judgement.first_hands})
    games = []
    for number, (start, end) in enumerate(zip(starts, [*starts[1:], None], strict=True)):
        if not (hands := _seen_whole(judgement.hands[start:end], notes)):
            continue
        order = _order_of_play(hands[0])
        given = [*(names[number] if number < len(names) else ()), "", "", "", ""]
        earlier = sides[number] if number < len(sides) else None
        sat = [earlier[seat] if earlier and seat < len(earlier) else seat for seat in order]
        called = [given[seat] or f"Seat {side}" for seat, side in zip(order, sat, strict=True)]
        ledger = ledgers.get(start)
        if ledger and any(row.cause == "correction" for row in ledger.rows):
            notes.add(CORRECTIONS_NOTE)
        book = rules.for_players(len(order))
        games.append(
            GameOutline(
                rules=book,
                book_name=book_name,
                east_only=((ledger and ledger.winds) or book.game.winds) == 1,
                names=[*called, ""][:4],
                sides=sat,
                hands=[_outline(hand, order, book, notes) for hand in hands],
            )
        )
    if not games:
        raise RecordError("there is no hand that was seen from its start", "no-start")
    return games


def _seen_whole(hands: list[Hand], notes: Notes) -> list[Hand]:
    whole: list[Hand] = []
    for hand in hands:
        if hand.start.oya not in hand.start.seats or hand.start.oya != hand.position.dealer:
            notes.add(f"hand {hand.number} is left out, as its start was not seen")
        elif whole and set(hand.start.seats) != set(whole[0].start.seats):
            notes.add(f"hand {hand.number} is left out, as other seats are taken in it")
        else:
            whole.append(hand)
    return whole


def _order_of_play(hand: Hand) -> list[int]:
    """The seats, from the game's first dealer on."""
    seats = sorted(hand.start.seats)
    first = seats.index(hand.start.oya or 0) + 1 - (hand.position.kyoku or 1)
    return [seats[(first + step) % len(seats)] for step in range(len(seats))]


def _outline(hand: Hand, order: list[int], rules: RuleBook, notes: Notes) -> Outline:
    position, start, dealer = hand.position, hand.start, order.index(hand.start.oya or 0)
    stated = {
        "bakaze": position.wind,
        "kyoku": position.kyoku,
        "honba": position.honba,
        "kyotaku": position.pot,
        "scores": None if position.provisional else position.scores,
    }
    if unknown := [key for key, value in stated.items() if value is None]:
        notes.add("where the round or scores are not known, other programs will see placeholders")
    if hand.result.deltas is None:
        notes.add("some hands have no payment, as something that it turns on is not known")
    dealt = dict(zip(start.seats, start.tehais or (), strict=False))
    events = [e for e in _with_rulings(hand, order) if e.seats_named <= set(order)]
    indicator = start.dora_marker or UNREAD
    if indicator == UNREAD and (turned := _first_indicator(events)):
        indicator = turned.dora_marker
        events = [event for event in events if event is not turned]
    return Outline(
        players=len(order),
        wind=position.wind or 0,
        dealer=dealer,
        honba=position.honba or 0,
        sticks=(position.pot or 0) // 1000,
        scores=_by_seat(position.scores or [rules.game.start_points] * 4, order),
        unknown=unknown,
        indicator=indicator,
        tehais=[list(dealt.get(seat, [UNREAD] * 13)) for seat in order] if dealt else None,
        events=[_reseated(event, order) for event in events],
        result=_reseated_result(hand.result, order),
        has_fouls=bool(hand.incidents),
    )


def _first_indicator(events: list[Event]) -> Indicator | None:
    """The event in which the camera saw the first dora indicator, if that came before any kan."""
    first = next((e for e in events if isinstance(e, Indicator) or e.type.endswith("kan")), None)
    return first if isinstance(first, Indicator) else None


def _with_rulings(hand: Hand, order: list[int]) -> list[Event]:
    """The hand's events, then its rulings. Only the events that a ruling refers to keep an id."""
    events = [event for event in hand.events if not isinstance(event, Ruling)]
    ids: dict[str, str] = {}
    rulings = []
    for ruling in hand.rulings:
        if key := _INCIDENT_KEY.fullmatch(ruling.on):
            rule, name, seat = key.groups()
            ids.setdefault(name, f"hand{hand.number}-{len(ids)}")
            whose = f" seat {order.index(int(seat))}" if seat and int(seat) in order else ""
            rulings.append(replace(ruling, when=events[-1].when, on=f"{rule} {ids[name]}{whose}"))
    return [*(replace(event, id=ids.get(event_name(event))) for event in events), *rulings]


def _by_seat(values: Sequence[int], order: list[int]) -> list[int]:
    return [*(values[seat] for seat in order), 0][:4]


def _reseated(event: _Seated, order: list[int]) -> _Seated:
    changes: dict[str, Any] = {}
    for key in ("actor", "target", "seat"):
        if (seat := getattr(event, key, None)) is not None:
            changes[key] = order.index(seat) if seat in order else 3
    for key in ("tenpai", "riichi"):
        if (seats := getattr(event, key, None)) is not None:
            changes[key] = tuple(sorted(order.index(seat) for seat in seats if seat in order))
    if isinstance(event, Answer) and event.wins:
        changes["wins"] = tuple(_reseated(win, order) for win in event.wins)
    return replace(event, **changes) if changes else event


def _reseated_result(result: Result, order: list[int]) -> Result:
    def reseated_win(win: PaidWin) -> PaidWin:
        return replace(
            win,
            event=_reseated(win.event, order),
            liable=None if win.liable is None else order.index(win.liable),
            worth=win.worth and _by_seat(win.worth, order),
            deltas=win.deltas and _by_seat(win.deltas, order),
        )

    return replace(
        result,
        deltas=result.deltas and _by_seat(result.deltas, order),
        wins=[reseated_win(win) for win in result.wins],
        tenpai=result.tenpai and sorted(map(order.index, result.tenpai)),
        sticks=_by_seat(result.sticks, order),
        fines=_by_seat(result.fines, order),
    )


def in_turn(events: Sequence[Event], dealer: int) -> list[Event]:
    """Reorder events into the strict turns that record formats need.

    A premature draw moves to after the discard that it came before, or is dropped if that discard
    was called. The dealer's first draw, which a camera does not see, is added.
    """
    ordered: list[Event] = []
    holder: int | None = dealer
    early: Draw | None = None
    last: Event | None = None  # The latest move.
    for event in events:
        if not isinstance(event, Move) or isinstance(event, Indicator):
            ordered.append(event)
            continue
        if last is None and not (isinstance(event, Draw) and event.actor == dealer):
            ordered.append(last := Draw(when=event.when, actor=dealer))
        if isinstance(event, Draw) and holder not in (None, event.actor):
            early = event
            continue
        if isinstance(event, Call) and isinstance(last, Draw):
            ordered = [other for other in ordered if other is not last]
        ordered.append(last := event)
        if isinstance(event, Discard):
            holder = early.actor if early else None
            if early:
                ordered.append(last := early)
            early = None
        elif isinstance(event, Draw | Call):
            holder = event.actor
    return ordered
