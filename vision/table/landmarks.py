"""Detects camera movement by following fixed edges on the table, called landmarks.

Each is a short line of colours across an edge, so it tells how far that edge has gone sideways.
Together they give the change of view to a fraction of a millimetre.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from models import Array, Image
from vision.table.cells import CELL_MM, CELLS, DEPTH, ORIGIN
from vision.table.plan import MAT_HALF, Frame, Mat, transform

_BLOCK = 8  # Cells; each block gives its strongest edge.
_LEAST_CONTRAST = 0.07  # In log brightness a cell.
_LINE_STEPS = np.arange(-2, 3, dtype=np.float32)
_CENTRING = np.kron(np.eye(len(_LINE_STEPS)) - 1 / len(_LINE_STEPS), np.eye(3)).astype(np.float32)
_UNEXPLAINED = 0.15  # Of a landmark's contrast, for it to be the same edge.
_MOST_OFFSET_MM = 6.0
_LEAST_LANDMARKS = 40
_FIT_EVERY = 10  # Frames.
_SEARCH_CELLS = 40
_OFF_PICTURE_COLOUR = np.zeros(3)
_SEARCH_DEGREES = np.arange(-9, 9.1, 1.5)
_MAT_CORNERS = np.array([[-1, 1], [1, 1], [1, -1], [-1, -1]]) * MAT_HALF


@dataclass(frozen=True)
class Fit:
    support: float  # The share of landmarks that agree, for the least supported kind of movement.
    corners: Array  # Where the mat's corners now lie in the plan.

    @cached_property
    def shift(self) -> float:
        return float(np.hypot(*(self.corners - _MAT_CORNERS).T).mean())

    def applied_to(self, mat: Mat) -> Mat:
        return Mat(transform(mat.to_pixels, self.corners))


class Landmarks:
    """All pictures are in cells."""

    def __init__(self, picture: Image) -> None:
        self._cells = np.zeros((0, 2), np.float32)
        self._normals = np.zeros((0, 2), np.float32)
        self._colours = self._slopes = np.zeros((0, 3 * len(_LINE_STEPS)), np.float32)
        self._last: Fit | None = None
        self._follows, self._in_place = 0, 0.0
        self.renew(picture)

    @property
    def enough(self) -> bool:
        return len(self._cells) >= _LEAST_LANDMARKS

    def renew(self, scenery: Image) -> None:
        """Replace only the landmarks that have gone, so that slow drift is noticed too."""
        kept = self._offsets(scenery)[1] if len(self._cells) else np.zeros(0, bool)
        cells, normals = _strongest_edges(scenery)
        taken = np.zeros((CELLS // _BLOCK,) * 2, bool)
        taken[*(self._cells[kept] // _BLOCK).astype(int).T] = True
        new = ~taken[*(cells // _BLOCK).astype(int).T]
        cells, normals = cells[new], normals[new]
        lines = _lines(cells, normals)
        half = normals[:, None] / 2
        slopes = _colours(scenery, lines + half) - _colours(scenery, lines - half)
        self._colours = np.vstack([self._colours[kept], _colours(scenery, lines)])
        self._slopes = np.vstack([self._slopes[kept], slopes])
        self._cells = np.vstack([self._cells[kept], cells])
        self._normals = np.vstack([self._normals[kept], normals])
        self._lines = _lines(self._cells, self._normals)
        self._contrast = _dots(self._colours, self._colours)
        self._steepness = _dots(self._slopes, self._slopes) + 1e-6
        # How each edge moves with each of a homography's eight numbers.
        x, y = ((ORIGIN + (self._cells + 0.5) * CELL_MM) / MAT_HALF).T
        nx, ny = self._normals.T
        self._effects = _effects(x, y, nx, ny)
        # How each edge moves with a shift, a turn and a zoom. These stay measurable even when an
        # arm hides one side.
        moves = np.column_stack([nx, ny, nx * y - ny * x, nx * x + ny * y])
        whole = np.linalg.cholesky(moves.T @ moves + 1e-3 * np.eye(4))
        self._evidence = moves @ np.linalg.inv(whole).T
        self._scenery, self._last = scenery, None

    def _offsets(self, picture: Image) -> tuple[Array, Array]:
        """How far each edge has gone in millimetres, and whether it is there at all."""
        change = _colours(picture, self._lines) - self._colours
        along = _dots(change, self._slopes)
        offsets = -along / self._steepness
        there = _dots(change, change) + offsets * along < _UNEXPLAINED * self._contrast
        offsets *= CELL_MM
        return offsets, there & (np.abs(offsets) < _MOST_OFFSET_MM)

    def share_in_place(self, picture: Image) -> float:
        offsets, there = self._offsets(picture)
        return np.count_nonzero(there & (np.abs(offsets) < 0.6)) / max(len(there), 1)

    def follow(self, picture: Image) -> Fit:
        """As `fit`, but quicker while nearly as many edges are in place as at the last one."""
        self._follows += 1
        in_place = self.share_in_place(picture)
        if in_place < 0.88 * self._in_place or self._follows % _FIT_EVERY == 0 or not self._last:
            self._last, self._in_place = self.fit(picture), in_place
        return self._last

    def fit(self, picture: Image) -> Fit:
        self._last = None
        if not self.enough:
            return Fit(0.0, _MAT_CORNERS)
        offsets, there = self._offsets(picture)
        if np.count_nonzero(there) < _LEAST_LANDMARKS // 2:
            return Fit(0.0, _MAT_CORNERS)
        effects, offsets = self._effects[there], offsets[there]
        errors, change = offsets, np.zeros(8)
        # A wall that is being pushed must be outvoted, and not averaged in.
        for _ in range(3):
            usual = 0.1 + 1.5 * np.sort(np.abs(errors))[len(errors) // 2]
            weighted = effects.T / (1 + (errors / usual) ** 2) ** 2
            change = np.linalg.solve(weighted @ effects + 0.05 * np.eye(8), weighted @ offsets)
            errors = offsets - effects @ change
        agreeing = self._evidence[there][np.abs(errors) < 1.2]
        support = float(np.linalg.eigvalsh(agreeing.T @ agreeing)[0])
        return Fit(support, _MAT_CORNERS + (_AT_CORNERS @ change).reshape(2, 4).T)

    def search(self, frame: Frame, mat: Mat) -> Mat:
        """Roughly where the scenery is now, if that is within 16 cm and 9 degrees of `mat`."""
        side = CELLS + 2 * _SEARCH_CELLS
        around = _detail(mat.plan(frame, ORIGIN - _SEARCH_CELLS * CELL_MM, (side, side), CELL_MM))
        detail = _detail(self._scenery)
        found = []
        for degrees in _SEARCH_DEGREES.tolist():
            turn = cv2.getRotationMatrix2D(((CELLS - 1) / 2,) * 2, degrees, 1)
            turned = cv2.warpAffine(detail, turn, (CELLS, CELLS))
            _, best, _, place = cv2.minMaxLoc(cv2.matchTemplate(around, turned, cv2.TM_CCORR))
            corners = _MAT_CORNERS @ turn[:, :2].T + (np.array(place) - _SEARCH_CELLS) * CELL_MM
            found.append((best, corners))
        return Fit(0.0, max(found, key=lambda match: match[0])[1]).applied_to(mat)


def _effects(x: Array, y: Array, nx: Array, ny: Array) -> Array:
    out = nx * x + ny * y
    return np.column_stack([nx, ny, nx * x, nx * y, ny * x, ny * y, out * x, out * y])


_X, _Y = np.tile(_MAT_CORNERS.T / MAT_HALF, 2)
_AT_CORNERS = _effects(_X, _Y, np.repeat([1, 0], 4), np.repeat([0, 1], 4))


def _dots(a: Array, b: Array) -> Array:
    dots: Array = np.einsum("ij,ij->i", a, b)
    return dots


def _light(picture: Image) -> Image:
    """In logarithms, exposure and shadows only add a constant."""
    return cv2.log(np.add(picture, 20, dtype=np.float32))


def _lines(cells: Array, normals: Array) -> Array:
    lines: Array = cells[:, None] + normals[:, None] * _LINE_STEPS[:, None]
    return lines


def _colours(picture: Image, lines: Array) -> Array:
    if len(lines) == 0:
        return np.zeros((0, len(_CENTRING)), np.float32)
    colours = cv2.remap(picture, lines[..., 0], lines[..., 1], cv2.INTER_LINEAR)
    centred: Array = _light(colours).reshape(len(lines), -1) @ _CENTRING
    return centred


def _strongest_edges(picture: Image) -> tuple[Array, Array]:
    """The strongest edge of each block: its cell as (x, y), and the direction across it."""
    light = _light(picture)
    dx, dy = (cv2.Sobel(light, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
    strength = cv2.magnitude(dx, dy)
    # The edge of the camera's picture is no part of the table.
    outside = cv2.dilate(
        cv2.inRange(picture, _OFF_PICTURE_COLOUR, _OFF_PICTURE_COLOUR), np.ones((9, 9), np.uint8)
    )
    strength.reshape(-1, 3)[np.flatnonzero((outside > 0) | (DEPTH < -6))] = 0
    count = CELLS // _BLOCK
    blocks = strength.reshape(count, _BLOCK, count, -1).swapaxes(1, 2).reshape(count**2, -1)
    strong = np.flatnonzero(blocks.max(axis=1) > _LEAST_CONTRAST)
    y, x, colour = np.unravel_index(blocks[strong].argmax(axis=1), (_BLOCK, _BLOCK, 3))
    at = (y + strong // count * _BLOCK, x + strong % count * _BLOCK, colour)
    normals = np.column_stack([dx[at], dy[at]]) / strength[at][:, None]
    return np.column_stack([at[1], at[0]]).astype(np.float32), normals


def _detail(picture: Image) -> Image:
    """Edges, with the faint ones of the mat's own border counting as much as a tile's."""
    light = _light(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY))
    detail: Image = np.clip(light - cv2.GaussianBlur(light, (0, 0), 2.5), -0.1, 0.1)
    return detail
