"""Pictures and video, the health check and the metrics."""

from pathlib import Path
from typing import Literal

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse

from dashboard.web.visit import Manager, Refusal, Staff, Visit

router = APIRouter(tags=["media"], default_response_class=Response)
Cut = Literal["masked", "open"]


@router.get("/healthz", tags=["service"])
async def health() -> Response:
    """Needs no sign-in."""
    return Response(b'{"status":"ok"}', media_type="application/json")


@router.get("/metrics", tags=["service"])
def metrics(visit: Staff) -> Response:
    """For Prometheus, which may sign in with HTTP Basic."""
    if visit.hidden_tables:
        raise Refusal(403, "playing")
    return Response(visit.shop.metrics(), media_type="text/plain; version=0.0.4")


def _evidence(visit: Visit, number: int, cut: Cut | None, name: str) -> Path:
    incident = visit.incident(number)
    if incident.clip_state == "wanted":
        visit.shop.hurry_clip(number)
        raise Refusal(404, "clip-coming")
    masked = incident.clip_state != "open" or cut == "masked"
    path = visit.archive.evidence.folder(number, masked=masked) / name
    if incident.clip_state not in ("masked", "open") or not path.is_file():
        raise Refusal(404, "no-footage")
    visit.log_view("view-clip", incident.table, number)
    return path


@router.get("/clips/{incident:int}.mp4")
def clip(visit: Staff, incident: int, cut: Cut | None = None) -> FileResponse:
    """An incident's clip, masked until its hand is over.

    `cut=masked` always gives the masked file, so that a video player can finish it.
    """
    return FileResponse(_evidence(visit, incident, cut, "clip.mp4"), media_type="video/mp4")


@router.get("/clips/{incident:int}/download")
def download_clip(visit: Manager, incident: int) -> FileResponse:
    """The same clip, as a file to keep. It is logged."""
    path = _evidence(visit, incident, None, "clip.mp4")
    visit.log("download-clip", visit.incident(incident).table, incident)
    return FileResponse(path, media_type="video/mp4", filename=f"tenkame-incident-{incident}.mp4")


@router.get("/clips/{incident:int}/{frame:int}.jpg")
def key_frame(visit: Staff, incident: int, frame: int, cut: Cut | None = None) -> Response:
    """The picture at one of the incident's `key_frames`. The first two come before the clip."""
    stored = visit.incident(incident)
    if stored.clip_state == "wanted" and (jpeg := visit.shop.early_key_frame(stored, frame)):
        visit.log_view("view-clip", stored.table, incident)
        return Response(jpeg, media_type="image/jpeg")
    return FileResponse(_evidence(visit, incident, cut, f"{frame}.jpg"), media_type="image/jpeg")


@router.get("/media/tables/{table}.jpg")
def picture(visit: Staff, table: str, whole: bool = False) -> Response:
    """The mat from above, or the camera's `whole` view, masked. 204 if there is no fresh one."""
    visit.may_see(table)
    if (jpeg := visit.shop.picture(table, whole=whole)) is None:
        return Response(status_code=204)
    visit.log_view("view-live")
    return Response(jpeg, media_type="image/jpeg")


@router.get("/media/hands/{hand:int}.mp4")
def hand_video(visit: Staff, hand: int) -> FileResponse:
    """The camera's own view, with no mask, and so only of a hand that is over."""
    stored = visit.hand(hand)
    if not stored.over:
        raise Refusal(409, "not-over")
    if (video := visit.shop.hand_video(stored)) is None:
        raise Refusal(404, "no-footage")
    visit.log_view("view-hand", stored.table, hand)
    return FileResponse(video[0], media_type="video/mp4")
