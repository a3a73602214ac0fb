"""Continuous recording as short MPEG-TS files, which stay readable wherever they are cut off.

A segment is named by the millisecond of the table's clock at which it starts.
"""

import shutil
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from threading import Lock

import av
from av.container import OutputContainer

from hardware.errors import InputError
from hardware.video.container import container_aspect, open_video
from hardware.video.frame import Frame
from hardware.video.reader import VideoFile
from hardware.video.timeline import TICK, Packet, timed_packets

# A segment's timestamps start at this many seconds, so that decoding times, which come earlier, are
# never negative.
LEAD_S = 2
SEGMENT_S = 10.0
_REORDER_TICKS, _MOST_REORDERED = 60_000, 17
_SAMPLED = 60  # Packets, from the start of a file.


def browsers_play(stream: av.VideoStream) -> bool:
    """Whether a stream can be recorded without encoding it again."""
    decoder = stream.codec_context
    return decoder.name == "h264" and decoder.pix_fmt in ("yuv420p", "yuvj420p", None)


def can_copy_file(video: Path) -> bool:
    """Whether a file's packets can be recorded without re-encoding.

    Browsers must be able to play them, and they must not depend on a rotation or an aspect ratio
    that only the container states.
    """
    container, stream = open_video(video)
    with container:
        if not browsers_play(stream) or container_aspect(stream):
            return False
        packets = [packet for packet, _ in islice(timed_packets(container, stream), _SAMPLED)]
        times = [packet.pts or 0 for packet in packets]
        if stream.codec_context.has_b_frames and times == sorted(times):
            return False  # Its B-frames have no presentation times, as in AVI.
        for packet in packets:
            with suppress(av.InvalidDataError):
                for picture in stream.decode(packet):
                    return not picture.rotation
        return True


class Recorder:
    """Writes a table's segments. It never raises, so a full or failing disk loses only footage."""

    def __init__(self, folder: Path, least_free: float) -> None:
        self.recording = False
        self._folder, self._least_free = folder, least_free
        self._output: OutputContainer | None = None
        self._start = float("-inf")
        self._shape: object = None  # What the open segment was set up for.
        self._dts = 0
        self._recent: deque[int] = deque(maxlen=_MOST_REORDERED)  # Presentation times.
        self._lock = Lock()

    def copy(self, packet: Packet, t: float, stream: av.VideoStream) -> None:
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
            # Cameras' own decoding times are often missing or out of order. Ours stay behind all
            # recent frames, since B-frames from before a gap are stored after it.
            self._recent.append(pts)
            self._dts = max(self._dts + 1, min(self._recent) - _REORDER_TICKS)
            own.dts, own.pts = self._dts, max(pts, self._dts)
            self._output.mux(own)

    def encode(self, frame: Frame) -> None:
        with self._guarded():
            picture = frame.picture
            if picture.rotation:
                picture = av.VideoFrame.from_ndarray(frame.image(), "bgr24")
            if self._due(frame.t, frame.size) and (output := self._open(frame.t)):
                options = {"preset": "ultrafast", "tune": "zerolatency", "crf": "26", "g": "30"}
                new = output.add_stream("libx264", 15, options | {"threads": "1"})
                new.width, new.height = (side // 2 * 2 for side in frame.size)
                new.pix_fmt, new.codec_context.time_base = "yuv420p", TICK
                # Unless told, a player would guess at the colours.
                new.codec_context.color_range = picture.color_range
                if not picture.format.is_rgb:
                    new.codec_context.colorspace = picture.colorspace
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
        self._recent.clear()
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


def record_file(
    video: Path,
    folder: Path,
    least_free: float,
    progress: Callable[[float], object] = lambda t: None,
) -> None:
    """Store a video as if a camera had recorded it. `progress` is told the seconds done."""
    recorder = Recorder(folder, least_free)
    try:
        if can_copy_file(video):
            container, stream = open_video(video)
            with container:
                for packet, t in timed_packets(container, stream):
                    recorder.copy(packet, t, stream)
                    progress(t)
        else:
            with VideoFile(video) as source:
                for frame in source.frames():
                    recorder.encode(frame)
                    progress(frame.t)
    except av.FFmpegError as error:
        raise InputError(video, f"the video is damaged: {error.strerror}", "damaged") from error
    finally:
        recorder.close()
