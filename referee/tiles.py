"""Tile names, as MJAI spells them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import groupby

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
_GROUP = re.compile(r"(5[mps]r|Pw|[ESWNPFC])|([0-9]+)([mpszMPSZ])")


def kind_of(tile: str) -> str:
    """A red five is still a five."""
    return _VARIANTS.get(tile, tile)


def in_order(tiles: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(tiles, key=lambda tile: (INDEX.get(kind_of(tile), len(KINDS)), tile)))


def is_sorted(tiles: Sequence[str]) -> bool:
    """Each suit together and in order, either way round; honours need only lie with their like."""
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
    """Tiles from "123m 0p 11z" (0 is a red five), or from MJAI's names.

    Raises ValueError naming what cannot be read.
    """
    tiles = []
    for word in unicodedata.normalize("NFKC", text).replace(",", " ").split():
        word = word.upper() if len(word) == 1 else word
        if _GROUP.sub("", word):
            raise ValueError(f"{word!r} is not tiles; write them like 123m 406p 11z")
        for name, numbers, suit in _GROUP.findall(word):
            if suit in ("z", "Z") and not set(numbers) <= set("1234567"):
                raise ValueError(f"{word!r}: the honours are 1z to 7z")
            tiles += [name] if name else [_numbered(int(n), suit.lower()) for n in numbers]
    return tiles


def _numbered(number: int, suit: str) -> str:
    if suit == "z":
        return KINDS[26 + number]
    return f"{number}{suit}" if number else f"5{suit}r"
