"""The dashboard's own errors. Each is raised by its code, and errors.toml holds its wording."""

import tomllib
from pathlib import Path

from referee import CodedError

_WORDING = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
BILINGUAL: dict[str, list[str]] = _WORDING["bilingual"]
JAPANESE_ONLY: dict[str, str] = _WORDING["japanese"]


class DashboardError(CodedError):
    """A request that cannot be met. `status` is the HTTP status that the API answers with."""

    code: str
    status = 400

    def __init__(
        self, code: str, *values: object, field: str | None = None, english: str | None = None
    ) -> None:
        """`english` is for an error passed on from another package, which words it itself."""
        if english is None:
            sentence = BILINGUAL[code][1].format(*values)
            english = sentence[0].lower() + sentence[1:].removesuffix(".")
        super().__init__(english, code, *values, field=field)


class ArchiveError(DashboardError):
    """The archive cannot be opened, or cannot do what was asked."""


class NotFound(ArchiveError):
    """There is no such incident, hand, game, table or other record."""

    status = 404


class Conflict(ArchiveError):
    """It cannot be done as things stand now, usually because someone else has changed them."""

    status = 409


class ShopError(DashboardError):
    """The running service refuses a setting, an upload or a video."""
