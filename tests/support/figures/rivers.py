"""Made-up tables of full rivers that touch, as outlines and as rendered photos."""

from dataclasses import replace

import cv2
import numpy as np

from models import CLASSES, Array, Face, TileReader
from models.crops import box_corners, box_of
from models.simulator.camera import Camera
from models.simulator.furniture import Table
from models.simulator.tiles import Tile, TileSet, draw_tiles
from referee import KINDS
from tests.support.figures.intervals import share
from vision import read_tiles
from vision.photo.perspective import fit_plane
from vision.photo.rivers import find_rivers
from vision.table.plan import SEAT_AXES, TILE_LENGTH, TILE_WIDTH, transform

_SIZE = (1600, 1200)
_PRINTED, _BLANK, _BACK = (
    np.eye(len(CLASSES))[CLASSES.index(name)] for name in ("3m", "P", "back")
)
_Rows = list[list[Array]]


def print_rivers(seeds: range = range(1000, 1100)) -> None:
    rivers = [right for seed in seeds for right in right_rivers(seed)]
    print("full rivers that touch (made-up outlines, unused seeds)")
    print(f"  rivers, right rows     {share(sum(rivers), len(rivers))}")
    reader = TileReader()
    rivers = [right for seed in seeds[:20] for right in right_rendered_rivers(seed, reader)]
    print("full rivers that touch (rendered photos, unused seeds)")
    print(f"  rivers, right rows     {share(sum(rivers), len(rivers))}")


def right_rendered_rivers(seed: int, reader: TileReader) -> list[bool]:
    """For each river of one photo from a seat, whether its rows are given the right lengths."""
    rng = np.random.default_rng(seed)
    rivers = _table(rng)
    quads = [quad for rows in rivers for row in rows for quad in row]
    table = replace(Table.random(rng), console_half=np.abs(quads).max(axis=2).min() - 2)
    look = replace(TileSet.random(rng), width=TILE_WIDTH, length=TILE_LENGTH)
    tiles = [Tile(str(rng.choice(KINDS)), quad.mean(axis=0), box_of(quad)[4]) for quad in quads]
    bearing = rng.uniform(-0.4, 0.4)
    camera = Camera.aimed(
        rng.normal(0, 20, 2),
        distance=rng.uniform(550, 900),
        px_per_mm=1.7,
        size=(1100, 850),
        tilt=rng.uniform(0.3, 0.95),
        bearing=bearing,
        roll=-bearing,
    )
    photo = table.draw(camera)
    table.draw_console(photo, camera)
    draw_tiles(photo, camera, tiles, look)
    found = read_tiles(cv2.GaussianBlur(photo, (0, 0), 0.7), reader).rivers
    return [
        [len(row) for row in found.get(seat, [])] == [len(row) for row in rows]
        for seat, rows in enumerate(rivers)
    ]


def right_rivers(seed: int) -> list[bool]:
    """For each river of one table, whether every tile is given its own row and place."""
    rng = np.random.default_rng(seed)
    rivers = _table(rng)
    view = _camera(rng)
    truth = [[[_face(rng, view, quad) for quad in row] for row in rows] for rows in rivers]
    faces = [face for rows in truth for row in rows for face in row]
    side = SEAT_AXES[rng.integers(4)]
    reach = max((quad @ side.T)[:, 1].max() for rows in rivers for row in rows for quad in row)
    right, near = rng.uniform(-150, 100), reach + 14 + rng.uniform(0, 50)
    indicator, *wall = (_tile((right + 21 * place, near), 0) @ side for place in (0, -2, -1, 1, 2))
    faces += [Face(transform(view, quad), 0.9, _BACK) for quad in wall]
    hand = [_tile((21.3 * place - 140, 295), 0) @ side for place in range(rng.choice([0, 14]))]
    faces += [_face(rng, view, quad) for quad in (indicator, *hand)]
    faces = [faces[index] for index in rng.permutation(len(faces))]
    skew = np.eye(3)  # A real lens and detector leave the plane a little out of true.
    skew[:2, :2] += rng.normal(0, 0.03, (2, 2))
    found = find_rivers(
        faces, skew @ fit_plane([face for face in faces if face.name == "3m"], _SIZE)
    )
    return [_ids(found.get(seat, [])) == _ids(rows) for seat, rows in enumerate(truth)]


def _ids(rows: list[list[Face]]) -> list[list[int]]:
    return [[id(face) for face in row] for row in rows]


def _table(rng: np.random.Generator) -> list[_Rows]:
    half, untidy = rng.uniform(48, 68), rng.choice([0.3, 0.8, 1.5])
    rivers: list[_Rows] = []
    while len(rivers) < 4:
        taken = [quad for rows in rivers for row in rows for quad in row]
        for _ in range(12):
            rows = [[q @ SEAT_AXES[len(rivers)] for q in row] for row in _river(rng, half, untidy)]
            if not any(_collide(quad, other) for row in rows for quad in row for other in taken):
                rivers.append(rows)
                break
        else:
            rivers, half = [], half + 1
    return rivers


def _river(rng: np.random.Generator, half: float, untidy: float) -> _Rows:
    """A river as its owner sees it. One in five has a row of five or seven, which must be kept."""
    count = int(rng.integers(13, 23))
    lengths = [6, 6, count - 12] if count < 19 or rng.random() < 0.65 else [6, 6, 6, count - 18]
    if rng.random() < 0.2:
        lengths[rng.integers(2)] += rng.choice([-1, 1])
    riichi = rng.choice([0, 5, 6, 11, 12, *range(count)]) if rng.random() < 0.5 else -1
    left, near = rng.normal(1 - half, 6), half + rng.exponential(2)
    slant, upside_down = rng.normal(0, 0.035 * untidy), rng.choice([0.0, 0.1, 0.5])
    near += 70 * abs(slant)
    rows: _Rows = []
    for length in lengths:
        edge, crook = left + rng.normal(0, 3 * untidy), rng.normal(0, 0.02 * untidy)
        near += 60 * abs(crook)
        rows.append([])
        for _ in range(length):
            sideways = sum(map(len, rows)) == riichi
            width = TILE_LENGTH if sideways else TILE_WIDTH
            edge += width + rng.exponential(untidy)
            right = edge - width / 2
            depth = near + TILE_LENGTH / 2 + (slant + crook) * right + rng.normal(0, untidy)
            angle = slant + crook + rng.normal(0, 0.04 * untidy)
            angle += np.pi * (sideways / 2 + (rng.random() < (0.5 if sideways else upside_down)))
            rows[-1].append(_tile((right, depth + sideways * rng.uniform(-3.5, 3.5)), angle))
        near += TILE_LENGTH + rng.exponential(untidy) + 60 * abs(crook)
    return rows


def _tile(place: tuple[float, float], angle: float) -> Array:
    return box_corners(np.array([*place, TILE_WIDTH, TILE_LENGTH, angle]))


def _collide(a: Array, b: Array) -> bool:
    if np.abs(a[0] - b[0]).max() > 70:
        return False
    return cv2.intersectConvexConvex(a.astype(np.float32), b.astype(np.float32))[0] > 15


def _camera(rng: np.random.Generator) -> Array:
    """From millimetres on the table to pixels, for someone at the bottom seat or above it."""
    turns = ([-rng.uniform(0, 1), 0, 0], [0, 0, rng.uniform(-0.45, 0.45)])
    tilt, bearing = (cv2.Rodrigues(np.array(turn, float))[0] for turn in turns)
    distance, focal = rng.uniform(550, 1000), rng.uniform(1100, 2000)
    pose = np.column_stack([(tilt @ bearing)[:, :2], [*rng.normal(0, 40, 2), distance]])
    view: Array = np.array([[focal, 0, _SIZE[0] / 2], [0, focal, _SIZE[1] / 2], [0, 0, 1]]) @ pose
    return view


def _face(rng: np.random.Generator, view: Array, quad: Array) -> Face:
    """A face with a detector's errors. A blank one has no way up, and 1 in 30 has the wrong one."""
    blank = rng.random() < 0.04
    if blank or rng.random() < 0.03:
        quad = np.roll(quad, rng.integers(4), axis=0)
    quad = quad + rng.normal(0, 0.8, 2) + rng.normal(0, 1, (4, 2))
    return Face(transform(view, quad), 0.9, _BLANK if blank else _PRINTED)
