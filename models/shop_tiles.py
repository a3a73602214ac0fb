"""One shop's own faces, which correct the classifier only where a crop is very like one of them.

Likeness is the cosine similarity of the classifier's last features, scaled so that differences
between pictures of one face count for little (linear discriminant analysis). No network is trained.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from models.arrays import Array
from models.crops import CLASSES, NOT_A_TILE
from referee import BACK

LEARNT_FILE = "tiles.npz"
_TILES_VERSION = 1
# The cosine similarities at which the shop's faces start to count, and count fully. Sleeves, sticks
# and the sides of tiles hardly ever reach the first.
_HEARD_FROM, _TRUSTED_FROM = 0.62, 0.84
_SHARPNESS = 25
_SHRINKAGE = 0.1
_WHITE_DRAGON = CLASSES.index("P")
_NO_FACE = np.isin(CLASSES, (BACK, NOT_A_TILE))


@dataclass(frozen=True)
class ShopTiles:
    names: Array  # For each look, which is one face in one of its four rotations.
    looks: Array  # Unit vectors.
    middle: Array
    axes: Array
    classifier: str  # The digest of the network whose features these are.

    @classmethod
    def fit(cls, names: Sequence[str], features: Array, classifier: str) -> "ShopTiles":
        """`features` has, for each name, a row for each variant of one look."""
        means = features.mean(axis=1, dtype=float)
        middle = means.mean(axis=0)
        within = np.cov((features - means[:, None]).reshape(-1, len(middle)).T)
        spreads, directions = np.linalg.eigh(within)
        whiten = directions / np.sqrt(spreads + _SHRINKAGE * spreads.mean())
        _, sizes, between = np.linalg.svd((means - middle) @ whiten, full_matrices=False)
        axes = whiten @ between[sizes > 0.01 * sizes[0]].T
        return cls(np.array(names), _unit((means - middle) @ axes), middle, axes, classifier)

    def correct(self, odds: Array, features: Array) -> Array:
        likeness = _unit((features - self.middle) @ self.axes) @ self.looks.T
        own = np.exp(_SHARPNESS * likeness) @ (self.names[:, None] == np.array(CLASSES))
        own /= own.sum(axis=1, keepdims=True)
        # Any pale patch resembles a white dragon, so that resemblance is no evidence of a tile.
        doubt = odds * _NO_FACE * own[:, [_WHITE_DRAGON]]
        own[:, _WHITE_DRAGON] -= doubt.sum(axis=1)
        trust = np.interp(likeness.max(axis=1, keepdims=True), (_HEARD_FROM, _TRUSTED_FROM), (0, 1))
        corrected: Array = (1 - trust) * odds + trust * np.maximum(own + doubt, 0)
        return corrected

    def most_alike(self) -> tuple[float, str, str]:
        """The likeness and the names of the two most similar faces that have different names."""
        likeness = self.looks @ self.looks.T * (self.names[:, None] != self.names)
        first, second = sorted(divmod(int(likeness.argmax()), len(likeness)))
        return float(likeness.max()), str(self.names[first]), str(self.names[second])

    def save(self, path: Path) -> None:
        np.savez(path, version=_TILES_VERSION, **vars(self))

    @classmethod
    def load(cls, path: Path, classifier: str) -> "ShopTiles":
        """Raises ValueError unless the file is sound and was learnt with this classifier."""
        damaged = f"{path.name} is damaged; learn the tiles again"
        try:
            with path.open("rb") as file:
                stored: dict[str, Any] = dict(np.lib.npyio.NpzFile(file))
            if (version := int(stored.pop("version"))) == _TILES_VERSION:
                tiles = cls(**stored)
        except (BadZipFile, KeyError, OSError, TypeError, ValueError) as error:
            raise ValueError(damaged) from error
        if version != _TILES_VERSION:
            raise ValueError(
                f"{path.name} has version {version}, and only {_TILES_VERSION} is read"
            )
        if str(tiles.classifier) != classifier:
            raise ValueError(f"{path.name} belongs to another classifier; learn the tiles again")
        return tiles


def _unit(vectors: Array) -> Array:
    unit: Array = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)
    return unit
