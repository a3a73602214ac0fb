"""A rule book as a flat list of settings, each with the control that a form needs for it.

The controls come from the rule book's schema, so a new key needs only its words.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal

from referee.rules.catalogue import CAUSES
from referee.rules.rulebook import RuleBook
from referee.rules.rulebook_file import load_rule_book

Kind = Literal[
    "switch", "whole", "decimal", "one-of", "any-of", "in-order",
    "tiles", "uma", "red-fives", "table",
]  # fmt: skip
THREE_PLAYERS = "three-players."
# What a book for both numbers of players always offers to set apart for three.
_USUALLY_DIFFER = (
    *("scoring.counter", "scoring.noten-pool"),
    *("game.start-points", "game.return-points", "game.uma"),
)
# Where the two shops' rule sheets are silent, and the shipped value is only our reading.
_OPEN_IN_BOTH = (
    *("play.premature-draw-margin", "fouls.button-press.when.pressed-only"),
    *("scoring.liable-pays-counters", "chombo.beaten-by-a-win", "chombo.dealer-pays-more"),
    "game.dealer-repeats",
)
_OPEN_READINGS = {
    "yonma": (
        *("tiles.red-fives", "tiles.yaku-tiles", "play.abortive-draws", "play.riichi-kan-keeps"),
        *("scoring.round-up-to-mangan", "scoring.renhou", "scoring.liable-for"),
        *("scoring.four-kans-need-no-pair", "game.start-points", "game.return-points"),
        *("game.uma", "game.winds", "game.dealer-stop"),
    ),
    "sanma": (
        *("play.empty-tenpai-counts", "scoring.daisharin", "scoring.suurenkou", "scoring.table"),
        *("chombo.adds-counter", "shop-points.ippatsu", "shop-points.ura-dora"),
        *("shop-points.red-five", "shop-points.bust", "shop-points.yakuman-self-draw"),
        "shop-points.yakuman-ron",
    ),
}


@dataclass(frozen=True)
class Control:
    key: str  # Dotted, as in the file: "scoring.counter", "fouls.false-win.when.only-said".
    kind: Kind
    options: tuple[str | int, ...] = ()
    optional: bool = False  # It may be left out, which None stands for.
    least: float | None = None
    most: float | None = None
    step: int = 1


@cache
def controls() -> dict[str, Control]:
    """Every setting of a book, in the file's order. Each may also follow `THREE_PLAYERS`."""
    schema = RuleBook.model_json_schema(by_alias=True)
    models = schema["$defs"]
    found: list[Control] = []
    for section, field in models["RuleBook"]["properties"].items():
        if "$ref" in field:
            fields = models[field["$ref"].rpartition("/")[2]]["properties"]
            found += [_control(f"{section}.{key}", each) for key, each in fields.items()]
    for rule, causes in CAUSES.items():
        for key, field in models["Foul"]["properties"].items():
            if key == "when":
                by_cause = {"anyOf": [field["additionalProperties"], {"type": "null"}]}
                found += [_control(f"fouls.{rule}.when.{cause}", by_cause) for cause in causes]
            else:
                found.append(_control(f"fouls.{rule}.{key}", field))
    return {control.key: control for control in found}


def _alternatives(field: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for each in field.get("anyOf", ()):
        yield from _alternatives(each)
    if "anyOf" not in field:
        yield field


def _options(field: dict[str, Any]) -> tuple[str | int, ...]:
    listed = (each.get("enum") or [each.get("const")] for each in _alternatives(field))
    return tuple(option for options in listed for option in options if option is not None)


def _control(key: str, field: dict[str, Any]) -> Control:
    first, *others = _alternatives(field)
    optional = any(each.get("type") == "null" for each in others)
    if options := _options(field):
        return Control(key, "one-of", options, optional)
    items = first.get("items", {})
    least, most = first.get("minimum"), first.get("maximum")
    match first["type"], items.get("type"):
        case "boolean", _:
            return Control(key, "switch")
        case "integer", _:
            return Control(key, "whole", step=first.get("multipleOf", 1), least=least, most=most)
        case "number", _:
            return Control(key, "decimal", least=least, most=most)
        case "array", _ if options := _options(items):
            return Control(
                key,
                "in-order" if "maxItems" in first else "any-of",
                options,
                most=first.get("maxItems"),
            )
        case "array", "string":
            return Control(key, "tiles")
        case "array", "integer":
            return Control(key, "uma")
        case "array", _:
            return Control(key, "table")
        case "object", _:
            return Control(key, "red-fives", optional=optional)
    raise TypeError(f"no control fits the rule book's {key}")


def control_for(key: str) -> Control | None:
    control = controls().get(key.removeprefix(THREE_PLAYERS))
    return control and replace(control, key=key)


def settings_of(book: RuleBook) -> dict[str, Any]:
    """Each setting's value. For three players, only the usual ones and those that differ."""
    settings = _values(book)
    if book.three_players or len(set(book.game.players)) > 1:
        for key, value in _values(book.for_players(3)).items():
            if key in _USUALLY_DIFFER or value != settings[key]:
                settings[THREE_PLAYERS + key] = value
    return settings


def _values(book: RuleBook) -> dict[str, Any]:
    tree = book.model_dump(by_alias=True, exclude={"three_players"})
    tree["fouls"] = {rule: book.foul(rule).model_dump(by_alias=True) for rule in CAUSES}
    values = {}
    for key, control in controls().items():
        value: Any = tree
        for part in key.split("."):
            value = value.get(part)
        if control.kind == "any-of":
            value = [option for option in control.options if option in value]
        elif control.kind == "red-fives" and value is not None:
            value = {suit: value.get(suit, 0) for suit in "mps"}
        values[key] = value
    return values


def differences(before: RuleBook, after: RuleBook) -> dict[str, tuple[Any, Any]]:
    """By key, the value in each. Three players are listed only where they fare differently."""
    changed = _changed(before, after)
    if before.three_players or after.three_players:
        for key, pair in _changed(before.for_players(3), after.for_players(3)).items():
            if changed.get(key) != pair:
                changed[THREE_PLAYERS + key] = pair
    return changed


def _changed(before: RuleBook, after: RuleBook) -> dict[str, tuple[Any, Any]]:
    old, new = _values(before), _values(after)
    return {key: (old[key], new[key]) for key in old if old[key] != new[key]}


def open_readings(book: RuleBook) -> set[str]:
    """The settings that a shop should confirm: those still at our reading of a silent sheet."""
    if len(set(book.game.players)) > 1:
        return set()
    name = "sanma" if book.game.players[0] == 3 else "yonma"
    ours, theirs = _values(load_rule_book(name)), _values(book)
    return {key for key in (*_OPEN_IN_BOTH, *_OPEN_READINGS[name]) if ours[key] == theirs[key]}
