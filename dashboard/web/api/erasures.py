"""Disclosing and erasing what the shop holds of a customer, or of a table for a time."""

from datetime import datetime, timedelta
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse
from pydantic import Field

from dashboard.archive.erasures import Erasure, Holding, Summary
from dashboard.errors import ArchiveError, Conflict
from dashboard.shop import Name
from dashboard.web.disclosure import disclosure
from dashboard.web.form_query import FormQuery
from dashboard.web.visit import Manager, Visit

router = APIRouter(prefix="/api/erasures", tags=["customers"])
_LONGEST = timedelta(days=3660)


class Subject(FormQuery):
    """A customer, or else a table between two times: Unix, or as 2026-12-01T20:00 on the PC."""

    player: int | None = None
    table: Name | None = None
    since: datetime | None = None
    until: datetime | None = None

    def holding(self, visit: Visit) -> Holding:
        archive = visit.archive
        if self.player is not None and not (self.table or self.since or self.until):
            holding = archive.erasures.of_customer(archive.customers.get(self.player).name)
        elif self.player is None and self.table and self.since and self.until:
            visit.may_see(self.table)
            since, until = self.since.timestamp(), self.until.timestamp()
            if not 0 < until - since <= _LONGEST.total_seconds():
                raise ArchiveError("backwards", field="until")
            holding = archive.erasures.of_table(self.table, since, until)
        else:
            raise ArchiveError("no-subject")
        for game in holding.games if visit.hidden_tables else ():
            visit.game(game)
        return holding


class Preview(Summary):
    backups: Annotated[list[str], Field(description="Nightly ones, which keep their copy.")]
    in_play: Annotated[bool, Field(description="It covers a hand in play, so it must wait.")]


def preview_of(visit: Visit, holding: Holding) -> Preview:
    backups = visit.site.backups.status().backups if visit.site.backups else []
    files = [backup.file for backup in backups]
    return Preview(**dict(Summary.of(holding)), backups=files, in_play=holding.in_play)


@router.get("")
def list_erasures(visit: Manager) -> list[Erasure]:
    erasures = visit.archive.erasures.listed()
    return [each for each in erasures if not set(each.tables) & set(visit.hidden_tables)]


@router.get("/preview")
def preview(visit: Manager, subject: Annotated[Subject, Query()]) -> Preview:
    """What an erasure would remove, and what would be left: `held` clips, and backups."""
    return preview_of(visit, subject.holding(visit))


@router.get("/export", response_class=StreamingResponse)
def export(visit: Manager, subject: Annotated[Subject, Query()]) -> StreamingResponse:
    """A zip of the results, fouls, clips, videos and observations. It names nobody else."""
    holding = subject.holding(visit)
    visit.log("disclose", subject.table, subject.player or "")
    saved_as = {"Content-Disposition": 'attachment; filename="tenkame-disclosure.zip"'}
    return StreamingResponse(
        disclosure(visit, holding), headers=saved_as, media_type="application/zip"
    )


@router.post("", status_code=201)
def erase(visit: Manager, subject: Subject) -> Erasure:
    """Erase permanently. The games keep their moves and scores, with those seats anonymous."""
    holding = subject.holding(visit)
    if holding.in_play:  # The camera would store that hand's observations again as it goes on.
        raise Conflict("erasing-in-play")
    # The names go last, so that an erasure cut short by a power cut can be asked for again.
    for span in holding.spans:
        visit.shop.erase_footage(span.table, span.footage, span.start, span.end)
    erasure = visit.archive.erasures.erase(holding, visit.account.name)
    visit.site.importer.clear_if_over()  # The last upload's file may be named after them.
    visit.log("erase", subject.table, erasure.id)
    return erasure
