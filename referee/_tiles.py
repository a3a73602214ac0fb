"""Tile names, as MJAI spells them."""

SUITED = tuple(f"{number}{suit}" for suit in "mps" for number in range(1, 10))
KINDS = (*SUITED, "E", "S", "W", "N", "P", "F", "C")
RED_FIVES = ("5mr", "5pr", "5sr")
FLOWER = "flower"
BACK = "back"
UNREAD = "?"


def kind_of(tile: str) -> str:
    """A red five is still a five."""
    return tile[:2] if tile in RED_FIVES else tile


def is_run(tiles: list[str]) -> bool:
    """Whether these are three consecutive numbers of one suit, in any order."""
    kinds = sorted(kind_of(tile) for tile in tiles)
    if len(kinds) != 3 or kinds[0] not in SUITED:
        return False
    number, suit = int(kinds[0][0]), kinds[0][1]
    return kinds == [f"{number + step}{suit}" for step in range(3)]
