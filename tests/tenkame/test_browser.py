"""A shop's first evening, through the real `tenkame serve`, on a tablet and on a phone.

The tests follow on from each other, as the evening does.
"""

import json
import re
import shutil
import time
from types import SimpleNamespace

import numpy as np
import pytest
from playwright.sync_api import expect

from dashboard import PLAN_HALF_MM
from hardware import VideoFile, read_photo, write_photo
from referee import HandEnd, to_mjai
from tenkame.service.config import load_config
from tests.dashboard.shop import PASSWORD, won
from tests.support.live import Shop, until
from tests.support.peers import ModbusPeer
from tests.tenkame.browser import PHONE, TABLET, browsing, fits, once, plays
from tests.tenkame.test_learning import laid_with
from vision import plan_view

NAME = "<b>窓</b>"
pytestmark = pytest.mark.live


def fill(page, **fields):
    for name, value in fields.items():
        page.locator(f"[name={name}]").fill(value)
    page.keyboard.press("Enter")


@pytest.fixture(scope="module")
def evening(program, demo_video, tmp_path_factory):
    """The manager has set a table up from the tablet, and a phone shows the floor."""
    folder = tmp_path_factory.mktemp("evening")
    with Shop(folder / "shop") as shop, browsing(program, shop.address) as browser:
        code = re.search(r"code (\S+)", shop.process.stdout.readline())[1]
        tablet, phone = browser.open(TABLET), browser.open(PHONE)
        tablet.goto("/")
        fill(tablet, code=code, name="Yamamoto", password=PASSWORD)
        tablet.get_by_role("link", name="Add a table").click()
        fill(tablet, name=NAME, camera=str(demo_video))
        expect(tablet.locator("#checks")).to_contain_text("The mat is in view")
        expect(tablet.locator("#corners img")).to_be_visible()
        tablet.goto("/settings/accounts")
        fill(tablet, name="佐藤", password=PASSWORD)
        expect(tablet.locator(".list")).to_contain_text("佐藤")
        tablet.goto("/")
        phone.goto("/")
        fill(phone, name="佐藤", password=PASSWORD)
        expect(phone.locator(".table h2")).to_have_text(NAME)
        for page in (phone, tablet):
            page.evaluate("window.sameVisit = true")
            expect(page.locator(".table .picture img")).to_be_visible()
        yield SimpleNamespace(shop=shop, browser=browser, tablet=tablet, phone=phone, folder=folder)


@pytest.fixture(autouse=True)
def _no_console_error_and_no_other_host(evening):
    yield
    problems, evening.browser.problems[:] = list(evening.browser.problems), []
    assert problems == []
    assert fits(evening.phone)
    assert fits(evening.tablet)


@pytest.fixture(params=["phone", "tablet"])
def page(request, evening):
    return getattr(evening, request.param)


@pytest.fixture(scope="module")
def foul(evening, demo_truth):
    """The premature draw. A busy machine may be blind at that moment, so it has three chances."""
    shop, phone = evening.shop, evening.phone
    t = next(each["t"] for each in demo_truth["incidents"] if each["rule"] == "premature-draw")
    for _ in range(3):
        deadline = time.monotonic() + t + 10
        while time.monotonic() < deadline:
            if found := shop.incidents(rule="premature-draw", certainty="sure"):
                return found[0]
            phone.wait_for_timeout(200)
        for watching in (False, True):
            change = {"data": {"watching": watching}, "headers": {"X-Tenkame": "1"}}
            assert phone.request.patch("/api/tables/1/settings", **change).ok
            shop.becomes("watching" if watching else "off")
    pytest.fail(f"the foul was never seen:\n{shop.log}")


def test_an_incident_arrives_on_both_floors_with_no_reload(evening, foul):
    for page, words in ((evening.phone, "左の席 · 先ヅモ"), (evening.tablet, "Premature draw")):
        expect(page.locator("#alerts")).to_contain_text(words)
        expect(page.locator("#alerts")).to_contain_text(NAME)
        expect(page.locator(f"#incident-{foul.id} video")).to_be_attached()
        assert page.evaluate("window.sameVisit")


def test_what_is_served_in_mid_hand_has_no_pixel_of_the_players_tiles(
    evening, foul, demo_video, demo_truth
):
    def edges(picture):
        """Where hands stand: the strips from 294 mm outwards."""
        depth = round(len(picture) * 0.1)
        return np.array([np.rot90(picture, turn)[:depth] for turn in range(4)])

    def fetched(path):
        saved = evening.folder / path.rsplit("/", 1)[1]
        get = evening.phone.request.get
        saved.write_bytes(until(lambda: (answer := get(path)).ok and answer.body()))
        return saved

    live = read_photo(fetched("/media/tables/1.jpg"))  # First, while the video is still playing.
    with VideoFile(demo_video) as video:
        corners = np.array(demo_truth["corners"], np.float32)
        unmasked = plan_view(next(video.frames(24)), corners, PLAN_HALF_MM, 740)
    assert np.ptp(edges(unmasked), axis=(0, 1, 2)).min() > 100
    with VideoFile(fetched(f"/clips/{foul.id}.mp4")) as clip:
        served = [frame.image() for frame in clip.frames()][::10]
    served += [live, read_photo(fetched(f"/clips/{foul.id}/0.jpg"))]
    for picture in served:
        assert np.ptp(edges(picture), axis=(0, 1, 2)).max() < 20
        assert picture.std() > 20


def test_its_clip_plays_and_steps_from_a_deciding_moment(page, foul):
    card = page.locator(f"#incident-{foul.id}")
    video, moment = card.locator("video"), card.locator("[data-seek]").first
    plays(card)
    moment.click()
    at = float(moment.get_attribute("data-seek"))
    once(video, f"v => !v.seeking && Math.abs(v.currentTime - {at}) < 0.01")
    card.locator("[data-do=forward]").click()
    once(video, f"v => v.currentTime > {at + 0.02}")
    card.locator("[data-do=zoom]").click()
    once(video, "v => v.getBoundingClientRect().width > 1.25 * v.clientWidth")
    card.locator("[data-do=speed]").click()
    assert video.evaluate("v => [v.playbackRate, v.currentTime]") == [
        0.5,
        pytest.approx(at, abs=0.3),
    ]


def test_a_confirmation_is_seen_on_the_other_device_and_undone(evening, page, foul):
    other = evening.tablet if page is evening.phone else evening.phone
    other.goto(f"/incidents/{foul.id}")
    page.locator(f"#confirm-{foul.id}").click()
    expect(page.locator("#alerts a")).to_have_count(0)
    expect(other.locator("article.confirmed .history")).to_contain_text(
        "佐藤" if page is evening.phone else "Yamamoto"
    )
    other.locator(f"#undo-{foul.id}").click()
    expect(page.locator(f"#confirm-{foul.id}")).to_be_visible()
    other.goto("/")


def test_two_taps_enter_a_foul(evening, page):
    before = len(evening.shop.incidents(rule="empty-call"))
    seat = 1 + before  # The same foul from a colleague, so soon, would be refused as a duplicate.
    page.locator(".table [data-sheet$=foul]").click()
    page.locator("[data-foul='empty-call.after-discard'] button").nth(seat).click()
    expect(page.locator("dialog")).to_be_hidden()
    entered = evening.shop.incidents(rule="empty-call")[before:]
    assert [(i.seat, i.status, i.penalty) for i in entered] == [(seat, "confirmed", "deposit")]


def test_the_scores_are_put_right_in_a_few_taps(evening):
    page = evening.phone
    page.goto("/tables/1")
    page.get_by_role("button", name="局・点数を直す").click()
    page.locator("[name=wind][value='1']").check()
    page.locator("[name=kyoku][value='2']").check()
    for box, score in zip(page.locator("[name='scores[]']").all(), (40, 30, 20, 5), strict=True):
        box.fill(f"{score}000")
    page.locator("[name=pot]").fill("5000")  # Enough for the deposits that were just entered.
    page.keyboard.press("Enter")
    expect(evening.tablet.locator(".table")).to_contain_text(re.compile("40,000.*South 2", re.S))


def test_the_hand_is_replayed_and_a_tile_corrected(evening, page, foul):
    page.goto("/hands")
    page.locator(f"#hand-{foul.hand_id}").click()
    first = page.locator(".board [data-seat='2'] [data-index]").first
    expect(first).to_be_visible()
    page.keyboard.press("Home")
    expect(page.locator(".board [data-seat] [data-index]")).to_have_count(0)
    page.locator("[data-do=play]").click()
    expect(first).to_be_visible()
    right = "C" if page is evening.phone else "F"
    first.click()
    page.locator(f"dialog [data-tile={right}]").click()
    expect(first).to_have_attribute("data-tile", right)
    stored = evening.shop.archive.hands.events(foul.hand_id).values()
    assert next(event.pai for event in stored if event.type == "dahai") == right
    expect(page.locator("#replay video")).to_be_hidden()


def test_a_record_is_uploaded_and_exported(evening, page):
    story = won().add(HandEnd)
    record = evening.folder / f"牌譜{page.viewport_size['width']}.jsonl"
    record.write_text(to_mjai(story.judgement, story.rules)[0])
    page.goto("/hands")
    page.locator("[data-sheet$=import]").click()
    page.locator("[type=file]").set_input_files(record)
    page.locator("dialog .primary").click()
    page.locator("#job", has_text=record.name).locator("a").click()
    page.locator(".ledger .about a").press("Enter")  # A notice can move a new page under a click.
    expect(page.locator("#result")).to_contain_text("+2,000")
    with page.expect_download() as saved:
        page.get_by_role("link", name="tenhou.net/6").click()
    assert json.loads(saved.value.path().read_text("utf-8"))["log"][0][-1][1] == [0, 2000, -2000, 0]


def test_the_link_is_tested_by_pressing_the_button(evening):
    page = evening.tablet
    page.goto("/settings/tables/1")
    with ModbusPeer(evening.folder) as module:
        page.locator("[name=link_port]").fill(module.port)
        page.keyboard.press("Enter")
        expect(page.locator("#signals")).to_contain_text("Link connected")
        module.press("centre-button", 1)
        expect(page.locator("#signals")).to_contain_text("Button pressed")
    expect(page.locator("#signals")).to_contain_text("Link lost")


def test_a_corner_is_dragged_and_pinned(evening, demo_video):
    page = evening.tablet
    # The first video may have ended by now, and one with another name plays from its start.
    again = shutil.copy(demo_video, evening.folder / "again.mp4")
    change = {"data": {"camera": str(again)}, "headers": {"X-Tenkame": "1"}}
    assert page.request.patch("/api/tables/1/settings", **change).ok
    evening.shop.becomes("watching")
    page.goto("/settings/tables/1")
    expect(page.locator("#checks")).to_contain_text("The mat is in view")
    page.locator("#corners circle").first.hover()
    found = json.loads(page.locator("#fix-corners").get_attribute("data-body"))["corners"]
    ring = page.locator("#corners circle").first.bounding_box()
    page.mouse.down()
    page.mouse.move(ring["x"] + ring["width"] / 2 + 4, ring["y"] + ring["height"] / 2)
    page.mouse.up()
    page.locator("#fix-corners").click()
    expect(page.get_by_text("They are pinned")).to_be_visible()
    moved = np.array(load_config(evening.shop.folder).tables["1"].corners) - found
    assert 5 < moved[0, 0] < 30
    assert np.abs(moved.flat[1:]).max() < 5


def test_the_shops_tiles_are_learnt_from_a_photo_once_they_lie_in_order(evening):
    page, photo = evening.tablet, evening.folder / "牌.jpg"
    page.goto("/settings/tables/1?lang=ja")
    for changes, answer in (({"F": "C", "C": "F"}, "枚目は發のはず"), ({}, "牌を覚えました")):
        write_photo(photo, laid_with("sanma", **changes))
        page.locator("[name=layout][value=sanma]").check()
        page.locator("[type=file]").set_input_files(photo)
        page.get_by_role("button", name="覚えさせる").click()
        expect(page.get_by_text(answer)).to_be_visible()
    evening.browser.forgive("status of 400")
    page.goto("/?lang=en")
    weights = load_config(evening.shop.folder).tables["1"].weights
    assert (evening.shop.folder / weights / "classifier.onnx").is_file()


def test_a_page_that_loses_the_pc_shows_no_green_light(evening):
    page = evening.tablet
    page.goto("/")
    expect(page.locator(".table .health")).to_be_visible()
    assert evening.shop.stop() == 0
    assert "timeout graceful shutdown exceeded" not in evening.shop.log
    expect(page.locator("#offline")).to_be_visible()
    expect(page.locator(".table .health")).to_have_text("Unknown", use_inner_text=True)
    for each in (evening.phone, page):
        each.goto("about:blank")
    evening.browser.forgive("net::ERR_")
