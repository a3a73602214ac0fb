"""Decodes packets into frames that have their time: on the CPU, or on a GPU while that works."""

import logging
import math
from bisect import bisect_left, insort
from fractions import Fraction

import av
from av.codec.hwaccel import HWAccel
from av.video.codeccontext import VideoCodecContext
from av.video.reformatter import VideoReformatter

from hardware.video.frame import Frame
from hardware.video.timeline import TICK, Packet

_log = logging.getLogger(__name__)
_MOST_HELD = 17  # Frames, by an H.264 or H.265 decoder.


class Decoder:
    """For one stream, whose packets have their `pts` in TICKs.

    `device` is FFmpeg's name for a kind of GPU. `aspect` overrules the codec's shape of a pixel.
    """

    def __init__(
        self, software: VideoCodecContext, device: str | None = None, aspect: Fraction | None = None
    ) -> None:
        software.thread_count = 1  # Threads add delay, and tables are many.
        # No other frame refers to these, so their unsmoothed edges spread no further.
        software.options = {"skip_loop_filter": "noref"}
        self._software, self._device, self._aspect = software, device, aspect
        self._converters = (VideoReformatter(), VideoReformatter())
        self._times = _ShowingTimes()
        self._keyed_at = -math.inf
        self._hardware: VideoCodecContext | None = None
        try:
            self._hardware = _on_device(software, device) if device else None
        except (av.FFmpegError, RuntimeError, ValueError) as error:
            self._give_up(error)

    def decode(self, packet: "Packet | None") -> list[Frame]:
        """In the order of showing. None ends the stream, and gives the frames still held."""
        pictures = self._pictures(packet)
        if packet is not None and not packet.is_discard:
            self._times.add(packet.pts or 0)
        context = self._hardware or self._software
        aspect = self._aspect or context.sample_aspect_ratio
        frames = []
        for picture in pictures:
            t = self._times.take(picture, context.has_b_frames)
            frame = Frame(picture, t, self._converters, aspect)
            frame.keyed_at = self._keyed_at = t if picture.key_frame else self._keyed_at
            frames.append(frame)
        return frames

    def _pictures(self, packet: "Packet | None") -> list[av.VideoFrame]:
        if self._hardware:
            try:
                return self._hardware.decode(packet)
            except av.InvalidDataError:
                raise  # The stream's fault.
            except av.FFmpegError as error:
                self._give_up(error)
        return self._software.decode(packet)

    def _give_up(self, error: Exception) -> None:
        self._hardware = None
        _log.warning("%s cannot decode this camera (%s), so the CPU does", self._device, error)


class _ShowingTimes:
    """Gives each picture its time, also where B-frames were stamped in the order of decoding.

    AVI files, and anything made from a raw stream, are stamped so. A decoder gives its pictures in
    the order of showing, so each takes the earliest time that no picture has yet had.
    """

    def __init__(self) -> None:
        self._unused: list[int] = []  # Sorted.
        self._last = -math.inf
        self._stamps_are_reordered = False  # If so, they are true showing times.

    def add(self, pts: int) -> None:
        self._stamps_are_reordered |= pts < self._last
        self._last = pts
        insort(self._unused, pts)
        del self._unused[:-_MOST_HELD]

    def take(self, picture: av.VideoFrame, is_reordered: bool) -> float:
        pts = picture.pts or 0
        is_true = self._stamps_are_reordered or not is_reordered
        if is_true or picture.key_frame:  # Any earlier times were those of lost pictures.
            del self._unused[: bisect_left(self._unused, pts)]
        earliest = self._unused.pop(0) if self._unused else pts
        return float((pts if is_true else earliest) * TICK)


def _on_device(software: VideoCodecContext, device: str) -> VideoCodecContext:
    """A decoder of its own, since the stream's must go on describing what is recorded."""
    decoder = av.CodecContext.create(software.name, "r", HWAccel(device, None, True))
    if not (isinstance(decoder, VideoCodecContext) and decoder.is_hwaccel):
        raise ValueError(f"this build of PyAV does not offer it for {software.name}")
    decoder.extradata, decoder.thread_count = software.extradata, 1
    return decoder
