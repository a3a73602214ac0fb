"""A rule book as a form, and the sheets that copy it, rename it and put it back."""

from itertools import count
from typing import Literal

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from dashboard.web.api.rule_books import get_rule_book, is_taken, list_versions, tables_using
from dashboard.web.render import render
from dashboard.web.rule_words import RuleWords
from dashboard.web.visit import Manager, Visit
from referee import SHIPPED_BOOKS, parse_rule_book
from referee.rules.controls import Control, control_for, open_readings

router = APIRouter(include_in_schema=False)
_SECTIONS = ("game", "scoring", "tiles", "play", "shop-points", "chombo", "fouls", "three-players")


@router.get("/settings/rules")
def rule_book_page(visit: Manager, name: str = "yonma") -> HTMLResponse:
    book, shipped = get_rule_book(visit, name), name in SHIPPED_BOOKS
    users = tables_using(visit, name)
    sections: dict[str, list[Control]] = {section: [] for section in _SECTIONS}
    for control in filter(None, map(control_for, book.settings)):
        sections[control.key.partition(".")[0]].append(control)
    return render(
        visit,
        "settings/rules",
        book=book,
        shipped=shipped,
        save_as=_unused_name(visit, name) if shipped else name,
        sections={section: found for section, found in sections.items() if found},
        to_confirm=open_readings(parse_rule_book(book.text)),
        users=users,
        user_names=", ".join(map(visit.table_name, users)),
        words=RuleWords(visit.say),
    )


@router.get("/sheets/rule-book/name")
def name_sheet(
    visit: Manager, name: str = "yonma", to: Literal["copy", "rename"] = "copy"
) -> HTMLResponse:
    visit.rules(name)
    offered = _unused_name(visit, name) if to == "copy" else name
    return render(visit, "sheets/rule-book-name", name=name, to=to, offered=offered)


@router.get("/sheets/rule-book/versions")
def versions_sheet(visit: Manager, name: str = "yonma") -> HTMLResponse:
    versions = list_versions(visit, name)
    return render(visit, "sheets/rule-book-versions", name=name, versions=versions)


def _unused_name(visit: Visit, base: str) -> str:
    stem = visit.say("rule-form.our", visit.say.book(base)) if base in SHIPPED_BOOKS else base[:36]
    names = (stem if number == 1 else f"{stem} {number}" for number in count(1))
    return next(name for name in names if not is_taken(visit, name))
