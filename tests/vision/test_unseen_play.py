"""Hands that were not seen whole are paid right, or are a question."""

from dataclasses import replace

import pytest

from referee import FIRST_HAND, When, judge, load_rule_book
from tests.vision.sightings import Table
from tests.vision.test_endings import ALL_SIMPLES, dealt_in
from vision.observations import Move

EAST_DEALS = replace(FIRST_HAND, dealer=0)


def result(table, rules="yonma", **how):
    events = table.told(rules=rules, **how)
    return judge(events, load_rule_book(rules), start=EAST_DEALS).hands[0].result


def a_round(table, t, column, seats=(0, 1, 2, 3), name="9p"):
    """Each seat draws and discards. Returns the discards."""
    discards = []
    for index, seat in enumerate(seats):
        table.visit(t + 3 * index - 1.5, seat)
        discards.append(table.discard(t + 3 * index, seat, name, column))
    return discards


def joined_late(seats=(0, 1, 2, 3), sideways=None):
    """Each river held a tile when watching began. A round later, seat 1 wins on seat 2's 4s."""
    table = Table()
    table.lay(None, 1, "E", 150 - 21 * 15, 230)
    for seat in seats:
        table.discard(None, seat, "1m", sideways=seat == sideways)
    a_round(table, 3, 1, seats)
    a_round(table, 16, 2, seats[:2], "9s")
    table.visit(20.5, 2)
    table.discard(22, 2, "4s", 2)
    return table


@pytest.mark.parametrize(("sideways", "deltas"), [(None, [0, 1300, -1300, 0]), (3, None)])
def test_a_riichi_from_before_watching_began_makes_the_result_a_question(sideways, deltas):
    table = joined_late(sideways=sideways)
    table.show(24, 1, ALL_SIMPLES)
    assert result(table).deltas == deltas


@pytest.mark.parametrize("north", [False, True])
def test_a_north_that_was_set_aside_before_watching_began_is_not_left_out(north):
    table = joined_late(seats=(0, 1, 2))
    if north:
        table.lay(None, 1, "N", 165, 300)
    table.show(24, 1, "234567p2366888s")
    paid = result(table, "tenhou", seated=(0, 1, 2))
    assert (paid.kind, paid.deltas is None) == ("win", north)


def test_a_discard_on_its_way_as_watching_begins_counts_in_its_row():
    table = Table(start=5)
    for seat in range(4):
        for column in range(4):
            table.discard(None, seat, column=column).change(t=5)
    table.discard(4.6, 0, "9p", column=4).arrival = Move(When(4.6, 4.4, 4.9), 0)
    a_round(table, 8, 4, seats=(1, 2, 3))
    a_round(table, 18, 5)
    table.visit(29, 0)
    table.discard(31, 0, "9s", row=1)
    assert table.findings() == []
    assert table.types()[:2] == ["river", "dahai"]


def test_a_row_that_lay_there_is_counted_whole_though_its_middle_was_read_last():
    table = Table()
    for seat in range(4):
        for column in range(6):
            tile = table.discard(None, seat, f"{column + 1}{'mpss'[seat]}", column)
            if column in (2, 3, 4):
                tile.change(t=1.5)
    for index, seat in enumerate(range(4)):
        table.visit(3 + 3 * index, seat)
        table.discard(4.5 + 3 * index, seat, "E", row=1)
    assert [event.rows for event in table.told() if event.type == "river"] == [(6,)] * 4


def riichi_with_no_fingers_seen():
    table = dealt_in("9p")
    table.visit(8, 3)
    table.discard(10, 3, "9s")
    for column, t in ((1, 13), (2, 26)):
        a_round(table, t, column)
    table.visit(37, 0)
    table.discard(39, 0, "E", 3, sideways=True).arrival = Move(When(39, 38, 39.4), None)
    table.visit(41, 1)
    table.discard(42, 1, "9s", 3)
    table.visit(43, 2)
    table.discard(45, 2, "4s", 3)
    table.show(47, 1, ALL_SIMPLES)
    return table


def test_a_riichi_declared_in_a_blind_spell_pays_its_stick():
    table = riichi_with_no_fingers_seen()
    table.blind(38, 39.4)
    assert result(table).deltas == [0, 3600, -2600, 0]


def test_a_sideways_tile_with_neither_fingers_nor_stick_makes_the_result_a_question():
    assert result(riichi_with_no_fingers_seen()).question.needs == ("hand",)


def test_fingers_at_the_head_of_an_empty_river_put_the_dealer_in_doubt():
    table = Table()
    table.touch(2, 2.3, 0, -53, 82)
    a_round(table, 6, 0, seats=(1, 2, 3))
    a_round(table, 15, 1, seats=(0,))[0].arrival = Move(When(15, 5, 15.4), None)
    assert table.told()[0].oya is None


def test_walls_that_are_pushed_before_play_put_no_doubt_on_the_dealer():
    table = Table()
    table.visit(2, 0)
    table.touch(2.5, 3, 0, 0, 170)
    a_round(table, 6, 0, seats=(1, 2, 3, 0))
    assert table.told()[0].oya == 1


def test_a_self_draw_straight_after_a_pon_was_a_kan_and_is_not_paid_as_a_pon():
    table = dealt_in("C")
    table.take(8, table.tracks[-1], 0)
    for index in range(3):
        table.lay(9, 0, "C", 270 + 24 * index, 315, sideways=index == 0)
    table.show(14, 0, "234m456p2366s")
    table.lay(14, 0, "4s", 100, 300)
    assert result(table).deltas is None


def test_with_one_tile_hidden_a_self_draw_is_not_priced_as_a_wait_on_that_tile():
    table = dealt_in("9p")
    table.visit(8, 3)
    table.tracks.remove(table.show(10, 3, "23456p234m66888s")[0])
    table.lay(10, 3, "1p", 154, 300)
    shown, win = table.told()[-2:]
    assert (win.pai, {"1p", "2p"} <= set(shown.tiles)) == ("?", True)


def test_a_discard_that_is_fetched_is_no_self_draw_though_it_was_misread():
    table = dealt_in("9p")
    table.take(10.5, table.tracks[-1], 3)
    table.show(9, 3, ALL_SIMPLES)
    table.lay(11, 3, "4s", 160, 300)
    assert result(table).deltas is None


def test_a_hand_shown_long_after_the_last_discard_seen_is_not_paid_as_a_ron_on_it():
    table = dealt_in()
    table.show(22, 1, ALL_SIMPLES)
    assert result(table).deltas is None


def test_a_discard_laid_where_glare_passed_for_a_blank_tile_is_a_new_tile():
    table = Table().opening()
    glare = table.discard(2, 2, "P")
    glare.change(names=(("P", 0.65),), no_tile=0.25)
    glare.arrival = None
    table.take(7, glare, 2)
    table.discard(7, 2, "8m")
    assert [(e.actor, e.pai) for e in table.told() if e.type == "dahai"][-1] == (2, "8m")
