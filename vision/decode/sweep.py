"""When the tiles in the middle stopped being rivers and became a heap."""

import math

from vision.perceive.tracks import Track
from vision.table.plan import SAME_PLACE_MM, span

_SWEEP_S = 20.0
_BETWEEN_HANDFULS_S = 2.5
_BUNCHED_S = 0.6
_DISCARDS_LIE_S = 5.0


def end_of_rivers(river: list[Track], swept: bool) -> float:
    return min(_heaped(river), _sweep_start(river) if swept else math.inf)


def orderly_after(river: list[Track], t: float) -> int:
    """How many tiles came after `t` as discards do: singly, straight, and to rivers left lying."""
    before = [track for track in river if track.came <= t < track.went]
    # The newest two may be called, and leave their places to others.
    fixed = sorted(before, key=lambda track: track.came)[:-2]
    return sum(
        track.went > track.came + _DISCARDS_LIE_S
        and track.is_straight
        and not any(span(track.place, other.place) < SAME_PLACE_MM for other in fixed)
        and sum(abs(other.first_seen - track.first_seen) < _BUNCHED_S for other in river) <= 2
        and 3 * sum(other.went < track.first_seen + 1 for other in before) <= len(before) + 3
        for track in river
        if track.came > t
    )


def _sweep_start(river: list[Track]) -> float:
    """The first time a tile left, other than the newest, with most of the rest soon following."""
    times = sorted(track.went for track in river if track.departure)
    for t, next_went in zip(times, [*times[1:], *times[-1:]], strict=True):
        if next_went > t + _BETWEEN_HANDFULS_S:
            continue
        lying = [track for track in river if track.came < t <= track.went]
        newest = max(lying, key=lambda track: track.came, default=None)
        following = sum(track.went < t + _SWEEP_S for track in lying)
        if newest and (newest.went > t or following == len(lying)) and 2 * following > len(lying):
            # Tiles pushed in ahead of it are part of the sweep, as they hardly lie at all.
            passing = [k.came for k in river if t - 3 < k.came <= t and k.went < k.came + 3]
            if not orderly_after(river, t):
                return min(passing) if len(passing) > 1 else t
    return math.inf


def _heaped(river: list[Track]) -> float:
    """When tiles began to come by the handful, as they do when hands are pushed in."""
    times = sorted(
        track.came
        for track in river
        # After a blind spell several discards are seen at once, but could have come at any time.
        if track.arrival
        and (not track.is_straight or track.first_seen < track.arrival.when.earliest + 3)
    )
    handfuls = (t for t, third in zip(times, times[2:], strict=False) if third < t + 1)
    return next((t for t in handfuls if orderly_after(river, t + 1) < 2), math.inf)
