"""Legal habits that the camera's code was not developed on, to measure it on something new."""

from dataclasses import replace

from models.simulator.camera import seat_angle, seen_from
from models.simulator.furniture import Stick
from models.simulator.scene import Scene
from models.simulator.stage import TOUCH, Hand
from models.simulator.tiles import Tile


def feel_the_tile(scene: Scene, hand: Hand, seat: int, tile: Tile) -> None:
    """The drawn tile is held just clear of the wall, and read with the thumb."""
    start = hand.free_at
    hand.go(tile.place + seen_from(seat, 0, scene.rng.uniform(25, 60)), 55)
    hand.loads.append((start, hand.stay(scene.rng.uniform(0.5, 1.3)), tile))


def rest_tile_on_mat(scene: Scene, seat: int) -> None:
    """The drawn tile lies face down in front of the hand until its player has chosen."""
    rng, stage, hand = scene.rng, scene.stage, scene.stage.hands[seat]
    standing = scene.players[seat].standing
    number = standing[-1]
    tile = stage.tile(number)
    place = tile.place + seen_from(seat, rng.uniform(-10, 25), -rng.uniform(28, 40))
    if not stage.is_clear([place], scene.places.tiles.length, [number]):
        return
    lying = replace(tile, pose="down", place=place, angle=tile.angle + rng.normal(0, 0.3))
    stage.put(hand.go(place, TOUCH, stage.still_from(standing)), lying, number)
    hand.go_home()
    hand.go(place, TOUCH, hand.free_at + rng.uniform(0.8, 2))
    stage.put(hand.go(tile.place, 30), tile, number)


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
