"""What one search gives: fouls that are plainly seen, habits that are none, and stable ids."""

import pytest

from referee import Signal, When, parse_tiles
from tests.vision.sightings import Table, place_of
from vision.observations import Move

ALL_SIMPLES = "234m456p2366888s"  # Waits on 1s and 4s.
NAMES = parse_tiles("19m 19p 9s 1234567z 19m 19p 9s 1234567z")


def played(seats, gap=3):
    """Each of `seats` draws and discards in that order, and their fingers are seen."""
    table, columns = Table(), [0] * 4
    table.lay(None, 1, "1m", 150 - 21 * 15, 230)
    table.river = []
    for turn, seat in enumerate(seats):
        t, column = 5 + gap * turn, columns[seat]
        columns[seat] += 1
        if turn:
            table.visit(t - gap + 0.4, seat, stack=turn // 2)
        table.touch(t - 0.05, t + 0.3, seat, -53 + 21 * column, 82)
        table.river.append(table.discard(t, seat, NAMES[turn], column))
    return table


def told(table, kind, **how):
    return [event for event in table.told(**how) if event.type == kind]


def test_a_plainly_seen_turn_out_of_order_is_for_review_once_play_has_gone_round():
    table = played([0, 1, 2, 3, 0, 2, 3, 0, 1, 2, 3])
    assert [e.actor for e in told(table, "dahai")] == [0, 1, 2, 3, 0, 2, 3, 0, 1, 2, 3]
    assert table.findings() == [("tile-count", 2, "review")]
    assert played([0, 1, 2, 3, 0, 2]).findings(now=22) == []


def test_a_turn_whose_discard_alone_was_missed_is_told_with_an_unread_tile():
    table = played([0, 1, 2, 3] * 3)
    table.tracks.remove(table.river[5])
    discards = told(table, "dahai")
    assert [e.actor for e in discards] == [0, 1, 2, 3] * 3
    assert (discards[5].pai, discards[5].confidence) == ("?", 0.5)
    assert table.findings() == []


def test_a_players_second_discard_is_kept():
    table = played([0, 1, 2, 3, 0])
    table.discard(19, 0, "5p", column=2)
    for turn, seat in enumerate((1, 2, 3, 0, 1)):
        table.visit(20 + 3 * turn, seat, stack=2 + turn // 2)
        table.discard(22 + 3 * turn, seat, "2s", column=(3 if seat == 0 else 1 + turn // 4))
    assert [e.actor for e in told(table, "dahai")][4:7] == [0, 0, 1]


@pytest.mark.parametrize(("earliest", "found"), [(7.3, []), (7.8, [("premature-draw", 3, "sure")])])
def test_a_draw_is_not_early_if_the_discard_may_have_been_slid_home_meanwhile(earliest, found):
    table = Table().opening()
    table.visit(7.2, 3, stack=1)
    table.discard(8, 2).arrival = Move(When(8, earliest, 8.4), 2)
    table.discard(10, 3)
    assert table.findings() == found


@pytest.mark.parametrize(
    ("change", "rested", "found"), [(25, (3,), 1), (25, (1, 3), 0), (5, (3,), 0)]
)
def test_a_faint_change_under_the_next_players_fingers_alone_is_a_draw(change, rested, found):
    table = Table().opening()
    table.visit(7.2, 3, stack=1, change=change, rested=rested)
    table.discard(8, 2)
    table.visit(8.6, 3, stack=1, change=1, rested=())
    table.discard(10, 3)
    assert table.findings() == [("premature-draw", 3, "review")] * found


def test_an_earlier_stop_of_the_discarders_fingers_may_be_where_the_discard_touched_down():
    table = Table().opening()
    table.visit(7.2, 3, stack=1)
    table.discard(8, 2)
    table.touch(7.05, 7.8, 2, -20, 120)
    table.discard(10, 3)
    assert table.findings() == []


def test_a_first_discard_that_is_seen_in_mid_slide_leaves_no_room_for_an_earlier_one():
    table = played([0, 1, 2, 3, 0, 1])
    slid = table.river[3]
    slid.looks[0] = slid.looks[0]._replace(place=place_of(3, -15, 110))
    assert table.told()[0].oya == 0


def test_topping_the_wall_down_before_ones_turn_is_no_draw():
    table = Table().opening()
    table.visit(6.5, 3, stack=1)
    table.lay(6.5, 1, "back", 171, 230)
    table.discard(8, 2)
    table.discard(10, 3)
    assert table.findings() == []


def test_hands_pushed_over_and_the_wall_peeked_at_after_a_win_are_not_play():
    table = played([0, 1, 2, 3, 0, 1, 2])
    table.river[-1].change(names=(("4s", 1.0),))
    table.show(25, 1, ALL_SIMPLES)
    table.visit(28, 3, stack=3)
    table.discard(29, 3, "5m", column=1, sideways=True)
    for seat in (0, 2):
        for index in range(7):
            face = table.lay(31, seat, f"{index + 1}m", -90 + 24 * index, 255 + 30 * (index % 2))
            face.change(angle=(37.0 * index) % 180)
    press = Signal(when=When.at(36), kind="centre-open")
    assert table.findings(press) == []
    assert table.judged(press).hands[0].result.deltas == [0, 2600, -2600, 0]


def test_a_hand_that_was_not_read_gives_no_ending_and_no_payment():
    table = played([0, 1, 2, 3, 0, 1, 2])
    table.show(25, 1, parse_tiles(ALL_SIMPLES)[:8])
    assert table.types()[-1] == "show"
    assert table.judged().hands[0].result.kind is None


def test_a_hidden_tile_is_named_only_if_one_name_makes_the_hand():
    table = played([0, 1, 2, 3, 0, 1, 2])
    table.river[-1].change(names=(("4s", 1.0),))
    table.tracks.remove(table.show(25, 1, ALL_SIMPLES)[1])
    assert told(table, "show")[0].tiles[:3] == ("2m", "3m", "4m")


@pytest.mark.parametrize(("red_elsewhere", "unsure"), [(False, 1), (True, None)])
def test_a_five_of_doubtful_colour_is_plain_if_the_sets_one_red_lies_elsewhere(
    red_elsewhere, unsure
):
    table = played([0, 1, 2, 3, 0, 1, 2])
    table.river[0].change(names=(("5pr" if red_elsewhere else "1m", 1.0),))
    table.river[-1].change(names=(("4s", 1.0),))
    table.show(25, 1, ALL_SIMPLES)[4].change(names=(("5p", 0.5), ("5pr", 0.5)))
    assert told(table, "hora", rules="tenhou")[0].unsure_fives == unsure


def test_no_tile_is_named_outside_the_shops_set():
    table = played([0, 1, 2])
    table.river[1].change(names=(("flower", 0.7), ("1s", 0.3)))
    assert told(table, "dahai", rules="yonma")[1].pai == "1s"


def test_a_closed_kan_of_fives_is_given_no_red_that_was_not_seen():
    table = Table().opening()
    table.show(7, 2, ["5s", "5s"], start=280)
    table.discard(10, 2)
    (kan,) = told(table, "ankan")
    assert (kan.consumed, kan.face_down) == (("5s",) * 4, 2)


def test_a_row_is_not_short_while_a_tile_found_late_in_it_settles():
    table = Table()
    for turn in range(26):
        face = table.discard(1 + 3 * turn, turn % 4, "5m", turn // 4 % 6, turn // 24)
        if turn == 16:
            face.looks = [face.looks[0]._replace(t=80)]
            face.arrival = Move(When(49, 48.9, 80), 0)
    assert table.findings(now=80.2) == []


def test_a_track_that_hops_to_a_neighbour_keeps_its_own_name():
    table = played([0, 1, 2, 3, 0])
    table.river[4].look_again(18)
    for t in range(20, 28):
        table.river[4].look_again(t, place=place_of(0, -53, 82), names=(("1m", 1.0),))
    assert told(table, "dahai")[4].pai == NAMES[4]


def test_events_keep_their_ids_when_an_earlier_discard_comes_to_light():
    table = played([0, 1, 2, 3] * 2)
    table.tracks.remove(table.river[2])
    before = {event.id: event.type for event in table.told()}
    table.tracks.append(table.river[2])
    after = {event.id: event.type for event in table.told()}
    assert len(after) == len(table.told())
    assert [kind for key, kind in before.items() if key not in after] == ["dahai"]


def test_a_doubtful_face_is_told_with_less_confidence_than_a_clear_one():
    table = played([0, 1, 2, 3, 0])
    table.river[4].arrival = Move(When(17, 16.9, 17.4), None)
    table.river[4].change(names=(("P", 0.3),), no_tile=0.7)
    *_, clear, doubtful = told(table, "dahai")
    assert 0.5 < doubtful.confidence < clear.confidence == 0.99


def test_a_stray_face_that_stands_in_for_a_missed_discard_makes_no_row_short():
    table = Table()
    for turn in range(25):
        if turn == 8:
            table.lay(25, 0, "9s", 20, 150).arrival = Move(When(25, 24.9, 25.4), None)
        else:
            table.discard(1 + 3 * turn, turn % 4, "5m", turn // 4 % 6, turn // 24)
    assert table.findings() == []


def test_a_ron_on_the_last_discard_is_no_draw_though_others_show_their_waits():
    table = Table()
    for turn in range(70):
        name = "4s" if turn == 69 else "5m"
        table.discard(1 + 3 * turn, turn % 4, name, turn // 4 % 6, turn // 24)
    table.show(210, 2, ALL_SIMPLES)
    table.show(214, 0, "123m123p789p1122z")
    table.show(215, 3, "789m678p999s3344z")
    assert [(e.actor, e.target) for e in told(table, "hora")] == [(2, 1)]


def test_an_ura_indicator_turned_as_the_hand_is_laid_open_is_no_discard():
    table = played([0, 1, 2, 3] * 2)
    table.visit(26.4, 0, stack=4)
    table.show(28.8, 0, parse_tiles(ALL_SIMPLES)[:11])
    table.lay(29, 0, "5m", -50, 125)
    assert len(told(table, "dahai")) == 8


def test_the_winning_tile_is_not_guessed_when_another_tile_of_the_row_is_hidden():
    table = played([0, 1, 2, 3, 0, 1, 2])
    table.visit(23.5, 3, stack=3)
    table.tracks.remove(table.show(26, 3, "11678p 223344567s")[7])
    assert told(table, "hora")[0].pai == "?"


def test_the_dealer_is_not_mistaken_when_the_first_discard_left_only_a_gap():
    table = played([0, 1, 2, 3] * 2)
    table.tracks.remove(table.river[0])
    assert table.told()[0].oya in (0, None)


def test_a_face_seen_once_is_not_the_tile_that_lay_elsewhere_at_that_moment():
    table = played([0, 1, 2, 3, 0, 1, 2])
    ghost = table.lay(9, 1, NAMES[5], -53, 84)
    ghost.looks = [ghost.looks[0]._replace(t=table.river[5].looks[0].t)]
    ghost.departure = Move(When.at(ghost.looks[0].t))
    table.tracks.insert(0, table.tracks.pop())
    assert [(e.pai, e.when.t) for e in told(table, "dahai")][5] == (NAMES[5], 20)


def test_a_discard_laid_unseen_in_the_place_of_a_called_one_is_a_tile_of_its_own():
    table = played([0, 1, 2, 3])
    table.show(16, 2, [NAMES[3]] * 3, start=250)
    table.discard(17, 2, "E", 1)
    table.visit(17.5, 3, stack=2)
    for t in (20, 20.5):
        table.river[3].look_again(t, names=(("S", 0.99),))
    table.discard(22, 0, "W", 1)
    assert [event.pai for event in told(table, "dahai")] == [*NAMES[:4], "E", "S", "W"]
    assert [(call.actor, call.target) for call in told(table, "pon")] == [(2, 3)]


def test_an_early_draw_is_sure_at_a_table_where_draws_are_seen():
    table = played([0, 1, 2, 3] * 4 + [0])
    table.visit(52, 1, stack=8)
    table.discard(55, 1, "3p", 4)
    table.visit(54.7, 2, stack=8, passed=(1, 2))  # The next draw, which hides the wall again.
    assert table.findings() == [("premature-draw", 1, "sure")]


def test_an_early_draw_stays_while_its_players_discard_is_under_their_hand():
    table = played([0, 1, 2, 3, 0])
    table.visit(16, 1, stack=2)
    table.touch(18.4, 18.9, 1, -32, 82)
    table.visit(18.7, 2, stack=3)
    assert table.findings(now=19) == [("premature-draw", 1, "review")]


def test_a_side_that_seems_to_hold_tiles_but_never_discards_is_no_player():
    table = played([0, 2, 3] * 4)
    table.count(3, 1, 13)
    assert table.told()[0].seats == (0, 2, 3)
    assert [event.pai for event in told(table, "dahai")] == NAMES[:12]


def test_a_discard_that_no_hand_hid_may_have_been_overlooked_and_makes_no_draw_early():
    table = played([0, 1, 2, 3, 0])
    table.visit(17.4, 1, stack=2)
    table.visit(19.3, 2, stack=3)
    table.discard(19.5, 1, "2p", 1).arrival = Move(When(20, 19.3, 20))
    table.discard(22, 2, "3p", 1)
    assert table.findings() == []


def test_the_dealer_is_not_told_if_one_river_alone_has_room_for_an_earlier_discard():
    table = Table()
    table.touch(0.9, 1, 0, 0, 300)  # Fingers are seen, but none at the missed discard.
    for turn in range(1, 9):
        table.discard(3 * turn, turn % 4, NAMES[turn], turn // 4)
    assert table.told()[0].oya in (0, None)


@pytest.mark.parametrize(("discards", "is_paid"), [(53, True), (54, False), (55, True)])
def test_with_three_players_a_win_one_tile_from_the_last_is_a_question(discards, is_paid):
    table = Table()  # A north that was set aside unseen would make it the last.
    for turn in range(discards):
        name = "4s" if turn == discards - 1 else "9p"
        table.discard(1 + 3 * turn, turn % 3, name, turn // 3 % 6, turn // 18)
    table.show(3 * discards, discards % 3, "234p456p2366888s")
    [win] = told(table, "hora", seated=(0, 1, 2), rules="tenhou")
    assert win.pai == ("4s" if is_paid else "?")


def test_a_furiten_hand_shown_after_the_last_discard_is_not_paid_as_a_ron():
    table = Table()
    for turn in range(70):
        name = "4s" if turn == 69 else "1s" if turn == 2 else "5m"
        table.discard(1 + 3 * turn, turn % 4, name, turn // 4 % 6, turn // 24)
    table.show(210, 2, ALL_SIMPLES)
    assert told(table, "hora") == []


@pytest.mark.parametrize(("turns_ura", "is_paid"), [(False, True), (True, False)])
def test_a_winner_who_turns_the_ura_may_have_declared_riichi_unseen(turns_ura, is_paid):
    table = played([0, 1, 2, 3, 0, 1, 2, 3])
    table.tracks.remove(table.river[1])
    table.river[-1].change(names=(("4s", 1.0),))
    table.show(28, 1, ALL_SIMPLES)
    if turns_ura:
        table.lay(31, 1, "S", 150 - 21 * 15, 196)
    assert [win.pai for win in told(table, "hora")] == ["4s" if is_paid else "?"]


def test_a_discard_whose_place_was_hidden_for_long_is_not_dated_by_the_first_hand_over_it():
    table = played([0, 1, 2, 3, 0, 1], gap=5)
    table.river[4].arrival = Move(When(20.3, 20.1, 25.4), 0)
    assert told(table, "dahai")[4].when.t == pytest.approx(25, abs=2.5)
