"""Explains the tiles laid at the players' edges: calls, kans, tiles set aside and open hands."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from referee import (
    FLOWER,
    RED_FIVES,
    SURE,
    UNREAD,
    AddedKan,
    Call,
    CallKind,
    ClosedKan,
    SetAside,
    When,
    is_run,
    kind_of,
)
from vision.decode.open_hands import Opening, find_openings
from vision.decode.rivers import RiverTile
from vision.decode.tile_readings import clearly_not, is_play, read_as
from vision.perceive.tracks import Track, spot
from vision.table.plan import SAME_PLACE_MM, as_seen_by, span

OwnMove = ClosedKan | AddedKan | SetAside

_LASTING_S = 8.0  # Tiles shown on the way to the corner lie for less than this.
_MELD_WITHIN_S = 8.0
_PICKED_UP_S = 4.0  # After the caller's discard, at the latest, where no meld bears the call out.
_TOGETHER_S = 1.5
_MELD_MM, _CROWD_MM = 80, 170
_CROWD = 6  # More tiles at once than any meld has.
_SEEN, _PARTLY_SEEN, _GUESSED = 0.98, 0.85, 0.6


@dataclass(frozen=True)
class _Meld:
    called: str
    own: list[str]
    tracks: Sequence[Track]
    confidence: float

    @property
    def kind(self) -> CallKind:
        kinds = {kind_of(name) for name in (self.called, *self.own)}
        if len(self.own) == 3:
            return "daiminkan"
        return "chi" if len(kinds) == 3 else "pon"


class Melds:
    """Each tile is explained once, so ask for calls, then open hands, then the rest."""

    def __init__(self, aside: dict[int, list[Track]], seats: tuple[int, ...], end: float) -> None:
        self._seats = seats
        self._laid = {
            seat: sorted((k for k in tracks if k.arrival and k.came < end), key=lambda k: k.came)
            for seat, tracks in aside.items()
        }
        self._crowded = {
            track
            for tracks in self._laid.values()
            for track in tracks
            if sum(_came_with(track, other) for other in tracks) >= _CROWD
        }
        self._end = end
        self._calls: list[Call] = []

    def _lasts(self, track: Track) -> bool:
        return track.went >= min(track.turned_up.t + _LASTING_S, self._end - 2)

    def _use(self, seat: int, tracks: Sequence[Track]) -> None:
        self._laid[seat] = [track for track in self._laid[seat] if track not in tracks]

    def call_on(self, tile: RiverTile, following: RiverTile | None) -> Call | None:
        """The call that took this discard out of its river, if one did."""
        taken = tile.track.departure
        if taken is None or (following and taken.when.t > following.came + _MELD_WITHIN_S):
            return None
        until = max(taken.when.latest, following.came if following else math.inf) + 4
        likely = [following.seat if following else None, taken.seat, *self._seats]
        fresh = {
            seat: [
                k
                for k in self._laid[seat]
                if tile.came < k.first_seen and k.came < until and k not in self._crowded
            ]
            for seat in likely
            if seat is not None and seat in self._seats and seat != tile.seat
        }
        for read in (self._whole_set, self._part_of_set, self._no_set):
            for seat, tracks in fresh.items():
                if meld := read(tile.track, tracks):
                    self._use(seat, [*meld.tracks, *(k for k in tracks if not self._lasts(k))])
                    return self._call(tile, following, seat, meld.kind, meld, tracks[0].came)
        # No meld could be read, but the tile is gone and someone has discarded without drawing.
        if following is None or following.seat not in fresh:
            return None
        gone = tile.track.left_bare or any(k.name == tile.name for k in fresh[following.seat])
        if not gone or taken.when.t > following.came + _PICKED_UP_S:
            return None
        self._use(following.seat, fresh[following.seat])
        guess = _Meld(tile.name, [UNREAD] * 2, [], _GUESSED)
        may_chi = self._may_chi(tile, following.seat)
        return self._call(
            tile, following, following.seat, "chi" if may_chi else "pon", guess, math.inf
        )

    def _may_chi(self, tile: RiverTile, seat: int) -> bool:
        return len(self._seats) == 4 and seat == (tile.seat + 1) % 4 and tile.name[0].isdigit()

    def _whole_set(self, taken: Track, tracks: list[Track]) -> _Meld | None:
        name, lasting = taken.likeliest, [track for track in tracks if self._lasts(track)]
        same = [track for track in lasting if kind_of(track.likeliest) == kind_of(name)]
        groups = [*filter(_lie_together, combinations(same[:8], 4)), *combinations(lasting[:8], 3)]
        for group in sorted(groups, key=_lie_together, reverse=True):
            names = [track.likeliest for track in group]
            if _is_set(names) and kind_of(name) in map(kind_of, names):
                # Where they were shown first, a resting hand can hide that they have gone.
                shown = [k for k in lasting if k.likeliest in names and k.came < group[0].came]
                return _without(name, names, [*group, *shown], _SEEN)
        return None

    def _part_of_set(self, taken: Track, tracks: list[Track]) -> _Meld | None:
        """From the tiles shown on the way to the corner, or from a meld with one misread."""
        lasting = [track for track in tracks if self._lasts(track)]
        shown = [track for track in tracks if track not in lasting]
        for group in (shown, lasting):
            if len(group) in (2, 3) and (names := read_as([taken, *group], _is_set)):
                return _Meld(names[0], names[1:], lasting[:4], _PARTLY_SEEN)
        if len(lasting) == 3 and (names := read_as(lasting, _is_set)):
            # The river's name for the tile was wrong if none agrees: it is the one laid sideways.
            odd = min(range(3), key=lambda i: sum(abs(lasting[i].axis @ k.axis) for k in lasting))
            agrees = kind_of(taken.likeliest) in map(kind_of, names)
            return _without(taken.likeliest if agrees else names[odd], names, lasting, _PARTLY_SEEN)
        return None

    def _no_set(self, taken: Track, tracks: list[Track]) -> _Meld | None:
        lasting = [track for track in tracks if self._lasts(track)]
        names = [track.likeliest for track in lasting]
        if len(lasting) == 3 and taken.likeliest in names and clearly_not(lasting, _is_set):
            return _without(taken.likeliest, names, lasting, _PARTLY_SEEN)
        return None

    def _call(
        self,
        tile: RiverTile,
        following: RiverTile | None,
        seat: int,
        kind: CallKind,
        meld: _Meld,
        shown: float,
    ) -> Call:
        assert tile.track.departure is not None
        # A caller may discard before picking the tile up, but the call still came first.
        latest = following.came - 0.05 if following else math.inf
        t = next((t for t in (tile.track.went, shown) if t < latest), (tile.came + latest) / 2)
        t = max(t, tile.came + 0.01)
        when = When(t, tile.came, max(t, min(tile.track.departure.when.latest, latest)))
        tile.read_as = meld.called
        call = Call(
            when=when,
            place=tile.place,
            kind=kind,
            actor=seat,
            target=tile.seat,
            pai=meld.called,
            reading=tile.track.reading,
            consumed=tuple(sorted(meld.own)),
            confidence=meld.confidence,
        )
        self._calls.append(call)
        return call

    def unclaimed(self) -> list[tuple[int, Track]]:
        """The seat and the sideways tile of each meld that no discard was seen to go into."""
        found = []
        for seat in self._seats:
            lasting = [k for k in self._laid[seat] if self._lasts(k) and k not in self._crowded]
            for called in (track for track in lasting if _is_sideways(seat, track)):
                own = [
                    k
                    for k in lasting
                    if not _is_sideways(seat, k)
                    and span(k.place, called.place) < _MELD_MM
                    and abs(k.came - called.came) < _TOGETHER_S
                ]
                if len(own) == 2 or (
                    len(own) == 3 and _is_set([k.likeliest for k in (called, *own)])
                ):
                    found.append((seat, called))
        return found

    def openings(self) -> list[Opening]:
        """Missing an open hand makes a foul of the press after it, so a few tiles will do."""
        found = []
        for seat in self._seats:
            calls = [call.when.t for call in self._calls if call.actor == seat]
            found += find_openings(seat, self._laid[seat], 3 if len(calls) < 4 else 1)
        return sorted(found, key=lambda opening: opening.seen)

    def explain(self, opening: Opening) -> None:
        self._use(opening.seat, opening.near)

    def unexplained(self, seat: int) -> list[Track]:
        return [track for track in self._laid[seat] if track not in self._crowded]

    def strays(self, since: float) -> dict[int, list[Track]]:
        """Unexplained tiles where a hand stood, too few to be called a hand laid open."""
        return {
            seat: [
                track
                for track in self._laid[seat]
                if track.came > since and abs(as_seen_by(seat, track.path[0][1].place)[0]) < 170
            ]
            for seat in self._seats
        }

    def own_moves(self, seat: int, discards: list[RiverTile]) -> list[OwnMove]:
        """The kans from a seat's own hand, and the tiles it set aside."""
        by_kind: dict[str, list[Track]] = defaultdict(list)
        for track in self._laid[seat]:
            if self._lasts(track) and track not in self._crowded:
                by_kind[kind_of(track.name)].append(track)
        if _are_a_kans_backs(by_kind):
            del by_kind["P"]
        pons = {kind_of(c.pai): c for c in self._calls if c.actor == seat and c.kind == "pon"}
        flowers = any(k.name == FLOWER for tracks in self._laid.values() for k in tracks)
        norths = len(self._seats) == 3 and not flowers and "N" not in pons
        moves: list[OwnMove] = []
        for kind, tracks in by_kind.items():
            first = tracks[0]
            together = [
                k.name for k in tracks if k.came - first.came < _TOGETHER_S or _came_with(k, first)
            ]
            # With one of its kind discarded there can be no closed kan: these are shown for a pon.
            discarded = any(
                kind_of(tile.name) == kind for tile in discards if tile.came < first.first_seen
            )
            # Nor does half of one lie sideways: that is a call with a tile missing.
            called = len(together) == 2 and any(_is_sideways(seat, track) for track in tracks)
            if kind == FLOWER or (kind == "N" and norths):
                moves += [_set_aside(seat, track) for track in _distinct(tracks)]
            elif kind in pons and tracks[-1].came > pons[kind].when.t + _TOGETHER_S:
                if (
                    pons[kind].confidence == _SEEN
                    or tracks[-1].came > pons[kind].when.t + _MELD_WITHIN_S
                ):
                    moves.append(_added_kan(pons[kind], tracks[-1]))
            elif is_play([kind]) and len(together) in (2, 4) and not (discarded or called):
                moves.append(_closed_kan(seat, first, together))
        return sorted(moves, key=lambda move: move.when.t)


def _are_a_kans_backs(by_kind: dict[str, list[Track]]) -> bool:
    """Pale backs are read as white dragons, and a closed kan has two beside its two faces."""
    blanks = by_kind.get("P", [])
    return len(blanks) == 2 and any(
        kind != "P" and len(faces) == 2 and all(map(_came_with, blanks, faces))
        for kind, faces in by_kind.items()
    )


def _distinct(aside: list[Track]) -> list[Track]:
    """A tile that is set aside stays, so there are only as many as have lain there at once."""
    distinct: list[Track] = []
    for track in sorted(aside, key=lambda track: track.first_seen):
        t = track.first_seen
        places = [k.at(t).place for k in aside if k.first_seen <= t < k.went]
        # A track can stray onto its twin, so those in one place count as one.
        doubled = sum(span(a, b) < SAME_PLACE_MM for a, b in combinations(places, 2))
        if len(places) - doubled > len(distinct):
            distinct.append(track)
    return distinct


def _set_aside(seat: int, track: Track) -> SetAside:
    return SetAside(
        when=_when(track),
        place=spot(track.place),
        actor=seat,
        pai=track.name,
        confidence=track.confidence,
    )


def _added_kan(pon: Call, track: Track) -> AddedKan:
    return AddedKan(
        when=_when(track),
        place=spot(track.place),
        actor=pon.actor,
        pai=track.name,
        consumed=tuple(sorted((pon.pai, *pon.consumed))),
        confidence=track.confidence,
        reading=track.reading,
    )


def _closed_kan(seat: int, first: Track, shown: list[str]) -> ClosedKan:
    """Two of its tiles usually lie face down. Of four fives, one is taken to be red."""
    kind = kind_of(first.name)
    consumed = shown + [kind] * (4 - len(shown))
    if len(shown) < 4 and f"{kind}r" in RED_FIVES and f"{kind}r" not in shown:
        consumed[-1] = f"{kind}r"
    return ClosedKan(
        when=_when(first),
        place=spot(first.place),
        actor=seat,
        consumed=tuple(sorted(consumed)),
        confidence=SURE,
        reading=first.reading,
    )


def _lie_together(tracks: Sequence[Track]) -> bool:
    return all(span(track.place, tracks[0].place) < 2 * _MELD_MM for track in tracks)


def _came_with(a: Track, b: Track) -> bool:
    together = abs(a.first_seen - b.first_seen) < 1
    return together and span(a.path[0][1].place, b.path[0][1].place) < _CROWD_MM


def _is_sideways(seat: int, track: Track) -> bool:
    return track.path[-1][1].is_sideways_to(seat)


def _when(track: Track) -> When:
    assert track.arrival is not None
    return track.arrival.when


def _is_set(names: Sequence[str]) -> bool:
    return is_play(names) and (is_run(names) or len(set(map(kind_of, names))) == 1)


def _without(called: str, names: list[str], tracks: list[Track], confidence: float) -> _Meld:
    own = list(names)
    own.remove(called if called in own else next(n for n in own if kind_of(n) == kind_of(called)))
    return _Meld(called, own, tracks, confidence)
