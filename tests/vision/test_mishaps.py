"""Miscounted hands, riichi sticks, fallen tiles and unpushed walls, from sightings."""

import math
from dataclasses import replace

import pytest

from referee import Signal, When
from tests.vision.sightings import Table
from vision.observations import Move

NAMES = ("1m", "2p", "3s", "E")


def played(turns=20, sideways=None):
    """Seat `turn % 4` discards at `3 * turn + 1`."""
    table = Table()
    table.river = [
        table.discard(3 * i + 1, i % 4, NAMES[i % 4], i // 4, sideways=i == sideways)
        for i in range(turns)
    ]
    return table


def counted(*sizes):
    """Seat 1's hand after each of its discards."""
    table = played()
    for index, size in enumerate(sizes):
        if size:
            table.count(12 * index + 6, 1, size)
    return table


def straighten(track, t):
    track.look_again(t, angle=0.0)


@pytest.mark.parametrize(("size", "cause"), [(14, "too-many"), (12, "too-few")])
def test_a_hand_that_stays_a_tile_out_is_for_review_from_its_first_such_discard(size, cause):
    (incident,) = counted(13, size, None, size).judged().incidents
    assert (incident.rule, incident.finding.cause, incident.seat) == ("tile-count", cause, 1)
    assert (incident.certainty, round(incident.t)) == ("review", 16)


@pytest.mark.parametrize(
    "sizes",
    [
        (13, 12, 12, 13),
        (13, 13, 12),
        (12, 13, 12, 12),
        (12, 12, 12, 12),
        (13, 10, 10),
        (13, 12, 14),
        (13, 8, 8),
    ],
    ids=[
        "came-right",
        "once",
        "wrong-before",
        "never-right",
        "missed-meld",
        "unsteady",
        "half-hidden",
    ],
)
def test_a_count_with_an_innocent_reading_is_nothing(sizes):
    assert counted(*sizes).findings() == []


def test_the_tile_drawn_for_the_next_turn_is_not_one_too_many():
    table = counted(13)
    for t in (26, 38, 50):
        table.count(t, 1, 14)
    assert table.findings() == []


def test_a_replacement_that_may_be_owed_is_not_one_too_few():
    table = counted(13, 12, 12, 12)
    table.lay(14.5, 1, "flower", 200, 320)
    assert table.findings() == []


def test_a_sideways_tile_turned_upright_withdraws_riichi():
    table = played(sideways=5)
    straighten(table.river[5], 18.5)
    (incident,) = table.judged().incidents
    assert (incident.rule, incident.finding.cause) == ("riichi-withdrawn", "in-time")
    assert (incident.seat, incident.certainty) == (1, "review")


@pytest.mark.parametrize("stick", [False, True])
def test_one_put_straight_at_once_only_slipped_unless_a_stick_followed(stick):
    table = played(sideways=5)
    straighten(table.river[5], 17.6)
    if stick:
        table.stick(17, 1)
    assert ("reach" in table.types(), len(table.findings())) == (stick, stick)


@pytest.mark.parametrize("back_at", [None, 25])
def test_one_half_hidden_look_that_has_a_discard_sideways_is_no_riichi(back_at):
    table = played()
    table.river[5].look_again(17.2, angle=90.0, names=(("3p", 0.7),))
    if back_at:
        table.river[5].look_again(back_at, angle=0.0, names=(("2p", 1.0),))
    assert "reach" not in table.types()


@pytest.mark.parametrize("stick", [False, True])
def test_one_straightened_as_play_goes_on_only_lay_crooked_unless_a_stick_was_paid(stick):
    table = played(sideways=5)
    straighten(table.river[5], 27)
    if stick:
        table.stick(17, 1)
    assert ("reach" in table.types(), len(table.findings())) == (stick, stick)


@pytest.mark.parametrize("stick", [False, True])
@pytest.mark.parametrize("held", [False, True])
def test_a_tile_that_seems_to_turn_with_no_fingers_on_it_withdraws_nothing(stick, held):
    table = played(sideways=5)
    straighten(table.river[5], 18.5)
    table.touch(17.6, 18, 1, -32, 80 if held else 45)
    if stick:
        table.stick(17, 1)
    assert ("reach" in table.types(), len(table.findings())) == (stick or held, held)


@pytest.mark.parametrize("stick", [False, True])
def test_a_sideways_face_that_no_fingers_laid_is_riichi_only_with_a_stick(stick):
    table = played(sideways=5)
    table.river[5].arrival = replace(table.river[5].arrival, seat=None)
    if stick:
        table.stick(17, 1)
    assert ("reach" in table.types()) == stick


def test_one_disturbed_after_the_last_discard_withdraws_nothing():
    table = played(sideways=5)
    straighten(table.river[5], 70)
    assert table.findings() == []


@pytest.mark.parametrize(("t", "riichi_at"), [(17.5, [16]), (22.0, [16]), (54.0, []), (62.0, [])])
def test_a_stick_is_riichi_with_a_discard_that_was_not_seen_but_not_with_an_upright_one(
    t, riichi_at
):
    table = played()
    table.tracks.remove(table.river[5])
    table.stick(t, 1)
    assert [round(e.when.t) for e in table.told() if e.type == "reach"] == riichi_at


def fallen(name, t=20, back_at=22):
    table = played()
    table.take(back_at, table.lay(t, 1, name, 30, 275), 1)
    return table


def test_a_tile_that_falls_and_is_stood_up_is_exposed_where_the_sheet_minds():
    table = fallen("7p")
    (incident,) = table.judged().incidents
    assert (incident.rule, incident.seat, incident.finding.tile) == ("exposed-tile", 1, "7p")
    assert table.findings(rules="tenhou") == []


@pytest.mark.parametrize(
    "table",
    [fallen("2p", 26, 27.5), fallen("P"), fallen("7p", 60, 62)],
    ids=["then-discarded", "blank", "after-play"],
)
def test_other_faces_at_a_hand_are_not(table):
    assert table.findings() == []


def knocked(angles, t=62):
    table = played()
    for index, angle in enumerate(angles):
        track = table.lay(t, 2, f"{index + 1}s", -60 + 30 * index, 235 - 15 * (index % 3))
        track.change(angle=(90 - math.degrees(angle)) % 180)
    return table


ANYHOW = (0.5, 1.3, 2.2, 0.1, 0.9, 2.7)


def test_tiles_left_lying_anyhow_are_a_collapse_and_the_press_after_it_is_not_sure():
    press = Signal(when=When.at(70), kind="centre-open")
    found = knocked(ANYHOW).findings(press)
    assert found == [("collapse", 2, "review"), ("button-press", None, "review")]


@pytest.mark.parametrize(("fell", "certainty"), [(True, "review"), (False, "sure")])
def test_a_tile_that_falls_into_a_river_with_another_accuses_nobody_for_sure(fell, certainty):
    table = played(12)
    table.discard(37, 0, "4m", row=1)
    if fell:
        track = table.lay(37, 0, "9m", -100, 140)
        track.arrival = replace(track.arrival, seat=None)
        track.change(angle=45.0)
    assert table.findings() == [("six-per-row", 0, certainty)]


def test_the_part_of_a_heap_that_lands_in_a_river_is_no_sweep():
    table = knocked(ANYHOW[:3])
    for index in range(3):
        table.lay(62, 2, f"{index + 1}p", -60 + 40 * index, 140)
    assert table.findings() == [("collapse", 2, "review")]


def test_a_hand_laid_open_aslant_is_none():
    assert "collapse" not in knocked([0.45] * 6).types()


def test_nor_is_the_start_of_a_sweep():
    table = knocked(ANYHOW)
    for track in table.river:
        table.take(64, track, 0)
    assert table.findings(swept=True) == []


@pytest.mark.parametrize(
    ("pushers", "found"), [((0, 2), [("wall-manners", 1, "review")]), ((0,), []), ((), [])]
)
def test_a_wall_is_unpushed_only_beside_two_that_were_pushed(pushers, found):
    table = played()
    for seat in (0, 2):
        for right in range(-100, 100, 21):
            stack = table.lay(None, seat, "back", right, 235)
            if seat in pushers:
                table.take(5, stack, seat)
                table.lay(5, seat, "back", right, 214)
    assert table.findings() == found


@pytest.mark.parametrize(
    ("seen", "near", "found"),
    [(2, 214, [("wall-manners", 1, "review")]), (2, 228, []), (None, 214, [])],
    ids=["pushed", "only uncovered", "raised there"],
)
def test_a_wall_first_seen_later_and_further_in_was_pushed_under_hands(seen, near, found):
    table = played()
    for seat in (0, 2):
        for right in range(-100, 100, 21):
            table.lay(seen, seat, "back", right, near)
    assert table.findings() == found


@pytest.mark.parametrize("turns", [0, 2])
@pytest.mark.parametrize(
    ("last", "found"), [("5s", ["false-nine-terminals"]), ("C", []), ("5s/C", [])]
)
def test_eight_terminals_shown_as_nine_are_for_review_if_clearly_read(turns, last, found):
    table = played(turns)
    names = ["1m", "3m", "4m", "9m", "1p", "6p", "9p", "1s", "2s", "9s", "E", "S", "S", last]
    table.show(10, turns, names)
    assert [rule for rule, *_ in table.findings()] == found
    assert "ryukyoku" in table.types()


def test_a_hand_that_always_reads_one_short_was_not_right_when_it_held_fourteen():
    table = counted(12, 12, 12, 12)
    table.count(14, 1, 13)
    assert table.findings() == []


def test_tiles_that_fall_into_the_rivers_together_make_no_sure_foul():
    table = played(16)
    table.discard(49, 0, "N", 4)
    table.discard(49.1, 1, "8s", row=1)
    assert table.findings() == [("six-per-row", 1, "review")]


def test_pale_backs_pushed_close_to_the_rivers_are_no_discards():
    table = played(8)
    for right in range(-100, 100, 21):
        table.lay(0.5, 2, "P", right, 168).arrival = Move(When.at(0.5), None)
    assert table.types().count("dahai") == 8
