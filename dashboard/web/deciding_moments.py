"""The two moments that decide an incident, to be shown side by side."""

from dataclasses import dataclass
from typing import Any

from dashboard.archive.types import StoredIncident
from dashboard.shop import PLAN_HALF_MM

_SAME_MOMENT_S = 0.02
_CROP_MARGIN_MM = 190  # Enough of the table around the two places to show whose arm it is.
_MOST_MOMENTS = 3  # With more evidence, such as an overlong row, no pair decides it.


@dataclass(frozen=True)
class Still:
    moment: dict[str, Any]  # The event.
    frame: int  # Its place among the incident's key frames.


@dataclass(frozen=True)
class Pair:
    stills: list[Still]
    gap: float  # Seconds.
    least: float | None  # The shortest possible gap, for a foul that depends on their order.
    crop: tuple[float, float, float, float]  # Left, top, width and height, in mm on the mat.


def deciding_pair(incident: StoredIncident) -> Pair | None:
    """Its first two moments, if each has a key frame of its own."""
    if incident.clip_state in ("missing", "expired") or len(incident.evidence) > _MOST_MOMENTS:
        return None
    frames = [_frame_at(incident, moment.get("t")) for moment in incident.evidence[:2]]
    if len(frames) < 2 or frames[0] is None or frames[1] is None or frames[0] >= frames[1]:
        return None
    first, second = incident.evidence[:2]
    least = second["between"][0] - first["between"][1]
    return Pair(
        [Still(first, frames[0]), Still(second, frames[1])],
        second["t"] - first["t"],
        round(least, 2) if incident.rule == "premature-draw" else None,
        _crop([moment["place"] for moment in (first, second) if moment.get("place")]),
    )


def _frame_at(incident: StoredIncident, t: float | None) -> int | None:
    times = enumerate(incident.key_frames if t is not None else ())
    return next((n for n, own in times if abs(own - (t or 0)) < _SAME_MOMENT_S), None)


def _crop(places: list[list[float]]) -> tuple[float, float, float, float]:
    """A square that holds the places and lies within the picture; with none, all of it."""
    whole = 2 * PLAN_HALF_MM
    if not places:
        return -PLAN_HALF_MM, -PLAN_HALF_MM, whole, whole
    axes = list(zip(*places, strict=True))
    side = min(max(max(axis) - min(axis) for axis in axes) + _CROP_MARGIN_MM, whole)
    left, top = (
        min(max((min(axis) + max(axis) - side) / 2, -PLAN_HALF_MM), PLAN_HALF_MM - side)
        for axis in axes
    )
    return round(left), round(top), round(side), round(side)
