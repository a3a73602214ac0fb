"""The pulled plug, the full disk, and starting and stopping."""

import json
import random
import shutil
import sqlite3
import ssl
import subprocess
import sys
import time
from contextlib import closing, suppress
from threading import Timer

import httpx
import psutil
import pytest
import trustme

from dashboard import ARCHIVE_FILE
from tests.support.live import MediaMtx, Shop, Stream, free_port, signed_in, until

pytestmark = pytest.mark.live


def tenkame(*arguments):
    command = [sys.executable, "-m", "tenkame", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


def rows(shop, query):
    with closing(sqlite3.connect(shop.folder / ARCHIVE_FILE, 20)) as db:
        return db.execute(query).fetchall()


def test_twenty_kills_lose_and_double_nothing(program, camera_video, tmp_path):
    chance, entered, decided = random.Random(20), set(), {}
    with (
        MediaMtx(program("mediamtx"), tmp_path) as server,
        Shop(tmp_path / "shop", tables={"1": {"camera": server.url()}}) as shop,
        Stream(server.url(), camera_video, start=48, pause=7),
        closing(signed_in(shop)) as client,
    ):

        def work():
            """Enter fouls and rule on them until the service dies under us."""
            with suppress(httpx.TransportError):
                while True:
                    foul = {"rule": "conduct", "seat": chance.randrange(4)}
                    incident = client.post("/api/tables/1/fouls", json=foul).json()
                    assert "id" in incident, incident
                    entered.add(incident["id"])
                    ruling = {"action": "dismiss", "version": incident["version"]}
                    path = f"/api/incidents/{incident['id']}/decisions"
                    decided[incident["id"]] = client.post(path, json=ruling).json()["version"]
                    time.sleep(0.2)

        until(shop.incidents)
        for kill in range(20):
            before = {(i.id, i.rule) for i in shop.incidents()}
            killer = Timer(chance.uniform(0, 2.5 if kill % 4 else 0.1), shop.kill)
            killer.start()
            work()
            killer.join()
            shop.archive.close()  # So that the service has to recover the journal itself.
            shop.archive = None
            if kill % 5 == 0:  # And once more, while it starts.
                shop.launch()
                time.sleep(chance.uniform(0.3, 1.5))
                shop.kill()
            shop.start()
            client.base_url = shop.address
            after = shop.incidents() + shop.incidents(status="withdrawn")
            assert before <= {(i.id, i.rule) for i in after}
        assert rows(shop, "PRAGMA integrity_check") == [("ok",)]
        stored = {incident.id: incident for incident in shop.incidents()}
        assert len(entered) > 20
        assert entered <= stored.keys()
        for incident, version in decided.items():
            assert [past.action for past in stored[incident].decisions] == ["confirm", "dismiss"]
            assert stored[incident].version == version
        doubles = """SELECT a.id FROM incidents a JOIN incidents b ON a.id < b.id
            AND a.rule = b.rule
            AND abs(a.t - b.t) < (CASE a.origin WHEN 'referee' THEN 5 ELSE 1e-6 END)"""
        assert rows(shop, doubles) == []


@pytest.fixture
def small_disk(tmp_path):
    (tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=120m", "tmpfs", tmp_path / "disk"]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("a small disk cannot be mounted without root")
    yield tmp_path / "disk"
    subprocess.run(["umount", "--lazy", tmp_path / "disk"], check=True)


def test_a_full_disk_costs_footage_and_never_an_incident(small_disk, camera_video):
    with Shop(small_disk / "shop", tables={"1": {"camera": str(camera_video)}}) as shop:
        shop.becomes("watching")
        until((small_disk / "shop" / "reserve").exists)
        with suppress(OSError), (small_disk / "hog").open("wb", 0) as hog:
            while True:
                hog.write(bytes(100_000))
        assert shutil.disk_usage(small_disk).free < 3e6
        assert until(shop.incidents)[0].rule == "premature-draw"
        footage = small_disk / "shop" / "footage" / "1"
        before = set(footage.iterdir())
        assert len(before) <= 2
        (small_disk / "hog").unlink()
        until(lambda: set(footage.iterdir()) - before)
        assert shop.stop() == 0


def test_workers_do_not_outlive_a_killed_service_and_only_one_service_runs(tmp_path, camera_video):
    with Shop(tmp_path / "shop", tables={"1": {"camera": str(camera_video)}}) as shop:
        shop.becomes("watching")
        second = tenkame("serve", "--data", shop.folder, "--port", "0")
        assert (second.returncode, "already running" in second.stderr) == (2, True)
        assert "table 1, camera" in tenkame("doctor", "--data", shop.folder).stdout
        (worker,) = shop.workers()
        shop.process.kill()
        shop.process.communicate()
        until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE, 15)


def test_the_config_may_name_a_certificate(tmp_path):
    authority, trust = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(trust)
    pem = tmp_path / "shop.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    server = {"host": "127.0.0.1", "certificate": str(pem), "key": str(pem)}
    with Shop(tmp_path / "shop", server=server) as shop:
        health = httpx.get(f"{shop.address}/healthz", verify=trust, trust_env=False)
        assert (health.url.scheme, health.json()) == ("https", {"status": "ok"})
    pem.write_text("nonsense")
    assert "must be PEM files" in tenkame("serve", "--data", tmp_path / "shop").stderr


def test_the_doctor_says_what_to_change(tmp_path, camera_video):
    tables = {
        "good": {"camera": str(camera_video)},
        "dead": {"camera": f"rtsp://a:hunter2@127.0.0.1:{free_port()}/"},
        "usb": {"camera": "/dev/v4l/by-id/none", "link": {"port": str(tmp_path / "none")}},
    }
    done = tenkame("doctor", "--data", Shop(tmp_path / "shop", tables=tables).folder, "--json")
    checks = {(c["table"], c["subject"]): c for c in map(json.loads, done.stdout.splitlines())}
    assert {key for key, check in checks.items() if check["verdict"] == "bad"} == {
        ("dead", "camera"),
        ("usb", "camera"),
        ("usb", "link"),
    }
    assert {("good", "frame-rate"), ("good", "tile-size"), (None, "disk")} <= checks.keys()
    assert "Connection refused" in checks["dead", "camera"]["advice"]
    assert (done.returncode, "hunter2" in done.stdout + done.stderr) == (1, False)
    assert not list((tmp_path / "shop").rglob("*.ts"))
