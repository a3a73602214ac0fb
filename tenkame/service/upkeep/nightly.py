"""Backs the shop up each day, checks that the backup opens, and deletes the oldest."""

import logging
import math
import os
import secrets
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Literal

import psutil
from pydantic import BaseModel

from dashboard import ARCHIVE_FILE, Archive
from dashboard.backups import Backup, BackupError, BackupSettings, BackupStatus
from hardware import InputError
from tenkame.inputs import display_name
from tenkame.service.config import Config
from tenkame.service.data_folder import DataFolder
from tenkame.service.durable import write_whole
from tenkame.service.upkeep.backup import back_up, files_to_save
from tenkame.service.upkeep.chores import Chore
from tenkame.service.upkeep.restore import check_opens

_log = logging.getLogger(__name__)
_CHECK_DUE_EVERY_S, _RETRY_BACKUP_S = 60.0, 900.0
_OLD_S = 2 * 24 * 3600
_MOST_LISTED = 1000
_MOUNTED_UNDER = ("/media/", "/mnt/", "/run/media/")


class _Made(BaseModel):
    """`backups.json`. Only files on this list are ever deleted, so a folder can be shared."""

    version: Literal[1] = 1
    backups: list[Backup] = []  # Newest first, whatever was done to the PC's date.


class _Stopping(Exception):
    pass


class NightlyBackups:
    """See `dashboard.backups.Backups`."""

    def __init__(
        self,
        data: DataFolder,
        archive: Archive,
        config: Callable[[], Config],
        change_config: Callable[[Callable[[Any], object]], None],
    ) -> None:
        self._data, self._config, self._change_config = data, config, change_config
        self._archive = archive
        self._list = data.path / "backups.json"
        self._made: list[Backup] = []
        try:
            self._made = _Made.model_validate_json(self._list.read_bytes()).backups
        except FileNotFoundError:
            pass
        except ValueError:
            _log.error("%s is damaged; older backups must be deleted by hand", self._list)
        self._asked = self._running = self._stopping = False
        self._failure: BackupError | None = None
        self._retry_at = -math.inf
        self._chore = Chore(self._back_up_if_due, _CHECK_DUE_EVERY_S, humble=True)

    def start(self) -> None:
        self._chore.start()

    def stop(self) -> None:
        self._stopping = True
        self._chore.stop()

    def status(self) -> BackupStatus:
        settings, failure = self._config().backup, self._failure
        made = self._made_in(Path(settings.folder)) if settings.folder else []
        return BackupStatus(
            **settings.model_dump(),
            backups=made,
            running=self._asked or self._running,
            overdue=bool(made) and abs(time.time() - made[0].at) > _OLD_S,
            problem=failure.problem if failure and settings.folder else None,
            detail=failure.detail if failure and settings.folder else "",
        )

    def disks(self) -> list[str]:
        points = (display_name(disk.mountpoint) for disk in psutil.disk_partitions(all=True))
        return sorted({point for point in points if point.startswith(_MOUNTED_UNDER)})

    def change(self, settings: BackupSettings) -> None:
        before, folder = self._config().backup, (settings.folder or "").strip() or None
        if folder and folder != before.folder:
            self._check_folder(Path(folder))

        def edit(config: Any) -> None:
            section = config.setdefault("backup", {})
            for key, value in (settings.model_dump() | {"folder": folder}).items():
                if value is None:
                    section.pop(key, None)
                elif value != getattr(before, key):
                    section[key] = value

        try:
            self._change_config(edit)
        except InputError as error:
            raise BackupError("failed", str(error)) from error
        if folder != before.folder:
            self._failure = None
            if folder:
                self.start_now()

    def start_now(self) -> None:
        self._asked = True
        self._chore.wake()

    def _made_in(self, folder: Path) -> list[Backup]:
        return [backup for backup in self._made if Path(backup.file).parent == folder]

    def _is_due(self, folder: Path, hour: int) -> bool:
        """Whether a backup is due.

        A PC that was off at that hour catches up when it is switched on.
        """
        made, now = self._made_in(folder), datetime.fromtimestamp(time.time())
        due = now.replace(hour=hour, minute=0, second=0, microsecond=0)
        if due > now:
            due -= timedelta(days=1)
        is_done = bool(made) and due.timestamp() <= made[0].at <= time.time()
        return not is_done and time.monotonic() > self._retry_at

    def _back_up_if_due(self) -> None:
        settings = self._config().backup
        if not settings.folder:
            self._asked = False
            return
        folder = Path(settings.folder)
        if not (self._asked or self._is_due(folder, settings.hour)):
            return
        self._running, self._asked = True, False
        try:
            self._back_up(folder, settings.keep)
            self._failure = None
        except (BackupError, InputError, OSError) as error:
            _log.error("the backup to %s failed: %s", folder, error)
            unexplained = BackupError("failed", display_name(str(error)))
            self._failure = error if isinstance(error, BackupError) else unexplained
            self._retry_at = time.monotonic() + _RETRY_BACKUP_S
        except _Stopping:
            pass
        finally:
            self._running = False
        with self._archive.database.writing():
            pass  # An empty write tells open pages to draw themselves again.

    def _back_up(self, folder: Path, keep: int) -> None:
        self._check_folder(folder)
        same_disk = folder.stat().st_dev == self._data.path.stat().st_dev
        # An empty mount point is a folder on the PC's own disk.
        if same_disk and any(not backup.same_disk for backup in self._made_in(folder)):
            raise BackupError("disk-missing")
        self._make_room(folder, same_disk)
        at = time.time()
        name = f"tenkame-{datetime.fromtimestamp(at):%Y%m%d-%H%M}-{secrets.token_hex(3)}.zip"
        path = folder / name
        back_up(self._data, path, footage=False, between_files=self._go_on)
        try:
            check_opens(path, self._data.scratch)
        except (InputError, OSError):
            path.unlink()
            raise
        made = Backup(file=str(path), at=at, bytes=path.stat().st_size, same_disk=same_disk)
        self._save([made, *self._made])
        for old in self._present_in(folder)[keep:]:
            self._delete(old)
        _log.info("backed up to %s", path)

    def _go_on(self) -> None:
        if self._stopping:
            raise _Stopping

    def _check_folder(self, folder: Path) -> None:
        if not (folder.is_absolute() and os.path.isdir(folder)):  # noqa: PTH112 (It never raises.)
            raise BackupError("no-such-folder")
        if folder.resolve().is_relative_to(self._data.path.resolve()):
            raise BackupError("inside-data")
        if not os.access(folder, os.W_OK):
            raise BackupError("read-only")

    def _make_room(self, folder: Path, same_disk: bool) -> None:
        """Delete older backups early if that makes enough room. The newest is always kept."""
        # The archive is copied there before it is packed, so it counts twice.
        archive = self._data.path / ARCHIVE_FILE
        needed = self._config().keep.free_gb * 1e9 if same_disk else 0
        for file in (archive, archive, *files_to_save(self._data, footage=False)):
            with suppress(FileNotFoundError):
                needed += file.stat().st_size
        spare = self._present_in(folder)[1:]
        if needed > shutil.disk_usage(folder).free + sum(backup.bytes for backup in spare):
            raise BackupError("no-room", f"{needed / 1e6:,.0f} MB")
        while spare and needed > shutil.disk_usage(folder).free:
            self._delete(spare.pop())

    def _present_in(self, folder: Path) -> list[Backup]:
        """The backups whose files are there.

        The others stay listed, as a shop may alternate two disks.
        """
        return [backup for backup in self._made_in(folder) if Path(backup.file).exists()]

    def _delete(self, backup: Backup) -> None:
        Path(backup.file).unlink()
        self._save([other for other in self._made if other != backup])

    def _save(self, made: list[Backup]) -> None:
        self._made = made[:_MOST_LISTED]
        write_whole(self._list, _Made(backups=self._made).model_dump_json(indent=1))
