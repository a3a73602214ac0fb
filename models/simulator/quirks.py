"""The rarer legal habits of a parlour's regulars."""

from dataclasses import replace

import numpy as np

from models.simulator.camera import seat_angle, seen_from
from models.simulator.furniture import Belonging, Stick
from models.simulator.scene import Scene
from models.simulator.stage import TOUCH
from models.simulator.tiles import Tile


def think_with_tile_on_top(scene: Scene, seat: int) -> None:
    """The drawn tile lies on its side on top of the hand until its player has chosen."""
    rng, stage, hand = scene.rng, scene.stage, scene.stage.hands[seat]
    standing = scene.players[seat].standing
    if len(standing) < 5:
        return
    number, under = standing[-1], stage.tile(standing[-int(rng.integers(3, 5))])
    tile = stage.tile(number)
    perched = replace(under, pose="down", angle=under.angle + np.pi / 2)
    perched = replace(perched, lift=scene.places.tiles.length)
    stage.put(hand.go(under.place, 45, stage.still_from(standing)), perched, number)
    hand.go_home()
    hand.go(under.place, 45, hand.free_at + rng.uniform(0.6, 1.4))
    stage.put(hand.go(tile.place, 30), tile, number)


def think_again(scene: Scene, seat: int, discard: Tile) -> None:
    """A tile is carried to the river, held over it with its face hidden, and taken back."""
    hand, home = scene.stage.hands[seat], scene.stage.hands[seat].points[-1]
    start = hand.free_at
    hand.go(discard.place + seen_from(seat, 5, 15), 50)
    hand.stay(scene.rng.uniform(0.3, 0.9))
    hand.loads.append((start, hand.go(home[:2], 30), replace(discard, pose="down")))
    hand.stay(0.25)


def lay_hand_down(scene: Scene, seat: int, at: float) -> None:
    """The hand is laid face down for a few seconds, as when its player takes a drink."""
    stage, hand, standing = scene.stage, scene.stage.hands[seat], scene.players[seat].standing
    tiles = {number: stage.tile(number) for number in standing}
    middle = stage.tile(standing[len(standing) // 2]).place
    hand.go(middle, 30, max(at, stage.still_from(standing)))
    t = hand.stay(0.25)
    for number, tile in tiles.items():
        stage.put(t, replace(tile, pose="down", place=tile.place + seen_from(seat, 0, 5)), number)
    hand.go_home()
    hand.go(middle, 30, t + scene.rng.uniform(2, 3.5))
    t = hand.stay(0.25)
    for number, tile in tiles.items():
        stage.put(t, tile, number)
    hand.go_home()


def put_something_down(scene: Scene, seat: int, at: float) -> None:
    """A phone, a lighter or a folded towel lies in the left-hand corner for a while."""
    rng, stage, hand = scene.rng, scene.stage, scene.stage.off_hands[seat]
    half = scene.places.table.half
    place = seen_from(seat, -half + rng.uniform(105, 125), half - rng.uniform(40, 60))
    if owned := scene.players[seat].belonging:
        hand.go(stage.lying[owned].place, 12, at)
        stage.remove(hand.stay(0.2), owned)
        scene.players[seat].belonging = None
    elif stage.is_clear([place], 55):
        size, colour = _BELONGINGS[rng.integers(len(_BELONGINGS))]
        thing = Belonging(place, seat_angle(seat) + rng.normal(np.pi / 2, 0.2), size, colour)
        scene.players[seat].belonging = stage.put(hand.go(place, 12, at), thing)
    hand.go_home()


_BELONGINGS = (
    ((90, 50), (25, 22, 22)),
    ((70, 24), (225, 230, 235)),
    ((80, 45), (235, 238, 238)),
    ((70, 24), (40, 60, 210)),
)


def count_the_wall(scene: Scene, seat: int, at: float) -> None:
    """A finger goes along the live wall from its end, to count the draws that are left."""
    stage, hand = scene.stage, scene.stage.hands[seat]
    for number in scene.wall.live[: scene.rng.integers(8, 18) : 4]:
        hand.go(stage.tile(number).place, 50, at)
        hand.stay(0.1)
    hand.go_home()


def make_change(scene: Scene, seat: int, at: float) -> None:
    """In mid-hand, sticks are laid on the mat for the next player, who takes them."""
    rng, stage = scene.rng, scene.stage
    other = min(scene.players.keys() - {seat}, key=lambda each: (each - seat) % 4)
    giving, taking = stage.hands[seat], stage.off_hands[other]
    place = seen_from(seat, rng.uniform(125, 165), rng.uniform(120, 160))
    if not stage.is_clear([place], 40):
        return
    t, angle = giving.go(place, 12, at), rng.uniform(0, np.pi)
    count = rng.integers(1, 6)
    sticks = [stage.put(t, Stick(place + rng.normal(0, 5, 2), angle)) for _ in range(count)]
    giving.go_home()
    t = taking.go(place, 12, t + rng.uniform(1, 2))
    for number in sticks:
        stage.remove(t, number)
    taking.go_home()


def move_melds(scene: Scene, seat: int, at: float) -> None:
    """The melds are slid together, a little way out of their corner or back into it."""
    stage, hand, player = scene.stage, scene.stage.hands[seat], scene.players[seat]
    numbers = [number for meld in player.melds for number in meld]
    if not numbers:
        return
    first = stage.tile(numbers[0]).place
    step = seen_from(seat, -scene.rng.uniform(12, 35), 0)
    if player.meld_step is not None:
        step, numbers = -player.meld_step[0], player.meld_step[1]
    moved = {n: replace(stage.tile(n), place=stage.tile(n).place + step) for n in numbers}
    if not stage.is_clear([tile.place for tile in moved.values()], 22, numbers):
        return
    player.meld_step = (step, numbers) if player.meld_step is None else None
    start = hand.go(first, TOUCH, max(at, stage.still_from(numbers)))
    stage.slide(start, hand.drag(first + step, start, start + 0.4), moved)
    hand.go_home()


def fetch_winning_tile(scene: Scene, seat: int, number: int) -> None:
    """After a ron, the winner takes the tile out of the river and lays it beside their hand."""
    stage, hand = scene.stage, scene.stage.hands[seat]
    hand.go(stage.tile(number).place, TOUCH, scene.now + scene.rng.uniform(0.8, 1.6))
    taken = stage.lift(hand.stay(0.15), number)
    beside = len(scene.players[seat].standing) + scene.rng.uniform(0.3, 1)
    laid = scene.places.in_hand(seat, beside, taken.name, "up")
    scene.now = scene.carry(hand, taken, laid.place)
    stage.put(scene.now, laid, number)
    hand.go_home()
