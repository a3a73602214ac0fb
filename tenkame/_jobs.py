"""The two jobs, wired from the rooms: read a photo, and judge a video."""

from collections.abc import Callable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import cv2
import numpy as np

import hardware
from hardware import InputError, VideoFile
from models import Image, TileReader
from referee import Event, Judgement, RuleBook, RuleBookError, judge, load_rule_book
from vision import SightError, Watcher, annotate_frame, annotate_photo, read_tiles

AnyPath: TypeAlias = str | PathLike[str]
_CAPTION_EVERY_S = 1.0


def read_photo(
    photo: AnyPath, *, annotate: AnyPath | None = None, weights: AnyPath | None = None
) -> dict[str, Any]:
    """Find and name the tiles in a photo; the result is what `tenkame read --json` prints.

    Raises InputError, naming the file and the cause, when it cannot be done.
    """
    image = hardware.read_photo(Path(photo))
    try:
        reading = read_tiles(image, _reader(weights))
    except SightError as error:
        raise InputError(photo, str(error)) from error
    if annotate is not None:
        hardware.write_photo(_other_file(annotate, photo), annotate_photo(image, reading))
    return {"source": str(photo), **reading.to_json()}


def judge_video(
    video: AnyPath,
    *,
    rules: AnyPath = "yonma",
    table_log: AnyPath | None = None,
    corners: Sequence[Sequence[float]] | None = None,
    annotate: AnyPath | None = None,
    weights: AnyPath | None = None,
    progress: Callable[[float, float | None], object] | None = None,
) -> dict[str, Any]:
    """Follow the play in a video and judge it; the result is what `tenkame judge --json` prints.

    `corners` are the mat's four, as pixel (x, y) in any order. `progress` is told the seconds
    done and the video's length, if known. Raises InputError, naming the file and the cause.
    """
    book = _rule_book(rules)
    signals = [] if table_log is None else hardware.read_table_log(Path(table_log))
    watcher = Watcher(_reader(weights), None if corners is None else _corners(corners))
    with VideoFile(Path(video)) as source:

        def watched() -> Iterator[hardware.Frame]:
            for frame in source.frames():
                watcher.see(frame)
                if progress:
                    progress(frame.t, source.duration)
                yield frame

        if annotate is None:
            for _ in watched():
                pass
        else:
            frames = _annotated(watched(), watcher, signals, book)
            hardware.write_video(_other_file(annotate, video), frames, rate=source.rate)
    if watcher.problem:
        raise InputError(video, watcher.problem)
    judgement = judge([*watcher.events(), *signals], book)
    return {
        "source": str(video),
        **judgement.to_json(),
        "notes": _notes(judgement, book, rules, table_log),
    }


def _annotated(
    frames: Iterator[hardware.Frame], watcher: Watcher, signals: Sequence[Event], book: RuleBook
) -> Iterator[tuple[float, Image]]:
    captions: list[str] = []
    due = 0.0
    for frame in frames:
        if frame.t >= due:
            due = frame.t + _CAPTION_EVERY_S
            heard = [signal for signal in signals if signal.when.t <= frame.t]
            incidents = judge([*watcher.events(), *heard], book).incidents[-6:]
            captions = [
                f"{i.t:.1f} s  {i.rule}  seat {'?' if i.seat is None else i.seat}  {i.certainty}"
                for i in incidents
            ]
        yield frame.t, annotate_frame(frame.image(), watcher.view, [f"{frame.t:.1f} s", *captions])


def _notes(
    judgement: Judgement, book: RuleBook, rules: AnyPath, table_log: AnyPath | None
) -> list[str]:
    """What a reader would otherwise mistake for a clean bill."""
    notes = [
        f"hand {hand.number} has {len(hand.start.seats)} players, which {rules} is not meant for"
        for hand in judgement.hands
        if len(hand.start.seats) not in book.game.players
    ]
    if not judgement.hands:
        notes.append("no discard was seen")
    if table_log is None:
        notes.append("button-press was not judged: there is no table log")
    return notes


def _rule_book(rules: AnyPath) -> RuleBook:
    try:
        return load_rule_book(str(rules))
    except RuleBookError as error:
        raise InputError(rules, str(error)) from error


def _reader(weights: AnyPath | None) -> TileReader:
    try:
        return TileReader(None if weights is None else Path(weights))
    except ValueError as error:
        raise InputError(weights, str(error)) from error


def _corners(corners: Sequence[Sequence[float]]) -> Image:
    if len(corners) == 4 and all(len(corner) == 2 for corner in corners):
        points = np.array(corners, np.float32)
        if (np.abs(points) < 1e5).all() and len(cv2.convexHull(points)) == 4:
            return points
    raise InputError("corners", "give the mat's four corners, each as x and y in pixels")


def _other_file(output: AnyPath, source: AnyPath) -> Path:
    if Path(output).exists() and Path(output).samefile(source):
        raise InputError(output, "this is the input, and it is not written over")
    return Path(output)
