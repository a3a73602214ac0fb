"""A hand saved as a mistake file is the same hand on the command line."""

import zipfile
from random import Random

import pytest

from dashboard import Archive
from tenkame import InputError
from tenkame.mistakes import reproduce
from tests.dashboard.shop import Dashboard
from tests.support.figures.mistakes import differences
from tests.support.games import Table, opening, won
from tests.support.stored import decide


@pytest.fixture
def shop(tmp_path):
    with Archive(tmp_path) as archive:
        table = Table(archive)
        table.new_game("Regular 1", "Regular 2", "Regular 3", "Regular 4")
        yield table, Dashboard(archive)


def saved(staff, folder, hand=1):
    answer = staff.get(f"/api/hands/{hand}/mistake", params={"words": "裏ドラが違う"})
    (path := folder / "誤り.zip").write_bytes(answer.raise_for_status().content)
    return path


def test_it_holds_the_hand_with_its_corrections_and_nobodys_name(shop, tmp_path):
    table, dashboard = shop
    staff = dashboard.signed_in("Night shift")
    table.plays(won(riichi=True), swept=False)
    table.enters("empty-call", 3)
    table.retells(won(riichi=True), swept=True)
    staff.post("/api/hands/1/answers", json={"ura_markers": ["7p"]})
    staff.put("/api/hands/1/events/1", json={"tiles": {"pai": "1s"}})
    case = reproduce(path := saved(staff, tmp_path))
    (hand,) = case.corrected.to_json()["hands"]
    assert hand["deltas"] == staff.get("/api/hands/1").json()["deltas"] == [0, 14000, -12000, 0]
    assert (case.to_json()["same_as_shown"], case.mistake.words) == (True, "裏ドラが違う")
    assert differences(case) == ["the moves", "the payment", "a confirmed foul is missed"]
    with zipfile.ZipFile(path) as packed:
        assert packed.namelist() == ["mistake.json"]
        assert not any(name in packed.read("mistake.json") for name in (b"Regular", b"Night"))


def test_an_open_incident_is_listed_and_moves_no_points(shop, tmp_path):
    table, dashboard = shop
    staff = dashboard.signed_in("staff")
    table.plays(opening().presses(2))
    case = reproduce(saved(staff, tmp_path))
    assert [i.rule for i in case.corrected.incidents] == ["button-press"]
    assert (case.corrected.hands[0].result.deltas, differences(case)) == (None, [])
    decide(table.archive, 1, "dismiss")
    assert differences(reproduce(saved(staff, tmp_path))) == ["a dismissed incident"]


def test_a_joined_hand_brings_both_its_parts(shop, tmp_path):
    table, dashboard = shop
    table.plays(opening())
    table.archive.changes.join(table.plays(won()), "staff")
    case = reproduce(saved(dashboard.signed_in("staff"), tmp_path))
    assert (case.to_json()["same_as_shown"], list(case.mistake.told)) == (True, [1, 2])


def test_only_a_manager_opens_a_hand_or_adds_video_and_another_discard_closes_it(shop):
    table, dashboard = shop
    staff, manager = dashboard.signed_in("staff"), dashboard.signed_in("boss", "manager")
    table.plays(opening(), swept=False)
    assert staff.get("/api/hands/1/mistake").status_code == 409
    assert staff.post("/api/hands/1/open").status_code == 403
    assert manager.post("/api/hands/1/open").json()["over"]
    assert manager.get("/api/accesses").json()[0]["action"] == "open-hand"
    assert staff.get("/api/hands/1/mistake?video=true").status_code == 403
    table.retells(opening())
    assert staff.get("/api/hands/1/mistake").is_success
    table.retells(opening().turns(1))
    assert staff.get("/api/hands/1/mistake").status_code == 409


def test_a_damaged_file_is_refused_or_read_and_never_crashes(shop, tmp_path):
    table, dashboard = shop
    table.plays(won())
    path, rng, refused = saved(dashboard.signed_in("staff"), tmp_path), Random(0), 0
    whole, text = path.read_bytes(), zipfile.ZipFile(path).read("mistake.json")
    for _ in range(60):
        if rng.random() < 0.3:
            path.write_bytes(whole[: rng.randrange(4, len(whole))])
        else:
            at = rng.randrange(len(text))
            with zipfile.ZipFile(path, "w") as packed:
                packed.writestr(
                    "mistake.json", text[:at] + rng.choice([b"9", b"x", b""]) + text[at + 1 :]
                )
        try:
            reproduce(path)
        except InputError:
            refused += 1
    assert refused > 20
