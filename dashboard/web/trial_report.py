"""A table's trial report: what the camera caught, missed and got wrong, and the pass mark."""

import math
import time
from collections import Counter
from datetime import date, timedelta
from typing import Literal, TypeAlias

from pydantic import BaseModel

from dashboard.archive import Archive
from dashboard.archive.business_day import business_day
from dashboard.archive.drills import Drill
from dashboard.archive.self_checks import TREND_DAYS, Remedy
from dashboard.archive.trials import CAMERA_FOULS, TrialCounts
from dashboard.web.report import Outcomes
from referee.self_check import Fault, SelfCheck

Mark: TypeAlias = Literal["good", "pending", "bad"]

LEAST_HANDS, LEAST_SPOT_CHECKS = 100, 10
MOST_FALSE_A_HAND = 0.01  # Dismissed `sure` incidents.
LEAST_ADDING_UP, LEAST_RIGHT, LEAST_CAUGHT = 0.8, 0.9, 0.5
_LEAST_FOULS = 4  # Fewer say nothing of how many are missed.
_Z = 1.96


class Share(BaseModel):
    """A proportion with its 95% Wilson interval, which is valid even at 0% and 100%."""

    part: int
    whole: int
    low: float
    high: float

    @classmethod
    def of(cls, part: int, whole: int) -> "Share":
        part = min(part, whole)
        middle = (part + _Z**2 / 2) / (whole + _Z**2)
        spread = _Z * math.sqrt(part * (whole - part) / max(whole, 1) + _Z**2 / 4) / (whole + _Z**2)
        low, high = round(max(middle - spread, 0), 4), round(min(middle + spread, 1), 4)
        return cls(part=part, whole=whole, low=low, high=high)


class Raised(Outcomes):
    """The camera's incidents of one certainty. Staff's decisions say which were right."""

    right: Share


class TrialReport(BaseModel):
    table: str
    silent: bool  # The table is in a silent trial.
    since: float
    hands: int
    adding_up: Share
    by_day: list[tuple[date, Share]]  # Of hands that add up, oldest first.
    faults: dict[Fault, int]  # Hands, by what did not add up.
    remedy: Remedy | None  # While too few of the latest hands add up.
    sure: Raised
    review: Raised
    false_sure: Share  # Of hands.
    caught: Share  # Of the three fouls that the camera is trialled on.
    missed_entered: int  # Staff entered these as fouls.
    missed_noted: int  # Staff noted these on the trial's page.
    by_staff_alone: int  # Other fouls that staff entered, such as spoken ones.
    spot_checks: Share
    drill: Drill | None
    marks: dict[str, Mark]
    verdict: Literal["switch-on", "too-early", "not-yet"]


def trial_report(archive: Archive, table: str, *, has_video: bool) -> TrialReport:
    """A table's report, from the start of its trial or else for the last two weeks.

    A table whose video is on another PC cannot be spot-checked, and is not marked on that.
    """
    archive.self_checks.catch_up()
    began, drill = archive.trials.began(table), archive.drills.latest(table)
    trend_since = time.time() - timedelta(TREND_DAYS).total_seconds()
    since = began or trend_since
    counts = archive.trials.counts(table, since)
    dated = archive.self_checks.since(table, min(since, trend_since))
    checks = [check for at, check in dated if at >= since]
    sure, review = _raised(counts, "sure"), _raised(counts, "review")
    caught = sum(
        count
        for (_, status, rule), count in counts.raised.items()
        if status == "confirmed" and rule in CAMERA_FOULS
    )
    entered, spots = sum(counts.entered[rule] for rule in CAMERA_FOULS), counts.spot_checks
    report = TrialReport(
        table=table,
        silent=began is not None,
        since=since,
        hands=counts.hands,
        adding_up=_adding_up(checks),
        by_day=_by_day([(at, check) for at, check in dated if at >= trend_since]),
        faults=Counter(fault for check in checks for fault in check.faults),
        remedy=archive.self_checks.remedy(table),
        sure=sure,
        review=review,
        false_sure=Share.of(sure.dismissed, counts.hands),
        caught=Share.of(caught, caught + entered + spots["missed"]),
        missed_entered=entered,
        missed_noted=spots["missed"],
        by_staff_alone=counts.entered.total() - entered,
        spot_checks=Share.of(spots["right"], spots["right"] + spots["wrong"]),
        drill=drill,
        marks={},
        verdict="too-early",
    )
    report.marks = _marks(report)
    if not has_video:
        del report.marks["spot-checks"]
    if "bad" in report.marks.values():
        report.verdict = "not-yet"
    elif "pending" not in report.marks.values():
        report.verdict = "switch-on"
    return report


def _raised(counts: TrialCounts, certainty: str) -> Raised:
    by_status = Counter[str]()
    for (own, status, _), count in counts.raised.items():
        by_status[status] += count * (own == certainty)
    decided = by_status["confirmed"] + by_status["dismissed"]
    return Raised(**by_status, right=Share.of(by_status["confirmed"], decided))


def _adding_up(checks: list[SelfCheck]) -> Share:
    return Share.of(sum(not check.faults for check in checks), len(checks))


def _by_day(dated: list[tuple[float, SelfCheck]]) -> list[tuple[date, Share]]:
    """By business day, as in the closing report."""
    days: dict[date, list[SelfCheck]] = {}
    for at, check in dated:
        days.setdefault(business_day(at), []).append(check)
    return [(day, _adding_up(days[day])) for day in sorted(days)]


def _marks(report: TrialReport) -> dict[str, Mark]:
    drill = report.drill.state if report.drill else None
    enough = report.hands >= LEAST_HANDS
    too_many_false = report.sure.dismissed > MOST_FALSE_A_HAND * max(report.hands, LEAST_HANDS)
    marks: dict[str, Mark] = {
        "drill": "good" if drill == "passed" else "bad" if drill == "failed" else "pending",
        "hands": "good" if enough else "pending",
        "false": "bad"
        if too_many_false
        else "good"
        if enough and not report.sure.open
        else "pending",
        "adding-up": _at_least(report.adding_up, LEAST_ADDING_UP, LEAST_HANDS // 2),
        "spot-checks": _at_least(report.spot_checks, LEAST_RIGHT, LEAST_SPOT_CHECKS),
    }
    # Honest play may give too few fouls to judge by, and then the drill stands in for this mark.
    caught = _at_least(report.caught, LEAST_CAUGHT, _LEAST_FOULS)
    return marks if caught == "pending" else marks | {"caught": caught}


def _at_least(share: Share, least: float, enough: int) -> Mark:
    """Mark a proportion.

    With fewer than `enough` cases, it fails only if its whole interval does.
    """
    if share.whole < enough:
        return "bad" if share.high < least else "pending"
    return "good" if share.part >= least * share.whole else "bad"
