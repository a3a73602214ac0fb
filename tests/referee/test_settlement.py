"""Who pays whom when a hand ends, and how the game goes on."""

import pytest

from tests.referee.test_fouls_in_shown_hands import NOTEN, PINFU, opening
from tests.support.story import Story

ALSO_4S = "234567m 23s 888p 66m"
DRAGONS = "PP FF CC 123p 9m 1s 9s 1m"


def table(rules="yonma", hands=None, **start):
    """A game in which every hand is known, and noten unless given."""
    story = Story(rules, hands=dict.fromkeys(range(4), NOTEN) | (hands or {}), game=True, **start)
    return story.turns(len(story.seats))


def next_hand(story):
    position = story.game.position
    return position.dealer, position.honba, position.pot


@pytest.mark.parametrize(
    ("rules", "tenpai", "deltas"),
    [
        ("yonma", [1], [-1000, 3000, -1000, -1000]),
        ("yonma", [1, 2], [-1500, 1500, 1500, -1500]),
        ("yonma", [], [0] * 4),
        ("sanma", [1], [-1000, 2000, -1000, 0]),
        ("sanma", [0, 1], [1000, 1000, -2000, 0]),
    ],
)
def test_noten_payments_need_no_yaku(rules, tenpai, deltas):
    assert table(rules, dict.fromkeys(tenpai, "111p 456p 789s 56s 99m")).until(0).deltas == deltas


def test_a_dead_hand_is_noten_and_unseen_hands_leave_the_score_unknown():
    assert table(hands={1: PINFU}).staff_enter(1, "tile-count").until(0).deltas == [0] * 4
    assert opening().until(0).deltas is None
    assert opening().until(0).ends_drawn(tenpai=(2,)).deltas == [-1500, 1500, 1500, -1500]


@pytest.mark.parametrize(("rules", "tenpai"), [("yonma", [1]), ("sanma", [])])
def test_a_wait_used_up_by_the_players_own_meld(rules, tenpai):
    story = (
        table(rules, {1: "55p 46p 123s 789s 99m E"})
        .turn(0, "5p")
        .calls(1, "pon", "55p")
        .discards(1, "E")
    )
    assert (
        story.turns(len(story.seats) - 1)
        .draws(1, "5p")
        .kakan(1, "5p")
        .turn(1, "W")
        .until(0)
        .result.tenpai
        == tenpai
    )


@pytest.mark.parametrize(
    ("rules", "deltas"),
    [("yonma", [-4000, 8000, -2000, -2000]), ("sanma", [-10000, 16000, -6000, 0])],
)
def test_nagashi(rules, deltas):
    def played(called):
        story = Story(rules, hands={})
        for turn in range(story.rules.draws_in_a_hand(len(story.seats))):
            seat = turn % len(story.seats)
            story.turn(seat, "9p" if seat == 1 else "2s")
        return story.calls(2).discards(2, "2s") if called else story

    assert played(False).deltas == deltas
    assert played(True).result.reason is None


def test_double_ron_gives_counters_and_sticks_to_the_nearer_winner():
    story = table(hands={1: PINFU, 3: ALSO_4S}, honba=1, kyotaku=1).turns(2).turn(2, "4s").ron(1, 3)
    assert story.deltas == [0, 1000, -2600, 2600]


@pytest.mark.parametrize(("rules", "dealer"), [("yonma", 0), ("sanma", 1)])
def test_whether_a_dealer_who_is_the_further_winner_keeps_the_deal(rules, dealer):
    assert (
        next_hand(table(rules, {0: PINFU, 2: PINFU}).turn(0, "W").turn(1, "4s").ron(0, 2))[0]
        == dealer
    )


def test_triple_ron_on_the_last_discard_is_an_abortive_draw():
    story = (
        table(hands=dict.fromkeys((0, 2, 3), PINFU), kyotaku=1).until(1).turn(1, "4s").ron(2, 3, 0)
    )
    assert (story.result.reason, story.deltas, next_hand(story)) == (
        "triple-ron",
        [0] * 4,
        (1, 1, 1000),
    )


def four_kans(rules, seats):
    story = opening(rules, None, game=True)
    for index, (seat, name) in enumerate(zip(seats, "ESWN", strict=True)):
        while story._next() != seat:
            story.turns(1)
        story.draws(seat).ankan(seat, name).turn(seat, "4s" if index == 3 else "?")
    return story


@pytest.mark.parametrize("rules", ["yonma", "sanma"])
def test_four_kans_abort_unless_one_player_has_them_all(rules):
    assert four_kans(rules, [0, 0, 1, 2]).result.reason == "four-kans"
    assert four_kans(rules, [2, 2, 2, 2]).result.kind == ("win" if rules == "yonma" else None)


def test_four_kans_win_without_a_pair_once_the_discard_passes():
    assert four_kans("yonma", [2] * 4).deltas == [-16000, -8000, 32000, -8000]
    assert [win.event.actor for win in four_kans("yonma", [2] * 4).ron(3).result.wins] == [3]


def fed_the_third_dragon_by_3(rules, **start):
    story = table(rules, {1: DRAGONS}, **start).turn(0, "P").calls(1).discards(1, "1s")
    return (
        story.turn(2, "F")
        .calls(1)
        .discards(1, "9s")
        .turn(2)
        .turn(3, "C")
        .calls(1)
        .discards(1, "1m")
    )


@pytest.mark.parametrize(
    ("rules", "deltas"),
    [("yonma", [0, 32300, -16300, -16000]), ("tenhou", [0, 32300, -16000, -16300])],
)
def test_liability_halves_a_ron_and_takes_all_of_a_self_draw(rules, deltas):
    assert fed_the_third_dragon_by_3(rules, honba=1).turn(2, "9m").ron(1).deltas == deltas
    assert fed_the_third_dragon_by_3(rules).turns(3).tsumo(1, "9m").deltas == [0, 32000, 0, -32000]


def test_liability_covers_shop_points_too():
    assert fed_the_third_dragon_by_3("yonma").turn(2, "9m").ron(1).result.shop_points == [
        0,
        6,
        -3,
        -3,
    ]
    assert fed_the_third_dragon_by_3("yonma").turns(3).tsumo(1, "9m").result.shop_points == [
        0,
        12,
        0,
        -12,
    ]


def test_feeding_the_fourth_of_four_consecutive_triplets_is_liable():
    story = table("sanma", {1: "33445566p 9m 1234z"})
    for name, spare in zip("3456", "ESWN", strict=True):
        story.turn(0 if name == "3" else 2, f"{name}p").calls(1).discards(1, spare)
    assert story.turns(2).tsumo(1, "9m").deltas == [0, 32000, -32000, 0]


@pytest.mark.parametrize(
    ("rules", "deltas"),
    [
        ("yonma", [-1500, 1500, 0, 0]),
        ("sanma", [-2000, 2000, 0, 0]),
        ("tenhou", [-700, 1500, -400, -400]),
    ],
)
def test_who_pays_for_a_win_on_the_replacement_after_an_open_kan(rules, deltas):
    assert (
        opening(rules, "111p 456p 789s 56s 99m")
        .turn(0, "1p")
        .calls(1, "daiminkan")
        .tsumo(1, "4s")
        .deltas
        == deltas
    )


@pytest.mark.parametrize(
    ("rules", "seat", "deltas", "honba"),
    [
        ("yonma", 1, [4000, -8000, 2000, 2000], 1),
        ("yonma", 0, [-12000, 4000, 4000, 4000], 1),
        ("sanma", 1, [4000, -8000, 4000, 0], 0),
        ("sanma", 0, [-8000, 4000, 4000, 0], 0),
    ],
)
def test_a_chombo_is_paid_and_the_hand_replayed_with_its_sticks_returned(
    rules, seat, deltas, honba
):
    story = (
        table(rules, {2: PINFU}).turns(2).riichi(2, "W").turns(1).staff_enter(seat, "noten-riichi")
    )
    assert (story.deltas, next_hand(story)) == (deltas, (0, honba, 0))
    assert story.game.position.scores[2] == story.rules.game.start_points + deltas[2]


def test_a_win_beats_a_chombo_on_the_same_tile():
    for order in ((1, 2), (2, 1)):
        story = table(hands={1: PINFU}).turn(0, "4s").ron(*order)
        assert (story.fouls, story.deltas) == ([("false-win", 2, "chombo")], [-1000, 1000, 0, 0])


def test_shop_points_for_ippatsu_ura_and_red_fives():
    def in_riichi():
        return opening(hand="123406p 56789s 99m").turn(0).riichi(1, "W")

    assert in_riichi().turn(2, "4s").ron(1, ura_markers=("8m",)).result.shop_points == [0, 4, -4, 0]
    assert in_riichi().turns(3).tsumo(1, "4s", ura_markers=("E",)).result.shop_points == [
        -2,
        6,
        -2,
        -2,
    ]
    opened = (
        opening(hand="406p 678s 88m 34m 22p E")
        .turn(0, "2p")
        .calls(1)
        .discards(1, "E")
        .turn(2, "2m")
    )
    assert opened.ron(1).result.shop_points == [0, 1, -1, 0]


def test_shop_points_for_a_closed_kan_of_terminals_or_honours():
    assert opening(hand=None).draws(0).ankan(0, "9p").result.shop_points == [3, -1, -1, -1]
    assert opening(hand=None).draws(0).ankan(0, "8p").result.shop_points == [0] * 4


def test_the_shop_pays_for_a_furiten_riichi_self_draw_but_not_after_a_passed_win():
    def won(riichi_tile, passed):
        story = (
            opening().turn(0).riichi(1, riichi_tile).turn(2, passed).turns(2).turn(1, "W").turns(3)
        )
        return story.tsumo(1, "4s", ura_markers=("E",)).result.shop_points

    assert (won("7s", "W"), won("W", "7s")) == ([0, 1, 0, 0], [0] * 4)


def test_a_counted_yakuman_earns_no_yakuman_points():
    story = (
        opening(hand="1122334455667p", dora_marker="3p")
        .turn(0)
        .riichi(1, "W")
        .turns(4)
        .turn(2, "7p")
        .ron(1, ura_markers=("E",))
    )
    assert (story.deltas[2], story.result.shop_points) == (-32000, [0] * 4)


@pytest.mark.parametrize(("rules", "dealer"), [("yonma", 1), ("sanma", 0)])
def test_whether_a_tenpai_dealer_keeps_the_deal(rules, dealer):
    assert next_hand(table(rules, {0: PINFU}).riichi(0, "W").until(0)) == (dealer, 1, 1000)


def test_a_dealer_who_wins_keeps_the_deal_and_anyone_else_clears_the_counters():
    assert next_hand(table(hands={0: PINFU}, honba=2).tsumo(0, "4s")) == (0, 3, 0)
    assert next_hand(table(hands={1: PINFU}, honba=2).turn(0, "4s").ron(1)) == (1, 0, 0)


def test_four_riichi_and_four_winds_play_on_in_the_four_player_shop():
    story = Story(hands={})
    for seat in range(4):
        story.riichi(seat, "W")
    assert story.result.kind is None


@pytest.mark.parametrize(
    ("rules", "left", "over"),
    [("yonma", 1000, False), ("yonma", 900, True), ("sanma", 1000, True), ("sanma", 1100, False)],
)
def test_bust(rules, left, over):
    story = table(rules, {1: PINFU}, scores=(left, 40000, 30000, 29000)).turn(0, "4s").ron(1)
    assert (story.game.over, story.game.shop_points[:2]) == (over, [-1, 1] if over else [0, 0])


def test_riichi_on_the_last_thousand_stands_and_busts_only_at_the_end():
    story = table("sanma", {0: PINFU}, scores=(1000, 52000, 52000, 0)).riichi(0, "W")
    assert not story.turn(1, "4s").ron(0).game.over


def last_hand(rules, scores, hands=None):
    dealer = len(scores) - 1
    return table(rules, hands, dealer=dealer, bakaze="S", scores=(*scores, 0)[:4])


def test_four_player_settlement_breaks_ties_by_seat_and_stops_at_zero():
    game = last_hand("yonma", (20000, 30000, 30000, 20000)).until(0).game
    assert (game.ranking, game.results) == ([1, 2, 0, 3], [-10, 20, 0, -10])
    game = table(hands={1: PINFU}, scores=(500, 40000, 30000, 29500)).turn(0, "4s").ron(1).game
    assert (game.position.scores[0], game.results) == (-500, [-30, 30.5, 0, -0.5])


def test_a_chombo_in_the_last_hand_drops_a_rank():
    story = last_hand("yonma", (70000, 15000, 10000, 5000)).presses(0)
    assert story.deals(3, dict.fromkeys(range(4), NOTEN)).until(0).game.ranking == [1, 0, 2, 3]


@pytest.mark.parametrize(
    ("scores", "results"),
    [
        ((60000, 30000, 15000), [65, -20, -45]),
        ((50000, 41000, 14000), [45, 1, -46]),
        ((50000, 40000, 15000), [55, -10, -45]),
        ((55000, 25000, 25000), [60, -30, -30]),
    ],
)
def test_three_player_uma_its_escape_and_a_split_tie(scores, results):
    assert last_hand("sanma", scores).until(0).game.results == [*results, 0]


def test_the_last_dealer_stops_on_top_with_three_players_only():
    assert last_hand("sanma", (35000,) * 3, {2: PINFU}).tsumo(2, "4s").game.over
    assert last_hand("sanma", (35000,) * 3, {2: PINFU}).until(0).game.over
    assert not last_hand("sanma", (60000, 35000, 10000), {2: PINFU}).tsumo(2, "4s").game.over
    assert not last_hand("yonma", (10000, 10000, 10000, 70000), {3: PINFU}).tsumo(3, "4s").game.over


def test_a_three_way_tie_goes_to_sudden_death():
    story = last_hand("sanma", (35000,) * 3).until(0)
    assert (story.game.over, story.game.position.wind) == (False, 2)
    assert story.deals(0, {0: PINFU}, dora_marker="S").turns(3).tsumo(0, "4s").game.over
