"""What everything acted in one hand shares: the table, the players' tiles and the clock."""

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
    """Tiles are held by their numbers on the stage."""

    river: River
    standing: list[int] = field(default_factory=list)
    melds: list[list[int]] = field(default_factory=list)
    set_aside: int = 0
    has_shown: bool = False
    belonging: int | None = None  # On the mat now.
    meld_step: tuple[Array, list[int]] | None = None  # How far which meld tiles have been slid.


@dataclass
class Scene:
    rng: Generator
    stage: Stage
    places: Places
    truth: Truth
    script: HandScript
    conditions: Conditions
    now: float  # When the last thing that others wait for happened.
    riichi_sticks: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.wall = Wall(self.rng, self.stage, self.places, self.script.indicators)
        self.players = {s: Player(River(s, self.stage, self.places)) for s in self.stage.hands}

    def happens(self, condition: Condition, chance: float) -> bool:
        """A condition that is off uses no random number, and so changes nothing else."""
        return condition in self.conditions and self.rng.random() < chance

    def carry(self, hand: Hand, tile: Tile, to: Array) -> float:
        """Return when the tile arrives."""
        start = hand.free_at
        hand.loads.append((start, hand.go(to, TOUCH), tile))
        return hand.free_at
