"""Help: the manual, at the same paths as in docs/ so that its relative links work."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from dashboard.web.manual import PAGES, read_page, translation
from dashboard.web.render import render
from dashboard.web.visit import Refusal, Staff

router = APIRouter(include_in_schema=False)


@router.get("/help/")
def contents(visit: Staff) -> HTMLResponse:
    return manual_page(visit, "README")


@router.get("/help/{topic:path}.md")
def manual_page(visit: Staff, topic: str) -> HTMLResponse:
    name = f"{topic}.md"
    if name not in PAGES:
        raise Refusal(404, "not-found")
    page = read_page(PAGES[translation(name, visit.say.language)])
    return render(visit, "manual", page=page, is_contents=topic.startswith("README"))
