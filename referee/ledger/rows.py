"""The rows of a score sheet. A game's totals are their sum, and nothing else."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from referee.ledger.result import Question, Result, summed

Four = tuple[int, ...]  # For seats 0 to 3.
NOTHING: Four = (0, 0, 0, 0)
Cause = Literal[
    "start",
    "sticks",  # Put down for riichi.
    "deposit",  # Put down as a penalty.
    "win",
    "exhaustive",
    "abort",
    "void",
    "chombo",
    "question",  # What is not known yet. It moves nothing but the chips for a closed kan.
    "correction",
    "counted",  # Takes back an answer's payment, which a correction of the scores had included.
    "bust",
    "leftover",  # The sticks on the table go to the top at the end.
]


@dataclass(frozen=True)
class Row:
    cause: Cause
    hand: int | None = None  # Its number.
    points: Four = NOTHING
    pot: int = 0  # What the table gains. With `points` it makes zero, in every row but the start.
    chips: Four = NOTHING
    question: Question | None = None
    entry: int | None = None  # The entry in the game's log that made a correction.

    def to_json(self) -> dict[str, Any]:
        return {
            "cause": self.cause,
            "hand": self.hand,
            "points": list(self.points),
            "pot": self.pot,
            "chips": list(self.chips),
            "question": self.question and self.question.to_json(),
        }


@dataclass(frozen=True)
class Counted:
    """What a hand with an open question had paid when staff corrected the scores."""

    points: Four = NOTHING
    chips: Four = NOTHING

    @classmethod
    def of(cls, rows: list[Row]) -> "Counted":
        """Penalties are left out: a later decision on one still moves the totals."""
        own = [row for row in rows if row.cause not in ("deposit", "chombo", "counted")]
        return cls(tuple(summed(*(r.points for r in own))), tuple(summed(*(r.chips for r in own))))


def balanced(cause: Cause, hand: int | None, points: list[int], chips: Four = NOTHING) -> Row:
    """Whatever the players do not pay each other comes from the table, or goes on it."""
    return Row(cause, hand, tuple(points), -sum(points), tuple(chips))


def rows_of(result: Result, hand: int, counted: Counted | None = None) -> list[Row]:
    """As much as is known of a hand counts, and the rest is a row with a question."""
    put_down: dict[Cause, list[int]] = {"sticks": result.sticks, "deposit": result.fines}
    rows = [balanced(cause, hand, _less(NOTHING, p)) for cause, p in put_down.items() if any(p)]
    known = result.deltas
    if known is None and any(win.worth for win in result.wins):
        known = summed(*(win.worth for win in result.wins if win.worth))
        known[result.wins[0].event.actor] += sum(result.deposits)
    chips = tuple(result.shop_points)
    if known is not None and result.kind:
        rows.append(balanced(result.kind, hand, known, chips))
        chips = NOTHING
    if result.question:
        rows.append(Row("question", hand, chips=chips, question=result.question))
    if counted and result.kind != "chombo" and (now := Counted.of(rows)) != counted:
        back = balanced("counted", hand, _less(counted.points, now.points))
        rows.append(replace(back, chips=tuple(_less(counted.chips, now.chips))))
    return rows


def _less(a: Four, b: Four | list[int]) -> list[int]:
    return [x - y for x, y in zip(a, b, strict=True)]
