"""Unpacks a backup. Until that is finished, no command takes the folder for a shop."""

import fcntl
import json
import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from dashboard import ARCHIVE_FILE
from hardware import InputError
from tenkame.service.config import CONFIG_FILE, RESTORING_FOLDER, load_config
from tenkame.service.data_folder import DataFolder
from tenkame.service.durable import sync, write_whole
from tenkame.service.upkeep.backup import MANIFEST, VERSION

_NOT_A_BACKUP = (
    *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError),
    *(KeyError, TypeError, json.JSONDecodeError, UnicodeDecodeError),
)


def restore(path: Path, data: DataFolder) -> None:
    """Restore a backup into a new or empty folder, or into one where a restore was cut short."""
    work = data.path / RESTORING_FOLDER
    try:
        data.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _alone_in(data.path):
            was_cut_short = work.exists()
            _undo_moves(work)
            if {entry.name for entry in data.path.iterdir()} - {work.name, "lost+found"}:
                raise InputError(data.path, "it is not empty; restore into a new folder")
            work.mkdir(mode=0o700, exist_ok=True)
            sync(data.path)
            try:
                _unpack(path, work / "files")
            except Exception:
                shutil.rmtree(work / "files" if was_cut_short else work, ignore_errors=True)
                raise
            _move_in(work)
    except _NOT_A_BACKUP as error:
        raise InputError(path, "not a Tenkame backup, or damaged") from error
    except OSError as error:
        raise InputError(error.filename or path, error.strerror) from error


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    except BlockingIOError as error:
        raise InputError(folder, "another restore is writing to it") from error
    finally:
        os.close(descriptor)


def _unpack(path: Path, files: Path) -> None:
    shutil.rmtree(files, ignore_errors=True)
    files.mkdir()
    with zipfile.ZipFile(path) as backup:
        if json.loads(backup.read(MANIFEST))["version"] > VERSION:
            raise InputError(path, "it was made by a newer Tenkame; upgrade to restore it")
        if sum(file.file_size for file in backup.infolist()) > shutil.disk_usage(files).free:
            raise InputError(path, "there is not room for it on that disk")
        for needed in (ARCHIVE_FILE, CONFIG_FILE):
            backup.getinfo(needed)
        backup.extractall(files)
    (files / MANIFEST).unlink()
    (files / CONFIG_FILE).chmod(0o600)
    _open(path, files)
    for unpacked in files.rglob("*"):
        sync(unpacked)


def check_opens(path: Path, scratch: Path) -> None:
    """A trial restore of a backup's archive and config. Raises InputError if it fails."""
    with TemporaryDirectory(dir=scratch) as files:
        try:
            with zipfile.ZipFile(path) as backup:
                backup.extractall(files, [ARCHIVE_FILE, CONFIG_FILE])
        except _NOT_A_BACKUP as error:
            raise InputError(path, "it is damaged") from error
        _open(path, Path(files))


def _open(backup: Path, files: Path) -> None:
    try:
        load_config(files)
        DataFolder(files).open_archive(create=False, check=True).close()
    except InputError as error:
        raise InputError(backup, error.cause) from error


def _move_in(work: Path) -> None:
    """Move the unpacked files into the data folder, which may be a mount point and so is kept."""
    names = sorted(entry.name for entry in (work / "files").iterdir())
    write_whole(work / "moving.json", json.dumps(names))
    for name in names:
        (work / "files" / name).rename(work.parent / name)
    sync(work.parent)
    # Finish with a single rename, so that the "restoring" marker never exists without its list of
    # moves.
    shutil.rmtree(work.rename(work.with_name("restored")))
    sync(work.parent)


def _undo_moves(work: Path) -> None:
    """Take back what a restore that was cut short had moved in, and nothing else."""
    if (moves := work / "moving.json").exists():
        for name in json.loads(moves.read_bytes()):
            if (work.parent / name).exists():
                (work.parent / name).rename(work / "files" / name)
        moves.unlink()
