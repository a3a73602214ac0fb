"""Where a game stands between hands. None stands for not known."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Position:
    wind: int | None = None  # 0 is East.
    kyoku: int | None = None  # From 1.
    dealer: int | None = None
    honba: int | None = None
    pot: int | None = None  # Points on the table from earlier hands.
    scores: tuple[int, ...] | None = None  # For seats 0 to 3.
    provisional: bool = False  # An earlier hand has an open question, so the scores may change.

    def passed(self, deals: int, seats: tuple[int, ...]) -> "Position":
        """The position after the deal has passed this many times."""
        after = self
        if self.dealer is not None and self.dealer in seats:
            after = replace(after, dealer=seats[(seats.index(self.dealer) + deals) % len(seats)])
        if self.kyoku is None:
            return replace(after, wind=None) if deals else after
        winds, kyoku = divmod(self.kyoku - 1 + deals, len(seats))
        wind = None if self.wind is None else (self.wind + winds) % 4
        return replace(after, wind=wind, kyoku=kyoku + 1)
