"""The entries of a game's log. They are only ever added, and refer to each other by id."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from referee.ledger.game import Restatement
from referee.ledger.rows import Counted
from referee.state.position import Position

StoredEvent = dict[str, Any]  # As `store_events` writes it.


class _Entry(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: int = 0
    who: str = ""  # Empty for what the service did by itself.
    at: float = 0.0


class Began(_Entry):
    """Where the game stood at its first hand. If there are several, the latest counts."""

    kind: Literal["began"] = "began"
    start: Position
    opened: bool  # Whether the opening scores are known. They are in `start`, or are the book's.
    winds: int | None = None
    seats: tuple[int, ...]  # The seats assumed to be taken, until a hand shows which are.


class Seated(_Entry):
    """Who sits at seats 0 to 3 from time `t` on the table's clock. None means from the start."""

    kind: Literal["seated"] = "seated"
    players: tuple[str, str, str, str]
    t: float | None = None
    # True if the same people stay, so that their earlier hands get the new names too.
    rename: bool = False


class Dealt(_Entry):
    """A hand was added to the game: at the end, or `before` another hand."""

    kind: Literal["dealt"] = "dealt"
    hand: int
    book: int
    before: int | None = None


class Corrected(_Entry):
    """Staff corrected the round or the scores: before `hand`, or if None after the latest hand."""

    kind: Literal["corrected"] = "corrected"
    hand: int | None = None
    said: Restatement
    # Hands that had an open question at the time. The corrected scores already include their
    # payments, so a later answer must not add them again.
    covers: dict[int, Counted] = {}


class Answered(_Entry):
    """Staff answered a hand's open question."""

    kind: Literal["answered"] = "answered"
    hand: int
    answer: StoredEvent | None = None
    said: Restatement | None = None  # Where the game stood at the hand's start.


class Changed(_Entry):
    """Staff changed a move's fields, or struck the move out if `changes` is None.

    A later change to a move that was struck out restores it.
    """

    kind: Literal["changed"] = "changed"
    hand: int
    event: str
    changes: dict[str, Any] | None
    was: StoredEvent


class Added(_Entry):
    kind: Literal["added"] = "added"
    hand: int
    after: str
    events: list[StoredEvent]


class Moved(_Entry):
    kind: Literal["moved"] = "moved"
    hand: int
    event: str
    after: str
    was: StoredEvent


class Split(_Entry):
    """Staff split a hand: the moves from `event` on become the new hand `into`."""

    kind: Literal["split"] = "split"
    hand: int
    event: str
    into: int


class Joined(_Entry):
    """Staff joined this hand to the end of the previous one, `into`."""

    kind: Literal["joined"] = "joined"
    hand: int
    into: int


class Rebooked(_Entry):
    """Staff chose another rule book: for one hand, or if `hand` is None for all so far."""

    kind: Literal["rebooked"] = "rebooked"
    hand: int | None = None
    book: int
    name: str


class Ended(_Entry):
    kind: Literal["ended"] = "ended"


class Undone(_Entry):
    kind: Literal["undone"] = "undone"
    entry: int


Edit = Answered | Changed | Added | Moved | Split | Joined
Entry = Began | Seated | Dealt | Corrected | Edit | Rebooked | Ended | Undone
ENTRY: TypeAdapter[Entry] = TypeAdapter(Annotated[Entry, Field(discriminator="kind")])
