"""The middle of a drawn table: sleeves over the console, and the console rising."""

from itertools import count

import cv2
import numpy as np
import pytest

from tests.vision.table import Frame
from vision.decode.presses import console_events
from vision.observations import HandLog
from vision.perceive.background import Background
from vision.perceive.console import Console
from vision.perceive.touches import Touch
from vision.table.cells import CELL_MM, CELLS, ORIGIN
from vision.table.plan import Mat

FELT = np.array([130, 110, 60])
MAT = Mat(np.array([[25, 695], [695, 695], [695, 25], [25, 25]], float))


def table(half=64):
    image = np.full((720, 720, 3), FELT, np.uint8)
    face = np.random.default_rng(0).integers(0, 255, (8, 8, 3)) // (6, 3, 1)
    middle = slice(360 - half, 360 + half)
    image[middle, middle] = cv2.resize(face.astype(np.uint8), (2 * half, 2 * half))
    return image


def cells(image):
    return MAT.plan(Frame(0, image), ORIGIN, (CELLS, CELLS), CELL_MM)


@pytest.mark.parametrize("shade", [0.55, 1.0])
def test_a_sleeve_of_the_mats_hue_leaves_nothing_behind_over_the_console(shade):
    clear, covered = table(), table()
    covered[320:410, 250:] = FELT * shade
    background = Background(0, cells(clear))
    for tick in range(1, 50):
        background.update(tick / 10, cells(covered if 20 < tick < 34 else clear))
    assert not background.cover.any()


def test_nor_does_an_arm_that_rests_there_in_the_first_frames():
    clear, covered = table(), table()
    covered[320:410, 250:] = (150, 180, 230)
    background = Background(0, cells(covered))
    for tick in range(1, 35):
        background.update(tick / 10, cells(covered if tick < 20 else clear))
    assert not background.cover.any()


def told(touches, rises_at):
    console, background = Console(count()), Background(0, cells(table()))
    touches = [Touch(seat, np.array(place), t, t + 0.3) for seat, place, t in touches]
    for tick in range(70):
        for touch in touches:
            if touch.start == tick / 10:
                console.touched(touch)
        console.update(Frame(tick / 10, table(72 if tick / 10 > rises_at else 64)), MAT, background)
    hand = HandLog(0, 7, touches=tuple(x.report for x in touches), rises=tuple(console.rises))
    return [(event.type, getattr(event, "actor", None)) for event in console_events(hand, 2.0)]


def test_the_console_is_seen_to_open_though_no_finger_was():
    assert told([], rises_at=4) == [("centre-open", None)]
    assert told([], rises_at=99) == []


def test_the_raised_console_is_not_the_hand_that_pressed():
    touches = [(0, (30, 20), 3.5), (2, (0, 60), 4.1)]
    assert told(touches, rises_at=4) == [("console-touch", 0), ("centre-open", None)]


def test_fingers_just_short_of_the_console_count_only_after_the_last_discard():
    touches = [(1, (85, 0), 1.5), (3, (-85, 20), 3.5)]
    assert told(touches, rises_at=4) == [("console-touch", 3), ("centre-open", None)]
