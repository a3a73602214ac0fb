import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from dashboard import setup_code
from tests.dashboard.shop import PASSWORD, Dashboard, pressed_by

OPEN = {("GET", "/healthz"), ("GET", "/sign-in"), ("POST", "/api/session"), ("POST", "/api/claim")}


def sign_in(client, name="Sato", password=PASSWORD):
    return client.post("/api/session", json={"name": name, "password": password})


def test_every_route_but_the_health_check_and_signing_in_refuses_a_stranger(dashboard, staff):
    dashboard.sees(pressed_by(2), swept=True)
    dashboard.cut_clips()
    routes = set(dashboard.routes()) - OPEN
    assert {("GET", p) for p in ("/clips/1.mp4", "/api/live", "/api/openapi.json")} < routes
    forger = dashboard.stranger()
    forger.cookies.set("tenkame-session", "made-up")
    for client in (dashboard.stranger(), forger):
        for method, path in routes:
            answer = client.request(method, path)
            if answer.status_code == 303:
                assert answer.headers["location"].startswith("/sign-in?next=")
                assert not path.startswith(("/api/", "/clips/", "/media/"))
            else:
                assert (path, answer.status_code) == (path, 401)
    assert dashboard.stranger().get("/healthz").json() == {"status": "ok"}


def test_a_strangers_upload_is_refused_before_it_is_read(dashboard):
    def body():
        pytest.fail("the body was read")
        yield b""

    assert dashboard.stranger().post("/api/imports?name=a", content=body()).status_code == 401


def test_no_change_is_taken_from_another_site(dashboard, manager):
    changes = [route for route in dashboard.routes() if route[0] != "GET"]
    assert len(changes) > 20
    for headers in ({"X-Tenkame": ""}, {"Origin": "http://other.example"}, {"Origin": "null"}):
        for method, path in changes:
            assert manager.request(method, path, headers=headers).status_code == 403
    own = {"Origin": "http://localhost"}
    assert manager.post("/api/tables/1/bookmarks", headers=own).status_code == 201


def test_the_first_account_takes_the_code_from_the_console_and_only_once(dashboard):
    guest, code = dashboard.stranger("127.0.0.1"), setup_code(dashboard.archive)
    assert code not in guest.get("/sign-in").text

    def claim(code, name="Yamamoto"):
        return guest.post("/api/claim", json={"code": code, "name": name, "password": PASSWORD})

    assert [claim(wrong).status_code for wrong in ("", "-", "AAAA-AAAA")] == [400] * 3
    full_width = "".join(chr(ord(char) + 0xFEE0) for char in code.lower())
    assert claim(full_width).json()["role"] == "manager"
    assert guest.get("/").status_code == 200
    assert claim(code, "Second").status_code == 409
    assert setup_code(dashboard.archive) is None


def test_guessing_is_stopped_without_locking_the_owner_out(dashboard, staff):
    guest = dashboard.stranger("192.0.2.66")
    with ThreadPoolExecutor(6) as pool:
        tries = list(pool.map(lambda n: sign_in(guest, password=f"guess {n}"), range(14)))
    assert sorted(answer.status_code for answer in tries) == [401] * 10 + [429] * 4
    assert sign_in(guest).status_code == 429
    assert sign_in(dashboard.stranger(), " ｓａｔｏ").status_code == 200


def test_tries_come_back_after_five_minutes(dashboard, monkeypatch):
    throttle, now = dashboard.app.state.site.tries_by_address, time.monotonic()
    assert [throttle.take("a") for _ in range(11)] == [True] * 10 + [False]
    monkeypatch.setattr(time, "monotonic", lambda: now + 400)
    assert throttle.take("a")


def test_the_archive_holds_no_password_and_no_token(dashboard, staff):
    sign_in(dashboard.stranger(), name=PASSWORD, password="typed in the wrong box")
    with dashboard.archive.database.reading() as db:
        dump = "\n".join(db.iterdump())
    assert "$argon2id$" in dump
    assert PASSWORD not in dump
    assert staff.cookies["tenkame-session"] not in dump


@pytest.mark.parametrize("https", [False, True])
def test_the_cookie_is_kept_from_scripts_and_from_plain_http(dashboard, staff, https):
    client = dashboard.stranger(base_url="https://localhost" if https else "http://localhost")
    cookie = sign_in(client).headers["set-cookie"]
    assert ("HttpOnly" in cookie, "SameSite=lax" in cookie, "Secure" in cookie) == (1, 1, https)


def test_a_session_ends_by_signing_out_a_new_password_removal_or_age(dashboard, manager):
    def stays_in_after(end):
        client = dashboard.signed_in("Sato")
        token = client.cookies["tenkame-session"]
        end(client, f"/api/accounts/{client.get('/api/session').json()['id']}")
        headers = {"Cookie": f"tenkame-session={token}"}
        return dashboard.stranger().get("/api/live", headers=headers).is_success

    def wait_a_month(*_):
        dashboard.archive.clock.origin -= 31 * 24 * 3600

    assert stays_in_after(lambda *_: None)
    assert not stays_in_after(lambda client, _: client.delete("/api/session"))
    assert not stays_in_after(lambda _, own: manager.patch(own, json={"password": PASSWORD}))
    assert not stays_in_after(lambda _, own: manager.delete(own))
    assert not stays_in_after(wait_a_month)


def test_changing_ones_password_takes_the_old_one(dashboard, manager, staff):
    def change(old, new):
        return staff.put("/api/session/password", json={"old": old, "new": new}).status_code

    assert [change("wrong", "new password"), change(PASSWORD, "short")] == [400, 400]
    assert change(PASSWORD, "new password") == 200
    assert staff.get("/").status_code == 200
    assert sign_in(dashboard.stranger(), password="new password").status_code == 200


def test_set_up_and_accounts_are_for_managers(dashboard, staff):
    refused = {
        (method, path)
        for method, path in dashboard.routes()
        if path != "/api/session" and staff.request(method, path).status_code == 403
    }
    assert {path for _, path in refused} == {
        *("/api/accesses", "/api/accounts", "/api/accounts/1", "/api/devices", "/api/settings"),
        *("/api/rule-books", "/api/rule-books/penalties", "/api/tile-sets", "/api/tables"),
        *("/api/tables/1", "/api/tables/1/checks", "/api/tables/1/settings", "/api/tables/1/trial"),
        *("/settings/accounts", "/settings/log", "/settings/rules", "/settings/shop"),
        *("/api/rule-books/edits", "/api/rule-books/1", "/api/rule-books/1/copies"),
        *("/api/rule-books/1/versions", "/api/rule-books/1/versions/1/restore"),
        *("/sheets/rule-book/name", "/sheets/rule-book/versions"),
        *("/settings/tables/1", "/settings/tables/new"),
        *("/api/hands/1/open", "/clips/1/download", "/api/players/1", "/settings/erasure"),
        *("/api/erasures", "/api/erasures/preview", "/api/erasures/export"),
        *("/sheets/accounts/1", "/sheets/tables/1/health/now"),
    }
    assert staff.patch("/api/tables/1/settings", json={"camera": "x"}).status_code == 403
    assert staff.patch("/api/tables/1/settings", json={"watching": False}).status_code == 204


def test_the_last_manager_stays_and_a_name_is_given_once(manager):
    assert manager.patch("/api/accounts/1", json={"role": "staff"}).status_code == 400
    assert manager.delete("/api/accounts/1").status_code == 400
    twin = {"name": "YAMAMOTO", "password": PASSWORD}
    assert manager.post("/api/accounts", json=twin).status_code == 409
    assert [each["role"] for each in manager.get("/api/accounts").json()] == ["manager"]


def test_a_scraper_signs_in_to_the_metrics_and_to_nothing_else(dashboard, staff):
    scraper = dashboard.stranger()
    assert scraper.get("/metrics").headers["www-authenticate"].startswith("Basic")
    assert scraper.get("/metrics", auth=("Sato", "wrong")).status_code == 401
    assert scraper.get("/metrics", auth=("Sato", PASSWORD)).text == "tenkame_tables 2\n"
    assert scraper.get("/api/incidents", auth=("Sato", PASSWORD)).status_code == 401


def test_the_log_says_who_signed_in_watched_and_decided(dashboard, manager, staff):
    dashboard.sees(pressed_by(2))
    dashboard.cut_clips()
    sign_in(dashboard.stranger("192.0.2.9"), password="wrong")
    for _ in range(3):
        staff.get("/clips/1.mp4")
    staff.post("/api/incidents/1/decisions", json={"action": "dismiss", "version": 0})
    logged = manager.get("/api/accesses").json()[::-1]
    assert [(a["who"], a["action"], a["table"], a["address"][-1]) for a in logged[1:]] == [
        ("Sato", "sign-in", None, "1"),
        ("Sato", "wrong-password", None, "9"),
        ("Sato", "view-clip", "1", "1"),
        ("Sato", "dismiss", "1", "1"),
    ]


@pytest.mark.parametrize("wanted", ["//other.example", "/\\other.example", "javascript:1", "/\t/x"])
def test_signing_in_leads_to_no_other_site(dashboard, wanted):
    assert 'data-then="/"' in dashboard.stranger().get("/sign-in", params={"next": wanted}).text


def test_the_demo_needs_no_sign_in_but_answers_only_to_loopback_names(dashboard):
    visitor = Dashboard(dashboard.archive, demo=True).stranger(base_url="http://127.0.0.1")
    assert visitor.get("/api/session").json()["role"] == "manager"
    assert visitor.get("/api/incidents", headers={"Host": "table.example"}).status_code == 400
    assert visitor.post("/api/tables/1/bookmarks", headers={"X-Tenkame": ""}).status_code == 403


def test_a_lost_password_is_reset_from_the_command_line(dashboard, manager, tmp_path):
    def reset(name):
        command = [sys.executable, "-m", "tenkame", "password", name, "--data", tmp_path]
        typed = "a new password\n" * 2
        # With no terminal of its own, it reads the password from its input.
        return subprocess.run(
            command, input=typed, capture_output=True, text=True, start_new_session=True
        )

    assert "there are: Yamamoto" in reset("nobody").stderr
    assert reset("yamamoto").returncode == 0
    assert manager.get("/api/session").status_code == 401
    assert sign_in(dashboard.stranger(), "Yamamoto", "a new password").status_code == 200
