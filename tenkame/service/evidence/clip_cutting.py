"""Cuts a clip and key frames from the recording, masked for as long as a hand is secret.

As a process it takes one `Cut` a line on stdin, answers each with a line, and ends with stdin.
"""

import math
import os
import sys
from collections.abc import Iterator
from itertools import chain

import cv2
import numpy as np

from hardware import Footage, InputError, write_photo, write_video
from models import Image
from tenkame.service.worker.messages import Cut
from vision import Mask, blank_view, inner_view, plan_view

SETTLED_S = 0.5  # Before a camera is found to have moved, it may already have.
_SIDE_PX = 740
# The mask shows the rivers only once it has seen them with no arm on them, so it starts early.
LEAD_IN_S, _LEAD_IN_STEP_S = 4.0, 0.12


def cut_files(cut: Cut) -> None:
    """The folder is made only if something is recorded. The clip's time starts at `cut.start`."""
    views = _views(cut)
    if (first := next(views, None)) is None:
        return
    cut.folder.mkdir()
    stills = dict(enumerate(cut.moments))

    def frames() -> Iterator[tuple[float, Image]]:
        view = first[1]
        if first[0] > cut.start + 0.2:  # The recording starts late, and the times must hold.
            yield 0.0, blank_view(_SIDE_PX)
        for number, (t, view) in enumerate(chain([first], views)):
            for index in [index for index, moment in stills.items() if moment <= t]:
                write_photo(cut.folder / f"{index}.jpg", view)
                del stills[index]
            yield (0.0 if number == 0 and t <= cut.start + 0.2 else t - cut.start), view
        for index in stills:
            write_photo(cut.folder / f"{index}.jpg", view)

    write_video(
        cut.folder / "clip.mp4", frames(), rate=15, preset="superfast", quality=25, threads=1
    )


def _views(cut: Cut) -> Iterator[tuple[float, Image]]:
    spells, half = cut.spells, cut.plan_half_mm
    mask, previous = Mask(half), -math.inf
    known = next((spell.corners for spell in spells if spell.corners), None)
    for frame in Footage(cut.footage).frames(cut.start - LEAD_IN_S, cut.end):
        t = frame.t
        if t < cut.start and t < previous + _LEAD_IN_STEP_S:
            continue
        previous = t
        spell = next((s for s in spells if s.corners and s.start <= t <= s.end), None)
        known = spell.corners if spell else known
        is_open = cut.open_until is not None and t <= cut.open_until
        moved = any(s.cause == "moved" and t < s.start < t + SETTLED_S for s in spells)
        if known is None or not (is_open or (spell and not moved)):
            view = blank_view(_SIDE_PX)  # With no corners to trust, no mask can be.
        else:
            draw = plan_view if is_open else inner_view
            view = draw(frame, np.array(known, np.float32), half, _SIDE_PX)
            if not is_open:
                view = mask.conceal(t, view)
        if t >= cut.start:
            yield t, view


def main() -> None:
    cv2.setNumThreads(1)
    for line in sys.stdin.buffer:
        trouble = ""
        try:
            cut_files(Cut.model_validate_json(line))
        except (InputError, OSError) as error:
            trouble = " ".join(str(error).split())
        os.write(sys.stdout.fileno(), trouble.encode(errors="replace") + b"\n")


if __name__ == "__main__":
    try:
        main()
    except BrokenPipeError:
        os._exit(0)  # The service is gone.
