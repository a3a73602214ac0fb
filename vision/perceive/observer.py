"""Runs all the detectors and trackers on each frame, and collects their reports for each hand."""

from collections import deque
from dataclasses import replace
from itertools import count

import numpy as np

from models import TileReader
from vision import observations
from vision.observations import MAX_REPORTS, MAX_TRACKS, HandLog, moment
from vision.perceive.background import Background
from vision.perceive.console import Console
from vision.perceive.fingertips import Arms
from vision.perceive.hand_boundaries import HandEnding, hand_begins, in_rivers
from vision.perceive.standing_tiles import Standing
from vision.perceive.sticks import Sticks
from vision.perceive.touches import Touch, Touches
from vision.perceive.tracker import Tracker
from vision.perceive.tracks import Track
from vision.perceive.wall_ends import Walls
from vision.perceive.wall_reaches import Reaches
from vision.table.cells import DEPTH, cells_around, places_of
from vision.table.plan import MAT_HALF, RIVER_REACH, Frame, Mat, as_seen_by

_MOST_SIGHTINGS = 3000  # Many times what the longest hand gives.
_BOUNDARY_EVERY_S = 0.5
_IDLE_MEMORY_S = 90.0  # How long reports are kept while nothing has been discarded.


class Observer:
    """Observes one table. What lies on it at the start is treated as a hand in progress."""

    def __init__(self, reader: TileReader, start: float, earlier: HandLog | None = None) -> None:
        """`earlier` is what another observer saw of this hand, to go on from."""
        self._ids = count(max(earlier.ids, default=0) + 1 if earlier else 1)
        self._touches = Touches(self._ids)
        self._touched_at: deque[Touch] = deque(maxlen=MAX_REPORTS)
        self.tracker = Tracker(reader, self._touches, self._ids)
        self._walls = Walls(self._touches, self._ids)
        self._reaches = Reaches(self._ids)
        self._console = Console(self._ids)
        self._standing, self._sticks = Standing(self._ids), Sticks(self._touches, self._ids)
        self.arms = Arms()
        self.saw_tiles = False
        self._ending: HandEnding | None = HandEnding()  # None between hands.
        self._jolts: deque[float] = deque(maxlen=MAX_REPORTS)
        self._seated: tuple[int, ...] = ()
        self.since = start  # No hand still to be reported began before this.
        self._t = self._bounded_at = start
        if earlier:
            self._take_in(earlier)

    def _take_in(self, earlier: HandLog) -> None:
        self.since, self._t, self._seated = earlier.start, earlier.now, earlier.seated
        self.tracker.scale = earlier.scale
        self.tracker.go_on_from([Track(track) for track in earlier.tracks], earlier.now)
        self._touched_at += [
            Touch(x.seat, np.array(x.place), x.start, x.end, x.id) for x in earlier.touches
        ]
        self._walls.visits += earlier.visits
        self._reaches.made += earlier.reaches
        self._standing.counts += earlier.counts
        self._sticks.laid += earlier.sticks
        self._console.rises += earlier.rises
        self._jolts += earlier.jolts
        if self._ending:
            self._ending.update(earlier.now, earlier.tracks, ())

    @property
    def overgrown(self) -> bool:
        """Whether there are far more reports than a hand gives, as when tiles are cleaned."""
        at_walls = len(self._walls.visits) + len(self._reaches.made)
        return len(self.tracker.tracks) + at_walls > _MOST_SIGHTINGS

    @property
    def tracks(self) -> tuple[observations.Track, ...]:
        return tuple(track.report for track in self.tracker.tracks[:MAX_TRACKS])

    def see(self, frame: Frame, mat: Mat, background: Background, scale: float) -> HandLog | None:
        """Return the hand that this frame shows to be over, if any."""
        self._t, self.tracker.scale = frame.t, scale
        self.arms.update(frame.t, background)
        for touch in self._touches.update(frame.t, self.arms.fingertips):
            self._touched(touch)
        self._walls.update(frame, mat, background)
        self._reaches.update(frame.t, background)
        self._console.update(frame, mat, background)
        if self._ending:
            self._standing.update(frame, mat, background, self.tracker.tracks)
        self._sticks.update(frame, mat, background, self.tracker.tracks)
        if self.tracker.update(frame, mat, background):
            if self._ending is None:
                self.tracker.forget_swept(background)
            self._walls.watch_ends(self.tracker.lying, frame, mat, background, scale)
            self.saw_tiles |= len(self.tracker.lying) >= 3
            if self._ending is None or self._ending.most_discards <= 1 or not self._seated:
                self._seated = _seated(background)
        if frame.t < self._bounded_at + _BOUNDARY_EVERY_S:
            return None
        self._bounded_at = frame.t
        return self._follow_hands()

    def lose_sight(self, now: float) -> None:
        """Reset after a knock or a blind spell, when a changed wall end no longer proves a draw."""
        self._walls.lose_sight()
        self._reaches.lose_sight()
        self._jolts.append(moment(now))
        self._sticks.lose_sight()
        self.tracker.plan.ask(now)

    def share_of_rivers(self, frame: Frame, mat: Mat, background: Background) -> float | None:
        """The share of the discards that still lie as they did; None if there were none."""
        river = in_rivers(self.tracks) if self._ending else []
        clear = [
            track
            for track in river
            if not background.cover[cells_around(np.array(track.looks[-1].place), 10)].any()
        ]
        wanted = clear or river
        return self.tracker.count_found(frame, mat, wanted) / len(wanted) if wanted else None

    def log(self) -> HandLog | None:
        """All that has been seen of the hand under way; None between hands."""
        if self._ending is None:
            return None
        return HandLog(
            start=moment(self.since),
            now=moment(self._t),
            seated=self._seated,
            scale=round(float(self.tracker.scale), 3),
            tracks=self.tracks,
            touches=tuple(touch.report for touch in self._touched_at),
            visits=tuple(self._walls.visits),
            reaches=tuple(self._reaches.made),
            counts=tuple(self._standing.counts),
            sticks=tuple(self._sticks.laid),
            rises=tuple(self._console.rises),
            jolts=tuple(self._jolts),
        )

    def _touched(self, touch: Touch) -> None:
        self._touched_at.append(touch)
        self._console.touched(touch)
        self._reaches.touched(touch)
        if np.abs(touch.place).max() < RIVER_REACH:
            # Swapping or nudging a tile can be too slight a change for the small picture.
            self.tracker.plan.ask(touch.start, cells_around(touch.place, 20))

    def _follow_hands(self) -> HandLog | None:
        now, tracks = moment(self._t), self.tracks
        if self._ending is None:
            if (begins := hand_begins(tracks, self.since, now)) is not None:
                self._ending = HandEnding()
                self._forget(begins)
        elif (ending := self._ending.update(now, tracks, self._console.rises)) and (
            hand := self.log()
        ):
            self._ending, self.since = None, ending.t
            self._forget(ending.t)
            return replace(hand.as_of(ending.t), swept=ending.swept)
        if self._ending is None or not self._ending.most_discards:
            self._forget(now - _IDLE_MEMORY_S)
        return None

    def _forget(self, before: float) -> None:
        """Drop the reports of what was over by then, and of tiles that the last hand left."""
        self.tracker.tracks = [
            k
            for k in self.tracker.tracks
            if not k.departure or k.report.first_seen > max(before, self.since)
        ]
        touches = [touch for touch in self._touched_at if touch.end > before]
        self._touched_at = deque(touches, maxlen=MAX_REPORTS)
        self._walls.visits = [x for x in self._walls.visits if x.noticed > before]
        self._reaches.forget(before)
        self._standing.forget(before)
        self._sticks.laid = [x for x in self._sticks.laid if x.noticed > before]
        self._console.rises = [x for x in self._console.rises if x.when.t > before]
        self._jolts = deque((t for t in self._jolts if t > before), maxlen=MAX_REPORTS)


def _seated(background: Background) -> tuple[int, ...]:
    """The sides with a hand's worth of something along their edge."""
    places = places_of(~background.bare & (DEPTH > 4))
    seated = []
    for seat in range(4):
        right, near = as_seen_by(seat, places).T
        along_edge = (np.abs(right) < 150) & (near > MAT_HALF - 75)
        if len(np.unique(right[along_edge])) > 40 and along_edge.sum() > 150:
            seated.append(seat)
    return tuple(seated)
