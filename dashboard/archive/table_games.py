"""Which game a table is playing: when one ends, and the next begins."""

import json
from collections.abc import Sequence
from sqlite3 import Connection, Row

from dashboard.archive.game_log import append, game_row, last_hand, latest_game, new_game, read_log
from dashboard.archive.judging import judge_game
from dashboard.archive.score_sheet import ledger_of
from dashboard.archive.tellings import save_rules
from dashboard.archive.types import Rules
from referee import FIRST_HAND, Position, RuleBook, parse_rule_book
from referee.ledger.entries import Began, Ended


def is_open(db: Connection, game: Row) -> bool:
    """Whether a game goes on: neither staff nor the rule book have ended it."""
    if game["ended"]:
        return False
    return not ledger_of(db, game, read_log(db, game["id"]), last_hand(db, game["id"]))[0].over


def open_game(db: Connection, table: str, rules: Rules, now: float, seen_whole: bool = True) -> Row:
    """The table's game, or a new one if that is over.

    A table's very first game may have been joined at any point. So may one whose first hand was
    not `seen_whole`. Any other is taken to start at East 1, until staff say otherwise.
    """
    game = latest_game(db, table)
    if game and is_open(db, game):
        return game
    return game_row(db, next_game(db, table, rules, now, from_start=bool(game) and seen_whole))


def next_game(
    db: Connection,
    table: str,
    rules: Rules,
    now: float,
    *,
    from_start: bool,
    winds: int | None = None,
    players: Sequence[str] = (),
    who: str = "",
) -> int:
    """End the table's game, and begin another."""
    before = latest_game(db, table)
    if before and not before["ended"]:
        end_game(db, before["id"], now, who)
    hand = last_hand(db, before["id"]) if before else None
    seats = likely_seats(parse_rule_book(rules.text), hand, players)
    start = FIRST_HAND if from_start else Position()
    began = Began(start=start, opened=from_start, winds=winds, seats=seats, who=who)
    return new_game(db, table, now, began, save_rules(db, rules))


def likely_seats(book: RuleBook, last: Row | None, players: Sequence[str] = ()) -> tuple[int, ...]:
    """Guess the occupied seats before a hand shows them: the named ones, or the `last` hand's."""
    guesses = (
        [seat for seat, name in enumerate(players) if name],
        json.loads(last["summary"])["seats"] if last else [],
        range(max(book.game.players)),
    )
    return next(tuple(guess) for guess in guesses if len(guess) in book.game.players)


def end_game(db: Connection, game: int, now: float, who: str = "") -> None:
    """End a game. Its hands then stay as they are, even if the camera reports more play."""
    append(db, game, Ended(who=who))
    db.execute("UPDATE hands SET finished = TRUE WHERE game = ?", [game])
    hand = last_hand(db, game)
    if hand and json.loads(hand["summary"])["seen_to_end"]:
        # The camera saw the hand end and staff ended the game, so it is over even if its sweep was
        # missed.
        db.execute("UPDATE hands SET over = TRUE WHERE id = ?", [hand["id"]])
    judge_game(db, game, now, since=hand["id"] if hand else None)
