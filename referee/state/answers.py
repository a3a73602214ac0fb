"""Applies staff's answer about a hand's ending, in place of what the camera saw."""

from dataclasses import replace

from referee.events import Answer, Discard, Riichi, StatedWin, Win
from referee.ledger.result import Ending
from referee.state.player import InRiichi
from referee.state.table import Table
from referee.tiles import UNREAD


def stated_wins(table: Table, answer: Answer, seen: list[Win]) -> list[Win]:
    """The wins that staff entered. The table is changed to agree with them."""
    wins = []
    for stated in answer.wins or ():
        if {stated.actor, stated.target} <= set(table.seats):
            unseen = Win(when=answer.when, actor=stated.actor, target=stated.target)
            win = next((win for win in seen if win.actor == stated.actor), unseen)
            tile = stated.pai or (win.pai if win.target == stated.target else UNREAD)
            unsure = None if stated.tiles else win.unsure_fives
            wins.append(replace(win, target=stated.target, pai=tile, unsure_fives=unsure))
            _lay_out(table, stated, wins[-1])
    return wins


def _lay_out(table: Table, stated: StatedWin, win: Win) -> None:
    """Set the winner's tiles and the winning tile on the table as staff stated them."""
    player = table.players[win.actor]
    waiting = list(stated.tiles) if stated.tiles else player.waiting
    if len(waiting) % 3 == 2 and stated.pai in waiting:
        waiting.remove(stated.pai)  # It was shown among the rest.
    if win.actor == win.target:
        table.let_go()
        player.drawn = stated.pai or player.drawn or UNREAD
        player.concealed = [*waiting, player.drawn]
        return
    player.concealed, player.drawn = waiting, None
    if table.offer is None or table.offer.actor != win.target:
        table.let_go()
        table.offer = Discard(when=win.when, actor=win.target, pai=win.pai)
    elif stated.pai and isinstance(table.offer, Discard):
        table.offer = replace(table.offer, pai=stated.pai)


def apply_answer(table: Table, ending: Ending, answer: Answer) -> Ending:
    """Apply the answer's indicators, riichi and tenpai to an ending, seen or entered."""
    if answer.dora_markers:
        table.indicators = list(answer.dora_markers)
    for seat in table.seats if answer.riichi is not None else ():
        player = table.players[seat]
        if seat in (answer.riichi or ()):
            declared = Riichi(when=answer.when, actor=seat)
            player.riichi = player.riichi or InRiichi(declared, double=False, ippatsu=False)
            player.riichi.paid, table.sticks[seat] = True, max(table.sticks[seat], 1000)
        else:
            player.riichi, table.sticks[seat] = None, 0
    wins = ending.wins
    if answer.ura_markers is not None:
        wins = [replace(win, ura_markers=answer.ura_markers) for win in wins]
    tenpai = ending.tenpai if answer.tenpai is None else answer.tenpai
    return replace(ending, wins=wins, tenpai=tenpai, answer=answer)
