"""Plays hands as overhead video, with their truth and their table signals."""

from models.simulator._film import Film
from models.simulator._script import FOULS, Script, seeded_script

__all__ = ["FOULS", "Film", "Script", "seeded_script"]
