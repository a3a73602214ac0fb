"""Claims that end a hand: wins, and nine terminals."""

from collections.abc import Iterator

from referee.events import AddedKan, ClosedKan, Discard, DrawnHand, Win
from referee.fouls.moves import barred
from referee.fouls.riichi import riichi_waits
from referee.scoring.shapes import waits
from referee.scoring.value import Fault, Value, WinningHand, value_of, yakuman
from referee.state.incident import DOUBTFUL, Finding
from referee.state.player import Player
from referee.state.table import Table
from referee.tiles import ORPHANS, UNREAD, WINDS, all_known, is_sorted, kind_of


def winning_tile(table: Table, win: Win) -> str | None:
    """The tile that the win is claimed on: the winner's draw, or the other player's last tile.

    Returns None if there is no such tile.
    """
    offer = table.offer
    if win.actor == win.target:
        tile = table.players[win.actor].drawn
    elif offer is None or offer.actor != win.target:
        tile = None
    else:
        tile = offer.consumed[0] if isinstance(offer, ClosedKan) else offer.pai
    return win.pai if tile == UNREAD else tile


def winning_hand(table: Table, win: Win, round_wind: str) -> WinningHand | None:
    """The winner's tiles and circumstances for scoring, or None if any tile is unknown."""
    player, tile, seat_wind = (
        table.players[win.actor],
        winning_tile(table, win),
        table.wind_of(win.actor),
    )
    melded = [tile for meld in player.melds for tile in meld.tiles]
    if tile is None or seat_wind is None or not all_known([*player.waiting, tile, *melded]):
        return None
    closed = not any(meld.is_open for meld in player.melds)
    riichi = player.riichi if player.riichi and player.riichi.paid and closed else None
    self_draw = win.actor == win.target
    return WinningHand(
        concealed=tuple(player.waiting),
        tile=tile,
        melds=tuple(player.melds),
        self_draw=self_draw,
        seat_wind=seat_wind,
        round_wind=round_wind,
        players=len(table.seats),
        riichi=riichi is not None,
        double_riichi=bool(riichi and riichi.double),
        open_riichi=bool(riichi and riichi.event.open),
        ippatsu=bool(riichi and riichi.ippatsu),
        first_draw_in_riichi=bool(riichi and riichi.draws == 1),
        rinshan=self_draw and table.rinshan,
        chankan=not self_draw and isinstance(table.offer, AddedKan | ClosedKan),
        last_tile=table.draws_left == 0 and (self_draw or isinstance(table.offer, Discard)),
        first_turn=table.uninterrupted and not player.discards,
        dora=tuple(table.indicators),
        ura=win.ura_markers or (),
        set_aside=tuple(player.set_aside),
    )


def appraise(table: Table, win: Win) -> Value | Fault | None:
    """The value of a claimed win, or what is wrong with its tiles.

    Returns None if tiles are unknown, or if the answer depends on a round wind that is unknown.
    """
    first, *others = appraise_by_round(table, win).values()
    return first if all(other == first for other in others) else None


def appraise_by_round(table: Table, win: Win) -> dict[str, Value | Fault | None]:
    """Appraise the win once for each round wind that is possible."""
    if (wind := table.position.wind) is not None:
        winds = WINDS[wind : wind + 1]
    else:
        winds = WINDS[: 2 if table.rules.game.extra_round == "none" else 3]
    return {each: _appraise(table, win, each) for each in winds}


def _appraise(table: Table, win: Win, round_wind: str) -> Value | Fault | None:
    player = table.players[win.actor]
    if table.four_kans_winner == win.actor == win.target:
        return yakuman("suukantsu")
    if winning_tile(table, win) is None:
        return "incomplete" if player.is_known and not waits(player.waiting, table.rules) else None
    if (hand := winning_hand(table, win, round_wind)) is None:
        return None
    if not all(meld.is_set for meld in player.melds):
        return "incomplete"
    value = value_of(hand, table.rules)
    if value == "no-yaku" and not table.wall_certainty:
        # Draws were miscounted, so the hand may have a last-tile or first-turn yaku that we missed.
        return None
    if isinstance(table.offer, ClosedKan) and win.actor != win.target:
        orphans = isinstance(value, Value) and any(
            name.startswith("kokushi") for name, _ in value.yaku
        )
        return value if orphans and table.rules.play.kokushi_robs_closed_kan else "incomplete"
    return value


def faults_in_win(table: Table, win: Win, value: Value | Fault | None) -> Iterator[Finding]:
    """The reasons why a claimed win is invalid, the most serious first."""
    for finding in _faults(table, win, value):
        if finding.confidence >= DOUBTFUL or (
            finding.rule == "barred-action" and win.confidence >= DOUBTFUL
        ):
            yield finding


def _faults(table: Table, win: Win, value: Value | Fault | None) -> Iterator[Finding]:
    seat, player, ron = win.actor, table.players[win.actor], win.actor != win.target
    confidence = min(win.confidence, win.reading, player.reading)
    yield from barred(player, win, seat, "win", "dead-hand", *["no-calls"] * ron)
    if (old := player.withdrawn) and not player.riichi:
        # A player who withdrew a riichi may still win only by self-draw, and only if that riichi
        # was furiten.
        awaited = riichi_waits(player, old, table.rules)
        if ron or (awaited is not None and not awaited & old.discarded):
            yield Finding("barred-action", "win", seat, win, confidence, (old.event, win))
    if win.only_said:
        yield Finding("false-win", "only-said", seat, win, win.confidence)
    if isinstance(value, str):
        read = min(win.reading, player.hand_reading)
        yield Finding("false-win", value, seat, win, min(win.confidence, read))
    if not ron or table.offer is None:
        return
    confidence = min(confidence, table.offer.reading)
    if player.is_known and _in_furiten(table, player):
        others = min(other.reading for other in table.players.values())
        yield Finding("false-win", "furiten", seat, win, min(confidence, others))
    if check := player.check_tiles.get(kind_of(winning_tile(table, win) or UNREAD)):
        confidence = min(win.confidence, table.offer.reading, check.finding.confidence)
        yield Finding("check-tile-ron", "ron", seat, win, confidence, (check.finding.event, win))
    if is_free_deal_in(table, win) and had_safe_tile(table, win):
        yield Finding("open-riichi-deal-in", "had-safe-tile", win.target, table.offer, confidence)


def had_safe_tile(table: Table, win: Win) -> bool | None:
    """Whether the discarder held a tile that the winner did not wait on; None if not seen."""
    player, payer = table.players[win.actor], table.players[win.target]
    if not (player.is_known and payer.is_known):
        return None
    awaited = waits(player.concealed, table.rules)
    return any(kind_of(tile) not in awaited for tile in payer.concealed)


def is_free_deal_in(table: Table, win: Win) -> bool:
    """Whether an open riichi won by ron on a player who was free to choose their discard.

    A discarder who is in riichi has no choice.
    """
    riichi, payer = table.players[win.actor].riichi, table.players[win.target].riichi
    open_riichi = bool(riichi and riichi.event.open and table.rules.play.open_riichi)
    return open_riichi and win.actor != win.target and not (payer and payer.paid)


def _in_furiten(table: Table, player: Player) -> bool:
    gone = player.passed | set(map(kind_of, player.discards))
    if player.riichi:
        gone |= {kind_of(discard.pai) for discard in player.riichi.passed}
    return bool(gone & waits(player.concealed, table.rules))


def manners_in_win(table: Table, win: Win) -> Iterator[Finding]:
    """Find the lapses of manners in a valid win."""
    player = table.players[win.actor]
    read = player.reading >= DOUBTFUL
    if read and player.shown and all_known(player.shown) and not is_sorted(player.shown):
        yield Finding("unsorted-hand", "unsorted", win.actor, win, player.reading)
    if player.riichi and win.ura_hidden:
        yield Finding("ura-not-shown", "not-turned", win.actor, win, win.confidence)


def false_nine_terminals(table: Table, draw: DrawnHand) -> Iterator[Finding]:
    """Find a declaration of nine terminals by a player who holds fewer than nine.

    It is the only abortive draw that is declared while holding fourteen tiles, so whoever holds
    fourteen must have declared it.
    """
    if len(table.kans) >= 4:
        return
    for seat, player in table.players.items():
        holding = seat == table.holder and player.drawn and player.is_known
        # The camera may have missed the draw, but it sees all fourteen tiles laid open.
        tiles = player.concealed if holding else player.shown or ()
        fourteen = holding or (len(tiles) == 14 and all_known(tiles) and not player.discards)
        if fourteen and len(ORPHANS & set(map(kind_of, tiles))) < 9:
            confidence = min(draw.confidence, player.reading)
            yield Finding("false-nine-terminals", "too-few", seat, draw, confidence)
