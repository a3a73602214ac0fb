"""Picks, among all the times fingers went to a wall, the ones that were draws."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from models import Array
from referee import Draw, When
from vision.perceive.tracks import Track, spot
from vision.perceive.wall_ends import WallVisit
from vision.perceive.wall_reaches import Reach
from vision.table.plan import span

_CHANGED_MM2 = 40
_PLAINLY_MM2 = 100  # More than a passing shadow leaves.
_SAME_REACH_MM = 75
_SAME_STACK_MM = 32
_LIVE_END_MM = 50  # One draw is at most this far from the last.
_SAME_GRASP_MM = 65  # The same, where only fingertips give the place.
_A_TURN_S = 10.0
_CARRYING_S = 0.5  # No tile gets from the wall to the river in less.
_ABOUT_TOGETHER_S = 0.2
_UNANCHORED_S = 2.5  # Earlier than this and away from the known live end, it may be the deal.
_SEEN, _UNCONFIRMED, _ASSUMED = 0.97, 0.7, 0.5


@dataclass(eq=False)
class _Take:
    """A wall changed. Arms that touch are hard to tell apart, so several seats may be suspected."""

    place: Array
    when: When
    seats: set[int]
    change: int = 0
    rested: set[int] = field(default_factory=set)


class Draws:
    """Asked in the order of play, so that it can follow the wall's live end."""

    def __init__(
        self, visits: list[WallVisit], reaches: Sequence[Reach], wall: list[Track]
    ) -> None:
        self._reaches = reaches
        self._unchanged = [visit for visit in visits if visit.change < _CHANGED_MM2]
        takes = _takes([visit for visit in visits if visit.change >= _CHANGED_MM2])
        stirred = [track for track in wall if track.departure or len(track.path) > 1]
        self._takes = [take for take in takes if not _was_pushed(take, stirred)]
        self._wall = wall
        self._live_end: Array | None = None
        self._last_draw = -math.inf
        self._in_step = False  # The last draw was seen, so the next take is not that one.
        self._contested = False  # Unless it was given to its player by their fingers alone.

    def from_live_end(self, seat: int, since: float, until: float, due: float) -> Draw:
        """The draw that a seat must have made, legal from `due` on."""
        since = max(since, self._last_draw + _CARRYING_S)
        # The next player's grasp at the moment of the discard comes too late to be this draw.
        takes = [
            take
            for take in self._between(since, until)
            if take.when.t < until - _ABOUT_TOGETHER_S or seat in take.rested or not take.rested
        ]
        live = [take for take in takes if self._at_live_end(take.place, take.when)]
        for group, confidence in self._candidates(seat, takes, live, (since, due, until)):
            if group:
                take = group[-1]
                self._contested = confidence < _SEEN and any(
                    x.when.t > take.when.t + _CARRYING_S for x in live
                )
                self._live_end, self._last_draw, self._in_step = take.place, take.when.t, True
                return self._use(take, seat, confidence)
        self._in_step = False
        return _assumed(seat, due, until)

    def _candidates(
        self, seat: int, takes: list[_Take], live: list[_Take], turn: tuple[float, float, float]
    ) -> Iterator[tuple[list[_Take], float]]:
        """In order of belief: a take that would be legal comes before one that would not."""
        since, due, until = turn
        # The first draw, or a wall that was pushed: the live end has to be found again.
        elsewhere = [
            t for t in takes if t not in live and seat in t.seats and self._could_be_live(t)
        ]
        reaches = self._reaches_for_wall(seat, since, until)
        # From straight above, taking the top of a stack can change nothing at all.
        touched = self._touched(seat, since, until) + [_as_take(reach) for reach in reaches]

        def legal(group: list[_Take]) -> list[_Take]:
            return [take for take in group if take.when.t > due - _ABOUT_TOGETHER_S]

        own = [take for take in live if seat in take.seats]
        if legal(own) and legal(touched) and self._is_anothers(legal(own)[0], seat):
            own = []
        # A hand that passes over the wall on its way to the river changes it a little too.
        grasp = max((take.change for take in own if take.rested == {seat}), default=0)
        own = [take for take in own if seat in take.rested or 2 * take.change > grasp]
        yield legal(own)[:1], _SEEN

        only_chance, undisturbed = _only_chance(reaches, due, until)
        if any(
            span(reach.place, take.place) < _SAME_GRASP_MM and take.rested == {seat}
            for reach in only_chance
            for take in legal(elsewhere)
        ):
            only_chance = []  # The hand waited there, and the wall changed only in its turn.
        plain = [
            take
            for take in own
            if take.change >= _PLAINLY_MM2
            or (undisturbed and any(_together(take, x) for x in only_chance))
        ]
        could_be_later = legal(live) or legal(touched) or legal(elsewhere)
        yield plain * self._in_step, _UNCONFIRMED if could_be_later or self._contested else _SEEN
        yield sorted(legal(live + touched), key=lambda take: take.when.t)[:1], _UNCONFIRMED
        yield only_chance * self._in_step, _UNCONFIRMED
        yield legal(elsewhere)[:1], _UNCONFIRMED
        grasped = [x for x in live if seat in x.rested and (self._in_step or x.seats == {seat})]
        yield grasped, _UNCONFIRMED
        yield self._only_change(live, until) * self._in_step, _UNCONFIRMED

        alone = [take for take in elsewhere if take.seats == take.rested == {seat}]
        unanchored = only_chance * (self._live_end is None) + alone
        yield [take for take in unanchored if take.when.t > due - _UNANCHORED_S], _UNCONFIRMED

    def _only_change(self, live: list[_Take], until: float) -> list[_Take]:
        """Where arms cross, fingers go unseen. But the wall changed, and nobody came again."""
        if not live or (take := live[-1]).change < _PLAINLY_MM2:
            return []
        again = any(
            take.when.latest <= visit.when.earliest < until - _CARRYING_S
            and span(visit.place, take.place) < _LIVE_END_MM
            for visit in self._unchanged
        )
        return [] if again else [take]

    def _touched(self, seat: int, since: float, until: float) -> list[_Take]:
        return [
            _Take(visit.place, visit.when, {seat})
            for visit in self._unchanged
            if seat in visit.rested
            and since < visit.when.t < until
            and (self._live_end is None or self._at_live_end(visit.place, visit.when))
        ]

    def _is_anothers(self, take: _Take, seat: int) -> bool:
        grasping = {reach.seat for reach in self._reaches if _together(take, reach)}
        return bool(grasping) and seat not in grasping

    def _reaches_for_wall(self, seat: int, since: float, until: float) -> list[Reach]:
        """The live end is where the last draw was, or where the next player reaches too."""
        end = self._live_end
        own = [x for x in self._reaches if x.seat == seat and since < x.when.t < until]
        others = [x for x in self._reaches if x.seat != seat and x.when.t < until + _A_TURN_S]
        return [
            reach
            for reach in own
            if reach.when.earliest < until - _CARRYING_S
            and (
                (end is not None and span(reach.place, end) < _SAME_GRASP_MM)
                or any(
                    other.when.earliest > reach.when.latest
                    and span(reach.place, other.place) < _SAME_GRASP_MM
                    for other in others
                )
            )
        ]

    def if_seen(self, seat: int, due: float, until: float) -> Draw | None:
        """A draw in its turn that no discard vouches for, so it must have been seen."""
        takes = self._own_at_live_end(seat, due - _ABOUT_TOGETHER_S, until)
        reaches = self._reaches_for_wall(seat, due, until) if self._in_step else []
        takes += map(_as_take, reaches)
        return self._use(takes[0], seat, _UNCONFIRMED) if takes else None

    def if_early(self, seat: int, since: float, due: float) -> Draw | None:
        """The same before its turn, which must be plain to see."""
        takes = self._own_at_live_end(seat, since, due) if self._in_step else []
        plain = [take for take in takes if take.change >= _PLAINLY_MM2 or take.rested == {seat}]
        return self._use(plain[-1], seat, _UNCONFIRMED) if plain else None

    def _own_at_live_end(self, seat: int, since: float, until: float) -> list[_Take]:
        return [
            take
            for take in self._between(max(since, self._last_draw), until)
            if seat in take.seats and self._at_live_end(take.place, take.when)
        ]

    def replacement(self, seat: int, since: float, until: float) -> Draw | None:
        own = [take for take in self._between(since, until) if seat in take.seats]
        if own:
            return self._use(own[0], seat, _UNCONFIRMED)
        return _assumed(seat, since, until) if until < math.inf else None

    def _use(self, take: _Take, seat: int, confidence: float) -> Draw:
        self._takes = [other for other in self._takes if other is not take]
        return Draw(when=take.when, actor=seat, confidence=confidence, place=spot(take.place))

    def _between(self, since: float, until: float) -> list[_Take]:
        return [take for take in self._takes if since < take.when.t < until]

    def _backs_before(self, when: When) -> list[Array]:
        t = when.earliest - 0.5
        return [k.at(t).place for k in self._wall if k.is_back and k.came < t < k.went]

    def _at_live_end(self, place: Array, when: When) -> bool:
        end = self._live_end
        if end is None:
            return False
        if span(place, end) < _LIVE_END_MM:
            return True
        # When a wall is used up, play goes on at the nearest end of another.
        backs = self._backs_before(when)
        backs.sort(key=lambda back: span(back, end))
        nearest = next((back for back in backs if _has_company(back, backs)), None)
        return nearest is not None and span(place, nearest) < _SAME_STACK_MM

    def _could_be_live(self, take: _Take) -> bool:
        faces = [k for k in self._wall if not k.is_back and k.went > take.when.earliest]
        by_indicator = any(span(face.place, take.place) < 70 for face in faces)
        grasped = take.change >= _PLAINLY_MM2 and bool(take.rested)  # A wall's last stack is alone.
        return not by_indicator and (
            grasped or _has_company(take.place, self._backs_before(take.when))
        )


def _only_chance(reaches: list[Reach], due: float, until: float) -> tuple[list[_Take], bool]:
    """They discarded, so they drew: at their last reach, if only the discarder's arm came again.

    The second result is whether nothing came there again at all.
    """
    again = [t for reach in reaches[-1:] for t in reach.again if t < until - _CARRYING_S]
    no_later = len(again) < 2 and all(due - _CARRYING_S < t < due for t in again)
    return [_as_take(reach) for reach in reaches[-1:] if no_later], not again


def _as_take(reach: Reach) -> _Take:
    return _Take(reach.place, reach.when, {reach.seat})


def _together(a: _Take, b: _Take | Reach) -> bool:
    return abs(a.when.t - b.when.t) < _ABOUT_TOGETHER_S and span(a.place, b.place) < _SAME_GRASP_MM


def _was_pushed(take: _Take, wall: list[Track]) -> bool:
    """A draw disturbs one stack; pushing a wall forward moves them all."""
    start, end = take.when.earliest, take.when.latest + 1
    moved = [
        track
        for track in wall
        if (
            start <= track.went < end
            or (len(track.path) > 1 and span(track.at(start).place, track.at(end).place) > 7)
        )
        and track.came < start
        and span(track.at(start).place, take.place) < 110
    ]
    return len(moved) >= 4


def _has_company(place: Array, backs: list[Array]) -> bool:
    return any(12 < span(place, back) < _SAME_STACK_MM for back in backs)


def _takes(visits: list[WallVisit]) -> list[_Take]:
    """Neighbouring stacks show the same change, which is known by its first sight."""
    takes: list[_Take] = []
    for visit in sorted(visits, key=lambda visit: (visit.when.latest, -visit.change)):
        for take in takes[-3:]:
            reach = _SAME_REACH_MM if visit.when.t < take.when.latest else _SAME_STACK_MM
            if visit.when.earliest < take.when.latest and span(take.place, visit.place) < reach:
                take.seats |= visit.seats
                take.rested |= visit.rested
                if take.change < _PLAINLY_MM2 <= visit.change:
                    take.when = visit.when
                if visit.change > take.change:
                    take.place, take.change = visit.place, visit.change
                break
        else:
            takes.append(
                _Take(visit.place, visit.when, set(visit.seats), visit.change, set(visit.rested))
            )
    return takes


def _assumed(seat: int, since: float, until: float) -> Draw:
    """A draw that was not seen is put where it accuses no one."""
    t = min(since + 0.5, (since + until) / 2)
    return Draw(when=When(t, since, until), actor=seat, confidence=_ASSUMED)
