"""Reads a table's recording back, by the table's clock."""

import math
import os
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

import av
from av.container import InputContainer

from hardware.camera.recorder import LEAD_S
from hardware.video.decoder import Decoder
from hardware.video.frame import Frame
from hardware.video.timeline import TICK, Packet

_READ_PAST_END_S = 0.7  # A frame can be stored after frames that are shown up to this much later.
_ROUNDING_S = 1e-3
_SEGMENT = re.compile(r"[0-9]{14}\.ts")


def _start_of(name: str) -> float:
    return int(name.removesuffix(".ts")) / 1000


class Footage:
    """One table's recording. A segment that is damaged, or deleted while being read, is a gap."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def segments(self, since: float = -math.inf) -> Iterator[tuple[float, Path]]:
        """Each segment's start and path, oldest first, beginning with the one that holds `since`.

        A table has 35,000 segments a week, so each path is made only when it is asked for.
        """
        try:
            names = sorted(filter(_SEGMENT.fullmatch, os.listdir(self._folder)))  # noqa: PTH208
        except OSError:
            return
        first = max(bisect_right(names, since, key=_start_of) - 1, 0)
        for name in names[first:]:
            yield _start_of(name), self._folder / name

    def _packets(self, start: float, end: float) -> Iterator[tuple[InputContainer, Packet, float]]:
        """Packets with their times, in decoding order, from the last key frame up to `start`."""
        for begins, path in takewhile(lambda found: found[0] <= end, self.segments(start)):
            with (
                suppress(OSError, av.FFmpegError),
                av.open(str(path.resolve()), "r", "mpegts") as file,
            ):
                timed = [
                    (packet, begins + float(packet.pts * packet.time_base) - LEAD_S)
                    for packet in (file.demux(video=0) if file.streams.video else ())
                    if packet.pts is not None
                ]
                keys = [
                    i for i, (packet, t) in enumerate(timed) if packet.is_keyframe and t <= start
                ]
                if timed and max(t for _, t in timed) >= start:
                    for packet, t in timed[max(keys, default=0) :]:
                        if t > end + _READ_PAST_END_S:
                            return
                        yield file, packet, t

    def frames(
        self,
        start: float,
        end: float,
        is_needed: Callable[[float], bool] = lambda t: True,
        threads: int = 1,
    ) -> Iterator[Frame]:
        """Decode the frames between these times.

        A frame that is not needed is skipped, unless other frames refer to it.
        """
        latest = start - _ROUNDING_S
        for frame in self._decoded(start, end, is_needed, threads):
            if latest < frame.t <= end:
                latest = frame.t
                yield frame

    def _decoded(
        self, start: float, end: float, is_needed: Callable[[float], bool], threads: int
    ) -> Iterator[Frame]:
        # One decoder for all segments, as the first frames of one can refer to the one before.
        context = av.CodecContext.create("h264", "r")
        decoder = Decoder(context)
        context.thread_count, context.thread_type = threads, "FRAME"
        for _, packet, t in self._packets(start, end):
            packet.pts, packet.dts = round(t / TICK), None
            needed = start - _ROUNDING_S <= t <= end and is_needed(t)
            context.skip_frame = "DEFAULT" if needed else "NONREF"
            with suppress(av.FFmpegError):
                yield from decoder.decode(packet)
        with suppress(av.FFmpegError):
            yield from decoder.decode(None)

    def copy(self, start: float, end: float, path: Path) -> float | None:
        """Copy a stretch into an MP4 without re-encoding it.

        Returns the time of its first frame, or None if nothing was recorded.
        """

        def packets() -> Iterator[tuple[InputContainer, Packet, float]]:
            return takewhile(lambda found: found[2] <= end, self._packets(start, end))

        # MP4 needs decoding times. A first pass makes them by sorting the showing times, and moving
        # them early enough that no frame is shown before it is decoded.
        if not (times := [t for _, _, t in packets()]):
            return None
        shown = [round((t - times[0]) / TICK) for t in times]
        # Adding the index keeps them strictly rising.
        decoded = [ticks + index for index, ticks in enumerate(sorted(shown))]
        delay = max(d - s for d, s in zip(decoded, shown, strict=True))
        with av.open(str(path.resolve()), "w", "mp4", {"movflags": "faststart"}) as output:
            for (file, packet, _), pts, dts in zip(packets(), shown, decoded, strict=False):
                if not output.streams:
                    output.add_stream_from_template(file.streams.video[0], opaque=True)
                packet.stream, packet.time_base = output.streams[0], TICK
                packet.pts, packet.dts = pts, dts - delay
                output.mux(packet)
        return times[0]
