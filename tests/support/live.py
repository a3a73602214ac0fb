"""A real RTSP server, a camera that plays a file to it, and the real `tenkame serve`."""

import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from functools import cached_property
from threading import Event, Thread

import av
import httpx
import psutil
import tomlkit

from dashboard import Archive, IncidentFilter

PASSWORD = "s3cret-pw"


def until(condition, seconds=60, what=None):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"never came true: {what() if what else condition}"
        time.sleep(0.05)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def as_a_camera(video, path, preset="superfast", crf=24, rate=15):
    with av.open(str(video)) as source, av.open(str(path), "w", "mp4") as output:
        given = source.streams.video[0]
        options = {"preset": preset, "crf": str(crf), "g": str(rate), "bf": "0", "threads": "1"}
        stream = output.add_stream("libx264", 15, options, width=given.width, height=given.height)
        for frame in source.decode(given):
            if round(frame.time * 15) * rate % 15 >= rate:
                continue
            frame.pict_type = av.video.frame.PictureType.NONE
            output.mux(stream.encode(frame))
        output.mux(stream.encode())


def untrue(incidents, truth, stream):
    """The incidents that match no foul in the video."""
    return [
        (i.table, i.rule, i.seat, stream.time_of(i), i.certainty)
        for i in incidents
        if not any(
            i.rule == foul["rule"]
            and i.seat in (foul["seat"], None)
            and abs(stream.time_of(i) - foul["t"]) < 1.5
            for foul in truth["incidents"]
        )
    ]


class Server:
    """A program that listens on a port, and can be stopped and started again."""

    def __init__(self, command, port):
        self.command, self.port, self.process = command, port, None

    def start(self):
        quiet = subprocess.DEVNULL
        self.process = subprocess.Popen(self.command, stdout=quiet, stderr=quiet)
        until(lambda: is_listening(self.port))
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    __enter__ = start

    def __exit__(self, *_):
        self.kill()


class MediaMtx(Server):
    def __init__(self, program, folder):
        port = free_port()
        actions = "[{action: publish}, {action: read}]"
        (folder / "mediamtx.yml").write_text(
            f"rtspAddress: 127.0.0.1:{port}\nrtspTransports: [tcp]\nwriteQueueSize: 4096\n"
            "rtmp: no\nhls: no\nwebrtc: no\nsrt: no\npaths: {all_others: {}}\n"
            f"authInternalUsers: [{{user: camera, pass: {PASSWORD}, permissions: {actions}}}]\n"
        )
        super().__init__([program, str(folder / "mediamtx.yml")], port)

    def url(self, name="table"):
        return f"rtsp://camera:{PASSWORD}@127.0.0.1:{self.port}/{name}"


class Stream(Thread):
    """Plays a video to the server in real time. Like a camera, it goes on while unheard."""

    def __init__(self, url, video, start=0.0, pause=None, signals=(), peer=None, ready=None):
        """Until `ready()` it repeats the first picture, so that a watcher misses nothing.

        With a `pause`, the video starts again that long after its end.
        """
        super().__init__(daemon=True)
        self.ready, self.playing = ready, Event()
        self.url, self.video, self.skip, self.pause = url, video, start, pause
        self.signals, self.peer = signals, peer
        self.cut, self.stalled, self.stopping = Event(), Event(), Event()
        self.origin = None  # `time.monotonic()` when the video's time was zero.

    @cached_property
    def lap(self):
        with av.open(str(self.video)) as source:
            return source.duration / av.time_base + self.pause

    @property
    def t(self):
        return time.monotonic() - self.origin

    def time_of(self, stored):
        """The video's time of something in the archive."""
        return stored.at - time.time() + self.t

    def __enter__(self):
        self.origin = time.monotonic() - self.skip
        self.start()
        return self

    def reaches(self, t):
        self.playing.wait(90)
        time.sleep(max(t - self.t, 0))

    def __exit__(self, *_):
        self.stopping.set()
        self.join()

    def _packets(self):
        """Packets, each released once its picture is taken. A B-frame follows its reference."""
        lead_in = laps = 0.0
        with av.open(str(self.video)) as source:
            stream = source.streams.video[0]
            first = bytes(next(source.demux(stream)))
            while self.ready and not self.ready() and not self.stopping.wait(0.1):
                packet = av.Packet(first)
                packet.is_keyframe, packet.time_base = True, stream.time_base
                packet.pts = packet.dts = round(self.t / stream.time_base)
                yield stream, packet
                lead_in = self.t + 0.25  # B-frames are decoded ahead of their time.
        self.origin += lead_in
        self.playing.set()
        while True:
            with av.open(str(self.video)) as source:
                stream = source.streams.video[0]
                presses = [s for s in self.signals if laps + s.when.t > self.t]
                for packet in source.demux(stream):
                    if packet.pts is None:
                        continue
                    t = laps + float(packet.pts * packet.time_base)
                    if t < self.skip:
                        continue
                    while (early := t - self.t) > 0:
                        while presses and laps + presses[0].when.t <= self.t:
                            self.peer.press(presses.pop(0).kind)
                        press = laps + presses[0].when.t - self.t if presses else early
                        if self.stopping.wait(min(early, press)):
                            return
                    shift = round((lead_in + laps) / packet.time_base)
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    yield stream, packet
            if self.pause is None:
                return
            laps += self.lap

    def run(self):
        output = None

        def hang_up():
            if output:
                with suppress(av.FFmpegError):
                    output.close()

        for stream, packet in self._packets():
            try:
                if self.cut.is_set():
                    output = hang_up()
                elif not self.stalled.is_set() and (output or packet.is_keyframe):
                    if output is None:
                        output = av.open(self.url, "w", "rtsp", {"rtsp_transport": "tcp"})
                        output.add_stream_from_template(stream)
                    packet.stream = output.streams[0]
                    output.mux(packet)
            except av.FFmpegError:
                output = hang_up()
        hang_up()


class Shop:
    """`tenkame serve` on a folder, with a look into its archive from outside."""

    def __init__(self, folder, prefix=(), env=None, **config):
        self.folder, self.prefix, self.env = folder, prefix, env
        folder.mkdir(exist_ok=True)
        settings = {"version": 1, "server": {"host": "127.0.0.1"}, "keep": {"free-gb": 0.02}}
        (folder / "tenkame.toml").write_text(tomlkit.dumps(settings | config), encoding="utf-8")
        self.archive = self.process = None

    def launch(self):
        command = [sys.executable, "-m", "tenkame", "serve", "--data", self.folder, "--port", "0"]
        self.process = subprocess.Popen(
            [*self.prefix, *command], stdout=subprocess.PIPE, text=True, env=self.env
        )

    def start(self):
        self.launch()
        self.address = re.search(r"https?://[\d.:]+", self.process.stdout.readline())[0]
        self.archive = self.archive or Archive(self.folder)
        return self

    def kill(self):
        """Kill all of its processes at once, as a power cut does."""
        for process in (psutil.Process(self.process.pid), *self.children()):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.communicate()

    def stop(self):
        service = psutil.Process(self.process.pid)
        (service.children()[0] if self.prefix else service).send_signal(signal.SIGTERM)
        self.process.communicate(timeout=40)
        return self.process.returncode

    __enter__ = start

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.kill()
        self.archive.close()

    def children(self, name=""):
        """Those whose name begins so: "table 1" or "clip"."""
        found = []
        for child in psutil.Process(self.process.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if child.name().startswith(name):
                    found.append(child)
        return found

    def workers(self):
        return self.children("table ")

    def worker(self, table):
        return next(worker for worker in self.workers() if worker.name() == f"table {table}")

    def incidents(self, **wanted):
        found, before = [], None
        while page := self.archive.incidents.page(IncidentFilter(before=before, **wanted)):
            found, before = found + page, page[-1].id
        return found[::-1]

    def spells(self, table="1"):
        return self.archive.spells.between(table, 0, 1e12)

    @property
    def log(self):
        return (self.folder / "logs" / "tenkame.log").read_text(encoding="utf-8")

    def state(self, table="1"):
        """A table's state and its link's, as last logged."""
        states = re.findall(rf"table {table}: ([\w-]+), link: (\w+)", self.log)
        return states[-1] if states else (None, None)

    def becomes(self, cause, link=None, table="1", seconds=60):
        def is_so():
            seen, linked = self.state(table)
            return cause in (None, seen) and link in (None, linked)

        until(is_so, seconds, lambda: self.log)


def signed_in(shop):
    code = shop.process.stdout.readline().split()[-1]
    client = httpx.Client(
        base_url=shop.address, trust_env=False, timeout=30, headers={"X-Tenkame": "1"}
    )
    account = {"code": code, "name": "manager", "password": "a long password"}
    client.post("/api/claim", json=account).raise_for_status()
    return client
