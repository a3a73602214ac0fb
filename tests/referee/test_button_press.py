import cProfile
import pstats

import pytest

from referee import ConsoleTouch, DrawnHand, HandStart, RiverSeen, Signal, Win
from tests.support.story import Story


def turns(story, count, seats=(0, 1, 2, 3)):
    story.discards(0)
    for turn in range(1, count):
        story.draws(seats[turn % len(seats)]).discards(seats[turn % len(seats)])
    return story


@pytest.mark.parametrize(
    ("rules", "penalty"), [("yonma", "chombo"), ("sanma", "staff"), ("tenhou", "warning")]
)
def test_opening_the_centre_in_mid_hand_is_a_foul_by_whoever_touched_it(rules, penalty):
    assert Story(rules).discards(0).presses(2).findings == [("button-press", 2, "sure", penalty)]


def test_a_press_that_opens_nothing_is_one_warning_however_it_bounces():
    story = Story().discards(0).presses(2, opens=False).presses(2, opens=False, after=0.2)
    assert story.findings == [("button-press", 2, "sure", "warning")]


def test_dice_and_presses_before_the_dealers_first_discard_are_nothing():
    assert Story().presses(0, opens=False).discards(0).add(Signal, kind="dice").findings == []


def test_opening_the_centre_before_the_first_discard_does_not_hide_later_fouls():
    assert [i.seat for i in Story().presses(0).discards(0).presses(3).incidents] == [3]


def test_the_seat_is_unknown_unless_exactly_one_player_was_seen():
    assert Story().discards(0).presses().incidents[0].seat is None
    story = Story().discards(0).add(ConsoleTouch, actor=1).presses(2, after=0)
    assert story.incidents[0].seat is None


def test_an_opening_with_no_press_heard_is_put_down_to_the_last_fingers_there():
    story = Story().discards(0).add(ConsoleTouch, actor=1).add(ConsoleTouch, actor=3)
    assert story.add(Signal, after=0.8, kind="centre-open").incidents[0].seat == 3


def test_a_hand_that_arrives_just_after_the_press_is_not_suspected():
    story = Story().discards(0).presses(2, opens=False).add(ConsoleTouch, after=0.35, actor=0)
    assert story.incidents[0].seat == 2


def test_a_shown_hand_ends_the_hand():
    assert Story().discards(0).add(Win, actor=1, target=0, pai="1m").presses(1).findings == []
    assert Story().discards(0).add(DrawnHand).presses(1).findings == []


@pytest.mark.parametrize(
    ("rules", "seats", "draws"),
    [("yonma", (0, 1, 2, 3), 70), ("tenhou", (0, 1, 2), 55), ("sanma", (0, 1, 2), 59)],
)
def test_an_empty_wall_ends_the_hand(rules, seats, draws):
    assert turns(Story(rules, seats), draws, seats).presses(1).findings == []
    assert len(turns(Story(rules, seats), draws - 1, seats).presses(1).findings) == 1


@pytest.mark.parametrize(("rules", "fouls"), [("tenhou", 0), ("yonma", 1)])
def test_four_winds_and_four_riichi_end_the_hand_where_the_rule_book_says_so(rules, fouls):
    winds, riichi = Story(rules), Story(rules)
    for seat in range(4):
        winds.turn(seat, "W")
        riichi.riichi(seat)
    assert len(winds.presses(0).findings) == len(riichi.presses(0).findings) == fouls


def test_after_a_long_pause_the_hand_may_have_ended_by_word():
    assert Story().discards(0).presses(2, after=60).incidents[0].certainty == "review"


def test_nothing_is_judged_across_a_blind_spell():
    assert Story().discards(0).goes_blind(5).presses(after=6).findings == []


def test_a_press_after_a_blink_is_for_review():
    story = Story().discards(0).goes_blind(0.8).presses(1, after=2)
    assert [incident.certainty for incident in story.incidents] == ["review"]


def test_the_next_hand_is_judged_afresh():
    story = Story().discards(0).presses(2).presses(3, after=5)
    story.add(HandStart, seats=(0, 1, 2, 3), oya=1).discards(1).presses(0)
    assert [(i.hand, i.seat) for i in story.incidents] == [(0, 2), (1, 0)]


@pytest.mark.parametrize(("third", "certainty"), [("S", "review"), ("W", "sure")])
def test_a_press_one_discard_short_of_four_winds_is_in_doubt(third, certainty):
    story = Story("tenhou").discards(0, "S").turn(1, "S").turn(2, third).draws(3).presses(3)
    assert [incident.certainty for incident in story.judgement.incidents] == [certainty]


def test_a_press_after_four_winds_with_one_misread_is_in_doubt():
    story = Story("tenhou").discards(0, "E").turn(1, "E").turn(2, "E").turn(3, "1m").presses(3)
    assert [incident.certainty for incident in story.judgement.incidents] == ["review"]


def test_a_look_at_the_wall_after_four_winds_leaves_the_abort_and_the_press_legal():
    story = Story("tenhou").discards(0, "S").turn(1, "S").turn(2, "S").turn(3, "S").draws(0)
    assert (story.presses(3).incidents, story.result.reason) == ([], "four-winds")


@pytest.mark.parametrize(("rules", "certainty"), [("tenhou", "review"), ("yonma", "sure")])
def test_after_three_riichi_a_fourth_may_have_been_missed_where_it_would_abort(rules, certainty):
    story = Story(rules).riichi(0).riichi(1).riichi(2).turn(3).presses(3)
    assert [incident.certainty for incident in story.judgement.incidents] == [certainty]


@pytest.mark.parametrize(("missed", "certainty"), [(0, "sure"), (2, "review")])
def test_each_turn_known_to_be_missed_brings_the_end_of_the_wall_nearer(missed, certainty):
    story = Story().discards(0).draws(1, confidence=0.5).discards(1).turns(64)
    for seat in range(missed):
        story.add(RiverSeen, actor=seat, rows=(6, 6), confidence=0.6)
    assert [incident.certainty for incident in story.presses(3).judgement.incidents] == [certainty]


def test_a_long_table_log_costs_no_more_than_its_length():
    def calls(presses):
        story = Story().discards(0)
        for _ in range(presses):
            story.add(Signal, kind="centre-button", after=3)
        with cProfile.Profile() as profile:
            assert len(story.findings) == presses
        return pstats.Stats(profile).total_calls

    assert calls(800) < 4.4 * calls(200)
