"""Finds the pages of the manual in docs/, and turns their Markdown into HTML."""

import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

from referee import Language

# The wheel installs docs/ beside the packages, where it also lies in a checkout.
_FOLDER = Path(__file__).parents[2] / "docs"
# By their paths under docs/. A request can name only these, and so no other file on the PC.
PAGES = {path.relative_to(_FOLDER).as_posix(): path for path in _FOLDER.rglob("*.md")}
IMAGES = _FOLDER / "images"
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")


@dataclass(frozen=True)
class Page:
    title: str
    language: Language
    html: str


def translation(name: str, language: Language) -> str:
    """The same page in `language`, or in English if it has not been translated."""
    english = name.replace(".ja.md", ".md")
    japanese = english.removesuffix(".md") + ".ja.md"
    return japanese if language == "ja" and japanese in PAGES else english


def read_page(path: Path) -> Page:
    tokens = _MARKDOWN.parse(path.read_text(encoding="utf-8"))
    headings = []
    for token, text in pairwise(tokens):
        if token.type == "heading_open":
            headings.append(text.content)
            token.attrSet("id", _anchor(text.content))
    html = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    return Page(headings[0], "ja" if path.name.endswith(".ja.md") else "en", html)


def _anchor(heading: str) -> str:
    """The id that GitHub gives a heading, so that one link works both there and here."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
