"""The main job: a filmed game at a live table, run from a phone, ends on its true score sheet."""

import json
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

import tenkame
from tests.support.live import Shop, signed_in, until
from tests.tenkame.browser import PHONE, browsing, fits

NAMES = ["南家の客", "西家の客", "東家の客", "北家の客"]
HAND_S = 400  # Patience for the longest hand.


@contextmanager
def phone(program, shop, cookies):
    with browsing(program, shop.address) as browser:
        page = browser.open(PHONE)
        page.context.add_cookies(
            [{"name": name, "value": value, "url": shop.address} for name, value in cookies.items()]
        )
        yield page
        assert fits(page)


def save(page):
    page.locator("dialog .primary").click()
    expect(page.locator("dialog")).to_be_hidden()


def seat(page, names):
    page.goto("/tables/1")
    page.locator("[data-sheet$='/players']").click()
    for number, name in enumerate(names):
        page.locator("dialog [name='players[]']").nth(number).fill(name)
    for from_now_on in page.locator("dialog [name=rename][value=false]").all():
        from_now_on.check()
    save(page)


def answer(page, hand, truth):
    """As staff would from the table itself: the whole result, by its payment."""
    true, sheet = truth["hands"][hand.number], page.locator("dialog")
    riichi = {
        e["actor"] for e in truth["events"] if (e["type"], e["hand"]) == ("reach", hand.number)
    }
    page.goto(f"/hands/{hand.id}")
    page.locator(f"#question-{hand.id}").click()
    expect(sheet.locator("form")).to_be_visible()
    for whole in sheet.locator("#whole-result").all():
        whole.click()
    choices = {"how": "exhaustive" if true["result"] == "ryukyoku" else "tsumo"}
    gains = [seat for seat, delta in enumerate(true["deltas"]) if delta > 0]
    choices |= {} if true["result"] == "ryukyoku" else {"winner0": gains[0], "by0": "points"}
    for name, value in choices.items():
        sheet.locator(f"[name={name}][value='{value}']").check()
    for seat in range(4):
        sheet.locator(f"[name=riichi][value='{seat}']").set_checked(seat in riichi)
        if true["result"] == "ryukyoku":
            sheet.locator(f"[name=tenpai][value='{seat}']").set_checked(seat in gains)
    if true["result"] == "hora":
        sheet.locator("[name=points0]").fill(str(-max(d for d in true["deltas"] if d < 0)))
        sheet.locator("[name=dealer_pays0]").fill(str(-true["deltas"][true["dealer"]]))
    save(page)


def true_scores(truth):
    scores = [25000] * 4
    for hand in truth["hands"]:
        scores = [score + delta for score, delta in zip(scores, hand["deltas"], strict=True)]
    for event in truth["events"]:
        if event["type"] == "reach":
            scores[event["actor"]] -= 1000
    scores[scores.index(max(scores))] += 100_000 - sum(scores)  # The last hand's sticks.
    return scores


@pytest.mark.long
def test_a_game_with_a_restart_a_dismissal_and_a_swap(shared, program, tmp_path):
    film = shared / "parlour" / "parlour-game.mp4"
    truth = json.loads(film.with_suffix(".truth.json").read_text())
    table = {
        "camera": str(film),
        "table-log": str(film.with_suffix(".table.jsonl")),
        "rules": "tenhou",
    }
    with Shop(tmp_path / "shop", tables={"1": table}) as shop:
        cookies = signed_in(shop).cookies

        def hands():
            game = shop.archive.games.latest("1")
            return game.hands if game else []

        def reaches(hand, moves):
            until(
                lambda: hands()[hand:] and len(shop.archive.hands.events(hands()[hand].id)) > moves,
                HAND_S,
            )

        with phone(program, shop, cookies) as page:
            seat(page, NAMES)
            (first, *_) = until(lambda: shop.incidents(status="open"), HAND_S)
            page.goto(f"/incidents/{first.id}")
            page.locator(f"#dismiss-{first.id}").click()
            until(lambda: shop.incidents(status="dismissed"))
            # Nobody started this game, so its first win asks where it stood.
            until(lambda: hands()[0].over, HAND_S)
            page.goto("/tables/1")
            page.locator(f"#question-{hands()[0].id}").click()
            page.locator("#from-start").click()
            until(lambda: shop.archive.games.latest("1").standing.scores)
            reaches(1, 30)
        shop.kill()
        shop.start()
        with phone(program, shop, cookies) as page:
            reaches(2, 10)
            seat(page, ["代走", *NAMES[1:]])
            until(lambda: hands()[3:] and hands()[3].over, HAND_S + HAND_S)
            asked = [hand for hand in hands()[:4] if hand.result["question"]]
            for hand in asked:
                if shop.archive.hands.get(hand.id).result["question"]:
                    answer(page, hand, truth)
            page.goto("/tables/1")
            page.locator("[id^=end-game]").click()
            for number, score in enumerate(true_scores(truth)):
                shown = page.locator(f"#settlement [data-seat='{number}'] .score")
                expect(shown).to_have_text(f"{score:,}")
            expect(page.locator("#provisional")).to_have_count(0)
            page.goto(f"/hands/{hands()[2].id}")
            page.locator("#mistake summary").click()
            with page.expect_download() as download:
                page.locator("#mistake button").click()
            download.value.save_as(tmp_path / "mistake.zip")
        assert [hand.deltas for hand in hands()] == [hand["deltas"] for hand in truth["hands"]]
        named = {(i.hand, i.players[0]) for i in shop.incidents() if i.hand in (0, 3)}
        assert named == {(0, NAMES[0]), (3, "代走")}
        report = tenkame.judge(tmp_path / "mistake.zip")
        assert report["mistake"]["same_as_shown"]
        assert report["hands"][0]["deltas"] == truth["hands"][2]["deltas"]
        raised = [(i.rule, i.seat) for i in shop.incidents()]
        assert raised == [(i["rule"], i["seat"]) for i in truth["incidents"]]
        print(f"{len(asked)} of the hands were typed")
