"""Tells one hand as events, from everything that was seen of it.

This is a pure function of the sightings, so it has hindsight: a tile that lay for a moment is
no discard, and a hand laid open while play goes on is no win. It is also told while the hand is
under way, so whatever could accuse someone waits until the next moment cannot excuse it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise

from referee import (
    DOUBTFUL,
    UNREAD,
    Event,
    HandEnd,
    HandShown,
    HandStart,
    Riichi,
    When,
    Win,
)
from vision.decode.claims import FAINT, LAYING_S
from vision.decode.collapse import find_heap
from vision.decode.discard_order import mark_bunched, seat_after
from vision.decode.draws import Draws
from vision.decode.ending import SHOWING_S, Play, given_up, given_up_at_once, tell_ending
from vision.decode.exposed import exposures
from vision.decode.indicators import DeadWall
from vision.decode.miscounts import miscounts
from vision.decode.open_hands import Opening
from vision.decode.riichi import riichi_events, stake
from vision.decode.rivers import SETTLE_S, RiverTile, river_events
from vision.decode.sweep import end_of_rivers
from vision.decode.tabletop import Tabletop
from vision.decode.track_joining import backdated, dated, mended, undated
from vision.decode.turns import Turns
from vision.decode.unpushed_wall import unpushed
from vision.decode.zones import Zones, sort_into_zones
from vision.perceive.standing_tiles import Count
from vision.perceive.sticks import Stick
from vision.perceive.tracks import Track
from vision.perceive.wall_ends import WallVisit
from vision.perceive.wall_reaches import Reach
from vision.table.plan import RIVER_REACH

_LEAST_CONFIDENCE = 0.5
_BLANK = "P"
_OPEN_RIICHI_S = 6.0
_PRESSING_S = 1.0  # No discard comes so shortly before the sweep.
_WAITS_S = (SETTLE_S, LAYING_S, SETTLE_S + SHOWING_S)


@dataclass(frozen=True)
class Sightings:
    """Everything seen between one clearing of the rivers and the next."""

    start: float
    now: float
    tracks: list[Track]
    visits: list[WallVisit]
    seated: set[int]  # The sides that have a standing hand.
    swept: bool
    reaches: Sequence[Reach] = ()
    counts: Sequence[Count] = ()
    sticks: Sequence[Stick] = ()


def waits_over(tracks: list[Track], now: float) -> int:
    """Changes whenever time alone may have changed the story."""
    faces = [track for track in tracks[-20:] if not track.is_back]
    newest = max((track.first_seen for track in faces), default=now)
    # Only a hand laid open is waited for in between.
    laid = any(k.first_seen > newest - LAYING_S and k.path[0][1].reach > RIVER_REACH for k in faces)
    return sum(now > newest + wait for wait in _WAITS_S if laid or wait != LAYING_S)


def tell_hand(seen: Sightings) -> list[Event]:
    """The hand's events in time order; none if nothing was played."""
    # A face from before the hand began is one whose being swept away was missed.
    tracks = [k for k in seen.tracks if _is_tile(k) and (k.is_back or k.first_seen >= seen.start)]
    heap = find_heap(tracks, seen.now)
    zones = _zones([k for k in tracks if not (heap and k in heap.tracks)], seen.start)
    end = end_of_rivers(zones.river, seen.swept)
    counted = {count.seat for count in seen.counts}
    table = Tabletop(zones, seen.seated, counted, seen.now, end - _PRESSING_S, end)
    # What comes to the middle after a hand is laid open is ura indicators, or the sweep.
    last_open = table.final[0].seen if table.final else math.inf
    if any(
        tile.came > last_open or (tile.is_called and tile.track.went > last_open)
        for tile in table.tiles
    ):
        table = Tabletop(zones, seen.seated, counted, seen.now, last_open, end)
    seats, tiles = table.seats, table.tiles
    if not tiles and (opening := given_up_at_once(table.final)) and opening.seat in seen.seated:
        return [
            HandStart(when=When.at(seen.start), seats=seats, oya=opening.seat),
            *given_up(opening, opening.when, seen.now),
        ]
    if not tiles or not _is_play(tiles, seats):
        return []
    discards = [tile for tile in tiles if tile.track.arrival]
    from_the_start = len(discards) == len(tiles)
    start = _walls_up(zones.wall, discards[0].came, seen.start) if from_the_start else seen.start
    mark_bunched(discards, zones.river)
    stake(discards, seen.sticks)
    own = {seat: table.melds.own_moves(seat, tiles) for seat in seats}
    turns = Turns(seats, Draws(seen.visits, seen.reaches, zones.wall), own, start)
    for tile in discards:
        turns.end_with(tile, table.calls.get(tile))
    turns.finish(min([end, *(opening.when.t for opening in table.final)]), seen.now)

    dead = _dead_wall(zones, table, turns.events, max(start, tiles[-1].came), end)
    play = Play(seats, tiles, turns.events, zones.wall, seen.now, seen.swept)
    ending = tell_ending(play, table.final, table.earlier, dead)
    won = [event.when.t for event in ending if isinstance(event, Win)]

    events: list[Event] = [
        HandStart(
            when=When.at(start),
            seats=seats,
            oya=discards[0].seat if from_the_start else None,
            # A few tiles that came and went in the middle may be no more than tidying up.
            confidence=1.0 if len(tiles) > 3 or not seen.swept else DOUBTFUL,
        )
    ]
    events += dead.events(start, max(won) - 0.01 if won else end)
    for seat in seats:
        river = [tile for tile in tiles if tile.seat == seat]
        events += [_if_open(e, table.earlier) for e in riichi_events(seat, river, tiles[-1].came)]
        events += river_events(seat, river, turns.missed[seat], min(end, last_open), seen.now)
    events += play.turns + (
        ending or _half_seen(table, max(e.when.t for e in [*events, *play.turns]))
    )
    if discards:
        events += miscounts(seen.counts, discards, play.turns, min(end, last_open))
        events += unpushed(zones.wall, discards, seats) if from_the_start else []
        for seat in seats:
            events += exposures(seat, table.melds.unexplained(seat), discards, play.turns)
    events += [heap.event] if heap else []
    if end < math.inf:
        events.append(HandEnd(when=When.at(max(end, *(event.when.t for event in ending), start))))
    return sorted(events, key=lambda event: event.when.t)


def _zones(tracks: list[Track], start: float) -> Zones:
    """With the pieces of each tile's track joined."""
    zones = sort_into_zones(tracks)
    river = mended(zones.river, in_river=True)
    zones.river = [undated(backdated(track, zones.river), river) for track in river]
    zones.aside = {
        seat: [dated(track, aside, start) for track in mended(aside, in_river=False)]
        for seat, aside in zones.aside.items()
    }
    return zones


def _dead_wall(
    zones: Zones, table: Tabletop, turns: list[Event], last_discard: float, end: float
) -> DeadWall:
    kans = [event.when.t for event in turns if event.type.endswith("kan")]
    faces = [k for k in (*zones.wall, *zones.river, *chain(*zones.aside.values())) if not k.is_back]
    faces = [k for k in faces if not any(k in opening.row for opening in table.final)]
    return DeadWall(zones.wall, faces, kans, last_discard, end)


def _is_tile(track: Track) -> bool:
    """A blank face is hard to tell from no tile, but a hand was seen to lay it and it stayed."""
    laid = track.seen_laid and track.looks > 1
    return track.confidence >= _LEAST_CONFIDENCE or (laid and track.likeliest == _BLANK)


def _is_play(tiles: list[RiverTile], seats: tuple[int, ...]) -> bool:
    """Tiles that are being wiped or sorted do not come to each side in turn."""
    in_turn = [
        b.seat == seat_after(a.seat, seats) or a.is_called
        for a, b in pairwise(tile for tile in tiles if tile.track.arrival)
    ]
    return len(in_turn) < 5 or sum(in_turn) > 0.4 * len(in_turn)


def _if_open(event: Event, openings: list[Opening]) -> Event:
    is_open = isinstance(event, Riichi) and any(
        each.seat == event.actor and abs(each.when.t - event.when.t) < _OPEN_RIICHI_S
        for each in openings
    )
    return replace(event, open=True) if is_open and isinstance(event, Riichi) else event


def _half_seen(table: Tabletop, last_move: float) -> list[Event]:
    """A tile or two where a hand stood may be all that was seen of a hand laid open."""
    return [
        HandShown(
            when=When.at(max(tracks[0].came, last_move + 0.01)),
            actor=seat,
            tiles=(UNREAD,) * len(tracks),
            confidence=FAINT,
        )
        for seat, tracks in table.melds.strays(table.tiles[-1].came).items()
        if tracks
    ]


def _walls_up(wall: list[Track], first_discard: float, earliest: float) -> float:
    """When the walls that the hand is played from were put in place."""
    came = sorted(track.came for track in wall if track.came < first_discard < track.went)
    return max(earliest, came[len(came) // 4]) if came else earliest
