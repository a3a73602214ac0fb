"""Puts stories into an archive the way a table's worker does."""

from itertools import count

from dashboard import Correction, Decision, IncidentFilter, Rules, SeenHand
from referee import HandEnd, rule_book_text

_revisions = count()


def rules(name="yonma"):
    return Rules(name, rule_book_text(name))


def report(archive, story, key="hand", table="1", swept=False, book="yonma"):
    """Store a story of one hand as its latest revision."""
    if swept:
        story.add(HandEnd)
    seen = SeenHand(key, next(_revisions), table, table, rules(book), story.log, swept, 1.8e9)
    archive.hands.store(seen)
    return seen


def incidents(archive, **wanted):
    """Oldest first."""
    return archive.incidents.page(IncidentFilter(**wanted))[::-1]


def decide(archive, incident, action, who="staff", **details):
    version = archive.incidents.get(incident).version
    return archive.incidents.decide(incident, Decision(action=action, **details), who, version)


def correct(archive, table="1", **figures):
    """As the Fix scores sheet does."""
    game = archive.games.game_to_correct(table, rules())
    archive.games.correct(game, Correction(**figures), "staff")
