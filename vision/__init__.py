"""Pictures in, tiles and table events out. Internal to Tenkame."""

from vision._annotate import annotate_frame, annotate_photo
from vision._conceal import blank_view, conceal, conceal_whole, inner_view, plan_view, tile_width
from vision._lookup import crop_at
from vision._photo import PhotoReading, read_tiles
from vision._photo_layout import Place, find_layout
from vision._plan import SightError
from vision._sight import BlindCause
from vision._watcher import View, Watcher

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
