"""Reads a video file as upright frames, each with its own time."""

import math
from collections import deque
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Self

import av

from hardware.errors import InputError
from hardware.video.container import container_aspect, open_video
from hardware.video.decoder import Decoder
from hardware.video.frame import Frame
from hardware.video.joins import without_cuts
from hardware.video.timeline import Packet, container_kind, frame_rate, timed_packets

_SHORTFALL_S = 1.5  # A video may end this much before its stated length and still count as whole.
_LEAST_STEP_S = 0.001
# These containers state no length. FFmpeg estimates one from the first and last timestamps.
_STREAMED = {"mpegts", "mpeg", "dhav"}


class VideoFile:
    """Raises InputError for a file that is missing, empty, cut off or of an unknown kind."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._container, self._stream = open_video(path)
        self.rate = frame_rate(self._stream)
        self.duration = self._stated_duration()  # It becomes None if frames go on past it.
        self._stored_until = 0.0  # The time of the latest packet read.
        self._restarts: deque[float] = deque()

    def _stated_duration(self) -> float | None:
        container, stream = self._container, self._stream
        if stream.duration and stream.time_base:
            return float(stream.duration * stream.time_base)
        if not container.duration or len(container.streams) > 1:  # The sound may be longer.
            return None
        # Matroska and FLV usually state the end time as their duration, so subtract a late start.
        late = max(container.start_time or 0, 0)
        return (container.duration - (late if late < container.duration else 0)) / av.time_base

    def frames(self, start: float = 0.0) -> Iterator[Frame]:
        """Every frame from `start` seconds on, with rising times. Call it once.

        Frames that cannot be decoded, and a cut between two recordings, leave a gap in time, which
        is reported as a blind spell.
        """
        t = -math.inf
        for frame in without_cuts(self._decoded(start), self._restarts):
            t = frame.t = max(frame.t, t + _LEAST_STEP_S, 0.0)
            if self.duration and t > self.duration + _SHORTFALL_S:
                self.duration = None
            if t >= start:
                yield frame
        self._check_whole(t)

    def _decoded(self, start: float) -> Iterator[Frame]:
        decoder = Decoder(self._stream.codec_context, aspect=container_aspect(self._stream))
        try:
            for packet in chain(self._packets(start), [None]):
                try:
                    yield from decoder.decode(packet)
                except av.InvalidDataError:
                    continue
        except av.FFmpegError as error:
            raise InputError(
                self._path, f"the video is damaged: {error.strerror}", "damaged"
            ) from error

    def _packets(self, start: float) -> Iterator[Packet]:
        """Packets from the last key frame before `start`.

        The file is read from its beginning, because seeking fails if its clock restarts.
        """
        lead_in: list[Packet] = []
        for packet, t in timed_packets(self._container, self._stream, self._restarts):
            self._stored_until = max(self._stored_until, t)
            if packet.is_keyframe and t <= start:
                lead_in.clear()
            lead_in.append(packet)
            if self._stored_until >= start:
                yield from lead_in
                lead_in.clear()
        yield from lead_in

    def _check_whole(self, last: float) -> None:
        """Raise InputError if the end is unreadable, which must not pass for "no incidents"."""
        if last < 0:
            raise InputError(self._path, "the video is cut off before its first picture", "cut-off")
        is_stated = container_kind(self._container) not in _STREAMED
        if is_stated and self.duration and last + 1 / self.rate < self.duration - _SHORTFALL_S:
            cause = f"the video is cut off at {last:.1f} s of {self.duration:.1f} s"
            raise InputError(self._path, cause, "cut-off")
        if last + 1 / self.rate < self._stored_until - _SHORTFALL_S:
            cause = (
                f"the video is damaged from {last:.1f} s to its end at {self._stored_until:.1f} s"
            )
            raise InputError(self._path, cause, "damaged")

    def close(self) -> None:
        self._container.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
