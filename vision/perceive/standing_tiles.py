"""Counts each player's standing tiles whenever a hand has left them."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from vision.observations import Count, moment
from vision.perceive.background import Background
from vision.perceive.tile_tops import MIDDLE_MM, NEAR_MM, REACH_MM, RIM_MM, count_tops
from vision.perceive.tracks import Track
from vision.table.plan import Frame, Mat, as_seen_by
from vision.table.strips import Strip

_COUNT_EVERY_S = 2.0  # A go-round takes at least twice this.
_MOST_COUNTS = 3000  # Those of a quarter of an hour at least.
STRIPS = [Strip(seat, REACH_MM, NEAR_MM) for seat in range(4)]
_MIDDLES = [Strip(seat, MIDDLE_MM, (NEAR_MM[0], RIM_MM - 15)) for seat in range(4)]


class Standing:
    def __init__(self, ids: Iterator[int]) -> None:
        self._ids = ids
        self.counts: deque[Count] = deque(maxlen=_MOST_COUNTS)
        self._tried_at = -np.inf
        self._counted_at = [-np.inf] * 4
        self._next = 0

    def forget(self, before: float) -> None:
        while self.counts and self.counts[0].t <= before:
            self._counted_at[self.counts.popleft().seat] = -np.inf

    def update(self, frame: Frame, mat: Mat, background: Background, tracks: list[Track]) -> None:
        """Count one side's tiles. Sides take turns, and an undisturbed one is skipped."""
        seat, t = self._next, frame.t
        if t < self._tried_at + _COUNT_EVERY_S / 4 - 0.02:
            return
        self._next, self._tried_at = (seat + 1) % 4, t
        strip, middle = STRIPS[seat], _MIDDLES[seat].cells
        undisturbed = background.uncovered_at[strip.cells].max() < self._counted_at[seat]
        if undisturbed or background.cover[middle].mean() > 0.02:
            return
        lying = [
            k.place for k in tracks if not k.departure and len(k.report.looks) > 1 and not k.is_back
        ]
        tiles = count_tops(
            strip.picture(frame, mat),
            strip.turned(background.bare[strip.cells]),
            as_seen_by(seat, np.array(lying).reshape(-1, 2)),
        )
        if tiles:
            self.counts.append(Count(next(self._ids), seat, moment(t), tiles))
            self._counted_at[seat] = t
