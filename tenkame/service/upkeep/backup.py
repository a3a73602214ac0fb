"""A shop's data as one zip file: the archive, evidence, config, rule books and learnt tiles."""

import json
import os
import shutil
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from dashboard import ARCHIVE_FILE, EVIDENCE_FOLDER
from hardware import InputError
from tenkame.service.config import CONFIG_FILE, load_config
from tenkame.service.data_folder import FOOTAGE_FOLDER, RULES_FOLDER, TILES_FOLDER, DataFolder

_MANIFEST, _VERSION = "tenkame-backup.json", 1


def back_up(data: DataFolder, path: Path, *, footage: bool) -> None:
    """The service may be running."""
    if path.exists():
        raise InputError(path, "it exists already, and is not written over")
    try:
        with (
            data.open_archive(create=False, check=True) as archive,
            TemporaryDirectory(dir=path.parent) as work,
        ):
            copy, packed = Path(work, ARCHIVE_FILE), Path(work, "backup.zip")
            archive.database.copy_to(copy)
            packed.touch(0o600)
            with zipfile.ZipFile(packed, "w", strict_timestamps=False) as backup:
                backup.writestr(_MANIFEST, json.dumps({"version": _VERSION}))
                backup.write(copy, ARCHIVE_FILE, zipfile.ZIP_DEFLATED)
                for file in _files(data, footage=footage):
                    with suppress(FileNotFoundError):  # It has just expired.
                        backup.write(file, file.relative_to(data.path))
            with packed.open("rb") as written:
                os.fsync(written.fileno())  # A USB stick is pulled out as soon as this returns.
            packed.rename(path)
    except OSError as error:
        raise InputError(path, f"cannot be written: {error.strerror}") from error


def _files(data: DataFolder, *, footage: bool) -> list[Path]:
    """With those that the config names inside the folder, which the service cannot do without."""
    config = load_config(data.path)
    names = [
        *(CONFIG_FILE, EVIDENCE_FOLDER, RULES_FOLDER, TILES_FOLDER, *[FOOTAGE_FOLDER] * footage),
        *(config.server.certificate, config.server.key, config.broker and config.broker.ca_file),
        *(table.weights for table in config.tables.values()),
    ]
    parts = [Path(os.path.relpath(data.path / name, data.path)) for name in names if name]
    inside = [data.path / part for part in parts if part.name and ".." not in part.parts]
    return sorted({file for path in inside for file in (path, *path.rglob("*"))})


def restore(path: Path, data: DataFolder) -> None:
    """Only into a new or empty folder, so that nothing is ever lost to it."""
    try:
        if data.path.exists() and any(data.path.iterdir()):
            raise InputError(data.path, "it is not empty; restore into a new folder")
        data.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        with zipfile.ZipFile(path) as backup, TemporaryDirectory(dir=data.path) as work:
            if json.loads(backup.read(_MANIFEST))["version"] > _VERSION:
                raise InputError(path, "it was made by a newer Tenkame; upgrade to restore it")
            if sum(file.file_size for file in backup.infolist()) > shutil.disk_usage(work).free:
                raise InputError(path, f"there is not room for it in {data.path}")
            backup.getinfo(ARCHIVE_FILE)
            backup.extractall(work)
            Path(work, _MANIFEST).unlink()
            Path(work, CONFIG_FILE).chmod(0o600)
            load_config(Path(work))
            DataFolder(Path(work)).open_archive(check=True).close()
            for restored in Path(work).iterdir():
                restored.rename(data.path / restored.name)
    except (zipfile.BadZipFile, zlib.error, KeyError, TypeError, json.JSONDecodeError) as error:
        raise InputError(path, "not a Tenkame backup, or damaged") from error
    except OSError as error:
        raise InputError(error.filename or path, error.strerror) from error
