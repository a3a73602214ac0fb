"""The home screen, the wake lock and push notifications, in Chromium."""

import json

from playwright.sync_api import expect

from dashboard import Archive
from dashboard.push.pusher import Pusher
from dashboard.push.sending import Sender
from tenkame.service.durable import write_whole
from tests.dashboard.shop import PASSWORD, Dashboard, FakeShop
from tests.dashboard.test_push import KEYS
from tests.support.live import until
from tests.tenkame.browser import PHONE, TABLET, browsing, fits, serving

# A real subscription would connect to the browser maker's push service.
STAND_INS = f"""
const made = {json.dumps({"endpoint": "https://127.0.0.1/phone", "keys": KEYS})};
const subscription = {{ ...made, toJSON: () => made, unsubscribe: async () => true }};
PushManager.prototype.subscribe = PushManager.prototype.getSubscription = async () => subscription;
navigator.wakeLock.request = async () => {{
  window.isHeld = true;
  return {{ released: false, release() {{ this.released = true; window.isHeld = false; }} }};
}};
"""


def test_a_manager_switches_push_on_and_a_phone_shows_a_message(program, tmp_path):
    with Archive(tmp_path) as archive:
        sender = Sender("127.0.0.1")
        pusher = Pusher(archive, FakeShop(archive), tmp_path / "push.json", write_whole, sender)
        archive.accounts.add("店長", PASSWORD, "manager")
        app = Dashboard(archive, pusher=pusher).app
        with serving(app) as address, browsing(program, address) as browser:

            def signed_in(device):
                page = browser.open(device)
                page.add_init_script(STAND_INS)
                account = {"name": "店長", "password": PASSWORD}
                page.request.post("/api/session", data=account, headers={"X-Tenkame": "1"})
                page.goto("/settings/device")
                return page

            page = signed_in(PHONE)
            page.context.grant_permissions(["notifications"])
            page.get_by_label("店のメールアドレス").fill("shop@example.com")
            page.get_by_role("button", name="プッシュ通知をオンにする").click()
            page.get_by_label("この端末にプッシュ通知を送る").check()
            expect(page.locator("#push-test")).to_be_visible()
            page.reload()
            expect(page.locator("#push")).to_be_checked()
            assert (pusher.status().phones, fits(page)) == (1, True)
            assert not page.evaluate("window.isHeld")

            tools, workers = page.context.new_cdp_session(page), []
            assert tools.send("Page.getAppManifest")["errors"] == []
            tools.on(
                "ServiceWorker.workerRegistrationUpdated",
                lambda told: workers.extend(told["registrations"]),
            )
            tools.send("ServiceWorker.enable")
            until(lambda: page.title() and workers)
            message = {"title": "天カメ", "body": "確認", "link": "/incidents/7"}
            worker = {"registrationId": workers[0]["registrationId"]}
            delivery = worker | {"origin": address, "data": json.dumps(message)}
            shown = """async () => (await (await navigator.serviceWorker.ready).getNotifications())
                         .map(({ body, data }) => [body, data])"""

            def delivered():
                """Again each time, in case asking too soon has lost the notification."""
                tools.send("ServiceWorker.deliverPushMessage", delivery)
                page.wait_for_timeout(500)
                return page.evaluate(shown)

            assert until(delivered) == [["確認", "/incidents/7"]]
            assert page.evaluate("caches.keys()") == []
            page.locator("#push").uncheck()
            until(lambda: page.title() and pusher.status().phones == 0)

            tablet = signed_in(TABLET)
            expect(tablet.locator("#awake")).to_be_checked()
            assert tablet.evaluate("window.isHeld")
            tablet.locator("#awake").uncheck()
            assert not tablet.evaluate("window.isHeld")
            assert browser.problems == []
