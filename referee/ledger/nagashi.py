"""Who has a nagashi mangan when the wall runs out, and of whom staff must be asked."""

from referee.events import Answer
from referee.state.incident import SURE
from referee.state.player import Player
from referee.state.table import Table
from referee.tiles import ORPHANS, UNREAD, kind_of

_A_RIVER = 7  # Fewer terminals and honours than this often come together by chance.


def nagashi_of(
    table: Table, answer: Answer | None, seats: list[int]
) -> tuple[list[int], list[int]]:
    """Those of the seats that have one, and those that may."""
    if table.rules.scoring.nagashi == "none":
        return [], []
    if answer and answer.nagashi is not None:
        return [seat for seat in seats if seat in answer.nagashi], []
    if answer and answer.ending and not table.exhausted:
        return [], []  # Staff ended a hand whose rivers were not seen to the end.
    players = {seat: table.players[seat] for seat in seats if not table.players[seat].was_called}
    seen_whole = table.opener is not None and table.blind_until < 0
    sure = [
        seat
        for seat, player in players.items()
        if seen_whole and player.reading >= SURE and 0 < _orphans(player) == len(player.discards)
    ]
    # Staff who said who was tenpai, and named no nagashi mangan, saw none.
    if answer and answer.tenpai is not None:
        return sure, []
    return sure, [seat for seat, player in players.items() if seat not in sure and _is_near(player)]


def _orphans(player: Player) -> int:
    return sum(kind_of(tile) in ORPHANS for tile in player.discards)


def _is_near(player: Player) -> bool:
    """Whether only unread discards, and one that a camera may have misread, stand in the way."""
    spoilt = len(player.discards) - _orphans(player) - player.discards.count(UNREAD)
    return _orphans(player) >= _A_RIVER and spoilt <= (player.reading < 1)
