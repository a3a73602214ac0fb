"""The ways in which a hand could have ended, given the play so far and the rows laid open."""

import math
from bisect import bisect
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from referee import kind_of
from vision.decode import costs
from vision.decode.false_claims import false_win, nine_terminals, noten
from vision.decode.scene import Scene
from vision.decode.shown import Opening, completes, find_openings
from vision.decode.wins import Show, Standing, Wins
from vision.table.plan import side_of

_AT_ONCE_S, _SECOND_RON_S = 2.5, 10.0
_PLAIN_RON = -3.0  # A ron whose reading costs less than this is beyond doubt.
_PLAIN_SECOND_RON = -5.5  # The same for a second hand, which may only have been pushed over.


@dataclass(frozen=True, eq=False)
class Ending:
    kind: Literal["none", "unread", "win", "exhaustive", "nine-terminals"]
    cost: float
    standing: Standing
    shows: Sequence[Show] = field(default=())
    interrupted: bool = False  # A meld came between a winner's riichi and their win.

    @property
    def outline(self) -> Hashable:
        """How the hand ended, and for a win who pays whom."""
        if self.kind == "win" and self.shows[0].false:
            return "false win", self.shows[0].opening.seat
        return self.kind, *((x.opening.seat, x.target) for x in self.shows if x.target is not None)

    @property
    def claim(self) -> Hashable:
        """The outline, and for a win all else in the story that its value depends on."""
        winners = {x.opening.seat for x in self.shows if x.target is not None and not x.false}
        own = sorted((x.kind, sorted(x.names)) for x in self.standing.melds if x.seat in winners)
        return self.outline, str(own), self.interrupted, bool(winners) and self.standing.replaced

    @property
    def winning_hands(self) -> list[list[str]]:
        """Every tile of each winner's that can be a dora."""
        melds = self.standing.melds
        return [
            [*show.names, show.tile]
            + [name for meld in melds if meld.seat == show.opening.seat for name in meld.added]
            for show in self.shows
            if show.target is not None
        ]


class Endings:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        found = (opening for seat in range(4) for opening in find_openings(scene, seat))
        self.openings = sorted(found, key=lambda opening: opening.seen)
        self.wins = Wins(scene)
        laid = sorted(scene.river, key=lambda tile: tile.came)
        self._rivers = [[k for k in laid if side_of(k.place) == seat] for seat in range(4)]
        hands = (x for x in self.openings if len(x.row) > 3 and not x.with_riichi)
        self._hands_shown = sorted(row.began for row in hands)

    def next_row(self, t: float) -> float:
        """When a hand was next laid open, other than for an open riichi."""
        index = bisect(self._hands_shown, t)
        return self._hands_shown[index] if index < len(self._hands_shown) else math.inf

    def rows(self, standing: Standing, seats: Sequence[int]) -> list[Opening]:
        """The fullest row of each seat that could be a hand laid open after the play so far."""
        rows: dict[int, Opening] = {}
        for opening in self.openings:
            seat, row = opening.seat, [k for k in opening.row if not k.bit & standing.used]
            still_open = opening.with_riichi and len(row) == standing.size(seat)
            still_open &= all(tile.went > standing.since + 1 for tile in row)
            is_hand = len(row) >= min(3, standing.size(seat)) and (
                len({tile.kind for tile in row}) > 1 or len(row) < 3
            )
            if seat in seats and is_hand and (opening.seen > standing.since or still_open):
                rows[seat] = max(rows.get(seat, opening), opening, key=lambda x: len(x.row))
        return sorted(rows.values(), key=lambda opening: opening.seen)

    def after(self, standing: Standing, seats: Sequence[int]) -> Iterator[Ending]:
        rows = self.rows(standing, seats)
        fresh = [row for row in rows if row.seen > standing.since and not row.with_riichi]
        laid = sum(costs.SHOWN_TILE * min(len(row.row), 10) for row in fresh)
        yield Ending("none", 0, standing)
        # The other players often show their waiting hands too, however the hand ended.
        waits = {row: self.at_a_draw(row, standing).cost for row in fresh[1:]}
        if fresh:
            yield Ending(
                "unread", laid + sum(waits.values()), standing, [Show(row, 0) for row in fresh]
            )
        began = fresh[0].seen if fresh else math.inf
        rons = [show for row in rows if (show := self.wins.ron(row, standing))]
        for first in (row for row in rows if row.seen < began + _AT_ONCE_S):
            shows = [show for show in rons if show.opening is first]
            if first in fresh:
                # Only the first hand shown can be a false win. Later ones are shown in response.
                false = false_win(self._scene, first, standing) if first is fresh[0] else None
                shows += filter(None, (self.wins.tsumo(first, standing), false))
            for show in shows:
                others = [
                    other
                    for other in rons * (show in rons)
                    if first.seen < other.opening.seen < began + _SECOND_RON_S
                ]
                plain = [show, *(other for other in others if other.cost < _PLAIN_SECOND_RON)]
                cost = laid + sum((waits | {each.opening: each.cost for each in plain}).values())
                yield self._win(cost, standing, plain)
                # A second hand might also be a ron, so offer that ending too, at the same cost.
                if len(others) >= len(plain):
                    yield self._win(cost, standing, [show, *others])
        short = max(standing.draws_left - standing.leeway, 0)
        if short <= 2 * bool(fresh) and not standing.drew and (fresh or standing.draws_left <= 0):
            shows = [self.at_a_draw(row, standing) for row in rows]
            cost = laid + sum(show.cost for show in shows) + costs.DRAW_LEFT_IN_WALL * short
            complete = [
                x for row in fresh[:1] for x in self.wins.readings(row, standing, 1) if x.cost < 3
            ]
            won = complete or any(x.cost < _PLAIN_RON and not self._is_furiten(x) for x in rons)
            cost += costs.PASSED_A_WIN if won else costs.WALL_RAN_OUT
            yield Ending("exhaustive", cost, standing, shows)
        if (
            standing.first_turn
            and len(fresh) == 1
            and (show := nine_terminals(self._scene, fresh[0]))
        ):
            yield Ending("nine-terminals", laid + show.cost, standing, [show])

    def _win(self, cost: float, standing: Standing, shows: list[Show]) -> Ending:
        """A meld changes another player's win only by breaking its ippatsu."""
        interrupted = False
        for row in (show.opening for show in shows if not show.false):
            laid = [tile for tile in self._rivers[row.seat] if tile.came < standing.since]
            interrupted |= any(
                tile.is_sideways(row.seat, tile.settled)
                and min(meld.came, meld.called_at) > tile.came - 1
                for tile in laid[-1:]
                for meld in standing.melds
            )
        return Ending("win", cost, standing, shows, interrupted)

    def _is_furiten(self, ron: Show) -> bool:
        """Whether its player has discarded a winning tile, and so has to let the last one go."""
        seat, kinds = ron.opening.seat, [kind_of(name) for name in ron.names]
        river = self._rivers[seat]
        return any(k.first_seen < ron.opening.seen and completes([*kinds, k.kind]) for k in river)

    def at_a_draw(self, row: Opening, standing: Standing) -> Show:
        """Read a row shown at a drawn hand. Its tiles are named only if tenpai or clearly noten."""
        readings = self.wins.readings(row, standing, 0)
        if readings and readings[0].cost < costs.FALSE_CLAIM:
            best = readings[0]
            names = (k.name_as(kind) for k, kind in zip(best.tiles, best.kinds, strict=True) if k)
            return Show(row, costs.READ_HAND + best.cost, tuple(names))
        return noten(self._scene, row, standing) or Show(row, 0)
