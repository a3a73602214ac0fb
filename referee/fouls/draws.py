"""premature-draw: the tile leaves the wall before the previous discard lands."""

from collections import Counter

from referee.events import AddedKan, Blind, Call, ClosedKan, Discard, Draw, Event, SetAside
from referee.state.incident import DOUBTFUL, GUESSED, Finding
from referee.state.table import Table


def premature_draw(events: list[Event], table: Table) -> list[Finding]:
    margin = table.rules.play.premature_draw_margin
    found = []
    to_discard = table.opener  # Whose discard the table is waiting for.
    # A draw that the next player made before that discard.
    early: Draw | None = None
    # How many replacement tiles each seat is owed, for kans and tiles set aside.
    replacements: Counter[int] = Counter()
    blind_until = float("-inf")
    for event in events:
        match event:
            case Draw(actor=seat) if to_discard in (None, seat):
                replacements[seat] -= to_discard is not None and replacements[seat] > 0
                to_discard = seat
            case Draw(actor=seat) if replacements[seat] > 0:
                replacements[seat] -= 1  # A forgotten replacement may be taken at any time.
            case Draw() if to_discard is not None and event.actor == table.seat_after(to_discard):
                early = early or event
            case Discard() if early and event.actor == to_discard:
                apart = event.when.earliest - early.when.latest >= margin
                if event.when.t - early.when.t >= margin and early.when.earliest >= blind_until:
                    confidence = min(early.confidence, event.confidence, 1 if apart else DOUBTFUL)
                    found.append(
                        Finding(
                            "premature-draw",
                            "early-draw",
                            early.actor,
                            early,
                            confidence,
                            (early, event),
                        )
                    )
                to_discard, early = early.actor, None
            case Discard():
                to_discard, early = None, None
            case SetAside() | ClosedKan() | AddedKan():
                replacements[event.actor] += 1
            case Call():
                replacements[event.actor] += event.kind == "daiminkan"
                to_discard, early = event.actor, None
            case Blind():
                blind_until = event.when.latest
    return [finding for finding in found if finding.confidence > GUESSED]
