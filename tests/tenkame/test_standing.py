"""`--standing`, `--honba`, `--sticks` and `--scores`."""

import pytest

from referee import HandStart, Position, When, load_rule_book
from tenkame import InputError
from tenkame.standing import Standing


def position(*typed, seats=(0, 1, 2, 3), **options):
    log = [HandStart(when=When.at(0), seats=seats, oya=1)]
    return Standing.parse(*typed, **options).position(log, load_rule_book("tenhou"))


@pytest.mark.parametrize("typed", ["S3", "ｓ３", "南3", "南三局", " south 3", "S-3", "南場３局"])
def test_a_round_however_it_is_typed(typed):
    assert position(typed) == Position(1, 3, 1, 0, 0, (25000,) * 4)


@pytest.mark.parametrize("typed", [("E1", "２"), ("E1-2",), ("東1局2本場",), ("東一局 二本場", 2)])
def test_counters_go_with_the_round_or_apart(typed):
    assert position(*typed, sticks="1") == Position(0, 1, 1, 2, 1000, (25000,) * 4)


@pytest.mark.parametrize(
    "typed",
    [
        "25000 49500 -500 26000",
        "25000,49500,-500,26000",
        "25,000 49,500 -500 26,000",
        "25,000, 49,500, -500, 26,000",
        "25,000,49,500,-500,26,000",
        "２５０００、４９５００、－５００、２６０００",
        "25000/49500/-500/26000",
        [25000, "49,500", -500, 26000],
    ],
)
def test_scores_however_they_are_typed(typed):
    assert position("E2", scores=typed).scores == (25000, 49500, -500, 26000)


def test_a_score_of_three_digits_is_not_joined_to_the_one_before():
    assert position("E2", scores="50000,900,24100,25000").scores == (50000, 900, 24100, 25000)


def test_three_players_scores_go_to_the_sides_where_they_sit():
    assert position("E1", seats=(0, 1, 3)).scores == (35000, 35000, 0, 35000)
    for typed in ("30000 35000 40000", "30000 35000 0 40000"):
        assert position("E1", scores=typed, seats=(0, 1, 3)).scores == (30000, 35000, 0, 40000)


@pytest.mark.parametrize(
    ("standing", "options", "message"),
    [
        ("E5", {}, "not a round"),
        ("X1", {}, "not a round"),
        (None, {"honba": 1}, "need the round too"),
        ("E1-1", {"honba": 2}, "differs"),
        ("E1", {"sticks": "-1"}, "sticks: give a number from 0"),
        ("E1", {"scores": "25000"}, "one for each player"),
        ("E1", {"scores": "250 250 250 250"}, "whole hundreds"),
        ("E1", {"scores": "35000 35000 35000"}, "4 play"),
        ("E1", {"scores": "25000 25000 25000 25000", "seats": (0, 1, 3)}, "seats 0, 1, 3"),
        ("E4", {"seats": (0, 1, 3)}, "3 players have no hand 4"),
    ],
)
def test_a_mistake_is_named(standing, options, message):
    with pytest.raises(InputError, match=message):
        position(standing, **options)
