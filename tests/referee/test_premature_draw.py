import pytest

from referee import ClosedKan, SetAside
from tests.support.story import Story


def south_draws_early(story, by, **details):
    return story.discards(0).draws(1).draws(2, **details).discards(1, after=by)


def test_drawing_after_the_discard_is_fine():
    assert Story().discards(0).draws(1, after=0.05).discards(1).draws(2).findings == []


@pytest.mark.parametrize(
    ("rules", "seats", "penalty"),
    [
        ("yonma", (0, 1, 2, 3), "no-calls"),
        ("sanma", (0, 1, 2), "warning"),
        ("tenhou", (0, 1, 2), "warning"),
    ],
)
def test_drawing_well_before_it_is_a_foul(rules, seats, penalty):
    story = south_draws_early(Story(rules, seats), by=0.8)
    assert story.findings == [("premature-draw", 2, "sure", penalty)]
    assert story.incidents[0].t == 3


def test_only_the_best_estimates_being_apart_is_for_review():
    assert south_draws_early(Story(), by=0.4).findings == [
        ("premature-draw", 2, "review", "no-calls")
    ]


def test_within_the_margin_is_nothing():
    assert south_draws_early(Story(), by=0.25).findings == []


def test_a_draw_that_the_wall_did_not_confirm_is_for_review():
    assert south_draws_early(Story(), by=2, confidence=0.7).incidents[0].certainty == "review"


def test_the_dealers_first_discard_is_waited_for_too():
    assert [i.seat for i in Story().draws(1).discards(0).incidents] == [1]


def test_the_empty_side_is_skipped_with_three_players():
    story = Story("tenhou", (0, 1, 3)).discards(0).draws(1).draws(3).discards(1)
    assert [i.seat for i in story.incidents] == [3]


def test_it_stands_when_a_call_makes_the_player_put_the_tile_back():
    story = south_draws_early(Story(), by=1).calls(0).discards(0).draws(1).discards(1)
    assert [(i.rule, i.seat) for i in story.incidents] == [("premature-draw", 2)]


def test_drawing_before_a_callers_discard_is_a_foul():
    story = Story().discards(0).calls(2).draws(3).discards(2)
    assert [i.seat for i in story.incidents] == [3]


def test_a_kan_replacement_is_not_a_draw_and_excuses_no_later_one():
    story = (
        Story()
        .discards(0)
        .draws(1)
        .add(ClosedKan, actor=1, consumed=("E",) * 4)
        .draws(1)
        .discards(1)
    )
    assert story.findings == []
    story.draws(2).discards(2).draws(3).discards(3).draws(0).draws(1).discards(0)
    assert [i.seat for i in story.incidents] == [1]


def test_a_forgotten_flower_replacement_may_be_taken_at_any_time():
    story = Story("sanma", (0, 1, 2)).discards(0).draws(1).add(SetAside, actor=1, pai="flower")
    assert story.discards(1).draws(2).discards(2).draws(0).draws(1).discards(0).findings == []


def test_nothing_is_judged_across_a_blind_spell():
    assert Story().discards(0).draws(1).draws(2).goes_blind(2).discards(1, after=3).findings == []
