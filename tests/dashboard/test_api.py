import codecs
import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from dashboard import Spell
from dashboard.web import gate
from dashboard.web.api import tables as table_routes
from referee import judge, load_rule_book, parse_rule_book, read_record
from tests.dashboard.shop import pressed_by, won
from tests.support.live import until
from tests.support.story import Story


def decide(client, action, version, **more):
    body = {"action": action, "version": version, **more}
    return client.post("/api/incidents/1/decisions", json=body)


def scores(client):
    return client.get("/api/tables/1").json()["standing"]["scores"]


def test_an_incident_has_its_public_keys_and_a_clip_that_comes_in_parts(dashboard, staff):
    dashboard.sees(pressed_by(2))
    dashboard.cut_clips()
    (incident,) = staff.get("/api/incidents").json()
    assert incident.keys() >= {"t", "cause", "mended_at", "evidence", "id", "clip_start"}
    keys = ("rule", "seat", "hand", "certainty", "penalty", "clip")
    assert [incident[k] for k in keys] == ["button-press", 2, 0, "sure", "chombo", "/clips/1.mp4"]
    part = staff.get(incident["clip"], headers={"Range": "bytes=2-4"})
    assert (part.status_code, part.content) == (206, b"ske")
    for missing in ("2", "-1", "9" * 30):
        assert staff.get(f"/clips/{missing}.mp4").status_code == 404


def test_only_the_clip_that_someone_opens_is_hurried(dashboard, staff):
    for table in "121":
        staff.post(f"/api/tables/{table}/bookmarks")
    for listing in ("/", "/review", "/api/incidents"):
        staff.get(listing).raise_for_status()
    assert dashboard.shop.hurried == []
    staff.get("/incidents/2").raise_for_status()
    assert staff.get("/clips/1.mp4").status_code == 404
    assert dashboard.shop.hurried == [2, 1]
    assert [clip.incident for clip in dashboard.archive.evidence.wanted()] == [3, 2, 1]


def test_an_incidents_own_page_has_a_picture_before_its_clip_is_cut(staff):
    staff.post("/api/tables/1/bookmarks")
    assert "/clips/1/0.jpg" not in staff.get("/review").text
    assert "/clips/1/0.jpg" in staff.get("/incidents/1").text
    assert staff.get("/clips/1/0.jpg").content == b"early"
    assert staff.get("/clips/1/2.jpg").status_code == 404


def test_incidents_come_as_the_newest_page_oldest_first(staff):
    for table in "12121":
        staff.post(f"/api/tables/{table}/bookmarks")

    def listed(query):
        return [each["id"] for each in staff.get(f"/api/incidents?{query}").json()]

    assert [listed("limit=2"), listed("limit=2&before=4"), listed("table=2")] == [
        [4, 5],
        [2, 3],
        [2, 4],
    ]


def test_a_confirmed_penalty_reaches_the_floor_and_a_late_decision_is_told(dashboard, staff):
    other = dashboard.signed_in("Suzuki")
    staff.post("/api/tables/1/game", json={})
    dashboard.sees(pressed_by(2), swept=True)
    assert decide(staff, "confirm", 0, seat=3).json()["decisions"][0]["who"] == "Sato"
    assert scores(staff) == [29000, 27000, 27000, 17000]
    other.headers["Accept-Language"] = "ja"
    late = decide(other, "dismiss", 0)
    assert (late.status_code, late.json()["detail"][:7]) == (409, "ほかのスタッフ")
    assert decide(other, "undo", 1).json()["status"] == "open"
    assert scores(staff) == [25000] * 4


def test_staff_run_a_game_and_put_its_standing_right(dashboard, staff):
    staff.post("/api/tables/1/game", json={"players": ["A", "B", "C", "D"], "winds": 1})
    standing = {"wind": 0, "kyoku": 1, "honba": 2, "scores": [40000, 30000, 20000, 10000]}
    assert staff.patch("/api/tables/1/standing", json=standing).status_code == 204
    dashboard.sees(Story().discards(0, "1m"))
    table = staff.get("/api/tables").json()[0]
    assert (table["players"][1], table["turn"], table["standing"]["honba"]) == ("B", 1, 2)
    entered = staff.post("/api/tables/1/fouls", json={"rule": "false-win", "seat": 1}).json()
    assert (entered["status"], entered["payments"]) == ("confirmed", [4000, -8000, 2000, 2000])
    dashboard.sees(Story().discards(0, "1m"), swept=True)
    assert staff.delete("/api/tables/1/game").json()["results"] == [34.0, -8.0, -8.0, -18.0]


def test_only_a_sure_incident_with_a_penalty_alerts(dashboard, staff):
    dashboard.sees(Story().fills(0, *[0] * 7), "1")
    dashboard.sees(Story().discards(0, "3m").calls(1, "chi", "45m", reading=0.85), "2")
    dashboard.sees(Story().discards(0, "3m").calls(1, "chi", "46m", reading=0.85), "2")
    assert [(i["certainty"], i["penalty"]) for i in staff.get("/api/incidents").json()] == [
        ("sure", "warning"),
        ("review", "dead-hand"),
    ]
    news = staff.get("/api/live").json()
    assert (news["waiting"], news["alerts"]) == (2, [])
    dashboard.sees(pressed_by(2), key="next")
    assert staff.get("/api/live").json()["alerts"] == [
        {"link": "/incidents/3", "text": "Table 1 · Top seat · Button press"}
    ]


def test_a_silent_trial_lists_and_a_muted_foul_does_not(dashboard, manager):
    def seen():
        news = manager.get("/api/live").json()
        return len(news["alerts"]), news["waiting"], len(manager.get("/api/incidents").json())

    dashboard.sees(pressed_by(2))
    assert seen() == (1, 1, 1)
    manager.patch("/api/settings", json={"silent": True})
    assert seen() == (0, 1, 1)
    manager.patch("/api/settings", json={"silent": False, "muted": ["button-press"]})
    assert seen() == (0, 0, 0)
    assert len(manager.get("/api/incidents?rule=button-press").json()) == 1


def test_a_waiting_page_hears_of_an_incident_and_of_a_dead_camera(dashboard, staff, monkeypatch):
    def news_after(happening):
        after = staff.get("/api/live").json()["urgent"]
        with ThreadPoolExecutor() as pool:
            waiting = pool.submit(staff.get, f"/api/live?after={after}")
            with pytest.raises(TimeoutError):
                waiting.result(0.25)
            happening()
            return waiting.result(20).json()

    monkeypatch.setattr(table_routes, "_LONG_POLL_S", 30)
    assert news_after(lambda: dashboard.sees(pressed_by(2)))["alerts"]
    dead = {"2": {"state": "blind", "cause": "no-signal"}}
    news = news_after(lambda: dashboard.shop.health.update(dead))
    assert news["unwell"] == [{"link": "/tables/2", "text": "Table 2 · No picture"}]


def test_with_no_news_the_wait_ends_by_itself(staff):
    news = staff.get("/api/live").json()
    assert staff.get(f"/api/live?after={news['urgent']}").json() == news


def test_a_doubtful_tile_is_marked_and_correcting_it_judges_again(dashboard, staff):
    dashboard.sees(Story().discards(0, "3m").calls(1, "chi", "45m").discards(1, "6m", reading=0.8))
    (doubtful,) = [e for e in staff.get("/api/hands/1/events").json() if e["doubtful"]]
    assert len(staff.get("/api/incidents").json()) == 1
    path, right = f"/api/hands/1/events/{doubtful['index']}", {"tiles": {"pai": "7m"}}
    assert staff.put(path, json=right | {"t": doubtful["t"] + 9}).status_code == 409
    assert staff.put(path, json=right | {"t": doubtful["t"]}).json()["incidents"] == 0
    assert not any(event["doubtful"] for event in staff.get("/api/hands/1/events").json())
    staff.put(path, json={"tiles": None})
    assert len(staff.get("/api/hands/1/events").json()) == 3
    staff.put(path, json={"tiles": {}})
    assert len(staff.get("/api/hands/1/events").json()) == 4


@pytest.mark.parametrize("kind", ["mjai", "tenhou6"])
def test_what_is_exported_is_imported_again_with_the_same_result(dashboard, staff, kind):
    dashboard.sees(won(), swept=True)
    exported = staff.get(f"/api/games/1/export?format={kind}")
    assert ("MADE UP" in exported.headers["x-tenkame-notes"]) == (kind == "tenhou6")
    (hand,) = judge(read_record(exported.content).events, load_rule_book("yonma")).hands
    assert hand.result.wins[0].event.actor == 1
    sent = staff.post("/api/imports?name=../牌譜.json", content=exported.content)
    assert sent.status_code == 202
    until(lambda: staff.get("/api/imports").json()["state"] == "done")
    imported = staff.get("/api/hands?table=imports").json()[0]
    assert (imported["source"], imported["deltas"]) == ("../牌譜.json", hand.result.deltas)


def test_uploads_go_one_at_a_time_and_leave_nothing_behind(dashboard, staff, tmp_path):
    dashboard.shop.may_import.clear()
    assert staff.post("/api/imports?name=a.json", content=b"").json()["state"] == "judging"
    assert staff.post("/api/imports?name=b.json", content=b"").status_code == 409
    dashboard.shop.may_import.set()
    until(lambda: staff.get("/api/imports").json()["state"] == "failed")
    assert "ファイルが空です" in staff.get("/hands?lang=ja").text
    assert not (tmp_path / "uploads").exists()


def test_a_body_past_its_limit_is_refused_with_or_without_a_length(manager, monkeypatch, tmp_path):
    monkeypatch.setitem(gate._UPLOAD_BYTES, "/api/imports", 1000)
    for body in (b"x" * 1001, iter([b"x" * 600] * 2)):
        assert manager.post("/api/imports?name=a.mp4", content=body).status_code == 413
    assert manager.get("/api/imports").json()["state"] == "idle"
    assert not (tmp_path / "uploads").exists()
    assert manager.post("/api/rule-books", content=b" " * 500_000).status_code == 413


def test_a_change_to_a_table_leaves_the_rest_of_it_alone(dashboard, manager):
    manager.patch("/api/tables/1/settings", json={"link_port": "COM3"})
    manager.patch("/api/tables/1/settings", json={"chairs": ["窓", "", "", ""]})
    own = dashboard.shop.own["1"]
    assert (own.name, own.link_port, own.chairs[0]) == ("Table 1", "COM3", "窓")
    for wrong in ({"name": None}, {"name": ""}, {"chairs": ["one"]}, {"colour": "red"}):
        assert manager.patch("/api/tables/1/settings", json=wrong).status_code == 422
    assert manager.post("/api/tile-sets?table=1&layout=yonma", content=b"photo").is_success
    assert dashboard.shop.learnt == [("1", b"photo", "yonma")]


def test_penalties_are_edited_and_the_rest_of_the_book_is_kept(dashboard, manager):
    penalties = {
        "premature-draw": "warning",
        "button-press.pressed-only": "allowed",
        "empty-call": "chombo",
        "flower-discard": "deposit",
        "six-per-row": "warning",
    }
    body = {"name": "ours", "base": "yonma", "penalties": penalties}
    text = manager.post("/api/rule-books/penalties", json=body).json()["text"]
    book = parse_rule_book(dashboard.shop.books["ours"])
    for key, penalty in penalties.items():
        rule, _, cause = key.partition(".")
        assert book.foul(rule).penalty_for(cause) == penalty
    assert (book.foul("button-press").penalty, book.foul("empty-call").check_tile) == ("chombo", 1)
    assert len(set(text.splitlines()) - set(dashboard.shop.books["yonma"].splitlines())) == 4


def test_a_rule_book_with_a_mistake_is_not_saved(dashboard, manager):
    text = dashboard.shop.books["yonma"].replace("double-ron =", "duble-ron =")
    answer = manager.post("/api/rule-books?lang=ja", json={"name": "ours", "text": text})
    assert answer.json()["detail"].endswith("近いのは「double-ron」です。")
    assert "ours" not in dashboard.shop.books
    assert manager.put("/api/hands/1/rules", json={"rules": "/etc/passwd"}).status_code == 404


def test_the_report_counts_a_business_day_and_opens_in_excel(dashboard, manager):
    dashboard.sees(pressed_by(2), swept=True)
    dashboard.sees(pressed_by(2), "2")
    decide(manager, "confirm", 0)
    manager.post("/api/tables/1/bookmarks")
    manager.patch("/api/tables/1/settings", json={"name": "=1+1"})
    manager.patch("/api/tables/2/settings", json={"name": "1-2"})
    hour = (datetime.now().hour + 12) % 24  # So that now is nowhere near the day's ends.
    since = datetime.fromisoformat(manager.get(f"/api/report?hour={hour}").json()["since"])
    for start, end, cause in ((0, 1200, None), (1200, 1290, "dark")):
        at = since.timestamp() - 600 + start
        spell = Spell(table="1", footage="1", start=start, end=end, at=at, cause=cause)
        dashboard.archive.spells.store(spell)
    saved = manager.get(f"/api/report.csv?hour={hour}&lang=ja").content
    assert saved.startswith(codecs.BOM_UTF8)
    rows = list(csv.reader(io.StringIO(saved.decode("utf-8-sig"), newline="")))
    assert rows[3:5] == [
        ["'=1+1", "1", "10.0", "1.5", "1", "0", "0"],
        ["'1-2", "1", "0.0", "0.0", "0", "0", "1"],
    ]
    assert rows[6:] == [["反則", "確定", "却下", "判断待ち"], ["ボタンの誤操作", "1", "0", "1"]]
    assert manager.get("/api/report?day=2020-01-01").json()["rules"] == []


@pytest.mark.parametrize(
    "body",
    ["", "[", "[]", "null", '{"name": "\\ud800", "rule": "\\ud800", "table": 1e999}', "[" * 9999],
)
def test_a_body_that_makes_no_sense_is_refused_and_breaks_nothing(dashboard, manager, body):
    dashboard.sees(pressed_by(2))
    for method, path in dashboard.routes():
        if method not in ("GET", "DELETE"):
            headers = {"Content-Type": "application/json"}
            answer = manager.request(method, path, content=body, headers=headers)
            assert answer.is_success or (answer.is_client_error and answer.json()["detail"])


def test_the_api_is_described(staff):
    described = staff.get("/api/openapi.json").json()
    assert "clip" in described["components"]["schemas"]["Incident"]["properties"]
    assert "http" not in json.dumps(described["info"])
    assert staff.get("/docs").status_code == 404
