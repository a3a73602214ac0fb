"""What is known though it was not seen: draws from a hidden wall, and discards called at once."""

from dataclasses import replace

import pytest

from referee import Signal, When
from tests.vision.sightings import Table
from vision.observations import Move


def hidden_wall():
    table = Table()
    table.tracks.clear()
    table.discard(1, 0)
    table.reach(2, 1)
    table.discard(4, 1)
    table.reach(5, 2)
    return table


@pytest.mark.parametrize(
    ("again", "found"),
    [((), True), ((7.8,), True), ((9.8,), True), ((8.4,), False), ((7.6, 7.9), False)],
)
def test_a_reach_before_the_discard_was_the_draw_unless_there_was_another_chance(again, found):
    table = hidden_wall()
    table.reach(7, 3, stack=1, again=again)
    table.discard(8, 2)
    table.discard(10, 3)
    assert table.findings() == [("premature-draw", 3, "review")] * found


def test_a_jolt_of_the_camera_may_hide_the_legal_draw_after_an_early_reach():
    table = hidden_wall()
    table.reach(7, 3, stack=1)
    table.discard(8, 2)
    table.discard(10, 3)
    table.reports["jolts"] = (8.2,)
    assert table.findings() == []


def test_fingers_somewhere_else_than_the_live_end_are_no_draw():
    table = hidden_wall()
    table.reach(7, 3, stack=9)
    table.discard(8, 2)
    table.discard(10, 3)
    assert table.findings() == []


def test_an_early_draw_is_not_taken_for_that_of_the_player_before():
    table = Table().opening()
    table.discard(7, 2)
    table.reach(7.5, 3, stack=1)
    table.visit(9, 0, stack=1)
    table.discard(10, 3)
    table.discard(12, 0, column=1)
    assert table.findings() == [("premature-draw", 0, "review")]


def meld(table, t, seat, name):
    for index in range(3):
        table.lay(t, seat, name, 270 + 24 * index, 315, sideways=index == 0)


def test_a_discard_called_before_it_was_seen_is_known_by_its_meld():
    table = Table().opening()
    meld(table, 9, 1, "C")
    table.discard(10, 1, "9s", column=1)
    moves = [(e.type, e.actor, e.pai) for e in table.told() if e.type in ("dahai", "pon")]
    assert moves[2:] == [("dahai", 2, "C"), ("pon", 1, "C"), ("dahai", 1, "9s")]
    assert table.findings() == []


def test_such_a_discard_takes_nothing_from_a_full_row():
    table = Table()
    for turn in range(24):
        table.discard(1 + 3 * turn, turn % 4, column=turn // 4)
    meld(table, 75, 3, "C")
    table.discard(76, 3, row=1)
    table.discard(79, 0, row=1)
    assert "pon" in table.types()
    assert table.findings() == []


def test_a_blank_face_that_hardly_looks_like_a_tile_is_still_a_discard():
    table = Table().opening()
    blank = table.discard(7, 2, "P")
    blank.change(names=(("P", 0.3),), no_tile=0.7)
    assert [e.pai for e in table.told() if e.type == "dahai"] == ["1m", "1m", "P"]


@pytest.mark.parametrize(("next_discard", "found"), [(10, True), (8.2, False)])
def test_a_discard_that_no_hand_was_seen_to_lay_may_have_lain_there_before(next_discard, found):
    table = Table().opening()
    table.visit(6.5, 3, stack=1)  # Earlier than the longest slide.
    late = table.discard(8, 2)
    late.arrival = replace(late.arrival, seat=None)
    table.discard(next_discard, 3)
    assert table.findings() == [("premature-draw", 3, "review")] * found


def test_a_pair_where_a_hand_stood_may_be_a_win_and_not_a_kan():
    table = Table().opening()
    table.show(7, 2, ["2m", "2m"])
    press = Signal(when=When.at(10), kind="centre-open")
    assert table.findings(press) == [("button-press", None, "review")]


def test_a_kan_laid_under_a_resting_hand_is_put_in_its_players_turn():
    table = Table().opening()
    table.discard(7, 2)
    for track in table.show(9, 3, ["2m", "2m"], start=280):
        track.arrival = Move(When(6, 5.8, 9.4), None)
    table.discard(12, 3)
    assert table.types()[-5:] == ["dahai", "tsumo", "ankan", "tsumo", "dahai"]


def test_a_wall_of_pale_backs_is_not_a_river_of_white_dragons():
    table = Table().opening()
    for index in range(8):
        table.lay(None, 3, "P", 21 * index, 195)
    assert table.types() == Table().opening().types()


def test_a_meld_laid_just_as_its_hand_is_opened_is_still_read():
    table = Table().opening()
    table.take(8, table.discard(7, 2, "C"), 0)
    table.discard(9, 0, column=1)
    table.discard(11, 1, "4s", column=1)
    meld(table, 12, 0, "C")
    table.show(12.5, 0, "234m456p2366s")
    assert [e.consumed for e in table.told() if e.type == "pon"] == [("C", "C")]


def test_a_pale_tile_noticed_just_after_a_blind_spell_was_discarded_in_it():
    table = Table()
    table.discard(1, 0)
    for seat, name, column in ((2, "2m", 0), (3, "3m", 0), (0, "4m", 1), (1, "5m", 1)):
        table.discard(10, seat, name, column).arrival = Move(When(8, 2, 10.4), None)
    table.discard(10.6, 1, "P").arrival = Move(When(10.7, 10.6, 11), None)
    table.discard(13, 2, "6m", column=1)
    names = [e.pai for e in table.told() if e.type == "dahai"]
    assert names == ["1m", "P", "2m", "3m", "4m", "5m", "6m"]


def test_a_pair_shown_for_a_pon_and_never_seen_to_go_makes_no_kan_of_it():
    table = Table().opening()
    table.take(9, table.discard(7, 2, "C"), 0)
    table.show(8, 0, ["C", "C"], start=20)
    meld(table, 9.5, 0, "C")
    table.discard(11, 0, column=1)
    assert table.types()[-3:] == ["dahai", "pon", "dahai"]


def test_a_kans_two_faces_belong_together_if_they_came_to_light_together():
    table = Table().opening()
    table.discard(7, 2)
    table.show(10, 3, ["2m", "2m"], start=280)[0].arrival = Move(When(8, 7.8, 10.4), 3)
    table.discard(12, 3)
    assert "ankan" in table.types()


@pytest.mark.parametrize(("change", "found"), [(120, True), (280, False)])
def test_a_slight_change_under_a_passing_hand_does_not_excuse_an_early_grasp(change, found):
    table = Table().opening()
    table.visit(7, 3, stack=1)
    table.discard(8, 2)
    table.visit(9.5, 3, stack=2, change=change, rested=())
    table.discard(10, 3)
    assert table.findings() == [("premature-draw", 3, "review")] * found


def test_a_called_tile_after_a_missed_discard_is_no_stray():
    table = Table()
    for turn in range(23):
        table.discard(1 + 3 * turn, turn % 4, column=turn // 4)
    table.take(74, table.discard(73, 0, "C", row=1.5), 3)
    meld(table, 75, 3, "C")
    table.discard(76, 3, row=1)
    assert "pon" in table.types()
    assert table.findings() == []


@pytest.mark.parametrize(
    ("name", "others_seen", "certainty"),
    [("P", False, "review"), ("9s", False, "sure"), ("9s", True, "review")],
)
def test_a_face_that_no_hand_laid_is_no_sure_foul_if_blank_or_alone(name, others_seen, certainty):
    table = Table()
    river = [table.discard(1 + 3 * turn, turn % 4, column=turn // 4) for turn in range(8)]
    early = table.discard(25, 0, name, row=1)
    for face in [early] if others_seen else [early, *river[::4]]:
        face.arrival = replace(face.arrival, seat=None)
    assert table.findings() == [("six-per-row", 0, certainty)]


def test_a_meld_that_is_no_set_shows_an_unseen_discard_too():
    table = Table().opening()
    for index, name in enumerate(["C", "C", "W"]):
        table.lay(9, 1, name, 270 + 24 * index, 315, sideways=index == 0)
    table.discard(10, 1, "9s", column=1)
    assert table.findings() == [("invalid-meld", 1, "review")]


def test_a_discard_from_a_blind_spell_is_kept_though_it_seems_out_of_turn():
    table = Table().opening()
    table.discard(7, 2)
    table.blind(8, 14)
    table.discard(14, 1, "5m", column=1).arrival = Move(When(12, 8, 14.4), None)
    table.discard(16, 2, column=1)
    assert [e.pai for e in table.told() if e.type == "dahai"][3:] == ["?", "?", "5m", "1m"]
    assert table.findings() == []


def test_a_call_whose_tile_and_meld_both_come_late_is_dated_between_the_discards():
    table = Table().opening()
    table.take(14, table.discard(7, 2, "C"), 0)
    table.discard(13, 0, column=1)
    meld(table, 15, 0, "C")
    assert [e.when.t for e in table.told() if e.type == "pon"] == [pytest.approx(10, abs=0.1)]


@pytest.mark.parametrize(("near", "discards"), [(195, 6), (110, 7)])
def test_a_tile_far_out_and_apart_from_its_river_is_no_discard(near, discards):
    table = Table()
    for turn in range(6):
        table.discard(1 + 3 * turn, turn % 4, column=turn // 4)
    table.lay(19, 2, "9s", -53, near)
    assert table.types().count("dahai") == discards


@pytest.mark.parametrize("turns_before", [0, 3])
def test_a_kan_that_shows_with_its_players_discard_is_put_in_the_middle_of_the_turn(turns_before):
    table = Table()
    for seat in range(turns_before):
        table.discard(6 + 3 * seat, seat)
    for track in table.show(20, 3, ["2m", "2m"], start=280):
        track.arrival = Move(When(19.7, 19.5, 20.4), 3)
    table.discard(20, 3)
    assert [e.when.t for e in table.told() if e.type == "ankan"] == [pytest.approx(16, abs=0.5)]


def test_the_next_players_grasp_at_the_moment_of_a_discard_excuses_no_early_draw():
    table = Table().opening()
    table.visit(7, 3, stack=1)
    table.discard(8, 2)
    table.visit(9.95, 0, stack=2, passed=(0, 3))
    table.discard(10, 3)
    assert [finding[:2] for finding in table.findings()] == [("premature-draw", 3)]


def test_fingers_that_wait_at_a_wall_are_no_draw_if_it_changes_under_them_in_their_turn():
    table = Table().opening()
    table.reach(7, 3, stack=2)
    table.discard(8, 2)
    table.visit(9, 3, stack=4)
    table.discard(11, 3)
    assert table.findings() == []


def test_a_discard_under_an_unseen_hand_is_dated_by_the_neighbour_that_it_hid():
    table = Table()
    first, *_ = [table.discard(1 + 3 * seat, seat, "2s") for seat in range(4)]
    table.take(13, first, None)
    table.discard(15, 1, "3p", column=1)
    for name, column in (("2s", 0), ("F", 1)):
        table.discard(15.4, 0, name, column).arrival = Move(When(15.5, 15.5, 15.9), None)
    discards = [(e.pai, e.when.t) for e in table.told() if e.type == "dahai"]
    assert discards[4:] == [("F", 13), ("3p", 15)]
    assert table.findings() == []


@pytest.mark.parametrize(("bare_until", "found"), [(8, False), (7.7, True)])
def test_a_discard_that_came_quicker_than_a_hand_can_lay_one_came_earlier(bare_until, found):
    table = Table().opening()
    table.visit(7.55, 3, stack=1)
    table.discard(8, 2).arrival = Move(When(8.05, bare_until, 8.1), 2)
    table.discard(10, 3)
    assert table.findings() == [("premature-draw", 3, "review")] * found


def test_a_flower_whose_track_strays_onto_its_twin_is_not_set_aside_again():
    table = Table().opening()
    first, second = table.show(6, 2, ["flower", "flower"], start=280)
    table.discard(8, 2)
    first.look_again(20, place=second.looks[0].place)
    table.lay(20, 2, "flower", 280, 300)
    assert table.types().count("nukidora") == 2


def test_a_flower_known_by_its_replacement_is_not_counted_again_when_it_is_uncovered():
    table = Table().opening()
    table.lay(None, 1, "1m", 150 - 21 * 15, 230)
    table.visit(7, 2, stack=13)
    table.discard(9, 2)
    for turn, seat in enumerate([0, 1, 2, 0, 1, 2]):
        table.discard(12 + 3 * turn, seat, "9p" if turn < 3 else "9s", 1 + turn // 3)
    table.lay(17, 2, "flower", 280, 300)
    assert table.types(seated=(0, 1, 2)).count("nukidora") == 1


def test_a_flower_turned_over_among_the_walls_was_not_set_aside():
    table = Table().opening()
    table.lay(6, 2, "flower", 80, 245)
    table.discard(9, 2)
    assert "nukidora" not in table.types()


@pytest.mark.parametrize("by_hand", [False, True])
def test_the_last_tile_of_a_deal_by_hand_is_no_early_draw(by_hand):
    table = Table()
    if by_hand:
        table.visit(3, 3)
    table.visit(4, 0)
    table.visit(5, 1)
    table.discard(7, 0)
    table.discard(10, 1)
    table.visit(11, 2, stack=1)
    assert len(table.findings()) == (not by_hand)


def test_of_two_flowers_set_aside_in_one_turn_the_hidden_one_is_known_by_its_replacement():
    table = Table().opening()
    table.lay(None, 1, "1m", 150 - 21 * 15, 230)
    table.lay(6, 2, "flower", 280, 300)
    table.visit(7, 2, stack=13)
    table.visit(9, 2, stack=13)
    table.discard(11, 2)
    table.discard(14, 0, "9p", 1)
    assert table.types(seated=(0, 1, 2)).count("nukidora") == 2


def test_one_long_cover_of_the_wall_hides_no_early_draw_that_the_fingers_show():
    table = Table().opening()
    table.discard(7, 2)
    table.reach(7.6, 3, stack=1)
    table.reach(9.2, 0, stack=1)
    table.visit(9.2, 0, stack=1, change=50, passed=(3, 0), rested=(3, 0))
    *others, long = table.reports["visits"]
    table.reports["visits"] = (*others, replace(long, when=When(9.2, 6, 9.4)))
    table.discard(10.4, 3)
    table.discard(11.3, 0, column=1)
    assert [found[:2] for found in table.findings()] == [("premature-draw", 0)]
