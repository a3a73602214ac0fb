"""A table laid by hand as sightings, with no pixels."""

import numpy as np

from models import CLASSES
from referee import When, judge, load_rule_book, parse_tiles
from vision.decode.story import Sightings, tell_hand
from vision.perceive.tracks import Move, Sighting, Track
from vision.perceive.wall_ends import WallVisit
from vision.perceive.wall_reaches import Reach
from vision.table.plan import SEAT_AXES


class Table:
    def __init__(self):
        self.tracks, self.visits, self.reaches = [], [], []
        self.counts, self.sticks = [], []
        self.wall = [self.lay(None, 1, "back", 150 - 21 * i, 230) for i in range(15)]

    def lay(self, t, seat, name, right, near, sideways=False):
        """A name like "3s/2s" is read as the first, with the second a poor second."""
        best, _, second = name.partition("/")
        odds = np.eye(len(CLASSES))[[CLASSES.index(best), CLASSES.index(second or best)]]
        track = Track(None if t is None else Move(When(t, t - 0.1, t + 0.4), seat))
        sighting = Sighting(
            np.array([right, near]) @ SEAT_AXES[seat],
            SEAT_AXES[seat][0 if sideways else 1],
            0.95 * odds[0] + 0.05 * odds[1],
        )
        for look in (0.5, 0.9):
            track.add((t or 0) + look, sighting)
        self.tracks.append(track)
        return track

    def discard(self, t, seat, name="1m", column=0, row=0, sideways=False):
        return self.lay(t, seat, name, -53 + 21 * column, 82 + 28 * row, sideways)

    def show(self, t, seat, tiles, start=-130, near=300):
        names = tiles if isinstance(tiles, list) else parse_tiles(tiles)
        return [self.lay(t, seat, name, start + 21 * i, near) for i, name in enumerate(names)]

    def take(self, t, track, seat):
        track.departure, track.left_bare = Move(When(t, t - 0.2, t + 0.2), seat), True

    def visit(self, t, seat, stack=0, change=300):
        self.visits.append(
            WallVisit(self.wall[stack].place, When(t, t - 0.3, t + 0.2), change, {seat}, {seat})
        )

    def reach(self, t, seat, stack=0, again=()):
        self.reaches.append(Reach(seat, self.wall[stack].place, When(t, t - 0.2, t + 0.1), again))

    def opening(self):
        """Two turns, which show where the wall's live end is."""
        self.discard(1, 0)
        self.visit(2, 1)
        self.discard(4, 1)
        self.visit(5, 2)
        return self

    def told(self, now=300, swept=False):
        more = (self.reaches, self.counts, self.sticks)
        return tell_hand(Sightings(0, now, self.tracks, self.visits, {0, 1, 2, 3}, swept, *more))

    def judged(self, *signals, rules="yonma", **when):
        return judge([*self.told(**when), *signals], load_rule_book(rules))

    def types(self):
        return [event.type for event in self.told()[1:]]

    def findings(self, *signals, **how):
        return [(i.rule, i.seat, i.certainty) for i in self.judged(*signals, **how).incidents]
