import re
from pathlib import Path
from string import Formatter
from typing import get_args

import pytest

import dashboard as package
from dashboard import BlindCause
from dashboard.web.render import TILES
from dashboard.web.words import PHRASES
from referee import Need
from referee.ledger.rows import Cause
from referee.records import stored
from tests.dashboard.shop import PASSWORD, Dashboard, pressed_by, won
from tests.dashboard.test_secrecy import everything

WEB = Path(package.__file__).parent / "web"
NASTY = "<script>'\"&{0}{{7*7}}"


@pytest.mark.parametrize("language", ["ja", "en"])
def test_every_page_opens_and_peoples_names_stay_text(dashboard, language):
    manager, shop = dashboard.signed_in(NASTY, "manager"), dashboard.shop
    manager.headers["Accept-Language"] = language
    manager.patch("/api/settings", json={"name": NASTY})
    manager.patch("/api/tables/1/settings", json={"name": NASTY, "chairs": [NASTY] * 4})
    manager.post("/api/tables/1/game", json={"players": [NASTY, f"{NASTY} 2"]})
    shop.books[NASTY] = shop.books["yonma"] + f"# </textarea>{NASTY}"
    shop.health["2"] = {"state": "blind", "cause": "dark", "link": "lost", "box": NASTY}
    dashboard.sees(pressed_by(2), swept=True)
    dashboard.sees(won(), swept=True, key="next")
    dashboard.cut_clips()
    note = {"action": "note", "version": 0, "note": f"</textarea>{NASTY}"}
    manager.post("/api/incidents/1/decisions", json=note)
    manager.post("/api/tables/1/fouls", json={"rule": "conduct", "seat": 0})
    manager.post("/api/tables/2/bookmarks")
    answers = everything(dashboard, manager)
    more = ["/hands/2", "/tables/2", "/settings/tables/2"]
    answers |= {path: manager.get(path) for path in more}
    answers["own book"] = manager.get("/settings/rules", params={"name": NASTY})
    pages = {p: a for p, a in answers.items() if "html" in a.headers.get("content-type", "")}
    assert len(pages) > 30
    assert {answer.status_code for answer in pages.values()} == {200}
    assert max(answer.status_code for answer in answers.values()) < 500
    assert [path for path, page in pages.items() if "<script>" in page.text] == []
    assert sum("&lt;script&gt;&#39;&#34;&amp;{0}{{7*7}}" in a.text for a in pages.values()) > 20
    assert "default-src 'self'" in pages["/"].headers["content-security-policy"]


@pytest.mark.parametrize(
    ("accepted", "query", "words"),
    [
        ("", "", "席は不明"),
        ("fr, en-GB;q=0.8, ja;q=0.5", "", "Seat unknown"),
        ("en", "?lang=ja", "席は不明"),
    ],
)
def test_pages_follow_the_browsers_language_until_it_is_switched(
    dashboard, staff, accepted, query, words
):
    dashboard.sees(pressed_by(None))
    staff.headers["Accept-Language"] = accepted
    assert words in staff.get("/" + query).text
    assert words in staff.get("/review").text


def test_the_floor_is_honest_about_each_table(dashboard, staff):
    dashboard.shop.health = {"1": {"state": "blind", "cause": "frozen"}, "2": {"link": "lost"}}
    first, second = staff.get("/").text.split('id="table-')[1:]
    assert ("Picture frozen" in first, "Watching" in first, "data-picture" in first) == (1, 0, 0)
    assert "Link lost" in second
    dashboard.shop.health = {"2": {"recording": False}}
    assert ["Not recording" in card for card in staff.get("/").text.split('id="table-')] == [
        0,
        0,
        1,
    ]
    assert [each["link"] for each in staff.get("/api/live").json()["unwell"]] == ["/tables/2"]
    dashboard.shop.jpeg = None
    assert staff.get("/media/tables/2.jpg").status_code == 204


def test_the_review_is_filtered_and_paged(dashboard, staff):
    for number in range(15):
        dashboard.archive.incidents.bookmark("12"[number == 14], 70, "a")
    staff.post("/api/incidents/1/decisions", json={"action": "hold", "version": 1})

    def shown(query):
        page = staff.get(f"/review{query}").text
        older = re.findall(r'href="(\S*)" rel="next"', page)
        return [int(n) for n in re.findall(r'id="incident-(\d+)"', page)], older

    assert shown("?table=1&rule=&day=") == (list(range(14, 2, -1)), ["?table=1&amp;before=3"])
    assert shown("?table=1&before=3") == ([2, 1], [])
    assert shown("?show=held")[0] == [1]
    assert shown("?show=confirmed")[0] == shown("?day=2020-01-01&by=12:00")[0] == []
    assert staff.get("/review?day=never").status_code == 422


def test_a_phone_is_given_the_address_and_customers_the_days(dashboard, staff):
    addresses = ["http://127.0.0.1:8000/"]
    client = Dashboard(dashboard.archive, addresses=addresses.copy).stranger()
    addresses.insert(0, "http://192.0.2.5:8000/")  # The network came up after the service.
    client.post("/api/session", json={"name": "Sato", "password": PASSWORD})
    page = client.get("/connect").text
    assert re.findall(r'src="data:image/svg.*<code>(.*)</code>', page) == addresses[:1]
    assert "録画は7日、反則の場面は30日" in client.get("/notice?lang=ja").text


def test_both_languages_say_everything_with_the_same_blanks():
    def blanks(text):
        return sum(field is not None for _, field, _, _ in Formatter().parse(text))

    assert [key for key, (ja, en) in PHRASES.items() if blanks(ja) != blanks(en)] == []
    code = "".join(
        path.read_text(encoding="utf-8")
        for kind in ("py", "html", "js")
        for path in WEB.rglob(f"*.{kind}")
    )
    needed = {
        *re.findall(r'(?:say|self)\("([\w-]+\.[\w-]+)"(?! ~)', code),
        *(f"action.{key}" for key in re.findall(r'\.log(?:_view)?\("(.*?)"', code)),
        *(f"need.{need}" for need in get_args(Need)),
        *(f"row.{cause}" for cause in get_args(Cause)),
        *(f"event.{kind}" for kind in stored._EVENT_CLASSES),
        *(f"{part}.{cause}" for part in ("cause", "advice") for cause in get_args(BlindCause)),
    }
    assert len(needed) > 300
    assert needed - PHRASES.keys() == set()


def test_every_tile_is_drawn():
    drawn = re.findall(r'<symbol id="t(\w+)"', (WEB / "static" / "tiles.svg").read_text())
    assert sorted(drawn) == sorted([*TILES, "back", "unread"])
