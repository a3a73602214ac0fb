"""Rule books as TOML files: the shipped ones, and a shop's own."""

import re
import tomllib
import unicodedata
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from referee.errors import CodedError
from referee.rules.rulebook import RuleBook
from referee.rules.settings import first_error
from referee.typed import plain_text

SHIPPED_BOOKS = {
    path.stem: path for path in sorted(Path(__file__).with_name("books").glob("*.toml"))
}
_MAX_BOOK_BYTES = 100_000
# tomllib's memory grows with the square of a dotted key's length. Our longest has five parts.
_MAX_DOTS_IN_A_LINE = 50
_DOT_IN_A_KEY = re.compile(r"""\.[ \t]*[\w"'-]""", re.ASCII)
_BEFORE_A_COMMENT = re.compile(r"^[^#＃\n]*＃?", re.MULTILINE)


class RuleBookError(CodedError):
    """A rule book cannot be used; the message says why."""


def shipped_name(typed: str) -> str | None:
    """The shipped rule book that this names, in any case or width."""
    name = plain_text(typed).strip().lower()
    return name if name in SHIPPED_BOOKS else None


def plain_toml(text: str) -> str:
    """The text with whatever was typed in full width made ASCII, except in its comments."""
    return _BEFORE_A_COMMENT.sub(lambda setting: plain_text(setting[0]), text)


def rule_book_text(name_or_path: str) -> str:
    """A shipped rule book by name, or a TOML file by path."""
    name = shipped_name(name_or_path)
    try:
        with (SHIPPED_BOOKS[name] if name else Path(name_or_path)).open(
            encoding="utf-8-sig"
        ) as file:
            text = file.read(_MAX_BOOK_BYTES + 1)
        _check_length(text)
        return plain_toml(text)
    except OSError as error:
        raise RuleBookError(
            f"{error.strerror}; give {', '.join(SHIPPED_BOOKS)} or a TOML file", "unknown-book"
        ) from error
    except UnicodeDecodeError as error:
        raise RuleBookError("not UTF-8 text; save it as UTF-8", "not-utf8") from error


def load_rule_book(name_or_path: str) -> RuleBook:
    return parse_rule_book(rule_book_text(name_or_path))


@lru_cache(16)
def parse_rule_book(text: str) -> RuleBook:
    _check_length(text)
    settings = _read_toml(plain_toml(text))
    try:
        if isinstance(changes := settings.get("three-players"), dict):
            del settings["three-players"]
            settings["three-players"] = _merged(settings, changes)
        return RuleBook.model_validate(settings)
    except ValidationError as error:
        first = first_error(error)
        raise RuleBookError(str(first), first.code, *first.values, field=first.field) from error


def _check_length(text: str) -> None:
    if len(text) > _MAX_BOOK_BYTES:
        most = _MAX_BOOK_BYTES // 1000
        raise RuleBookError(f"a rule book is at most {most} kB", "book-too-long", most)


def _read_toml(text: str) -> dict[str, Any]:
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        if len(_DOT_IN_A_KEY.findall(line)) > _MAX_DOTS_IN_A_LINE:
            message = f"line {number}: a key has too many dotted parts"
            raise RuleBookError(message, "bad-toml", number, line[:80])
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(error, lines) from error
    except (RecursionError, ValueError) as error:
        message = "a value is nested too deeply, or a number is too long"
        raise RuleBookError(message, "toml-too-deep") from error


def _syntax_error(error: tomllib.TOMLDecodeError, lines: list[str]) -> RuleBookError:
    """Quotes the line at fault, and names the character if it may be hard to see."""
    message = f"not valid TOML: {error}"
    if not (place := re.search(r"line (\d+), column (\d+)", str(error))):
        return RuleBookError(message, "toml-unfinished")  # tomllib says "at end of document".
    line, column = lines[int(place[1]) - 1], int(place[2])
    quoted, character = line.strip()[:80], line[column - 1 : column]
    message += f" in {quoted!r}"
    if not character.isascii():
        message += f", at the {unicodedata.name(character, 'odd character')}"
    return RuleBookError(message, "bad-toml", place[1], quoted)


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        both = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merged(base[key], value) if both else value
    return merged
