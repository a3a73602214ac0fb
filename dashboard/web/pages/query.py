"""What filter forms send, and links that change one part of it."""

from datetime import datetime, time, timedelta
from typing import Any
from urllib.parse import urlencode

from dashboard.shop import Name
from dashboard.web.form_query import FormQuery
from dashboard.web.report import Period


class Listing(Period, FormQuery):
    """A list's filter. Days are business days. With no day and no time, all dates are listed."""

    table: Name | None = None
    by: time | None = None  # Nothing later than this time of day.
    reported: bool = False  # Only what the closing report counts.
    before: int | None = None

    def wanted(self) -> dict[str, Any]:
        """The same filter as keyword arguments for the archive's `Filter`."""
        wanted: dict[str, Any] = self.model_dump(include={"table", "before", "reported"})
        if self.day or self.by:
            start, end = self.span()
            if self.by:  # The small hours belong to the day before.
                date_of_by = (start + timedelta(self.by.hour < self.hour)).date()
                end = datetime.combine(date_of_by, self.by) + timedelta(minutes=1)
            wanted |= {"since": start.timestamp(), "until": end.timestamp()}
        return wanted

    def link(self, **changes: object) -> str:
        values = self.model_dump(exclude_defaults=True) | {"before": None} | changes
        return "?" + urlencode({key: value for key, value in values.items() if value is not None})
