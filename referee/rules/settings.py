"""What settings files share: keys with hyphens, and errors that name the nearest right word."""

import re
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator


def unknown(what: str, word: object, known: Any) -> str:
    word = word[:60] if isinstance(word, str) else word
    nearest = get_close_matches(str(word).lower(), list(known), 1, 0)
    return f"unknown {what} {word!r}" + (f"; the nearest is {nearest[0]!r}" if nearest else "")


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, alias_generator=lambda name: name.replace("_", "-"))

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        keys = [name.replace("_", "-") for name in cls.model_fields]
        for key in given if isinstance(given, dict) else ():
            if key not in keys:
                raise ValueError(unknown("key", key, keys))
        return given


def first_problem(error: ValidationError) -> str:
    """The key and what is wrong with it, for a settings file."""
    problems = error.errors()

    def key_of(location: tuple[int | str, ...]) -> str:
        return ".".join(str(part) for part in location if not str(part).startswith("literal["))

    first, key = problems[0], key_of(problems[0]["loc"])
    message = first["msg"].removeprefix("Value error, ")
    if first["type"] == "literal_error":
        expected = " ".join(problem["msg"] for problem in problems if key_of(problem["loc"]) == key)
        if choices := re.findall(r"'([^']+)'", expected):
            message = f"{unknown('value', first['input'], choices)} (of {', '.join(choices)})"
    return f"{key}: {message}" if key else message
