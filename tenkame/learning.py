"""`tenkame learn`: learns a shop's tile faces from one picture of them laid out in order."""

from pathlib import Path
from typing import Any

from hardware import InputError
from models import LEARNT_FILE, NOT_A_TILE, Face, Image, learn_faces, save_learnt
from referee import FLOWER, RED_FIVES, WILDCARD, kind_of, parse_tiles
from tenkame.inputs import AnyPath, tile_reader
from vision import Place, SightError, find_layout

_FLOWERS = [FLOWER] * 4
LAYOUTS: dict[str, list[list[str]]] = {
    "yonma": [
        *map(parse_tiles, ("1234567890m", "1234567890p", "1234567890s", "1234567z Pw")),
        _FLOWERS,
    ],
    "sanma": [*map(parse_tiles, ("1234567890p", "1234567890s", "19m 1234567z Pw")), _FLOWERS],
}
_SURE_READING = 0.9
# Two tiles more alike than this have the same face. Copies of one face score 0.98 or more, and 2m
# against 3m about 0.65.
_SAME_FACE = 0.95


def learn_tiles(
    image: Image,
    out: Path,
    layout: str = "yonma",
    *,
    weights: AnyPath | None = None,
    source: AnyPath = "the picture",
) -> dict[str, Any]:
    """Write a folder of weights that knows the faces in `image`, laid out as LAYOUTS[layout].

    Raises InputError, naming `source` and what to do, and then leaves `out` as it was.
    """
    if layout not in LAYOUTS:
        raise InputError(layout, f"not a layout; choose {' or '.join(LAYOUTS)}")
    rows = LAYOUTS[layout]
    names = {(r, c): name for r, row in enumerate(rows) for c, name in enumerate(row)}
    _check_free(out)
    reader = tile_reader(weights).unlearnt()
    try:
        faces = find_layout(image, reader, rows)
        _check_order(names, faces)
        _check_complete(names, faces)
    except SightError as error:
        raise InputError(source, str(error)) from error
    try:
        tiles = learn_faces(reader, [(names[at], image, face.quad) for at, face in faces.items()])
    except ValueError as error:
        raise InputError(weights, str(error)) from error
    likeness, first, second = tiles.most_alike()
    if likeness > _SAME_FACE:
        raise InputError(
            source,
            f"the tiles laid as {first} and {second} look the same; check both, "
            "and leave a gap for a tile that the set does not have",
            "tile-twins",
            first,
            second,
        )
    try:
        save_learnt(reader, tiles, out)
    except OSError as error:
        raise InputError(out, f"cannot be written: {error.strerror}") from error
    return {
        "source": str(source),
        "out": str(out),
        "layout": layout,
        "tiles": [
            {"tile": names[at], "quad": face.quad.round(1).tolist()} for at, face in faces.items()
        ],
        "new": [names[at] for at, face in faces.items() if face.name != names[at]],
        "absent": [name for at, name in names.items() if at not in faces],
    }


def _check_free(out: Path) -> None:
    """Refuse a folder of trained networks, since learning would write over their files."""
    if any(out.glob("*.onnx")) and not (out / LEARNT_FILE).exists():
        raise InputError(out, "holds trained networks, which are not written over; name another")


def _check_order(names: dict[Place, str], faces: dict[Place, Face]) -> None:
    """Raise SightError if a tile seems to have been laid in the wrong place.

    That is when it is confidently read as another tile, which is missing from its own place. If the
    other tile is in its place too, this one is either a design that has to be learnt, or a second
    copy, which the likeness check catches later.
    """
    sure = {
        at: face.name
        for at, face in faces.items()
        if face.confidence > _SURE_READING and face.name not in (FLOWER, NOT_A_TILE)
    }
    in_place = {names[at] for at in faces if sure.get(at, names[at]) == names[at]}
    for at, seen in sure.items():
        if seen not in in_place:
            cause = f"{_where(at)} should be {names[at]}, but looks like {seen}"
            raise SightError(cause, "tile-order", at[0] + 1, at[1] + 1, names[at], seen)


def _check_complete(names: dict[Place, str], faces: dict[Place, Face]) -> None:
    """Raise SightError if a tile is missing.

    Flowers, red fives and the marked white tile may be.
    """
    kinds = {kind_of(names[at]) for at in faces if names[at] != WILDCARD}
    for at, name in names.items():
        if name not in (FLOWER, WILDCARD, *RED_FIVES) and name not in kinds:
            raise SightError(
                f"no face was found at {_where(at)}, where {name} should be; "
                "push the tiles together, and keep hands and glare off them",
                "tile-missing",
                at[0] + 1,
                at[1] + 1,
                name,
            )


def _where(place: Place) -> str:
    return f"row {place[0] + 1}, place {place[1] + 1}"
