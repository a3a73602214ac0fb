"""Writes logs the way a floor manager would tell them."""

from referee import (
    Blind,
    Call,
    ConsoleTouch,
    Discard,
    Draw,
    HandStart,
    Signal,
    When,
    judge,
    load_rule_book,
)


class Story:
    def __init__(self, rules="yonma", seats=(0, 1, 2, 3), dealer=0):
        self.rules = load_rule_book(rules)
        self.t = 0.0
        self.log = [HandStart(when=When.at(0), seats=seats, oya=dealer)]

    def add(self, event, after=1.0, give_or_take=0.1, **details):
        self.t += after
        when = When(self.t, self.t - give_or_take, self.t + give_or_take)
        self.log.append(event(when=when, **details))
        return self

    def draws(self, seat, **details):
        return self.add(Draw, actor=seat, **details)

    def discards(self, seat, tile="1m", **details):
        return self.add(Discard, actor=seat, pai=tile, **details)

    def fills(self, seat, *rows):
        """Discards into these rows, one after another."""
        for row in rows:
            self.discards(seat, row=row)
        return self

    def calls(self, seat, target, kind="pon"):
        return self.add(Call, kind=kind, actor=seat, target=target, pai="1m", consumed=("1m", "1m"))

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
    def incidents(self):
        return judge(self.log, self.rules).incidents

    @property
    def findings(self):
        return [(i.rule, i.seat, i.certainty, i.penalty) for i in self.incidents]
