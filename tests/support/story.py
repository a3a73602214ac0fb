"""Builds logs of events for tests, in words that a floor manager could read."""

from referee import (
    AddedKan,
    Blind,
    Call,
    ClosedKan,
    ConsoleTouch,
    Discard,
    Draw,
    DrawnHand,
    GameStart,
    HandShown,
    HandStart,
    Riichi,
    SetAside,
    Signal,
    StaffEntry,
    When,
    Win,
    judge,
    load_rule_book,
    parse_tiles,
)


def tile(text):
    return text if text in ("?", "flower") else parse_tiles(text)[0]


class Story:
    """One game's log. Tiles that a story does not name are unseen, as under a camera."""

    def __init__(self, rules="yonma", seats=None, dealer=0, hands=None, game=False, **start):
        self.rules = load_rule_book(rules) if isinstance(rules, str) else rules
        self.seats = seats or tuple(range(max(self.rules.game.players)))
        self.t = 0.0
        self.log = [GameStart(when=When.at(0))] if game else []
        if hands is not None:
            start = {
                "bakaze": "E",
                "kyoku": dealer + 1,
                "honba": 0,
                "kyotaku": 0,
                "dora_marker": "S",
            } | start
        self.deals(dealer, hands, after=0, **start)

    def deals(self, dealer, hands=None, after=1.0, **start):
        self.last = None
        if hands is not None:
            start["tehais"] = tuple(
                tuple(parse_tiles(hands[s]) if s in hands else "?" * 13) for s in self.seats
            )
        return self.add(HandStart, after, 0, seats=self.seats, oya=dealer, **start)

    def add(self, event, after=1.0, give_or_take=0.1, **details):
        self.t += after
        when = When(self.t, self.t - give_or_take, self.t + give_or_take)
        self.log.append(event(when=when, **details))
        return self

    def draws(self, seat, drawn="?", **details):
        return self.add(Draw, actor=seat, pai=tile(drawn), **details)

    def discards(self, seat, name="?", **details):
        self.last = (seat, tile(name))
        return self.add(Discard, actor=seat, pai=tile(name), **details)

    def turn(self, seat, drawn="?", discarded=None):
        return self.draws(seat, drawn).discards(seat, discarded or drawn)

    def turns(self, count, safe="2s"):
        """Uneventful turns from whoever is next."""
        for _ in range(count):
            self.turn(self._next(), safe)
        return self

    def until(self, draws_left, safe="2s"):
        """Uneventful turns until the wall holds this many more draws."""
        start = max(i for i, event in enumerate(self.log) if isinstance(event, HandStart))
        drawn = sum(isinstance(event, Draw) for event in self.log[start:])
        return self.turns(self.rules.draws_in_a_hand(len(self.seats)) - drawn - draws_left, safe)

    def _next(self):
        if self.last is None:
            return next(e.oya for e in reversed(self.log) if isinstance(e, HandStart))
        return self.seats[(self.seats.index(self.last[0]) + 1) % len(self.seats)]

    def riichi(self, seat, drawn="?", discarded=None, **details):
        return (
            self.draws(seat, drawn)
            .add(Riichi, actor=seat, **details)
            .discards(seat, discarded or drawn)
        )

    def fills(self, seat, *rows):
        """Add a discard to each of these rows.

        The hand counts as joined midway, so no tile is counted.
        """
        self.log[0] = HandStart(when=When.at(0), seats=self.seats, oya=None)
        for row in rows:
            self.discards(seat, row=row)
        return self

    def calls(self, seat, kind="pon", using=None, **details):
        target, name = self.last
        consumed = parse_tiles(using) if using else [name] * (3 if kind == "daiminkan" else 2)
        return self.add(
            Call,
            kind=kind,
            actor=seat,
            target=target,
            pai=name,
            consumed=tuple(consumed),
            **details,
        )

    def ankan(self, seat, name):
        return self.add(ClosedKan, actor=seat, consumed=(tile(name),) * 4)

    def kakan(self, seat, name):
        self.last = (seat, tile(name))
        return self.add(AddedKan, actor=seat, pai=tile(name), consumed=(tile(name),) * 3)

    def sets_aside(self, seat, name="flower"):
        return self.add(SetAside, actor=seat, pai=tile(name))

    def shows(self, seat, tiles):
        return self.add(HandShown, actor=seat, tiles=tuple(parse_tiles(tiles)))

    def ron(self, *seats, target=None, **details):
        for seat in seats:
            self.add(Win, actor=seat, target=self.last[0] if target is None else target, **details)
        return self

    def tsumo(self, seat, drawn, **details):
        return self.draws(seat, drawn).add(Win, actor=seat, target=seat, **details)

    def ends_drawn(self, **details):
        return self.add(DrawnHand, **details)

    def staff_enter(self, seat, rule, **details):
        return self.add(StaffEntry, actor=seat, rule=rule, **details)

    def presses(self, seat=None, opens=True, after=1.0):
        self.t += after
        if seat is not None:
            self.add(ConsoleTouch, after=0, actor=seat)
        self.add(Signal, after=0.05, kind="centre-button")
        return self.add(Signal, after=0.4, kind="centre-open") if opens else self

    def goes_blind(self, seconds):
        self.log.append(Blind(when=When(self.t + 0.1, self.t + 0.1, self.t + seconds)))
        return self

    @property
    def judgement(self):
        return judge(self.log, self.rules)

    @property
    def incidents(self):
        return self.judgement.incidents

    @property
    def findings(self):
        return [(i.rule, i.seat, i.certainty, i.penalty) for i in self.incidents]

    @property
    def fouls(self):
        return [(i.rule, i.seat, i.penalty) for i in self.incidents]

    @property
    def result(self):
        return self.judgement.hands[-1].result

    @property
    def deltas(self):
        return self.result.deltas

    @property
    def yaku(self):
        return dict(self.result.wins[0].value.yaku)

    @property
    def game(self):
        return self.judgement.games[-1]


def changed(rules, section, **settings):
    """A copy of a shipped rule book, with other settings in one section."""
    book = load_rule_book(rules)
    return book.model_copy(update={section: getattr(book, section).model_copy(update=settings)})
