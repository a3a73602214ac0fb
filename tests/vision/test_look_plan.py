import numpy as np
import pytest

from vision.perceive.background import Background
from vision.perceive.look_plan import LookPlan
from vision.table.cells import CELLS

TILE, SLIVER = np.s_[108:115, 75:81], np.s_[108:120, 75:77]


@pytest.fixture
def table():
    """A bare mat that has been looked at once."""
    background, plan = Background(0.0, np.full((CELLS, CELLS, 3), 140, np.uint8)), LookPlan()
    plan.ask(0.0)
    assert len(looks(0.0, background, plan)) == 1
    return background, plan


def looks(t, background, plan):
    plan.note_changes(t, background)
    background.changed[:] = False
    return list(plan.take_due(t, background, []))


def change(background, cells, brightness):
    background.picture[:, *cells], background.changed[cells] = brightness, True


def test_a_new_tile_is_looked_at_once(table):
    change(table[0], TILE, 230)
    (cells,) = looks(5.0, *table)
    assert cells[TILE].all()
    change(table[0], TILE, 230)  # A hand has rested on it and left.
    assert looks(9.0, *table) == []


def test_slivers_are_not_looked_at_until_they_add_up(table):
    change(table[0], SLIVER, 230)
    assert looks(5.0, *table) == []
    change(table[0], np.s_[108:120, 77:79], 230)
    assert len(looks(6.0, *table)) == 1


def test_a_look_that_was_asked_for_is_taken_where_nothing_changed(table):
    table[1].ask(6.0, TILE)
    assert (len(looks(5.0, *table)), len(looks(6.0, *table))) == (0, 1)


def test_a_look_waits_for_the_arm_to_leave(table):
    change(table[0], TILE, 230)
    table[0].cover[TILE] = True
    assert looks(5.0, *table) == []
    table[0].cover[TILE] = False
    assert len(looks(8.0, *table)) == 1


def test_where_the_mat_does_not_come_back_from_under_an_arm_is_looked_at(table):
    background, _ = table
    background.bare_at[TILE], background.covered_at[TILE] = 5.0, 5.0
    background.uncovered_at[TILE] = 5.5
    assert looks(5.8, *table) == []
    background.bare[TILE] = False
    (cells,) = looks(6.3, *table)
    assert cells[TILE].all()
