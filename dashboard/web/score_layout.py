"""Lays a game out for its score sheet: rows by hand, a graph, and who sat in each seat."""

from dataclasses import dataclass, field

from dashboard.archive.types import LedgerRow, StoredGame, StoredHand
from referee import summed

_GRAPH_WIDTH, _GRAPH_HEIGHT = 300, 110
_GRID_STEPS = (1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000, 1_000_000)
_GRID_LINES = 4


@dataclass
class Block:
    """A hand's rows, or else one row that belongs to no hand."""

    hand: StoredHand | None
    rows: list[LedgerRow] = field(default_factory=list)


@dataclass(frozen=True)
class Graph:
    lines: dict[int, str]  # By seat, the points of an SVG polyline.
    grid: dict[int, float]  # The height of each round score.
    width: int = _GRAPH_WIDTH
    height: int = _GRAPH_HEIGHT


@dataclass(frozen=True)
class Sitter:
    name: str
    since: float | None = None  # Unix time; None is from the beginning.
    hand: StoredHand | None = None  # The first that they played in.


def blocks_of(game: StoredGame) -> list[Block]:
    """Group the rows by hand, in the ledger's order. A hand with no rows gets an empty block."""
    waiting = {hand.id: hand for hand in game.hands}
    blocks: list[Block] = []
    for row in game.rows:
        while row.hand_id in waiting:
            blocks.append(Block(waiting.pop(next(iter(waiting)))))
        if row.hand_id is None:
            blocks.append(Block(None))
        blocks[-1].rows.append(row)
    return blocks + [Block(hand) for hand in waiting.values()]


def graph_of(game: StoredGame, blocks: list[Block]) -> Graph | None:
    """Each seat's total after every block that moves it. None until there is a line to draw."""
    totals: list[list[int]] = []
    for block in blocks:
        if any(any(row.points) for row in block.rows):
            totals.append(summed(*totals[-1:], *(row.points for row in block.rows)))
            if block.rows[0].cause == "start":
                del totals[:-1]  # Before the scores were first given, the sums are not scores.
    if game.standing.scores is None or len(totals) < 2:
        return None
    values = [total[seat] for total in totals for seat in game.seats]
    spread = max(values) - min(values)
    step = next((each for each in _GRID_STEPS if spread <= each * _GRID_LINES), _GRID_STEPS[-1])
    low = min(values) // step * step
    high = max(-(-max(values) // step) * step, low + step)

    def y(score: int) -> float:
        return round(_GRAPH_HEIGHT * (high - score) / (high - low), 1)

    across = _GRAPH_WIDTH / (len(totals) - 1)
    lines = {
        seat: " ".join(f"{n * across:.1f},{y(total[seat])}" for n, total in enumerate(totals))
        for seat in game.seats
    }
    return Graph(lines, {score: y(score) for score in range(low, high + 1, step)})


def sitters_of(game: StoredGame) -> dict[int, list[Sitter]]:
    """Each seat's players, in the order in which they sat down. Empty if nobody was named."""
    if not game.seatings:
        return {}
    sitters = {seat: [Sitter("")] for seat in game.seats}
    for seating in game.seatings:
        t = seating.t
        for seat, own in sitters.items():
            name = seating.players[seat]
            if t is None or not game.hands:
                own[:] = [Sitter(name)]
            elif name != own[-1].name:
                hand = next((each for each in game.hands if each.end > t), None)
                clock = hand or game.hands[-1]
                own.append(Sitter(name, clock.at + t - clock.start, hand))
    return sitters
