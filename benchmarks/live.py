"""Live tables through the real service: `python -m benchmarks.live DATA --tables 8 --minutes 10`.

Each table gets the same 1080p video over RTSP, again and again, a few seconds after its neighbour.
The cameras, MediaMTX and a stand-in for a phone run on the same machine and take their share of it.
"""

import argparse
import json
import math
import re
import shutil
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread
from typing import Any

import httpx
import numpy as np
import psutil

from hardware import read_table_log
from tests.support.live import MediaMtx, Shop, Stream, signed_in, until
from tests.support.peers import FirmwarePeer

_LAP_PAUSE_S = 7.0  # A gap with no picture, so that the next lap counts as a new hand.
_STAGGER_S = 1.3
_SAMPLE_EVERY_S = 5
_LAST_FOULS_S = 6  # The wait at the end, for the last fouls to be found.


class _Phone(Thread):
    """Asks what the floor page asks, and notes when each incident could first be seen."""

    def __init__(self, client: httpx.Client, tables: list[str]) -> None:
        super().__init__(daemon=True)
        self.first_seen: dict[int, float] = {}
        self.stopping = Event()
        self._client, self._tables = client, tables

    def run(self) -> None:
        urgent, drawn, pictured, posters = "", 0.0, 0.0, set[str]()
        while not self.stopping.is_set():
            before = urgent
            urgent = self._client.get("/api/live", params={"after": urgent}).json()["urgent"]
            if urgent != before or time.time() > drawn + 1.9:
                page = self._client.get("/").raise_for_status().text
                drawn = time.time()
                for incident in re.findall(r'id="incident-(\d+)"', page):
                    self.first_seen.setdefault(int(incident), drawn)
                for poster in set(re.findall(r'poster="(.*?)"', page)) - posters:
                    posters.add(poster)
                    self._client.get(poster)
            if time.time() > pictured + 1:
                pictured = time.time()
                for table in self._tables:
                    self._client.get(f"/media/tables/{table}.jpg")


def _total(metrics: str, name: str) -> float:
    return sum(map(float, re.findall(rf"^tenkame_{name}_total\S* (\S+)$", metrics, re.MULTILINE)))


def _cpu(shop: Any) -> Any:
    """Seconds so far, of the workers, the service, and the processes that cut clips."""
    own = psutil.Process(shop.process.pid).cpu_times()
    workers, cutting = (
        sum(sum(process.cpu_times()[:2]) for process in shop.children(module))
        for module in (".worker.process", ".clip_cutting")
    )
    ended = own.children_user + own.children_system
    return np.array([workers, own.user + own.system, cutting + ended])


def _memory(shop: Any) -> list[float]:
    """In MB: the service, the processes that cut clips together, and the largest worker."""

    def sizes(processes: list[psutil.Process]) -> list[float]:
        found = [0.0]
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                found.append(process.memory_info().rss / 1e6)
        return found

    service, cutting = [psutil.Process(shop.process.pid)], shop.children(".clip_cutting")
    return [sum(sizes(service)), sum(sizes(cutting)), max(sizes(shop.workers()))]


def _report_incidents(
    shop: Any, streams: dict[str, Any], phone: _Phone, truth: dict[str, Any], ends: dict[str, float]
) -> None:
    """Print how many of the fouls before each table's time in `ends` were found, and how soon."""
    fouls, lap = truth["incidents"], streams["1"].lap
    played = {
        (table, laps, foul["t"])
        for table, end in ends.items()
        for laps in range(int(end // lap) + 1)
        for foul in fouls
        if laps * lap + foul["t"] < end
    }
    found, untrue, delays = set(), [], []
    for incident in shop.incidents() + shop.incidents(status="withdrawn"):
        laps, t = divmod(streams[incident.table].time_of(incident), lap)
        alike = (f for f in fouls if (f["rule"], f["seat"]) == (incident.rule, incident.seat))
        foul = next((f for f in alike if abs(f["t"] - t) < 1.5), None)
        if foul is None:
            untrue.append(f"{incident.rule} ({incident.certainty}, {incident.status}) at {t:.1f} s")
        elif (incident.table, laps, foul["t"]) in played:
            found.add((incident.table, laps, foul["t"]))
            # It is visible once the last thing that decides it has come out from under the hand.
            visible = incident.at - incident.t + max(e["between"][1] for e in incident.evidence)
            delays.append(phone.first_seen.get(incident.id, math.inf) - visible)
    print(f"Fouls found: {len(found)} of {len(played)}. Other incidents: {untrue or 'none'}")
    if delays:
        middle, late, last = np.percentile(delays, [50, 95, 100], method="inverted_cdf")
        print(f"On the page after: median {middle:.2f} s, 95% {late:.2f} s, most {last:.2f} s")


def _report_clips(shop: Any, client: httpx.Client) -> None:
    """Print how long the oldest uncut clip takes to come when it is opened during play."""
    incidents = shop.incidents()
    waiting = [incident.id for incident in incidents if incident.clip_state == "wanted"]
    print(f"Clips not yet cut: {len(waiting)} of {len(incidents)}")
    if waiting:
        opened = time.monotonic()
        client.get(f"/incidents/{waiting[0]}").raise_for_status()
        until(lambda: shop.archive.incidents.get(waiting[0]).clip_state != "wanted", 120)
        client.get(f"/clips/{waiting[0]}.mp4").raise_for_status()
        print(f"The oldest of them came {time.monotonic() - opened:.1f} s after it was opened")


def run(data: Path, count: int, minutes: float) -> None:
    video = data / "videos" / "four-fouls.mp4"
    truth = json.loads(video.with_suffix(".truth.json").read_text())
    signals = read_table_log(video.with_suffix(".table.jsonl"))
    names = [str(number) for number in range(1, count + 1)]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        server = stack.enter_context(MediaMtx(shutil.which("mediamtx"), folder))
        peers, tables = {}, {}
        for name in names:
            (folder / name).mkdir()
            peers[name] = stack.enter_context(
                FirmwarePeer(folder / name, shutil.which("micropython"), slower_ms=45)
            )
            link = {"port": str(peers[name].port), "protocol": "lines"}
            tables[name] = {"camera": server.url(name), "link": link}
        shop = stack.enter_context(Shop(folder / "shop", tables=tables))
        client = signed_in(shop)
        streams = {}
        for name in names:
            shop.becomes("no-signal", table=name)
        phone = _Phone(client, names)
        phone.start()
        for name in names:
            stream = Stream(
                server.url(name),
                video,
                pause=_LAP_PAUSE_S,
                signals=signals,
                peer=peers[name],
                ready=lambda name=name: shop.state(name)[0] == "watching",
            )
            streams[name] = stack.enter_context(stream)
            stream.reaches(_STAGGER_S)
        began, before, cpu_before = time.monotonic(), client.get("/metrics").text, _cpu(shop)
        psutil.cpu_percent()
        memory = []
        while time.monotonic() < began + 60 * minutes:
            time.sleep(_SAMPLE_EVERY_S)
            memory.append(_memory(shop))
        seconds, after = time.monotonic() - began, client.get("/metrics").text
        ends = {name: stream.t for name, stream in streams.items()}
        workers, service, cutting = (_cpu(shop) - cpu_before) / seconds
        seen, dropped = (_total(after, n) - _total(before, n) for n in ("frames", "dropped_frames"))
        print(
            f"{count} tables for {seconds / 60:.0f} min, rendered input, {psutil.cpu_count()} cores"
        )
        print(f"Frames dropped: {dropped:.0f} of {seen + dropped:.0f}")
        print(f"Cores: {workers / count:.3f} a table, {service:.2f} service, {cutting:.2f} clips")
        print(f"The machine was {psutil.cpu_percent():.0f}% busy")
        labels = ("the service", "cutting clips", "the largest worker")
        for label, sizes in zip(labels, np.array(memory).T, strict=True):
            peaks = ", ".join(f"{x.max():.0f}" for x in np.array_split(sizes, min(5, len(sizes))))
            print(f"MB of {label}, at most, in each fifth of the run: {peaks}")
        time.sleep(_LAST_FOULS_S)
        _report_incidents(shop, streams, phone, truth, ends)
        _report_clips(shop, client)
        phone.stopping.set()
        phone.join()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tables", type=int, default=8)
    parser.add_argument("--minutes", type=float, default=10)
    arguments = parser.parse_args()
    run(arguments.data, arguments.tables, arguments.minutes)
