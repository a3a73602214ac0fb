"""The league table, a customer's page, and erasure."""

from playwright.sync_api import expect

from tests.dashboard.in_browser.table import ron
from tests.tenkame.browser import fits

REGULAR = "常連の小林"


def test_a_manager_follows_a_customer_from_the_league_to_an_erasure(table):
    page, dashboard = table.page, table.dashboard
    for players in (["甲", REGULAR, "乙", ""], [REGULAR, "甲", "乙", "丙"]):
        table.starts(players).sees(ron())
        table.colleague.delete(f"/api/tables/{table.id}/game")
    page.goto("/games")
    expect(page.locator(".list a").first).to_contain_text(f"甲 +17.0 / {REGULAR} −5.0")
    page.get_by_role("link", name="お客様の成績").click()
    assert fits(page)
    page.get_by_role("link", name=REGULAR).click()
    expect(page.locator(".figures")).to_contain_text("1.50")
    expect(page.get_by_role("link", name="記録の開示と消去")).to_have_count(0)

    own = page.context.cookies()
    token = dashboard.signed_in("店長", "manager").cookies["tenkame-session"]
    page.context.add_cookies([own[0] | {"name": "tenkame-session", "value": token}])
    try:
        page.reload()
        page.get_by_role("link", name="記録の開示と消去").click()
        expect(page.locator("#preview")).to_contain_text("対局2件")
        with page.expect_download():
            page.get_by_role("link", name="写しをダウンロード").click()
        table.tap("消去する")
        expect(page.locator("#erasures")).to_contain_text("店長")
    finally:
        page.context.add_cookies(own)
    page.goto(f"/players?q={REGULAR}")
    expect(page.locator("#found a")).to_have_count(0)
    table.tap(f"「{REGULAR}」さんを追加する")
    expect(page.get_by_text("対局の記録はありません。")).to_be_visible()
