"""Recognises a game record's format and reads it, with a limit on its unpacked size."""

import gzip
import io
import re
import zlib
from itertools import chain

from referee.records.json_items import items_in_addresses, items_in_json
from referee.records.mjai_reader import read_mjai
from referee.records.mjlog_reader import read_mjlog
from referee.records.record import Record, RecordError
from referee.records.tenhou6_reader import read_tenhou6

MAX_RECORD_BYTES = 4_000_000  # A long game is 100 kB.
_GZIP = b"\x1f\x8b"
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
# A web address: bare, in quotes, or inside a browser's .url shortcut file.
_ADDRESS = re.compile(r"""(\[InternetShortcut\][^:]*|["']?)(https?://|tenhou\.net/)""")


def looks_like_record(head: bytes) -> bool:
    text = head.decode("utf-8-sig", "replace").lstrip()
    marked = head.startswith((_GZIP, *_UTF16_MARKS))
    return marked or text.startswith(("<", "{", "[")) or bool(_ADDRESS.match(text))


def read_record(data: bytes) -> Record:
    """Read a record in any of the formats, gzipped or not. Raises RecordError."""
    text = _text_of(data)
    if not text.strip():
        raise RecordError("the file is empty", "empty")
    if text.lstrip().startswith("<"):
        record = read_mjlog(text)
    else:
        items = items_in_addresses(text) if _ADDRESS.match(text.lstrip()) else items_in_json(text)
        if (first := next(items, None)) is None:
            raise RecordError("the record holds no hand", "empty-record")
        if not first.value.keys() & {"type", "log"}:
            raise RecordError("this JSON is neither MJAI nor tenhou.net/6")
        read = read_mjai if "type" in first.value else read_tenhou6
        record = read(chain([first], items))
    if not record.stated:
        raise RecordError("the record holds no hand", "empty-record")
    record.end_hand()
    return record


def _text_of(data: bytes) -> str:
    if data.startswith(_GZIP) and len(data) <= MAX_RECORD_BYTES:
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_RECORD_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise RecordError("the gzip data is broken or cut off") from error
    if len(data) > MAX_RECORD_BYTES:
        most = MAX_RECORD_BYTES // 10**6
        raise RecordError(f"a game record is at most {most} MB, unpacked", "long-record", most)
    try:
        return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise RecordError("not UTF-8 text; save it as UTF-8", "not-utf8") from error
