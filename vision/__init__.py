"""Pictures in, tiles and table events out. Internal to Tenkame."""

from vision.draw.annotate import annotate_frame, annotate_photo
from vision.draw.conceal import (
    coarse_view,
    conceal_whole,
    inner_view,
    plan_view,
    tile_width,
)
from vision.draw.mask import Mask, blank_view
from vision.observations import (
    MAX_LOG_BYTES,
    HandLog,
    Log,
    LogError,
    looks_like_log,
    read_log,
    write_log,
)
from vision.perceive.tile_lookup import crop_at
from vision.photo.layout import Place, find_layout
from vision.photo.reader import PhotoReading, read_tiles
from vision.retell import retell_hand, retell_log
from vision.table.plan import SightError
from vision.table.sight import BlindCause
from vision.watcher import View, Watcher

__all__ = [
    "MAX_LOG_BYTES",
    "BlindCause",
    "HandLog",
    "Log",
    "LogError",
    "Mask",
    "PhotoReading",
    "Place",
    "SightError",
    "View",
    "Watcher",
    "annotate_frame",
    "annotate_photo",
    "blank_view",
    "coarse_view",
    "conceal_whole",
    "crop_at",
    "find_layout",
    "inner_view",
    "looks_like_log",
    "plan_view",
    "read_log",
    "read_tiles",
    "retell_hand",
    "retell_log",
    "tile_width",
    "write_log",
]
