"""A live camera: read without pause, reconnected for ever, its frames stamped at capture."""

import math
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, Full, Queue
from threading import Event, Thread
from typing import TypeAlias, cast

import av
from av.container import InputContainer

from hardware.camera.logins import Logins
from hardware.camera.problems import CameraProblem, problem_of
from hardware.camera.recorder import Recorder, browsers_play, can_copy_file
from hardware.camera.sources import Source, host_and_login, kind_of_source, open_source
from hardware.camera.timestamps import Stamps
from hardware.errors import InputError
from hardware.video.container import container_aspect
from hardware.video.decoder import Decoder
from hardware.video.frame import Frame
from hardware.video.timeline import TICK, Packet, timed_packets

_QUEUED_PACKETS = 200
# Once frames lag by the first of these, they are dropped until they lag by only the second. After a
# gap the whole table is read again, which is slow. With less slack, that alone would cause another
# gap.
_DROP_FROM_S, _FRESH_S = 3.0, 0.3
_WARM_UP_S = 0.3
_RECONNECT_S = (0.5, 4.0)
_STUCK_S = 15.0
_KEY_FRAME_WITHIN_S = 5.0

_Timed: TypeAlias = Generator[tuple[Packet, float], None, None]


@dataclass(frozen=True)
class _Queued:
    packet: Packet
    decoder: Decoder
    copied: bool  # The packet was recorded as it came, so its frames need no encoding.
    came: float


class Camera:
    """One thread reads and records; whoever calls `frames` decodes."""

    def __init__(
        self,
        source: Source,
        now: Callable[[], float],
        recorder: Recorder | None,
        file_from: float = 0.0,
    ) -> None:
        """`file_from` is the seconds of a video file to skip, the first time through."""
        self.problem: str | None = None  # Why there is no picture. It never has the address.
        self.received = 0
        self.dropped = 0  # Frames that this PC was too slow for.
        self.damaged = 0  # Frames that came broken or out of order.
        self.behind = False
        self.file_start: float | None = None  # When the file's own time was zero.
        self._source, self._now, self._recorder = source, now, recorder
        self._file_from = file_from
        self._kind = kind_of_source(source.address)
        self._logins: Logins | None = None
        if self._kind == "rtsp":
            folder = Path(source.logins) if source.logins else None
            self._logins = Logins(folder, *host_and_login(source.address))
        self._queue: Queue[_Queued] = Queue(_QUEUED_PACKETS)
        self._latest = -math.inf
        self._alive_at = time.monotonic()
        self._stopping = Event()
        self._thread = Thread(target=self._run, name="camera", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join(1)

    @property
    def stuck(self) -> bool:
        """A read has outlasted its timeout, and only a new process will get out of it."""
        return not self._thread.is_alive() or time.monotonic() - self._alive_at > _STUCK_S

    def frames(self, wait: float) -> Iterator[Frame]:
        """The frames of the next packet, if one comes within `wait` seconds."""
        try:
            queued = self._queue.get(timeout=wait)
            frames = queued.decoder.decode(queued.packet)
        except Empty:
            return
        except av.FFmpegError:
            self.damaged += 1
            return
        for frame in frames:
            if frame.t <= self._latest or frame.picture.is_corrupt:
                self.damaged += 1
                continue
            self._latest = frame.t
            if self._recorder and not queued.copied:
                self._recorder.encode(frame)
            lag = self._now() - frame.t - self._source.latency
            # After a stall, a camera delivers old frames. This PC is to blame only if the packet
            # also waited in our queue.
            waited = self._now() - queued.came > _FRESH_S
            self.behind = lag > _FRESH_S if self.behind else lag > _DROP_FROM_S and waited
            self.behind &= not self._queue.empty()
            if self.behind:
                self.dropped += 1
            else:
                yield frame

    def _run(self) -> None:
        pause = _RECONNECT_S[0]
        is_file = self._kind == "file"
        while not self._stopping.is_set():
            self._alive_at, before = time.monotonic(), self.received
            try:
                container, stream = self._connect()
                with container:
                    self._read(container, stream)
                self.problem = "the video has ended" if is_file else "the stream has ended"
            except InputError as error:
                self.problem = error.cause
            except (av.FFmpegError, OSError) as error:
                self.problem = problem_of(error, self._kind == "usb")
            while (
                is_file
                and self.file_start is not None
                and not self._source.loop
                and not self._pause(1)
            ):
                pass
            pause = _RECONNECT_S[0] if self.received > before else min(2 * pause, _RECONNECT_S[1])
            self._pause(pause)

    def _pause(self, seconds: float) -> bool:
        self._alive_at = time.monotonic()
        return self._stopping.wait(seconds)

    def _connect(self) -> tuple[InputContainer, av.VideoStream]:
        if (logins := self._logins) is None:
            return open_source(self._source)
        with logins.turn():
            self._alive_at = time.monotonic()
            if not logins.wait_s():
                try:
                    opened = open_source(self._source)
                except (av.HTTPUnauthorizedError, av.HTTPForbiddenError):
                    logins.refused()
                else:
                    logins.accepted()
                    return opened
        minutes = math.ceil(logins.wait_s() / 60)
        raise OSError(None, f"{CameraProblem.LOGIN_REFUSED}; the next try is in {minutes} min")

    def _read(self, container: InputContainer, stream: av.VideoStream) -> None:
        if self._kind == "file":
            # Only the stream's own decoder applies a file's rotation, so no GPU is used for files.
            decoder = Decoder(stream.codec_context, aspect=container_aspect(stream))
            copied = can_copy_file(Path(self._source.address))
            packets = self._paced(container, stream)
        else:
            decoder = Decoder(stream.codec_context, self._source.decoder)
            copied = browsers_play(stream)
            packets = self._stamped(container, stream)
        with closing(packets):
            whole = False  # After a lost packet, nothing decodes until the next key frame.
            for packet, t in self._from_a_key_frame(packets):
                packet.time_base, packet.pts, packet.dts = TICK, round(t / TICK), None
                if self._recorder and copied:
                    self._recorder.copy(packet, t, stream)
                queued = _Queued(packet, decoder, copied, self._now())
                whole = (whole or packet.is_keyframe) and self._enqueue(queued)
                self.dropped += not whole

    def _from_a_key_frame(self, packets: _Timed) -> _Timed:
        """Skip the packets before the first key frame, since they cannot be decoded."""
        joined, started = self._now(), False
        for packet, t in packets:
            if self._stopping.is_set():
                return
            self._alive_at = time.monotonic()
            self.received += 1
            started |= packet.is_keyframe
            overdue = not started and self._now() > joined + _KEY_FRAME_WITHIN_S
            self.problem = CameraProblem.NO_KEY_FRAME if overdue else None
            if started:
                yield packet, t

    def _enqueue(self, queued: _Queued) -> bool:
        try:
            self._queue.put_nowait(queued)
        except Full:
            return False
        return True

    def _stamped(self, container: InputContainer, stream: av.VideoStream) -> _Timed:
        stamps, held = Stamps(), []
        # Packets that were buffered while connecting arrive in a burst. Hold them until later
        # packets have shown the offset between the camera's clock and ours.
        warm = self._now() + _WARM_UP_S
        with closing(cast(Generator[Packet, None, None], container.demux(stream))) as demuxed:
            for packet in map(_own_copy, demuxed) if self._kind == "usb" else demuxed:
                if not packet.size:
                    continue
                arrival = self._now() - self._source.latency
                stamp = None if packet.pts is None else float(packet.pts * packet.time_base)
                if stamp is not None:
                    stamps.add(stamp, arrival)
                held.append((packet, stamp, arrival))
                if self._now() > warm or len(held) >= _QUEUED_PACKETS:
                    for each, stamp, arrival in held:
                        yield each, arrival if stamp is None else stamp + stamps.offset
                    held.clear()

    def _paced(self, container: InputContainer, stream: av.VideoStream) -> _Timed:
        skipped, self._file_from = self._file_from, 0.0
        self.file_start = start = self._now() - skipped
        for packet, t in timed_packets(container, stream):
            if skipped and t < skipped:
                continue
            while (early := start + t - self._now()) > 0 and not self._pause(min(early, 1)):
                pass
            yield packet, start + t


def _own_copy(packet: Packet) -> Packet:
    """Copy a USB camera's packet out of the driver's memory, which is unmapped on closing.

    Even freeing the original after that is unsafe, so nothing may keep a reference to it.
    """
    own: Packet = av.Packet(packet.size)  # Given a size, it adds the padding that decoders need.
    if packet.size:
        own.update(bytes(packet))
        own.time_base, own.pts, own.is_keyframe = packet.time_base, packet.pts, packet.is_keyframe
    return own
