"""The rarer legal habits of a player who waits for their turn."""

from dataclasses import replace

import numpy as np

from models.simulator.camera import seat_angle, seen_from
from models.simulator.furniture import Belonging, Stick
from models.simulator.scene import Scene
from models.simulator.stage import TOUCH

_BELONGINGS = (
    ((90, 50), (25, 22, 22)),
    ((70, 24), (225, 230, 235)),
    ((80, 45), (235, 238, 238)),
    ((70, 24), (40, 60, 210)),
)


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


def sort_the_hand(scene: Scene, seat: int, at: float) -> None:
    """The end tile is lifted, the others are slid along, and it goes into the gap."""
    stage, hand, standing = scene.stage, scene.stage.hands[seat], scene.players[seat].standing
    if len(standing) < 4:
        return
    index, last = int(scene.rng.integers(len(standing) - 2)), standing[-1]
    places = [stage.tile(number) for number in standing[index:]]
    hand.go(places[-1].place, 30, max(at, stage.still_from(standing)))
    lifted = stage.lift(hand.stay(0.15), last)
    start = scene.carry(hand, lifted, places[0].place)
    end = hand.stay(0.4)
    stage.slide(start, end, dict(zip(standing[index:-1], places[1:], strict=True)))
    stage.put(end, places[0], last)
    standing.insert(index, standing.pop())
    hand.go_home()


def square_the_wall(scene: Scene, seat: int, at: float) -> None:
    """Fingers press a player's own wall at each end, and move nothing."""
    stage, hand = scene.stage, scene.stage.hands[seat]
    numbers = scene.wall.in_front_of(seat)
    for number in numbers[:1] + numbers[-1:]:
        hand.go(stage.tile(number).place, 2 * TOUCH, at)
        hand.stay(scene.rng.uniform(0.2, 0.5))
    hand.go_home()


def point_at_a_river(scene: Scene, seat: int, at: float) -> None:
    """A finger stops over two or three of another player's discards."""
    rng, stage, hand = scene.rng, scene.stage, scene.stage.hands[seat]
    other = scene.players[int(rng.choice([each for each in scene.players if each != seat]))]
    for number in rng.permutation(other.river.numbers)[: rng.integers(2, 4)].tolist():
        hand.go(stage.tile(number).place + seen_from(seat, 0, 25), 45, at)
        hand.stay(0.25)
    hand.go_home()


def brush_the_mat(scene: Scene, seat: int, at: float) -> None:
    """Ash or crumbs are brushed off the mat, in a few strokes towards the player's corner."""
    rng, hand = scene.rng, scene.stage.off_hands[seat]
    start = seen_from(seat, hand.side * rng.uniform(120, 170), rng.uniform(130, 180))
    for _ in range(rng.integers(2, 5)):
        hand.go(start + rng.normal(0, 8, 2), 8, at)
        hand.go(start + seen_from(seat, hand.side * 70, 90), 8)
    hand.go_home()


def put_down_counters(scene: Scene) -> None:
    """The dealer lays a stick for each counter near their right-hand corner."""
    seat, outcome = scene.script.dealer, scene.script.outcome
    hand, half = scene.stage.hands[seat], scene.places.table.half
    for index in range(min((outcome and outcome.honba) or 0, 4)):
        place = seen_from(seat, half - 45, half - 165 - 10 * index)
        stick = Stick(place, seat_angle(seat) + scene.rng.normal(0, 0.1), dots=8)
        scene.stage.put(hand.go(place, 12, scene.now), stick)
    hand.go_home()
