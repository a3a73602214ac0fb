"""What hands are worth: each clause of the two shops' sheets, and known traps."""

import pytest

from referee import load_rule_book
from tenkame import InputError, score
from tests.referee.test_fouls_in_shown_hands import NO_YAKU, PINFU, opening
from tests.support.story import Story, changed


def names(report):
    return {yaku["name"] for yaku in report["yaku"]}


def value(*hand, **details):
    report = score(*hand, **details)
    return report["han"], report["fu"], report["total"]


def test_open_tanyao_and_a_yaku_that_only_the_last_tile_brings():
    assert value("234p 67s 55m 345s", "8s", chi=["234m"]) == (1, 30, 1000)
    assert value("234p 55m PP 345s", "P", chi=["123m"]) == (1, 30, 1000)


def test_red_fives_are_dora_but_no_yaku():
    assert value("234m 406p 067s 34s 88p", "2s", dora=["7p"]) == (6, 30, 12000)
    with pytest.raises(InputError, match="no yaku"):
        score("111m 406p 789s 56s 99m", "4s")


def test_a_shop_can_make_a_tile_a_yaku():
    rules = changed("yonma", "tiles", yaku_tiles=["5pr"])
    assert opening(rules, "111p 406p 789s 56s 99m").turn(0, "4s").ron(1).yaku == {
        "yaku-tile": 1,
        "red-five": 1,
    }


@pytest.mark.parametrize(("rules", "fu"), [("yonma", 40), ("tenhou", 50)])
def test_a_double_wind_pair(rules, fu):
    assert score("111m 234p 567p 23s EE", "4s", riichi=True, seat="E", rules=rules)["fu"] == fu


def test_four_han_thirty_fu_is_not_rounded_up():
    assert value(PINFU, "4s", riichi=True, dora=["8m"]) == (4, 30, 7700)


def test_a_triplet_finished_by_ron_beside_a_chi_of_the_same_tile():
    assert value("1123444m 555p", "1m", chi=["123m"], last_tile=True) == (1, 30, 1000)


@pytest.mark.parametrize(
    ("rules", "tsumo", "total"),
    [("yonma", False, 1600), ("yonma", True, 2100), ("sanma", False, 3000), ("sanma", True, 4000)],
)
def test_counters(rules, tsumo, total):
    assert score(PINFU, "4s", honba=2, tsumo=tsumo, rules=rules)["total"] == total


def test_renhou():
    assert score(NO_YAKU, "4s", first_turn=True)["total"] == 8000
    assert value(PINFU, "4s", first_turn=True, dora=["3p"]) == (6, 30, 12000)
    assert score(NO_YAKU, "4s", first_turn=True, rules="sanma")["total"] == 32000
    assert value(PINFU, "4s", first_turn=True, rules="tenhou") == (1, 30, 1000)


@pytest.mark.parametrize(
    ("han", "ron", "self_draw", "dealer_ron", "dealer_each"),
    [
        (1, 1000, (1000, 1000), 2000, 1000),
        (2, 2000, (1000, 1000), 3000, 2000),
        (3, 4000, (3000, 1000), 6000, 3000),
        (4, 8000, (5000, 3000), 12000, 6000),
        (5, 8000, (5000, 3000), 12000, 6000),
        (7, 12000, (8000, 4000), 18000, 9000),
        (10, 16000, (10000, 6000), 24000, 12000),
        (11, 24000, (16000, 8000), 36000, 18000),
        (13, 32000, (20000, 12000), 48000, 24000),
    ],
)
def test_the_three_player_table(han, ron, self_draw, dealer_ron, dealer_each):
    def payments(**details):
        report = score(
            "123456p 56s 99m", "4s", pon=["CCC"], dora=["1p"] * (han - 1), rules="sanma", **details
        )
        assert (report["han"], report["fu"]) == (han, 30)
        return tuple(report["payments"].values())

    assert (payments(), payments(tsumo=True)) == ((ron,), self_draw)
    assert (payments(seat="E"), payments(seat="E", tsumo=True)) == (
        (dealer_ron,),
        (dealer_each,) * 2,
    )


def test_the_three_player_sheets_own_examples():
    assert value(PINFU, "4s", dora=["1m"], rules="sanma") == (3, 30, 4000)
    assert value(PINFU, "4s", tsumo=True, flowers=2, rules="sanma") == (4, 30, 8000)
    assert value("1199m 2255p 3388s E", "E", flowers=2, rules="sanma") == (4, 30, 8000)


def test_two_red_fives_of_a_suit_both_count():
    assert score("123p 005p 56789s 99m", "4s", riichi=True, rules="sanma")["han"] == 3


def test_north_is_everyones_yakuhai_and_so_spoils_pinfu():
    assert names(score("123456p 56s 99m", "4s", pon=["444z"], rules="sanma")) == {"north"}
    assert names(score("123456p 56789s 44z", "4s", riichi=True, rules="sanma")) == {"riichi"}
    assert "pinfu" in names(score("123456p 56789s 44z", "4s"))


def test_open_riichi_is_two_han():
    assert score(NO_YAKU, "4s", open_riichi=True, rules="sanma")["han"] == 2


@pytest.mark.parametrize(
    ("hand", "win"),
    [("1111p 99p 3377s 99m E", "E"), ("1111p 9999p 33s 99m E", "E"), ("1111p 9999p 3333s E", "E")],
)
def test_seven_pairs_may_use_all_four_of_a_kind(hand, win):
    assert names(score(hand, win, rules="sanma")) == {"chiitoitsu"}
    with pytest.raises(InputError, match="not a complete hand"):
        score(hand, win)


@pytest.mark.parametrize(
    ("hand", "win", "melds", "name"),
    [
        ("1122334455667p", "7p", [], "daisharin"),
        ("3344556677889s", "9s", [], "daisharin"),
        ("444555p 66p 99m", "6p", ["333p"], "suurenkou"),
        ("111999p 111s 99s 99m", "9m", [], "chinroutou"),
        ("19m 19p 19s 1234567z", "1m", [], "kokushi-13"),
        ("1112345678999p", "5p", [], "chuuren-9"),
        ("555666z 77z 123p 99m", "7z", [], "daisangen"),
        ("222333z 44z 99m", "4z", ["111z"], "daisuushii"),
        ("222333z 4z 123p", "4z", ["111z"], "shousuushii"),
        ("1122334455667z", "7z", [], "tsuuiisou"),
        ("223344s 666s 88s 66z", "8s", [], "ryuuiisou"),
        ("111p 333p 555s 999s 1z", "1z", [], "suuankou-tanki"),
    ],
)
def test_each_yakuman_counts_once(hand, win, melds, name):
    report = score(hand, win, pon=melds, rules="sanma")
    assert (names(report), report["total"]) == ({name}, 32000)


def test_daisharin_is_consecutive_and_neither_is_played_with_four():
    assert score("1122334455668p", "8p", rules="sanma")["yakuman"] == 0
    assert (
        score("2233445566778p", "8p")["yakuman"]
        == score("444555p 66p 99m", "6p", pon=["333p"])["yakuman"]
        == 0
    )


def test_only_true_yakuman_add_up():
    assert score("111555666z 77z 22z", "7z", tsumo=True, rules="sanma")["total"] == 96000
    assert score("1112223334449p", "9p", rules="sanma")["total"] == 64000
    assert score(PINFU, "4s", dora=["8m"] * 13)["total"] == 32000


def test_a_flower_leaves_ippatsu_and_first_turn_wins_alive_but_a_north_does_not():
    def won(rules, name):
        story = Story(rules, (0, 1, 2), hands={1: PINFU}).draws(0, name).sets_aside(0, name).turn(0)
        return story.riichi(1, "W").draws(2, name).sets_aside(2, name).turn(2, "4s").ron(1).yaku

    assert won("sanma", "flower").keys() == {"double-riichi", "ippatsu", "pinfu"}
    assert won("tenhou", "N").keys() == {"riichi", "pinfu"}
    assert Story("sanma", hands={0: PINFU}).draws(0, "flower").sets_aside(0).tsumo(
        0, "4s"
    ).yaku == {"tenhou": 13}


def test_a_robbed_kan_leaves_ippatsu_alive_and_one_that_stands_ends_it():
    def riichi_after_a_pon(name):
        return (
            opening()
            .turn(0, name)
            .calls(2)
            .discards(2)
            .turns(2)
            .riichi(1, "W")
            .draws(2)
            .kakan(2, name)
        )

    assert riichi_after_a_pon("4s").ron(1).yaku.keys() == {"riichi", "ippatsu", "chankan", "pinfu"}
    assert riichi_after_a_pon("1m").turn(2, "4s").ron(1).yaku.keys() == {"riichi", "pinfu"}


@pytest.mark.parametrize(("rules", "kind"), [("yonma", "win"), ("sanma", "win"), ("tenhou", None)])
def test_only_thirteen_orphans_robs_a_closed_kan(rules, kind):
    assert (
        opening(rules, "119m 19p 19s 123456z").draws(0).ankan(0, "C").ron(1, target=0).result.kind
        == kind
    )
    assert opening(rules).draws(0).ankan(0, "4s").ron(1, target=0).fouls[0][0] == "false-win"


def test_the_marked_white_tile_is_the_best_winning_tile_on_the_first_draw_in_riichi():
    def in_riichi():
        return opening(hand="234m 234p 34s 678s 99m").turn(0).riichi(1, "W")

    assert "sanshoku" in in_riichi().turns(3).tsumo(1, "Pw").yaku
    assert in_riichi().turns(3).turn(1, "W").turns(3).tsumo(1, "Pw").fouls[0][0] == "false-win"
    assert in_riichi().turn(2, "Pw").ron(1).fouls[0][0] == "false-win"
    assert "haku" in names(score("123456p 789s 99m PP", "Pw"))


@pytest.mark.parametrize(
    ("details", "message"),
    [
        ({"hand": "123456p 56789s 9m"}, "it has 12 tiles; give 13"),
        ({"hand": "123456p 56789s 99x"}, "is not tiles"),
        ({"hand": "123456p 56789s 88z"}, "1z to 7z"),
        ({"hand": "123456p 4444s 99m E"}, "only four of 4s"),
        ({"win": "45s"}, "one winning tile"),
        ({"hand": "123456p 56s 99m", "pon": ["123m"]}, "123m is not a pon"),
        ({"hand": "123456p 56s 99m", "pon": ["111m"], "riichi": True}, "closed hand"),
        ({"first_turn": True, "seat": "E"}, "dealer's first turn"),
        ({"rinshan": True, "tsumo": True}, "after a kan"),
        ({"honba": -1}, "from 0 to 99"),
        ({"flowers": 1}, "has 0 flowers"),
        ({"seat": "X"}, "not a wind"),
    ],
)
def test_a_hand_that_cannot_be_is_refused(details, message):
    with pytest.raises(InputError, match=message):
        score(**{"hand": PINFU, "win": "4s"} | details)


def test_tiles_may_be_typed_in_capitals_or_full_width():
    assert score("１２３４５６Ｐ　56789S,99M", "4S", seat="南") == score(PINFU, "4s")


@pytest.mark.parametrize(
    ("options", "payments"),
    [
        ({}, {"discarder": 1}),
        ({"riichi": True, "ippatsu": True, "ura": "8p"}, {"discarder": 4}),
        ({"tsumo": True}, {"E": 1, "W": 1, "N": 1}),
        ({"tsumo": True, "first_turn": True}, {"E": 4, "W": 4, "N": 4}),
        ({"tsumo": True, "rules": "sanma"}, {"E": 1, "W": 1}),
        ({"tsumo": True, "rules": "tenhou"}, {}),
    ],
)
def test_a_hands_chips(options, payments):
    report = score("123p 406p 789s 23s 99p", "4s", **options)
    assert (report["chips"], report["chip_payments"]) == (sum(payments.values()), payments)


@pytest.mark.parametrize(("rules", "chips"), [("yonma", 3), ("sanma", 0)])
def test_only_the_four_player_shop_pays_for_a_closed_kan(rules, chips):
    report = score("234p 456s 78s 99m", "9s", ankan="1111p", tsumo=True, rules=rules)
    assert report["chips"] == chips


def test_the_three_player_shop_pays_only_the_chips_that_both_sheets_have():
    chips = {name: dict(load_rule_book(name).shop_points) for name in ("yonma", "sanma")}
    only_yonma = {"orphan_closed_kan": 0, "furiten_riichi_self_draw": 0}
    assert chips["sanma"] == chips["yonma"] | only_yonma


@pytest.mark.parametrize(
    ("hand", "details", "note"),
    [
        ("123p 005p 56789s 99m", {}, "2 of 5pr typed, but this rule book's set has 1"),
        (
            "123p 555p 56789s 99m",
            {"rules": "sanma"},
            "3 of 5p typed, but this rule book's set has 2",
        ),
        (
            "123456p 56789s 22m",
            {"rules": "sanma"},
            "2 of 2m typed, but this rule book's set has none",
        ),
        ("123456p 56789s 99m", {"dora": ["9m9m"], "ura": ["9m"]}, "5 of 9m typed"),
        ("123456p 56789s P Pw", {"rules": "tenhou"}, "1 of Pw typed"),
    ],
)
def test_a_tile_that_the_shops_set_cannot_hold_is_named(hand, details, note):
    (found,) = score(hand, "4s", riichi=True, **details)["notes"]
    assert found.startswith(note)


def test_a_hand_that_the_set_can_hold_has_no_note():
    assert score("123p 005p 56789s 99m", "4s", riichi=True, rules="sanma")["notes"] == []
