"""A penalty rises when the same person repeats a foul, and a chip can count in the results."""

import pytest

from dashboard import Archive
from dashboard.archive.staff_entries import Charge
from referee import rule_book_text
from referee.rules.editing import with_settings
from tests.support.games import Table, opening, typed_win
from tests.support.stored import decide, incidents, rules

RISING = {"fouls.premature-draw.penalty": "warning"}
RISING |= {"fouls.premature-draw.repeats": ["deposit", "chombo"]}


@pytest.fixture
def archive(tmp_path):
    with Archive(tmp_path) as opened:
        yield opened


@pytest.fixture
def tables(archive, tmp_path):
    def seated(*players, name="1", **settings):
        book = tmp_path / "book.toml"
        book.write_text(with_settings(rule_book_text("yonma"), RISING | settings))
        table = Table(archive, name)
        table.new_game(*players, book=str(book))
        return table

    return seated


def draws_early(table, seat=1):
    """Return the incident."""
    table.plays(opening((seat - 1) % 4).draws((seat - 1) % 4).draws(seat).discards((seat - 1) % 4))
    return incidents(table.archive, rule="premature-draw")[-1].id


def penalty(archive, incident):
    return archive.incidents.get(incident).penalty


def test_it_rises_with_each_confirmed_time_and_falls_when_one_is_undone(archive, tables):
    table = tables("A", "B", "C", "D")
    first, second = draws_early(table), draws_early(table)
    assert penalty(archive, second) == "warning"
    decide(archive, first, "confirm")
    assert (penalty(archive, first), penalty(archive, second)) == ("warning", "deposit")
    assert archive.incidents.get(second).payments == [0, -1000, 0, 0]
    decide(archive, first, "undo")
    assert penalty(archive, second) == "warning"
    for incident in (first, second):
        decide(archive, incident, "confirm")
    assert table.scores[1] == 24000
    offer = archive.incidents.offer("1", table.t, rules())
    assert offer.usual["premature-draw", "early-draw"] == "warning"
    assert {seat for _, _, seat in offer.repeats} == {1}
    assert offer.repeats["premature-draw", "early-draw", 1] == Charge("chombo", 3)
    third = table.enters("premature-draw", 1)
    assert (third.penalty, penalty(archive, draws_early(table))) == ("chombo", "chombo")
    assert penalty(archive, draws_early(table, seat=2)) == "warning"


def test_it_follows_the_person_and_not_the_seat(archive, tables):
    table = tables("A", "B", "C", "D")
    decide(archive, draws_early(table), "confirm")
    table.seats("A", "E", "B", "D")
    assert penalty(archive, draws_early(table, seat=1)) == "warning"
    assert penalty(archive, draws_early(table, seat=2)) == "deposit"


def test_someone_without_a_name_is_followed_until_their_seat_changes_hands(archive, tables):
    table = tables()
    decide(archive, draws_early(table), "confirm")
    assert penalty(archive, draws_early(table, seat=2)) == "warning"
    assert penalty(archive, draws_early(table)) == "deposit"
    table.seats("", "B", "", "")
    table.seats("", "", "", "")
    assert penalty(archive, draws_early(table)) == "warning"


@pytest.mark.parametrize(
    ("within", "name", "days_ago", "expected"),
    [
        ("day", "B", 0, "deposit"),
        ("day", "B", 1, "warning"),
        ("day", "", 0, "warning"),
        ("game", "B", 0, "warning"),
    ],
)
def test_a_day_counts_other_games_and_tables(archive, tables, within, name, days_ago, expected):
    setting = {"fouls.premature-draw.repeats-within": within}
    first = draws_early(tables("A", name, "C", "D", **setting))
    second = draws_early(tables("E", name, "F", "G", name="2", **setting))
    with archive.database.writing() as db:
        query = "UPDATE incidents SET at = at - ? WHERE id = ?"
        db.execute(query, [0.5 + days_ago * 24 * 3600, first])
    decide(archive, first, "confirm")
    assert penalty(archive, second) == expected


def test_naming_the_player_afterwards_recounts(archive, tables):
    setting = {"fouls.premature-draw.repeats-within": "day"}
    decide(archive, first := draws_early(tables("A", "B", "C", "D", **setting)), "confirm")
    with archive.database.writing() as db:
        db.execute("UPDATE incidents SET at = at - 0.5 WHERE id = ?", [first])
    other = tables(name="2", **setting)
    second = draws_early(other)
    other.seats("", "B", "", "", rename=True)
    assert penalty(archive, second) == "deposit"


@pytest.mark.parametrize(("value", "results"), [(0, [-6, 16, -5, -5]), (5000, [-16, 26, -5, -5])])
def test_a_chip_counts_for_its_value_in_the_results(archive, tables, value, results):
    table = tables("A", "B", "C", "D", **{"shop-points.value": value})
    archive.changes.answer(table.plays(opening()), typed_win(1, 0, points=1000, chips=2), None, "a")
    archive.games.end(table.name, "staff")
    assert table.game.results == results
