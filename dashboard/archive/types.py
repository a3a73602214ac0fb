"""What goes into the archive and comes out of it. The API gives these as they are."""

from collections import Counter
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from referee import Event, Need, Penalty, Position
from referee.ledger.rows import Cause

BOOKMARK = "bookmark"
IMPORTS = "imports"  # The table that imported hands are listed under.
Seat = Annotated[int, Field(ge=0, le=3)]
# Withdrawn: undecided, and no longer found after more was seen or something was corrected.
Status = Literal["open", "confirmed", "dismissed", "withdrawn"]
ClipState = Literal["wanted", "masked", "open", "missing", "expired"]
_Score = Annotated[int, Field(ge=-1_000_000, le=1_000_000, multiple_of=100)]
_Chips = Annotated[int, Field(ge=-9999, le=9999)]


@dataclass(frozen=True)
class Rules:
    name: str
    text: str  # The rule book's TOML.


@dataclass(frozen=True)
class SeenHand:
    """All that has been seen of one hand. A later revision takes the place of an earlier one."""

    key: str
    revision: int
    table: str
    footage: str | None
    rules: Rules
    events: list[Event]
    finished: bool
    date: float  # When the table's clock stood at zero.
    observations: bytes | None = None


@dataclass(frozen=True)
class ImportedGame:
    hands: list[list[Event]]  # Each from its start.
    start: Position
    opened: bool  # Its opening scores are known: those in `start`, or else the rule book's.
    winds: int | None = None
    players: tuple[str, str, str, str] = ("", "", "", "")
    observations: tuple[bytes, ...] = ()  # For a video, each hand's gzipped observation log.


class Spell(BaseModel):
    """A time in which a camera showed the mat at `corners`, or else was blind for `cause`."""

    table: str
    footage: str
    start: float
    end: float
    at: float
    cause: str | None = None
    corners: list[tuple[float, float]] | None = None


class Standing(BaseModel):
    """Where a game stands at the start of a hand. None means unknown, or in a change, unchanged."""

    model_config = ConfigDict(extra="forbid")

    wind: Annotated[int, Field(ge=0, le=3)] | None = None  # 0 is East.
    kyoku: Annotated[int, Field(ge=1, le=4)] | None = None
    dealer: Seat | None = None
    honba: Annotated[int, Field(ge=0, le=99)] | None = None
    pot: Annotated[int, Field(ge=0, le=99_000, multiple_of=1000)] | None = None
    scores: tuple[_Score, _Score, _Score, _Score] | None = None


class Correction(Standing):
    """The round and the totals as they are now, with the sticks of a hand being played."""

    chips: tuple[_Chips, _Chips, _Chips, _Chips] | None = None
    version: Annotated[str | None, Field(description="The game's, as it was shown.")] = None


class Decision(BaseModel):
    """`undo` takes back the latest confirm or dismiss. Seat and penalty go with `confirm`."""

    model_config = ConfigDict(extra="forbid")

    action: Literal["confirm", "dismiss", "undo", "note", "hold", "release"]
    seat: Seat | None = None
    penalty: Penalty | None = None
    note: Annotated[str, Field(max_length=2000)] | None = None


class PastDecision(Decision):
    who: str
    at: float


class StoredIncident(BaseModel):
    """An incident. Where staff changed the seat or the penalty, these are their values."""

    id: int
    table: str
    hand: int | None  # Its number in its game, from 0.
    hand_id: int | None
    origin: Literal["referee", "staff", "bookmark"]
    rule: str
    cause: str | None
    seat: int | None
    players: list[str]  # Who sat at seats 0 to 3 when it happened; empty where not named.
    t: float | None  # None in a game record.
    at: float  # Unix time.
    certainty: Literal["sure", "review"]
    penalty: Penalty | None
    payments: list[int] | None  # For seats 0 to 3, if confirming it moves points.
    nth_this_month: int | None  # Counts the customer's fouls of this kind, including this one.
    rule_book: str | None
    suggested_penalty: Penalty | None
    mended_at: float | None
    evidence: list[dict[str, Any]]
    status: Status
    held: bool
    note: str
    version: int  # Goes up with every decision.
    decisions: list[PastDecision]
    clip_state: ClipState
    clip_start: float
    clip_end: float
    key_frames: list[float]  # The `t` of each.


class StoredHand(BaseModel):
    id: int
    game: int
    number: int  # In its game, from 0.
    table: str
    source: str | None  # The file that it was imported from.
    footage: str | None
    rule_book: str
    start: float
    end: float
    at: float
    finished: bool
    over: bool  # The tiles have been swept away. Until then, nothing concealed may be shown.
    seats: list[int]
    players: list[str]  # As they sat at its end.
    standing: Standing
    typed: bool  # Staff gave its payment.
    turn: int | None  # Whose move it is, while it is being played.
    deltas: list[int] | None  # With confirmed penalties only.
    deposits: list[int]
    result: dict[str, Any]
    incidents: int


class Asked(BaseModel):
    needs: list[Need]
    seat: int | None = None  # Whose win or nagashi mangan it is about.


class LedgerRow(BaseModel):
    cause: Cause
    hand: int | None = None  # Its number in the game.
    hand_id: int | None = None
    entry: int | None = None  # The entry in the game's log that made a correction.
    points: list[int] = [0] * 4
    pot: int = 0  # What the table gains.
    chips: list[int] = [0] * 4
    question: Asked | None = None
    covered: bool = False  # The scores have since been corrected, so no total waits for the answer.


class Seating(BaseModel):
    t: float | None  # From when; None is from the beginning.
    players: list[str]


class StoredGame(BaseModel):
    id: int
    table: str
    source: str | None
    at: float
    ended: bool
    rule_book: str | None
    winds: int | None  # 1 is East only; None leaves it to the rule book.
    seats: list[int]
    players: list[str]
    seatings: list[Seating]
    standing: Standing  # Of the hand being played, or else the next. Its scores sum the rows.
    pot: int  # The rows' sum for the table.
    total: int  # What the scores and the pot must make.
    stale: bool  # The totals are provisional, until `questions` are answered.
    withheld: bool  # The totals leave out a hand that has ended but is not over.
    questions: list[LedgerRow]
    ranking: list[int] | None
    results: list[float] | None
    shop_points: list[int]
    rows: list[LedgerRow]
    hands: list[StoredHand]
    version: str  # Changes with the standing and the totals.

    def owner(self, seat: int) -> str:
        """Who gets a seat's result: the player of most of its hands, since others are stand-ins."""
        names = Counter(name for hand in self.hands if (name := hand.players[seat]))
        return names.most_common(1)[0][0] if names else self.players[seat]


class Filter(BaseModel):
    """Lists hold the newest `limit` that are older than the id `before`, newest first."""

    table: str | None = None
    hidden_tables: list[str] = []
    since: float | None = None  # Unix time.
    until: float | None = None
    before: int | None = None
    reported: bool = False  # Only what the closing report counts: no upload and no bookmark.
    limit: Annotated[int, Field(ge=1, le=500)] = 50


class IncidentFilter(Filter):
    status: Status | None = None  # None: all but the withdrawn.
    rule: str | None = None
    hidden_rules: list[str] = []
    certainty: Literal["sure", "review"] | None = None
    held: bool | None = None
    hand_id: int | None = None


@dataclass(frozen=True)
class Alert:
    """As much of an incident as it takes to announce it."""

    id: int
    table: str
    rule: str
    seat: int | None
    players: list[str]


@dataclass(frozen=True)
class WantedClip:
    incident: int
    table: str
    footage: str
    start: float
    end: float
    moments: list[float]
    open_until: float | None  # Frames up to then need no mask; None masks them all.
    has_masked: bool = False  # It has a masked clip, and wants the one without the mask.
