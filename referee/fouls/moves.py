"""Fouls that are evident from one move. Each is judged on the table as it was before the move."""

from collections.abc import Iterator

from referee.events import AddedKan, Call, ClosedKan, Discard, Draw, Event, Riichi
from referee.state.incident import DOUBTFUL, Finding
from referee.state.player import Player
from referee.state.table import Table
from referee.tiles import FLOWER, KINDS, UNREAD, all_known, is_run, kind_of


def fouls_in_move(table: Table, event: Event) -> list[Finding]:
    match event:
        case Draw():
            found = _draw(table, event)
        case Discard():
            found = _discard(table, event)
        case Call() | ClosedKan() | AddedKan():
            found = _meld(table, event)
        case Riichi():
            found = _riichi(table, event)
        case _:
            return []
    # An event below DOUBTFUL was inferred to fill a gap in the play, so it accuses nobody. `barred`
    # makes that check itself.
    return [
        finding
        for finding in found
        if finding.confidence >= DOUBTFUL or finding.rule == "barred-action"
    ]


def barred(player: Player, event: Event, seat: int, cause: str, *by: str) -> Iterator[Finding]:
    """Report the action if the player is under one of the penalties named in `by`.

    The finding's confidence is at most that of the foul which earned the penalty.
    """
    bars = [player.bars[penalty].finding for penalty in by if penalty in player.bars]
    if bars and event.confidence >= DOUBTFUL:
        bar = max(bars, key=lambda finding: finding.confidence)
        yield Finding(
            "barred-action",
            cause,
            seat,
            event,
            min(bar.confidence, event.confidence),
            (bar.event, event),
        )


def _counted(player: Player, event: Event) -> float:
    """Confidence in a finding that rests on counting a player's tiles.

    One missed move makes a camera's count wrong for the rest of the hand. So unless every move was
    certain, the finding is only marked for review.
    """
    confidence = min(player.certainty, event.confidence)
    return confidence if confidence == 1 else min(confidence, DOUBTFUL)


def _draw(table: Table, event: Draw) -> Iterator[Finding]:
    seat, player = event.actor, table.players[event.actor]
    if table.draws_left <= 0:
        yield Finding(
            "last-tile-kan", "draw", seat, event, min(table.wall_certainty, event.confidence)
        )
    if player.owed and seat != table.to_draw:
        return
    if player.size >= 14:
        yield Finding("tile-count", "too-many", seat, event, _counted(player, event))
        return
    # An early draw by the next player is reported as premature-draw, and not here as well.
    due = table.to_draw if table.holder is None else table.seat_after(table.holder)
    if due is not None and seat not in (due, table.holder):
        yield Finding(
            "tile-count", "out-of-turn", seat, event, min(table.wall_certainty, event.confidence)
        )


def _discard(table: Table, event: Discard) -> Iterator[Finding]:
    seat, player = event.actor, table.players[event.actor]
    named = min(event.confidence, event.reading)
    if player.size != 14:
        cause = "too-many" if player.size > 14 else "too-few"
        yield Finding("tile-count", cause, seat, event, _counted(player, event))
    if event.pai == FLOWER:
        yield Finding("flower-discard", "discarded", seat, event, named)
    if (call := player.just_called) and (swap := _swap(call, kind_of(event.pai))):
        yield Finding(
            "swap-call", swap, seat, event, min(named, call.confidence, call.reading), (call, event)
        )
    riichi = player.riichi
    if riichi and riichi.waiting is not None and player.drawn is not None:
        unseen = UNREAD in (player.drawn, event.pai)
        if event.tsumogiri is False if unseen else event.pai != player.drawn:
            confidence = min(named, riichi.event.confidence)
            yield Finding(
                "riichi-hand-change", "discard", seat, event, confidence, (riichi.event, event)
            )


def _swap(call: Call, kind: str) -> str | None:
    """Which kind of kuikae it is to discard `kind` after this call, if any."""
    if kind == kind_of(call.pai) != UNREAD:
        return "same-tile"
    return "other-end" if call.kind == "chi" and is_run([kind, *call.consumed]) else None


def _meld(table: Table, event: Call | ClosedKan | AddedKan) -> Iterator[Finding]:
    seat, player = event.actor, table.players[event.actor]
    called = isinstance(event, Call)
    yield from barred(player, event, seat, "call", "dead-hand", *["no-calls"] * called)
    if cause := _invalid(table, event):
        yield Finding("invalid-meld", cause, seat, event, min(event.confidence, event.reading))
    if event.type.endswith("kan") and table.draws_left <= 0:
        yield Finding(
            "last-tile-kan", "kan", seat, event, min(table.wall_certainty, event.confidence)
        )
    if called and player.riichi:
        declared = player.riichi.event
        confidence = min(declared.confidence, event.confidence)
        yield Finding("riichi-hand-change", "call", seat, event, confidence, (declared, event))


def _invalid(table: Table, event: Call | ClosedKan | AddedKan) -> str | None:
    """Why the meld is not allowed, or None if it is."""
    if isinstance(event, Call) and event.kind == "chi":
        if len(table.seats) == 3:
            return "no-chi"
        if table.seat_after(event.target) != event.actor:
            return "wrong-seat"
    tiles = [*event.consumed, *([] if isinstance(event, ClosedKan) else [event.pai])]
    if event.type == "chi":
        return "not-a-set" if all_known(tiles) and not is_run(tiles) else None
    kinds = {kind_of(tile) for tile in tiles} - {UNREAD}
    player = table.players[event.actor]
    if isinstance(event, AddedKan) and kinds and player.certainty:
        pons = {kind_of(meld.tiles[0]) for meld in player.melds if meld.kind == "pon"}
        if not pons & (kinds | {UNREAD}):
            return "not-a-set"
    wrong_size = len(tiles) != (3 if event.type == "pon" else 4)
    return "not-a-set" if wrong_size or len(kinds) > 1 or not kinds <= set(KINDS) else None


def _riichi(table: Table, event: Riichi) -> Iterator[Finding]:
    seat, player = event.actor, table.players[event.actor]
    yield from barred(player, event, seat, "riichi", "dead-hand")
    if (score := table.score_of(seat)) is not None and score < 1000:
        yield Finding("riichi-without-points", "riichi", seat, event, event.confidence)
    if table.draws_left < len(table.seats):
        yield Finding(
            "riichi-without-draw",
            "no-draw",
            seat,
            event,
            min(table.wall_certainty, event.confidence),
        )
