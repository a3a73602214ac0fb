"""Counting standing tiles and seeing sticks, in rendered pictures."""

import cv2
import numpy as np
import pytest

from tests.vision.table import Frame, film, watch
from vision.perceive.standing_tiles import STRIPS
from vision.perceive.tile_tops import count_tops
from vision.table.plan import Mat

NOWHERE = np.zeros((22, 125), bool)
NOTHING = np.empty((0, 2))


def strips(seed, hand="dahai 0 E"):
    scene = film(hand, seed=seed)
    mat = Mat(np.array(scene.truth["corners"], float))
    frame = Frame(*next(scene.frames()))
    return [strip.picture(frame, mat) for strip in STRIPS]


def test_most_hands_are_counted_and_none_wrongly():
    counts = [[count_tops(strip, NOWHERE, NOTHING) for strip in strips(seed)] for seed in range(6)]
    assert counts.count([14, 13, 13, 13]) >= 5  # One of the mats is nearly as pale as its tiles.
    assert all(
        count in (None, 13 + (seat == 0)) for row in counts for seat, count in enumerate(row)
    )


@pytest.mark.parametrize("left", [60, 100, 200, 330, 370])
def test_a_hand_with_fingers_over_any_of_it_is_not_counted(left):
    strip = cv2.rectangle(strips(0)[1], (left, 0), (left + 60, 88), (90, 120, 170), -1)
    assert count_tops(strip, NOWHERE, NOTHING) is None


def test_a_pale_chip_against_its_end_is_not_one_more():
    strip = strips(0)[1]
    pale = strip[:66].min(axis=2) > 150
    row = int(pale.sum(axis=1).argmax())
    cv2.circle(strip, (int(pale[row].argmax()) - 11, row), 11, (225, 225, 225), -1)
    assert count_tops(strip, NOWHERE, NOTHING) in (None, 13)


def test_a_doubled_draw_a_fallen_tile_and_a_withdrawn_riichi_are_seen(reader):
    hand = (
        "dahai 1 C; tsumo 2; dahai 2 F; tsumo 3; dahai 3 6s; tsumo 0;"
        "dahai 0 E; tsumo 1; tsumo 1; dahai 1 9p foul=tile-count; tsumo 2; dahai 2 1s riichi=true;"
        "withdraw 2; regroup 1; tsumo 3; dahai 3 2m; expose 3 7p; tsumo 0; dahai 0 S;"
        "tsumo 1; dahai 1 8s; tsumo 2; dahai 2 W; tsumo 3; dahai 3 4p; tsumo 0; dahai 0 N"
    )
    scene = film(hand, seed=1, rate=10)
    watcher, report = watch(reader, scene.frames())
    found = [(i["rule"], i["seat"], i["certainty"]) for i in report["incidents"]]
    assert found == [(i["rule"], i["seat"], "review") for i in scene.truth["incidents"]]
    assert len(found) == 3
    assert [stick.seat for stick in watcher.hand_log().sticks] == [2]
