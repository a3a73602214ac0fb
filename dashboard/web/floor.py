"""The floor as one member of staff may see it."""

from collections import Counter
from hashlib import blake2s

from pydantic import BaseModel

from dashboard.archive.types import Filter, Standing, StoredGame
from dashboard.shop import TableStatus
from dashboard.web.visit import Visit
from referee import Need


class OpenQuestion(BaseModel):
    """A question that a game's totals wait for. It is about a hand, or about the game's scores."""

    game: int
    needs: list[Need]
    hand_id: int | None = None
    number: int = 0  # The hand's, in its game.
    standing: Standing = Standing()
    seat: int | None = None  # Whose win or nagashi mangan it is about.
    players: list[str] = []


class FloorTable(BaseModel):
    """A table on the floor.

    For staff who are `playing` at it, only the id and the name are given.
    """

    id: str
    name: str
    playing: bool = False
    status: TableStatus | None = None
    game: int | None = None  # The one in progress.
    players: list[str] = ["", "", "", ""]
    seats: list[int] = [0, 1, 2, 3]
    standing: Standing = Standing()
    stale: bool = False  # The scores are provisional.
    questions: list[OpenQuestion] = []  # Of its latest game, also if that has ended.
    turn: int | None = None
    waiting: int = 0  # Open incidents of the last 24 hours.
    left_in_mid_hand: list[str] = []  # Staff who lifted their playing mark in this hand.


class Notice(BaseModel):
    link: str
    text: str


class Live(BaseModel):
    stamp: str  # Changes when anything does.
    urgent: str  # Changes when the alerts, the counts or a table's health do.
    playing_at: str | None
    waiting: int
    alerts: list[Notice]  # Sure incidents that carry a penalty, newest first.
    unwell: list[Notice]  # Tables that should be watched and are blind, unlinked or unrecorded.


def _waiting(visit: Visit) -> Counter[str]:
    counts: Counter[str] = Counter()
    for (table, rule, _), count in visit.site.pulse.waiting().counts.items():
        if table not in visit.hidden_tables and rule not in visit.settings.muted:
            counts[table] += count
    return counts


def open_questions(game: StoredGame) -> list[OpenQuestion]:
    hands = {hand.id: hand for hand in game.hands}
    questions = []
    for row in game.questions:
        if row.question is None:
            continue
        asked = OpenQuestion(game=game.id, needs=row.question.needs, seat=row.question.seat)
        if row.hand_id:
            hand = hands[row.hand_id]
            asked.hand_id, asked.number = hand.id, hand.number
            asked.standing, asked.players = hand.standing, hand.players
        questions.append(asked)
    return questions


def game_before(visit: Visit, game: StoredGame | None) -> int | None:
    """The table's last game before this one in which a hand was played."""
    if game is None or game.source:
        return None
    first = min((hand.id for hand in game.hands), default=None)
    earlier = visit.archive.hands.page(Filter(table=game.table, before=first, limit=1))
    return next((hand.game for hand in earlier if hand.game < game.id), None)


def floor_table(visit: Visit, status: TableStatus) -> FloorTable:
    table = FloorTable(id=status.id, name=status.name, playing=status.id in visit.hidden_tables)
    if table.playing:
        return table
    table.status, table.waiting = status, _waiting(visit)[status.id]
    game = visit.latest_game(status.id)
    if game:
        table.seats, table.questions = game.seats, open_questions(game)
    if game and not game.ended:
        table.game, table.players = game.id, game.players
        table.standing, table.stale = game.standing, game.stale
    if game and game.hands:
        hand = game.hands[-1]
        if status.state == "watching" and not hand.finished:
            table.turn = hand.turn
        if not hand.over:
            table.left_in_mid_hand = visit.archive.accesses.left_during(status.id, hand.id)
    return table


def floor(visit: Visit) -> list[FloorTable]:
    return [floor_table(visit, status) for status in visit.tables.values()]


def live(visit: Visit) -> Live:
    say, settings, beat = visit.say, visit.settings, visit.site.pulse.beat()
    alerts = [
        Notice(
            link=f"/incidents/{each.id}",
            text=" · ".join(
                [
                    visit.table_name(each.table),
                    visit.seat_name(each.table, each.seat, each.players),
                    say.foul(each.rule),
                ]
            ),
        )
        for each in ([] if settings.silent else visit.site.pulse.waiting().alerts)
        if each.table not in visit.hidden_tables and each.rule not in settings.muted
    ]
    unwell = [
        Notice(link=f"/tables/{each.id}", text=f"{each.name} · {say(trouble)}")
        for each in visit.tables.values()
        if each.id not in visit.hidden_tables and (trouble := _trouble(each))
    ]
    health = [table for table in beat.health if table[0] not in visit.hidden_tables]
    waiting, playing_at = _waiting(visit), visit.account.playing_at
    job = visit.site.importer.job
    # A clip that has just been cut is urgent news, as someone may be waiting for it.
    uncut = visit.site.pulse.waiting().uncut_clips
    uncut_clips = [table for table in uncut if table[0] not in visit.hidden_tables]
    return Live(
        stamp=_digest(beat.revision, health, settings, job.id, job.state, job.paused),
        urgent=_digest(sorted(waiting.items()), alerts, health, uncut_clips),
        playing_at=playing_at,
        waiting=waiting.total(),
        alerts=alerts,
        unwell=unwell,
    )


def _trouble(table: TableStatus) -> str | None:
    if table.state == "blind" and table.cause != "starting":
        return f"cause.{table.cause or 'no-signal'}"
    if table.state != "off" and table.link == "lost":
        return "link.lost"
    return "table.not-recording" if table.state == "watching" and not table.recording else None


def _digest(*parts: object) -> str:
    return blake2s(repr(parts).encode(), digest_size=8).hexdigest()
