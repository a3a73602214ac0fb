"""Finds takes, which are changes at a wall or fingers stopping at one, and costs them as draws."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from referee import When
from vision.decode import costs
from vision.decode.landings import Landing
from vision.decode.scene import Scene
from vision.observations import WallVisit

CARRYING_S = 0.4  # No tile gets from the wall to the river in less.
_SLIGHT_MM2, _PLAIN_MM2 = 40, 100  # A passing shadow changes less than the second.
_FAINT_MM2 = 20  # Taking a top tile under a camera straight above may change no more.
_QUICK_TURN_S = 1.0  # Few players can draw and discard in less.
# The greatest distance between two successive draws, with room for fingertip error.
_SAME_END_MM = 68
_SAME_GRASP_S = 0.4
_GRASP_S = 2.5  # A hand that covers the wall for longer is resting on it or pushing it.
_JOLT_S = 0.5  # A jolt is reported once the picture has steadied, about this much later.
_DEALING_S = 4.0  # From one player taking tiles to the next.
_A_ROUND_S = 12.0
_EARLIEST_S = 5.0  # A take more than this long before a discard cannot be the next player's draw.


@dataclass(eq=False)
class Take:
    id: int
    place: complex
    when: When
    change: int = 0
    passed: set[int] = field(default_factory=set)  # Whose fingertips came near.
    stopped: set[int] = field(default_factory=set)
    again: tuple[float, ...] = ()  # When its place was covered afterwards.
    base: float = 0.0  # Its cost as a draw, whoever drew.

    tidied: bool = False

    def cost(self, seat: int, live: "Take | None", discarder: int | None = None) -> float:
        """Its cost as this seat's draw.

        The discarder's fingers are ignored, as touching arms merge.
        """
        if seat in self.stopped:
            fingers = costs.OWN_FINGERS_STOPPED
        elif seat in self.passed:
            fingers = costs.OWN_FINGERS_PASSED
        else:
            fingers = costs.OTHERS_FINGERS * bool(self.stopped - {discarder})
        away = 0.5 if live is None else not self.is_near(live)
        alone = self.is_grasp_by(seat) and self.stopped <= {seat, discarder}
        stirred = alone and live is not None and self.change >= _FAINT_MM2 and not self.tidied
        base = min(self.base, costs.CHANGE_UNDER_FINGERS) if stirred else self.base
        return base + fingers + costs.AWAY_FROM_LIVE_END * away

    def is_grasp_by(self, seat: int) -> bool:
        """Whether this seat's fingers stopped here, and the wall was covered only briefly."""
        return seat in self.stopped and self.when.latest < self.when.earliest + _GRASP_S

    def is_near(self, other: "Take | None") -> bool:
        return other is not None and abs(self.place - other.place) < _SAME_END_MM


class Drawn(NamedTuple):
    cost: float
    take: Take | None
    early: bool = False


class Takes:
    def __init__(self, scene: Scene, landings: list[Landing]) -> None:
        hand, self._scene = scene.hand, scene
        self._takes = sorted(self._gathered(), key=lambda take: take.when.t)
        self._times = [take.when.t for take in self._takes]
        self._visits = sorted(hand.visits, key=lambda visit: visit.when.latest)
        self._visit_ends = [visit.when.latest for visit in self._visits]
        self._later: dict[Take, list[WallVisit]] = {}  # Those at the same stack.
        plain = sorted(take.change for take in self._takes if take.change >= _PLAIN_MM2)
        usual = plain[len(plain) // 2] if plain else 0
        stirs = sorted(
            (t, index, back.at(t - 0.01), t == back.first_seen)
            for index, back in enumerate(scene.walls)
            for t in (*back.moves[back.arrival is None :], back.went + 0.3)
        )
        times = [stir[0] for stir in stirs]
        for take in self._takes:
            # A hand that only passes over the wall changes it less than this table's draws do.
            least = _PLAIN_MM2 if take.stopped else max(_PLAIN_MM2, 0.45 * usual)
            slight = costs.SLIGHT_CHANGE if take.change >= _SLIGHT_MM2 else costs.NO_CHANGE
            take.base = costs.PLAIN_CHANGE if take.change >= least else slight
            t = take.when.t
            near = [
                (index, is_new and abs(place - take.place) < 45)
                for _, index, place, is_new in stirs[
                    bisect_left(times, t - 0.3) : bisect_left(times, t + 1.0)
                ]
                if abs(place - take.place) < 110
            ]
            if len(dict(near)) >= 4 or any(is_new for _, is_new in near):
                take.base, take.tidied = take.base + costs.WALL_TIDIED, True
        self._first_discard = min((x.t for x in landings if x.is_plain), default=math.inf)
        self._overlooked = self._cost_of_overlooking(landings)

    def _cost_of_overlooking(self, landings: list[Landing]) -> float:
        """Of a draw that leaves no trace, going by how many turns at this table have left none."""
        plain = sorted((x for x in landings if x.is_plain and x.stray > 9), key=lambda x: x.t)
        traced = [
            any(
                take.base < 0 or min(b.owners, key=b.owners.__getitem__) in take.stopped
                for take in self.between(a.t - 0.5, b.t - CARRYING_S)
            )
            for a, b in pairwise(plain)
        ]
        share = (traced.count(False) + 1) / (len(traced) + 6)
        return min(max(-math.log(share), costs.UNSEEN_DRAW), costs.UNSEEN_AT_MOST)

    def _gathered(self) -> list[Take]:
        """One grasp is reported by the stacks on either side, and by the fingertips."""
        hand, takes = self._scene.hand, list[Take]()
        visits = [x for x in hand.visits if x.change >= _SLIGHT_MM2 or x.rested]
        for visit in sorted(visits, key=lambda visit: (visit.when.latest, -visit.change)):
            new = Take(visit.id, complex(*visit.place) / hand.scale, visit.when, visit.change)
            near = [take for take in takes[-12:] if take.is_near(new)]
            take = next((x for x in near if new.when.t < x.when.t + _SAME_GRASP_S), new)
            if any(x.change >= _PLAIN_MM2 and new.when.earliest < x.when.t - 0.1 for x in near):
                # This place has been covered since an earlier take, so the change may belong to
                # that one.
                new.change = min(new.change, _SLIGHT_MM2) if take is new else new.change
            if take is new:
                takes.append(new)
            elif new.change > take.change:
                take.when = new.when if take.change < _PLAIN_MM2 else take.when
                take.place, take.change = new.place, new.change
            take.id = min(take.id, new.id)
            # Fingers that changed a neighbouring stack during this cover did nothing more here.
            busy = (x for x in near if x.change >= _SLIGHT_MM2 and new.when.earliest < x.when.t)
            idle = take is new and new.change < _FAINT_MM2
            spent = {seat for x in busy for seat in x.stopped} if idle else set()
            if visit.when.earliest > take.when.earliest - 1:
                take.passed |= set(visit.seats) - spent
                take.stopped |= set(visit.rested) - spent
        takes.sort(key=lambda take: take.when.t)
        times, unmatched = [take.when.t for take in takes], list[Take]()
        reached: list[Take] = []
        for reach in hand.reaches:
            new, t = Take(reach.id, complex(*reach.place) / hand.scale, reach.when), reach.when.t
            then = takes[
                bisect_left(times, t - _SAME_GRASP_S) : bisect_left(times, t + _SAME_GRASP_S)
            ]
            take = next((take for take in then if take.is_near(new)), new)
            if take is new:
                unmatched.append(new)
            elif take.when.t < reach.when.latest < take.when.latest:
                take.when = When(take.when.t, take.when.earliest, reach.when.latest)
            take.id, take.again = min(take.id, new.id), reach.again
            if take.when.earliest < reach.when.earliest - _GRASP_S / 2:
                # A stack that stayed covered lists everyone who came, though some had left again.
                since, until = take.when.earliest, reach.when.earliest - _SAME_GRASP_S
                left = (x for x in reached[-12:] if since < x.when.t < until and x.is_near(new))
                gone = {seat for x in left for seat in x.stopped} - {reach.seat}
                take.stopped, take.passed = take.stopped - gone, take.passed - gone
            take.stopped.add(reach.seat)
            reached.append(Take(reach.id, new.place, reach.when, stopped={reach.seat}))
        return takes + unmatched

    def between(self, since: float, until: float) -> list[Take]:
        return self._takes[bisect_right(self._times, since) : bisect_left(self._times, until)]

    def draws(
        self,
        seat: int,
        live: Take | None,
        discarded: tuple[int, Landing, float] | None,
        since: float,
        until: tuple[float, float],
    ) -> list[Drawn]:
        """The likely ways in which a seat may have drawn.

        `live` is the last draw that was seen, and `discarded` the seat, tile and time of the
        discard that the draw had to wait for. `until` is the likely and the latest time of the
        seat's own discard.
        """
        discarder, landing, due = discarded or (None, None, since)
        began = since
        since = max(since, due - _EARLIEST_S, live.when.t + CARRYING_S if live else since)
        margin, unseen, ways = self._scene.margin, costs.UNSEEN_DRAW, []
        if live and live.again and landing and due < live.when.t + _A_ROUND_S / 2:
            unseen = self._unseen_after(live, seat, due, until[0])
            if live.stopped | live.passed != {seat}:  # Or else the last draw was likely theirs.
                unseen = min(unseen, costs.UNSEEN_WITH_NO_CHANGE)
        for take in self.between(since, until[1] - 0.2):
            cost = take.cost(seat, live, discarder)
            cost += costs.DRAW_TOO_LATE * (take.when.t > until[0] - CARRYING_S)
            if cost > costs.UNSEEN_DRAW + 1.5:
                continue
            ahead = due - take.when.t
            if landing is None or ahead < margin - 0.1:
                ways.append(Drawn(cost, take))
                continue
            ways.append(Drawn(cost + (ahead - margin + 0.1) * landing.sooner_per_s, take))
            timed = landing.timed and due == landing.t < until[0] - CARRYING_S / 2
            if ahead >= margin and timed and not self._is_dealt(take, {seat, discarder}, due):
                # Whoever was seen there is a likelier cause than a player who was not.
                others = seat not in take.passed and not take.stopped and take.passed - {discarder}
                cost += costs.EARLY_DRAW + costs.OTHERS_FINGERS * bool(others)
                ways.append(Drawn(cost, take, early=True))
                # The live end is where the discarder drew, or where the next draws were made.
                t = take.when.t
                draws = [x for x in self.between(began, t - CARRYING_S) if discarder in x.stopped]
                draws += self.between(t + CARRYING_S, t + _A_ROUND_S)
                at_end = take.is_near(live) or any(x.base < 0 and take.is_near(x) for x in draws)
                if at_end and (take.base < 0 or seat in take.stopped) and not take.tidied:
                    hurried = costs.UNSEEN_IN_A_QUICK_TURN * (until[0] < due + _QUICK_TURN_S)
                    unseen = max(unseen, self._unseen_after(take, seat, due, until[0]) + hurried)
        ways.append(Drawn(unseen, None))
        limit = min(way.cost for way in ways) + costs.DRAW_BEAM
        # A dealer need not draw at all, and the best take may be a replacement.
        return [way for way in ways if way.cost < limit or not (way.take or discarded)]

    def _is_dealt(self, take: Take, seats: set[int | None], due: float) -> bool:
        """Whether a take may be part of dealing by hand, as players besides `seats` take tiles."""
        others = (x for x in self.between(take.when.t - _DEALING_S, due) if x.stopped - seats)
        return due <= self._first_discard and any(x.base < 0 for x in others)

    def _unseen_after(self, take: Take, seat: int, due: float, until: float) -> float:
        """The cost of assuming that a legal draw went unseen at the place of an early take."""
        until -= CARRYING_S
        jolted = any(take.when.t < t < until + _JOLT_S for t in self._scene.hand.jolts)
        if until == math.inf or jolted or self._scene.was_blind(take.when.t, until):
            return costs.UNSEEN_DRAW
        if take not in self._later:
            later = self._visits[bisect_right(self._visit_ends, take.when.t) :][:80]
            place, scale = take.place * self._scene.hand.scale, self._scene.hand.scale
            self._later[take] = [x for x in later if abs(complex(*x.place) - place) < 32 * scale]
        visits = [
            visit
            for visit in self._later[take]
            if visit.when.earliest < until and due + 0.2 < visit.when.latest
        ]
        if visits:
            quiet = all(x.change < _SLIGHT_MM2 and seat not in x.rested for x in visits)
            grasped = take.base < 0 and bool(take.stopped)
            cost = costs.UNSEEN_WITH_NO_CHANGE if quiet and grasped else costs.UNSEEN_DRAW
            theirs = any(seat in (x.rested or x.seats or [seat]) for x in visits)
            return cost if theirs else max(cost, self._overlooked)
        # The discarder's arm may pass over the place once, on its way to the river.
        again = [t for t in take.again if t < until]
        covered = len(again) > 1 or any(not due - 0.5 < t < due for t in again)
        return self._overlooked if covered else costs.UNSEEN_WITH_NO_CHANCE

    def at_dead_wall(self, seat: int, since: float, until: float) -> Iterator[Take]:
        """Each plain take by a seat's own fingers, close to the indicators."""
        for take in self.between(since, until):
            near = (abs(k.at(take.when.t) - take.place) < 110 for k in self._scene.on_wall)
            if take.base < 0 and take.is_grasp_by(seat) and any(near):
                yield take

    def replacement(self, seat: int, since: float, until: float, live: Take | None) -> Take | None:
        """The tile taken from the dead wall after a kan, or after a tile was set aside."""
        takes = [take for take in self.between(since, until) if take.cost(seat, take) < -1]
        takes = [take for take in takes if not take.is_near(live)]
        return next((take for take in takes if seat in take.passed | take.stopped), None)
