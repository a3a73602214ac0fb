"""The end of a hand: tiles laid open, and what players do before the table is cleared."""

from collections import Counter
from dataclasses import replace

import numpy as np

from models.simulator import kept_habits
from models.simulator.camera import seat_angle, seen_from
from models.simulator.furniture import Stick
from models.simulator.scene import Scene
from models.simulator.script import Move, tile_set
from models.simulator.stage import TOUCH
from models.simulator.tiles import Pose, Tile
from referee import KINDS, in_order


def lay_open(scene: Scene, move: Move, self_draw: bool) -> float:
    """Show a winning or tenpai hand, and its ura indicators. Return when it lay face up."""
    rng, stage, places, seat = scene.rng, scene.stage, scene.places, move.actor
    hand, off_hand, player = stage.hands[seat], stage.off_hands[seat], scene.players[seat]
    standing, player.has_shown = list(player.standing), True
    for each in (hand, off_hand):
        each.rest_at(each.edge, scene.now + 0.5)
    names: list[str | None] = list(move.tiles)
    if scene.happens("unsorted-shows", 0.7):
        names = [names[index] for index in rng.permutation(len(names))]
    gap = 0.5 if self_draw else 0  # The gap before the last tile, in tile widths.
    if self_draw and move.pai and scene.happens("winning-tile-among", 0.6):
        names, gap = list(in_order([*move.tiles, move.pai])), 0
    elif self_draw and scene.happens("winning-tile-apart", 0.8):
        _slap_down(scene, seat, standing.pop(), move.pai or str(rng.choice(KINDS)))
        gap = 0
    elif self_draw:
        names.append(move.pai)
    at = max(scene.now + 1.2, stage.still_from(standing))
    hand.go(places.in_hand(seat, len(standing) // 2).place, 30, at)
    covered = scene.happens("covered-shows", 0.8)
    if covered or scene.happens("two-handed", 0.8):
        ends = (0.5, len(standing) - 1.5)[:: hand.side]
        hand.go(places.in_hand(seat, ends[1]).place, 30)
        off_hand.go(places.in_hand(seat, ends[0]).place, 30, hand.free_at)
        hand.stay(off_hand.free_at - hand.free_at)
        off_hand.stay(0.6)
    scene.now = t = hand.stay(0.4)
    half = len(standing) // 2 if scene.happens("shown-in-halves", 0.7) else None
    for index, number in enumerate(standing):
        if index == half:
            hand.go(places.in_hand(seat, 1.5 * index).place, 30)
            scene.now = t = hand.stay(rng.uniform(0.4, 1))
        name = (names[index] if index < len(names) else None) or str(rng.choice(KINDS))
        apart = gap if index == len(standing) - 1 else 0
        stage.put(t, places.in_hand(seat, index + apart, name, "up"), number)
    if covered:  # Cover one end and then the other, so that the whole hand is never in view.
        off_hand.stay(rng.uniform(1.5, 2.5))
        hand.go_home()
        hand.rest_at(np.array([*places.in_hand(seat, ends[1]).place, TOUCH]), off_hand.free_at)
        scene.now = hand.free_at
    if not off_hand.is_home:
        off_hand.go_home()
    kept_habits.present_the_hand(scene, seat)
    if move.ura:
        hand.go_home()
        scene.wall.turn_ura(hand, move.ura)
        scene.now = hand.free_at
    hand.go_home()
    return t


def _slap_down(scene: Scene, seat: int, number: int, name: str) -> None:
    """The drawn tile goes face up beyond the end of the hand, before the rest is shown."""
    rng, stage, hand = scene.rng, scene.stage, scene.stage.hands[seat]
    tile = stage.tile(number)
    places = [
        tile.place + seen_from(seat, rng.uniform(12, 60), -rng.uniform(0, 70)) for _ in range(12)
    ]
    clear = scene.places.tiles.length + 3
    place = next((p for p in places if stage.is_clear([p], clear, [number])), tile.place)
    hand.stay(scene.now - hand.free_at)  # The other hand may have drawn it.
    scene.now = scene.carry(hand, stage.lift(hand.free_at, number), place)
    stage.put(scene.now, Tile(name, place, seat_angle(seat) + rng.normal(0, 0.25)), number)
    stage.knocks.append(scene.now)
    hand.stay(0.3)


def linger(scene: Scene, wins: list[Move]) -> None:
    """Pay, look at what the wall held, and push the other hands over."""
    if not scene.conditions & {"paying", "peeking", "pushing-over"}:
        return
    start = scene.now + scene.rng.uniform(1.0, 2.0)
    unseen = _unseen(scene)
    if scene.happens("paying", 1):
        _pay(scene, wins, start)
    for seat in scene.rng.permutation(list(scene.players)).tolist():
        at = start + scene.rng.uniform(0.3, 3)
        if not scene.players[seat].has_shown and scene.happens("pushing-over", 0.75):
            # After a draw, a hand laid face up would claim to be tenpai.
            face_up = bool(wins) and scene.rng.random() < 0.7
            _push_over(scene, seat, at, "up" if face_up else "down", unseen)
        if scene.happens("peeking", 0.45):
            _peek(scene, seat, at, unseen)
    scene.now = max(scene.now, *(hand.free_at - 2 for hand in scene.stage.hands.values()))


def _unseen(scene: Scene) -> list[str]:
    """The tiles that can still be in the wall, shuffled."""
    tiles = Counter(tile_set(len(scene.players)))
    lying = scene.stage.lying.values()
    tiles -= Counter(x.name for x in lying if isinstance(x, Tile) and x.pose == "up")
    for seat, concealed in scene.script.concealed.items():
        if not scene.players[seat].has_shown:
            tiles -= Counter(concealed)
    for move in scene.script.moves:
        if move.type == "ankan":
            tiles -= Counter(move.consumed)
    names: list[str] = scene.rng.permutation(list(tiles.elements())).tolist()
    return names


def _pay(scene: Scene, wins: list[Move], at: float) -> None:
    """Sticks are laid on the mat near whoever is owed them, who then picks them up."""
    rng, stage, outcome = scene.rng, scene.stage, scene.script.outcome
    if outcome and outcome.deltas:
        payers = [seat for seat in scene.players if outcome.deltas[seat] < 0]
        owed = [seat for seat in scene.players if outcome.deltas[seat] > 0]
    else:
        owed = [win.actor for win in wins]
        payers = [seat for seat in scene.players if seat not in owed]
    if not owed:
        return
    for index, payer in enumerate(payers):
        payee = owed[index % len(owed)]
        giving, taking = stage.hands[payer], stage.hands[payee]
        place = seen_from(payee, rng.choice([-1, 1]) * rng.uniform(90, 170), rng.uniform(110, 190))
        t = giving.go(place, 12, at + rng.uniform(0.5, 2))
        angle = rng.uniform(0, np.pi)
        sticks = [
            stage.put(t, Stick(place + rng.normal(0, 7, 2), angle + rng.normal(0, 0.3), dots=dots))
            for dots in rng.choice([1, 5, 8], rng.integers(1, 5)).tolist()
        ]
        giving.stay(0.2)
        giving.go_home()
        _pick_up(scene, payee, sticks, t + rng.uniform(0.8, 1.8))
        taking.go_home()
    if wins and scene.riichi_sticks:
        for stick in scene.riichi_sticks:
            _pick_up(scene, wins[0].actor, [stick], at)
        stage.hands[wins[0].actor].go_home()


def _pick_up(scene: Scene, seat: int, numbers: list[int], at: float) -> None:
    hand = scene.stage.hands[seat]
    hand.go(scene.stage.lying[numbers[0]].place, 12, at)
    t = hand.stay(0.25)
    for number in numbers:
        scene.stage.remove(t, number)


def _push_over(scene: Scene, seat: int, at: float, pose: Pose, unseen: list[str]) -> None:
    """The standing tiles fall forward out of line, or are scattered with some the other way up."""
    rng, stage, hand = scene.rng, scene.stage, scene.stage.hands[seat]
    standing = scene.players[seat].standing
    if not standing:
        return
    names = list(scene.script.concealed.get(seat, []))
    middle = stage.tile(standing[len(standing) // 2]).place
    hand.go(middle, 30, max(at, stage.still_from(standing)))
    forward, mess = rng.uniform(4, 16), rng.uniform(0.3, 1.5)
    scattered = pose == "up" and rng.random() < 0.4
    t = hand.go(middle - seen_from(seat, 0, forward), TOUCH)
    for index, number in enumerate(standing):
        tile = stage.tile(number)
        shift = seen_from(seat, mess * (index - 6), rng.normal(-forward, 3 * mess))
        name = names.pop(0) if names else unseen.pop() if unseen else "P"
        angle = tile.angle + rng.normal(0, 0.1 * mess)
        fallen = Tile(name, tile.place + shift, angle, pose)
        if scattered:
            place = tile.place + seen_from(seat, 3 * (index - 6), rng.normal(-26 * (index % 2), 4))
            fallen = replace(fallen, place=place, angle=rng.uniform(0, 2 * np.pi))
            fallen = replace(fallen, pose="down") if rng.random() < 0.3 else fallen
        stage.put(t, fallen, number)
    hand.go_home()


def _peek(scene: Scene, seat: int, at: float, unseen: list[str]) -> None:
    """Turn over the tiles that would have been drawn next, in place or onto the mat."""
    rng, stage, hand = scene.rng, scene.stage, scene.stage.hands[seat]
    for _ in range(min(int(rng.integers(1, 4)), len(scene.wall.live), len(unseen))):
        number = scene.wall.next_tile(replacement=False)
        tile = stage.tile(number)
        hand.go(tile.place, tile.lift + TOUCH, max(at, stage.still_from([number])))
        stage.lift(hand.stay(0.2), number)
        places = [tile.place * rng.uniform(0.7, 0.9) + rng.normal(0, 25, 2) for _ in range(12)]
        place = next((p for p in places if stage.is_clear([p], 32)), places[0])
        turned = replace(tile, name=unseen.pop(), pose="up", place=place, lift=0)
        turned = replace(turned, angle=seat_angle(seat) + rng.normal(0, 0.7))
        stage.put(scene.carry(hand, turned, place), turned, number)
    hand.go_home()
