"""Arms drawn on a plain mat: whose they are, and when they rest."""

import cv2
import numpy as np
import pytest

from vision.perceive.background import Background
from vision.perceive.fingertips import Arms, _ends
from vision.perceive.wall_ends import changed_area
from vision.table.cells import CELL_MM, CELLS, ORIGIN, cells_around

FELT, TILE, PALE, DARK = (70, 110, 30), (235, 235, 235), (150, 175, 225), (60, 90, 150)


def picture(*arms, tile=None):
    """Each arm is a colour, where it comes in and its fingertips."""
    image = np.full((CELLS, CELLS, 3), FELT, np.uint8)
    image[cells_around(np.zeros(2), 40)] = 40  # A console.
    if tile is not None:
        image[cells_around(np.array(tile), 14)] = TILE
    for colour, entry, tip in arms:
        entry, tip = np.array(entry, float), np.array(tip, float)
        tip += (entry - tip) / np.hypot(*(entry - tip)) * 32  # The line's end is round.
        ends = (((np.array([entry, tip]) - ORIGIN) / CELL_MM).astype(int)).tolist()
        cv2.line(image, *ends, colour, 16)
    return image


class Mat:
    def __init__(self, first):
        self.background, self.arms, self.t = Background(0, first), Arms(), 0

    def show(self, image, frames=1):
        for _ in range(frames):
            self.t += 0.1
            assert self.background.update(self.t, image)
            self.arms.update(self.t, self.background)
        return sorted((x.seat, *x.place.tolist()) for x in self.arms.fingertips)


def near(*tips):
    return [pytest.approx(tip, abs=22, rel=0) for tip in tips]


def test_both_of_a_players_hands_are_followed():
    both = picture((PALE, (-150, 400), (-110, 120)), (PALE, (150, 400), (140, 200)))
    tips = Mat(picture()).show(both)
    assert (tips, [seat for seat, *_ in tips]) == (near((0, -110, 120), (0, 140, 200)), [0, 0])


def test_arms_that_meet_tip_to_tip_keep_their_own_fingertips():
    mat, waiting = Mat(picture()), (DARK, (-400, -180), (-90, -20))
    for y in (200, 130, 60, -10):
        tips = mat.show(picture(waiting, (PALE, (100, 400), (-95 + y / 2, y))))
    assert len(mat.background.arms) == 1
    assert [seat for seat, *_ in tips] == [0, 3]
    assert np.array(tips)[:, 1:] == pytest.approx(np.array([(-100, -10), (-100, -30)]), abs=35)


def test_an_arm_that_brushes_a_neighbours_edge_is_still_its_owners():
    mat = Mat(picture())
    for x in (150, 50, -50, -120, -190):
        image = picture((PALE, (400, -275), (x, -270)))
        if x < -100:
            image[cells_around(np.array([x + 110, -320]), 18)] = PALE
        tips = mat.show(image)
    assert tips == near((1, -190, -270))
    assert tips[0][0] == 1


def test_a_hand_at_rest_is_not_taken_for_the_table_and_leaves_no_ghost():
    meld = (200, 300)
    mat = Mat(picture(tile=meld))
    for x in range(0, 240, 20):  # It reaches in first, which shows its colour.
        mat.show(picture((PALE, (100, 400), (x - 100, 50)), tile=meld))
    mat.show(picture(tile=meld), 50)
    mat.show(picture((PALE, (200, 400), (200, 255)), tile=meld), 80)
    under = cells_around(np.array(meld), 10)
    assert mat.background.resting[under].all()
    mat.show(picture(tile=meld))
    assert mat.background.changed[under].all()
    assert not (mat.background.resting | mat.background.cover)[under].any()


def test_a_wall_that_goes_out_of_focus_has_not_changed():
    def edges(shift, blur):
        light = np.zeros((44, 44, 3), np.float32)
        light[8 + shift : 36 + shift, 12 + shift : 33 + shift] = 1
        light = cv2.GaussianBlur(light, (0, 0), blur)
        return light - cv2.GaussianBlur(light, (0, 0), 3)

    assert changed_area(edges(0, 0.8), edges(0, 2)) < 10
    assert changed_area(edges(0, 0.8), edges(3, 0.8)) > 100


def test_an_arm_of_which_one_cell_is_left_still_has_ends():
    entry, tip = _ends(np.array([40 + 200j]), np.array([135.0]), np.array([], complex))
    assert (tip, entry) == (40 + 200j, pytest.approx(40 + 335j))
