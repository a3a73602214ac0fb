"""The floor, its live updates, its games and the closing report."""

from typing import Annotated

import anyio
from fastapi import APIRouter, Query, Response
from fastapi.concurrency import run_in_threadpool

from dashboard.web.floor import FloorTable, Live, floor, floor_table, live
from dashboard.web.live_updates import LOOK_EVERY_S
from dashboard.web.report import Period, Report, as_csv, report
from dashboard.web.visit import Staff, Visit

router = APIRouter(prefix="/api", tags=["floor"])
# A long poll is kept short, so that a shutdown, a sign-out or a lost connection is soon noticed.
_LONG_POLL_S = 1.0


@router.get("/tables")
def list_tables(visit: Staff) -> list[FloorTable]:
    return floor(visit)


@router.get("/tables/{table}")
def get_table(visit: Staff, table: str) -> FloorTable:
    return floor_table(visit, visit.table(table))


@router.get("/live")
async def wait_for_news(visit: Staff, after: str = "") -> Live:
    """A long poll. It answers as soon as `urgent` differs from `after`, or else in a second."""
    pulse, deadline = visit.site.pulse, anyio.current_time() + _LONG_POLL_S
    told = None
    while True:
        if (beat := await run_in_threadpool(pulse.beat)) != told:
            told, news = beat, await run_in_threadpool(live, Visit(visit.request))
        if news.urgent != after or anyio.current_time() >= deadline:
            return news
        await anyio.sleep(LOOK_EVERY_S)


@router.get("/report")
def closing_report(visit: Staff, period: Annotated[Period, Query()]) -> Report:
    return report(visit, period)


@router.get("/report.csv", response_class=Response)
def closing_report_as_csv(visit: Staff, period: Annotated[Period, Query()]) -> Response:
    closing = report(visit, period)
    saved_as = f'attachment; filename="tenkame-{closing.since:%Y-%m-%d}.csv"'
    return Response(as_csv(visit, closing), 200, {"Content-Disposition": saved_as}, "text/csv")
