"""Uploads in parts, across restarts, cancelled and deleted; and long ones, which block nobody."""

import json
import sqlite3
import time
from contextlib import closing
from types import SimpleNamespace

import pytest

from dashboard import Archive, Conflict, Filter, IncidentFilter, Rules, Spell, Standing
from dashboard.archive import drafts, judging
from dashboard.archive.game_log import append
from dashboard.archive.tellings import save_rules
from dashboard.web import importer
from referee import HandEnd, parse_rule_book, read_record, rule_book_text, to_mjai
from referee.ledger.entries import Rebooked
from tenkame.service.importing import _filmed_games, recorded_games
from tests.dashboard.shop import Dashboard, pressed_by, won
from tests.support.live import until
from tests.support.stored import decide, incidents

NAMES = ["青木", "伊藤", "上田", "江口"]
YONMA, SANMA, TENHOU = (Rules(n, rule_book_text(n)) for n in ("yonma", "sanma", "tenhou"))


def record(games=1, hands=1):
    """In MJAI, played under `tenhou`."""
    story = won().add(HandEnd)
    lines = to_mjai(story.judgement, story.rules)[0].splitlines()[1:]
    hand = [line for line in lines if "end_game" not in line]
    start = json.dumps({"type": "start_game", "names": NAMES, "tenkame": {"rules": "tenhou"}})
    return "\n".join([start, *hand * hands, '{"type": "end_game"}'] * games).encode()


def games_in(data):
    return recorded_games(read_record(data), parse_rule_book(YONMA.text))


def ends(client):
    until(lambda: client.get("/api/imports").json()["state"] not in ("receiving", "judging"))
    return client.get("/api/imports").json()


def uploaded(client, data, **query):
    sent = client.post("/api/imports", params={"name": "a.jsonl"} | query, content=data)
    assert sent.status_code == 202
    return ends(client)["games"]


def begin(client, data, **query):
    about = {"name": "牌譜.jsonl", "size": len(data), "modified": 7} | query
    return client.post("/api/imports", params=about)


def send(client, job, data, start, end=None):
    return client.put(f"/api/imports?id={job['id']}&offset={start}", content=data[start:end])


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(importer, "time", clock)
    return clock


def test_a_file_comes_in_parts_with_its_progress_and_time_left(clock, staff):
    data = record().ljust(4000)
    job = begin(staff, data).json()
    send(staff, job, data, 0, 1000)
    clock.now += 10
    now = send(staff, job, data, 1000, 2000).json()
    assert (now["received"], now["progress"], now["seconds_left"]) == (2000, 0.5, 20)
    assert "50%" in staff.get("/sheets/upload-progress").text
    assert send(staff, job, data, 1000, 2000).status_code == 409  # Sent twice.
    assert send(staff, {"id": "other"}, data, 2000).status_code == 404
    assert send(staff, job, data + b" ", 2000).status_code == 400
    send(staff, job, data, 2000)
    assert ends(staff)["games"] == [1]


def test_an_upload_that_stops_is_shown_and_goes_on_after_a_restart(clock, dashboard, staff):
    data = record()
    send(staff, begin(staff, data, rules="sanma").json(), data, 0, 100)
    staff = Dashboard(dashboard.archive).signed_in("Sato")
    clock.now += 20
    assert "has stopped arriving" in staff.get("/hands").text
    assert begin(staff, data, modified=8).status_code == 409  # Another file of the same name.
    job = begin(staff, data).json()
    assert job["received"] == 100
    send(staff, job, data, 100)
    assert staff.get(f"/api/games/{ends(staff)['games'][0]}").json()["rule_book"] == "sanma"


def test_a_stalled_upload_makes_way_and_is_given_up_after_a_day(clock, staff, tmp_path):
    begin(staff, record())
    clock.now += 121
    assert begin(staff, record(), name="next.json").json()["name"] == "next.json"
    clock.now += 25 * 3600
    assert ends(staff)["problem"] == "the upload stalled"
    assert not (tmp_path / "uploads").exists()


@pytest.mark.parametrize(("restarts", "state"), [(1, "done"), (3, "failed")])
def test_judging_starts_again_after_a_restart_but_not_for_ever(
    dashboard, staff, monkeypatch, restarts, state
):
    with monkeypatch.context() as killed:
        killed.setattr(importer.Importer, "_judge", lambda *_: None)
        staff.post("/api/imports?name=a.jsonl", content=record())
        for _ in range(restarts - 1):
            Dashboard(dashboard.archive)
    staff = Dashboard(dashboard.archive).signed_in("Sato")
    assert ends(staff)["state"] == state
    assert ("サービスが止まりました" in staff.get("/hands?lang=ja").text) == (state == "failed")


@pytest.mark.parametrize("sent", [100, None], ids=["receiving", "judging"])
def test_a_cancelled_upload_leaves_nothing(dashboard, staff, tmp_path, monkeypatch, sent):
    threads, data = [], record()
    monkeypatch.setattr(
        importer, "Thread", lambda **job: SimpleNamespace(start=lambda: threads.append(job))
    )
    job = begin(staff, data).json()
    send(staff, job, data, 0, sent)
    assert staff.delete(f"/api/imports?id={job['id']}").json()["state"] == "cancelled"
    assert not (tmp_path / "uploads").exists()
    monkeypatch.setattr(importer.os, "nice", lambda _: None)
    for thread in threads:  # It had opened the file before that was deleted.
        (tmp_path / "opened.jsonl").write_bytes(data)
        thread["target"](*thread["args"][:2], tmp_path / "opened.jsonl")
    assert len(threads) == (sent is None)
    assert staff.get("/api/hands").json() == []
    assert staff.delete(f"/api/imports?id={job['id']}").json()["state"] == "idle"


def test_a_record_keeps_its_names_and_suggests_its_rule_book(staff):
    (suggested,), (chosen,) = uploaded(staff, record()), uploaded(staff, record(), rules="yonma")
    games = [staff.get(f"/api/games/{game}").json() for game in (suggested, chosen)]
    assert [game["rule_book"] for game in games] == ["tenhou", "yonma"]
    assert games[0]["players"] == NAMES


def test_an_upload_is_deleted_by_the_game_or_whole_and_can_be_sent_again(dashboard, manager):
    dashboard.sees(won(), swept=True)
    assert uploaded(manager, record(3)) == uploaded(manager, record(3)) == [2, 3, 4]
    assert manager.delete("/api/games/1").status_code == 409
    assert manager.delete("/api/games/3").status_code == 204
    assert uploaded(manager, record(3)) == [2, 5, 4]
    assert "(games: 3)" in manager.get("/games/5").text
    assert manager.delete("/api/games/5?whole_file=true").status_code == 204
    assert [hand["game"] for hand in manager.get("/api/hands").json()] == [1]
    assert manager.get("/api/imports").json()["games"] == []
    assert manager.get("/api/accesses").json()[0]["action"] == "delete-import"


@pytest.fixture
def filmed(dashboard):
    """An uploaded video with a sure chombo, and its clip."""
    archive, book = dashboard.archive, parse_rule_book(YONMA.text)
    games = _filmed_games(pressed_by(2).log, book, None)
    archive.spells.store(Spell(table="imports", footage="@1", start=0, end=9, at=time.time()))
    (game,) = archive.imports.add("a.mp4", games, YONMA, "@1")
    dashboard.cut_clips()
    return game


def test_a_video_is_deleted_with_its_clips_unless_one_is_held(dashboard, staff, filmed, tmp_path):
    deleted = []
    dashboard.shop.delete_footage = lambda *given: deleted.append(given)
    staff.post("/api/incidents/1/decisions", json={"action": "hold", "version": 0})
    assert staff.delete(f"/api/games/{filmed}").status_code == 409
    assert (tmp_path / "evidence" / "1").exists()
    staff.post("/api/incidents/1/decisions", json={"action": "release", "version": 1})
    assert staff.delete(f"/api/games/{filmed}").status_code == 204
    assert deleted == [(["@1"], [1])]
    assert not (tmp_path / "evidence" / "1").exists()
    assert dashboard.archive.spells.between("@1", 0, 9) == []


def test_an_upload_is_not_in_the_report_or_the_floors_counts(staff, filmed):
    assert len(staff.get("/api/incidents").json()) == 1
    report, live = (staff.get(f"/api/{path}").json() for path in ("report", "live"))
    assert [line["table"] for line in report["tables"]] == ["1", "2"]
    assert (report["rules"], live["waiting"], live["alerts"]) == ([], 0, [])
    assert "Imported" not in staff.get("/api/report.csv").text


def is_unlocked(archive):
    with closing(sqlite3.connect(archive.database.path, 0, isolation_level=None)) as db:
        return db.execute("BEGIN IMMEDIATE").connection.in_transaction


def test_an_import_is_judged_without_the_lock_and_appears_whole(dashboard, monkeypatch):
    archive, judge, looks = dashboard.archive, judging.case_of, []

    def spying(db, *rest):
        if db.execute("PRAGMA database_list").fetchone()["file"] == "" and len(looks) < 6:
            looks.append((is_unlocked(archive), archive.hands.page(Filter(table="imports"))))
            dashboard.sees(pressed_by(2), swept=True, key=f"live {len(looks)}")
        return judge(db, *rest)

    monkeypatch.setattr(judging, "case_of", spying)
    games = archive.imports.add("a", games_in(record(2, 3)), YONMA, None)
    assert looks == [(True, [])] * 6
    assert [len(archive.games.get(game).hands) for game in games] == [3, 3]
    assert len(archive.hands.page(Filter(table="1"))) == 6


def test_an_import_that_is_stopped_half_way_stores_nothing(dashboard):
    def stop(share):
        if share > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        dashboard.archive.imports.add("a", games_in(record(3)), YONMA, None, stop)
    assert dashboard.archive.hands.page(Filter()) == []


def rebook(db, game):
    append(db, game, Rebooked(book=save_rules(db, TENHOU), name="tenhou"))
    judging.judge_game(db, game, 0)


def test_a_long_game_is_edited_without_the_lock_and_with_the_same_result(tmp_path, monkeypatch):
    judge, results = judging.case_of, []
    for longest in (2, 99):
        (tmp_path / str(longest)).mkdir()
        with Archive(tmp_path / str(longest)) as archive, monkeypatch.context() as patch:
            (given,) = _filmed_games(pressed_by(2).log, parse_rule_book(YONMA.text), None)
            given.hands.extend(games_in(record(1, 3))[0].hands)
            (game,) = archive.imports.add("a", [given], YONMA, None)

            def unlocked(*arguments, archive=archive):
                assert is_unlocked(archive)
                return judge(*arguments)

            patch.setattr(drafts, "_LONG_GAME_HANDS", longest)
            patch.setattr(judging, "case_of", unlocked if longest == 2 else judge)
            archive.changes.undo(game, archive.changes.rebook_game(game, SANMA), "Sato")
            archive.changes.rebook_game(game, TENHOU)
            archive.games.open_at(game, Standing(wind=1, kyoku=2), "Sato")
            sheet, (incident,) = archive.games.get(game), archive.incidents.page(IncidentFilter())
            points = [row.points for row in sheet.rows]
            results.append((points, sheet.standing, sheet.rule_book, incident.id, incident.penalty))
    assert results[0] == results[1]
    assert results[0][2:] == ("tenhou", 1, "warning")


def test_a_draft_does_not_overwrite_what_was_changed_meanwhile(dashboard, filmed):
    archive = dashboard.archive

    def both():
        with drafts.drafting(archive.database, filmed, {"entries": 1}) as db:
            rebook(db, filmed)
            archive.games.seat(filmed, NAMES, "Sato")

    with pytest.raises(Conflict):
        both()
    sheet = archive.games.get(filmed)
    assert (sheet.players, sheet.rule_book) == (NAMES, "yonma")


def test_a_decision_in_a_long_upload_is_judged_without_the_lock_and_outlasts_a_colleagues(
    dashboard, monkeypatch
):
    archive, judge, looks = dashboard.archive, judging.case_of, []
    presses = [
        _filmed_games(pressed_by(seat).log, parse_rule_book(YONMA.text), None)[0] for seat in (2, 3)
    ]
    (given,) = games_in(record(1, 3))
    given.hands.extend(each.hands[0] for each in presses)
    (game,) = archive.imports.add("a", [given], YONMA, None)
    first, second = (each.id for each in incidents(archive))

    def spying(*arguments):
        looks.append(is_unlocked(archive))
        if len(looks) == 1:
            decide(archive, second, "confirm")
        return judge(*arguments)

    monkeypatch.setattr(drafts, "_LONG_GAME_HANDS", 2)
    monkeypatch.setattr(judging, "case_of", spying)
    decide(archive, first, "confirm")
    assert set(looks) == {True}
    assert [len(each.decisions) for each in incidents(archive, status="confirmed")] == [1, 1]
    assert [row.cause for row in archive.games.get(game).rows].count("chombo") == 2
