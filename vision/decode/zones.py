"""What a face-up tile is, by where it lies and what lies beside it."""

import math
from dataclasses import dataclass, field

import numpy as np

from models import Array
from vision.perceive.tracks import Track
from vision.table.plan import CONSOLE_HALF, RIVER_REACH, TILE_LENGTH, WALL_REACH, as_seen_by, span

_INDICATOR_REACH = 265.0
_PUSHED_MM = 45  # From a tile to where its neighbour was first seen, at most.
_FAINT_BACK = 0.8
_PASSING_S = 5.0  # A tile that is being swept in lies for less.
_FOURTH_ROW_MM = CONSOLE_HALF + 3.8 * TILE_LENGTH


@dataclass
class Zones:
    river: list[Track] = field(default_factory=list)
    aside: dict[int, list[Track]] = field(default_factory=lambda: {seat: [] for seat in range(4)})
    wall: list[Track] = field(default_factory=list)  # Backs, and the indicators among them.


def sort_into_zones(tracks: list[Track]) -> Zones:
    zones, tracks = Zones(), _without_pale_backs(tracks)
    backs = [k for k in tracks if k.is_back and _reach(k) < WALL_REACH]
    backs = [track for track in backs if not _is_shadow(track, backs)]
    zones.wall += backs
    for track in tracks:
        place = track.path[0][1].place
        if track.is_back:
            continue
        outside = _reach(track) > CONSOLE_HALF + 2 * TILE_LENGTH
        near = (back for back in backs if abs(_reach(back) - _reach(track)) < _PUSHED_MM)
        beside = outside and any(_side_by_side(track, back) for back in near)
        if _reach(track) < RIVER_REACH:
            (zones.wall if beside else zones.river).append(track)
        elif beside and np.abs(place).min() < RIVER_REACH:
            zones.wall.append(track)  # A closed kan has backs too, but at the edge or in a corner.
        else:
            zones.aside[_owner_aside(place)].append(track)
    _add_lone_indicators(zones)
    faces = [track for track in zones.wall if not track.is_back]
    for track in [k for k in zones.river if _reach(k) > _FOURTH_ROW_MM]:
        # Ura indicators are laid beside the dead wall, which may be as near as a long river gets.
        if any(span(track.path[0][1].place, k.at(track.first_seen).place) < 45 for k in faces):
            zones.river.remove(track)
            zones.wall.append(track)
    return zones


def _is_shadow(back: Track, backs: list[Track]) -> bool:
    """A tile's shadow on a plain mat can pass for a back, once, and with no wall beside it."""
    if back.looks > 1 or back.confidence > _FAINT_BACK:
        return False
    return not any(k is not back and span(k.place, back.place) < 2 * TILE_LENGTH for k in backs)


def _without_pale_backs(tracks: list[Track]) -> list[Track]:
    """They are read as white dragons, of which no wall can show more than four."""
    blanks = [
        track
        for track in tracks
        if _FOURTH_ROW_MM - TILE_LENGTH / 2 < _reach(track) < _INDICATOR_REACH
        and track.likeliest == "P"
        and not (track.seen_laid and track.looks > 1)
    ]
    lying = sum(track.went > track.first_seen + _PASSING_S for track in blanks)
    return [track for track in tracks if track not in blanks] if lying > 4 else tracks


def _add_lone_indicators(zones: Zones) -> None:
    """Backs the colour of the mat go unseen, but nothing else lies there before play begins."""
    began = min((track.came for track in zones.river), default=np.inf)
    faces = [track for track in zones.wall if not track.is_back]
    for tracks in zones.aside.values():
        for track in list(tracks):
            place = track.path[0][1].place
            if _reach(track) > _INDICATOR_REACH or np.abs(place).min() > RIVER_REACH:
                continue
            if track.came <= began or any(_side_by_side(track, face) for face in faces):
                tracks.remove(track)
                faces.append(track)
                zones.wall.append(track)


def _reach(track: Track) -> float:
    return track.path[0][1].reach


def _side_by_side(face: Track, back: Track) -> bool:
    seen, other = face.path[0][1], back.at(face.first_seen)
    if math.dist(seen.seen_by[0][:2], other.seen_by[0][:2]) >= 29:
        return False
    if back.first_seen > face.first_seen + 1 or back.went < face.came - 1:
        return False
    return bool(
        abs((other.place - seen.place) @ seen.axis) < 10 and abs(seen.axis @ other.axis) > 0.9
    )


def _owner_aside(place: Array) -> int:
    """A player's own edge of the table and the corner on their right."""
    bearings = [np.arctan2(*as_seen_by(seat, place)) for seat in range(4)]
    return int(np.argmin(np.abs(np.array(bearings) - np.radians(14))))
