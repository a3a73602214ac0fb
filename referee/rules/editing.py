"""Changes settings in a rule book's text, and leaves its comments and the rest alone."""

from collections.abc import Mapping
from itertools import accumulate
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from referee.rules.controls import Control, control_for, settings_of
from referee.rules.rulebook_file import RuleBookError, parse_rule_book, plain_toml
from referee.typed import parse_number, plain_text


class BadSetting(RuleBookError):
    """`control` is None for a key that no rule book has."""

    def __init__(self, key: str, control: Control | None) -> None:
        cause = "this value cannot be used" if control else "no such setting"
        super().__init__(f"{key}: {cause}", "bad-value", key, field=key)
        self.key = key


def with_settings(text: str, changes: Mapping[str, Any]) -> str:
    """Values are as in the file, or as typed into a form. Raises RuleBookError or BadSetting."""
    current, text = settings_of(parse_rule_book(text)), plain_toml(text)
    for key, typed in changes.items():
        if not (control := control_for(key)):
            raise BadSetting(key[:80], None)
        try:
            value = _read(control, typed)
            if control.kind == "in-order":
                value = _filled_in(value, parse_rule_book(text).foul(key.split(".")[-2]).penalty)
            if key not in current or value != current[key]:
                document = tomlkit.parse(text)
                _put(document, key.split("."), value)
                parse_rule_book(text := tomlkit.dumps(document))
        except (ValueError, TypeError, AttributeError, TOMLKitError) as error:
            raise BadSetting(key, control) from error
    _check_uma(text, changes)
    return text


def _check_uma(text: str, changes: Mapping[str, Any]) -> None:
    """A missing last place would be settled as nothing, without a word."""
    game = parse_rule_book(text).game
    if changes.keys() & {"game.uma", "game.players"} and len(game.uma) < max(game.players) - 1:
        raise BadSetting("game.uma", control_for("game.uma"))


def _read(control: Control, typed: Any) -> Any:
    if typed is None or typed == "":
        if not control.optional:
            raise ValueError("it cannot be left out")
        return None
    options = {str(option): option for option in control.options}
    match control.kind:
        case "whole":
            return parse_number(typed)
        case "decimal":
            return float(plain_text(str(typed)))
        case "one-of":
            return options.get(str(typed), typed)
        case "any-of":
            return [options.get(str(each), each) for each in typed]
        case "uma":
            places = list(typed)
            return [parse_number(each) for each in (places[:-1] if places[-1:] == [""] else places)]
        case "red-fives":
            counts = {suit: parse_number(n) for suit, n in typed.items() if n != ""}
            return None if typed and not counts else counts
        case "table":
            filled = [row for row in typed if any(v != "" for k, v in row.items() if k != "han")]
            return [{key: parse_number(value) for key, value in row.items()} for row in filled]
    return typed


def _filled_in(penalties: list[str], first: str) -> list[str]:
    """In a form's penalties for a repeated foul, a blank one is the same as the one before."""
    given = max((place + 1 for place, penalty in enumerate(penalties) if penalty), default=0)
    return list(accumulate(penalties[:given], lambda last, own: own or last, initial=first))[1:]


def _put(document: tomlkit.TOMLDocument, path: list[str], value: Any) -> None:
    """An inline table with dotted keys cannot be edited in place, so its line is written afresh."""
    name, key, *inner = path
    section = document.setdefault(name, tomlkit.table())
    if inner:
        unlisted = {"penalty": "allowed"} if name == "fouls" else {}
        value = _with_value(section.unwrap().get(key, unlisted), inner, value)
    if value is None:
        section.pop(key, None)
    else:
        section[key] = _inline(value)


def _with_value(table: dict[str, Any], path: list[str], value: Any) -> dict[str, Any]:
    key, *inner = path
    if inner:
        value = _with_value(table.get(key, {}), inner, value) or None
    return {k: v for k, v in (table | {key: value}).items() if v is not None}


def _inline(value: Any) -> Any:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _inline(item) for key, item in value.items()})
        return table
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        rows = tomlkit.array()
        rows.extend(_inline(item) for item in value)
        return rows.multiline(True)
    return value
