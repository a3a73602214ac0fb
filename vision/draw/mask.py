"""The table as staff may see it while a hand is being played.

No pixel of a frame is shown as it comes. The picture is made of the table as it last lay with no
arm near, and of flat silhouettes for arms and whatever they hold. Nothing depends on finding a
tile, so a tile that the networks miss is still hidden.
"""

import math
from functools import cache, lru_cache

import cv2
import numpy as np

from models import Image
from vision.table.mat_colour import Felt, compare
from vision.table.plan import RIVER_REACH

SHOWN_REACH = 280  # Standing hands, drawn tiles and melds are further out than this.
_CELL_MM = 2
_CELLS = 2 * SHOWN_REACH // _CELL_MM
_REACH = np.maximum.outer(*[np.abs((np.arange(_CELLS) + 0.5) * _CELL_MM - SHOWN_REACH)] * 2)
_BORDER, _OUTSIDE_RIVERS = _REACH > SHOWN_REACH - 2 * _CELL_MM, _REACH > RIVER_REACH
_OFF_CONSOLE = _REACH > 85
_BLANK, _ARM, _TILE, _OUTLINE = (34, 38, 30), (140, 170, 215), (228, 236, 238), (40, 45, 60)
_SHADE, _SAME_LIGHT = 0.6, 0.12
_WARMER = 0.035
_MOVED = 24  # Grey levels.
_WHITE, _COLOURED, _RUDDIEST = 55, 110, 150  # Saturations: of a tile, of a back, and of skin.
_RELEARN_EVERY_S = 4.0
_LIFELESS_S = 5.0  # No hand stays quite still for so long.
# Sizes in millimetres.
_THINNEST = 8  # Of a finger or a tile. Lines on the mat are thinner.
_HELD = 40  # How far from the fingers a tile in them can reach.
_PALM = 38  # Wider than a wall, or any blank part of a river.
_HALF_A_FACE = 10
_LARGER_THAN_INK, _INK_MARGIN = 18, 5
_LARGEST_FACE = 28 * 37


def blank_view(side: int) -> Image:
    return _flat(_BLANK, side).copy()


class Mask:
    """Give it one table's plans in order. It takes a moment with no arm on them to show rivers."""

    def __init__(self, half_mm: float) -> None:
        self._half_mm = half_mm
        self._t = self._learnt_at = -math.inf
        self._felt: Felt | None = None
        self._felt_colour = np.zeros(3)
        self._previous: Image | None = None
        # The table with no arm near: in cells, where that is known, and as it is shown.
        self._scenery = np.zeros((3, _CELLS, _CELLS), np.float32)
        self._known = np.zeros((_CELLS, _CELLS), bool)
        self._was_bare = np.zeros((_CELLS, _CELLS), bool)
        self._moved_at = np.zeros((_CELLS, _CELLS))
        self._shown: Image | None = None

    def conceal(self, t: float, plan: Image) -> Image:
        """`plan` is square, and reaches `half_mm` from the middle of the mat."""
        self._t = t
        margin = round(len(plan) * (1 - SHOWN_REACH / self._half_mm) / 2)
        inner = np.s_[margin : len(plan) - margin, margin : len(plan) - margin]
        view = blank_view(len(plan))
        view[inner] = self._draw(plan[inner])
        return view

    def _draw(self, picture: Image) -> Image:
        cells = cv2.GaussianBlur(cv2.resize(picture, (_CELLS, _CELLS)), (3, 3), 0)
        planes = np.array(cv2.split(cells), np.float32)
        _, saturation, value = cv2.split(cv2.cvtColor(cells, cv2.COLOR_BGR2HSV))
        bare = self._bare(planes)
        white = ~bare & (saturation < _WHITE) & (value > 1.1 * self._felt_colour.max())
        # Ink can have the mat's colour, and would show as holes in a silhouette.
        bare = _large_parts(_opened(bare > _grown(white, _INK_MARGIN), 4))
        brightness, same_colour = compare(planes, self._scenery)
        same = self._known & same_colour & (brightness > 0.6) & (brightness < 1.2)
        new = _opened(~bare & ~(same > self._was_bare), _THINNEST)
        moving = _grown(self._moving(cells), _HALF_A_FACE)
        # Skin over a warm white can pass for a shadow, so any change at all joins an arm's parts.
        altered = ~same_colour | (np.abs(brightness - 1) > _SAME_LIGHT)
        changed = new | _opened(self._known & altered & ~(bare & self._was_bare), 4)
        palms = self._palms(changed, moving, saturation, value)
        arms = _arms(changed, (new & _BORDER) | (changed & palms))
        settled = ~(moving | _grown(arms, _HELD))

        if self._shown is None or self._shown.shape != picture.shape:
            self._shown = np.full_like(picture, self._felt_colour)
        harmless = self._without_outer_faces(picture, bare, saturation, value)
        cv2.copyTo(harmless, _pixels(settled, picture), self._shown)
        for seen, known in zip(planes, self._scenery, strict=True):
            cv2.copyTo(seen, settled.view(np.uint8), known)
        np.copyto(self._was_bare, bare, where=settled)
        self._known |= settled

        view = self._shown.copy()
        _paint(view, bare > (settled | self._was_bare), self._felt_colour)  # It has been taken.
        # A tile that is held over a river is white on white, and so has changed only in parts.
        flat = ~_large_parts(~(new | (_closed(new, _LARGER_THAN_INK) > bare))) > settled
        _paint(view, flat, _ARM, outlined=True)
        tiles = _opened(_closed(white & flat, _LARGER_THAN_INK), _HALF_A_FACE)
        _paint(view, flat & _grown(tiles, _INK_MARGIN), _TILE)
        return view

    def _bare(self, planes: Image) -> Image:
        if self._felt is None or self._t > self._learnt_at + _RELEARN_EVERY_S:
            self._learnt_at = self._t
            self._felt = Felt(planes, _OFF_CONSOLE)
            self._felt_colour = np.median(planes[:, _OFF_CONSOLE], axis=1)
        # Dull skin can pass for a shadow on a grey mat, but it is warmer.
        warm = _warmth(planes) > max(float(_warmth(self._felt_colour)) + _WARMER, 0)
        bare: Image = self._felt.shows_in(planes) & ~warm
        return bare

    def _moving(self, cells: Image) -> Image:
        earlier, self._previous = self._previous, cells
        if earlier is None:
            return np.ones_like(self._known)
        blue, green, red = cv2.split(cv2.absdiff(cells, earlier))
        return _opened(cv2.max(cv2.max(blue, green), red) > _MOVED, 4)

    def _palms(self, changed: Image, moving: Image, saturation: Image, value: Image) -> Image:
        """Changes as thick as a hand, whose sleeve may have the mat's colour.

        Where the table is not yet known a river is as thick, so there it must be smooth too.
        """
        np.putmask(self._moved_at, moving, self._t)
        smooth = cv2.morphologyEx(value, cv2.MORPH_GRADIENT, _square(6)) < _MOVED
        skin = smooth & (saturation < _RUDDIEST) & (value > 70) & _OFF_CONSOLE
        thick = _opened(_closed(changed & self._known, _THINNEST) | (changed & skin), _PALM)
        palms: Image = thick & (self._moved_at > self._t - _LIFELESS_S)
        return palms

    def _without_outer_faces(
        self, picture: Image, bare: Image, saturation: Image, value: Image
    ) -> Image:
        """Beyond the rivers a face may have fallen or been pushed in. Mat and backs stay sharp."""
        hidden = _opened(bare | (saturation > _COLOURED), _LARGER_THAN_INK) < _OUTSIDE_RIVERS
        harmless = picture.copy()
        things = _opened(hidden > bare, 4)
        light = _grown(things & (value > self._felt_colour.max()), _LARGER_THAN_INK)
        _paint(harmless, hidden, self._felt_colour)
        _paint(harmless, things, self._felt_colour * _SHADE)
        _paint(harmless, things & light, _TILE)
        return harmless


def _warmth(colours: Image) -> Image:
    blue, green, red = colours
    warmth: Image = (red - blue) / (blue + green + red + 30)
    return warmth


def _arms(changed: Image, surely: Image) -> Image:
    """The changes that are joined to what is `surely` an arm."""
    count, labels = _labelled(_grown(changed, _INK_MARGIN))
    is_arm = np.bincount(labels[surely], minlength=count) > 0
    arms: Image = is_arm.take(np.asarray(labels, np.intp)) & changed
    return arms


def _labelled(mask: Image) -> tuple[int, Image]:
    return cv2.connectedComponents(mask.view(np.uint8), connectivity=4)


def _large_parts(mask: Image) -> Image:
    """Those that could not lie within one face."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8), connectivity=4)
    is_large = stats[:, cv2.CC_STAT_AREA] * _CELL_MM**2 > _LARGEST_FACE
    large: Image = mask & is_large.take(np.asarray(labels, np.intp))
    return large


@cache
def _square(side_mm: float) -> Image:
    return np.ones((int(side_mm / _CELL_MM) // 2 * 2 + 1,) * 2, np.uint8)


def _grown(mask: Image, by_mm: float) -> Image:
    return cv2.dilate(mask.view(np.uint8), _square(2 * by_mm)).view(bool)


def _opened(mask: Image, side_mm: float) -> Image:
    return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, _square(side_mm)).view(bool)


def _closed(mask: Image, side_mm: float) -> Image:
    return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, _square(side_mm)).view(bool)


@lru_cache(6)
def _flat(colour: tuple[int, ...], side: int) -> Image:
    return np.tile(np.array(colour * side, np.uint8), side).reshape(side, side, 3)


def _pixels(cells: Image, picture: Image) -> Image:
    """A mask in cells at a picture's size, with smooth edges."""
    soft = cv2.blur(cells.view(np.uint8) * np.uint8(255), (3, 3))
    return cv2.threshold(cv2.resize(soft, picture.shape[1::-1]), 127, 1, cv2.THRESH_BINARY)[1]


def _paint(
    picture: Image, cells: Image, colour: Image | tuple[int, ...], outlined: bool = False
) -> None:
    if not cells.any():
        return
    mask = _pixels(cells, picture)
    cv2.copyTo(_flat(tuple(map(int, colour)), len(picture)), mask, picture)
    if outlined:
        outlines, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        cv2.drawContours(picture, outlines, -1, _OUTLINE, 1, cv2.LINE_AA)
