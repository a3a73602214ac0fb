"""Each foul that only a hand's tiles can show, with an innocent twin."""

import pytest

from referee import Answer, RiichiWithdrawn
from tests.support.story import Story

PINFU = "123456p 56789s 99m"  # Waits on 4s and 7s.
NO_YAKU = "111p 456p 789s 56s 99m"
NOTEN = "123456p 5789s E 99m"


def opening(rules="yonma", hand=PINFU, **start):
    """Seat 1 has this hand, and the first go-round is over."""
    story = Story(rules, hands={1: hand} if hand else {}, **start)
    return story.turns(len(story.seats))


@pytest.mark.parametrize(("hand", "cause"), [(NOTEN, "incomplete"), (NO_YAKU, "no-yaku")])
def test_a_false_win_is_a_chombo(hand, cause):
    story = opening(hand=hand).turn(0, "4s").ron(1)
    assert (story.fouls, story.incidents[0].finding.cause) == ([("false-win", 1, "chombo")], cause)
    assert opening().turn(0, "4s").ron(1).fouls == []


def test_a_camera_judges_a_win_once_the_hand_is_shown():
    assert opening(hand=None).turn(0, "4s").ron(1).fouls == []
    assert opening(hand=None).turn(0, "4s").shows(1, NOTEN).ron(1).fouls == [
        ("false-win", 1, "chombo")
    ]
    assert opening(hand=None).turn(0, "4s").shows(1, PINFU).ron(1).deltas == [-1000, 1000, 0, 0]


def test_ron_in_furiten():
    foul = [("false-win", 1, "chombo")]
    assert opening().turn(0).turn(1, "7s").turn(2, "4s").ron(1).fouls == foul
    assert opening().turn(0).turn(1).turn(2, "7s").turn(3, "4s").ron(1).fouls == foul
    assert opening().turn(0, "7s").turn(1, "E").turn(2, "4s").ron(1).fouls == []
    assert (
        opening().turn(0).riichi(1, "E").turn(2, "7s").turns(3).turn(2, "4s").ron(1).fouls == foul
    )
    assert opening().turn(0).turn(1, "7s").turns(3).tsumo(1, "4s").fouls == []


def test_a_win_that_was_only_said_kills_the_hand_and_play_goes_on():
    story = opening().turn(0, "E").ron(1, only_said=True).turns(2).presses(0)
    assert story.fouls == [("false-win", 1, "dead-hand"), ("button-press", 0, "chombo")]


def test_with_three_players_a_false_win_is_a_chombo_only_if_the_hand_runs_out():
    def falsely_won():
        return opening("sanma", NOTEN).turn(0, "4s").ron(1)

    assert falsely_won().fouls == [("false-win", 1, "dead-hand")]
    assert falsely_won().until(0).deltas == [4000, -8000, 4000, 0]
    assert falsely_won().turns(1).tsumo(2, "E").result.kind == "win"


@pytest.mark.parametrize("rules", ["yonma", "sanma"])
def test_noten_riichi_shows_at_the_draw_and_not_before(rules):
    assert opening(rules, NOTEN).turn(0).riichi(1, "W").until(0).fouls == [
        ("noten-riichi", 1, "chombo")
    ]
    assert opening(rules, NOTEN).turn(0).riichi(1, "W").tsumo(2, "E").fouls == []
    assert opening(rules).turn(0).riichi(1, "W").until(0).fouls == []
    unseen = opening(rules, None).turn(0).riichi(1).until(0, "?")
    assert unseen.fouls == []
    assert unseen.shows(1, NOTEN).fouls == [("noten-riichi", 1, "chombo")]


@pytest.mark.parametrize(("rules", "then"), [("yonma", ["noten-riichi"]), ("sanma", [])])
def test_a_riichi_that_has_gone_dead(rules, then):
    story = opening(rules).turn(0).riichi(1, "W").staff_enter(1, "tile-count").until(0)
    assert [i.rule for i in story.incidents] == ["tile-count", *then]


def test_waiting_only_on_a_fifth_copy_is_noten():
    assert opening(hand="123456789m 1111p").turn(0).riichi(1, "W").until(0).fouls == [
        ("noten-riichi", 1, "chombo")
    ]


def kan_in_riichi(rules, hand, drawn, kan=None, seen=True):
    story = opening(rules, hand if seen else None).turn(0).riichi(1, "W")
    return (
        story.turns(len(story.seats) - 1)
        .draws(1, drawn if seen else "?")
        .ankan(1, kan or drawn)
        .turn(1, "W")
    )


@pytest.mark.parametrize(
    ("hand", "drawn", "kan", "in_yonma", "in_sanma"),
    [
        ("111p 456p 789s 56s 99m", "1p", "1p", None, None),
        ("1112p 456s 789s 999m", "1p", "1p", "changes-wait", "changes-wait"),
        ("111123p 789s 56s 99m", "4p", "1p", "not-the-draw", "not-the-draw"),
        ("111222333p 11s 79s", "1p", "1p", None, "changes-sets"),
        ("1112234567999p", "9p", "9p", None, "changes-sets"),
    ],
)
def test_a_kan_in_riichi(hand, drawn, kan, in_yonma, in_sanma):
    for rules, cause in (("yonma", in_yonma), ("sanma", in_sanma)):
        found = [
            (i.rule, i.finding.cause, i.penalty)
            for i in kan_in_riichi(rules, hand, drawn, kan).incidents
        ]
        assert found == ([("riichi-kan", cause, "chombo")] if cause else [])


def test_a_kan_in_riichi_is_checked_backwards_once_the_hand_is_shown():
    story = kan_in_riichi("yonma", None, "1p", seen=False).until(0, "?")
    assert story.fouls == []
    assert story.shows(1, "2p 456s 789s 999m").fouls == [("riichi-kan", 1, "chombo")]
    assert (
        kan_in_riichi("yonma", None, "1p", seen=False)
        .until(0, "?")
        .shows(1, "456p 789s 56s 99m")
        .fouls
        == []
    )


def test_furiten_riichi_is_a_chombo_with_three_players_only():
    assert opening("sanma").turn(0).riichi(1, "7s").fouls == [("furiten-riichi", 1, "chombo")]
    assert opening("sanma").turn(0).riichi(1, "W").turn(2, "4s").turn(0).fouls == [
        ("furiten-riichi", 1, "chombo")
    ]
    assert opening("sanma").turn(0).riichi(1, "W").turn(2, "4s").ron(1).fouls == []
    assert opening().turn(0).riichi(1, "7s").fouls == []


def test_furiten_riichi_is_checked_backwards_and_voids_the_win():
    story = (
        opening("sanma", None)
        .turn(0)
        .riichi(1, "?", "7s")
        .turns(2)
        .draws(1, "4s")
        .shows(1, PINFU)
        .ron(1, target=1)
    )
    assert (story.fouls, story.result.kind) == ([("furiten-riichi", 1, "chombo")], "chombo")


def test_with_four_players_a_riichi_cannot_be_withdrawn():
    story = opening().turn(0).riichi(1, "W").add(RiichiWithdrawn, actor=1).turn(2, "4s").ron(1)
    assert story.fouls == [("riichi-withdrawn", 1, "warning")]
    assert "riichi" in story.yaku


def test_with_three_it_can_until_the_next_discard_at_the_cost_of_its_stick_and_its_win():
    def withdrawn(discard="W"):
        return opening("sanma").turn(0).riichi(1, discard).add(RiichiWithdrawn, actor=1)

    assert withdrawn().fouls == [("riichi-withdrawn", 1, "deposit")]
    assert withdrawn().turns(1).result.deposits == [0, 1000, 0, 0]
    assert withdrawn().turn(2, "4s").ron(1).fouls[1:] == [("barred-action", 1, "dead-hand")]
    assert withdrawn().turns(2).riichi(1, "W").turn(2, "4s").ron(1).result.kind == "win"
    assert withdrawn("7s").turns(2).tsumo(1, "4s").result.kind == "win"
    late = opening("sanma").turn(0).riichi(1, "W").turn(2).add(RiichiWithdrawn, actor=1)
    assert late.fouls == [("riichi-withdrawn", 1, "staff")]


def test_dealing_into_an_open_riichi_with_a_safe_tile_takes_the_tile_back():
    story = (
        Story("sanma", hands={1: PINFU, 2: NOTEN})
        .turns(4)
        .riichi(1, "W", open=True)
        .turn(2, "4s")
        .ron(1)
    )
    assert story.discards(2, "E").turns(3).fouls == [("open-riichi-deal-in", 2, "dead-hand")]
    assert story.result.kind is None


def test_dealing_in_with_no_safe_tile_pays_yakuman_without_shop_points():
    story = opening("sanma").turn(0).riichi(1, "W", open=True).turn(2, "4s").ron(1)
    assert (story.deltas, story.result.question.needs) == (None, ("ura", "forced"))
    story.add(Answer, forced=True)
    assert (story.fouls, story.deltas, story.result.shop_points) == (
        [],
        [0, 33000, -32000, 0],
        [0] * 4,
    )


@pytest.mark.parametrize(("rules", "penalty"), [("yonma", "chombo"), ("sanma", "staff")])
def test_nine_terminals_needs_nine(rules, penalty):
    def claimed(drawn):
        return Story(rules, hands={0: "19m 19p 19s E S 23456p"}).draws(0, drawn).ends_drawn()

    assert claimed("7p").fouls == [("false-nine-terminals", 0, penalty)]
    assert (claimed("W").fouls, claimed("W").result.reason) == ([], "nine-terminals")


@pytest.mark.parametrize(
    ("shown", "sorted_"),
    [
        (PINFU, True),
        ("99m 98765s 654321p", True),
        ("99m 56789s 123456p", True),
        ("132456p 56789s 99m", False),
        ("123p 56789s 456p 99m", False),
    ],
)
def test_a_winning_hand_is_shown_sorted(shown, sorted_):
    story = opening(hand=None).turn(0, "4s").shows(1, shown).ron(1)
    assert story.fouls == [("unsorted-hand", 1, "warning")] * (not sorted_)
    assert story.result.kind == "win"


@pytest.mark.parametrize(
    ("rules", "hidden", "fouls"), [("sanma", True, 1), ("sanma", None, 0), ("yonma", True, 0)]
)
def test_ura_indicators_are_turned_for_all_to_see(rules, hidden, fouls):
    story = opening(rules).turn(0).riichi(1, "W").turn(2, "4s").ron(1, ura_hidden=hidden)
    assert story.fouls == [("ura-not-shown", 1, "warning")] * fouls


def test_play_that_goes_on_after_a_chombo_accuses_nobody_else():
    story = opening().turn(0, "E").ron(1).turn(1, "W").turn(2, "4s").ron(1, 3)
    assert (story.fouls, story.result.kind) == ([("false-win", 1, "chombo")], "chombo")


def test_the_winning_tile_may_be_shown_with_the_hand():
    assert opening(hand=None).turn(0, "4s").shows(1, "123456p 456789s 99m").ron(1).deltas == [
        -1000,
        1000,
        0,
        0,
    ]


def test_riichi_with_an_open_hand_is_no_yaku():
    story = (
        opening(hand="22p 456p 678s 34m 88m E")
        .turn(0, "2p")
        .calls(1)
        .discards(1, "E")
        .turns(3)
        .riichi(1, "W")
    )
    assert story.turn(2, "5m").ron(1).yaku == {"tanyao": 1}


@pytest.mark.parametrize(
    ("slip", "note"),
    [
        (lambda story: story.turn(1, "E", "C"), "seat 1 plays a C that it does not hold"),
        (
            lambda story: story.turn(1, "W").turn(2, "4s").ron(1, target=0),
            "seat 1 wins with no tile to win on",
        ),
        (lambda story: story.turns(1, "9m").turns(2, "9m"), "more than four of 9m"),
    ],
)
def test_what_cannot_be_is_noted_and_accuses_nobody(slip, note):
    story = slip(opening().turn(0))
    assert story.fouls == []
    assert any(note in oddity for oddity in story.judgement.hands[0].oddities)
