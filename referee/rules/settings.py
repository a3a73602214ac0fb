"""What settings files share: keys with hyphens, and errors that name the nearest right word."""

import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from referee.errors import CodedError


def _nearest(word: object, known: Iterable[str]) -> str | None:
    return next(iter(get_close_matches(str(word)[:60].lower(), list(known), 1, 0)), None)


def unknown(what: str, word: object, known: Iterable[str]) -> str:
    """A message like "unknown key 'dobule-ron'; the nearest is 'double-ron'"."""
    word, nearest = word[:60] if isinstance(word, str) else word, _nearest(word, known)
    return f"unknown {what} {word!r}" + (f"; the nearest is {nearest!r}" if nearest else "")


def unknown_key(key: str, known: Collection[str], within: str = "") -> CodedError:
    """`within` is the dotted path to the key's table, where pydantic will not add that itself."""
    message = f"{within}: " if within else ""
    message += unknown("key", key, known)
    return CodedError(message, "unknown-key", key[:60], _nearest(key, known))


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, alias_generator=lambda name: name.replace("_", "-"))

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        keys = [name.replace("_", "-") for name in cls.model_fields]
        for key in given if isinstance(given, dict) else ():
            if key not in keys:
                raise unknown_key(key, keys)
        return given


def first_problem(error: ValidationError) -> str:
    """The key and what is wrong with it, for a settings file."""
    return str(first_error(error))


def first_error(error: ValidationError) -> CodedError:
    """pydantic's first complaint about a settings file. Its `field` is the dotted key."""
    problems = error.errors()

    def key_of(location: tuple[int | str, ...]) -> str:
        return ".".join(str(part) for part in location if not str(part).startswith("literal["))

    first, key = problems[0], key_of(problems[0]["loc"])
    prefix = f"{key}: " if key else ""
    message = prefix + first["msg"].removeprefix("Value error, ")
    if isinstance(raised := first.get("ctx", {}).get("error"), CodedError):
        return CodedError(message, raised.code, *raised.values, field=key or raised.field)
    if first["type"] == "missing":
        return CodedError(message, "missing-key", key, field=key)
    if first["type"] == "literal_error":
        expected = " ".join(problem["msg"] for problem in problems if key_of(problem["loc"]) == key)
        if choices := re.findall(r"'([^']+)'", expected):
            given, listed = first["input"], ", ".join(choices)
            message = f"{prefix}{unknown('value', given, choices)} (of {listed})"
            return CodedError(message, "unknown-value", key, str(given)[:60], listed, field=key)
    return CodedError(message, "bad-value", key, field=key)
