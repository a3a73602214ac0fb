"""Fouls in riichi, which can be judged only once the player's tiles are known."""

from collections.abc import Iterator

from referee.events import Event
from referee.rules.rulebook import RuleBook
from referee.scoring.shapes import Meld, is_tenpai, waits
from referee.scoring.value import Value, WinningHand, divisions, value_of
from referee.state.incident import DOUBTFUL, Finding
from referee.state.player import InRiichi, Player, RiichiKan
from referee.state.table import Table
from referee.tiles import INDEX, UNREAD, all_known, kind_of


def riichi_waits(player: Player, riichi: InRiichi, rules: RuleBook) -> frozenset[str] | None:
    """The kinds of tile that the hand waited on when it declared riichi, or None if unknown."""
    tiles = _hand_before(player, riichi.waiting, riichi.kans)
    return None if tiles is None else waits(tiles, rules)


def _hand_before(player: Player, seen: list[str] | None, kans: list[RiichiKan]) -> list[str] | None:
    """The concealed tiles as they were before these kans, or None if unknown.

    A hand in riichi changes only by its kans. So if the tiles were not `seen` at the time, they can
    be worked back from the final hand.
    """
    if seen is not None and all_known(seen):
        return seen
    tiles = [*player.waiting, *(tile for kan in kans for tile in kan.event.consumed[:3])]
    return tiles if all_known(tiles) and "dead-hand" not in player.bars else None


def fouls_in_riichi(table: Table, seat: int) -> list[Finding]:
    return [finding for finding in _fouls(table, seat) if finding.confidence >= DOUBTFUL]


def _fouls(table: Table, seat: int) -> Iterator[Finding]:
    player, rules = table.players[seat], table.rules
    if (riichi := player.riichi) is None:
        return
    confidence = min(player.reading, riichi.event.confidence)
    for index, kan in enumerate(riichi.kans):
        before = _hand_before(player, kan.before, riichi.kans[index:])
        if cause := _kan_fault(kan, before, rules):
            evidence = (riichi.event, kan.event)
            yield Finding(
                "riichi-kan",
                cause,
                seat,
                kan.event,
                min(confidence, kan.event.confidence),
                evidence,
            )
    if rules.foul("furiten-riichi").penalty == "allowed" and not rules.foul("furiten-riichi").when:
        return  # Skip working out the waits, which is the slowest part of judging a record.
    awaited = riichi_waits(player, riichi, rules) or frozenset()
    if awaited & riichi.discarded:
        yield Finding("furiten-riichi", "declared", seat, riichi.event, confidence)
    elif passed := next((d for d in riichi.passed if kind_of(d.pai) in awaited), None):
        confidence = min(confidence, passed.confidence, passed.reading)
        yield Finding(
            "furiten-riichi", "passed-win", seat, passed, confidence, (riichi.event, passed)
        )


def _kan_fault(kan: RiichiKan, before: list[str] | None, rules: RuleBook) -> str | None:
    kind = kind_of(kan.event.consumed[0]) if kan.event.consumed else UNREAD
    if kind not in INDEX:
        return None
    if kan.drawn not in (None, UNREAD) and kind_of(kan.drawn or "") != kind:
        return "not-the-draw"
    if before is None:
        return None
    after = [tile for tile in before if kind_of(tile) != kind]
    awaited = waits(before, rules)
    if awaited != waits(after, rules):
        return "changes-wait"
    if rules.play.riichi_kan_keeps == "sets" and any(
        _changes_sets(before, after, kind, tile, rules) for tile in awaited
    ):
        return "changes-sets"
    return None


def _changes_sets(
    before: list[str], after: list[str], kind: str, tile: str, rules: RuleBook
) -> bool:
    if any([INDEX[kind]] * 3 not in groups for groups in divisions([*before, tile])):
        return True
    # Nine gates is the only yaku that a kan can destroy without changing any set.
    old = value_of(WinningHand(concealed=tuple(before), tile=tile), rules)
    new = value_of(
        WinningHand(concealed=tuple(after), tile=tile, melds=(Meld("ankan", (kind,) * 4),)), rules
    )
    return isinstance(old, Value) and isinstance(new, Value) and new.yakuman < old.yakuman


def noten_riichi(
    table: Table, seat: int, draw: Event, tenpai: tuple[int, ...] | None
) -> Iterator[Finding]:
    """Find a riichi that is not tenpai at an exhaustive draw.

    `tenpai` lists the seats that staff or the record say were tenpai, if they said.
    """
    player = table.players[seat]
    if (riichi := player.riichi) is None:
        return
    evidence = (riichi.event, draw)
    confidence = min(riichi.event.confidence, draw.confidence)
    if player.is_known and not is_tenpai(player.concealed, player.melds, table.rules):
        if (confidence := min(confidence, player.reading)) >= DOUBTFUL:
            yield Finding("noten-riichi", "not-tenpai", seat, draw, confidence, evidence)
    elif dead := player.bars.get("dead-hand"):
        yield Finding(
            "noten-riichi",
            "gone-dead",
            seat,
            draw,
            min(confidence, dead.finding.confidence),
            evidence,
        )
    elif not player.is_known and tenpai is not None and seat not in tenpai:
        yield Finding("noten-riichi", "not-tenpai", seat, draw, confidence, evidence)
