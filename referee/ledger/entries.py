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
    """Where the game stands at its first hand. The latest one holds."""

    kind: Literal["began"] = "began"
    start: Position
    opened: bool  # Its scores are known: those in `start`, or else the rule book's.
    winds: int | None = None
    seats: tuple[int, ...]  # Who is expected, until a hand shows.


class Seated(_Entry):
    """Who sits at seats 0 to 3, from `t` on the table's clock; None is from the beginning."""

    kind: Literal["seated"] = "seated"
    players: tuple[str, str, str, str]
    t: float | None = None
    rename: bool = False  # They are the same people, so their earlier hands take the names too.


class Dealt(_Entry):
    """A hand joins the game, as its last or `before` another."""

    kind: Literal["dealt"] = "dealt"
    hand: int
    book: int
    before: int | None = None


class Corrected(_Entry):
    """The standing or the totals, at the start of `hand`, or else after the hands so far."""

    kind: Literal["corrected"] = "corrected"
    hand: int | None = None
    said: Restatement
    covers: dict[int, Counted] = {}  # Hands with an open question, which the totals now include.


class Answered(_Entry):
    kind: Literal["answered"] = "answered"
    hand: int
    answer: StoredEvent | None = None
    said: Restatement | None = None  # Of the hand's start.


class Changed(_Entry):
    """Other values for a move's fields. None strikes it out, and any change puts it back."""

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
    """The moves from `event` on are another hand, `into`."""

    kind: Literal["split"] = "split"
    hand: int
    event: str
    into: int


class Joined(_Entry):
    """The hand is the rest of the one before it, `into`."""

    kind: Literal["joined"] = "joined"
    hand: int
    into: int


class Rebooked(_Entry):
    """Another rule book, for one hand or for all so far."""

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
