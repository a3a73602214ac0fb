"""The masks, in pixels: what our own networks can read of a picture before and after."""

from itertools import islice

import cv2
import numpy as np
import pytest

from hardware import VideoFile
from referee import BACK
from tests.support.figures.masks import film, is_sharp
from tests.vision.table import Frame
from vision import Mask, conceal_whole, inner_view, plan_view

HALF = 370  # At one pixel a millimetre.
QUIET_AT = 51  # No arm is over the rivers.


@pytest.fixture(scope="module")
def plan(demo_video, demo_truth):
    with VideoFile(demo_video) as video:
        corners = np.array(demo_truth["corners"], np.float32)
        return plan_view(next(video.frames(QUIET_AT)), corners, HALF, 2 * HALF)


def conceal(*plans):
    """The last of these plans, as the mask shows it."""
    mask = Mask(HALF)
    return [mask.conceal(t, plan) for t, plan in enumerate(plans)][-1]


def faces(reader, picture):
    found = reader.name(picture, reader.find(picture, 0.25))
    return [face for face in found if face.is_tile and face.name not in (BACK, "P")]


def with_tile(plan, reader, x, y, which=0):
    """The plan with one of the rivers' tiles copied to a place."""
    left, top = (faces(reader, plan)[which].centre - 15).astype(int)
    changed = plan.copy()
    changed[HALF + y - 15 : HALF + y + 15, HALF + x - 15 : HALF + x + 15] = plan[
        top : top + 30, left : left + 30
    ]
    return changed


def read_at(reader, picture, x, y):
    return [f.name for f in faces(reader, picture) if np.hypot(*(f.centre - HALF - (x, y))) < 12]


def test_the_inner_view_is_masked_just_as_the_whole_plan_is(demo_video, demo_truth):
    corners = np.array(demo_truth["corners"], np.float32)
    with VideoFile(demo_video) as video:
        frames = list(islice(video.frames(20), 0, 7, 6))
    whole, inner = (
        conceal(*(view(frame, corners, HALF, 2 * HALF) for frame in frames))
        for view in (plan_view, inner_view)
    )
    assert np.mean(cv2.absdiff(whole, inner) > 3) < 1e-3


def test_rivers_can_still_be_read(reader, plan):
    def rivers(picture):
        return sorted(f.name for f in faces(reader, picture) if abs(f.centre - HALF).max() < 180)

    assert rivers(conceal(plan, plan)) == rivers(plan)
    assert len(rivers(plan)) > 12


@pytest.mark.parametrize("place", [(0, 310), (-310, 60), (300, 300), (-100, -345)])
def test_nothing_at_all_shows_of_a_players_edge(reader, plan, place):
    shown = with_tile(plan, reader, *place)
    assert np.array_equal(conceal(shown, shown), conceal(plan, plan))


@pytest.mark.parametrize("light", [1.0, 0.55])
@pytest.mark.parametrize(("place", "moving"), [((-235, -235), False), ((160, 160), True)])
def test_a_tile_pushed_in_or_carried_over_the_mat_is_unreadable(reader, plan, place, moving, light):
    for which in range(4):
        shown = (with_tile(plan, reader, *place, which) * light).astype(np.uint8)
        (name,) = read_at(reader, shown, *place)
        hidden = conceal(*[(plan * light).astype(np.uint8) if moving else shown] * 2, shown)
        assert name not in read_at(reader, hidden, *place)
        x, y = HALF + place[0], HALF + place[1]
        face = hidden[y - 9 : y + 9, x - 9 : x + 9].astype(int)
        assert len(np.unique(face.reshape(-1, 3), axis=0)) <= 2  # Flat, with no ink to go by.


@pytest.mark.parametrize("seed", [13, 18, 39, 1010, 1027])
def test_tiles_that_fell_or_are_held_still_are_hidden_and_the_rivers_are_not(seed):
    mask = Mask(HALF)
    for t, (plan, shown) in enumerate(film(seed)):
        masked = mask.conceal(t, plan)
        for kind, _, quad in shown:
            assert is_sharp(plan, masked, quad) == (kind == "river")


def test_an_arm_is_a_flat_shape_with_its_true_outline():
    empty, _, reaching = (plan for plan, _ in islice(film(0), 3))
    inner = np.s_[95:-95, 95:-95]
    bare, shown = conceal(empty, empty)[inner], conceal(empty, empty, reaching)[inner]
    drawn = cv2.absdiff(shown, bare).max(axis=2) > 60
    arm = cv2.absdiff(reaching, empty)[inner].max(axis=2) > 60
    assert (drawn & arm).sum() > 0.75 * (drawn | arm).sum()
    _, counts = np.unique(shown[drawn], axis=0, return_counts=True)
    assert np.sort(counts)[-2:].sum() > 0.9 * drawn.sum()


def test_before_the_mat_is_found_no_tile_can_be_named_even_given_its_place(reader, plan):
    whole = conceal_whole(Frame(0, cv2.resize(plan, None, None, 1.3, 1.3)), None, None, HALF)
    there = faces(reader, plan)
    guessed = reader.name(cv2.resize(whole, plan.shape[:2]), [(face.quad, 1.0) for face in there])
    right = sum(face.name == guess.name for face, guess in zip(there, guessed, strict=True))
    assert right <= len(there) / 10  # Guessing does as well.
