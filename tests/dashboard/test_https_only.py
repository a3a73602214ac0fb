import pytest
from fastapi.testclient import TestClient

from dashboard.web.https_only import HttpsOnly
from tests.dashboard.shop import PASSWORD

PLAIN, SECURE = "http://192.168.1.5:8000", "https://192.168.1.5:8000"
PHONE, PROXY = "192.168.1.20", "192.168.1.2"
BROWSER = {"Accept": "text/html,*/*"}


class Authority:
    def root_pem(self, address):
        return f"root for {address}".encode()

    def names(self, address, host):
        return host in (str(address), "pc.local")


def visitor(dashboard, base=PLAIN, address=PHONE, own=True, **headers):
    app = HttpsOnly(dashboard.app, dashboard.archive, Authority() if own else None, [PROXY])
    headers = {"X-Tenkame": "1"} | {k.replace("_", "-"): v for k, v in headers.items()}
    return TestClient(app, base, headers=headers, follow_redirects=False, client=(address, 1))


def sign_in(dashboard, client):
    dashboard.archive.accounts.add("Mori", PASSWORD, "staff")
    return client.post("/api/session", json={"name": "Mori", "password": PASSWORD})


def test_plain_http_from_another_machine_is_only_redirected(dashboard):
    phone = visitor(dashboard, x_forwarded_proto="https", x_forwarded_for="127.0.0.1")
    for method, path in [*dashboard.routes(), ("GET", "/static/base.css")]:
        answer = phone.request(method, path)
        assert (answer.status_code, answer.headers["location"]) == (302, SECURE + path)
        assert answer.content == b""
    assert "set-cookie" not in sign_in(dashboard, phone).headers


@pytest.mark.parametrize(
    ("host", "own", "base"),
    [
        ("pc.local:8000", True, "https://pc.local:8000"),
        ("another-name:8000", True, SECURE),
        ("[", True, SECURE),
        ("shop.example:8000", False, "https://shop.example:8000"),
    ],
)
def test_the_redirect_goes_to_a_name_on_the_certificate(dashboard, host, own, base):
    answer = visitor(dashboard, own=own, host=host).get("/review?table=1&q=%E5%8D%93")
    assert answer.headers["location"] == f"{base}/review?table=1&q=%E5%8D%93"


@pytest.mark.parametrize(("language", "word"), [("ja", "証明書"), ("en", "certificate")])
def test_an_old_bookmark_leads_to_its_page_by_way_of_the_certificate(dashboard, language, word):
    phone = visitor(dashboard, accept_language=language)
    page = phone.get("/incidents/7?a=1", headers=BROWSER, follow_redirects=True)
    assert (page.url.path, word in page.text) == ("/trust", True)
    assert f'href="{SECURE}/incidents/7?a=1"' in page.text
    assert phone.get("/trust/tenkame.crt").text == "root for 192.168.1.5"
    for trick in ("@evil.example", "//evil.example", '"><script>'):
        page = phone.get("/trust", params={"next": trick}).text
        assert (f'id="dashboard" href="{SECURE}/' in page, "<script>" in page) == (True, False)


def test_a_sign_in_that_has_crossed_in_the_clear_is_ended(dashboard, staff):
    cookie = f"tenkame-session={staff.cookies['tenkame-session']}"
    assert visitor(dashboard, SECURE, cookie=cookie).get("/api/session").status_code == 200
    visitor(dashboard, cookie=cookie).get("/")
    assert visitor(dashboard, SECURE, cookie=cookie).get("/api/session").status_code == 401


@pytest.mark.parametrize(
    ("base", "address", "headers", "secure", "logged"),
    [
        (SECURE, PHONE, {"x_forwarded_for": "10.9.9.9"}, True, PHONE),
        (PLAIN, "127.0.0.1", {"x_forwarded_for": "10.9.9.9"}, False, "127.0.0.1"),
        (PLAIN, "::1", {"origin": SECURE}, True, "::1"),
        (PLAIN, "127.0.0.1", {"x_forwarded_proto": "https"}, True, "127.0.0.1"),
        (PLAIN, PROXY, {"x_forwarded_proto": "https", "x_forwarded_for": PHONE}, True, PHONE),
    ],
)
def test_signing_in_by_https_on_this_pc_or_through_a_proxy(
    dashboard, base, address, headers, secure, logged
):
    cookie = sign_in(dashboard, visitor(dashboard, base, address, **headers)).headers["set-cookie"]
    assert ("Secure" in cookie) == secure
    assert dashboard.archive.accesses.page(None, [], 1)[0].address == logged
