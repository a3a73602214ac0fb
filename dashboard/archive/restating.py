"""Turns the figures that staff type into a correction that holds only what differs."""

from dashboard.archive.types import Correction, Standing, StoredGame
from dashboard.errors import ArchiveError, Conflict
from referee import Counted, Restatement, Row, summed
from referee.ledger.entries import Corrected

_STICK = 1000


def check_standing(standing: Standing, seats: list[int]) -> None:
    if standing.dealer not in (None, *seats):
        raise ArchiveError("empty-seat")
    if (standing.kyoku or 0) > len(seats):
        raise ArchiveError("long-round", field="kyoku")
    if standing.scores and any(standing.scores[seat] for seat in range(4) if seat not in seats):
        raise ArchiveError("empty-seat")


def correction_of(sheet: StoredGame, given: Correction, who: str) -> Corrected | None:
    """The correction for these figures, or None if they change nothing and settle no question."""
    check_standing(given, sheet.seats)
    shown = sheet.standing
    hand = sheet.hands[-1] if sheet.hands and not sheet.hands[-1].finished else None
    said = {
        key: value
        for key in ("wind", "kyoku", "dealer", "honba", "pot")
        if (value := getattr(given, key)) is not None and value != getattr(shown, key)
    }
    if "kyoku" in said and given.dealer is not None:
        said["dealer"] = given.dealer
    covers: dict[int, Counted] = {}
    if (given.scores or given.chips) and sheet.withheld and hand:
        raise Conflict("unswept")
    pot = _checked_pot(sheet, given.scores, given.pot) if given.scores else None
    if (
        given.scores
        and pot is not None
        and (sheet.stale or (given.scores, pot) != (shown.scores, shown.pot))
    ):
        # An ended game's leftover sticks are in the figures given, and must not be paid again.
        rows = [row for row in sheet.rows if row.cause != "leftover"]
        counted = summed(*(row.points for row in rows))
        said["points"] = tuple(new - old for new, old in zip(given.scores, counted, strict=True))
        said |= {"pot_change": pot - sum(row.pot for row in rows), "opens": shown.scores is None}
        if pot != shown.pot or rows != sheet.rows:
            said["pot"] = pot
        covers = {
            row.hand_id: _counted(sheet, row.hand_id) for row in sheet.questions if row.hand_id
        }
    if given.chips:
        if any(given.chips[seat] for seat in range(4) if seat not in sheet.seats):
            raise ArchiveError("empty-seat")
        said["chips"] = tuple(a - b for a, b in zip(given.chips, sheet.shop_points, strict=True))
    if hand and "pot" in said:  # The ledger takes the pot as it was at the start of the hand.
        said["pot"] -= sum(row.pot for row in sheet.rows if row.hand_id == hand.id)
        if said["pot"] < 0:
            raise ArchiveError("own-sticks", field="pot")
    restatement = Restatement(**said)
    if restatement == Restatement() and not covers:
        return None
    return Corrected(hand=hand.id if hand else None, said=restatement, covers=covers, who=who)


def _checked_pot(sheet: StoredGame, scores: tuple[int, ...], pot: int | None) -> int:
    """The points on the table. With the scores, they must add up to the game's total."""
    left = sheet.total - sum(scores)
    if pot is None and not sheet.stale:
        pot = sheet.standing.pot
    if pot is None and left >= 0 and left % _STICK == 0:
        pot = left
    if pot != left:
        total = sum(scores) + (pot or 0)
        raise ArchiveError("total", f"{total:,}", f"{sheet.total:,}", field="scores")
    return left


def _counted(sheet: StoredGame, hand: int) -> Counted:
    own = (row for row in sheet.rows if row.hand_id == hand)
    return Counted.of([Row(r.cause, points=tuple(r.points), chips=tuple(r.chips)) for r in own])
