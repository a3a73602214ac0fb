"""The decoder's way in: one hand of the observation log, told as events.

It is a pure function of the log, so it has hindsight. It is also told while the hand is under
way, so whatever could accuse someone waits until the next moment cannot excuse it.
"""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any, cast

from referee import (
    DOUBTFUL,
    FLOWER,
    SURE,
    UNREAD,
    AddedKan,
    Call,
    CallKind,
    ClosedKan,
    Discard,
    Draw,
    DrawnHand,
    Event,
    HandEnd,
    HandShown,
    HandStart,
    Riichi,
    RuleBook,
    SetAside,
    When,
    Win,
    is_run,
    kind_of,
)
from vision.decode import costs, mishaps
from vision.decode.endings import LAYING_S, Show
from vision.decode.indicators import DeadWall
from vision.decode.melds import Meld
from vision.decode.presses import console_events
from vision.decode.rivers import Laid, riichi_events, river_events
from vision.decode.scene import Scene
from vision.decode.search import FIRST_TURN_S, Search, Turn
from vision.decode.shown import is_clear
from vision.decode.takes import Take
from vision.decode.tiles import SETTLE_S, spot
from vision.observations import HandLog, Track
from vision.table.plan import RIVER_REACH, SAME_PLACE_MM, TILE_WIDTH

_GUESSED = 0.5  # The referee accuses nobody on such an event.
_REVIEW = 0.85  # The most for a foul that one steady misreading would excuse.
_SHOWING_S = 3.0  # For everyone who is tenpai to lay their hand open.
_OPEN_RIICHI_S = 6.0
_KNOWN_DEALER = 0.95  # Most payments turn on it.
_WAITS_S = (SETTLE_S, 1.0, LAYING_S + 0.1, SETTLE_S + _SHOWING_S)


def decode_hand(hand: HandLog, book: RuleBook | None) -> list[Event]:
    """The hand's events, its start first; none if nothing was played."""
    if all(track.is_back for track in hand.tracks):
        return []
    events = _Telling(Search(Scene(hand, book))).events()
    discards = [event.when.latest for event in events if isinstance(event, Discard)]
    return events + console_events(hand, max(discards, default=hand.start)) if events else []


def waits_over(tracks: Sequence[Track], now: float) -> int:
    """Zero while a new tile settles. It rises whenever time alone may have changed the story."""
    faces = [track for track in tracks[-20:] if not track.is_back]
    newest = max((track.first_seen for track in faces), default=now)
    reaches = (max(map(abs, k.looks[0].place)) for k in faces if k.first_seen > newest - LAYING_S)
    laid_open = max(reaches, default=0) > RIVER_REACH
    return sum(now > newest + wait for wait in _WAITS_S if laid_open or wait != _WAITS_S[2])


class _Telling:
    """Turns the steps of the best story into events."""

    def __init__(self, search: Search) -> None:
        self._search, self._scene = search, search.scene
        steps, self._margins = search.run()
        self._last = last = steps[-1]
        assert last.ending is not None
        self._seats, self._ending = last.before.seats, last.ending
        self._turns = [step for step in steps if step.has_moves]
        self._rivers: dict[int, list[Laid]] = {seat: [] for seat in range(4)}
        self._played = {tile for _, tile in search.lying}
        for seat, tile in search.lying:
            self._rivers[seat].append(Laid(tile, None))
        self._played |= {x.landing.tile for x in self._turns if x.landing and x.landing.tile}
        self._played |= {k for k in self._scene.faces if k.bit & self._ending.standing.used}
        self._landed = self._landing_times()

    def _confidence(self, claim: Hashable) -> float:
        return costs.confidence(self._margins[claim])

    def events(self) -> list[Event]:
        scene, hand, landed, ending = self._scene, self._scene.hand, self._landed, self._ending
        if not (landed or len(self._search.lying) > 2 or ending.kind in ("win", "nine-terminals")):
            return []
        known = not self._search.lying
        start = self._walls_up(landed[0]) if known and landed else hand.start
        dealer = self._turns[0].seat if self._turns else None
        if landed and self._confidence(("dealer", dealer)) < _KNOWN_DEALER:
            dealer = None
        events: list[Event] = [
            HandStart(
                when=When.at(start),
                seats=self._seats,
                oya=(dealer if landed else ending.shows[0].opening.seat) if known else None,
                # A few tiles that came and went in the middle may be no more than tidying up.
                confidence=DOUBTFUL if hand.swept and len(landed) < 4 and known else 1.0,
                id="start",
            )
        ]
        moves = list(self._moves(start))
        last_discard = landed[-1] if landed else start
        rows = [show.opening for show in ending.shows if show.opening.seen > last_discard]
        self._played |= {tile for show in ending.shows for tile in show.opening.row}
        heaps = mishaps.find_heaps(scene, self._played)
        stopped = min([scene.cleared, *(row.when.t for row in rows)])
        riichi = list(self._riichi(moves))
        kans = [move.when.t for move in moves if move.type.endswith("kan")]
        dead = DeadWall(scene, self._played, kans, last_discard, stopped)
        after = max([start, *(move.when.t for move in moves)]) + 0.05
        told = list(self._ended(after, riichi, dead))
        won = [event.when.t - 0.03 for event in told if isinstance(event, Win)]
        events += [*dead.events(start, max(won, default=stopped)), *riichi]
        events += [move for move in moves if not isinstance(move, Discard)]
        for seat in self._seats:
            events += river_events(seat, self._rivers[seat], stopped, scene.now)
        events += [*told, *self._false_wins_let_be(riichi)]
        if landed:
            counts = [count for count in hand.counts if count.t < stopped]
            for seat in self._seats:
                events += mishaps.miscount(counts, seat, moves)
                events += mishaps.exposures(scene, seat, self._played, moves)
            events += mishaps.unpushed_walls(scene, self._seats, landed) if known else ()
            is_over = ending.kind != "none" or ending.standing.draws_left <= 2
            over = last_discard if is_over else math.inf
            events += mishaps.collapse(scene, heaps if len(landed) > 1 else [], over)
        # Hands that are thrown in end the hand as surely as the sweep does.
        thrown = [heap[0].turned_up.t for heap in heaps if heap[0].first_seen > last_discard]
        thrown *= len(thrown) > 1 and not any(event.type == "collapse" for event in events)
        if (end := min([scene.cleared, *thrown])) < math.inf:
            end = max(end, *(event.when.t for event in (events[0], *moves, *told)))
            events.append(HandEnd(when=When.at(end), id="end"))
        return sorted(events, key=lambda event: event.when.t)

    def _walls_up(self, first_discard: float) -> float:
        """When the walls that the hand is played from were put in place."""
        scene = self._scene
        came = sorted(tile.came for tile in scene.walls if tile.came < first_discard < tile.went)
        return min(max([scene.hand.start, *came[len(came) // 4 :][:1]]), first_discard - 0.5)

    def _landing_times(self) -> list[float]:
        """A discard that was hidden is put between its neighbours in the story."""
        times: list[float] = []
        until = self._last.clock
        draw = self._last.draw
        for turn in reversed([turn for turn in self._turns if turn.landing]):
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
            until, draw = min(t, turn.call.shown_at - 0.5 if turn.call else t), turn.draw
        return times[::-1]

    def _moves(self, start: float) -> Iterator[Event]:
        landed, turns = self._landed, self._turns
        previous: Laid | None = None
        for index, turn in enumerate(turns):
            since = landed[index - 1] if index else max(start, landed[0] - FIRST_TURN_S)
            until = landed[index] if turn.landing else max(turn.clock, since + 0.1)
            following = turns[index + 1] if index + 1 < len(turns) else None
            early = _early_take(following) if following else None
            latest = max(min(until, early.when.t), since + 0.1) if early else until
            if take := _early_take(turn):
                sure = self._confidence(("early", take))
                event = self._draw(turn.before.to_play, take, take.when, "")
                yield replace(event, confidence=sure if turn.landing else min(sure, _REVIEW))
            inside = _in_order(list(self._before_discard(turn, since, latest)), since, latest)
            yield from inside
            if turn.call and previous and previous.event:
                previous.called_at = inside[0].when.t
                if previous.event.pai != turn.call.names[0]:
                    previous.event = replace(previous.event, pai=turn.call.names[0])
            if turn.landing:
                discard = self._discard(turn, until)
                landing, margin = turn.landing, self._margins[turn.landing, turn.seat]
                # An odd face may only be standing in for a discard that was missed.
                placed = landing.stray + costs.ODD_BRIEF * bool(landing.vanished) > costs.STRAY / 2
                placed &= landing.is_plain or discard.confidence >= SURE
                previous = Laid(landing.tile, discard, margin, placed)
                self._rivers[turn.seat].append(previous)
                yield discard

    def _before_discard(self, turn: Turn, since: float, until: float) -> Iterator[Event]:
        seat, last, draw, t = turn.seat, turn.before.last, turn.draw, since
        name = last.id if last else "first"
        if turn.call:
            yield self._call(turn, turn.call, since, until)
        elif draw and not draw.early and last and not self._is_put_back(turn):
            t = draw.take.when.t if draw.take else min(since + 0.5, (since + until) / 2)
            when = draw.take.when if draw.take else When(t, since, until)
            event = self._draw(seat, draw.take, when, f"after:{name}")
            if turn.out_of_turn:
                event = replace(event, confidence=self._out_of_turn(turn))
            # One missed move puts the count of the wall out, so nothing sure may rest on it.
            left = self._search.draws_left(turn.before)
            most = 1.0 if left > len(self._seats) + 1 else _REVIEW if left > 0 else _GUESSED
            yield replace(event, confidence=min(event.confidence, most))
        melds = [turn.call] if turn.call and turn.call.is_replaced else []
        for meld in (*melds, *turn.own):
            t = meld.came if t < meld.came < until - 0.5 else t + (min(until, t + 8) - t) / 2
            if not meld.is_call:
                yield self._own_move(meld, When(t, since, until))
            take = self._search.takes.replacement(seat, t, until, turn.before.live)
            robbed = not turn.landing and any(
                x.target == seat != x.opening.seat for x in self._ending.shows
            )
            if (take or turn.landing or meld is not (*melds, *turn.own)[-1]) and not robbed:
                t = take.when.t if take else min(t + 1, (t + until) / 2)
                when = take.when if take else When(t, since, until)
                yield self._draw(seat, take, when, f"for:{name if meld.is_call else meld.id}")

    def _is_put_back(self, turn: Turn) -> bool:
        """A draw that a ron forestalled is not told."""
        rons = (x.target not in (None, x.opening.seat) for x in self._ending.shows)
        return not turn.landing and not turn.own and any(rons)

    def _out_of_turn(self, turn: Turn) -> float:
        """A discard that was skipped may yet come out from under a hand, until play goes round."""
        waited = len(self._turns) - self._turns.index(turn) > len(self._seats)
        return min(self._confidence(("out of turn", turn.landing)), _REVIEW if waited else _GUESSED)

    def _draw(self, seat: int, take: Take | None, when: When, name: str) -> Draw:
        if take is None:
            return Draw(when=when, actor=seat, confidence=_GUESSED, id=f"draw:{name}")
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
            confidence=_GUESSED,
            id=f"discard:{landing.id}",
        )
        if tile is None:
            return discard
        confidence = self._confidence((landing, turn.seat))
        if turn.out_of_turn:
            confidence = min(confidence, self._out_of_turn(turn))
        call = turn.call.names if turn.call else ("",)
        swap = tile.kind == kind_of(call[0]) or is_run([tile.kind, *call[1:]])
        return replace(
            discard,
            pai=tile.name,
            place=tile.spot(tile.settled),
            confidence=confidence,
            reading=min(tile.reading, _REVIEW if swap or tile.kind == FLOWER else 1),
        )

    def _call(self, turn: Turn, meld: Meld, since: float, until: float) -> Call:
        assert turn.before.last is not None

        last = turn.before.last
        # A caller may discard before picking the tile up, but the call still came first.
        times = (last.tile.went if last.tile else math.inf, meld.shown_at - 0.5)
        t = next((t for t in times if since < t < until), (since + until) / 2)
        confidence = self._confidence(("call", last, meld.seat))
        return Call(
            when=When(t, since, until),
            place=last.tile.spot() if last.tile else None,
            kind=cast(CallKind, meld.kind),
            actor=meld.seat,
            target=turn.before.discarder,
            pai=meld.names[0],
            consumed=tuple(sorted(meld.names[1:])),
            confidence=min(confidence, 0.6) if UNREAD in meld.names else confidence,
            reading=min(meld.reading, _REVIEW) if meld.is_foul else meld.reading,
            id=f"call:{last.id}",
        )

    def _own_move(self, meld: Meld, when: When) -> Event:
        common: dict[str, Any] = {
            "when": when,
            "actor": meld.seat,
            "place": meld.tiles[0].spot() if meld.tiles else None,
            "confidence": self._confidence((meld.kind, meld.id)),
            "reading": meld.reading,
            "id": f"{meld.kind}:{meld.id}",
        }
        if meld.kind == "ankan":
            hidden = 4 - len(meld.tiles)
            return ClosedKan(consumed=tuple(sorted(meld.names)), face_down=hidden or None, **common)
        if meld.kind == "kakan":
            return AddedKan(pai=meld.names[0], consumed=tuple(sorted(meld.names[1:])), **common)
        return SetAside(pai=meld.names[0], **common)

    def _riichi(self, moves: list[Event]) -> Iterator[Event]:
        hand = self._scene.hand
        rows = [row for row in self._search.endings.openings if row.with_riichi]
        for seat in self._seats:
            calls = [m.when.t for m in moves if isinstance(m, Call) and m.actor == seat]
            for event in riichi_events(hand, seat, self._rivers[seat], calls, self._landed):
                is_open = isinstance(event, Riichi) and any(
                    row.seat == seat and abs(row.when.t - event.when.t) < _OPEN_RIICHI_S
                    for row in rows
                )
                yield replace(event, open=True) if is_open and isinstance(event, Riichi) else event

    def _ended(self, after: float, riichi: list[Event], dead: DeadWall) -> Iterator[Event]:
        """An ending that was not read gives no win and no draw, so that staff are asked."""
        ending, scene = self._ending, self._scene
        in_riichi = {event.actor for event in riichi if isinstance(event, Riichi)}
        claim = self._confidence(ending.claim)
        false = any(show.false for show in ending.shows)
        kind = ending.kind if claim >= (0.7 if false else SURE) else "unread"
        if kind == "win" and not false and any(map(self._is_guessed, ending.shows)):
            kind = "unread"
        times = [_not_before(show.opening.when, after) for show in ending.shows]
        if kind == "win":
            for show, when in zip(ending.shows, times, strict=True):
                if show.target == show.opening.seat and not self._holds_a_draw():
                    yield self._draw(show.target, None, When.at(when.t - 0.02), "winning")
                shown, win = self._win(show, when)
                if win.actor in in_riichi:
                    # With a double ron the ura indicators are turned once, after either hand.
                    ura = (
                        dead.ura(t.t, x.opening) for x, t in zip(ending.shows, times, strict=True)
                    )
                    hidden = scene.hand.swept and dead.left_alone(when.t, show.opening)
                    win = replace(win, ura_markers=next(filter(None, ura), None))
                    win = replace(win, ura_hidden=hidden or None)
                yield from (shown, win)
        elif kind in ("exhaustive", "nine-terminals") or (times and len(in_riichi) == 4):
            when = times[0] if times else When.at(after + SETTLE_S)
            shown_by = {show.opening.seat for show in ending.shows if not show.false}
            quiet = scene.now > max(t.t for t in (when, *times)) + _SHOWING_S
            # Whoever is in riichi may yet show their hand, until the tiles are swept away.
            all_in = in_riichi <= {show.opening.seat for show in ending.shows}
            known = kind == "exhaustive" and (scene.hand.swept or (quiet and all_in))
            tenpai = tuple(sorted(shown_by)) if known else None
            yield DrawnHand(when=when, confidence=DOUBTFUL, tenpai=tenpai, id="drawn")
            yield from (
                self._shown(x, t) for x, t in zip(ending.shows, times, strict=True) if x.names
            )
        else:
            yield from self._half_seen(after)

    def _is_guessed(self, show: Show) -> bool:
        """Whether a win would be paid on something that was not seen, or not understood."""
        standing = self._ending.standing
        offered = standing.offer or (standing.last and standing.last.tile)
        return (show.target != show.opening.seat and not offered) or self._has_untold_tiles(show)

    def _has_untold_tiles(self, show: Show) -> bool:
        """A face that lay with the winner's melds, and is in none, may be worth a han."""
        row, standing = show.opening, self._ending.standing
        told = [tile.at(row.seen) for meld in standing.melds for tile in meld.tiles]
        for tile in self._scene.aside[row.seat]:
            gap = min((abs(tile.at(row.seen) - place) for place in told), default=math.inf)
            among = self._scene.in_corner(row.seat, tile) or gap < 1.5 * TILE_WIDTH
            lay = tile.first_seen < standing.since - _SHOWING_S and tile.went > row.seen
            # Sticks and fingers pass for a white dragon.
            plain = is_clear([tile]) and tile.kind != "P"
            if among and lay and plain and gap > SAME_PLACE_MM and tile not in self._played:
                return True
        return False

    def _holds_a_draw(self) -> bool:
        turn = self._last
        melds = [meld for meld in (turn.call, *turn.own) if meld and meld.is_replaced]
        if not melds:
            return turn.draw is not None
        came = melds[-1].came
        live = turn.before.live
        return self._search.takes.replacement(melds[-1].seat, came, turn.clock, live) is not None

    def _shown(self, show: Show, when: When) -> HandShown:
        row = show.opening
        return HandShown(
            when=when,
            place=spot(sum(tile.place for tile in row.row) / len(row.row), self._scene.hand.scale),
            actor=row.seat,
            tiles=show.names,
            confidence=0.99 if show.is_sorted else _REVIEW,
            reading=_REVIEW if show.false else costs.confidence(max(-show.cost, 1)),
            id=f"shown:{row.seat}:{row.row[0].id}",
        )

    def _win(self, show: Show, when: When) -> tuple[HandShown, Win]:
        assert show.target is not None
        shown, standing = self._shown(show, when), self._ending.standing
        unsure = sum(
            self._search.endings.may_be_red_or_plain(kind_of(name), tile)
            for meld in standing.melds
            if meld.seat == shown.actor and meld.kind != "nukidora"
            for name, tile in zip(meld.names, meld.named_by, strict=False)
        )
        return shown, Win(
            when=when,
            place=shown.place,
            actor=shown.actor,
            target=show.target,
            pai=show.tile,
            # A win is spoken. On the last tile, its only yaku may rest on the count of the wall.
            confidence=DOUBTFUL if standing.draws_left > standing.leeway + 1 else 0.75,
            reading=shown.reading,
            unsure_fives=show.unsure_fives + unsure or None,
            id=f"win:{shown.actor}:{show.opening.row[0].id}",
        )

    def _half_seen(self, after: float) -> Iterator[HandShown]:
        """Any face where a hand stood may be all that was seen of a hand laid open."""
        for row in self._search.endings.openings:
            tiles = [tile for tile in row.row if not tile.bit & self._ending.standing.used]
            if tiles and row.seat in self._seats and row.seen > self._ending.standing.since:
                show = Show(row, 0, (UNREAD,) * len(tiles))
                yield replace(self._shown(show, _not_before(row.when, after)), confidence=_GUESSED)

    def _false_wins_let_be(self, riichi: list[Event]) -> Iterator[Event]:
        """A hand that was laid open as a win, and was none, with play going on after it."""
        endings = self._search.endings
        for row in endings.openings:
            index = sum(t < row.seen for t in self._landed)
            declared = any(
                event.seats_named == {row.seat} and abs(event.when.t - row.seen) < _OPEN_RIICHI_S
                for event in riichi
            )
            if declared or not 0 < index < len(self._landed) or len(row.row) < 4:
                continue
            before = self._turns[index].before
            standing = self._search.standing(before)
            if (show := endings.false(row, standing)) and not endings.could_win(row, standing):
                yield from self._win(show, _not_before(row.when, self._landed[index - 1] + 0.05))


def _early_take(turn: Turn) -> Take | None:
    return turn.draw.take if turn.draw and turn.draw.early else turn.too_soon


def _not_before(when: When, t: float) -> When:
    return When(max(when.t, t), when.earliest, max(when.latest, t))


def _in_order(events: list[Event], since: float, until: float) -> list[Event]:
    """The same events, moved as little as puts them in their order between two discards."""
    step, ordered = min(0.02, (until - since) / (len(events) + 1)), []
    for index, event in enumerate(events):
        when = event.when
        since = min(max(when.t, since + step), until - step * (len(events) - index))
        when = When(since, min(when.earliest, since), max(when.latest, since))
        ordered.append(replace(event, when=when))
    return ordered
