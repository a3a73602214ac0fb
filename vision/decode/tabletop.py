"""Sorts a hand's tracks into discards in the order of play, their calls, and hands laid open."""

from collections import Counter

from referee import Call
from vision.decode.discard_order import in_order_of_play, with_turns_kept, without_strays
from vision.decode.melds import Melds
from vision.decode.open_hands import Opening
from vision.decode.rivers import RiverTile, assign_owners, without_outliers
from vision.decode.sweep import orderly_after
from vision.decode.unseen_discards import called_unseen
from vision.decode.zones import Zones

_PAUSE_S = 4.0


class Tabletop:
    """The discards up to `until`, their calls, and the hands laid open up to `end`."""

    def __init__(
        self,
        zones: Zones,
        seated: set[int],
        counted: set[int],
        now: float,
        until: float,
        end: float,
    ) -> None:
        river = [track for track in zones.river if track.came < until]
        self.seats = _seats(tiles := assign_owners(river), seated, counted)
        tiles = tiles if len(self.seats) == 4 else assign_owners(river, self.seats)
        tiles = with_turns_kept(in_order_of_play(without_outliers(tiles)), self.seats)
        for _ in range(2):  # Again if a meld shows that a discard was missed.
            self.melds = Melds(zones.aside, self.seats, end)
            played = _played(tiles, self.seats, now)
            self.tiles, self.calls = _discards_and_calls(played, self.melds, until)
            unseen = called_unseen(self.melds.unclaimed(), tiles, self.calls, self.seats)
            if not unseen:
                break
            tiles = sorted([*tiles, *unseen], key=lambda tile: tile.came)
        self.final: list[Opening] = []
        self.earlier: list[Opening] = []  # Those that play went on after.
        for opening in self.melds.openings():
            is_hand = len(opening.row) > 4
            orderly = orderly_after(zones.river, opening.seen)
            # Tiles that are pushed in can lie as neatly as discards, but come in nobody's turn.
            in_turn = sum(tile.came > opening.seen for tile in self.tiles)
            went_on = min(orderly, in_turn) >= 2 if is_hand else orderly >= 1
            if went_on and is_hand:
                self.earlier.append(opening)
            elif not went_on and all(other.seat != opening.seat for other in self.final):
                self.final.append(opening)
            else:
                continue
            self.melds.explain(opening)


def _played(tiles: list[RiverTile], seats: tuple[int, ...], now: float) -> list[RiverTile]:
    tiles = without_strays(tiles, seats)
    if len(tiles) > 1 and now < tiles[-1].settled and tiles[-1].came > tiles[-2].came + _PAUSE_S:
        tiles.pop()  # After such a pause, it may be the first of a sweep.
    return tiles


def _seats(tiles: list[RiverTile], seated: set[int], counted: set[int]) -> tuple[int, ...]:
    """`seated` have something along their edge, and `counted` something that is a row of tiles."""
    lying = Counter(tile.seat for tile in tiles)
    least = 1 + max(lying.values(), default=0) // 6  # Fewer on an empty side are a neighbour's.
    seats = {seat for seat in lying if lying[seat] >= least}
    # After two go-rounds in sight, the rivers know better than the look of the hands does.
    rounds = max(Counter(tile.seat for tile in tiles if tile.track.arrival).values(), default=0)
    if rounds < 3:
        seats |= seated & counted if rounds == 2 and len(counted) > 2 else seated
    return tuple(sorted(seats)) if len(seats) >= 3 else (0, 1, 2, 3)


def _discards_and_calls(
    tiles: list[RiverTile], melds: Melds, end: float
) -> tuple[list[RiverTile], dict[RiverTile, Call]]:
    """Leave out the tiles that soon went again though nobody called them."""
    kept: list[RiverTile] = []
    calls = {}
    for tile in reversed(tiles):
        track = tile.track
        following = kept[0] if kept else None
        leaves_early = track.went < end
        if track.arrival and leaves_early and (call := melds.call_on(tile, following)):
            calls[tile], tile.called_at, tile.called_by = call, call.when.t, call.actor
        elif tile.unseen or (leaves_early and _was_passing(tile, following)):
            continue
        kept.insert(0, tile)
    return kept, calls


def _was_passing(tile: RiverTile, following: RiverTile | None) -> bool:
    track = tile.track
    if following is None:
        return track.went < track.first_seen + 0.6
    played_on = following.seat != tile.seat and track.went > following.settled
    return track.went < track.first_seen + 4 and not (track.seen_laid and played_on)
