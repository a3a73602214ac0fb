"""The turns of the best story as draws, calls, kans and discards, each with its time."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, cast

from referee import (
    FLOWER,
    SURE,
    UNREAD,
    AddedKan,
    Call,
    CallKind,
    ClosedKan,
    Discard,
    Draw,
    Event,
    SetAside,
    When,
    is_run,
    kind_of,
)
from vision.decode import costs
from vision.decode.costs import GUESSED, REVIEW
from vision.decode.melds import Meld
from vision.decode.rivers import Laid
from vision.decode.search import Search, Story
from vision.decode.takes import Take
from vision.decode.tiles import spot
from vision.decode.turns import FIRST_TURN_S, Turn


class MoveEvents:
    def __init__(self, search: Search, story: Story) -> None:
        self._search, self._scene, self._story = search, search.scene, story
        self.landed = self._landing_times()  # When each discard landed.
        self.rivers: list[list[Laid]] = [[], [], [], []]  # `events` adds each discard to these.
        for seat, tile in search.lying:
            self.rivers[seat].append(Laid(tile, None))

    def _landing_times(self) -> list[float]:
        """When each discard landed. An untimed one is placed between the moves around it."""
        times: list[float] = []
        until = self._story.last.clock
        draw = self._story.last.moves.draw
        for turn in reversed([turn for turn in self._story.turns if turn.landing]):
            assert turn.landing is not None
            landing, t = turn.landing, turn.clock
            if not landing.timed:
                latest = min(
                    landing.latest, until, draw.take.when.t if draw and draw.take else until
                )
                likely = t <= landing.t < latest - 0.3
                t = landing.t if likely else max(t, (t + latest) / 2, latest - 1.5)
            t = min(t, times[-1] - 0.2) if times else t
            times.append(t)
            until, draw = (
                min(t, turn.moves.call.shown_at - 0.5 if turn.moves.call else t),
                turn.moves.draw,
            )
        return times[::-1]

    def events(self, start: float) -> Iterator[Event]:
        landed, turns = self.landed, self._story.turns
        previous: Laid | None = None
        skipped: set[int] = set()  # Seats that have not discarded since play passed them by.
        for index, turn in enumerate(turns):
            since = landed[index - 1] if index else max(start, landed[0] - FIRST_TURN_S)
            until = landed[index] if turn.landing else max(turn.clock, since + 0.1)
            following = turns[index + 1] if index + 1 < len(turns) else None
            early = following.moves.early_take if following else None
            latest = max(min(until, early.when.t), since + 0.1) if early else until
            if take := turn.moves.early_take:
                sure = self._story.confidence(("early", take))
                event = self._draw(turn.before.to_play, take, take.when, "")
                # With no grasp seen, the change at the wall may be the last draw's, noticed late.
                vouched = take.is_grasp_by(turn.before.to_play)
                vouched &= turn.landing is not None and turn.landing.tile is not None
                yield replace(event, confidence=sure if vouched else min(sure, REVIEW))
            inside = _in_order(list(self._before_discard(turn, since, latest)), since, latest)
            yield from inside
            if turn.moves.call and previous and previous.event:
                previous.called_at = inside[0].when.t
                if previous.event.pai != turn.moves.call.names[0]:
                    previous.event = replace(previous.event, pai=turn.moves.call.names[0])
            if turn.landing:
                discard = self._discard(turn, until)
                if turn.seat in skipped:  # The river may hold a tile that we never saw.
                    discard = replace(discard, confidence=min(discard.confidence, REVIEW))
                skipped = (skipped - {turn.seat}) | _passed_over(turn)
                landing, margin = turn.landing, self._story.margins[turn.landing, turn.seat]
                # Do not trust an odd face's position, as it may be a stray that stands in for a
                # missed discard.
                called = bool(landing.vanished and following and following.moves.call)
                placed = landing.stray + costs.ODD_BRIEF * called > costs.STRAY / 2
                placed &= landing.is_plain or discard.confidence >= SURE
                previous = Laid(landing.tile, discard, margin, placed)
                self.rivers[turn.seat].append(previous)
                yield discard

    def _before_discard(self, turn: Turn, since: float, until: float) -> Iterator[Event]:
        seat, last, draw, t = turn.seat, turn.before.last, turn.moves.draw, since
        name = last.id if last else "first"
        if turn.moves.call:
            yield self._call(turn, turn.moves.call, since, until)
        elif draw and not draw.early and last and not self._is_put_back(turn):
            t = draw.take.when.t if draw.take else min(since + 0.5, (since + until) / 2)
            when = draw.take.when if draw.take else When(t, since, until)
            event = self._draw(seat, draw.take, when, f"after:{name}")
            if turn.moves.out_of_turn:
                event = replace(event, confidence=self._out_of_turn(turn))
            # One missed move makes our count of the wall wrong, so draws near its end are never
            # sure.
            left = self._search.turns.draws_left(turn.before)
            most = 1.0 if left > len(self._story.seats) + 1 else REVIEW if left > 0 else GUESSED
            yield replace(event, confidence=min(event.confidence, most))
        melds = [turn.moves.call] if turn.moves.call and turn.moves.call.is_replaced else []
        for meld in (*melds, *turn.moves.own):
            t = meld.came if t < meld.came < until - 0.5 else t + (min(until, t + 8) - t) / 2
            if not meld.is_call:
                yield self._own_move(meld, When(t, since, until))
            take = self._search.takes.replacement(seat, t, until, turn.before.live)
            robbed = not turn.landing and any(
                x.target == seat != x.opening.seat for x in self._story.ending.shows
            )
            if (take or turn.landing or meld is not (*melds, *turn.moves.own)[-1]) and not robbed:
                t = take.when.t if take else min(t + 1, (t + until) / 2)
                when = take.when if take else When(t, since, until)
                yield self._draw(seat, take, when, f"for:{name if meld.is_call else meld.id}")

    def _is_put_back(self, turn: Turn) -> bool:
        """Whether the hand ended in a ron before this draw counted. Such a draw is not reported."""
        rons = (x.target not in (None, x.opening.seat) for x in self._story.ending.shows)
        return not turn.landing and not turn.moves.own and any(rons)

    def _out_of_turn(self, turn: Turn) -> float:
        """The confidence of a move out of turn.

        It stays low for one go-round, since the skipped player's discard may only be hidden.
        """
        waited = len(self._story.turns) - self._story.turns.index(turn) > len(self._story.seats)
        return min(
            self._story.confidence(("out of turn", turn.landing)), REVIEW if waited else GUESSED
        )

    def _draw(self, seat: int, take: Take | None, when: When, name: str) -> Draw:
        if take is None:
            return Draw(when=when, actor=seat, confidence=GUESSED, id=f"draw:{name}")
        confidence = max(costs.confidence(costs.UNSEEN_DRAW - take.cost(seat, take)), 0.6)
        place = spot(take.place, self._scene.hand.scale)
        return Draw(when=when, actor=seat, confidence=confidence, place=place, id=f"draw:{take.id}")

    def _discard(self, turn: Turn, t: float) -> Discard:
        assert turn.landing is not None
        landing, tile = turn.landing, turn.landing.tile
        discard = Discard(
            when=When(t, min(landing.earliest, t), max(landing.latest, t)),
            actor=turn.seat,
            pai=UNREAD,
            confidence=GUESSED,
            id=f"discard:{landing.id}",
        )
        if tile is None:
            return discard
        confidence = self._story.confidence((landing, turn.seat))
        if turn.moves.out_of_turn:
            confidence = min(confidence, self._out_of_turn(turn))
        if t < tile.earliest - 1:  # The story puts it where the mat still seemed bare.
            confidence = min(confidence, REVIEW)
        call = turn.moves.call.names if turn.moves.call else ("",)
        swap = tile.kind == kind_of(call[0]) or is_run([tile.kind, *call[1:]])
        return replace(
            discard,
            pai=tile.name,
            place=tile.spot(tile.settled),
            confidence=confidence,
            reading=min(tile.reading, REVIEW if swap or tile.kind == FLOWER else 1),
        )

    def _call(self, turn: Turn, meld: Meld, since: float, until: float) -> Call:
        assert turn.before.last is not None

        last = turn.before.last
        # A caller may discard before picking the tile up, but the call still came first.
        times = (last.tile.went if last.tile else math.inf, meld.shown_at - 0.5)
        t = next((t for t in times if since < t < until), (since + until) / 2)
        confidence = self._story.confidence(("call", last, meld.seat))
        return Call(
            when=When(t, since, until),
            place=last.tile.spot() if last.tile else None,
            kind=cast(CallKind, meld.kind),
            actor=meld.seat,
            target=turn.before.discarder,
            pai=meld.names[0],
            consumed=tuple(sorted(meld.names[1:])),
            confidence=min(confidence, 0.6) if UNREAD in meld.names else confidence,
            reading=min(meld.reading, REVIEW) if meld.is_foul else meld.reading,
            id=f"call:{last.id}",
        )

    def _own_move(self, meld: Meld, when: When) -> Event:
        common: dict[str, Any] = {
            "when": when,
            "actor": meld.seat,
            "place": meld.tiles[0].spot() if meld.tiles else None,
            "confidence": self._story.confidence((meld.kind, meld.id)),
            "reading": meld.reading,
            "id": f"{meld.kind}:{meld.id}",
        }
        if meld.kind == "ankan":
            hidden = 4 - len(meld.tiles)
            return ClosedKan(consumed=tuple(sorted(meld.names)), face_down=hidden or None, **common)
        if meld.kind == "kakan":
            return AddedKan(pai=meld.names[0], consumed=tuple(sorted(meld.names[1:])), **common)
        return SetAside(pai=meld.names[0], **common)


def _passed_over(turn: Turn) -> set[int]:
    """The seats that should have played before this move out of turn."""
    if not turn.moves.out_of_turn:
        return set()
    due = turn.before.to_play
    return {seat for seat in turn.before.seats if (seat - due) % 4 < (turn.seat - due) % 4}


def _in_order(events: list[Event], since: float, until: float) -> list[Event]:
    """The same events, moved as little as puts them in their order between two discards."""
    step, ordered = min(0.02, (until - since) / (len(events) + 1)), []
    for index, event in enumerate(events):
        when = event.when
        since = min(max(when.t, since + step), until - step * (len(events) - index))
        when = When(since, min(when.earliest, since), max(when.latest, since))
        ordered.append(replace(event, when=when))
    return ordered
