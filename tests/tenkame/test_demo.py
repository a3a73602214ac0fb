"""The demo as a user meets it: the real command, in a real browser."""

import re
import signal
import subprocess
import sys

import httpx
import pytest
from playwright.sync_api import expect

from tests.tenkame.browser import PHONE, browsing, fits, once, plays


@pytest.fixture(scope="module")
def address():
    command = [sys.executable, "-m", "tenkame", "demo", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", demo.stdout.readline())[0]
        finally:
            demo.send_signal(signal.SIGINT)
        assert demo.wait(20) == 0


def test_the_recording_fits_its_budget(demo_video):
    assert demo_video.stat().st_size < 4_000_000


def test_the_three_fouls_are_found(address, demo_truth):
    found = httpx.get(f"{address}/api/incidents", trust_env=False).json()
    assert {i["rule"] for i in found} == {"six-per-row", "premature-draw", "button-press"}
    assert [(i["rule"], i["seat"], i["t"], i["certainty"]) for i in found] == [
        (i["rule"], i["seat"], pytest.approx(i["t"], abs=0.5), "sure")
        for i in demo_truth["incidents"]
    ]


def test_the_made_up_game_is_scored_and_settled(address):
    game = httpx.get(f"{address}/api/games/1", trust_env=False).json()
    assert all(hand["result"]["wins"][0]["yaku"] for hand in game["hands"])
    assert (sum(game["standing"]["scores"]), sorted(game["ranking"])) == (100_000, [0, 1, 2, 3])


def test_confirming_the_press_moves_the_score_of_a_game_of_several_hands(address):
    with httpx.Client(
        base_url=f"{address}/api", headers={"X-Tenkame": "1"}, trust_env=False
    ) as api:
        (press,) = api.get("/incidents?rule=button-press").json()
        hand = api.get(f"/hands/{press['hand_id']}").json()
        game = f"/games/{hand['game']}"
        decisions = f"/incidents/{press['id']}/decisions"
        assert api.get(game).json()["standing"]["scores"] == [24300, 19800, 28200, 27700]
        confirmed = api.post(decisions, json={"action": "confirm", "version": press["version"]})
        assert api.get(game).json()["standing"]["scores"] == [28300, 23800, 16200, 31700]
        assert [hand["standing"]["kyoku"] for hand in api.get(game).json()["hands"]] == [1, 2, 3]
        api.post(decisions, json={"action": "undo", "version": confirmed.json()["version"]})
        assert api.get("/tables/1").json()["standing"]["kyoku"] == 3


def test_a_taken_port_is_named(address):
    port = address.rsplit(":", 1)[1]
    second = subprocess.run(
        [sys.executable, "-m", "tenkame", "demo", "--port", port], capture_output=True, text=True
    )
    assert second.returncode == 2
    assert f"port {port}: it is in use" in second.stderr


@pytest.mark.live
def test_a_phone_plays_each_clip_replays_the_hand_and_switches_the_table_on(address, program):
    with browsing(program, address) as browser:
        page = browser.open(PHONE)
        page.goto("/")
        assert page.get_by_role("heading", name="先ヅモ").is_visible()
        assert fits(page)
        cards = page.locator("article").all()
        assert len(cards) == 3
        for card in cards:
            plays(card)
            moment = card.locator("[data-seek]").last
            moment.click()
            assert card.locator("video").evaluate("video => video.currentTime") == pytest.approx(
                float(moment.get_attribute("data-seek")), abs=0.05
            )
        page.locator("[data-rule=premature-draw]").get_by_text("牌譜を見る").click()
        once(page.locator("#replay video"), "v => Math.abs(v.currentTime - 24.9) < 1")
        discards = page.locator(".board [data-seat] [data-index]")
        before = discards.count()
        page.locator("[data-do=play]").click()
        expect(discards).not_to_have_count(before)
        page.goto("/")
        page.get_by_role("button", name="監視を始める").click()
        expect(page.locator(".table .picture img")).to_be_visible()
    assert browser.problems == []
