"""Rows laid open that clearly are not what they claim: a win, tenpai, or nine terminals."""

from referee import FLOWER, ORPHANS, UNREAD
from vision.decode import costs
from vision.decode.scene import Scene
from vision.decode.shown import Opening, completes, in_order, is_clear, is_waiting
from vision.decode.tiles import Tile
from vision.decode.wins import Show, Standing, laid_apart

_LAYING_S = 1.2  # The time for the rest of a hand, or its winning tile, to be laid down.
_CLAIMING_S = 3.0  # A hand that is laid open this soon after a discard claims a ron on it.
_NEARLY_NINE = 7  # Kinds of terminals and honours.
_MISCOUNTED_DRAWS = 4  # The count of the wall may be out by this many.


def _laid_down(scene: Scene, row: Opening, used: int) -> tuple[list[Tile], list[Tile]]:
    """The row, and the tiles lying apart from it. Both are empty while more may still come."""
    tiles, others = next(iter(row.views(used)), ([], []))
    newest = max((tile.first_seen for tile in (*tiles, *others)), default=row.seen)
    return (tiles, others) if scene.has_passed(newest + _LAYING_S) else ([], [])


def _as_it_lies(scene: Scene, row: Opening, used: int) -> list[Tile]:
    """The row's tiles, if they have all been laid down and read well, or else an empty list."""
    tiles, _ = _laid_down(scene, row, used)
    return tiles if is_clear(tiles) else []


def false_win(scene: Scene, row: Opening, standing: Standing) -> Show | None:
    """The row as a false win, if it is a whole hand that is claimed as a win and is incomplete."""
    tiles, others = _laid_down(scene, row, standing.used)
    robbed = standing.offer is not None and standing.offer.seat != row.seat
    claimed = None if robbed else _claimed_win(row, tiles, others, standing)
    if claimed is None:
        return None
    target, winning = claimed
    hand = [tile for tile in tiles if tile is not winning]
    kinds = [tile.kind for tile in hand]
    whole, faint = [*kinds, winning.kind], sum(not is_clear([k]) for k in (*hand, winning))
    if FLOWER in kinds or any(completes([*kinds, k.kind]) for k in (winning, *others)):
        return None
    left = standing.draws_left - standing.leeway
    if any(is_waiting(whole[:index] + whole[index + 1 :]) for index in range(len(whole))):
        # The hand is one tile from complete, so a single misreading could explain it. A misread
        # tile would probably be faint or out of order, so accuse only if none is.
        if faint or not in_order(kinds) or left <= _MISCOUNTED_DRAWS:
            return None
    elif faint > 1 or left <= (0 if target == row.seat else _MISCOUNTED_DRAWS):
        return None  # Near the end of the wall, thirteen tiles may be shown for a drawn hand.
    names, cost = tuple(k.name for k in hand), costs.READ_HAND + costs.FALSE_CLAIM
    return Show(row, cost, names, target, winning.name, false=True)


def nine_terminals(scene: Scene, row: Opening) -> Show | None:
    """Read a row as a nine-terminals claim.

    Its tiles are named only if the claim is clearly false.
    """
    tiles, others = row.views(0)[0]
    tiles = [tile for tile in (*tiles, *others) if tile.kind != FLOWER]
    if len(ORPHANS & {tile.kind for tile in tiles}) < _NEARLY_NINE:
        return None
    possible = {kind for k in tiles for kind, share in k.kinds.items() if share > 0.004}
    false = len(ORPHANS & possible) < 9 and len(tiles) == 14 and _as_it_lies(scene, row, 0)
    names = tuple(tile.name if false else UNREAD for tile in tiles)
    return Show(row, costs.NINE_TERMINALS, names, false=bool(false))


def noten(scene: Scene, row: Opening, standing: Standing) -> Show | None:
    """A whole hand that could not be read as tenpai, if it is sorted and every tile is clear."""
    tiles = _as_it_lies(scene, row, standing.used)
    if len(tiles) == standing.size(row.seat) and in_order([tile.kind for tile in tiles]):
        return Show(row, 0, tuple(tile.name for tile in tiles), false=True)
    return None


def _claimed_win(
    row: Opening, tiles: list[Tile], others: list[Tile], standing: Standing
) -> tuple[int, Tile] | None:
    """Who would pay for a whole hand laid open, and the tile that it would win on."""
    seat, size, last = row.seat, standing.size(row.seat), standing.last
    if not (last and last.tile):
        return None
    own_turn = standing.to_play == seat
    # If no draw was seen, a fourteenth tile may be the last discard, fetched for a ron. It must
    # have been drawn if that discard still lies in its river.
    drew = own_turn and (standing.drew or (last.timed and last.tile.went > row.seen + 3))
    if len(tiles) != size:
        return (seat, tiles[-1]) if drew and len(tiles) == size + 1 else None
    # Treat it as a ron only if the player had not drawn, or had no time to. Otherwise the winning
    # tile may be a drawn one that we did not see.
    at_once = not own_turn and row.seen < last.t + _CLAIMING_S
    if last.timed and standing.discarder != seat and (at_once or not standing.drew):
        return standing.discarder, last.tile
    apart = laid_apart(row, tiles, others, standing)
    return (seat, apart) if drew and apart else None
