"""Reads what our own exports keep under MJAI's `tenkame` key: events in full, with their times."""

from dataclasses import fields
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from referee.events import Event, GameStart, HandStart
from referee.records.record import Placeholder, RecordError, Sides, first_fault
from referee.records.stored import restore_events
from referee.tiles import NAMES

_Seconds = Annotated[float, Field(ge=-1e7, le=1e7)]
_TILE_KEYS = ("pai", "consumed", "tiles", "dora_marker", "dora_markers", "ura_markers")
_SEAT_KEYS = ("actor", "target", "seat", "tenpai", "riichi")
_MOST = {"points": 1_000_000, "dealer_pays": 1_000_000, "fu": 200, "confidence": 1, "reading": 1}
_MOST_OF_ANY_OTHER = 100
_LONGEST_LIST = 18


class Details(BaseModel, extra="allow"):
    """The `tenkame` key of one MJAI line. Keys not listed here are fields of the line's event."""

    # Seconds from the hand's start: the best estimate, the earliest and the latest.
    when: tuple[_Seconds, _Seconds, _Seconds] | None = None
    # The move was not seen. It was written only because other programs need it.
    implied: bool = False
    # On start_game.
    rules: str | None = None
    sides: Sides | None = None
    # On start_kyoku.
    filmed: bool = False
    unknown: list[Placeholder] = []
    # On end_kyoku: the events for which MJAI has no type of line.
    events: list["Details"] = []


def checked_event(plain: dict[str, Any]) -> tuple[type[Event], dict[str, Any]]:
    """Validate an event in the archive's format, less its time. Return its class and fields."""
    stored = plain | {"when": {"t": 0, "earliest": 0, "latest": 0}, "kind": plain.get("type")}
    try:
        (event,) = restore_events([stored])
    except ValidationError as error:
        raise RecordError(first_fault(error)) from error
    except (ValueError, TypeError) as error:
        raise RecordError(f"{str(plain.get('type'))[:40]!r} is not an event") from error
    if isinstance(event, GameStart | HandStart):
        raise RecordError(f"{event.type} needs a line of its own")
    values = {
        f.name: getattr(event, f.name) for f in fields(event) if f.name not in ("when", "place")
    }
    for key, value in values.items():
        _check_value(key, value)
    return type(event), values


def _check_value(key: str, value: Any) -> None:
    """Check tile names, seats and the size of numbers, which the event classes do not."""
    if isinstance(value, tuple):
        if len(value) > _LONGEST_LIST or (key == "consumed" and not value):
            raise RecordError(f"{key} has too many or too few items")
        for item in value:
            _check_value(key, item)
    elif hasattr(value, "__dataclass_fields__"):
        for each in fields(value):
            _check_value(each.name, getattr(value, each.name))
    elif isinstance(value, str) and key in _TILE_KEYS and value not in NAMES:
        raise RecordError(f"{key}: {value[:20]!r} is not a tile")
    elif isinstance(value, int | float):
        most = 3 if key in _SEAT_KEYS else _MOST.get(key, _MOST_OF_ANY_OTHER)
        if not 0 <= value <= most:
            raise RecordError(f"{key} must be from 0 to {most}")
