"""An archive of version 3, beside what the release that wrote it showed of it."""

import gzip
import json
from pathlib import Path

import pytest

from dashboard import ARCHIVE_FILE, Archive, Filter
from tests.dashboard.shop import Dashboard
from tests.support.stored import decide, incidents

FOLDER = Path(__file__).with_name("written_by_ca58392")
SHOWN = json.loads(gzip.decompress((FOLDER / "shown.json.gz").read_bytes()))


@pytest.fixture
def archive(tmp_path):
    stored = gzip.decompress((FOLDER / "archive.sqlite3.gz").read_bytes())
    (tmp_path / ARCHIVE_FILE).write_bytes(stored)
    Archive(tmp_path).close()
    with Archive(tmp_path) as opened:
        yield opened


def without(told, *keys):
    return {key: value for key, value in told.items() if key not in keys}


def test_every_hand_is_there_with_its_corrections(archive):
    for hand, events in SHOWN["events"].items():
        now = [event.to_json() for event in archive.hands.events(int(hand)).values()]
        assert [without(event, "id") for event in now[1:]] == events[1:]
    changes = [entry for entry in archive.changes.listed(1) if entry["kind"] == "changed"]
    assert [(entry["who"], entry["lapsed"]) for entry in changes] == [("manager", False)] * 3


def test_every_incident_is_there_once_with_its_decisions_and_names(archive):
    now = incidents(archive) + incidents(archive, status="withdrawn")
    assert [
        without(each.model_dump(mode="json"), "evidence", "nth_this_month") for each in now
    ] == [without(each, "evidence") for each in SHOWN["incidents"]]


def test_every_game_has_its_names_and_its_scores(archive):
    for old in SHOWN["games"]:
        game = archive.games.get(old["id"])
        assert list(game.standing.scores) == old["standing"]["scores"]
        assert game.model_dump(include={"players", "ended", "ranking", "results", "source"}) == {
            key: old[key] for key in ("players", "ended", "ranking", "results", "source")
        }
        assert [hand.deltas for hand in game.hands] == [hand["deltas"] for hand in old["hands"]]


def test_those_who_were_named_are_customers_with_their_results(archive):
    assert len(archive.customers.listed()) == 5
    assert [line.name for line in archive.results.league(Filter())][:2] == ["南の客", "東の客"]


def test_old_corrections_can_be_undone_and_old_incidents_decided(archive):
    renaming = next(entry for entry in archive.changes.listed(1) if entry["kind"] == "changed")
    archive.changes.undo(1, renaming["id"], "staff")
    assert [i.id for i in incidents(archive, rule="swap-call", status="open")] == [2]
    decide(archive, incidents(archive, table="2")[0].id, "confirm")
    assert archive.games.get(2).standing.scores == (29000, 17000, 27000, 27000)
    staff = Dashboard(archive).signed_in("staff")
    assert all(staff.get(path).is_success for path in ("/games/1", "/hands/2", "/incidents/1"))
