"""Where hands begin and end, from reports laid out by hand."""

from dataclasses import replace
from itertools import count

import pytest

from referee import When
from vision.observations import Absence, ConsoleRise, Look, Move, Track
from vision.perceive.hand_boundaries import Ending, HandEnding, hand_begins

ids = count()


def tile(t, name="1m", place=(0, 90)):
    looks = tuple(Look(t + after, place, 90, ((name, 1.0),)) for after in (0.5, 0.9))
    return Track(next(ids), looks, Move(When.at(t)))


def discards(n, start=20):
    return [tile(start + 3 * i) for i in range(n)]


def walls(n, t=10):
    return [tile(t, "back", (21 * (i % 17) - 170, 230)) for i in range(n)]


def gone(tracks, t, bare=True):
    absence = Absence(Move(When.at(t)), t, t if bare else None)
    return [replace(track, absences=(absence,)) for track in tracks]


def ending(before, after, rises=()):
    """The first that is given when the table goes from one state to the other at 100 s."""
    watch = HandEnding()
    assert watch.update(99, before, ()) is None
    return next(filter(None, (watch.update(t, after, rises) for t in range(100, 130))), None)


def test_new_walls_begin_a_hand():
    assert hand_begins(walls(40), 5, 12) == 12
    assert hand_begins(walls(40, t=2), 5, 12) is None


@pytest.mark.parametrize("tops", [0, 13])
def test_two_discards_begin_a_hand_though_few_wall_tops_were_seen(tops):
    assert hand_begins([*walls(tops), *discards(2)], 5, 26) == 10


def test_walls_found_after_the_second_discard_lose_no_hand():
    assert hand_begins([*walls(40, t=27), *discards(3)], 5, 28) == 10


def test_tiles_on_their_way_into_the_table_begin_no_hand():
    assert hand_begins([tile(20), tile(20), tile(20.2)], 5, 23) is None


def test_discards_found_together_after_a_blind_spell_begin_one_once_they_stay():
    assert hand_begins([tile(20), tile(20), tile(20)], 5, 26) is not None


@pytest.mark.parametrize("n", [2, 6, 40])
def test_a_hand_is_swept_when_its_rivers_and_walls_go(n):
    river, wall = discards(n, start=-30), walls(40)
    assert ending(river + wall, gone(river + wall[1:], 100) + wall[:1]) == Ending(100, swept=True)


def test_with_no_wall_in_sight_the_console_rising_is_the_second_sign():
    river, rise = discards(4), ConsoleRise(0, When.at(97))
    assert ending(river, gone(river, 100), [rise]) == Ending(100, swept=True)


@pytest.mark.parametrize("tops", [0, 40])
def test_the_first_discard_being_called_ends_nothing(tops):
    river, wall = discards(1), walls(tops)
    assert ending(river + wall, gone(river, 100) + wall) is None


def test_a_few_discards_that_seem_to_go_while_the_walls_stand_unmask_nothing():
    river, wall = discards(5), walls(40)
    assert ending(river + wall, gone(river, 100) + wall) == Ending(100, swept=False)


def test_something_laid_over_the_whole_table_ends_nothing():
    tracks = discards(20) + walls(40)
    assert ending(tracks, gone(tracks, 100, bare=False)) is None


def test_new_walls_end_a_hand_whose_mat_never_showed():
    watch, tracks = HandEnding(), discards(20) + walls(40)
    assert watch.update(99, tracks, ()) is None
    assert watch.update(100, hidden := gone(tracks, 100, bare=False), ()) is None
    assert watch.update(110, hidden + walls(40, t=109), ()) == Ending(110, swept=True)


@pytest.mark.parametrize(("faces", "found"), [(14, Ending(100, swept=True)), (1, None)])
def test_a_hand_with_no_discard_ends_when_the_hand_laid_open_goes_with_the_walls(faces, found):
    table = [*walls(40), *(tile(20, place=(21 * i - 140, 300)) for i in range(faces))]
    assert ending(table, gone(table, 100)) == found
