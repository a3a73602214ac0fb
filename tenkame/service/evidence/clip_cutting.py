"""Cuts a clip and key frames from the recording, masked for as long as a hand is secret."""

import math
import os
import sys
from collections.abc import Iterator
from itertools import chain

import numpy as np

from hardware import Footage, Frame, InputError, write_photo, write_video
from models import Array, Image
from tenkame.service.worker.messages import Cut
from vision import Mask, blank_view, coarse_view, inner_view, plan_view

SETTLED_S = 0.5  # A camera may have moved this long before that is noticed.
_SIDE_PX = 740
# The mask shows a river only once it has seen it with no arm on it, so it starts this early.
LEAD_IN_S, _LEAD_IN_STEP_S = 4.0, 0.45
_SCENERY_STEP_S = 0.25  # The mask's silhouettes follow every frame, and its scenery this often.
_LATE_START_S = 0.2  # If the recording starts later than this, the clip begins blank.
_FRAME_WITHIN_S = 0.3  # Even the slowest usable camera takes a frame this soon after any moment.
_URGENT_THREADS = 3


def cut_files(cut: Cut) -> None:
    """Write the clip and key frames into `cut.folder`, which is made only if there is footage.

    Time zero in the clip is `cut.start`.
    """
    views = _views(cut)
    if (first := next(views, None)) is None:
        return
    cut.folder.mkdir()
    views = _saving_key_frames(cut, chain([first], views))
    if cut.key_frames_only:
        for _ in views:
            pass
        return
    write_video(
        cut.folder / "clip.mp4",
        _from_zero(cut.start, views),
        rate=15,
        preset="ultrafast" if cut.urgent else "superfast",
        quality=25,
        threads=2 if cut.urgent else 1,
    )


def _from_zero(start: float, views: Iterator[tuple[float, Image]]) -> Iterator[tuple[float, Image]]:
    t, view = next(views)
    if t > start + _LATE_START_S:
        yield 0.0, blank_view(_SIDE_PX)
        yield t - start, view
    else:
        yield 0.0, view
    yield from ((t - start, view) for t, view in views)


def _saving_key_frames(
    cut: Cut, views: Iterator[tuple[float, Image]]
) -> Iterator[tuple[float, Image]]:
    """A moment's key frame is the first view that is not before it, or else the last of all."""
    unsaved = dict(enumerate(cut.moments))
    for t, view in views:
        for index in [index for index, moment in unsaved.items() if moment <= t]:
            write_photo(cut.folder / f"{index}.jpg", view)
            del unsaved[index]
        yield t, view
    for index in unsaved:
        write_photo(cut.folder / f"{index}.jpg", view)


def _views(cut: Cut) -> Iterator[tuple[float, Image]]:
    """The pictures of the clip, or only those of its key frames, each with its time."""

    def is_needed(t: float) -> bool:
        if cut.key_frames_only:
            return any(moment <= t < moment + _FRAME_WITHIN_S for moment in cut.moments)
        return t >= cut.start

    is_all_open = cut.open_until is not None and cut.open_until >= cut.end
    start = cut.start if is_all_open else cut.start - LEAD_IN_S
    end = cut.end + _FRAME_WITHIN_S if cut.key_frames_only else cut.end
    threads = _URGENT_THREADS if cut.urgent else 1
    painter, previous = _Painter(cut), -math.inf
    for frame in Footage(cut.footage).frames(start, end, is_needed, threads):
        is_key = any(previous < moment <= frame.t for moment in cut.moments)
        previous = frame.t
        if is_key or (frame.t >= cut.start and not cut.key_frames_only):
            yield frame.t, painter.view(frame, is_key)
        elif frame.t >= painter.scenery_at + _LEAD_IN_STEP_S:
            painter.view(frame, True)


class _Painter:
    """Draws one cut's frames, in order: open, masked, or blank where no mask can be trusted."""

    def __init__(self, cut: Cut) -> None:
        self.scenery_at = -math.inf
        self._cut, self._mask = cut, Mask(cut.plan_half_mm)
        self._corners = next((spell.corners for spell in cut.spells if spell.corners), None)

    def view(self, frame: Frame, renews_scenery: bool) -> Image:
        cut, t = self._cut, frame.t
        spell = next((s for s in cut.spells if s.corners and s.start <= t <= s.end), None)
        self._corners = spell.corners if spell else self._corners
        if self._corners is None:
            return blank_view(_SIDE_PX)
        corners: Array = np.array(self._corners, np.float32)
        if cut.open_until is not None and t <= cut.open_until:
            return plan_view(frame, corners, cut.plan_half_mm, _SIDE_PX)
        moved = any(s.cause == "moved" and t < s.start < t + SETTLED_S for s in cut.spells)
        if spell is None or moved:
            return blank_view(_SIDE_PX)
        if renews_scenery or t >= self.scenery_at + _SCENERY_STEP_S:
            self.scenery_at = t
            return self._mask.conceal(t, inner_view(frame, corners, cut.plan_half_mm, _SIDE_PX))
        return self._mask.silhouettes(coarse_view(frame, corners))


def main() -> int:
    """Read one `Cut` from stdin. Answer with an empty line, or with what went wrong."""
    trouble = ""
    try:
        if orders := sys.stdin.buffer.readline():
            cut_files(Cut.model_validate_json(orders))
    except (InputError, OSError) as error:
        trouble = " ".join(str(error).split())
    os.write(sys.stdout.fileno(), trouble.encode(errors="replace") + b"\n")
    return 0
