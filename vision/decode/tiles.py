"""A tile on the table, put together from the tracks that it left.

Places and directions are complex numbers, x + iy, scaled so that every tile has the usual size.
"""

import cmath
import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from referee import BACK, UNREAD, When, kind_of
from vision.decode import costs
from vision.observations import Absence, Look, Move, Track
from vision.table.plan import SAME_PLACE_MM

UNDER_HAND_S = 0.7  # How long the hand that lays a tile usually hides it.
# A tile must lie still until its second look, 0.4 s on, before its position can count as a foul.
SETTLE_S = 0.45
LEAST_SPACING_MM = 16  # Two faces whose middles are closer than this cannot both lie there.
_SLIDING_S = 1.6
_CALLED_WITHIN_S = 6.0
STRAIGHT = math.cos(math.radians(20))
_TURNS = (1, 1j, -1, -1j)
_LEAST_NAME_SHARE = 0.35


def seen_by(seat: int, place: complex) -> complex:
    """A place as this seat sees it: real is to their right, and imaginary is towards them."""
    return place * _TURNS[seat]


def reach_of(place: complex) -> float:
    """The distance from the middle of the mat, measured towards the nearest side."""
    return max(abs(place.real), abs(place.imag))


class Tile:
    def __init__(self, tracks: Sequence[Track], scale: float) -> None:
        """`tracks` are in order of first sight."""
        first, self.tracks, self.scale = tracks[0], tracks, scale
        last = max(tracks, key=lambda k: k.departure.when.t if k.departure else math.inf)
        self.id, self.arrival, self.first_seen = first.id, first.arrival, first.first_seen
        self.departure, self.left_bare = last.departure, last.left_bare
        self.came = self.arrival.when.t if self.arrival else -math.inf
        self.earliest = self.arrival.when.earliest if self.arrival else -math.inf
        self.went = self.departure.when.t if self.departure else math.inf
        self.laid_by = self.arrival.seat if self.arrival else None  # Whose fingers were seen.
        self.last_seen = max(track.last_seen for track in tracks)
        self._read(tracks)
        path = sorted(look for track in tracks for look in _steady(track).path)
        self.moves = [look.t for look in path]
        self._places = [complex(*look.place) / scale for look in path]
        self._axes = [cmath.rect(1, math.radians(look.angle)) for look in path]
        self.place, self.axis, self.last_place = self._places[0], self._axes[0], self._places[-1]
        self.reach = reach_of(self.place)
        # A tile that is slid home or put straight at once counts where it ends up.
        self.settled = max(t for t in self.moves if t < self.first_seen + _SLIDING_S) + SETTLE_S
        self.bit = 0  # Its bit in a story's set of the faces that are in melds.

    def _read(self, tracks: Sequence[Track]) -> None:
        self.looks = sum(len(track.looks) for track in tracks)
        self.is_tile = sum(track.is_tile * len(track.looks) for track in tracks) / self.looks
        odds: dict[str, float] = defaultdict(float)
        for track in tracks:
            for name, share in _before_hopping(track).names.items():
                odds[name] += share * len(track.looks) / self.looks
        self.read_as(odds)

    def read_until(self, t: float) -> None:
        """Name it by the looks up to `t` alone, since other tiles are swept over its place then."""
        if self.first_seen < t < self.last_seen:
            tracks = (track for track in self.tracks if track.first_seen < t)
            self._read([replace(k, looks=tuple(x for x in k.looks if x.t < t)) for k in tracks])

    def read_as(self, odds: dict[str, float]) -> None:
        """Set the probability of each name."""
        self.odds = odds
        self.best = max(odds, key=odds.__getitem__)
        self.share = odds[self.best]
        self.kinds: dict[str, float] = {}  # With red and plain fives together.
        for name, share in odds.items():
            self.kinds[kind_of(name)] = self.kinds.get(kind_of(name), 0) + share
        self.kind = max(self.kinds, key=self.kinds.__getitem__)
        self.reading = min(self.kinds[self.kind], 0.99)
        # From 0 to 1: how surely it is a tile, and of one kind.
        self.clarity = self.is_tile * self.reading * (1 if self.looks > 1 else 0.85)

    @property
    def name(self) -> str:
        return self.name_as(self.kind) if self.reading > _LEAST_NAME_SHARE else UNREAD

    @property
    def is_back(self) -> bool:
        return self.best == BACK

    def cost_as(self, kind: str) -> float:
        """The extra cost of reading it as this kind, over its likeliest kind."""
        alike = kind[1:] == self.kind[1:] != ""
        misread = costs.MISREAD_IN_SUIT if alike else costs.MISREAD_OTHERWISE
        misread = costs.MISREAD_CLEAR + misread * max(0.84 - self.clarity, 0)
        return math.log((self.kinds[self.kind] + misread) / (self.kinds.get(kind, 0) + misread))

    def name_as(self, kind: str) -> str:
        """Its name if it is of this kind, which for a five says whether it is red."""
        names = (name for name in self.odds if kind_of(name) == kind)
        return max(names, key=self.odds.__getitem__, default=kind)

    def at(self, t: float) -> complex:
        """Where it lay at `t`, or where it was first seen if that is later."""
        return self._places[max(bisect_right(self.moves, t) - 1, 0)]

    def axis_at(self, t: float) -> complex:
        return self._axes[max(bisect_right(self.moves, t) - 1, 0)]

    def is_sideways(self, seat: int, t: float = math.inf) -> bool:
        return abs(seen_by(seat, self.axis_at(t)).real) > 0.8

    def seen_before(self, t: float) -> float:
        """The time of the last look at it up to `t`."""
        return max((x.t for k in self.tracks for x in k.looks if x.t <= t), default=-math.inf)

    def lies_at(self, t: float) -> bool:
        return self.first_seen <= t < self.went

    @property
    def hidden(self) -> list[tuple[float, float]]:
        """Each time that it seemed to have gone, with when it was found again."""
        lost = [(x.move.when.t, x.until) for k in self.tracks for x in k.absences if x.until]
        pieces = pairwise(self.tracks)
        return lost + [(a.departure.when.t, b.first_seen) for a, b in pieces if a.departure]

    def spot(self, t: float = -math.inf) -> tuple[float, float]:
        """Its place as an event gives it."""
        return spot(self.at(t), self.scale)

    @property
    def turned_up(self) -> When:
        """When it appeared.

        `came` can be far too early if its place was covered, as by a standing hand.
        """
        t = max(self.came, self.first_seen - UNDER_HAND_S)
        return When(t, t - 1, self.first_seen)


def split_if_replaced(track: Track) -> list[Track]:
    """A discard that is called, and the next one laid in its place, can leave a single track."""
    looks, old, new = track.looks, track.looks[0].names[0][0], track.looks[-1].names[0][0]
    if kind_of(old) == kind_of(new) or track.arrival is None:
        return [track]
    cut = next(index for index, look in enumerate(looks) if look.names[0][0] != old)
    before, after = looks[:cut], looks[cut:]
    clear = all(x.names[0][1] > 0.85 for x in looks) and all(x.names[0][0] == new for x in after)
    since, until = before[-1].t, after[0].t
    in_place = math.dist(before[-1].place, after[0].place) < SAME_PLACE_MM
    if not (clear and in_place and len(after) > 1 and since < track.first_seen + _CALLED_WITHIN_S):
        return [track]
    gone = Absence(Move(When(since + (until - since) / 3, since, until)), until, until)
    came = Move(When(max(until - UNDER_HAND_S, gone.move.when.t), since, until))
    return [
        replace(track, looks=before, absences=(gone,)),
        replace(track, id=-1 - track.id, looks=after, arrival=came),
    ]


def _before_hopping(track: Track) -> Track:
    """The track up to any jump to a neighbouring tile, which a blurred picture can cause."""
    for before, after in pairwise(track.path):
        early = tuple(look for look in track.looks if look.t < after.t)
        hopped = math.dist(before.place, after.place) > 1.5 * SAME_PLACE_MM and len(early) > 2
        if hopped and track.looks[-1].names[0][0] != early[-1].names[0][0]:
            return replace(track, looks=early)
    return track


def _steady(track: Track) -> Track:
    """The track without single looks that are turned by 90 degrees, as half-hidden faces give."""

    def is_turned(a: Look, b: Look) -> bool:
        return 45 < abs(a.angle - b.angle) < 135

    looks = [track.looks[0]]
    for look, following in pairwise([*track.looks[1:], None]):
        assert look is not None
        if is_turned(looks[-1], look):
            renamed = look.names[0][0] != looks[-1].names[0][0]
            if not is_turned(looks[-1], following) if following else renamed:
                continue
        looks.append(look)
    return track if len(looks) == len(track.looks) else replace(track, looks=tuple(looks))


def spot(place: complex, scale: float) -> tuple[float, float]:
    return round(place.real * scale, 1), round(place.imag * scale, 1)


def joined(tiles: list[Tile], moved: Callable[[Tile, Tile], bool]) -> list[Tile]:
    """Merge the tracks that belong to one tile, and return the tiles in order of first sight.

    Two in one place at one time are one tile. `moved` says whether a tile that had gone may be
    the one that came later.
    """
    tiles = sorted(tiles, key=lambda tile: tile.first_seen)
    links = []
    for index, new in enumerate(tiles):
        for old in tiles[:index]:
            if old.went > new.first_seen + 1:
                distance = abs(old.at(new.first_seen) - new.place)
                alike = old.kind == new.kind or min(old.clarity, new.clarity) < 0.84
                same = alike and distance < SAME_PLACE_MM
            else:
                distance = abs(old.last_place - new.place)
                # No tile is seen in two places at once.
                left = old.kind == new.kind and old.last_seen < new.first_seen
                same = (left or distance < SAME_PLACE_MM) and moved(old, new)
            if same:
                gap = abs(new.first_seen - min(old.went, new.first_seen))
                links.append((old.kind != new.kind, distance // SAME_PLACE_MM, gap, old, new))
    groups = {tile: [tile] for tile in tiles}
    continued, continuing = set(), set()
    for *_, old, new in sorted(links, key=lambda link: link[:3]):
        overlapping = old.went > new.first_seen + 1
        if new not in continuing and (overlapping or old not in continued):
            continuing.add(new)
            continued |= set() if overlapping and old.went > new.went else {old}
            group = sorted({*groups[old], *groups[new]}, key=tiles.index)
            groups.update(dict.fromkeys(group, group))
    return [
        tile if len(group) == 1 else Tile([k for each in group for k in each.tracks], tile.scale)
        for tile, group in groups.items()
        if group[0] is tile
    ]
