"""Each foul that a move shows, with an innocent twin."""

import pytest

from referee import DrawnHand, Riichi
from tests.support.story import Story


def opening(rules="yonma", **start):
    return Story(rules, hands={}, **start).turn(0, "3m")


def early_draw_by_2(rules="yonma"):
    return opening(rules).draws(1).draws(2).discards(1, "9p").discards(2, "1s")


def test_after_a_premature_draw_a_call_is_barred_and_kills_the_hand():
    story = early_draw_by_2().turn(3, "E").calls(2)
    assert story.fouls == [("premature-draw", 2, "no-calls"), ("barred-action", 2, "dead-hand")]
    assert story.discards(2).turns(3).riichi(2).fouls[-1] == ("barred-action", 2, "dead-hand")
    assert len(story.fouls) == 3


def test_after_a_premature_draw_ron_is_a_chombo_but_a_self_draw_stands():
    assert early_draw_by_2().turn(3, "E").ron(2).fouls[1:] == [("barred-action", 2, "chombo")]
    story = early_draw_by_2().turns(3).tsumo(2, "E")
    assert (len(story.fouls), story.result.kind) == (1, "win")


def test_where_a_premature_draw_is_a_warning_it_bars_nothing():
    assert len(early_draw_by_2("sanma").turn(0, "E").calls(2).fouls) == 1


def test_a_barred_action_is_no_surer_than_what_bars_it():
    story = (
        opening().draws(1).draws(2, confidence=0.7).discards(1).discards(2).turn(3, "E").calls(2)
    )
    assert [i.certainty for i in story.incidents] == ["review", "review"]


@pytest.mark.parametrize(("rules", "too_few"), [("yonma", "dead-hand"), ("sanma", "staff")])
def test_a_doubled_or_a_skipped_draw_is_reported_once(rules, too_few):
    assert opening(rules).draws(1).turn(1).turns(9).fouls == [("tile-count", 1, "dead-hand")]
    assert opening(rules).discards(1).turns(9).fouls == [("tile-count", 1, too_few)]
    assert opening(rules).turns(10).fouls == []


def test_drawing_another_players_tile():
    assert opening().turn(2).fouls == [("tile-count", 2, "dead-hand")]
    assert opening().calls(2).discards(2).turn(3).fouls == []


def test_a_kan_needs_its_replacement_but_a_flower_can_wait():
    assert opening().draws(1).ankan(1, "E").discards(1).fouls == [("tile-count", 1, "dead-hand")]
    assert opening().draws(1).ankan(1, "E").turn(1).fouls == []
    assert (
        opening("sanma")
        .draws(1)
        .sets_aside(1)
        .discards(1)
        .draws(2)
        .draws(1)
        .discards(2)
        .turns(6)
        .fouls
        == []
    )


def test_tiles_are_not_counted_across_a_blind_spell_or_on_a_guess():
    assert opening().goes_blind(1).discards(1, after=2).turn(3).fouls == []
    assert opening().draws(1, confidence=0.5).turn(1).fouls == []


@pytest.mark.parametrize(
    ("rules", "seat", "kind", "using", "valid"),
    [
        ("yonma", 1, "chi", "24m", True),
        ("yonma", 1, "chi", "46m", False),
        ("yonma", 1, "chi", "24p", False),
        ("yonma", 2, "chi", "24m", False),
        ("sanma", 1, "chi", "24m", False),
        ("yonma", 2, "pon", "33m", True),
        ("yonma", 2, "pon", "34m", False),
        ("yonma", 2, "daiminkan", "333m", True),
        ("yonma", 2, "daiminkan", "33m3p", False),
    ],
)
def test_a_meld_must_be_a_set_from_the_right_seat(rules, seat, kind, using, valid):
    assert opening(rules).calls(seat, kind, using).fouls == [
        ("invalid-meld", seat, "dead-hand")
    ] * (not valid)


@pytest.mark.parametrize(("blind_s", "fouls"), [(0.5, 1), (3, 0)])
def test_a_call_that_may_have_been_made_in_a_blind_spell_is_not_judged(blind_s, fouls):
    assert len(opening().goes_blind(blind_s).calls(2, "chi", "45m").fouls) == fouls


def test_an_added_kan_needs_its_pon():
    assert opening().draws(1).kakan(1, "3m").fouls == [("invalid-meld", 1, "dead-hand")]
    assert opening().calls(1).discards(1).turns(3).draws(1).kakan(1, "3m").fouls == []


@pytest.mark.parametrize(
    ("kind", "using", "discard", "foul"),
    [
        ("chi", "45m", "3m", True),
        ("chi", "40m", "6m", True),
        ("chi", "24m", "6m", False),
        ("chi", "45m", "2m", False),
        ("pon", "33m", "3m", True),
        ("pon", "33m", "4m", False),
    ],
)
def test_swapping_a_call(kind, using, discard, foul):
    assert (
        opening().calls(1, kind, using).discards(1, discard).fouls
        == [("swap-call", 1, "dead-hand")] * foul
    )


def test_a_swap_is_allowed_with_three_players_and_doubtful_if_badly_read():
    assert opening("sanma").calls(1).discards(1, "3m").fouls == []
    assert opening().calls(1).discards(1, "3m", reading=0.85).incidents[0].certainty == "review"


def test_a_chi_that_leaves_nothing_legal_to_discard_kills_the_hand_and_play_goes_on():
    story = (
        Story(hands={1: "1123444m 55p 1z 99s 2z"})
        .turn(0, "5p")
        .calls(1)
        .discards(1, "E")
        .turn(2, "9s")
    )
    story.calls(1).discards(1, "S").turns(2).turn(0, "1m").calls(1, "chi", "23m").discards(
        1, "4m"
    ).turns(8)
    assert story.fouls == [("swap-call", 1, "dead-hand")]


def test_a_hand_in_riichi_may_not_change():
    def in_riichi():
        return opening().riichi(1, "9p").turns(3)

    assert in_riichi().turn(1, "5p", "E").fouls == [("riichi-hand-change", 1, "dead-hand")]
    assert in_riichi().calls(1).fouls == [("riichi-hand-change", 1, "dead-hand")]
    assert in_riichi().draws(1).discards(1, "E", tsumogiri=False).fouls == [
        ("riichi-hand-change", 1, "dead-hand")
    ]
    assert in_riichi().turn(1, "5p").fouls == in_riichi().turn(1, "?", "E").fouls == []


@pytest.mark.parametrize(("rules", "penalty"), [("yonma", "bust"), ("sanma", "staff")])
def test_riichi_needs_a_thousand_points(rules, penalty):
    assert opening(rules, scores=(9000, 900, 9000, 9000)).riichi(1).fouls == [
        ("riichi-without-points", 1, penalty)
    ]
    assert (
        opening(rules, scores=(9000, 1000, 9000, 9000)).riichi(1).fouls
        == opening(rules).riichi(1).fouls
        == []
    )


def test_riichi_needs_a_draw_left_with_three_players_only():
    assert opening("sanma").until(3).riichi(2).fouls == [("riichi-without-draw", 2, "dead-hand")]
    assert opening("sanma").until(4).riichi(1).fouls == opening().until(2).riichi(0).fouls == []


def test_no_kan_on_the_last_tile_and_no_draw_after_it():
    assert opening().until(1).draws(1).ankan(1, "E").draws(1).fouls == [
        ("last-tile-kan", 1, "dead-hand")
    ]
    assert opening().until(0).draws(2).fouls == [("last-tile-kan", 2, "dead-hand")]
    assert opening().until(2).draws(0).ankan(0, "E").turn(0).fouls == []


def test_a_flower_is_set_aside_and_never_discarded():
    assert opening("sanma").turn(1, "flower").fouls == [("flower-discard", 1, "warning")]
    assert opening("sanma").draws(1, "flower").sets_aside(1).turn(1).fouls == []


def test_declaring_riichi_twice_changes_nothing():
    assert (
        opening()
        .riichi(1)
        .turns(3)
        .draws(1)
        .add(Riichi, actor=1)
        .discards(1)
        .turns(1)
        .result.deposits[1]
        == 1000
    )


def test_a_miscount_in_what_a_camera_saw_is_never_sure():
    story = Story().discards(0, confidence=0.99).discards(1, confidence=0.99)
    assert [(i.rule, i.certainty) for i in story.incidents] == [("tile-count", "review")]


def test_a_hand_given_up_after_a_blind_spell_in_its_first_turns_has_not_run_out():
    story = Story().discards(0, "1s").goes_blind(5).add(DrawnHand, after=6)
    assert story.result.question.needs == ("ending",)
