"""Referees one hand: judges each event and then applies it, until the hand is over."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import reduce

from referee.events import (
    Answer,
    Call,
    ClosedKan,
    Discard,
    Draw,
    DrawnHand,
    Event,
    HandEnd,
    HandShown,
    HandStart,
    Indicator,
    RiichiWithdrawn,
    Ruling,
    Signal,
    StaffEntry,
    Win,
)
from referee.fouls.button import button_press
from referee.fouls.claims import (
    appraise,
    false_nine_terminals,
    faults_in_win,
    manners_in_win,
    winning_tile,
)
from referee.fouls.draws import premature_draw
from referee.fouls.moves import fouls_in_move
from referee.fouls.riichi import fouls_in_riichi, noten_riichi
from referee.fouls.rows import six_per_row
from referee.fouls.table_state import fouls_in_sight
from referee.ledger.result import Ending, Result
from referee.ledger.settlement import settle
from referee.rules.catalogue import CAUSES
from referee.rules.rulebook import Abort, RuleBook
from referee.scoring.value import Value
from referee.state.answers import apply_answer, stated_wins
from referee.state.docket import Docket
from referee.state.incident import Finding, Incident
from referee.state.position import Position
from referee.state.table import Table
from referee.tiles import KINDS, UNREAD, kind_of

_PLENTY_OF_DRAWS = 8  # A camera's count of the wall is never out by more.


@dataclass
class Hand:
    number: int
    start: HandStart
    events: list[Event] = field(default_factory=list)  # In time order, from `start` on.
    position: Position = field(default_factory=Position)
    incidents: list[Incident] = field(default_factory=list)
    # The rulings that matched a finding, dismissals included.
    rulings: list[Ruling] = field(default_factory=list)
    result: Result = field(default_factory=Result)
    # Impossible things that are not fouls, such as a discard that was never held.
    oddities: list[str] = field(default_factory=list)


def referee_hand(hand: Hand, rules: RuleBook, rulings: Iterable[Ruling]) -> None:
    """Fill in the hand's incidents and result."""
    table = Table(hand.start, hand.position, rules)
    docket = Docket(hand.number, hand.start, table, rulings)
    # These checks need the events' times and places, which Table does not keep, so they run first.
    timed: dict[int, list[Finding]] = defaultdict(list)
    for finding in (
        *six_per_row(hand.events),
        *premature_draw(hand.events, table),
        *button_press(hand.events, table),
    ):
        timed[id(finding.event)].append(finding)
    answers = [event for event in hand.events if isinstance(event, Answer)]
    answer = reduce(lambda earlier, later: later.after(earlier), answers) if answers else None
    plays = (event.when.t for event in hand.events if isinstance(event, Discard | Win))
    walk = _Walk(table, docket, answer, max(plays, default=hand.start.when.t))
    for index, event in enumerate(hand.events):
        hand.events[index] = walk.step(event, timed.get(id(event), []))
    hand.result = settle(table, docket, walk.finish(hand.events[-1]))
    hand.rulings = docket.rulings
    hand.oddities = sorted(table.oddities | _surplus(hand))
    hand.incidents = sorted(docket.incidents, key=lambda incident: incident.t)


def _surplus(hand: Hand) -> set[str]:
    """An oddity for each kind of tile of which more than four were dealt or drawn."""
    dealt = [tile for tiles in hand.start.tehais or () for tile in tiles]
    drawn = [event.pai for event in hand.events if isinstance(event, Draw)]
    counts = Counter(map(kind_of, dealt + drawn))
    return {f"there are more than four of {kind}" for kind in KINDS if counts[kind] > 4}


class _Walk:
    def __init__(
        self, table: Table, docket: Docket, answer: Answer | None, last_play: float
    ) -> None:
        self._table, self._docket, self._answer = table, docket, answer
        self._last_play = last_play  # The time of the last discard or win.
        self._stated = answer.ending if answer else None
        self._wins: list[Win] = []
        self._overrun: Abort | None = None  # An abortive draw after which play went on.
        self._drawn: DrawnHand | None = None
        self._over = False
        self._dismissed = False  # Staff dismissed the latest press, so play may go on.
        self._claimed = False  # Others may still claim the tile that ended the hand.

    def step(self, event: Event, timed: list[Finding]) -> Event:
        """Return the event, with a win's tile or a closed kan's red fives filled in."""
        table = self._table
        if not event.seats_named <= set(table.seats):
            table.oddities.add(f"a {event.type} names a seat where nobody sits, and is left out")
            return event
        if isinstance(event, ClosedKan):
            event = table.turned_up(event)
        match event:
            case Win() if self._stated:
                # Staff have said who won. This is kept for its tiles and ura indicators.
                self._wins.append(event)
            case Answer() | Ruling():
                pass
            case Win() if self._claimed or not self._over:
                return self._claim(event)
            case StaffEntry():
                self._staff_entry(event)
            case HandShown() | Indicator():
                table.apply(event)
            case DrawnHand() if not (self._wins or self._stated) and self._drawn is None:
                self._drawn, self._over = event, True
            case _ if self._over:
                self._claimed &= not isinstance(event, Draw | Discard | Call)
            case HandEnd():
                self._over = True
            case Signal():
                if not table.is_played_out:
                    self._docket.enter_all(timed)
                if timed:
                    self._dismissed = self._docket.is_dismissed(timed[0])
                self._over = event.kind == "centre-open" and table.under_way and not self._dismissed
            case Draw() if table.abort and not table.is_record and event.when.t > self._last_play:
                pass  # Someone looks at the wall once the hand is over.
            case Draw() | Call() if table.abort and not self._overrun:
                self._overrun, self._over = table.abort, table.is_record and not self._stated
                table.oddities.add(f"play goes on after an abortive draw ({table.abort})")
                return self.step(event, timed)
            case RiichiWithdrawn():
                self._withdraw(event)
            case _:
                table.prepare_for(event)
                if event.when.earliest >= table.blind_until:
                    self._docket.enter_all(fouls_in_move(table, event))
                    self._docket.enter_all(fouls_in_sight(table, event))
                self._docket.enter_all(timed)
                table.apply(event)
        return event

    def _claim(self, win: Win) -> Win:
        table, docket = self._table, self._docket
        if win.actor != win.target and table.early is None and table.holder == win.actor:
            table.put_back(win.actor)  # They had drawn early.
        win = replace(win, pai=winning_tile(table, win) or win.pai) if win.pai == UNREAD else win
        value = appraise(table, win)
        if winning_tile(table, win) is None and value is None and table.wall_certainty:
            table.oddities.add(f"seat {win.actor} wins with no tile to win on, and is not scored")
        for finding in faults_in_win(table, win, value):
            if incident := docket.enter(finding):
                # After a dead hand, play goes on.
                if incident.penalty in ("chombo", "staff"):
                    self._over = self._claimed = True
                return win
        docket.enter_all(manners_in_win(table, win))
        if all(win.actor != other.actor for other in self._wins):
            self._wins.append(win)
        self._over = self._claimed = True
        return win

    def _staff_entry(self, entry: StaffEntry) -> None:
        table, seat = self._table, entry.actor
        causes = CAUSES.get(entry.rule)
        if causes is None:
            return
        cause = entry.cause if entry.cause in causes else causes[0]
        tile = entry.pai
        if entry.rule in ("empty-call", "wrong-call-word"):
            offer = table.offer if isinstance(table.offer, Discard) else None
            tile = tile or (offer.pai if offer else None)
            if entry.rule == "empty-call" and entry.cause is None and offer is None:
                cause = "otherwise"
        score = table.score_of(seat)
        incident = self._docket.enter(
            Finding(entry.rule, cause, seat, entry, entry.confidence, tile=tile)
        )
        if (
            incident
            and incident.penalty == "deposit"
            and score is not None
            and score < table.rules.scoring.deposit
        ):
            self._docket.enter(Finding("riichi-without-points", "empty-call", seat, entry, 1.0))

    def _withdraw(self, event: RiichiWithdrawn) -> None:
        table, player = self._table, self._table.players[event.actor]
        if (riichi := player.riichi) is None:
            return
        in_time = riichi.later_discards == 0
        cause = "in-time" if in_time else "too-late"
        self._docket.enter(
            Finding(
                "riichi-withdrawn",
                cause,
                event.actor,
                event,
                event.confidence,
                (riichi.event, event),
            )
        )
        if in_time and table.rules.play.riichi_may_be_withdrawn:
            table.sticks[event.actor] += 0 if riichi.paid else 1000
            player.riichi, player.withdrawn = None, riichi

    def _three_could_ron(self) -> bool:
        table = self._table
        if table.offer is None or len(table.seats) < 4:
            return False
        claims = [
            Win(when=table.offer.when, actor=s, target=table.offer.actor)
            for s in table.others(table.offer.actor)
        ]
        return all(isinstance(appraise(table, claim), Value) for claim in claims)

    def finish(self, last: Event) -> Ending:
        table, docket, drawn = self._table, self._docket, self._drawn
        answer = self._answer
        ending = self._stated_ending(answer) if answer and answer.ending else self._ending()
        if ending.kind != "win" and ending.reason != "triple-ron":
            table.let_go()
        if answer:
            ending = apply_answer(table, ending, answer)
        if ending.kind == "abort" and drawn:
            docket.enter_all(false_nine_terminals(table, drawn))
        for seat in table.seats:
            docket.enter_all(fouls_in_riichi(table, seat))
            if ending.kind == "exhaustive":
                docket.enter_all(noten_riichi(table, seat, drawn or last, ending.tenpai))
        return ending

    def _stated_ending(self, answer: Answer) -> Ending:
        if answer.ending != "win":
            return Ending(answer.ending, tenpai=answer.tenpai)
        wins = stated_wins(self._table, answer, self._wins)
        return Ending("win", wins=_nearest_first(wins)) if wins else Ending(None)

    def _ending(self) -> Ending:
        table, drawn = self._table, self._drawn
        if self._overrun:
            # In a video, the abort may rest on a riichi or kan that was wrongly seen, so ask staff.
            return Ending("abort", self._overrun) if table.is_record else Ending(None)
        three_abort = "triple-ron" in table.rules.play.abortive_draws
        if self._wins and not (len(self._wins) == 3 and three_abort):
            nearest = _nearest_first(self._wins)
            return Ending("win", wins=nearest if table.rules.play.double_ron else nearest[:1])
        if self._wins or (
            drawn
            and drawn.triple_ron is not False
            and (drawn.triple_ron or self._three_could_ron())
        ):
            return Ending("abort", "triple-ron")
        if (seat := table.four_kans_winner) is not None and table.last_discard:
            return Ending("win", wins=[Win(when=table.last_discard.when, actor=seat, target=seat)])
        if table.abort:
            return Ending("abort", table.abort)
        # The wall may be empty though our count says otherwise: flowers may have stayed in the dead
        # wall, or the camera may have missed draws, or a north that was set aside.
        half = table.rules.draws_in_a_hand(len(table.seats)) / 2
        uncounted = not table.wall_certainty and (table.opener is None or table.draws_left < half)
        aside = sum(len(player.set_aside) for player in table.players.values())
        north = len(table.seats) == 3 and not table.is_record and aside < 4
        short = table.draws_left <= max(table.rules.tiles.flowers, north) or uncounted
        if table.exhausted or (drawn and short and table.holder is None):
            return Ending("exhaustive", tenpai=drawn.tenpai if drawn else None)
        if drawn and table.is_record:
            return Ending("abort", None if table.holder is None else "nine-terminals")
        # Nine terminals is declared before one's first discard. A camera may miss that draw.
        yet_to_discard = [player for player in table.players.values() if not player.discards]
        if drawn and any(
            player.drawn or len(player.shown or ()) >= 13 for player in yet_to_discard
        ):
            return Ending("abort", "nine-terminals")
        # The ending is unknown. It must not be scored as a draw.
        return Ending(None, won_if_passed=_only_a_win_passes(table))


def _only_a_win_passes(table: Table) -> bool:
    """Whether a hand was laid open at a point where no kind of draw could pass the deal."""
    rules, players = table.rules, [table.players[seat] for seat in table.seats]
    shown = sum(bool(player.shown) for player in players)
    counted = table.opener is not None and table.blind_until < 0
    plenty = table.draws_left > rules.tiles.flowers + _PLENTY_OF_DRAWS
    # One kan or riichi may have gone unseen.
    may_abort = not all(player.discards for player in players) or shown > 2
    may_abort |= len(table.kans) > 2 or sum(bool(player.riichi) for player in players) > 2
    abort_passes = may_abort and "abort" not in rules.game.dealer_repeats
    return counted and shown > 0 and plenty and not abort_passes


def _nearest_first(wins: list[Win]) -> list[Win]:
    return sorted(wins, key=lambda win: (win.actor - win.target) % 4)
