"""What the dashboard needs from the running service, which knows the cameras and the config."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal, Protocol

from pydantic import BaseModel, ConfigDict, Field

from dashboard.archive.types import Rules, Standing, StoredHand, StoredIncident
from referee import SignalKind

Name = Annotated[str, Field(max_length=40)]
BOOK_NAME = re.compile(r"\w[\w ()（）・-]{0,39}")  # It is also the name of its file.
Corners = Annotated[
    list[tuple[Annotated[float, Field(ge=-1e4, le=1e4)], Annotated[float, Field(ge=-1e4, le=1e4)]]],
    Field(min_length=4, max_length=4),
]
# The first line has faults in the picture. The second has reasons for getting no picture.
BlindCause = Literal[
    "no-table", "too-small", "dark", "covered", "frozen", "moved", "mirrored", "corners",
    "starting", "no-signal", "too-slow", "worker-down", "box-silent",
]  # fmt: skip
PLAN_HALF_MM = 370  # Clips and live pictures show the mat from above, this far from its middle.


class TableStatus(BaseModel):
    id: str
    name: str
    chairs: list[str]  # For seats 0 to 3; empty for a chair with no name.
    box: str | None  # The other PC that watches it.
    state: Literal["watching", "blind", "off"]
    cause: BlindCause | None = None
    problem: str | None = None  # The camera's or the worker's trouble, in English.
    link: Literal["none", "connected", "lost"] = "none"
    recording: bool = False
    t: float  # Now, on the table's clock.
    fps: float | None = None
    size: tuple[int, int] | None = None
    tile_px: float | None = None
    corners: Corners | None = None  # Where the mat is now, in the camera's pixels.
    signals: list[tuple[float, SignalKind]] = []  # The link's latest, with their `t`.


class TableSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: Annotated[str, Field(min_length=1, max_length=40)]
    # The password is shown as ***. Saving the address unchanged keeps the stored password.
    camera: Annotated[str, Field(min_length=1, max_length=500)]
    rules: Name = "yonma"
    watching: bool = True
    corners: Corners | None = None  # None: found automatically.
    chairs: Annotated[list[Name], Field(min_length=4, max_length=4)] = ["", "", "", ""]
    link_port: Annotated[str, Field(max_length=300)] | None = None
    link_protocol: Literal["modbus", "lines"] = "modbus"


class ShopSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: Annotated[str, Field(max_length=80)] = ""
    silent: bool = False  # A trial: incidents are listed, and none alerts.
    muted: Annotated[list[Name], Field(max_length=100)] = []  # Fouls kept out of sight.
    footage_days: Annotated[int, Field(ge=1, le=3650)] = 7
    clip_days: Annotated[int, Field(ge=1, le=3650)] = 30
    record_days: Annotated[int, Field(ge=1, le=3650)] = 365  # Names, games and incidents.


class Check(BaseModel):
    """One line of `tenkame doctor`."""

    subject: Literal["camera", "frame-rate", "tile-size", "link", "disk"]
    verdict: Literal["good", "poor", "bad"]
    en: str  # What was found, and what to change.
    ja: str


class Shop(Protocol):
    """Any thread may call these. Those that take a table raise NotFound for an unknown one."""

    def tables(self) -> list[TableStatus]: ...

    def picture(self, table: str, *, whole: bool = False) -> bytes | None:
        """A masked JPEG of the mat from above, or of the `whole` view; None if none is fresh."""

    def checks(self, table: str) -> list[Check]: ...

    def settings(self) -> ShopSettings: ...

    def change_settings(self, settings: ShopSettings) -> None: ...

    def table_settings(self, table: str) -> TableSettings: ...

    def table_rules(self, table: str) -> Rules:
        """The book in force, also at a box's table, which has no settings here."""

    def set_up_table(self, table: str | None, settings: TableSettings) -> str:
        """Change a table, or with None add one; return its id."""

    def remove_table(self, table: str) -> None: ...

    def cameras(self) -> list[tuple[str, str]]:
        """What is plugged in: the value for `camera`, and a description."""

    def ports(self) -> list[tuple[str, str]]: ...

    def rule_books(self) -> list[str]:
        """The shipped ones, then the shop's own."""

    def rules(self, name: str) -> Rules: ...

    def save_rule_book(self, name: str, text: str) -> None:
        """Add or change one of the shop's own. Tables that use it do so from their next hand."""

    def rename_rule_book(self, name: str, new_name: str) -> None:
        """Rename a book. Its earlier versions and the tables that use it follow."""

    def remove_rule_book(self, name: str) -> None:
        """Raises ShopError while a table uses it."""

    def rule_book_versions(self, name: str) -> dict[int, str]:
        """Its earlier texts, newest first, by the Unix millisecond at which each was replaced."""

    def hurry_clip(self, incident: int) -> None:
        """Cut an incident's clip at once, because someone is waiting for it."""

    def early_key_frame(self, incident: StoredIncident, frame: int) -> bytes | None:
        """One of the first two key frames, masked, while the clip is still to be cut.

        It waits a few seconds for the JPEG.
        """

    def hand_video(self, hand: StoredHand) -> tuple[Path, float] | None:
        """An MP4 of a hand that is over, not masked, and the `t` of its first frame.

        Raises ShopError for as long as it might show a hand at another table.
        """

    def mat_video(self, hand: StoredHand) -> Path | None:
        """An MP4 of the mat alone, for a hand that is over. Making it takes minutes."""

    def erase_footage(self, table: str, footage: str, start: float, end: float) -> None:
        """Delete what is recorded between these times on the table's clock, also on its box."""

    def import_file(
        self,
        path: Path,
        name: str,
        rules: str | None,
        start: Standing | None,
        progress: Callable[[float | None], object],
    ) -> list[int]:
        """Judge and store a video or a game record; return its games. A video takes minutes.

        With no `rules`, the file suggests them. `start` is for a video's first hand. `progress` is
        told the share done, if that is known; if it raises, nothing is stored.
        """

    def delete_footage(self, folders: list[str], hands: list[int]) -> None:
        """Delete an upload's recordings, and the videos that were made of its hands."""

    def tile_layouts(self) -> dict[str, list[list[str]]]:
        """The orders in which a set can be laid out for `learn_tiles`, as rows of tiles."""

    def learn_tiles(self, table: str, photo: bytes, layout: str) -> None: ...

    def metrics(self) -> bytes:
        """In Prometheus's text format."""
