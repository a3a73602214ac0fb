"""Live tables through the real service: `python -m benchmarks.live DATA --tables 10 --minutes 20`.

Each table gets the same 1080p video over RTSP, again and again, a few seconds after its neighbour.
The cameras, MediaMTX and two stand-in phones run on the same machine and take their share of it.
"""

import argparse
import json
import math
import re
import shutil
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

import numpy as np
import psutil

from benchmarks.live_costs import CORES, cpu_seconds, decoding_seconds, megabytes
from benchmarks.live_staff import OPENED_AFTER_S, FloorPhone, Opening, OpeningPhone
from hardware import read_table_log
from tests.support.live import MediaMtx, Shop, Stream, signed_in
from tests.support.peers import FirmwarePeer

_LAP_PAUSE_S = 7.0  # A gap with no picture, so that the next lap counts as a new hand.
_STAGGER_S = 1.3
_SAMPLE_EVERY_S = 10
_LAST_FOULS_S = 6  # The wait at the end, for the last fouls to be found.
_INCIDENT_AIM_S, _FRAMES_AIM_S, _CLIP_AIM_S = 1.5, 1.0, 3.0


def _total(metrics: str, name: str) -> float:
    return sum(map(float, re.findall(rf"^tenkame_{name}_total\S* (\S+)$", metrics, re.MULTILINE)))


def _report_incidents(
    shop: Any,
    streams: dict[str, Any],
    phone: FloorPhone,
    truth: dict[str, Any],
    ends: dict[str, float],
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
    _report_waits("Incidents on the page", delays, _INCIDENT_AIM_S)


def _report_waits(what: str, seconds: list[float], aim: float) -> None:
    if not seconds:
        print(f"{what}: none")
        return
    middle, late, last = np.percentile(seconds, [50, 95, 100], method="inverted_cdf")
    print(
        f"{what}: {sum(each <= aim for each in seconds)} of {len(seconds)} within {aim:g} s; "
        f"median {middle:.2f} s, 95% {late:.2f} s, most {last:.2f} s"
    )


def _report_openings(shop: Any, openings: list[Opening]) -> None:
    for after in OPENED_AFTER_S:
        when = f"opened {after:g} s after it appeared"
        chosen = [opening for opening in openings if opening.after == after]
        _report_waits(f"Deciding frames, {when}", [o.frames for o in chosen], _FRAMES_AIM_S)
        _report_waits(f"The clip, {when}", [o.clip for o in chosen], _CLIP_AIM_S)
    states = [incident.clip_state for incident in shop.incidents()]
    print(f"Clips not yet cut: {states.count('wanted')} of {len(states)}")


def _report_cores(count: int, cores: dict[str, float], decoding: list[float]) -> None:
    """`decoding` is the cores that decoding one table alone takes, before and after the run."""
    alone, table = mean(decoding), cores["workers"] / count
    print(f"Cores for decoding alone: {decoding[0]:.3f} a table before, {decoding[1]:.3f} after")
    print(
        f"Cores: {table:.3f} a table ({table / alone:.2f} times decoding), "
        f"{cores['service']:.2f} service, {cores['clips']:.2f} clips"
    )
    print(f"Tables: {count} of the {CORES / alone:.1f} that decoding alone would allow", end=" ")
    print(f"({count * alone / CORES:.0%})")


def _report_memory(samples: list[dict[str, float]]) -> None:
    for name in samples[0]:
        fifths = np.array_split([sample[name] for sample in samples], min(5, len(samples)))
        peaks = ", ".join(f"{fifth.max():.0f}" for fifth in fifths)
        print(f"MB of {name}, at most, in each fifth of the run: {peaks}")


def run(data: Path, count: int, minutes: float, open_every: float) -> None:
    video = data / "videos" / "four-fouls.mp4"
    truth = json.loads(video.with_suffix(".truth.json").read_text())
    signals = read_table_log(video.with_suffix(".table.jsonl"))
    names = [str(number) for number in range(1, count + 1)]
    decoding = [decoding_seconds(video)]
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
        stopping = Event()
        phone = FloorPhone(client, names, stopping)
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
        opener = OpeningPhone(client, shop, open_every, stopping)
        opener.start()
        began, before, spent = time.monotonic(), client.get("/metrics").text, cpu_seconds(shop)
        psutil.cpu_percent()
        memory = []
        while time.monotonic() < began + 60 * minutes:
            time.sleep(_SAMPLE_EVERY_S)
            memory.append(megabytes(shop))
        seconds, after = time.monotonic() - began, client.get("/metrics").text
        ends = {name: stream.t for name, stream in streams.items()}
        cores = {name: (now - spent[name]) / seconds for name, now in cpu_seconds(shop).items()}
        seen, dropped = (_total(after, n) - _total(before, n) for n in ("frames", "dropped_frames"))
        print(f"{count} tables for {seconds / 60:.0f} min, rendered input, {CORES} cores")
        print(f"The machine was {psutil.cpu_percent():.0f}% busy")
        sent = seen + dropped
        print(f"Frames dropped: {dropped:.0f} of {sent:.0f} ({dropped / sent:.2%})")
        time.sleep(_LAST_FOULS_S)
        stopping.set()
        phone.join()
        opener.join()
        _report_incidents(shop, streams, phone, truth, ends)
        _report_openings(shop, opener.openings)
        _report_memory(memory)
    decoding.append(decoding_seconds(video))
    _report_cores(count, cores, [seconds / streams["1"].lap for seconds in decoding])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tables", type=int, default=10)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--open-every", type=float, default=30, help="seconds between openings")
    arguments = parser.parse_args()
    run(arguments.data, arguments.tables, arguments.minutes, arguments.open_every)
