"""The incident page and its API."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, Header, HTTPException, Request
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.staticfiles import StaticFiles
from fastapi.templating import Jinja2Templates

from dashboard._wording import preferred_language, wording
from referee import Language, foul_name, foul_sentence, penalty_name

_HERE = Path(__file__).parent


@dataclass(frozen=True)
class Clip:
    """An incident, as `tenkame judge --json` gives it, with its footage."""

    incident: dict[str, Any]
    path: Path
    start: float  # The input's time at the clip's first frame.


def demo_app(clips: Sequence[Clip], blind: Sequence[Sequence[float]]) -> FastAPI:
    """There is no sign-in, so this is for loopback only."""
    # The generated API pages load their scripts from the internet.
    app = FastAPI(title="Tenkame", docs_url=None, redoc_url=None)
    # Otherwise a web page could reach it by pointing a name of its own at 127.0.0.1.
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])
    app.mount("/static", StaticFiles(directory=_HERE / "_static"))
    templates = Jinja2Templates(_HERE / "_pages")
    templates.env.globals.update(
        foul_name=foul_name, foul_sentence=foul_sentence, penalty_name=penalty_name
    )
    listed = [
        {
            "id": number,
            **clip.incident,
            "clip": f"/clips/{number}.mp4",
            "clip_start": round(clip.start, 2),
        }
        for number, clip in enumerate(clips)
    ]

    @app.get("/healthz")
    def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/api/incidents")
    def incidents() -> list[dict[str, Any]]:
        return listed

    @app.get("/clips/{number}.mp4")
    def clip(number: int) -> FileResponse:
        if not 0 <= number < len(clips):
            raise HTTPException(404, "no such clip")
        return FileResponse(clips[number].path, media_type="video/mp4")

    @app.get("/", include_in_schema=False)
    def page(
        request: Request,
        lang: Language | None = None,
        accept_language: Annotated[str, Header()] = "",
    ) -> HTMLResponse:
        language = lang or preferred_language(accept_language)
        context = {
            "language": language,
            "say": wording(language),
            "incidents": listed,
            "blind": blind,
        }
        headers = {
            "Content-Security-Policy": "default-src 'self'; img-src 'self' data:",
            "Vary": "Accept-Language",
        }
        return templates.TemplateResponse(request, "incidents.html", context, headers=headers)

    return app
