"""Rule books as TOML files: the shipped ones, and a shop's own."""

import tomllib
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from referee.rules.rulebook import RuleBook
from referee.rules.settings import first_problem

SHIPPED_BOOKS = {
    path.stem: path for path in sorted(Path(__file__).with_name("books").glob("*.toml"))
}
_MAX_BYTES = 100_000
_TOO_LONG = f"a rule book is at most {_MAX_BYTES // 1000} kB"


class RuleBookError(ValueError):
    """A rule book cannot be used; the message says why."""


def rule_book_text(name_or_path: str) -> str:
    """A shipped rule book by name, or a TOML file by path."""
    path = SHIPPED_BOOKS.get(name_or_path.lower(), Path(name_or_path))
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise RuleBookError(_TOO_LONG)
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise RuleBookError(
            f"{error.strerror}; give {', '.join(SHIPPED_BOOKS)} or a TOML file"
        ) from error
    except UnicodeDecodeError as error:
        raise RuleBookError("not UTF-8 text; save it as UTF-8") from error


def load_rule_book(name_or_path: str) -> RuleBook:
    return parse_rule_book(rule_book_text(name_or_path))


@lru_cache(16)
def parse_rule_book(text: str) -> RuleBook:
    if len(text) > _MAX_BYTES:
        raise RuleBookError(_TOO_LONG)
    try:
        settings = tomllib.loads(text)
        if isinstance(changes := settings.get("three-players"), dict):
            del settings["three-players"]
            settings["three-players"] = _merged(settings, changes)
        return RuleBook.model_validate(settings)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise RuleBookError(f"not valid TOML: {error}") from error
    except ValidationError as error:
        raise RuleBookError(first_problem(error)) from error


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        both = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merged(base[key], value) if both else value
    return merged
