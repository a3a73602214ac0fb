"""The sheets for uploading a file and for an uploaded game, and the upload's progress."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from dashboard.web.importer import LONGEST_VIDEO_BYTES
from dashboard.web.render import render
from dashboard.web.visit import Staff
from referee import MAX_RECORD_BYTES

router = APIRouter(include_in_schema=False)


@router.get("/sheets/import")
def import_sheet(visit: Staff) -> HTMLResponse:
    return render(
        visit, "sheets/import", video_bytes=LONGEST_VIDEO_BYTES, record_bytes=MAX_RECORD_BYTES
    )


@router.get("/sheets/upload-progress")
def upload_progress(visit: Staff) -> HTMLResponse:
    return render(visit, "parts/upload-progress")


@router.get("/sheets/games/{game}/upload-start")
def start_sheet(visit: Staff, game: int) -> HTMLResponse:
    return render(visit, "sheets/upload-start", game=visit.game(game))
