"""Tells whether play is missing where two recordings were joined into one file.

A recorder's segments follow each other, but clips that motion set off do not. A clock that
restarts says nothing of the time between them, so the pictures on each side are compared.
"""

import math
from collections import deque
from collections.abc import Iterator
from itertools import chain, pairwise

import cv2

from hardware.video.frame import Frame

# The length of the gap that marks a cut. After a blind spell this long, the watcher checks that the
# same hand is still on the table.
_LEFT_OUT_S = 4.5
_ROUNDING_S = 0.001
_SMALL = (320, 180)
_CHANGED_LEVELS = 30
# A step between two frames is a cut if it changes more than twice as many pixels as the steps on
# either side, plus 0.2% of the picture. On rendered play, this flags 1 in 1,000 ordinary steps and
# 95 in 100 jumps of 3 s.
_TIMES_AS_MUCH, _AND_SHARE = 2, 0.002


def without_cuts(frames: Iterator[Frame], restarts: deque[float]) -> Iterator[Frame]:
    """Drop the frames just after a cut, so that the cut appears as a gap in time.

    `restarts` are the times of the clock's restarts, each added before its frame is decoded.
    """
    before: deque[Frame] = deque(maxlen=2)
    resume_at = -math.inf
    for frame, following in pairwise(chain(frames, [None])):
        assert frame is not None
        while restarts and frame.t >= restarts[0] - _ROUNDING_S:
            restarts.popleft()
            if len(before) == 2 and following and _is_cut(*before, frame, following):
                resume_at = frame.t + _LEFT_OUT_S - _ROUNDING_S
        before.append(frame)
        if frame.t >= resume_at or following is None:  # The last frame shows where a gap ends.
            yield frame


def _is_cut(*frames: Frame) -> bool:
    """Whether there is a cut between the middle two of four frames."""
    small = [f.picture.reformat(*_SMALL, "gray", interpolation="AREA").to_ndarray() for f in frames]
    before, across, after = (
        float((cv2.absdiff(a, b) > _CHANGED_LEVELS).mean()) for a, b in pairwise(small)
    )
    return across > _TIMES_AS_MUCH * max(before, after) + _AND_SHARE
