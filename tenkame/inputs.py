"""Arguments that several jobs share, checked and loaded."""

from os import PathLike, fsencode
from pathlib import Path
from typing import TypeAlias

from hardware import InputError
from models import TileReader
from referee import RuleBook, RuleBookError, load_rule_book
from referee.typed import parse_number

AnyPath: TypeAlias = str | PathLike[str]

MOST_HONBA = 99


def display_name(path: AnyPath) -> str:
    """A file's name as text that can be printed and stored.

    A name from a Windows zip file may be Shift_JIS bytes, which become escapes like `\\x93`.
    """
    return fsencode(path).decode("utf-8", "backslashreplace")


def rule_book(rules: AnyPath) -> RuleBook:
    try:
        return load_rule_book(str(rules))
    except RuleBookError as error:
        raise InputError(display_name(rules), str(error)) from error


def whole_number(option: str, typed: int | str, least: int, most: int) -> int:
    try:
        number = parse_number(typed)
    except ValueError as error:
        raise InputError(option, str(error)) from error
    if not least <= number <= most:
        raise InputError(option, f"give a number from {least:,} to {most:,}")
    return number


def tile_reader(weights: AnyPath | None) -> TileReader:
    try:
        return TileReader(None if weights is None else Path(weights))
    except ValueError as error:
        raise InputError(weights, str(error)) from error


def other_file(output: AnyPath, source: AnyPath) -> Path:
    """The path to write to. Raises InputError if it is the input file itself."""
    if Path(output).exists() and Path(output).samefile(source):
        raise InputError(output, "this is the input, and it is not written over")
    return Path(output)
