"""The manual: that Help shows it, and that what it names exists."""

import re
from pathlib import Path
from urllib.parse import unquote, urljoin

import pytest
from typer.main import get_command

from dashboard.web.manual import PAGES, read_page
from dashboard.web.words import PHRASES, Words
from referee import CAUSES
from tenkame.cli import app

ROOT = Path(__file__).parents[2]
EVERY_PAGE = [*ROOT.glob("*.md"), *PAGES.values()]
GUIDES = [name for name in PAGES if name.startswith(("owner/", "staff/"))]


def text(path):
    return path.read_text(encoding="utf-8")


def links(html):
    return [link for link in re.findall(r'(?:href|src)="(.*?)"', html) if "://" not in link]


@pytest.mark.parametrize(("language", "title"), [("en", "A shift"), ("ja", "出勤から閉店まで")])
def test_help_leads_to_every_page_and_picture_in_the_readers_language(staff, language, title):
    assert 'href="/help/"' in staff.get(f"/settings?lang={language}").text
    titles, seen, waiting = set(), set(), ["/help/"]
    while waiting:
        answer = staff.get(waiting.pop())
        assert answer.status_code == 200, answer.url
        if answer.headers["content-type"].startswith("image/"):
            continue
        article = answer.text.partition("<article")[2].partition("</article>")[0]
        titles.add(re.search(r"<h1.*?>(.*)</h1>", article)[1])
        # A link with a query switches the language.
        found = {urljoin(answer.url.path, link) for link in links(article) if "?" not in link}
        found = {link.partition("#")[0] for link in found}
        waiting += found - seen
        seen |= found
    assert title in titles
    assert len(titles) == sum(not name.endswith(".ja.md") for name in PAGES)
    assert f"/help/images/incident.{language}.jpg" in seen


def test_switching_language_turns_a_page_into_its_twin(staff):
    assert "Ruling on a foul" in staff.get("/help/staff/fouls.ja.md?lang=en").text
    assert "反則を判定する" in staff.get("/help/staff/fouls.md?lang=ja").text


@pytest.mark.parametrize("path", ["nothing.md", "staff", "%2e%2e/README.md", "images/nothing.jpg"])
def test_help_shows_nothing_but_the_manual(staff, path):
    assert staff.get(f"/help/{path}").status_code == 404


def test_every_link_leads_to_a_file_and_a_heading():
    html = {path: read_page(path).html for path in EVERY_PAGE}
    broken = []
    for path in EVERY_PAGE:
        for link in links(html[path]):
            name, _, heading = unquote(link).partition("#")
            target = (path.parent / name.partition("?")[0]).resolve() if name else path
            if not target.exists() or (heading and f'id="{heading}"' not in html[target]):
                broken.append((path.name, unquote(link)))
    assert broken == []


@pytest.mark.parametrize("name", [name for name in GUIDES if not name.endswith(".ja.md")])
def test_a_guide_and_its_japanese_twin_have_the_same_parts(name):
    def parts(name):
        return re.findall(r"<(h2|li|tr|img|pre|blockquote)\b", read_page(PAGES[name]).html)

    assert parts(name.replace(".md", ".ja.md")) == parts(name)


@pytest.mark.parametrize("name", GUIDES)
def test_a_guides_bold_words_are_on_the_screen(name):
    page = read_page(PAGES[name])
    say = Words(page.language)
    shown = {pair[page.language == "en"] for pair in PHRASES.values()}
    shown |= {*map(say.foul, CAUSES), say.penalty("warning"), say.penalty("allowed")}
    assert set(re.findall(r"\*\*(.+?)\*\*", text(PAGES[name]))) - shown == set()
    assert "**" not in page.html  # Markdown ignores some asterisks next to Japanese punctuation.


def test_the_commands_and_options_in_the_manual_exist_and_no_command_is_left_out():
    commands, named = get_command(app).commands, set()
    for path in EVERY_PAGE:
        examples = re.findall(
            r"(?:^ *|`|bin/|-u tenkame )tenkame ([a-z]+)([^`#|\n]*)", text(path), re.MULTILINE
        )
        for name, rest in examples:
            command = commands[name]
            parts = [command, *getattr(command, "commands", {}).values()]
            params = [param for part in parts for param in part.params]
            options = {option for param in params for option in param.opts + param.secondary_opts}
            assert set(re.findall(r"--[a-z-]+", rest)) <= {*options, "--help"}, (path, name)
            named.add(name)
    assert named == set(commands)


def test_the_reference_lists_every_route_and_foul(staff):
    routes = staff.get("/api/openapi.json").json()["paths"]
    listed = re.findall(r"`(/[^`?]*)", text(PAGES["reference/api.md"]))
    served = {re.sub(r"{.*?}", "*", route.removeprefix("/api")) for route in routes}
    assert served - {re.sub("[A-Z]+", "*", route) for route in listed} == set()
    fouls = text(PAGES["reference/fouls.md"])
    assert [rule for rule in CAUSES if f"\n| `{rule}` |" not in fouls] == []
