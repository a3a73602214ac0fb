"""A parlour's day runs past midnight, so reports, repeats and the league all count from 5:00."""

from datetime import date, datetime, time, timedelta

DAY_BEGINS_HOUR = 5


def business_day(at: float | None = None, hour: int = DAY_BEGINS_HOUR) -> date:
    """The day that a Unix time belongs to; by default, the day in progress."""
    moment = datetime.now() if at is None else datetime.fromtimestamp(at)
    return (moment - timedelta(hours=hour)).date()


def day_start(day: date) -> float:
    """The Unix time at which a business day begins."""
    return datetime.combine(day, time(DAY_BEGINS_HOUR)).timestamp()
