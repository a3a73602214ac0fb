"""A stored game as staff see it: its rows, their sum, and its open questions."""

import json
from dataclasses import asdict, replace
from hashlib import blake2s
from sqlite3 import Connection, Row

from dashboard.archive.game_log import read_log
from dashboard.archive.hand_rows import HANDS, hand_of
from dashboard.archive.tellings import stored_book
from dashboard.archive.types import (
    LedgerRow,
    Seating,
    Standing,
    StoredGame,
    StoredHand,
)
from referee import Game, GameLog, RuleBook, load_rule_book, restore_game, summed

_HANDS_AT_MOST = 100  # If nobody ends a table's games, only its latest hands are listed.
# The whole table sees these rows, or staff enter them, so they reveal no concealed tiles.
_NEVER_SECRET = ("start", "correction", "sticks", "deposit", "chombo")


def ledger_of(db: Connection, game: Row, log: GameLog, last: Row | None) -> tuple[Game, RuleBook]:
    """The game's state after its `last` hand, with only the rows that come after that hand."""
    book_id = last["rule_book"] if last else game["rule_book"]
    book = stored_book(db, book_id) if book_id else load_rule_book("yonma")
    ledger = restore_game(last["after"]) if last else log.opening(book, None)
    log.restate(ledger, before=None)
    if last and not log.ended and (not last["finished"] or _is_withheld(last)):
        ledger.last = None  # A game cannot end until its last hand is known to be over.
    return ledger.closed(book, cut_short=log.ended), book


def _is_withheld(hand: Row) -> bool:
    summary = json.loads(hand["summary"])
    priced = summary["result"]["kind"] in ("win", "exhaustive", "abort")
    return priced and not (hand["over"] or summary["typed"])


def score_sheet(db: Connection, game: Row) -> StoredGame:
    """A game's score sheet.

    A hand's payment is withheld until the hand is over or the game ends.
    """
    log = read_log(db, game["id"])
    query = f"{HANDS} WHERE game = ? AND listed ORDER BY number DESC LIMIT ?"
    stored = db.execute(query, [game["id"], -1 if game["source"] else _HANDS_AT_MOST]).fetchall()[
        ::-1
    ]
    hands = [hand_of(row, log) for row in stored]
    ledger, book = ledger_of(db, game, log, stored[-1] if stored else None)
    rows: list[LedgerRow] = []
    hidden: list[LedgerRow] = []
    for row, hand in zip(stored, hands, strict=True):
        own = [_row(each, hand, log) for each in json.loads(row["summary"])["rows"]]
        shown = [r for r in own if r.cause in _NEVER_SECRET or log.ended or not _is_withheld(row)]
        hidden += [r for r in own if r not in shown]
        if shown != own and hand.finished:
            unread = {"cause": "question", "hand": hand.number, "question": {"needs": ["ending"]}}
            shown.append(_row(unread, hand, log))
        rows += shown
    last = [_row(asdict(each), None, log) for each in ledger.rows]
    hidden += [row for row in last if hidden and row.cause in ("bust", "leftover")]
    rows += [row for row in last if row not in hidden]
    points, chips = (
        _less(ledger.points, hidden, "points"),
        _less(ledger.shop_points, hidden, "chips"),
    )
    pot = ledger.pot - sum(row.pot for row in hidden)
    if hands and hands[0].number:
        earlier = LedgerRow(cause="start", pot=pot - sum(row.pot for row in rows))
        earlier.points, earlier.chips = _less(points, rows, "points"), _less(chips, rows, "chips")
        rows.insert(0, earlier)
    standing = _standing(ledger, hands[-1] if hands and not log.ended else None, rows)
    if ledger.opened:
        standing.scores = (points[0], points[1], points[2], points[3])
    questions = [row for row in rows if row.question and not row.covered]
    ranked = not hidden
    return StoredGame(
        id=game["id"],
        table=game["table_id"],
        source=game["source"],
        at=game["at"],
        ended=ledger.over,
        rule_book=hands[-1].rule_book if hands else _book_name(db, game),
        winds=log.began.winds,
        seats=sorted(ledger.seats or log.began.seats),
        players=list(log.players),
        seatings=[Seating(t=t, players=list(names)) for t, names in log.seatings if any(names)],
        standing=standing,
        pot=pot,
        total=sum(points) + pot if ledger.opened else _usual_total(book, ledger, log),
        stale=bool(questions),
        withheld=bool(hidden),
        questions=questions,
        ranking=ledger.ranking if ranked else None,
        results=ledger.results if ranked else None,
        shop_points=chips,
        rows=rows,
        hands=hands,
        version=blake2s(repr((game["id"], standing, chips)).encode(), digest_size=6).hexdigest(),
    )


def _row(told: dict[str, object], hand: StoredHand | None, log: GameLog) -> LedgerRow:
    row = LedgerRow.model_validate(told)
    if hand and row.hand is not None:
        row.hand_id, row.covered = hand.id, bool(row.question) and hand.id in log.counted
    return row


def _less(total: list[int], rows: list[LedgerRow], column: str) -> list[int]:
    taken = summed(*(getattr(row, column) for row in rows))
    return [a - b for a, b in zip(total, taken, strict=True)]


def _standing(ledger: Game, latest: StoredHand | None, rows: list[LedgerRow]) -> Standing:
    """The round of the hand in play, with its sticks in the pot, or else of the next hand."""
    if latest is None or latest.finished:
        position = asdict(replace(ledger.position, scores=None))
        del position["provisional"]
        if ledger.unread_endings:
            position["dealer"] = None
        return Standing.model_construct(**position)
    standing = latest.standing.model_copy(update={"scores": None})
    if standing.pot is not None:
        standing.pot += sum(row.pot for row in rows if row.hand_id == latest.id)
    return standing


def _usual_total(book: RuleBook, ledger: Game, log: GameLog) -> int:
    players = len(ledger.seats or log.began.seats)
    return players * book.for_players(players).game.start_points


def _book_name(db: Connection, game: Row) -> str | None:
    row = db.execute("SELECT name FROM rule_books WHERE id = ?", [game["rule_book"]]).fetchone()
    return str(row[0]) if row else None
