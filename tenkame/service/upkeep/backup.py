"""A shop's data as one zip file: the archive, evidence, config, rule books and learnt tiles."""

import json
import os
import shutil
import time
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from dashboard import ARCHIVE_FILE, EVIDENCE_FOLDER, ArchiveError
from dashboard.archive.snapshot import snapshot
from hardware import InputError
from tenkame.inputs import display_name
from tenkame.service.config import CONFIG_FILE, load_config
from tenkame.service.data_folder import RULES_FOLDER, TILES_FOLDER, DataFolder
from tenkame.service.durable import new_file

MANIFEST, VERSION = "tenkame-backup.json", 1


def back_up(
    data: DataFolder, path: Path, *, footage: bool, between_files: Callable[[], None] = lambda: None
) -> None:
    """The service may be running. `between_files` may raise, to call the backup off."""
    if path.exists():
        raise InputError(path, "it exists already, and is not written over")
    if not (data.path / ARCHIVE_FILE).is_file():
        raise InputError(data.path, "there is no archive here; name its folder with --data")
    try:
        with new_file(path) as packed:
            with zipfile.ZipFile(packed, "w", strict_timestamps=False) as backup:
                backup.writestr(MANIFEST, json.dumps({"version": VERSION}))
                _add_archive(backup, data, path.parent)
                for file in files_to_save(data, footage=footage):
                    between_files()
                    with suppress(FileNotFoundError):  # It has just expired.
                        backup.write(file, display_name(file.relative_to(data.path)))
            if not _reads_back(packed):
                raise InputError(path, "it did not read back as written; try another disk")
    except ArchiveError as error:
        raise InputError(data.path, str(error)) from error
    except OSError as error:
        if error.filename and Path(error.filename).is_relative_to(data.path):
            raise InputError(error.filename, error.strerror) from error
        raise InputError(path, f"cannot be written: {error.strerror}") from error


def _add_archive(backup: zipfile.ZipFile, data: DataFolder, scratch: Path) -> None:
    entry = zipfile.ZipInfo(ARCHIVE_FILE, max(time.localtime()[:6], (1980, 1, 1, 0, 0, 0)))
    entry.compress_type = zipfile.ZIP_DEFLATED
    with snapshot(data.path / ARCHIVE_FILE, scratch) as copy:
        entry.file_size = os.fstat(copy.fileno()).st_size
        with backup.open(entry, "w") as packed:
            shutil.copyfileobj(copy, packed)


def _reads_back(packed: BinaryIO) -> bool:
    """Whether every file's checksum holds when it is read from the disk, not from the cache."""
    packed.flush()
    os.fsync(packed.fileno())
    os.posix_fadvise(packed.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    try:
        with zipfile.ZipFile(packed) as backup:
            return backup.testzip() is None
    except zipfile.BadZipFile:
        return False


def files_to_save(data: DataFolder, *, footage: bool) -> list[Path]:
    """The files to back up besides the archive, including any that the config names in the folder.

    The key of the service's own certificate authority is left out. Staff's phones trust it, so it
    must not travel on a USB stick.
    """
    config = load_config(data.path)
    names = [
        *(CONFIG_FILE, EVIDENCE_FOLDER, RULES_FOLDER, TILES_FOLDER),
        *(config.server.certificate, config.server.key, config.broker and config.broker.ca_file),
        *(name for table in config.tables.values() for name in (table.weights, table.ca_file)),
    ]
    parts = [Path(os.path.relpath(data.path / name, data.path)) for name in names if name]
    inside = [data.path / part for part in parts if part.name and ".." not in part.parts]
    files = {file for path in inside for file in (path, *path.rglob("*"))}
    if footage:
        files.update(data.footage().glob("*/*.ts"))
    return sorted(files)
