"""Sightings without pixels: the awkward orders in which things are seen."""

import pytest

from referee import When
from tests.vision.sightings import Table
from vision.observations import Move


def test_a_wall_that_changes_before_the_discard_lands_is_a_premature_draw():
    table = Table().opening()
    table.visit(7, 3, stack=1)
    table.discard(8, 2)
    table.discard(10, 3)
    assert table.findings() == [("premature-draw", 3, "sure")]


def test_an_early_change_at_the_wall_is_never_sure_unless_the_fingers_stopped_there():
    table = Table().opening()
    table.visit(7, 3, stack=1, rested=())
    table.discard(8, 2)
    table.discard(10, 3)
    assert table.findings() == [("premature-draw", 3, "review")]


def test_hovering_early_and_taking_later_is_not():
    table = Table().opening()
    table.visit(7, 3, stack=1, change=0)
    table.discard(8, 2)
    table.visit(8.4, 3, stack=1)
    table.discard(10, 3)
    assert table.findings() == []


def test_pushing_the_wall_forward_is_not_a_draw():
    table = Table().opening()
    table.visit(7, 3, stack=1)
    for stack in table.wall:
        table.take(7, stack, 3)
    table.discard(8, 2)
    table.discard(10, 3)
    assert table.findings() == []


def test_a_draw_that_was_never_seen_accuses_no_one():
    table = Table().opening()
    table.discard(8, 2)
    table.discard(10, 3)
    assert table.types()[-2:] == ["tsumo", "dahai"]
    assert table.findings() == []


def test_a_caller_may_discard_before_picking_the_tile_up():
    table = Table()
    table.take(5, table.discard(1, 0, "E"), 2)
    table.discard(4, 2)
    for index in range(3):
        table.lay(6, 2, "E", 270 + 22 * index, 315)
    assert table.types() == ["dahai", "pon", "dahai"]


def test_a_tile_that_lay_for_a_moment_and_was_not_called_is_no_discard():
    table = Table().opening()
    table.take(6.8, table.discard(6, 2, "P", column=3), 2)
    table.discard(8, 2, "9s")
    assert [event.pai for event in table.told() if event.type == "dahai"] == ["1m", "1m", "9s"]


def test_an_unseen_discard_may_have_filled_a_short_row():
    table = Table()
    for turn in range(25):
        if turn != 20:  # The sixth tile of seat 0.
            table.discard(1 + 3 * turn, turn % 4, column=turn // 4 % 6, row=turn // 24)
    assert table.findings() == []


def test_a_hand_laid_open_ends_play_unless_play_goes_on():
    table = Table().opening()
    table.discard(7, 2)
    for index in range(9):
        table.lay(9, 0, "123456789"[index] + "p", -130 + 21 * index, 300)
    assert table.types()[-1] == "show"
    table.visit(12, 3, stack=1)
    table.discard(14, 3)
    table.visit(15, 0, stack=1)
    table.discard(17, 0, column=1)
    table.visit(18, 1, stack=2)
    table.discard(20, 1, column=1)
    assert {"show", "ankan"}.isdisjoint(table.types())


def test_tiles_pushed_in_after_a_win_are_no_discards():
    table = Table().opening()
    table.discard(7, 2)
    for index in range(13):
        table.lay(9, 0, "123456789"[index % 9] + "p", -130 + 21 * index, 300)
    for column in range(3):
        table.discard(15, 3, column=column)
    assert table.types()[-2:] == ["dahai", "show"]


def test_a_wall_down_to_its_dead_end_is_a_drawn_hand():
    table = Table()
    table.tracks = table.wall[:7]
    for index in range(60):
        table.discard(None, index % 4, column=index // 4 % 6, row=index // 24)
    table.discard(2, 0, column=3, row=2)
    assert table.types()[-1] == "ryukyoku"


def test_events_say_where_on_the_mat_they_happened():
    table = Table().opening()
    table.discard(7, 2)
    for index in range(13):
        table.lay(9, 0, "123456789"[index % 9] + "p", -126 + 21 * index, 300)
    places = {event.type: event.place for event in table.told()}
    assert places["dahai"] == (53, -82)
    assert places["tsumo"] == (230, -150)
    assert places["show"] == (0, 300)


def in_turn(count, but=()):
    table = Table()
    for turn in range(count):
        if turn not in but:
            table.discard(1 + 3 * turn, turn % 4, column=turn // 4 % 6, row=turn // 24)
    return table


def test_a_short_row_with_every_turn_seen_is_a_foul():
    table = in_turn(20)
    table.discard(61, 0, row=1)
    assert table.findings() == [("six-per-row", 0, "sure")]
    assert table.findings(now=61.6) == []  # It may yet be straightened.


def test_a_short_row_is_not_sure_after_its_owner_s_turn_seemed_to_be_skipped():
    table = Table()
    for n, turn in enumerate(turn for turn in range(28) if turn != 20):
        t, seat, column, row = 1 + 3 * n, turn % 4, turn // 4 % 6, turn // 24
        if n:
            table.visit(t - 1.2, seat, stack=n // 2)
        table.discard(t, seat, column=column, row=row)
        table.touch(t, t + 0.3, seat, -53 + 21 * column, 82 + 28 * row)
    assert table.findings() == [("tile-count", 1, "review"), ("six-per-row", 0, "review")]


def test_a_row_whose_first_tile_was_never_seen_is_not_short():
    assert in_turn(26, but=[0]).findings() == []


def test_something_laid_out_of_turn_is_no_discard():
    table = in_turn(10)
    table.discard(14, 0, "P", column=4, row=1).arrival = Move(When(14, 13.9, 14.4), None)
    assert table.types().count("dahai") == 10
    assert table.findings() == []


def test_a_tile_that_seems_to_go_and_come_back_is_one_discard():
    table = in_turn(10)
    table.take(20, table.tracks[16], 3)
    table.discard(21, 1)
    assert table.types().count("dahai") == 10


def test_discards_that_were_hidden_are_told_in_the_order_of_the_turn():
    table = in_turn(10, but=[5, 6, 7])
    for seat in (3, 1, 2):
        track = table.discard(23, seat, column=1)
        track.arrival = Move(When(22.5, 14, 23), None)
    assert [e.actor for e in table.told() if e.type == "dahai"] == [0, 1, 2, 3] * 2 + [0, 1]
    assert table.findings() == []


def test_a_shadow_at_the_wall_is_no_early_draw_even_if_the_draw_is_missed():
    table = Table().opening()
    table.visit(7, 3, stack=1, change=60, rested=())
    table.discard(8, 2)
    table.discard(10, 3)
    assert table.findings() == []


def test_an_early_draw_is_told_once_the_discard_has_settled_and_stays():
    table = Table().opening()
    table.visit(7, 3, stack=1)
    table.discard(8, 2)
    assert table.findings(now=8.6) == []
    assert table.findings(now=9.5) == [("premature-draw", 3, "review")]


def called(meld, shown=()):
    table = Table()
    table.take(3, table.discard(1, 0, "3p"), 1)
    for track in table.show(2, 1, list(shown)):
        table.take(3.5, track, 1)
    table.show(4, 1, meld, start=270, near=315)
    table.discard(6, 1)
    return table


@pytest.mark.parametrize(
    ("meld", "shown"),
    [(["3p", "4p", "5p"], []), (["3p", "4s/4p", "5p"], []), (["3p", "9s", "5p"], ["4p", "5p"])],
)
def test_a_meld_is_read_as_the_set_that_it_could_be(meld, shown):
    table = called(meld, shown)
    assert [e.consumed for e in table.told() if e.type == "chi"] == [("4p", "5p")]
    assert table.findings() == []


def test_a_meld_that_is_clearly_no_set_is_for_review():
    assert called(["3p", "4p", "6p"]).findings() == [("invalid-meld", 1, "review")]


def test_a_wrong_pon_whose_tiles_are_seen_again_is_not_accused_again_as_a_kan():
    table = called(["3p", "3p", "W"])
    for t, seat in ((9, 2), (12, 3)):
        table.discard(t, seat)
    table.discard(15, 0)
    table.lay(17, 1, "3p", 291, 290)
    table.discard(20, 1, column=1)
    assert table.findings() == [("invalid-meld", 1, "review")]


@pytest.mark.parametrize(("slid", "kans"), [(True, 0), (False, 1)])
def test_a_pon_that_is_slid_along_and_back_has_no_fourth_tile(slid, kans):
    table = called(["3p", "3p", "3p"])
    first, _, last = table.tracks[-4:-1]
    for t, seat in ((9, 2), (12, 3), (15, 0)):
        table.discard(t, seat, column=seat == 0)
    fourth = table.lay(17, 1, "3p", 240, 315)
    if slid:  # The last tile's track hops onto the first, and the tile is then found afresh.
        fourth.change(place=last.looks[0].place)
        last.look_again(14, place=first.looks[0].place)
    table.discard(20, 1, column=1)
    assert table.types().count("kakan") == kans


def test_the_replacement_for_a_kan_does_not_excuse_an_early_draw_before_it():
    table = Table()
    table.discard(1, 0)
    table.visit(2, 1)
    table.visit(3.2, 2, stack=1)
    table.discard(4, 1)
    table.show(5, 2, "77m", start=273, near=315)
    table.visit(6, 2, stack=14)
    table.visit(7.5, 2, stack=11)  # The new indicator is turned.
    table.discard(9, 2)
    assert [rule for rule, _, _ in table.findings()] == ["premature-draw"]


def test_two_tiles_shown_for_a_pon_are_no_closed_kan():
    table = Table()
    table.discard(1, 0, "E")
    table.show(2, 1, "11z")
    assert "ankan" not in table.types()


def test_a_flower_is_set_aside_and_replaced():
    table = Table().opening()
    table.lay(6, 2, "flower", 260, 300)
    table.discard(9, 2)
    assert table.types()[-3:] == ["nukidora", "tsumo", "dahai"]


def test_tiles_laid_out_to_be_wiped_are_no_hand():
    table = Table()
    for index in range(14):
        table.discard(1 + 6 * index, 0, column=index % 7, row=index // 7)
    assert table.told() == []


def test_a_shadow_taken_once_for_a_back_does_not_make_a_wall_of_a_third_row():
    table = Table().opening()
    table.discard(7, 2, "8p", row=2)
    shadow = table.lay(7.1, 2, "back", -34, 139)
    shadow.looks.pop()
    shadow.change(names=(("back", 0.7),), no_tile=0.3)
    assert [event.pai for event in table.told() if event.type == "dahai"][-1] == "8p"


def test_a_go_round_that_was_hidden_comes_before_the_next_tile_in_the_same_river():
    table = Table().opening()
    for seat, name, column in ((2, "2p", 0), (3, "3p", 0), (0, "4p", 1), (1, "5p", 1)):
        track = table.discard(12.2, seat, name, column)
        track.arrival = Move(When(11, 5, 12.5), None)
    table.discard(12, 2, "6p", 1)
    told = [event.pai for event in table.told() if event.type == "dahai"]
    assert told[2:] == ["2p", "3p", "4p", "5p", "6p"]


def test_a_tile_lost_long_after_the_next_discard_was_not_called():
    table = Table().opening()
    table.take(16, table.discard(7, 2, "7p"), None)
    table.discard(10, 3)
    assert {"chi", "pon"}.isdisjoint(table.types())


def test_a_whole_hand_laid_open_in_the_first_seconds_did_not_lie_there_all_along():
    table = Table()
    for track in table.show(2.5, 0, "1249p 134s 1m 112357z"):
        track.arrival = None
    assert table.types() == ["ryukyoku", "show"]


@pytest.mark.parametrize("back_at", [17, 21])
def test_a_discard_is_not_its_twin_moving_when_that_was_only_hidden_by_a_sleeve(back_at):
    table = Table()
    twin = table.discard(1, 0, "9p")
    for t, seat in ((4, 1), (7, 2), (10, 3), (13, 0)):
        table.discard(t, seat, "E", column=int(seat == 0))
    table.take(15.5, twin, None)
    table.discard(16, 1, "9p", 1)
    table.discard(back_at, 0, "9p")
    told = [(e.actor, e.pai) for e in table.told() if e.type == "dahai"]
    assert told == [(0, "9p"), (1, "E"), (2, "E"), (3, "E"), (0, "E"), (1, "9p")]


def test_a_side_that_is_passed_over_and_has_no_row_of_tiles_is_empty():
    table = Table()
    for turn, seat in enumerate((2, 3, 0, 2)):
        table.discard(1 + 3 * turn, seat, column=turn // 3)
    assert table.told()[0].seats == (0, 1, 2, 3)
    for seat in (0, 2, 3):
        table.count(0.5, seat, 13)
    assert table.told()[0].seats == (0, 2, 3)


def test_a_river_under_an_arm_when_watching_begins_leaves_no_seat_empty():
    table = Table()
    for index in range(15):
        table.discard(None, (0, 2, 3)[index % 3], column=index // 3)
    assert table.told()[0].seats == (0, 1, 2, 3)


def test_a_tile_set_aside_that_is_lost_and_found_elsewhere_is_set_aside_once():
    table = in_turn(12)
    table.take(20, table.lay(6, 2, "flower", 260, 300), None)
    table.lay(28, 2, "flower", 235, 300)
    assert table.types().count("nukidora") == 1
    table.lay(30, 2, "flower", 260, 300)
    assert table.types().count("nukidora") == 2


def test_a_draw_before_a_callers_discard_is_early_though_the_called_tile_still_lay_there():
    table = Table().opening()
    table.take(12, table.discard(7, 2, "E"), 0)
    table.visit(9.5, 1, stack=1)
    table.discard(10.5, 0, column=1)
    table.show(13, 0, "111z", start=270, near=315)
    table.discard(14, 1, column=1)
    assert table.types()[-4:] == ["pon", "tsumo", "dahai", "dahai"]
    assert [(rule, seat) for rule, seat, _ in table.findings()] == [("premature-draw", 1)]


def test_a_tile_left_over_from_the_last_hand_starts_no_other():
    table = Table(start=30)
    table.discard(1, 0)
    assert table.told() == []


@pytest.mark.parametrize(
    ("again", "found"), [(False, [("premature-draw", 3, "review")]), (True, [])]
)
def test_a_take_by_unseen_fingers_is_the_draw_unless_the_wall_was_covered_again(again, found):
    table = Table().opening()
    table.visit(7, 3, stack=1, passed=(), rested=())
    if again:
        table.visit(8.6, 3, stack=1, change=5, passed=(), rested=())
    table.discard(8, 2)
    table.discard(10, 3)
    assert table.findings() == found


def test_a_discard_that_is_lost_once_the_next_has_settled_stays_a_discard():
    table = Table().opening()
    table.take(11.2, table.discard(7, 2, "9s"), None)
    table.tracks[-1].left_bare = False
    table.discard(9, 3)
    assert [e.actor for e in table.told() if e.type == "dahai"] == [0, 1, 2, 3]


def test_a_flower_that_was_hidden_all_through_its_turn_comes_after_the_draw():
    table = Table().opening()
    table.lay(13, 2, "flower", 260, 300).arrival = Move(When(4.3, 4.1, 13.5), 2)
    table.discard(11, 2)
    flower = next(event for event in table.told() if event.type == "nukidora")
    assert flower.when.t > 5


def test_the_pale_backs_of_a_closed_kan_are_no_kan_of_white_dragons():
    table = Table().opening()
    for right in (273, 294):
        table.lay(7, 2, "7m", right, 315)
    for right in (252, 315):
        table.lay(7, 2, "P", right, 315)
    table.discard(12, 2)
    assert [event.consumed[0] for event in table.told() if event.type == "ankan"] == ["7m"]


def test_a_discard_that_seems_early_because_its_arm_was_is_put_in_its_turn():
    table = Table().opening()
    table.discard(8.5, 3).arrival = Move(When(6.7, 6.5, 9), None)
    table.discard(7, 2)
    table.discard(11, 0, column=1)
    assert [e.actor for e in table.told() if e.type == "dahai"] == [0, 1, 2, 3, 0]


def test_a_long_hidden_discard_is_not_put_in_a_turn_that_a_pon_skipped():
    table = Table().opening()
    table.take(8, table.discard(7, 2, "E"), 0)
    table.show(9, 0, "111z", start=270, near=315)
    table.discard(11, 0, column=1)
    table.discard(14, 1, column=1)
    table.discard(17, 2)
    table.discard(20, 3).arrival = Move(When(19, 0, 20.5), 3)
    assert [e.actor for e in table.told() if e.type == "dahai"] == [0, 1, 2, 0, 1, 2, 3]


def test_a_tile_shown_for_a_call_where_the_mat_never_showed_is_no_part_of_the_meld():
    table = Table().opening()
    table.take(21, table.discard(19, 2, "E"), 0)
    shown = table.lay(20, 0, "E", -48, 298)
    shown.arrival = Move(When(2, 1, 20.5), 0)
    table.take(21.5, shown, 0)
    table.show(22, 0, "113z", start=270, near=315)
    table.discard(24, 0, column=1)
    assert [e.consumed for e in table.told() if e.type == "pon"] == [("E", "W")]


def test_a_called_tile_found_in_the_corner_is_a_call_though_its_meld_was_not():
    table = Table().opening()
    table.take(8, table.discard(7, 2, "5s"), 0)
    table.tracks[-1].left_bare = False
    table.lay(9, 0, "5s", 315, 315, sideways=True)
    table.discard(11, 0, column=1)
    assert [(e.actor, e.target) for e in table.told() if e.type == "pon"] == [(0, 2)]


def test_a_glint_on_the_wall_is_not_the_indicator():
    table = Table().opening()
    table.lay(None, 1, "P", 171, 230).looks.pop()
    table.lay(0.2, 1, "4p", -165, 230)
    assert [e.dora_marker for e in table.told() if e.type == "dora"] == ["4p"]


def test_first_discards_made_in_a_blind_spell_are_counted_back_from_the_next():
    table = Table()
    for seat in (2, 1):
        table.discard(8, seat).arrival = Move(When(6, 2, 8.5), None)
    table.discard(10, 3)
    assert [e.actor for e in table.told() if e.type == "dahai"] == [1, 2, 3]
    assert table.told()[0].oya == 1
