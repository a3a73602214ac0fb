"""Reads MJAI: one event a line, in either three-player dialect, with our additions."""

from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from referee.events import (
    AddedKan,
    Call,
    ClosedKan,
    Discard,
    Draw,
    DrawnHand,
    Event,
    HandShown,
    HandStart,
    Indicator,
    Riichi,
    RiichiWithdrawn,
    SetAside,
    StaffEntry,
    Win,
)
from referee.records.json_items import Item
from referee.records.mjai_details import Details, checked_event
from referee.records.record import Record, RecordError, first_fault
from referee.rules.catalogue import CAUSES
from referee.rules.rulebook_file import SHIPPED_BOOKS
from referee.rules.settings import unknown
from referee.tiles import FLOWER, UNREAD, WILDCARD, parse_tile, parse_wind

_Tile = Annotated[str, AfterValidator(parse_tile)]
_Tiles = Annotated[tuple[_Tile, ...], Field(max_length=18)]
_Seat = Annotated[int, Field(ge=0, le=3)]
_Small = Annotated[int, Field(ge=0, le=999)]
_Points = Annotated[list[int], Field(min_length=3, max_length=4)]

# For each type: its event, the fields it needs, and the fields it may have.
_CALL_LINE = (Call, "actor target pai consumed", "")
_EVENTS: dict[str, tuple[type[Event], str, str]] = {
    "tsumo": (Draw, "actor", "pai"),
    "dahai": (Discard, "actor pai", "tsumogiri"),
    "chi": _CALL_LINE,
    "pon": _CALL_LINE,
    "daiminkan": _CALL_LINE,
    "ankan": (ClosedKan, "actor consumed", ""),
    "kakan": (AddedKan, "actor pai consumed", ""),
    "kita": (SetAside, "actor", "pai"),
    "nukidora": (SetAside, "actor", "pai"),
    "dora": (Indicator, "dora_marker", ""),
    "reach": (Riichi, "actor", "open"),
    "hora": (Win, "actor target", "pai ura_markers ura_hidden only_said"),
    "ryukyoku": (DrawnHand, "", ""),
    "show": (HandShown, "actor tiles", ""),
    "reach_withdrawn": (RiichiWithdrawn, "actor", ""),
    "foul": (StaffEntry, "actor rule", "cause pai"),
}
OURS = "tenkame"  # The key under which our exports keep what MJAI cannot express.
_OTHERS = ("start_game", "start_kyoku", "end_kyoku", "end_game", "reach_accepted", "none")


class _Line(BaseModel):
    type: str
    actor: _Seat | None = None
    target: _Seat | None = None
    pai: _Tile | None = None
    consumed: Annotated[_Tiles, Field(min_length=1)] | None = None
    tsumogiri: bool | None = None
    tenkame: Details | None = None


class _RareLine(_Line, extra="allow"):
    names: list[str] | None = None
    kyoku_first: int | None = None
    gametype: str | None = None
    bakaze: Annotated[str, AfterValidator(parse_wind)] | None = None
    kyoku: Annotated[int, Field(ge=1, le=4)] | None = None
    honba: _Small | None = None
    kyotaku: _Small | None = None
    oya: _Seat | None = None
    scores: _Points | None = None
    tehais: list[_Tiles] | None = None
    dora_marker: _Tile | None = None
    ura_markers: _Tiles | None = None
    uradora_markers: _Tiles | None = None
    deltas: _Points | None = None
    reason: str | None = None
    tenpais: Annotated[list[bool], Field(min_length=3, max_length=4)] | None = None
    open: bool | None = None
    ura_hidden: bool | None = None
    only_said: bool | None = None
    tiles: _Tiles | None = None
    rule: str | None = None
    cause: str | None = None


class _Start(BaseModel):
    confidence: Annotated[float, Field(ge=0, le=1)] = 1.0
    id: str | None = None


def line_keys(line_type: str) -> list[str]:
    """The event's fields that are written as ordinary keys of its line."""
    return " ".join(_EVENTS[line_type][1:]).split()


def read_mjai(items: Iterable[Item]) -> Record:
    reader = _Reader()
    for where, value in items:
        # Most lines are draws and discards, and the short model reads them twice as fast.
        model = _Line if value.get("type") in ("tsumo", "dahai") else _RareLine
        try:
            reader.read(model.model_validate(value))
        except ValidationError as error:
            raise RecordError(f"{where}: {first_fault(error)}") from error
        except RecordError as error:
            raise RecordError(f"{where}: {error}") from error
    rules = reader.named_rules or _evident_rules(reader.record.events)
    reader.record.rules, reader.record.rules_are_guessed = rules or "tenhou", rules is None
    return reader.record


def _evident_rules(events: list[Event]) -> str | None:
    """Tenhou's book if a north is set aside, or a parlour's if anything is impossible online."""
    players = next((len(event.seats) for event in events if isinstance(event, HandStart)), 4)
    if any(isinstance(event, SetAside) and event.pai == "N" for event in events):
        return "tenhou"
    if not any(map(_needs_a_real_table, events)):
        return None
    return "sanma" if players == 3 else "yonma"


def _needs_a_real_table(event: Event) -> bool:
    match event:
        case Draw() | Discard() | SetAside():
            return event.pai in (FLOWER, WILDCARD)
        case HandStart():
            dealt = event.tehais
            return dealt is None or any(FLOWER in tiles or WILDCARD in tiles for tiles in dealt)
        case Riichi():
            return bool(event.open)
        case Win():
            return bool(event.only_said or event.ura_hidden)
    return isinstance(event, HandShown | RiichiWithdrawn | StaffEntry)


def _needed(line: _Line, keys: str) -> dict[str, Any]:
    details = {key: getattr(line, key) for key in keys.split()}
    for key, value in details.items():
        if value is None:
            raise RecordError(f"{line.type} needs {key}")
    return details


class _Reader:
    def __init__(self) -> None:
        self.record = Record()
        self.named_rules: str | None = None
        self._names: list[str] = []
        self._players: int | None = None  # Settled by a game's first hand.

    def read(self, line: _Line) -> None:
        # Other programs add keys of their own, so unknown keys are ignored. One that differs from a
        # known key only in case or hyphens is refused as a typing mistake.
        for key in line.model_extra or ():
            if key.lower().replace("-", "_") in _RareLine.model_fields:
                raise RecordError(unknown("key", key, _RareLine.model_fields))
        if line.type not in _EVENTS:
            assert isinstance(line, _RareLine)
            self._frame(line)
            return
        event, needed, optional = _EVENTS[line.type]
        details = _needed(line, needed)
        details |= {
            key: value for key in optional.split() if (value := getattr(line, key)) is not None
        }
        if isinstance(line, _RareLine):
            details = self._completed(line, details)
        if not (ours := line.tenkame):
            self.record.add(event, **details)
        elif not ours.implied:
            # In our export of a filmed hand, the reason for a draw and who was tenpai are the
            # referee's conclusions. They are dropped, so that they are worked out again.
            seen = {} if event is DrawnHand and ours.when else details
            self._add_in_full(ours, seen | {"type": line.type})
        if isinstance(line, _RareLine) and line.type in ("hora", "ryukyoku"):
            self.record.state(line.deltas)

    def _add_in_full(self, ours: Details, details: dict[str, Any]) -> None:
        event, checked = checked_event((ours.model_extra or {}) | details)
        self.record.add(event, ours.when, **checked)

    def _completed(self, line: _RareLine, details: dict[str, Any]) -> dict[str, Any]:
        match line.type:
            case "chi" | "pon" | "daiminkan":
                return details | {"kind": line.type}
            case "kita" | "nukidora":
                return {"pai": "N"} | details
            case "hora":
                return {"ura_markers": line.uradora_markers} | details
            case "ryukyoku":
                # A triple ron pays nothing, so a payment rules it out. With no payment and no
                # stated reason, the referee checks the three hands.
                triple = (
                    True if line.reason == "sanchaho" else False if any(line.deltas or ()) else None
                )
                tenpai = line.tenpais and tuple(
                    seat for seat, flag in enumerate(line.tenpais) if flag
                )
                return {"triple_ron": triple, "tenpai": tenpai if line.tenpais else None}
            case "foul" if line.rule not in CAUSES:
                raise RecordError(unknown("rule", line.rule, CAUSES))
            case "foul" if line.cause not in (None, *CAUSES[line.rule or ""]):
                raise RecordError(unknown("cause", line.cause, CAUSES[line.rule or ""]))
        return details

    def _frame(self, line: _RareLine) -> None:
        """Read a line that is not a move, such as the start or end of a hand."""
        if line.type not in _OTHERS:
            raise RecordError(unknown("type", line.type[:40], [*_EVENTS, *_OTHERS]))
        ours = line.tenkame or Details()
        if line.type == "start_game":
            self._names, self._players = line.names or [], None
            self.record.start_game(_winds(line), self._names, ours.sides)
            if ours.rules in SHIPPED_BOOKS:
                self.named_rules = ours.rules
        elif line.type == "start_kyoku":
            self._start_hand(line, ours)
        elif line.type == "end_kyoku":
            for other in ours.events:
                self._add_in_full(other, {})

    def _start_hand(self, line: _RareLine, ours: Details) -> None:
        tehais = _needed(line, "oya tehais")["tehais"]
        self._players = self._players or (3 if self._three_players(line) else 4)
        self.record.start_hand(
            bakaze=line.bakaze,
            kyoku=line.kyoku,
            oya=line.oya,
            honba=line.honba,
            kyotaku=line.kyotaku,
            scores=line.scores,
            dora_marker=line.dora_marker,
            tehais=tehais[: 3 if self._players == 3 else None],
            unknown=ours.unknown,
            filmed=ours.filmed,
            **_Start.model_validate(ours.model_extra).model_dump(),
        )

    def _three_players(self, start: _RareLine) -> bool:
        """Whether three play. One dialect lists a fourth player with no name, points or tiles."""
        fourth = [tile for tiles in (start.tehais or [])[3:] for tile in tiles if tile != UNREAD]
        penniless = not any(start.scores[3:]) if start.scores else any(self._names)
        return not fourth and not any(self._names[3:]) and penniless


def _winds(start: _RareLine) -> int | None:
    if start.kyoku_first is not None:
        return 1 if start.kyoku_first == 4 else 2
    return {"tonpu": 1, "tonnan": 2}.get(start.gametype or "")
