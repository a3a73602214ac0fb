"""Turns what a worker sees and hears into messages, each sent only when it has changed."""

from collections import deque
from itertools import islice
from typing import Any
from uuid import uuid4

import numpy as np

from models import Array
from referee import Event, Signal, When, store_events
from tenkame.service.worker.messages import Play, Sight
from tenkame.service.worker.saved_hand import SavedHand
from tenkame.video import with_id
from vision import HandLog, Log, Watcher, write_log

STARTING_S = 8.0  # How long a camera may take to send its first picture.
_SAME_CORNERS_PX = 4.0
_LONGEST_FRAME_GAP_S = 0.7
_UNLINKED_MARGIN_S = 3.0
# Signals are held back this long. Reading a shown hand takes a moment, and until then the button
# press that follows a win would look like a foul.
_SIGNALS_WAIT_S = 0.5
_LONGEST_HOLD_S = 1.1
_UNSAVED_REVISIONS = 10_000
_STORED_WITHIN_S = 90.0  # After this long, the service has stored the previous hand.


class PlayTeller:
    def __init__(self, table: str, watcher: Watcher, saved: SavedHand | None = None) -> None:
        self._table, self._watcher = table, watcher
        self._signals: deque[Signal] = deque(maxlen=200)
        self._unlinked: deque[tuple[float, float]] = deque(maxlen=200)
        self._heard_at = 0.0
        self._key, self._revision = uuid4().hex, 0
        self._seen: list[Event] = []
        self._told: list[dict[str, Any]] = []
        self._settling = False
        self._told_until = self._seen_until = float("-inf")
        self._last_finished: Play | None = None
        self._again: list[Play] = []
        if saved:
            # Revisions may have been sent after the last one that could be saved.
            self._key, self._revision = saved.key, saved.revision + _UNSAVED_REVISIONS
            self._signals += [
                with_id(Signal(when=When.at(t), kind=kind, confidence=confidence))
                for t, kind, confidence in saved.signals
            ]
            self._unlinked += saved.unlinked
            self._heard_at, self._last_finished = saved.t, saved.last_finished
            self._again = [saved.last_finished] if saved.last_finished else []

    def saved(self, now: float) -> SavedHand:
        hand = self._watcher.hand_log()
        if hand and now > hand.start + _STORED_WITHIN_S:
            self._last_finished = None
        return SavedHand(
            t=now,
            key=self._key,
            revision=self._revision,
            observations=_packed(hand) if hand else None,
            signals=[(x.when.t, x.kind, x.confidence) for x in self._signals],
            unlinked=list(self._unlinked),
            last_finished=self._last_finished,
        )

    def is_due(self, seen_until: float) -> bool:
        """Whether an event or signal that was held back is now ready to send.

        Call it for each frame.
        """
        was_settling, self._settling = self._settling, self._watcher.is_settling
        is_ready = (was_settling or self._watcher.is_overdue) and not self._settling
        return is_ready or self._signal_is_due(seen_until)

    def _signal_is_due(self, seen_until: float) -> bool:
        return any(
            self._told_until < signal.when.t + _SIGNALS_WAIT_S <= seen_until
            for signal in islice(reversed(self._signals), 4)
        )

    def hear(self, now: float, signals: list[Signal], linked: bool) -> None:
        self._signals += map(with_id, signals)
        if not linked:
            goes_on = self._unlinked and self._unlinked[-1][1] == self._heard_at
            self._unlinked.append((self._unlinked.pop()[0] if goes_on else self._heard_at, now))
        self._heard_at = now

    def tell(self, seen_until: float, date: float) -> list[Play]:
        """The messages to send now.

        Signals are held back until the video has caught up with them.
        """
        plays, self._again = self._again, []
        for log, hand in self._watcher.take_finished():
            play = self._play(self._merged(hand, seen_until), date, finished=True)
            play.observations = _packed(log)
            self._last_finished = play
            plays.append(play)
            self._key, self._told, self._seen = uuid4().hex, [], []
        goes_on, self._seen_until = seen_until > self._seen_until, seen_until
        # Decoding is costly, so wait while a tile that was just seen is still settling.
        settling = goes_on and self._watcher.is_settling and not self._signal_is_due(seen_until)
        if settling and seen_until < self._told_until + _LONGEST_HOLD_S:
            return plays
        hand, self._told_until = self._watcher.current(), seen_until
        # If later evidence leaves the hand with no events, send only its start. That withdraws its
        # incidents.
        events = self._merged(hand, seen_until - _SIGNALS_WAIT_S) if hand else self._seen[:1]
        if events != self._seen:
            self._seen, told = events, self._told
            play = self._play(events, date, finished=False)
            plays += [play] * (play.events != told)
        return plays

    def _play(self, events: list[Event], date: float, *, finished: bool) -> Play:
        self._revision += 1
        self._told = store_events(events)
        return Play(
            table=self._table,
            key=self._key,
            revision=self._revision,
            finished=finished,
            date=date,
            events=self._told,
        )

    def _merged(self, hand: list[Event], until: float) -> list[Event]:
        """Add the link's signals to a hand.

        The camera's own are kept only where the link was down.
        """
        start, *rest = hand

        def needed(event: Event) -> bool:
            return not isinstance(event, Signal) or any(
                since - _UNLINKED_MARGIN_S < event.when.t < end + _UNLINKED_MARGIN_S
                for since, end in self._unlinked
            )

        heard = [signal for signal in self._signals if start.when.t < signal.when.t <= until]
        return [start, *sorted([*filter(needed, rest), *heard], key=lambda event: event.when.t)]


def _packed(hand: HandLog) -> bytes:
    return write_log(Log(hands=(hand,), blind=hand.blind), compressed=True)


class SightTeller:
    """Divides time into spells of sight and blindness, with no gaps.

    Clips are masked with the mat's corners from these spells, so every moment must be in one.
    """

    def __init__(self, table: str, start: float) -> None:
        self._spell = Sight(table=table, start=start, end=start, at=0, cause="starting")
        self._closed: list[Sight] = []

    def frame(self, t: float, cause: str | None, corners: Array | None) -> None:
        spell = self._spell
        if t < spell.end:
            return
        if t > spell.end + _LONGEST_FRAME_GAP_S and spell.cause != "starting":
            self.no_frames(t, "too-slow" if spell.cause == "too-slow" else "no-signal")
            spell = self._spell
        same = cause == spell.cause and (
            corners is None or np.abs(corners - spell.corners).max() < _SAME_CORNERS_PX
        )
        if not same:
            self._begin(cause, None if corners is None else corners.round(1).tolist())
            # Sight begins with this frame, and blindness right after the last good one.
            if cause is None and self._closed[-1].cause:
                self._closed[-1].end = self._spell.start = t
        self._spell.end = t

    def no_frames(self, now: float, cause: str) -> None:
        starting = self._spell.cause == "starting" and now < self._spell.start + STARTING_S
        if not starting and self._spell.cause != cause:
            self._begin(cause, None)
        # Stop short of now, since frames still in transit may be a little older.
        self._spell.end = max(self._spell.end, now - _LONGEST_FRAME_GAP_S)

    def _begin(self, cause: str | None, corners: list[tuple[float, float]] | None) -> None:
        old = self._spell
        self._closed.append(old)
        self._spell = Sight(
            table=old.table, start=old.end, end=old.end, at=0, cause=cause, corners=corners
        )

    def tell(self, date: float) -> list[Sight]:
        """`date` is the Unix time at which the table's clock stood at zero."""
        spells, self._closed = [*self._closed, self._spell], []
        return [s.model_copy(update={"at": date + s.start}) for s in spells if s.end > s.start]
