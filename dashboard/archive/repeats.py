"""Penalties that rise when the same person repeats a foul. Only what staff confirmed counts."""

from sqlite3 import Connection, Row

from dashboard.archive.business_day import business_day, day_start
from dashboard.archive.customers import ACCUSED
from dashboard.archive.game_log import game_row, read_log
from dashboard.archive.tellings import stored_book
from dashboard.archive.types import IMPORTS
from referee import GameLog
from referee.rules.rulebook import Foul

_DAY_S = 24 * 3600


def times_before(
    db: Connection, foul: Foul, rule: str, seat: int, game: int, t: float, at: float
) -> int:
    """How many times a player has committed this foul before.

    The player is whoever sat in `seat` at `t` on the table's clock, which is `at` in Unix time. A
    player without a name can be followed only within the game, and only while they keep their seat.
    """
    if not foul.repeats:
        return 0
    log = read_log(db, game)
    name = log.players_at(t)[seat]
    counted = "game = :game AND raised_t < :t"
    if not name:
        counted += " AND coalesce(ruled_seat, seat) = :seat AND raised_t > :sat_down"
    elif foul.repeats_within == "day" and game_row(db, game)["source"] is None:
        # An upload was not played on the day of its upload, so only live games count together.
        counted += """ OR game != :game AND source IS NULL
                       AND incidents.at >= :day AND incidents.at < :at"""
    query = f"""SELECT count(*) FROM incidents
                JOIN hands ON hands.id = hand JOIN games ON games.id = game
                WHERE status = 'confirmed' AND {ACCUSED} = :name AND rule = :rule
                AND listed AND ({counted})"""
    values = {"name": name, "rule": rule, "seat": seat, "game": game, "t": t, "at": at}
    values |= {"sat_down": _sat_down(log, seat, t), "day": day_start(business_day(at))}
    return int(db.execute(query, values).fetchone()[0])


def _sat_down(log: GameLog, seat: int, t: float) -> float:
    """When a named player last left this seat."""
    pairs = zip(log.seatings, log.seatings[1:], strict=False)
    left = (since for (_, before), (since, _) in pairs if before[seat] and since is not None)
    return max((since for since in left if since < t), default=float("-inf"))


def hands_that_count_repeats(db: Connection, game: int, since: float) -> list[int]:
    """Hands with an open incident whose penalty may depend on this game's fouls from `since` on.

    Live games count towards each other. An upload counts only towards itself.
    """
    query = """SELECT DISTINCT hand, rule, hands.rule_book
               FROM incidents JOIN hands ON hands.id = hand
               WHERE status = 'open' AND origin = 'referee' AND incidents.at BETWEEN ? AND ?
               AND (game = ? OR ? AND hands.table_id != ?)"""
    is_live = game_row(db, game)["source"] is None
    rows = db.execute(query, [since, since + _DAY_S, game, is_live, IMPORTS]).fetchall()
    return sorted({row["hand"] for row in rows if _counts_repeats(db, row)})


def _counts_repeats(db: Connection, row: Row) -> bool:
    book = stored_book(db, row["rule_book"])
    return any(book.for_players(players).foul(row["rule"]).repeats for players in (3, 4))
