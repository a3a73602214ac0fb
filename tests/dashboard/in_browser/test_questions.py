from dataclasses import replace

import pytest
from playwright.sync_api import expect

from referee import Riichi
from tests.dashboard.in_browser.table import ron, unread
from tests.support.games import nearly_nagashi
from tests.support.story import Story


def test_the_floor_asks_for_the_ura_and_one_save_settles_it(table):
    table.starts().sees(ron(riichi=True))
    table.open("/")
    card = table.page.locator(f"#table-{table.id}")
    expect(card).to_contain_text("暫定")
    card.get_by_role("button", name="要入力：裏ドラ表示牌").click()
    assert table.fields() == {"ura_markers", "no_ura"}
    table.tiles("1m")
    table.save()
    expect(card).not_to_contain_text("暫定")
    assert table.scores == [25000, 32700, 17300, 25000]


def test_an_unread_ending_is_given_by_its_payment_in_five_taps(table):
    table.starts().sees(unread())
    table.open()
    table.page.get_by_role("button", name="局の結果が分かりません").click()
    table.choose(how="ron", winner0=2, **{"from": 3})
    table.tap("3900")
    table.save()
    expect(table.page.locator("#game .score")).to_have_text(["25,000"] * 2 + ["28,900", "21,100"])
    table.page.locator("#toast button").click()
    expect(table.page.locator("#provisional")).to_be_visible()


def test_a_self_draw_is_given_by_han_and_fu_with_sticks_and_chips(table):
    hand = table.starts().sees(unread())
    table.open(f"/hands/{hand}")
    table.page.locator(".question").click()
    table.choose(how="tsumo", winner0=1)
    table.choose(by0="han", han0=3, fu0=30, riichi=3)
    expect(table.sheet.locator("[data-price='0']")).to_have_text("1000-2000")
    table.type(chips0=1)
    table.save()
    expect(table.page.locator("#result")).to_contain_text("30符3翻")
    assert table.scores == [23000, 30000, 24000, 23000]
    assert table.game.shop_points == [-1, 3, -1, -1]


def test_a_double_ron_and_then_a_draw_replace_each_other(table):
    table.starts().sees(unread())
    table.open(f"/games/{table.game.id}")
    table.page.locator(".question").click()
    table.choose(how="ron", winner0=1, **{"from": 0})
    table.sheet.get_by_label("ダブロン").check()
    table.choose(winner1=3, by1="han", han1=5)
    table.type(points0=1000)
    table.save()
    assert table.scores == [16000, 26000, 25000, 33000]
    table.tap("直す")
    table.choose(how="exhaustive")
    table.sheet.locator(".primary").click()  # Nobody has said who was tenpai.
    table.choose(tenpai=0)
    table.save()
    assert table.scores == [28000, 24000, 24000, 24000]


def test_a_winning_hand_is_given_by_its_tiles(table):
    story = ron()
    del story.log[-2]  # The hand was laid open, and not read.
    table.starts().sees(story)
    table.open()
    table.page.get_by_role("button", name="和了の手牌").click()
    assert "how" not in table.fields()
    table.choose(by0="tiles")
    table.tiles("2m 3m 4m 5m 6m 7m 6p 7p 8p 8p 8p 2s 9s")
    table.sheet.locator(".primary").click()
    expect(table.sheet.locator(".problem")).to_contain_text("和了になりません")
    table.tap("1枚消す")
    table.tiles("3s")
    table.save()
    assert table.scores == [25000, 27000, 23000, 25000]
    table.browser.forgive("status of 400")


def test_a_game_that_was_joined_midway_asks_for_its_counters_and_then_its_scores(table):
    table.sees(ron())
    table.open()
    table.page.locator("[data-needs=counters]").click()
    assert table.fields() == {"honba", "sticks"}
    table.type(honba=2, sticks=1)
    table.save()
    assert table.game.hands[0].deltas == [0, 3600, -2600, 0]
    table.page.locator("#question-scores").click()
    expect(table.sheet).to_be_visible()
    for box, score in zip(table.sheet.locator("[name='scores[]']").all(), "1234", strict=True):
        box.fill(f"{score}0000")
    table.save()
    expect(table.page.locator(".question")).to_have_count(0)
    assert table.scores == [10000, 20000, 30000, 40000]


def open_riichi():
    story = ron(riichi=True, ura_markers=("E",))
    story.log = [replace(e, open=True) if isinstance(e, Riichi) else e for e in story.log]
    return story


@pytest.mark.parametrize(
    ("story", "fields", "answer", "won"),
    [
        (ron(dora=None), {"dora_markers"}, "1m", 3900),
        (ron(on="?"), {"pai"}, "1s", 1000),
        (ron(unsure_fives=1), {"red_fives"}, {"red_fives": 1}, 3900),
        (open_riichi(), {"forced"}, {"forced": "true"}, 33000),
        (Story().until(0).ends_drawn(), {"tenpai", "no_tenpai"}, {"tenpai": 1}, 3000),
    ],
    ids=["dora", "winning-tile", "red-fives", "forced", "tenpai"],
)
def test_a_question_shows_only_its_own_controls(table, story, fields, answer, won, monkeypatch):
    books = table.dashboard.shop.books
    monkeypatch.setitem(
        books, "yonma", books["yonma"].replace("open-riichi = false", "open-riichi = true")
    )
    table.starts().sees(story)
    table.open()
    table.page.locator(".question").click()
    assert table.fields() == fields
    table.tiles(answer) if isinstance(answer, str) else table.choose(**answer)
    table.save()
    assert (table.game.questions, table.game.hands[0].deltas[1]) == ([], won)


def test_the_last_games_question_is_still_asked_once_the_next_has_begun(table):
    story = ron(hand="234m 567m 88p 23s EEE")  # It has a yaku only in the East round.
    story.log[0] = replace(story.log[0], oya=None)
    hand = table.sees(story)
    table.starts().open()
    expect(table.page.locator(f"#question-{hand}")).to_contain_text("前の対局")
    table.page.locator(f"#question-{hand}").click()
    table.choose(wind=0, kyoku=1, dealer=0)
    table.type(honba=0, sticks=0)
    table.save()
    expect(table.page.locator(".question")).to_have_count(0)
    table.page.locator("#earlier-game").click()
    expect(table.page.locator("#settlement [data-seat='1']")).to_contain_text("26,300")


def test_a_nagashi_mangan_is_given_and_taken_back_on_the_sheet(table):
    table.starts().sees(unread())
    table.open(f"/games/{table.game.id}")
    table.page.locator(".question").click()
    table.choose(how="exhaustive", tenpai=0, nagashi=1)
    table.save()
    assert table.scores == [21000, 33000, 23000, 23000]
    table.tap("直す")
    expect(table.sheet.locator("[name=nagashi]:checked")).to_have_value("1")
    table.sheet.locator("[name=nagashi]:checked").uncheck()
    table.save()
    assert table.scores == [28000, 24000, 24000, 24000]


def test_a_doubtful_nagashi_mangan_is_asked_about_by_its_players_name(table):
    table.starts().sees(nearly_nagashi({5: "?"}))
    table.open()
    table.page.get_by_role("button", name="鈴木の捨て牌").click()
    table.choose(nagashi=1)
    table.save()
    assert table.scores == [21000, 33000, 23000, 23000]


def test_a_win_whose_price_is_asked_may_be_given_the_riichi_that_the_camera_missed(table):
    story = ron()
    del story.log[-2]
    table.starts().sees(story)
    table.open()
    table.page.get_by_role("button", name="和了の手牌").click()
    table.choose(riichi=3)
    table.tap("3900")
    table.save()
    assert table.scores == [25000, 29900, 21100, 24000]


def test_each_price_of_a_double_ron_names_its_winner_and_no_seat_can_be_changed(table):
    story = ron().ron(3)
    del story.log[-3]
    table.starts().sees(story)
    table.open()
    table.page.get_by_role("button", name="和了の手牌").click()
    assert not {"winner0", "winner1", "from"} & table.fields()
    expect(table.sheet.locator("h3")).to_have_text(["伊藤の和了", "鈴木の和了"])
    table.type(points0=1000, points1=3900)
    table.save()
    assert table.scores == [25000, 28900, 20100, 26000]


def test_the_chip_for_a_bust_goes_to_the_winner_of_the_hand_that_caused_it(table):
    table.starts().sees(unread())
    table.sees(ron())
    table.open(f"/games/{table.game.id}")
    table.page.locator(".question").first.click()
    table.choose(how="ron", winner0=0, **{"from": 3})
    table.tap("48000")
    table.save()
    assert table.game.shop_points == [1, 0, 0, -1]


def test_a_missed_hand_that_is_put_earlier_offers_prices_for_any_dealer(table):
    table.starts().sees(ron())
    table.open(f"/games/{table.game.id}")
    table.tap("抜けた局を追加")
    table.sheet.locator("[name=before]").select_option(index=1)
    table.choose(how="ron", winner0=1)
    for price in ("8000", "12000"):
        expect(table.sheet.get_by_role("button", name=price, exact=True)).to_be_visible()
