"""Walks the discards in order and fills in what each turn must have held."""

from dataclasses import replace

from referee import DOUBTFUL, Call, Event, When
from vision.decode.discard_order import seat_after
from vision.decode.draws import Draws
from vision.decode.melds import OwnMove
from vision.decode.rivers import RiverTile

_GUESSED = 0.5
_HIDDEN_S = 3.0
_QUICKEST_TURN_S = 0.4
_DRAWING_S = 1.0
_FIRST_TURN_S = 8.0


class Turns:
    def __init__(
        self, seats: tuple[int, ...], draws: Draws, own: dict[int, list[OwnMove]], start: float
    ) -> None:
        self.events: list[Event] = []
        self.missed: dict[int, list[float]] = {seat: [] for seat in seats}
        self._seats, self._draws = seats, draws
        self._own = dict(own)
        self._last: RiverTile | None = None
        self._call: Call | None = None  # On the last discard.
        self._last_turn_began = self._start = start

    def _after(self, seat: int) -> int:
        return seat_after(seat, self._seats)

    def end_with(self, tile: RiverTile, call: Call | None) -> None:
        last, seat, t = self._last, tile.seat, tile.when.t
        began = last.came if last else max(self._start, t - _FIRST_TURN_S)
        self._own[seat] = [_in_turn(move, began, t) for move in self._own[seat]]
        if last and not (self._call and self._call.actor == seat):
            due = skipped = self._call.actor if self._call else self._after(last.seat)
            while skipped != seat:
                self.missed[skipped].append(t)
                skipped = self._after(skipped)
            first_move = min(
                [t, *(move.when.t for move in self._own[seat] if move.when.t > last.when.t)]
            )
            draw = self._draws.from_live_end(seat, self._last_turn_began, first_move, last.when.t)
            # A turn that seems skipped was far more likely missed, which puts this draw in doubt.
            # Two discards all but together: the first was overlooked until the river was touched.
            timely = due == seat and not last.vague and t > last.came + _QUICKEST_TURN_S
            if not timely:
                draw = replace(draw, confidence=_GUESSED)
            elif draw.when.t < last.came and not last.track.seen_laid:
                draw = replace(draw, confidence=min(draw.confidence, DOUBTFUL))
            self._date_calls_before(draw.when.t)
            self.events.append(draw)
        self._play_own_moves(seat, t)
        if call:
            self.events.append(call)
            # The next player may have drawn early, and had to put the tile back.
            since = last.when.t if last else t
            if not tile.vague and (early := self._draws.if_early(self._after(seat), since, t)):
                self.events.append(early)
        self._last_turn_began = last.when.t if last else self._start
        self._last, self._call = tile, call

    def finish(self, end: float, now: float) -> None:
        """The turn that was under way when the hand or the footage ended."""
        if self._last is None:
            return
        seat = self._call.actor if self._call else self._after(self._last.seat)
        if not self._call:
            landed = self._last.came
            draw = self._draws.if_seen(seat, landed, end)
            # By the time the discard has settled, a draw in its turn would have shown.
            if draw is None and now >= self._last.settled and not self._last.vague:
                draw = self._draws.if_early(seat, self._last_turn_began, landed)
            self._date_calls_before(draw.when.t if draw else end)
            self.events += [draw] if draw else []
        self._play_own_moves(seat, end)

    def _date_calls_before(self, t: float) -> None:
        """A call whose tile was picked up late was still made before the turn went on from it."""
        for index, event in enumerate(self.events):
            if isinstance(event, Call) and event.when.earliest < t <= event.when.t:
                when = replace(event.when, t=(event.when.earliest + t) / 2)
                self.events[index] = replace(event, when=when)

    def _play_own_moves(self, seat: int, until: float) -> None:
        # A tile that stayed under the hand until after the discard was still laid before it.
        due = [
            m for m in self._own[seat] if m.when.earliest < until and m.when.t < until + _HIDDEN_S
        ]
        moves = [m if m.when.t < until else replace(m, when=_before(until, m.when)) for m in due]
        self._own[seat] = [move for move in self._own[seat] if move not in due]
        self.events += moves
        times = [move.when.t for move in moves]
        if self._call and self._call.actor == seat and self._call.kind == "daiminkan":
            times.insert(0, self._call.when.t)
        for since, before in zip(times, [*times[1:], until], strict=False):
            if draw := self._draws.replacement(seat, since, before):
                self.events.append(draw)


def _in_turn(move: OwnMove, since: float, until: float) -> OwnMove:
    """A tile that came out from under a resting hand was laid in its player's turn if it can be."""
    when = move.when
    all_along = when.t < since + _DRAWING_S and when.earliest < until - _HIDDEN_S
    with_the_discard = abs(when.t - until) < _DRAWING_S
    if until < when.latest and (all_along or with_the_discard):
        # It showed only after the turn, which has a draw on either side of it.
        t = (since + until) / 2
        return replace(move, when=When(t, min(max(since, when.earliest), t), until))
    if not when.t < since < when.latest:
        return move
    return replace(move, when=When(max(since, when.latest - 0.2), since, when.latest))


def _before(t: float, when: When) -> When:
    return When(max(when.earliest, t - 1), when.earliest, t)
