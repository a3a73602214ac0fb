"""The pages of a table's trial."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from dashboard.archive.trials import CAMERA_FOULS
from dashboard.web import trial_report as marks
from dashboard.web.api.trial import moment_to_check
from dashboard.web.render import render
from dashboard.web.visit import Staff

router = APIRouter(include_in_schema=False)


@router.get("/tables/{table}/trial")
def trial_page(visit: Staff, table: str) -> HTMLResponse:
    status = visit.table(table)
    return render(
        visit,
        "trial/report",
        status=status,
        report=marks.trial_report(visit.archive, table, has_video=not status.box),
        moment=moment_to_check(visit, table),
        fouls=CAMERA_FOULS,
        marks=marks,
    )


@router.get("/tables/{table}/drill")
def drill_page(visit: Staff, table: str) -> HTMLResponse:
    status = visit.table(table)
    return render(visit, "trial/drill", status=status, drill=visit.archive.drills.latest(table))


@router.get("/tables/{table}/spot-check")
def spot_check_page(visit: Staff, table: str) -> HTMLResponse:
    status = visit.table(table)
    return render(visit, "trial/spot-check", status=status, moment=moment_to_check(visit, table))
