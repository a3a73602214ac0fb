"""Backups and restores that are killed, old, or on awkward disks."""

import errno
import os
import shutil
import signal
import sqlite3
import zipfile
from contextlib import closing
from ipaddress import ip_address
from pathlib import Path

import pytest

from dashboard import ARCHIVE_FILE, Archive, ArchiveError
from hardware import InputError
from referee import rule_book_text
from tenkame.service import durable
from tenkame.service.config import create_config, load_config
from tenkame.service.data_folder import DataFolder
from tenkame.service.network.certificates import OwnCertificates
from tenkame.service.upkeep.backup import back_up
from tenkame.service.upkeep.restore import restore
from tests.support.stored import incidents

RELEASED = Path(__file__).with_name("written_by_ca58392") / "backup.zip"
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


@pytest.fixture
def shop(tmp_path):
    restore(RELEASED, data := DataFolder(tmp_path / "shop"))
    return data


@pytest.fixture
def stick(tmp_path):
    (tmp_path / "stick").mkdir()
    return tmp_path / "stick"


def killed(work, owner, name, call=1):
    """Do the work in a process that gets SIGKILL at that call of `owner.name`."""
    if (child := os.fork()) == 0:
        real, calls = getattr(owner, name), iter(range(1, call))

        def fatal(*arguments, **options):
            if next(calls, None) is None:
                os.kill(os.getpid(), signal.SIGKILL)
            return real(*arguments, **options)

        setattr(owner, name, fatal)
        try:
            work()
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


def assert_is_the_released_shop(data):
    config = load_config(data.path)
    assert (config.name, config.keep.footage_days, config.tables["1"].decoder) == ("雀荘", 3, None)
    assert data.rules_of_tables(config)["1"].name == "本店"
    with data.open_archive(create=False, check=True) as archive:
        (incident,) = incidents(archive)
        assert (incident.seat, incident.status) == (2, "confirmed")
        assert incident.decisions[0].note == "常連さん"
        assert (archive.evidence.folder(1, masked=True) / "clip.mp4").read_bytes() == b"masked"
        assert archive.accounts.named("店長").role == "manager"


def test_a_backup_and_config_of_the_last_release_open_whole(shop):
    assert "vaapi" in (shop.path / "tenkame.toml").read_text()
    assert_is_the_released_shop(shop)


@pytest.mark.parametrize(
    ("owner", "name", "call"),
    [(zipfile.ZipFile, "_extract_member", 3), (os, "rename", 1), (os, "rename", 3)],
)
def test_a_killed_restore_is_never_taken_for_a_shop_and_can_be_run_again(
    tmp_path, owner, name, call
):
    data = DataFolder(tmp_path / "shop")
    assert killed(lambda: restore(RELEASED, data), owner, name, call)
    (tmp_path / "bad.zip").write_text("nonsense")
    for _ in range(2):
        for opening in (create_config, load_config):
            with pytest.raises(InputError, match="cut short"):
                opening(data.path)
        with pytest.raises(InputError, match="not a Tenkame backup"):
            restore(tmp_path / "bad.zip", data)
    restore(RELEASED, data)
    assert_is_the_released_shop(data)
    assert not list(data.path.glob("restor*"))


@pytest.mark.parametrize(
    ("owner", "name"), [(shutil, "copyfileobj"), (zipfile.ZipFile, "write"), (os, "link")]
)
def test_a_killed_backup_leaves_nothing(shop, stick, owner, name):
    assert killed(lambda: back_up(shop, stick / "a.zip", footage=False), owner, name)
    assert list(stick.iterdir()) == []


def test_the_copy_of_a_large_archive_has_no_name_while_it_is_made(shop, stick, monkeypatch):
    with closing(sqlite3.connect(shop.path / ARCHIVE_FILE)) as db:
        db.executescript(
            """CREATE TABLE big AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n
               LIMIT 30000) SELECT zeroblob(300) FROM n"""
        )
    sizes, unlink = [], Path.unlink

    def noting(path, missing_ok):
        sizes.extend([path.stat().st_size] if path.exists() else [])
        unlink(path, missing_ok)

    monkeypatch.setattr(Path, "unlink", noting)
    back_up(shop, stick / "a.zip", footage=False)
    assert 0 < sizes[0] < zipfile.ZipFile(stick / "a.zip").getinfo(ARCHIVE_FILE).file_size / 2


def test_on_a_fat_stick_the_next_backup_clears_what_a_killed_one_left(shop, stick, monkeypatch):
    open_ = os.open

    def as_on_fat(path, flags, *mode):
        if flags & os.O_TMPFILE == os.O_TMPFILE:
            raise OSError(errno.EOPNOTSUPP, "Operation not supported")
        return open_(path, flags, *mode)

    monkeypatch.setattr(os, "open", as_on_fat)
    assert killed(lambda: back_up(shop, stick / "a.zip", footage=False), zipfile.ZipFile, "write")
    assert not (stick / "a.zip").exists()
    back_up(shop, stick / "a.zip", footage=False)
    assert [path.name for path in stick.iterdir()] == ["a.zip"]


def test_a_finished_backup_has_its_name_on_the_disk(shop, stick, monkeypatch):
    synced = []
    monkeypatch.setattr(durable, "sync", lambda folder: synced.extend(folder.iterdir()))
    back_up(shop, stick / "a.zip", footage=False)
    assert synced == [stick / "a.zip"]


def test_a_backup_takes_shift_jis_names_and_leaves_secrets_and_the_archive_alone(tmp_path):
    odd = os.fsdecode("東風".encode("cp932"))
    zipfile.ZipFile(RELEASED).extractall(tmp_path / odd)
    shop = DataFolder(tmp_path / odd)
    (shop.path / "rules" / f"{odd}.toml").write_text(rule_book_text("sanma"))
    shop.footage("1").mkdir(parents=True)
    for name in ("0.ts", "hand.json.gz"):
        (shop.footage("1") / name).touch()
    OwnCertificates(shop.path / "tls", []).root_pem(ip_address("127.0.0.1"))
    before = (shop.path / ARCHIVE_FILE).read_bytes()
    back_up(shop, shop.path / "a.zip", footage=True)
    assert (shop.path / ARCHIVE_FILE).read_bytes() == before  # The older Tenkame can still open it.
    restore(shop.path / "a.zip", new := DataFolder(tmp_path / "new"))
    assert sorted(new.rule_books()) == sorted(shop.rule_books())
    assert [path.name for path in new.footage("1").iterdir()] == ["0.ts"]
    assert not (new.path / "tls").exists()


def test_an_archive_of_zero_bytes_is_never_a_new_shop(tmp_path):
    (tmp_path / ARCHIVE_FILE).touch()
    with pytest.raises(InputError, match="empty"):
        DataFolder(tmp_path).open_archive()
    assert (tmp_path / ARCHIVE_FILE).stat().st_size == 0


def test_a_first_start_that_is_killed_leaves_no_empty_archive(tmp_path):
    assert killed(lambda: Archive(tmp_path), Path, "read_text")
    Archive(tmp_path).close()


@pytest.mark.parametrize("read_only", [ARCHIVE_FILE, "."])
def test_a_read_only_archive_is_refused_but_can_be_backed_up(shop, stick, monkeypatch, read_only):
    (shop.path / read_only).chmod(0o500)
    monkeypatch.setattr(os, "access", lambda path, _: path != shop.path / read_only)  # For root.
    with pytest.raises(ArchiveError, match="read-only"):
        Archive(shop.path)
    back_up(shop, stick / "a.zip", footage=False)
    (shop.path / read_only).chmod(0o700)
    restore(stick / "a.zip", new := DataFolder(stick / "new"))
    assert_is_the_released_shop(new)
