"""What the networks can name of concealed tiles in masked pictures, even given their places."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from models import CLASSES, Array, Image, TileReader
from models.simulator.arms import Arm, Person, draw_arm
from models.simulator.artwork import FACE_PX, own_face
from models.simulator.camera import Camera, seat_angle, seen_from
from models.simulator.furniture import Table
from models.simulator.optics import lighting
from models.simulator.tiles import Tile, TileSet, draw_tiles
from referee import KINDS
from tests.support.figures.intervals import share
from vision import Mask

HALF = 370  # At one pixel a millimetre.
_NAMES = [name for name in KINDS if name != "P"]  # Any flat patch is read as a white dragon.
_COLUMNS = [CLASSES.index(name) for name in _NAMES]
_Shown = list[tuple[str, str, Array]]  # For each face: its kind of place, its name and its outline.
Ink = Callable[[str], Image]


def film(seed: int, ink: Ink = own_face) -> Iterator[tuple[Image, _Shown]]:
    """Plans of a table at which tiles fall face up, and others are held still in the fingers.

    One sleeve in four is the colour of the mat.
    """
    rng = np.random.default_rng(seed)
    table, look = Table.random(rng), replace(TileSet.random(rng), ink=ink)
    camera = Camera.aimed(np.zeros(2), distance=1200, px_per_mm=1, size=(2 * HALF,) * 2)
    light, still = lighting(rng, camera.size, 0.7), table.draw(camera)
    table.draw_console(still, camera)

    def name() -> str:
        return str(rng.choice(_NAMES))

    def lay(canvas: Image, kind: str, tile: Tile) -> _Shown:
        return [(kind, tile.name, draw_tiles(canvas, camera, [tile], look)[0].quad)]

    def taken(canvas: Image) -> Image:
        return cv2.convertScaleAbs(cv2.GaussianBlur(canvas, (3, 3), 0.6) * light)

    lying: _Shown = []
    for seat in range(4):
        for row, column in np.ndindex(2, 6):
            near = table.console_half + (row + 0.6) * look.length
            place = seen_from(seat, (column - 2.5) * look.width, near)
            lying += lay(still, "river", Tile(name(), place, seat_angle(seat)))
        place = seen_from(seat, rng.uniform(-200, 200), rng.uniform(215, 300))
        lying += lay(still, "fallen", Tile(name(), place, rng.uniform(0, 7)))
    for shown in ([], lying):
        yield taken(still), shown
    for seat in range(4):
        person = Person.random(rng)
        if rng.random() < 0.25:
            cloth = np.full((8, 8, 3), table.mat_colour, np.uint8)
            person = replace(person, cloth=cloth, cuff=10.0)
        near = rng.uniform(-150, 260)
        tip = np.append(seen_from(seat, rng.uniform(-160, 160), near), 45)
        arm = Arm(person, np.append(seen_from(seat, 150, 620), 300), tip, 1, rng.uniform(0, 0.4))
        canvas = still.copy()
        draw_arm(canvas, camera, arm, look.light)
        place = tip[:2] + seen_from(seat, 0, -8)
        held = lay(canvas, "held", Tile(name(), place, rng.uniform(0, 7), lift=40))
        picture = taken(canvas)
        for shown in (held, [], held):
            yield picture, shown


def is_sharp(plan: Image, masked: Image, quad: Array) -> bool:
    """Whether a fifth of a face's middle, or more, is the camera's own pixels."""
    x, y = quad.mean(axis=0).astype(int)
    middle = np.s_[y - 7 : y + 7, x - 7 : x + 7]
    return bool((plan[middle] == masked[middle]).all(axis=2).mean() > 0.2)


def named(reader: TileReader, seed: int, ink: Ink = own_face) -> Counter[tuple[str, str]]:
    """For each kind of place, count the tiles: all, left sharp, and named unmasked and masked."""
    mask, counts = Mask(HALF), Counter[tuple[str, str]]()
    for t, (plan, shown) in enumerate(film(seed, ink)):
        boxes = [(quad, 1.0) for _, _, quad in shown]
        masked = mask.conceal(t, plan)
        for kind, _, quad in shown:
            counts[kind, "sharp"] += is_sharp(plan, masked, quad)
        for when, picture in (("before", plan), ("after", masked)):
            for (kind, name, _), face in zip(shown, reader.name(picture, boxes), strict=True):
                counts[kind, when] += _NAMES[int(face.odds[_COLUMNS].argmax())] == name
        counts.update((kind, "looks") for kind, _, _ in shown)
    return counts


def print_masks(tiles: Path, seeds: range = range(2000, 2040)) -> None:
    """Every other film has artwork whose ink runs to the face's edge, which is hardest to hide."""
    folder, reader = tiles / "art" / "fluffystuff" / "images", TileReader()

    def wide_ink(name: str) -> Image:
        face = cv2.imread(str(next(folder.glob(f"{name}[._]*"))))
        assert face is not None
        return cv2.resize(face, FACE_PX, interpolation=cv2.INTER_AREA)

    counts = Counter[tuple[str, str]]()
    for seed in seeds:
        counts += named(reader, seed, wide_ink if seed % 2 else own_face)
    print(f"masked pictures (rendered, {len(seeds)} tables); chance is {1 / len(_NAMES):.1%}")
    for kind in ("held", "fallen", "river"):
        for when in ("before", "after", "sharp"):
            title = f"{kind}, left sharp" if when == "sharp" else f"{kind}, named {when}"
            print(f"  {title:<22} {share(counts[kind, when], counts[kind, 'looks'])}")
