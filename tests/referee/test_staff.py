"""Staff's entries, rulings and corrections are events like any other."""

import pytest

from referee import CAUSES, Ruling, foul_name, foul_sentence
from tests.referee.test_fouls_in_shown_hands import opening
from tests.support.story import Story


@pytest.mark.parametrize(
    ("rule", "cause", "in_yonma", "in_sanma"),
    [
        ("empty-call", "after-discard", "deposit", "dead-hand"),
        ("empty-call", "otherwise", "deposit", None),
        ("wrong-call-word", None, "check-tile", None),
        ("exposed-tile", None, "check-tile", None),
        ("exposed-tile", "objected", "check-tile", "staff"),
        ("collapse", None, "staff", "staff"),
        ("wall-manners", "rinshan-not-lowered", "warning", None),
        ("conduct", "slamming", "warning", "warning"),
        ("conduct", "shamisen-deal-in", "staff", "warning"),
        ("open-riichi-deal-in", None, None, "dead-hand"),
    ],
)
def test_what_only_people_notice(rule, cause, in_yonma, in_sanma):
    for rules, penalty in (
        ("yonma", in_yonma),
        ("sanma", in_sanma),
        ("tenhou", "staff" * (rule == "collapse")),
    ):
        assert opening(rules).staff_enter(1, rule, cause=cause).fouls == (
            [(rule, 1, penalty)] if penalty else []
        )


def test_an_empty_call_costs_a_deposit_that_the_winner_takes():
    story = opening().turn(0, "E").staff_enter(2, "empty-call").turn(1, "W").turn(2, "4s").ron(1)
    assert (story.deltas, story.result.deposits) == ([0, 2000, -1000, 0], [0, 0, 1000, 0])


def test_an_empty_call_without_the_points_is_a_bust_when_the_hand_runs_out():
    story = opening(hand=None, game=True, scores=(33000, 900, 33100, 33000)).staff_enter(
        1, "empty-call"
    )
    assert story.fouls[1:] == [("riichi-without-points", 1, "bust")]
    assert story.until(0).ends_drawn(tenpai=(1,)).game.ranking[-1] == 1


@pytest.mark.parametrize("rule", ["empty-call", "wrong-call-word", "exposed-tile"])
def test_ron_on_a_check_tile_is_a_chombo_and_other_wins_stand(rule):
    def checked():
        return opening().turn(0).staff_enter(1, rule, pai="4s").turn(1, "W")

    assert checked().turn(2, "4s").ron(1).fouls[1:] == [("check-tile-ron", 1, "chombo")]
    assert (
        checked().turn(2, "7s").ron(1).result.kind
        == checked().turns(3).tsumo(1, "4s").result.kind
        == "win"
    )


def barred_pon():
    return (
        Story()
        .discards(0)
        .draws(1)
        .draws(2, confidence=0.7)
        .discards(1)
        .discards(2)
        .turn(3, "E")
        .calls(2)
    )


def test_dismissing_an_incident_takes_away_what_rested_on_it():
    story = barred_pon()
    assert story.add(Ruling, on=story.incidents[0].key, verdict="dismiss").fouls == []


def test_the_latest_ruling_stands_and_confirming_makes_both_sure():
    story, key = barred_pon(), barred_pon().incidents[0].key
    story.add(Ruling, on=key, verdict="dismiss")
    story.add(Ruling, on=key, verdict="confirm")
    assert [i.certainty for i in story.incidents] == ["sure", "sure"]


def test_staff_name_the_seat_and_choose_the_penalty_even_in_a_later_hand():
    story = opening("sanma").presses()
    key = story.incidents[0].key
    story.deals(0).add(Ruling, on=key, verdict="confirm", seat=2, penalty="chombo")
    assert story.judgement.hands[0].result.deltas == [4000, 4000, -8000, 0]


def test_every_foul_has_its_own_words_in_both_languages():
    for language in ("ja", "en"):
        words = [foul_name(rule, language) for rule in CAUSES]
        words += [foul_sentence(rule, cause, language) for rule in CAUSES for cause in CAUSES[rule]]
        assert len(set(words)) == len(words)
        assert all(word.isascii() == (language == "en") for word in words)
    assert len(CAUSES) == 28
