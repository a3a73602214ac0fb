"""When a discard landed, from the arm that hid its place."""

from itertools import count

import numpy as np
import pytest

from vision.perceive.background import Background
from vision.perceive.moves import arrival
from vision.perceive.touches import Touches
from vision.table.cells import CELLS, PLACES

GREEN, SKIN = (90, 120, 30), (110, 150, 210)
PLACE = np.array([0.0, 90.0])


def landed(path):
    """`path` is how far short of the place the fingertips are, at 10 fps. None is no arm."""
    mat = np.full((CELLS, CELLS, 3), GREEN, np.uint8)
    background, since = Background(0, mat), 0.0
    for frame, short in enumerate([None] * 10 + path + [None], 1):
        picture, t = mat.copy(), frame / 10
        if short is not None:
            picture[(abs(PLACES.real) < 40) & (PLACES.imag > PLACE[1] + short - 15)] = SKIN
        background.update(t, picture)
        since = t if 0 not in path[: max(frame - 10, 0)] else since
    return arrival(PLACE, since, t, background, Touches(count())).when


def test_a_discard_that_is_put_straight_down_is_dated_by_the_hands_coming():
    when = landed([200, 120, 0, 0, 0, 0, 120])
    assert when.t == pytest.approx(1.35, abs=0.06)
    assert when.earliest == pytest.approx(1.3)


def test_a_discard_that_is_slid_home_is_dated_from_where_it_touched_down():
    when = landed([200, 120, 55, 55, 50, 40, 30, 0, 0, 120])
    assert when.t == pytest.approx(1.35, abs=0.06)


def test_a_hand_that_came_near_and_went_away_again_does_not_date_the_discard():
    when = landed([55, 55, 55, 200, 200, 200, 200, 0, 0, 0, 120])
    assert when.t == pytest.approx(1.85, abs=0.06)


def test_a_second_pass_before_the_tile_was_looked_at_does_not_make_it_later():
    when = landed([200, 120, 0, 0, 0, 200, 200, 0, 0, 200])
    assert when.t == pytest.approx(1.35, abs=0.06)


def test_a_discard_that_no_arm_was_seen_to_bring_may_have_been_slid():
    when = landed([None, None])
    assert when.earliest == pytest.approx(when.t - 0.7)
