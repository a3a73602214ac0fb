"""What judging a video costs, beside decoding it and beside Ultralytics on every frame.

Each is a process of its own on one core, start-up included: `python -m benchmarks.speed DATA`.
"""

import argparse
import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import av
import numpy as np

from models import TileReader
from vision import tile_width

_TIMES_AS_LONG = 10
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


def _cost(*arguments: object) -> tuple[float, float]:
    """The CPU seconds and the peak memory, in MB, of a Python process."""
    command = [sys.executable, *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e3


def _judging(video: Path) -> tuple[float, float]:
    return _cost("-m", "tenkame", "judge", video, "--json")


def _every_frame(video: Path) -> float:
    truth = json.loads(video.with_suffix(".truth.json").read_text(encoding="utf-8"))
    width = round(1920 * _DETECTOR_TILE_PX / tile_width(np.array(truth["corners"])) / 32) * 32
    return _cost("-c", _EVERY_FRAME, video, TileReader().folder / "detector.onnx", width)[0]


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


def run(videos: list[Path], rounds: int, baselines: int) -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    print(f"CPU seconds on rendered 1080p video, the median of {rounds}")
    for number, video in enumerate(videos):
        costs = [(_cost("-c", _DECODE, video)[0], *_judging(video)) for _ in range(rounds)]
        decode, judge, memory = map(median, zip(*costs, strict=True))
        print(f"{video.stem}: decode {decode:.1f}, judge {judge:.1f} ({judge / decode:.2f} times)")
        if number < baselines:
            baseline = _every_frame(video)
            print(f"  every frame {baseline:.0f} ({baseline / judge:.1f} times judging)")
    with TemporaryDirectory() as folder:
        _repeat(videos[-1], _TIMES_AS_LONG, Path(folder, "long.mp4"))
        seconds, most = _judging(Path(folder, "long.mp4"))
    print(
        f"The last, {_TIMES_AS_LONG} times over: judge {seconds:.0f} ({seconds / judge:.1f} times)"
    )
    print(f"  {most:.0f} MB at most, against {memory:.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with videos/")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--baselines", type=int, default=1, help="videos to give to Ultralytics")
    arguments = parser.parse_args()
    if arguments.baselines and not find_spec("ultralytics"):
        parser.error('the baseline needs pip install ".[train]"; or give --baselines 0')
    run(sorted(arguments.data.glob("videos/*.mp4")), arguments.rounds, arguments.baselines)
