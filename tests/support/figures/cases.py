"""What the simulator is asked to film: real hands, under seeded conditions, with planted fouls."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import Any

import referee
from models.simulator import Condition, Move, Outcome, Script, replay, seeded_script
from referee import Hand, is_complete, kind_of

_CALLS = ("chi", "pon", "daiminkan")
_BETWEEN_HANDS: tuple[Condition, ...] = ("dealt-by-hand", "wiping")
# Crops from the middle of wider pictures.
_SIZES = ((800, 720), (1000, 900), (1000, 900), (1200, 1080))
_HARDSHIPS: tuple[Condition, ...] = (
    "fast", "left-handed", "lingering", "late-pickup", "sliding", "knocking", "leaning",
    "clutter", "hidden-backs", "dealt-by-hand", "wiping",
    "glare", "flicker", "exposure-jumps", "tilt", "rotation", "lens", "uneven-rate", "blackout",
)  # fmt: skip
_CHANCE = 0.16  # The chance of each difficult condition, so that a film has about three.
# The habits of a parlour's regulars, and what else a parlour brings, with their chances in a film.
HABITS: dict[Condition, float] = {
    "quick-draws": 0.8, "slid-discards": 0.6, "two-handed": 0.4, "loose-rivers": 0.5,
    "loose-melds": 0.5, "resting": 0.7, "resting-on-tiles": 0.4, "fidgeting": 0.5, "tidying": 0.5,
    "wall-pushing": 0.7, "wall-parting": 0.5, "topping-down": 0.5,
    "unsorted-shows": 0.3, "covered-shows": 0.3, "winning-tile-apart": 0.5,
    "winning-tile-among": 0.2, "paying": 0.8, "peeking": 0.6, "pushing-over": 0.7,
    "odd-sizes": 0.6, "dealer-draws": 0.5, "focus-hunting": 0.2, "passers-by": 0.3, "ringing": 0.3,
    "tile-on-top": 0.2, "second-thoughts": 0.2, "upside-down": 0.2, "stick-on-mat": 0.2,
    "hand-face-down": 0.2, "belongings": 0.2, "counting-the-wall": 0.2, "making-change": 0.2,
    "moving-melds": 0.2, "fetching-ron": 0.2, "feeling-the-tile": 0.2, "straight-discards": 0.2,
    "tile-on-mat": 0.2, "stick-first": 0.2, "sorting": 0.2, "squaring-the-wall": 0.2,
    "pointing": 0.2, "brushing": 0.2, "counter-sticks": 0.2, "shown-in-halves": 0.2,
}  # fmt: skip
KEPT_HABITS: tuple[Condition, ...] = (
    "dragging-the-draw", "tapping-the-discard", "starting-to-call", "shifting-the-hand",
    "offering-the-wall", "turning-the-indicator", "score-button", "counting-chips",
    "parting-the-show", "pushing-the-show",
)  # fmt: skip
_GAME_SIZE = (960, 960)  # Closely framed, a tile is about 25 pixels wide.


@dataclass
class Case:
    script: Script
    conditions: set[Condition]
    size: tuple[int, int]
    rate: int
    quality: int
    rules: str = "tenhou"

    @property
    def hands(self) -> list[dict[str, Any]]:
        """Each hand's standing and result, where they are known."""
        return [(hand.outcome or Outcome()).model_dump() for hand in self.script.hands]


@lru_cache(maxsize=2)
def _game(path: Path) -> list[Hand]:
    events = referee.read_record(path.read_bytes()).events
    return referee.judge(events, referee.load_rule_book("tenhou")).hands


def filming(rng: Random, script: Script) -> Case:
    conditions: set[Condition] = {each for each in _HARDSHIPS if rng.random() < _CHANCE}
    size = _SIZES[-1] if "rotation" in conditions else rng.choice(_SIZES)
    return Case(script, conditions, size, rng.choice([10, 10, 12, 15]), rng.choice([23, 26, 32]))


def real_case(files: list[Path], seed: int, fouls: bool, count: int = 1) -> Case:
    """`count` hands in a row from one of the records. Neighbouring seeds share a record."""
    rng = Random(seed)
    games = (_game(path) for path in Random(seed // 4).sample(files, len(files)))
    game = next(g for g in games if len(g) >= 4 and all(h.result.deltas is not None for h in g))
    first = rng.randrange(len(game) - count + 1)
    hands = game[first : first + count]
    seats = sorted(rng.sample(range(4), len(hands[0].start.seats)))
    scripts = [replay(hand, seats, seed) for hand in hands]
    case = filming(rng, Script(seats=seats, tiles=108 if len(seats) == 3 else None, hands=scripts))
    if count > 1:
        case.conditions |= {each for each in _BETWEEN_HANDS if rng.random() < 0.5}
    for script in case.script.hands if fouls else ():
        _plant(rng, script.moves, seats)
        if rng.random() < 0.3 and _spoil_hand(script.moves) and script.outcome:
            script.outcome.deltas = None
    return case


def game_case(record: Path, seed: int, *, fouls: bool, hands: int | None = None) -> Case:
    """A real game, or its first `hands`, played by regulars.

    With `fouls`, every other hand gets fouls that change no payment, so the real game's standings
    still hold. The last hand may also be shown with wrong tiles.
    """
    rng, game = Random(seed), _game(record)[:hands]
    players = len(game[0].start.seats)
    seats = sorted(rng.sample(range(4), players))
    first = rng.randrange(players)
    chairs = seats[first:] + seats[:first]
    scripts = [replay(hand, chairs, seed + number) for number, hand in enumerate(game)]
    for script in scripts[::2] if fouls else ():
        _plant(rng, script.moves, seats)
    if fouls and rng.random() < 0.5 and _spoil_hand(scripts[-1].moves) and scripts[-1].outcome:
        scripts[-1].outcome.deltas = None
    case = filming(rng, Script(seats=seats, tiles=108 if players == 3 else None, hands=scripts))
    case.conditions |= {"close-framing", *habits(rng)}
    case.size = (1100, 1100) if case.conditions & {"rotation", "tilt"} else _GAME_SIZE
    return case


def habits(rng: Random) -> set[Condition]:
    return {habit for habit, chance in HABITS.items() if rng.random() < chance}


def is_whole_game(record: Path) -> bool:
    """Whether it begins at East 1, and every hand has a result."""
    game = _game(record)
    start = game[0].start
    is_first = (start.bakaze, start.kyoku, start.honba, start.kyotaku) == ("E", 1, 0, 0)
    return is_first and all(hand.result.deltas is not None for hand in game)


def short_case(seed: int) -> Case:
    """A few turns with a premature draw, cut off by a press; some at 30 fps, and some in 4K."""
    script = seeded_script(
        seed, players=4 - (seed % 4 == 3), turns=5, fouls=("premature-draw", "button-press")
    )
    case = filming(Random(seed), script)
    case.conditions -= {"blackout", *_BETWEEN_HANDS}
    if seed % 8 == 5:
        case.rate = 30
    if seed % 32 == 10:
        case.size, case.rate = (3840, 2160), 10
    return case


def _plant(rng: Random, moves: list[Move], seats: list[int]) -> None:
    """Faulty rows, premature draws, and bad calls by players who will show no hand."""
    _misplace_rows(moves, {seat: rng.choice([5, 7]) for seat in rng.sample(seats, 3)})
    turns = [
        i for i, move in enumerate(moves) if move.type == "tsumo" and moves[i - 1].type == "dahai"
    ]
    for index in rng.sample(turns[::3], min(2, len(turns[::3]))):
        moves[index].early, moves[index].hover = round(rng.uniform(0.5, 1.3), 2), False
    shown = {move.actor for move in moves if move.tiles}
    calls = [
        (moves[i - 1], move, moves[i + 1])
        for i, move in enumerate(moves[:-2])
        if move.type in ("chi", "pon") and move.actor not in shown and moves[i + 2].type == "tsumo"
    ]
    waited_on = {kind_of(move.pai or "") for move in moves if move.type in ("hora", "kakan")}
    for taken, call, discard in calls[:2]:
        if kind_of(taken.pai or "") in waited_on:
            continue
        if rng.random() < 0.5:
            discard.pai, discard.foul = kind_of(taken.pai or ""), "swap-call"
        else:
            call.consumed[1], call.foul = "W" if taken.pai != "W" else "S", "invalid-meld"


def _misplace_rows(moves: list[Move], first_rows: dict[int, int]) -> None:
    rows: dict[int, list[int]] = defaultdict(lambda: [0])
    last = 0
    for move in moves:
        if move.type in _CALLS:
            rows[last][-1] -= 1
        elif move.type == "dahai":
            last, river = move.actor, rows[move.actor]
            if len(river) < 3 and river[-1] >= (first_rows.get(last, 6) if len(river) == 1 else 6):
                river.append(0)
            river[-1] += 1
            move.row = len(river) - 1


def _spoil_hand(moves: list[Move]) -> bool:
    """Put stray honours in the one winning hand, or in a riichi hand shown at a draw."""
    in_riichi = {move.actor for move in moves if move.riichi}
    wins = [move for move in moves if move.type == "hora"]
    hands = wins or [move for move in moves if move.type == "show" and move.actor in in_riichi][:1]
    if len(hands) != 1 or len(hands[0].tiles) < 7:
        return False
    move = hands[0]
    strays = [tile for tile in "ESWNPFC" if tile not in (*move.tiles, move.pai)][:2]
    tiles = [*move.tiles[1:-1], *strays]
    if len(strays) < 2 or is_complete([*tiles, move.pai or strays[0]]):
        return False
    move.tiles, move.foul = tiles, "false-win" if wins else "noten-riichi"
    return True
