"""Uploaded videos and records: one at a time, judged in the background."""

import logging
import os
import shutil
from collections.abc import AsyncIterator
from pathlib import Path
from threading import Thread
from typing import Literal

import anyio
from pydantic import BaseModel

from dashboard.archive.errors import ArchiveError, Conflict
from dashboard.shop import Shop, ShopError

LONGEST_VIDEO_BYTES = 2_000_000_000
LONGEST_PHOTO_BYTES = 20_000_000
_SPARE_BYTES = 500_000_000  # An upload must leave room for the tables' own recording.
_STALLED_S = 60


class ImportJob(BaseModel):
    state: Literal["idle", "receiving", "judging", "done", "failed"] = "idle"
    name: str = ""
    games: list[int] = []
    problem: str | None = None


class Importer:
    def __init__(self, shop: Shop, folder: Path) -> None:
        self._shop, self._folder = shop, folder
        self.job = ImportJob()
        shutil.rmtree(folder, ignore_errors=True)  # What a power cut left.

    async def receive(self, body: AsyncIterator[bytes], name: str, rules: str) -> ImportJob:
        if self.job.state in ("receiving", "judging"):
            raise Conflict("another file is being imported")
        self.job = ImportJob(state="receiving", name=name)
        # The sender's name for it is only ever shown.
        suffix = "".join(char for char in Path(name).suffix if char.isascii() and char.isalnum())
        path = self._folder / f"upload.{suffix[:8].lower() or 'bin'}"
        try:
            await self._save(body, path)
        except BaseException:
            self._finish(ImportJob())
            raise
        self.job = job = ImportJob(state="judging", name=name)
        Thread(target=self._judge, args=[path, name, rules], daemon=True).start()
        return job

    async def _save(self, body: AsyncIterator[bytes], path: Path) -> None:
        self._folder.mkdir(exist_ok=True)
        # The archive takes a copy of its own.
        room = (shutil.disk_usage(self._folder).free - _SPARE_BYTES) // 2
        async with await anyio.open_file(path, "wb") as file:
            while True:
                chunk = None
                with anyio.move_on_after(_STALLED_S) as waited:
                    chunk = await anext(body, None)
                if waited.cancelled_caught:
                    raise ShopError("the upload stalled")
                if chunk is None:
                    return
                if (room := room - len(chunk)) < 0:
                    raise ShopError("the disk has no room for this file")
                await file.write(chunk)

    def _judge(self, path: Path, name: str, rules: str) -> None:
        os.nice(5)  # Linux has a priority for each thread. Live tables come first.
        job = ImportJob(state="failed", name=name)
        try:
            job = ImportJob(
                state="done", name=name, games=self._shop.import_file(path, name, rules)
            )
        except (ShopError, ArchiveError) as error:
            job.problem = str(error)
        except Exception as error:  # Whatever it was, the next upload must not wait for ever.
            logging.getLogger(__name__).exception("importing %r failed", name)
            job.problem = repr(error)
        self._finish(job)

    def _finish(self, job: ImportJob) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        self.job = job
