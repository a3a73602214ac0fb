"""Which tiles were discarded, by whom, and into which row."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, takewhile

import numpy as np

from referee import DOUBTFUL, Discard, Event, RiverSeen, When
from vision.decode.rows import group_rows
from vision.perceive.tracks import Lie, Sighting, Track, spot
from vision.table.plan import (
    CONSOLE_HALF,
    THREE_ROWS_REACH,
    TILE_LENGTH,
    TILE_WIDTH,
    as_seen_by,
    span,
)

SETTLE_S = 0.6  # A tile straightened within this time counts where it ends up.
_A_TURN_S = 4.5
_SLIP_S = 1.0
_FULL_ROW = 6
_APART_MM = 3.5 * TILE_WIDTH  # Room for two tiles that were missed.
_DOUBTFUL = 0.6
_INFERRED = 0.7


@dataclass(eq=False)
class RiverTile:
    track: Track
    seat: int
    called_at: float = np.inf
    called_by: int | None = None
    bunched: bool = False  # It came with another, as tiles that are knocked over do.
    staked: bool = False  # Its owner put a riichi stick down with it.
    dated: When | None = None  # By the turn, where its track cannot say.
    read_as: str | None = None  # By the set or the hand that it went into.
    unseen: bool = False  # Known only by the meld that it went into.

    @property
    def name(self) -> str:
        return self.read_as or self.track.name

    @property
    def is_called(self) -> bool:
        return self.called_at < np.inf

    @property
    def vague(self) -> bool:
        """Whether it was hidden for so long that others may have discarded meanwhile."""
        arrival = self.track.arrival
        hidden = self.track.first_seen - arrival.when.earliest if arrival else 0
        return self.unseen or hidden > _A_TURN_S

    @property
    def came(self) -> float:
        return self.dated.t if self.dated else self.track.came

    @property
    def position(self) -> tuple[int, float]:
        """Roughly its row, and how far along that it lies."""
        right, near = as_seen_by(self.seat, self.track.at(self.settled).place)
        return int((near - CONSOLE_HALF) // TILE_LENGTH), right

    @property
    def when(self) -> When:
        assert self.track.arrival is not None
        return self.dated or self.track.arrival.when

    @property
    def settled(self) -> float:
        return self.track.first_seen + SETTLE_S

    @property
    def place(self) -> tuple[float, float]:
        return spot(self.track.at(self.settled).place)

    @property
    def sideways(self) -> bool:
        return not self.unseen and self.track.at(self.settled).is_sideways_to(self.seat)

    @property
    def straightened(self) -> float:
        """When a sideways tile was turned upright for good."""
        upright = takewhile(lambda at: at[1].is_upright_to(self.seat), reversed(self.track.path))
        return min((t for t, _ in upright), default=np.inf) if self.sideways else np.inf

    @property
    def declares(self) -> bool:
        """Riichi. A tile that was at once put straight only slipped, unless a stick followed."""
        return self.staked or (self.sideways and self.straightened > self.settled + _SLIP_S)


def assign_owners(tracks: list[Track], seats: tuple[int, ...] = (0, 1, 2, 3)) -> list[RiverTile]:
    """In order of arrival. Rivers touch, so place alone does not say whose a corner tile is."""
    tiles: list[RiverTile] = []
    for track in sorted(tracks, key=lambda track: track.came):
        previous = tiles[-1].seat if tiles and tiles[-1].track.arrival else None
        fits = [_fit(track, seat, previous) for seat in seats]
        tiles.append(RiverTile(track, seats[fits.index(max(fits))]))
    return tiles


def without_outliers(tiles: list[RiverTile]) -> list[RiverTile]:
    """Leave out what stays far out and away from its river: an ura indicator, or a fallen tile."""
    kept: list[RiverTile] = []
    for tile in tiles:
        if not all(_is_outlying(tile.seat, t, seen, kept) for t, seen in tile.track.path):
            kept.append(tile)
    return kept


def _is_outlying(seat: int, t: float, seen: Sighting, others: list[RiverTile]) -> bool:
    if seen.reach < THREE_ROWS_REACH or all(other.seat != seat for other in others):
        return False
    return all(span(seen.place, other.track.at(t + SETTLE_S).place) > _APART_MM for other in others)


def _fit(track: Track, seat: int, previous: int | None) -> float:
    right, near, _, along = track.at(track.first_seen + SETTLE_S).seen_by[seat]
    outside = max(CONSOLE_HALF - near, 0) + max(-CONSOLE_HALF - right, 0)
    return float(
        -outside / 14
        - max(right - CONSOLE_HALF, 0) / 150
        + 0.8 * abs(along)
        + 1.0 * (track.arrival is not None and track.arrival.seat == seat)
        + 0.4 * (previous is not None and seat == (previous + 1) % 4)
        - 0.4 * (seat == previous)
    )


def river_events(
    seat: int, tiles: list[RiverTile], missed: list[float], until: float, now: float
) -> list[Event]:
    """One seat's discards. `missed` are the times at which it seems to have discarded unseen."""
    events: list[Event] = []
    taken_unseen: list[Event] = [
        Discard(when=k.when, actor=seat, pai=k.name, reading=k.track.reading, confidence=_INFERRED)
        for k in tiles
        if k.unseen
    ]
    tiles = [tile for tile in tiles if not tile.unseen]
    told: list[int] = []  # The row lengths that the events so far imply.
    told_rows: dict[RiverTile, int] = {}
    unseen_turns = 0
    gone = {tile: _gone_at(tile, tiles) for tile in tiles}
    moments: list[tuple[float, RiverTile | None]] = [
        (tile.when.t, tile) for tile in tiles if tile.track.arrival
    ]
    moves = {t for tile in tiles for t, _ in tile.track.path[tile.track.arrival is not None :]}
    moments += [(t, None) for t in moves if t < until] + [(t + 0.01, None) for t in missed]
    for t, new in sorted(moments, key=lambda moment: moment[0]):
        for tile in [tile for tile in told_rows if tile.called_at <= t]:
            told[told_rows.pop(tile)] -= 1
        # A river is read once it has settled, since a tidying hand hides half of what it moves.
        lying = [tile for tile in tiles if tile is new or tile.came <= t < gone[tile]]
        rows, whole = _rows(seat, lying, max(new.settled if new else t + SETTLE_S, t))
        before = _trimmed([sum(tile is not new for tile in row) for row in rows])
        unseen = any(time < t for time in missed)
        unseen_turns += sum(time < t for time in missed)
        missed = [time for time in missed if time >= t]
        begun_early = new and len(rows) > 1 and rows[-1] == [new] and before[-1] < _FULL_ROW
        if begun_early and (
            not whole
            or before[-1] + unseen_turns >= _FULL_ROW
            or not _aligned(rows[-1][0], rows[-2][0])
        ):
            before, whole = (*before[:-1], _FULL_ROW), False  # It has tiles that were not seen.
        if before != _trimmed(told) or unseen or not whole:
            explained = whole and not unseen and (not events or sum(before) == sum(told))
            confidence = 0.95 if explained else _DOUBTFUL
            events.append(
                RiverSeen(when=When.at(t), actor=seat, rows=before, confidence=confidence)
            )
        told = [len(row) for row in rows]
        told_rows = {tile: index for index, row in enumerate(rows) for tile in row}
        if new is None:
            continue
        unlaid = DOUBTFUL if new.name == "P" else 0.95  # Any pale thing passes for a blank face.
        laid = DOUBTFUL if new.bunched else 1.0 if new.track.seen_laid else unlaid
        events.append(
            Discard(
                when=new.when,
                place=new.place,
                actor=seat,
                pai=new.name,
                reading=new.track.reading,
                row=told_rows[new] if now >= new.settled else None,
                column=rows[told_rows[new]].index(new) if now >= new.settled else None,
                confidence=new.track.confidence * laid,
            )
        )
    return events + taken_unseen


def _aligned(new: RiverTile, first: RiverTile) -> bool:
    """Whether a tile starts a row: not left of a row that lacks its first, nor in mid-row."""
    offset = as_seen_by(
        new.seat, new.track.at(new.settled).place - first.track.at(new.settled).place
    )
    return bool(-0.7 * TILE_WIDTH < offset[0] < 1.5 * TILE_WIDTH)


def _gone_at(tile: RiverTile, tiles: list[RiverTile]) -> float:
    """A tile that nobody called is only overlooked, unless another has taken its place."""
    track = tile.track
    replaced = track.departure and any(
        other is not tile
        and other.track.last_seen > track.last_seen
        and span(other.track.at(max(track.went + 3, other.settled)).place, track.place) < 15
        for other in tiles
    )
    return min(tile.called_at, track.went if replaced else np.inf)


def _rows(seat: int, lying: list[RiverTile], settled: float) -> tuple[list[list[RiverTile]], bool]:
    """The rows, and whether none has a gap that an unseen tile could be lying in."""
    lies = [tile.track.at(settled).seen_by[seat] for tile in lying]
    rows = _grouped(tuple(lies))
    gaps = [lies[b].right - lies[a].right for row in rows for a, b in pairwise(row)]
    return [[lying[i] for i in row] for row in rows], all(gap < 1.8 * TILE_WIDTH for gap in gaps)


@lru_cache(maxsize=512)  # A hand is told again after every discard.
def _grouped(lies: tuple[Lie, ...]) -> list[list[int]]:
    places, axes = np.hsplit(np.array(lies).reshape(-1, 4), 2)
    return group_rows(places, axes)


def _trimmed(lengths: list[int]) -> tuple[int, ...]:
    return tuple(lengths) if not lengths or lengths[-1] else _trimmed(lengths[:-1])
