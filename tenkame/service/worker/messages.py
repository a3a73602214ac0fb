"""The JSON messages that workers send to the service, and that boxes and the dashboard exchange."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, TypeAdapter

from hardware import LinkSettings, Source
from referee import SignalKind

_Points = list[tuple[float, float]]


class Job(BaseModel):
    """A worker's orders.

    They are sent on stdin, as a command line would expose the camera's password.
    """

    table: str
    source: Source
    corners: _Points | None
    corners_size: tuple[int, int] | None
    link: LinkSettings | None
    table_log: str | None
    weights: str | None
    rules: str | None = None  # The text of the table's rule book.
    footage: str
    least_free: float
    plan_half_mm: float  # How much of the table its pictures show.
    clock_origin: float  # `time.monotonic()` when the table's clock stood at zero.


class _Message(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    version: Literal[1] = 1
    table: str


class Status(_Message):
    """Sent twice a second, so silence is a fault."""

    kind: Literal["status"] = "status"
    t: float
    name: str = ""  # These three are added by the service.
    chairs: list[str] = ["", "", "", ""]
    off: bool = False
    cause: str | None = None  # Why it is blind.
    problem: str | None = None
    link: Literal["none", "connected", "lost"] = "none"
    link_problem: str | None = None
    recording: bool = False
    fps: float | None = None
    size: tuple[int, int] | None = None
    tile_px: float | None = None
    corners: _Points | None = None
    unpinned: bool = False  # The pinned corners are for a picture of another size.
    signals: list[tuple[float, SignalKind]] = []
    frames: int = 0  # These three count from the worker's start.
    dropped: int = 0  # Frames that the PC was too slow for.
    damaged: int = 0  # Frames that came broken.
    lag: float = 0.0
    date: FiniteFloat | None = None  # A box's own date and time when it sent this.


class Picture(_Message):
    """A live picture, which is masked before it leaves the worker."""

    kind: Literal["picture"] = "picture"
    whole: bool
    jpeg: bytes


class Sight(_Message):
    """A spell of seeing the mat at `corners`, or of blindness. It is sent again as it grows."""

    kind: Literal["sight"] = "sight"
    start: float
    end: float
    at: float  # The date at its start.
    cause: str | None = None
    corners: _Points | None = None


class Play(_Message):
    """Everything seen of one hand so far. It replaces any lower revision with the same key."""

    kind: Literal["play"] = "play"
    key: str
    revision: int
    finished: bool
    date: float  # The date at which the table's clock stood at zero.
    events: Annotated[list[dict[str, Any]], Field(min_length=1, max_length=5000)]
    rules: tuple[str, str] | None = None  # The book's name and text, added by the service.
    observations: bytes | None = None  # What the camera saw, from which the events were decoded.


class Ruled(_Message):
    """From the dashboard to a box: an incident that staff entered or decided on."""

    kind: Literal["ruled"] = "ruled"
    incident: dict[str, Any]


class Erase(_Message):
    """From the dashboard to a box: erase the footage, clips and names between these times."""

    kind: Literal["erase"] = "erase"
    start: FiniteFloat
    end: FiniteFloat


class ClipWanted(_Message):
    kind: Literal["clip-wanted"] = "clip-wanted"
    incident: int
    start: float
    end: Annotated[float, Field(allow_inf_nan=False)]
    moments: Annotated[list[float], Field(max_length=20)]
    hurry: bool = False  # Someone has opened the incident.
    open_until: FiniteFloat | None = None  # The end of its hand, once that is over.
    has_masked: bool = False  # The dashboard already has the masked clip.


class Clip(_Message):
    """A box's answer. It has no files if there is no footage."""

    kind: Literal["clip"] = "clip"
    wanted: ClipWanted
    is_open: bool = False  # It has no mask until `wanted.open_until`.
    video: bytes | None = None
    key_frames: list[bytes] = []


class Cut(BaseModel):
    """The orders for one clip, to the process that cuts it."""

    footage: Path
    spells: list[Sight]
    start: float
    end: float
    moments: list[float]
    open_until: float | None  # Frames up to then need no mask; None masks them all.
    plan_half_mm: float
    folder: Path
    key_frames_only: bool = False
    urgent: bool = False  # Use several threads and the fastest encoding, as someone is waiting.


Message = Status | Picture | Sight | Play | Ruled | Erase | ClipWanted | Clip
MESSAGE: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="kind")])
