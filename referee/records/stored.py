"""Converts events and games to and from plain data. This is the format that archives hold."""

from collections.abc import Iterable
from dataclasses import MISSING, asdict, fields
from functools import cache
from typing import Any, get_args

from pydantic import TypeAdapter

import referee.events
from referee.events import Call, CallKind, Event, Signal, SignalKind
from referee.ledger.game import Game

_EVENT_CLASSES: dict[str, type] = {
    **{
        kind.name: kind
        for kind in vars(referee.events).values()
        if isinstance(kind, type) and hasattr(kind, "name")
    },
    **dict.fromkeys(get_args(CallKind), Call),
    **dict.fromkeys(get_args(SignalKind), Signal),
}


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def store_events(events: Iterable[Event]) -> list[dict[str, Any]]:
    """Events as JSON-ready dicts. Numbers are rounded to three places: a millisecond for times."""
    return [
        {"type": event.type}
        | {
            field.name: _plain(value)
            for field in fields(event)
            if (value := getattr(event, field.name)) is not None or field.default is MISSING
        }
        for event in events
    ]


def _plain(value: Any) -> Any:
    match value:
        case referee.events.StatedWin():
            return {key: _plain(item) for key, item in asdict(value).items() if item is not None}
        case referee.events.When():
            return {key: _plain(getattr(value, key)) for key in ("t", "earliest", "latest")}
        case tuple():
            return [_plain(item) for item in value]
        case float():
            return round(float(value), 3)
    # `item` turns a NumPy number into Python's.
    return _plain(value.item()) if hasattr(value, "item") else value


def restore_events(stored: Iterable[dict[str, Any]]) -> list[Event]:
    """Raises ValueError for anything that `store_events` did not write."""
    try:
        return [_adapter(_EVENT_CLASSES[event["type"]]).validate_python(event) for event in stored]
    except KeyError as error:
        raise ValueError(f"not an event: {error}") from error


def store_game(game: Game) -> str:
    return _adapter(Game).dump_json(game).decode()


def restore_game(stored: str) -> Game:
    game: Game = _adapter(Game).validate_json(stored)
    return game
