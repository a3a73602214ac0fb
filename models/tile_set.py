"""Leaves out the names that a shop's set of tiles does not have."""

from collections.abc import Collection
from functools import cache

import numpy as np

from models.arrays import Array
from models.crops import CLASSES, NOT_A_TILE
from referee import BACK, FLOWER, RED_FIVES, WILDCARD, kind_of

# What a face must really be if it looks like a tile that the set lacks. The bird on the 1s is
# the only picture besides the flowers.
_LOOK_ALIKES = {
    FLOWER: "1s",
    WILDCARD: "P",
    **{red: kind_of(red) for red in RED_FIVES},
    **{kind_of(red): red for red in RED_FIVES},
}
_FACES = ~np.isin(CLASSES, (BACK, NOT_A_TILE))


def within_set(odds: Array, names: Collection[str]) -> Array:
    """The odds of each of CLASSES, on the last axis, if the only faces are `names`.

    The total, and the odds of a back and of no tile, stay as they were.
    """
    moves, possible = _moves(frozenset(names))
    kept = odds @ moves
    # If a face is surely a tile that the set lacks, no name is favoured, so spread its odds evenly.
    lost = odds.sum(axis=-1, keepdims=True) - kept.sum(axis=-1, keepdims=True)
    faces = (kept * possible).sum(axis=-1, keepdims=True)
    share = faces / (faces + lost + 1e-12)
    spread = share * kept / (faces + 1e-12) + (1 - share) / possible.sum()
    restricted: Array = kept + np.maximum(lost, 0) * spread * possible
    return restricted


@cache
def _moves(names: frozenset[str]) -> tuple[Array, Array]:
    """A matrix that gives each class's odds to the name it stands for, and the possible faces."""
    allowed = names | {BACK, NOT_A_TILE}
    meant = [name if name in allowed else _LOOK_ALIKES.get(name) for name in CLASSES]
    moves = np.array([[name == each and name in allowed for each in CLASSES] for name in meant])
    return moves.astype(np.float32), _FACES & np.isin(CLASSES, list(names))
