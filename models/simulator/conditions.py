"""What can make a film harder than an orderly hand under a good camera."""

from typing import Literal, get_args

Condition = Literal[
    # People
    "fast", "left-handed", "lingering", "late-pickup", "sliding", "knocking", "leaning",
    # The table
    "clutter", "hidden-backs", "dealt-by-hand", "wiping",
    # Light and camera
    "glare", "flicker", "exposure-jumps", "tilt", "rotation", "lens", "uneven-rate", "blackout",
]  # fmt: skip
CONDITIONS: tuple[Condition, ...] = get_args(Condition)
Conditions = frozenset[Condition]
