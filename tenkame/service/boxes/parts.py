"""Sends long messages in parts, since Mosquitto refuses a packet of over 2,000,000 bytes."""

import time
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Annotated, Literal

from pydantic import BaseModel, Field

Channel = Literal["kept", "live"]
MOST_BYTES = 100_000_000  # Of a whole message.
# At most 800 kB, and quick enough to send that status messages are not held up.
_PART_CHARACTERS = 200_000
_MOST_PARTS = MOST_BYTES // _PART_CHARACTERS
_MOST_UNFINISHED = 8  # For each box.
_UNFINISHED_KEPT_S = 120.0


class Part(BaseModel):
    version: Literal[1] = 1
    kind: Literal["part"] = "part"
    channel: Channel  # Where the whole message would have been published.
    sha256: str  # Of the whole message.
    index: Annotated[int, Field(ge=0)]
    count: Annotated[int, Field(ge=2, le=_MOST_PARTS)]
    text: Annotated[str, Field(max_length=_PART_CHARACTERS)]


def digest(message: bytes) -> str:
    return sha256(message).hexdigest()


def packets(channel: Channel, message: bytes) -> list[tuple[str, bytes]]:
    """What to publish, each with its topic's last level. Raises ValueError if it is too long."""
    if len(message) > MOST_BYTES:
        raise ValueError("it is too long")
    text = message.decode()
    pieces = [text[at : at + _PART_CHARACTERS] for at in range(0, len(text), _PART_CHARACTERS)]
    if len(pieces) < 2:
        return [(channel, message)]
    whole = digest(message)
    parts = (
        Part(channel=channel, sha256=whole, index=index, count=len(pieces), text=piece)
        for index, piece in enumerate(pieces)
    )
    return [("part", part.model_dump_json().encode()) for part in parts]


@dataclass
class _Unfinished:
    pieces: dict[int, bytes] = field(default_factory=dict)
    heard_at: float = 0.0


class Joiner:
    """Parts may come twice or in any order. If one is lost, the sender sends them all again."""

    def __init__(self) -> None:
        self._unfinished: dict[tuple[str, str], _Unfinished] = {}  # By box and digest.

    def add(self, box: str, payload: bytes) -> tuple[Channel, bytes] | None:
        """The whole message, if this was its last missing part. Raises ValueError for a bad one."""
        part = Part.model_validate_json(payload)
        if part.index >= part.count:
            raise ValueError("a part's index is past its count")
        key = box, part.sha256
        message = self._unfinished.pop(key, _Unfinished())
        message.pieces[part.index], message.heard_at = part.text.encode(), time.monotonic()
        if len(message.pieces) < part.count:
            self._unfinished[key] = message
            self._forget_some(box)
            return None
        whole = b"".join(piece for _, piece in sorted(message.pieces.items()))
        if digest(whole) != part.sha256:
            raise ValueError("its parts do not make the message that they name")
        return part.channel, whole

    def _forget_some(self, box: str) -> None:
        """Drop abandoned messages, and this box's oldest ones while it is over its limits."""
        for key, message in list(self._unfinished.items()):
            if time.monotonic() > message.heard_at + _UNFINISHED_KEPT_S:
                del self._unfinished[key]
        own = [key for key in self._unfinished if key[0] == box]
        size = {key: sum(map(len, self._unfinished[key].pieces.values())) for key in own}
        for key in own:
            if len(size) <= _MOST_UNFINISHED and sum(size.values()) <= 2 * MOST_BYTES:
                break
            del self._unfinished[key], size[key]
