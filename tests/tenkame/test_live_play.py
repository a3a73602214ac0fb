"""A whole hand over RTSP, with its signals on a serial line, through `tenkame serve`."""

import json
import re

import numpy as np
import pytest

from dashboard import Filter
from hardware import VideoFile, read_photo, read_table_log
from tests.support.live import PASSWORD, MediaMtx, Shop, Stream, until
from tests.support.peers import ModbusPeer

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def played(shared, program, tmp_path_factory):
    folder, video = tmp_path_factory.mktemp("live"), shared / "videos" / "four-fouls.mp4"
    signals = read_table_log(video.with_suffix(".table.jsonl"))
    calls = "trace=connect,sendto,sendmsg,sendmmsg"
    strace = [program("strace"), "-f", "--seccomp-bpf", "-e", calls, "-o", folder / "calls"]
    with MediaMtx(program("mediamtx"), folder) as server, ModbusPeer(folder) as peer:
        table = {"camera": server.url(), "link": {"port": str(peer.port)}}
        with Shop(folder / "shop", strace, tables={"1": table}) as shop:

            def ready():
                return shop.state() == ("watching", "connected")

            with Stream(server.url(), video, signals=signals, peer=peer, ready=ready) as stream:
                stream.join(200)
            until(lambda: all(i.clip_state != "wanted" for i in shop.incidents()))
            shop.becomes("no-signal")
            children = shop.children()
            assert shop.stop() == 0
            assert not any(child.is_running() for child in children)
            yield shop, stream, json.loads(video.with_suffix(".truth.json").read_text())


def test_the_incidents_are_those_of_the_file_and_no_other_ever_showed(played):
    shop, stream, truth = played  # test_figures.py holds `tenkame judge` to the same truth.
    assert [(i.rule, i.seat, stream.time_of(i), i.certainty) for i in shop.incidents()] == [
        (i["rule"], i["seat"], pytest.approx(i["t"], abs=0.7), "sure") for i in truth["incidents"]
    ]
    assert shop.incidents(status="withdrawn") == []


def test_every_discard_is_stored(played):
    shop, _, truth = played
    (hand,) = shop.archive.hands.page(Filter())
    seen = [event.to_json() for event in shop.archive.hands.events(hand.id).values()]
    assert [(e["actor"], e["pai"]) for e in seen if e["type"] == "dahai"] == [
        (e["actor"], e["pai"]) for e in truth["events"] if e["type"] == "dahai"
    ]


def test_clips_of_a_hand_that_is_not_over_show_nothing_of_the_players_edges(played):
    shop = played[0]
    for incident in shop.incidents():
        assert incident.clip_state == "masked"
        assert not shop.archive.evidence.folder(incident.id, masked=False).exists()
        folder = shop.archive.evidence.folder(incident.id, masked=True)
        with VideoFile(folder / "clip.mp4") as clip:
            frames = [frame.image() for frame in clip.frames()][::5]
            assert incident.clip_start + 3 < incident.t < incident.clip_start + clip.duration - 1
        for picture in (*frames, *map(read_photo, folder.glob("*.jpg"))):
            edges = [np.rot90(picture, turn)[:76] for turn in range(4)]  # From 294 mm outwards.
            assert np.ptp(np.array(edges), axis=(0, 1, 2)).max() < 12
            assert picture[250:490, 250:490].std() > 20


def test_no_process_tried_to_reach_another_machine(played):
    calls = (played[0].folder.parent / "calls").read_text()
    addresses = re.findall(r'inet_addr\("(.*?)"\)|inet_pton\(AF_INET6, "(.*?)"', calls)
    assert {"".join(address) for address in addresses} == {"127.0.0.1"}


def test_the_cameras_password_is_in_no_file_but_the_config(played):
    files = [path for path in played[0].folder.rglob("*") if path.is_file()]
    assert [path.name for path in files if PASSWORD.encode() in path.read_bytes()] == [
        "tenkame.toml"
    ]
