"""The search for the likeliest story of a hand: a beam over the states of the game.

A story passes through the phases of a hand in order. Faces that come while dealing are passed
over. In play, each step is one turn or one stray face. The last step is the ending, and whatever
comes after it is paying and clearing.
"""

import math
from bisect import bisect
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple, TypeAlias

from referee import FLOWER
from vision.decode import costs
from vision.decode.endings import Ending, Endings, Standing
from vision.decode.landings import Landing, find_landings
from vision.decode.lattice import Edge, Node, best_story
from vision.decode.melds import Meld, Melds
from vision.decode.scene import Scene
from vision.decode.takes import CARRYING_S, Drawn, Take, Takes
from vision.decode.tiles import seen_by

_WIDTH = 10  # States kept at each level.
_SHORTEST_TURN_S = 0.6
_USUAL_TURN_S = 2.5
FIRST_TURN_S = 8.0
_LONGEST_TURN_S = 30.0
_MOST_UNSEEN = 3  # Discards in a row.
_DRAW_SHOWS_S = 1.3  # After a discard, by when the usual legal draw has been seen.
_BEST_ENDING = -40.0  # About the least that an ending can cost.
_BEST_TURN = 14.0  # About the most that a turn with a call can gain.
_DEAD_WALL_TOPS = 8  # Seven stacks, one of which may have been split.


class State(NamedTuple):
    seats: tuple[int, ...]
    to_play: int
    done: int = 0  # The bits of the landings that are explained.
    last: Landing | None = None
    discarder: int = -1
    live: Take | None = None  # The last draw that was seen.
    melds: tuple[Meld, ...] = ()
    gaps: frozenset[int] = frozenset()  # Seats whose last discard was not seen.
    # Stories that differ only in what follows are merged.
    clock: float = 0.0  # When the last discard landed, or the earliest that it can have.
    since: float = 0.0  # The same for the one before.
    drawn: int = 0
    unseen: int = 0  # Discards in a row.
    used: int = 0  # The bits of the faces in melds.


@dataclass(frozen=True, eq=False)
class Turn:
    """One step of a story. With no moves it is a stray face, or an ending after a discard."""

    seat: int
    before: State
    call: Meld | None = None
    draw: Drawn | None = None
    own: tuple[Meld, ...] = ()
    landing: Landing | None = None
    clock: float = math.inf
    out_of_turn: bool = False
    too_soon: Take | None = None  # The next player's early draw, which a call made them put back.
    ending: Ending | None = None

    @property
    def has_moves(self) -> bool:
        return bool(self.landing or self.call or self.draw or self.own)

    @property
    def claims(self) -> Iterator[Hashable]:
        if self.landing and self.before.last is None:
            yield "dealer", self.seat
        if self.landing:
            yield self.landing, self.seat
        if self.call:
            yield "call", self.before.last, self.seat
        if self.draw and self.draw.early:
            yield "early", self.draw.take
        if self.too_soon:
            yield "early", self.too_soon
        if self.out_of_turn:
            yield "out of turn", self.landing
        for move in self.own:
            yield move.kind, move.id
        if self.ending:
            yield self.ending.claim


_Node: TypeAlias = Node[State, Turn]
# The first landing not yet explained, how many are, and the unseen discards since. Steps raise it.
_Level: TypeAlias = tuple[int, int, int]


def seat_after(seat: int, seats: tuple[int, ...]) -> int:
    return seats[(seats.index(seat) + 1) % len(seats)]


class Search:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.landings, self.lying = find_landings(scene)
        self.takes, self.endings, self._melds = Takes(scene), Endings(scene), Melds(scene)
        self._levels: dict[_Level, dict[object, _Node]] = defaultdict(dict)
        self._cheapest: dict[int, dict[int, float]] = defaultdict(dict)
        self._unseen: dict[object, Landing] = {}
        self._at_river: dict[int, list[float]] = defaultdict(list)  # When fingers stopped there.
        for touch in scene.hand.touches:
            place = seen_by(touch.seat, complex(*touch.place) / scene.hand.scale)
            if abs(place.real) < 110 and 60 < place.imag < 175:
                self._at_river[touch.seat].append(touch.start)
        # For each landing, those that could have come before it.
        self._rivals = [
            [other for other in self.landings[index:] if other.earliest <= landing.latest][:12]
            for index, landing in enumerate(self.landings)
        ]

    def run(self) -> tuple[list[Turn], dict[Hashable, float]]:
        """The steps of the best story, and the margin of each of its claims."""
        self._levels[0, 0, 0] = {state: Node(state, cost) for cost, state in self._beginnings()}
        nodes: list[_Node] = []
        while self._levels:
            level = min(self._levels)
            ranked = sorted(self._levels.pop(level).values(), key=lambda node: node.cost)
            # Until play begins, every dealer and every choice of seats stays open.
            width, limit = _WIDTH + sum(x.state.last is None for x in ranked), self._limit(level)
            for first in range(level[0] + 1, level[0] + 4):
                # Against stories that are further on, it is allowed all that it could catch up.
                for count, cost in self._cheapest[first].items():
                    limit = min(limit, cost + _BEST_TURN * max(count - level[1], 1) + costs.BEAM)
            for node in ranked[:width]:
                if node.cost < limit:
                    nodes.append(node)
                    self._expand(node)
        self._end(nodes)
        return best_story(nodes)

    def _end(self, nodes: list[_Node]) -> None:
        """Give endings to the stories that could still be among the best with one."""
        rows = [row.seen for row in self.endings.openings if len(row.row) > 2]
        best = math.inf
        before_row: dict[int, float] = defaultdict(lambda: math.inf)  # The best, by the next row.
        for total, index in sorted(
            (node.cost + self._after_play(node.state), index) for index, node in enumerate(nodes)
        ):
            node = nodes[index]
            row = bisect(rows, node.state.clock - 0.3)
            before_row[row] = min(before_row[row], total)
            bound = total + _BEST_ENDING * (row < len(rows))
            if bound < best + 2 * costs.BEAM and total < before_row[row] + 2 * costs.BEAM:
                for cost, turn in self._last_steps(node.state):
                    node.onward.append(Edge(node, None, total - node.cost + cost, turn))
                    best = min(best, total + cost)

    def _beginnings(self) -> Iterator[tuple[float, State]]:
        hand = self.scene.hand
        counted = {count.seat for count in hand.counts}
        for empty in (None, 0, 1, 2, 3):
            seats = tuple(seat for seat in range(4) if seat != empty)
            cost = costs.SEATED_BUT_NOT_PLAYING * (empty in hand.seated)
            cost += costs.COUNTED_BUT_NOT_PLAYING * (empty in counted)
            cost += costs.NO_PLAY * sum(seat == empty for seat, _ in self.lying)
            for seen in (set(hand.seated), counted):
                cost += costs.PLAYING_BUT_NOT_SEATED * (len(seen) > 2) * len(set(seats) - seen)
            cost += costs.PLAYING_BUT_NOT_SEATED * (empty is not None and len(hand.seated) < 3)
            for dealer in seats:
                yield cost, State(seats, dealer, clock=hand.start, since=hand.start)

    def _limit(self, level: _Level) -> float:
        """A story is held only against those that have explained no more than it has."""
        rivals = (cost for count, cost in self._cheapest[level[0]].items() if count <= level[1])
        return min(rivals, default=math.inf) + costs.BEAM

    def _link(self, node: _Node, cost: float, state: State, turn: Turn) -> None:
        total = node.cost + cost
        first, count, _ = at = (self._first_open(state.done), state.done.bit_count(), state.unseen)
        if total > self._limit(at):
            return
        if not state.unseen:
            self._cheapest[first][count] = min(self._cheapest[first].get(count, total), total)
        level = self._levels[at]
        melds = tuple((meld.kind, meld.seat) for meld in state.melds)
        key = (*state[:6], state.gaps, state.used, melds)
        if (target := level.get(key)) is None:
            target = level[key] = Node(state, math.inf)
        edge = Edge(node, target, cost, turn)
        node.onward.append(edge)
        if total < target.cost:
            target.state, target.cost, target.back = state, total, edge

    @staticmethod
    def _first_open(done: int) -> int:
        return (~done & (done + 1)).bit_length() - 1

    def _expand(self, node: _Node) -> None:
        state = node.state
        first = self._first_open(state.done)
        waiting = self._rivals[first] if first < len(self.landings) else []
        waiting = [landing for landing in waiting if not landing.bit & state.done]
        if waiting:
            tile, stray = waiting[0].tile, waiting[0].stray
            if state.last is None and tile and tile.went < self.scene.cleared:
                stray = min(stray, costs.NO_PLAY)
            after = state._replace(done=state.done | waiting[0].bit)
            self._link(node, stray, after, Turn(state.to_play, state))
        expected = False
        for landing in waiting:
            for seat, cost in landing.owners.items():
                if seat in state.seats and cost < 7:
                    cost += self._order_cost(state, landing, waiting)
                    expected |= seat == state.to_play and cost < 1 and landing.stray > 7
                    self._discard(node, seat, landing, cost)
        if not expected and state.unseen < _MOST_UNSEEN:
            later = (x for x in self.landings[first:] if x.stray > 3 and not x.bit & state.done)
            until = next((landing.latest for landing in later), self.scene.now)
            # Out of turn, only a caller could have discarded.
            for seat in state.seats if self._may_be_called(state) else [state.to_play]:
                self._discard_unseen(node, seat, min(until, self.scene.cleared))

    def _may_be_called(self, state: State) -> bool:
        return state.last is not None and (state.last.tile is None or state.last.vanished > 0)

    def _order_cost(self, state: State, landing: Landing, waiting: list[Landing]) -> float:
        overtaken = any(
            other.stray > 5
            and (other.bit & landing.follows or (other.timed and other.t < landing.t - 0.3))
            and (landing.timed or other.bit & landing.follows or other.latest < landing.earliest)
            for other in waiting
            if other is not landing
        )
        late = max(state.clock + _SHORTEST_TURN_S - landing.latest, 0) if state.last else 0
        found = landing.tile.earliest if landing.tile else state.clock
        overlooked = found > min(state.clock + _LONGEST_TURN_S, self._next_row(state.clock))
        cost = costs.OVERLOOKED * bool(overlooked and state.last and not landing.timed)
        return cost + costs.OUT_OF_ORDER * overtaken + costs.TOO_LATE_PER_S * late

    def _discard_unseen(self, node: _Node, seat: int, until: float) -> None:
        state, scene = node.state, self.scene
        since = state.clock if state.last else max(state.clock, until - 2 * FIRST_TURN_S)
        until = min(until - _SHORTEST_TURN_S, since + _LONGEST_TURN_S)
        if until < since + _SHORTEST_TURN_S:
            return
        key = (state.last, seat, until)
        if key not in self._unseen:
            name = f"{state.last.id if state.last else 'first'}+"
            stops = [t for t in self._at_river[seat] if since + _SHORTEST_TURN_S < t < until]
            t, cost = max(stops, default=min(until, since + _USUAL_TURN_S)), costs.UNSEEN_DISCARD
            cost += costs.UNSEEN_FIRST * (state.last is None and not stops)
            if scene.was_blind(since, until):
                cost += costs.UNSEEN_WHILE_BLIND
            elif scene.hand.touches and not stops:
                cost += costs.UNSEEN_AND_NO_FINGERS
            self._unseen[key] = Landing(name, None, t, since, until, owners={seat: cost})
        self._discard(node, seat, self._unseen[key], self._unseen[key].owners[seat])

    def _discard(self, node: _Node, seat: int, landing: Landing, base: float) -> None:
        state = node.state
        soonest = state.clock + _SHORTEST_TURN_S * (state.last is not None)
        clock = max(landing.t if landing.timed else landing.earliest, min(soonest, landing.latest))
        gaps = state.gaps - {seat} if landing.tile else state.gaps | {seat}
        if seat in state.gaps and landing.tile:
            base += landing.after_unseen
        until = (landing.t, min(landing.latest, clock + 3))
        until = until if landing.timed else (landing.latest, landing.latest)
        # A face that was lying there well before this discard has to be explained first.
        first = self._first_open(state.done | landing.bit)
        deadline = self.landings[first].latest + 1 if first < len(self.landings) else math.inf
        reached = (first, (state.done | landing.bit).bit_count(), 0)
        room = self._limit(reached) - node.cost - base
        for cost, turn in self._turns(state, seat, until, landing):
            if cost > room:
                continue
            take = turn.draw.take if turn.draw else None
            melds = (*([turn.call] if turn.call else []), *turn.own)
            landed = clock
            if not landing.timed:
                moved = [min(k.earliest for k in meld.tiles) - 2 for meld in melds if meld.tiles]
                moved += [take.when.t + CARRYING_S] if take else []
                landed = max(clock, min(max(moved, default=clock), landing.latest))
            if landed > deadline:
                continue
            after = State(
                state.seats,
                seat_after(seat, state.seats),
                state.done | landing.bit,
                landing,
                seat,
                take or state.live,
                state.melds + melds,
                gaps - {state.discarder} if turn.call else gaps,
                landed,
                state.clock if state.last else landed - FIRST_TURN_S,
                state.drawn + (turn.draw is not None) + sum(meld.is_replaced for meld in melds),
                0 if landing.tile else state.unseen + 1,
                state.used | sum(meld.used for meld in melds),
            )
            step = Turn(seat, state, *turn[:3], landing, landed, *turn[3:])
            self._link(node, base + cost, after, step)

    def _turns(
        self, state: State, seat: int, until: tuple[float, float], landing: Landing | None
    ) -> Iterator[tuple[float, "_Moves"]]:
        """All that a seat may have done between the last discard and its own."""
        for cost, moves in self._turn_openings(state, seat, until, landing):
            yield cost, moves
            used = state.used | (moves.call.used if moves.call else 0)
            span = (state.clock if state.last else until[0] - FIRST_TURN_S, until[1])
            own = [
                (move, extra + self._replacement_cost(move, span, moves.draw, state.live))
                for move, extra in self._melds.own_moves(seat, span, used, state.melds)
                if move.names[0] == FLOWER or move.kind != "nukidora" or len(state.seats) == 3
                if not moves.call or moves.call.is_replaced
            ]
            if not own and len(state.seats) == 3 and moves.draw and not moves.out_of_turn:
                own = list(self._set_aside_unseen(seat, span, moves.draw, state.live))
            for count in range(1, min(len(own), 4) + 1):
                for chosen in combinations(own[:4], count):
                    melds = sorted((move for move, _ in chosen), key=lambda meld: meld.came)
                    if all(not a.used & b.used for a, b in combinations(melds, 2)):
                        yield cost + sum(x for _, x in chosen), moves._replace(own=tuple(melds))

    def _set_aside_unseen(
        self, seat: int, span: tuple[float, float], draw: Drawn, live: Take | None
    ) -> Iterator[tuple[Meld, float]]:
        """A north or a flower goes where its player's hand rests, and may stay hidden there."""
        since = (draw.take.when.t if draw.take else span[0]) + 2 * CARRYING_S
        until = min(span[1], self._next_row(span[0]))  # After that, it is the ura indicators.
        take = self.takes.at_dead_wall(seat, since, until - CARRYING_S)
        if take and not take.is_near(draw.take or live):
            name = FLOWER if FLOWER in self.scene.tile_set else "N"
            move = Meld("nukidora", seat, (name,), (), 0, 0, replacement=take)
            yield move, costs.SET_ASIDE_UNSEEN + costs.REPLACEMENT_SEEN

    def _replacement_cost(
        self, move: Meld, span: tuple[float, float], draw: Drawn | None, live: Take | None
    ) -> float:
        since = draw.take.when.t + CARRYING_S if draw and draw.take else span[0]
        since = max([since, *(tile.earliest for tile in move.tiles)])
        seen = self.takes.replacement(move.seat, since, min(span[1], since + _LONGEST_TURN_S), live)
        return costs.REPLACEMENT_SEEN if seen else costs.REPLACEMENT_UNSEEN

    def _turn_openings(
        self, state: State, seat: int, until: tuple[float, float], landing: Landing | None
    ) -> Iterator[tuple[float, "_Moves"]]:
        """A turn opens with a draw or a call, or else with a foul."""
        last, discarder, due = state.last, state.discarder, state.to_play
        if last is None:
            if seat == due:
                since = max(state.clock, until[0] - FIRST_TURN_S)
                # The dealer's fourteenth tile may have been dealt with the rest.
                for draw in self.takes.draws(seat, None, None, since, until):
                    yield costs.HAND_BEGINS + draw.cost * bool(draw.take), _Moves(draw=draw)
            return
        discarded = (discarder, last, state.clock)
        base = last.vanished + costs.BEYOND_THE_WALL * (self.draws_left(state) <= 0)
        plain = landing is not None and landing.is_plain and last.is_plain
        if seat == due or (plain and seat != discarder):
            foul = costs.OUT_OF_TURN * (seat != due)
            for draw in self.takes.draws(seat, state.live, discarded, state.since, until):
                if seat == due or (draw.take and not draw.early):
                    yield base + foul + draw.cost, _Moves(draw=draw, out_of_turn=seat != due)
        if seat == discarder:
            if plain:
                yield last.vanished + costs.SECOND_DISCARD, _Moves(out_of_turn=True)
            return
        may_chi = seat == due and len(state.seats) == 4
        span = (min(state.clock, last.t), until[1])
        for call in self._melds.calls(seat, last, span, state.used, may_chi):
            if landing is None and math.inf > call.shown_at > until[1]:
                continue  # Its tiles came after the ending.
            cost = call.cost + (
                self._replacement_cost(call, span, None, state.live) if call.is_replaced else 0
            )
            yield cost, _Moves(call)
            for draw in self.takes.draws(due, state.live, discarded, state.since, (math.inf,) * 2):
                if draw.early and draw.cost < 0:
                    yield cost + draw.cost, _Moves(call, too_soon=draw.take)

    def draws_left(self, state: State) -> int:
        return self.scene.draws[len(state.seats)] - state.drawn - len(self.lying)

    def _next_row(self, t: float) -> float:
        """When a hand was next laid open."""
        rows = (x for x in self.endings.openings if len(x.row) > 3 and not x.with_riichi)
        return next((row.seen for row in rows if row.seen > t), math.inf)

    def _after_play(self, state: State) -> float:
        """The cost of the faces still to come, if play stops here."""
        most = costs.AFTER_PLAY if state.last else costs.NO_PLAY
        shown = self._next_row(state.clock)
        return sum(
            min(landing.stray, costs.AFTER_SHOWING if landing.t > shown else most)
            for landing in self.landings[self._first_open(state.done) :]
            if not landing.bit & state.done
        )

    def _last_steps(self, state: State) -> Iterator[tuple[float, Turn]]:
        """The turn that was under way when play stopped, if any, and then the ending."""
        scene, last = self.scene, state.last
        rows = self.endings.rows(self.standing(state), state.seats)
        stops = [row.when.t for row in rows if row.seen > state.clock]
        end = min(scene.now, scene.cleared, state.clock + _LONGEST_TURN_S, *stops) + 0.2
        tails: list[tuple[float, int | None, _Moves]] = [(0.0, None, _Moves())]
        for seat in state.seats if last else ():
            for cost, moves in self._turns(state, seat, (end, end), None):
                draw = moves.draw
                if draw and not self._may_stand_alone(state, draw, bool(moves.own)):
                    continue
                tails.append((cost, seat, moves))
        if last and not last.tile:
            # It may yet come out from under a hand. Nothing else vouches for a first discard.
            waiting = costs.PLAY_STOPS * (0.5 if state.drawn > state.unseen else 3)
            tails = [(cost + waiting, mover, moves) for cost, mover, moves in tails]
        more = any(not x.bit & state.done and x.stray > 0 for x in self.landings)
        for cost, mover, moves in sorted(tails, key=lambda tail: tail[0])[:6]:
            for ending in self.endings.after(self.standing(state, mover, moves), state.seats):
                unexplained = last is not None and ending.kind == "none"
                extra = costs.PLAY_STOPS * (unexplained and more)
                extra += last.vanished / 2 if last and unexplained and mover is None else 0
                seat = state.to_play if mover is None else mover
                turn = Turn(seat, state, *moves[:3], None, end, *moves[3:], ending)
                yield cost + ending.cost + extra, turn

    def _may_stand_alone(self, state: State, draw: Drawn, has_moves: bool) -> bool:
        """A draw that no discard vouches for has to be seen, and is not early until it must be."""
        if draw.take is None or self.draws_left(state) <= 0:
            return has_moves
        tile = state.last.tile if state.last else None
        waited = max(state.clock + _DRAW_SHOWS_S, tile.settled if tile else 0)
        return not draw.early or self.scene.now >= waited

    def standing(
        self, state: State, seat: int | None = None, moves: "_Moves | None" = None
    ) -> Standing:
        """How play stands after a state, and after the moves that a seat has made since."""
        moves, scene = moves or _Moves(), self.scene
        melds = (*state.melds, *([moves.call] if moves.call else []), *moves.own)
        replaced = sum(meld.is_replaced for meld in melds[len(state.melds) :])
        left = self.draws_left(state) - (moves.draw is not None) - replaced
        leeway = scene.tile_set.get(FLOWER, 0) - sum(meld.names[0] == FLOWER for meld in melds)
        if self.lying:
            # The first of the hand was not seen, so the stacks that are left count too.
            tops = sum(tile.lies_at(state.clock + 1) for tile in scene.walls)
            late = tops and len(self.lying) + state.drawn > scene.draws[len(state.seats)] / 2 + 8
            left, leeway = min(left, 2 * (tops - _DEAD_WALL_TOPS)) if late else left, leeway + 3
        return Standing(
            None if moves.call else state.last,
            state.discarder,
            state.clock + (_SHORTEST_TURN_S if state.last and state.last.timed else -0.3),
            (state.to_play if state.last else None) if seat is None else seat,
            moves.draw is not None or replaced > 0,
            melds,
            state.used | sum(meld.used for meld in melds[len(state.melds) :]),
            left,
            leeway,
            state.drawn < len(state.seats) and not self.lying,
            moves.own[-1] if moves.own and moves.own[-1].tiles else None,
        )


class _Moves(NamedTuple):
    call: Meld | None = None
    draw: Drawn | None = None
    own: tuple[Meld, ...] = ()
    out_of_turn: bool = False
    too_soon: Take | None = None
