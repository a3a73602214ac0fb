"""What judging a video costs, beside decoding it: `python -m benchmarks.speed DATA`.

Each run is a process of its own, start-up included. The machine should be otherwise idle.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import av
import numpy as np

from models import TileReader
from vision import tile_width

_TIMES_AS_LONG = 6
_DETECTOR_TILE_PX = 21  # As `tenkame judge` shows tiles to the detector.
_DECODE = """
import sys, av
with av.open(sys.argv[1]) as video:
    video.streams.video[0].thread_count = 1
    for _ in video.decode(video=0):
        pass
"""
_EVERY_FRAME = """
import os, sys
os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", ORT_DISABLE_TELEMETRY="1")
import onnxruntime
from ultralytics import YOLO, settings
settings.update(sync=False)
one_thread = onnxruntime.SessionOptions()
one_thread.intra_op_num_threads = 1  # Or threads that only wait would be counted against it.
session = onnxruntime.InferenceSession
onnxruntime.InferenceSession = lambda path, *_, **__: session(path, one_thread)
video, network, width = sys.argv[1:]
detector = YOLO(network, "obb")
# Our file names no classes, and Ultralytics would take it to have 999.
detector.add_callback("on_predict_start", lambda run: setattr(run.model, "names", {0: "tile"}))
for _ in detector.predict(video, stream=True, imgsz=int(width), verbose=False):
    pass
"""


@dataclass(frozen=True)
class _Run:
    cpu_s: float
    clock_s: float
    peak_mb: float
    output: bytes


def _run(*arguments: object, cores: int = 1) -> _Run:
    """Run Python with these arguments, on so many cores."""
    command, started = [sys.executable, *map(str, arguments)], time.monotonic()
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    ) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    cpu_s = usage.ru_utime + usage.ru_stime
    return _Run(cpu_s, time.monotonic() - started, usage.ru_maxrss / 1e3, output)


def _judging(video: Path, cores: int = 1) -> _Run:
    return _run("-m", "tenkame", "judge", video, "--json", cores=cores)


def _every_frame(video: Path) -> float:
    truth = json.loads(video.with_suffix(".truth.json").read_text(encoding="utf-8"))
    width = round(1920 * _DETECTOR_TILE_PX / tile_width(np.array(truth["corners"])) / 32) * 32
    return _run("-c", _EVERY_FRAME, video, TileReader().folder / "detector.onnx", width).cpu_s


def _repeat(video: Path, times: int, path: Path) -> None:
    with av.open(str(video)) as source, av.open(str(path), "w") as output:
        given = source.streams.video[0]
        stream = output.add_stream_from_template(given)
        for lap in range(times):
            source.seek(0)
            for packet in source.demux(given):
                if packet.pts is not None and packet.dts is not None and given.duration:
                    packet.pts += lap * given.duration
                    packet.dts += lap * given.duration
                    packet.stream = stream
                    output.mux(packet)


def _beside_decoding(video: Path, rounds: int) -> _Run:
    pairs = [(_run("-c", _DECODE, video), _judging(video)) for _ in range(rounds)]
    decode, judge = (median(run.cpu_s for run in runs) for runs in zip(*pairs, strict=True))
    last = pairs[-1][1]
    print(
        f"{video.stem}: decode {decode:.1f} s, judge {judge:.1f} s ({judge / decode:.2f} times), "
        f"{last.peak_mb:.0f} MB at most",
        flush=True,
    )
    return last


def _on_two_cores(video: Path, on_one: _Run) -> None:
    on_two = _judging(video, cores=2)
    print(
        f"  by the clock {on_one.clock_s:.1f} s on one core and {on_two.clock_s:.1f} s on two "
        f"({on_two.clock_s / on_one.clock_s:.2f}), with "
        f"{'the same report' if on_two.output == on_one.output else 'A DIFFERENT REPORT'}",
        flush=True,
    )


def run(data: Path, rounds: int, baseline: bool) -> None:
    videos = sorted(data.glob("videos/*.mp4"))
    print(f"CPU time on one core, on rendered video; for short videos the median of {rounds}")
    runs = [_beside_decoding(video, rounds) for video in videos]
    if baseline:
        seconds = _every_frame(videos[-1])
        print(f"  every frame {seconds:.0f} s ({seconds / runs[-1].cpu_s:.1f} times judging)")
    with TemporaryDirectory() as folder:
        repeated = Path(folder, f"{videos[-1].stem} {_TIMES_AS_LONG} times over.mp4")
        _repeat(videos[-1], _TIMES_AS_LONG, repeated)
        for video in (repeated, data / "parlour" / "parlour-game.mp4"):
            _on_two_cores(video, _beside_decoding(video, 1))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with videos/ and parlour/")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--every-frame", action="store_true", help="also time our detector on every frame"
    )
    arguments = parser.parse_args()
    if arguments.every_frame and not find_spec("ultralytics"):
        parser.error('--every-frame needs pip install ".[train]"')
    run(arguments.data, arguments.rounds, arguments.every_frame)
