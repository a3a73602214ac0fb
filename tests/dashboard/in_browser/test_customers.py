"""The league table, a customer's page, and erasure."""

from playwright.sync_api import expect

from referee.rules.editing import with_settings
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
        expect(page.locator("#toast")).to_have_text("消去しました。")
        expect(page.locator("#erasures")).to_contain_text("店長")
    finally:
        page.context.add_cookies(own)
    page.goto(f"/players?q={REGULAR}")
    expect(page.locator("#found a")).to_have_count(0)
    table.tap(f"「{REGULAR}」さんを追加する")
    expect(page.get_by_text("対局の記録はありません。")).to_be_visible()


def test_players_are_picked_typed_box_by_box_or_carried_over_from_the_last_game(table):
    customers = table.dashboard.archive.customers
    for name in ("久しぶりの長谷川", *(f"客{number}" for number in range(100))):
        customers.add(name)
    table.open()
    table.tap("新しい対局")
    offered = table.sheet.locator("option[value='久しぶりの長谷川']")
    boxes = table.sheet.locator("[name='players[]']")
    boxes.first.focus()
    expect(offered).to_have_count(0)
    boxes.first.fill("長谷")
    expect(offered).to_have_count(1)
    boxes.first.fill("")
    names = ["久しぶりの長谷川", "東野", "西野", "北野"]
    for name in names:
        table.page.keyboard.insert_text(name)
        table.page.keyboard.press("Enter")
    expect(table.sheet).to_be_hidden()
    first = table.game
    table.colleague.delete(f"/api/tables/{table.id}/game")
    table.tap("新しい対局")
    table.tap("前の対局と同じ顔ぶれ")
    table.save()
    assert (first.players, table.game.players, table.game.id > first.id) == (names, names, True)


def test_a_repeat_is_priced_on_the_foul_sheet_and_counted_on_its_card_and_in_the_report(table):
    page, shop = table.page, table.dashboard.shop
    rising = {"fouls.conduct.repeats": ["deposit"]}
    shop.books["厳しめ"] = with_settings(shop.books["yonma"], rising)
    shop.own[table.id] = shop.own[table.id].model_copy(update={"rules": "厳しめ"})
    table.starts(["短気な人"]).open()
    for button, told in (("短気な人", "注意"), ("短気な人2回目供託", "供託")):
        table.tap("反則入力")
        seat = table.sheet.locator("[data-foul='conduct.other'] button").first
        expect(seat).to_have_text(button)
        seat.click()
        expect(page.locator("#toast")).to_contain_text(f"短気な人：マナー違反（{told}）")
    assert table.scores[0] == 24000
    page.goto("/report")
    page.locator("a[href*='rule=conduct'][href*='show=confirmed']").click()
    expect(page.locator(".incident").first).to_contain_text("今月2回目")
