"""Writes MJAI that other programs can replay, and that Tenkame judges the same as the original.

The lines are standard MJAI, in strict turn order. Everything else goes under a `tenkame` key, which
other programs ignore: each move's time and confidence, the table's signals, and staff's entries.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from referee.events import (
    ConsoleTouch,
    Discard,
    DrawnHand,
    Event,
    HandEnd,
    HandShown,
    Riichi,
    RiichiWithdrawn,
    Signal,
    StaffEntry,
    When,
    Win,
)
from referee.records.mjai_reader import OURS, line_keys
from referee.records.outline import GameOutline, Move, Notes, Outline, in_turn
from referee.records.stored import store_events
from referee.tiles import FLOWER, UNREAD, WILDCARD, WINDS

_Line = dict[str, Any]
_HAS_A_LINE = Move | HandShown | RiichiWithdrawn | StaffEntry
_DRAW_REASONS = {
    "triple-ron": "sanchaho",
    "nine-terminals": "kyushukyuhai",
    "four-winds": "sufonrenta",
    "four-riichi": "suchareach",
    "four-kans": "sukaikan",
    "nagashi": "nagashimangan",
    "exhaustive": "fanpai",
}
# A touch of the console only shows who pressed a button, so it is kept only if it is this close to
# a signal.
_TOUCH_MATTERS_WITHIN_S = 5.0
_TICK_S = 0.001  # Times are written to three places.


def mjai_lines(game: GameOutline, notes: Notes) -> Iterator[_Line]:
    """The lines of one game. A three-player game is written in the `nukidora` dialect."""
    yield {
        "type": "start_game",
        "names": game.names,
        "kyoku_first": 4 if game.east_only else 0,
        "aka_flag": game.rules.tiles.red_fives != {},
        OURS: {"sides": game.sides} | ({"rules": game.book_name} if game.book_name else {}),
    }
    for hand in game.hands:
        for line in _HandWriter(hand).lines():
            if _is_an_addition(line):
                notes.add(
                    "shown hands, staff's fouls, flowers and the marked white tile are our "
                    "additions to MJAI, and another program may stop at them"
                )
            yield line
        if hand.tehais is None:
            notes.add('concealed tiles were not seen and are "?"; an AI reviewer needs its own')
        if hand.has_fouls:
            notes.add("another program will not see the fouls, and may stop at an illegal move")
    yield {"type": "end_game"}


def _is_an_addition(line: _Line) -> bool:
    ours = ("show", "foul", "reach_withdrawn")
    return line["type"] in ours or line.get("pai") in (FLOWER, WILDCARD)


class _HandWriter:
    def __init__(self, hand: Outline) -> None:
        self._hand = hand
        self._start, *events = _on_its_own_clock(_without_idle_touches(hand.events))
        self._events = events[:-1] if events and isinstance(events[-1], HandEnd) else events
        self._seen = {id(event) for event in self._events}
        lined = [event for event in self._events if isinstance(event, _HAS_A_LINE)]
        self._moves = in_turn(lined, hand.dealer)
        self._endings = self._ending_lines()
        written = [*self._moves, *(event for event, _ in self._endings)]
        in_lines = [id(event) for event in written if id(event) in self._seen]
        self._others = [event for event in self._events if id(event) not in in_lines]
        # Times are written if the hand was filmed, or if its lines are not in the order of its
        # events.
        self._timed = hand.tehais is None or in_lines != list(map(id, self._events))

    def lines(self) -> Iterator[_Line]:
        yield self._start_line()
        declaring = None
        result = self._hand.result
        ronned = result.kind == "win" or result.reason == "triple-ron"
        last = next((move for move in reversed(self._moves) if isinstance(move, Move)), None)
        for move in self._moves:
            yield self._line(move)
            if isinstance(move, Riichi):
                declaring = move.actor
            elif isinstance(move, Discard) and declaring == move.actor:
                declaring = None
                if move is not last or not ronned:
                    yield {"type": "reach_accepted", "actor": move.actor}
        for event, outcome in self._endings:
            yield self._line(event) | outcome
        others = [self._details(event) for event in self._others]
        yield {"type": "end_kyoku"} | ({OURS: {"events": others}} if others else {})

    def _start_line(self) -> _Line:
        hand, start = self._hand, self._start
        ours = {
            "unknown": hand.unknown or None,
            "filmed": hand.tehais is None or None,
            "confidence": start.confidence if start.confidence < 1 else None,
            "id": start.id,
        }
        ours = {key: value for key, value in ours.items() if value is not None}
        return {
            "type": "start_kyoku",
            "bakaze": WINDS[hand.wind],
            "dora_marker": hand.indicator,
            "kyoku": hand.dealer + 1,
            "honba": hand.honba,
            "kyotaku": hand.sticks,
            "oya": hand.dealer,
            "scores": hand.scores,
            "tehais": [*(hand.tehais or ()), *[[UNREAD] * 13] * 4][:4],
        } | ({OURS: ours} if ours else {})

    def _ending_lines(self) -> list[tuple[Event, _Line]]:
        """Each event that ends the hand, seen or not, and the outcome to write on its line."""
        result = self._hand.result
        endings: list[tuple[Event, _Line]] = []
        for paid in result.wins:
            claim = (paid.event.actor, paid.event.target)
            seen = [e for e in self._events if isinstance(e, Win) and (e.actor, e.target) == claim]
            win = seen[-1] if seen and not paid.stated else paid.event
            outcome: _Line = {"deltas": paid.deltas} if result.deltas and paid.deltas else {}
            if paid.event.ura_markers is not None:
                outcome["ura_markers"] = list(paid.event.ura_markers)
            endings.append((win, outcome))
        if result.kind not in (None, "win"):
            unseen = DrawnHand(when=self._start.when)
            drawn = next((e for e in self._events if isinstance(e, DrawnHand)), unseen)
            why = result.reason or result.kind or ""
            outcome = {"reason": _DRAW_REASONS.get(why, why)}
            if result.tenpai is not None and self._hand.tehais is None:
                outcome["tenpais"] = [seat in result.tenpai for seat in range(4)]
            endings.append((drawn, outcome | ({"deltas": result.deltas} if result.deltas else {})))
        return endings

    def _line(self, event: Event) -> _Line:
        details = self._details(event)
        line = {key: details.pop(key) for key in ("type", *line_keys(event.type)) if key in details}
        if id(event) not in self._seen:
            return line | {OURS: {"implied": True}}
        if isinstance(event, DrawnHand) and not self._timed:
            details.pop("triple_ron", None)  # The line's reason says it.
        return line | ({OURS: details} if details else {})

    def _details(self, event: Event) -> _Line:
        """The event in the archive's format, without the fields that have their default values."""
        details = store_events([replace(event, place=None)])[0]
        when = details.pop("when")
        details.pop("kind", None)  # It is the type.
        details = {
            k: v for k, v in details.items() if not (k in ("confidence", "reading") and v == 1)
        }
        if self._timed:
            details["when"] = [when["t"], when["earliest"], when["latest"]]
        return details


def _without_idle_touches(events: list[Event]) -> list[Event]:
    signals = [event.when.t for event in events if isinstance(event, Signal)]

    def matters(touch: When) -> bool:
        first, last = touch.earliest, touch.latest
        return any(max(first - t, t - last) <= _TOUCH_MATTERS_WITHIN_S for t in signals)

    return [e for e in events if not isinstance(e, ConsoleTouch) or matters(e.when)]


def _on_its_own_clock(events: list[Event]) -> list[Event]:
    """Count times from the hand's start, and make them all differ so that they give the order."""
    timed, origin, t = [], events[0].when.t, -_TICK_S
    for event in events:
        when = event.when
        t = round(max(when.t - origin, t + _TICK_S), 3)
        timed.append(replace(event, when=When(t, when.earliest - origin, when.latest - origin)))
    return timed
