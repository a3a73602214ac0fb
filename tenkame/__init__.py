"""Tenkame, a camera referee for automatic riichi mahjong tables.

The names here are the whole public Python interface; docs/reference/commands.md describes them.
"""

from hardware import InputError
from tenkame.judging import export, judge
from tenkame.photo import read_photo
from tenkame.scoring import score

__all__ = ["InputError", "export", "judge", "read_photo", "score"]
