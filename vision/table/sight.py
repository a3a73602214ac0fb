"""Keeps the mat in sight, and says why a frame cannot be judged."""

import math
from collections.abc import Iterator
from typing import Literal, TypeAlias

import cv2
import numpy as np

from models import Array, Image, TileReader
from vision.perceive.background import Background
from vision.table.cells import CELL_MM, CELLS, ORIGIN
from vision.table.corner_check import fits_the_mat
from vision.table.frozen_picture import Pulse
from vision.table.landmarks import Landmarks
from vision.table.mat import find_mat, in_seat_order
from vision.table.plan import LEAST_TILE_PX, TILE_WIDTH, Frame, Mat, too_small
from vision.table.survey import Survey

BlindCause: TypeAlias = Literal[
    "no-table", "corners", "too-small", "mirrored", "dark", "covered", "frozen", "moved"
]

_DARK = 10
_LEAST_BARE_SHARE = 0.35
_LEAST_SHOWN = 0.9  # Of as much of the mat as was in the picture at first.
_STILL_MM, _KNOCK_MM = 0.6, 3.0
# The shares of landmarks that must agree to keep a view, to accept a new one, and to skip renewing
# the landmarks.
_HOLDS, _CONVINCES, _FRESH = 0.08, 0.15, 0.8
_RENEW_EVERY_S = 2.0
_VIEW_HOLDS_S = 1.0  # After a longer gap, the view has to be proved again.
_SEARCH_PAUSES_S = (0.15, 4.0)
_LOST_AFTER_S = 2.0
_SAME_FIND_MM, _STAYS_S = 6.0, 1.5
_COVERED_AFTER_S = 4.0  # Someone can lean over the table for a moment.


class Sight:
    def __init__(self, reader: TileReader, corners: Array | None) -> None:
        self._reader = reader
        self.blind: BlindCause | None = "no-table"
        self.problem = "no table found: the whole mat must be in the picture, or give its corners"
        self._pulse = Pulse()
        self.table: Table | None = None  # A new Table has a new plan, so nothing carries over.
        self.knocks = 0
        # Set when a frame shows that those after this time were bad.
        self.good_until: float | None = None
        self._given = None if corners is None else Mat(in_seat_order(corners))
        # The mat that searches have been finding, and since when.
        self._doubted: tuple[float, Mat] | None = None
        self._seen_at = self._next_search = -math.inf
        self._search_pause = _SEARCH_PAUSES_S[0]

    @property
    def mirrored(self) -> bool:
        return self.table is not None and bool(self.table.survey.mirrored)

    def see(self, frame: Frame) -> None:
        self.good_until = None
        self.blind = self._follow(frame, self.table) if self.table else self._search(frame)
        if self.blind in (None, "frozen", "mirrored"):
            self._seen_at, self._search_pause = frame.t, _SEARCH_PAUSES_S[0]

    def _follow(self, frame: Frame, table: "Table") -> BlindCause | None:
        if frame.size != table.size:
            return self._search(frame)
        picture = _cells(frame, table.mat)
        if _is_dark(picture):
            return "dark"
        in_step = self.blind in (None, "mirrored") and frame.t < self._seen_at + _VIEW_HOLDS_S
        fit = table.landmarks.follow(picture) if in_step else table.landmarks.fit(picture)
        # Arms and sweeps hide a few landmarks at a time, whereas a knock loses them all at once.
        if fit.support < (max(_HOLDS, table.support / 2) if in_step else _CONVINCES):
            return self._search(frame)
        table.support = fit.support
        if fit.shift > _STILL_MM:
            if (mat := table.align(frame, fit.applied_to(table.mat))) is None:
                return self._search(frame)
            if cause := self._move_to(frame, table, mat):
                return cause
            picture = _cells(frame, mat)
        if frame.t > self._seen_at + _LOST_AFTER_S and not self._pulse.stopped:
            self._pulse = Pulse()
        reach = max((arm.depth for arm in table.background.arms), default=0)
        self._pulse.update(frame.t, picture, frame.keyed_at, reach)
        self.good_until = self._pulse.alive_at if self._pulse.stopped else self._pulse.leapt_from
        if self._pulse.stopped:
            return "frozen"
        learnt = table.background.update(frame.t, picture)
        since = table.background.obscured_since
        if not learnt or (since is not None and frame.t > since + _COVERED_AFTER_S):
            lost = frame.t > self._seen_at + _LOST_AFTER_S
            if not (lost and self._may_search(frame.t) and table.relearn(frame.t, picture)):
                self.good_until = since if learnt else None
                return "covered"
        if fit.support < _FRESH and frame.t > table.renewed_at + _RENEW_EVERY_S:
            table.landmarks.renew(table.background.scenery)
            table.renewed_at = frame.t
        return self._survey(frame, table)

    def _survey(self, frame: Frame, table: "Table") -> BlindCause | None:
        table.survey.update(frame, table.mat, table.background.still_since)
        if not table.survey.mirrored:
            return None
        self.problem = "the picture is mirrored; switch off Mirror or Flip in the camera's settings"
        self.good_until = table.began_at
        return "mirrored"

    def _move_to(self, frame: Frame, table: "Table", mat: Mat) -> BlindCause | None:
        """Adopt the mat's new position.

        After a knock, stay blind until the next frame confirms it.
        """
        if self._too_small(mat):
            return "too-small"
        if _share_shown(frame, mat) < _LEAST_SHOWN * table.shown:
            return "moved"
        shift = _shift(table.mat, mat)
        table.mat, table.size = mat, frame.size
        self.knocks += shift > _KNOCK_MM
        return "moved" if shift > _KNOCK_MM else None

    def _may_search(self, t: float) -> bool:
        """Searching is slow, so the longer it has failed the less often it is tried."""
        if t < self._next_search:
            return False
        self._next_search = t + self._search_pause
        self._search_pause = min(self._search_pause * 1.5, _SEARCH_PAUSES_S[1])
        return True

    def _search(self, frame: Frame) -> BlindCause | None:
        table = self.table
        if not self._may_search(frame.t):
            return self.blind or "moved"
        whole = _whole(frame)
        if _is_dark(whole) and not self._given:
            return "dark"
        if table is None:
            mat = self._given or find_mat(frame.image())
            if mat and (self._given or self._believes(frame, mat)):
                return self._begin(frame, mat)
            return "no-table"
        for guess in _guesses(table, frame):
            if mat := table.align(frame, table.landmarks.search(frame, guess)):
                return self._move_to(frame, table, mat) or "moved"
        if frame.t > self._seen_at + _LOST_AFTER_S and (found := find_mat(frame.image())):
            if mat := table.align(frame, table.landmarks.search(frame, found)):
                return self._move_to(frame, table, mat) or "moved"
            if self._believes(frame, found) and not self._begin(frame, found):
                return None
            if self._too_small(found):
                return "too-small"
        return "moved" if frame.size != table.size or table.is_elsewhere(frame) else "covered"

    def _believes(self, frame: Frame, mat: Mat) -> bool:
        """Whether a mat that was just found is the real one, and not an outline that arms made.

        A bent or faint edge may fail to fit, so one that stays as the arms move is believed too.
        """
        if _share_shown(frame, mat) < _LEAST_SHOWN:
            return False
        if self._doubted is None or _shift(self._doubted[1], mat) > _SAME_FIND_MM:
            self._doubted = frame.t, mat
        return frame.t >= self._doubted[0] + _STAYS_S or fits_the_mat(frame, mat)

    def _begin(self, frame: Frame, mat: Mat) -> BlindCause | None:
        if self._too_small(mat):
            return "too-small"
        if self._given:
            self.problem = "no table found inside the given corners"
        picture = _cells(frame, mat)
        if _is_dark(picture):
            return "dark"
        table = Table(frame, mat, picture, Survey(self._reader))
        if not (table.landmarks.enough and _shows_a_mat(table.background, frame.t, picture)):
            return "no-table"
        if mat is self._given and not fits_the_mat(frame, mat):
            self.problem = "the given corners do not fit the mat; give its own four, or none"
            return "corners"
        self.table, self._pulse = table, Pulse()
        self._pulse.update(frame.t, picture, frame.keyed_at)
        return self._survey(frame, table)

    def _too_small(self, mat: Mat) -> bool:
        if (width := mat.px_per_mm * TILE_WIDTH) < LEAST_TILE_PX:
            self.problem = too_small(width)
        return width < LEAST_TILE_PX


class Table:
    """One plan of the table, and where it lies in the picture for now."""

    def __init__(self, frame: Frame, mat: Mat, picture: Image, survey: Survey) -> None:
        self.survey, self.began_at = survey, frame.t
        self.mat, self.size, self.shown = mat, frame.size, _share_shown(frame, mat)
        self.background = Background(frame.t, picture)
        self.landmarks = Landmarks(self.background.scenery)
        self.support, self.renewed_at = 0.0, frame.t

    @property
    def scale(self) -> float:
        """A tile's size in the plan, over TILE_WIDTH and TILE_LENGTH."""
        return self.survey.scale

    def align(self, frame: Frame, mat: Mat) -> Mat | None:
        """Refine a rough position of the mat, or return None if the landmarks do not fit it."""
        for _ in range(8):
            fit = self.landmarks.fit(_cells(frame, mat))
            mat = fit.applied_to(mat)
            if fit.shift < _STILL_MM / 4:
                break
        return mat if fit.support >= _CONVINCES and fit.shift < _STILL_MM else None

    def relearn(self, t: float, picture: Image) -> bool:
        """Learn the background afresh from this picture, as after a change of light."""
        background = Background(t, picture)
        if not _shows_a_mat(background, t, picture):
            return False
        background.bare_at = np.maximum(background.bare_at, self.background.bare_at)
        self.background = background
        return True

    def forget(self, frame: Frame) -> None:
        """Reset the background, treating whatever lies there now as having always been there."""
        picture = _cells(frame, self.mat)
        self.background = Background(frame.t, picture)
        self.background.update(frame.t, picture)

    def is_elsewhere(self, frame: Frame) -> bool:
        """Whether the camera sees another scene with edges of its own, and not just a cover."""
        seen = Landmarks(_cells(frame, self.mat))
        return seen.enough and seen.share_in_place(self.background.scenery) < 0.25


def _shows_a_mat(background: Background, t: float, picture: Image) -> bool:
    bare = background.bare_share >= _LEAST_BARE_SHARE and background.obscured_since is None
    return bare and background.update(t, picture)


def _shift(old: Mat, new: Mat) -> float:
    """How far the corners have moved on average, in millimetres."""
    return float(np.hypot(*(new.corners - old.corners).T).mean() / new.px_per_mm)


def _guesses(table: Table, frame: Frame) -> Iterator[Mat]:
    """Where the mat was. A picture of another shape is squeezed, or cut at its sides."""
    old, new = np.array(table.size), np.array(frame.size)
    yield Mat(table.mat.corners * new / old)
    if new[0] * old[1] != new[1] * old[0]:
        yield Mat((table.mat.corners - old / 2) * new[1] / old[1] + new / 2)


def _cells(frame: Frame, mat: Mat) -> Image:
    return mat.plan(frame, ORIGIN, (CELLS, CELLS), CELL_MM)


def _whole(frame: Frame) -> Image:
    width, height = frame.size
    shrink = 8 if min(width, height) >= 8 else 1
    return frame.part((0, 0, width - width % shrink, height - height % shrink), shrink)


def _is_dark(picture: Image) -> bool:
    return bool(max(cv2.mean(picture)) < _DARK)


def _share_shown(frame: Frame, mat: Mat) -> float:
    width, height = frame.size
    picture = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    corners = mat.corners.astype(np.float32)
    return cv2.intersectConvexConvex(corners, picture)[0] / cv2.contourArea(corners)
