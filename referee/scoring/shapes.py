"""Whether tiles make a hand, and what they wait on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from mahjong.agari import Agari

from referee.rules.rulebook import RuleBook
from referee.tiles import INDEX, KINDS, is_run, kind_of

MeldKind = Literal["chi", "pon", "daiminkan", "ankan", "kakan"]


@dataclass(frozen=True, slots=True)
class Meld:
    kind: MeldKind
    tiles: tuple[str, ...]

    @property
    def is_open(self) -> bool:
        return self.kind != "ankan"

    @property
    def is_kan(self) -> bool:
        return self.kind.endswith("kan")

    @property
    def is_set(self) -> bool:
        if self.kind == "chi":
            return is_run(self.tiles)
        return len(set(map(kind_of, self.tiles))) == 1 and len(self.tiles) == 3 + self.is_kan


def counts_of(tiles: Iterable[str]) -> list[int]:
    counts = [0] * len(KINDS)
    for tile in tiles:
        counts[INDEX[kind_of(tile)]] += 1
    return counts


def is_pairs(counts: Sequence[int]) -> bool:
    """Seven pairs, where four of a kind count as two."""
    return sum(counts) == 14 and not any(count % 2 for count in counts)


def is_complete(concealed: Sequence[str]) -> bool:
    """Whether these tiles, with the winning one, have a winning shape in any rule book."""
    counts = counts_of(concealed)
    fits = len(concealed) % 3 == 2 and len(concealed) <= 14 and max(counts) <= 4
    return fits and (Agari.is_agari(counts) or is_pairs(counts))


def waits(concealed: Sequence[str], rules: RuleBook) -> frozenset[str]:
    """The kinds of tile that would complete these. A kind with all four held is left out."""
    counts = counts_of(concealed)
    if len(concealed) % 3 != 1 or len(concealed) > 13 or max(counts) > 4:
        return frozenset()
    found = []
    for index, kind in enumerate(KINDS):
        counts[index] += 1
        if counts[index] <= 4 and (
            Agari.is_agari(counts) or (rules.scoring.four_of_a_kind_pairs and is_pairs(counts))
        ):
            found.append(kind)
        counts[index] -= 1
    return frozenset(found)


def is_tenpai(concealed: Sequence[str], melds: Sequence[Meld], rules: RuleBook) -> bool:
    if len(concealed) + 3 * len(melds) != 13:
        return False
    held = [kind_of(tile) for tile in concealed]
    if rules.play.empty_tenpai_counts == "hand-and-melds":
        held += [kind_of(tile) for meld in melds for tile in meld.tiles]
    return any(held.count(kind) < 4 for kind in waits(concealed, rules))
