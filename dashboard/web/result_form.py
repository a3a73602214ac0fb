"""What the form for a hand's result starts from: what is known already, and the shop's prices."""

from dataclasses import dataclass, field

from dashboard.archive.types import StoredGame, StoredHand
from referee import (
    UNREAD,
    Answer,
    Hand,
    HandShown,
    HandStart,
    Indicator,
    RuleBook,
    StatedWin,
    Value,
    Win,
    price_of,
)

HANS = (*range(1, 14), 26)
FUS = (20, 25, 30, 40, 50, 60, 70, 80, 90, 100, 110)
_MANGAN_HAN, _YAKUMAN_HAN = 5, 13


@dataclass
class Known:
    """What the camera saw or staff answered. It has concealed tiles only once the hand is over."""

    riichi: list[int] = field(default_factory=list)  # Who put a stick down.
    nagashi: list[int] = field(default_factory=list)
    fives: int = 0  # The most that any winner holds, and so the most that can be red.
    dora: list[str] = field(default_factory=list)
    ura: list[str] = field(default_factory=list)
    stated: dict[int, StatedWin] = field(default_factory=dict)  # These three are by seat.
    tiles: dict[int, list[str]] = field(default_factory=dict)
    winning_tile: dict[int, str] = field(default_factory=dict)

    @property
    def given_tiles(self) -> dict[int, dict[str, object]]:
        """An answer that names the wins replaces the earlier ones, so it must repeat these."""
        return {seat: {"tiles": win.tiles, "pai": win.pai} for seat, win in self.stated.items()}


def known_of(game: StoredGame, hand: StoredHand, judged: Hand) -> Known:
    sticks = [row for row in game.rows if (row.hand_id, row.cause) == (hand.id, "sticks")]
    known = Known([seat for seat in hand.seats if any(row.points[seat] for row in sticks)])
    events, result = judged.events, judged.result
    if hand.result["reason"] == "nagashi" and hand.deltas:
        known.nagashi = [seat for seat in hand.seats if hand.deltas[seat] > 0]
    known.fives = max((win.fives for win in result.wins), default=0) if hand.over else 0
    for event in events:
        match event:
            case HandStart(dora_marker=str(marker)) | Indicator(dora_marker=marker):
                known.dora.append(marker)
            case HandShown() if hand.over:
                known.tiles[event.actor] = list(event.tiles)
            case Win() if hand.over:
                known.winning_tile[event.actor] = event.pai
                known.ura = list(event.ura_markers or known.ura)
    for answer in (event for event in events if isinstance(event, Answer)):
        known.dora = list(answer.dora_markers or known.dora)
        known.ura = list(answer.ura_markers or known.ura)
        if answer.ending:
            known.stated = {win.actor: win for win in answer.wins or ()}
    for seat, win in known.stated.items():
        known.tiles[seat] = list(win.tiles or known.tiles.get(seat, ()))
        known.winning_tile[seat] = win.pai or known.winning_tile.get(seat, UNREAD)
    return known


def prices_of(book: RuleBook) -> dict[str, list[list[int]]]:
    """The shop's payments, keyed by "han/fu", or by "han" where fu makes no difference.

    Each value has a row for a non-dealer's win and one for the dealer's. A row is the payment on a
    ron, and on a self-draw the payments by each non-dealer and by the dealer.
    """
    prices = {}
    for han in HANS:
        by_fu = han < _MANGAN_HAN and not book.scoring.fixed_fu
        for fu in FUS if by_fu else (book.scoring.fixed_fu or 0,):
            value = Value((("", han),), fu, yakuman=han // _YAKUMAN_HAN)
            both = (price_of(value, dealer, book) for dealer in (False, True))
            key = f"{han}/{fu}" if by_fu else str(han)
            prices[key] = [[each.ron, each.from_other, each.from_dealer] for each in both]
    return prices
