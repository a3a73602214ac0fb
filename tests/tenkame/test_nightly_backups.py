import shutil
import sqlite3
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from dashboard import ARCHIVE_FILE
from tenkame.service.config import load_config
from tenkame.service.data_folder import DataFolder
from tenkame.service.running import Service
from tenkame.service.upkeep import nightly
from tenkame.service.upkeep.restore import restore
from tests.dashboard.shop import Dashboard
from tests.tenkame.browser import PHONE, browsing, fits, serving
from tests.tenkame.test_backup import RELEASED, assert_is_the_released_shop

HOUR = 3600


class Nights:
    """A shop whose clock the test moves, with backups switched on by a manager at noon."""

    def __init__(self, folder, archive):
        self.data, self.archive, self.stick = DataFolder(folder / "shop"), archive, folder / "控え"
        self.now = datetime(2027, 1, 10, 12).timestamp()
        self.stick.mkdir()
        self.restart()

    def restart(self):
        self.backups = Service(self.data, load_config(self.data.path), self.archive).backups
        self.dashboard = Dashboard(self.archive, backups=self.backups)

    def after(self, hours):
        self.now += hours * HOUR
        self.backups._back_up_if_due()
        return self.backups.status()

    def files(self):
        return sorted(path.name[8:21] for path in self.stick.glob("tenkame-2*.zip"))


@pytest.fixture
def nights(tmp_path, monkeypatch):
    restore(RELEASED, data := DataFolder(tmp_path / "shop"))
    with data.open_archive() as archive:
        nights = Nights(tmp_path, archive)
        clock = SimpleNamespace(time=lambda: nights.now, monotonic=lambda: nights.now)
        monkeypatch.setattr(nightly, "time", clock)
        settings = nightly.BackupSettings(folder=f" {nights.stick}/ ", keep=2)
        nights.backups._change_config(lambda config: config["keep"].update({"free-gb": 0}))
        nights.backups.change(settings)
        nights.after(0)
        yield nights


def test_one_is_made_each_night_and_only_the_shops_own_oldest_are_deleted(nights, tmp_path):
    (nights.stick / "tenkame-another-pc.zip").touch()
    nights.after(16.9)
    assert nights.files() == ["20270110-1200"]
    nights.after(0.1)
    nights.restart()
    nights.after(1)
    assert nights.files() == ["20270110-1200", "20270111-0500"]
    status = nights.after(28)  # The PC was off at five.
    assert nights.files() == ["20270111-0500", "20270112-1000"]
    assert (nights.stick / "tenkame-another-pc.zip").exists()
    restore(Path(status.backups[0].file), new := DataFolder(tmp_path / "new"))
    assert_is_the_released_shop(new)


def test_a_date_that_is_set_back_does_not_cost_the_newest(nights):
    for _ in range(2):
        nights.after(-400 * 24)
    assert nights.files() == ["20241101-1200", "20251206-1200"]


def test_a_damaged_archive_costs_no_good_backup(nights):
    nights.after(24)
    nights.archive.close()
    file = nights.data.path / ARCHIVE_FILE
    file.write_bytes(file.read_bytes()[:8192] + b"x" * 50_000)
    with suppress(sqlite3.DatabaseError):  # From telling the pages.
        nights.after(24)
    status = nights.backups.status()
    assert (status.problem, "damaged" in status.detail) == ("failed", True)
    assert len(list(nights.stick.iterdir())) == 2


def test_an_empty_mount_point_is_not_taken_for_the_disk(nights):
    nights.backups._made[0].same_disk = False
    assert nights.after(24).problem == "disk-missing"


def test_a_full_disk_keeps_what_it_has(nights, monkeypatch):
    nights.after(24)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    assert (nights.after(24).problem, len(nights.files())) == ("no-room", 2)


def test_the_floor_warns_until_a_backup_has_been_made_again(nights):
    staff = nights.dashboard.signed_in("Sato")
    assert "backup-warning" not in staff.get("/").text
    nights.stick.rename(away := nights.stick.with_name("away"))
    assert nights.after(24).problem == "no-such-folder"
    assert "Backups are failing" in staff.get("/").text
    assert nights.after(25).overdue
    assert "最後のバックアップが古く" in staff.get("/?lang=ja").text
    away.rename(nights.stick)
    nights.after(1)
    assert "backup-warning" not in staff.get("/").text


def test_only_a_manager_sets_them_up_and_a_bad_folder_changes_nothing(nights):
    staff, manager = nights.dashboard.signed_in("Sato"), nights.dashboard.signed_in("Mo", "manager")
    for method in ("GET", "PATCH", "POST"):
        assert staff.request(method, "/api/backups", json={}).status_code == 403
    for folder in ("relative", "/no/such", "/nul\0", "/" + "x" * 400, f"{nights.data.path}/rules"):
        assert manager.patch("/api/backups", json={"folder": folder}).status_code == 400
    changed = manager.patch("/api/backups", json={"hour": 3}).json()
    assert (changed["hour"], changed["keep"], Path(changed["folder"])) == (3, 2, nights.stick)
    assert manager.get("/api/accesses").json()[0]["subject"] == "Hour: 5 → 3"
    assert manager.post("/api/backups").json()["running"]
    assert len(nights.after(0).backups) == 2
    assert "same disk" in manager.get("/settings/backups").text
    manager.patch("/api/backups", json={"folder": None})
    assert load_config(nights.data.path).backup.folder is None
    assert manager.post("/api/backups").status_code == 409


def test_a_manager_follows_the_floors_warning_to_a_new_folder_on_a_phone(nights, program):
    nights.stick.rename(other := nights.stick.with_name("新しい控え"))
    nights.after(24)
    cookies = nights.dashboard.signed_in("山本", "manager").cookies.items()
    with serving(nights.dashboard.app) as address, browsing(program, address) as browser:
        page = browser.open(PHONE)
        page.context.add_cookies([{"name": n, "value": v, "url": address} for n, v in cookies])
        page.goto("/")
        page.locator("#backup-warning a").click()
        for folder, shown in (
            ("/no/such", page.locator("label:has([name=folder]) + .problem")),
            (str(other), page.locator("#toast")),
        ):
            page.locator("[name=folder]").fill(folder)
            page.get_by_role("button", name="保存").click()
            expect(shown).to_contain_text(
                "保存しました" if folder == str(other) else "見つかりません"
            )
        nights.after(0)
        expect(page.locator("#backup-status .list")).to_contain_text("新しい控え/tenkame-")
        assert fits(page)
        page.goto("/")
        expect(page.locator("#backup-warning")).to_have_count(0)
        browser.forgive("400")
        assert browser.problems == []
