"""Acts a script out on the stage with people's timing, and writes down the truth."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.random import Generator

from models._arrays import Array
from models.simulator._camera import seat_angle, seen_from, turn
from models.simulator._furniture import Stick
from models.simulator._places import Places
from models.simulator._script import HandScript, Move
from models.simulator._stage import Stage
from models.simulator._tiles import Tile
from referee import KINDS, Signal, SignalKind, When, kind_of

_TOUCH = 20.0  # Height of fingertips on a tile that lies on the mat.


@dataclass
class Truth:
    events: list[dict[str, Any]] = field(default_factory=list)
    incidents: list[dict[str, Any]] = field(default_factory=list)
    signals: list[Signal] = field(default_factory=list)

    def event(self, t: float, kind: str, actor: int, **details: object) -> None:
        self.events.append({"t": round(t, 2), "type": kind, "actor": actor, **details})

    def incident(self, t: float, rule: str, seat: int) -> None:
        self.incidents.append({"rule": rule, "seat": seat, "t": round(t, 2)})

    def signal(self, t: float, kind: SignalKind) -> None:
        self.signals.append(Signal(when=When.at(round(t, 2)), kind=kind))


@dataclass
class _Player:
    standing: list[int]
    river: list[list[tuple[int, bool]]] = field(default_factory=lambda: [[]])  # Tile, sideways.
    melds: list[list[int]] = field(default_factory=list)
    set_aside: int = 0
    owes_sideways: bool = False
    faulty_rows: set[int] = field(default_factory=set)


class HandPlay:
    """One hand, from the walls coming up at `start`."""

    def __init__(
        self,
        rng: Generator,
        stage: Stage,
        places: Places,
        truth: Truth,
        script: HandScript,
        start: float,
    ) -> None:
        self._rng, self._stage, self._places, self._truth = rng, stage, places, truth
        self._script = script
        self._pace = rng.uniform(0.3, 0.9)
        stacks = places.wall(17 if len(stage.hands) == 4 else 14)
        tiles = [tile for stack in stacks for tile in stack][13 * len(stage.hands) + 1 :]
        tiles[-6] = replace(tiles[-6], name=str(rng.choice(KINDS)), pose="up")
        wall = [stage.put(start, tile) for tile in tiles]
        self._live, self._dead = wall[:-14], [wall[i] for i in (-2, -1, -4, -3)]
        self._indicators = [wall[i] for i in (-8, -10, -12, -14)]
        self._players = {
            seat: _Player(
                [
                    stage.put(start, places.in_hand(seat, i))
                    for i in range(13 + (seat == script.dealer))
                ]
            )
            for seat in stage.hands
        }
        self._now = start + 1.2  # When the last thing that others wait for happened.
        self._last_discard: tuple[int, int] | None = None  # Seat and row.
        self._previous = ""
        self._over = False

    def perform(self) -> float:
        """Return when the last move was made."""
        moves = self._script.moves
        for index, move in enumerate(moves):
            match move.type:
                case "tsumo":
                    self._draw(move)
                case "dahai":
                    draws = [m for m in moves[index + 1 : index + 3] if m.type == "tsumo"]
                    self._discard(move, draws[0].early if draws else 0)
                case "chi" | "pon" | "daiminkan":
                    self._call(move)
                case "ankan" | "kakan" | "nukidora":
                    self._declare(move)
                case "hora":
                    self._win(move)
                case "tidy":
                    self._tidy(move.actor)
                    continue
                case "press":
                    self._press(move.actor)
            self._previous = move.type
        return self._now

    def _carry(self, seat: int, tile: Tile, to: Array) -> float:
        hand = self._stage.hands[seat]
        start = hand.free_at
        hand.loads.append((start, hand.go(to, _TOUCH), tile))
        return hand.free_at

    def _pick_from_hand(self, seat: int, count: int, at: float) -> None:
        """Take tiles off the end of the standing hand."""
        standing, hand = self._players[seat].standing, self._stage.hands[seat]
        hand.go(self._places.in_hand(seat, max(len(standing) - 1, 0)).place, 30, at)
        t = hand.stay(0.12)
        for _ in range(min(count, len(standing))):
            self._stage.lift(t, standing.pop())

    def _draw(self, move: Move) -> None:
        rng, seat, hand = self._rng, move.actor, self._stage.hands[move.actor]
        replacement = self._previous in ("ankan", "kakan", "nukidora", "daiminkan") and self._dead
        number = (self._dead if replacement else self._live).pop(0)
        tile = self._stage.tile(number)
        if move.hover:
            hand.go(tile.place + seen_from(seat, 0, 22), 65, self._now - rng.uniform(0.5, 1.0))
        due = self._now - move.early if move.early else self._now + rng.uniform(0.22, 0.9)
        hand.go(tile.place, tile.lift + _TOUCH, due - 0.12)
        t = hand.stay(0.12)
        self._truth.event(t, "tsumo", seat)
        if t < self._now:
            self._truth.incident(t, "premature-draw", seat)
        standing = self._players[seat].standing
        home = self._places.in_hand(seat, len(standing))
        standing.append(
            self._stage.put(self._carry(seat, self._stage.lift(t, number), home.place), home)
        )
        if self._previous in ("ankan", "kakan", "daiminkan") and self._indicators:
            self._turn_indicator(seat)
        self._now = max(self._now, hand.free_at)

    def _turn_indicator(self, seat: int) -> None:
        number, hand = self._indicators.pop(0), self._stage.hands[seat]
        tile = self._stage.tile(number)
        hand.go(tile.place, tile.lift + _TOUCH)
        self._stage.put(
            hand.stay(0.3), replace(tile, name=str(self._rng.choice(KINDS)), pose="up"), number
        )

    def _discard(self, move: Move, next_is_early: float) -> None:
        rng, seat, hand = self._rng, move.actor, self._stage.hands[move.actor]
        player, name = self._players[seat], move.pai or "P"
        rows = player.river
        row = len(rows) - (len(rows[-1]) < 6 or len(rows) >= 3) if move.row is None else move.row
        rows += [[] for _ in range(row + 1 - len(rows))]
        sideways = move.riichi or player.owes_sideways
        player.owes_sideways = False
        tile = self._places.in_river(seat, name, row, [flag for _, flag in rows[row]], sideways)
        self._pick_from_hand(seat, 1, self._now + rng.exponential(self._pace) + next_is_early + 0.2)
        self._now = t = self._carry(seat, tile, tile.place)
        too_long = row < 2 and len(rows[row]) == 6
        too_soon = row > 0 and not rows[row] and len(rows[row - 1]) < 6
        if (too_long or too_soon) and row - too_soon not in player.faulty_rows:
            player.faulty_rows.add(row - too_soon)
            self._truth.incident(t, "six-per-row", seat)
        if move.riichi:
            self._truth.event(t, "reach", seat)
        self._truth.event(t, "dahai", seat, pai=name, row=row, column=len(rows[row]))
        rows[row].append((self._stage.put(t, tile), sideways))
        self._last_discard = seat, row
        hand.stay(rng.uniform(0.15, 0.45))
        hand.go_home()
        if move.riichi:
            place = seen_from(seat, 0, self._places.table.console_half - 9)
            self._stage.put(hand.go(place, 12), Stick(place, seat_angle(seat)))
            hand.stay(0.2)
            hand.go_home()

    def _call(self, move: Move) -> None:
        assert self._last_discard is not None
        (target, row), seat, stage = self._last_discard, move.actor, self._stage
        hand, player = stage.hands[seat], self._players[seat]
        self._pick_from_hand(seat, len(move.consumed), self._now + self._rng.uniform(0.8, 1.3))
        first = len(player.standing) + 1
        shown = [
            stage.put(hand.free_at, self._places.in_hand(seat, first + index, name, "up"))
            for index, name in enumerate(move.consumed)
        ]
        number, self._players[target].owes_sideways = self._players[target].river[row].pop()
        hand.go(stage.tile(number).place, _TOUCH)
        called = stage.lift(hand.stay(0.15), number)
        self._truth.event(
            hand.free_at, move.type, seat, target=target, pai=called.name, consumed=move.consumed
        )
        self._carry(seat, called, stage.tile(shown[0]).place)
        for number in shown:
            stage.lift(hand.free_at, number)
        names = list(move.consumed)
        sideways = {3: 0, 2: 1, 1: len(names)}[(target - seat) % 4] if target != seat else 0
        names.insert(sideways, called.name)
        self._lay_meld(seat, names, sideways)

    def _lay_meld(self, seat: int, names: list[str], sideways: int | None) -> None:
        melds = self._players[seat].melds
        tiles = self._places.in_meld(seat, len(melds), names, sideways)
        self._now = self._carry(seat, tiles[1], tiles[1].place)
        melds.append([self._stage.put(self._now, tile) for tile in tiles])
        self._stage.hands[seat].stay(0.25)

    def _declare(self, move: Move) -> None:
        seat, stage, name = move.actor, self._stage, move.pai or "P"
        player = self._players[seat]
        self._pick_from_hand(seat, 4 if move.type == "ankan" else 1, self._now + 0.6)
        if move.type == "ankan":
            plain, *red_first = sorted(move.consumed, key=len)
            self._lay_meld(seat, [plain, *red_first[::-1]], None)
            self._truth.event(self._now, "ankan", seat, consumed=move.consumed)
            return
        if move.type == "kakan":
            melds = [[stage.tile(number) for number in meld] for meld in player.melds]
            pon = next(m for m in melds if {kind_of(tile.name) for tile in m} == {kind_of(name)})
            # Beside the pon, since a later meld may lie above it.
            beside = pon[0].place - seen_from(seat, self._places.tiles.length + 1, 0)
            tile = Tile(name, beside, seat_angle(seat) + np.pi / 2)
            details = {"consumed": [tile.name for tile in pon]}
        else:
            tile, details = self._places.set_aside(seat, name, player.set_aside), {}
            player.set_aside += 1
        self._now = self._carry(seat, tile, tile.place)
        stage.put(self._now, tile)
        stage.hands[seat].stay(0.2)
        self._truth.event(self._now, move.type, seat, pai=name, **details)

    def _win(self, move: Move) -> None:
        seat, stage, hand = move.actor, self._stage, self._stage.hands[move.actor]
        standing = self._players[seat].standing
        hand.go(self._places.in_hand(seat, len(standing) // 2).place, 30, self._now + 1.2)
        self._now = hand.stay(0.4)
        for index, number in enumerate(standing):
            stage.put(
                self._now,
                self._places.in_hand(seat, index, str(self._rng.choice(KINDS)), "up"),
                number,
            )
        hand.go_home()
        by_ron = self._previous == "dahai" and self._last_discard
        self._truth.event(self._now, "hora", seat, target=by_ron[0] if by_ron else seat)
        self._over = True

    def _tidy(self, seat: int) -> None:
        """Square the river up, which moves all of it a little."""
        stage, hand = self._stage, self._stage.hands[seat]
        numbers = [number for row in self._players[seat].river for number, _ in row]
        if numbers:
            hand.go(stage.tile(numbers[-1]).place, _TOUCH)
            t, nudge = hand.stay(0.4), turn(seat_angle(seat)) @ (-self._rng.uniform(0, 3), 0)
            for number in numbers:
                stage.put(
                    t, replace(stage.tile(number), place=stage.tile(number).place + nudge), number
                )
            hand.go_home()

    def _press(self, seat: int) -> None:
        hand = self._stage.hands[seat]
        t = hand.go(seen_from(seat, 30, 35), 10, self._now + (3.0 if self._over else 1.6)) + 0.1
        hand.stay(0.3)
        hand.go_home()
        self._truth.signal(t, "centre-button")
        self._truth.signal(t + 0.4, "centre-open")
        if self._last_discard and not self._over and self._live:
            self._truth.incident(t, "button-press", seat)
        self._stage.open_spells.append((t + 0.4, np.inf))
        self._now, self._over = t + 0.4, True


def sweep(rng: Generator, stage: Stage, start: float) -> float:
    """Push everything into the centre, a handful at a time; return when the table is clear."""
    while stage.lying:
        seat, hand = min(stage.hands.items(), key=lambda item: item[1].free_at)
        first = min(
            stage.lying.values(), key=lambda x: np.hypot(*(x.place - seen_from(seat, 0, 150)))
        )
        handful = [n for n, x in stage.lying.items() if np.hypot(*(x.place - first.place)) < 120]
        hand.go(first.place * 1.2, _TOUCH, start)
        for share in (0.65, 0.4):
            t = hand.go(first.place * share, _TOUCH)
            for number in handful:
                thing = stage.lying[number]
                place = thing.place * (share + 0.1) + rng.normal(0, 8, 2)
                stage.put(
                    t - 0.1,
                    replace(thing, place=place, angle=thing.angle + rng.normal(0, 0.5)),
                    number,
                )
        for number in handful:
            stage.remove(hand.free_at + 0.1, number)
    return max(hand.go_home() for hand in stage.hands.values())
