"""Uploaded videos and records: one at a time, received in parts and judged in the background.

The job is saved beside its file, so after a restart it goes on, or says what became of it.
"""

import logging
import os
import shutil
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from threading import RLock, Thread
from typing import Literal
from uuid import uuid4

from pydantic import BaseModel, Field

from dashboard.archive.types import Standing
from dashboard.errors import Conflict, DashboardError, NotFound, ShopError
from dashboard.shop import Shop

LONGEST_VIDEO_BYTES = 2_000_000_000
LONGEST_PHOTO_BYTES = 20_000_000
_SPARE_BYTES = 500_000_000  # An upload must leave room for the tables' own recording.
_PAUSED_S = 15.0  # With nothing received for this long, it is shown as paused.
_REPLACEABLE_S, _ABANDONED_S = 120.0, 24 * 3600.0
_MOST_JUDGING_STARTS = 3  # A file that brings the service down must not do so for ever.
_PACE_OVER_S, _PACE_EVERY_S = 60.0, 1.0


class ImportJob(BaseModel):
    id: str = ""
    state: Literal["idle", "receiving", "judging", "done", "failed", "cancelled"] = "idle"
    name: str = ""
    size: int | None = Field(default=None, description="In bytes, if the sender gave it.")
    received: int = Field(default=0, description="Bytes; the `offset` of the next part.")
    paused: bool = Field(default=False, description="It is being received, and nothing is coming.")
    progress: float | None = Field(
        default=None, description="The share of this state that is done."
    )
    seconds_left: int | None = Field(default=None, description="Of this state.")
    games: list[int] = []
    problem: str | None = Field(default=None, description="Why it failed, in English.")
    code: str | None = Field(default=None, description="The problem's error code.")
    values: tuple[str, ...] = Field(default=(), description="What the problem's wording quotes.")

    @property
    def is_active(self) -> bool:
        return self.state in ("receiving", "judging")


class Upload(BaseModel):
    """What the sender says of a file."""

    name: str
    size: int | None = None
    modified: int | None = None  # With the name and the size, it tells one file from another.
    rules: str | None = None
    start: Standing | None = None


class _Saved(BaseModel):
    version: Literal[1] = 1
    job: ImportJob = ImportJob()
    upload: Upload = Upload(name="")
    starts: int = 0


class _Cancelled(Exception):
    pass


class Importer:
    """Any thread may call it. A job's `id` keeps a late request from touching the next job."""

    def __init__(self, shop: Shop, folder: Path) -> None:
        self._shop, self._folder, self._record = shop, folder, folder.with_suffix(".json")
        self._lock = RLock()
        self._pace: deque[tuple[float, float]] = deque()  # When, and the share done by then.
        self._heard = time.monotonic()
        try:
            self._saved = _Saved.model_validate_json(self._record.read_bytes())
        except (OSError, ValueError):
            self._saved = _Saved()
        self._take_up()

    def _take_up(self) -> None:
        """Go on with what a restart interrupted."""
        job = self._saved.job
        has_file = job.is_active and self._path.is_file()
        if has_file and job.state == "receiving" and job.size is not None:
            job.received = min(self._path.stat().st_size, job.size)
            job.progress = job.received / max(job.size, 1)
            if job.received == job.size:
                self._start_judging()
        elif has_file and job.state == "judging" and self._saved.starts < _MOST_JUDGING_STARTS:
            self._start_judging()
        elif job.is_active:
            self._finish("failed", problem=ShopError("upload-restarted"))
        else:
            shutil.rmtree(self._folder, ignore_errors=True)

    @property
    def _path(self) -> Path:
        """The upload's path. Of the sender's file name, only a cleaned suffix is used."""
        suffix = "".join(
            c for c in Path(self._saved.job.name).suffix if c.isascii() and c.isalnum()
        )
        return self._folder / f"upload.{suffix[:8].lower() or 'bin'}"

    @property
    def job(self) -> ImportJob:
        """The current job.

        This takes no lock, as every open page polls it while parts are written.
        """
        job = self._saved.job.model_copy()
        if job.state == "receiving" and (silence := time.monotonic() - self._heard) > _PAUSED_S:
            if silence > _ABANDONED_S:
                self.give_up(job.id)
                return self._saved.job.model_copy()
            job.paused, job.seconds_left = True, None
        return job

    def begin(self, upload: Upload) -> ImportJob:
        """Start an upload, or resume the same file.

        A different file can replace a stalled upload.
        """
        with self._lock:
            old, job = self._saved.upload, self._saved.job
            same = all(
                getattr(old, key) == getattr(upload, key) for key in ("name", "size", "modified")
            )
            stalled = time.monotonic() - self._heard > _REPLACEABLE_S
            if job.state == "receiving" and same and upload.modified is not None:
                old.rules, old.start = upload.rules or old.rules, upload.start or old.start
            elif job.state == "judging" or (job.state == "receiving" and not stalled):
                raise Conflict("busy")
            else:
                shutil.rmtree(self._folder, ignore_errors=True)
                self._check_room(upload.size or 0, 0)
                job = ImportJob(
                    id=uuid4().hex, state="receiving", name=upload.name, size=upload.size
                )
                self._folder.mkdir(exist_ok=True)
                self._saved = _Saved(job=job, upload=upload)
                self._path.touch()
            self._heard = time.monotonic()
            self._pace.clear()
            self._save()
            return self.job

    def receive(self, id_: str, offset: int, part: bytes, *, is_last: bool = False) -> ImportJob:
        """Judging starts once `size` bytes have come, or without a size after the last part."""
        with self._lock:
            job = self._job(id_)
            if job.state != "receiving" or offset != job.received:
                raise Conflict("upload-out-of-turn")
            if job.size is not None and offset + len(part) > job.size:
                raise ShopError("upload-too-long")
            try:
                self._check_room(len(part), offset)
                with self._path.open("r+b") as file:
                    file.seek(offset)
                    file.write(part)
                    file.flush()
                    os.fsync(file.fileno())
            except ShopError as error:
                self._finish("failed", problem=error)
                raise
            except OSError as error:
                self._finish("failed", problem=ShopError("storage", error.strerror))
                raise
            job.received, self._heard = offset + len(part), time.monotonic()
            self._note(job.received / job.size if job.size else None)
            if job.received == job.size or (is_last and job.size is None):
                self._start_judging()
            return self.job

    def give_up(self, id_: str) -> None:
        """Fail an upload whose remaining parts will not come."""
        with self._lock:
            if (self._saved.job.id, self._saved.job.state) == (id_, "receiving"):
                self._finish("failed", problem=ShopError("stalled"))

    def cancel(self, id_: str) -> ImportJob:
        """Cancel a job, storing nothing. A finished job is only cleared from the pages."""
        with self._lock:
            if self._job(id_).is_active:
                self._finish("cancelled")
            else:
                self.clear(id_)
            return self.job

    def clear(self, id_: str) -> None:
        with self._lock:
            if self._saved.job.id == id_:
                self._finish("cancelled")
                self._saved = _Saved()
                self._save()

    def clear_if_over(self) -> None:
        with self._lock:
            if self._saved.job.id and not self._saved.job.is_active:
                self.clear(self._saved.job.id)

    def forget_games(self, games: list[int]) -> None:
        """Clear the job if it links to these deleted games."""
        with self._lock:
            job = self._saved.job
            if set(job.games) & set(games):
                self.clear(job.id)

    def _job(self, id_: str) -> ImportJob:
        if self._saved.job.id != id_:
            raise NotFound("upload-gone")
        return self._saved.job

    def _check_room(self, coming: int, received: int) -> None:
        """Check that there is room for the rest of the file, and for its copy as footage."""
        if shutil.disk_usage(self._folder.parent).free - _SPARE_BYTES < 2 * coming + received:
            raise ShopError("no-room")

    def _note(self, share: float | None) -> None:
        """Update the progress, and estimate the time left from the last minute's pace."""
        job, now, pace = self._saved.job, time.monotonic(), self._pace
        if share is None:
            job.progress = job.seconds_left = None
            return
        job.progress = round(share, 3)
        if pace and now < pace[-1][0] + _PACE_EVERY_S:
            return
        if pace and now > pace[-1][0] + _PAUSED_S and job.state == "receiving":
            pace.clear()
        pace.append((now, share))
        while len(pace) > 2 and pace[0][0] < now - _PACE_OVER_S:
            pace.popleft()
        since, then = pace[0]
        job.seconds_left = (
            round((1 - share) * (now - since) / (share - then)) if share > then else None
        )

    def _start_judging(self) -> None:
        job = self._saved.job
        job.state, job.progress, job.seconds_left = "judging", None, None
        self._saved.starts += 1
        self._pace.clear()
        self._save()
        Thread(target=self._judge, args=[job, self._saved.upload, self._path], daemon=True).start()

    def _judge(self, job: ImportJob, upload: Upload, path: Path) -> None:
        os.nice(9)  # Linux has a priority for each thread. Live tables come first.

        def progress(share: float | None) -> None:
            with self._lock:
                if job.state != "judging":
                    raise _Cancelled
                self._note(share)

        games, problem = [], None
        try:
            games = self._shop.import_file(path, upload.name, upload.rules, upload.start, progress)
        except _Cancelled:
            return
        except DashboardError as error:
            problem = error
        except Exception as error:  # Whatever it was, the next upload must not wait for ever.
            logging.getLogger(__name__).exception("an upload could not be judged")
            problem = ShopError("other", english=repr(error))
        with self._lock:
            # If it was cancelled too late, its games are stored, and staff are told so.
            if job is self._saved.job and (games or job.state == "judging"):
                self._finish("done" if games else "failed", games, problem)

    def _finish(
        self,
        state: Literal["done", "failed", "cancelled"],
        games: list[int] | None = None,
        problem: DashboardError | None = None,
    ) -> None:
        job = self._saved.job
        shutil.rmtree(self._folder, ignore_errors=True)
        job.games, job.progress, job.seconds_left = games or [], None, None
        if problem:
            job.problem, job.code, job.values = str(problem), problem.code, problem.values
        job.state = state
        self._save()

    def _save(self) -> None:
        """Save the job if possible. On a full disk it goes on, and only a restart would lose it."""
        with suppress(OSError):
            part = self._record.with_suffix(".part")
            with part.open("w", encoding="utf-8") as file:
                file.write(self._saved.model_dump_json())
                file.flush()
                os.fsync(file.fileno())
            part.replace(self._record)
