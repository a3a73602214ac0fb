"""One hand's tiles, sorted by where they lie and named within the shop's set."""

import math
from collections import Counter, defaultdict

import numpy as np

from models import CLASSES, within_set
from referee import BACK, FLOWER, NAMES, RuleBook
from vision.decode import costs
from vision.decode.tiles import LEAST_SPACING_MM, Tile, joined, seen_by, split_if_replaced
from vision.observations import HandLog
from vision.table.plan import MAT_HALF, RIVER_REACH, SAME_PLACE_MM, THREE_ROWS_REACH, side_of

_USUAL_DRAWS = {4: 70, 3: 55}
_USUAL_MARGIN_S = 0.3
_MOST_TRACKS = 800  # Three times what a long hand and its sweeping give.
_MID_SIDE_MM = 150  # Further along a side than this, tiles are set aside.
_LASTING_S = 8.0  # Tiles shown on the way to the corner lie for less than this.
_RETURNS_WITHIN_S = (
    2.5  # A tile that returns within this time is the same one, and not a new discard.
)
_MOVING_S, _PUSHED_AT_MOST_MM = 4.0, 170
_HANDFUL_S, _CLEARING_S = 2.5, 20.0
_CROWD, _CROWD_S, _CROWD_MM = 6, 1.2, 170  # More tiles at once than any meld has.


class Scene:
    def __init__(self, hand: HandLog, book: RuleBook | None) -> None:
        self.hand, self.now, self._book = hand, hand.now, book
        self.revisit_at = math.inf  # The first time that `has_passed` found to be still ahead.
        self.edge = MAT_HALF / hand.scale
        self.margin = book.play.premature_draw_margin if book else _USUAL_MARGIN_S
        self.draws = {  # In a whole hand, by players, with the dealer's fourteenth tile.
            players: book.for_players(players).draws_in_a_hand(players) if book else usual
            for players, usual in _USUAL_DRAWS.items()
        }
        self.open_riichi = book is None or book.play.open_riichi
        # A face from before the hand began is left over from a sweep that we missed.
        tracks = [k for k in hand.tracks if k.is_back or k.first_seen >= hand.start]
        pieces = (piece for k in tracks[:_MOST_TRACKS] for piece in split_if_replaced(k))
        tiles = [Tile([track], hand.scale) for track in pieces]
        self._see_pale_backs(tiles)
        self.backs = [tile for tile in tiles if tile.is_back and tile.is_tile > 0.5]
        self.walls = [k for k in self.backs if k.reach < self.edge - 55 and k.clarity > 0.7]
        faces = [tile for tile in tiles if not tile.is_back]
        middle = min(RIVER_REACH, self.edge - 100)
        self._raw_river = [tile for tile in faces if tile.reach < middle]
        self.river = joined(self._raw_river, self._moved_in_river)
        outside = defaultdict(list)
        for tile in faces:
            if tile.reach >= middle:
                outside[self._owner(tile.place)].append(tile)
        self.aside = [joined(outside[seat], _moved_aside) for seat in range(4)]
        self.faces = [*self.river, *(tile for tiles in self.aside for tile in tiles)]
        self.on_wall = {tile for tile in self.faces if self._is_on_wall(tile)}
        self.aside = [[k for k in tiles if k not in self.on_wall] for tiles in self.aside]
        for index, tile in enumerate(tile for tiles in self.aside for tile in tiles):
            tile.bit = 1 << index
        self.crowded = {
            tile
            for tiles in self.aside
            for tile in tiles
            if sum(_came_with(tile, other) for other in tiles) >= _CROWD
        }
        self.cleared = self._clearing()
        for tile in self.faces:
            tile.read_until(self.cleared)
        self.tile_set = self._tile_set()
        self.bonus = FLOWER if FLOWER in self.tile_set else "N"  # The kind that is set aside.
        self._name_within_set()

    def has_passed(self, t: float) -> bool:
        """Whether a wait is over. If it is not, a live table decodes the hand again when it is."""
        if self.now < t:
            self.revisit_at = min(self.revisit_at, t)
        return self.now >= t

    def lasts(self, tile: Tile) -> bool:
        # A tile that vanishes from a corner with no mat showing is probably under a resting hand.
        hidden = not tile.left_bare and self.in_corner(self._owner(tile.place), tile)
        return hidden or tile.went >= min(tile.turned_up.t + _LASTING_S, self.cleared - 2)

    def in_corner(self, seat: int, tile: Tile) -> bool:
        return seen_by(seat, tile.last_place).real > self.edge - 165

    def lying_aside(self, seat: int, t: float) -> list[Tile]:
        """The faces at a seat's edge at `t`, each counted once.

        A meld that is slid along can leave tracks at its old place. Two tiles cannot overlap, so
        the one that was seen there later is believed.
        """
        lying: list[Tile] = []
        there = (tile for tile in self.aside[seat] if tile.lies_at(t))
        for tile in sorted(there, key=lambda k: -k.seen_before(t)):
            if all(abs(tile.at(t) - k.at(t)) > LEAST_SPACING_MM for k in lying):
                lying.append(tile)
        return lying

    def was_blind(self, since: float, until: float) -> bool:
        return any(spell.start < until and since < spell.end for spell in self.hand.blind)

    def count(self, kind: str, t: float) -> int:
        """How many clear faces of a kind lay on the table at `t`."""
        return sum(k.kind == kind and k.lies_at(t) and k.clarity > 0.8 for k in self.faces)

    def _see_pale_backs(self, tiles: list[Tile]) -> None:
        """If the walls show over four white dragons, they are pale backs, so rename them."""
        blanks = [
            tile
            for tile in tiles
            if tile.best == "P"
            and THREE_ROWS_REACH + 8 < tile.reach < self.edge - 70
            and not (tile.arrival and tile.arrival.seat is not None and tile.looks > 1)
        ]
        if sum(tile.went > tile.first_seen + 5 for tile in blanks) > 4:
            for tile in blanks:
                tile.read_as({BACK: 1.0})

    def _moved_in_river(self, old: Tile, new: Tile) -> bool:
        distance, gap = abs(old.last_place - new.place), new.first_seen - old.went
        # Only the newest discard can be called, or the one before if the caller was slow.
        settled = sum(old.came < other.came < old.went for other in self._raw_river) > 1
        if old.kind != new.kind:
            swept = self.hand.swept and new.first_seen > self.now - _LASTING_S
            faint = min(old.clarity, new.clarity) < 0.85
            is_on_glare = old.kind == "P" and new.clarity > 0.85  # Glare passes for a blank tile.
            return faint and not (swept or is_on_glare) and (settled or gap < 1)
        if distance < SAME_PLACE_MM:
            return settled or gap < _RETURNS_WITHIN_S
        parallel = abs((old.axis_at(math.inf) / new.axis).real) > 0.7
        same_river = parallel or side_of(old.last_place) == side_of(new.place)
        while_hidden = new.earliest < old.went + _MOVING_S and gap > -_MOVING_S
        return (
            same_river
            and distance < _PUSHED_AT_MOST_MM
            and (while_hidden if settled else gap < 1.5)
        )

    def _owner(self, place: complex) -> int:
        """The seat that owns a place: each has its own edge, and the corner on its right."""
        seat = side_of(place)
        return (seat - 1) % 4 if seen_by(seat, place).real < 130 - self.edge else seat

    def _is_on_wall(self, tile: Tile) -> bool:
        off_centre = min(abs(tile.place.real), abs(tile.place.imag))
        t = tile.first_seen
        began = min((k.came for k in self.river if k.reach < THREE_ROWS_REACH), default=math.inf)
        # Large tiles put the wall near the edge, where a face that comes in play is a player's own.
        outermost = self.edge - (50 if t < began and off_centre < _MID_SIDE_MM else 70)
        if not THREE_ROWS_REACH - 25 < tile.reach < outermost or off_centre > RIVER_REACH:
            return False
        # Backs the colour of the mat go unseen, but nothing else lies there before play begins.
        if tile.came <= began and tile.reach > THREE_ROWS_REACH + 40:
            return True
        for back in self.walls:
            if back.first_seen < t + 1 and back.went > t - 1:
                offset = (back.at(t) - tile.place) / tile.axis
                if abs(offset) < 29 and abs(offset.real) < 10:
                    return abs((back.axis_at(t) / tile.axis).real) > 0.9
        return False

    def _clearing(self) -> float:
        """When the rivers began to leave by the handful, with no play after."""
        times = sorted(tile.went for tile in self.river if tile.departure)
        for index, t in enumerate(times):
            lying = [tile for tile in self.river if tile.came < t <= tile.went]
            handful = sum(went < t + _HANDFUL_S for went in times[index:])
            gone = sum(tile.went < t + _CLEARING_S for tile in lying)
            last = self.hand.swept and handful == len(times) - index
            later = sum(k.came > t and min(k.went, self.now) > k.came + 10 for k in self.river)
            if (handful >= 3 or last) and 3 * gone >= len(lying) and (later < 4 or last):
                return t
        return self.now if self.hand.swept else math.inf

    def _tile_set(self) -> dict[str, int]:
        if self._book is None:
            names = NAMES - {FLOWER} | {tile.best for tile in self.faces if tile.clarity > 0.9}
            return dict.fromkeys(names, 4)
        sets = {players: self._book.for_players(players).tile_set(players) for players in (3, 4)}
        # The tile set depends on the number of players, which the search has yet to decide. So
        # guess: a side with no river is empty.
        near = [seen_by(side_of(k.place), k.place) for k in self.river]
        sides = Counter(
            side_of(tile.place)
            for tile, place in zip(self.river, near, strict=True)
            if abs(place.real) < 55 and tile.came < self.cleared - 5 and tile not in self.on_wall
        )
        _, *counts = sorted([sides[seat] for seat in range(4)], reverse=True)
        return sets[3] if counts[1] >= 4 and counts[2] == 0 else sets[3] | sets[4]

    def _name_within_set(self) -> None:
        """Rule out names that the set lacks, and discount any whose tiles are all in sight."""
        by_name = defaultdict(list)
        for tile in self.faces:
            odds = {name: p for name, p in tile.odds.items() if name in self.tile_set}
            if sum(odds.values()) < 0.98 * sum(tile.odds.values()):
                kept = within_set(np.array([tile.odds.get(n, 0.0) for n in CLASSES]), self.tile_set)
                odds = {n: p for n, p in zip(CLASSES, kept.tolist(), strict=True) if p > 0.002}
            tile.read_as(odds or tile.odds)
            by_name[tile.best].append((tile, tile.share * tile.is_tile))
        for tile in self.faces:
            odds, t = dict(tile.odds), min(tile.went, self.cleared, self.now) - 0.5
            if len(pair := {tile.kind, f"{tile.kind}r"} & odds.keys() & self.tile_set.keys()) == 2:
                # The classifier does not know how many of the set's fives are red.
                weighed = {name: odds[name] * self.tile_set[name] for name in pair}
                share = sum(odds[name] for name in pair) / (sum(weighed.values()) or 1)
                odds |= {name: p * share for name, p in weighed.items()}
            for name in odds:
                limit = self.tile_set.get(name, 4)
                if len(by_name[name]) < limit:
                    continue
                rivals = sorted(p for k, p in by_name[name] if k is not tile and k.lies_at(t))
                if len(rivals) >= limit:
                    odds[name] *= max(1 - rivals[-limit], math.exp(-costs.FIFTH_OF_A_KIND))
            total = sum(odds.values()) / sum(tile.odds.values())
            tile.read_as({name: p / total for name, p in odds.items()})


def _moved_aside(old: Tile, new: Tile) -> bool:
    """Whether two faces at a player's edge are one tile of a meld that was hidden or pushed along.

    A tile that was only shown briefly on the way to the meld stays a separate face.
    """
    distance, gap = abs(old.last_place - new.place), new.first_seen - old.went
    if old.kind != new.kind:
        return min(old.clarity, new.clarity) < 0.85 and gap < _RETURNS_WITHIN_S
    lasted = old.went > old.first_seen + _LASTING_S
    return distance < SAME_PLACE_MM or (
        lasted and distance < _PUSHED_AT_MOST_MM and gap < _MOVING_S
    )


def _came_with(a: Tile, b: Tile) -> bool:
    return abs(a.first_seen - b.first_seen) < _CROWD_S and abs(a.place - b.place) < _CROWD_MM
