#!/usr/bin/env python3
"""Makes the pictures in docs/images, in both languages, by using the demo in a browser.

Run it in the development environment after a screen has changed. It needs chromium and ffmpeg,
and a PC that is idle enough to watch the demo's table in real time.
"""

import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parent.parent
IMAGES_OUT = ROOT / "docs/images"
DEMO_VIDEO = ROOT / "tenkame/demo_files/demo.mp4"
PHONE = {"width": 390, "height": 760}
TABLET = {"width": 900, "height": 760}
DRAWN_LANGUAGES = ("en", "ja")
MADE_UP_GAME = 1

# The animation shows these seconds of the recording, around its premature draw.
FILM_START_S, FILM_END_S = 23, 27
FPS = 6
HEIGHT = 480
AMBER = (97, 198, 242)


@contextmanager
def running_demo():
    command = [sys.executable, "-m", "tenkame", "demo", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", demo.stdout.readline())[0]
        finally:
            demo.send_signal(signal.SIGINT)


class Screen:
    """The dashboard in one language."""

    def __init__(self, browser, address, language):
        self.language = language
        self.page = browser.new_page(base_url=address, locale=language, viewport=PHONE)
        self.page.set_default_timeout(120_000)

    def api(self, method, path, body=None):
        options = {"method": method, "data": body, "headers": {"X-Tenkame": "1"}}
        return self.page.request.fetch(f"/api{path}", fail_on_status_code=True, **options)

    def open(self, path, size=PHONE):
        self.page.set_viewport_size(size)
        self.page.goto(path)

    def picture(self):
        self.page.wait_for_timeout(400)  # For pictures to load and sheets to settle.
        return cv2.imdecode(np.frombuffer(self.page.screenshot(), np.uint8), cv2.IMREAD_COLOR)

    def save(self, name):
        path = IMAGES_OUT / f"{name}.{self.language}.jpg"
        cv2.imwrite(str(path), self.picture(), [cv2.IMWRITE_JPEG_QUALITY, 82])

    def tapping(self, selector):
        """The screen with a ring where a finger is about to tap."""
        picture, box = self.picture(), self.page.locator(selector).first.bounding_box()
        middle = round(box["x"] + box["width"] * 0.8), round(box["y"] + box["height"] / 2)
        return cv2.circle(picture, middle, 24, AMBER, 5, cv2.LINE_AA)


def draw_stored_game(screen):
    page = screen.page
    hand = screen.api("GET", f"/games/{MADE_UP_GAME}").json()["hands"][0]["id"]
    screen.open(f"/games/{MADE_UP_GAME}")
    screen.save("scores")
    screen.open(f"/hands/{hand}")
    page.click("[data-do=end]")
    page.evaluate("scrollTo(0, 0)")
    screen.save("replay")
    page.click("#result [data-sheet$='/result']")
    page.check("dialog [name=by0][value=points]")
    screen.save("result")


def draw_rule_change(screen):
    screen.open("/settings/rules?name=yonma", {**PHONE, "height": 560})
    screen.page.click("#section-fouls > summary")
    screen.page.select_option("[data-key='fouls.premature-draw.penalty'] select", "warning")
    screen.page.click(".save-bar .primary")
    screen.page.check("dialog .tick input")
    screen.save("rules")


def draw_live_table(screens):
    """Watch the recording live, up to its first alert, and rule on that."""
    scenes = {screen: [] for screen in screens}
    screens[0].api("PATCH", "/tables/1/settings", {"watching": True})
    time.sleep(8)  # The walls and rivers are masked until they have been seen with no arm on them.
    for screen in screens:
        screen.open("/settings/tables/1", TABLET)
        screen.page.wait_for_selector("#corners img")
        screen.page.wait_for_selector("#checks li")
        # The field holds the recording's path on this PC, which is of no use to a reader.
        screen.page.fill("[name=camera]", "rtsp://192.168.1.50/stream1")
        screen.page.locator("[name=camera]").blur()
        screen.save("setup")
        screen.open("/")
        screen.page.wait_for_selector(".mat.watching img")
        screen.save("floor")
        scenes[screen].append((screen.picture(), FILM_END_S - FILM_START_S))
    for screen in screens:
        screen.page.wait_for_selector("#alerts a")
        scenes[screen].append((screen.tapping("#alerts a"), 2))
    for screen in screens:
        screen.page.click("#alerts a")
        screen.page.wait_for_selector(".player video")
        scenes[screen].append((screen.picture(), 2))
        screen.page.locator(".verdict").evaluate("row => row.scrollIntoView({block: 'end'})")
        scenes[screen].append((screen.tapping(".verdict .primary"), 3))
        screen.page.set_viewport_size(TABLET)
        screen.page.evaluate("scrollTo(0, 0)")
        screen.save("incident")
        screen.page.set_viewport_size(PHONE)
    screens[0].page.click(".verdict .primary")
    for screen in screens:
        screen.page.wait_for_selector(".incident.confirmed")
        screen.page.reload()
        screen.page.locator(".history").evaluate("list => list.scrollIntoView({block: 'end'})")
        scenes[screen].append((screen.picture(), 2))
    screens[0].api("PATCH", "/tables/1/settings", {"watching": False})
    for screen in screens:
        animate(scenes[screen], IMAGES_OUT / f"foul.{screen.language}.gif")


def draw_trial(screen):
    screen.api("PUT", "/tables/1/trial", {"silent": True})
    screen.open("/tables/1/trial")
    screen.save("trial")


def resized(picture):
    width = round(picture.shape[1] * HEIGHT / picture.shape[0])
    return cv2.resize(picture, (width, HEIGHT), interpolation=cv2.INTER_AREA)


def animate(scenes, path):
    """The camera's view beside the phone. `scenes` are the phone's pictures, with their seconds."""
    video, film = cv2.VideoCapture(str(DEMO_VIDEO)), []
    for t in np.arange(FILM_START_S, FILM_END_S, 1 / FPS):
        video.set(cv2.CAP_PROP_POS_MSEC, 1000 * t)
        frame = video.read()[1]
        margin = (frame.shape[1] - frame.shape[0]) // 2
        film.append(resized(frame[:, margin:-margin]))
    phone = [resized(picture) for picture, seconds in scenes for _ in range(round(seconds * FPS))]
    frames = [np.hstack([film[min(n, len(film) - 1)], shown]) for n, shown in enumerate(phone)]
    raw = ["-f", "rawvideo", "-pix_fmt", "bgr24", "-s", f"{frames[0].shape[1]}x{HEIGHT}"]
    palette = "split[a][b];[a]palettegen=128[p];[b][p]paletteuse=dither=none"
    command = ["ffmpeg", "-v", "error", "-y", *raw, "-r", str(FPS), "-i", "-", "-vf", palette, path]
    subprocess.run(command, input=np.stack(frames).tobytes(), check=True)


def main():
    with running_demo() as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        screens = [Screen(browser, address, language) for language in DRAWN_LANGUAGES]
        draw_live_table(screens)
        for screen in screens:
            draw_stored_game(screen)
            draw_trial(screen)
            draw_rule_change(screen)


if __name__ == "__main__":
    main()
