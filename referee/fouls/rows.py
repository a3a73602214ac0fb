"""six-per-row: a seventh tile in row 1 or 2, or a new row begun before six."""

from collections import Counter, defaultdict
from dataclasses import replace

from referee.events import Blind, Call, Discard, Event, RiverSeen
from referee.state.incident import Finding

_FULL = 6
_LIMITED_ROWS = 2  # The third row may run on.


def six_per_row(events: list[Event]) -> list[Finding]:
    rivers: dict[int, Counter[int]] = defaultdict(Counter)  # Tiles lying in each row.
    last_row: dict[int, int] = {}
    # By seat, the lowest confidence of any event that the row counts depend on.
    doubt: dict[int, float] = defaultdict(lambda: 1.0)
    found: dict[tuple[int, int], Finding] = {}
    blind_until = float("-inf")
    for event in events:
        match event:
            case Blind():
                blind_until = event.when.latest
            case RiverSeen(actor=seat):
                rivers[seat] = Counter(dict(enumerate(event.rows)))
                doubt[seat] = event.confidence
            case Call(target=seat) if seat in last_row:
                rivers[seat][last_row.pop(seat)] -= 1
            case Discard(actor=seat, row=int(row)):
                doubt[seat] = min(doubt[seat], event.confidence)
                fault = _fault(rivers[seat], row)
                rivers[seat][row] += 1
                last_row[seat] = row
                if fault and (seat, fault[0]) not in found and event.when.earliest >= blind_until:
                    found[seat, fault[0]] = Finding(
                        "six-per-row", fault[1], seat, event, doubt[seat]
                    )
            case Discard(actor=seat):
                # This discard's row is unknown, so a call of it must not shorten any row.
                last_row.pop(seat, None)
        for (seat, row), finding in found.items():
            if not _faulty(rivers[seat], row):
                found[seat, row] = replace(finding, mended_at=finding.mended_at or event.when.t)
            elif finding.mended_at is not None:
                found[seat, row] = replace(finding, mended_at=None)
    return list(found.values())


def _fault(river: Counter[int], row: int) -> tuple[int, str] | None:
    """The row that one more tile in `row` makes faulty, and how."""
    if row < _LIMITED_ROWS and river[row] == _FULL:
        return row, "seventh-tile"
    if row > 0 and river[row] == 0 and river[row - 1] < _FULL:
        return row - 1, "short-row"
    return None


def _faulty(river: Counter[int], row: int) -> bool:
    too_long = row < _LIMITED_ROWS and river[row] > _FULL
    return too_long or (river[row] < _FULL and river[row + 1] > 0)
