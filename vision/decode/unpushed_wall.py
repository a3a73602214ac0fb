"""The wall that was left where it rose, when the others were pushed forward."""

from statistics import median

from referee import DOUBTFUL, Event, WallUnpushed, When
from vision.decode.rivers import RiverTile
from vision.perceive.tracks import Track, spot
from vision.table.plan import SEAT_AXES, side_of

_DISCARDS_TO_WAIT = 8
_FEWEST_STACKS = 5
_RISING_S = 1.5
_PUSHED_MM, _STILL_MM = 12, 5


def unpushed(wall: list[Track], discards: list[RiverTile], seats: tuple[int, ...]) -> list[Event]:
    """Some tables raise the walls within reach, so one is only judged against two others."""
    if len(discards) < _DISCARDS_TO_WAIT:
        return []
    t = discards[_DISCARDS_TO_WAIT - 1].came
    walls = {seat: moved for seat in seats if (moved := _then_and_now(seat, wall, t))}
    pushed = [now for then, now in walls.values() if then - now > _PUSHED_MM]
    if len(pushed) < max(2, len(walls) - 1):
        return []
    return [
        WallUnpushed(
            when=When.at(t + 0.01),
            place=spot(now * SEAT_AXES[seat][1]),
            actor=seat,
            confidence=DOUBTFUL,
        )
        for seat, (then, now) in walls.items()
        if then - now < _STILL_MM and now > min(pushed) + _STILL_MM
    ]


def _then_and_now(seat: int, wall: list[Track], t: float) -> tuple[float, float] | None:
    """How far from the middle a side's wall was when first seen, and is at `t`."""
    stacks = [k for k in wall if k.first_seen < t and side_of(k.path[0][1].place) == seat]
    rose = min((track.first_seen for track in stacks), default=t)
    first = [k.path[0][1].seen_by[seat] for k in stacks if k.first_seen < rose + _RISING_S]
    last = [k.at(t).seen_by[seat] for k in stacks if k.went > t]
    # Walls lie aslant, so only the stretch that is left is compared.
    first = [lie for lie in first if any(abs(lie.right - other.right) < 25 for other in last)]
    if min(len(first), len(last)) < _FEWEST_STACKS:
        return None
    return median(lie.near for lie in first), median(lie.near for lie in last)
