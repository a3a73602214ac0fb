"""Real Chromium at the sizes that staff use, with an eye on its console and its requests."""

from contextlib import contextmanager, suppress
from threading import Thread

import psutil
import uvicorn
from playwright.sync_api import expect, sync_playwright

from tenkame.service.network.web_server import listening

PHONE = {"viewport": {"width": 390, "height": 844}, "locale": "ja-JP", "has_touch": True}
TABLET = {"viewport": {"width": 1080, "height": 810}, "locale": "en-GB"}
PATIENCE_MS = 60_000


class Browser:
    def __init__(self, chromium, address):
        self.chromium, self.address = chromium, address
        self.problems = []

    def open(self, device):
        page = self.chromium.new_page(**device, base_url=self.address)
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda said: said.type == "error" and self.problems.append(said.text))
        page.on("pageerror", self.problems.append)
        page.on("request", self._check)
        page.on("dialog", lambda question: question.accept())
        return page

    def forgive(self, words):
        """Chromium logs an error for each request that a test means to fail."""
        self.problems[:] = [said for said in self.problems if words not in str(said)]

    def _check(self, request):
        if not request.url.removeprefix("blob:").startswith((f"{self.address}/", "data:")):
            self.problems.append(f"asked for {request.url}")


@contextmanager
def browsing(program, address):
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program("chromium"))
        # Drawing pages without a GPU must not starve the table that they show.
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if "chrom" in process.name():
                    for thread in process.threads():
                        psutil.Process(thread.id).nice(10)
        yield Browser(chromium, address)
        chromium.close()


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]


def once(element, condition):
    """Wait until a JavaScript function of the element is true."""
    element.evaluate(
        f"""async (element) => {{
            for (const end = Date.now() + {PATIENCE_MS}; !({condition})(element); ) {{
                if (Date.now() > end) throw new Error("never came true");
                await new Promise((done) => setTimeout(done, 50));
            }}
        }}"""
    )


def plays(card):
    """Play an incident's clip until pictures have been shown, and stop it."""
    card.locator("[data-do=play]").click()
    once(
        card.locator("video"), "v => v.getVideoPlaybackQuality().totalVideoFrames > 5 && !v.paused"
    )
    card.locator("[data-do=play]").click()


@contextmanager
def serving(app):
    """The address of `app`, served on a free port of this machine until the block ends."""
    server = uvicorn.Server(uvicorn.Config(app, lifespan="off", log_config=None))
    with listening("127.0.0.1", 0) as listener:
        thread = Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = server.force_exit = True
            thread.join()
