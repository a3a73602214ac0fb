"""Each face that came to a river: when it landed, whose it could be, and how odd it looks."""

import math
from bisect import bisect_left
from dataclasses import dataclass, field

from vision.decode import costs
from vision.decode.scene import Scene
from vision.decode.tiles import STRAIGHT, Tile, seen_by
from vision.observations import Touch
from vision.table.plan import CONSOLE_HALF, SAME_PLACE_MM, THREE_ROWS_REACH, TILE_LENGTH, TILE_WIDTH

# The longest slide from a discard's first touch on the mat to its place.
_SLIDE_S, _SLIDE_MM = 1.1, 85
_WELL_TIMED_S = 0.4
_QUICKEST_DISCARD_S = 0.3  # No hand comes, lays a tile and leaves in less.
# If no fingers were seen and its place was hidden for longer, a tile's time is unknown.
_HIDDEN_S = 2.5
_OVERLOOKED_S = 4.0
_TAKEN_S = 12.0  # A caller may discard before taking the tile.
_BRIEF_S = 5.0
RIVER_HEAD = complex(-2.5 * TILE_WIDTH, CONSOLE_HALF + TILE_LENGTH)  # As its owner sees it.


@dataclass(eq=False)
class Landing:
    """A possible discard. One that the camera never saw has no tile."""

    id: str
    tile: Tile | None
    t: float
    earliest: float
    latest: float
    timed: bool = False  # `t` was measured, and is not just a guess between the bounds.
    sooner_per_s: float = costs.SLID_SOONER_PER_S  # The cost of its landing before `t`.
    owners: dict[int, float] = field(default_factory=dict)  # What each seat costs as its owner.
    stray: float = 0.0
    vanished: float = 0.0  # The cost if nobody called it.
    after_unseen: float = 0.0  # The cost if its owner's last discard was never seen.
    bit: int = 0
    follows: int = 0  # The bits of those that lie before it in its river.

    @property
    def is_plain(self) -> bool:
        """Whether it was seen well enough, and soon enough, to be held against a player."""
        tile = self.tile
        prompt = tile is not None and tile.first_seen < tile.earliest + _HIDDEN_S
        return bool(tile and prompt and self.timed and self.stray > 7 and _was_laid(tile))


def river_cost(tile: Tile, seat: int) -> float:
    """How far its place and direction are from those of a discard in this seat's river."""
    t = tile.settled
    place, axis = seen_by(seat, tile.at(t)), seen_by(seat, tile.axis_at(t))
    outside = max(CONSOLE_HALF + 5 - place.imag, 0) + max(-CONSOLE_HALF - 8 - place.real, 0)
    beyond = max(place.real - CONSOLE_HALF - 15, 0) / 5  # Long rows run on to the right.
    turned = 0.0 if abs(axis.imag) > STRAIGHT else costs.ODD_ASKEW
    turned = costs.ODD_SIDEWAYS if abs(axis.real) > STRAIGHT else turned
    return (outside + beyond) * costs.ODD_PLACE_PER_MM + turned


def find_landings(scene: Scene) -> tuple[list[Landing], list[tuple[int, Tile]]]:
    """Those that came, by their latest times, and the seats and tiles of those lying already."""
    touches = sorted(scene.hand.touches, key=lambda touch: touch.end)
    ends = [touch.end for touch in touches]
    rivers: list[list[Tile]] = [[], [], [], []]
    landings: dict[Tile, Landing] = {}
    lying = []
    for tile in sorted(scene.river, key=_order_laid):
        fits = {seat: fit for seat in range(4) if (fit := river_cost(tile, seat)) < 9}
        fingers = tile.arrival.seat if tile.arrival else None
        for seat in fits:
            fits[seat] += costs.ODD_APART * _lies_apart(tile, seat, rivers[seat])
            fits[seat] += costs.ODD_OTHERS_FINGERS * (fingers not in (seat, None))
        if not fits:
            continue
        seat = min(fits, key=fits.__getitem__)
        oddness = fits[seat] + _oddness(scene, tile, rivers[seat])
        if tile.arrival:
            nearby = touches[bisect_left(ends, tile.earliest - _HIDDEN_S) :][:80]
            landings[tile] = landing = _timed(scene, tile, seat, nearby)
            excess = max(oddness - costs.STRAY, 0)
            landing.stray = costs.STRAY - oddness + excess
            landing.owners = {s: fit - fits[seat] + excess for s, fit in fits.items()}
            if tile.went < min(tile.first_seen + _TAKEN_S, scene.cleared - 1):
                landing.vanished = costs.VANISHED * (1 if tile.left_bare else 0.5)
        elif oddness < 6:
            lying.append((seat, tile))
        if oddness < costs.STRAY - 2:
            rivers[seat].append(tile)
    found = sorted(landings.values(), key=lambda landing: (landing.latest, landing.t))
    for index, landing in enumerate(found):
        landing.bit = 1 << index
    for seat, river in enumerate(rivers):
        _note_neighbours(seat, river, landings, scene.hand.start)
    return found, lying


def _was_laid(tile: Tile) -> bool:
    return tile.arrival is None or tile.arrival.seat is not None


def _order_laid(tile: Tile) -> tuple[float, int, float]:
    """By first sight, and then by place. Those that lay there already go by place alone."""
    place = seen_by(min(range(4), key=lambda seat: river_cost(tile, seat)), tile.place)
    seen = tile.first_seen if tile.arrival else -math.inf
    return seen, int((place.imag - CONSOLE_HALF) // TILE_LENGTH), place.real


def _offset(seat: int, tile: Tile, other: Tile) -> complex:
    t = max(tile.settled, other.settled)
    return seen_by(seat, tile.at(t) - other.at(t))


def _lies_apart(tile: Tile, seat: int, river: list[Tile]) -> float:
    """Zero at the head of a river or next to another tile, and more with distance."""
    place = seen_by(seat, tile.place)
    head = abs(place - RIVER_HEAD) + 10
    nearest = min([head, *(abs(_offset(seat, tile, other)) for other in river)])
    return min(max(nearest - 2 * TILE_WIDTH, 0) / TILE_WIDTH, 4.5)


def _oddness(scene: Scene, tile: Tile, river: list[Tile]) -> float:
    """The evidence that a face is not a discard, apart from its place in the river."""
    t = tile.first_seen
    laid = _was_laid(tile)
    hidden = not laid and t > tile.earliest + _HIDDEN_S
    others = [other for other in scene.river if other is not tile]
    together = sum(abs(k.came - tile.came) < 0.5 and k.first_seen < k.earliest + 3 for k in others)
    doubt = 1 - (tile.reading if laid and tile.kind == "P" and tile.looks > 1 else tile.clarity)
    by_indicator = any(0 < abs(k.at(t) - tile.place) < 2 * TILE_LENGTH for k in scene.on_wall)
    signs = (
        (costs.ODD_NO_FINGERS, not laid and not hidden),
        (costs.ODD_BLANK, tile.kind == "P" and not laid),
        (costs.ODD_FOUND_LATE, t > tile.came + _BRIEF_S),
        (costs.ODD_FAINT, doubt),
        (costs.ODD_BRIEF, tile.went < min(t + _BRIEF_S, scene.now)),
        (costs.ODD_IN_A_HANDFUL, 0 if hidden else min(together, 2) / 2),
        (costs.ODD_ON_THE_WALL, tile in scene.on_wall),
        (costs.ODD_BY_AN_INDICATOR, tile.reach > THREE_ROWS_REACH and by_indicator),
        (costs.ODD_WHILE_CLEARING, tile.came > scene.cleared - 1.5),
        (
            costs.ODD_ON_ANOTHER,
            any(
                k.went > t + 1 and abs(k.at(at) - tile.place) < within
                for k in river
                for at, within in ((t, SAME_PLACE_MM), (tile.came, SAME_PLACE_MM / 2))
                if k.first_seen < at
            ),
        ),
        (
            costs.ODD_TWIN_LEFT,
            any(k.kind == tile.kind and k.first_seen + _TAKEN_S < k.went < t + 1 for k in river),
        ),
    )
    return sum(cost * share for cost, share in signs)


def _timed(scene: Scene, tile: Tile, seat: int, touches: list[Touch]) -> Landing:
    """A discard with its time, which is trusted only if the hand that laid it was seen."""
    assert tile.arrival is not None
    when, fingers = tile.arrival.when, tile.arrival.seat
    landing = Landing(str(tile.id), tile, when.t, when.earliest, when.latest)
    landing.timed = fingers is not None or when.latest < when.earliest + _HIDDEN_S
    if when.t < when.latest - _BRIEF_S:
        # Its place stayed hidden for so long that it may have come with a later hand.
        landing.timed = False
    elif fingers is None:
        # It may have been overlooked, or laid by a hand the colour of the mat.
        landing.earliest -= _OVERLOOKED_S * (when.latest < when.earliest + 1)
        landing.timed &= when.latest > max(when.earliest + _QUICKEST_DISCARD_S, when.t + 0.15)
        # Its owner's fingers were there a little earlier, so it may have come then.
        landing.timed &= not any(
            touch.seat == seat
            and when.t - _HIDDEN_S < touch.start < when.t - 0.3
            and abs(complex(*touch.place) / scene.hand.scale - tile.place) < _SLIDE_MM / 2
            for touch in touches
        )
        if (hidden_at := _neighbour_hidden_at(scene, tile)) < when.t:
            landing.t, landing.timed = hidden_at, False
            landing.earliest = min(landing.earliest, hidden_at)
    elif (
        when.t < when.earliest + _WELL_TIMED_S and when.latest > when.earliest + _QUICKEST_DISCARD_S
    ):
        # The time comes from what the arm covered. Fingertips that stopped sooner put it in doubt.
        stops = [
            touch.start
            for touch in touches
            if touch.seat in (seat, fingers)
            and touch.end > when.t - _SLIDE_S
            and abs(complex(*touch.place) / scene.hand.scale - tile.place) < _SLIDE_MM
        ]
        first = min(stops, default=when.t)
        if first < when.t - _QUICKEST_DISCARD_S:
            landing.earliest = max(first, when.t - _SLIDE_S) - _QUICKEST_DISCARD_S / 2
        else:
            landing.sooner_per_s = costs.LANDED_SOONER_PER_S
    return landing


def _neighbour_hidden_at(scene: Scene, tile: Tile) -> float:
    """When a neighbouring tile was last hidden, if it reappeared just as this tile appeared.

    A hand that is the colour of the mat hides the neighbours while it lays a discard.
    """
    lost = (
        went
        for other in scene.river
        if other is not tile and abs(other.at(tile.first_seen) - tile.place) < 1.6 * TILE_WIDTH
        for went, back in other.hidden
        if abs(back - tile.first_seen) < 0.3 and went > back - _OVERLOOKED_S
    )
    return min(lost, default=math.inf)


def _note_neighbours(
    seat: int, river: list[Tile], landings: dict[Tile, Landing], start: float
) -> None:
    """Use positions in a river to order its landings, since a row is laid from left to right."""
    for tile in river:
        if (landing := landings.get(tile)) is None:
            continue
        offsets = {
            other: offset
            for other in river
            if other is not tile and min(tile.went, other.went) > max(tile.came, other.came) + 1
            if abs((offset := _offset(seat, tile, other)).imag) < TILE_LENGTH / 2
        }
        before = [other for other, offset in offsets.items() if offset.real > 0]
        room = min((offsets[k].real for k in before if k.came < tile.came), default=math.inf)
        from_head = seen_by(seat, tile.at(tile.settled)).real + 3.7 * TILE_WIDTH
        if min(room, from_head) > 1.85 * TILE_WIDTH:
            landing.after_unseen = costs.UNSEEN_LEFT_A_GAP
        elif before or tile is river[0]:
            landing.after_unseen = costs.UNSEEN_LEFT_NO_GAP
        landing.follows = sum(landings[other].bit for other in before if other in landings)
        later = [
            other.came
            for other, offset in offsets.items()
            if -1.6 * TILE_WIDTH < offset.real < 0 and (_was_laid(other) or not _was_laid(tile))
        ]
        if before and not landing.is_plain:
            further = (k for k in river if _offset(seat, k, tile).imag > 0.7 * TILE_LENGTH)
            later += [other.came for other in further if _was_laid(other)]
        if later and start < min(later) < landing.t - 0.3:
            nearer = (k for k in river if _offset(seat, tile, k).imag > 0.7 * TILE_LENGTH)
            since = max([start, *(other.came for other in (*before, *nearer))])
            landing.earliest, landing.timed = min(landing.earliest, since, *later), False
