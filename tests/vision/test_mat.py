import cv2
import numpy as np
import pytest

from models.simulator import Film, seeded_script
from tests.vision.table import Frame
from vision.table.corner_check import fits_the_mat
from vision.table.mat import _likeliest, find_mat, in_seat_order


def first_frame(seed):
    film = Film(seeded_script(seed, turns=1), seed, (1280, 720))
    return next(film.frames())[1], np.array(film.truth["corners"])


@pytest.mark.parametrize("seed", range(40, 52))
def test_the_corners_of_any_mat_are_found(seed):
    image, corners = first_frame(seed)
    assert find_mat(image).corners == pytest.approx(corners, abs=9)


def test_an_arm_right_across_the_mat_does_not_halve_it():
    image, corners = first_frame(40)
    cv2.line(image, (0, 250), (1280, 330), (30, 30, 30), 70)
    assert find_mat(image).corners == pytest.approx(corners, abs=9)


def with_resting_hands(seed):
    image, corners = first_frame(seed)
    middle = corners.mean(axis=0)
    for a, b in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        for share in (0.22, 0.5, 0.78):
            edge = a + (b - a) * share
            ends = [edge + ((a + b) / 2 - middle) * reach for reach in (0.3, -0.25)]
            cv2.line(image, *np.int32(ends), (120, 150, 215), 80)
    return image, corners


@pytest.mark.parametrize("seed", [40, 42, 43, 44, 45])
def test_an_edge_is_found_though_hands_rest_across_most_of_it(seed):
    image, corners = with_resting_hands(seed)
    assert find_mat(image).corners == pytest.approx(corners, abs=12)


def test_the_square_that_hands_leave_in_the_middle_of_a_mat_does_not_pass_for_it():
    image, corners = with_resting_hands(41)
    found = find_mat(image)
    is_right = found.corners == pytest.approx(corners, abs=12)
    assert is_right or not fits_the_mat(Frame(0, image), found)


def test_a_picture_with_no_table_has_no_mat():
    rng = np.random.default_rng(0)
    blobs = cv2.resize(
        rng.integers(0, 255, (9, 16, 3), np.uint8), (1280, 720), interpolation=cv2.INTER_CUBIC
    )
    for image in (np.full((720, 1280, 3), (60, 140, 30), np.uint8), blobs, blobs[:8, :8]):
        assert find_mat(image) is None


def test_corners_may_be_given_in_any_order():
    corners = np.array([[100, 900], [950, 930], [900, 80], [150, 60]])
    assert (in_seat_order(corners[[2, 0, 3, 1]]) == corners).all()


def test_a_frame_of_nearly_the_mats_colour_is_not_part_of_it():
    outer = np.array([[0, 500], [500, 500], [500, 0], [0, 0]], float)
    inner = 0.8 * outer + 50
    assert (_likeliest([(0.79, inner), (0.8, outer)]) == inner).all()
    assert (_likeliest([(0.64, inner), (0.84, outer)]) == outer).all()
