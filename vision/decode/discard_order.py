"""Puts discards in the order of play, when some were hidden for so long that only the turn can."""

from collections import Counter
from itertools import pairwise

from referee import When
from vision.decode.rivers import RiverTile
from vision.perceive.tracks import UNDER_HAND_S, Track
from vision.table.plan import span

_TAKEN_S = 8.0  # A caller may discard before taking the tile.
_A_ROUND_S = 5.0
_TOGETHER_S = 0.3  # No turn is so short.


def seat_after(seat: int, seats: tuple[int, ...]) -> int:
    return min(seats, key=lambda other: (other - seat - 1) % 4)


def without_strays(tiles: list[RiverTile], seats: tuple[int, ...]) -> list[RiverTile]:
    """Leave out what came out of turn, where play is in turn without it: a stick, or a misfire."""
    kept: list[RiverTile] = []

    def follows(a: RiverTile, b: RiverTile) -> bool:
        return b.seat == seat_after(a.seat, seats) or a.track.went < b.came + _TAKEN_S

    for tile, following in zip(tiles, [*tiles[1:], None], strict=False):
        last = kept[-1] if kept else None
        if last is None or not last.track.arrival or follows(last, tile):
            kept.append(tile)
        elif last.seat == tile.seat and tile.came < last.came + _A_ROUND_S:
            kept[-1] = max(last, tile, key=lambda each: _merit(each, kept[:-1]))
        elif tile.vague and _merit(tile, kept) > 0.9:
            kept.append(tile)  # No fingers could be seen, nor a call that put it out of turn.
        elif (following and not follows(last, following)) or _merit(tile, kept) > 1.5:
            kept.append(tile)
        elif following and tile.track.seen_laid and tile.track.went < following.came:
            kept.append(tile)  # If it was called, that is why play seems in turn without it.
    return kept


def with_turns_kept(tiles: list[RiverTile], seats: tuple[int, ...]) -> list[RiverTile]:
    """An arm that came early makes its tile seem early, though it lay hidden until its turn."""
    tiles = list(tiles)
    for index in range(1, len(tiles) - 1):
        last, early, due = tiles[index - 1 : index + 2]
        in_turn = due.seat == seat_after(last.seat, seats) != early.seat
        if not (in_turn and early.seat == seat_after(due.seat, seats) and early.track.arrival):
            continue
        when = early.when
        if when.latest > due.came + UNDER_HAND_S + _TOGETHER_S and last.track.went > when.latest:
            early.dated = When(when.latest - UNDER_HAND_S, due.came, when.latest)
            tiles[index : index + 2] = due, early
    return tiles


def mark_bunched(discards: list[RiverTile], river: list[Track]) -> None:
    """Discards that came together, or with a tile that lies askew and was taken for none."""
    told = {tile.track for tile in discards}
    askew = [track.came for track in river if track not in told and not track.is_straight]
    for tile in discards:
        tile.bunched = any(abs(came - tile.came) < _TOGETHER_S for came in askew)
    for a, b in pairwise(discards):
        if b.came < a.came + _TOGETHER_S and not (a.vague or b.vague):
            a.bunched = b.bunched = True


def _merit(tile: RiverTile, earlier: list[RiverTile]) -> float:
    """How much it looks like a discard: laid by a hand, and next to the others."""
    track = tile.track
    place = track.at(tile.settled).place
    gaps = [span(place, k.track.at(tile.settled).place) for k in earlier if k.seat == tile.seat]
    beside = not gaps or 17 < min(gaps) < 36
    return track.confidence * (beside + bool(track.arrival and track.arrival.seat == tile.seat))


def in_order_of_play(tiles: list[RiverTile]) -> list[RiverTile]:
    """`tiles` are in order of their own estimates. The vague ones may be given other times."""
    order = [tile for tile in tiles if not tile.track.arrival]
    vague = sorted((tile for tile in tiles if tile.vague), key=lambda tile: tile.position)
    last: RiverTile | None = None
    for dated in [*(tile for tile in tiles if tile.track.arrival and not tile.vague), None]:
        since = last.came if last else 0.0
        between = []
        while tile := _next_before(dated, last, vague):
            vague.remove(tile)
            between.append(last := tile)
        _spread(between, since, dated)
        order += between + ([dated] if dated else [])
        last = dated
    return order


def _next_before(
    dated: RiverTile | None, last: RiverTile | None, vague: list[RiverTile]
) -> RiverTile | None:
    possible = [tile for tile in vague if not dated or tile.when.earliest < dated.came]
    overdue = [tile for tile in possible if not dated or _is_before(tile, dated)]
    if last is None and dated and overdue:
        return _first_of(overdue, dated)
    if last is None:
        return min(
            overdue or [t for t in possible if dated and t.came < dated.came],
            key=lambda tile: tile.came,
            default=None,
        )

    due = _due_after(last)

    def turns_to(seat: int) -> int:
        return (seat - due) % 4

    skipped = [tile for tile in possible if dated and turns_to(tile.seat) < turns_to(dated.seat)]
    return min(skipped or overdue, key=lambda tile: turns_to(tile.seat), default=None)


def _first_of(hidden: list[RiverTile], dated: RiverTile) -> RiverTile:
    """Of a hand's first discards, count back in turn from the one that was seen to land."""
    first_seen = min(tile.track.first_seen for tile in hidden)
    laid = Counter(tile.seat for tile in hidden)
    return max(
        (tile for tile in hidden if tile.when.earliest <= first_seen),
        key=lambda tile: (laid[tile.seat], (dated.seat - tile.seat - 1) % 4),
    )


def _due_after(tile: RiverTile) -> int:
    """The next side, unless another player's fingers soon took the tile away."""
    taken = tile.track.departure
    if taken is None or taken.seat is None or taken.seat == tile.seat:
        return tile.seat + 1
    called = tile.track.left_bare and taken.when.t < tile.came + _TAKEN_S
    return taken.seat if called else tile.seat + 1


def _is_before(vague: RiverTile, dated: RiverTile) -> bool:
    """It had been seen by then, or it lies earlier in the same river."""
    earlier = vague.seat == dated.seat and not vague.unseen and vague.position < dated.position
    return earlier or vague.track.first_seen < dated.came


def _spread(tiles: list[RiverTile], since: float, dated: RiverTile | None) -> None:
    for index, tile in enumerate(tiles):
        when, seen = tile.when, tile.track.first_seen
        since = max(since, when.earliest)
        until = max(since + 0.1, min(dated.came, seen) if dated else seen)
        alone = len(tiles) == 1 and since < when.t < until
        since = when.t if alone else since + (until - since) / (len(tiles) - index + 1)
        tile.dated = When(since, when.earliest, max(seen, since))
