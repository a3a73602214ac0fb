"""The fouls that are no move, but a state of the table that a camera saw."""

from collections.abc import Iterator

from referee.events import Collapse, Event, HandCounted, TileExposed, WallUnpushed
from referee.state.incident import Finding
from referee.state.table import Table


def fouls_in_sight(table: Table, event: Event) -> Iterator[Finding]:
    if table.is_played_out:
        return
    match event:
        case HandCounted(actor=seat, size=size) if size % 3 == 2:
            yield Finding("tile-count", "too-many", seat, event, event.confidence)
        case HandCounted(actor=seat, size=size) if size % 3 == 0:
            if not table.players[seat].set_aside:  # Its replacement may be taken at any time.
                yield Finding("tile-count", "too-few", seat, event, event.confidence)
        case TileExposed(actor=seat):
            yield Finding("exposed-tile", "shown", seat, event, event.confidence, tile=event.pai)
        case Collapse(actor=seat):
            yield Finding("collapse", "beyond-repair", seat, event, event.confidence)
        case WallUnpushed(actor=seat):
            yield Finding("wall-manners", "not-pushed", seat, event, event.confidence)
