"""The networks, their training, and the table simulator. Internal to Tenkame."""

from models.arrays import Array, Image
from models.crops import CLASSES, NOT_A_TILE, crop_face
from models.learning import learn_faces, save_learnt
from models.reader import Face, TileReader
from models.shop_tiles import LEARNT_FILE, ShopTiles
from models.tile_set import within_set
from models.training import DataError, train

__all__ = [
    "CLASSES",
    "LEARNT_FILE",
    "NOT_A_TILE",
    "Array",
    "DataError",
    "Face",
    "Image",
    "ShopTiles",
    "TileReader",
    "crop_face",
    "learn_faces",
    "save_learnt",
    "train",
    "within_set",
]
