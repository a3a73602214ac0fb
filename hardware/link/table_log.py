"""The table's signals as a file: one JSON object a line."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from hardware.errors import InputError
from hardware.text import read_text
from referee import OPENS_WITHIN_S, Signal, SignalKind, When, first_problem
from referee.typed import plain_text

_MAX_TABLE_LOG_BYTES = 10_000_000
_EXAMPLE = '{"t": 41.2, "type": "centre-button"}'


class _Line(BaseModel):
    t: Annotated[float, Field(allow_inf_nan=False)]
    type: Annotated[SignalKind, BeforeValidator(lambda text: str(text).strip().lower())]
    confidence: Annotated[float, Field(ge=0, le=1)] = 1.0


def read_table_log(path: Path) -> list[Signal]:
    text = read_text(path, _MAX_TABLE_LOG_BYTES, "a table log")
    signals = []
    for number, row in enumerate(text.split("\n"), 1):
        # Logs joined with `cat` keep each one's byte order mark.
        if not (row := plain_text(row).lstrip("\ufeff").strip()):
            continue
        try:
            line = _Line.model_validate_json(row)
        except ValidationError as error:
            is_json = error.errors()[0]["type"] not in ("json_invalid", "model_type")
            problem = first_problem(error) if is_json else f"not one JSON object like {_EXAMPLE}"
            raise InputError(path, f"line {number}: {problem}") from error
        signals.append(Signal(when=When.at(line.t), kind=line.type, confidence=line.confidence))
    return signals


def signals_until(signals: list[Signal], end: float) -> list[Signal]:
    """The signals up to the video's `end`. Later ones cannot be judged, as the play was not seen.

    The centre's opening is kept if it follows a press that came just before the end.
    """
    covered = [signal for signal in signals if signal.when.t <= end]
    presses = [signal.when.t for signal in covered if signal.kind == "centre-button"]
    opens_by = max(presses, default=end - OPENS_WITHIN_S) + OPENS_WITHIN_S
    return covered + [s for s in signals if s.kind == "centre-open" and end < s.when.t <= opens_by]


def table_log_line(signal: Signal) -> str:
    doubt = {"confidence": signal.confidence} if signal.confidence < 1 else {}
    return json.dumps({"t": round(signal.when.t, 2), "type": signal.kind, **doubt})


def write_table_log(path: Path, signals: Iterable[Signal]) -> None:
    path.write_text("".join(f"{table_log_line(signal)}\n" for signal in signals), encoding="utf-8")
