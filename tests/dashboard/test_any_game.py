"""Random nights at a table, after every step of which the ledger must hold."""

import os
from contextlib import suppress
from random import Random

import pytest

from dashboard import Archive, ArchiveError, Standing
from dashboard.archive.database import Database
from dashboard.archive.judging import judge_game
from tests.support.games import Table, answer, opening, typed_win, won
from tests.support.stored import correct, decide, incidents, rules
from tests.support.story import Story

SEQUENCES = int(os.environ.get("TENKAME_SEQUENCES", 200))
STEPS, BATCHES = 14, 2


class Night:
    """Each step returns the game that it was meant to correct, if it was meant to correct one."""

    def __init__(self, archive, seed):
        self.archive, self.rng = archive, Random(seed)
        self.table = Table(archive, f"table {seed}")
        self.story, self.games, self.closed, self.accused = None, {}, set(), {}
        if self.rng.random() < 0.8:
            self.new_game()

    def seat(self):
        return self.rng.randrange(4)

    def any_game(self):
        return self.games[self.rng.choice(list(self.games))]

    def hand(self):
        rng, game = self.rng, self.table.game
        dealer = game.standing.dealer if game else None
        dealer = self.seat() if dealer is None or rng.random() < 0.1 else dealer
        winner, payer = rng.sample(range(4), 2)
        self.story = rng.choice(
            [
                lambda: won(dealer, winner, payer),
                lambda: won(dealer, winner, payer, riichi=True),
                lambda: opening(dealer).presses(payer),
                lambda: opening(dealer).riichi(dealer, "W"),
            ]
        )()
        self.table.plays(self.story, swept=rng.random() < 0.6)

    def retelling(self):
        if self.story:
            self.story.turns(self.rng.randrange(3))
            self.table.retells(self.story, self.rng.random() < 0.5, late=self.rng.random() * 3)

    def restart(self):
        """The worker could not go on with its hand, and tells the rest as another."""
        self.story = Story(dealer=None).discards(self.seat()).turns(2)
        self.table.plays(self.story, swept=False)

    def new_game(self):
        self.table.new_game(*self.names(), adopt=self.rng.choice([None, None, False]))

    def names(self):
        return [f"player {number}" for number in self.rng.sample(range(99), 4)]

    def end_game(self):
        self.archive.games.end(self.table.name, "staff")

    def swap(self):
        self.table.seats(*self.names())

    def foul(self):
        rule = self.rng.choice(["empty-call", "noten-riichi", "conduct"])
        self.table.enters(rule, self.seat(), hand=self.rng.choice([None, "next"]))

    def decision(self):
        if not (found := incidents(self.archive, table=self.table.name)):
            return None
        incident = self.rng.choice(found)
        game = self.archive.hands.get(incident.hand_id).game
        decide(self.archive, incident.id, self.rng.choice(["confirm", "dismiss"]))
        if self.rng.random() < 0.4:
            decide(self.archive, incident.id, "undo")
            assert totals(self.archive.games.get(game)) == totals(self.games[game])
        return game

    def change(self):
        if not self.games or not (game := self.any_game()).hands:
            return None
        rng, changes, hand = self.rng, self.archive.changes, self.rng.choice(game.hands).id
        events = [event.id for event in self.archive.hands.events(hand).values()]
        win = typed_win(*rng.sample(range(4), 2), han=rng.randint(1, 6), fu=30)
        draw = answer(ending="exhaustive", tenpai=tuple(rng.sample(range(4), self.seat())))
        riichi = {"type": "reach", "actor": self.seat()}
        standing = Standing(wind=0, kyoku=2, honba=self.seat(), pot=1000 * rng.randrange(2))
        before = len(changes.listed(game.id))
        rng.choice(
            [
                lambda: changes.answer(hand, rng.choice([win, draw]), None, "staff"),
                lambda: changes.answer(hand, answer(ura_markers=("7p",)), standing, "staff"),
                lambda: changes.add_hand(game.id, hand, win, None, "staff"),
                lambda: changes.add(hand, rng.choice(events), riichi, "staff"),
                lambda: changes.change(hand, rng.choice(events), None, "staff"),
                lambda: changes.move(hand, rng.choice(events), rng.choice(events), "staff"),
                lambda: changes.split(hand, rng.choice(events), "staff"),
                lambda: changes.join(hand, "staff"),
                lambda: changes.rebook_game(game.id, rules("tenhou"), "staff"),
            ]
        )()
        self.maybe_undo(game, before)
        return game.id

    def correction(self):
        if (game := self.table.game) is None:
            return None
        moved, before = 1000 * self.seat(), len(self.archive.changes.listed(game.id))
        scores = (25000 + moved, 25000 - moved, 25000, 25000)
        correct(self.archive, self.table.name, scores=scores, pot=0)
        if not self.table.game.withheld:
            assert self.table.scores == scores
        self.maybe_undo(game, before)
        return game.id

    def maybe_undo(self, game, entries_before):
        if self.rng.random() < 0.4:
            for entry in self.archive.changes.listed(game.id)[entries_before:][::-1]:
                self.archive.changes.undo(game.id, entry["id"], "staff")
            assert totals(self.archive.games.get(game.id)) == totals(game)

    def old_undo(self):
        game = self.any_game() if self.games else None
        entries = self.archive.changes.listed(game.id) if game else []
        if undoable := [e["id"] for e in entries if e["undoable"] and e["kind"] not in _NOT_SCORES]:
            self.archive.changes.undo(game.id, self.rng.choice(undoable), "staff")
        return game and game.id

    def step(self):
        steps = [self.hand] * 4 + [self.change] * 3 + [self.retelling, self.decision] * 2
        steps += [self.restart, self.new_game, self.end_game, self.swap, self.foul]
        corrected = None
        with suppress(ArchiveError):  # What is refused must change nothing.
            corrected = self.rng.choice([*steps, self.correction, self.old_undo])()
        latest = self.table.game
        for number in {*self.games, *([latest.id] if latest else [])}:
            before, game = self.games.get(number), self.archive.games.get(number)
            check_sums(game)
            if number in self.closed and number != corrected:
                assert totals(game) == totals(before)
            elif game.ended and is_closed(self.archive, game):
                self.closed.add(number)
            self.games[number] = game
        for incident in incidents(self.archive, table=self.table.name):
            assert self.accused.setdefault(incident.id, incident.players) == incident.players

    def check_against_the_log_alone(self):
        for number, game in self.games.items():
            with self.archive.database.writing() as db:
                db.execute("UPDATE hands SET after = NULL WHERE game = ?", [number])
                judge_game(db, number, 0)
            assert self.archive.games.get(number) == game


_NOT_SCORES = ("ended", "seated")


def is_closed(archive, game):
    """One that its rule book has ended stays open to its last hand until the next begins."""
    return any(e["kind"] == "ended" for e in archive.changes.listed(game.id))


def totals(game):
    return game.standing.scores, game.pot, game.shop_points, game.ranking, game.results


def check_sums(game):
    points = [sum(row.points[seat] for row in game.rows) for seat in range(4)]
    assert game.shop_points == [sum(row.chips[seat] for row in game.rows) for seat in range(4)]
    assert game.pot == sum(row.pot for row in game.rows)
    assert all(sum(row.points) + row.pot == 0 for row in game.rows if row.cause != "start")
    if game.standing.scores:
        assert list(game.standing.scores) == points
        assert sum(points) + game.pot == 100_000


@pytest.mark.parametrize("batch", range(BATCHES))
def test_the_ledger_holds_whatever_happens(tmp_path, monkeypatch, batch):
    connect = Database._connect

    def without_waiting_for_the_disk(self):
        db = connect(self)
        db.execute("PRAGMA synchronous = OFF")
        return db

    monkeypatch.setattr(Database, "_connect", without_waiting_for_the_disk)
    with Archive(tmp_path) as archive:
        for seed in range(batch, SEQUENCES, BATCHES):
            night = Night(archive, seed)
            for _ in range(STEPS):
                night.step()
            night.check_against_the_log_alone()
