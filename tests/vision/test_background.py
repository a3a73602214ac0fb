import numpy as np

from vision.perceive.background import Background
from vision.table.cells import CELLS

GREEN, WHITE, SKIN = (90, 120, 30), (235, 235, 235), (110, 150, 210)
RIVER = np.s_[104:125, 72:104]


def shown(*pictures):
    """The background after each picture has been shown for its seconds, at 10 fps."""
    background, t = Background(0, pictures[0][0]), 0
    for picture, seconds in pictures:
        for _ in range(round(10 * seconds)):
            background.update(t := t + 0.1, picture)
    return background


def with_a_river():
    table = np.full((CELLS, CELLS, 3), GREEN, np.uint8)
    table[RIVER] = table[24:32, 40:136] = WHITE
    return table


def test_a_face_that_averages_out_to_a_grey_mat_is_a_change():
    mat = np.full((CELLS, CELLS, 3), 140, np.uint8)
    laid, tile = mat.copy(), np.s_[108:115, 75:81]
    laid[tile] = np.array([112, 112, 160, 160, 112, 112])[:, None]
    background, changed = Background(0, mat), False
    for step in range(1, 25):
        background.update(step / 10, mat if step < 12 else laid)
        changed |= background.changed[tile].any()
    assert changed


def test_a_river_under_a_sleeve_of_the_mats_colour_is_covered_and_not_gone():
    table, reaching = with_a_river(), with_a_river()
    reaching[RIVER], reaching[60:85, 78:98] = GREEN, SKIN
    background = shown((table, 6), (reaching, 0.6))
    assert background.cover[RIVER].all()
    assert not background.bare[RIVER].any()


def test_a_river_that_comes_back_from_under_a_sleeve_is_no_arm():
    table, hidden = with_a_river(), with_a_river()
    hidden[RIVER] = 0.3 * np.array(GREEN)
    background = shown((table, 6))
    background._settle(6.1, np.arange(CELLS**2), hidden, hidden.transpose(2, 0, 1), background.bare)
    background.update(6.2, table)
    assert background.arms == []


def test_a_still_heap_by_a_wall_is_soon_scenery_and_a_still_hand_over_a_river_is_not():
    table, later = with_a_river(), with_a_river()
    heap, hand = np.s_[130:155, 110:135], np.s_[60:85, 78:98]
    later[heap], later[hand] = WHITE, SKIN
    assert shown((table, 6), (later, 1)).cover[heap].all()
    background = shown((table, 6), (later, 3))
    assert not background.cover[heap].any()
    assert background.cover[hand].all()
