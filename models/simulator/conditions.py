"""What can make a film harder than an orderly hand under a good camera."""

from typing import Literal, get_args

Condition = Literal[
    # In a turn
    "fast", "quick-draws", "slid-discards", "two-handed", "left-handed", "lingering",
    "late-pickup", "knocking", "loose-rivers", "loose-melds",
    # Between turns
    "resting", "resting-on-tiles", "fidgeting", "leaning", "sliding", "tidying",
    "wall-pushing", "wall-parting", "topping-down",
    # At the end of a hand
    "unsorted-shows", "covered-shows", "winning-tile-apart", "winning-tile-among",
    "paying", "peeking", "pushing-over",
    # The table
    "clutter", "hidden-backs", "odd-sizes", "dealt-by-hand", "dealer-draws", "wiping",
    # Light and camera
    "glare", "flicker", "exposure-jumps", "focus-hunting", "passers-by", "ringing",
    "tilt", "rotation", "lens", "close-framing", "uneven-rate", "blackout",
    # Added after the decoder was written, to measure it on habits that it was not built for
    "tile-on-top", "second-thoughts", "upside-down", "stick-on-mat", "hand-face-down",
    "belongings", "counting-the-wall", "making-change", "moving-melds", "fetching-ron",
]  # fmt: skip
CONDITIONS: tuple[Condition, ...] = get_args(Condition)
Conditions = frozenset[Condition]
