"""One table's process: its camera, link and watcher. Orders come on stdin, messages go on stdout.

It ends when stdin closes, so it never outlives the service, however that ends.
"""

import os
import signal
import sys
import time
from collections import deque
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from threading import Event, Thread
from uuid import uuid4

import cv2
import numpy as np

from hardware import Camera, Frame, InputError, Link, Recorder, read_table_log
from models import Array
from referee import Signal, When, parse_rule_book
from tenkame.inputs import tile_reader
from tenkame.service.worker.messages import Job, Message, Picture, Status
from tenkame.service.worker.reporter import STARTING_S, PlayTeller, SightTeller
from tenkame.service.worker.saved_hand import SavedHand, save_hand, take_up_hand
from vision import (
    HandLog,
    LogError,
    Mask,
    Watcher,
    conceal_whole,
    inner_view,
    read_log,
    tile_width,
)

_REPORT_EVERY_S, _PICTURE_EVERY_S, _STILL_WHOLE_EVERY_S = 0.4, 1.0, 1.8
_PICTURE_PX, _QUALITY = 400, [cv2.IMWRITE_JPEG_QUALITY, 75]
_NO_SIGNAL_S, _STALE_FRAME_S = 2.5, 3.5
_LATE_S, _HURRIED_STEP_S = 1.5, 0.12
_SHOWN_BLIND_AFTER_S = 1.0  # A head that leans over the table for a moment is not reported.
_SAVE_HAND_EVERY_S = 3.0
_LASTED_S = 10.0  # A worker that runs this long was not crashed by the saved hand that it resumed.
_RATE_OVER_S, _LEAST_FPS = 5.0, 4.5


class Worker:
    def __init__(
        self,
        job: Job,
        camera: Camera,
        recorder: Recorder,
        link: Link | None,
        saved: SavedHand | None = None,
    ) -> None:
        self._job, self._camera, self._recorder, self._link = job, camera, recorder, link
        self._started = self._saved_at = self._now()
        self._book = None if job.rules is None else parse_rule_book(job.rules)
        self._saved, self._earlier = saved, _hand_in(saved)
        self._reader, self._unpinned = tile_reader(job.weights), False
        self._watch(None if job.corners is None else np.array(job.corners, np.float32))
        self._sight = SightTeller(job.table, self._started)
        self._logged = read_table_log(Path(job.table_log)) if job.table_log else None
        self._heard: deque[Signal] = deque(maxlen=8)
        self._frame: Frame | None = None
        self._times: deque[float] = deque()
        self._frames, self._skipped, self._lag = 0, 0, 0.0
        self._behind_at = -np.inf
        self._seen_at = self._heard_until = self._pictured_at = self._started
        self._mask = Mask(job.plan_half_mm)
        # The last whole view's time, and the corners used for it.
        self._whole: tuple[float, Array | None] = (0.0, None)

    def _watch(self, corners: Array | None) -> None:
        self._watcher = Watcher(
            self._reader, corners, book=self._book, start=self._started, earlier=self._earlier
        )
        self._play = PlayTeller(self._job.table, self._watcher, self._saved)

    def _now(self) -> float:
        return time.monotonic() - self._job.clock_origin

    @property
    def _behind(self) -> float:
        return self._lag - self._job.source.latency

    @property
    def _hears_the_lid(self) -> bool:
        wired = self._job.link is not None and "centre-open" in self._job.link.inputs
        return self._logged is not None or (wired and bool(self._link and self._link.connected))

    def run(self, stopping: Event) -> None:
        due = 0.0
        while not stopping.is_set() and not self._camera.stuck:
            self._take_frames()
            if (self._frame and self._play.is_due(self._frame.t)) or self._now() >= due:
                due = self._now() + _REPORT_EVERY_S
                self._report()
        self._report()
        self._save(self._now())

    def _save(self, now: float) -> None:
        saved, start, self._saved_at = self._play.saved(now), self._camera.file_start, now
        if self._saved:
            saved.file = self._saved.file
            saved.starts = self._saved.starts if now < self._started + _LASTED_S else 0
        if start is not None and self._frame:
            playing = self._camera.problem is None
            saved.file = (self._job.source.address, self._frame.t - start) if playing else None
        save_hand(Path(self._job.footage), saved)

    def _take_frames(self) -> None:
        for frame in self._camera.frames(wait=0.1):
            self._see(frame)
        if self._camera.behind:
            self._behind_at = self._now()

    def _see(self, frame: Frame) -> None:
        if self._frame is None and self._job.corners_size not in (None, frame.size):
            # Corners for another size would misplace the mask and the rivers.
            self._unpinned = True
            self._watch(None)
        late, wanted = self._behind > _LATE_S, self._watcher.wants(frame.t)
        if late and wanted and self._frame and frame.t < self._frame.t + _HURRIED_STEP_S:
            self._skipped += 1  # Skipping every other frame is better than a blind spell.
            return
        # Only a frame that the watcher has checked is safe to mask.
        if wanted:
            self._watcher.see(frame)
            self._sight.frame(frame.t, self._watcher.blind, self._watcher.corners)
            self._frame = frame
        self._lag = self._now() - frame.t
        self._frames += 1
        if self._times and frame.t > self._times[-1] + _NO_SIGNAL_S:
            self._times.clear()
        self._times.append(frame.t)
        if self._watcher.blind is None:
            self._seen_at = frame.t

    def _report(self) -> None:
        now, frame = self._now(), self._frame
        # A stalled stream delivers its last frame only when the read times out, so that frame is
        # old.
        stale = self._behind > _STALE_FRAME_S
        if frame and (stale or now - frame.t - self._lag > _NO_SIGNAL_S):
            frame = None
        if frame is None:
            self._sight.no_frames(now, "too-slow" if self._camera.behind else "no-signal")
        signals = self._signals(now)
        self._heard += signals
        self._play.hear(now, signals, self._hears_the_lid)
        date = time.time() - now
        spells = self._sight.tell(date)
        # Send nothing about a resumed hand until a frame comes, so that the last worker's report
        # stands.
        plays = self._play.tell(self._frame.t, date) if self._frame else []
        if plays or now >= self._saved_at + _SAVE_HAND_EVERY_S:
            # Save before sending, so that the next worker knows everything that was reported.
            self._save(now)
        messages: list[Message] = [*spells, *plays, self._status(now, frame)]
        for message in messages:
            send(message)
        # A worker that is falling behind has better uses for its time.
        pause = _PICTURE_EVERY_S * (2 if self._behind > _LATE_S / 3 else 1)
        if frame and now >= self._pictured_at + pause:
            self._pictured_at = now
            for picture in self._pictures(frame, self._watcher.corners):
                send(picture)

    def _signals(self, now: float) -> list[Signal]:
        if self._link:
            origin = self._job.clock_origin
            return [replace(s, when=When.at(s.when.t - origin)) for s in self._link.take()]
        if not self._logged or (start := self._camera.file_start) is None:
            return []
        since, self._heard_until = self._heard_until, now
        moved = (replace(s, when=When.at(start + s.when.t)) for s in self._logged)
        return [heard for heard in moved if since < heard.when.t <= now]

    def _pictures(self, frame: Frame, corners: Array | None) -> list[Picture]:
        concealed, half = None, self._job.plan_half_mm
        if corners is not None:
            concealed = self._mask.conceal(frame.t, inner_view(frame, corners, half, _PICTURE_PX))
        views = {False: concealed}
        # The whole view is only for aiming the camera, so it is refreshed less often while the
        # camera is still.
        at, aimed = self._whole
        if corners is None or corners is not aimed or frame.t >= at + _STILL_WHOLE_EVERY_S:
            views[True] = conceal_whole(frame, corners, concealed, half)
            self._whole = (frame.t, corners)
        return [
            Picture(
                table=self._job.table,
                whole=whole,
                jpeg=cv2.imencode(".jpg", view, _QUALITY)[1].tobytes(),
            )
            for whole, view in views.items()
            if view is not None
        ]

    def _status(self, now: float, frame: Frame | None) -> Status:
        times = self._times
        while times and times[0] < now - self._lag - _RATE_OVER_S:
            times.popleft()
        fps = (
            (len(times) - 1) / (times[-1] - times[0])
            if times and times[-1] > times[0] + 1
            else None
        )
        corners, link = self._watcher.corners, self._link
        cause: str | None = None
        if frame is None:
            new = (
                self._frame is None
                and not self._camera.problem
                and now < self._started + STARTING_S
            )
            cause = "too-slow" if self._camera.behind else "starting" if new else "no-signal"
        elif frame.t > self._seen_at + _SHOWN_BLIND_AFTER_S or self._seen_at == self._started:
            cause = self._watcher.blind
        elif fps is None or fps < _LEAST_FPS:
            catching_up = now < self._behind_at + _RATE_OVER_S
            cause = "starting" if fps is None and not catching_up else "too-slow"
        return Status(
            table=self._job.table,
            t=now,
            cause=cause,
            problem=self._camera.problem,
            link=("connected" if link.connected else "lost") if link else "none",
            link_problem=link.problem if link else None,
            recording=self._recorder.recording and frame is not None,
            fps=fps and round(fps, 1),
            size=frame.size if frame else None,
            tile_px=None if corners is None else round(tile_width(corners), 1),
            corners=None if corners is None else corners.round(1).tolist(),
            unpinned=self._unpinned,
            signals=[(heard.when.t, heard.kind) for heard in self._heard],
            frames=self._frames,
            dropped=self._camera.dropped + self._skipped,
            damaged=self._camera.damaged,
            lag=round(self._behind, 3),
        )


def _hand_in(saved: SavedHand | None) -> HandLog | None:
    if saved is None or saved.observations is None:
        return None
    try:
        return read_log(saved.observations).hands[0]
    except LogError:  # As after an upgrade to another version of the log.
        saved.key = uuid4().hex
        return None


def send(message: Message) -> None:
    sys.stdout.buffer.write(message.model_dump_json().encode() + b"\n")
    sys.stdout.buffer.flush()


def main() -> int:
    """Return the exit status."""
    job = Job.model_validate_json(sys.stdin.buffer.readline())
    stopping = Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())

    def outlast_stdin() -> None:
        while os.read(0, 1):
            pass
        stopping.set()
        time.sleep(3)
        os._exit(1)  # Exit even if stuck, to free the camera for the next worker.

    Thread(target=outlast_stdin, daemon=True).start()
    recorder = Recorder(Path(job.footage), job.least_free)
    saved = take_up_hand(Path(job.footage), time.monotonic() - job.clock_origin)
    played = saved.file[1] if saved and saved.file and saved.file[0] == job.source.address else 0.0
    camera = Camera(job.source, lambda: time.monotonic() - job.clock_origin, recorder, played)
    with ExitStack() as stack:
        link = stack.enter_context(Link(job.link)) if job.link else None
        stack.callback(recorder.close)
        try:
            worker = Worker(job, camera, recorder, link, saved)
        except InputError as error:
            now = time.monotonic() - job.clock_origin
            send(Status(table=job.table, t=now, cause="worker-down", problem=str(error)))
            print(error, file=sys.stderr)
            return 1
        camera.start()
        stack.callback(camera.stop)
        worker.run(stopping)
    if stopping.is_set():
        return 0
    print("the camera's driver stopped answering", file=sys.stderr)
    return 1
