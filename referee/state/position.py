"""Where a game stands between hands. None stands for not known."""

from dataclasses import dataclass, replace

from referee.events import HandStart
from referee.tiles import WINDS


@dataclass(frozen=True)
class Position:
    wind: int | None = None  # 0 is East.
    kyoku: int | None = None  # From 1.
    dealer: int | None = None
    honba: int | None = None
    pot: int | None = None  # Points on the table from earlier hands.
    scores: tuple[int, ...] | None = None  # For seats 0 to 3.

    def as_stated_by(self, start: HandStart) -> "Position":
        """What a hand's start says outranks what was expected."""
        # With another dealer than expected, a hand was missed and nothing carries over.
        known = self if self.dealer in (None, start.oya) else Position()
        return replace(
            known,
            dealer=start.oya,
            wind=known.wind if start.bakaze is None else WINDS.index(start.bakaze),
            kyoku=known.kyoku if start.kyoku is None else start.kyoku,
            honba=known.honba if start.honba is None else start.honba,
            pot=known.pot if start.kyotaku is None else 1000 * start.kyotaku,
            scores=known.scores if start.scores is None else start.scores,
        )
