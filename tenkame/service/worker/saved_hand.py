"""The hand under way, kept on disk so that the next worker can go on with it.

It lies with the table's footage, and is as secret as the hand.
"""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from referee import SignalKind
from tenkame.service.worker.messages import Play

_FILE, _PART = "hand.json", "hand.part"
KEPT_S = 1800.0  # Well under the hour after which the archive closes an abandoned hand.
_MOST_STARTS = 5


class SavedHand(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    version: Literal[1] = 1
    t: float  # The table's clock when it was saved.
    key: str
    revision: int
    observations: bytes | None  # None between hands.
    signals: list[tuple[float, SignalKind, float]]  # Each with its confidence.
    unlinked: list[tuple[float, float]]
    last_finished: Play | None  # The service may have died before storing it.
    file: tuple[str, float] | None = None  # A video file that is the camera, and how far it got.
    starts: int = 0  # How many workers resumed this hand and died soon after.


def save_hand(folder: Path, saved: SavedHand) -> None:
    """Save the hand if the disk allows. A failure only prevents resuming it after a restart."""
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _PART).touch(0o600)
        (folder / _PART).write_text(saved.model_dump_json(), encoding="utf-8")
        (folder / _PART).replace(folder / _FILE)


def take_up_hand(folder: Path, now: float) -> SavedHand | None:
    """The hand that the last worker saved, unless it is old or has crashed several workers."""
    try:
        saved = SavedHand.model_validate_json((folder / _FILE).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError):
        print("the saved hand could not be read, so a new one begins", file=sys.stderr)
        return None
    if not now - KEPT_S < saved.t <= now or saved.starts >= _MOST_STARTS:
        return None
    saved.starts += 1
    save_hand(folder, saved)
    return saved
