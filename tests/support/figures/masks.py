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
NAMES = [name for name in KINDS if name != "P"]  # Any flat patch is read as a white dragon.
_COLUMNS = [CLASSES.index(name) for name in NAMES]
Shown = list[tuple[str, str, Array]]  # For each face: its kind of place, its name and its outline.
Ink = Callable[[str], Image]


class Scene:
    """A random table with full rivers, seen from straight above at one pixel a millimetre."""

    def __init__(self, seed: int, ink: Ink) -> None:
        self.rng = rng = np.random.default_rng(seed)
        self._table, self._look = Table.random(rng), replace(TileSet.random(rng), ink=ink)
        self._camera = Camera.aimed(np.zeros(2), distance=1200, px_per_mm=1, size=(2 * HALF,) * 2)
        self._light = lighting(rng, self._camera.size, 0.7)
        self.still = self._table.draw(self._camera)
        self._table.draw_console(self.still, self._camera)

    def name(self) -> str:
        return str(self.rng.choice(NAMES))

    def lay(self, canvas: Image, kind: str, tile: Tile) -> Shown:
        return [(kind, tile.name, draw_tiles(canvas, self._camera, [tile], self._look)[0].quad)]

    def lay_river(self, seat: int) -> Shown:
        lying: Shown = []
        for row, column in np.ndindex(2, 6):
            near = self._table.console_half + (row + 0.6) * self._look.length
            place = seen_from(seat, (column - 2.5) * self._look.width, near)
            lying += self.lay(self.still, "river", Tile(self.name(), place, seat_angle(seat)))
        return lying

    def fallen_tile(self, seat: int) -> Tile:
        place = seen_from(seat, self.rng.uniform(-200, 200), self.rng.uniform(215, 300))
        return Tile(self.name(), place, self.rng.uniform(0, 7))

    def reaching(self, seat: int) -> tuple[Arm, Tile]:
        """An arm, and the tile in its fingers. One sleeve in four is the colour of the mat."""
        rng = self.rng
        person = Person.random(rng)
        if rng.random() < 0.25:
            cloth = np.full((8, 8, 3), self._table.mat_colour, np.uint8)
            person = replace(person, cloth=cloth, cuff=10.0)
        near = rng.uniform(-150, 260)
        tip = np.append(seen_from(seat, rng.uniform(-160, 160), near), 45)
        arm = Arm(person, np.append(seen_from(seat, 150, 620), 300), tip, 1, rng.uniform(0, 0.4))
        place = tip[:2] + seen_from(seat, 0, -8)
        return arm, Tile(self.name(), place, rng.uniform(0, 7), lift=40)

    def hold(self, canvas: Image, arm: Arm, tile: Tile) -> Shown:
        draw_arm(canvas, self._camera, arm, self._look.light)
        return self.lay(canvas, "held", tile)

    def taken(self, canvas: Image) -> Image:
        return cv2.convertScaleAbs(cv2.GaussianBlur(canvas, (3, 3), 0.6) * self._light)


def film(seed: int, ink: Ink = own_face) -> Iterator[tuple[Image, Shown]]:
    """A plan a second, in which tiles lie fallen face up, or are held still in the fingers."""
    scene, lying = Scene(seed, ink), Shown()
    for seat in range(4):
        lying += scene.lay_river(seat)
        lying += scene.lay(scene.still, "fallen", scene.fallen_tile(seat))
    for shown in ([], lying):
        yield scene.taken(scene.still), shown
    for seat in range(4):
        canvas = scene.still.copy()
        held = scene.hold(canvas, *scene.reaching(seat))
        picture = scene.taken(canvas)
        for shown in (held, [], held):
            yield picture, shown


def named_right(reader: TileReader, picture: Image, shown: Shown) -> list[bool]:
    """Whether the classifier names each face when it is given its exact outline."""
    faces = reader.name(picture, [(quad, 1.0) for _, _, quad in shown])
    guesses = [NAMES[int(face.odds[_COLUMNS].argmax())] for face in faces]
    return [guess == name for guess, (_, name, _) in zip(guesses, shown, strict=True)]


def ink_of(tiles: Path, seed: int) -> Ink:
    """An odd seed has artwork whose ink runs to the face's edge, which is hardest to hide."""
    folder = tiles / "art" / "fluffystuff" / "images"

    def wide_ink(name: str) -> Image:
        face = cv2.imread(str(next(folder.glob(f"{name}[._]*"))))
        assert face is not None
        return cv2.resize(face, FACE_PX, interpolation=cv2.INTER_AREA)

    return wide_ink if seed % 2 else own_face


def is_sharp(plan: Image, masked: Image, quad: Array) -> bool:
    """Whether a fifth of a face's middle, or more, is the camera's own pixels."""
    x, y = quad.mean(axis=0).astype(int)
    middle = np.s_[y - 7 : y + 7, x - 7 : x + 7]
    return bool((plan[middle] == masked[middle]).all(axis=2).mean() > 0.2)


def named(reader: TileReader, seed: int, ink: Ink = own_face) -> Counter[tuple[str, str]]:
    """For each kind of place, count the tiles: all, left sharp, and named unmasked and masked."""
    mask, counts = Mask(HALF), Counter[tuple[str, str]]()
    for t, (plan, shown) in enumerate(film(seed, ink)):
        masked = mask.conceal(t, plan)
        for kind, _, quad in shown:
            counts[kind, "sharp"] += is_sharp(plan, masked, quad)
        for when, picture in (("before", plan), ("after", masked)):
            for (kind, _, _), right in zip(shown, named_right(reader, picture, shown), strict=True):
                counts[kind, when] += right
        counts.update((kind, "looks") for kind, _, _ in shown)
    return counts


def print_masks(tiles: Path, seeds: range = range(2000, 2040)) -> None:
    reader, counts = TileReader(), Counter[tuple[str, str]]()
    for seed in seeds:
        counts += named(reader, seed, ink_of(tiles, seed))
    print(f"masked live pictures (rendered, {len(seeds)} tables); chance is {1 / len(NAMES):.1%}")
    for kind in ("held", "fallen", "river"):
        for when in ("before", "after", "sharp"):
            title = f"{kind}, left sharp" if when == "sharp" else f"{kind}, named {when}"
            print(f"  {title:<22} {share(counts[kind, when], counts[kind, 'looks'])}")
