"""Web Push, against a stand-in push service on this machine that decrypts as a phone would."""

import json
import os
import ssl
from base64 import urlsafe_b64decode, urlsafe_b64encode
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from types import SimpleNamespace

import http_ece
import pytest
import trustme
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from py_vapid import Vapid

from dashboard.push import pusher as pusher_module
from dashboard.push.pusher import Pusher
from dashboard.push.sending import Sender, Subscription
from tenkame.service.durable import write_whole
from tests.dashboard.shop import Dashboard, FakeShop, pressed_by

KEY, SECRET = ec.generate_private_key(ec.SECP256R1()), os.urandom(16)
POINT = KEY.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
KEYS = {
    name: urlsafe_b64encode(value).decode().rstrip("=")
    for name, value in (("p256dh", POINT), ("auth", SECRET))
}
ON = {"enabled": True, "contact": "shop@example.com"}


class StandIn(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        message = json.loads(http_ece.decrypt(body, private_key=KEY, auth_secret=SECRET))
        self.server.taken.append(SimpleNamespace(path=self.path, headers=self.headers, **message))
        self.send_response_only(self.server.status)
        self.end_headers()


@pytest.fixture
def service():
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with HTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.host, server.taken, server.status = f"127.0.0.1:{server.server_port}", [], 201
        trust = ssl.create_default_context(cadata=authority.cert_pem.bytes().decode())
        server.sender = Sender(server.host, trust)
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


class Shop:
    def __init__(self, archive, path, service):
        self.archive, self.path, self.service = archive, path, service
        self.fake = FakeShop(archive)
        self.restart()
        self.dashboard = Dashboard(archive, pusher=self.pusher)
        self.manager = self.dashboard.signed_in("Yamamoto", "manager")

    def restart(self):
        self.pusher = Pusher(self.archive, self.fake, self.path, write_whole, self.service.sender)

    def phone(self, name):
        client = self.dashboard.signed_in(name)
        client.endpoint = f"https://{self.service.host}/{name}"
        client.answer = client.put(
            "/api/push/phones", json={"endpoint": client.endpoint, "keys": KEYS}
        )
        return client

    def told(self, foul_at=None):
        """Whose phones buzz now."""
        if foul_at:
            self.dashboard.sees(pressed_by(2), table=foul_at)
        before = len(self.service.taken)
        self.pusher.send_alerts()
        return sorted(message.path[1:] for message in self.service.taken[before:])


@pytest.fixture
def shop(dashboard, tmp_path, service):
    shop = Shop(dashboard.archive, tmp_path / "push.json", service)
    shop.manager.patch("/api/push", json=ON).raise_for_status()
    return shop


def test_it_is_off_until_a_manager_switches_it_on(dashboard, tmp_path, service):
    shop = Shop(dashboard.archive, tmp_path / "push.json", service)
    sato = shop.phone("Sato")
    assert (sato.answer.status_code, sato.patch("/api/push", json=ON).status_code) == (409, 403)
    assert shop.manager.patch("/api/push", json={"enabled": True}).status_code == 400
    shop.manager.patch("/api/push", json=ON)
    assert shop.phone("Sato").answer.status_code == 204
    shop.manager.patch("/api/push", json={"enabled": False})
    assert shop.told(foul_at="1") == []


def test_an_alert_comes_once_signed_and_with_nothing_about_the_table(shop, service):
    public_key = shop.phone("Sato").get("/api/push").json()["public_key"]
    shop.restart()
    assert (shop.told(foul_at="1"), shop.told()) == (["Sato"], [])
    (message,) = service.taken
    assert vars(message).keys() == {"path", "headers", "title", "body", "link"}
    assert message.body == "Something needs your attention. Tap to open it."
    assert (message.link, message.headers["Content-Encoding"]) == ("/incidents/1", "aes128gcm")
    signed = message.headers["Authorization"]
    assert (Vapid.verify(signed), signed.endswith(f",k={public_key}")) == (True, True)
    claims = json.loads(urlsafe_b64decode(signed.split(".")[1] + "=="))
    assert (claims["aud"], claims["sub"]) == (f"https://{service.host}", "mailto:shop@example.com")
    assert shop.path.stat().st_mode & 0o077 == 0


def test_nobody_is_told_of_their_own_table_or_after_signing_out(shop):
    playing, gone, _ = (shop.phone(name) for name in ("Playing", "Gone", "Sato"))
    playing.put("/api/session/playing", json={"table": "1"})
    gone.delete("/api/session")
    assert shop.told(foul_at="1") == ["Sato"]
    assert shop.told(foul_at="2") == ["Playing", "Sato"]


@pytest.mark.parametrize("setting", [{"silent": True}, {"muted": ["button-press"]}])
def test_a_silent_trial_and_a_muted_foul_buzz_nobody(shop, setting):
    shop.phone("Sato")
    shop.fake.change_settings(shop.fake.settings().model_copy(update=setting))
    assert shop.told(foul_at="1") == []


def test_a_failure_is_shown_and_tried_again_and_a_phone_that_has_gone_is_forgotten(
    shop, service, monkeypatch
):
    monkeypatch.setattr(pusher_module, "_RESEND_AFTER_S", 0)
    sato, service.status = shop.phone("Sato"), 503
    assert shop.told(foul_at="1") == ["Sato"]
    assert "answered 503" in sato.get("/settings/device").text
    service.status = 201
    assert (shop.told(), shop.told()) == (["Sato"], [])
    assert shop.manager.post("/api/push/test", json={"endpoint": sato.endpoint}).status_code == 502
    assert sato.post("/api/push/test", json={"endpoint": sato.endpoint}).status_code == 204
    service.status = 410
    shop.told(foul_at="2")
    assert sato.get("/api/push").json()["phones"] == 0


def test_only_the_makers_push_services_are_accepted():
    def accepted(endpoint):  # This only reads the text.
        return Sender().accepts(Subscription(endpoint=endpoint, keys=KEYS))

    for host in ("fcm.googleapis.com", "web.push.apple.com", "updates.push.services.mozilla.com"):
        assert accepted(f"https://{host}/a:b?c=1")
        others = (f"{host}.example", f"{host}@pc.example", f"pc.example#{host}", f"{host}:81")
        assert not any(accepted(f"https://{other}/a") for other in others)
        assert not accepted(f"http://{host}/a")
        assert not accepted(f"https://{host}/a\r\nHost: b")
