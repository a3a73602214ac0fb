"""Tenkame, a camera referee for automatic riichi mahjong tables.

The names here are the whole public Python interface; docs/reference.md describes them.
"""

from hardware import InputError
from tenkame._jobs import judge_video, read_photo

__all__ = ["InputError", "judge_video", "read_photo"]
