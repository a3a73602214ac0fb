"""Reporting a mistake: a file that staff save, and may send to the project. Nothing is sent."""

from tempfile import TemporaryFile
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse
from starlette.background import BackgroundTask

from dashboard.archive.mistakes import gather_mistake
from dashboard.web.visit import Refusal, Staff
from referee import write_mistake

router = APIRouter(prefix="/api", tags=["hands"])


@router.get("/hands/{hand}/mistake", response_class=StreamingResponse)
def save_mistake(
    visit: Staff, hand: int, words: Annotated[str, Query(max_length=1000)] = "", video: bool = False
) -> StreamingResponse:
    """A zip for `tenkame judge`, with no names or pictures. A manager may add the mat's `video`."""
    stored = visit.hand(hand)
    if not stored.over:
        raise Refusal(409, "not-over")
    if video and visit.account.role != "manager":
        raise Refusal(403, "managers-only")
    film = visit.shop.mat_video(stored) if video else None
    if video and film is None:
        raise Refusal(404, "no-footage")
    file = TemporaryFile(dir=visit.archive.database.path.parent)  # noqa: SIM115
    write_mistake(file, *gather_mistake(visit.archive.database, hand, words), film)
    file.seek(0)
    visit.log("save-mistake-video" if video else "save-mistake", stored.table, hand)
    return StreamingResponse(
        iter(lambda: file.read(1 << 20), b""),
        headers={"Content-Disposition": f'attachment; filename="tenkame-mistake-{hand}.zip"'},
        media_type="application/zip",
        background=BackgroundTask(file.close),
    )
