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
    # Rarer habits
    "tile-on-top", "second-thoughts", "upside-down", "stick-on-mat", "hand-face-down",
    "belongings", "counting-the-wall", "making-change", "moving-melds", "fetching-ron",
    "feeling-the-tile", "straight-discards", "tile-on-mat", "stick-first", "sorting",
    "squaring-the-wall", "pointing", "brushing", "counter-sticks", "shown-in-halves",
    # Kept out of the development of the camera's code, to measure it on something new
    "dragging-the-draw", "tapping-the-discard", "starting-to-call", "shifting-the-hand",
    "offering-the-wall", "turning-the-indicator", "score-button", "counting-chips",
    "parting-the-show", "pushing-the-show",
]  # fmt: skip
CONDITIONS: tuple[Condition, ...] = get_args(Condition)
Conditions = frozenset[Condition]
