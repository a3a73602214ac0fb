"""Decides where and when to run the detector (a "look"), which costs more than decoding a frame."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from models import Image
from vision.perceive.background import DIFFERENT_COLOUR, Background, apart
from vision.perceive.patches import RIVERS
from vision.perceive.tracks import Track
from vision.table.cells import CELLS, DEPTH, cells_around

Area = tuple[slice, slice]

PART_OF_A_TILE = 20  # A change of fewer cells than this is too small to be part of a tile.
# A look stays this clear of any arm, so that a whole tile shows.
_CLEARANCE = np.ones((9, 9), np.uint8)
_THIRD_OF_A_TILE, _HALF_A_TILE = np.ones((3, 3), np.uint8), np.ones((4, 4), np.uint8)
_WAIT_FOR_UNCOVERING_S = 0.35  # A partly covered change waits this long to be uncovered.
_PIECES_S = 0.3  # A change often comes to rest in pieces this far apart.
_LOST_MAT_EVERY_S = 0.4
_ON_MAT, _CLEAR_OF_FRAME = DEPTH > 0, DEPTH > 8


class LookPlan:
    """Schedules a look at a place on request, or when it has changed since the last look."""

    def __init__(self) -> None:
        # When each cell was last looked at, or found to need no look.
        self.looked_at = np.full((CELLS, CELLS), -np.inf)
        self.before_change = np.full((CELLS, CELLS), -np.inf)  # The last look before it changed.
        self._due = np.full((CELLS, CELLS), np.inf)
        self._first_due = np.inf
        self._asked = np.zeros((CELLS, CELLS), bool)  # Due even if nothing seems to have changed.
        self._shown_at = np.full((CELLS, CELLS), -np.inf)  # In or beside a look, and uncovered.
        self._seen = np.zeros((3, CELLS, CELLS), np.uint8)  # The picture at those times.
        self._seen_bare = np.zeros((CELLS, CELLS), bool)
        self._checked_at = -np.inf

    def ask(self, t: float, cells: Image | Area = _ON_MAT) -> None:
        """Have these cells looked at from `t` on."""
        self._asked[cells] = True
        self._make_due(t, cells)

    def is_waiting(self, cells: Area) -> bool:
        return bool(self._asked[cells].any())

    def note_changes(self, t: float, background: Background) -> None:
        if background.changed.any():
            changed = background.changed & _ON_MAT
            just_seen = self._shown_at > t - _PIECES_S
            self._make_due(t, changed > just_seen)
            self._make_due(t + _PIECES_S, changed & just_seen)
            np.copyto(self.before_change, self.looked_at, where=background.changed)
        if t >= self._checked_at + _LOST_MAT_EVERY_S:
            self._checked_at = t
            self._note_lost_mat(t, background)

    def take_due(
        self, t: float, background: Background, tracks: Sequence[Track]
    ) -> Iterator[Image]:
        """The cells of each look to take now."""
        if t < self._first_due:
            return
        due = self._due <= t
        clear = ~_widened(background.cover)
        if not (due & clear).any():
            return
        for area, around in _groups(cv2.dilate(due.view(np.uint8), _CLEARANCE)):
            waiting = due[area] & around
            ready, hidden = waiting & clear[area], waiting > clear[area]
            if not ready.any() or (
                hidden.any() and t - self._due[area][waiting].min() <= _WAIT_FOR_UNCOVERING_S
            ):
                continue
            cells = np.zeros_like(due)
            cells[area] = ready & (self._asked[area] | self._near_news(area, background))
            self._due[area][ready], self._due[area][hidden] = np.inf, t
            self._asked[area][ready] = False
            if cells[area].any() and _could_show_anything(cells, background, tracks):
                yield cells
                shown = _widened(cells[area]) & clear[area]
                self._shown_at[area][shown] = t
                np.copyto(self._seen[:, *area], background.picture[:, *area], where=shown)
                np.copyto(self._seen_bare[area], background.bare[area], where=shown)
            self.looked_at[area][ready] = t
        self._first_due = float(self._due.min())

    def _make_due(self, t: float, cells: Image | Area) -> None:
        self._first_due = min(self._first_due, t)
        self._due[cells] = np.minimum(self._due[cells], t)

    def _near_news(self, area: Area, background: Background) -> Image:
        """The cells near anything that may be a tile that has come or gone since the last look.

        Most changes are only slivers, left by a shadow or by fingers that have shifted.
        """
        picture = np.ascontiguousarray(background.picture[:, *area])
        news = apart(picture, np.ascontiguousarray(self._seen[:, *area]), DIFFERENT_COLOUR)
        news |= background.bare[area] != self._seen_bare[area]
        news &= ~background.cover[area]
        return _widened(cv2.erode(news.view(np.uint8), _THIRD_OF_A_TILE))

    def _note_lost_mat(self, t: float, background: Background) -> None:
        """A face can average out to a grey mat so nearly that only scraps of it are a change."""
        lost = background.mat_lost(t)
        if np.count_nonzero(lost) < PART_OF_A_TILE:
            return
        lost &= (self.looked_at < background.uncovered_at) & np.isinf(self._due)
        for area, cells in _groups(lost.view(np.uint8)):
            if np.count_nonzero(cells) >= PART_OF_A_TILE:
                self._first_due = min(self._first_due, t)
                self._due[area][cells] = t


def _groups(mask: Image) -> Iterator[tuple[Area, Image]]:
    """Each group of touching cells: the area around it, and its cells there."""
    for outline in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(outline)
        area = np.s_[y : y + height, x : x + width]
        inside: Image = np.zeros((height, width), np.uint8)
        cv2.drawContours(inside, [outline], 0, [1], cv2.FILLED, offset=(-x, -y))
        yield area, (inside & mask[area]).view(bool)


def _widened(cells: Image) -> Image:
    return cv2.dilate(cells.view(np.uint8), _CLEARANCE).view(bool)


def _could_show_anything(cells: Image, background: Background, tracks: Sequence[Track]) -> bool:
    """Outside the rivers, many changes are only a hand leaving the mat bare."""
    if (cells & RIVERS).any():
        return True
    near = _widened(cells)
    things = (near & _CLEAR_OF_FRAME) > background.bare
    if cv2.erode(things.view(np.uint8), _HALF_A_TILE).any():
        return True
    return any(near[cells_around(track.place, 6)].any() for track in tracks)
