"""Small rendered pieces of tables, with every visible face labelled."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from models.arrays import Array, Image
from models.simulator.arms import Arm, Person, draw_arm
from models.simulator.camera import Camera, seat_angle, turn
from models.simulator.furniture import Chip, Stick, Table, draw_chip, draw_stick
from models.simulator.paint import any_colour, clouds, hsv, stroke
from models.simulator.tiles import DrawnFace, Tile, TileSet, draw_tiles
from models.training.designs import design
from models.training.layouts import Layout
from models.training.print import printed_matter, with_clutter
from models.training.sources import Sources

PATCH_PX = 160
ZOOM = 2  # Scenes are drawn this much larger than the detector sees them.
TILE_WIDTHS_PX = (13.0, 32.0)


@dataclass(frozen=True)
class Scene:
    image: Image
    faces: list[DrawnFace]  # Those that a detector should find.
    hidden: list[Array]  # Outlines of the rest, which are neither examples nor counterexamples.
    # Outlines of what most resembles a face: tops of standing tiles, sticks and chips.
    decoys: list[Array]


class SceneMaker:
    def __init__(self, sources: Sources, rng: Generator) -> None:
        self._sources, self._rng = sources, rng
        self._tables = [Table.random(rng) for _ in range(12)]
        self._backdrops = [photo for photo in sources.photos if photo.complete and photo.faces]

    def scene(self) -> Scene:
        rng = self._rng
        if rng.random() < 0.09:
            return self.standing()
        table = self._tables[rng.integers(len(self._tables))]
        look = self._look(table)
        layout = Layout(rng, look)
        at_table = rng.random() < 0.62
        focus = layout.table(table) if at_table else layout.loose()
        camera = self._camera(focus, look)
        canvas = self._ground(table, camera, at_table)
        if rng.random() < 0.2:
            canvas = with_clutter(rng, canvas)
        decoys = _counters(rng, canvas, camera, focus)
        tiles = _in_view(layout.tiles, camera)
        cover = np.zeros(canvas.shape[:2], np.uint16)
        faces = draw_tiles(canvas, camera, tiles, look, cover)
        if rng.random() < 0.3:
            tip = np.array([*(focus + rng.normal(0, 70, 2)), rng.uniform(18, 60)])
            shoulder = np.array([*(tip[:2] + turn(rng.uniform(0, 7)) @ (0, 600)), 300])
            if rng.random() < 0.5:  # Bring the sleeve into view in place of the hand.
                tip[:2] -= (shoulder - tip)[:2] * rng.uniform(0.2, 0.5)
            arm = Arm(Person.random(rng), shoulder, tip, int(rng.choice([-1, 1])), rng.random())
            draw_arm(canvas, camera, arm, look.light, cover)
        return _labelled(canvas, faces, cover, camera, decoys + _tops(tiles, look, camera))

    def standing(self) -> Scene:
        """Loose standing tiles from a low camera, as a hand is photographed."""
        rng = self._rng
        table = self._tables[rng.integers(len(self._tables))]
        look = self._look(table)
        layout = Layout(rng, look)
        focus = layout.standing()
        camera = Camera.aimed(
            focus,
            distance=rng.uniform(200, 600),
            px_per_mm=rng.uniform(18, 32) / look.width,
            size=(PATCH_PX, PATCH_PX),
            tilt=np.radians(rng.uniform(42, 75)),
            bearing=rng.normal(0, 0.2),
            roll=rng.normal(0, 0.15),
        ).zoomed(ZOOM)
        canvas = self._ground(table, camera, False)
        cover = np.zeros(canvas.shape[:2], np.uint16)
        faces = draw_tiles(canvas, camera, layout.tiles, look, cover)
        return _labelled(canvas, faces, cover, camera, _tops(layout.tiles, look, camera))

    def _look(self, table: Table) -> TileSet:
        rng = self._rng
        look = replace(TileSet.random(rng), ink=design(rng, self._sources))
        if rng.random() < 0.25:  # Polished tiles are rounder, and their edges catch the light.
            look = replace(look, seam=rng.uniform(-0.2, 0.08), rounding=rng.uniform(1.5, 3.2))
        if (die := rng.random()) < 0.12:
            return replace(look, back=table.top[500, 400] * rng.uniform(0.85, 1.25))
        if die < 0.24:
            pale = hsv(rng.uniform(0, 360), rng.uniform(0.25, 0.45), rng.uniform(0.7, 0.97))
            return replace(look, back=pale)
        return look

    def _camera(self, focus: Array, look: TileSet) -> Camera:
        rng = self._rng
        tilt = np.radians(
            rng.uniform(*rng.choice([(0, 25), (25, 50), (50, 67)], p=[0.5, 0.35, 0.15]))
        )
        width = np.exp(rng.triangular(*np.log([TILE_WIDTHS_PX[0], 21, TILE_WIDTHS_PX[1]])))
        stretch = np.cos(tilt) ** -(rng.random() if rng.random() < 0.5 else 0)
        # Away from the middle of a photo, tiles seem to lean in any direction.
        bearing = seat_angle(int(rng.integers(4))) + rng.normal(0, 0.3 if tilt > 0.4 else 2)
        return Camera.aimed(
            focus,
            distance=rng.uniform(450, 1300),
            px_per_mm=width / look.width / (np.cos(tilt) * stretch) ** 0.35,
            size=(PATCH_PX, PATCH_PX),
            tilt=tilt,
            bearing=bearing,
            roll=rng.uniform(0, 2 * np.pi) if rng.random() < 0.4 else rng.normal(0, 0.08),
            stretch=stretch * rng.uniform(0.92, 1.08),
        ).zoomed(ZOOM)

    def _ground(self, table: Table, camera: Camera, at_table: bool) -> Image:
        rng = self._rng
        if not at_table and rng.random() < 0.6:
            printed = rng.random() < 0.15
            return printed_matter(rng, camera.size[0]) if printed else self._backdrop(camera.size)
        canvas = table.draw(camera)
        if rng.random() < 0.5:
            canvas = cv2.transform(canvas, np.diag(rng.uniform(0.6, 1.4, 3)))
        if at_table:
            table.draw_console(canvas, camera)
        if rng.random() < 0.15:
            _scribble(rng, canvas)
        return canvas

    def _backdrop(self, size: tuple[int, int]) -> Image:
        """A piece of a real photo with no tile in it: desks, keyboards, trays, floors."""
        rng = self._rng
        for _ in range(20 if self._backdrops else 0):
            photo = self._backdrops[rng.integers(len(self._backdrops))]
            quads = np.array([face.quad for face in photo.faces])
            height, width = photo.image.shape[:2]
            side = int(min(height, width) * rng.uniform(0.25, 0.6))
            corner = rng.integers(0, (width - side, height - side))
            clear = (quads.min(axis=1) > corner + side + 12) | (quads.max(axis=1) < corner - 12)
            if clear.any(axis=1).all():
                piece = photo.image[corner[1] : corner[1] + side, corner[0] : corner[0] + side]
                return cv2.resize(piece, size)
        return cv2.convertScaleAbs(any_colour(rng) * (1 + 0.1 * clouds(rng, size, 30)[..., None]))


def _counters(rng: Generator, canvas: Image, camera: Camera, focus: Array) -> list[Array]:
    """Draw point sticks and chips, and return a tile-sized outline on each lot."""
    outlines = []
    for _ in range(rng.poisson(1.1)):
        colour = (235, 238, 240) if rng.random() < 0.55 else tuple(any_colour(rng))
        place, angle = focus + rng.normal(0, 60, 2), rng.uniform(0, np.pi)
        chips, count = rng.random() < 0.3, rng.choice([1, 1, 2, 4])
        for copy in range(count):
            if chips:
                draw_chip(canvas, camera, Chip(place + rng.normal(0, 6 * copy, 2), 0, colour))
            else:
                beside = place + turn(angle) @ (rng.normal(0, 3), 8.5 * (copy - count / 2 + 0.5))
                draw_stick(canvas, camera, Stick(beside, angle, colour, int(rng.integers(0, 7))))
        outlines.append(_level(camera, place, angle, (27, 20), 4))
    return outlines


def _tops(tiles: list[Tile], look: TileSet, camera: Camera) -> list[Array]:
    return [
        _level(camera, tile.place, tile.angle, (look.width, look.depth), look.length)
        for tile in tiles
        if tile.pose == "standing"
    ]


def _level(
    camera: Camera, place: Array, angle: float, size: tuple[float, float], height: float
) -> Array:
    """The pixels of a level rectangle."""
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * size / 2 @ turn(angle).T + place
    return camera.project(np.column_stack([corners, np.full(4, height)]))


def _scribble(rng: Generator, canvas: Image) -> None:
    """Labels and stickers, which are white and printed but are not tiles."""
    start = rng.uniform(0, canvas.shape[0], 2)
    stroke(canvas, np.array([start, start + rng.normal(0, 90, 2)]), (230,) * 3, rng.uniform(10, 70))
    text = "".join(rng.choice(list("0123456789AEMOSX#="), 8))
    colour = any_colour(rng).tolist()
    cv2.putText(canvas, text, start.astype(int).tolist(), 0, rng.uniform(0.6, 2), colour, 2)


def _in_view(tiles: list[Tile], camera: Camera) -> list[Tile]:
    if not tiles:
        return []
    pixels = camera.project(np.array([(*tile.place, tile.lift + 10) for tile in tiles]))
    inside = (np.abs(pixels - camera.size[0] / 2) < camera.size[0] / 2 + 45).all(axis=1)
    return [tiles[index] for index in np.flatnonzero(inside)]


def _labelled(
    canvas: Image, faces: list[DrawnFace], cover: Image, camera: Camera, decoys: list[Array]
) -> Scene:
    showing = np.bincount(cover.ravel(), minlength=len(faces) + 1)
    wanted = [_findable(face, int(showing[face.number]), camera) for face in faces]
    return Scene(
        canvas,
        [face for face, keep in zip(faces, wanted, strict=True) if keep],
        [face.quad for face, keep in zip(faces, wanted, strict=True) if not keep],
        decoys,
    )


def _findable(face: DrawnFace, showing: int, camera: Camera) -> bool:
    area = cv2.contourArea(face.quad.astype(np.float32))
    longest = float(np.linalg.norm(face.quad - np.roll(face.quad, 1, axis=0), axis=1).max())
    middle = face.quad.mean(axis=0)
    thick_enough = area / longest > max(6 * ZOOM, 0.26 * longest)
    inside = bool(((middle > 0) & (middle < camera.size[0])).all())
    return showing > 0.62 * area and thick_enough and inside
