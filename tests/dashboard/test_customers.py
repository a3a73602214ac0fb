"""Customers, their results, and disclosing and erasing what is held of them."""

import io
import json
import time
import zipfile
from datetime import date, timedelta

import pytest

from dashboard import Spell
from tests.support.games import Table, opening, won
from tests.support.stored import decide, incidents

NAME = "消したい客"


@pytest.fixture
def table(dashboard):
    return Table(dashboard.archive)


def play_game(table, *players, winner=1):
    table.new_game(*players)
    table.plays(won(winner=winner, payer=3))
    table.archive.games.end(table.name)


def player(client, name):
    (found,) = client.get("/api/players", params={"q": name}).json()
    return client.get(f"/api/players/{found['id']}").json()


def test_a_name_is_one_customer_however_it_is_typed(table, staff):
    play_game(table, "Ａ ｂ", "", "C", "D")
    play_game(table, "C", " a  B", "", "")
    record = player(staff, "a b")
    assert (record["name"], record["ranks"], record["average_rank"]) == ("Ａ ｂ", [1, 1, 0, 0], 1.5)
    assert record["result"] == -5 + 17


def test_the_league_follows_corrections_and_keeps_to_its_dates(table, staff):
    play_game(table, "A", "B", "C", "D")
    assert [line["name"] for line in staff.get("/api/league").json()] == ["B", "A", "C", "D"]
    staff.patch("/api/games/1/standing", json={"scores": [10000, 20000, 30000, 40000]})
    assert [line["result"] for line in staff.get("/api/league").json()] == [30, 0, -10, -20]
    assert staff.get("/api/league", params={"first": date.today() + timedelta(2)}).json() == []
    table.undoes("ended")
    assert staff.get("/api/league").json() == []


def test_a_stand_in_does_not_take_the_seats_result(table, staff):
    table.new_game("A", "B", "C", "D")
    table.plays(won())
    table.plays(won(dealer=1, winner=1))
    table.seats("A", "stand-in", "C", "D")
    table.plays(won(dealer=1, winner=2, payer=3))
    table.archive.games.end("1")
    assert staff.get("/api/games").json()[0]["results"][0]["player"] == "B"


def test_the_csv_keeps_names_as_text(table, staff):
    play_game(table, "=1+1", "1-2", "", "D")
    lines = staff.get("/api/games.csv").content.decode("utf-8-sig").splitlines()
    assert [line.split(",")[3:7] for line in lines[1:4]] == [
        ["1", "'1-2", "27000", "17.0"],
        ["2", "'=1+1", "25000", "-5.0"],
        ["3", "", "25000", "-5.0"],
    ]


def test_a_card_counts_that_customers_confirmed_fouls_of_its_kind(table, staff):
    for seat, names in ((0, "AB"), (1, "BA"), (0, "BA"), (1, "BA")):
        table.new_game(*names)
        table.plays(opening(), swept=False)
        table.enters("conduct", seat)
    decide(table.archive, 2, "dismiss")
    assert [each.nth_this_month for each in incidents(table.archive)] == [1, None, 1, 2]
    assert player(staff, "A")["fouls"] == {"conduct": 2}


def test_two_spellings_of_one_person_are_merged_only_when_asked(table, manager):
    play_game(table, "Old", "B")
    play_game(table, "New", "B")
    old = f"/api/players/{player(manager, 'Old')['id']}"
    assert manager.patch(old, json={"name": "new"}).status_code == 400
    assert manager.patch(old, json={"name": "B", "merge": True}).status_code == 400
    manager.patch(old, json={"name": "new", "merge": True})
    assert (player(manager, "New")["games"], table.archive.games.get(1).players[0]) == (2, "New")


@pytest.fixture
def regular(table, dashboard, manager):
    """They play one game, with two fouls of which the second is held. Others play the next."""
    table.new_game("A", "B", NAME, "D")
    table.plays(won(), swept=False)
    for _ in range(2):
        table.enters("conduct", 2)
    table.retells(won(), swept=True)
    decide(table.archive, 1, "note", note=f"{NAME}さんに注意")
    decide(table.archive, 2, "hold")
    table.t += 600
    table.new_game("A", "B", "C", "D")
    table.plays(opening().presses(1))
    dashboard.cut_clips()
    with table.archive.database.writing() as db:
        db.execute("UPDATE logs SET observations = CAST('sightings of hand ' || hand AS BLOB)")
    return player(manager, NAME)["id"]


def files_holding(archive, text):
    files = (path for path in archive.database.path.parent.rglob("*") if path.is_file())
    forms = (text.encode(), json.dumps(text).strip('"').encode())
    return [path.name for path in files if any(form in path.read_bytes() for form in forms)]


def test_erasing_a_customer_leaves_no_trace_of_them_and_the_scores_as_they_were(
    regular, dashboard, manager, staff
):
    archive, asked = dashboard.archive, {"player": regular}
    before = archive.games.get(1)
    preview = manager.get("/api/erasures/preview", params=asked).json()
    assert (preview["games"], preview["clips"], preview["held"]) == (1, 1, [2])
    assert files_holding(archive, NAME)
    assert staff.post("/api/erasures", json=asked).status_code == 403
    assert manager.post("/api/erasures", json=asked).status_code == 201
    assert files_holding(archive, NAME) == files_holding(archive, "sightings of hand 1") == []
    assert files_holding(archive, "sightings of hand 2")
    assert [each.clip_state for each in incidents(archive)] == ["expired", "open", "open"]
    assert not archive.evidence.folder(1, masked=False).exists()
    ((_, start, end),) = dashboard.shop.erased
    assert start < before.hands[0].start < before.hands[0].end < end < archive.hands.get(2).start
    after = archive.games.get(1)
    assert (after.rows, after.results, after.players) == (
        before.rows,
        before.results,
        ["A", "B", "", "D"],
    )
    assert manager.get("/api/accesses").json()[0]["action"] == "erase"
    assert manager.post("/api/erasures", json=asked).status_code == 404


def test_erasing_a_time_takes_its_footage_and_the_names_in_its_games(regular, dashboard, manager):
    archive, hand = dashboard.archive, dashboard.archive.hands.get(1)
    archive.spells.store(Spell(table="1", footage="1", start=0, end=5000, at=hand.at - hand.start))
    asked = {"table": "1", "since": hand.at - 5, "until": hand.at + 100}
    manager.post("/api/erasures", json=asked).raise_for_status()
    assert dashboard.shop.erased == [("1", hand.start - 5, hand.start + 100)]
    assert [archive.games.get(game).players[0] for game in (1, 2)] == ["", "A"]
    assert files_holding(archive, NAME) == []
    backwards = asked | {"until": time.time() - 9e8}
    assert manager.post("/api/erasures", json=backwards).status_code == 400


def test_a_disclosure_holds_their_records_and_names_nobody_else(
    regular, dashboard, manager, tmp_path
):
    dashboard.shop.video = tmp_path / "hand.mp4"
    dashboard.shop.video.write_bytes(b"video")
    answer = manager.get("/api/erasures/export", params={"player": regular})
    with zipfile.ZipFile(io.BytesIO(answer.content)) as packed:
        assert sorted(packed.namelist()) == [
            *("clips/1.mp4", "clips/2.mp4", "hands/1.mp4", "hands/1.observations.json.gz"),
            "records.json",
        ]
        text = packed.read("records.json").decode()
    records = json.loads(text)
    assert (records["name"], records["games"][0]["seats"], len(records["incidents"])) == (
        NAME,
        [2],
        2,
    )
    assert '"B"' not in text


def test_erasing_a_short_name_leaves_other_words_and_names_whole(table, manager):
    table.new_game("林", "小林", "Ken Oda", "")
    table.plays(opening(), swept=False)
    table.enters("conduct", 0)
    decide(table.archive, 1, "note", note="林さんと小林さん、KEN  ODA, broken odals")
    table.retells(opening(), swept=True)
    for customer in (1, 3):
        manager.post("/api/erasures", json={"player": customer}).raise_for_status()
    assert table.archive.incidents.get(1).note == "…さんと小林さん、…, broken odals"


def test_an_erasure_waits_for_the_hand_in_play(table, dashboard, manager):
    table.new_game(NAME)
    table.plays(opening(), swept=False)
    assert manager.post("/api/erasures", json={"player": 1}).json()["code"] == "erasing-in-play"
    assert dashboard.shop.erased == []
    table.archive.games.end("1")
    assert manager.post("/api/erasures", json={"player": 1}).status_code == 201


def test_a_clip_that_was_being_cut_during_an_erasure_is_not_kept(table, manager, tmp_path):
    table.new_game(NAME)
    table.plays(opening().presses(1))
    (wanted,) = table.archive.evidence.wanted()
    manager.post("/api/erasures", json={"player": 1}).raise_for_status()
    (files := tmp_path / "cut").mkdir()
    (files / "clip.mp4").write_text("their hands")
    table.archive.evidence.put(wanted, files)
    assert files_holding(table.archive, "their hands") == []
    assert table.archive.incidents.get(1).clip_state == "expired"


def test_a_box_that_erases_a_time_clears_the_notes_from_it(table):
    table.plays(opening().presses(1))
    decide(table.archive, 1, "confirm", note=NAME)
    table.archive.erasures.erase_span("1", 0, table.t)
    assert files_holding(table.archive, NAME) == []


def test_one_customer_cannot_sit_in_two_seats(staff):
    said = staff.post("/api/tables/1/game", json={"players": ["Ａ", "", "a", ""]}).json()
    assert (said["code"], said["field"]) == ("seated-twice", "players")


def test_a_name_with_and_without_its_space_is_one_customer_and_is_erased_as_both(table, manager):
    play_game(table, "鈴木一郎", "B")
    play_game(table, "鈴木　一郎", "B")
    assert player(manager, "鈴木 一郎")["games"] == 2
    table.archive.incidents.bookmark("1", table.t, "a")
    decide(table.archive, 1, "note", note="鈴木 一郎さんと鈴木一郎さん")
    manager.post("/api/erasures", json={"player": 1}).raise_for_status()
    assert table.archive.incidents.get(1).note == "…さんと…さん"
