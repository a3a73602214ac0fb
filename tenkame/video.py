"""From a video file to the log of what happened in it."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeAlias

import cv2
import numpy as np

import hardware
from hardware import InputError, VideoFile
from models import Image
from referee import Event, RuleBook, Signal, judge
from tenkame.inputs import AnyPath, other_file, tile_reader
from vision import Watcher, annotate_frame

Progress: TypeAlias = Callable[[float, float | None], object]
_CAPTION_EVERY_S = 1.0


def watch_video(
    video: AnyPath,
    book: RuleBook,
    *,
    table_log: AnyPath | None = None,
    corners: Sequence[Sequence[float]] | None = None,
    annotate: AnyPath | None = None,
    weights: AnyPath | None = None,
    progress: Progress | None = None,
    each_frame: Callable[[hardware.Frame, Watcher], object] | None = None,
) -> list[Event]:
    """The rule book is for the captions of the annotated video."""
    signals = [] if table_log is None else hardware.read_table_log(Path(table_log))
    watcher = Watcher(tile_reader(weights), None if corners is None else mat_corners(corners))
    with VideoFile(Path(video)) as source:

        def watched() -> Iterator[hardware.Frame]:
            for frame in source.frames():
                watcher.see(frame)
                if each_frame:
                    each_frame(frame, watcher)
                if progress:
                    progress(frame.t, source.duration)
                yield frame

        if annotate is None:
            for _ in watched():
                pass
        else:
            frames = _annotated(watched(), watcher, signals, book)
            hardware.write_video(other_file(annotate, video), frames, rate=source.rate)
    if watcher.problem:
        raise InputError(video, watcher.problem)
    return _merged(watcher.events(), signals)


def _merged(seen: list[Event], signals: Sequence[Event]) -> list[Event]:
    """Where the table itself reports its centre opening, the camera's word is not needed."""
    return [*(e for e in seen if not (signals and isinstance(e, Signal))), *signals]


def _annotated(
    frames: Iterator[hardware.Frame], watcher: Watcher, signals: Sequence[Event], book: RuleBook
) -> Iterator[tuple[float, Image]]:
    captions: list[str] = []
    due = 0.0
    for frame in frames:
        if frame.t >= due:
            due = frame.t + _CAPTION_EVERY_S
            log = [event for event in _merged(watcher.events(), signals) if event.when.t <= frame.t]
            incidents = judge(log, book).incidents[-6:]
            captions = [
                f"{i.t:.1f} s  {i.rule}  seat {'?' if i.seat is None else i.seat}  {i.certainty}"
                for i in incidents
            ]
        yield frame.t, annotate_frame(frame.image(), watcher.view, [f"{frame.t:.1f} s", *captions])


def mat_corners(corners: Sequence[Sequence[float]]) -> Image:
    if len(corners) == 4 and all(len(corner) == 2 for corner in corners):
        points = np.array(corners, np.float32)
        if (np.abs(points) < 1e5).all() and len(cv2.convexHull(points)) == 4:
            return points
    raise InputError("corners", "give the mat's four corners, each as x and y in pixels")
