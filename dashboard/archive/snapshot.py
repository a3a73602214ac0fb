"""A consistent copy of the archive, made while others write to it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import mkstemp
from typing import BinaryIO

from dashboard.archive.database import check_pages, explained, refuse_if_empty

_STEPS_BETWEEN_LOOKS = 1000


@contextmanager
def snapshot(archive: Path, folder: Path) -> Iterator[BinaryIO]:
    """Copy the archive to an unnamed file in `folder`, so that a kill leaves nothing behind.

    The archive is checked for damage. It is only read, so an older one is not upgraded.
    """
    refuse_if_empty(archive)
    address = f"{archive.absolute().as_uri()}?mode=ro"
    # A failing disk is remounted read-only. SQLite then cannot create its WAL files, and can read
    # the database only as immutable.
    if not os.access(archive.parent, os.W_OK) and not Path(f"{archive}-wal").exists():
        address += "&immutable=1"
    with explained(), closing(sqlite3.connect(address, 20, uri=True)) as db:
        check_pages(db)
        descriptor, name = mkstemp(prefix="tenkame-unfinished-", dir=folder)
        with os.fdopen(descriptor, "rb") as copy:

            def unlink_once_open() -> None:
                """Remove the copy's name once SQLite has written to it, and so has it open."""
                if os.fstat(descriptor).st_size:
                    Path(name).unlink(missing_ok=True)

            db.set_progress_handler(unlink_once_open, _STEPS_BETWEEN_LOOKS)
            try:
                # Unlike a copy of the pages, this leaves out what has been deleted.
                db.execute("VACUUM INTO CAST(? AS TEXT)", [os.fsencode(name)])
            finally:
                Path(name).unlink(missing_ok=True)
            yield copy
