"""What is known of one player in one hand."""

from dataclasses import dataclass, field

from referee.events import Call, ClosedKan, Discard, Riichi
from referee.scoring.shapes import Meld
from referee.state.incident import Incident
from referee.tiles import UNREAD, all_known, kind_of


@dataclass
class RiichiKan:
    event: ClosedKan
    drawn: str | None
    before: list[str]  # The concealed tiles, without the one drawn.


@dataclass
class InRiichi:
    event: Riichi
    double: bool
    waiting: list[str] | None = None  # The concealed tiles, once its discard is made.
    # The kinds that the player had discarded by the riichi discard, that one included.
    discarded: frozenset[str] = frozenset()
    # The stick is paid once the riichi discard has passed without a ron.
    paid: bool = False
    ippatsu: bool = True
    draws: int = 0
    later_discards: int = 0  # Discards by any player since the riichi discard.
    # The discards since the riichi that the player did not win on, their own included.
    passed: list[Discard] = field(default_factory=list)
    kans: list[RiichiKan] = field(default_factory=list)


@dataclass
class Player:
    concealed: list[str]  # With UNREAD for each tile that has not been seen.
    certainty: float  # Probability that the number of concealed tiles is right.
    reading: float = 1.0  # Probability that all of this player's visible tiles were read right.
    hand_reading: float = 1.0  # The same, leaving out their discards.
    melds: list[Meld] = field(default_factory=list)
    set_aside: list[str] = field(default_factory=list)
    discards: list[str] = field(default_factory=list)
    unseen_fives: int = 0  # Fives that lie face down in closed kans, and so may be red.
    was_called: bool = False
    # The kinds that others have discarded since this player's last discard, for temporary furiten.
    passed: set[str] = field(default_factory=set)
    drawn: str | None = None  # The tile drawn this turn, until the player discards.
    owed: int = 0  # Replacement tiles not yet drawn for flowers. They may be taken at any time.
    just_called: Call | None = None
    riichi: InRiichi | None = None
    withdrawn: InRiichi | None = None
    shown: tuple[str, ...] | None = None
    # For each yakuman, the seat that fed its last set (pao).
    liable: dict[str, int] = field(default_factory=dict)
    # The no-calls and dead-hand penalties in force.
    bars: dict[str, Incident] = field(default_factory=dict)
    # The kinds that they may not ron on.
    check_tiles: dict[str, Incident] = field(default_factory=dict)

    @property
    def size(self) -> int:
        """The size of the hand with each meld counted as three. It should be 13 between turns."""
        return len(self.concealed) + 3 * len(self.melds) + self.owed

    @property
    def is_known(self) -> bool:
        return all_known(self.concealed) and all(all_known(meld.tiles) for meld in self.melds)

    @property
    def waiting(self) -> list[str]:
        """The concealed tiles without the one drawn."""
        tiles = list(self.concealed)
        if self.drawn is not None and self.drawn in tiles:
            tiles.remove(self.drawn)
        return tiles

    def give(self, tile: str) -> bool:
        """Take a tile out of the concealed ones; False if it cannot have been there."""
        twin = next((held for held in self.concealed if kind_of(held) == kind_of(tile)), None)
        if tile in self.concealed:
            self.concealed.remove(tile)
        elif UNREAD in self.concealed:
            self.concealed.remove(UNREAD)
        elif twin:
            self.concealed.remove(twin)
        else:  # What was thought to be known of the hand was wrong.
            self.concealed = [UNREAD] * (len(self.concealed) - 1)
            return tile == UNREAD
        return True
