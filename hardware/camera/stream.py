"""A live camera: read without pause, reconnected for ever, its frames stamped at capture."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, Full, Queue
from threading import Event, Thread

import av
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from hardware.camera.recorder import TICK, Recorder, can_copy, timed_packets
from hardware.camera.sources import Source, kind_of_source, open_source
from hardware.camera.timestamps import Stamps
from hardware.video.decoder import Decoder
from hardware.video.frame import Frame

_QUEUED_PACKETS = 200
# From this far behind, frames are dropped until they are fresh again. Stopping any sooner would
# leave no time for the look at the whole table that a gap calls for, and so make another gap.
_STALE_S, _FRESH_S = 3.0, 0.3
_WARM_UP_S = 0.3
_RETRY_S = (0.5, 4.0)
_STUCK_S = 15.0


@dataclass(frozen=True)
class _Packet:
    data: av.Packet  # type: ignore[type-arg]
    decoder: Decoder
    copied: bool
    came: float


class Camera:
    """One thread reads and records; whoever calls `frames` decodes."""

    def __init__(self, source: Source, now: Callable[[], float], recorder: Recorder | None) -> None:
        self.problem: str | None = None  # Why there is no connection. It never has the address.
        self.received = self.dropped = 0
        self.behind = False
        self.file_start: float | None = None  # When the file's own time was zero.
        self._source, self._now, self._recorder = source, now, recorder
        self._queue: Queue[_Packet] = Queue(_QUEUED_PACKETS)
        self._converters = [VideoReformatter(), VideoReformatter()]
        self._latest = float("-inf")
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
        """What the next packet holds, if one comes within `wait` seconds."""
        try:
            packet = self._queue.get(timeout=wait)
            pictures = packet.decoder.decode(packet.data)
        except Empty:
            return
        except av.FFmpegError:
            self.dropped += 1
            return
        for picture in pictures:
            t = float((picture.pts or 0) * TICK)
            if t <= self._latest or picture.is_corrupt:
                self.dropped += 1
                continue
            self._latest = t
            frame = Frame(picture, t, self._converters)
            if self._recorder and not packet.copied:
                self._recorder.encode(picture, frame)
            lag = self._now() - t - self._source.latency
            # A camera that resumes lets go of its last frames late, through no fault of this PC.
            waited = self._now() - packet.came > _FRESH_S
            self.behind = lag > _FRESH_S if self.behind else lag > _STALE_S and waited
            self.behind &= not self._queue.empty()
            if self.behind:
                self.dropped += 1
            else:
                yield frame

    def _run(self) -> None:
        pause = _RETRY_S[0]
        is_file = kind_of_source(self._source.address) == "file"
        while not self._stopping.is_set():
            self._alive_at, before = time.monotonic(), self.received
            try:
                with open_source(self._source) as container:
                    self._read(container, is_file)
                self.problem = "the video has ended" if is_file else "the stream has ended"
            except av.error.ExitError:
                self.problem = "it sends nothing"
            except (av.FFmpegError, OSError) as error:
                self.problem = error.strerror  # Its other fields hold the address.
            while is_file and self.received and not self._source.loop and not self._pause(1):
                pass
            pause = _RETRY_S[0] if self.received > before else min(2 * pause, _RETRY_S[1])
            self._pause(pause)

    def _pause(self, seconds: float) -> bool:
        self._alive_at = time.monotonic()
        return self._stopping.wait(seconds)

    def _read(self, container: InputContainer, is_file: bool) -> None:
        if not container.streams.video or container.streams.video[0].codec_context is None:
            raise OSError(None, "it sends no picture that can be decoded")
        stream = container.streams.video[0]
        # Only the stream's own decoder knows which way up a file is.
        decoder = Decoder(stream.codec_context, None if is_file else self._source.decoder)
        copied = can_copy(container, is_file)
        whole = False  # After a lost packet nothing decodes until the next key frame.
        for packet, t in (self._paced if is_file else self._stamped)(container):
            self._alive_at, self.problem = time.monotonic(), None
            if self._stopping.is_set():
                return
            whole |= packet.is_keyframe
            self.received += 1
            packet.time_base, packet.pts, packet.dts = TICK, round(t / TICK), None
            if self._recorder and copied:
                self._recorder.copy(packet, t, stream)
            with suppress(Full):
                if whole:
                    self._queue.put_nowait(_Packet(packet, decoder, copied, self._now()))
                    continue
            whole = False
            self.dropped += 1

    def _stamped(self, container: InputContainer) -> Iterator[tuple[av.Packet, float]]:  # type: ignore[type-arg]
        stamps, held = Stamps(), []
        # What was buffered while connecting comes in a rush, and is dated by what follows it.
        warm = self._now() + _WARM_UP_S
        for packet in container.demux(container.streams.video[0]):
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

    def _paced(self, container: InputContainer) -> Iterator[tuple[av.Packet, float]]:  # type: ignore[type-arg]
        self.file_start = start = self._now()
        for packet, t in timed_packets(container):
            while (early := start + t - self._now()) > 0 and not self._pause(min(early, 1)):
                pass
            yield packet, start + t
