"""Continuous recording as short MPEG-TS files, which stay readable wherever they are cut off.

A segment is named by the millisecond of the table's clock at which it starts.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from threading import Lock

import av
from av.container import InputContainer, OutputContainer

from hardware.camera.sources import Source, open_source
from hardware.errors import InputError
from hardware.video.frame import Frame
from hardware.video.reader import VideoFile

TICK = Fraction(1, 90_000)
LEAD_S = 2  # A segment's own time at its start, which leaves room for earlier decoding times.
SEGMENT_S = 10.0
_REORDER_TICKS = 60_000


def can_copy(container: InputContainer, is_file: bool) -> bool:
    """Whether browsers play the stream as it is, and it lies the way up that it is watched."""
    decoder = container.streams.video[0].codec_context
    if decoder.name != "h264" or decoder.pix_fmt not in ("yuv420p", "yuvj420p", None):
        return False
    if not is_file:
        return True
    with av.open(container.name) as again:
        return not any(
            picture.rotation for picture, _ in zip(again.decode(video=0), [0], strict=False)
        )


def timed_packets(container: InputContainer) -> Iterator[tuple[av.Packet, float]]:  # type: ignore[type-arg]
    """A file's packets, with their time from its start."""
    stream = container.streams.video[0]
    t = 0.0
    for packet in container.demux(stream):
        if packet.pts is not None:
            t = float((packet.pts - (stream.start_time or 0)) * packet.time_base)
        elif packet.size:
            t += 1 / float(stream.guessed_rate or 15)
        if packet.size:
            yield packet, t


class Recorder:
    """Never raises: a full or failing disk costs footage and nothing else."""

    def __init__(self, folder: Path, least_free: float) -> None:
        self.recording = False
        self._folder, self._least_free = folder, least_free
        self._output: OutputContainer | None = None
        self._start = float("-inf")
        self._shape: object = None  # What the open segment was set up for.
        self._dts = 0
        self._lock = Lock()

    def copy(self, packet: av.Packet, t: float, stream: av.VideoStream) -> None:  # type: ignore[type-arg]
        with self._guarded():
            if stream is not self._shape:
                self._close()
            if packet.is_keyframe and self._due(t, stream) and (output := self._open(t)):
                output.add_stream_from_template(stream, opaque=True)
            if self._output is None:
                return
            own = av.Packet(bytes(packet))
            own.stream, own.time_base = self._output.streams[0], TICK
            own.is_keyframe, pts = packet.is_keyframe, self._ticks(t)
            # Cameras' own decoding times are often missing or out of order.
            self._dts = max(self._dts + 1, pts - _REORDER_TICKS)
            own.dts, own.pts = self._dts, max(pts, self._dts)
            self._output.mux(own)

    def encode(self, picture: av.VideoFrame | None, frame: Frame) -> None:
        """`picture` is the frame as it was decoded, which saves converting it twice."""
        with self._guarded():
            if picture is None or picture.rotation:
                picture = av.VideoFrame.from_ndarray(frame.image(), "bgr24")
            if self._due(frame.t, frame.size) and (output := self._open(frame.t)):
                options = {"preset": "ultrafast", "tune": "zerolatency", "crf": "26", "g": "30"}
                new = output.add_stream("libx264", 15, options | {"threads": "1"})
                new.width, new.height = (side // 2 * 2 for side in frame.size)
                new.pix_fmt, new.codec_context.time_base = "yuv420p", TICK
            if self._output is None:
                return
            picture.pts, picture.time_base = self._ticks(frame.t), TICK
            picture.pict_type = av.video.frame.PictureType.NONE  # MJPEG's are all key frames.
            self._output.mux(self._output.streams.video[0].encode(picture))

    def close(self) -> None:
        with self._guarded():
            self._close()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except (OSError, av.FFmpegError):
                self._close()
            self.recording = self._output is not None

    def _ticks(self, t: float) -> int:
        return round((t - self._start + LEAD_S) / TICK)

    def _due(self, t: float, shape: object) -> bool:
        due = t >= self._start + SEGMENT_S or shape != self._shape
        self._shape = shape
        return due

    def _open(self, t: float) -> OutputContainer | None:
        self._close()
        self._start, self._dts = round(max(t, 0), 3), 0
        self._folder.mkdir(parents=True, exist_ok=True)
        if shutil.disk_usage(self._folder).free > self._least_free:
            path = self._folder.resolve() / f"{round(self._start * 1000):014}.ts"
            options = {"mpegts_copyts": "1", "flush_packets": "1"}
            self._output = av.open(str(path), "w", "mpegts", options)
        return self._output

    def _close(self) -> None:
        output, self._output = self._output, None
        if output:
            with suppress(OSError, av.FFmpegError):
                output.close()


def record_file(video: Path, folder: Path, least_free: float) -> None:
    """Store a video as if it had been recorded from a camera, with its own times."""
    recorder = Recorder(folder, least_free)
    try:
        with open_source(Source(str(video.resolve()))) as container:
            if can_copy(container, is_file=True):
                for packet, t in timed_packets(container):
                    recorder.copy(packet, t, container.streams.video[0])
                return
        with VideoFile(video) as source:
            for frame in source.frames():
                recorder.encode(None, frame)
    except av.FFmpegError as error:
        raise InputError(video, f"the video is damaged: {error.strerror}") from error
    finally:
        recorder.close()
