"""What the dashboard exports is what its score sheet says."""

import pytest

from referee import judge, load_rule_book, read_record
from tests.dashboard.shop import pressed_by


def exported(staff, kind="mjai"):
    return read_record(staff.get(f"/api/games/1/export?format={kind}").content)


@pytest.mark.parametrize("kind", ["mjai", "tenhou6"])
def test_an_export_has_the_players_names(dashboard, staff, kind):
    staff.post("/api/tables/1/game", json={"players": ["佐藤", "鈴木", "", "田中"]})
    dashboard.sees(pressed_by(2), swept=True)
    assert exported(staff, kind).games[0].names == ("佐藤", "鈴木", "Seat 2", "田中")


@pytest.mark.parametrize(
    ("decision", "deltas"),
    [
        ({"action": "confirm", "seat": 1}, [4000, -8000, 2000, 2000]),
        ({"action": "dismiss"}, None),
        (None, None),
    ],
)
def test_an_export_is_judged_as_staff_decided(dashboard, staff, decision, deltas):
    staff.post("/api/tables/1/game", json={})
    dashboard.sees(pressed_by(2), swept=True)
    if decision:
        assert staff.post("/api/incidents/1/decisions", json=decision | {"version": 0}).is_success
    again = judge(exported(staff).events, load_rule_book("yonma"))
    assert again.hands[0].result.deltas == staff.get("/api/hands/1").json()["deltas"] == deltas
    assert [incident.seat for incident in again.incidents] == ([1] if deltas else [])


def test_an_east_only_game_is_exported_as_one(dashboard, staff):
    staff.post("/api/tables/1/game", json={"winds": 1})
    dashboard.sees(pressed_by(2), swept=True)
    assert exported(staff).games[0].winds == 1
