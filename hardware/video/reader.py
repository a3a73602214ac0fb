"""Video files in: upright frames with their own time."""

from collections.abc import Iterator
from pathlib import Path
from types import TracebackType
from typing import Self

import av
from av.video.reformatter import VideoReformatter

from hardware.errors import InputError
from hardware.video.decoder import decode_lightly
from hardware.video.frame import Frame

_MAX_PIXELS = 8192 * 4352
# Playlists and the like make FFmpeg open other files and addresses, so only real containers pass.
CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,h264,hevc"
_SHORTFALL_S = 1.5  # How much less than the promised length still counts as whole.


class VideoFile:
    """Raises InputError for a file that is missing, empty, cut off or not a video."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            if path.is_dir():
                raise InputError(path, "this is a folder, not a video")
            if path.stat().st_size == 0:
                raise InputError(path, "the file is empty")
            self._file = path.open("rb")
        except OSError as error:
            raise InputError(path, error.strerror) from error
        try:
            options = {"format_whitelist": CONTAINERS, "protocol_whitelist": "none"}
            self._container = av.open(self._file, "r", options=options)
        except (av.FFmpegError, OSError) as error:
            self._file.seek(4)
            is_mp4 = self._file.read(4) == b"ftyp"
            self._file.close()
            cause = "the video is cut off: its index is missing" if is_mp4 else "not a video"
            raise InputError(path, cause) from error
        stream = self._container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
            self.close()
            raise InputError(path, "not a video: it holds no picture that can be decoded")
        if stream.width * stream.height > _MAX_PIXELS:
            self.close()
            raise InputError(path, f"{stream.width} x {stream.height} is over the limit of 8K")
        decode_lightly(stream.codec_context)
        self._stream = stream
        self.rate = float(stream.guessed_rate or 15)
        self.duration = self._promised_duration()

    def _promised_duration(self) -> float | None:
        stream = self._stream
        if stream.duration and stream.time_base:
            return float(stream.duration * stream.time_base)
        # The container's length is its longest stream's, which could be the sound.
        alone = len(self._container.streams) == 1
        return (
            self._container.duration / av.time_base if alone and self._container.duration else None
        )

    def frames(self, start: float = 0.0) -> Iterator[Frame]:
        """Frames from `start` seconds on. Time comes from timestamps, as frame rates vary."""
        stream = self._stream
        origin = float((stream.start_time or 0) * (stream.time_base or 0))
        if start > 0 and stream.time_base:
            self._container.seek(int((origin + start) / stream.time_base), stream=stream)
        converters = [VideoReformatter(), VideoReformatter()]
        t = -1 / self.rate
        for frame in self._decoded():
            stamped = t + 1 / self.rate if frame.pts is None else frame.time - origin
            if stamped > t:
                t = stamped
                if t >= start:
                    yield Frame(frame, t, converters)
        if t < 0:
            raise InputError(self._path, "the video is cut off before its first picture")
        if self.duration and t + 1 / self.rate < self.duration - _SHORTFALL_S:
            cause = f"the video is cut off at {t:.1f} s of {self.duration:.1f} s"
            raise InputError(self._path, cause)

    def _decoded(self) -> Iterator[av.VideoFrame]:
        try:
            for packet in self._container.demux(self._stream):
                try:
                    yield from self._stream.decode(packet)
                except av.InvalidDataError:
                    continue  # Lost frames leave a gap in time, which is reported as blind.
        except av.FFmpegError as error:
            raise InputError(self._path, f"the video is damaged: {error.strerror}") from error

    def close(self) -> None:
        self._container.close()
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self.close()
