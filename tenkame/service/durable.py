"""Writes files so that a power cut or a kill leaves them whole or absent."""

import errno
import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkstemp
from typing import BinaryIO

from hardware import InputError

_UNFINISHED_PREFIX = "tenkame-unfinished-"


def sync(path: Path) -> None:
    """Flush a file to the disk, or the names in a folder."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno != errno.EINVAL:  # Some network shares cannot sync a folder.
            raise
    finally:
        os.close(descriptor)


def write_whole(path: Path, text: str) -> None:
    """Replace a file so that a power cut leaves either the old text or the new.

    Only its owner may read the file, since it may hold passwords.
    """
    part = path.with_name(f"{path.name}.part")
    try:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        part.touch(0o600)
        part.write_text(text, encoding="utf-8")
        sync(part)
        part.replace(path)
        sync(path.parent)
    except OSError as error:
        raise InputError(path, f"cannot be written: {error.strerror}") from error


@contextmanager
def new_file(path: Path) -> Iterator[BinaryIO]:
    """Write a private file that appears under `path` only once it is complete and on the disk.

    Until then it has no name, so a killed process leaves nothing behind. FAT and network shares do
    not support that. There it has a temporary name, and the next call deletes any that were left.
    """
    _delete_abandoned(path.parent)
    part = None
    try:
        descriptor = os.open(path.parent, os.O_TMPFILE | os.O_RDWR, 0o600)
    except OSError:
        descriptor, part = mkstemp(prefix=_UNFINISHED_PREFIX, dir=path.parent)
    try:
        with os.fdopen(descriptor, "w+b") as file:
            if part:
                fcntl.flock(file, fcntl.LOCK_EX)
            yield file
            file.flush()
            os.fsync(descriptor)
            if path.exists():
                raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))
            if part:
                Path(part).rename(path)
            else:
                # Python follows the link in /proc only if it is given a `src_dir_fd`. Any
                # descriptor will do, as the path is absolute.
                os.link(f"/proc/self/fd/{descriptor}", path, src_dir_fd=descriptor)
    finally:
        if part:
            Path(part).unlink(missing_ok=True)
    sync(path.parent)


def _delete_abandoned(folder: Path) -> None:
    for part in folder.glob(f"{_UNFINISHED_PREFIX}*"):
        with suppress(OSError), part.open("r+b") as file:
            # This fails while the file's writer is alive and holds the lock.
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            part.unlink()
