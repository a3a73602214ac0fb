"""An upload from a phone on slow Wi-Fi, through the real `tenkame serve`."""

import pytest
from playwright.sync_api import expect

from referee import HandEnd, to_mjai
from tests.dashboard.shop import PASSWORD, won
from tests.support.live import Shop
from tests.tenkame.browser import PHONE, browsing, fits

pytestmark = [pytest.mark.live, pytest.mark.long]
SLOW = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 400_000}


def test_an_upload_goes_on_when_staff_open_another_page_and_can_be_deleted(program, tmp_path):
    story = won().add(HandEnd)
    record = tmp_path / "牌譜.jsonl"
    record.write_text(to_mjai(story.judgement, story.rules)[0].ljust(3_900_000))
    with Shop(tmp_path / "shop") as shop, browsing(program, shop.address) as browser:
        shop.archive.accounts.add("Sato", PASSWORD, "staff")
        page = browser.open(PHONE)
        page.goto("/hands")
        page.fill("[name=name]", "Sato")
        page.fill("[name=password]", PASSWORD)
        page.keyboard.press("Enter")
        page.click("main [data-sheet$=import]")
        network = page.context.new_cdp_session(page)
        network.send("Network.enable")
        network.send("Network.emulateNetworkConditions", SLOW)
        page.set_input_files("[type=file]", record)
        page.click("dialog .primary")
        expect(page.locator("#job")).to_contain_text("25%")
        page.click("nav a[href='/']")
        expect(page.locator("#job.receiving")).to_be_visible()
        assert fits(page)
        page.click("#job-open")
        page.click("#upload-game .danger")
        page.wait_for_url("**/hands")
        expect(page.locator(".list a")).to_have_count(0)
        browser.forgive("409")  # A part that was under way when the page changed.
        assert browser.problems == []
