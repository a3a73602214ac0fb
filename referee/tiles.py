"""Tile names, as MJAI spells them."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from referee.typed import KANJI_DIGITS, plain_text

SUITED = tuple(f"{number}{suit}" for suit in "mps" for number in range(1, 10))
WINDS = ("E", "S", "W", "N")
DRAGONS = ("P", "F", "C")
KINDS = (*SUITED, *WINDS, *DRAGONS)
RED_FIVES = ("5mr", "5pr", "5sr")
WILDCARD = "Pw"  # The one marked white dragon.
FLOWER = "flower"
BACK = "back"
UNREAD = "?"

INDEX = {kind: index for index, kind in enumerate(KINDS)}
ORPHANS = frozenset(kind for kind in KINDS if kind[0] not in "2345678")
_VARIANTS = {**{red: red[:2] for red in RED_FIVES}, WILDCARD: "P"}
NAMES = frozenset((*KINDS, *_VARIANTS, FLOWER, UNREAD))

_GROUP = re.compile(r"(Pw|[ESWNPFC])|(?i:5([mps])r|([0-9]+)([mpsz]))")
_RED_MARK = re.compile(r"赤5|(?<![mpsMPS])r5")
_IN_JAPANESE = str.maketrans(
    {kanji: f" {name} " for kanji, name in zip("東南西北白發発中", "ESWNPFFC", strict=True)}
    | dict(zip("萬万筒索", "mmps", strict=True))
    | dict.fromkeys(",・", " ")
)
_SUITS_IN_KANA = {"マン": "m", "ワン": "m", "ピン": "p", "ソウ": "s", "ソ-": "s"}
_WIND_WORDS = {
    word: wind
    for wind, *words in zip(WINDS, ("EAST", "SOUTH", "WEST", "NORTH"), "東南西北", strict=True)
    for word in (wind, *words)
}


def kind_of(tile: str) -> str:
    """The tile's kind: a red five is a five, and the marked white dragon is a white dragon."""
    return _VARIANTS.get(tile, tile)


def in_order(tiles: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(tiles, key=lambda tile: (INDEX.get(kind_of(tile), len(KINDS)), tile)))


def is_sorted(tiles: Sequence[str]) -> bool:
    """Whether a hand is laid out in order.

    Each suit must lie together, rising or falling. Honours need only lie next to their own kind.
    """
    kinds = [INDEX[kind_of(tile)] for tile in tiles]
    runs = [(key, list(run)) for key, run in groupby(kinds, lambda k: k // 9 if k < 27 else k)]
    together = len({key for key, _ in runs}) == len(runs)
    return together and all(sorted(run) in (run, run[::-1]) for _, run in runs)


def all_known(tiles: Iterable[str]) -> bool:
    return all(kind_of(tile) in INDEX for tile in tiles)


def is_run(tiles: Sequence[str]) -> bool:
    """Whether these are three consecutive numbers of one suit, in any order."""
    kinds = sorted(kind_of(tile) for tile in tiles)
    if len(kinds) != 3 or kinds[0] not in SUITED:
        return False
    number, suit = int(kinds[0][0]), kinds[0][1]
    return kinds == [f"{number + step}{suit}" for step in range(3)]


def dora_after(indicator: str, players: int) -> str | None:
    kind = kind_of(indicator)
    if kind == "1m" and players == 3:
        return "9m"
    for ring in (SUITED[:9], SUITED[9:18], SUITED[18:], WINDS, DRAGONS):
        if kind in ring:
            return ring[(ring.index(kind) + 1) % len(ring)]
    return None


def parse_tiles(text: str) -> list[str]:
    """Tiles from "123m 0p 11z" (0 is a red five), from "一二三萬 赤5筒 東東", or from MJAI's names.

    Raises ValueError naming what cannot be read.
    """
    return [tile for word in plain_text(text).split() for tile in _tiles_in(word)]


def parse_tile(text: str) -> str:
    """One tile, by its own name or in any way that `parse_tiles` reads. Raises ValueError."""
    if text in NAMES:
        return text
    if len(tiles := parse_tiles(text)) != 1:
        raise ValueError(f"{text[:20]!r} is not one tile")
    return tiles[0]


def parse_wind(text: str) -> str:
    """From E, east, 東, 東家 or 東場. Raises ValueError."""
    word = plain_text(text).strip().upper().removesuffix("家").removesuffix("場")
    if word not in _WIND_WORDS:
        raise ValueError(f"{text[:20]!r} is not a wind; give E, S, W or N")
    return _WIND_WORDS[word]


def _tiles_in(typed: str) -> list[str]:
    spelt = typed.translate(KANJI_DIGITS).translate(_IN_JAPANESE)
    for kana, suit in _SUITS_IN_KANA.items():
        spelt = spelt.replace(kana, suit)
    tiles = []
    for word in _RED_MARK.sub("0", spelt).split():
        word = word.upper() if len(word) == 1 else word
        at = 0
        while at < len(word):
            if not (group := _GROUP.match(word, at)):
                raise ValueError(f"{typed[:40]!r} is not tiles; write them like 123m 406p 11z")
            honour, red_suit, numbers, suit = group.groups()
            if honour or red_suit:
                tiles.append(honour or _numbered(0, red_suit.lower()))
            elif suit.lower() == "z" and not set(numbers) <= set("1234567"):
                raise ValueError(f"{typed[:40]!r}: the honours are 1z to 7z")
            else:
                tiles += [_numbered(int(number), suit.lower()) for number in numbers]
            at = group.end()
    return tiles


def _numbered(number: int, suit: str) -> str:
    if suit == "z":
        return KINDS[26 + number]
    return f"{number}{suit}" if number else f"5{suit}r"
