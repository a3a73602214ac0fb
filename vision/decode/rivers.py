"""A story's discards as events: their rows and columns."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, pairwise

import numpy as np

from referee import DOUBTFUL, Discard, Event, RiverSeen, When
from vision.decode import costs
from vision.decode.rows import group_rows
from vision.decode.scene import Scene
from vision.decode.tiles import LEAST_SPACING_MM, SETTLE_S, Tile, seen_by
from vision.table.plan import TILE_WIDTH

_FULL_ROW = 6
_WHOLE, _WITH_GAPS = 0.95, 0.6  # The confidence of a count of a river's rows.
# If a tile is first seen this long after it landed, its first place is unknown.
_FOUND_LATE_S = 8.0


@dataclass(eq=False)
class Laid:
    """A tile in a river. It has no event if it lay there when watching began."""

    tile: Tile | None
    event: Discard | None
    margin: float = 0.0  # How much cheaper the best story is with this discard than without it.
    placed: bool = True  # Its face is trusted to show where in the river the discard lies.
    called_at: float = math.inf

    def may_be_stray(self, river: "list[Laid]") -> bool:
        """Whether no fingers were seen to lay it, though they were for most of its river."""
        by_hand = [laid for laid in river if laid.tile and laid.tile.laid_by is not None]
        return self not in by_hand and 2 * len(by_hand) > len(river)

    @property
    def t(self) -> float:
        return self.event.when.t if self.event else -math.inf


def river_events(scene: Scene, seat: int, river: list[Laid], until: float) -> list[Event]:
    """One seat's discards with their rows, and a RiverSeen wherever the rows differ from theirs."""
    events: list[Event] = [laid.event for laid in river if laid.event and not laid.placed]
    seen = {laid: laid.tile for laid in river if laid.tile and laid.placed}
    moments: list[tuple[float, Laid | None]] = [(laid.t, laid) for laid in seen if laid.event]
    moves = {t for laid, tile in seen.items() for t in tile.moves[laid.event is not None :]}
    moments += [(t, None) for t in moves if t < until]
    told: dict[Laid, int] = {}  # The row of each tile, as the events so far imply it.
    for t, new in sorted(moments, key=lambda moment: moment[0]):
        told = {laid: row for laid, row in told.items() if laid.called_at > t}
        # A river is read once it has settled, since a tidying hand hides half of what it moves.
        settled = max(seen[new].settled if new else t, t + SETTLE_S)
        lying = [laid for laid in seen if laid is new or laid.t <= t < laid.called_at]
        lies = tuple(
            (seen_by(seat, seen[x].at(settled)), seen_by(seat, seen[x].axis_at(settled)))
            for x in lying
        )
        grouped = _grouped(lies)
        rows = [[lying[index] for index in row] for row in grouped]
        gaps = [(lies[b][0] - lies[a][0]).real for row in grouped for a, b in pairwise(row)]
        whole = all(gap < 1.8 * TILE_WIDTH for gap in gaps)
        before = _trimmed([sum(laid is not new for laid in row) for row in rows])
        if new and len(rows) > 1 and rows[-1] == [new] and before[-1] < _FULL_ROW:
            unseen = sum(not x.placed and x.t < t < x.called_at for x in river)
            indent = (lies[grouped[-1][0]][0] - lies[grouped[-2][0]][0]).real / TILE_WIDTH
            full = before[-1] + unseen >= _FULL_ROW or (sum(before) + unseen) % _FULL_ROW == 0
            if not whole or full or not -0.7 < indent < 1.5:
                before, whole = (*before[:-1], _FULL_ROW), False  # It has tiles that were not seen.
        implied = _trimmed([list(told.values()).count(row) for row in range(len(told))])
        if before != implied or not whole:
            explained = whole and (not told or sum(before) == len(told))
            events.append(
                RiverSeen(
                    when=When.at(t),
                    actor=seat,
                    rows=before,
                    confidence=_WHOLE if explained else _WITH_GAPS,
                    id=f"river:{seat}:{seen[new].id if new else t}",
                )
            )
        told = {laid: index for index, row in enumerate(rows) for laid in row}
        if new and new.event:
            row, column = told[new], rows[told[new]].index(new)
            event = new.event
            too_long = row < 2 and len(rows[row]) > _FULL_ROW
            if too_long or (row and rows[row] == [new] and before[row - 1] < _FULL_ROW):
                # The search did not charge for this foul, so subtract its cost from the margin.
                sure = costs.confidence(new.margin - costs.FAULTY_ROW)
                sure *= seen[new].earliest - 1 < t and seen[new].first_seen < t + _FOUND_LATE_S
                sure *= not new.may_be_stray(river)
                # If two faces overlap, one of them is no tile, and the rows are miscounted.
                sure *= all(abs(a[0] - b[0]) > LEAST_SPACING_MM for a, b in combinations(lies, 2))
                event = replace(event, confidence=min(event.confidence, max(sure, DOUBTFUL)))
            has_settled = new is not river[-1] or scene.has_passed(seen[new].settled)
            events.append(replace(event, row=row, column=column) if has_settled else event)
    return events


@lru_cache(maxsize=2048)  # A hand is decoded again after every discard.
def _grouped(lies: tuple[tuple[complex, complex], ...]) -> list[list[int]]:
    places, axes = np.hsplit(np.array(lies, complex).view(float).reshape(-1, 4), 2)
    return group_rows(places, axes)


def _trimmed(lengths: list[int]) -> tuple[int, ...]:
    while lengths and not lengths[-1]:
        lengths.pop()
    return tuple(lengths)
