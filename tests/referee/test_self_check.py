from dataclasses import replace

import pytest

from referee import Discard, RiverSeen
from referee.self_check import check_hand
from tests.support.story import Story

TILES = [f"{number}{suit}" for suit in "mps" for number in range(1, 10)] * 3


def played(turns, **last_discard):
    story = Story("tenhou").discards(0, TILES[0])
    for turn in range(1, turns):
        story.turn(turn % 4, "?", TILES[turn])
    story.log[-1] = replace(story.log[-1], **last_discard)
    return story


def without_turn(story, turn):
    del story.log[2 * turn : 2 * turn + 2]
    return story


def faults(story, next_dealer=None):
    return check_hand(story.log, story.rules, next_dealer).faults


@pytest.mark.parametrize(
    ("story", "next_dealer"),
    [
        (played(9).ron(2), 1),
        (played(10).ron(0), 0),
        (played(70).ends_drawn(tenpai=(0,)), 0),
        (played(70).ends_drawn(), 1),
        (played(9).calls(2).discards(2, "E").turn(3, "?", "S").ron(1), None),
        (played(9).add(RiverSeen, actor=0, rows=(2, 1)).ron(1), None),
        (played(9).presses(1), None),
        (played(9, confidence=0.5).calls(2).discards(2, "E").ron(1), None),
        (played(9, reading=0.6).ron(2), None),
    ],
    ids=[
        *("win", "dealer wins", "draw", "tenpai unseen", "call", "rearranged", "press"),
        *("called before it was seen", "one reading that is probably right"),
    ],
)
def test_a_hand_that_was_seen_whole_adds_up(story, next_dealer):
    assert faults(story, next_dealer) == ()


@pytest.mark.parametrize(
    ("story", "fault"),
    [
        (played(66).ends_drawn(), "wall"),
        (played(73).ron(2), "wall"),
        (without_turn(played(9), 4).ron(2), "rivers"),
        (played(9, confidence=0.5).ron(2), "rivers"),
        (played(9, confidence=0.5).turn(1, "?", "S").calls(3).discards(3, "E").ron(1), "rivers"),
        (played(9).add(RiverSeen, actor=0, rows=(4,)).ron(2), "rivers"),
        (played(9, pai="?").ron(2), "tiles"),
        (played(9, reading=0.4).ron(2), "tiles"),
        (played(9, reading=0.6).add(Discard, actor=1, pai="E", reading=0.6).ron(2), "tiles"),
        (played(9).shows(2, "1111m234p567p789s").ron(2), "tiles"),
        (played(9, pai="5pr").turn(1, "?", "0p").ron(2), "tiles"),
        (played(9), "ending"),
    ],
)
def test_each_kind_of_miss_is_named(story, fault):
    assert fault in faults(story)


def test_a_result_that_does_not_lead_to_the_next_dealer_is_named():
    assert faults(played(9).ron(2), 0) == faults(played(10).ron(0), 1) == ("dealer",)


def test_the_discards_that_were_hard_to_read_are_listed():
    story = played(6, reading=0.3).add(Discard, actor=2, pai="?")
    check = check_hand(story.log, story.rules, None)
    assert (check.discards, check.doubtful) == (7, ((1, "6m"), (2, "?")))
