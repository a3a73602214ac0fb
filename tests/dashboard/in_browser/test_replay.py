from playwright.sync_api import expect

from tests.dashboard.in_browser.table import ron, unread


def discards(table, hand):
    events = table.colleague.get(f"/api/hands/{hand}/events").json()
    return [(event["actor"], event["pai"]) for event in events if event["type"] == "dahai"]


def fix(table, tile):
    row = table.page.locator(".moves li", has=table.page.get_by_label(tile, exact=True))
    row.filter(has_text="打牌").locator(".grow").click()
    row.filter(has_text="打牌").locator(".fix").click()


def test_a_move_is_changed_added_moved_struck_out_and_put_back(table):
    page, hand = table.page, table.starts().sees(unread())
    table.open(f"/hands/{hand}")
    fix(table, "1萬")
    table.tiles("9p")
    fix(table, "2萬")
    page.locator("#add-move").click()
    expect(table.sheet).to_contain_text("のあとに入れます")
    table.choose(actor=2)
    table.tiles("C")
    table.save()
    assert discards(table, hand) == [(0, "9p"), (1, "2m"), (2, "C")]
    fix(table, "中")
    table.sheet.locator("#after").select_option(index=1)
    table.tap("移動")
    expect(page.locator("[data-kind=moved]")).to_contain_text("高橋 打牌 中")
    fix(table, "2萬")
    page.locator("#strike").click()
    expect(page.locator(".moves .struck")).to_have_count(1)
    assert discards(table, hand) == [(0, "9p"), (2, "C")]
    table.tap("戻す")
    expect(page.locator(".moves .struck")).to_have_count(0)
    page.locator("[data-kind=added] button").click()
    expect(page.locator("[data-kind=moved]")).to_contain_text("無効")
    assert discards(table, hand) == [(0, "9p"), (1, "2m")]


def test_a_hand_is_split_joined_again_and_made_a_new_games_first(table):
    page, first = table.page, table.starts().sees(ron())
    game = table.game.id
    table.open(f"/hands/{first}")
    fix(table, "9筒")
    page.locator("#split").click()
    page.locator("[rel=next]").click()
    page.locator("#join").click()
    page.wait_for_url(f"**/hands/{first}")
    assert len(table.game.hands) == 1
    table.browser.forgive("status of 404")  # The joined hand's page may refresh as it is left.
    table.open(f"/hands/{table.sees(unread(dealer=1))}")
    page.locator("#new-game").click()
    page.wait_for_url("**/games/*")
    assert (table.game.id > game, len(table.game.hands)) == (True, 1)
