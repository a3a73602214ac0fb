"""What players do with their hands while they wait for their turn. All of it is legal."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from models.simulator import kept_habits, pastimes
from models.simulator.camera import seen_from
from models.simulator.conditions import Condition
from models.simulator.scene import Scene
from models.simulator.stage import TOUCH

_ON_THE_MAT = 8.0  # Height of resting fingertips.


def idle(scene: Scene, seat: int, at: float) -> None:
    """Let a player whose turn is over move their resting hands, and do one other thing at most."""
    _settle(scene, seat, at)
    for condition, chance, act in _PASTIMES:
        if scene.happens(condition, chance):
            act(scene, seat, at + scene.rng.uniform(0, 0.8))
            return


def begin(scene: Scene) -> None:
    """What players do once the tiles are dealt, before the first discard."""
    for seat in scene.players:
        at = scene.now + scene.rng.uniform(0, 1.5) if scene.conditions & _AT_THE_DEAL else 0
        if scene.happens("wall-pushing", 0.8):
            _push_wall(scene, seat, at)
        _settle(scene, seat, at)
    if "counter-sticks" in scene.conditions:
        pastimes.put_down_counters(scene)
    if scene.happens("topping-down", 0.9):
        seat = int(scene.rng.choice(list(scene.players)))
        scene.wall.top_down(scene.stage.hands[seat], scene.now, replacement=True)


def _settle(scene: Scene, seat: int, at: float) -> None:
    """Hands come to rest somewhere new, and stay there for several turns."""
    rng, stage, player = scene.rng, scene.stage, scene.players[seat]
    off_hand = stage.off_hands[seat]
    for hand in (stage.hands[seat], off_hand):
        if scene.happens("resting", 0.35):
            near = rng.uniform(170, 295)
            place = seen_from(seat, hand.side * rng.uniform(100, near - 45), near)
            hand.rest_at(np.array([*place, _ON_THE_MAT]) if rng.random() < 0.8 else hand.edge, at)
    if scene.happens("resting-on-tiles", 0.4):
        choices = [player.standing, scene.wall.in_front_of(seat), []]
        if numbers := choices[rng.integers(len(choices))]:
            tile = stage.tile(int(rng.choice(numbers)))
            off_hand.rest_at(np.array([*tile.place, tile.lift + TOUCH]), at)
        else:
            off_hand.rest_at(off_hand.edge, at)
    elif player.river.numbers and scene.happens("resting-on-tiles", 0.15):
        # Only briefly: the others must be able to read a river.
        off_hand.go(stage.tile(int(rng.choice(player.river.numbers[-6:]))).place, TOUCH, at)
        off_hand.stay(rng.uniform(1.5, 3.5))
        off_hand.go_home()


def _fidget(scene: Scene, seat: int, at: float) -> None:
    """Drum on the mat, or take an end tile of the hand and click it about."""
    rng, stage, standing = scene.rng, scene.stage, scene.players[seat].standing
    hand = (stage.hands if rng.random() < 0.4 else stage.off_hands)[seat]
    if rng.random() < 0.5 or not standing:
        place = seen_from(seat, hand.side * rng.uniform(60, 230), rng.uniform(150, 280))
        for beat in range(rng.integers(4, 9)):
            hand.go(place + rng.normal(0, 4, 2), _ON_THE_MAT + 25 * (beat % 2), at)
    else:
        number = standing[-1 if hand.side > 0 else 0]
        tile = stage.tile(number)
        hand.go(tile.place, 30, max(at, stage.still_from([number])))
        for _ in range(rng.integers(2, 5)):
            place = tile.place + seen_from(seat, hand.side * rng.uniform(14, 30), rng.normal(0, 7))
            pose = "down" if rng.random() < 0.4 else tile.pose
            moved = replace(tile, place=place, angle=tile.angle + rng.normal(0, 0.6), pose=pose)
            stage.put(hand.go(place, 25), moved, number)
        stage.put(hand.go(tile.place, 30), tile, number)
    hand.go_home()


def _tidy_tile_by_tile(scene: Scene, seat: int, at: float) -> None:
    hand = scene.stage.hands[seat]
    scene.players[seat].river.tidy(scene.rng, hand, at)
    hand.go_home()


def _push_wall(scene: Scene, seat: int, at: float) -> None:
    scene.wall.shove(seat, at, both_hands=scene.happens("two-handed", 0.7))


def _part_wall(scene: Scene, seat: int, at: float) -> None:
    scene.wall.part(seat, at)


def _top_down(scene: Scene, seat: int, at: float) -> None:
    scene.wall.top_down(scene.stage.hands[seat], at, replacement=False)


_AT_THE_DEAL: set[Condition] = {"wall-pushing", "resting", "resting-on-tiles"}
# Each pastime's condition, its chance after a turn, and the function that acts it out.
_PASTIMES: list[tuple[Condition, float, Callable[[Scene, int, float], None]]] = [
    ("tapping-the-discard", 0.06, kept_habits.tap_the_discard),
    ("starting-to-call", 0.04, kept_habits.start_to_call),
    ("shifting-the-hand", 0.05, kept_habits.shift_the_hand),
    ("offering-the-wall", 0.12, kept_habits.offer_the_wall),
    ("turning-the-indicator", 0.06, kept_habits.turn_the_indicator),
    ("score-button", 0.03, kept_habits.show_the_scores),
    ("counting-chips", 0.03, kept_habits.count_chips),
    ("sorting", 0.15, pastimes.sort_the_hand),
    ("squaring-the-wall", 0.05, pastimes.square_the_wall),
    ("pointing", 0.04, pastimes.point_at_a_river),
    ("brushing", 0.03, pastimes.brush_the_mat),
    ("hand-face-down", 0.03, pastimes.lay_hand_down),
    ("belongings", 0.05, pastimes.put_something_down),
    ("counting-the-wall", 0.04, pastimes.count_the_wall),
    ("making-change", 0.03, pastimes.make_change),
    ("moving-melds", 0.15, pastimes.move_melds),
    ("topping-down", 0.12, _top_down),
    ("wall-pushing", 0.1, _push_wall),
    ("wall-parting", 0.1, _part_wall),
    ("tidying", 0.12, _tidy_tile_by_tile),
    ("fidgeting", 0.3, _fidget),
]
