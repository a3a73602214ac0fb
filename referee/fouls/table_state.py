"""Fouls that the camera sees in the state of the table, and not in a move."""

from collections.abc import Iterator

from referee.events import Collapse, Event, HandCounted, TileExposed, WallUnpushed
from referee.state.incident import Finding
from referee.state.table import Table


def fouls_in_sight(table: Table, event: Event) -> Iterator[Finding]:
    if table.is_played_out:
        return
    # A hand between turns has 13 tiles, less 3 for each meld, so its size modulo 3 is 1.
    match event:
        case HandCounted(actor=seat, size=size) if size % 3 == 2:
            yield Finding("tile-count", "too-many", seat, event, event.confidence)
        case HandCounted(actor=seat, size=size) if size % 3 == 0:
            # A player who set a tile aside may be short because they have yet to draw its
            # replacement, which is legal.
            if not table.players[seat].set_aside:
                yield Finding("tile-count", "too-few", seat, event, event.confidence)
        case TileExposed(actor=seat):
            yield Finding("exposed-tile", "shown", seat, event, event.confidence, tile=event.pai)
        case Collapse(actor=seat):
            yield Finding("collapse", "beyond-repair", seat, event, event.confidence)
        case WallUnpushed(actor=seat):
            yield Finding("wall-manners", "not-pushed", seat, event, event.confidence)
