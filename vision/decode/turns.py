"""The states of a hand, and all that a player may have done between two discards."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from referee import FLOWER
from vision.decode import costs
from vision.decode.calls import Calls
from vision.decode.endings import Ending, Endings
from vision.decode.landings import Landing
from vision.decode.melds import Meld, meld_faces
from vision.decode.own_moves import OwnMoves
from vision.decode.scene import Scene
from vision.decode.takes import CARRYING_S, Drawn, Take, Takes
from vision.decode.wins import Standing

SHORTEST_TURN_S = 0.6
FIRST_TURN_S = 8.0
LONGEST_TURN_S = 30.0
_DEAD_WALL_TOPS = 8  # Seven stacks, one of which may have been split.


class State(NamedTuple):
    """How a story stands just after a discard."""

    seats: tuple[int, ...]
    to_play: int
    done: int = 0  # A bit for each landing that the story has explained.
    last: Landing | None = None
    discarder: int = -1
    live: Take | None = None  # The last draw that was seen, which marks the live end of the wall.
    melds: tuple[Meld, ...] = ()
    gaps: frozenset[int] = frozenset()  # The seats whose last discard was not seen.
    used: int = 0  # A bit for each face that is in a meld.
    # The search merges stories that differ only in the fields below.
    clock: float = 0.0  # When the last discard landed, or the earliest that it can have landed.
    since: float = 0.0  # The same for the discard before that.
    drawn: int = 0
    unseen: int = 0  # How many discards in a row were not seen.


class Moves(NamedTuple):
    """What a player did in a turn before discarding."""

    call: Meld | None = None
    draw: Drawn | None = None
    own: tuple[Meld, ...] = ()  # Kans from the hand, and tiles set aside.
    out_of_turn: bool = False
    too_soon: Take | None = None  # The next player's early draw, which the call made them put back.

    @property
    def melds(self) -> tuple[Meld, ...]:
        return (self.call, *self.own) if self.call else self.own

    @property
    def draws(self) -> int:
        """How many tiles these moves take from the walls."""
        return (self.draw is not None) + sum(meld.is_replaced for meld in self.melds)

    @property
    def early_take(self) -> Take | None:
        return self.draw.take if self.draw and self.draw.early else self.too_soon


NO_MOVES = Moves()


@dataclass(eq=False, slots=True)
class Turn:
    """One step of a story. With no moves and no discard, it is a stray face or a bare ending."""

    seat: int
    before: State
    moves: Moves = NO_MOVES
    landing: Landing | None = None
    clock: float = math.inf
    ending: Ending | None = None

    @property
    def is_play(self) -> bool:
        return bool(self.landing or self.moves.draw or self.moves.melds)

    @property
    def claims(self) -> Iterator[Hashable]:
        moves = self.moves
        if self.landing and self.before.last is None:
            yield "dealer", self.seat
        if self.landing:
            yield self.landing, self.seat
        if moves.call:
            yield "call", self.before.last, self.seat
        if take := moves.early_take:
            yield "early", take
        if moves.out_of_turn:
            yield "out of turn", self.landing
        for move in moves.own:
            yield move.kind, move.id
        if self.ending:
            yield from (self.ending.claim, self.ending.outline)


def seat_after(seat: int, seats: tuple[int, ...]) -> int:
    return seats[(seats.index(seat) + 1) % len(seats)]


def _came_before(move: Meld, draw: Drawn | None) -> bool:
    """Whether a kan or a north was laid before the draw, which is then its replacement."""
    return bool(draw and draw.take and move.is_prompt and move.came + CARRYING_S < draw.take.when.t)


class Turns:
    def __init__(self, scene: Scene, takes: Takes, endings: Endings, lying: int) -> None:
        """`lying` is how many discards were in the rivers when watching began."""
        self._scene, self._takes, self._endings, self._lying = scene, takes, endings, lying
        faces = [meld_faces(scene, seat) for seat in range(4)]
        self._calls, self._own = Calls(scene, faces), OwnMoves(scene, faces)

    def possible(
        self, state: State, seat: int, until: tuple[float, float], landing: Landing | None
    ) -> Iterator[tuple[float, Moves]]:
        """Each set of moves with its cost. `until` is the likely and the latest end of the turn."""
        span = (state.clock if state.last else until[0] - FIRST_TURN_S, until[1])
        seen = None
        for cost, moves in self._first_moves(state, seat, until, landing):
            yield cost, moves
            if moves.call and not moves.call.is_replaced:
                continue
            if seen is None:
                seen = self._own.during(seat, span, state.used, state.melds, len(state.seats))
            own = [
                (
                    move,
                    extra
                    + self._replacement_cost(move, span, moves.draw, state.live)
                    + costs.DRAW_AFTER_KAN * _came_before(move, moves.draw),
                )
                for move, extra in seen
                if not (moves.call and move.used & moves.call.used)
            ]
            no_kan = all(move.kind == "nukidora" for move, _ in own)
            if no_kan and len(state.seats) == 3 and moves.draw and not moves.out_of_turn:
                own += self._set_aside_unseen(seat, span, moves.draw, state, len(own))
            for count in range(1, min(len(own), 4) + 1):
                for chosen in combinations(own[:4], count):
                    melds = sorted((move for move, _ in chosen), key=lambda meld: meld.came)
                    if all(not a.used & b.used for a, b in combinations(melds, 2)):
                        yield cost + sum(x for _, x in chosen), moves._replace(own=tuple(melds))

    def _first_moves(
        self, state: State, seat: int, until: tuple[float, float], landing: Landing | None
    ) -> Iterator[tuple[float, Moves]]:
        """A turn opens with a draw or a call, or else with a foul."""
        last, discarder, due, takes = state.last, state.discarder, state.to_play, self._takes
        if last is None:
            if seat == due:
                since = max(state.clock, until[0] - FIRST_TURN_S)
                # The dealer's fourteenth tile may have been dealt with the rest. Walls are handled
                # so much before play that a take is no sign of a first turn that was not seen.
                seen = landing is None or landing.tile is not None
                for draw in takes.draws(seat, None, None, since, until):
                    yield costs.HAND_BEGINS + draw.cost * bool(draw.take and seen), Moves(draw=draw)
            return
        discarded = (discarder, last, state.clock)
        plain = landing is not None and landing.is_plain and last.is_plain
        if seat == due or (plain and seat != discarder):
            base = last.vanished + costs.BEYOND_THE_WALL * (self.draws_left(state) <= 0)
            base += costs.OUT_OF_TURN * (seat != due)
            for draw in takes.draws(seat, state.live, discarded, state.since, until):
                if seat == due or (draw.take and not draw.early):
                    yield base + draw.cost, Moves(None, draw, (), seat != due)
        if seat == discarder:
            if plain:
                yield last.vanished + costs.SECOND_DISCARD, Moves(out_of_turn=True)
            return
        may_chi = seat == due and len(state.seats) == 4
        span = (min(state.clock, last.t), until[1])
        for call in self._calls.on(last, seat, span, state.used, may_chi):
            if landing is None and math.inf > call.shown_at > until[1]:
                continue  # Its tiles were laid down after the hand had ended.
            cost = call.cost
            if call.is_replaced:
                cost += self._replacement_cost(call, span, None, state.live)
            yield cost, Moves(call)
            for draw in takes.draws(due, state.live, discarded, state.since, (math.inf,) * 2):
                if draw.early and draw.cost < 0:
                    yield cost + draw.cost, Moves(call, too_soon=draw.take)

    def _set_aside_unseen(
        self, seat: int, span: tuple[float, float], draw: Drawn, state: State, seen: int
    ) -> list[tuple[Meld, float]]:
        """Infer a north or a flower from a replacement draw, beyond those of the `seen` ones.

        It goes where its player's hand rests, and may stay hidden there.
        """
        since = (draw.take.when.t if draw.take else span[0]) + 2 * CARRYING_S
        # Once a hand is laid open, fingers at the dead wall are turning the ura indicators.
        until = min(span[1], self._endings.next_row(span[0]))
        near = self._takes.at_dead_wall(seat, since, until - CARRYING_S)
        takes = [take for take in near if not take.is_near(draw.take or state.live)]
        if len(takes) <= seen:
            return []
        take = takes[seen]
        # The next such tile to come into sight is this one, and must not be counted again.
        found = self._own.next_set_aside(seat, span[1], state.used)
        # Resting hands have left the corners by the time that a hand is laid open.
        is_over = self._endings.next_row(span[0]) < math.inf
        cost, used = (found.cost, found.used) if found else (costs.NEVER_UNCOVERED * is_over, 0)
        move = Meld("nukidora", seat, (self._scene.bonus,), (), 0, used, replacement=take)
        return [(move, cost + costs.SET_ASIDE_UNSEEN + costs.REPLACEMENT_SEEN)]

    def _replacement_cost(
        self, move: Meld, span: tuple[float, float], draw: Drawn | None, live: Take | None
    ) -> float:
        since = draw.take.when.t + CARRYING_S if draw and draw.take else span[0]
        since = max([since, *(tile.earliest for tile in move.tiles)])
        seen = self._takes.replacement(move.seat, since, min(span[1], since + LONGEST_TURN_S), live)
        return costs.REPLACEMENT_SEEN if seen else costs.REPLACEMENT_UNSEEN

    def draws_left(self, state: State) -> int:
        return self._scene.draws[len(state.seats)] - state.drawn - self._lying

    def standing(self, state: State, seat: int | None = None, moves: Moves = NO_MOVES) -> Standing:
        """How play stands after a state, and after the moves that a seat has made since."""
        scene, melds = self._scene, state.melds + moves.melds
        left = self.draws_left(state) - moves.draws
        leeway = scene.tile_set.get(FLOWER, 0) - sum(meld.names[0] == FLOWER for meld in melds)
        if len(state.seats) == 3 and FLOWER not in scene.tile_set:
            leeway = min(4 - sum(meld.kind == "nukidora" for meld in melds), 1)  # A north unseen.
        if self._lying:
            # The start of the hand was not seen, so late in it the wall's stacks are counted too.
            tops = sum(tile.lies_at(state.clock + 1) for tile in scene.walls)
            late = tops and self._lying + state.drawn > scene.draws[len(state.seats)] / 2 + 8
            left, leeway = min(left, 2 * (tops - _DEAD_WALL_TOPS)) if late else left, leeway + 3
        return Standing(
            last=None if moves.call else state.last,
            discarder=state.discarder,
            since=state.clock + (SHORTEST_TURN_S if state.last and state.last.timed else -0.3),
            to_play=(state.to_play if state.last else None) if seat is None else seat,
            drew=moves.draws > 0,
            replaced=any(meld.is_replaced for meld in moves.melds),
            melds=melds,
            used=state.used | sum(meld.used for meld in moves.melds),
            draws_left=left,
            leeway=leeway,
            first_turn=state.drawn < len(state.seats) and not self._lying,
            offer=moves.own[-1] if moves.own and moves.own[-1].tiles else None,
        )
