from playwright.sync_api import expect

from tests.dashboard.shop import pressed_by
from tests.tenkame.browser import once, plays


def raised(table):
    table.starts().sees(pressed_by(2))
    (incident,) = table.colleague.get(f"/api/incidents?table={table.id}").json()
    return incident["id"]


def test_a_double_tap_on_confirm_does_not_undo_it(table):
    page, incident = table.page, raised(table)
    table.open(f"/incidents/{incident}")
    page.locator(f"#confirm-{incident}").click()
    # The second tap falls on Undo in the moment that it appears.
    hit = page.wait_for_function(
        """id => {
            const box = document.getElementById(id)?.getBoundingClientRect();
            return box && [document.elementFromPoint(box.x + 9, box.y + 9)?.closest("button")?.id];
        }""",
        arg=f"undo-{incident}",
    )
    assert hit.json_value() == [None]
    page.locator(f"#undo-{incident}").click()
    expect(page.locator(f"#confirm-{incident}")).to_be_visible()


def test_a_note_outlives_a_colleagues_note_and_a_stray_tap(table):
    incident = raised(table)
    table.open(f"/incidents/{incident}")
    table.tap("メモ")
    table.type(note="本人に確認済み")
    theirs = {"action": "note", "version": 0, "note": "映像を見た"}
    table.colleague.post(f"/api/incidents/{incident}/decisions", json=theirs)
    expect(table.page.locator("blockquote")).to_have_text("映像を見た")
    table.sheet.locator(".primary").hover()
    table.page.mouse.click(200, 100)
    table.sheet.locator(".primary").click()
    expect(table.sheet.locator(".problem")).to_contain_text("メモは残してあります")
    table.save()
    assert table.dashboard.archive.incidents.get(incident).note == "映像を見た\n本人に確認済み"
    table.browser.forgive("status of 409")


def test_play_works_again_after_an_outage(table, demo_video):
    page, incident = table.page, raised(table)
    table.dashboard.cut_clips()
    page.route("**/clips/**", lambda route: route.abort())
    table.open(f"/incidents/{incident}")
    card = page.locator("article")
    card.locator("[data-do=play]").click()
    once(card.locator("video"), "v => v.error")
    page.route("**/clips/*.mp4*", lambda route: route.fulfill(path=demo_video))
    plays(card)
    page.unroute_all()
    table.browser.forgive("net::ERR_FAILED")


def test_a_customer_is_shown_the_two_moments_from_their_own_seat_and_nothing_else(table):
    page, incident = table.page, raised(table)
    table.dashboard.cut_clips()
    table.open(f"/incidents/{incident}")
    expect(page.locator(".pair .gap")).to_contain_text("0.05秒")
    expect(page.get_by_role("link", name="映像を保存")).to_have_count(0)  # 佐藤 is no manager.
    table.tap("お客様に見せる")
    shown = page.locator(".showing")
    expect(shown.locator("video")).to_have_css("rotate", "180deg")
    expect(shown.locator(".pair image")).to_have_count(2)
    assert shown.bounding_box() == {"x": 0, "y": 0, **page.viewport_size}
    assert "高橋" not in shown.inner_text()
    table.tap("向きを変える")
    expect(shown.locator("video")).to_have_css("rotate", "270deg")
    table.tap("閉じる")
    expect(shown).to_have_count(0)
    assert f"/clips/{incident}/download" in table.colleague.get(f"/incidents/{incident}").text
