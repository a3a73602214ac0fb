"""The table's signals as a file: one JSON object a line."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from hardware._errors import InputError
from referee import Signal, SignalKind, When

_MAX_BYTES = 10_000_000


class _Line(BaseModel):
    t: Annotated[float, Field(allow_inf_nan=False)]
    type: Annotated[SignalKind, BeforeValidator(lambda text: str(text).strip().lower())]


def read_table_log(path: Path) -> list[Signal]:
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(path, f"a table log is at most {_MAX_BYTES // 10**6} MB")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(path, error.strerror) from error
    except UnicodeDecodeError as error:
        raise InputError(path, "not UTF-8 text; save it as UTF-8") from error
    signals = []
    for number, row in enumerate(text.split("\n"), 1):
        if not row.strip():
            continue
        try:
            line = _Line.model_validate_json(row.strip())
        except ValidationError as error:
            first = error.errors()[0]
            where = "".join(f"{part}: " for part in first["loc"])
            raise InputError(path, f"line {number}: {where}{first['msg']}") from error
        signals.append(Signal(when=When.at(line.t), kind=line.type))
    return signals


def write_table_log(path: Path, signals: Iterable[Signal]) -> None:
    lines = (json.dumps({"t": round(signal.when.t, 2), "type": signal.kind}) for signal in signals)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
