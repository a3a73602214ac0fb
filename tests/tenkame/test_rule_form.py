"""A manager changes the rules on a phone, in Japanese, through the real `tenkame serve`."""

import re

import pytest
from playwright.sync_api import expect

from referee import load_rule_book, rule_book_text
from tenkame.service.config import load_config
from tenkame.service.data_folder import DataFolder
from tests.dashboard.shop import PASSWORD
from tests.support.live import Shop
from tests.tenkame.browser import PHONE, browsing, fits
from tests.tenkame.test_browser import fill


def test_only_the_latest_versions_are_kept_and_a_deleted_books_come_back(tmp_path):
    folder, text = DataFolder(tmp_path), rule_book_text("yonma")
    for number in (*range(33), 32):
        folder.save_rules("a", f"# {number}\n{text}")
    folder.remove_rules("a")
    folder.save_rules("a", text)
    kept = [version.split("\n")[0] for version in folder.rule_versions("a").values()]
    assert kept == [f"# {number}" for number in range(32, 2, -1)]


@pytest.mark.live
def test_rules_are_changed_renamed_and_put_back_on_a_phone(program, tmp_path):
    data = tmp_path / "shop"
    with Shop(data) as shop, browsing(program, shop.address) as browser:
        code = re.search(r"code (\S+)", shop.process.stdout.readline())[1]
        page = browser.open(PHONE)
        page.goto("/")
        fill(page, code=code, name="山本", password=PASSWORD)
        page.wait_for_url(lambda url: "sign-in" not in url)
        table = {"name": "窓際", "camera": "rtsp://127.0.0.1:9/a", "watching": False}
        assert page.request.post("/api/tables", data=table, headers={"X-Tenkame": "1"}).ok

        def setting(key):
            return page.locator(f'[data-key="{key}"]')

        def press(name):
            page.get_by_role("button", name=name, exact=True).last.click()

        def saved(name):
            return load_rule_book(str(data / "rules" / f"{name}.toml"))

        page.goto("/settings/rules?name=yonma")
        page.locator("#only-to-confirm").check()
        expect(setting("scoring.counter")).to_be_hidden()
        setting("game.start-points").locator("input").fill("２７，０００")
        page.locator("#only-to-confirm").uncheck()
        setting("scoring.counter").locator("input").fill("たくさん")
        setting("tiles.red-fives").locator("select").first.select_option("0")
        assert fits(page)
        for language in ("English", "日本語"):
            page.get_by_role("link", name=language).click()
        expect(page.locator("#change-count")).to_have_text("変更 3件")
        press("確認して保存")
        expect(setting("scoring.counter").locator(".problem")).to_contain_text("整数を入力")
        browser.forgive("422")
        setting("scoring.counter").locator("input").fill("1500")
        press("確認して保存")
        expect(page.locator("#sheet .rule-changes")).to_contain_text("25,000 → 27,000")
        expect(page.get_by_label("窓際")).to_be_checked()
        page.get_by_role("button", name="保存", exact=True).dblclick()
        expect(page.locator("h1")).to_have_text("当店の四人打ち")
        expect(page.locator("#change-count")).to_have_text("変更はありません")
        book = saved("当店の四人打ち")
        assert (book.game.start_points, book.scoring.counter) == (27000, 1500)
        assert book.tiles.red_fives == {"m": 0, "p": 1, "s": 1}

        page.locator("#section-game > summary").click()
        setting("game.winds").locator("select").select_option("1")
        press("名前を変更")
        fill(page, name="東風戦（平日）")
        expect(page.locator("h1")).to_have_text("東風戦（平日）")
        press("確認して保存")
        press("保存")
        expect(page.locator("#change-count")).to_have_text("変更はありません")
        assert saved("東風戦（平日）").game.winds == 1
        assert [own.rules for own in load_config(data).tables.values()] == ["東風戦（平日）"]

        press("以前の版")
        expect(page.locator("#sheet")).to_contain_text("東風戦 → 東南戦")
        press("この版に戻す")
        expect(setting("game.winds").locator("select")).to_have_value("2")
        press("削除")
        expect(page.locator("#toast")).to_contain_text("使用中です（窓際）")
        browser.forgive("409")
        assert browser.problems == []
