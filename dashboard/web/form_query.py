"""The base class for a query that an HTML form sends."""

from typing import Any

from pydantic import BaseModel, model_validator


class FormQuery(BaseModel):
    """A form sends its empty fields too. They count as left out."""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        return {k: v for k, v in given.items() if v != ""} if isinstance(given, dict) else given
