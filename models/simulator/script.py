"""What the players do, in order, with no times or places: written by hand or dealt from a seed."""

from collections.abc import Collection
from typing import Annotated, Literal, Self

import numpy as np
from numpy.random import Generator
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator, model_validator

from referee import FLOWER, KINDS, RED_FIVES, is_run, kind_of, parse_tile

# Actions that are not part of a turn.
ASIDES = ("tidy", "regroup", "push", "withdraw", "expose", "collapse")
_CALLS = ("chi", "pon", "daiminkan")
_CONSUMED = {"chi": 2, "pon": 2, "daiminkan": 3, "ankan": 4}


def _known(typed: str) -> str:
    if (tile := parse_tile(typed)) not in (*KINDS, *RED_FIVES, FLOWER):
        raise ValueError(f"{typed!r} is not a tile")
    return tile


_Tile = Annotated[str, AfterValidator(_known)]
_Seat = Annotated[int, Field(ge=0, le=3)]
_BySeat = Annotated[list[int], Field(min_length=4, max_length=4)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Move(_Strict):
    """MJAI's event types, and what else players do at a table."""

    type: Literal[
        "tsumo", "dahai", "chi", "pon", "daiminkan", "ankan", "kakan", "nukidora",
        "hora", "show", "tidy", "press", "regroup", "push", "withdraw", "expose", "collapse",
    ]  # fmt: skip
    actor: _Seat
    pai: _Tile | None = None
    consumed: list[_Tile] = []
    riichi: bool = False
    # The row that a discard goes in. None follows the six-per-row rule.
    row: Annotated[int, Field(ge=0, le=3)] | None = None
    # Seconds by which a draw comes before the previous player's discard.
    early: Annotated[float, Field(ge=0, le=3)] = 0
    hover: bool = False
    # The tiles laid open. If there are too few, random ones are added.
    tiles: Annotated[list[_Tile], Field(max_length=14)] = []
    ura: Annotated[list[_Tile], Field(max_length=5)] = []
    target: _Seat | None = None  # Who pays for a win, if not the last discarder.
    foul: str | None = None  # The rule that this move breaks, for the truth.

    @field_validator("type", mode="before")
    @classmethod
    def _as_typed(cls, word: object) -> object:
        return word.strip().lower() if isinstance(word, str) else word

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.type in ("dahai", "kakan", "nukidora", "expose") and self.pai is None:
            raise ValueError(f"{self.type} needs pai")
        if len(self.consumed) != _CONSUMED.get(self.type, len(self.consumed)):
            raise ValueError(f"{self.type} needs {_CONSUMED[self.type]} consumed tiles")
        return self


class Outcome(_Strict):
    """A hand's standing and result, which the truth repeats. Lists are for seats 0 to 3."""

    bakaze: Literal["E", "S", "W", "N"] | None = None
    kyoku: int | None = None
    honba: int | None = None
    kyotaku: int | None = None
    scores: _BySeat | None = None
    result: Literal["hora", "ryukyoku"] | None = None
    deltas: _BySeat | None = None


class HandScript(_Strict):
    dealer: _Seat
    moves: Annotated[list[Move], Field(min_length=1, max_length=400)]
    indicators: Annotated[list[_Tile], Field(min_length=1, max_length=5)] | None = None
    played_out: bool = False  # Its last press is legal, even if no hand was laid open.
    # Each player's concealed tiles at the end of the hand.
    concealed: dict[_Seat, Annotated[list[_Tile], Field(max_length=14)]] = {}
    outcome: Outcome | None = None


class Script(_Strict):
    version: Literal[1] = 1
    seats: Annotated[list[_Seat], Field(min_length=3, max_length=4)] = [0, 1, 2, 3]
    tiles: Literal[108] | None = None  # Three players without flowers; otherwise 112 or 136.
    hands: Annotated[list[HandScript], Field(min_length=1, max_length=50)]

    @model_validator(mode="after")
    def _playable(self) -> Self:
        live = (self.tiles or (136 if len(self.seats) == 4 else 112)) - 13 * len(self.seats) - 15
        for hand in self.hands:
            pons: set[tuple[int, str]] = set()
            in_riichi: set[int] = set()
            previous = discard = ""
            if not hand.concealed.keys() <= set(self.seats):
                raise ValueError("concealed tiles are given for a seat where nobody sits")
            for number, move in enumerate(hand.moves, 1):
                if move.actor not in self.seats or hand.dealer not in self.seats:
                    raise ValueError(f"move {number}: nobody sits there")
                if move.type in _CALLS and previous != "dahai":
                    raise ValueError(f"move {number}: {move.type} must follow a discard")
                if move.foul and move.type in (*ASIDES, "press"):
                    raise ValueError(f"move {number}: {move.type} cannot be named a foul")
                if move.type == "withdraw" and move.actor not in in_riichi:
                    raise ValueError(f"move {number}: withdraw needs an earlier riichi")
                if move.riichi:
                    in_riichi.add(move.actor)
                if move.type == "pon":
                    pons.add((move.actor, discard))
                if move.type == "kakan" and (move.actor, kind_of(move.pai or "")) not in pons:
                    raise ValueError(f"move {number}: kakan needs an earlier pon")
                previous, discard = move.type, kind_of(move.pai or "")
            if sum(move.type == "tsumo" for move in hand.moves) > live:
                raise ValueError("more draws than the wall holds")
        return self


def seeded_script(
    seed: int, *, players: int = 4, hands: int = 1, turns: int = 36, fouls: Collection[str] = ()
) -> Script:
    """Random but orderly play, with each of `fouls` once in every hand that is long enough.

    Concealed tiles are not modelled, so a winning hand is only tiles laid face up.
    """
    rng = np.random.default_rng([seed, 1])
    seats = sorted(rng.permutation(4)[:players].tolist())
    first = int(rng.integers(players))
    return Script(
        seats=seats,
        hands=[
            _Dealer(rng, seats, fouls).hand(seats[(first + number) % players], turns)
            for number in range(hands)
        ],
    )


def tile_set(players: int) -> list[str]:
    """Four of each kind with one red five a suit, and no 2m to 8m for three players."""
    kinds = [k for k in KINDS if players == 4 or k[1:] != "m" or k[0] in "19"]
    return [k + "r" * (copy == 0 and k[0] == "5") for k in kinds for copy in range(4)]


def _completes(tile: str, pair: list[str]) -> bool:
    return is_run([tile, *pair]) or {kind_of(tile)} == set(map(kind_of, pair))


class _Dealer:
    def __init__(self, rng: Generator, seats: list[int], fouls: Collection[str]) -> None:
        self._rng, self._seats, self._fouls = rng, seats, set(fouls)
        self._pool: list[str] = rng.permutation(tile_set(len(seats))).tolist()
        self._moves: list[Move] = []
        self._rows = {seat: [0] for seat in seats}
        self._pons: dict[int, list[str]] = {seat: [] for seat in seats}
        self._melds = dict.fromkeys(seats, 0)
        self._in_riichi: set[int] = set()
        self._barred: set[int] = set()  # Seats that may not call or ron, after a premature draw.

    def hand(self, dealer: int, turns: int) -> HandScript:
        rng, seat, draws = self._rng, dealer, False
        early_turn = rng.integers(2, max(3, turns - 4))
        for turn in range(turns):
            if draws:
                early = "premature-draw" in self._fouls and turn >= early_turn
                self._fouls -= {"premature-draw"} if early else set()
                self._barred |= {seat} if early else set()
                hover = not early and rng.random() < 0.12
                self._add("tsumo", seat, early=round(rng.uniform(0.7, 1.4), 2) * early, hover=hover)
                self._maybe_declare(seat)
            tile = self._discard(seat, may_riichi=draws and turn > turns / 2)
            caller = self._maybe_call(seat, tile) if turn < turns - 1 else None
            if caller is None and rng.random() < 0.05 and turn < turns - 1:
                self._add("tidy", seat)
            draws = caller is None
            seat = self._after(seat) if caller is None else caller
        if "button-press" not in self._fouls:
            if rng.random() < 0.4 or seat in self._barred:
                self._add("tsumo", seat)
            self._add("hora", seat)
        self._add("press", self._after(seat))
        return HandScript(dealer=dealer, moves=self._moves)

    def _after(self, seat: int) -> int:
        return self._seats[(self._seats.index(seat) + 1) % len(self._seats)]

    @property
    def _kans_left(self) -> int:
        """How many more kans may be made. A fourth would end the hand."""
        return 3 - sum(move.type.endswith("kan") for move in self._moves)

    def _add(self, kind: str, seat: int, **details: object) -> None:
        self._moves.append(Move.model_validate({"type": kind, "actor": seat, **details}))

    def _take(self, kinds: list[str]) -> list[str]:
        """One tile of each kind out of the pool, or none if any has run out."""
        pool, taken = list(self._pool), []
        for kind in kinds:
            tile = next((tile for tile in pool if kind_of(tile) == kind), None)
            if tile is None:
                return []
            pool.remove(tile)
            taken.append(tile)
        self._pool = pool
        return taken

    def _discard(self, seat: int, may_riichi: bool) -> str:
        rows, last = self._rows[seat], self._moves[-1:]
        called = last[0].consumed if last and last[0].type in ("chi", "pon") else []
        # Avoid kuikae, which would be a foul.
        tile = next(t for t in reversed(self._pool) if not (called and _completes(t, called)))
        del self._pool[len(self._pool) - 1 - self._pool[::-1].index(tile)]
        # Whoever first has the chance commits a row foul.
        foul = {5: "short-row", 6: "long-row"}.get(rows[0]) if len(rows) == 1 else None
        if foul and foul in self._fouls:
            self._fouls.remove(foul)
            rows += [0] * (foul == "short-row")
        elif rows[-1] >= 6 and len(rows) < 3:
            rows.append(0)
        rows[-1] += 1
        closed = self._melds[seat] == 0 and seat not in self._in_riichi
        riichi = may_riichi and closed and len(self._in_riichi) < 2 and self._rng.random() < 0.12
        self._in_riichi |= {seat} if riichi else set()
        self._add("dahai", seat, pai=tile, row=len(rows) - 1, riichi=riichi)
        return tile

    def _maybe_declare(self, seat: int) -> None:
        chance = self._rng.random()
        if self._kans_left == 0 and chance >= 0.1:
            return
        free = seat not in self._in_riichi and self._melds[seat] < 3
        if len(self._seats) == 3 and chance < 0.1 and self._take(["N"]):
            self._add("nukidora", seat, pai="N")
        elif chance > 0.7 and self._pons[seat] and (added := self._take(self._pons[seat][-1:])):
            self._add("kakan", seat, pai=added[0])
        elif (
            free
            and 0.1 < chance < 0.15
            and self._pool[0] != "N"
            and (four := self._take([kind_of(self._pool[0])] * 4))
        ):
            self._melds[seat] += 1
            self._add("ankan", seat, consumed=four)
        else:
            return
        self._add("tsumo", seat)

    def _maybe_call(self, target: int, tile: str) -> int | None:
        rng, kind = self._rng, kind_of(tile)
        call = rng.choice([*_CALLS, ""], p=[0.06, 0.07, 0.03, 0.84])
        caller = self._after(target) if call == "chi" else int(rng.choice(self._seats))
        if (
            not call
            or caller == target
            or caller in self._in_riichi | self._barred
            or self._melds[caller] >= 3
        ):
            return None
        if call == "daiminkan" and self._kans_left == 0:
            return None
        wanted = [kind] * _CONSUMED[call]
        if call == "chi":
            if len(self._seats) == 3 or not kind[0].isdigit():
                return None
            low = int(np.clip(int(kind[0]) - rng.integers(3), 1, 7))
            wanted = [f"{n}{kind[1]}" for n in range(low, low + 3) if n != int(kind[0])]
        if not (consumed := self._take(wanted)):
            return None
        self._rows[target][-1] -= 1
        self._melds[caller] += 1
        self._pons[caller] += [kind] * int(call == "pon")
        self._add(call, caller, consumed=consumed)
        if call == "daiminkan":
            self._add("tsumo", caller)
        return caller
