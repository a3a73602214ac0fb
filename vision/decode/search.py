"""The search for the likeliest story of a hand: a beam search over the states of the game.

A story passes through the phases of a hand in order. Faces that come while dealing are passed
over. In play, each step is one turn or one stray face. The last step is the ending, and whatever
comes after it is paying and clearing.
"""

import math
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from typing import TypeAlias

from vision.decode import costs
from vision.decode.endings import Endings
from vision.decode.landings import RIVER_HEAD, Landing, find_landings
from vision.decode.lattice import Edge, Node, best_story
from vision.decode.scene import Scene
from vision.decode.takes import CARRYING_S, Drawn, Takes
from vision.decode.tiles import Tile, seen_by
from vision.decode.turns import (
    FIRST_TURN_S,
    LONGEST_TURN_S,
    NO_MOVES,
    SHORTEST_TURN_S,
    Moves,
    State,
    Turn,
    Turns,
    seat_after,
)

_WIDTH = 10  # States kept at each level.
_USUAL_TURN_S = 2.5
_MOST_UNSEEN = 3  # Discards in a row.
_DRAW_SHOWS_S = 1.1  # After a discard, the usual legal draw has been seen within this long.
_LINGERING_S = 2.5  # How long a hand may stay over its discard.
_AT_HEAD_MM = 35
_STILL_OWED = 3.0  # What a story that lags may yet pay for each landing that it has to explain.
_BEST_TURN = 14.0  # About the most that a turn with a call can gain.

_Node: TypeAlias = Node[State, Turn]
# How far a story has got: the index of its first unexplained landing, the number that it has
# explained, and the number of unseen discards that it has just assumed. Every step leads to a
# higher level.
_Level: TypeAlias = tuple[int, int, int]


class Story:
    """The best story, and by how much it beats the best one without each of its claims."""

    def __init__(self, steps: list[Turn], margins: dict[Hashable, float]) -> None:
        self.margins, self.last = margins, steps[-1]
        assert self.last.ending is not None
        self.seats, self.ending = self.last.before.seats, self.last.ending
        self.turns = [step for step in steps if step.is_play]

    def confidence(self, claim: Hashable) -> float:
        return costs.confidence(self.margins[claim])

    def faces(self, scene: Scene) -> set[Tile]:
        """The faces that the story explains as discards, melds and hands laid open."""
        faces = {turn.landing.tile for turn in self.turns if turn.landing and turn.landing.tile}
        faces |= {tile for tile in scene.faces if tile.bit & self.ending.standing.used}
        shows = self.ending.shows
        return faces | {tile for show in shows for tile in (*show.opening.row, *show.faces)}


class Search:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.landings, self.lying = find_landings(scene)
        self.takes, self.endings = Takes(scene, self.landings), Endings(scene)
        self.turns = Turns(scene, self.takes, self.endings, len(self.lying))
        self._levels: dict[_Level, dict[object, _Node]] = defaultdict(dict)
        self._cheapest: dict[int, dict[int, float]] = defaultdict(dict)
        self._unseen: dict[object, Landing] = {}
        self._at_river: dict[int, list[float]] = defaultdict(list)  # When fingers stopped there.
        self._at_head: dict[int, list[float]] = defaultdict(list)  # The same at its first place.
        for touch in scene.hand.touches:
            place = seen_by(touch.seat, complex(*touch.place) / scene.hand.scale)
            if abs(place.real) < 110 and 60 < place.imag < 175:
                self._at_river[touch.seat].append(touch.start)
            if abs(place - RIVER_HEAD) < _AT_HEAD_MM:
                self._at_head[touch.seat].append(touch.start)
        # For each landing, those that could have come before it.
        self._rivals = [
            [other for other in self.landings[index:] if other.earliest <= landing.latest][:12]
            for index, landing in enumerate(self.landings)
        ]

    def run(self) -> Story:
        self._levels[0, 0, 0] = {state: Node(state, cost) for cost, state in self._beginnings()}
        nodes: list[_Node] = []
        while self._levels:
            level = min(self._levels)
            ranked = sorted(self._levels.pop(level).values(), key=lambda node: node.cost)
            # Until play begins, every dealer and every choice of seats stays open.
            width, limit = _WIDTH + sum(x.state.last is None for x in ranked), self._limit(level)
            for first in range(level[0] + 1, level[0] + 4):
                # Compare it with stories that are further on too, allowing for the most that it
                # could gain on them.
                for count, cost in self._cheapest[first].items():
                    limit = min(limit, cost + _BEST_TURN * max(count - level[1], 1) + costs.BEAM)
            for node in ranked[:width]:
                if node.cost < limit:
                    nodes.append(node)
                    self._expand(node)
        self._end(nodes)
        return Story(*best_story(nodes))

    def _end(self, nodes: list[_Node]) -> None:
        """Give endings to the stories that could still be among the best with one."""
        openings = [row for row in self.endings.openings if len(row.row) > 2]
        rows = [row.seen for row in openings]
        gains = [costs.READ_HAND + costs.SHOWN_TILE * min(len(row.row), 10) for row in openings]
        best = math.inf
        before_row: dict[int, float] = defaultdict(lambda: math.inf)  # The best, by the next row.
        for total, index in sorted(
            (node.cost + self._after_play(node.state), index) for index, node in enumerate(nodes)
        ):
            node = nodes[index]
            row = bisect(rows, node.state.clock - 0.3)
            before_row[row] = min(before_row[row], total)
            bound = total + sum(gains[row:]) - _BEST_TURN
            if bound < best + costs.BEAM and total < before_row[row] + 2 * costs.BEAM:
                for cost, turn in self._last_steps(node.state):
                    node.onward.append(Edge(node, None, total - node.cost + cost, turn))
                    best = min(best, total + cost)

    def _beginnings(self) -> Iterator[tuple[float, State]]:
        hand = self.scene.hand
        counted = {count.seat for count in hand.counts}
        laid = Counter(min(x.owners, key=x.owners.__getitem__) for x in self.landings if x.is_plain)
        for empty in (None, 0, 1, 2, 3):
            seats = tuple(seat for seat in range(4) if seat != empty)
            cost = costs.SEATED_BUT_NOT_PLAYING * (empty in hand.seated)
            cost += costs.COUNTED_BUT_NOT_PLAYING * (empty in counted)
            # An empty river outweighs whatever stands at its edge, and the beam must not lose it.
            fewest = min(laid[seat] for seat in seats)
            cost *= empty is None or fewest < 2 + 3 * laid[empty]
            cost += costs.NO_PLAY * sum(seat == empty for seat, _ in self.lying)
            for seen in (set(hand.seated), counted):
                cost += costs.PLAYING_BUT_NOT_SEATED * (len(seen) > 2) * len(set(seats) - seen)
            cost += costs.PLAYING_BUT_NOT_SEATED * (empty is not None and len(hand.seated) < 3)
            for dealer in seats:
                yield cost, State(seats, dealer, clock=hand.start, since=hand.start)

    def _limit(self, level: _Level) -> float:
        """The cost at which a story is pruned.

        Only stories that explain no more than it does count.
        """
        rivals = (
            cost + _STILL_OWED * (level[1] - count)
            for count, cost in self._cheapest[level[0]].items()
            if count <= level[1]
        )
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
        expected &= state.last is not None  # The dealer's first tile may have been found late.
        if not expected and state.unseen < _MOST_UNSEEN:
            later = (x for x in self.landings[first:] if x.stray > 3 and not x.bit & state.done)
            until = next((x.latest for x in later), self.scene.now + SHORTEST_TURN_S)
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
        late = max(state.clock + SHORTEST_TURN_S - landing.latest, 0) if state.last else 0
        found = landing.tile.earliest if landing.tile else state.clock
        overlooked = found > min(state.clock + LONGEST_TURN_S, self.endings.next_row(state.clock))
        cost = costs.OVERLOOKED * bool(overlooked and state.last and not landing.timed)
        return cost + costs.OUT_OF_ORDER * overtaken + costs.TOO_LATE_PER_S * late

    def _discard_unseen(self, node: _Node, seat: int, until: float) -> None:
        state, scene = node.state, self.scene
        since = state.clock if state.last else max(state.clock, until - 2 * FIRST_TURN_S)
        until = min(until - SHORTEST_TURN_S, since + LONGEST_TURN_S)
        if until < since + SHORTEST_TURN_S:
            return
        key = (state.last, seat, until)
        if key not in self._unseen:
            name = f"{state.last.id if state.last else 'first'}+"
            stopped = (self._at_river if state.last else self._at_head)[seat]
            stops = [t for t in stopped if since + SHORTEST_TURN_S < t < until]
            t, cost = max(stops, default=min(until, since + _USUAL_TURN_S)), costs.UNSEEN_DISCARD
            if state.last is None:
                cost += costs.FINGERS_AT_AN_EMPTY_RIVER if stops else costs.UNSEEN_FIRST
            if scene.was_blind(since, until):
                cost += costs.UNSEEN_WHILE_BLIND
            elif stops and scene.now < t + _LINGERING_S:
                cost = costs.STILL_UNDER_THE_HAND if state.last else cost
            elif scene.hand.touches and not stops:
                cost += costs.UNSEEN_AND_NO_FINGERS
            self._unseen[key] = Landing(name, None, t, since, until, owners={seat: cost})
        self._discard(node, seat, self._unseen[key], self._unseen[key].owners[seat])

    def _discard(self, node: _Node, seat: int, landing: Landing, base: float) -> None:
        state = node.state
        soonest = state.clock + SHORTEST_TURN_S * (state.last is not None)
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
        for cost, moves in self.turns.possible(state, seat, until, landing):
            if cost > room:
                continue
            take, melds = moves.draw.take if moves.draw else None, moves.melds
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
                gaps - {state.discarder} if moves.call else gaps,
                state.used | sum(meld.used for meld in melds),
                landed,
                state.clock if state.last else landed - FIRST_TURN_S,
                state.drawn + moves.draws,
                0 if landing.tile else state.unseen + 1,
            )
            self._link(node, base + cost, after, Turn(seat, state, moves, landing, landed))

    def _after_play(self, state: State) -> float:
        """The cost of the faces still to come, if play stops here."""
        most = costs.AFTER_PLAY if state.last else costs.NO_PLAY
        shown = self.endings.next_row(state.clock)
        most = costs.BEFORE_SHOWING if state.last and shown < math.inf else most
        return sum(
            min(landing.stray, costs.AFTER_SHOWING if landing.t > shown else most)
            for landing in self.landings[self._first_open(state.done) :]
            if not landing.bit & state.done
        )

    def _last_steps(self, state: State) -> Iterator[tuple[float, Turn]]:
        """The turn that was under way when play stopped, if any, and then the ending."""
        scene, last = self.scene, state.last
        rows = self.endings.rows(self.turns.standing(state), state.seats)
        stops = [row.when.t for row in rows if row.seen > state.clock]
        end = min(scene.now, scene.cleared, state.clock + LONGEST_TURN_S, *stops) + 0.2
        tails: list[tuple[float, int | None, Moves]] = [(0.0, None, NO_MOVES)]
        for seat in state.seats if last else ():
            for cost, moves in self.turns.possible(state, seat, (end, end), None):
                draw = moves.draw
                if draw and not self._may_stand_alone(state, draw, bool(moves.own)):
                    continue
                tails.append((cost, seat, moves))
        if last and not last.tile and min(last.owners.values()) > costs.STILL_UNDER_THE_HAND:
            # The last discard was not seen, but may only be hidden by a hand. It costs more if it
            # would be the first, as nothing else then shows that play began.
            waiting = costs.PLAY_STOPS * (0.5 if state.drawn > state.unseen else 3)
            tails = [(cost + waiting, mover, moves) for cost, mover, moves in tails]
        more = any(not x.bit & state.done and x.stray > 0 for x in self.landings)
        for cost, mover, moves in sorted(tails, key=lambda tail: tail[0])[:6]:
            for ending in self.endings.after(self.turns.standing(state, mover, moves), state.seats):
                unexplained = last is not None and ending.kind == "none"
                extra = costs.PLAY_STOPS * (unexplained and more)
                if last and unexplained and mover is None:
                    overdue = scene.now > state.clock + _DRAW_SHOWS_S
                    extra += last.vanished / 2 + costs.UNSEEN_DRAW * overdue
                seat = state.to_play if mover is None else mover
                yield cost + ending.cost + extra, Turn(seat, state, moves, None, end, ending)

    def _may_stand_alone(self, state: State, draw: Drawn, has_moves: bool) -> bool:
        """Whether a last draw, with no discard after it, may be reported.

        It must have been seen. It counts as early only once there has been time for a legal draw to
        show.
        """
        if draw.take is None or self.turns.draws_left(state) <= 0:
            return has_moves
        tile = state.last.tile if state.last else None
        waited = max(state.clock + _DRAW_SHOWS_S, tile.settled if tile else 0)
        # A legal draw that is slow to show can still excuse it, so it is weighed once more then.
        if draw.early and draw.cost < costs.DRAW_BEAM / 2:
            self.scene.has_passed(waited + _DRAW_SHOWS_S)
            return self.scene.has_passed(waited)
        return not draw.early or self.scene.now >= waited
