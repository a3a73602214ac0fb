"""CSV that Japanese Excel opens, in which what people typed stays text."""

import csv
import io
from collections.abc import Iterable, Sequence

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def as_csv(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode("utf-8-sig")


def as_text(name: str) -> str:
    """Quote a name so that it stays text. A spreadsheet would run =1+1, and make 1-2 a date."""
    is_number = all(char.isdigit() or char in " -/:.,%eE" for char in name) and not name.isdigit()
    return f"'{name}" if name and (is_number or name.lstrip().startswith(_FORMULA_STARTS)) else name
