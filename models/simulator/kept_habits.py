"""Legal habits that the camera's code was not developed on, to measure it on something new."""

from dataclasses import replace

import numpy as np

from models.arrays import Array
from models.simulator.camera import seen_from
from models.simulator.furniture import Chip
from models.simulator.scene import Scene
from models.simulator.stage import TOUCH, Hand
from models.simulator.tiles import Tile


def drag_the_draw(scene: Scene, hand: Hand, seat: int, tile: Tile) -> None:
    """The drawn tile is pulled low over the mat for the first part of its way."""
    start = hand.free_at
    hand.go(tile.place + seen_from(seat, 0, 30), TOUCH)
    place = tile.place + seen_from(seat, scene.rng.uniform(-20, 40), scene.rng.uniform(60, 110))
    end = hand.drag(place, hand.free_at, hand.free_at + scene.rng.uniform(0.3, 0.6))
    hand.loads.append((start, end, tile))


def tap_the_discard(scene: Scene, seat: int, at: float) -> None:
    """The hand comes back to its newest discard, and presses it."""
    stage, hand = scene.stage, scene.stage.hands[seat]
    for number in scene.players[seat].river.numbers[-1:]:
        hand.go(stage.tile(number).place, TOUCH, at)
        hand.stay(scene.rng.uniform(0.15, 0.5))
    hand.go_home()


def start_to_call(scene: Scene, seat: int, at: float) -> None:
    """A hand goes most of the way to another player's newest discard, and turns back."""
    rng, stage, hand = scene.rng, scene.stage, scene.stage.hands[seat]
    other = scene.players[int(rng.choice([each for each in scene.players if each != seat]))]
    for number in other.river.numbers[-1:]:
        hand.go(stage.tile(number).place + seen_from(seat, 0, rng.uniform(15, 50)), 35, at)
        hand.stay(rng.uniform(0.3, 0.9))
    hand.go_home()


def shift_the_hand(scene: Scene, seat: int, at: float) -> None:
    """The standing tiles are pushed forward as one, and pulled back."""
    standing, rng = scene.players[seat].standing, scene.rng
    step = seen_from(seat, rng.uniform(-15, 15), -rng.uniform(8, 16))
    if _slide(scene, seat, standing, [step] * len(standing), at):
        _slide(scene, seat, standing, [-step] * len(standing), at + rng.uniform(1, 2))
    scene.stage.hands[seat].go_home()


def offer_the_wall(scene: Scene, seat: int, at: float) -> None:
    """The next three stacks are pushed towards the middle, by the player whose wall they are."""
    own = scene.wall.in_front_of(seat)
    numbers = scene.wall.live[: 6 - len(scene.wall.live) % 2]
    if set(numbers) <= set(own):
        step = seen_from(seat, 0, -scene.rng.uniform(6, 14))
        _slide(scene, seat, numbers, [step] * len(numbers), at)
        scene.stage.hands[seat].go_home()


def turn_the_indicator(scene: Scene, seat: int, at: float) -> None:
    """The dora indicator is turned the right way up for its wall's owner."""
    stage, hand = scene.stage, scene.stage.hands[seat]
    for number in [n for n in scene.wall.in_front_of(seat) if stage.tile(n).pose == "up"][:1]:
        tile = stage.tile(number)
        hand.go(tile.place, tile.lift + TOUCH, max(at, stage.still_from([number])))
        turned = replace(tile, angle=tile.angle + np.pi + scene.rng.normal(0, 0.12))
        stage.put(hand.stay(0.5), turned, number)
        hand.go_home()


def show_the_scores(scene: Scene, seat: int, at: float) -> None:
    """A finger holds down the console's button for the differences between the scores."""
    hand, half = scene.stage.hands[seat], scene.places.table.console_half
    hand.go(seen_from(seat, 0.7 * half, 0.8 * half), 10, at)
    hand.stay(scene.rng.uniform(0.4, 1.5))
    hand.go_home()


def count_chips(scene: Scene, seat: int, at: float) -> None:
    """A few chips are spread on the mat, and gathered up again."""
    rng, stage, hand = scene.rng, scene.stage, scene.stage.off_hands[seat]
    first = seen_from(seat, hand.side * rng.uniform(150, 190), rng.uniform(150, 190))
    places = [first + seen_from(seat, 0, 22 * index) for index in range(rng.integers(2, 4))]
    if not stage.is_clear(places, 32):
        return
    colour = tuple(rng.choice([40, 120, 235], 3).tolist())
    chips = [stage.put(hand.go(place, 10, at), Chip(place, colour=colour)) for place in places]
    hand.go_home()
    t = hand.go(first, 10, hand.free_at + rng.uniform(1, 3))
    for number in chips:
        stage.remove(t, number)
    hand.go_home()


def present_the_hand(scene: Scene, seat: int) -> None:
    """A hand that has been laid open is pushed forward, or parted into its sets."""
    rng, standing = scene.rng, scene.players[seat].standing
    at = scene.now + rng.uniform(1.5, 3)
    if scene.happens("parting-the-show", 0.6):
        gap = rng.uniform(3, 7)
        steps = [seen_from(seat, gap * (index // 3 - 2), 0) for index in range(len(standing))]
        _slide(scene, seat, standing, steps, at)
    if scene.happens("pushing-the-show", 0.6):
        step = seen_from(seat, rng.uniform(-15, 15), -rng.uniform(10, 25))
        _slide(scene, seat, standing, [step] * len(standing), at)


def _slide(scene: Scene, seat: int, numbers: list[int], steps: list[Array], at: float) -> bool:
    """Slide each tile by its step, if there is room. Returns whether there was."""
    stage, hand = scene.stage, scene.stage.hands[seat]
    moved = {
        number: replace(stage.tile(number), place=stage.tile(number).place + step)
        for number, step in zip(numbers, steps, strict=True)
    }
    places = [tile.place for tile in moved.values()]
    if not places or not stage.is_clear(places, scene.places.tiles.width, numbers):
        return False
    middle = numbers[len(numbers) // 2]
    start = hand.go(stage.tile(middle).place, 30, max(at, stage.still_from(numbers)))
    stage.slide(start, hand.drag(moved[middle].place, start, start + 0.4), moved)
    return True
