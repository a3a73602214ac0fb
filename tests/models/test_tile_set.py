import cv2
import numpy as np
import pytest

from models import CLASSES, within_set
from models.simulator.artwork import own_face
from referee import load_rule_book

YONMA, SANMA = load_rule_book("yonma").tile_set(4), load_rule_book("sanma").tile_set(3)


def odds(**given):
    return np.array([given.get(name.replace("-", "_"), 0.0) for name in CLASSES])


def named(odds):
    return {name: round(p, 2) for name, p in zip(CLASSES, odds.tolist(), strict=True) if p > 0.02}


def test_a_picture_is_a_one_of_bamboos_unless_the_set_has_flowers(reader):
    picture = np.full((120, 120, 3), (70, 120, 30), np.uint8)
    picture[40:80, 45:75] = cv2.resize(own_face("flower"), (30, 40), interpolation=cv2.INTER_AREA)
    boxes = reader.find(picture, 0.4)
    readers = (reader.only(YONMA), reader.only(SANMA), reader)
    assert [each.name(picture, boxes)[0].name for each in readers] == ["1s", "flower", "flower"]


@pytest.mark.parametrize(
    ("names", "given", "expected"),
    [
        (set(YONMA) - {"5pr"}, {"5pr": 0.9, "back": 0.1}, {"5p": 0.9, "back": 0.1}),
        (set(YONMA) - {"5p"}, {"5p": 0.8, "5pr": 0.2}, {"5pr": 1}),
        (SANMA, {"Pw": 0.7, "not_a_tile": 0.3}, {"P": 0.7, "not-a-tile": 0.3}),
        (SANMA, {"2m": 0.3, "1m": 0.7}, {"1m": 0.91}),
    ],
)
def test_the_odds_of_an_absent_tile_go_to_what_it_may_be(names, given, expected):
    assert named(within_set(odds(**given), names)) == expected


def test_a_face_that_is_surely_an_absent_tile_is_not_surely_another():
    assert within_set(odds(**{"7m": 0.99, "9m": 0.01}), SANMA).max() < 0.1


def test_votes_keep_their_total_and_absent_names_get_none():
    votes = 5 * np.random.default_rng(0).dirichlet(np.full(len(CLASSES), 0.1), 50)
    kept = within_set(votes, SANMA)
    assert kept.sum(axis=1) == pytest.approx(5)
    assert {CLASSES[i] for i in np.nonzero(kept)[1]} == {*SANMA, "back", "not-a-tile"}
