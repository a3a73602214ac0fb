"""Acts out one hand with human timing, and records its ground truth."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from models.simulator import ending, idling, kept_habits, quirks
from models.simulator.camera import seat_angle, seen_from
from models.simulator.furniture import Stick
from models.simulator.mishaps import regroup, scatter, tip_over
from models.simulator.scene import Scene
from models.simulator.script import ASIDES, Move
from models.simulator.stage import TOUCH
from models.simulator.tiles import Tile
from referee import kind_of

_KANS = ("ankan", "kakan", "daiminkan")
_A_WALL = 10  # With fewer tiles than this left, a wall is too short to push or knock over.


class HandPlay:
    """One hand, from the walls coming up at `start`."""

    def __init__(self, scene: Scene, start: float) -> None:
        self._scene, self._rng, self._stage = scene, scene.rng, scene.stage
        self._places, self._truth, self._script = scene.places, scene.truth, scene.script
        self._wall, self._players = scene.wall, scene.players
        self._pace = scene.rng.uniform(0.3, 0.9) * (0.15 if "fast" in scene.conditions else 1)
        self._last_discard: tuple[int, int] | None = None  # Seat and row.
        self._previous = ""
        self._over = False
        # Picks up a called tile, when the caller leaves that until after their discard.
        self._put_off: Callable[[], None] | None = None
        self._drawn: Tile | None = None  # A tile that goes from the wall straight to the river.
        self._by_hand = "dealt-by-hand" in scene.conditions
        self._dealer_draws = "dealer-draws" in scene.conditions and not self._by_hand
        self._deal(start)

    def perform(self) -> float:
        """Act out every move, and return the time of the last."""
        moves = self._script.moves
        self._note_unpushed()
        idling.begin(self._scene)
        if self._dealer_draws:
            self._draw(Move(type="tsumo", actor=self._script.dealer), [])
        for index, move in enumerate(moves):
            if move.type in ASIDES:
                self._aside(move)
                continue
            match move.type:
                case "tsumo":
                    self._draw(move, moves[index + 1 : index + 3])
                case "dahai":
                    draws = [m for m in moves[index + 1 : index + 3] if m.type == "tsumo"]
                    self._discard(move, draws[0].early if draws else 0)
                case "chi" | "pon" | "daiminkan":
                    self._call(move, [m.type for m in moves[index + 1 : index + 3]])
                case "ankan" | "kakan" | "nukidora":
                    self._declare(move)
                case "hora" | "show":
                    self._lay_open(move)
                case "press":
                    self._press(move.actor)
            if move.foul:
                self._truth.incident(self._truth.events[-1]["t"], move.foul, move.actor)
            self._previous = move.type if move.type != "hora" else self._previous
        return self._scene.now

    def _note_unpushed(self) -> None:
        """Record a foul for each wall that is not pushed forward.

        If nobody pushes a wall in this script, the table does not have that custom, and there is
        none.
        """
        pushers = {move.actor for move in self._script.moves if move.type == "push"}
        for seat in self._players.keys() - pushers if pushers else ():
            if len(self._wall.in_front_of(seat)) >= _A_WALL:
                self._truth.incident(self._scene.now, "wall-manners", seat)

    def _aside(self, move: Move) -> None:
        rng, stage, seat, now = self._rng, self._stage, move.actor, self._scene.now
        hand, player = stage.hands[seat], self._players[seat]
        match move.type:
            case "tidy":
                self._tidy(seat)
            case "regroup":
                regroup(rng, stage, seat, player.standing, now)
            case "push":
                self._wall.push(seat, now)
                self._scene.now = max(now, hand.free_at - 0.4)
            case "withdraw":
                hand.go(stage.tile(player.river.numbers[-1]).place, TOUCH, now + rng.uniform(2, 4))
                self._scene.now = hand.stay(0.4)
                player.river.straighten(self._scene.now)
                self._truth.incident(self._scene.now, "riichi-withdrawn", seat)
                hand.go_home()
            case "expose":
                number = player.standing[rng.integers(len(player.standing))]
                t = tip_over(rng, stage, seat, number, move.pai or "P", now + 0.5)
                self._truth.incident(t, "exposed-tile", seat)
                self._scene.now = hand.free_at
            case "collapse":
                wall = self._wall.in_front_of(seat)
                numbers = wall if len(wall) >= _A_WALL and rng.random() < 0.6 else player.standing
                t = scatter(rng, stage, seat, numbers[: rng.integers(9, 15)], now + 1)
                self._truth.incident(t, "collapse", seat)
                self._scene.now = t + 5  # Everyone stops and looks.

    def _deal(self, start: float) -> None:
        stage, dealer = self._stage, self._script.dealer
        if not self._by_hand:
            extra = 0 if self._dealer_draws else 1
            self._wall.raise_up(start, 13 * len(stage.hands) + extra)
            for seat in stage.hands:
                self._stand(seat, 13 + (extra if seat == dealer else 0), start)
            self._scene.now += 2.5 if self._dealer_draws else 0
            return
        self._wall.raise_up(start, 0)
        seats = sorted(stage.hands, key=lambda seat: (seat - dealer) % 4)
        for seat, count in [*((seat, n) for n in (4, 4, 4, 1) for seat in seats), (dealer, 1)]:
            hand, block = stage.hands[seat], [self._wall.next_tile(False) for _ in range(count)]
            hand.go(stage.tile(block[0]).place, 2 * TOUCH, self._scene.now + 0.35)
            self._scene.now = hand.stay(0.15)
            for number in block:
                stage.remove(self._scene.now, number)
            self._stand(seat, count, hand.go(seen_from(seat, 0, self._places.hand_near[seat]), 30))
            hand.go_home()
        self._wall.turn_indicator(stage.hands[seats[-1]])
        self._scene.now = stage.hands[seats[-1]].go_home() + 1.5

    def _stand(self, seat: int, count: int, t: float) -> None:
        standing = self._players[seat].standing
        for _ in range(count):
            standing.append(self._stage.put(t, self._places.in_hand(seat, len(standing))))

    def _pick_from_hand(self, seat: int, count: int, at: float) -> None:
        """Take tiles off the end of the standing hand."""
        standing, hand = self._players[seat].standing, self._stage.hands[seat]
        at = max(at, self._stage.still_from(standing))
        hand.go(self._places.in_hand(seat, max(len(standing) - 1, 0)).place, 30, at)
        t = hand.stay(0.12)
        for _ in range(min(count, len(standing))):
            self._stage.lift(t, standing.pop())

    def _draw(self, move: Move, following: list[Move]) -> None:
        rng, seat, stage = self._rng, move.actor, self._stage
        other_hand = self._previous == "dahai" and self._scene.happens("two-handed", 0.4)
        hand = (stage.off_hands if other_hand else stage.hands)[seat]
        number = self._wall.next_tile(self._previous in (*_KANS, "nukidora"))
        tile = stage.tile(number)
        quick = self._previous == "dahai" and self._scene.happens("quick-draws", 0.75)
        if move.hover or (quick and rng.random() < 0.6):
            hand.go(
                tile.place + seen_from(seat, 0, 22), 65, self._scene.now - rng.uniform(0.5, 1.0)
            )
        wait = (
            (0.05, 0.2)
            if quick
            else (0.05, 0.4)
            if "fast" in self._scene.conditions
            else (0.22, 0.9)
        )
        due = self._scene.now - move.early if move.early else self._scene.now + rng.uniform(*wait)
        hand.go(tile.place, tile.lift + TOUCH, max(due - 0.12, stage.still_from([number])))
        t = hand.stay(0.12)
        self._truth.event(t, "tsumo", seat)
        if t < self._scene.now:
            self._truth.incident(t, "premature-draw", seat)
            self._truth.incidents[-1]["early"] = round(self._scene.now - t, 2)
        tile, standing = stage.lift(t, number), self._players[seat].standing
        if self._scene.happens("feeling-the-tile", 0.25):
            quirks.feel_the_tile(self._scene, hand, seat, tile)
        elif self._scene.happens("dragging-the-draw", 0.25):
            kept_habits.drag_the_draw(self._scene, hand, seat, tile)
        plain = self._previous == "dahai" and not (other_hand or move.early)
        plain &= [(m.type, m.early) for m in following] == [("dahai", 0), ("tsumo", 0)]
        if plain and self._scene.happens("straight-discards", 0.25):
            self._drawn = tile
        else:
            home = self._places.in_hand(seat, len(standing))
            standing.append(stage.put(self._scene.carry(hand, tile, home.place), home))
        if self._previous in _KANS:
            self._wall.turn_indicator(hand)
        self._scene.now = max(self._scene.now, hand.free_at)
        if other_hand:
            hand.go_home()
        if self._previous == "dahai" and self._last_discard and not move.early:
            idling.idle(self._scene, self._last_discard[0], t + 0.4)

    def _discard(self, move: Move, next_is_early: float) -> None:
        rng, seat, hand = self._rng, move.actor, self._stage.hands[move.actor]
        river, name = self._players[seat].river, move.pai or "P"
        tile, row, sideways = river.next_place(name, move.row, move.riichi)
        if self._scene.happens("upside-down", 0.4):
            tile = replace(tile, angle=tile.angle + np.pi)
        stick_first = move.riichi and not self._drawn and self._scene.happens("stick-first", 0.7)
        if stick_first:
            self._stake(seat)
        if self._drawn:
            hand.loads.append((hand.free_at, hand.stay(rng.uniform(0.1, 0.3)), self._drawn))
            self._drawn = None
        else:
            self._choose(seat, tile, next_is_early)
        landed = self._short_of(seat, tile) if self._scene.happens("slid-discards", 0.7) else tile
        self._scene.now = t = self._scene.carry(hand, landed, landed.place)
        if move.riichi:
            self._truth.event(t, "reach", seat)
        self._truth.event(t, "dahai", seat, pai=name, row=row, column=len(river.rows[row]))
        if river.lay(t, landed, row, sideways):
            self._truth.incident(t, "six-per-row", seat)
        self._last_discard = seat, row
        if landed is not tile:
            start = t + rng.uniform(0.03, 0.35)
            end = hand.drag(
                tile.place + seen_from(seat, 0, 18), start, start + rng.uniform(0.25, 0.7)
            )
            self._stage.slide(start, end, {river.rows[row][-1][0]: tile})
        if self._scene.happens("ringing", 0.08):
            self._stage.knocks.append(t)
        hand.stay(rng.uniform(0.15, 0.45))
        if self._scene.happens("knocking", 0.12):
            river.knock(rng, hand.free_at)
        if self._scene.happens("lingering", 0.15):
            hand.stay(rng.uniform(1, 2.5))
        if self._put_off:
            self._put_off()
            self._put_off, self._scene.now = None, t
        hand.go_home()
        if self._scene.happens("leaning", 0.1):
            self._stage.leans.append((t + 0.5, t + rng.uniform(2.5, 4.5), (seat + 2) % 4))
        if move.riichi and not stick_first:
            self._stake(seat)

    def _choose(self, seat: int, discard: Tile, next_is_early: float) -> None:
        """Think, and pick the discard out of the hand."""
        scene, drew = self._scene, self._previous == "tsumo"
        if drew and scene.happens("tile-on-top", 0.12):
            quirks.think_with_tile_on_top(scene, seat)
        elif drew and scene.happens("tile-on-mat", 0.12):
            quirks.rest_tile_on_mat(scene, seat)
        at = scene.now + self._rng.exponential(self._pace) + next_is_early + 0.2
        self._pick_from_hand(seat, 1, at)
        if scene.happens("second-thoughts", 0.06):
            quirks.think_again(scene, seat, discard)

    def _stake(self, seat: int) -> None:
        """Put down a riichi stick."""
        rng, hand = self._rng, self._stage.hands[seat]
        place = seen_from(seat, 0, self._places.table.console_half - 9)
        if self._scene.happens("stick-on-mat", 0.8):
            place = seen_from(seat, rng.uniform(-135, -115), rng.uniform(125, 160))
        stick = self._stage.put(hand.go(place, 12), Stick(place, seat_angle(seat)))
        self._scene.riichi_sticks.append(stick)
        hand.stay(0.2)
        hand.go_home()

    def _short_of(self, seat: int, tile: Tile) -> Tile:
        """Where a slid discard first touches the mat: on bare felt, short of its final place."""
        rng = self._rng
        for _ in range(10):
            place = tile.place + seen_from(seat, rng.uniform(5, 55), rng.uniform(5, 60))
            if self._stage.is_clear([place], self._places.tiles.length + 2):
                return replace(tile, place=place, angle=tile.angle + rng.normal(0, 0.15))
        return tile

    def _call(self, move: Move, following: list[str]) -> None:
        assert self._last_discard is not None
        (target, row), seat, stage = self._last_discard, move.actor, self._stage
        hand, player = stage.hands[seat], self._players[seat]
        # Nobody reaches for a tile that its owner's hand is still on.
        free = max(self._scene.now, stage.hands[target].free_at - 1.2)
        self._pick_from_hand(seat, len(move.consumed), free + self._rng.uniform(0.8, 1.3))
        first = len(player.standing) + 1
        shown = [
            stage.put(hand.free_at, self._places.in_hand(seat, first + index, name, "up"))
            for index, name in enumerate(move.consumed)
        ]
        number = self._players[target].river.give_up(row)
        name = stage.tile(number).name
        self._truth.event(
            hand.free_at, move.type, seat, target=target, pai=name, consumed=move.consumed
        )
        told = self._truth.events[-1]

        def collect(in_turn: bool = False) -> None:
            hand.go(stage.tile(number).place, TOUCH)
            called = stage.lift(hand.stay(0.15), number)
            told["t"] = round(hand.free_at, 2) if in_turn else told["t"]
            self._scene.carry(hand, called, stage.tile(shown[0]).place)
            for each in shown:
                stage.lift(hand.free_at, each)
            names = list(move.consumed)
            sideways = {3: 0, 2: 1, 1: len(names)}[(target - seat) % 4] if target != seat else 0
            names.insert(sideways, name)
            self._lay_meld(seat, names, sideways)

        if following == ["dahai", "tsumo"] and self._scene.happens("late-pickup", 0.7):
            self._put_off, self._scene.now = collect, hand.free_at
        else:
            collect(in_turn=True)

    def _lay_meld(self, seat: int, names: list[str], sideways: int | None) -> None:
        melds = self._players[seat].melds
        tiles = self._places.in_meld(seat, len(melds), names, sideways)
        self._scene.now = self._scene.carry(self._stage.hands[seat], tiles[1], tiles[1].place)
        melds.append([self._stage.put(self._scene.now, tile) for tile in tiles])
        self._stage.hands[seat].stay(0.25)

    def _declare(self, move: Move) -> None:
        seat, stage, name = move.actor, self._stage, move.pai or "P"
        player = self._players[seat]
        self._pick_from_hand(seat, 4 if move.type == "ankan" else 1, self._scene.now + 0.6)
        if move.type == "ankan":
            plain, *red_first = sorted(move.consumed, key=len)
            self._lay_meld(seat, [plain, *red_first[::-1]], None)
            self._truth.event(self._scene.now, "ankan", seat, consumed=move.consumed)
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
        self._scene.now = self._scene.carry(stage.hands[seat], tile, tile.place)
        stage.put(self._scene.now, tile)
        stage.hands[seat].stay(0.2)
        self._truth.event(self._scene.now, move.type, seat, pai=name, **details)

    def _lay_open(self, move: Move) -> None:
        seat, self_draw = move.actor, move.type == "hora" and self._previous == "tsumo"
        t = ending.lay_open(self._scene, move, self_draw)
        wins = sum(each.type == "hora" for each in self._script.moves)
        by_discard = move.type == "hora" and self._previous == "dahai" and wins == 1
        if by_discard and self._last_discard and self._scene.happens("fetching-ron", 0.7):
            river = self._players[self._last_discard[0]].river
            quirks.fetch_winning_tile(self._scene, seat, river.give_up(self._last_discard[1]))
        if move.type == "show":
            self._truth.event(t, "show", seat, tiles=move.tiles)
        else:
            by_ron = not self_draw and self._last_discard
            target = move.target if move.target is not None else by_ron[0] if by_ron else seat
            self._truth.event(t, "hora", seat, target=target)
        self._over = True

    def _tidy(self, seat: int) -> None:
        """Square the river up, which moves all of it a little, or pull it some way back."""
        river, hand = self._players[seat].river, self._stage.hands[seat]
        if river.numbers:
            hand.go(self._stage.tile(river.numbers[-1]).place, TOUCH)
            t, right = hand.stay(0.4), -self._rng.uniform(0, 3)
            far = self._scene.happens("sliding", 1) and not river.was_slid
            river.slide(t, right, self._rng.uniform(8, 20) if far else 0)
            hand.go_home()

    def _press(self, seat: int) -> None:
        hand = self._stage.hands[seat]
        over = self._over or self._script.played_out
        if over:
            ending.linger(self._scene, [m for m in self._script.moves if m.type == "hora"])
        t = hand.go(seen_from(seat, 30, 35), 10, self._scene.now + (3.0 if over else 1.6)) + 0.1
        hand.stay(0.3)
        hand.go_home()
        self._truth.signal(t, "centre-button")
        self._truth.signal(t + 0.4, "centre-open")
        if self._last_discard and not over and self._wall.live:
            self._truth.incident(t, "button-press", seat)
        self._stage.open_spells.append((t + 0.4, np.inf))
        self._scene.now, self._over = t + 0.4, True
