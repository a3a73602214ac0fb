import re

from playwright.sync_api import expect

from tests.dashboard.in_browser.table import ron, unread
from tests.dashboard.shop import pressed_by


def score_box(table, seat):
    return table.sheet.locator(f"[name='scores[]'][data-seat='{seat}']")


def test_an_ended_game_is_corrected_from_its_own_sheet_and_the_correction_undone(table):
    page = table.page
    table.starts().sees(ron(riichi=True, ura_markers=("E",)))
    table.open()
    table.tap("対局を終える")
    expect(page.locator("#game-state")).to_have_text("終了")
    game = table.game.id
    expect(page.locator("#settlement [data-seat]").first).to_contain_text("1位鈴木")
    table.tap("局・点数を直す")
    score_box(table, 0).fill("35000")
    score_box(table, 3).fill("15000")
    table.sheet.get_by_text("チップを直す").click()
    table.sheet.locator("[name='chips[]']").first.fill("2")
    table.save()
    expect(page.locator("#settlement [data-seat]").first).to_contain_text("1位田中")
    expect(page.locator("#ledger [data-entry]")).to_contain_text("佐藤")
    expect(page.locator("#totals td")).to_have_text(
        ["35,000+2枚", "28,900", "21,100", "15,000", "0"]
    )
    expect(page.locator("#graph polyline")).to_have_count(4)
    assert (table.game.id, table.game.ended) == (game, True)
    page.locator("[data-kind=corrected] button").click()
    expect(page.locator("#totals td").first).to_have_text("25,000")
    table.tap("元に戻す")
    expect(page.locator("#totals td").first).to_contain_text("35,000")


def test_scores_are_checked_as_typed_and_a_stale_sheet_shows_the_fresh_ones(table):
    table.starts().open()
    expect(table.page.locator("#game .score")).to_have_text(["25,000"] * 4)
    table.tap("局・点数を直す")
    total = table.sheet.locator(".total")
    score_box(table, 0).fill("")
    expect(total).to_contain_text("全員の点数")
    table.sheet.locator(".primary").click()
    score_box(table, 0).fill("24000")
    expect(total).to_have_text("合計が1,000点足りません。")
    score_box(table, 3).fill("26000")
    table.sees(ron())
    expect(table.page.locator("#game .score").nth(1)).to_have_text("27,000")
    expect(score_box(table, 0)).to_have_value("24000")
    table.sheet.locator(".primary").click()
    expect(table.sheet.locator(".problem")).to_contain_text("24,000 / 25,000 / 25,000 / 26,000")
    expect(score_box(table, 1)).to_have_value("27000")
    assert table.scores == [25000, 27000, 23000, 25000]
    table.browser.forgive("status of 409")


def test_fixing_only_the_round_leaves_a_question_open(table):
    table.starts().sees(ron(riichi=True))
    table.open()
    table.tap("局・点数を直す")
    table.choose(wind=1)
    table.save()
    assert (table.game.standing.wind, table.game.stale) == (1, True)


def test_a_missed_hand_is_added_in_its_place(table):
    seen = table.starts().sees(ron())
    table.open(f"/games/{table.game.id}")
    table.tap("抜けた局を追加")
    table.sheet.locator("[name=before]").select_option(str(seen))
    table.choose(how="ron", dealer=0, winner0=0, **{"from": 3})
    table.tap("1500")
    table.save()
    expect(table.page.locator("#ledger .about a")).to_have_text(["東1局", "東1局 · 1本場"])
    assert table.scores == [26500, 27300, 22700, 23500]
    table.open(f"/hands/{seen}")
    expect(table.page.locator("[rel=prev]")).to_have_attribute("href", f"/hands/{seen + 1}")


def test_a_stand_in_keeps_the_earlier_name_and_a_respelling_does_not(table):
    table.starts().sees(ron())
    table.open(f"/games/{table.game.id}")
    for seat, name, why in ((1, "代走の佐藤", "交代・代走"), (2, "髙橋", "名前の入力・訂正")):
        table.tap("対局者・代走")
        table.sheet.locator("[name='players[]']").nth(seat).fill(name)
        table.sheet.get_by_label(why).check()
        table.save()
    expect(table.page.locator("#seatings dd").nth(1)).to_contain_text("鈴木 → 代走の佐藤")
    assert table.game.hands[0].players[1:3] == ["鈴木", "髙橋"]


def test_a_new_game_asks_about_the_hand_on_the_table(table):
    table.starts().sees(unread(), swept=False)
    before = table.game.id
    table.open()
    table.tap("新しい対局")
    table.sheet.get_by_label("新しい対局の東1局").check()
    table.save()
    assert (table.game.id > before, len(table.game.hands)) == (True, 1)


def test_a_foul_between_hands_asks_which_and_offers_no_empty_seat(table):
    story = pressed_by(2)
    story.log[0] = type(story.log[0])(when=story.log[0].when, seats=(0, 1, 2), oya=0)
    last = table.starts(["田中", "鈴木", "高橋"]).sees(story)
    table.open()
    table.tap("反則入力")
    seats = table.sheet.locator("[data-foul='conduct.other'] button")
    expect(seats).to_have_text(["田中", "鈴木", "高橋"])
    expect(table.sheet.locator("[name=tile] [value=flower]")).to_have_count(0)
    table.choose(hand="next")
    seats.first.click()
    expect(table.sheet).to_be_hidden()
    (foul,) = table.colleague.get(f"/api/incidents?table={table.id}&rule=conduct").json()
    assert foul["hand_id"] not in (None, last)


def test_with_a_dead_camera_each_hand_is_typed_in_from_the_tables_page(table):
    table.dashboard.shop.health[table.id] = {"state": "blind", "cause": "no-signal"}
    table.starts().open()
    table.tap("反則入力")
    table.sheet.locator("[data-foul='empty-call.after-discard'] button").nth(1).click()
    expect(table.page.locator("#toast")).to_contain_text("鈴木：空発声（供託）")
    for round_then in ("東1局 · 1本場", "東1局 · 2本場"):
        table.tap("この局の結果")
        table.choose(how="ron", dealer=0, winner0=0, **{"from": 3})
        table.tap("1500")
        table.save()
        expect(table.sheet).to_be_empty()
        expect(table.page.locator("#game h2")).to_have_text(round_then)
    assert table.scores == [29300, 24000, 25000, 21700]
    del table.dashboard.shop.health[table.id]


def test_a_colleagues_answer_is_shown_before_it_is_overruled(table):
    hand = table.starts().sees(ron(riichi=True))
    table.open()
    table.page.locator("button.question").click()
    table.tiles("7p")
    table.colleague.post(f"/api/hands/{hand}/answers", json={"ura_markers": []})
    theirs = table.scores
    table.sheet.locator(".primary").dblclick()
    expect(table.sheet.locator(".problem")).to_contain_text("山本さんがこの局を入力しました")
    expect(table.sheet.locator(".problem")).to_contain_text("裏ドラ表示 なし")
    assert table.scores == theirs
    table.save()
    assert table.scores[1] > theirs[1]
    table.browser.forgive("status of 409")


def test_the_settlement_names_whom_the_league_credits_and_any_foul_that_waits(table):
    table.starts().sees(ron())
    table.colleague.put(f"/api/games/{table.game.id}/players", json={"players": ["田中", "代走"]})
    table.sees(pressed_by(2))
    table.open()
    expect(table.page.get_by_role("button", name="対局を終える")).to_have_attribute(
        "data-ask", re.compile("判断待ちの反則があります")
    )
    table.tap("対局を終える")
    expect(table.page.locator("#settlement [data-seat='1'] th")).to_have_text(
        "1位鈴木途中から 代走"
    )
    table.page.locator("#undecided a").click()
    table.tap("却下")
    expect(table.page.locator("#toast")).to_contain_text("却下しました")
    table.open(f"/games/{table.game.id}")
    expect(table.page.locator("#undecided")).to_have_count(0)
