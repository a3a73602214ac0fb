"""Learns a shop's faces from one outline of each, and writes a folder that TileReader loads."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from models.arrays import Array, Image
from models.reader import NETWORKS, TileReader
from models.shop_tiles import LEARNT_FILE, ShopTiles

_VARIANTS_A_FACE = 32


def learn_faces(reader: TileReader, faces: Sequence[tuple[str, Image, Array]]) -> ShopTiles:
    """Each face is its name, a picture, and its corners there from the top left.

    Raises ValueError if the reader's classifier does not give its features.
    """
    from models.variants import cut_face, variant  # Judging starts without the simulator.

    rng = np.random.default_rng(0)
    pictures = [cut_face(image, quad) for _, image, quad in faces]
    names, features = [], []
    for (name, _, _), picture in zip(faces, pictures, strict=True):
        crops = np.array([variant(rng, picture, pictures) for _ in range(_VARIANTS_A_FACE)])
        for turns in range(4):
            names.append(name)
            features.append(reader.features(np.rot90(crops, turns, (1, 2))))
    return ShopTiles.fit(names, np.array(features), reader.digest)


def save_learnt(reader: TileReader, tiles: ShopTiles, out: Path) -> None:
    """Save learnt tiles with a copy of the networks, so that an upgrade cannot break them."""
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out) as folder:
        for name in NETWORKS:
            shutil.copyfile(reader.folder / name, Path(folder, name))
        tiles.save(Path(folder, LEARNT_FILE))
        for name in (LEARNT_FILE, *NETWORKS):
            Path(folder, name).replace(out / name)
