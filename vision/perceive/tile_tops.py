"""Counts the tiles that stand in a picture of a player's edge, by the seams between their tops.

No face is looked at. A hand that is partly hidden, or whose seams do not show, is not counted.
"""

from itertools import pairwise

import cv2
import numpy as np

from models import Array, Image
from vision.table.mat_colour import compare

REACH_MM = 250  # To either side of the player.
NEAR_MM = (262, 350)
MIDDLE_MM = 130  # Every hand has some of its tiles within this.
_MIDDLE = np.s_[REACH_MM - MIDDLE_MM : REACH_MM + MIDDLE_MM]
RIM_MM = 328  # The frame may be as white as a tile.
_PITCHES_MM = (17.0, 28.0)
_SEAM_DEPTH = 0.035  # Of a top's brightness.
_LEAST_SEAMS = 3
_HIDES_A_TILE_MM, _TWO_TILES_MM = 14, 36
_DEEPER_THAN_A_TOP_MM = 18
_TOPS = np.ones((5, 9), np.uint8)


def count_tops(strip: Image, bare: Image, lying: Array) -> int | None:
    """Count a hand's tiles.

    `bare` is the strip's mat in cells, and `lying` the flat tiles' places.
    """
    blue, green, red = cv2.split(strip)
    # The weakest colour tells white from a bright back, and green tells ivory from a grey mat.
    whiteness = (cv2.min(cv2.min(blue, green), red), green)
    return next(filter(None, (_count(strip, pale, bare, lying) for pale in whiteness)), None)


def _count(strip: Image, pale: Image, bare: Image, lying: Array) -> int | None:
    line = _line_of_tops(pale)
    if line is None:
        return None
    columns = np.arange(strip.shape[1])
    rows = np.clip(line + np.arange(2, 7)[:, None], 0, len(strip) - 1)
    profile = pale[rows, columns].mean(axis=0)
    behind = np.clip(line - 4, 0, len(strip) - 1)
    in_front = np.clip(line + _DEEPER_THAN_A_TOP_MM, 0, len(strip) - 1)
    beside = np.hstack([strip[behind, columns], strip[in_front, columns]]).astype(float)
    shows_mat = _mat_along(rows[2], strip, bare) & _mat_along(behind, strip, bare)
    ground, white = _shares(pale[::4, ::4], 0.4)[0], _shares(profile[_MIDDLE], 0.85)[0]
    runs = _runs(profile > (white + ground) / 2)
    flat = [
        right + REACH_MM
        for right, near in lying
        if abs(right) < REACH_MM and abs(near - NEAR_MM[0] - rows[2, int(right + REACH_MM)]) < 22
    ]
    runs = [(a, b) for a, b in runs if not any(a - 8 < x < b + 8 for x in flat)]
    if not runs:
        return None
    start, end = max(runs, key=lambda run: run[1] - run[0])
    usual = beside[start:end].mean(axis=0)
    # Sticks, chips, fingers and melds are pale too, but have no back beside them, or are deeper.
    others = [(a, b) for a, b in runs if not _alike(beside[a:b].mean(axis=0), usual)]
    runs = [run for run in runs if run not in others]
    if any(b - a > _TWO_TILES_MM for a, b in others) or not _all_in_sight(runs, shows_mat):
        return None
    if not all(_ends_in_tiles(beside[a:b]) for a, b in runs):
        return None
    return _by_seams([_pieces(profile[a:b]) for a, b in runs])


def _mat_along(rows: Array, strip: Image, bare: Image) -> Array:
    """Whether the mat shows along these rows.

    Cells are too coarse near tiles, so colour counts too.
    """
    columns = np.arange(strip.shape[1])
    felt = np.array([_shares(plane, 0.5) for plane in strip[::4, ::8].transpose(2, 0, 1)])
    brightness, same = compare(strip[rows, columns].T.astype(np.float32), felt)
    in_cells = bare[rows * len(bare) // len(strip), columns * bare.shape[1] // len(columns)]
    shows: Array = in_cells | (same & (brightness > 0.45) & (brightness < 1.15))
    return shows


def _shares(values: Array, *shares: float) -> list[float]:
    """Percentiles, in a tenth of NumPy's time."""
    ordered = np.sort(values, axis=None)
    return [float(ordered[int(share * len(ordered))]) for share in shares]


def _line_of_tops(pale: Image) -> Array | None:
    """For each column, the row at which the white of the tops begins, on the side of the backs."""
    middle = pale[: RIM_MM - NEAR_MM[0], _MIDDLE]
    ground, white = _shares(middle[::2, ::4], 0.4, 0.97)
    if white < 1.2 * ground + 8:
        return None
    joined = cv2.dilate((middle > (ground + white) / 2).view(np.uint8), _TOPS[:1, :3])
    tops = cv2.morphologyEx(joined, cv2.MORPH_OPEN, _TOPS)
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(tops)
    if count < 2:
        return None
    longest = labels == 1 + boxes[1:, cv2.CC_STAT_WIDTH].argmax()
    columns = np.flatnonzero(longest.any(axis=0))
    if len(columns) < 3 * _PITCHES_MM[0]:
        return None
    points = np.column_stack([columns + REACH_MM - MIDDLE_MM, longest.argmax(axis=0)[columns]])
    # Fit the line through the medians of its two halves, so that a tile or two out of line do not
    # move it.
    halves = np.array_split(points, 2)
    (x0, y0), (x1, y1) = ([_shares(axis, 0.5)[0] for axis in half.T] for half in halves)
    slope = (y1 - y0) / (x1 - x0)
    line: Array = np.rint(y0 + (np.arange(pale.shape[1]) - x0) * slope).astype(int)
    return line if abs(slope) < 0.2 else None


def _runs(white: Array) -> list[tuple[int, int]]:
    """Stretches of white as long as a tile, not counting seams as breaks."""
    closed = cv2.morphologyEx(white.view(np.uint8)[None], cv2.MORPH_CLOSE, _TOPS[:1, :3])[0]
    edges = np.flatnonzero(np.diff(closed, prepend=0, append=0)).reshape(-1, 2).tolist()
    return [(start, end) for start, end in edges if end - start > 0.7 * _PITCHES_MM[0]]


def _alike(a: Array, b: Array, share: float = 0.25) -> bool:
    return bool(np.linalg.norm(a - b) < share * np.linalg.norm(b) + 8)


def _ends_in_tiles(beside: Array) -> bool:
    """Whether both ends of a run are tiles, and not a chip or a fingertip lying against it."""
    return len(beside) < _TWO_TILES_MM or all(
        _alike(end[4:16].mean(axis=0), end[24:].mean(axis=0), 0.4) for end in (beside, beside[::-1])
    )


def _all_in_sight(runs: list[tuple[int, int]], shows_mat: Array) -> bool:
    """The mat must show beyond both ends, and in every gap that could hide a tile."""
    edges = [edge for run in runs for edge in run]
    edges = [edges[0] - _TWO_TILES_MM, *edges, edges[-1] + _TWO_TILES_MM]
    gaps = zip(edges[::2], edges[1::2], strict=True)
    return edges[0] >= 0 and all(
        end - start - shows_mat[start:end].sum() <= _HIDES_A_TILE_MM for start, end in gaps
    )


def _pieces(tops: Array) -> list[int]:
    """The lengths into which seams cut a run."""
    row = tops.astype(np.float32)[None]
    depth = (cv2.morphologyEx(row, cv2.MORPH_BLACKHAT, _TOPS[:1]) / row.mean())[0]
    deepest = cv2.dilate(depth[None], np.ones((1, 19), np.uint8))[0]
    seams = np.flatnonzero((depth >= deepest) & (depth > _SEAM_DEPTH)).tolist()
    seams = [x for x in seams if _HIDES_A_TILE_MM < x < len(tops) - _HIDES_A_TILE_MM]
    return [b - a for a, b in pairwise([0, *seams, len(tops)])]


def _by_seams(groups: list[list[int]]) -> int | None:
    """Count the tiles from the lengths between seams, or return None if they do not fit.

    A piece may be several tiles whose seams do not show, and an end piece may include a tile's
    side.
    """
    inner = [piece for pieces in groups for piece in pieces[1:-1]]
    single = [piece for piece in inner if _PITCHES_MM[0] <= piece <= _PITCHES_MM[1]]
    if len(single) < _LEAST_SEAMS - 1:
        return None
    pitch, total = float(np.mean(single)), 0
    for pieces in groups:
        for index, piece in enumerate(pieces):
            tiles, rest = divmod(piece / pitch + 0.25, 1)
            if not 1 <= tiles <= 3 or rest > (0.5 if 0 < index < len(pieces) - 1 else 0.85):
                return None
            total += int(tiles)
    return total
