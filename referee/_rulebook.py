"""Rule books: the settings that a shop's fouls are judged by."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

Rule = Literal["six-per-row", "premature-draw", "button-press"]
Penalty = Literal["warning", "no-calls", "dead-hand", "deposit", "chombo", "bust", "staff"]

_SHIPPED = Path(__file__).parent / "_books"
_MAX_BYTES = 100_000


class RuleBookError(ValueError):
    """A rule book cannot be used; the message says why."""


class _Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, alias_generator=lambda name: name.replace("_", "-")
    )


class _Foul(_Section):
    penalty: Penalty | Literal["allowed"]


class _PrematureDraw(_Foul):
    margin_seconds: Annotated[float, Field(ge=0, le=5)] = 0.3


class _ButtonPress(_Foul):
    unopened_penalty: Penalty | Literal["allowed"] = "warning"


class _Fouls(_Section):
    six_per_row: _Foul
    premature_draw: _PrematureDraw
    button_press: _ButtonPress


class _Game(_Section):
    players: Annotated[list[Literal[3, 4]], Field(min_length=1)]
    flowers: Annotated[int, Field(ge=0, le=8)] = 0
    abortive_draws: list[Literal["four-winds", "four-riichi", "four-kans"]] = []


class RuleBook(_Section):
    version: Literal[1]
    game: _Game
    fouls: _Fouls

    def draws_in_a_hand(self, players: int) -> int:
        """The tiles not dealt and not in the dead wall. Three players leave out 2m to 8m."""
        return (136 if players == 4 else 108) + self.game.flowers - 13 * players - 14


def load_rule_book(name_or_path: str) -> RuleBook:
    """A shipped rule book by name, or a TOML file by path."""
    shipped = {path.stem: path for path in sorted(_SHIPPED.glob("*.toml"))}
    path = shipped.get(name_or_path.lower(), Path(name_or_path))
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise RuleBookError(f"a rule book is at most {_MAX_BYTES // 1000} kB")
        return RuleBook.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        names = ", ".join(shipped)
        raise RuleBookError(f"{error.strerror}; give {names} or a TOML file") from error
    except UnicodeDecodeError as error:
        raise RuleBookError("not UTF-8 text; save it as UTF-8") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise RuleBookError(f"not valid TOML: {error}") from error
    except ValidationError as error:
        # A misspelt key is also a missing one; the misspelling is what to point at.
        first = min(error.errors(), key=lambda problem: problem["type"] == "missing")
        key = ".".join(str(part) for part in first["loc"] if "[" not in str(part))
        cause = "unknown key" if first["type"] == "extra_forbidden" else first["msg"]
        raise RuleBookError(f"{key}: {cause}") from error
