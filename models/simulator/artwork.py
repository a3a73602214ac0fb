"""The simulator's own tile faces, drawn from strokes so that it needs no font or picture."""

from functools import cache

import cv2
import numpy as np

from models.arrays import Image
from models.simulator.paint import Colour, disc, stroke
from referee import FLOWER, RED_FIVES

FACE_PX = (48, 64)
_ZOOM = 2  # Faces are laid out on 100 x 133 units and drawn at this many pixels each.
_BLACK, _RED, _GREEN, _WHITE = (35, 25, 25), (35, 30, 185), (45, 95, 20), (255, 255, 255)

# Each character is strokes on a 100 x 100 square: "x y x y ...", separated by commas.
_STROKES = {
    "1": "8 56 50 50 92 52",
    "2": "26 30 74 26, 8 76 50 70 92 72",
    "3": "24 16 76 12, 28 50 72 46, 8 88 50 83 92 85",
    "4": "12 26 20 82, 12 28 88 22 78 82, 20 78 78 76, 42 28 34 62, 60 26 60 58 72 58",
    "5": "28 6 6 54, 19 36 19 96, 42 18 86 14, 62 18 50 86, 38 50 78 46 75 86, 32 88 96 86",
    "6": "46 4 54 22, 6 42 94 36, 38 58 16 92, 62 58 86 92",
    "7": "6 56 92 34, 42 6 42 80 52 88 86 86",
    "8": "38 30 28 62 6 86, 44 14 58 14 70 60 96 84",
    "9": "10 40 64 30 58 80 66 88 94 86 94 66, 42 4 34 56 8 92",
    "m": "14 16 86 12, 36 2 38 24, 66 0 62 24, 28 30 32 56, 28 30 74 28 68 54, 31 43 70 41, "
    "32 55 68 53, 12 66 16 98, 12 68 88 64 84 96 72 92, 50 30 50 84, 30 86 68 80, 64 74 70 88",
    "E": "24 19 76 15, 26 34 30 62, 26 34 74 31 69 60, 29 47 70 45, 30 61 69 59, 50 2 50 98, "
    "46 62 30 78 8 88, 54 62 72 78 94 86",
    "S": "28 20 72 16, 52 2 48 36, 14 40 18 90, 14 41 86 36 84 94 70 88, 37 46 42 57, "
    "63 44 57 57, 33 62 68 60, 30 75 70 73, 50 61 50 92",
    "W": "22 18 80 13, 12 42 20 86, 12 43 88 38 79 86, 20 82 80 80, 41 18 40 54 30 68, "
    "60 16 60 62 74 62",
    "N": "38 14 38 86, 12 44 38 42, 8 80 38 66, 60 8 60 78 68 85 94 83, 88 32 62 50",
    "F": "18 14 42 10 28 34 4 50, 18 24 28 30, 52 6 70 32 96 46, 70 6 60 16, 84 18 70 28, "
    "24 46 42 45 41 58 26 60 24 72 42 72 38 96 26 92, 56 44 50 64, 56 44 72 43 72 60 84 60, "
    "52 71 76 69 66 86 48 96, 54 77 86 97",
    "C": "14 32 22 62, 14 33 86 28 78 58, 22 60 78 57, 50 -8 50 112",
}
# Where circles and bamboos lie: "x y", with "r" for the red ones.
_CIRCLES = {
    2: "50 36, 50 97",
    3: "26 27, 50 66 r, 74 105",
    4: "29 36, 71 36, 29 97, 71 97",
    5: "26 28, 74 28, 50 66 r, 26 105, 74 105",
    6: "32 25, 68 25, 32 75 r, 68 75 r, 32 108 r, 68 108 r",
    7: "21 19, 50 32, 79 45, 33 81 r, 67 81 r, 33 111 r, 67 111 r",
    8: "33 21, 67 21, 33 51, 67 51, 33 81, 67 81, 33 111, 67 111",
    9: "21 26, 50 26, 79 26, 21 66 r, 50 66 r, 79 66 r, 21 106, 50 106, 79 106",
}
_CIRCLE_RADII = {2: 24, 3: 19, 4: 19, 5: 18, 6: 16, 7: 14, 8: 14, 9: 14}
_BAMBOOS = {
    2: "50 36, 50 97",
    3: "50 36, 26 97, 74 97",
    4: "28 36, 72 36, 28 97, 72 97",
    5: "22 36, 78 36, 50 66 r, 22 97, 78 97",
    6: "22 36, 50 36, 78 36, 22 97, 50 97, 78 97",
    7: "50 26 r, 22 66, 50 66, 78 66, 22 106, 50 106, 78 106",
    9: "22 26, 50 26 r, 78 26, 22 66, 50 66 r, 78 66, 22 106, 50 106 r, 78 106",
}


@cache
def own_face(tile: str) -> Image:
    """The tile's face, upright, as ink on white."""
    face = np.full((133 * _ZOOM, 100 * _ZOOM, 3), 255, np.uint8)
    red = tile in RED_FIVES
    if tile == FLOWER:
        _flower(face)
    elif tile[0].isdigit() and tile[1] == "m":
        _character(face, tile[0], (18, 9, 64, 46), _RED if red else _BLACK)
        _character(face, "m", (15, 62, 70, 62), _RED)
    elif tile[0].isdigit():
        (_circles if tile[1] == "p" else _bamboos)(face, int(tile[0]), red)
    elif tile != "P":
        _character(face, tile, (11, 20, 78, 92), {"F": _GREEN, "C": _RED}.get(tile, _BLACK))
    return cv2.resize(face, FACE_PX, interpolation=cv2.INTER_AREA)


def _line(face: Image, numbers: list[float], colour: Colour, width: float) -> None:
    stroke(face, np.reshape(numbers, (-1, 2)) * _ZOOM, colour, width * _ZOOM)


def _dot(face: Image, x: float, y: float, radius: float, colour: Colour) -> None:
    disc(face, (x * _ZOOM, y * _ZOOM), radius * _ZOOM, colour)


def _character(face: Image, name: str, box: tuple[int, int, int, int], colour: Colour) -> None:
    for text in _STROKES[name].split(","):
        points = np.array(text.split(), float).reshape(-1, 2) / 100 * box[2:] + box[:2]
        _line(face, points.ravel().tolist(), colour, 4.5 if name in "mF" else 6.5)


def _places(text: str) -> list[tuple[float, float, bool]]:
    return [(float(x), float(y), bool(red)) for x, y, *red in map(str.split, text.split(","))]


def _circles(face: Image, count: int, red: bool) -> None:
    if count == 1:
        for radius, ink in ((40, _BLACK), (33, _WHITE), (30, _BLACK), (22, _WHITE), (17, _RED)):
            _dot(face, 50, 66, radius, ink)
        return
    for x, y, marked in _places(_CIRCLES[count]):
        ink = _RED if red or marked else _BLACK
        for share, colour in ((1, ink), (0.72, _WHITE), (0.56, ink), (0.16, _WHITE)):
            _dot(face, x, y, _CIRCLE_RADII[count] * share, colour)


def _bamboos(face: Image, count: int, red: bool) -> None:
    if count == 1:
        _bird(face)
    elif count == 8:
        for zigzag in ([18, 14, 18, 56, 50, 26, 82, 56, 82, 14],
                       [18, 119, 18, 77, 50, 107, 82, 77, 82, 119]):  # fmt: skip
            _line(face, list(zigzag), _GREEN, 12)
            _line(face, list(zigzag), _WHITE, 2)
    else:
        half = 15 if count > 6 else 22
        for x, y, marked in _places(_BAMBOOS[count]):
            ink = _RED if red or marked else _GREEN
            _line(face, [x, y - half, x, y + half], ink, 10)
            _line(face, [x, y - half, x, y + half], _WHITE, 1.5)
            for knot in (y - half, y, y + half):
                _line(face, [x - 6, knot, x + 6, knot], ink, 5)


def _bird(face: Image) -> None:
    _dot(face, 50, 42, 30, _GREEN)
    for x, y in ((50, 22), (35, 30), (65, 30), (50, 40), (32, 48), (68, 48)):
        _dot(face, x, y, 5, _WHITE)
        _dot(face, x, y, 3, _RED)
    _line(face, [16, 66, 30, 92, 50, 100, 70, 92, 84, 66], _GREEN, 7)
    _line(face, [52, 94, 44, 70, 30, 72], _BLACK, 8)
    _line(face, [34, 122, 46, 102, 56, 102, 64, 122], _RED, 4)


def _flower(face: Image) -> None:
    _line(face, [30, 100, 36, 122, 64, 122, 70, 100, 30, 100], _BLACK, 5)
    _line(face, [20, 70, 50, 98, 80, 66, 52, 84, 44, 44], _GREEN, 5)
    for angle in np.arange(5) * 2 * np.pi / 5:
        _dot(face, 42 + 14 * np.cos(angle), 40 + 14 * np.sin(angle), 7, _RED)
    _character(face, "E", (66, 8, 26, 26), _RED)
