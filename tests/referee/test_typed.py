"""Tiles, winds and numbers read the same however they are typed."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee import NAMES, parse_tiles
from referee.tiles import parse_wind
from referee.typed import parse_number
from tenkame import InputError, score


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("１２３ｍ　４０６ｐ", "123m 406p"),
        ("一二三萬四伍六筒789索", "123m 456p 789s"),
        ("789s東東23s", "789s 11z 23s"),
        ("東南西北白發発中", "12345667z"),
        ("赤5p、4赤五6万・r5s 5PR", "0p 406m 0s 0p"),
        ("1ピン 2ｿｰ 3ソウ 九マン", "1p 23s 9m"),
        ("5mr5pr ｅ Ｐｗ", "0m 0p 1z Pw"),
    ],
)
def test_tiles(typed, plain):
    assert parse_tiles(typed) == parse_tiles(plain)


@pytest.mark.parametrize("typed", ["5白", "赤3p", "123", "8z", "萬", "1" * 100_000], ids=len)
def test_what_is_not_tiles_is_refused(typed):
    with pytest.raises(ValueError, match=r"not tiles|honours"):
        parse_tiles(typed)


@pytest.mark.parametrize("typed", ["S", "ｓ", " South", "南", "南家", "南場"])
def test_winds(typed):
    assert parse_wind(typed) == "S"


@pytest.mark.parametrize(
    ("typed", "number"),
    [
        *((typed, 25000) for typed in (25000, "２５，０００", "25,000点", "二万五千", "2万5000")),
        *((typed, -1200) for typed in ("-1200", "−1,200", "ー１２００", "▲1200")),
        *((typed, 12) for typed in ("十二", "１２本場", " +12 ")),
        ("〇", 0),
    ],
)
def test_numbers(typed, number):
    assert parse_number(typed) == number


@pytest.mark.parametrize(
    "typed", ["", "-", "点", "2,50", "25.000", "1e3", "千万", "9" * 5000], ids=len
)
def test_what_is_not_a_whole_number_is_refused(typed):
    with pytest.raises(ValueError, match="not a whole number"):
        parse_number(typed)


@given(st.text("0159mpszrPwE赤五東萬万千ソー,　-", max_size=10))
def test_any_text_is_read_or_refused(typed):
    with suppress(ValueError):
        assert set(parse_tiles(typed)) <= NAMES
    with suppress(ValueError):
        assert parse_number(str(parse_number(typed))) == parse_number(typed)


def test_a_hand_scores_the_same_from_a_japanese_keyboard():
    plain = score("234m456p789s11z23s", "4s", riichi=True, seat="E", dora="C", honba=1)
    typed = score("234m456p789s東東23s", "四索", riichi=True, seat="Ｅ", dora="中", honba="１")
    assert typed == plain
    with pytest.raises(InputError, match="honba: give a number from 0 to 99"):
        score("234m456p789s11z23s", "4s", riichi=True, honba=-1)
