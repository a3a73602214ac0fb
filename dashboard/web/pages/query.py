"""What filter forms send, and links that change one part of it."""

from datetime import date, datetime, time, timedelta
from typing import Annotated, Any
from urllib.parse import urlencode

from pydantic import BaseModel, Field, model_validator

from dashboard.shop import Name


class Listing(BaseModel):
    table: Name | None = None
    day: Annotated[date, Field(ge=date(2000, 1, 1), le=date(2999, 1, 1))] | None = None
    by: time | None = None  # Nothing later than this time of day.
    before: int | None = None

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in given.items() if value != ""}

    def wanted(self) -> dict[str, Any]:
        """As the archive's filters have it."""
        wanted: dict[str, Any] = {"table": self.table, "before": self.before}
        if self.day or self.by:
            day = self.day or date.today()
            last = datetime.combine(day, self.by or time(23, 59)) + timedelta(minutes=1)
            wanted |= {
                "since": datetime.combine(day, time()).timestamp(),
                "until": last.timestamp(),
            }
        return wanted

    def link(self, **changes: object) -> str:
        values = self.model_dump(exclude_defaults=True) | {"before": None} | changes
        return "?" + urlencode({key: value for key, value in values.items() if value is not None})
