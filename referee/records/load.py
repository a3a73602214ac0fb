"""Tells the formats apart, within limits that a hostile file cannot get round."""

import gzip
import io
import zlib

from referee.records.mjai import read_mjai
from referee.records.mjlog import read_mjlog
from referee.records.record import Record, RecordError
from referee.records.tenhou6 import read_tenhou6

MAX_RECORD_BYTES = 4_000_000  # A long game is 100 kB.
_GZIP = b"\x1f\x8b"
_TEXT_MARKS = (b"\xff\xfe", b"\xfe\xff")


def looks_like_record(head: bytes) -> bool:
    text = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    return head.startswith((_GZIP, *_TEXT_MARKS)) or text[:1] in (b"<", b"{", b"[")


def read_record(data: bytes) -> Record:
    """Raises RecordError."""
    if data.startswith(_GZIP) and len(data) <= MAX_RECORD_BYTES:
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_RECORD_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise RecordError("the gzip data is broken or cut off") from error
    if len(data) > MAX_RECORD_BYTES:
        raise RecordError(f"a game record is at most {MAX_RECORD_BYTES // 10**6} MB, unpacked")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise RecordError("not UTF-8 text; save it as UTF-8") from error
    if text.lstrip().startswith("<"):
        record = read_mjlog(text)
    elif '"log"' in text and '"start_kyoku"' not in text:
        record = read_tenhou6(text)
    else:
        record = read_mjai(text)
    if not record.stated:
        raise RecordError("the record holds no hand" if text.strip() else "the file is empty")
    record.end_hand()
    return record
