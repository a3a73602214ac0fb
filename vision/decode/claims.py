"""What the hands laid open claim: a win, or tenpai at a draw.

A hand that is not read whole still ends play, but is told too faintly to accuse anyone.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from referee import (
    DOUBTFUL,
    KINDS,
    UNREAD,
    AddedKan,
    Call,
    ClosedKan,
    Draw,
    Event,
    HandShown,
    SetAside,
    When,
    Win,
    in_order,
    is_complete,
    is_sorted,
    kind_of,
)
from vision.decode.discard_order import seat_after
from vision.decode.open_hands import Opening
from vision.decode.rivers import RiverTile
from vision.decode.tile_readings import clearly_not, is_play, read_as
from vision.perceive.tracks import Track
from vision.table.plan import TILE_WIDTH, span

FAINT = 0.5
_READ = 0.85  # A misreading can be steady, so no hand accuses by itself.
LAYING_S = 1.2  # For the rest of a hand, or its winning tile, to be laid down.
_TAKING_S = 3.0  # For a winner to fetch the discard.


def is_waiting(tiles: Sequence[str]) -> bool:
    return any(is_complete([*tiles, kind]) for kind in KINDS)


@dataclass(frozen=True)
class Claim:
    shown: HandShown | None
    win: Win

    @property
    def events(self) -> list[Event]:
        return [self.shown, self.win] if self.shown else [self.win]


class Claimant:
    """A hand laid open after the play so far."""

    def __init__(
        self,
        opening: Opening,
        discards: list[RiverTile],
        turns: list[Event],
        seats: tuple[int, ...],
    ) -> None:
        self.opening, self.seat, self._discards = opening, opening.seat, discards
        self._last = last = discards[-1]
        since = [event for event in turns if event.when.t > last.came]
        melds = [e for e in turns if isinstance(e, Call | ClosedKan) and e.actor == self.seat]
        self._size = 13 - 3 * len(melds)
        self._views = opening.views(last.track.first_seen)
        self._drawers = {event.actor for event in since if isinstance(event, Draw)}
        callers = [event.actor for event in since if isinstance(event, Call)]
        self._to_play = callers[-1] if callers else seat_after(last.seat, seats)
        self._robbable = next(
            (e for e in since[::-1] if isinstance(e, AddedKan | SetAside) and e.actor != self.seat),
            None,
        )
        own = [e.when.t for e in since if e.seats_named == {self.seat} or e is self._robbable]
        t = max(opening.when.t, last.came + 0.1, *(t + 0.1 for t in own))
        self.when = When(t, min(opening.when.earliest, t), max(opening.when.latest, t))

    def win(self) -> Claim | None:
        """The win that the tiles make, if they make one."""
        last = self._last
        for view in self._views:
            if len(view) == self._size + 1 and (names := read_as(view, is_complete)):
                taken = last.seat != self.seat and last.track.went < view[-1].first_seen + _TAKING_S
                if (taken or self._to_play != self.seat) and last.name in names:
                    return self._claim(view, names, names.index(last.name), last.seat)
                if self._to_play == self.seat:
                    return self._claim(view, names, _drawn_tile(view, names), self.seat)
            if len(view) != self._size:
                continue
            if offer := self._robbable:
                tile = offer.pai
                if names := read_as(view, lambda names, tile=tile: _completes(names, tile)):  # type: ignore[misc]
                    return self._claim(view, [*names, tile], -1, offer.actor)
            if last.seat != self.seat and (names := read_as([*view, last.track], is_complete)):
                last.read_as = names[-1]
                return self._claim([*view, last.track], names, -1, last.seat)
        return None

    def false_win(self, now: float) -> Claim | None:
        """The claim as it lies, if it is whole, was read well, and has no innocent reading."""
        view, last = self._views[0], self._last
        if not view or now < max(track.first_seen for track in view) + LAYING_S or last.vague:
            return None
        names = [track.likeliest for track in view]
        if not _in_order(view[: self._size]):
            return None
        # With the last discard still in its river, one more tile can only have been drawn.
        drew = self.seat in self._drawers or last.track.went > self.opening.seen + _TAKING_S
        if len(view) == self._size + 1 and self._to_play == self.seat and drew:
            false = clearly_not(view, is_complete)
            return self._claim(view, names, -1, self.seat) if false else None
        # After a draw, the tile that it wins on may be lying unseen.
        if len(view) != self._size or last.seat == self.seat or self._drawers or self._robbable:
            return None
        recent = [tile for tile in self._discards[-2:] if tile.seat != self.seat]
        if all(clearly_not([*view, tile.track], is_complete) for tile in recent):
            return self._claim([*view, last.track], [*names, last.name], -1, last.seat)
        return None

    def unread_win(self) -> Claim:
        fourteen = self._to_play == self.seat and len(self._views[0]) == self._size + 1
        drew = (
            self.seat in self._drawers
            or self._last.seat == self.seat
            or (fourteen and not self._last.track.departure)
        )
        win = Win(
            when=self.when,
            place=self.opening.place,
            actor=self.seat,
            target=self.seat if drew else self._last.seat,
            pai=UNREAD if drew else self._last.name,
            confidence=FAINT,
        )
        return Claim(None, win)

    def at_a_draw(self, now: float) -> HandShown | None:
        """None unless it is whole, and either tenpai or clearly not."""
        for view in self._views:
            if len(view) == self._size and (names := read_as(view, is_waiting)):
                return self._shown(view, names, names)
        view = self._views[0]
        if (
            len(view) == self._size
            and now > max(k.first_seen for k in view) + LAYING_S
            and clearly_not(view, is_waiting)
            and _in_order(view)
        ):
            names = [track.likeliest for track in view]
            return self._shown(view, names, names)
        return None

    def _shown(self, tracks: list[Track], names: list[str], tiles: list[str]) -> HandShown:
        as_read = all(k.likeliest == name for k, name in zip(tracks, names, strict=False))
        reading = min(_READ, *(track.reading for track in tracks)) if as_read else FAINT
        return HandShown(
            when=self.when,
            place=self.opening.place,
            actor=self.seat,
            tiles=tuple(tiles),
            reading=reading,
        )

    def _claim(
        self, tracks: list[Track], names: list[str], index: int | None, target: int
    ) -> Claim:
        """`index` is that of the winning tile among `names`, if it can be told."""
        tiles = list(names)
        tile = tiles.pop(-1 if index is None else index)
        shown = self._shown(tracks, names, tiles)
        win = Win(
            when=self.when,
            place=self.opening.place,
            actor=self.seat,
            target=target,
            pai=UNREAD if index is None else tile,
            confidence=DOUBTFUL,  # A win is spoken.
            reading=shown.reading,
        )
        return Claim(shown if index is not None else replace(shown, reading=FAINT), win)


def _in_order(view: list[Track]) -> bool:
    """Hands are shown sorted, so a tile out of its place was more likely misread."""
    names = [track.likeliest for track in view]
    suited = [index for index, name in enumerate(names) if name[0].isdigit()]
    honours_outside = not suited or suited[-1] - suited[0] < len(suited)
    return is_play(names) and is_sorted(names) and honours_outside


def _completes(names: Sequence[str], tile: str) -> bool:
    return kind_of(tile) in KINDS and is_complete([*names, tile])


def _drawn_tile(view: list[Track], names: list[str]) -> int | None:
    """It lies apart, or was laid first, or is out of order at one end."""
    t = max(track.first_seen for track in view)
    gaps = [span(a.at(t).place, b.at(t).place) for a, b in pairwise(view)]
    if max(gaps[0], gaps[-1]) > 1.25 * TILE_WIDTH:
        return 0 if gaps[0] > gaps[-1] else -1
    first, second = sorted(view, key=lambda track: track.first_seen)[:2]
    if second.first_seen > first.first_seen + 1:
        return view.index(first)
    kinds = [kind_of(name) for name in names]
    for end, beside in ((-1, -2), (0, 1)):
        group = [kind for kind in kinds if kind[1:] == kinds[end][1:]]
        strays = len(group) > 1 and kinds[beside][1:] != kinds[end][1:]
        if strays or (kinds[end][1:] and tuple(group) != in_order(group)):
            return end
    return -1 if len(view) == 2 else None
