"""The table as staff may see it while a hand is being played.

No pixel of a frame is shown directly. The picture is the table as it last lay still with no arm
near it (the scenery), with flat silhouettes on top for arms and whatever they hold. No step has to
find a tile, so a tile that the networks miss is still hidden.

All decisions are made on a grid of 2 mm cells.
"""

import math
from dataclasses import dataclass
from functools import cache, lru_cache

import cv2
import numpy as np

from models import Image
from vision.table.mat_colour import Felt, compare
from vision.table.plan import RIVER_REACH

SHOWN_REACH = 280  # Millimetres. Standing hands, drawn tiles and melds are further from the middle.
_MASK_CELL_MM = 2
MASK_CELLS = 2 * SHOWN_REACH // _MASK_CELL_MM  # Along each side.
_MASK_SHAPE = (MASK_CELLS, MASK_CELLS)
_CELL_REACH = np.maximum.outer(
    *[np.abs((np.arange(MASK_CELLS) + 0.5) * _MASK_CELL_MM - SHOWN_REACH)] * 2
)
_BORDER, _BEYOND_RIVERS = _CELL_REACH > SHOWN_REACH - 2 * _MASK_CELL_MM, _CELL_REACH > RIVER_REACH
_OFF_CONSOLE = _CELL_REACH > 85
_BLANK_COLOUR, _ARM, _TILE, _OUTLINE = (34, 38, 30), (140, 170, 215), (228, 236, 238), (40, 45, 60)
_SHADE = 0.6  # A dark object is painted in the mat's colour at this brightness.
_SAME_LIGHT = 0.12  # A cell whose brightness changes by less than this share is unchanged.
_WARMER = 0.035  # How much redder than the mat a cell must be to count as skin.
_MOVED_LEVELS = 24  # A cell that changes by more grey levels than this has moved.
# Saturations: the most that a tile's face has, the least that a back has, the most that skin has.
_FACE_SATURATION, _BACK_SATURATION, _SKIN_SATURATION = 55, 110, 150
# Learning the mat's look costs as much as masking four pictures. So it is learnt again soon only
# if the light has changed by a few grey levels.
_RELEARN_SOONEST_S, _RELEARN_LATEST_S, _RELIT_LEVELS = 4.0, 30.0, 3
_LIGHT_EVERY_S = 0.9
_LIFELESS_S = 5.0  # No living hand stays perfectly still for this long.
# Sizes in millimetres.
_THINNEST = 8  # The width of a finger or a tile's edge. Lines printed on the mat are thinner.
_HELD = 40  # How far a held tile can stick out from the fingers.
_PALM_MM = 38  # Wider than a wall, or than any blank part of a river.
_HALF_A_FACE = 10
_LARGER_THAN_INK, _INK_MARGIN = 18, 5
_LARGEST_FACE = 28 * 37


def blank_view(side: int) -> Image:
    return _flat(_BLANK_COLOUR, side).copy()


@dataclass(frozen=True)
class _Look:
    """One picture in cells, compared with the mat and the scenery."""

    cells: Image
    planes: Image  # The same, as floats with the three colours first.
    saturation: Image
    value: Image
    bare: Image  # Cells that show the mat.
    white: Image  # Cells that may be part of a face.
    new: Image  # Cells that show neither the mat nor the scenery.
    brightness: Image  # Relative to the scenery's.
    same_colour: Image


class Mask:
    """Masks one table's plans, given in order. Rivers show once they have been seen with no arm.

    A river is a silhouette until it has been seen twice running with no arm on it.
    """

    def __init__(self, half_mm: float) -> None:
        self._half_mm, self._side = half_mm, 0
        self._t = self._learnt_at = self._light_seen_at = -math.inf
        self._felt: Felt | None = None
        self._felt_colour = np.zeros(3)
        self._previous: Image | None = None
        self._scenery = np.zeros((3, *_MASK_SHAPE), np.float32)
        self._known = np.zeros(_MASK_SHAPE, bool)  # Cells whose scenery has been seen.
        self._was_bare = np.zeros(_MASK_SHAPE, bool)
        self._moved_at = np.zeros(_MASK_SHAPE)
        self._shown = np.zeros((0, 0, 3), np.uint8)  # The scenery at full size, safe to show.

    def conceal(self, t: float, plan: Image) -> Image:
        """`plan` is square, and reaches `half_mm` from the middle of the mat."""
        self._t, self._side = t, len(plan)
        picture = plan[self._inner]
        look = self._look(cv2.resize(picture, _MASK_SHAPE))
        settled = self._settled(look)
        self._update_scenery(picture, look, settled)
        return self._draw(look, settled)

    def silhouettes(self, coarse: Image) -> Image:
        """A cheaper picture for the frames between calls of `conceal`, which must come first.

        `coarse` is a plan with one pixel for each cell. The scenery is left as it was, so nothing
        of this frame is shown but flat shapes.
        """
        return self._draw(self._look(coarse), np.zeros(_MASK_SHAPE, bool))

    @property
    def _inner(self) -> tuple[slice, slice]:
        margin = round(self._side * (1 - SHOWN_REACH / self._half_mm) / 2)
        return (slice(margin, self._side - margin),) * 2

    def _look(self, coarse: Image) -> _Look:
        cells = cv2.GaussianBlur(coarse, (3, 3), 0)
        planes = np.array(cv2.split(cells), np.float32)
        _, saturation, value = cv2.split(cv2.cvtColor(cells, cv2.COLOR_BGR2HSV))
        bare = self._bare(planes)
        bright = value > int(1.1 * self._felt_colour.max())
        white = ~bare & (saturation < _FACE_SATURATION) & bright
        # Ink can have the mat's colour, and would then show as holes in a silhouette.
        bare = _large_parts(_opened(bare & ~_grown(white, _INK_MARGIN), 4))
        brightness, same_colour = compare(planes, self._scenery)
        same = self._known & same_colour & (brightness > 0.6) & (brightness < 1.2)
        new = _opened(~bare & (self._was_bare | ~same), _THINNEST)
        return _Look(cells, planes, saturation, value, bare, white, new, brightness, same_colour)

    def _settled(self, look: _Look) -> Image:
        """The cells that are still, and too far from any arm to be a tile in its fingers."""
        moving = _grown(self._moving(look.cells), _HALF_A_FACE)
        # Skin over a warm white tile can pass for a shadow, which would split an arm in two.
        # So any change at all joins the parts of an arm.
        altered = ~look.same_colour | (np.abs(look.brightness - 1) > _SAME_LIGHT)
        changed = look.new | _opened(self._known & altered & ~(look.bare & self._was_bare), 4)
        palms = self._palms(changed, moving, look)
        arms = _arms(changed, (look.new & _BORDER) | (changed & palms))
        settled: Image = ~(moving | _grown(arms, _HELD))
        return settled

    def _update_scenery(self, picture: Image, look: _Look, settled: Image) -> None:
        if self._shown.shape != picture.shape:
            self._shown = np.full_like(picture, self._felt_colour)
        harmless = self._without_outer_faces(picture, look)
        cv2.copyTo(harmless, _pixels(settled, picture), self._shown)
        for seen, known in zip(look.planes, self._scenery, strict=True):
            cv2.copyTo(seen, settled.view(np.uint8), known)
        np.copyto(self._was_bare, look.bare, where=settled)
        self._known |= settled

    def _draw(self, look: _Look, settled: Image) -> Image:
        picture = self._shown.copy()
        taken_away = look.bare & ~(settled | self._was_bare)
        _paint(picture, taken_away, self._felt_colour)
        # A tile that is held over a river is white on white, so only parts of it count as new.
        # Closing the gaps and filling small holes covers the rest of it.
        covered = look.new | (_closed(look.new, _LARGER_THAN_INK) & ~look.bare)
        flat = ~(_large_parts(~covered) | settled)
        _paint(picture, flat, _ARM, outlined=True)
        tiles = _opened(_closed(look.white & flat, _LARGER_THAN_INK), _HALF_A_FACE)
        _paint(picture, flat & _grown(tiles, _INK_MARGIN), _TILE)
        view = blank_view(self._side)
        view[self._inner] = picture
        return view

    def _bare(self, planes: Image) -> Image:
        felt = self._current_felt(planes)
        # Dull skin can pass for a shadow on a grey mat, but it is redder.
        warm = _warmth(planes) > max(float(_warmth(self._felt_colour)) + _WARMER, 0)
        bare: Image = felt.shows_in(planes) & ~warm
        return bare

    def _current_felt(self, planes: Image) -> Felt:
        age = self._t - self._learnt_at
        is_due = age > _RELEARN_SOONEST_S and self._t > self._light_seen_at + _LIGHT_EVERY_S
        if self._felt is None or is_due:
            self._light_seen_at = self._t
            light = np.median(planes[:, ::4, ::4][:, _OFF_CONSOLE[::4, ::4]], axis=1)
            relit = np.abs(light - self._felt_colour).max() > _RELIT_LEVELS
            if self._felt is None or relit or age > _RELEARN_LATEST_S:
                self._learnt_at, self._felt_colour = self._t, light
                self._felt = Felt(planes, _OFF_CONSOLE)
        return self._felt

    def _moving(self, cells: Image) -> Image:
        earlier, self._previous = self._previous, cells
        if earlier is None:
            return np.ones_like(self._known)
        blue, green, red = cv2.split(cv2.absdiff(cells, earlier))
        return _opened(cv2.max(cv2.max(blue, green), red) > _MOVED_LEVELS, 4)

    def _palms(self, changed: Image, moving: Image, look: _Look) -> Image:
        """Changes as thick as a hand. They find a hand whose sleeve has the mat's colour.

        Where the scenery is not yet known, a river is also a thick change. There a palm must be
        smooth and skin-like as well.
        """
        np.putmask(self._moved_at, moving, self._t)
        smooth = cv2.morphologyEx(look.value, cv2.MORPH_GRADIENT, _square(6)) < _MOVED_LEVELS
        skin = smooth & (look.saturation < _SKIN_SATURATION) & (look.value > 70) & _OFF_CONSOLE
        thick = _opened(_closed(changed & self._known, _THINNEST) | (changed & skin), _PALM_MM)
        palms: Image = thick & (self._moved_at > self._t - _LIFELESS_S)
        return palms

    def _without_outer_faces(self, picture: Image, look: _Look) -> Image:
        """Beyond the rivers, all but the mat and the backs of tiles is painted flat.

        A concealed tile may have fallen face up there, or been pushed in.
        """
        safe = _opened(look.bare | (look.saturation > _BACK_SATURATION), _LARGER_THAN_INK)
        hidden = _BEYOND_RIVERS & ~safe
        harmless = picture.copy()
        things = _opened(hidden & ~look.bare, 4)
        light = _grown(things & (look.value > int(self._felt_colour.max())), _LARGER_THAN_INK)
        _paint(harmless, hidden, self._felt_colour)
        _paint(harmless, things, self._felt_colour * _SHADE)
        _paint(harmless, things & light, _TILE)
        return harmless


def _warmth(colours: Image) -> Image:
    blue, green, red = colours
    warmth: Image = (red - blue) / (blue + green + red + 30)
    return warmth


def _arms(changed: Image, surely_arm: Image) -> Image:
    """The changed cells that are connected to a cell in `surely_arm`."""
    count, labels = _labelled(_grown(changed, _INK_MARGIN))
    is_arm = np.bincount(labels[surely_arm], minlength=count) > 0
    arms: Image = is_arm.take(labels) & changed
    return arms


def _labelled(mask: Image) -> tuple[int, Image]:
    count, labels = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)
    return count, labels.astype(np.intp)


def _large_parts(mask: Image) -> Image:
    """The connected parts that are too large to lie within one tile's face."""
    labels = _labelled(mask)[1]
    is_large = np.bincount(labels.ravel()) * _MASK_CELL_MM**2 > _LARGEST_FACE
    large: Image = mask & is_large.take(labels)
    return large


@cache
def _square(side_mm: float) -> Image:
    return np.ones((int(side_mm / _MASK_CELL_MM) // 2 * 2 + 1,) * 2, np.uint8)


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
    """Enlarge a mask of cells to a picture's size, with smooth edges."""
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
