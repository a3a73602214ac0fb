"""Short hands as a camera reports them, and a table that plays them into an archive."""

from dataclasses import replace
from itertools import count

from referee import Answer, StatedWin, When
from tests.support.stored import report, rules
from tests.support.story import Story

TANYAO_PINFU = "234m 567m 678p 88p 23s"  # 2,000 on a 4s, or 2,900 for the dealer.
_keys = count()


def opening(dealer=0):
    """The first go-round, with no foul and no dora."""
    story = Story(dealer=dealer, dora_marker="F").discards(dealer, "9m")
    return story.turns(3, "9m")


def won(dealer=0, winner=1, payer=2, riichi=False, **details):
    story = opening(dealer)
    if riichi:
        story.turns((winner - dealer) % 4, "1p").riichi(winner, "W")
    story.turns((payer - story.last[0] - 1) % 4, "9s").turn(payer, "4s")
    return story.shows(winner, TANYAO_PINFU).ron(winner, **details)


def nearly_nagashi(others, dealer=0, reading=0.99):
    """Seat 1 discards only 9p, but for the turns in `others`."""
    story = Story("tenhou", dealer=dealer, dora_marker="F").discards(0, "2s")
    for turn in range(1, 70):
        name = others.get(turn, "9p" if turn % 4 == 1 else "2s")
        story.draws(turn % 4).discards(turn % 4, name, reading=reading)
    return story.ends_drawn(tenpai=(0,))


def typed_win(winner, payer, **price):
    wins = (StatedWin(actor=winner, target=payer, **price),)
    return answer(ending="win", wins=wins)


def answer(**said):
    return Answer(when=When.at(0), **said)


class Table:
    def __init__(self, archive, name="1"):
        self.archive, self.name, self.t, self.book = archive, name, 0.0, "yonma"

    def new_game(self, *players, book="yonma", **options):
        games, self.book = self.archive.games, book
        return games.start(self.name, rules(book), players, t=self.t, who="staff", **options)

    def plays(self, story, swept=True):
        """Store the story as a new hand, and return the hand's id."""
        self._key, self._began = f"{self.name} {next(_keys)}", self.t + 10
        self.retells(story, swept)
        return self.game.hands[-1].id

    def retells(self, story, swept=False, late=0.0):
        """Store the story as a new revision of the latest hand, shifted `late` seconds."""
        told = Story()
        told.log = [_later(event, self._began + late) for event in story.log]
        told.t = story.t + self._began + late
        report(self.archive, told, self._key, self.name, swept, self.book)
        self.t = max(self.t, told.t)

    def enters(self, rule, seat, **details):
        self.t += 1
        incidents = self.archive.incidents
        return incidents.enter(self.name, self.t, rules(), rule=rule, seat=seat, who="a", **details)

    def seats(self, *players, rename=False):
        self.t += 1
        game = self.archive.games.game_to_name(self.name, rules())
        self.archive.games.seat(game, players, "staff", self.t, rename=rename)

    def undoes(self, kind, game=None):
        """Undo the latest entry of this kind."""
        game = game or self.game.id
        entries = [e for e in self.archive.changes.listed(game) if e["kind"] == kind]
        self.archive.changes.undo(game, entries[-1]["id"], "staff")

    @property
    def game(self):
        return self.archive.games.latest(self.name)

    @property
    def scores(self):
        return self.game.standing.scores

    @property
    def needs(self):
        return [row.question.needs for row in self.game.questions]


def _later(event, seconds):
    when = event.when
    return replace(
        event, when=When(when.t + seconds, when.earliest + seconds, when.latest + seconds)
    )
