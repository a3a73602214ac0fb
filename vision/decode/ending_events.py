"""The ending of the best story as events. One that is in doubt is left for staff to enter."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from referee import (
    DOUBTFUL,
    SURE,
    UNREAD,
    Draw,
    DrawnHand,
    Event,
    HandShown,
    Riichi,
    When,
    Win,
    kind_of,
)
from vision.decode import costs
from vision.decode.costs import GUESSED, REVIEW
from vision.decode.false_claims import false_win
from vision.decode.indicators import DeadWall
from vision.decode.move_events import MoveEvents
from vision.decode.riichi import OPEN_RIICHI_S
from vision.decode.search import Search, Story
from vision.decode.shown import is_clear
from vision.decode.tiles import SETTLE_S, Tile, spot
from vision.decode.wins import Show
from vision.table.plan import SAME_PLACE_MM, TILE_WIDTH

_MISCOUNT = 2  # Draws. Each kan or call that is missed puts the count of the wall out by one.
_SHOWING_S = 3.0  # The time that the tenpai players take to lay their hands open.


class EndingEvents:
    def __init__(self, search: Search, story: Story, play: MoveEvents, played: set[Tile]) -> None:
        """`played` are the faces that the story explains."""
        self._search, self._scene, self._story = search, search.scene, story
        self._landed, self._rivers, self._played = play.landed, play.rivers, played

    def events(
        self, after: float, riichi: Sequence[Event], dead: DeadWall, counted: bool, staked: bool
    ) -> Iterator[Event]:
        """The ending's events. Whatever is in doubt is left out, so that staff are asked.

        `counted` says whether the hand is told from its dealer's first move, and `staked` whether
        a riichi stick may be on the table that no event accounts for.
        """
        ending, scene = self._story.ending, self._scene
        in_riichi = {event.actor for event in riichi if isinstance(event, Riichi)}
        claim = self._story.confidence(ending.claim)
        false = any(show.false for show in ending.shows)
        kind = ending.kind if claim >= (0.6 if false else SURE) else "unread"
        doubts = (
            self._is_guessed(show)
            or self._may_be_in_riichi(show, in_riichi, dead)
            or (not counted and self._needs_a_count(show))
            for show in ending.shows
        )
        if ending.kind == "win" and not false and (kind != "win" or staked or any(doubts)):
            yield from self._unvalued(after)
            return
        if kind == "exhaustive" and (staked or self._may_be_a_last_win()):
            kind = "unread"
        times = [_not_before(show.opening.when, after) for show in ending.shows]
        if kind == "win":
            for show, when in zip(ending.shows, times, strict=True):
                yield from self._winning_draw(show, when)
                shown, win = self._win(show, when)
                if win.actor in in_riichi:
                    # With a double ron the ura indicators are turned once, after either hand.
                    ura = (
                        dead.ura(t.t, x.opening) for x, t in zip(ending.shows, times, strict=True)
                    )
                    hidden = scene.hand.swept and dead.left_alone(when.t, show.opening)
                    win = replace(win, ura_markers=next(filter(None, ura), None))
                    win = replace(win, ura_hidden=hidden or None)
                yield from (shown, win)
        elif kind in ("exhaustive", "nine-terminals") or (times and len(in_riichi) == 4):
            when = times[0] if times else When.at(after + SETTLE_S)
            shown_by = {show.opening.seat for show in ending.shows if not show.false}
            quiet = scene.has_passed(max(t.t for t in (when, *times)) + _SHOWING_S)
            # Whoever is in riichi may yet show their hand, until the tiles are swept away.
            all_in = in_riichi <= {show.opening.seat for show in ending.shows}
            known = kind == "exhaustive" and (scene.hand.swept or (quiet and all_in))
            known &= not false  # A hand that is shown and seems noten may only be misread.
            tenpai = tuple(sorted(shown_by)) if known else None
            yield DrawnHand(when=when, confidence=DOUBTFUL, tenpai=tenpai, id="drawn")
            yield from (
                self._shown(x, t) for x, t in zip(ending.shows, times, strict=True) if x.names
            )
        else:
            yield from self._half_seen(after)

    def _unvalued(self, after: float) -> Iterator[Event]:
        """A win whose value is in doubt. If it is clear who pays whom, only its tiles are left out.

        Staff are then asked for the hand alone, and the next hand's standing is known.
        """
        ending = self._story.ending
        is_sure = self._story.confidence(ending.outline) >= SURE
        if not is_sure or any(map(self._is_on_unseen, ending.shows)):
            yield from self._half_seen(after)
            return
        for show in ending.shows:
            unread = replace(show, names=(UNREAD,) * len(show.names), tile=UNREAD)
            when = _not_before(show.opening.when, after)
            yield from (*self._winning_draw(show, when), *self._win(unread, when))

    def _is_on_unseen(self, show: Show) -> bool:
        """Whether it is a ron on a discard that was not seen, so that its payer is inferred."""
        standing = self._story.ending.standing
        seen = standing.offer or (standing.last and standing.last.tile)
        return show.target != show.opening.seat and not seen

    def _is_guessed(self, show: Show) -> bool:
        """Whether a win would be paid on something that was not seen, or not understood."""
        standing = self._story.ending.standing
        # With no winning tile in sight, the tile that seemed set aside may have been it.
        unseen = standing.offer is not None and show.tile_unseen
        # Near the end of the wall, thirteen tiles may only be a hand shown at a draw.
        unseen |= show.tile_unseen and standing.draws_left <= standing.leeway + _MISCOUNT
        # The last tile is worth a han, so the count of the wall has to be beyond doubt.
        miscounted = standing.draws_left != 0 and standing.draws_left <= min(standing.leeway, 1)
        return unseen or miscounted or self._is_on_unseen(show) or self._has_untold_tiles(show)

    def _needs_a_count(self, show: Show) -> bool:
        """Whether a win may be on the first or last tile, or follow a riichi on the first turn."""
        standing, seat = self._story.ending.standing, show.opening.seat
        first = [laid.tile for laid in self._rivers[seat][:1]]
        double = all(tile is None or tile.is_sideways(seat) for tile in first)
        return double or standing.draws_left <= standing.leeway + 1

    def _may_be_a_last_win(self) -> bool:
        """Whether the first hand shown at a draw may have won on the last tile.

        That is a self-draw if its player's last discard was not seen, and a ron if it was not read.
        """
        standing, shows = self._story.ending.standing, self._story.ending.shows
        tile = standing.last.tile if standing.last else None
        if shows and shows[0].opening.seat == standing.discarder:
            return tile is None or tile.came > shows[0].opening.seen
        return bool(shows) and not shows[0].names

    def _may_be_in_riichi(self, show: Show, in_riichi: set[int], dead: DeadWall) -> bool:
        """Whether a winner with no riichi turned the ura, and could have declared one unseen."""
        row, melds = show.opening, self._story.ending.standing.melds
        if row.seat in in_riichi or any(x.seat == row.seat and x.is_call for x in melds):
            return False
        tiles = [laid.tile for laid in self._rivers[row.seat]]
        unclear = any(k is None or k.is_sideways(row.seat, k.first_seen) for k in tiles)
        staked = any(x.seat == row.seat and x.t < row.seen for x in self._scene.hand.sticks)
        return (unclear or staked) and bool(dead.turned_after(row.when.t, row))

    def _has_untold_tiles(self, show: Show) -> bool:
        """Whether an unexplained face lay among the winner's melds. It could be worth a han."""
        row, standing = show.opening, self._story.ending.standing
        melds = [meld for meld in standing.melds if meld.seat == row.seat]
        places = [tile.at(row.seen) for meld in standing.melds for tile in meld.tiles]
        # Melds are pushed about, which can leave a second track of a tile. So faces are counted.
        lying = self._scene.lying_aside(row.seat, row.seen)
        lying = [tile for tile in lying if tile.first_seen < standing.since - _SHOWING_S]
        told = Counter(kind_of(name) for meld in melds for name in meld.added)
        surplus = Counter(tile.kind for tile in lying) - told
        for tile in lying:
            gap = min((abs(tile.at(row.seen) - place) for place in places), default=math.inf)
            among = self._scene.in_corner(row.seat, tile) or gap < 1.5 * TILE_WIDTH
            among |= tile.kind == self._scene.bonus and tile not in row.near
            # Sticks and fingers are misread as white dragons.
            plain = is_clear([tile]) and tile.kind != "P" and surplus[tile.kind]
            if among and plain and gap > SAME_PLACE_MM and tile not in self._played:
                return True
        return False

    def _winning_draw(self, show: Show, when: When) -> Iterator[Draw]:
        """The draw that a self-drawn win needs, if none was seen."""
        if show.target == show.opening.seat and not self._holds_a_draw():
            drew = When.at(when.t - 0.02)
            yield Draw(when=drew, actor=show.opening.seat, confidence=GUESSED, id="draw:winning")

    def _holds_a_draw(self) -> bool:
        turn = self._story.last
        melds = [meld for meld in turn.moves.melds if meld.is_replaced]
        if not melds:
            return turn.moves.draw is not None
        came = melds[-1].came
        live = turn.before.live
        return self._search.takes.replacement(melds[-1].seat, came, turn.clock, live) is not None

    def _shown(self, show: Show, when: When) -> HandShown:
        row = show.opening
        return HandShown(
            when=when,
            place=spot(sum(tile.place for tile in row.row) / len(row.row), self._scene.hand.scale),
            actor=row.seat,
            tiles=show.names,
            confidence=0.99 if show.is_sorted else REVIEW,
            reading=REVIEW if show.false else costs.confidence(max(-show.cost, 1)),
            id=f"shown:{row.seat}:{row.row[0].id}",
        )

    def _win(self, show: Show, when: When) -> tuple[HandShown, Win]:
        assert show.target is not None
        shown, standing = self._shown(show, when), self._story.ending.standing
        unsure = sum(
            self._search.endings.wins.may_be_red_or_plain(kind_of(name), tile)
            for meld in standing.melds
            if meld.seat == shown.actor and meld.kind != "nukidora"
            for name, tile in zip(meld.names, meld.named_by, strict=False)
        )
        return shown, Win(
            when=when,
            place=shown.place,
            actor=shown.actor,
            target=show.target,
            pai=show.tile,
            # A win is declared by voice, so it is never sure. Near the last tile it is less sure
            # still, as its only yaku may depend on our count of the wall.
            confidence=DOUBTFUL if standing.draws_left > standing.leeway + 1 else 0.75,
            reading=shown.reading,
            unsure_fives=show.unsure_fives + unsure or None,
            id=f"win:{shown.actor}:{show.opening.row[0].id}",
        )

    def _half_seen(self, after: float) -> Iterator[HandShown]:
        """Any face where a hand stood may be all that was seen of a hand laid open."""
        for row in self._search.endings.openings:
            tiles = [tile for tile in row.row if not tile.bit & self._story.ending.standing.used]
            if (
                tiles
                and row.seat in self._story.seats
                and row.seen > self._story.ending.standing.since
            ):
                show = Show(row, 0, (UNREAD,) * len(tiles))
                yield replace(self._shown(show, _not_before(row.when, after)), confidence=GUESSED)

    def false_wins_in_play(self, riichi: Sequence[Event]) -> Iterator[Event]:
        """The events of hands that were falsely laid open as wins, after which play went on."""
        endings = self._search.endings
        for row in endings.openings:
            index = sum(t < row.seen for t in self._landed)
            declared = any(
                event.seats_named == {row.seat} and abs(event.when.t - row.seen) < OPEN_RIICHI_S
                for event in riichi
            )
            if declared or not 0 < index < len(self._landed) or len(row.row) < 4:
                continue
            before = self._story.turns[index].before
            standing = self._search.turns.standing(before)
            show = false_win(self._scene, row, standing)
            if show and not (endings.wins.ron(row, standing) or endings.wins.tsumo(row, standing)):
                yield from self._win(show, _not_before(row.when, self._landed[index - 1] + 0.05))


def _not_before(when: When, t: float) -> When:
    return When(max(when.t, t), when.earliest, max(when.latest, t))
