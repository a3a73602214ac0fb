"""The demo as a user meets it: the real command, in a real browser."""

import re
import shutil
import signal
import subprocess
import sys

import httpx
import pytest
from playwright.sync_api import sync_playwright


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


def test_a_taken_port_is_named(address):
    port = address.rsplit(":", 1)[1]
    second = subprocess.run(
        [sys.executable, "-m", "tenkame", "demo", "--port", port], capture_output=True, text=True
    )
    assert second.returncode == 2
    assert f"port {port}: it is in use" in second.stderr


def test_each_clip_plays_on_a_phone(address):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        page = browser.new_page(viewport={"width": 390, "height": 844}, locale="ja-JP")
        problems = []
        page.on(
            "console",
            lambda message: problems.append(message.text) if message.type == "error" else None,
        )
        page.on("pageerror", problems.append)
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        assert page.get_by_role("heading", name="先ヅモ").is_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        cards = page.locator("article").all()
        assert len(cards) == 3
        for card in cards:
            video, moment = card.locator("video"), card.locator("[data-seek]").last
            frames = video.evaluate("""async (video) => {
                await video.play();
                await new Promise((done) => setTimeout(done, 1000));
                return video.getVideoPlaybackQuality().totalVideoFrames;
            }""")
            assert frames > 3
            moment.click()
            assert video.evaluate("video => video.currentTime") == pytest.approx(
                float(moment.get_attribute("data-seek")), abs=0.05
            )
        browser.close()
    assert problems == []
    assert all(url.startswith((address, "data:")) for url in requests)
