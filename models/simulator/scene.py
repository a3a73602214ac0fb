"""The state that all the actions in one hand share: the table, the players' tiles and the time."""

from dataclasses import dataclass, field

from numpy.random import Generator

from models.arrays import Array
from models.simulator.conditions import Condition, Conditions
from models.simulator.places import Places
from models.simulator.river import River
from models.simulator.script import HandScript
from models.simulator.stage import TOUCH, Hand, Stage
from models.simulator.tiles import Tile
from models.simulator.truth import Truth
from models.simulator.wall import Wall


@dataclass
class Player:
    """One player's tiles, each given by its number on the Stage."""

    river: River
    standing: list[int] = field(default_factory=list)
    melds: list[list[int]] = field(default_factory=list)
    set_aside: int = 0
    has_shown: bool = False
    belonging: int | None = None  # The number of the object that they have put on the mat.
    # The offset by which melds were slid out of their corner, and the tiles that were slid.
    meld_step: tuple[Array, list[int]] | None = None


@dataclass
class Scene:
    rng: Generator
    stage: Stage
    places: Places
    truth: Truth
    script: HandScript
    conditions: Conditions
    now: float  # The time of the latest action that other players must wait for.
    riichi_sticks: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.wall = Wall(self.rng, self.stage, self.places, self.script.indicators)
        self.players = {s: Player(River(s, self.stage, self.places)) for s in self.stage.hands}

    def happens(self, condition: Condition, chance: float) -> bool:
        """True with this chance, if the condition is on.

        A condition that is off draws no random number, so it does not change the rest of the film.
        """
        return condition in self.conditions and self.rng.random() < chance

    def carry(self, hand: Hand, tile: Tile, to: Array) -> float:
        """Carry a tile to a place, and return the time at which it arrives."""
        start = hand.free_at
        hand.loads.append((start, hand.go(to, TOUCH), tile))
        return hand.free_at
