"""What the tracker would keep of a simulated hand, with seeded mistakes and without any pixels."""

import math
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from models import CLASSES, Array
from models.simulator import Performance, Tile
from referee import BACK, KINDS, When
from vision.decode.story import Sightings
from vision.perceive.tracks import Move, Sighting, Track
from vision.perceive.wall_ends import WallVisit
from vision.table.plan import WALL_REACH, side_of, span

_SLID_MM = 45  # Any further, and a tile is found again as a new one.
_ODDS = np.eye(len(CLASSES))


@dataclass(frozen=True)
class Slips:
    """Chances for each face, and for each draw."""

    missed: float = 0.0
    misread: float = 0.0
    invented: float = 0.0
    draw_missed: float = 0.0
    shadow: float = 0.0  # That the wall also seems to change a little at some other moment.


class Glimpses:
    """Of a performance's first hand, and of its sweeping if another follows."""

    def __init__(self, performance: Performance, seed: int, slips: Slips) -> None:
        self._rng, self._slips = Random(seed), slips
        self._seated = set(performance.stage.hands)
        self._cleared = performance.truth.hands[0][1]
        self.end = min(self._cleared, performance.duration)
        events = performance.truth.events
        self._actors = {e["t"]: e["actor"] for e in events if e["type"] in ("tsumo", "dahai")}
        self._tracks: list[Track] = []
        self._visits: list[WallVisit] = []
        lives = defaultdict(list)
        for t, number, thing in sorted(performance.stage.changes, key=lambda change: change[0]):
            if t <= self.end and (thing is None or isinstance(thing, Tile)):
                lives[number].append((t, thing))
        for life in lives.values():
            self._follow(life)
        self._tracks.sort(key=lambda track: track.first_seen)

    def at(self, now: float) -> Sightings:
        """As they stood then."""
        tracks = [_so_far(track, now) for track in self._tracks if track.first_seen <= now]
        visits = [visit for visit in self._visits if visit.when.latest + 0.2 <= now]
        return Sightings(0.0, now, tracks, visits, self._seated, swept=now >= self._cleared)

    def _follow(self, life: list[tuple[float, Tile | None]]) -> None:
        track, before = None, None
        for t, tile in life:
            seen = t + self._rng.uniform(0.35, 0.9)
            stays = tile and before and (tile.name, tile.pose) == (before.name, before.pose)
            if track and tile and stays and span(track.place, tile.place) < _SLID_MM:
                track.add(seen, replace(track.path[-1][1], place=tile.place, axis=_axis(tile)))
            else:
                if track:
                    track.departure, track.left_bare = Move(When(t, t - 0.2, seen), None), True
                    track.last_seen = max(track.last_seen, t - 0.2)
                track = self._begin(t, seen, tile) if tile else None
            if tile is None and before and before.pose == "down" and round(t, 2) in self._actors:
                self._draw(t, before.place)
            before = tile

    def _begin(self, t: float, seen: float, tile: Tile) -> Track | None:
        rng, slips = self._rng, self._slips
        if tile.pose == "standing" or (tile.pose == "down" and tile.lift):
            return None  # A stack is one track, which lasts as long as its lower tile.
        if tile.pose == "up" and rng.random() < slips.missed:
            return None
        odds = _ODDS[CLASSES.index(tile.name if tile.pose == "up" else BACK)]
        if tile.pose == "up" and rng.random() < slips.misread:
            # Steady, and mostly with the right name as a distant second.
            second = rng.choice([0.0, 0.01, 0.1, 0.3])
            odds = (1 - second) * _ODDS[CLASSES.index(rng.choice(KINDS))] + second * odds
        if round(t, 2) in self._actors and rng.random() < slips.invented:
            place = tile.place + np.array([rng.uniform(-45, 45), rng.uniform(-45, 45)])
            self._lay(t + 1, seen + 1, Sighting(place, _axis(tile), _ODDS[CLASSES.index("P")]))
        place = tile.place + np.array([rng.gauss(0, 1), rng.gauss(0, 1)])
        return self._lay(t, seen, Sighting(place, _axis(tile), odds))

    def _lay(self, t: float, seen: float, sighting: Sighting) -> Track:
        seat = self._actors.get(round(t, 2))
        when = When(t + self._rng.uniform(-0.05, 0.1), t - 0.15, seen - 0.1)
        track = Track(Move(when, seat) if t else None)
        for look in (seen, seen + 0.4):
            track.add(look, sighting)
        self._tracks.append(track)
        return track

    def _draw(self, t: float, place: Array) -> None:
        rng, seat = self._rng, self._actors[round(t, 2)]
        if np.abs(place).max() > WALL_REACH:
            return
        if rng.random() >= self._slips.draw_missed:
            when = When(t + rng.uniform(-0.05, 0.1), t - 0.3, t + 0.25)
            self._visits.append(WallVisit(place, when, rng.randint(110, 700), {seat}, {seat}))
        if rng.random() < self._slips.shadow:
            passing, seats = t + rng.uniform(0.6, 3), {side_of(place), rng.randrange(4)}
            when = When(passing, passing - 0.2, passing + 0.2)
            self._visits.append(WallVisit(place, when, rng.randint(40, 99), seats, set()))


def _axis(tile: Tile) -> Array:
    return np.array([-math.sin(tile.angle), math.cos(tile.angle)])


def _so_far(track: Track, now: float) -> Track:
    gone = track.departure is not None and track.departure.when.latest <= now
    if track.last_seen <= now and (gone or track.departure is None):
        return track
    looks = 1 if now < track.first_seen + 0.4 else track.looks
    return replace(
        track,
        departure=track.departure if gone else None,
        left_bare=gone,
        looks=looks,
        votes=track.votes * looks / track.looks,
        last_seen=min(track.last_seen, now),
        path=track.path[: bisect_right(track.path, now, key=lambda entry: entry[0])],
    )
