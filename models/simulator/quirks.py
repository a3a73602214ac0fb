"""The rarer legal habits of a player whose turn it is."""

from dataclasses import replace

import numpy as np

from models.simulator.camera import seen_from
from models.simulator.scene import Scene
from models.simulator.stage import TOUCH, Hand
from models.simulator.tiles import Tile


def feel_the_tile(scene: Scene, hand: Hand, seat: int, tile: Tile) -> None:
    """The drawn tile is held just clear of the wall, and read with the thumb."""
    start = hand.free_at
    hand.go(tile.place + seen_from(seat, 0, scene.rng.uniform(25, 60)), 55)
    hand.loads.append((start, hand.stay(scene.rng.uniform(0.5, 1.3)), tile))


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


def think_again(scene: Scene, seat: int, discard: Tile) -> None:
    """A tile is carried to the river, held over it with its face hidden, and taken back."""
    hand, home = scene.stage.hands[seat], scene.stage.hands[seat].points[-1]
    start = hand.free_at
    hand.go(discard.place + seen_from(seat, 5, 15), 50)
    hand.stay(scene.rng.uniform(0.3, 0.9))
    hand.loads.append((start, hand.go(home[:2], 30), replace(discard, pose="down")))
    hand.stay(0.25)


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
