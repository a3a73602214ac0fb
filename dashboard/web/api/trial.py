"""A table's trial: its report, its drill, and staff's spot checks."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel

from dashboard.archive.drills import Drill
from dashboard.archive.trials import Moment
from dashboard.shop import Name
from dashboard.web.trial_report import TrialReport, trial_report
from dashboard.web.visit import Manager, Refusal, Staff, Visit
from referee import parse_rule_book

router = APIRouter(prefix="/api/tables/{table}", tags=["trial"])


class Silence(BaseModel):
    silent: bool


class Step(BaseModel):
    step: Name


class SpotCheck(BaseModel):
    hand: int
    verdict: Literal["right", "wrong", "unclear"]


class Miss(BaseModel):
    rule: Literal["premature-draw", "six-per-row", "button-press"]


@router.get("/trial")
def get_trial(visit: Staff, table: str) -> TrialReport:
    return trial_report(visit.archive, table, has_video=not visit.table(table).box)


@router.put("/trial", status_code=204)
def set_trial(visit: Manager, table: str, given: Silence) -> None:
    """Begin the table's silent trial, or end it and so switch its alerts on."""
    visit.archive.trials.set_silent(visit.table(table).id, given.silent)
    visit.log("begin-trial" if given.silent else "end-trial", table)


@router.get("/drill")
def get_drill(visit: Staff, table: str) -> Drill | None:
    """The table's latest drill. Its result is fixed 15 s after its last step."""
    return visit.archive.drills.latest(visit.table(table).id)


@router.post("/drill", status_code=201)
def begin_drill(visit: Staff, table: str) -> Drill | None:
    """Start a drill. Until it ends, or for 30 minutes at most, the table raises no alert."""
    status = visit.table(table)
    if status.state == "off":
        raise Refusal(409, "drill-off")
    book = parse_rule_book(visit.shop.table_rules(table).text)
    visit.archive.drills.begin(table, status.t, book)
    visit.log("begin-drill", table)
    return get_drill(visit, table)


@router.put("/drill")
def finish_step(visit: Staff, table: str, given: Step) -> Drill | None:
    """Staff have just done this step."""
    visit.archive.drills.finish_step(table, given.step, visit.table(table).t)
    return get_drill(visit, table)


@router.delete("/drill", status_code=204)
def stop_drill(visit: Staff, table: str) -> None:
    visit.archive.drills.stop(visit.table(table).id)


def moment_to_check(visit: Visit, table: str) -> Moment | None:
    """A discard to spot-check. A box's table has none, because its video stays on the box."""
    return None if visit.table(table).box else visit.archive.trials.moment_to_check(table)


@router.get("/spot-checks")
def offer_spot_check(visit: Staff, table: str) -> Moment | None:
    """A random discard of a hand that is over; null once three were answered in 24 hours."""
    return moment_to_check(visit, table)


@router.post("/spot-checks", status_code=204)
def answer_spot_check(visit: Staff, table: str, given: SpotCheck) -> None:
    visit.archive.trials.answer(visit.table(table).id, given.hand, given.verdict)
    visit.log("spot-check", table, given.hand)


@router.post("/misses", status_code=204)
def note_miss(visit: Staff, table: str, given: Miss) -> None:
    """A foul that raised no incident. It counts in the trial, and nobody is penalised."""
    visit.archive.trials.add_miss(visit.table(table).id, given.rule)
    visit.log("note-miss", table, given.rule)


@router.delete("/misses", status_code=204)
def take_back_miss(visit: Staff, table: str) -> None:
    """Take back the latest miss that was noted."""
    visit.archive.trials.remove_last_miss(visit.table(table).id)
    visit.log("take-back-miss", table)
