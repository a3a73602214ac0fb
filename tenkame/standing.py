"""`--standing` and its options: where the game stood when a video's first hand was dealt."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

from hardware import InputError
from referee import WINDS, Event, HandStart, Position, RuleBook
from referee.tiles import parse_wind
from referee.typed import plain_text
from tenkame.inputs import MOST_HONBA, whole_number

Number: TypeAlias = int | str
Scores: TypeAlias = Sequence[Number] | str

_ROUND = re.compile(r"([a-zA-Z]+|[東南西北]場?)[ -]?([1-4一二三四])局?(?: ?-(\d+)| ?(\w+)本場)?")
# A comma separates two scores, unless it marks the thousands of one, as in 25,000.
_SCORE = re.compile(r"[-+▲△]?\d{1,3},\d{3}点?(?![^\s,/;])|[^\s,/;]+")
_MOST_STICKS = 99
_MOST_POINTS = 1_000_000


@dataclass(frozen=True)
class Standing:
    wind: int  # 0 is East.
    kyoku: int  # From 1.
    honba: int = 0
    sticks: int = 0
    scores: tuple[int, ...] | None = None  # As typed. None: the rule book's start.

    @classmethod
    def parse(
        cls,
        standing: str | None,
        honba: Number | None = None,
        sticks: Number | None = None,
        scores: Scores | None = None,
    ) -> Self | None:
        """From the options as typed; None if none is given. Raises InputError."""
        if standing is None:
            if (honba, sticks, scores) != (None, None, None):
                cause = "counters, sticks and scores need the round too, like --standing E1"
                raise InputError("standing", cause)
            return None
        wind, kyoku, with_round = _round(standing)
        counters = {
            whole_number("honba", typed, 0, MOST_HONBA)
            for typed in (honba, with_round)
            if typed is not None
        }
        if len(counters) > 1:
            raise InputError("honba", f"it differs from the counters in {standing!r}")
        return cls(
            wind,
            kyoku,
            max(counters, default=0),
            whole_number("sticks", sticks or 0, 0, _MOST_STICKS),
            None if scores is None else _scores(scores),
        )

    def position(self, log: Iterable[Event], book: RuleBook) -> Position:
        """The position at the log's first hand, with that hand's seats and dealer.

        Raises InputError if the standing does not fit its number of players.
        """
        starts = (event for event in log if isinstance(event, HandStart))
        first = min(starts, key=lambda start: start.when.t, default=None)
        seats = first.seats if first else tuple(range(max(book.game.players)))
        if self.kyoku > len(seats):
            cause = f"{len(seats)} players have no hand {self.kyoku} in a round"
            raise InputError("standing", cause, "upload-no-such-hand", len(seats), self.kyoku)
        return Position(
            wind=self.wind,
            kyoku=self.kyoku,
            dealer=first.oya if first else None,
            honba=self.honba,
            pot=1000 * self.sticks,
            scores=self._seated(seats, book.for_players(len(seats)).game.start_points),
        )

    def _seated(self, seats: tuple[int, ...], start_points: int) -> tuple[int, ...]:
        """The scores for seats 0 to 3.

        Users may give one for each player, or one for each side of the table with 0 for an empty
        side.
        """
        scores = self.scores or (start_points,) * len(seats)
        by_seat = dict(
            zip(sorted(seats) if len(scores) == len(seats) else range(4), scores, strict=False)
        )
        if len(scores) < len(seats) or any(by_seat[seat] for seat in by_seat.keys() - seats):
            sides = ", ".join(map(str, sorted(seats)))
            raise InputError("scores", f"{len(seats)} play, so give one each for seats {sides}")
        return tuple(by_seat.get(seat, 0) for seat in range(4))


def _round(typed: str) -> tuple[int, int, str | None]:
    """The wind, the hand's number, and the counters of E1-2 or 東1局2本場."""
    problem = InputError("standing", f"{typed[:20]!r} is not a round; give one like E1 or S3")
    if not (match := _ROUND.fullmatch(plain_text(typed).strip())):
        raise problem
    try:
        wind = WINDS.index(parse_wind(match[1]))
    except ValueError as error:
        raise problem from error
    return wind, whole_number("standing", match[2], 1, 4), match[3] or match[4]


def _scores(typed: Scores) -> tuple[int, ...]:
    if isinstance(typed, str):
        typed = _SCORE.findall(plain_text(typed))
    if len(typed) not in (3, 4):
        raise InputError("scores", "give one for each player, like '25000 31000 19000 25000'")
    scores = tuple(whole_number("scores", each, -_MOST_POINTS, _MOST_POINTS) for each in typed)
    if odd := [score for score in scores if score % 100]:
        raise InputError("scores", f"{odd[0]} is not in whole hundreds; give points, like 25000")
    return scores
