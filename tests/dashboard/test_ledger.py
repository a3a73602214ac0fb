"""A live game's totals agree with what happened, and with what staff said of it."""

import pytest

from dashboard import Archive, ArchiveError, Conflict, Correction, Standing
from tests.support.games import Table, answer, opening, typed_win, won
from tests.support.stored import correct, decide, incidents
from tests.support.story import Story

START = (25000,) * 4
CHOMBO_BY_2 = (29000, 27000, 17000, 27000)


@pytest.fixture
def archive(tmp_path):
    with Archive(tmp_path) as opened:
        yield opened


@pytest.fixture
def table(archive):
    table = Table(archive)
    table.new_game("A", "B", "C", "D")
    return table


@pytest.mark.parametrize(
    "unread", [opening(1), opening(1).presses(2), opening(1).turn(1, "4s").ron(2)]
)
def test_a_hand_with_no_result_is_a_question_and_later_wins_count(table, archive, unread):
    table.plays(won())
    hand = table.plays(unread)
    table.plays(won(dealer=2, winner=3, payer=0))
    game = table.game
    assert (game.standing.scores, game.standing.kyoku) == ((23000, 27000, 23000, 27000), 4)
    assert (game.stale, game.questions[0].hand_id) == (True, hand)
    archive.changes.answer(hand, typed_win(2, 1, han=3, fu=30), None, "staff")
    assert (table.scores, table.game.stale) == ((23000, 23100, 26900, 27000), False)


def test_after_a_hand_that_was_not_read_the_counters_are_asked_for_and_not_guessed(table, archive):
    first = table.plays(opening())
    second = table.plays(won())
    assert (table.needs, archive.hands.get(second).deltas) == ([["ending"], ["counters"]], None)
    archive.changes.answer(first, answer(ending="abort"), None, "staff")
    assert table.needs == [["dealer", "round", "counters"]]  # In this shop a draw passes the deal.
    archive.changes.answer(first, answer(ending="void"), None, "staff")
    assert (table.needs, table.scores) == ([], (25000, 27000, 23000, 25000))


def test_a_confirmed_chombo_or_deposit_shows_before_the_sweep(table, archive):
    table.plays(opening().presses(2), swept=False)
    table.enters("empty-call", 3)
    assert (table.scores, table.game.pot) == ((25000, 25000, 25000, 24000), 1000)
    decide(archive, incidents(archive)[0].id, "confirm")
    assert (table.scores, table.game.pot) == (CHOMBO_BY_2, 0)


def test_a_card_lists_no_payment_for_a_chombo_that_a_win_beats(table, archive):
    table.plays(won().shows(3, "1239m 1259p 1259s E").ron(3))
    (false_win,) = incidents(archive, rule="false-win")
    assert (false_win.penalty, false_win.payments) == ("chombo", None)
    assert decide(archive, false_win.id, "confirm").payments is None
    assert table.scores == (25000, 27000, 23000, 25000)


def test_a_foul_before_the_first_discard_belongs_to_the_new_game(table, archive):
    table.plays(won())
    ended = table.game.id
    table.new_game("E", "F", "G", "H")
    before = archive.games.get(ended)
    foul = table.enters("empty-call", 2)
    assert (foul.players[2], table.scores) == ("G", (25000, 25000, 24000, 25000))
    table.plays(won())
    assert (len(table.game.hands), table.scores) == (1, (25000, 28000, 22000, 25000))
    assert archive.games.get(ended) == before


def test_a_foul_in_the_deal_can_be_given_to_the_next_hand(table):
    table.plays(won())
    table.enters("empty-call", 0, hand="next")
    assert (table.scores, table.game.pot) == ((24000, 27000, 23000, 25000), 1000)


def test_a_new_game_leaves_an_unswept_hand_and_its_chombo_with_the_old_players(table, archive):
    table.plays(opening().presses(2), swept=False)
    table.new_game("E", "F", "G", "H")
    table.retells(opening().presses(2), swept=True)
    assert decide(archive, incidents(archive)[0].id, "confirm").players[2] == "C"
    assert (table.game.hands, table.scores) == ([], START)
    assert archive.games.get(1).standing.scores == CHOMBO_BY_2


def test_a_hand_that_a_new_game_adopts_takes_its_rule_book(table):
    table.plays(opening(), swept=False)
    table.new_game(book="tenhou")
    assert [hand.rule_book for hand in table.game.hands] == ["tenhou"]


def test_a_hand_played_on_after_its_game_was_ended_is_still_watched(table, archive):
    table.plays(opening(), swept=False)
    table.new_game("E", "F", "G", "H", adopt=False)
    before = archive.games.get(1).rows
    table.retells(opening().turns(4).presses(1), swept=True)
    assert [i.players[1] for i in incidents(archive)] == ["F"]
    assert archive.games.get(1).rows == before


def test_a_stand_in_does_not_inherit_the_seats_warning(table, archive):
    table.plays(opening(), swept=False)
    first = table.enters("conduct", 1)
    table.seats("A", "stand-in", "C", "D")
    second = table.enters("conduct", 1)
    table.seats("A", "E", "C", "D", rename=True)
    assert [archive.incidents.get(i.id).players[1] for i in (first, second)] == ["B", "E"]
    assert [seating.players[1] for seating in table.game.seatings] == ["B", "E"]


def test_ending_a_game_ranks_it_and_gives_the_top_the_sticks(table, archive):
    table.plays(won())
    table.plays(opening(1).riichi(1, "W").turns(1))
    archive.games.end("1")
    game = table.game
    assert (game.standing.scores, game.ranking) == ((25000, 27000, 23000, 25000), [1, 0, 3, 2])
    assert (game.rows[-1].cause, game.pot, game.results) == ("leftover", 0, [-5, 17, -7, -5])


def test_an_ended_game_is_corrected_and_no_other_is_opened(table, archive):
    table.plays(won())
    archive.games.end("1")
    correct(archive, scores=(40000, 30000, 20000, 10000), chips=(2, 0, -2, 0))
    game = table.game
    assert (game.id, game.ended, game.ranking) == (1, True, [0, 1, 2, 3])
    assert game.shop_points == [2, 0, -2, 0]


def test_a_correction_is_a_row_and_earlier_decisions_still_move_the_totals(table, archive):
    table.plays(opening().presses(2))
    correct(archive, scores=(26000, 24000, 25000, 25000))
    assert (table.game.rows[-1].points, table.game.stale) == ([1000, -1000, 0, 0], False)
    decide(archive, incidents(archive)[0].id, "confirm")
    assert table.scores == (30000, 26000, 17000, 27000)
    table.undoes("corrected")
    assert table.scores == CHOMBO_BY_2


def test_an_answer_is_not_paid_twice_when_a_correction_already_holds_it(table, archive):
    hand = table.plays(opening())
    correct(archive, scores=(25000, 33000, 17000, 25000))
    archive.changes.answer(hand, typed_win(1, 2, han=5), None, "staff")
    assert table.scores == (25000, 33000, 17000, 25000)


def test_a_sheet_left_open_cannot_revert_a_hand_won_meanwhile(table, archive):
    shown = table.game
    table.plays(won())
    with pytest.raises(Conflict):
        archive.games.correct(shown.id, Correction(scores=START, version=shown.version), "staff")


def test_scores_must_add_up_with_the_sticks(table, archive):
    with pytest.raises(ArchiveError, match="75,000, and not to 100,000"):
        correct(archive, scores=(25000, 25000, 25000, 0))
    correct(archive, scores=(24000, 25000, 25000, 25000), pot=1000)
    table.plays(won())
    assert (table.scores, table.needs) == ((24000, 28000, 23000, 25000), [])


def test_sticks_that_nobody_paid_are_a_question(table, archive):
    correct(archive, pot=1000)
    assert table.needs == [["scores"]]


def test_a_game_joined_midway_asks_once_and_then_keeps_its_score(archive):
    table = Table(archive)
    hand = table.plays(won())
    assert (table.scores, table.needs) == (None, [["counters"], ["scores"]])
    archive.changes.answer(hand, None, Standing(wind=1, kyoku=1, honba=1, pot=0), "staff")
    correct(archive, scores=(30000, 30000, 20000, 20000))
    table.plays(won(dealer=1, winner=2, payer=3))
    assert (table.scores, table.needs) == ((30000, 30000, 22000, 18000), [])
    assert (table.game.standing.wind, table.game.standing.kyoku) == (1, 3)


def test_a_missed_hand_is_noticed_by_its_dealer_and_can_be_added(table, archive):
    table.plays(won())
    third = table.plays(won(dealer=2, winner=3, payer=0))
    assert table.needs == [["dealer", "round", "counters"]]
    added = typed_win(2, 2, points=500, dealer_pays=1000, chips=1)
    archive.changes.add_hand(table.game.id, third, added, None, "staff")
    assert (table.needs, table.scores) == ([], (22500, 26000, 25000, 26500))
    assert table.game.shop_points == [-1, -1, 3, -1]
    table.undoes("dealt")
    assert [hand.number for hand in table.game.hands] == [0, 1]


def test_a_game_ends_by_its_rule_book_and_the_next_hand_begins_another(table, archive):
    correct(archive, wind=1, kyoku=4)
    table.plays(won(dealer=3))
    assert table.game.ranking[0] == 1
    table.plays(opening(), swept=False)
    assert (table.game.id, table.game.players, table.scores) == (2, [""] * 4, START)


def test_ending_a_game_by_mistake_can_be_undone_after_another_hand(table, archive):
    table.plays(won())
    table.new_game()
    table.plays(won(dealer=1, winner=2, payer=3))
    table.undoes("ended", game=1)
    assert (table.game.id, table.scores) == (1, (25000, 27000, 25000, 23000))


def test_a_game_that_nobody_started_can_begin_at_a_hand(table, archive):
    table.plays(won())
    hand = table.plays(won())
    archive.games.start_at(hand, archive.hands.latest_rules("1"), "staff")
    assert (table.game.id, table.needs, table.scores) == (2, [], (25000, 27000, 23000, 25000))
    assert archive.games.get(1).ranking[0] == 1


def test_three_named_players_start_with_their_own_scores(archive):
    table = Table(archive)
    table.new_game("A", "", "C", "D", book="sanma")
    assert table.scores == (35000, 0, 35000, 35000)
    table.plays(Story("sanma", seats=(0, 1, 2)).discards(0).turns(2), swept=False)
    assert table.scores == (35000, 35000, 35000, 0)
