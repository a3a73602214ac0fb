"""How a hand ended, what it pays, and what staff must still say before that is known."""

from dataclasses import dataclass, field
from typing import Any, Literal

from referee.events import Answer, StatedWin, Win
from referee.scoring.value import Value

Outcome = Literal["win", "exhaustive", "abort", "chombo", "void"]
Need = Literal[
    "ending",  # How the hand ended.
    "hand",  # The winner's tiles, or the win's han and fu.
    "winning-tile",
    "tenpai",
    "nagashi",  # Whether a river that was not read beyond doubt is a nagashi mangan.
    "dora",  # An indicator that was not read.
    "ura",
    "red-fives",
    "forced",  # Whether a deal-in to an open riichi could have been avoided.
    "offender",  # Who pays a chombo.
    "dealer",
    "round",
    "counters",  # This includes the riichi sticks left on the table by earlier hands.
    "scores",  # A game's scores were never given, or do not agree with the sticks on the table.
]


@dataclass(frozen=True)
class Question:
    """Everything unknown that a hand's payment depends on. Staff give it all in one answer."""

    needs: tuple[Need, ...]
    seat: int | None = None  # Whose win, or whose nagashi mangan, it is about.

    def to_json(self) -> dict[str, Any]:
        return {"needs": list(self.needs), "seat": self.seat}


@dataclass(frozen=True)
class Ending:
    kind: Outcome | None  # None: the hand was not seen to end.
    reason: str | None = None
    wins: list[Win] = field(default_factory=list)  # Nearest winner first.
    tenpai: tuple[int, ...] | None = None
    answer: Answer | None = None
    won_if_passed: bool = False  # The ending is unknown, but only a win could pass the deal.


@dataclass
class PaidWin:
    event: Win
    value: Value | None = None  # None if it is not known, or staff gave only the price.
    stated: StatedWin | None = None
    liable: int | None = None
    fives: int = 0  # How many the hand holds, red or plain.
    needs: list[Need] = field(default_factory=list)
    worth: list[int] | None = None  # Each seat's gain or loss, before counters and sticks.
    # The win's points for each round wind, when that wind is the only unknown.
    points_by_round: dict[str, int | None] | None = None
    deltas: list[int] | None = None

    def to_json(self) -> dict[str, Any]:
        winner = self.event.actor
        told: dict[str, Any] = {"seat": winner, "from": self.event.target, "liable": self.liable}
        told |= self.value.to_json() if self.value else {}
        told["points"] = self.worth[winner] if self.worth else None
        return told | ({"points_by_round": self.points_by_round} if self.points_by_round else {})


@dataclass
class Result:
    kind: Outcome | None = None
    reason: str | None = None
    # Each seat's gain or loss, or None if unknown. Sticks won count; sticks put down do not.
    deltas: list[int] | None = None
    question: Question | None = None
    # Staff entered the payment, so it is no evidence of whether the camera read the tiles right.
    typed: bool = False
    won_if_passed: bool = False  # As in Ending.
    wins: list[PaidWin] = field(default_factory=list)
    tenpai: list[int] | None = None
    offenders: list[int] = field(default_factory=list)  # Who pays a chombo.
    bust: list[int] = field(default_factory=list)  # The seats that a penalty made bust.
    sticks: list[int] = field(default_factory=lambda: [0] * 4)  # Points put down for riichi.
    fines: list[int] = field(default_factory=lambda: [0] * 4)  # Points put down as a penalty.
    shop_points: list[int] = field(default_factory=lambda: [0] * 4)

    @property
    def deposits(self) -> list[int]:
        return [stick + fine for stick, fine in zip(self.sticks, self.fines, strict=True)]

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "reason": self.reason,
            "wins": [win.to_json() for win in self.wins],
            "question": self.question and self.question.to_json(),
            "tenpai": self.tenpai,
            "deposits": self.deposits,
            "shop_points": self.shop_points,
        }


def pay(ledger: list[int], payer: int, payee: int, amount: int) -> None:
    ledger[payer] -= amount
    ledger[payee] += amount


def summed(*rows: list[int] | tuple[int, ...]) -> list[int]:
    return [sum(row[seat] for row in rows) for seat in range(4)]
