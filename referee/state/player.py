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
    discarded: frozenset[str] = frozenset()  # Kinds, up to and with that discard.
    paid: bool = False
    ippatsu: bool = True
    draws: int = 0
    later_discards: int = 0  # By anyone.
    passed: list[Discard] = field(default_factory=list)  # Own later discards too.
    kans: list[RiichiKan] = field(default_factory=list)


@dataclass
class Player:
    concealed: list[str]  # With UNREAD for each tile that has not been seen.
    certainty: float  # That the number of those tiles is right.
    reading: float = 1.0  # That the tiles seen of this player are rightly named.
    hand_reading: float = 1.0  # The same without their discards.
    melds: list[Meld] = field(default_factory=list)
    set_aside: list[str] = field(default_factory=list)
    discards: list[str] = field(default_factory=list)
    unseen_fives: int = 0  # Face down in closed kans, so that they may be red.
    was_called: bool = False
    passed: set[str] = field(default_factory=set)  # Kinds let go since their own last discard.
    drawn: str | None = None  # Held, with no discard made yet.
    owed: int = 0  # Replacements for flowers, which may be taken at any time.
    just_called: Call | None = None
    riichi: InRiichi | None = None
    withdrawn: InRiichi | None = None
    shown: tuple[str, ...] | None = None
    liable: dict[str, int] = field(default_factory=dict)  # By yakuman, who fed its last set.
    bars: dict[str, Incident] = field(default_factory=dict)  # By penalty.
    check_tiles: dict[str, Incident] = field(default_factory=dict)  # By kind.

    @property
    def size(self) -> int:
        """Thirteen between turns, however many kans there are."""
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
