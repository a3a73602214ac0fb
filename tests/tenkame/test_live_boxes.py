"""Two table boxes and a dashboard through a real Mosquitto, each restarted in mid-hand."""

import json
import subprocess
from contextlib import ExitStack

import paho.mqtt.subscribe
import pytest
import trustme

from dashboard import Filter
from hardware import VideoFile
from tests.support.live import MediaMtx, Server, Shop, Stream, free_port, until, untrue
from tests.support.stored import decide, rules

pytestmark = pytest.mark.live
LOGIN = {"username": "shop", "password": "broker-pw"}


def mosquitto(program, folder):
    """With credentials and TLS, and nothing kept over a restart."""
    port, authority = free_port(), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        folder / "own.pem"
    )
    subprocess.run(
        [program("mosquitto_passwd"), "-b", "-c", folder / "users", *LOGIN.values()], check=True
    )
    (folder / "mosquitto.conf").write_text(
        f"user root\nlistener {port} 127.0.0.1\npassword_file {folder}/users\n"
        f"certfile {folder}/own.pem\nkeyfile {folder}/own.pem\n"
    )
    return Server([program("mosquitto"), "-c", folder / "mosquitto.conf"], port)


@pytest.fixture(scope="module")
def chain(program, camera_video, tmp_path_factory):
    folder = tmp_path_factory.mktemp("boxes")
    with ExitStack() as stack:
        cameras = stack.enter_context(MediaMtx(program("mediamtx"), folder))
        broker = stack.enter_context(mosquitto(program, folder))
        reach = {
            "host": "127.0.0.1",
            "port": broker.port,
            "ca-file": str(folder / "ca.pem"),
        } | LOGIN
        hub = stack.enter_context(Shop(folder / "hub", broker=reach))
        table = {"1": {"camera": cameras.url()}}
        boxes = {
            name: stack.enter_context(
                Shop(folder / name, broker=reach | {"box": name}, tables=table)
            )
            for name in "ab"
        }

        def lamp():
            tls = {"ca_certs": reach["ca-file"]}
            where = {"hostname": "127.0.0.1", "port": broker.port, "auth": LOGIN, "tls": tls}
            return json.loads(paho.mqtt.subscribe.simple("tenkame/lamp", **where).payload)

        def ready():
            return all(
                box.state()[0] not in (None, "starting", "no-signal") for box in boxes.values()
            )

        stream = stack.enter_context(Stream(cameras.url(), camera_video, ready=ready))
        for name in boxes:
            hub.becomes("watching", table=f"{name}.1")
        stream.reaches(20)
        broker.kill()
        for box in boxes.values():
            until(box.incidents)  # Cut off, they judge the premature draw by themselves.
        assert hub.incidents() == []
        boxes["b"].kill()
        broker.start()
        until(lambda: lamp() == {"online": True, "alerts": 1, "blind": 1}, what=lamp)
        boxes["b"].start()
        until(lambda: len(hub.incidents()) == 2)
        hub.kill()
        until(lambda: not lamp()["online"])
        decide(hub.archive, hub.incidents(table="a.1")[0].id, "dismiss", who="店長")
        t = boxes["a"].incidents()[0].t + 5
        hub.archive.incidents.enter("a.1", t, rules(), rule="conduct", seat=1, who="店長")
        stream.reaches(45)
        hub.start()
        stream.join(90)
        for shop in boxes.values():
            shop.becomes("no-signal")
            until(lambda shop=shop: not shop.archive.relay.heads())
        until(lambda: all(incident.clip_state != "wanted" for incident in hub.incidents()), 120)
        yield hub, boxes, stream


def told(incidents):
    return sorted((i.t, i.rule, i.seat, i.status, [d.who for d in i.decisions]) for i in incidents)


@pytest.mark.parametrize("name", "ab")
def test_the_dashboard_ends_with_just_what_each_box_saw(chain, name, demo_truth):
    hub, boxes, stream = chain
    seen = [i for i in hub.incidents(table=f"{name}.1") if i.origin == "referee"]
    assert [i.rule for i in seen][:2] == ["premature-draw", "six-per-row"]
    assert untrue(seen, demo_truth, stream) == []
    assert told(hub.incidents(table=f"{name}.1")) == told(boxes[name].incidents())

    def hands(shop, table):
        return [
            shop.archive.hands.events(h.id) for h in shop.archive.hands.page(Filter(table=table))
        ]

    assert hands(hub, f"{name}.1") == hands(boxes[name], "1")


def test_staff_entries_and_decisions_reach_the_box(chain):
    found = [(i.rule, i.status) for i in chain[1]["a"].incidents()]
    assert {("premature-draw", "dismissed"), ("conduct", "confirmed")} <= set(found)


def test_a_boxs_clips_are_masked_just_as_its_own_are(chain):
    hub, boxes, _ = chain
    for name, box in boxes.items():
        (own,) = box.incidents(rule="six-per-row")
        state = "open" if box.archive.hands.get(own.hand_id).over else "masked"
        (incident,) = hub.incidents(rule="six-per-row", table=f"{name}.1")
        until(lambda i=incident, s=state: hub.archive.incidents.get(i.id).clip_state == s, 120)
        folder = hub.archive.evidence.folder(incident.id, masked=state == "masked")
        with VideoFile(folder / "clip.mp4") as clip:
            picture = next(clip.frames(2)).image()
        assert picture[250:490, 250:490, 1].std() > 15
        assert (picture[:76, :, 1].std() < 2) == (state == "masked")
