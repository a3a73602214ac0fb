"""Games: starting and ending them, who plays, their scores, and their logs."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from dashboard.archive.types import Correction, Standing, StoredGame
from dashboard.shop import Name
from dashboard.web.secrecy import public_entry
from dashboard.web.visit import Staff, Visit

router = APIRouter(prefix="/api", tags=["games"])
_Names = Annotated[list[Name], Field(max_length=4, description="For seats 0 to 3.")]
_Winds = Annotated[Literal[1, 2] | None, Field(description="1 is East only; null is the book's.")]


class Players(BaseModel):
    players: _Names = []
    rename: Annotated[
        bool, Field(description="The same people under other names, in their earlier hands too.")
    ] = False
    shown: Annotated[
        _Names | None, Field(description="The names that were edited. Unedited seats stay as now.")
    ] = None


class NewGame(BaseModel):
    players: _Names = []
    winds: _Winds = None
    adopt: Annotated[
        bool | None, Field(description="Whether the hand on the table is the new game's first.")
    ] = None
    after: Annotated[
        int | None, Field(description="The latest game known. 409 if staff have begun a later one.")
    ] = None


class Opening(Standing):
    winds: _Winds = None


class BookChoice(BaseModel):
    rules: Name


class Undoing(BaseModel):
    entry: int


@router.post("/tables/{table}/game", status_code=201)
def start_game(visit: Staff, table: str, game: NewGame) -> StoredGame:
    """Start a game, ending the previous one. A hand in play with no incident becomes its first."""
    t, rules, who = visit.table(table).t, visit.shop.table_rules(table), visit.account.name
    started = visit.archive.games.start(
        table, rules, game.players, game.winds, who=who, t=t, adopt=game.adopt, after=game.after
    )
    visit.log("start-game", table, started)
    return visit.game(started)


@router.delete("/tables/{table}/game")
def end_game(visit: Staff, table: str, game: int | None = None) -> StoredGame | None:
    """End the table's game on the current scores. With `game`, no other game is ended."""
    visit.archive.games.end(visit.table(table).id, visit.account.name, game)
    visit.log("end-game", table)
    return visit.latest_game(table) if game is None else visit.game(game)


@router.put("/tables/{table}/players", status_code=204)
def seat_players(visit: Staff, table: str, given: Players) -> None:
    """Seat players from now on. If the game has ended, they are seated for the next."""
    game = visit.archive.games.game_to_name(visit.table(table).id, visit.shop.table_rules(table))
    name_players(visit, game, given)


@router.patch("/tables/{table}/standing", status_code=204)
def correct_standing(visit: Staff, table: str, given: Correction) -> None:
    """Correct the round and totals of the table's game, even if it has just ended."""
    game = visit.archive.games.game_to_correct(visit.table(table).id, visit.shop.table_rules(table))
    correct_game(visit, game, given)


@router.get("/games/{game}")
def get_game(visit: Staff, game: int) -> StoredGame:
    return visit.game(game)


@router.put("/games/{game}/players")
def name_players(visit: Staff, game: int, given: Players) -> StoredGame:
    table = visit.game(game).table
    t = visit.tables[table].t if table in visit.tables else 0.0
    visit.archive.games.seat(
        game, given.players, visit.account.name, t, rename=given.rename, shown=given.shown
    )
    return _logged(visit, "name-players", game)


@router.patch("/games/{game}/standing")
def correct_game(visit: Staff, game: int, given: Correction) -> StoredGame:
    """Correct the current round and totals.

    The scores and `pot` must add up to the game's `total`.

    409 if `version` is not the game's any more.
    """
    table = visit.game(game).table
    visit.archive.games.correct(game, given, visit.account.name)
    visit.log("correct-standing", table, given.model_dump_json(exclude_none=True))
    return visit.game(game)


@router.put("/games/{game}/start")
def correct_start(visit: Staff, game: int, given: Opening) -> StoredGame:
    """Set where the game stood at its first hand. Scores that are left out are the rule book's."""
    visit.game(game)
    visit.archive.games.open_at(game, given, visit.account.name, given.winds)
    return _logged(visit, "correct-standing", game)


@router.put("/games/{game}/rules")
def judge_game_again(visit: Staff, game: int, choice: BookChoice) -> StoredGame:
    """Judge a game again under the current text of a rule book. Staff's decisions stand."""
    visit.game(game)
    visit.archive.changes.rebook_game(game, visit.rules(choice.rules), visit.account.name)
    return _logged(visit, "rejudge", game)


@router.get("/games/{game}/log")
def list_entries(visit: Staff, game: int) -> list[dict[str, Any]]:
    """Every change, oldest first, with `who` made it. Decisions are listed with their incidents.

    A change is `lapsed` if the camera's latest version of the hand lacks the move that it names.
    """
    visit.game(game)
    secret = visit.archive.tallies.secret_hands()
    entries = visit.archive.changes.listed(game)
    return [public_entry(entry) if entry.get("hand") in secret else entry for entry in entries]


@router.post("/games/{game}/undo")
def undo_entry(visit: Staff, game: int, given: Undoing) -> StoredGame:
    """Undo any `undoable` entry.

    Undoing a game's end also moves the next game's hands back into it.
    """
    visit.game(game)
    visit.archive.changes.undo(game, given.entry, visit.account.name)
    return _logged(visit, "undo-change", game)


def _logged(visit: Visit, action: str, game: int) -> StoredGame:
    stored = visit.game(game)
    visit.log(action, stored.table, game)
    return stored
