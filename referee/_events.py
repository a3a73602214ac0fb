"""What happened at a table, as seen: one ordered log of these is all the referee knows."""

from dataclasses import dataclass, fields
from typing import Any, ClassVar, Literal

from referee._tiles import UNREAD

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

    when: When
    confidence: float = 1.0  # That it happened as told, whatever the tile's name.

    @property
    def type(self) -> str:
        """MJAI's name, where MJAI has one."""
        return self.name

    def to_json(self) -> dict[str, Any]:
        details = {field.name: getattr(self, field.name) for field in fields(self)}
        for common in ("when", "confidence", "kind"):
            details.pop(common, None)
        return {
            "t": round(self.when.t, 2),
            "type": self.type,
            **{key: list(v) if isinstance(v, tuple) else v for key, v in details.items()},
            "between": [round(self.when.earliest, 2), round(self.when.latest, 2)],
            "confidence": round(self.confidence, 2),
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class HandStart(Event):
    name = "start_kyoku"

    seats: tuple[int, ...]
    oya: int | None  # The dealer; None when the hand was already under way.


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
    row: int | None = None
    column: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Riichi(Event):
    name = "reach"

    actor: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Call(Event):
    kind: CallKind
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
    """A hand was laid open as a win; `target` is the winner on a self-draw."""

    name = "hora"

    actor: int
    target: int
    pai: str


@dataclass(frozen=True, slots=True, kw_only=True)
class DrawnHand(Event):
    name = "ryukyoku"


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

    kind: SignalKind

    @property
    def type(self) -> str:
        return self.kind


@dataclass(frozen=True, slots=True, kw_only=True)
class Blind(Event):
    """The camera saw nothing throughout `when`."""

    name = "blind"
