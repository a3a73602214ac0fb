import numpy as np
import pytest

from vision.decode.rows import group_rows


@pytest.mark.parametrize("degrees", [0, 12, -18])
@pytest.mark.parametrize("lengths", [[6, 6, 2], [5, 3], [7], [6, 6, 9], [1]])
def test_ragged_and_slanted_rows_are_told_apart(lengths, degrees):
    rng = np.random.default_rng(sum(lengths))
    places = np.array([(21.5 * c, 29 * r) for r, count in enumerate(lengths) for c in range(count)])
    axes = np.tile([0.0, 1.0], (len(places), 1))
    axes[-1] = (1, 0)  # A riichi tile.
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    turn, order = np.array([[cos, sin], [-sin, cos]]), rng.permutation(len(places))
    rows = group_rows((places + rng.normal(0, 2, places.shape))[order] @ turn, axes[order] @ turn)
    assert [len(row) for row in rows] == lengths
    assert [order[index] for row in rows for index in row] == list(range(len(places)))
