"""Joins the pieces of one tile's track: a sleeve the mat's colour can make a tile seem to leave."""

from copy import copy
from dataclasses import replace

from referee import When
from vision.perceive.tracks import UNDER_HAND_S, Move, Track
from vision.table.plan import SAME_PLACE_MM, span

_MOVED_MM = 170  # From the end of one row to the start of the next.
_BESIDE_MM = 50
_QUICKEST_LAYING_S = 0.3  # No hand puts a tile down and is gone in less.
_BLINK_S = 2.5  # A called tile's twin cannot take its place this soon.
_MOVING_S = 4.0
_COMING_BACK_S = 8.0  # Less than a go-round, after which a third may be laid there.
_FIRST_LOOK_S, _AT_ONCE_S = 5.0, 1.0
_A_WHOLE_HAND = 13
_OVERLOOKED_S, _HIDDEN_S = 1.2, 4.5


def mended(tracks: list[Track], in_river: bool) -> list[Track]:
    """In order of first sight. The tracks given are left as they are."""
    whole: list[Track] = []
    for track in sorted(tracks, key=lambda track: track.first_seen):
        earlier = [
            old
            for old in whole
            if old.departure
            and old.last_seen < track.first_seen
            and old.likeliest == track.likeliest
            and _is_same(old, track, whole, in_river)
            and not _comes_back(old, track, tracks)
        ]
        if not earlier:
            whole.append(track)
            continue
        old = min(earlier, key=lambda old: span(old.place, track.place))
        joined = copy(old)
        joined.path = list(old.path)
        joined.continue_as(track)
        joined.departure, joined.left_bare = track.departure, track.left_bare
        whole[whole.index(old)] = joined
    return whole


def dated(track: Track, others: list[Track], start: float) -> Track:
    """A face that turns up late at a player's edge was laid there, though the mat never showed.

    So were more at once than an arm could have been hiding from the start.
    """
    seen = track.first_seen
    if track.arrival:
        return track
    together = sum(abs(other.first_seen - seen) < 1 for other in others)
    if seen < start + (_FIRST_LOOK_S if together < _A_WHOLE_HAND else _AT_ONCE_S):
        return track
    return replace(track, arrival=Move(When(seen - UNDER_HAND_S, start, seen), None))


def undated(track: Track, river: list[Track]) -> Track:
    """A tile that no hand laid, found just after others that were long hidden, was hidden too."""
    if track.arrival is None or track.seen_laid:
        return track
    when, seen = track.arrival.when, track.first_seen
    hidden_since = [
        other.arrival.when.earliest
        for other in river
        if other.arrival
        and 0 <= seen - other.first_seen < _OVERLOOKED_S
        and other.arrival.when.earliest < min(other.first_seen - _HIDDEN_S, when.earliest)
    ]
    if not hidden_since:
        return track
    return replace(track, arrival=Move(replace(when, earliest=max(hidden_since)), None))


def backdated(track: Track, pieces: list[Track]) -> Track:
    """Under a hand the mat's colour, a tile lands while its place still seems bare.

    `pieces` are the river's tracks before mending.
    """
    if track.arrival is None:
        return track
    when = track.arrival.when
    if not track.seen_laid and (went := _neighbours_went(track, when, pieces)):
        when = When(min(went), min(went), when.latest)
    elif when.latest < when.earliest + _QUICKEST_LAYING_S:
        when = When(when.t - _QUICKEST_LAYING_S, when.latest - UNDER_HAND_S, when.latest)
    else:
        return track
    return replace(track, arrival=replace(track.arrival, when=when))


def _neighbours_went(track: Track, when: When, pieces: list[Track]) -> list[float]:
    """When the tiles beside it seemed to go, of those that came back as it was found."""
    place = track.path[0][1].place
    found_with = [
        k
        for k in pieces
        if k.first_seen == track.first_seen and SAME_PLACE_MM < span(k.place, place) < _BESIDE_MM
    ]
    return [
        old.went
        for back in found_with
        for old in pieces
        if old.likeliest == back.likeliest
        and span(old.place, back.place) < SAME_PLACE_MM
        and when.t - _HIDDEN_S < old.went < when.earliest
    ]


def _comes_back(old: Track, twin: Track, tracks: list[Track]) -> bool:
    """A tile that shows again in its own place did not move to its twin's."""
    return span(old.place, twin.place) >= SAME_PLACE_MM and any(
        track.likeliest == old.likeliest
        and old.last_seen < track.first_seen < twin.first_seen + _COMING_BACK_S
        and span(track.path[0][1].place, old.place) < SAME_PLACE_MM
        for track in tracks
    )


def _is_same(old: Track, new: Track, others: list[Track], in_river: bool) -> bool:
    distance, gap = span(old.place, new.place), new.first_seen - old.went
    if distance < SAME_PLACE_MM and gap < _BLINK_S:
        return True
    # Only the newest discard can be called, or the one before if the caller was slow to take it.
    settled = in_river and sum(old.came < other.came < old.went for other in others) > 1
    return settled and (distance < SAME_PLACE_MM or (distance < _MOVED_MM and abs(gap) < _MOVING_S))
