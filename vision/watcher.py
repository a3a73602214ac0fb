"""Frames in, table events out."""

import math
from dataclasses import dataclass, replace

from models import Array, TileReader
from referee import Event, HandEnd, RuleBook
from vision.decode.story import decode_so_far
from vision.decode.tiles import SETTLE_S
from vision.observations import MAX_REPORTS, BlindSpell, HandLog, Log, moment
from vision.perceive.observer import Observer
from vision.retell import retell_hand, retell_log, with_spells
from vision.table.plan import CONSOLE_HALF, Frame, transform
from vision.table.sight import BlindCause, Sight, Table

_LONGEST_GAP_S = 0.7  # A longer gap between frames could hide a whole draw.
# The least time between processed frames. 15 fps is enough while an arm reaches in, half of that
# while hands stay at their own tiles, and a third for a still table.
_STEP_S, _AT_EDGE_STEP_S, _IDLE_STEP_S = 0.045, 0.09, 0.18
_IDLE_AFTER_S, _OWN_TILES_MM = 1.5, 70
_SAME_HAND_S = 4.0  # After a shorter gap it must still be the same hand.
_SAME_DEAL_S = 20.0  # The same, when there are no discards to compare.
_SAME_RIVERS = 0.5  # The share of discards that must lie as they did.
# Compare the rivers for this long after a gap, as arms may hide them at first.
_DOUBT_S, _COMPARE_EVERY_S = 2.0, 0.6
_MOST_BLIND_SPELLS = 1000
_RETELL_EVERY_S = 10.0  # Decode at least this often, since time alone can change the story.


@dataclass(frozen=True)
class View:
    """What the watcher believes about the latest frame, in its pixels."""

    corners: Array
    tiles: list[tuple[str, Array]]
    fingertips: list[tuple[int, Array]]  # Each with its seat.


class Watcher:
    """Follows one table. Give it every frame in order, and ask for events at any time.

    `start` is the frames' clock when watching began. `earlier` is the log of a hand from before
    that. It is resumed if its discards still lie as they did.
    """

    def __init__(
        self,
        reader: TileReader,
        corners: Array | None = None,
        *,
        book: RuleBook | None = None,
        start: float = 0.0,
        earlier: HandLog | None = None,
    ) -> None:
        self._book = book
        self._story: tuple[object, list[Event]] = (None, [])
        self._revisit_at = math.inf
        self._reader, self._sight = reader, Sight(reader, corners)
        self._table: Table | None = None
        self._observer: Observer | None = None
        self._finished: list[HandLog] = []
        self._spells: list[BlindSpell] = []
        self._t = self._seen_at = start
        self._knocks = self._earlier_looks = 0
        self._saw_tiles = False
        self._replanned = False  # The mat was found afresh, and the observer has yet to see it.
        # When the table came back in sight with other rivers, and when they were last compared.
        self._doubt: tuple[float, float] | None = None
        if earlier:
            self._observer = Observer(reader, start, earlier)
            self._spells = [x for x in earlier.blind if x.end <= earlier.now]
            self._seen_at = earlier.now

    @property
    def blind(self) -> BlindCause | None:
        """Why the latest frame is not being judged."""
        return self._sight.blind

    @property
    def looks(self) -> int:
        """How many times the detector has run."""
        return self._earlier_looks + (self._observer.tracker.looks if self._observer else 0)

    @property
    def is_settling(self) -> bool:
        """Whether a face has only just appeared, so that it is too soon to judge where it lies."""
        tracks = self._observer.tracker.tracks[-20:] if self._observer else []
        return any(not k.is_back and self._t < k.report.first_seen + SETTLE_S for k in tracks)

    @property
    def is_overdue(self) -> bool:
        """Whether an event that `current` held back may be ready."""
        return moment(self._t) >= self._revisit_at

    @property
    def problem(self) -> str | None:
        """Why no frame so far has shown a table with tiles on it."""
        if self._table is None or self._sight.mirrored:
            return self._sight.problem
        if self._saw_tiles:
            return None
        return "no table found: there are no tiles on what looked like a mat"

    @property
    def corners(self) -> Array | None:
        """The mat's, in the latest frame; None whenever they cannot be trusted."""
        return None if self.blind or self._table is None else self._table.mat.corners

    @property
    def view(self) -> View | None:
        """None whenever the corners cannot be trusted for the latest frame."""
        if self.blind or self._table is None or self._observer is None:
            return None
        mat, scale, observer = self._table.mat, self._table.scale, self._observer
        return View(
            mat.corners,
            [(k.name, transform(mat.to_pixels, k.outline(scale))) for k in observer.tracker.lying],
            [(x.seat, transform(mat.to_pixels, x.place)) for x in observer.arms.fingertips],
        )

    def wants(self, t: float) -> bool:
        """Whether a frame of this time would be looked at, and so become the latest."""
        if self.blind or self._table is None:
            return True
        background = self._table.background
        if self._t > background.still_since + _IDLE_AFTER_S:
            return t >= self._t + _IDLE_STEP_S
        reaching = any(arm.depth > _OWN_TILES_MM for arm in background.arms)
        return t >= self._t + (_STEP_S if reaching else _AT_EDGE_STEP_S)

    def see(self, frame: Frame) -> None:
        if not self.wants(frame.t):
            return
        self._t = frame.t
        self._sight.see(frame)
        if self._sight.good_until is not None:
            self._take_back(self._sight.good_until)
        table = self._sight.table
        if self.blind or table is None:
            return
        if (observer := self._take_up(frame, table)) is None:
            return
        self._seen_at = frame.t
        if hand := observer.see(frame, table.mat, table.background, table.scale):
            self._finished.append(self._with_spells(hand, frame.t))
        self._saw_tiles |= observer.saw_tiles

    def log(self) -> Log:
        """All that was seen of the hands not yet taken, and of the one under way."""
        under_way = self.hand_log()
        hands = (*self._finished, *([under_way] if under_way else []))
        return Log(hands=hands, blind=tuple(self._all_spells()[-MAX_REPORTS:]))

    def hand_log(self) -> HandLog | None:
        """All that has been seen of the hand under way; None between hands."""
        hand = self._observer.log() if self._observer else None
        return self._with_spells(hand, self._t) if hand else None

    def events(self) -> list[Event]:
        """Everything not yet taken. Later frames can still revise the hand under way."""
        return retell_log(self.log(), self._book)

    def current(self) -> list[Event]:
        """The hand under way with its blind spells; empty until its first discard.

        It is decoded again only once something was seen that could be a foul or the end of play.
        """
        if (hand := self.hand_log()) is None:
            self._revisit_at = math.inf
            return []
        faces = [track for track in hand.tracks if not track.is_back]
        state = (
            hand.start,
            [(k.id, k.absences, len(k.path), len(k.looks) > 1, k.name) for k in faces],
            [x for x in hand.touches if max(map(abs, x.place)) < CONSOLE_HALF],
            (len(hand.rises), len(hand.sticks), len(self._spells)),
            hand.now // _RETELL_EVERY_S,
        )
        if state != self._story[0] or self.is_overdue:
            events, self._revisit_at = decode_so_far(hand, self._book)
            self._story = (state, events)
        return with_spells(self._story[1], hand)

    def take_finished(self) -> list[tuple[HandLog, list[Event]]]:
        """The hands with play in them that have ended since the last call, and their events."""
        hands = [(hand, retell_hand(hand, self._book)) for hand in self._finished]
        self._finished.clear()
        since = self._observer.since if self._observer else self._t
        self._spells = [x for x in self._spells if x.end > since][-_MOST_BLIND_SPELLS:]
        # The end of a hand unmasks its footage, so keep that event only if the sweep was really
        # seen.
        return [
            (hand, [event for event in events if hand.swept or not isinstance(event, HandEnd)])
            for hand, events in hands
            if events
        ]

    def _all_spells(self) -> list[BlindSpell]:
        if self._t - self._seen_at > _LONGEST_GAP_S:
            return [*self._spells, _spell(self._seen_at, self._t)]
        return self._spells

    def _with_spells(self, hand: HandLog, end: float) -> HandLog:
        spells = [x for x in self._all_spells() if hand.start < x.end and x.start <= moment(end)]
        return replace(hand, blind=tuple(spells[-MAX_REPORTS:]))

    def _take_back(self, t: float) -> None:
        """Treat the frames after `t` as blind, as when the picture turns out to be frozen."""
        if t >= self._seen_at or self._t - t <= _LONGEST_GAP_S:
            return
        while self._spells and self._spells[-1].end >= t:
            t = min(t, self._spells.pop().start)
        self._seen_at = t
        if self._table:
            self._table.background.rewind(t)

    def _take_up(self, frame: Frame, table: Table) -> Observer | None:
        """The observer for this frame; None while it is unclear which hand the frame is of."""
        observer, unseen = self._observer, frame.t - self._seen_at
        new_plan, self._table = table is not self._table, table
        self._replanned |= new_plan
        same: bool | None = observer is not None and not observer.overgrown
        if observer and same and (self._replanned or unseen > _SAME_HAND_S):
            same = self._is_same_hand(frame, table, observer)
        if same is None:
            return None
        if unseen > _LONGEST_GAP_S:
            self._spells.append(_spell(self._seen_at, frame.t))
        if observer is None or not same:
            observer = self._begin(frame, table)
        elif self._replanned:
            self._earlier_looks += observer.tracker.looks
            observer = Observer(self._reader, self._seen_at, observer.log())
        if (
            self._replanned
            or not same
            or unseen > _LONGEST_GAP_S
            or self._knocks != self._sight.knocks
        ):
            observer.lose_sight(frame.t)
        self._observer, self._knocks = observer, self._sight.knocks
        self._doubt, self._replanned = None, False
        return observer

    def _is_same_hand(self, frame: Frame, table: Table, observer: Observer) -> bool | None:
        since, compared_at = self._doubt or (frame.t, -math.inf)
        if frame.t < compared_at + _COMPARE_EVERY_S:
            return None
        self._doubt = (since, frame.t)
        share = observer.share_of_rivers(frame, table.mat, table.background)
        if share is None:
            return frame.t < self._seen_at + _SAME_DEAL_S
        if share >= _SAME_RIVERS or frame.t > since + _DOUBT_S:
            return share >= _SAME_RIVERS
        return None

    def _begin(self, frame: Frame, table: Table) -> Observer:
        """Start observing a new hand. The last one ends where it was last seen."""
        if self._observer is None:
            return Observer(self._reader, frame.t)
        self._earlier_looks += self._observer.tracker.looks
        if hand := self._observer.log():
            self._finished.append(self._with_spells(hand, self._seen_at))
        table.forget(frame)
        return Observer(self._reader, self._seen_at)  # So the blind spell counts in the new hand.


def _spell(start: float, end: float) -> BlindSpell:
    return BlindSpell(moment(start), moment(end))
