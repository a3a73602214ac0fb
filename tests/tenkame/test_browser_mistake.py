"""A filmed hand is corrected and saved on a phone, and `tenkame judge` tells the same hand."""

import json
import subprocess
import sys
import zipfile

from playwright.sync_api import expect

from dashboard import Archive
from tenkame.service.data_folder import DataFolder
from tenkame.service.importing import import_file
from tests.dashboard.shop import Dashboard
from tests.tenkame.browser import PHONE, browsing, serving


def moves(events):
    return [(e["type"], e.get("actor"), e.get("pai"), e.get("t")) for e in events]


def test_a_mistake_file_from_the_browser_gives_the_same_hand(program, demo_video, tmp_path):
    data, saved = DataFolder(tmp_path), tmp_path / "誤り.zip"
    with Archive(tmp_path) as archive:
        import_file(data, archive, demo_video, "demo.mp4", data.rules("yonma"))
        dashboard = Dashboard(archive)
        staff = dashboard.signed_in("佐藤")
        with serving(dashboard.app) as address, browsing(program, address) as browser:
            page = browser.open(PHONE)
            page.context.add_cookies(
                [{"name": key, "value": own, "url": address} for key, own in staff.cookies.items()]
            )
            page.goto("/hands/1")
            expect(page.locator(".moves li").first).to_be_attached()
            page.keyboard.press("End")
            first = page.locator(".board [data-seat='2'] [data-index]").first
            first.click()
            page.locator("dialog [data-tile=C]").click()
            expect(first).to_have_attribute("data-tile", "C")
            page.locator("#mistake summary").click()
            page.locator("#mistake textarea").fill("最初の捨て牌は中")
            with page.expect_download() as download:
                page.locator("#mistake button").click()
            download.value.save_as(saved)
        shown = staff.get("/api/hands/1/events").json()
    with zipfile.ZipFile(saved) as packed:
        assert sorted(packed.namelist()) == ["mistake.json", "observations-1.json.gz"]
    command = [sys.executable, "-m", "tenkame", "judge", saved, "--json"]
    report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    (hand,) = report["hands"]
    assert moves(hand["events"]) == moves(shown)
    assert next(e["pai"] for e in hand["events"] if e["type"] == "dahai") == "C"
    told = report["mistake"]
    assert (told["words"], told["same_as_shown"]) == ("最初の捨て牌は中", True)
