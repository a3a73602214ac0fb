import pytest

from referee import RiverSeen
from tests.support.story import Story

FOUL = [("six-per-row", 1, "sure", "warning")]


def test_rows_of_six_are_fine():
    assert Story().fills(1, *[0] * 6, *[1] * 6, 2).findings == []


@pytest.mark.parametrize(
    "rows", [[0] * 7, [0] * 6 + [1] * 7, [0] * 5 + [1], [0] * 6 + [1] * 3 + [2]]
)
def test_a_seventh_tile_or_an_early_row_is_a_foul_when_it_lands(rows):
    story = Story().fills(1, *rows)
    assert story.findings == FOUL
    assert story.incidents[0].t == story.t


@pytest.mark.parametrize("rest", [[2] * 9, [2] * 6 + [3]])
def test_a_long_third_row_and_a_fourth_row_are_fine(rest):
    assert Story().fills(1, *[0] * 6, *[1] * 6, *rest).findings == []


def test_one_incident_for_each_faulty_row():
    assert Story().fills(1, *[0] * 8, 1).findings == FOUL
    assert Story().fills(1, *[0] * 5, *[1] * 7).findings == FOUL * 2


def test_the_next_tile_takes_the_place_of_a_called_one():
    assert Story().fills(1, *[0] * 6).calls(2).fills(1, 0, 1).findings == []


def test_a_row_left_at_five_by_a_call_is_short():
    assert Story().fills(1, *[0] * 6).calls(2).fills(1, 1).findings == FOUL


def test_mending_the_row_closes_the_incident():
    story = Story().fills(1, *[0] * 7)
    assert story.incidents[0].finding.mended_at is None
    story.add(RiverSeen, actor=1, rows=(6, 1))
    assert story.incidents[0].finding.mended_at == story.t


def test_a_count_that_rests_on_a_doubtful_sighting_is_for_review():
    story = Story().add(RiverSeen, actor=1, rows=(5,), confidence=0.6).fills(1, 1)
    assert story.findings == [("six-per-row", 1, "review", "warning")]


def test_a_tile_that_may_have_landed_in_a_blind_spell_raises_nothing():
    story = Story().fills(1, *[0] * 6).goes_blind(5).discards(1, row=0, after=5.5, give_or_take=3)
    assert story.findings == []
