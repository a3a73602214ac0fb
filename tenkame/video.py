"""From a video file to the log of what happened in it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import cv2
import numpy as np

import hardware
from hardware import InputError, VideoFile, read_ahead, usable_cores
from models import Image
from referee import Event, HandStart, RuleBook, Signal, judge
from tenkame.inputs import AnyPath, other_file, tile_reader
from vision import (
    MAX_LOG_BYTES,
    Log,
    LogError,
    Watcher,
    annotate_frame,
    looks_like_log,
    read_log,
    retell_log,
    write_log,
)

Progress: TypeAlias = Callable[[float, float | None], object]
_CAPTION_EVERY_S = 1.0


def watch_video(
    video: AnyPath,
    book: RuleBook,
    *,
    other_books: Sequence[RuleBook] = (),
    table_log: AnyPath | None = None,
    corners: Sequence[Sequence[float]] | None = None,
    annotate: AnyPath | None = None,
    observations: AnyPath | None = None,
    weights: AnyPath | None = None,
    progress: Progress | None = None,
    each_frame: Callable[[hardware.Frame, Watcher], object] | None = None,
) -> list[Event]:
    """The events in a video, or in the observation log of one.

    If `book` is not for the number of players seen, the first of `other_books` that is for it
    takes its place. `observations` is where to write the log, gzipped if its name ends in .gz.
    """
    signals = [] if table_log is None else hardware.read_table_log(Path(table_log))
    if log := read_observations(video):
        if corners or annotate or observations or weights or each_frame:
            raise InputError(video, "this is an observation log, which has no pictures")
        return _with_signals(log, [book, *other_books], signals)
    output = None if observations is None else _writable(observations, video, table_log)
    given = None if corners is None else mat_corners(corners)
    watcher = Watcher(tile_reader(weights), given, book=book)
    with (
        VideoFile(Path(video)) as source,
        closing(read_ahead(source.frames(), usable_cores())) as decoded,
    ):

        def watched() -> Iterator[hardware.Frame]:
            for frame in decoded:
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
        raise InputError(video, watcher.problem, "no-mat")
    log = watcher.log()
    if output:
        try:
            output.write_bytes(write_log(log, compressed=output.suffix.lower() == ".gz"))
        except OSError as error:
            raise InputError(output, f"cannot be written: {error.strerror}") from error
    return _with_signals(log, [book, *other_books], signals)


def fitting_book(events: Sequence[Event], books: Sequence[RuleBook]) -> int:
    """The index of the first book that is for the number of players, or 0 if none is."""
    players = {len(event.seats) for event in events if isinstance(event, HandStart)}
    return next((n for n, book in enumerate(books) if players <= set(book.game.players)), 0)


def is_observation_log(source: AnyPath) -> bool:
    """Whether a file is an observation log.

    One that cannot be opened is reported by a later reader.
    """
    try:
        with Path(source).open("rb") as file:
            return looks_like_log(file.read(4096))
    except OSError:
        return False


def read_observations(source: AnyPath) -> Log | None:
    """Read an observation log, or return None if the file is something else."""
    if not is_observation_log(source):
        return None
    try:
        with Path(source).open("rb") as file:
            return read_log(file.read(MAX_LOG_BYTES + 1))
    except LogError as error:
        raise InputError(source, str(error)) from error


def _writable(output: AnyPath, *inputs: AnyPath | None) -> Path:
    """Check an output path before the video is watched, so that a typing mistake wastes no time."""
    path = Path(output)
    for source in filter(None, inputs):
        if Path(source).exists():
            other_file(path, source)
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(output, "cannot be written: give a file in a folder that exists")
    return path


def with_id(signal: Signal) -> Signal:
    """Give a signal an id, made of its kind and its time."""
    return replace(signal, id=f"{signal.kind}:{signal.when.t:.3f}")


def _with_signals(log: Log, books: Sequence[RuleBook], signals: list[Signal]) -> list[Event]:
    """Decode the observations into events, and add the signals up to the video's end."""
    seen = retell_log(log, books[0])
    if other := fitting_book(seen, books):  # Its set of tiles differs, so decode again.
        seen = retell_log(log, books[other])
    end = max((hand.now for hand in log.hands), default=0.0)
    return _merged(seen, hardware.signals_until(signals, end))


def _merged(seen: list[Event], signals: Sequence[Signal]) -> list[Event]:
    """Add the table's signals to the events. They replace any signals that the camera inferred."""
    return [*(e for e in seen if not (signals and isinstance(e, Signal))), *map(with_id, signals)]


def _annotated(
    frames: Iterator[hardware.Frame], watcher: Watcher, signals: Sequence[Signal], book: RuleBook
) -> Iterator[tuple[float, Image]]:
    captions: list[str] = []
    due = 0.0
    for frame in frames:
        if frame.t >= due:
            due = frame.t + _CAPTION_EVERY_S
            seen = _merged(watcher.events(), signals)
            log = [event for event in seen if event.when.t <= frame.t]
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
