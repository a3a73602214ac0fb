"""Fills in the templates."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from dashboard.shop import PLAN_HALF_MM
from dashboard.web.deciding_moments import deciding_pair
from dashboard.web.visit import Visit
from dashboard.web.words import points
from referee import CAUSES, FLOWER, KINDS, RED_FIVES, WILDCARD, Penalty

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TILES = (*KINDS, *RED_FIVES, WILDCARD, FLOWER)


def _wind(seat: int, dealer: int | None, seats: Sequence[int]) -> int | None:
    if dealer is None or dealer not in seats or seat not in seats:
        return None
    return (seats.index(seat) - seats.index(dealer)) % len(seats)


_TEMPLATES.filters["points"] = points
_TEMPLATES.globals["deciding_pair"] = deciding_pair
_TEMPLATES.globals.update(
    wind=_wind, CAUSES=CAUSES, PENALTIES=get_args(Penalty), TILES=TILES, HALF=PLAN_HALF_MM
)


def render(visit: Visit, template: str, status_code: int = 200, **values: Any) -> HTMLResponse:
    page = _TEMPLATES.get_template(f"{template}.html").render(values, visit=visit, say=visit.say)
    return HTMLResponse(page, status_code)
