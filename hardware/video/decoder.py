"""How pictures are decoded: lightly in software, or on a device for as long as that works."""

import logging

import av
from av.codec.hwaccel import HWAccel
from av.video.codeccontext import VideoCodecContext

_log = logging.getLogger(__name__)


def decode_lightly(decoder: VideoCodecContext) -> None:
    decoder.thread_count = 1  # Threads add delay, and tables are many.
    # A frame that no other refers to has few edges of its own to smooth, and passes no error on.
    decoder.options = {"skip_loop_filter": "noref"}


class Decoder:
    """For one connection to a camera. `device` is FFmpeg's name for a kind, such as "cuda"."""

    def __init__(self, software: VideoCodecContext, device: str | None) -> None:
        decode_lightly(software)
        self._software, self._device = software, device
        self._hardware: VideoCodecContext | None = None
        try:
            self._hardware = _on_device(software, device) if device else None
        except (av.FFmpegError, RuntimeError, ValueError) as error:
            self._give_up(error)

    def decode(self, packet: av.Packet) -> list[av.VideoFrame]:  # type: ignore[type-arg]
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


def _on_device(software: VideoCodecContext, device: str) -> VideoCodecContext:
    """A decoder of its own, since the stream's must go on describing what is recorded."""
    decoder = av.CodecContext.create(software.name, "r", HWAccel(device, None, True))
    if not (isinstance(decoder, VideoCodecContext) and decoder.is_hwaccel):
        raise ValueError(f"this build of PyAV does not offer it for {software.name}")
    decoder.extradata, decoder.thread_count = software.extradata, 1
    return decoder
