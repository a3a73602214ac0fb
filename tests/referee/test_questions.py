"""A payment is right, or it is a question that names what is missing."""

from dataclasses import replace

import pytest

import referee
from referee import FIRST_HAND, Answer, ClosedKan, Indicator
from referee.ledger.result import Question
from tests.support.games import TANYAO_PINFU, nearly_nagashi, opening, won
from tests.support.story import Story, changed

NAGASHI, ONE_TENPAI = [-4000, 8000, -2000, -2000], [3000, -1000, -1000, -1000]


def result(story, start=FIRST_HAND, rules=None):
    return referee.judge(story.log, rules or story.rules, start).hands[-1].result


def needs(story, *others, **options):
    question = result(story, *others, **options).question
    return question and question.needs


def test_with_no_standing_a_win_has_its_worth_and_no_deltas():
    unpaid = result(won(), start=None)
    assert (unpaid.deltas, unpaid.question.needs) == (None, ("counters",))
    assert unpaid.wins[0].to_json()["points"] == 2000
    assert result(won()).deltas == [0, 2000, -2000, 0]


@pytest.mark.parametrize(
    ("tiles", "by_round"),
    [("234m 567m 88p 23s EEE", {"E": 1300, "S": None}), (TANYAO_PINFU, None)],
)
def test_the_round_is_asked_only_where_it_changes_the_payment(tiles, by_round):
    story = opening().turn(0, "4s").shows(2, tiles).ron(2)
    assert result(story, None).wins[0].points_by_round == by_round
    assert ("round" in needs(story, None)) == bool(by_round)


def test_ura_indicators_are_asked_for_and_one_answer_settles_it():
    story = won(riichi=True)
    assert (result(story).deltas, needs(story)) == (None, ("ura",))
    assert result(story.add(Answer, ura_markers=("7p",))).deltas == [0, 13000, -12000, 0]


def test_with_no_dealer_one_question_holds_all_the_rest_too():
    story = Story(dealer=None, dora_marker="F").discards(0).riichi(1, "W").turn(2, "4s")
    story.shows(1, "234m 567m 88p 23s EEE").ron(1)
    assert set(needs(story, None)) == {"dealer", "round", "ura", "counters"}


def test_nothing_is_asked_of_a_yakuman():
    story = opening().turn(0).riichi(1, "W").turn(2, "C").shows(1, "19m 19p 19s ESWNPFF").ron(1)
    assert result(story).deltas == [0, 33000, -32000, 0]


def with_a_kan_of_fives(*indicators):
    story = opening().turn(0).draws(1).add(ClosedKan, actor=1, consumed=("5p",) * 4, face_down=2)
    for indicator in indicators:
        story.add(Indicator, dora_marker=indicator)
    return story.turn(1, "9s").turn(2, "4s").shows(1, "234m 567m 88p 23s").ron(1)


def test_a_closed_kan_holds_the_sets_red_fives_or_they_are_asked_for():
    story = with_a_kan_of_fives("F")
    assert dict(result(story).wins[0].value.yaku) == {"tanyao": 1, "red-five": 1}
    assert [e.consumed[-1] for e in story.judgement.hands[0].events if e.type == "ankan"] == ["5pr"]
    unsaid = changed("yonma", "tiles", red_fives=None)
    assert needs(story, rules=unsaid) == ("red-fives",)
    assert result(story.add(Answer, red_fives=1), rules=unsaid).deltas == result(story).deltas


def test_a_kans_indicator_that_was_not_seen_is_asked_for():
    assert needs(with_a_kan_of_fives()) == ("dora",)


def test_a_closed_kans_indicator_counts_for_a_win_on_its_replacement_tile():
    story = opening().turn(0).draws(1).add(ClosedKan, actor=1, consumed=("4p",) * 4, face_down=2)
    story.draws(1, "4s").shows(1, "234m 567m 88p 23s").add(referee.Win, actor=1, target=1, pai="4s")
    assert needs(story) == ("dora",)


def test_a_five_that_may_be_red_is_asked_about():
    assert needs(won(unsure_fives=1)) == ("red-fives",)


@pytest.mark.parametrize(
    ("shown", "asked"),
    [("234m 234p 234s 999s E", None), ("234m 234p 999s 23s EE", ("winning-tile",))],
)
def test_a_hidden_winning_tile_is_asked_for_only_if_it_matters(shown, asked):
    story = opening().turn(0).draws(1).shows(1, shown).add(referee.Win, actor=1, target=1)
    assert needs(story) == asked


def test_tenpai_is_asked_for_when_the_wall_runs_out_unseen():
    story = Story().discards(0, "1m").until(1)
    assert needs(story) == ("tenpai",)
    assert result(story.add(Answer, tenpai=(1, 2))).deltas == [-1500, 1500, 1500, -1500]


@pytest.mark.parametrize(
    ("name", "rules", "deltas", "asked"),
    [
        ("play-after-four-kans", "tenhou", [0] * 4, None),
        ("riichi-without-ura", "tenhou", None, ("ura",)),
        ("open-riichi-unseen-hand", "sanma", None, ("forced",)),
    ],
)
def test_records_that_do_not_say_enough(shared, name, rules, deltas, asked):
    record = referee.read_record((shared.parent / "cases" / f"{name}.jsonl").read_bytes())
    (hand,) = referee.judge(record.events, referee.load_rule_book(rules)).hands
    assert (hand.result.deltas, hand.result.question and hand.result.question.needs) == (
        deltas,
        asked,
    )
    assert any("goes on after" in odd for odd in hand.oddities) == (asked is None)


@pytest.mark.parametrize(
    ("draws_left", "dealer", "is_paid"), [(60, 1, True), (60, 0, False), (3, 1, False)]
)
def test_after_an_unread_ending_the_deal_passing_early_shows_that_no_counter_is_due(
    draws_left, dealer, is_paid
):
    story = opening().turn(0).until(draws_left).shows(2, "123m")
    story.deals(dealer, dora_marker="F").discards(dealer, "4s").shows(3, TANYAO_PINFU).ron(3)
    assert needs(story) == (None if is_paid else ("counters",))


def test_a_hand_with_no_discard_does_not_add_a_player_to_the_game():
    story = Story("tenhou", seats=(0, 1, 2), dora_marker="F").discards(0, "9m").turns(3, "9m")
    story.seats = (0, 1, 2, 3)
    story.deals(0).shows(0, "19m 19p 19s ESWN 2345p").ends_drawn()
    story.seats = (0, 1, 2)
    story.deals(0).discards(0, "9m")
    hands = referee.judge(story.log, story.rules, FIRST_HAND).hands
    assert [hand.start.seats for hand in hands] == [(0, 1, 2)] * 3


@pytest.mark.parametrize(
    "story",
    [
        nearly_nagashi({5: "2s"}),
        nearly_nagashi({5: "?", 9: "?"}),
        nearly_nagashi({}, reading=0.5),
        nearly_nagashi({}, dealer=None),
    ],
    ids=["one other tile", "two unread", "faint", "start unseen"],
)
def test_a_nagashi_mangan_that_is_in_doubt_is_asked_about_and_either_answer_settles_it(story):
    start = replace(FIRST_HAND, dealer=0)
    assert result(story, start).question == Question(("tenpai", "nagashi"), 1)
    assert result(story.add(Answer, tenpai=(0,), nagashi=(1,)), start).deltas == NAGASHI
    assert result(story.add(Answer, nagashi=()), start).deltas == ONE_TENPAI


def test_a_river_that_is_plainly_a_nagashi_mangan_or_plainly_not_is_paid_and_can_be_overruled():
    assert result(nearly_nagashi({5: "2s", 9: "2s"})).deltas == ONE_TENPAI
    assert result(nearly_nagashi({})).deltas == NAGASHI
    assert result(nearly_nagashi({}).add(Answer, nagashi=())).deltas == ONE_TENPAI


def test_more_red_fives_than_the_hand_has_fives_do_not_settle_the_question():
    story = won(unsure_fives=1)
    assert needs(story.add(Answer, red_fives=2)) == ("red-fives",)
    assert result(story.add(Answer, red_fives=1)).deltas == [0, 3900, -3900, 0]


def test_one_count_of_red_fives_does_not_pay_two_winners():
    story = won(unsure_fives=1).shows(3, "345m 345p 678s 22p 56s").ron(3, unsure_fives=1)
    assert needs(story.add(Answer, red_fives=1)) == ("hand",)


def test_a_dealer_whose_first_tile_was_not_counted_keeps_every_tile_shown():
    story = Story(dealer=None).discards(0, "E").turn(1, "N").turn(2, "4s")
    story.add(Indicator, dora_marker="S").shows(0, "234m 456p 23456s 88s").ron(0)
    judgement = referee.judge(story.log, story.rules, replace(FIRST_HAND, dealer=0))
    assert (judgement.incidents, judgement.hands[0].result.deltas) == ([], [2900, 0, -2900, 0])


@pytest.mark.parametrize(("seats", "kind"), [((0, 1, 2), "exhaustive"), ((0, 1, 2, 3), None)])
def test_one_unseen_north_may_have_emptied_the_wall(seats, kind):
    story = Story("tenhou", seats=seats).until(1).ends_drawn(tenpai=())
    assert result(story).kind == kind
