"""Uploads: sending a video or a record, following it, cancelling it and deleting its games."""

from typing import Annotated

import anyio
from fastapi import APIRouter, Query
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from dashboard.archive.types import Standing
from dashboard.errors import ShopError
from dashboard.shop import Name
from dashboard.web.importer import LONGEST_VIDEO_BYTES, ImportJob, Upload
from dashboard.web.visit import Refusal, Staff, Visit

router = APIRouter(prefix="/api", tags=["uploads"])
_WRITTEN_BYTES = 2_000_000  # At a time.
_STALLED_S = 60


class Sending(BaseModel):
    name: Annotated[str, Field(min_length=1, max_length=255)]
    rules: Name | None = Field(
        default=None, description="By default, the one that the file suggests."
    )
    size: int | None = Field(
        default=None, ge=0, description="In bytes. With it, the file may come in parts."
    )
    modified: int | None = Field(
        default=None, description="The file's date. With it, it can be resumed."
    )
    wind: int | None = Field(
        default=None, ge=0, le=3, description="Of a video's first hand; 0 is East."
    )
    kyoku: int | None = Field(default=None, ge=1, le=4)
    honba: int = Field(default=0, ge=0, le=99)
    pot: int = Field(default=0, ge=0, le=99_000, multiple_of=1000)

    def upload(self) -> Upload:
        start = None
        if self.wind is not None and self.kyoku is not None:
            start = Standing(wind=self.wind, kyoku=self.kyoku, honba=self.honba, pot=self.pot)
        elif self.wind is not None or self.kyoku or self.honba or self.pot:
            raise ShopError("no-round", field="wind")
        return Upload(**self.model_dump(include=set(Upload.model_fields)), start=start)


@router.post("/imports", status_code=202)
async def import_file(visit: Staff, sending: Annotated[Sending, Query()]) -> ImportJob:
    """Upload a video (up to 2 GB) or a game record as the body. 409 while another is in progress.

    With `size`, the body may be empty and the file sent in parts with PUT. Sending the same `name`,
    `size` and `modified` again resumes the job.
    """
    if (sending.size or 0) > LONGEST_VIDEO_BYTES:
        raise Refusal(413, "too-large")
    if sending.rules:
        await run_in_threadpool(visit.rules, sending.rules)
    importer = visit.site.importer
    job = await run_in_threadpool(importer.begin, sending.upload())
    try:
        await run_in_threadpool(visit.log, "import", subject=sending.name)
        return await _receive(visit, job.id, 0)
    except HTTPException:  # The file is too large. Only its sender needs to know.
        importer.clear(job.id)
        raise
    except BaseException:
        if sending.size is None:  # Without a size, the upload cannot be resumed.
            importer.give_up(job.id)
        raise


@router.put("/imports", status_code=202)
async def send_part(visit: Staff, id: str, offset: int) -> ImportJob:
    """The body is the file's next part. 409 unless `offset` is the job's `received`."""
    return await _receive(visit, id, offset)


async def _receive(visit: Visit, job: str, offset: int) -> ImportJob:
    importer, body, part = visit.site.importer, visit.request.stream(), bytearray()
    while True:
        chunk = None
        with anyio.move_on_after(_STALLED_S) as waited:
            chunk = await anext(body, None)
        if waited.cancelled_caught:
            raise ShopError("stalled")
        if chunk is None:
            break
        if chunk and len(part) >= _WRITTEN_BYTES:
            await run_in_threadpool(importer.receive, job, offset, bytes(part))
            offset, part = offset + len(part), bytearray()
        part += chunk
    if not part and (known := importer.job).size:  # The request only began or resumed the job.
        return known
    return await run_in_threadpool(importer.receive, job, offset, bytes(part), is_last=True)


@router.get("/imports")
def latest_import(visit: Staff) -> ImportJob:
    return visit.site.importer.job


@router.delete("/imports")
def cancel_import(visit: Staff, id: str) -> ImportJob:
    """Cancel an upload, keeping nothing of it. A finished job is only cleared from the pages."""
    job = visit.site.importer.cancel(id)
    if job.state == "cancelled":
        visit.log("cancel-import", subject=job.name)
    return job


@router.delete("/games/{game}", status_code=204)
def delete_game(visit: Staff, game: int, whole_file: bool = False) -> None:
    """Delete an uploaded game with its footage and clips; with `whole_file`, all of its file's.

    409 for a table's game, or while one of its incidents is held.
    """
    stored, imports = visit.game(game), visit.archive.imports
    games = imports.from_same_file(game) if whole_file else [game]
    deleted = imports.delete(games)
    visit.shop.delete_footage(deleted.footage, deleted.hands)
    visit.site.importer.forget_games(games)
    visit.log("delete-import", stored.table, stored.source)
