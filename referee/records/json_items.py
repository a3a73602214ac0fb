"""The JSON objects in a file, however it holds them: one a line, indented, in arrays or in URLs."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

from referee.records.record import RecordError

_DECODER = json.JSONDecoder()
# Between values, skip commas and byte order marks too: lines copied from an array end in a comma,
# and files joined with `cat` each begin with a mark.
_NEXT_VALUE = re.compile(r"[^\s,\ufeff]")
_VIEWER_DATA = re.compile(r"[#&?]json=(.*)")


class Item(NamedTuple):
    where: str  # For messages, like "line 3".
    value: dict[str, Any]


def items_in_json(text: str) -> Iterator[Item]:
    line, counted_to, end = 1, 0, 0
    while found := _NEXT_VALUE.search(text, end):
        line += text.count("\n", counted_to, found.start())
        counted_to = found.start()
        value, end = _decoded(text, found.start(), line)
        yield from _objects(value, f"line {line}")


def items_in_addresses(text: str) -> Iterator[Item]:
    """Tenhou's viewer takes a record in its address, after `#json=`. A file may list several."""
    found = False
    for line, row in enumerate(text.split("\n"), 1):
        if data := _VIEWER_DATA.search(row):
            found = True
            yield from _objects(_decoded(unquote(data[1]), 0, line)[0], f"line {line}")
    if not found:
        raise RecordError("this web address holds no game; download the record and give that file")


def _decoded(text: str, start: int, line: int) -> tuple[Any, int]:
    """The JSON value that begins at `start`, and its end. `line` is its line, for messages."""
    try:
        return _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        line += text.count("\n", start, error.pos)
        if not (rest := text[error.pos : error.pos + 20].split("\n")[0]):
            raise RecordError(f"line {line}: the JSON is cut off") from error
        raise RecordError(f"line {line}: not valid JSON at {rest!r}: {error.msg}") from error
    except (RecursionError, ValueError) as error:
        cause = "the JSON is nested too deeply, or a number is too long"
        raise RecordError(f"line {line}: {cause}") from error


def _objects(value: Any, where: str) -> Iterator[Item]:
    if isinstance(value, dict):
        yield Item(where, value)
    elif isinstance(value, list) and all(isinstance(each, dict) for each in value):
        yield from (Item(f"{where}, item {n}", each) for n, each in enumerate(value, 1))
    else:
        raise RecordError(f"{where}: a game record holds JSON objects, and this is not one")
