"""Small rendered pieces of tables, with every visible face labelled."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from models._arrays import Array, Image
from models._training._sources import FACE_NAMES, Sources
from models.simulator._arms import Arm, Person, draw_arm
from models.simulator._artwork import FACE_PX
from models.simulator._camera import Camera, seat_angle, seen_from, turn
from models.simulator._furniture import Stick, Table, draw_stick
from models.simulator._paint import any_colour, clouds, hsv, stroke
from models.simulator._tiles import DrawnFace, Pose, Tile, TileSet, draw_tiles

PATCH_PX = 160
ZOOM = 2  # Scenes are drawn this much larger than the detector sees them.
TILE_WIDTHS_PX = (13.0, 32.0)
# White dragons are the faces most easily lost, so they come up more often.
_NAMES = (*FACE_NAMES, "P", "P")


@dataclass(frozen=True)
class Scene:
    image: Image
    faces: list[DrawnFace]  # Those that a detector should find.
    hidden: list[Array]  # Outlines of the rest, which are neither examples nor counterexamples.


class SceneMaker:
    def __init__(self, sources: Sources, rng: Generator) -> None:
        self._sources, self._rng = sources, rng
        self._tables = [Table.random(rng) for _ in range(12)]
        self._backdrops = [photo for photo in sources.photos if photo.complete and photo.faces]

    def scene(self) -> Scene:
        rng = self._rng
        look = replace(TileSet.random(rng), ink=self._inks())
        table = self._tables[rng.integers(len(self._tables))]
        layout = _Layout(rng, look)
        at_table = rng.random() < 0.62
        focus = layout.table(table) if at_table else layout.loose()
        camera = self._camera(focus, look)
        canvas = self._ground(table, camera, at_table)
        for _ in range(rng.poisson(0.8)):
            colour = (235, 238, 240) if rng.random() < 0.55 else tuple(any_colour(rng))
            place, angle = focus + rng.normal(0, 60, 2), rng.uniform(0, np.pi)
            for copy in range(rng.choice([1, 1, 2, 4])):
                beside = place + turn(angle) @ (rng.normal(0, 3), 8.5 * copy)
                draw_stick(canvas, camera, Stick(beside, angle, colour, int(rng.integers(0, 7))))
        cover = np.zeros(canvas.shape[:2], np.uint16)
        faces = draw_tiles(canvas, camera, _in_view(layout.tiles, camera), look, cover)
        if rng.random() < 0.3:
            tip = np.array([*(focus + rng.normal(0, 70, 2)), rng.uniform(18, 60)])
            shoulder = np.array([*(tip[:2] + turn(rng.uniform(0, 7)) @ (0, 600)), 300])
            if rng.random() < 0.5:  # Bring the sleeve into view in place of the hand.
                tip[:2] -= (shoulder - tip)[:2] * rng.uniform(0.2, 0.5)
            arm = Arm(Person.random(rng), shoulder, tip, int(rng.choice([-1, 1])), rng.random())
            draw_arm(canvas, camera, arm, look.light, cover)
        showing = np.bincount(cover.ravel(), minlength=len(faces) + 1)
        wanted = [_findable(face, int(showing[face.number]), camera) for face in faces]
        return Scene(
            canvas,
            [face for face, keep in zip(faces, wanted, strict=True) if keep],
            [face.quad for face, keep in zip(faces, wanted, strict=True) if not keep],
        )

    def _camera(self, focus: Array, look: TileSet) -> Camera:
        rng = self._rng
        tilt = np.radians(
            rng.uniform(*rng.choice([(0, 25), (25, 50), (50, 67)], p=[0.5, 0.35, 0.15]))
        )
        width = np.exp(rng.triangular(*np.log([TILE_WIDTHS_PX[0], 21, TILE_WIDTHS_PX[1]])))
        stretch = np.cos(tilt) ** -(rng.random() if rng.random() < 0.5 else 0)
        # Away from the middle of a photo the lean is not square to the tiles.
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
            return self._backdrop(camera.size)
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

    def _inks(self) -> Callable[[str], Image]:
        rng, sources = self._rng, self._sources
        japanese = [ink for name, ink in sources.photo_ink.items() if name.startswith("jp")]
        pools = [japanese or sources.artwork, sources.artwork, list(sources.photo_ink.values())]
        pool = pools[rng.choice(3, p=[0.42, 0.43, 0.15])] or sources.artwork
        chosen = pool[rng.integers(len(pool))]
        everything = sources.artwork + japanese

        def ink(name: str) -> Image:
            faces = (
                chosen.get(name) or rng.choice(np.array([s for s in everything if name in s]))[name]
            )
            return _reprinted(rng, faces[rng.integers(len(faces))], pool is sources.artwork)

        return ink


def _reprinted(rng: Generator, ink: Image, artwork: bool) -> Image:
    """The same face as another maker would print it: other margins, weight and colours."""
    scale = rng.uniform(0.8, 1.04) if artwork else rng.uniform(0.9, 1.06)
    axes = np.eye(2) * scale + rng.normal(0, 0.03 if artwork else 0.015, (2, 2))
    middle = np.array(FACE_PX) / 2
    warp = np.column_stack([axes, middle - axes @ middle + rng.normal(0, 0.8, 2)])
    ink = cv2.warpAffine(ink, warp, FACE_PX, borderValue=(255, 255, 255))
    if artwork and rng.random() < 0.5:
        other = (cv2.erode if rng.random() < 0.7 else cv2.dilate)(ink, np.ones((2, 2), np.uint8))
        ink = cv2.addWeighted(ink, 0.4, other, 0.6, 0)
    if rng.random() < (0.5 if artwork else 0.15):
        # Only ink that is dark in red is recoloured, which keeps the red fives red.
        tint = hsv(rng.choice([130, 150, 225, 240]), rng.random(), rng.uniform(0.05, 0.6))
        dark = 1 - ink[..., 2:] / 255
        redness = np.clip((ink[..., 2:] - ink[..., 1:2].astype(float)) / 40, 0, 1)
        ink = cv2.convertScaleAbs(ink * redness + (255 - dark * (255 - tint)) * (1 - redness))
    return ink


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


def _findable(face: DrawnFace, showing: int, camera: Camera) -> bool:
    area = cv2.contourArea(face.quad.astype(np.float32))
    longest = float(np.linalg.norm(face.quad - np.roll(face.quad, 1, axis=0), axis=1).max())
    middle = face.quad.mean(axis=0)
    thick_enough = area / longest > max(6 * ZOOM, 0.26 * longest)
    inside = bool(((middle > 0) & (middle < camera.size[0])).all())
    return showing > 0.62 * area and thick_enough and inside


class _Layout:
    """Lays tiles out, and says where the camera should look."""

    def __init__(self, rng: Generator, look: TileSet) -> None:
        self._rng, self._look = rng, look
        self._untidy = rng.choice([0.15, 0.5, 1.3])
        self.tiles: list[Tile] = []

    def table(self, table: Table) -> Array:
        rng, look = self._rng, self._look
        for seat in range(4):
            angle, count = seat_angle(seat), int(rng.integers(0, 19))
            start = seen_from(seat, rng.normal(-2.5 * look.width, 4), table.console_half + 16)
            for row in range(0, count, 6):
                down = turn(angle) @ (0, row / 6 * (look.length + self._untidy))
                self._row(start + down, angle, min(6, count - row), "up")
            slant = angle + rng.normal(0, 0.1)
            self._wall(seen_from(seat, rng.uniform(-170, 0), rng.uniform(190, 235)), slant)
            pose: Pose = "standing" if rng.random() < 0.65 else "up"
            self._row(seen_from(seat, -140, table.half - 45), angle, int(rng.integers(4, 15)), pose)
            self._row(seen_from(seat, table.half - 95, table.half - 16), angle, 4, "up")
        near = rng.choice([rng.uniform(40, 140), rng.uniform(170, table.half + 20)], p=[0.58, 0.42])
        focus = seen_from(int(rng.integers(4)), rng.uniform(-0.8, 0.9) * near, near)
        if rng.random() < 0.15:
            self._scatter(focus, 4)
        return focus

    def loose(self) -> Array:
        rng, look = self._rng, self._look
        focus = seen_from(int(rng.integers(4)), rng.uniform(-250, 250), rng.uniform(150, 300))
        style = rng.choice(["grid", "rows", "heap", "none"], p=[0.27, 0.35, 0.3, 0.08])
        if style == "heap":
            self._scatter(focus, int(rng.integers(3, 45)))
        elif style != "none":
            rows, columns = rng.integers(2, 7) if style == "grid" else 2, int(rng.integers(3, 12))
            pitch = look.length + (rng.uniform(0, 1) if style == "grid" else rng.uniform(15, 70))
            for row in range(rows):
                start = focus + np.array(
                    [-columns / 2 * look.width, (row + 0.5 - rows / 2) * pitch]
                )
                pose: Pose = "standing" if style == "rows" and rng.random() < 0.4 else "up"
                self._row(start, 0, columns, pose, any_way_up=style == "grid")
        return focus

    def _name(self) -> str:
        return _NAMES[self._rng.integers(len(_NAMES))]

    def _row(
        self, start: Array, angle: float, count: int, pose: Pose, any_way_up: bool = False
    ) -> None:
        rng, look = self._rng, self._look
        edge, name = -look.width / 2, self._name()
        for _ in range(count):
            name = name if rng.random() < 0.2 else self._name()  # Pairs and sets lie together.
            sideways = pose == "up" and not any_way_up and rng.random() < 0.07
            width = look.length if sideways else look.width
            edge += rng.exponential(self._untidy * 0.6) + width
            place = start + turn(angle) @ (edge - width / 2, rng.normal(0, self._untidy))
            spin = np.pi / 2 * sideways + np.pi * (rng.random() < (0.4 if any_way_up else 0.15))
            lying: Pose = "down" if pose == "up" and rng.random() < 0.03 else pose
            self.tiles.append(
                Tile(
                    name,
                    place,
                    angle + spin * (pose == "up") + rng.normal(0, 0.03 * self._untidy),
                    lying,
                )
            )

    def _wall(self, start: Array, angle: float) -> None:
        rng, look = self._rng, self._look
        stacks = int(rng.integers(0, 18))
        for stack in range(stacks):
            for level in range(1 if stack in (0, stacks - 1) and rng.random() < 0.5 else 2):
                place = start + turn(angle) @ (
                    stack * look.width,
                    rng.normal(0, self._untidy * 0.6),
                )
                pose: Pose = "up" if level and rng.random() < 0.1 else "down"
                self.tiles.append(Tile(self._name(), place, angle, pose, level * look.depth))

    def _scatter(self, focus: Array, count: int) -> None:
        rng = self._rng
        poses: list[Pose] = ["up", "up", "up", "down", "down", "standing"]
        for place in focus + rng.normal(0, 55, (count, 2)):
            if all(np.hypot(*(tile.place - place)) > self._look.length for tile in self.tiles):
                pose = poses[rng.integers(len(poses))]
                self.tiles.append(Tile(self._name(), place, rng.uniform(0, 2 * np.pi), pose))
