"""Puts a video file's packets on one clock that starts at zero and never restarts.

Judging, importing and playing a file as a camera all use it, so their times agree.
"""

import math
from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from typing import Any, TypeAlias

import av
from av.container import InputContainer

TICK = Fraction(1, 90_000)  # The unit of the timestamps that we write.
Packet: TypeAlias = "av.Packet[Any]"

# These containers store presentation times. The others store only decoding times, and FFmpeg
# guesses the presentation times.
_KEEP_SHOWING_TIMES = {"mov", "matroska", "mpegts", "flv"}
_JITTER_S = 0.1  # A step back of less than this is an uneven clock, not a restart.
_STRAY_S = 0.5
_LOOK_AHEAD = 32  # Packets; more than any encoder reorders.
_USUAL_REORDER = 2
_USUAL_RATE, _HIGHEST_RATE = 15, 240


def container_kind(container: InputContainer) -> str:
    return container.format.name.split(",")[0]


def frame_rate(stream: av.VideoStream) -> float:
    """Frames a second.

    An absurd rate is ignored: for uneven frames FFmpeg may give the tick rate.
    """
    rates = (stream.guessed_rate, stream.average_rate)
    return float(next((rate for rate in rates if rate and rate <= _HIGHEST_RATE), _USUAL_RATE))


def timed_packets(
    container: InputContainer, stream: av.VideoStream, restarts: deque[float] | None = None
) -> Iterator[tuple[Packet, float]]:
    """Packets in decoding order, each with its seconds from the start.

    Its `pts` is set to match.

    The times at which the file's own clock restarted are added to `restarts` as they are met.
    """
    shown = container_kind(container) in _KEEP_SHOWING_TIMES
    unit = float(stream.time_base or 0)

    def stamp_of(packet: Packet) -> float | None:
        ticks = packet.pts if shown or packet.dts is None else packet.dts
        return None if ticks is None else ticks * unit

    # An edit list can put the start after the first packet.
    start = stream.start_time * unit if shown and stream.start_time is not None else None
    clock = Clock(1 / frame_rate(stream), stream.codec_context.reorder_depth, start)
    packets = (packet for packet in container.demux(stream) if packet.size)
    waiting = deque(islice(packets, _LOOK_AHEAD))
    while waiting:
        if (later := next(packets, None)) is not None:
            waiting.append(later)
        packet = waiting.popleft()
        ahead = None if later is None else stamp_of(later)
        t = clock.place(stamp_of(packet), packet.is_keyframe, ahead)
        if clock.restarted and restarts is not None:
            restarts.append(t)
        packet.time_base, packet.pts, packet.dts = TICK, round(t / TICK), None
        yield packet, t


class Clock:
    """Turns a file's timestamps into seconds from its start.

    Where they step back, as between a recorder's segments, the next frame follows the last.
    Where they jump forward and stay there, the gap is kept, since play may have gone on unseen.
    """

    def __init__(self, step: float, reorder_depth: int, start: float | None) -> None:
        """`reorder_depth` is how many frames may be stored before one that is shown earlier."""
        self.restarted = False  # Whether the file's clock restarted at the latest packet.
        self._step = step
        self._offset = None if start is None else -start
        self._stamp: float | None = None
        self._latest = [-math.inf] * (max(reorder_depth, _USUAL_REORDER) + 1)  # Sorted.

    def place(self, stamp: float | None, is_key: bool, ahead: float | None) -> float:
        """The time of the next packet.

        `ahead` is the timestamp of the one _LOOK_AHEAD packets later.
        """
        latest, self.restarted = self._latest[-1], False
        t = following = 0.0 if latest == -math.inf else latest + self._step
        if stamp is not None and stamp != self._stamp:
            if self._offset is None:
                self._offset = following - stamp
            stamped = stamp + self._offset
            earliest = (latest if is_key else self._latest[0]) - _JITTER_S
            if ahead is not None and self._is_stray(stamped, earliest, ahead + self._offset):
                pass
            elif stamped < earliest:
                self._offset, self.restarted = following - stamp, True
            else:
                t = stamped
        self._stamp = stamp
        self._latest = sorted([*self._latest, t])[1:]
        return t

    def _is_stray(self, t: float, earliest: float, ahead: float) -> bool:
        """Whether a timestamp is an outlier among the packets before and after it."""
        if earliest <= t <= ahead or ahead <= self._latest[-1]:
            return False
        return abs(ahead - _LOOK_AHEAD * self._step - t) > _STRAY_S
