"""How a hand ended, from the hands laid open and from what was left of the wall."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from referee import FLOWER, ORPHANS, Draw, DrawnHand, Event, HandShown, SetAside, When, Win, kind_of
from vision.decode.claims import FAINT, LAYING_S, Claim, Claimant, is_waiting
from vision.decode.indicators import DeadWall
from vision.decode.open_hands import Opening
from vision.decode.rivers import RiverTile
from vision.decode.tile_readings import clearly_not
from vision.perceive.tracks import Track

_DRAWS = {4: 69, 3: 54}  # After the deal, and without flowers.
_FLOWERS = 4
_DEAD_WALL_TOPS = 8  # Seven stacks, one of which may have been split.
_FEWEST_DISCARDS = 38  # In a hand that runs out.
SHOWING_S = 3.0  # For everyone who is tenpai to lay their hand open.
_SEEN_DRAWN = 0.8
_NEARLY_NINE = 7  # Kinds of terminals and honours.


@dataclass
class Play:
    """What came before the ending. A ron strikes a late draw out of `turns`."""

    seats: tuple[int, ...]
    tiles: list[RiverTile]
    turns: list[Event]
    wall: list[Track]
    now: float
    swept: bool

    @property
    def discards(self) -> list[RiverTile]:
        return [tile for tile in self.tiles if tile.track.arrival]

    @property
    def in_riichi(self) -> set[int]:
        return {tile.seat for tile in self.tiles if tile.declares}

    def before(self, t: float) -> "Play":
        tiles = [tile for tile in self.tiles if tile.came < t]
        return replace(self, tiles=tiles, turns=[e for e in self.turns if e.when.t < t])

    def claimant(self, opening: Opening) -> Claimant:
        return Claimant(opening, self.discards, self.turns, self.seats)

    def draws_left(self) -> int:
        """Roughly, and erring low: a draw taken for a win would accuse whoever shows tenpai."""
        last = self.tiles[-1].settled
        tops = sum(track.came < last < track.went for track in self.wall)
        by_wall = (
            2 * (tops - _DEAD_WALL_TOPS) if tops and len(self.tiles) >= _FEWEST_DISCARDS else 99
        )
        if len(self.discards) < len(self.tiles):
            return by_wall
        flowers = any(isinstance(e, SetAside) and e.pai == FLOWER for e in self.turns)
        drawn = sum(isinstance(event, Draw) for event in self.turns)
        by_count = _DRAWS[len(self.seats)] + _FLOWERS * flowers - drawn
        # Backs the colour of the mat go unseen, so the wall is believed only near the end.
        return min(by_count, by_wall) if by_count <= 8 else by_count


def tell_ending(
    play: Play, final: list[Opening], earlier: list[Opening], dead: DeadWall
) -> list[Event]:
    """Play went on after the `earlier` openings: an open riichi, or a false win that is let be."""
    if not play.discards:
        return [DrawnHand(when=opening.when, confidence=FAINT) for opening in final[:1]]
    claimants = [play.claimant(opening) for opening in final]
    nine_terminals = bool(final) and _nine_terminals(play, final[0])
    if len(final) == 1 and nine_terminals and not claimants[0].win():
        return given_up(final[0], claimants[0].when, play.now)
    events = [e for opening in earlier for e in _false_win(play.before(opening.seen), opening)]
    still_open = [play.claimant(o) for o in earlier if o.seat in play.in_riichi]
    wins = [claim for each in claimants + still_open if (claim := each.win())]
    left = play.draws_left()
    # With the wall gone, a hand that could have won without a yaku is shown as tenpai.
    if wins and not (left <= 0 and len(claimants) > len(wins) + 1):
        return events + _wins(play, wins, dead, last_tile=left <= 0)
    last = play.discards[-1]
    holding = any(isinstance(e, Draw) and e.when.t > last.came for e in play.turns)
    if left <= (2 if final else 0) and not holding:
        return events + _exhaustive(play, claimants + still_open)
    if len(final) > 2 or nine_terminals or (final and len(play.in_riichi) == 4):
        return [*events, DrawnHand(when=claimants[0].when, confidence=_SEEN_DRAWN)]
    for claimant in claimants:
        events += _false_win(play, claimant.opening) or claimant.unread_win().events
    return events


def _wins(play: Play, claims: list[Claim], dead: DeadWall, last_tile: bool) -> list[Event]:
    events: list[Event] = []
    last = play.discards[-1]
    # With a double ron the ura indicators are turned once, after either hand.
    times = [claim.win.when.t for claim in claims]
    ura = next(filter(None, map(dead.ura, times)), None)
    hidden = play.swept and all(map(dead.left_alone, times))
    for claim in claims:
        win = replace(claim.win, reading=FAINT) if last_tile else claim.win
        late = [e for e in play.turns if isinstance(e, Draw) and e.when.t > last.came]
        if win.actor != win.target:
            since = max([last.came, *(e.when.t for e in play.turns if not isinstance(e, Draw))])
            play.turns[:] = [e for e in play.turns if e not in late or e.when.t < since]
        play.turns += _unseen_draw(play, win)
        if win.actor in play.in_riichi:
            win = replace(win, ura_markers=ura, ura_hidden=hidden or None)
        events += replace(claim, win=win).events
    return events


def _unseen_draw(play: Play, win: Win) -> list[Event]:
    """That of a self-drawn winning tile."""
    seen = any(isinstance(e, Draw) and e.actor == win.actor for e in play.turns[-1:])
    if seen or win.actor != win.target:
        return []
    when = When(win.when.t - 0.05, play.discards[-1].came, win.when.t)
    return [Draw(when=when, actor=win.actor, confidence=FAINT)]


def _exhaustive(play: Play, claimants: list[Claimant]) -> list[Event]:
    last = play.discards[-1]
    when = min(
        (each.when for each in claimants), key=lambda when: when.t, default=When.at(last.settled)
    )
    shown = {each.seat for each in claimants}
    quiet = play.now > max([last.settled, *(each.when.t for each in claimants)]) + SHOWING_S
    # Whoever is in riichi may yet show their hand, until the tiles are swept away.
    known = play.swept or (quiet and play.in_riichi <= shown)
    drawn = DrawnHand(
        when=when, confidence=_SEEN_DRAWN, tenpai=tuple(sorted(shown)) if known else None
    )
    return [drawn, *(hand for each in claimants if (hand := each.at_a_draw(play.now)))]


def given_up_at_once(final: list[Opening]) -> Opening | None:
    """The dealer's nine terminals, which end a hand before any discard."""
    return (
        final[0]
        if len(final) == 1 and len(final[0].near) == 14 and _orphans(final[0]) >= _NEARLY_NINE
        else None
    )


def given_up(opening: Opening, when: When, now: float) -> list[Event]:
    """Nine terminals. The tiles are told only if they are all there, and clearly too few."""
    view = opening.near
    events: list[Event] = [DrawnHand(when=when, confidence=_SEEN_DRAWN)]
    laid = len(view) == 14 and now > max(track.first_seen for track in view) + LAYING_S
    if laid and clearly_not(view, lambda names: _count_orphans(names) >= 9):
        tiles, reading = tuple(k.likeliest for k in view), min(k.reading for k in view)
        events.append(
            HandShown(
                when=when, place=opening.place, actor=opening.seat, tiles=tiles, reading=reading
            )
        )
    return events


def _count_orphans(names: Sequence[str]) -> int:
    return len(ORPHANS.intersection(map(kind_of, names)))


def _orphans(opening: Opening) -> int:
    return _count_orphans([track.likeliest for track in opening.near])


def _nine_terminals(play: Play, opening: Opening) -> bool:
    return _orphans(opening) >= _NEARLY_NINE and all(
        tile.seat != opening.seat for tile in play.tiles
    )


def _false_win(play: Play, opening: Opening) -> list[Event]:
    own = [tile for tile in play.tiles if tile.seat == opening.seat]
    just_declared = [tile.declares for tile in own].count(True) == 1 and own[-1].declares
    if not play.discards or play.draws_left() <= 4 or _nine_terminals(play, opening):
        return []
    claimant = play.claimant(opening)
    shown = claimant.at_a_draw(play.now)
    if just_declared and shown and is_waiting(shown.tiles):
        return []  # An open riichi.
    claim = claimant.false_win(play.now)
    return _unseen_draw(play, claim.win) + claim.events if claim else []
