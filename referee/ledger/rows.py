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
    "question",  # A payment that is not known yet. It moves only the chips for a closed kan.
    "correction",
    "counted",  # Cancels an answered hand's payment, if a correction had already included it.
    "bust",
    "leftover",  # At the end of the game, the top player takes the sticks left on the table.
]


@dataclass(frozen=True)
class Row:
    cause: Cause
    hand: int | None = None  # The hand's number.
    points: Four = NOTHING
    # The change in the points lying on the table. In every row but the start, this and `points` add
    # up to zero.
    pot: int = 0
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
    """What the ledger had paid for a hand with an open question, when staff corrected the scores.

    The corrected scores include the hand's true payment. So whatever a later answer pays beyond
    this is cancelled by a "counted" row.
    """

    points: Four = NOTHING
    chips: Four = NOTHING

    @classmethod
    def of(cls, rows: list[Row]) -> "Counted":
        """Sum a hand's rows, but for penalties: deciding one later must still move the totals."""
        own = [row for row in rows if row.cause not in ("deposit", "chombo", "counted")]
        return cls(tuple(summed(*(r.points for r in own))), tuple(summed(*(r.chips for r in own))))


def balanced(cause: Cause, hand: int | None, points: list[int], chips: Four = NOTHING) -> Row:
    """A row whose `pot` makes up the difference, so that its points add up to zero."""
    return Row(cause, hand, tuple(points), -sum(points), tuple(chips))


def rows_of(result: Result, hand: int, counted: Counted | None = None) -> list[Row]:
    """A hand's rows: the payments that are known, and then a question for the rest."""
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
