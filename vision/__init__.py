"""Pictures in, tiles and table events out. Internal to Tenkame."""

from vision.draw.annotate import annotate_frame, annotate_photo
from vision.draw.conceal import (
    blank_view,
    conceal,
    conceal_whole,
    inner_view,
    plan_view,
    tile_width,
)
from vision.perceive.tile_lookup import crop_at
from vision.photo.layout import Place, find_layout
from vision.photo.reader import PhotoReading, read_tiles
from vision.table.plan import SightError
from vision.table.sight import BlindCause
from vision.watcher import View, Watcher

__all__ = [
    "BlindCause",
    "PhotoReading",
    "Place",
    "SightError",
    "View",
    "Watcher",
    "annotate_frame",
    "annotate_photo",
    "blank_view",
    "conceal",
    "conceal_whole",
    "crop_at",
    "find_layout",
    "inner_view",
    "plan_view",
    "read_tiles",
    "tile_width",
]
