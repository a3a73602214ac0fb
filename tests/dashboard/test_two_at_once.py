"""Two members of staff do the same job from sheets that they opened at the same time."""

import pytest

from dashboard.archive import staff_entries
from tests.dashboard.shop import pressed_by, won

PLAYERS = ["A", "B", "C", "D"]


@pytest.fixture(autouse=True)
def game(staff):
    staff.post("/api/tables/1/game", json={"players": PLAYERS})


def test_a_foul_that_both_heard_is_recorded_once(staff, manager, monkeypatch):
    foul = {"rule": "conduct", "seat": 1}
    assert staff.post("/api/tables/1/fouls", json=foul).status_code == 201
    refused = manager.post("/api/tables/1/fouls", json=foul).json()
    assert (refused["code"], refused["values"][0]) == ("just-entered", "Sato")
    assert manager.post("/api/tables/1/fouls", json=foul | {"seat": 2}).status_code == 201
    monkeypatch.setattr(staff_entries, "_ENTERED_TWICE_S", 0)
    assert manager.post("/api/tables/1/fouls", json=foul).status_code == 201


def test_each_swaps_a_player_and_both_swaps_stand(dashboard, staff, manager):
    dashboard.sees(pressed_by(2), swept=True)
    for client, players in ((staff, "EBCD"), (manager, "ABCF")):
        client.put("/api/games/1/players", json={"players": list(players), "shown": PLAYERS})
    assert staff.get("/api/games/1").json()["players"] == list("EBCF")


def test_the_second_new_game_does_not_end_the_first(staff, manager):
    assert staff.post("/api/tables/1/game", json={"after": 1}).json()["id"] == 2
    assert manager.post("/api/tables/1/game", json={"after": 1}).json()["code"] == "just-started"
    assert not staff.get("/api/games/2").json()["ended"]


def test_a_missed_hand_is_added_once_even_if_the_camera_sees_another(dashboard, staff, manager):
    missed = {"wins": [{"actor": 1, "target": 2, "points": 8000}], "newest": 0}
    dashboard.sees(won(), swept=True)
    assert staff.post("/api/games/1/hands", json=missed).status_code == 201
    assert manager.post("/api/games/1/hands", json=missed).json()["code"] == "just-added"
    assert len(staff.get("/api/games/1").json()["hands"]) == 2
