"""Alters real hands: plants one foul, or hides what a camera could not see.

It keeps its own account of the tiles, and asks the `mahjong` library's shanten count what is
ready, so that it shares no reasoning with the referee.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from random import Random

from mahjong.shanten import Shanten

from referee import (
    KINDS,
    AddedKan,
    Call,
    ClosedKan,
    Discard,
    Draw,
    DrawnHand,
    Event,
    HandShown,
    HandStart,
    Riichi,
    RiichiWithdrawn,
    SetAside,
    StaffEntry,
    When,
    Win,
    kind_of,
)  # fmt: skip

_NOW = When.at(0)


@dataclass
class _Moment:
    """The state of a hand just before `event`."""

    before: list[Event]
    event: Event
    after: list[Event]
    start: HandStart
    hands: list[list[str]]
    in_riichi: set[int]
    draws_left: int


# A planter returns the seat at fault and the altered events, or None if the foul cannot be planted
# at this moment.
_Planted = tuple[int, list[Event]] | None


def _moments(events: list[Event]) -> Iterator[_Moment]:
    start = events[0]
    assert isinstance(start, HandStart)
    hands = [list(tiles) for tiles in start.tehais or ()]
    in_riichi: set[int] = set()
    draws_left = 70 if len(hands) == 4 else 55
    for index, event in enumerate(events):
        yield _Moment(
            events[:index], event, events[index + 1 :], start, hands, in_riichi, draws_left
        )
        if isinstance(event, Draw):
            hands[event.actor].append(event.pai)
            draws_left -= 1
        elif isinstance(event, Discard | AddedKan | SetAside):
            hands[event.actor].remove(event.pai)
        elif isinstance(event, Call | ClosedKan):
            for tile in event.consumed:
                hands[event.actor].remove(tile)
        elif isinstance(event, Riichi):
            in_riichi.add(event.actor)


def _shanten(tiles: list[str]) -> int:
    kinds = [kind_of(tile) for tile in tiles]
    return Shanten.calculate_shanten([kinds.count(kind) for kind in KINDS])


def _waits(tiles: list[str]) -> set[str]:
    kinds = [kind_of(tile) for tile in tiles]
    return {kind for kind in KINDS if kinds.count(kind) < 4 and _shanten([*tiles, kind]) == -1}


def _premature_draw(m: _Moment) -> _Planted:
    if isinstance(m.event, Discard) and isinstance(draw := m.after[0], Draw):
        return draw.actor, [*m.before, draw, m.event, *m.after[1:]]
    return None


def _barred_action(m: _Moment) -> _Planted:
    planted = _premature_draw(m)
    calls = planted and any(isinstance(e, Call) and e.actor == planted[0] for e in m.after)
    return planted if calls else None


def _tile_count(m: _Moment) -> _Planted:
    if not isinstance(m.event, Draw) or not isinstance(m.after[0], Discard) or m.draws_left < 3:
        return None
    doubled_or_skipped = [m.event] * 2 * (m.draws_left % 2)
    return m.event.actor, [*m.before, *doubled_or_skipped, m.after[0]]


def _invalid_meld(m: _Moment) -> _Planted:
    if isinstance(call := m.event, Call):
        odd = [t for t in m.hands[call.actor] if t[1:2] != call.pai[1:2]]
        if odd:
            return call.actor, [*m.before, replace(call, consumed=(odd[0], *call.consumed[1:]))]
    return None


def _swap_call(m: _Moment) -> _Planted:
    if isinstance(discard := m.event, Discard) and isinstance(call := m.before[-1], Call):
        like = [t for t in m.hands[call.actor] if kind_of(t) == kind_of(call.pai)]
        return (call.actor, [*m.before, replace(discard, pai=like[0])]) if like else None
    return None


def _false_win(m: _Moment) -> _Planted:
    if isinstance(discard := m.event, Discard):
        seat = (discard.actor + 1) % len(m.hands)
        if _shanten(m.hands[seat]) > 0:
            return seat, [*m.before, discard, Win(when=_NOW, actor=seat, target=discard.actor)]
    return None


def _noten_riichi(m: _Moment) -> _Planted:
    """A player's last discard of a hand that runs out becomes a riichi."""
    discard, rest = m.event, m.after
    if not isinstance(discard, Discard) or not 0 < m.draws_left < len(m.hands):
        return None
    seat, runs_out = discard.actor, any(isinstance(e, DrawnHand) for e in rest)
    acts_again = any(getattr(e, "actor", None) == seat for e in rest)
    if runs_out and not acts_again and len(m.hands[seat]) == 14 and _shanten(m.hands[seat]) > 0:
        return seat, [*m.before, Riichi(when=_NOW, actor=seat), discard, *rest]
    return None


def _riichi_kan(m: _Moment) -> _Planted:
    if not isinstance(draw := m.event, Draw) or draw.actor not in m.in_riichi or m.draws_left < 3:
        return None
    hand = m.hands[draw.actor]
    same = [t for t in hand if kind_of(t) == kind_of(draw.pai)]
    if len(same) == 3 and _waits(hand) != _waits([t for t in hand if t not in same]):
        return draw.actor, [
            *m.before,
            draw,
            ClosedKan(when=_NOW, actor=draw.actor, consumed=(*same, draw.pai)),
        ]
    return None


def _riichi_hand_change(m: _Moment) -> _Planted:
    if (
        isinstance(d := m.event, Discard)
        and d.actor in m.in_riichi
        and isinstance(m.before[-1], Draw)
    ):
        other = next(tile for tile in m.hands[d.actor] if kind_of(tile) != kind_of(d.pai))
        return d.actor, [*m.before, replace(d, pai=other, tsumogiri=False)]
    return None


def _riichi_without_points(m: _Moment) -> _Planted:
    if isinstance(riichi := m.event, Riichi) and m.start.scores:
        scores = tuple(900 if seat == riichi.actor else s for seat, s in enumerate(m.start.scores))
        return riichi.actor, [replace(m.start, scores=scores), *m.before[1:], riichi, *m.after]
    return None


def _riichi_without_draw(m: _Moment) -> _Planted:
    if (
        isinstance(d := m.event, Discard)
        and m.draws_left < len(m.hands)
        and d.actor not in m.in_riichi
    ):
        return d.actor, [*m.before, Riichi(when=_NOW, actor=d.actor)]
    return None


def _furiten_riichi(m: _Moment) -> _Planted:
    """A win by ron in riichi is passed up."""
    if (
        isinstance(win := m.event, Win)
        and win.actor in m.in_riichi
        and isinstance(m.before[-1], Discard)
    ):
        return win.actor, [*m.before, Draw(when=_NOW, actor=(win.target + 1) % len(m.hands))]
    return None


def _riichi_withdrawn(m: _Moment) -> _Planted:
    if isinstance(riichi := m.event, Riichi):
        return riichi.actor, [*m.before, riichi, RiichiWithdrawn(when=_NOW, actor=riichi.actor)]
    return None


def _last_tile_kan(m: _Moment) -> _Planted:
    if isinstance(last := m.event, Discard) and m.draws_left == 0:
        seat = (last.actor + 1) % len(m.hands)
        return seat, [*m.before, last, Draw(when=_NOW, actor=seat)]
    return None


def _false_nine_terminals(m: _Moment) -> _Planted:
    if isinstance(draw := m.event, Draw) and len(m.before) == 1:
        orphans = {t for t in [*m.hands[draw.actor], draw.pai] if t[0] not in "2345678"}
        return (draw.actor, [*m.before, draw, DrawnHand(when=_NOW)]) if len(orphans) < 9 else None
    return None


def _flower_discard(m: _Moment) -> _Planted:
    if isinstance(draw := m.event, Draw):
        flower = replace(draw, pai="flower")
        return draw.actor, [*m.before, flower, Discard(when=_NOW, actor=draw.actor, pai="flower")]
    return None


def _check_tile_ron(m: _Moment) -> _Planted:
    if isinstance(win := m.event, Win) and isinstance(discard := m.before[-1], Discard):
        entry = StaffEntry(when=_NOW, actor=win.actor, rule="exposed-tile", pai=discard.pai)
        return win.actor, [*m.before, entry, win]
    return None


# For each foul: its planter, and the rule book and number of players that it is judged with.
PLANTERS: dict[str, tuple[Callable[[_Moment], _Planted], str, int | None]] = {
    "premature-draw": (_premature_draw, "tenhou", None),
    "barred-action": (_barred_action, "yonma", 4),
    "tile-count": (_tile_count, "tenhou", None),
    "invalid-meld": (_invalid_meld, "tenhou", None),
    "swap-call": (_swap_call, "tenhou", None),
    "false-win": (_false_win, "tenhou", None),
    "noten-riichi": (_noten_riichi, "yonma", 4),
    "riichi-kan": (_riichi_kan, "tenhou", None),
    "riichi-hand-change": (_riichi_hand_change, "tenhou", None),
    "riichi-without-points": (_riichi_without_points, "tenhou", None),
    "riichi-without-draw": (_riichi_without_draw, "tenhou", None),
    "furiten-riichi": (_furiten_riichi, "sanma", 3),
    "riichi-withdrawn": (_riichi_withdrawn, "tenhou", None),
    "last-tile-kan": (_last_tile_kan, "tenhou", None),
    "false-nine-terminals": (_false_nine_terminals, "tenhou", None),
    "flower-discard": (_flower_discard, "sanma", 3),
    "check-tile-ron": (_check_tile_ron, "yonma", 4),
}


def plant(rule: str, events: list[Event], rng: Random) -> _Planted:
    """One hand with the foul at a random moment that allows it."""
    offers = [planted for m in _moments(events) if (planted := PLANTERS[rule][0](m))]
    if not offers:
        return None
    seat, altered = rng.choice(offers)
    return seat, _renumbered(altered)


def as_filmed(events: list[Event]) -> list[Event]:
    """Concealed tiles are unknown until a winner, or a ready hand at a draw, lays them open."""
    filmed: list[Event] = []
    for m in _moments(events):
        match m.event:
            case HandStart():
                filmed.append(replace(m.event, tehais=None))
            case Draw():
                wins = isinstance(m.after[0], Win)
                filmed.append(m.event if wins else replace(m.event, pai="?"))
            case Discard():
                filmed.append(replace(m.event, tsumogiri=None))
            case Win(actor=seat):
                tiles = m.hands[seat][: -1 if seat == m.event.target else None]
                filmed += [_shown(seat, tiles), m.event]
            case DrawnHand() if m.draws_left == 0:
                ready = [seat for seat, tiles in enumerate(m.hands) if _waits(tiles)]
                filmed += [_shown(seat, m.hands[seat]) for seat in ready]
                filmed.append(replace(m.event, tenpai=tuple(ready)))
            case _:
                filmed.append(m.event)
    return _renumbered(filmed)


def _shown(seat: int, tiles: list[str]) -> HandShown:
    return HandShown(
        when=_NOW, actor=seat, tiles=tuple(sorted(tiles, key=lambda t: KINDS.index(kind_of(t))))
    )


def _renumbered(events: list[Event]) -> list[Event]:
    return [replace(event, when=When.at(index)) for index, event in enumerate(events)]
