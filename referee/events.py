"""The events of a game. The referee's only input is a log of them, in time order."""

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
    """When an event happened, in seconds from the start of the video or record.

    `t` is the best estimate. The true time lies between `earliest` and `latest`.
    """

    t: float
    earliest: float
    latest: float

    @classmethod
    def at(cls, t: float) -> "When":
        return cls(t, t, t)


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    name: ClassVar[str]

    # `to_json` leaves out the fields with repr=False, or writes them in a form of its own.
    when: When = field(repr=False)
    confidence: float = field(default=1.0, repr=False)  # Probability that it happened.
    reading: float = field(default=1.0, repr=False)  # Probability that its tiles are read right.
    # Where to mark the event on a clip: (x, y) in millimetres from the middle of the mat, with x
    # towards seat 1 and y towards seat 0.
    place: tuple[float, float] | None = field(default=None, repr=False, compare=False)
    # Unique within the hand, and unchanged when the hand is decoded again. Corrections and rulings
    # refer to an event by its id.
    id: str | None = field(default=None, repr=False, compare=False)

    @property
    def type(self) -> str:
        """The event's name in JSON. It is MJAI's name if MJAI has such an event."""
        return self.name

    @property
    def seats_named(self) -> set[int]:
        return {getattr(self, key) for key in ("actor", "target") if hasattr(self, key)}

    def to_json(self, timed: bool = True) -> dict[str, Any]:
        """The event as the public JSON.

        Pass `timed=False` for a game record, which has no clock.
        """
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
    """Give an id to each event that has none, as in a game record: its type, seat and number."""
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
    # False if the log begins in mid-game. A round or score that its first hand does not state is
    # then unknown, where otherwise it would be that of East 1.
    from_start: bool = True


@dataclass(frozen=True, slots=True, kw_only=True)
class HandStart(Event):
    """A hand was dealt. A field that is None is carried over from the previous hand, if known."""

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
    # How many lay face down. Those are listed in `consumed` as plain tiles, though they may be red.
    face_down: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class AddedKan(Event):
    name = "kakan"

    actor: int
    pai: str
    consumed: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class SetAside(Event):
    """A player set a bonus tile aside: a flower, or a north in a three-player game."""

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
    only_said: bool | None = None  # The win was called out, but the hand was not laid open.
    unsure_fives: int | None = None  # How many of the hand's fives may be either red or plain.


@dataclass(frozen=True, slots=True, kw_only=True)
class DrawnHand(Event):
    """The hand ended with no winner.

    The referee works out the reason from the play. The play may not show a triple ron, so that has
    a field.
    """

    name = "ryukyoku"

    triple_ron: bool | None = field(default=None, repr=False)
    tenpai: tuple[int, ...] | None = None  # Given by staff, for hands that were not seen.


@dataclass(frozen=True, slots=True, kw_only=True)
class HandEnd(Event):
    """The tiles were swept away."""

    name = "end_kyoku"


@dataclass(frozen=True, slots=True, kw_only=True)
class RiverSeen(Event):
    """The lengths of a river's rows, sent when they differ from what the known moves would give."""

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
    """A player laid their concealed tiles face up.

    `tiles` are left to right, less the winning one.
    """

    name = "show"

    actor: int
    tiles: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class RiichiWithdrawn(Event):
    name = "reach_withdrawn"

    actor: int


@dataclass(frozen=True, slots=True, kw_only=True)
class HandCounted(Event):
    """A player's count of standing tiles between turns, sent if the moves give another count."""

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
    """A player had not pushed their wall forward by the time everyone had taken two turns."""

    name = "wall-unpushed"

    actor: int


@dataclass(frozen=True, slots=True, kw_only=True)
class StaffEntry(Event):
    """A foul that staff saw or heard."""

    name = "foul"

    actor: int
    rule: str
    cause: str | None = None
    pai: str | None = None  # The tile that the player may no longer ron on (a check tile).
    penalty: Penalty | None = None  # In place of the rule book's.


@dataclass(frozen=True, slots=True, kw_only=True)
class Ruling(Event):
    """Staff's decision on an incident. `on` is the incident's `key`. The latest ruling counts."""

    name = "ruling"

    on: str
    verdict: Literal["confirm", "dismiss"]
    seat: int | None = None
    penalty: Penalty | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class StatedWin:
    """A win as staff entered it: by its payment, by han and fu, or by its tiles.

    Where staff gave no tiles, those that the camera saw are used.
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
    chips: int | None = None  # Chips from each payer. Used when the tiles are not given.


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer(Event):
    """Staff's account of how a hand ended. It overrides what the camera saw.

    A hand may have several answers. Each later one replaces only the fields that it sets.
    """

    name = "answer"

    # A void hand is played again, with its sticks returned and no counter added.
    ending: Literal["win", "exhaustive", "abort", "void"] | None = None
    wins: tuple[StatedWin, ...] | None = None
    tenpai: tuple[int, ...] | None = None
    nagashi: tuple[int, ...] | None = None  # Everyone who made a nagashi mangan.
    riichi: tuple[int, ...] | None = None  # Everyone who put a stick down.
    dora_markers: tuple[str, ...] | None = None
    ura_markers: tuple[str, ...] | None = None
    red_fives: int | None = None  # In the winning hand, with its melds.
    # True if the player who dealt in to an open riichi had no safe tile.
    forced: bool | None = None

    def after(self, earlier: "Answer") -> "Answer":
        """A copy of this answer, with its unset fields filled in from an earlier one."""
        left_out = (key for key in _told_fields(Answer) if getattr(self, key) is None)
        return replace(self, **{key: getattr(earlier, key) for key in left_out})
