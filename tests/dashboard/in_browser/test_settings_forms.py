"""A manager's settings pages lose nothing that was typed, and undo nobody's work."""

import pytest
from playwright.sync_api import expect

from dashboard import ShopSettings, TableSettings
from tests.tenkame.browser import PHONE


@pytest.fixture
def shop(parlour):
    yield parlour[0].shop
    parlour[0].shop.change_settings(ShopSettings())


@pytest.fixture
def page(parlour):
    _, manager, browser, _ = parlour
    page = browser.open(PHONE)
    cookies = manager.cookies.items()
    page.context.add_cookies([{"name": n, "value": v, "url": browser.address} for n, v in cookies])
    yield page
    page.close()
    browser.forgive("409")
    assert browser.problems == []


def test_a_page_left_open_keeps_a_colleagues_change_and_its_own_across_languages(shop, page):
    shop.change_settings(ShopSettings(silent=True))
    page.goto("/settings/shop")
    page.locator("[name=name]").fill("本店")
    page.locator("[value=conduct]").check()
    page.get_by_role("link", name="English").click()
    expect(page.locator("h1")).to_have_text("Alerts and retention")
    expect(page.locator("[name=name]")).to_have_value("本店")
    shop.change_settings(ShopSettings(silent=False, clip_days=9))
    page.get_by_role("button", name="Save").click()
    page.wait_for_url("**/settings")
    assert shop.settings() == ShopSettings(name="本店", muted=["conduct"], clip_days=9)


def test_any_save_and_done_store_every_step_of_a_tables_set_up(shop, page):
    shop.set_up_table(None, TableSettings(name="奥", camera="usb:0"))
    table = shop.set_up_table(None, TableSettings(name="新", camera="usb:0"))
    page.goto(f"/settings/tables/{table}")
    name, last_save = page.locator("[name=name]"), page.get_by_role("button", name="保存").last
    name.fill("窓際")
    last_save.click()
    expect(page.locator("h1")).to_have_text("窓際")

    shop.own[table] = shop.own[table].model_copy(update={"name": "入口"})
    page.locator("[name=link_protocol][value=lines]").check()
    last_save.click()
    expect(name).to_have_value("入口")

    name.fill("奥")
    page.locator("[name=rules]").select_option("sanma")
    done = page.locator('#trial-offer a[href="/"]')
    done.click()
    expect(page.locator("label:has([name=name]) + .problem")).to_contain_text("すでにあります")
    name.fill("奥の間")
    done.click()
    page.wait_for_url(lambda url: "settings" not in url)
    own = shop.own[table]
    assert (own.name, own.rules, own.link_protocol) == ("奥の間", "sanma", "lines")


def test_leaving_unsaved_or_keeping_records_for_fewer_days_is_asked_about_first(shop, page):
    page.add_init_script("window.asked = []; window.confirm = (text) => !asked.push(text)")
    page.goto("/settings/shop")
    page.locator("[name=record_days]").fill("36")
    page.get_by_role("link", name="フロア").click()
    page.get_by_role("button", name="保存").click()
    leaving, deleting = page.evaluate("asked")
    assert ("保存していない" in leaving, "元に戻せません" in deleting) == (True, True)
    assert shop.settings().record_days == 365
    page.locator("[name=record_days]").fill("730")
    page.get_by_role("button", name="保存").click()
    expect(page.locator("#toast")).to_have_text("保存しました。")
    assert shop.settings().record_days == 730
