import json
import shutil
import subprocess
import sys
import time
import zipfile

import cv2
import numpy as np
import pytest

from dashboard import Archive, Filter
from hardware import VideoFile, read_photo
from models import crop_face
from referee import Discard, load_rule_book, rule_book_text
from tenkame.service.config import Keep
from tenkame.service.data_folder import DataFolder
from tenkame.service.evidence.clips import cut_imported
from tenkame.service.upkeep.retention import keep_up
from tests.support.stored import decide, incidents
from vision import read_log, retell_log

DAY = 24 * 3600


def run(*arguments):
    command = [sys.executable, "-m", "tenkame", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture(scope="module")
def imported(tmp_path_factory, demo_video):
    data = tmp_path_factory.mktemp("import") / "店"
    log = demo_video.with_suffix(".table.jsonl")
    done = run("import", demo_video, "--table-log", log, "--data", data, "--json")
    assert done.returncode == 0, done.stderr
    return data, json.loads(done.stdout)


@pytest.fixture
def data(imported, tmp_path):
    return shutil.copytree(imported[0], tmp_path / "data")


def test_an_imported_video_has_its_incidents_with_clips_and_key_frames(imported, demo_truth):
    data, told = imported
    assert [(i["rule"], i["seat"], i["t"]) for i in told["incidents"]] == [
        (i["rule"], i["seat"], pytest.approx(i["t"], abs=0.5)) for i in demo_truth["incidents"]
    ]
    with Archive(data) as archive:
        for incident in incidents(archive):
            folder = archive.evidence.folder(incident.id, masked=False)
            with VideoFile(folder / "clip.mp4") as clip:
                assert (
                    incident.clip_start + 3 < incident.t < incident.clip_start + clip.duration - 1
                )
            assert len(list(folder.glob("*.jpg"))) == len(incident.key_frames) >= 2


def test_an_imported_videos_hands_keep_what_the_camera_saw(imported):
    with Archive(imported[0]) as archive:
        hand = incidents(archive)[0].hand_id
        again = retell_log(read_log(archive.hands.observations(hand)), load_rule_book("yonma"))
        stored = archive.hands.events(hand).values()
    discards = [[e.pai for e in events if isinstance(e, Discard)] for events in (again, stored)]
    assert discards[0] == discards[1] != []


def test_a_video_imported_again_doubles_neither_its_incidents_nor_its_footage(
    imported, data, demo_video
):
    log = demo_video.with_suffix(".table.jsonl")
    again = run("import", demo_video, "--table-log", log, "--data", data, "--json")
    assert json.loads(again.stdout) == imported[1]
    assert len(list((data / "footage").iterdir())) == 1
    with Archive(data) as archive, archive.database.reading() as db:
        assert len(db.execute("SELECT DISTINCT footage FROM spells").fetchall()) == 1


def test_a_record_is_imported_and_a_bad_file_beside_it_is_named(shared, tmp_path):
    record = min((shared / "logs").rglob("*.mjlog"))
    (tmp_path / "bad.mp4").write_bytes(b"nonsense")
    done = run(
        "import", tmp_path / "bad.mp4", record, "--rules", "tenhou", "--data", tmp_path / "d"
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "bad.mp4: unknown kind of file" in done.stderr
    judged = json.loads(run("judge", record, "--rules", "tenhou", "--json").stdout)
    with Archive(tmp_path / "d") as archive:
        hands = archive.hands.page(Filter(limit=100))[::-1]
        assert [hand.deltas for hand in hands] == [hand["deltas"] for hand in judged["hands"]]
        assert archive.games.get(hands[0].game).results == judged["games"][0]["results"]


def test_a_stored_hand_is_judged_again_under_changed_rules(imported, data, tmp_path):
    book = tmp_path / "lax.toml"
    book.write_text(rule_book_text("yonma").replace("margin = 0.3", "margin = 4.0"))
    done = run("rejudge", imported[1]["hands"][0], 999, "--rules", book, "--data", data, "--json")
    assert [i["rule"] for i in json.loads(done.stdout)["incidents"]] == [
        "six-per-row",
        "button-press",
    ]
    assert (done.returncode, "hand 999" in done.stderr) == (2, True)


def test_a_backup_restores_everything_and_never_writes_over_anything(data, tmp_path):
    with Archive(data) as archive:
        decide(archive, 1, "confirm", note="常連さん")
        before = incidents(archive)
        assert run("backup", tmp_path / "控え.zip", "--data", data).returncode == 0
    assert "exists already" in run("backup", tmp_path / "控え.zip", "--data", data).stderr
    assert "not empty" in run("restore", tmp_path / "控え.zip", "--data", data).stderr
    assert run("restore", tmp_path / "控え.zip", "--data", tmp_path / "new").returncode == 0
    with Archive(tmp_path / "new") as archive:
        assert incidents(archive) == before
    for name in ("tenkame.toml", "evidence/1/open/clip.mp4"):
        assert (tmp_path / "new" / name).read_bytes() == (data / name).read_bytes()


def test_a_damaged_backup_leaves_nothing_behind(data, tmp_path):
    run("backup", tmp_path / "a.zip", "--data", data)
    whole = (tmp_path / "a.zip").read_bytes()
    (tmp_path / "cut.zip").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "flipped.zip").write_bytes(whole[:500_000] + b"spoilt" + whole[500_006:])
    zipfile.ZipFile(tmp_path / "other.zip", "w").close()
    for name in ("cut.zip", "flipped.zip", "other.zip"):
        done = run("restore", tmp_path / name, "--data", tmp_path / "new")
        assert (done.returncode, "not a Tenkame backup" in done.stderr) == (2, True)
        assert list((tmp_path / "new").iterdir()) == []


def kept(data, archive):
    return any(data.glob("footage/*/*.ts")), [each.clip_state for each in incidents(archive)]


def test_footage_goes_first_then_clips_then_records_but_never_what_is_held(data):
    with Archive(data) as archive:
        decide(archive, 2, "hold")

        def after(days):
            archive.clock.origin -= days * DAY
            keep_up(DataFolder(data), archive, Keep(**{"free-gb": 0}))
            return kept(data, archive)

        assert after(6) == (True, ["open"] * 3)
        assert after(2) == (False, ["open"] * 3)
        assert after(400) == (False, ["expired", "open", "expired"])
        assert [path.name for path in (data / "evidence").iterdir()] == ["2"]
        decide(archive, 2, "release")
        assert after(0) == (False, [])


def test_a_disk_short_of_room_costs_footage_only(data):
    with Archive(data) as archive:
        archive.clock.origin -= 600
        keep_up(DataFolder(data), archive, Keep(**{"free-gb": 10_000}))
        assert kept(data, archive) == (False, ["open"] * 3)


def test_footage_outlasts_a_full_disk_until_its_clip_is_cut(data):
    with Archive(data) as archive:
        with archive.database.writing() as db:
            db.execute("UPDATE incidents SET clip = 'wanted' WHERE id = 1")
        before = len(list(data.glob("footage/*/*.ts")))
        archive.clock.origin -= 8 * DAY
        keep_up(DataFolder(data), archive, Keep(**{"free-gb": 10_000}))
        assert 0 < len(list(data.glob("footage/*/*.ts"))) < before
        cut_imported(DataFolder(data), archive)
        keep_up(DataFolder(data), archive, Keep(**{"free-gb": 10_000}))
        assert kept(data, archive) == (False, ["open"] * 3)


@pytest.mark.parametrize("years", [-20, 20])
def test_a_jump_of_the_date_deletes_and_reorders_nothing(data, monkeypatch, years):
    with Archive(data) as archive:
        archive.clock.save()
    date = time.time() + years * 365 * DAY
    monkeypatch.setattr(time, "time", lambda: date)
    with Archive(data) as archive:
        keep_up(DataFolder(data), archive, Keep(**{"free-gb": 0}))
        assert kept(data, archive) == (True, ["open"] * 3)
        assert archive.incidents.bookmark("1", 0, "a").id == incidents(archive)[-1].id


def test_a_correction_is_exported_as_a_picture_of_that_tile(imported, data, tmp_path, reader):
    (hand,) = imported[1]["hands"]
    with Archive(data) as archive:
        discard = [e for e in archive.hands.events(hand).values() if isinstance(e, Discard)][5]
        archive.changes.change(hand, discard.id, {"pai": "flower"}, "a")
    assert "1 of 1" in run("corrections", tmp_path / "out", "--data", data).stdout
    (path,) = (tmp_path / "out" / "flower").iterdir()
    crop, edge = read_photo(path), 48 * 0.15 / 1.3
    quad = np.array([[edge, edge], [48 - edge, edge], [48 - edge, 48 - edge], [edge, 48 - edge]])
    assert cv2.norm(crop_face(crop, quad), crop, cv2.NORM_INF) <= 1
    assert reader.name(crop, [(quad, 1.0)])[0].name == discard.pai


def test_the_unit_runs_this_installation_on_that_folder(tmp_path):
    unit = run("systemd", "shop", "--data", tmp_path / "100% 店").stdout
    assert f'ExecStart="{sys.executable}" -m tenkame serve --data "{tmp_path}/100%% 店"\n' in unit
    assert "User=shop\n" in unit
