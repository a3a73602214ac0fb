"""What happened at a table, as seen: one ordered log of these is all the referee knows."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, ClassVar, Literal

from referee.rules.catalogue import Penalty
from referee.tiles import UNREAD

SignalKind = Literal["centre-button", "centre-open", "walls-up", "dice"]
CallKind = Literal["chi", "pon", "daiminkan"]


@dataclass(frozen=True, slots=True)
class When:
    """Seconds from the input's start: the best estimate, and the bounds it must lie in."""

    t: float
    earliest: float
    latest: float

    @classmethod
    def at(cls, t: float) -> "When":
        return cls(t, t, t)


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    name: ClassVar[str]

    # Fields with repr=False are not among the details in `to_json`.
    when: When = field(repr=False)
    confidence: float = field(default=1.0, repr=False)  # That it happened, whatever the tile.
    reading: float = field(default=1.0, repr=False)  # That its tiles are rightly named.
    # Millimetres from the middle of the mat, towards seats 1 and 0, for marking it on a clip.
    place: tuple[float, float] | None = field(default=None, repr=False, compare=False)
    # Unique in its hand, and the same each time the hand is told. Corrections and rulings name it.
    id: str | None = field(default=None, repr=False, compare=False)

    @property
    def type(self) -> str:
        """MJAI's name, where MJAI has one."""
        return self.name

    @property
    def seats_named(self) -> set[int]:
        return {getattr(self, key) for key in ("actor", "target") if hasattr(self, key)}

    def to_json(self, timed: bool = True) -> dict[str, Any]:
        """A game record's events are only in order, and so not `timed`."""
        told: dict[str, Any] = {"t": round(self.when.t, 2)} if timed else {}
        told["type"] = self.type
        for key in _told_fields(self.__class__):
            if (value := getattr(self, key)) is not None:
                told[key] = _listed(value) if isinstance(value, tuple) else value
        if timed:
            told["between"] = [round(self.when.earliest, 2), round(self.when.latest, 2)]
            told["confidence"] = round(self.confidence, 2)
            if self.id is not None:
                told["id"] = self.id
        return told


_TOLD_FIELDS: dict[type[Event], list[str]] = {}


def _told_fields(kind: type[Event]) -> list[str]:
    if kind not in _TOLD_FIELDS:
        _TOLD_FIELDS[kind] = [each.name for each in fields(kind) if each.repr]
    return _TOLD_FIELDS[kind]


def _listed(values: tuple[Any, ...]) -> list[Any]:
    if values and isinstance(values[0], StatedWin):
        return [{k: _plain(v) for k, v in asdict(win).items() if v is not None} for win in values]
    return [_plain(value) for value in values]


def _plain(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value


def with_ids(events: Iterable[Event]) -> list[Event]:
    """Events that came without an id, as a record's do, are numbered by their type and seat."""
    counts: Counter[str] = Counter()
    named = []
    for event in events:
        kind = f"{event.type}{getattr(event, 'actor', '')}"
        counts[kind] += 1
        named.append(event if event.id else replace(event, id=f"{kind}#{counts[kind]}"))
    return named


@dataclass(frozen=True, slots=True, kw_only=True)
class GameStart(Event):
    name = "start_game"

    winds: int | None = None  # 1 for East only; None leaves it to the rule book.
    from_start: bool = True  # If not, what its first hand leaves out is not known.


@dataclass(frozen=True, slots=True, kw_only=True)
class HandStart(Event):
    """What is left out follows from the hand before, where that is known."""

    name = "start_kyoku"

    seats: tuple[int, ...]
    oya: int | None  # The dealer; None when the hand was already under way.
    bakaze: str | None = None
    kyoku: int | None = None  # From 1.
    honba: int | None = None
    kyotaku: int | None = None
    scores: tuple[int, ...] | None = None  # For seats 0 to 3.
    dora_marker: str | None = None
    tehais: tuple[tuple[str, ...], ...] | None = None  # Thirteen tiles for each of `seats`.


@dataclass(frozen=True, slots=True, kw_only=True)
class Draw(Event):
    name = "tsumo"

    actor: int
    pai: str = UNREAD


@dataclass(frozen=True, slots=True, kw_only=True)
class Discard(Event):
    """A tile touched the mat in a river. Rows and columns count from 0."""

    name = "dahai"

    actor: int
    pai: str
    tsumogiri: bool | None = None
    row: int | None = None
    column: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Riichi(Event):
    name = "reach"

    actor: int
    open: bool | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Call(Event):
    kind: CallKind = field(repr=False)
    actor: int
    target: int
    pai: str
    consumed: tuple[str, ...]

    @property
    def type(self) -> str:
        return self.kind


@dataclass(frozen=True, slots=True, kw_only=True)
class ClosedKan(Event):
    name = "ankan"

    actor: int
    consumed: tuple[str, ...]
    face_down: int | None = None  # How many of them were not seen, and are named as plain tiles.


@dataclass(frozen=True, slots=True, kw_only=True)
class AddedKan(Event):
    name = "kakan"

    actor: int
    pai: str
    consumed: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class SetAside(Event):
    """A flower, or a north with three players."""

    name = "nukidora"

    actor: int
    pai: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Win(Event):
    """A win was claimed; `target` is the winner on a self-draw."""

    name = "hora"

    actor: int
    target: int
    pai: str = UNREAD
    ura_markers: tuple[str, ...] | None = None
    ura_hidden: bool | None = None  # The ura indicators were seen not to be turned.
    only_said: bool | None = None  # The hand was not laid open.
    unsure_fives: int | None = None  # How many of the hand's fives may be either red or plain.


@dataclass(frozen=True, slots=True, kw_only=True)
class DrawnHand(Event):
    """The reason is worked out from the play, except where play cannot show it."""

    name = "ryukyoku"

    triple_ron: bool | None = field(default=None, repr=False)
    tenpai: tuple[int, ...] | None = None  # Given by staff, for hands that were not seen.


@dataclass(frozen=True, slots=True, kw_only=True)
class HandEnd(Event):
    """The tiles were swept away."""

    name = "end_kyoku"


@dataclass(frozen=True, slots=True, kw_only=True)
class RiverSeen(Event):
    """The lengths of a river's rows, where discards and calls do not account for them."""

    name = "river"

    actor: int
    rows: tuple[int, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class ConsoleTouch(Event):
    """Fingertips rested on the centre console throughout `when`."""

    name = "console-touch"

    actor: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Signal(Event):
    """One of the table's own contacts closed."""

    kind: SignalKind = field(repr=False)

    @property
    def type(self) -> str:
        return self.kind


@dataclass(frozen=True, slots=True, kw_only=True)
class Blind(Event):
    """The camera saw nothing throughout `when`."""

    name = "blind"


@dataclass(frozen=True, slots=True, kw_only=True)
class Indicator(Event):
    name = "dora"

    dora_marker: str


@dataclass(frozen=True, slots=True, kw_only=True)
class HandShown(Event):
    """Concealed tiles laid face up, left to right, without the tile that they win on."""

    name = "show"

    actor: int
    tiles: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class RiichiWithdrawn(Event):
    name = "reach_withdrawn"

    actor: int


@dataclass(frozen=True, slots=True, kw_only=True)
class HandCounted(Event):
    """The number of tiles standing between turns, where the moves do not account for it."""

    name = "count"

    actor: int
    size: int


@dataclass(frozen=True, slots=True, kw_only=True)
class TileExposed(Event):
    """A concealed tile lay face up, and went back into the hand."""

    name = "exposed"

    actor: int
    pai: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Collapse(Event):
    """Part of a wall or a hand was knocked over, and left lying."""

    name = "collapse"

    actor: int


@dataclass(frozen=True, slots=True, kw_only=True)
class WallUnpushed(Event):
    """A wall still stands where it rose, two go-rounds into the hand."""

    name = "wall-unpushed"

    actor: int


@dataclass(frozen=True, slots=True, kw_only=True)
class StaffEntry(Event):
    """A foul that staff saw or heard."""

    name = "foul"

    actor: int
    rule: str
    cause: str | None = None
    pai: str | None = None  # The tile that it makes a check tile.
    penalty: Penalty | None = None  # In place of the rule book's.


@dataclass(frozen=True, slots=True, kw_only=True)
class Ruling(Event):
    """Staff's word on the incident whose `key` is `on`. The latest ruling stands."""

    name = "ruling"

    on: str
    verdict: Literal["confirm", "dismiss"]
    seat: int | None = None
    penalty: Penalty | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class StatedWin:
    """A win as staff give it: by its price, by han and fu, or else by its tiles.

    Tiles that are left out are those that the camera saw.
    """

    actor: int
    target: int  # The winner, on a self-draw.
    tiles: tuple[str, ...] | None = None  # Concealed, without the winning tile.
    pai: str | None = None
    han: int | None = None  # 13 for each yakuman.
    fu: int | None = None
    # Before counters and sticks: what the discarder pays, or on a self-draw each non-dealer.
    points: int | None = None
    dealer_pays: int | None = None  # On a non-dealer's self-draw.
    chips: int | None = None  # From each payer, where the tiles are not given.


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer(Event):
    """Staff's word on how a hand ended. It outranks what was seen, and later ones add to it."""

    name = "answer"

    # A void hand is played again, with its sticks returned and no counter added.
    ending: Literal["win", "exhaustive", "abort", "void"] | None = None
    wins: tuple[StatedWin, ...] | None = None
    tenpai: tuple[int, ...] | None = None
    riichi: tuple[int, ...] | None = None  # Everyone who put a stick down.
    dora_markers: tuple[str, ...] | None = None
    ura_markers: tuple[str, ...] | None = None
    red_fives: int | None = None  # In the winning hand, with its melds.
    forced: bool | None = None  # Whoever dealt in to an open riichi had no safe tile.

    def after(self, earlier: "Answer") -> "Answer":
        """This, with what it leaves out taken from an earlier answer."""
        left_out = (key for key in _told_fields(Answer) if getattr(self, key) is None)
        return replace(self, **{key: getattr(earlier, key) for key in left_out})
