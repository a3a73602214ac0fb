"""A rule book's settings in words: their labels, their values, and what is wrong with one."""

from typing import Any

from dashboard.web.words import Words
from referee import CAUSES
from referee.rules.controls import THREE_PLAYERS, Control, control_for


class RuleWords:
    def __init__(self, say: Words) -> None:
        self._say = say

    def label(self, key: str) -> str:
        """A setting's short label, for use under its section's or its foul's heading."""
        section, name, *inner = key.removeprefix(THREE_PLAYERS).split(".")
        if section != "fouls":
            return self._say(f"setting.{section}.{name}")
        if inner[0] == "when":
            return self._say.sentence(name, inner[1])
        return (
            self._say.foul(name) if inner == ["penalty"] else self._say(f"setting.fouls.{inner[0]}")
        )

    def help(self, key: str) -> str:
        section, name, *inner = key.removeprefix(THREE_PLAYERS).split(".")
        if section != "fouls":
            return self._say(f"setting-help.{section}.{name}")
        if inner == ["penalty"]:
            first, *others = CAUSES[name]
            phrase = "rule-form.other-cases" if others else "rule-form.for-example"
            return self._say(phrase, self._say.sentence(name, first))
        return self._say(f"setting-help.fouls.{inner[0]}")

    def title(self, key: str) -> str:
        """A setting's full title, for use outside the form, where it has no heading above it."""
        section, name, *inner = key.removeprefix(THREE_PLAYERS).split(".")
        parts = [self._say("rule-section.three-players")] if key.startswith(THREE_PLAYERS) else []
        if section in ("chombo", "shop-points"):
            parts.append(self._say(f"rule-section.{section}"))
        elif section == "fouls" and inner != ["penalty"]:
            parts.append(self._say.foul(name))
        return " · ".join([*parts, self.label(key)])

    def option(self, key: str, option: str | int | None) -> str:
        section, name, *inner = key.removeprefix(THREE_PLAYERS).split(".")
        if section != "fouls":
            return self._say(f"option.{name}.{option}")
        if option is None or inner == ["repeats-within"]:
            return self._say(f"option.{inner[0]}.{option or 'unset'}")
        return self._say.penalty(str(option))

    def value(self, key: str, value: Any) -> str:
        say, control = self._say, control_for(key)
        assert control
        match control.kind:
            case "switch":
                return say("rule-form.yes" if value else "rule-form.no")
            case "whole" | "decimal":
                return f"{value:,}"
            case "one-of":
                return self.option(key, value)
            case "any-of" | "in-order":
                parts = [self.option(key, each) for each in value]
            case "tiles":
                parts = [say.tile(tile) for tile in value]
            case "uma":
                parts = [f"{points:,}" for points in value]
            case "red-fives" if value is None:
                parts = [say("rule-form.unset")]
            case "red-fives":
                parts = [f"{say.tile(f'5{suit}r')} × {n}" for suit, n in value.items() if n]
            case "table":
                rows = (list(row.values()) for row in value)
                parts = [
                    f"{say('result.han', han)} {'-'.join(map(str, paid))}" for han, *paid in rows
                ]
        return " / ".join(parts) or say("rule-form.none")

    def wanted(self, control: Control) -> str:
        """What to type instead of a value that the control refuses."""
        limits = (f"{control.least or 0:,.0f}", f"{control.most or 0:,.0f}")
        if control.kind == "whole" and control.step > 1:
            return self._say("rule-problem.steps", *limits, control.step)
        if control.kind in ("whole", "decimal"):
            return self._say(f"rule-problem.{control.kind}", *limits)
        if control.kind in ("uma", "table", "any-of"):
            return self._say(f"rule-problem.{control.kind}")
        return self._say("rule-problem.other")
