"""Concealed tiles until a hand is over, and a whole table from whoever plays at it."""

import re

import numpy as np
import pytest

from dashboard import ShopError, Spell
from hardware import record_file, write_video
from referee import Draw
from tenkame.service.config import create_config, load_config
from tenkame.service.data_folder import DataFolder
from tenkame.service.running import Service
from tenkame.service.shop import LiveShop
from tests.dashboard.shop import pressed_by, won
from tests.support.stored import report
from tests.support.story import Story

SHEETS = ("change", "note", "standing", "start", "players", "chairs")


def everything(dashboard, client, **values):
    """Every answer that reading alone gets, by path."""
    paths = {
        path
        for sheet in SHEETS
        for method, path in dashboard.routes(sheet=sheet, topic="README", **values)
        if method == "GET"
    }
    queries = {"format": "mjai", "name": "yonma", "show": "all"}
    return {path: client.get(path, params=queries) for path in sorted(paths)}


def telling(answers, pattern):
    # The pickers of tiles name every tile.
    pickers = r'<template id="correction">.*</template>|<select name="tile".*?</select>'
    pickers += r'|<div class="tile-ticks">.*?</div>'
    texts = {path: re.sub(pickers, "", a.text, flags=re.S) for path, a in answers.items()}
    return {path for path, text in texts.items() if re.search(pattern, text)}


def test_no_route_tells_a_concealed_tile_or_a_yaku_until_the_hand_is_over(dashboard, manager):
    story = won()
    # Seat 1 draws an 8p too soon and puts it back, so an incident's evidence holds that tile.
    story.log.insert(2, Draw(when=story.log[1].when, actor=1, pai="8p"))
    dashboard.sees(story)
    assert "8p" in [e.get("pai") for e in dashboard.archive.incidents.get(1).evidence]
    secrets = r'["t#][78]p"|(?i:(?<!open-)tanyao)'
    assert telling(everything(dashboard, manager), secrets) == set()
    events = manager.get("/api/hands/1/events").json()
    assert [event["pai"] for event in events if "pai" in event] == ["E", "N", "4s"]

    dashboard.sees(story, swept=True)
    assert telling(everything(dashboard, manager), secrets) >= {
        *("/api/incidents", "/api/hands/1/events", "/api/hands/1/export", "/incidents/1")
    }


def test_ending_a_game_opens_a_hand_that_was_seen_to_end_but_not_one_in_play(dashboard, staff):
    for table, story in (("1", won()), ("2", Story().discards(0, "1m"))):
        staff.post(f"/api/tables/{table}/game", json={})
        dashboard.sees(story, table)
        assert staff.get(f"/api/games/{table}").json()["ranking"] is None
        staff.delete(f"/api/tables/{table}/game")
    assert staff.get("/api/games/1").json()["ranking"][0] == 1
    assert [staff.get(f"/api/hands/{hand}").json()["over"] for hand in (1, 2)] == [True, False]


def test_a_wins_value_waits_for_the_sweep(dashboard, staff):
    dashboard.sees(won())
    assert dashboard.archive.hands.get(1).deltas == [0, 2000, -2000, 0]
    assert telling(everything(dashboard, staff), r"(?i:(?<!open-)tanyao)|[-−]2,?000\b") == set()
    dashboard.sees(won(), swept=True)
    assert telling(everything(dashboard, staff), "(?i:tanyao)|[-−]2,?000") >= {
        "/api/games/1",
        "/hands/1",
    }


def test_a_hidden_tile_cannot_be_guessed_at_by_correcting_it(dashboard, staff):
    dashboard.sees(won())
    index = {e["type"]: e["index"] for e in staff.get("/api/hands/1/events").json()}

    def correct(kind):
        path = f"/api/hands/1/events/{index[kind]}"
        return staff.put(path, json={"tiles": {"pai": "1s"}}).status_code

    assert [correct("tsumo"), correct("hora"), correct("dahai")] == [409, 409, 200]


def test_only_masked_footage_is_served_until_the_hand_is_over(dashboard, staff, tmp_path):
    dashboard.shop.video = tmp_path / "hand.mp4"
    dashboard.shop.video.write_text("open")
    paths = ["/clips/1.mp4", "/clips/1.mp4?cut=open", "/clips/1/0.jpg?cut=open"]
    dashboard.sees(pressed_by(2))
    assert staff.get(paths[0]).status_code == 404
    dashboard.cut_clips()
    early = dashboard.archive.evidence.folder(1, masked=False)
    early.mkdir()
    (early / "clip.mp4").write_text("open")
    assert [staff.get(path).text for path in paths] == ["masked"] * 3
    assert staff.get("/api/hands/1/video").json() is None
    assert staff.get("/media/hands/1.mp4").status_code == 409
    (playing,) = re.findall(r'<video src="(.*?)"', staff.get("/incidents/1").text)

    dashboard.sees(pressed_by(2), swept=True)
    dashboard.cut_clips()
    assert [staff.get(path).text for path in [*paths, "/media/hands/1.mp4"]] == ["open"] * 4
    rest = staff.get(playing, headers={"Range": "bytes=2-"})
    assert (rest.status_code, rest.text, rest.headers["cache-control"]) == (206, "sked", "no-store")


@pytest.fixture
def player(dashboard, manager):
    """A manager, who would otherwise see all there is, sits down at table 1."""
    dashboard.archive.games.start("1", dashboard.shop.rules("yonma"), ["Secret player"])
    dashboard.sees(pressed_by(2), swept=True)
    dashboard.sees(Story().discards(0, "3m").calls(1, "chi", "45m").discards(1, "6m"), "2")
    dashboard.cut_clips()
    manager.get("/clips/1.mp4")
    at = dashboard.archive.hands.get(1).at
    dashboard.archive.spells.store(Spell(table="1", footage="1", start=0, end=4321, at=at - 4321))
    dashboard.shop.health["1"] = {"state": "blind", "cause": "frozen"}
    return manager


def test_whoever_plays_at_a_table_sees_nothing_of_it(dashboard, player):
    traces = r'Secret player|/incidents/1"|/hands/1"|"table":"1"|(?i:picture frozen)|"frozen"'
    traces += r'|data-rule="button-press"|"rule":"button-press"|^Button press,|saw a clip'
    before = everything(dashboard, player)
    assert len(telling(before, traces)) > 20
    assert player.put("/api/session/playing", json={"table": "1"}).is_success
    answers = everything(dashboard, player)
    assert telling(answers, traces) <= {"/api/openapi.json"}
    about_it = r"/(tables|incidents|hands|games|clips)/1\b|/metrics"
    for path, answer in answers.items():
        if re.search(about_it, path) and before[path].is_success:
            assert (path, answer.status_code) == (path, 403)
    assert "Table 1" not in answers["/api/report.csv"].text
    assert [each["rule"] for each in answers["/api/incidents"].json()] == ["swap-call"]
    assert player.get("/api/incidents?table=1&hand_id=1").json() == []
    assert player.get("/media/tables/2.jpg").status_code == 200


def test_nor_can_they_change_anything_there(dashboard, player):
    player.put("/api/session/playing", json={"table": "1"})
    body = {"action": "dismiss", "version": 0}
    bodies = {"fouls": {"rule": "conduct", "seat": 0}, "decisions": body}
    bodies |= {"rules": {"rules": "yonma"}, "1": {"tiles": None}, "changes": {"action": "join"}}
    bodies["undo"] = {"entry": 1}
    bodies |= {
        "trial": {"silent": True},
        "drill": {"step": "play"},
        "misses": {"rule": "six-per-row"},
    }
    bodies["spot-checks"] = {"hand": 1, "verdict": "right"}
    changes = [r for r in dashboard.routes() if re.match(r"/api/(tab|inc|han|gam)\w+/1", r[1])]
    for method, path in changes:
        answer = player.request(method, path, json=bodies.get(path.rsplit("/", 1)[1], {}))
        assert (path, answer.status_code) == (path, 422 if path.endswith("export") else 403)


def test_nor_does_an_incident_there_wake_their_page(dashboard, player):
    player.put("/api/session/playing", json={"table": "1"})
    before = player.get("/api/live").json()
    dashboard.sees(pressed_by(3), key="next")
    after = player.get("/api/live").json()
    assert after | {"stamp": ""} == before | {"stamp": ""}


def test_leaving_in_mid_hand_is_logged_and_shown_until_the_hand_is_over(dashboard, manager, staff):
    dashboard.sees(pressed_by(2))
    for table in ("1", "2", None):
        staff.put("/api/session/playing", json={"table": table})
    logged = [(a["action"], a["table"]) for a in manager.get("/api/accesses").json()]
    assert logged[3::-1] == [
        ("playing", "1"),
        ("left-in-mid-hand", "1"),
        ("playing", "2"),
        ("left", "2"),
    ]
    assert "Sato left this table in mid-hand" in manager.get("/").text
    dashboard.sees(pressed_by(2), swept=True)
    assert "in mid-hand" not in manager.get("/").text


@pytest.mark.parametrize(("mat_px", "waits"), [(120, False), (60, True), (None, True)])
def test_a_camera_that_may_see_the_next_table_keeps_its_video_back(tmp_path, mat_px, waits):
    data, picture = DataFolder(tmp_path), np.zeros((180, 320, 3), np.uint8)
    create_config(tmp_path)
    write_video(tmp_path / "camera.mp4", ((float(t), picture) for t in range(9)), rate=1)
    with data.open_archive() as archive:
        record_file(tmp_path / "camera.mp4", data.footage("1"), 0)
        shop = LiveShop(Service(data, load_config(tmp_path), archive))
        square = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]
        corners = mat_px and [(160 + x * mat_px, 90 + y * mat_px) for x, y in square]
        archive.spells.store(Spell(table="1", footage="1", start=0, end=9, at=0, corners=corners))
        report(archive, pressed_by(2), swept=True)
        if waits:
            with pytest.raises(ShopError, match="other tables"):
                shop.hand_video(archive.hands.get(1))
            archive.clock.origin -= 31 * 60
        assert shop.hand_video(archive.hands.get(1))[0].stat().st_size > 0
