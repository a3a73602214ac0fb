"""What a rule book can say. docs/reference/rule-books.md explains each key."""

from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from referee.rules.catalogue import CAUSES, Penalty
from referee.rules.settings import Section, unknown_key
from referee.tiles import FLOWER, KINDS, RED_FIVES, WILDCARD, kind_of, parse_tiles

Abort = Literal["nine-terminals", "four-winds", "four-riichi", "four-kans", "triple-ron"]
_Points = Annotated[int, Field(ge=0, le=1_000_000)]
_Count = Annotated[int, Field(ge=0, le=100)]
_Setting = Penalty | Literal["allowed"]
_FOUR_PLAYERS_ONLY = {f"{number}m" for number in range(2, 9)}


class _Section(Section):
    model_config = ConfigDict(strict=True)


class Foul(_Section):
    penalty: _Setting
    when: dict[str, _Setting] = {}  # By cause, in place of `penalty`.
    at_draw: Literal["chombo"] | None = None
    check_tile: bool = False
    # For a player's second time, third time and so on. The last also serves for any more.
    repeats: Annotated[list[Penalty], Field(max_length=3)] = []
    repeats_within: Literal["game", "day"] = "game"

    def penalty_for(self, cause: str, earlier: int = 0) -> _Setting:
        """`earlier` counts this player's times before. A cause with its own penalty keeps it."""
        if cause in self.when or self.penalty == "allowed" or not (earlier and self.repeats):
            return self.when.get(cause, self.penalty)
        return self.repeats[min(earlier, len(self.repeats)) - 1]


class _Tiles(_Section):
    flowers: Annotated[int, Field(ge=0, le=8)]
    wildcard: bool
    yaku_tiles: list[str]
    # How many of each suit's four fives are red. None: the book does not say.
    red_fives: dict[Literal["m", "p", "s"], Annotated[int, Field(ge=0, le=4)]] | None = None

    @field_validator("yaku_tiles")
    @classmethod
    def _known_tiles(cls, tiles: list[str]) -> list[str]:
        return [tile for typed in tiles for tile in parse_tiles(typed)]


class _Play(_Section):
    premature_draw_margin: Annotated[float, Field(ge=0, le=5)]
    abortive_draws: list[Abort]
    double_ron: bool
    open_riichi: bool
    riichi_kan_keeps: Literal["waits", "sets"]
    riichi_may_be_withdrawn: bool
    kokushi_robs_closed_kan: bool
    set_aside_is_a_move: bool
    empty_tenpai_counts: Literal["hand", "hand-and-melds"]


class _Row(_Section):
    han: _Count
    ron: _Points
    from_other: _Points
    from_dealer: _Points
    dealer_ron: _Points
    dealer_from_each: _Points


class _Scoring(_Section):
    open_tanyao: bool
    fixed_fu: Annotated[int, Field(ge=0, le=110, multiple_of=10)]
    double_wind_pair_fu: Literal[2, 4]
    round_up_to_mangan: bool
    renhou: Literal["none", "mangan", "yakuman"]
    nagashi: Literal["none", "mangan", "baiman"]
    north_is_yakuhai: bool
    four_of_a_kind_pairs: bool
    daisharin: bool
    suurenkou: bool
    four_kans_need_no_pair: bool
    liable_for: list[Literal["daisangen", "daisuushii", "suurenkou", "suukantsu"]]
    liable_pays_counters: bool
    daiminkan_liability: bool
    counter: _Points
    noten_pool: _Points
    deposit: _Points
    table: list[_Row] = []

    @field_validator("table")
    @classmethod
    def _from_one_to_yakuman(cls, rows: list[_Row]) -> list[_Row]:
        han = [row.han for row in rows]
        if rows and (han != sorted(set(han)) or han[0] != 1 or han[-1] != 13):
            raise ValueError("the rows must rise from han = 1 to han = 13")
        return rows


class _Chombo(_Section):
    dealer_pays_more: bool
    adds_counter: bool
    beaten_by_a_win: bool
    last_hand_drops_a_rank: bool


class _Game(_Section):
    players: Annotated[list[Literal[3, 4]], Field(min_length=1)]
    winds: Literal[1, 2]
    start_points: _Points
    return_points: _Points
    dealer_repeats: list[Literal["win", "tenpai", "abort"]]
    double_ron_deal: Literal["either", "nearer"]
    bust_at_zero: bool
    settle_below_zero: bool
    dealer_stop: Literal["never", "when-top", "when-top-with-return"]
    extra_round: Literal["none", "until-return", "while-all-tied"]
    uma: Annotated[list[Annotated[int, Field(multiple_of=100)]], Field(min_length=2, max_length=3)]
    second_escapes_uma: bool
    lower_ties_split: bool


class _ShopPoints(_Section):
    ippatsu: _Count = 0
    ura_dora: _Count = 0
    red_five: _Count = 0
    orphan_closed_kan: _Count = 0
    furiten_riichi_self_draw: _Count = 0
    bust: _Count = 0
    yakuman_self_draw: _Count = 0
    yakuman_ron: _Count = 0
    closed_only: bool = False  # An open hand earns no chips for its red fives.
    value: _Points = 0  # What one chip counts for in a game's results. 0 keeps chips apart.


class RuleBook(_Section):
    version: Literal[1]
    tiles: _Tiles
    play: _Play
    scoring: _Scoring
    chombo: _Chombo
    game: _Game
    shop_points: _ShopPoints = _ShopPoints()
    fouls: dict[str, Foul] = {}
    three_players: "RuleBook | None" = None  # Whole, though the file gives only what differs.

    @model_validator(mode="after")
    def _known_fouls(self) -> Self:
        for rule, foul in self.fouls.items():
            if rule not in CAUSES:
                raise unknown_key(rule, CAUSES, "fouls")
            for cause in foul.when.keys() - CAUSES[rule]:
                raise unknown_key(cause, CAUSES[rule], f"fouls.{rule}.when")
        return self

    def for_players(self, players: int) -> "RuleBook":
        return self.three_players if players == 3 and self.three_players else self

    def foul(self, rule: str) -> Foul:
        """A foul that the book leaves out is allowed."""
        return self.fouls.get(rule, _ALLOWED)

    def tile_set(self, players: int) -> dict[str, int]:
        """The most tiles of each name that the shop's set can hold. It has none of any other."""
        counts = {kind: 4 for kind in KINDS if players == 4 or kind not in _FOUR_PLAYERS_ONLY}
        for red in RED_FIVES:
            if (plain := kind_of(red)) not in counts:
                continue
            if self.tiles.red_fives is None:
                counts[red] = 4
            else:
                counts[red] = sum(n for suit, n in self.tiles.red_fives.items() if suit == red[1])
                counts[plain] -= counts[red]
        counts |= {FLOWER: self.tiles.flowers, WILDCARD: int(self.tiles.wildcard)}
        return {name: count for name, count in counts.items() if count}

    def draws_in_a_hand(self, players: int) -> int:
        """The tiles not dealt and not in the dead wall. Three players leave out 2m to 8m."""
        return (136 if players == 4 else 108) + self.tiles.flowers - 13 * players - 14


_ALLOWED = Foul(penalty="allowed")
