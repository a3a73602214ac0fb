"""Shares the tiles round a console among the four rivers, and puts each river in rows.

Where rivers touch, a riichi tile at the end of one lies just like a tile of the next. So tiles
in the corners go to whichever river makes all four look most like rivers.
"""

from functools import cache
from itertools import takewhile

import numpy as np

from models import Array
from vision.decode.rows import group_rows
from vision.table.plan import SEAT_AXES, TILE_LENGTH, TILE_WIDTH

ROW_MM = 3.3 * TILE_WIDTH  # From the middle of a full row to its end.
LONGEST_ROW = 9  # More tiles side by side are a hand laid open, unless they are a third row.
_FULL_ROW, _LONGEST_LAST_ROW = 6, 12
# How unlike a river each of these makes it, roughly in natural logs of the odds.
_LEFT_OUT, _ROW, _WRONG_LENGTH, _FIRST_RIICHI, _SECOND_RIICHI, _UPSIDE_DOWN = (
    5.0,
    1.0,
    1.2,
    0.8,
    3.5,
    0.3,
)
_OUT_OF_LINE_MM, _RAGGED_MM, _WORST_FIT = 5.0, 8.0, 4.0

Rows = list[list[int]]


def share_out(places: Array, axes: Array, half: float) -> list[Rows]:
    """For each seat, the indices of its tiles in rows outwards, each from its owner's left.

    `places` are from the middle of a console `half` millimetres in radius. `axes` run along each
    tile, towards its foot.
    """
    seen = np.einsum("sij,nj->sni", SEAT_AXES, places)
    seen_axes = np.einsum("sij,nj->sni", SEAT_AXES, axes)
    right, near = seen[..., 0], seen[..., 1]
    outside = np.maximum(half + 6 - near, 0) + np.maximum(-ROW_MM - right, 0)
    beyond = np.maximum(right - ROW_MM, 0)
    owners = np.argmax(np.abs(seen_axes[..., 1]) - outside / 16 - beyond / 60, axis=0)
    possible = (near > half - 12) & (near < half + 4.5 * TILE_LENGTH)

    @cache
    def arranged(seat: int, members: tuple[int, ...]) -> tuple[float, Rows]:
        own = np.array([tile for tile in members if possible[seat, tile]], int)
        own = own[_joined_to_console(seen[seat, own], half)]
        found = group_rows(seen[seat, own], seen_axes[seat, own])
        rows = [own[row].tolist() for _, row in takewhile(_may_be_a_row, enumerate(found))]
        strays = len(members) - sum(map(len, rows))
        return _LEFT_OUT * strays + _oddness(rows, seen[seat], seen_axes[seat]), rows

    def rivers(owners: Array) -> list[tuple[float, Rows]]:
        return [arranged(seat, tuple(np.flatnonzero(owners == seat).tolist())) for seat in range(4)]

    disputed = np.argwhere(possible & (possible.sum(axis=0) > 1) & (right > -ROW_MM - TILE_LENGTH))
    while True:
        others = [np.where(np.arange(len(owners)) == tile, seat, owners) for seat, tile in disputed]
        best = min([owners, *others], key=lambda each: sum(cost for cost, _ in rivers(each)))
        if best is owners:
            return [rows for _, rows in rivers(owners)]
        owners = best


def _may_be_a_row(numbered: tuple[int, list[int]]) -> bool:
    number, row = numbered
    return len(row) <= (LONGEST_ROW if number < 2 else _LONGEST_LAST_ROW)


def _oddness(rows: Rows, seen: Array, axes: Array) -> float:
    """How unlike a river these rows are. A row of five or seven is unlikely, but it does happen."""
    if not rows:
        return 0.0
    tiles = [tile for row in rows for tile in row]
    sideways = np.abs(axes[:, 0]) > np.abs(axes[:, 1])
    reaches = np.where(sideways, TILE_LENGTH, TILE_WIDTH) / 2
    turned = int(sideways[tiles].sum())
    cost = _ROW * len(rows) + _FIRST_RIICHI * min(turned, 1) + _SECOND_RIICHI * max(turned - 1, 0)
    cost += _UPSIDE_DOWN * int((axes[tiles, 1] < -0.7).sum())
    cost += _WRONG_LENGTH * sum(abs(len(row) - _FULL_ROW) for row in rows[:-1])
    for row in rows:
        gaps, steps = np.diff(seen[row], axis=0).T
        gaps = gaps - reaches[row[1:]] - reaches[row[:-1]]
        cost += _misfit(np.hypot(gaps, steps) / _OUT_OF_LINE_MM)
    starts = np.array([seen[row[0], 0] - reaches[row[0]] for row in rows])
    return cost + _misfit(np.diff(starts) / _RAGGED_MM)


def _misfit(errors: Array) -> float:
    return float(np.minimum(errors**2 / 2, _WORST_FIT).sum())


def _joined_to_console(seen: Array, half: float) -> Array:
    """Which tiles reach the console through other tiles; indicators and melds do not."""
    gaps = np.abs(seen[:, None] - seen)
    groups = linked_groups((gaps[..., 0] < 1.9 * TILE_WIDTH) & (gaps[..., 1] < 1.75 * TILE_LENGTH))
    first_row = (seen[:, 1] < half + 1.3 * TILE_LENGTH) & (np.abs(seen[:, 0]) < ROW_MM)
    return np.isin(groups, groups[first_row])


def linked_groups(linked: Array) -> Array:
    """For each tile, a number that it shares with all that a chain of links joins it to."""
    groups = np.arange(len(linked))
    for a, b in np.argwhere(linked):
        if groups[a] != groups[b]:
            groups[groups == groups[a]] = groups[b]
    return groups
