"""The observation log: what the camera saw, as plain reports with no pixels.

Places are millimetres from the middle of the mat, with x towards seat 1 and y towards seat 0.
Times are seconds on the input's clock. A report's `id` is unique in its hand and never changes,
though the report itself can grow. docs/developer/observations.md describes the format.
"""

import codecs
import gzip
import io
import math
import zlib
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Annotated, Literal, NamedTuple, TypeAlias, TypeVar

from pydantic import AfterValidator, Field, TypeAdapter, ValidationError

from models import CLASSES, NOT_A_TILE
from referee import BACK, When

VERSION = 1
MAX_LOG_BYTES = 128 * 2**20  # Uncompressed. This is more than a day of play.
MAX_REPORTS = 20_000  # Of one kind in one hand.
MAX_TRACKS = 4000  # In one hand.
MAX_LOOKS = 100  # At one tile.
_FORMAT = b'"tenkame-observations"'
_GZIP = b"\x1f\x8b"
_LATEST_S = 1e10
_MOVED_MM, _TURNED_DEGREES = 4, 26


class LogError(ValueError):
    """The bytes are not an observation log that can be read; the message says why."""


def _ordered(when: When) -> When:
    if not -_LATEST_S <= when.earliest <= when.t <= when.latest <= _LATEST_S:
        raise ValueError("a time must lie between its earliest and latest")
    return when


def _known(name: str) -> str:
    if name not in CLASSES or name == NOT_A_TILE:
        raise ValueError("no tile has this name")
    return name


_Report = TypeVar("_Report")
_Many: TypeAlias = Annotated[tuple[_Report, ...], Field(max_length=MAX_REPORTS)]
_Time: TypeAlias = Annotated[float, Field(ge=-_LATEST_S, le=_LATEST_S)]
_When: TypeAlias = Annotated[When, AfterValidator(_ordered)]
_Mm: TypeAlias = Annotated[float, Field(ge=-1000, le=1000)]
_Share: TypeAlias = Annotated[float, Field(ge=0, le=1)]
_Seat: TypeAlias = Annotated[int, Field(ge=0, le=3)]
_Seats: TypeAlias = Annotated[tuple[_Seat, ...], Field(max_length=4)]
_Name: TypeAlias = Annotated[str, AfterValidator(_known)]
Place: TypeAlias = tuple[_Mm, _Mm]


class Look(NamedTuple):
    """One sight of a tile lying flat."""

    t: _Time
    place: Place
    angle: Annotated[float, Field(ge=0, le=180)]  # Of its longer side, in degrees from x to y.
    # The likeliest names, best first. With `no_tile` and the names left out they add up to 1.
    names: Annotated[tuple[tuple[_Name, _Share], ...], Field(min_length=1, max_length=8)]
    no_tile: _Share = 0.0

    @property
    def axis(self) -> tuple[float, float]:
        """A unit vector along its longer side."""
        return math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))


@dataclass(frozen=True)
class Move:
    """A tile came or went."""

    when: _When
    seat: _Seat | None = None  # Whose fingers stopped there, if any were seen to.


@dataclass(frozen=True)
class Absence:
    """A tile was not found where it had lain."""

    move: Move
    noticed: _Time
    bare: _Time | None = None  # When the mat had shown in its place, so that it was not hidden.
    until: _Time | None = None  # When it was found again, there or nearby.


@dataclass(frozen=True)
class Track:
    """A face or a back, followed from look to look. One tile can leave several tracks."""

    id: int
    looks: Annotated[tuple[Look, ...], Field(min_length=1, max_length=MAX_LOOKS)]
    arrival: Move | None = None  # None: it lay there before its place was ever seen.
    absences: Annotated[tuple[Absence, ...], Field(max_length=MAX_LOOKS)] = ()

    @cached_property
    def names(self) -> dict[str, float]:
        """The probability of each name, given that it is a tile, over all looks. Best first."""
        votes: dict[str, float] = defaultdict(float)
        for look in self.looks:
            for name, share in look.names:
                votes[name] += share
        total = max(sum(1 - look.no_tile for look in self.looks), sum(votes.values()), 1e-9)
        return {name: votes[name] / total for name in sorted(votes, key=lambda n: -votes[n])}

    @cached_property
    def name(self) -> str:
        return next(iter(self.names))

    @property
    def is_back(self) -> bool:
        return self.name == BACK

    @cached_property
    def is_tile(self) -> float:
        """The classifier's probability that a tile lay there at all."""
        return 1 - sum(look.no_tile for look in self.looks) / len(self.looks)

    @cached_property
    def path(self) -> tuple[Look, ...]:
        """The first look at each of its resting places."""
        path = [self.looks[0]]
        for look in self.looks[1:]:
            turn = abs(look.angle - path[-1].angle)
            moved = math.dist(look.place, path[-1].place) > _MOVED_MM
            if moved or _TURNED_DEGREES < turn < 180 - _TURNED_DEGREES:
                path.append(look)
        return tuple(path)

    @property
    def first_seen(self) -> float:
        return self.looks[0].t

    @property
    def last_seen(self) -> float:
        return self.looks[-1].t

    @property
    def departure(self) -> Move | None:
        """How it left, if it has not been found since."""
        gone = self.absences and self.absences[-1].until is None
        return self.absences[-1].move if gone else None

    @property
    def left_bare(self) -> bool:
        """Whether it has gone and the mat has shown where it lay."""
        return self.departure is not None and self.absences[-1].bare is not None


@dataclass(frozen=True)
class Touch:
    """Fingertips rested, or turned back, at a place."""

    id: int
    seat: _Seat
    place: Place
    start: _Time
    end: _Time


@dataclass(frozen=True)
class WallVisit:
    """A stack at a wall's end was covered, and then compared with how it had looked."""

    id: int
    place: Place
    when: _When  # When a tile was taken, if one was.
    change: Annotated[int, Field(ge=0)]  # Square millimetres whose edges came or went.
    seats: _Seats  # Whose fingertips came near.
    rested: _Seats  # Whose stopped there.
    noticed: _Time


@dataclass(frozen=True)
class Reach:
    """Fingers stopped where a wall may be, and left. The wall itself need not be visible."""

    id: int
    seat: _Seat
    place: Place
    when: _When  # When the fingers let go.
    again: _Many[_Time] = ()  # Each time that the place went out of sight soon afterwards.


@dataclass(frozen=True)
class Count:
    """How many tiles stood at a player's edge. Their faces are never looked at."""

    id: int
    seat: _Seat
    t: _Time
    tiles: Annotated[int, Field(ge=0, le=50)]


@dataclass(frozen=True)
class Stick:
    """A player's fingers left a stick at their side of the console."""

    id: int
    seat: _Seat
    t: _Time
    noticed: _Time


@dataclass(frozen=True)
class ConsoleRise:
    """The console was seen raised, as it is to take the tiles."""

    id: int
    when: _When


@dataclass(frozen=True)
class BlindSpell:
    """Nothing was seen between these two times."""

    start: _Time
    end: _Time


@dataclass(frozen=True)
class HandLog:
    """All that was seen from one clearing of the rivers to the next, or so far."""

    start: _Time
    now: _Time  # The time of the latest frame.
    swept: bool = False  # The rivers were seen to be cleared, so nothing more will be added.
    seated: _Seats = ()  # The sides with a hand's worth of something along their edge.
    # Every mat is taken to be 670 mm wide. This is how many times 28 mm long its tiles then are.
    scale: Annotated[float, Field(ge=0.5, le=2)] = 1.0
    tracks: Annotated[tuple[Track, ...], Field(max_length=MAX_TRACKS)] = ()
    touches: _Many[Touch] = ()
    visits: _Many[WallVisit] = ()
    reaches: _Many[Reach] = ()
    counts: _Many[Count] = ()
    sticks: _Many[Stick] = ()
    rises: _Many[ConsoleRise] = ()
    jolts: _Many[_Time] = ()  # When the camera shook or came back, and a draw could go unseen.
    blind: _Many[BlindSpell] = ()

    @property
    def ids(self) -> list[int]:
        kinds = (self.tracks, self.touches, self.visits, self.reaches, self.counts, self.sticks)
        return [report.id for reports in (*kinds, self.rises) for report in reports]

    def as_of(self, t: float) -> "HandLog":
        """The log as a live table had it at `t`, except that `seated` stays as it ended."""
        if t >= self.now:
            return self
        return replace(
            self,
            now=t,
            swept=False,
            tracks=tuple(_track_as_of(k, t) for k in self.tracks if k.first_seen <= t),
            touches=tuple(
                x if x.end <= t else replace(x, end=t) for x in self.touches if x.start <= t
            ),
            visits=tuple(visit for visit in self.visits if visit.noticed <= t),
            reaches=tuple(
                replace(reach, again=tuple(at for at in reach.again if at <= t))
                for reach in self.reaches
                if reach.when.latest <= t
            ),
            counts=tuple(count for count in self.counts if count.t <= t),
            sticks=tuple(stick for stick in self.sticks if stick.noticed <= t),
            rises=tuple(rise for rise in self.rises if rise.when.latest <= t),
            jolts=tuple(at for at in self.jolts if at <= t),
            blind=tuple(BlindSpell(x.start, min(x.end, t)) for x in self.blind if x.start < t),
        )


def _track_as_of(track: Track, t: float) -> Track:
    def by_then(at: float | None) -> float | None:
        return at if at is not None and at <= t else None

    if track.last_seen <= t and not track.absences:
        return track
    absences = tuple(
        replace(absence, bare=by_then(absence.bare), until=by_then(absence.until))
        for absence in track.absences
        if absence.noticed <= t
    )
    return replace(track, looks=tuple(x for x in track.looks if x.t <= t), absences=absences)


def _consistent(hand: HandLog) -> HandLog:
    if len(set(hand.ids)) < len(hand.ids):
        raise ValueError("two reports have the same id")
    for track in hand.tracks:
        times = [look.t for look in track.looks]
        if times != sorted(times):
            raise ValueError(f"the looks of track {track.id} are out of order")
    return hand


@dataclass(frozen=True, kw_only=True)
class Log:
    """All that was seen of a video, or of one hand at a live table."""

    format: Literal["tenkame-observations"] = "tenkame-observations"
    version: int = VERSION
    hands: _Many[Annotated[HandLog, AfterValidator(_consistent)]]
    blind: _Many[BlindSpell] = ()  # Every spell, those between hands too.


@dataclass(frozen=True)
class _Header:
    format: Literal["tenkame-observations"]
    version: int


@cache
def _adapter() -> TypeAdapter[Log]:
    return TypeAdapter(Log)


def write_log(log: Log, *, compressed: bool = False) -> bytes:
    """JSON, or gzipped JSON, which is about a sixth of the size."""
    data = _adapter().dump_json(log, exclude_none=True) + b"\n"
    return gzip.compress(data, compresslevel=3, mtime=0) if compressed else data


def looks_like_log(head: bytes) -> bool:
    """Whether a file that begins with these bytes is meant to be a log. Give it 4 KB."""
    if head.startswith(_GZIP):
        try:
            head = zlib.decompressobj(wbits=31).decompress(head, 256)
        except zlib.error:
            return False
    return _FORMAT in head[:256]


def read_log(data: bytes) -> Log:
    """What `write_log` wrote. Raises LogError for anything else."""
    if data.startswith(_GZIP):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_LOG_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise LogError("the observation log is damaged or cut off") from error
    if len(data) > MAX_LOG_BYTES:
        raise LogError(f"an observation log can be {MAX_LOG_BYTES // 2**20} MB at most")
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        version = TypeAdapter(_Header).validate_json(data).version
        if version == VERSION:
            return _adapter().validate_json(data)
    except ValidationError as error:
        first = error.errors(include_input=False, include_url=False)[0]
        where = ".".join(map(str, first["loc"])) or "the file"
        raise LogError(f"the observation log is damaged: {where}: {first['msg']}") from error
    raise LogError(f"the observation log is of version {version}; this Tenkame reads {VERSION}")


def moment(t: float) -> float:
    """A time as reports give it, to the millisecond."""
    return round(float(t), 3)


def between(t: float, earliest: float, latest: float) -> When:
    """A time and its bounds as reports give them."""
    earliest = min(earliest, latest)
    return When(moment(min(max(t, earliest), latest)), moment(earliest), moment(latest))
