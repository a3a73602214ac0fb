"""A data folder that is damaged, half copied, out of date or cannot be written."""

import os
import shutil
import sqlite3
import sys
import time
from pathlib import Path

import pytest

import tenkame
from dashboard import ARCHIVE_FILE, Archive, Filter
from tenkame.cli import main
from tenkame.service import running
from tenkame.service.config import load_config
from tenkame.service.data_folder import DataFolder
from tenkame.service.intake import Intake
from tenkame.service.worker.messages import Play, Sight, Status
from tests.support.live import until

GAME = Path(tenkame.__file__).with_name("demo_files") / "made-up-game.jsonl"
SERVE = ("serve", "--host", "127.0.0.1", "--port", "0")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command on the folder `shop`, and gives its status and all that it printed."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments, data="shop"):
        monkeypatch.setattr(sys, "argv", ["tenkame", *map(str, arguments), "--data", data])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, "".join(capsys.readouterr())

    mask = os.umask(0o022)
    yield command
    os.umask(mask)


@pytest.fixture
def shop(run, tmp_path):
    (folder := tmp_path / "shop").mkdir()
    assert run("import", GAME)[0] == 0
    return folder


def refused(outcome, words):
    return outcome[0] == 2 and words in outcome[1] and outcome[1].count("\n") == 1


def test_a_file_imported_twice_is_stored_once_and_for_its_owner_alone(run, shop):
    assert "as hand 1 to 9;" in run("import", shutil.copy(GAME, "copy.jsonl"))[1]
    assert "as hand 10 to 18;" in run("import", GAME, "--rules", "tenhou")[1]
    with Archive(shop) as archive:
        assert len(archive.hands.page(Filter())) == 18
    assert (shop / ARCHIVE_FILE).stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("kept", [0.3, 1.0])
def test_a_damaged_archive_is_named_by_every_command(run, shop, kept):
    whole = (shop / ARCHIVE_FILE).read_bytes()
    spoilt = whole[: 6 * 4096] + b"x" * (12 * 4096) + whole[18 * 4096 :]
    (shop / ARCHIVE_FILE).write_bytes(spoilt[: int(kept * len(whole))])
    for command in (SERVE, ["doctor"], ["backup", "a.zip"]):
        assert refused(run(*command), "the archive is damaged")
    assert refused(run("rejudge", 1, "--rules", "sanma"), "the archive")


def test_an_emptied_archive_does_not_cost_the_clips(run, shop):
    (shop / ARCHIVE_FILE).write_bytes(b"")
    (shop / "evidence" / "1").mkdir(parents=True)
    assert refused(run(*SERVE), "missing or empty")
    assert (shop / "evidence" / "1").exists()


def test_a_folder_that_cannot_be_written_is_named(run, shop):
    (shop / "serve.lock").mkdir()  # Taking away the right to write would not stop root.
    assert refused(run(*SERVE), "serve.lock")


def test_a_data_folder_with_a_shift_jis_name_is_not_served_with_blind_tables(run):
    assert refused(run(*SERVE, data=os.fsdecode("雀荘".encode("cp932"))), "not UTF-8")


def test_an_older_copy_of_the_archive_gives_out_no_time_that_has_footage(shop):
    (shop / "footage" / "1").mkdir(parents=True)
    (shop / "footage" / "1" / f"{5_000_000:014}.ts").touch()
    with Archive(shop) as archive:
        running.Service(DataFolder(shop), load_config(shop), archive)
        assert 5010 <= archive.clock.now() < 5100


def test_the_doctor_does_not_repeat_the_old_word_of_a_stuck_service(run, shop):
    data = DataFolder(shop)
    data.leave_statuses([Status(table="1", t=0)])
    with data.lock():
        assert "good  table 1" in run("doctor")[1]
        os.utime(data.scratch / "statuses.json", (0, time.time() - 60))
        assert refused(run("doctor"), "says nothing")


def test_a_table_is_not_green_while_its_reports_cannot_be_stored(shop, monkeypatch):
    def damaged(*_):
        raise sqlite3.DatabaseError("database disk image is malformed")

    def recording():
        service._receive(Status(table="1", t=0, recording=True))
        return service.board.tables()[0].recording

    with Archive(shop) as archive:
        service = running.Service(DataFolder(shop), load_config(shop), archive)
        with service.running():
            with monkeypatch.context() as broken:
                broken.setattr(running, "store", damaged)
                service._intake.put(Sight(table="1", start=0, end=1, at=0))
                until(lambda: not recording(), 10)
            until(recording, 10)
        assert len(archive.spells.between("1", 0, 1)) == 1


def test_a_table_whose_hand_cannot_be_judged_is_not_green_until_one_can():
    intake = Intake(lambda message: 1 / message.revision)
    intake.start()
    try:
        for revision, kept in ((0, False), (1, True)):
            intake.put(Play.model_construct(table="1", key="a", revision=revision))
            until(lambda kept=kept: intake.keeps("1") is kept, 10)
            assert intake.keeps("2")
    finally:
        intake.stop()


@pytest.mark.parametrize("absolute", [False, True])
def test_a_backup_holds_the_files_that_the_config_names(run, shop, absolute):
    certificate = shop.absolute() / "tls/shop.pem" if absolute else "tls/shop.pem"
    with (shop / "tenkame.toml").open("a") as config:
        config.write(f'[server]\ncertificate = "{certificate}"\nkey = "../elsewhere.pem"\n')
    (shop / "tls").mkdir()
    (shop / "tls" / "shop.pem").write_text("certificate")
    (shop / ".." / "elsewhere.pem").write_text("key")
    assert (run("backup", "a.zip")[0], run("restore", "a.zip", data="new")[0]) == (0, 0)
    assert [path.read_text() for path in Path("new").rglob("*.pem")] == ["certificate"]
