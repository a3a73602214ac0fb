"""The state of one hand. Every event is applied, legal or not, because it happened."""

from collections import Counter
from dataclasses import replace

from referee.events import (
    AddedKan,
    Blind,
    Call,
    ClosedKan,
    Discard,
    Draw,
    Event,
    HandShown,
    HandStart,
    Indicator,
    Riichi,
    RiverSeen,
    SetAside,
)
from referee.rules.rulebook import Abort, RuleBook
from referee.scoring.shapes import Meld
from referee.scoring.value import are_consecutive
from referee.state.incident import DOUBTFUL
from referee.state.player import InRiichi, Player, RiichiKan
from referee.state.position import Position
from referee.tiles import DRAGONS, INDEX, RED_FIVES, UNREAD, WINDS, kind_of

Offer = Discard | AddedKan | ClosedKan | SetAside  # Events whose tile might be won on.


class Table:
    def __init__(self, start: HandStart, position: Position, rules: RuleBook) -> None:
        self.rules, self.position = rules, position
        self.seats, self.dealer = start.seats, position.dealer
        self.is_record = start.tehais is not None  # Only a game record gives the tiles as dealt.
        # The dealer, if the hand was seen from their first move. Otherwise None, and the tiles
        # cannot be counted.
        self.opener = start.oya if start.oya == self.dealer else None
        certainty = 0.0 if self.opener is None else start.confidence
        dealt = dict(zip(start.seats, start.tehais or (), strict=False))
        self.players = {
            seat: Player(list(dealt.get(seat, [UNREAD] * 13)), certainty) for seat in range(4)
        }
        self.draws_left = rules.draws_in_a_hand(len(start.seats))
        self.wall_certainty = certainty
        self.indicators = [start.dora_marker or UNREAD]
        self.to_draw = self.opener
        self.holder: int | None = None  # Who must discard next.
        self.early: int | None = None  # Who has drawn while the holder has yet to discard.
        self.offer: Offer | None = None  # The tile that can be won on by ron right now.
        self.last_discard: Discard | None = None
        self.uninterrupted = self.opener is not None  # No call or kan has been made yet.
        self.blind_until = float("-inf")
        self.rinshan = False
        self.kan_fed_by: int | None = None
        self.kans: list[int] = []
        # How many kans must have had their indicator turned: a closed kan's at once, and an open
        # kan's by the next discard or the next kan's replacement tile.
        self.kans_turned = 0
        self.oddities: set[str] = set()
        # Points put on the table in this hand, by seat: for riichi, and as a penalty.
        self.sticks: Counter[int] = Counter()
        self.fines: Counter[int] = Counter()
        # A camera does not see the dealer's fourteenth tile drawn: it is dealt with the rest.
        self._fourteenth_dealt = not self.is_record and self.opener is not None

    def seat_after(self, seat: int) -> int:
        return min(self.seats, key=lambda other: (other - seat - 1) % 4, default=seat)

    def others(self, seat: int) -> list[int]:
        """The other seats, in order of play after this one."""
        return sorted(set(self.seats) - {seat}, key=lambda other: (other - seat) % 4)

    def wind_of(self, seat: int) -> str | None:
        if self.dealer is None or seat not in self.seats:
            return None
        return WINDS[[self.dealer, *self.others(self.dealer)].index(seat) % 4]

    def score_of(self, seat: int) -> int | None:
        scores = self.position.scores
        if scores is None or self.position.provisional:
            return None
        return scores[seat] - self.sticks[seat] - self.fines[seat]

    @property
    def under_way(self) -> bool:
        return self.opener is None or self.last_discard is not None

    @property
    def exhausted(self) -> bool:
        return self.draws_left <= 0 and self.holder is None and self.under_way

    @property
    def abort(self) -> Abort | None:
        """The abortive draw that follows if nobody wins on the last discard."""
        if self.holder is not None or self.last_discard is None:
            return None
        players = [self.players[seat] for seat in self.seats]
        first = [player.discards for player in players] if self.uninterrupted else []
        met: dict[Abort, bool] = {
            "four-winds": len(first) == 4
            and first[0] in [[w] for w in WINDS]
            and first.count(first[0]) == 4,
            "four-riichi": sum(player.riichi is not None for player in players) == 4,
            "four-kans": len(self.kans) >= 4 and len(set(self.kans)) > 1,
        }
        return next((abort for abort in self.rules.play.abortive_draws if met.get(abort)), None)

    @property
    def four_kans_winner(self) -> int | None:
        """Who wins once the last discard passes, in a rule book where four kans need no pair."""
        done = self.holder is None and len(self.kans) == 4 and len(set(self.kans)) == 1
        return self.kans[0] if done and self.rules.scoring.four_kans_need_no_pair else None

    @property
    def is_played_out(self) -> bool:
        """Whether the hand is over, unless someone wins on the last discard."""
        return self.exhausted or self.abort is not None or self.four_kans_winner is not None

    def prepare_for(self, event: Event) -> None:
        """Apply what must have happened before this move, ahead of judging the move itself."""
        if not isinstance(event, Draw | Offer | Call | Riichi):
            return
        if self._fourteenth_dealt and self.dealer is not None:
            self._fourteenth_dealt = False
            if not (isinstance(event, Draw) and event.actor == self.dealer):
                self._draw(Draw(when=event.when, actor=self.dealer))
        self.let_go()
        if isinstance(event, Call):
            # Whoever drew too soon for the call has to put the tile back.
            self.put_back(self.early)
            self.put_back(self.holder if self.last_discard and not self.rinshan else None)

    def let_go(self) -> None:
        """Record that nobody won on the tile on offer. That affects furiten and riichi sticks."""
        offer, self.offer = self.offer, None
        if isinstance(offer, Discard | AddedKan):
            for seat, player in self.players.items():
                if seat != offer.actor:
                    player.passed.add(kind_of(offer.pai))
                if player.riichi and player.riichi.paid and isinstance(offer, Discard):
                    player.riichi.passed.append(offer)
        if isinstance(offer, Discard):
            riichi = self.players[offer.actor].riichi
            if riichi and not riichi.paid:
                riichi.paid = True
                self.sticks[offer.actor] += 1000
        elif offer:
            self._interrupt()  # A kan ends ippatsu only now, when it can no longer be robbed.

    def put_back(self, seat: int | None) -> None:
        """Return this seat's drawn tile to the wall."""
        if seat is not None and (drawn := self.players[seat].drawn) is not None:
            self.players[seat].give(drawn)
            self.players[seat].drawn = None
            self.draws_left += 1
        self.early = None

    def take_back_discard(self, seat: int) -> None:
        if isinstance(self.offer, Discard) and self.offer.actor == seat:
            self.players[seat].concealed.append(self.players[seat].discards.pop())
            self.offer, self.holder, self.to_draw = None, seat, None

    def apply(self, event: Event) -> None:
        match event:
            case Draw():
                self._draw(event)
            case Discard():
                self._discard(event)
            case Call():
                self._call(event)
            case ClosedKan() | AddedKan():
                self._kan(event)
            case SetAside():
                self._set_aside(event)
            case Riichi(actor=seat) if self.players[seat].riichi is None:
                player = self.players[seat]
                player.riichi = InRiichi(event, self.uninterrupted and not player.discards)
                if any(meld.is_open for meld in player.melds):
                    self.oddities.add(
                        f"seat {seat} declares riichi with an open hand: it is no yaku"
                    )
            case Indicator():
                unseen = self.indicators == [UNREAD] and not self.kans
                self.indicators = [*self.indicators[unseen:], event.dora_marker]
            case HandShown():
                self._show(event)
            case Blind():
                self.blind_until = event.when.latest
                self._doubt_everything()
            case RiverSeen() if event.confidence < 0.9:
                self._doubt_everything()

    def _doubt_everything(self) -> None:
        """Moves may have been missed, so stop trusting the counts of tiles and draws."""
        self.wall_certainty = 0.0
        self.uninterrupted = False
        for player in self.players.values():
            player.certainty, player.just_called, player.passed = 0.0, None, set()

    def _moved(self, seat: int, event: Event) -> Player:
        """The seat's player, with their confidences lowered to this move's."""
        player = self.players[seat]
        player.certainty = min(player.certainty, event.confidence)
        player.reading = min(player.reading, event.reading)
        if not isinstance(event, Discard):
            player.hand_reading = min(player.hand_reading, event.reading)
        return player

    def _give(self, seat: int, tile: str) -> None:
        if not self.players[seat].give(tile):
            self.oddities.add(f"seat {seat} plays a {tile} that it does not hold")

    def _show(self, event: HandShown) -> None:
        player, tiles = self.players[event.actor], list(event.tiles)
        winning = player.drawn or (self.last_discard.pai if self.last_discard else None)
        # Where moves may have been missed, our count of the tiles held may be wrong.
        held = len(player.waiting) if player.certainty >= DOUBTFUL else 13 - 3 * len(player.melds)
        if len(tiles) == held + 1 and winning in tiles:
            tiles.remove(winning)  # It was laid beside the rest.
        player.shown = tuple(tiles)
        player.concealed = [*tiles, *([player.drawn] if player.drawn else [])]
        player.reading = min(player.reading, event.reading, event.confidence)
        player.hand_reading = min(player.hand_reading, event.reading, event.confidence)

    def _interrupt(self) -> None:
        self.uninterrupted = False
        for player in self.players.values():
            if player.riichi:
                player.riichi.ippatsu = False

    def _draw(self, event: Draw) -> None:
        seat, player = event.actor, self._moved(event.actor, event)
        self.draws_left -= 1
        self.kans_turned = max(self.kans_turned, len(self.kans) - 1)
        # A draw inferred from the turn order has a low confidence because its time is unknown. It
        # almost certainly happened, so the wall's count stays at DOUBTFUL or better.
        self.wall_certainty = min(self.wall_certainty, max(event.confidence, DOUBTFUL))
        player.concealed.append(event.pai)
        if player.owed and seat != self.to_draw:
            player.owed -= 1
            player.drawn = event.pai if seat == self.holder else player.drawn
            return
        player.drawn = event.pai
        if player.riichi:
            player.riichi.draws += 1
        if self.holder in (None, seat):
            self.holder, self.to_draw = seat, None
        else:
            self.early = seat

    def _discard(self, event: Discard) -> None:
        seat, player = event.actor, self._moved(event.actor, event)
        self._give(event.actor, event.pai)
        player.discards.append(event.pai)
        player.drawn, player.just_called, player.passed = None, None, set()
        for other in self.players.values():
            if other.riichi and other.riichi.waiting is not None:
                other.riichi.later_discards += 1
        if player.riichi and player.riichi.waiting is None:
            player.riichi.waiting = list(player.concealed)
            player.riichi.discarded = frozenset(map(kind_of, player.discards))
        elif player.riichi:
            player.riichi.ippatsu = False
        self.offer = self.last_discard = event
        self.rinshan, self.kan_fed_by, self.kans_turned = False, None, len(self.kans)
        self.holder, self.early = (None if self.early == seat else self.early), None
        self.to_draw = self.seat_after(seat) if self.holder is None else None

    def _call(self, event: Call) -> None:
        seat, player = event.actor, self._moved(event.actor, event)
        for tile in event.consumed:
            self._give(event.actor, tile)
        player.melds.append(Meld(event.kind, (event.pai, *event.consumed)))
        last = self.last_discard
        if last and (last.actor, last.pai) != (event.target, event.pai):
            self.oddities.add(f"seat {seat} calls a {event.pai} that is not the last discard")
        self.players[event.target].was_called = True
        self._interrupt()
        self._note_liability(player, event.target)
        self.holder, self.to_draw = seat, None
        if event.kind == "daiminkan":
            self.kans.append(seat)
            self.to_draw, self.rinshan, self.kan_fed_by = seat, True, event.target
        else:
            player.just_called = event

    def _note_liability(self, player: Player, feeder: int) -> None:
        sets = [kind_of(meld.tiles[0]) for meld in player.melds if meld.kind != "chi"]
        certain = {
            "daisangen": set(DRAGONS) <= set(sets),
            "daisuushii": set(WINDS) <= set(sets),
            "suurenkou": are_consecutive([INDEX.get(kind, 27) for kind in sets]),
            "suukantsu": sum(meld.is_kan for meld in player.melds) == 4,
        }
        last = player.melds[-1].tiles[0]
        for name in self.rules.scoring.liable_for:
            if certain[name] and (name != "daisangen" or kind_of(last) in DRAGONS):
                player.liable.setdefault(name, feeder)

    def _kan(self, event: ClosedKan | AddedKan) -> None:
        seat, player = event.actor, self._moved(event.actor, event)
        if isinstance(event, ClosedKan):
            if player.riichi:
                player.riichi.kans.append(RiichiKan(event, player.drawn, player.waiting))
            for tile in event.consumed:
                self._give(event.actor, tile)
            player.melds.append(Meld("ankan", event.consumed))
            self.kans_turned = len(self.kans) + 1
            if self.rules.tiles.red_fives is None and _red_five_of(event):
                player.unseen_fives += event.face_down or 0
        else:
            self._give(event.actor, event.pai)
            for index, meld in enumerate(player.melds):
                if meld.kind == "pon" and kind_of(meld.tiles[0]) == kind_of(event.pai):
                    player.melds[index] = replace(
                        meld, kind="kakan", tiles=(*meld.tiles, event.pai)
                    )
        self.kans.append(seat)
        self._await_replacement(event)

    def turned_up(self, kan: ClosedKan) -> ClosedKan:
        """Fill in the red fives of a closed kan whose tiles lie partly face down.

        The kan holds all four fives of its suit, so the rule book's set says how many are red.
        """
        red = _red_five_of(kan)
        if not (red and kan.face_down) or self.rules.tiles.red_fives is None:
            return kan
        reds = self.rules.tile_set(4).get(red, 0)
        return replace(kan, consumed=(kind_of(red),) * (4 - reds) + (red,) * reds)

    def _set_aside(self, event: SetAside) -> None:
        player = self._moved(event.actor, event)
        self._give(event.actor, event.pai)
        player.set_aside.append(event.pai)
        if self.rules.play.set_aside_is_a_move:
            self._await_replacement(event)
        else:
            player.owed += 1
            player.drawn = None if player.drawn in (event.pai, UNREAD) else player.drawn

    def _await_replacement(self, event: Offer) -> None:
        self.players[event.actor].drawn = None
        self.offer, self.rinshan, self.kan_fed_by = event, True, None
        self.holder = self.to_draw = event.actor


def _red_five_of(kan: ClosedKan) -> str | None:
    """The red five of the kan's suit, or None if it is not a kan of fives."""
    red = f"{kind_of(kan.consumed[0])}r" if kan.consumed else None
    return red if red in RED_FIVES else None
