"""What the dashboard says, in Japanese and English."""

import tomllib
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from starlette.requests import HTTPConnection

from dashboard.archive.types import BOOKMARK, Standing
from dashboard.errors import BILINGUAL, JAPANESE_ONLY
from referee import (
    NAMES,
    SHIPPED_BOOKS,
    Language,
    coded_cause,
    foul_name,
    foul_sentence,
    penalty_name,
)

LANGUAGES: tuple[Language, ...] = ("ja", "en")
_WORDING_FOLDER = Path(__file__).with_name("wording")
# Each entry is [Japanese, English], under "section.key".
PHRASES: dict[str, list[str]] = {
    f"{section}.{key}": pair
    for path in sorted(_WORDING_FOLDER.glob("*.toml"))
    for section, pairs in tomllib.loads(path.read_text(encoding="utf-8")).items()
    for key, pair in pairs.items()
}


def language_of(request: HTTPConnection) -> Language:
    """The visitor's language: the one that they chose, or else their browser's preference."""
    listed = request.headers.get("accept-language", "").lower().split(",")
    asked = [request.query_params.get("lang"), request.cookies.get("lang")]
    for tag in [*asked, *(tag.strip()[:2] for tag in listed)]:
        if tag in LANGUAGES:
            return "en" if tag == "en" else "ja"
    return "ja"


def points(amount: float | None, signed: bool = False) -> str:
    if amount is None:
        return "—"
    return f"{amount:{'+' if signed and amount else ''},}".replace("-", "−")


class Words:
    def __init__(self, language: Language) -> None:
        self.language = language

    def __call__(self, key: str, *values: object) -> str:
        return PHRASES[key][self.language == "en"].format(*values)

    def sections(self, *names: str) -> dict[str, str]:
        """The phrases of these sections for JavaScript, which fills in the {} itself."""
        english = self.language == "en"
        return {key: pair[english] for key, pair in PHRASES.items() if key.split(".")[0] in names}

    def error(self, code: str, *values: object, english: str = "") -> str:
        """`english` is the error's own message, for a code that has only Japanese wording."""
        if code in BILINGUAL:
            return BILINGUAL[code][self.language == "en"].format(*values)
        if self.language == "en":
            return english[:1].upper() + english[1:].rstrip(".") + "."
        if code.startswith("tile-"):
            values = tuple(self.tile(str(each)) if each in NAMES else each for each in values)
        return JAPANESE_ONLY[code].format(*values)

    def explain(self, error: Exception) -> str:
        coded = coded_cause(error)
        return self.error(coded.code or "other", *coded.values, english=str(error))

    def foul(self, rule: str) -> str:
        return self("incident.bookmark") if rule == BOOKMARK else foul_name(rule, self.language)

    def sentence(self, rule: str, cause: str | None) -> str:
        if cause is None:
            return self("incident.bookmarked")
        return foul_sentence(rule, cause, self.language)

    def moment(self, event_type: str) -> str:
        """What an event's time marks, where the event's own name leaves that open."""
        return self(key if (key := f"moment.{event_type}") in PHRASES else f"event.{event_type}")

    def penalty(self, penalty: str) -> str:
        return penalty_name(penalty, self.language)

    def tile(self, tile: str) -> str:
        if not tile[0].isdigit():
            return self(f"tile.{tile}")
        name = self(f"tile.{tile[1]}", tile[0])
        return self("tile.red", name) if tile.endswith("r") else name

    def book(self, name: str) -> str:
        return self(f"book.{name}") if name in SHIPPED_BOOKS else name

    def han(self, han: int) -> str:
        """A han count with its limit's name, such as mangan.

        From 13 on, that depends on the book.
        """
        counted = self("result.han", han)
        least = next((n for n in (11, 8, 6, 5) if n <= han < 13), None)
        return f"{counted} · {self(f'limit.{least}')}" if least else counted

    def round(self, standing: Standing) -> str:
        if standing.wind is None or standing.kyoku is None:
            return self("game.round-unknown")
        name = self("game.round", self(f"wind.{standing.wind}"), standing.kyoku)
        return f"{name} · {self('game.honba', standing.honba)}" if standing.honba else name

    def hand(self, standing: Standing, number: int) -> str:
        """A hand's name: its round, or if that is unknown, its number in the game."""
        known = standing.wind is not None and standing.kyoku is not None
        return self.round(standing) if known else self("game.hand", number + 1)

    def value(self, han: int, fu: int | None) -> str:
        return self("result.value", han, fu) if fu and han < 5 else self.han(han)

    def listed(self, items: Iterable[str]) -> str:
        return self("question.and").join(items)

    def needs(self, needs: Iterable[str]) -> str:
        return self.listed(self(f"need.{need}") for need in needs)

    def time(self, at: float) -> str:
        """On the shop PC's clock, with the date unless it is today."""
        then = datetime.fromtimestamp(at)
        day = "" if then.date() == datetime.now().date() else f"{then.month}/{then.day} "
        return f"{day}{then:%H:%M}"

    def span(self, seconds: float) -> str:
        minutes, seconds = divmod(round(seconds), 60)
        if minutes >= 60:
            return self("span.hours", *divmod(minutes, 60))
        return self("span.minutes", minutes, seconds) if minutes else self("span.seconds", seconds)
