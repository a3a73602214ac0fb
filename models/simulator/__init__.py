"""Renders hands as overhead video, with their ground truth and the table's signals."""

from models.simulator.conditions import CONDITIONS, Condition
from models.simulator.film import Film
from models.simulator.performance import Performance, rehearse
from models.simulator.replay import replay
from models.simulator.script import HandScript, Move, Outcome, Script, seeded_script
from models.simulator.tiles import Tile

__all__ = [
    "CONDITIONS",
    "Condition",
    "Film",
    "HandScript",
    "Move",
    "Outcome",
    "Performance",
    "Script",
    "Tile",
    "rehearse",
    "replay",
    "seeded_script",
]
