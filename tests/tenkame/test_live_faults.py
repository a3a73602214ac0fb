"""One hand on several tables at once, each of which suffers a fault of its own."""

import re
import socket
from contextlib import ExitStack, suppress
from threading import Thread

import pytest

from hardware import read_table_log
from tests.support.live import MediaMtx, Shop, Stream, as_a_camera, until, untrue
from tests.support.peers import FirmwarePeer

pytestmark = [pytest.mark.live, pytest.mark.alone]
TABLES = ("cut", "stalled", "mute", "killed", "hung")


class MuteProxy(Thread):
    """Accepts and says nothing, as a camera at its limit of clients does, until it `speaks`."""

    def __init__(self, port):
        super().__init__(daemon=True)
        self.listener, self.to, self.speaks = socket.create_server(("127.0.0.1", 0)), port, False
        self.port, self.sockets = self.listener.getsockname()[1], []
        self.start()

    def run(self):
        with suppress(OSError):
            while True:
                self.sockets.append(client := self.listener.accept()[0])
                if self.speaks:
                    self.sockets.append(server := socket.create_connection(("127.0.0.1", self.to)))
                    for ends in ((client, server), (server, client)):
                        Thread(target=self.relay, args=ends, daemon=True).start()

    def relay(self, source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)

    def close(self):
        for each in (self.listener, *self.sockets):
            each.close()


@pytest.fixture(scope="module")
def suffered(program, demo_video, tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    camera_video = folder / "camera.mp4"
    as_a_camera(demo_video, camera_video, rate=10)  # Five tables at 15 fps fill two slow cores.
    signals = read_table_log(demo_video.with_suffix(".table.jsonl"))
    with ExitStack() as stack:
        server = stack.enter_context(MediaMtx(program("mediamtx"), folder))
        peer = stack.enter_context(FirmwarePeer(folder, program("micropython")))
        proxy = MuteProxy(server.port)
        stack.callback(proxy.close)
        tables = {
            table: {"camera": server.url(table if table in TABLES[:2] else "a")} for table in TABLES
        }
        tables["mute"]["camera"] = server.url("a").replace(str(server.port), str(proxy.port))
        tables["cut"]["link"] = {"port": str(peer.port), "protocol": "lines"}
        shop = stack.enter_context(Shop(folder / "shop", tables=tables))

        def ready():
            return all(
                shop.state(table)[0] not in (None, "starting", "no-signal")
                for table in TABLES
                if table != "mute"
            )

        streams = {
            name: stack.enter_context(Stream(server.url(name), camera_video, ready=ready, **more))
            for name, more in (
                ("a", {}),
                ("stalled", {}),
                ("cut", {"signals": signals, "peer": peer}),
            )
        }
        streams["a"].reaches(8)
        shop.worker("hung").suspend()
        shop.worker("killed").kill()
        streams["a"].reaches(22)  # The premature draw is at 25 s.
        streams["cut"].cut.set()
        streams["stalled"].stalled.set()
        peer.unplug()
        shop.becomes("no-signal", "lost", "cut")
        for table in ("stalled", "mute"):
            shop.becomes("no-signal", table=table)
        streams["a"].reaches(30)
        streams["cut"].cut.clear()
        streams["stalled"].stalled.clear()
        proxy.speaks = True
        peer.plug()
        for table in TABLES:
            shop.becomes("watching", table=table)
        streams["a"].join(90)
        until(lambda: all(shop.state(table)[0] == "no-signal" for table in TABLES))
        assert shop.stop() == 0
        yield shop, streams["a"]


def test_no_fault_makes_a_false_incident(suffered, demo_truth):
    shop, stream = suffered
    assert untrue(shop.incidents() + shop.incidents(status="withdrawn"), demo_truth, stream) == []


@pytest.mark.parametrize("table", TABLES)
def test_each_table_recovers_by_itself_and_sees_the_next_foul(suffered, table):
    assert "six-per-row" in [incident.rule for incident in suffered[0].incidents(table=table)]


def test_the_link_recovers_too(suffered):
    last = suffered[0].incidents(table="cut")[-1]
    assert (last.rule, last.certainty) == ("button-press", "sure")


@pytest.mark.parametrize(
    ("table", "t", "cause"),
    [
        ("cut", 25, "no-signal"),
        ("stalled", 25, "no-signal"),
        ("mute", 25, "no-signal"),
        ("killed", 8.3, "worker-down"),
        ("hung", 12, "worker-down"),
    ],
)
def test_each_blind_spell_is_recorded_and_nothing_is_judged_in_it(suffered, table, t, cause):
    shop, stream = suffered
    spell = [spell for spell in shop.spells(table) if stream.time_of(spell) <= t][-1]
    assert spell.cause == cause
    assert [i for i in shop.incidents(table=table) if spell.start < i.t < spell.end] == []


def test_a_stalled_stream_is_not_shown_as_watched_again_until_it_flows(suffered):
    states = re.findall(r"table stalled: (watching|no-signal)", suffered[0].log)
    assert states.count("watching") == 2


def test_one_workers_death_takes_down_no_other(suffered):
    log = suffered[0].log
    assert [table for table in TABLES if f"table {table}: its worker" in log] == ["killed", "hung"]
