"""The tiles turned face up on the dead wall, and the ura indicators laid beside it."""

from collections import Counter

from referee import UNREAD, Event, Indicator, When
from vision.decode.tile_readings import is_play
from vision.perceive.tracks import Track, spot
from vision.table.plan import span

_NEXT_STACK_MM = 45
_BESIDE_MM = 75
_LEAST_SHARE = 0.5
_URA_WITHIN_S = 20.0
_TURNING_S = 3.0


class DeadWall:
    """`faces` are all that lay in the wall or the rivers; `kans` are the times of the kans."""

    def __init__(
        self,
        wall: list[Track],
        faces: list[Track],
        kans: list[float],
        last_discard: float,
        end: float,
    ) -> None:
        self._faces, self._end = faces, end
        # A wall may be pushed about, so they are read as they lay for the last discard and after.
        turned = [
            track
            for track in wall
            if not track.is_back and track.went > last_discard and track.came < end
        ]
        # A face that one look found and the next did not is a glint.
        turned.sort(key=lambda track: (track.looks < 2, track.came, -track.looks))
        self._turned = turned[:1]
        for track in turned[1:]:
            t = track.first_seen
            gaps = [span(track.at(t).place, other.at(t).place) for other in self._turned]
            if len(self._turned) <= len(kans) and 12 < min(gaps) < _NEXT_STACK_MM:
                self._turned.append(track)
        # An open kan's indicator is turned after the discard, which a win may forestall.
        self._owed = 1 + sum(t < last_discard for t in kans)
        self._kans = kans

    def events(self, start: float, until: float) -> list[Event]:
        """One that must be there but was not seen is told as unread, so nothing is scored."""
        if not self._turned:
            return []
        times = [start, *self._kans]
        events: list[Event] = [
            Indicator(
                when=When.at(
                    max(start, min(max(track.came, since + 0.01), until)) if index else start
                ),
                dora_marker=_name(track),
                reading=track.reading,
                place=spot(track.path[0][1].place),
            )
            for index, (track, since) in enumerate(zip(self._turned, times, strict=False))
        ]
        return events + [
            Indicator(when=When.at(t + 0.01), dora_marker=UNREAD)
            for t in times[len(self._turned) : self._owed]
        ]

    def _laid_beside(self, won: float) -> list[Track]:
        return [
            track
            for track in self._faces
            if won - _TURNING_S < track.came
            and won - 0.5 < track.first_seen < min(won + _URA_WITHIN_S, self._end)
            and track not in self._turned
            and any(
                span(track.path[0][1].place, k.at(won).place) < _BESIDE_MM for k in self._turned
            )
        ]

    def ura(self, won: float) -> tuple[str, ...] | None:
        """None unless there is one for each indicator."""
        beside = self._laid_beside(won)
        for t in sorted(track.first_seen for track in beside):
            # An indicator has to be lifted off, and may be put down anywhere near.
            lifted = Counter(track.name for track in self._turned if track.went < t)
            lying = Counter(_name(track) for track in beside if track.first_seen <= t < track.went)
            names = tuple((lying - lifted).elements())
            if len(names) == len(self._turned) and UNREAD not in names:
                return names
        return None

    def left_alone(self, won: float) -> bool:
        """Whether the indicators lay still until the sweep, with nothing laid beside them."""
        stirred = any(
            track.went < self._end - 1 or any(won < t < self._end for t, _ in track.path)
            for track in self._turned
        )
        return bool(self._turned) and not stirred and not self._laid_beside(won)


def _name(track: Track) -> str:
    return track.name if track.share >= _LEAST_SHARE and is_play([track.name]) else UNREAD
