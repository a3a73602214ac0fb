"""What the dashboard asks of the service's nightly backups."""

from typing import Annotated, Literal, Protocol

from pydantic import BaseModel, Field

BackupProblem = Literal[
    "no-such-folder", "inside-data", "read-only", "disk-missing", "no-room", "failed"
]
BackupFolder = Annotated[str, Field(max_length=500)]
BackupCount = Annotated[int, Field(ge=1, le=365)]
BackupHour = Annotated[int, Field(ge=0, le=23)]


class BackupError(Exception):
    def __init__(self, problem: BackupProblem, detail: str = "") -> None:
        super().__init__(f"{problem} {detail}".strip())
        self.problem: BackupProblem = problem
        self.detail = detail


class BackupSettings(BaseModel):
    folder: BackupFolder | None = None  # None switches nightly backups off.
    keep: BackupCount = 7
    hour: BackupHour = 5  # On the PC's clock.


class Backup(BaseModel):
    """A backup that was written and then checked by opening it."""

    file: str
    at: float
    bytes: int
    same_disk: bool  # It is on the same disk as the shop's data, and would be lost with it.


class BackupStatus(BackupSettings):
    backups: list[Backup]  # Newest first.
    running: bool
    overdue: bool
    problem: BackupProblem | None  # Why the latest try failed.
    detail: str


class Backups(Protocol):
    def status(self) -> BackupStatus:
        """The status, from memory, so that a network share that hangs cannot hold up a page."""

    def disks(self) -> list[str]:
        """Where USB disks and network shares are mounted."""

    def change(self, settings: BackupSettings) -> None:
        """Raises BackupError for a folder that cannot be used."""

    def start_now(self) -> None: ...
