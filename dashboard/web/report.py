"""The closing report."""

from collections import Counter, defaultdict
from datetime import date, datetime, time, timedelta
from typing import Annotated

from pydantic import BaseModel, Field

from dashboard.archive.business_day import DAY_BEGINS_HOUR, business_day
from dashboard.archive.types import BOOKMARK, Filter
from dashboard.web import spreadsheet
from dashboard.web.visit import Visit


class Period(BaseModel):
    """Business days, which run past midnight. By default, the one in progress."""

    day: Annotated[date, Field(ge=date(2000, 1, 1), le=date(2999, 1, 1))] | None = None
    days: Annotated[int, Field(ge=1, le=31)] = 1
    hour: Annotated[int, Field(ge=0, le=23, description="When a day begins.")] = DAY_BEGINS_HOUR

    def span(self) -> tuple[datetime, datetime]:
        day = self.day or business_day(hour=self.hour)
        start = datetime.combine(day, time(self.hour))
        return start, start + timedelta(self.days)


class Outcomes(BaseModel):
    confirmed: int = 0
    dismissed: int = 0
    open: int = 0


class TableLine(Outcomes):
    table: str
    name: str
    hands: int
    watched_s: float
    blind_s: float
    blind_by_cause: dict[str, float]


class RuleLine(Outcomes):
    rule: str


class Report(BaseModel):
    since: datetime
    until: datetime
    tables: list[TableLine]
    rules: list[RuleLine]


def report(visit: Visit, period: Period) -> Report:
    start, end = period.span()
    since, until, archive = start.timestamp(), end.timestamp(), visit.archive
    seconds: dict[str, dict[str | None, float]] = defaultdict(lambda: defaultdict(float))
    for (table, cause), total in archive.tallies.seconds(since, until).items():
        seconds[table][cause] = total
    by_table: dict[str, Counter[str]] = defaultdict(Counter)
    by_rule: dict[str, Counter[str]] = defaultdict(Counter)
    counted = archive.tallies.incidents(visit.incident_filter(since=since, until=until))
    for (table, rule, status), count in counted.items():
        if rule != BOOKMARK:
            by_table[table][status] += count
            by_rule[rule][status] += count
    hands = archive.tallies.hands(Filter(since=since, until=until))
    tables = []
    for table in dict.fromkeys([*visit.tables, *hands, *seconds, *by_table]):
        if table not in visit.hidden_tables:
            blind = {cause: round(s, 1) for cause, s in seconds[table].items() if cause}
            line = TableLine(
                table=table,
                name=visit.table_name(table),
                hands=hands.get(table, 0),
                watched_s=round(seconds[table][None], 1),
                blind_s=round(sum(blind.values()), 1),
                blind_by_cause=blind,
                **by_table[table],
            )
            tables.append(line)
    commonest = sorted(by_rule, key=lambda rule: -by_rule[rule].total())
    rules = [RuleLine(rule=rule, **by_rule[rule]) for rule in commonest]
    return Report(since=start.astimezone(), until=end.astimezone(), tables=tables, rules=rules)


def as_csv(visit: Visit, closing: Report) -> bytes:
    say, outcomes = visit.say, list(Outcomes.model_fields)
    headings = [say(f"status.{outcome}") for outcome in outcomes]
    columns = [say(f"report.{key}") for key in ("table", "hands", "watched-min", "blind-min")]
    rows: list[list[object]] = [
        [say("report.title"), f"{closing.since:%Y-%m-%d %H:%M}", f"{closing.until:%Y-%m-%d %H:%M}"],
        [],
        [*columns, *headings],
        *(
            [
                spreadsheet.as_text(line.name),
                line.hands,
                round(line.watched_s / 60, 1),
                round(line.blind_s / 60, 1),
            ]
            + [getattr(line, outcome) for outcome in outcomes]
            for line in closing.tables
        ),
        [],
        [say("report.foul"), *headings],
        *([say.foul(line.rule), *(getattr(line, o) for o in outcomes)] for line in closing.rules),
    ]
    return spreadsheet.as_csv(rows)
