"""Arguments that several jobs share, checked and loaded."""

from os import PathLike
from pathlib import Path
from typing import TypeAlias

from hardware import InputError
from models import TileReader
from referee import RuleBook, RuleBookError, load_rule_book

AnyPath: TypeAlias = str | PathLike[str]


def rule_book(rules: AnyPath) -> RuleBook:
    try:
        return load_rule_book(str(rules))
    except RuleBookError as error:
        raise InputError(rules, str(error)) from error


def tile_reader(weights: AnyPath | None) -> TileReader:
    try:
        return TileReader(None if weights is None else Path(weights))
    except ValueError as error:
        raise InputError(weights, str(error)) from error


def other_file(output: AnyPath, source: AnyPath) -> Path:
    if Path(output).exists() and Path(output).samefile(source):
        raise InputError(output, "this is the input, and it is not written over")
    return Path(output)
