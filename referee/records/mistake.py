"""A mistake file: one hand, with all that is needed to judge it again somewhere else.

It is a zip of `mistake.json`, each part's observation log, and `video.mp4` if a manager added it.
"""

import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError

from referee.ledger.entries import Edit, StoredEvent
from referee.records.record import RecordError, first_fault
from referee.state.position import Position

_MAIN = "mistake.json"
_MOST_MISTAKE_BYTES = 8_000_000  # The limit for each file in the zip. The video is never read.


class Mistake(BaseModel):
    version: Literal[1] = 1
    tenkame: str  # The version that wrote it.
    words: str  # What staff say went wrong.
    rule_book: str
    start: Position
    hand: int
    # The camera's events, by hand id. There are several hands if staff split or joined them.
    told: Annotated[dict[int, list[StoredEvent]], Field(max_length=20)]
    corrections: Annotated[
        list[Annotated[Edit, Field(discriminator="kind")]], Field(max_length=2000)
    ]
    decisions: Annotated[list[StoredEvent], Field(max_length=2000)]  # Fouls entered, and rulings.
    shown: dict[str, Any]  # The hand as the dashboard showed it, in the JSON of `tenkame judge`.


def _log_name(hand: int) -> str:
    return f"observations-{hand}.json.gz"


def write_mistake(
    file: IO[bytes], mistake: Mistake, observations: Mapping[int, bytes], video: Path | None
) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_MAIN, mistake.model_dump_json(), zipfile.ZIP_DEFLATED)
        for hand, log in observations.items():
            archive.writestr(_log_name(hand), log)
        if video:
            archive.write(video, "video.mp4")


def read_mistake(path: Path) -> tuple[Mistake, dict[int, bytes]] | None:
    """The mistake and its observation logs by hand id, or None if the file is not a zip.

    Raises RecordError if it is a zip that cannot be read as a mistake file.
    """
    with path.open("rb") as file:
        if file.read(4) != b"PK\x03\x04":
            return None
        try:
            with zipfile.ZipFile(file) as archive:
                names = set(archive.namelist())
                if _MAIN not in names:
                    raise RecordError("a zip that is no mistake file; unpack it first")
                mistake = Mistake.model_validate_json(_member(archive, _MAIN))
                logs = (hand for hand in mistake.told if _log_name(hand) in names)
                return mistake, {hand: _member(archive, _log_name(hand)) for hand in logs}
        except ValidationError as error:
            newer = error.errors()[0]["loc"] == ("version",)
            cause = "it was written by a newer Tenkame" if newer else first_fault(error)
            raise RecordError(f"the mistake file cannot be read: {cause}") from error
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
            raise RecordError("the mistake file is damaged or cut off") from error


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    with archive.open(name) as member:
        data = member.read(_MOST_MISTAKE_BYTES + 1)
    if len(data) > _MOST_MISTAKE_BYTES:
        raise RecordError(f"{name} is over {_MOST_MISTAKE_BYTES // 1_000_000} MB")
    return data
