"""Hands laid open, as sightings: what is scored, and what may be said against them."""

from dataclasses import replace

import pytest

from referee import Signal, When, parse_tiles
from tests.vision.sightings import Table
from vision.observations import Move

ALL_SIMPLES = "234m456p2366888s"  # Waits on 1s and 4s.


def dealt_in(tile="4s"):
    """Seat 2 has just discarded `tile`, and the indicator makes 2m dora."""
    table = Table().opening()
    table.lay(None, 1, "1m", 150 - 21 * 15, 230)
    table.discard(7, 2, tile)
    return table


def press(t):
    return Signal(when=When.at(t), kind="centre-button")


def misread(tiles, right, wrong):
    return [wrong if tile == right else tile for tile in parse_tiles(tiles)]


def test_a_ron_is_scored_with_its_dora():
    table = dealt_in()
    table.show(9, 1, ALL_SIMPLES)
    assert table.judged(press(12)).hands[0].result.deltas == [0, 2600, -2600, 0]
    assert table.findings(press(12)) == []


def test_a_discard_fetched_by_the_next_player_is_a_ron_and_no_unseen_self_draw():
    table = dealt_in()
    table.take(10.5, table.tracks[-1], 3)
    table.show(9, 3, ALL_SIMPLES)
    table.lay(11, 3, "4s", 160, 300)
    wins = [(e.actor, e.target, e.pai) for e in table.told() if e.type == "hora"]
    assert wins == [(3, 2, "4s")]


def test_a_self_drawn_tile_is_the_one_laid_apart():
    table = dealt_in("9p")
    table.show(10, 3, ALL_SIMPLES)
    table.lay(10, 3, "4s", 160, 300)
    win = table.told()[-1]
    assert (win.actor, win.target, win.pai) == (3, 3, "4s")
    assert table.judged().hands[0].result.deltas == [-16000, -8000, -8000, 32000]  # A first draw.


def test_without_its_indicator_a_win_is_not_scored():
    table = Table().opening()
    table.discard(7, 2, "4s")
    table.show(9, 1, ALL_SIMPLES)
    assert table.judged().hands[0].result.deltas is None


def test_a_second_best_name_that_makes_a_win_is_believed():
    table = dealt_in()
    table.show(9, 1, misread(ALL_SIMPLES, "3s", "2s/3s"))
    assert table.judged().hands[0].result.deltas == [0, 2600, -2600, 0]


def test_a_hand_that_clearly_does_not_win_is_for_review_and_never_sure():
    table = dealt_in("5s")
    table.show(9, 1, ALL_SIMPLES)
    assert table.findings() == [("false-win", 1, "review")]
    assert table.findings(now=10) == []  # Its winning tile may be on its way.


@pytest.mark.parametrize(
    "tiles", [misread(ALL_SIMPLES, "5p", "5s"), parse_tiles(ALL_SIMPLES)[1:], ["2m", "3m", "4m"]]
)
def test_a_hand_misread_or_half_seen_accuses_no_one_and_the_press_is_legal(tiles):
    table = dealt_in()
    table.show(9, 1, tiles)
    assert table.findings(press(12)) == []
    assert table.judged().hands[0].result.deltas is None


def test_one_tile_where_a_hand_stood_puts_a_press_in_doubt():
    table = dealt_in()
    assert table.findings(press(12)) == [("button-press", None, "sure")]
    table.show(9, 1, "2m")
    assert table.findings(press(12)) == [("button-press", None, "review")]


def in_riichi():
    table = Table()
    table.lay(None, 1, "1m", 150 - 21 * 15, 230)
    for turn, tile in enumerate(["E", "S", "W", "N", "P", "F", "C", "9p", "9m", "9p", "4s"]):
        table.discard(1 + 3 * turn, turn % 4, tile, turn // 4, sideways=turn == 5)
    table.show(33, 1, ALL_SIMPLES)
    return table


def test_a_riichi_is_scored_once_the_ura_indicator_is_turned():
    table = in_riichi()
    assert table.judged().hands[0].result.deltas is None
    table.lay(35, 1, "5s", 150 - 21 * 15, 196)
    assert table.told()[-1].ura_markers == ("5s",)
    assert table.judged().hands[0].result.deltas == [0, 9000, -8000, 0]


def run_out(riichi=None):
    table = Table()
    for turn in range(70):
        sideways = turn == 40 + (riichi or 0) and riichi is not None
        table.discard(1 + 3 * turn, turn % 4, "5m", turn // 4 % 6, turn // 24, sideways)
    return table


def test_the_first_hand_shown_at_a_draw_is_tenpai_and_no_false_win():
    table = run_out(riichi=2)
    table.show(210, 0, ALL_SIMPLES)
    assert table.findings(press(220)) == []
    assert table.judged().hands[0].result.deltas is None  # The riichi has yet to show.
    table.show(213, 2, ALL_SIMPLES)
    assert table.judged().hands[0].result.deltas == [1500, -1500, 1500, -1500]


def test_a_riichi_shown_noten_is_for_review():
    table = run_out(riichi=2)
    table.show(210, 2, "147m258p369s1234z")
    assert table.findings() == [("noten-riichi", 2, "review")]


@pytest.mark.parametrize(("ninth", "results"), [("9p", [("abort", 1)]), ("8p", [("chombo", 1)])])
def test_the_dealers_nine_terminals_end_a_hand_that_has_no_discard(ninth, results):
    table = Table()
    table.show(3, 1, ["1m", "4m", "9m", "1p", "5p", "5p", ninth, "2s", "8s", *"WNPFC"])
    hands = table.judged(press(6)).hands
    assert [(hand.result.kind, hand.start.oya) for hand in hands] == results
    assert [rule for rule, *_ in table.findings(press(6))] == ["false-nine-terminals"] * (
        ninth == "8p"
    )


def test_two_winners_in_riichi_share_the_ura_indicators():
    table = Table()
    table.lay(None, 1, "1m", 150 - 21 * 15, 230)
    for seat in range(3):
        table.discard(1 + 3 * seat, seat, "4s" if seat == 2 else "E", sideways=seat < 2)
    table.show(9, 0, ALL_SIMPLES)
    table.lay(11, 1, "7p", 150 - 21 * 15, 196)
    table.show(15, 1, "567m234p5677s777p")
    assert [e.ura_markers for e in table.told() if e.type == "hora"] == [("7p",), ("7p",)]


@pytest.mark.parametrize(
    "pushed",
    [((0, 3), (0, 4)), ((3, 0), (0, 0), (1, 0))],
    ids=["into one river", "onto the discards, as if in turn"],
)
def test_tiles_pushed_in_after_a_win_are_not_play_going_on(pushed):
    table = Table()
    for turn in range(12):
        table.discard(3 * turn + 1, turn % 4, ("1m", "9p", "E", "4s")[turn % 4], turn // 4)
    table.discard(37, 0, "W", 3)
    table.discard(40, 1, "N", 3)
    table.discard(43, 2, "4s", 3)
    table.show(45, 1, ALL_SIMPLES)
    for index, (seat, column) in enumerate(pushed):
        track = table.discard(47 + 2 * index, seat, f"{index + 5}m", column + 1)
        track.arrival = replace(track.arrival, seat=None)
    assert "hora" in table.types()
    assert table.findings(press(52)) == []


@pytest.mark.parametrize(("taken", "found"), [(False, True), (True, False)])
def test_fourteen_tiles_that_make_no_hand_are_a_false_win_though_no_draw_was_seen(taken, found):
    table = dealt_in()
    if taken:
        table.take(8.5, table.tracks[-1], 3)
    table.show(9, 3, [*parse_tiles(ALL_SIMPLES), "9p"])
    assert table.findings() == [("false-win", 3, "review")] * found


TWO_AWAY = "34m456p236688s12z"


@pytest.mark.parametrize(("apart", "found"), [("9p", True), ("4s", False), ("9p/4s", False)])
def test_a_self_drawn_tile_laid_apart_that_makes_no_hand_is_a_false_win(apart, found):
    table = dealt_in("9m")
    table.visit(8, 3)
    table.show(10, 3, ALL_SIMPLES)
    table.lay(10, 3, apart, 160, 275)
    assert table.findings(press(13)) == [("false-win", 3, "review")] * found


@pytest.mark.parametrize(
    ("tiles", "faint", "found"),
    [(TWO_AWAY, 1, True), (TWO_AWAY, 2, False), (ALL_SIMPLES, 1, False)],
)
def test_one_faint_tile_excuses_only_a_hand_that_one_tile_would_mend(tiles, faint, found):
    table = dealt_in("5s")
    for track in table.show(9, 1, tiles)[3 : 3 + faint]:
        track.change(names=((track.looks[0].names[0][0], 0.8), ("9m", 0.2)))
    assert table.findings(press(12)) == [("false-win", 1, "review")] * found


def test_a_hand_shown_in_answer_to_a_false_win_does_not_hide_it():
    table = dealt_in("5s")
    table.show(8, 1, TWO_AWAY)
    table.show(9.5, 0, "147m258p369s1234z")
    assert table.findings(press(12)) == [("false-win", 1, "review")]


@pytest.mark.parametrize(("stacks", "found"), [(15, True), (1, False)])
def test_an_indicator_that_leaves_with_the_wall_was_not_lifted_for_the_ura(stacks, found):
    table = in_riichi()
    for track in (table.tracks[15], *table.wall[-stacks:]):
        table.take(38, track, 1)
    assert (
        table.findings(now=44, swept=True, rules="sanma")
        == [("ura-not-shown", 1, "review")] * found
    )


@pytest.mark.parametrize("faces", [["5s", "1p"], ["5s"]], ids=["a peek first", "one in ten wrong"])
def test_a_doubtful_ura_indicator_is_asked_for(faces):
    table = in_riichi()
    for index, name in enumerate(faces):
        face = table.lay(35 + 1.5 * index, 1, name, 150 - 21 * (15 + index), 196)
    if len(faces) == 1:
        face.change(names=(("5s", 0.9), ("6s", 0.1)))
    assert "hora" in table.types()
    assert table.judged().hands[0].result.deltas is None


def test_a_win_is_not_paid_while_a_face_in_the_winners_corner_is_unexplained():
    table = in_riichi()
    table.lay(35, 1, "5s", 150 - 21 * 15, 196)
    table.lay(5, 1, "C", 290, 310)
    result = table.judged().hands[0].result
    assert (result.deltas, result.question.needs) == (None, ("hand",))
    assert [(win.event.actor, win.event.target) for win in result.wins] == [(1, 2)]


def test_a_faint_face_by_the_winners_hand_does_not_hide_the_ura_indicator():
    table = in_riichi()
    table.touch(34.5, 34.8, 1, 150 - 21 * 15, 230)
    table.lay(35, 1, "5s", 150 - 21 * 15, 196)
    table.lay(35, 1, "2s", 175, 255).change(no_tile=0.3)
    assert [event.ura_markers for event in table.told() if event.type == "hora"] == [("5s",)]


def test_a_win_is_read_though_the_others_lay_their_hands_open_and_the_ura_lies_by_a_river():
    table = dealt_in()
    table.show(9, 1, ALL_SIMPLES)
    table.discard(8.6, 3, "E", column=2, row=2)
    table.take(12, table.tracks[-1], 1)
    table.show(13, 0, "123m456p789s1122z")
    table.show(13, 2, "567m123p123s3344z")
    table.show(14, 3, "789m789p345s5566z")
    assert [(e.actor, e.target) for e in table.told() if e.type == "hora"] == [(1, 2)]


def test_a_hand_that_is_pushed_over_makes_no_meld():
    table = dealt_in("8p")
    table.take(8, table.tracks[-1], 1)
    for index, name in enumerate(["7p", "8p", "9p", "1m", "4s", "E", "S"]):
        table.lay(9, 3, name, -70 + 25 * index, 300 + 22 * (index % 2), sideways=index == 1)
    assert "chi" not in table.types()


def test_a_north_that_is_uncovered_with_the_winning_hand_counts():
    table = Table().opening()
    table.lay(None, 1, "1m", 150 - 21 * 15, 230)
    table.show(11, 2, "234p456p2366888s")
    table.lay(11, 2, "4s", 150, 300)
    table.lay(11, 2, "N", 200, 325).arrival = Move(When(6.5, 6, 11.4), None)
    assert table.types(seated=(0, 1, 2), rules="tenhou").count("nukidora") == 1


def test_a_second_ron_that_is_half_seen_leaves_the_ending_to_staff():
    table = dealt_in()
    table.show(9, 1, ALL_SIMPLES)
    table.show(13, 0, "89m234p5677s777z")  # Its 7m is hidden.
    assert table.judged().hands[0].result.deltas is None


@pytest.mark.parametrize("change", [50, 300])
def test_a_hand_shown_after_an_unseen_discard_is_paid_neither_as_a_self_draw_nor_a_ron(change):
    table = dealt_in("9p")
    table.visit(8, 3)
    table.touch(9.5, 9.8, 3, -53, 82)
    table.blind(8.5, 10)
    table.visit(10.5, 0, stack=1, change=change, rested=())
    table.show(13, 0, "234m456p234678s1z")
    assert "hora" not in table.types()


def test_a_red_five_in_a_pon_is_kept_though_it_lies_as_the_called_tile():
    table = dealt_in("5s")
    table.take(8, table.tracks[-1], 0)
    table.lay(8.5, 0, "5sr", 240, 310, sideways=True).change(names=(("5sr", 0.9), ("5s", 0.1)))
    table.show(8.5, 0, ["5s", "5s"], start=265, near=310)
    table.discard(11, 0, "E", 1)
    (pon,) = [event for event in table.told() if event.type == "pon"]
    assert (pon.pai, pon.consumed) == ("5s", ("5s", "5sr"))


def test_a_faint_discard_earlier_in_the_hand_does_not_excuse_a_false_win():
    table = dealt_in("5s")
    table.tracks[16].change(names=(("1m", 0.7), ("2m", 0.3)))  # Seat 1's discard.
    table.show(9, 1, ALL_SIMPLES)
    assert table.findings() == [("false-win", 1, "review")]


@pytest.mark.parametrize(("rival", "deltas"), [("E", [0, 1300, -1300, 0]), ("5s", None)])
def test_a_doubtful_indicator_is_asked_about_only_if_the_doubt_changes_the_dora(rival, deltas):
    table = Table().opening()
    table.lay(None, 1, "9p", 150 - 21 * 15, 230).change(names=(("9p", 0.8), (rival, 0.2)))
    table.discard(7, 2, "4s")
    table.show(9, 1, ALL_SIMPLES)
    assert table.judged().hands[0].result.deltas == deltas


def test_a_hidden_tile_is_named_by_its_place_in_a_sorted_row():
    table = dealt_in()
    hidden = table.show(9, 1, ALL_SIMPLES)[5]  # The 6p, for which a 3p would do as well.
    table.tracks.remove(hidden)
    assert table.judged().hands[0].result.deltas == [0, 2600, -2600, 0]


def test_a_hand_pushed_over_beside_the_dead_wall_is_not_taken_for_ura_indicators():
    table = Table().opening()
    table.lay(None, 1, "1m", 150 - 21 * 15, 230)
    table.discard(7, 2, "9p")
    table.discard(10, 3, "E", sideways=True)
    table.discard(13, 0, "4s", 1)
    table.show(15, 3, ALL_SIMPLES)
    table.lay(17, 1, "S", 150 - 21 * 15, 196)
    table.show(19, 1, "19m 19p 19s 1234567z", start=-170, near=285)
    assert [event.ura_markers for event in table.told() if event.type == "hora"] == [("S",)]


def test_a_hand_shown_at_a_draw_that_seems_noten_may_be_misread_and_is_a_question():
    table = run_out()
    table.show(210, 2, "147m258p369s1234z")
    assert table.judged(swept=True).hands[0].result.question.needs == ("tenpai",)


def test_a_second_hand_that_wins_only_with_a_hidden_tile_is_a_question():
    table = dealt_in()
    table.show(9, 1, ALL_SIMPLES)
    table.tracks.remove(table.show(13, 0, "567m234p2355777s")[4])
    assert table.judged().hands[0].result.deltas is None


def test_a_hand_shown_in_place_of_the_last_discard_is_not_paid_as_a_draw():
    table = run_out()
    ura = table.tracks[-1]  # It is turned after the hand is shown, and lies by the river.
    ura.looks = [look._replace(t=look.t + 4) for look in ura.looks]
    ura.arrival = Move(When(212, 205, 212.5))
    table.show(210, 1, ALL_SIMPLES)
    assert "ryukyoku" not in table.types(swept=True)


def test_a_tile_swept_over_the_indicators_place_does_not_rename_it():
    table = dealt_in()
    table.show(9, 1, ALL_SIMPLES)
    for tile in table.tracks[15:19]:
        table.take(20, tile, 0)
    indicator = next(k for k in table.tracks if k.looks[0].names[0][0] == "1m" and not k.arrival)
    for t in (20.5, 20.9):
        indicator.look_again(t, names=(("7p", 1.0),))
    assert table.judged(now=22, swept=True).hands[0].result.deltas == [0, 2600, -2600, 0]


def test_an_unread_hand_shown_first_at_the_end_of_the_wall_may_be_a_ron_and_is_a_question():
    table = Table()
    for turn in range(70):
        table.discard(1 + 3 * turn, turn % 4, "5m", turn // 4 % 6, turn // 24)
    table.show(210, 2, "234m456p23668s")
    assert table.judged(swept=True, rules="tenhou").hands[0].result.deltas is None


def test_an_ura_indicator_counts_though_its_place_was_hidden_since_before_the_win():
    table = in_riichi()
    table.lay(35, 1, "5s", 150 - 21 * 15, 196).arrival = Move(When(28, 27.3, 35.4), None)
    assert [event.ura_markers for event in table.told() if event.type == "hora"] == [("5s",)]


def test_a_hand_laid_open_in_two_halves_is_read_as_one():
    table = dealt_in()
    tiles = parse_tiles(ALL_SIMPLES)
    table.show(9, 1, tiles[:6])
    table.show(12.5, 1, tiles[6:], start=-130 + 21 * 6)
    assert table.judged().hands[0].result.deltas == [0, 2600, -2600, 0]


def test_a_row_may_reach_into_the_corner_of_the_player_on_the_left():
    table = dealt_in()
    table.show(9, 1, ALL_SIMPLES, start=-255)
    assert table.judged().hands[0].result.deltas == [0, 2600, -2600, 0]


def test_an_indicator_that_went_under_a_hand_late_in_play_still_counts():
    table = dealt_in()
    table.take(6, table.tracks[-2], 1)
    table.show(9, 1, ALL_SIMPLES)
    assert table.judged().hands[0].result.deltas == [0, 2600, -2600, 0]


def test_a_kans_indicator_is_found_beyond_a_gap_in_the_wall():
    table = Table().opening()
    table.lay(None, 1, "1m", 150 - 21 * 15, 230)
    table.show(7, 2, "77m", start=273, near=315)
    table.lay(9, 1, "5p", -105, 230)
    table.discard(12, 2)
    assert [event.dora_marker for event in table.told() if event.type == "dora"] == ["1m", "5p"]
