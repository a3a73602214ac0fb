"""Putting a hand right: its moves, its result, and where it begins and ends."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from dashboard.archive.move_checks import TILE_FIELDS
from dashboard.archive.types import Seat, Standing, StoredGame, StoredHand
from dashboard.errors import ArchiveError, Conflict, NotFound
from dashboard.shop import Name
from dashboard.web.api.games import BookChoice, list_entries
from dashboard.web.change_list import Describer
from dashboard.web.secrecy import FACE_UP
from dashboard.web.visit import Manager, Refusal, Staff, Visit
from referee import Answer, StatedWin, When

router = APIRouter(prefix="/api", tags=["changes"])
_SAME_MOVE_S = 1.5
_Id = Annotated[str, Field(max_length=200, description="An event's `id`.")]
_Fields = Annotated[dict[Name, Any], Field(max_length=10)]
_Tiles = Annotated[tuple[Name, ...], Field(max_length=14)]
_Indicators = Annotated[tuple[Name, ...], Field(max_length=5)]
_Seats = Annotated[tuple[Seat, ...], Field(max_length=4)]
_Points = Annotated[int, Field(gt=0, le=400_000, multiple_of=100)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Renaming(BaseModel):
    tiles: Annotated[
        dict[Name, Name | list[Name]] | None,
        Field(description='As {"pai": "5m"}. null strikes the event out, and {} puts it back.'),
    ]
    t: Annotated[
        FiniteFloat | None, Field(description="The event's, since a live hand's indices move.")
    ] = None


class Change(_Strict):
    action: Literal["change"]
    event: _Id
    fields: Annotated[_Fields, Field(description='As {"pai": "5m", "actor": 2}; {} puts it back.')]


class Strike(_Strict):
    action: Literal["strike"]
    event: _Id


class Add(_Strict):
    action: Literal["add"]
    after: _Id
    move: Annotated[_Fields, Field(description='As {"type": "dahai", "actor": 0, "pai": "5m"}.')]


class Move(_Strict):
    action: Literal["move"]
    event: _Id
    after: _Id


class Split(_Strict):
    action: Literal["split"]
    event: Annotated[_Id, Field(description="The first move of the second hand.")]


class Join(_Strict):
    action: Literal["join"]


class GivenWin(_Strict):
    """A win, given by its payment, by han and fu, or by its tiles.

    With none of these, the tiles that the camera saw are used.
    """

    actor: Seat
    target: Annotated[Seat, Field(description="The discarder, or on a self-draw the winner.")]
    tiles: Annotated[_Tiles | None, Field(description="Concealed, without `pai`.")] = None
    pai: Name | None = None
    han: Annotated[int, Field(ge=1, le=78, description="13 for each yakuman.")] | None = None
    fu: Literal[20, 25, 30, 40, 50, 60, 70, 80, 90, 100, 110] | None = None
    points: Annotated[
        _Points | None,
        Field(description="Before counters and sticks: from the discarder, or each non-dealer."),
    ] = None
    dealer_pays: Annotated[_Points | None, Field(description="A non-dealer's self-draw.")] = None
    chips: Annotated[int, Field(ge=0, le=99, description="From each payer.")] | None = None


class GivenAnswer(_Strict):
    """A hand's result. Whatever is left out stays as it was."""

    ending: Literal["win", "exhaustive", "abort", "void"] | None = None
    wins: Annotated[list[GivenWin], Field(max_length=3)] | None = None
    tenpai: _Seats | None = None
    nagashi: Annotated[_Seats | None, Field(description="Who made a nagashi mangan.")] = None
    riichi: Annotated[_Seats | None, Field(description="Everyone who put a stick down.")] = None
    dora_markers: _Indicators | None = None
    ura_markers: _Indicators | None = None
    red_fives: Annotated[int, Field(ge=0, le=12)] | None = None
    forced: bool | None = None
    standing: Annotated[Standing | None, Field(description="At its start, without scores.")] = None

    def answer(self) -> Answer | None:
        plain = GivenAnswer.model_fields.keys() - {"standing", "wins"}
        given = self.model_dump(exclude_none=True, include=plain)
        if self.wins:
            given["wins"] = tuple(StatedWin(**win.model_dump()) for win in self.wins)
            given.setdefault("ending", "win")
        return Answer(when=When.at(0), **given) if given else None


class HandAnswer(GivenAnswer):
    after: Annotated[
        int | None,
        Field(description="The latest log entry known. 409 if a colleague has answered since."),
    ] = None


class MissedHand(GivenAnswer):
    before: Annotated[int | None, Field(description="A hand's id; null is after those so far.")] = (
        None
    )
    newest: Annotated[
        int | None,
        Field(description="The highest hand id known. 409 if staff have added one since."),
    ] = None


def _check_not_secret(hand: StoredHand, kind: object, fields: dict[str, Any] | None) -> None:
    """Refuse to edit concealed tiles during play, as the verdict on a guess would reveal them."""
    named = set(fields or ()) & set(TILE_FIELDS)
    if not hand.over and (kind in ("hora", "ryukyoku") or named - set(FACE_UP.get(str(kind), ()))):
        raise Refusal(409, "not-over")


@router.put("/hands/{hand}/events/{index}")
def rename_tiles(visit: Staff, hand: int, index: int, given: Renaming) -> StoredHand:
    """Correct the tiles of the event at `index`.

    The hand and the rest of its game are judged again.
    """
    stored, hands = visit.hand(hand), visit.archive.hands
    event = (hands.events(hand) | hands.events(hand, struck=True)).get(index)
    if event is None or event.id is None:
        raise NotFound("no-event")
    if given.t is not None and abs(event.when.t - given.t) > _SAME_MOVE_S:
        raise Conflict("moved-on")
    if given.tiles:
        _check_not_secret(stored, event.type, given.tiles)
    visit.archive.changes.change(hand, event.id, given.tiles, visit.account.name)
    return _logged(visit, "correct-tile", hand)


@router.post("/hands/{hand}/changes")
def change_hand(
    visit: Staff,
    hand: int,
    change: Annotated[Change | Strike | Add | Move | Split | Join, Body(discriminator="action")],
) -> StoredHand:
    """Change a hand's moves, and return the hand.

    A join returns the whole, and a split the second part.
    """
    stored, changes, who = visit.hand(hand), visit.archive.changes, visit.account.name
    match change:
        case Change():
            events = visit.archive.hands.events(hand).values()
            if change.fields:
                kind = next((event.type for event in events if event.id == change.event), None)
                _check_not_secret(stored, kind, change.fields)
            changes.change(hand, change.event, change.fields, who)
        case Strike():
            changes.change(hand, change.event, None, who)
        case Add():
            _check_not_secret(stored, change.move.get("type"), change.move)
            changes.add(hand, change.after, change.move, who)
        case Move():
            changes.move(hand, change.event, change.after, who)
        case Split():
            hand = changes.split(hand, change.event, who)
        case Join():
            hand = changes.join(hand, who)
    return _logged(visit, "change-hand", hand)


@router.post("/hands/{hand}/answers")
def answer_question(visit: Staff, hand: int, given: HandAnswer) -> StoredHand:
    """Settles the hand's question, or overrules its result.

    Until the hand is over, a win can be given only by its payment or by han and fu.
    """
    by_tiles = any(not (win.han or win.points) for win in given.wins or ())
    stored = visit.hand(hand)
    if not stored.over and (by_tiles or given.ura_markers or given.red_fives is not None):
        raise Refusal(409, "not-over")
    if given.after is not None:
        _refuse_if_answered_since(visit, stored, given.after)
    table = visit.tables.get(stored.table)
    unwatched = table is None or table.state != "watching"
    who = visit.account.name
    visit.archive.changes.answer(hand, given.answer(), given.standing, who, unwatched=unwatched)
    return _logged(visit, "answer", hand)


def _refuse_if_answered_since(visit: Visit, hand: StoredHand, entry: int) -> None:
    for each in reversed(list_entries(visit, hand.game)):
        is_new = each["kind"] == "answered" and each["id"] > entry and not each["undone"]
        if is_new and each["hand"] == hand.id and each["who"] != visit.account.name:
            said = Describer(visit, hand.table, hand.players).entry(each)
            raise Conflict("just-answered", each["who"], said)


@router.post("/games/{game}/hands", status_code=201)
def add_hand(visit: Staff, game: int, given: MissedHand) -> StoredHand:
    """Add a hand that the camera missed, by its result. Undoing its entry removes it."""
    visit.game(game)
    if (answer := given.answer()) is None:
        raise ArchiveError("no-ending", field="how")
    who = visit.account.name
    hand = visit.archive.changes.add_hand(
        game, given.before, answer, given.standing, who, given.newest
    )
    return _logged(visit, "add-hand", hand)


@router.post("/hands/{hand}/new-game", status_code=201)
def start_game_at(visit: Staff, hand: int) -> StoredGame:
    """Move this hand and the later ones into a new game, for when nobody started one."""
    table = visit.table(visit.hand(hand).table).id
    game = visit.archive.games.start_at(hand, visit.shop.table_rules(table), visit.account.name)
    visit.log("start-game", table, game)
    return visit.game(game)


@router.post("/hands/{hand}/open")
def open_hand(visit: Manager, hand: int) -> StoredHand:
    """Make a hand's tiles and video viewable, when the camera missed its tiles being swept away."""
    visit.hand(hand)
    visit.archive.hands.open(hand)
    return _logged(visit, "open-hand", hand)


@router.put("/hands/{hand}/rules")
def judge_again(visit: Staff, hand: int, choice: BookChoice) -> StoredHand:
    """Judge a hand again under the current text of a rule book. Staff's decisions stand."""
    visit.hand(hand)
    visit.archive.changes.rebook_hand(hand, visit.rules(choice.rules), visit.account.name)
    return _logged(visit, "rejudge", hand)


def _logged(visit: Visit, action: str, hand: int) -> StoredHand:
    stored = visit.hand(hand)
    visit.log(action, stored.table, hand)
    return stored
