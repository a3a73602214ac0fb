import re
from datetime import datetime
from html import unescape

from dashboard import SeenHand
from referee import HandEnd, parse_rule_book
from tenkame.service.importing import _filmed_games
from tests.dashboard.shop import pressed_by


def pressed_at(dashboard, *moment):
    rules, date = dashboard.shop.rules("yonma"), datetime(*moment).timestamp()
    log = pressed_by(2).add(HandEnd).log
    dashboard.archive.hands.store(SeenHand(str(date), 0, "1", "1", rules, log, True, date))


def listed(client, path):
    return re.findall(r'<(?:article [^>]*|a )id="(?:incident|hand)-(\d+)"', client.get(path).text)


def test_review_and_the_report_share_the_business_day(dashboard, staff):
    for day, hour in ((1, 4), (1, 23), (2, 1), (2, 6)):
        pressed_at(dashboard, 2026, 3, day, hour)
    assert listed(staff, "/review?day=2026-03-01") == ["3", "2"]
    assert listed(staff, "/review?day=2026-03-01&by=00:30") == ["2"]
    assert listed(staff, "/hands?day=2026-03-01&by=02:00") == ["3", "2"]
    assert staff.get("/api/report?day=2026-03-01").json()["rules"][0]["open"] == 2


def test_each_count_in_the_report_links_to_as_many_as_it_counts(dashboard, manager):
    for key in "abc":
        dashboard.sees(pressed_by(2), swept=True, key=key)
    manager.post("/api/incidents/1/decisions", json={"action": "confirm", "version": 0})
    manager.post("/api/tables/1/bookmarks")
    rules = dashboard.shop.rules("yonma")
    upload = _filmed_games(pressed_by(1).log, parse_rule_book(rules.text), None)
    dashboard.archive.imports.add("a.mp4", upload, rules, None)
    manager.patch("/api/settings", json={"name": "雀荘あおば"})
    page = manager.get("/report?days=2").text
    links = re.findall(r'class="counted" href="(.*?)">(\d+)<', page)
    assert [int(count) for _, count in links] == [3, 1, 2, 3, 1, 2]
    assert [len(listed(manager, unescape(link))) for link, _ in links] == [3, 1, 2, 3, 1, 2]
    assert "雀荘あおば" in re.search("<h1>.*</h1>", page)[0]
