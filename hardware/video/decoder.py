"""Decodes packets into timed frames, on the CPU or on a GPU."""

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
_MOST_HELD = 17  # The most frames that an H.264 or H.265 decoder holds back.


class Decoder:
    """Decodes one stream. Its packets must have their `pts` in TICKs.

    `device` is FFmpeg's name for a kind of GPU. If that fails, the CPU takes over. `aspect`
    overrules the codec's pixel aspect ratio.
    """

    def __init__(
        self, software: VideoCodecContext, device: str | None = None, aspect: Fraction | None = None
    ) -> None:
        software.thread_count = 1  # Threads add delay, and each table has its own process.
        # Save time by skipping the deblocking filter on frames that no other frame refers to. Their
        # artefacts cannot spread.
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
        """Decode a packet into frames, in presentation order. Pass None at the end to flush."""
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
                raise  # The data is damaged, so the CPU would do no better.
            except av.FFmpegError as error:
                self._give_up(error)
        return self._software.decode(packet)

    def _give_up(self, error: Exception) -> None:
        self._hardware = None
        _log.warning("%s cannot decode this camera (%s), so the CPU does", self._device, error)


class _ShowingTimes:
    """Gives each picture its presentation time, even if B-frames were stamped in decoding order.

    AVI files, and files made from a raw stream, are stamped that way. A decoder outputs pictures in
    presentation order, so each picture takes the earliest timestamp that is still unused.
    """

    def __init__(self) -> None:
        self._unused: list[int] = []  # Sorted.
        self._last = -math.inf
        self._stamps_are_reordered = False  # If so, they are real presentation times.

    def add(self, pts: int) -> None:
        self._stamps_are_reordered |= pts < self._last
        self._last = pts
        insort(self._unused, pts)
        del self._unused[:-_MOST_HELD]

    def take(self, picture: av.VideoFrame, is_reordered: bool) -> float:
        pts = picture.pts or 0
        is_true = self._stamps_are_reordered or not is_reordered
        if is_true or picture.key_frame:  # Earlier timestamps belong to lost pictures.
            del self._unused[: bisect_left(self._unused, pts)]
        earliest = self._unused.pop(0) if self._unused else pts
        return float((pts if is_true else earliest) * TICK)


def _on_device(software: VideoCodecContext, device: str) -> VideoCodecContext:
    """Make a separate GPU decoder.

    The stream's own must stay unchanged, as the recorder copies it.
    """
    decoder = av.CodecContext.create(software.name, "r", HWAccel(device, None, True))
    if not (isinstance(decoder, VideoCodecContext) and decoder.is_hwaccel):
        raise ValueError(f"this build of PyAV does not offer it for {software.name}")
    decoder.extradata, decoder.thread_count = software.extradata, 1
    return decoder
