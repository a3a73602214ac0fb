"""Frames in, table events out."""

from dataclasses import dataclass

from models import Array, TileReader
from referee import Blind, Event, When
from vision.decode.hand_boundaries import Hands
from vision.decode.story import waits_over
from vision.table.plan import Frame, transform
from vision.table.sight import BlindCause, Sight, Table

_LONGEST_GAP_S = 0.7  # Between frames; a whole draw fits in more.
# The least time between looks: 30 fps tells no more than 15, hands that are only at their own
# tiles need half of that, and a still table a third.
_STEP_S, _AT_EDGE_STEP_S, _IDLE_STEP_S = 0.045, 0.09, 0.18
_IDLE_AFTER_S, _OWN_TILES_MM = 1.5, 70
_SAME_HAND_S = 4.0  # No hand ends, and gives way to another, in less.
_SAME_DEAL_S = 20.0
_MOST_BLIND_SPELLS = 1000


@dataclass(frozen=True)
class View:
    """What the watcher believes about the latest frame, in its pixels."""

    corners: Array
    tiles: list[tuple[str, Array]]
    fingertips: dict[int, Array]


class Watcher:
    """Follows one table. Give it every frame in order, and ask for events at any time.

    `start` is the frames' clock when watching began.
    """

    def __init__(
        self, reader: TileReader, corners: Array | None = None, *, start: float = 0.0
    ) -> None:
        self._reader, self._sight = reader, Sight(corners)
        self._table: Table | None = None
        self._hands: Hands | None = None
        self._finished: list[tuple[list[Event], float]] = []  # Each with when it was over.
        self._spells: list[Blind] = []
        self._t = self._seen_at = start
        self._knocks = self._earlier_looks = 0
        self._saw_tiles = False

    @property
    def blind(self) -> BlindCause | None:
        """Why the latest frame is not being judged."""
        return self._sight.blind

    @property
    def looks(self) -> int:
        """How many times the detector has run."""
        return self._earlier_looks + (self._hands.tracker.looks if self._hands else 0)

    @property
    def waits_over(self) -> int:
        """Zero while a new tile settles. It rises whenever what was held back may be told."""
        return waits_over(self._hands.tracker.tracks, self._t) if self._hands else 0

    @property
    def problem(self) -> str | None:
        """Why no frame so far has shown a table with tiles on it."""
        if self._hands is None:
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
        if self.blind or self._table is None or self._hands is None:
            return None
        mat, hands = self._table.mat, self._hands
        return View(
            mat.corners,
            [(k.name, transform(mat.to_pixels, k.outline)) for k in hands.tracker.lying],
            {seat: transform(mat.to_pixels, tips.place) for seat, tips in hands.fingertips.items()},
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
        hands = self._take_up(frame, table)
        self._seen_at = frame.t
        if hand := hands.see(frame, table.mat, table.background):
            self._finished.append((hand, frame.t))
        self._saw_tiles |= hands.saw_tiles

    def events(self) -> list[Event]:
        """Everything not yet taken. Later frames can still revise the hand under way."""
        finished = [event for hand, _ in self._finished for event in hand]
        return [*finished, *(self._hands.told_afresh() if self._hands else []), *self._all_spells()]

    def current(self) -> list[Event]:
        """The hand under way with its blind spells; empty until its first discard."""
        return self._with_spells(self._hands.current() if self._hands else [], self._t)

    def take_finished(self) -> list[list[Event]]:
        """The hands that have ended since the last call, each with its blind spells."""
        hands = [self._with_spells(hand, end) for hand, end in self._finished]
        self._finished.clear()
        since = self._hands.since if self._hands else self._t
        self._spells = [x for x in self._spells if x.when.latest > since][-_MOST_BLIND_SPELLS:]
        return hands

    def _all_spells(self) -> list[Blind]:
        still_open = self._t - self._seen_at > _LONGEST_GAP_S
        return self._spells + [_spell(self._seen_at, self._t)] * still_open

    def _with_spells(self, hand: list[Event], end: float) -> list[Event]:
        if not hand:
            return []
        start = hand[0].when.t
        # The referee takes a spell to be in the hand in which it begins.
        return hand + [
            _spell(max(spell.when.earliest, start), spell.when.latest)
            for spell in self._all_spells()
            if start < spell.when.latest and spell.when.earliest <= end
        ]

    def _take_back(self, t: float) -> None:
        """The frames after `t` turn out not to have shown the table as it was."""
        if t >= self._seen_at or self._t - t <= _LONGEST_GAP_S:
            return
        while self._spells and self._spells[-1].when.latest >= t:
            t = min(t, self._spells.pop().when.earliest)
        self._seen_at = t
        if self._table:
            self._table.background.rewind(t)

    def _take_up(self, frame: Frame, table: Table) -> Hands:
        """Go on with the same hand if this frame can be shown to belong to it."""
        hands, unseen = self._hands, frame.t - self._seen_at
        if unseen > _LONGEST_GAP_S:
            self._spells.append(_spell(self._seen_at, frame.t))
        if hands is None or table is not self._table or hands.overgrown:
            return self._begin(frame, table)
        if unseen > _SAME_HAND_S:
            same = hands.same_rivers(frame, table.mat, table.background)
            if not (unseen < _SAME_DEAL_S if same is None else same):
                return self._begin(frame, table)
        if unseen > _LONGEST_GAP_S or self._knocks != self._sight.knocks:
            self._knocks = self._sight.knocks
            hands.lose_sight_of_walls()
            hands.tracker.ask(frame.t)
        return hands

    def _begin(self, frame: Frame, table: Table) -> Hands:
        """What went before ends where it was last seen, and nothing of it is carried over."""
        start = frame.t
        if self._hands:
            self._earlier_looks += self._hands.tracker.looks
            if hand := self._hands.told_afresh():
                self._finished.append((hand, self._seen_at))
            start = self._seen_at  # So that the blind spell counts in the new hand.
            table.forget(frame)
        self._table, self._hands = table, Hands(self._reader, start, table.background)
        self._hands.tracker.ask(frame.t)
        return self._hands


def _spell(start: float, end: float) -> Blind:
    return Blind(when=When(start, start, end))
