"""Tiles as solids: a white block on a coloured back, with a face, sides and a shadow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Literal

import cv2
import numpy as np
from numpy.random import Generator

from models.arrays import Array, Image
from models.simulator.artwork import FACE_PX, own_face
from models.simulator.camera import Camera
from models.simulator.paint import fill, fill_each, hsv, shade
from referee import BACK

Pose = Literal["up", "down", "standing"]
_CORNER_SIGNS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]], float)
_TEXTURE_CORNERS = ((_CORNER_SIGNS + 1) / 2 * FACE_PX - 0.5).astype(np.float32)
# Each of a tile's eight sides has a white band and a coloured one. These index their corners.
_BAND_RINGS = np.array([[0, 0, 1, 1], [1, 1, 2, 2]])
_BAND_CORNERS = (np.arange(8)[:, None, None] + np.array([0, 1, 1, 0])) % 8


@dataclass(frozen=True)
class Tile:
    name: str
    place: Array  # Of its middle, on the mat.
    angle: float = 0.0  # Zero reads upright from seat 0.
    pose: Pose = "up"
    lift: float = 0.0  # Height of its underside.


@dataclass(frozen=True)
class TileSet:
    """How one set of tiles looks under one light."""

    width: float
    length: float
    depth: float
    white: Array
    back: Array
    back_share: float  # Of the depth.
    rounding: float
    seam: float  # How much darker the rounded edge of a face is.
    side_light: float
    light: Array  # Where the shadow of a point falls, per millimetre of its height.
    shadow: float
    ink: Callable[[str], Image] = own_face

    @classmethod
    def random(cls, rng: Generator, lengths: tuple[float, float] = (26, 30)) -> "TileSet":
        length = rng.uniform(*lengths)
        hue = rng.choice([38, 45, 30, 215, 225, 200, 165, 140, 355, 275, rng.uniform(0, 360)])
        return cls(
            width=length * rng.uniform(0.72, 0.78),
            length=length,
            depth=length * rng.uniform(0.56, 0.64),
            white=hsv(rng.uniform(25, 60), rng.uniform(0, 0.16), rng.uniform(0.8, 0.97)),
            back=hsv(hue + rng.normal(0, 5), rng.uniform(0.35, 0.98), rng.uniform(0.4, 0.95)),
            back_share=rng.uniform(0.2, 0.45),
            rounding=rng.uniform(0.8, 2.2),
            seam=rng.uniform(0.06, 0.5),
            side_light=rng.uniform(0.55, 0.98),
            light=rng.normal(0, 0.25, 2),
            shadow=rng.uniform(0.2, 0.6),
        )

    @cached_property
    def outline(self) -> Array:
        """A face with its corners cut, clockwise, in millimetres."""
        corners = _CORNER_SIGNS * (self.width / 2 - 0.1, self.length / 2 - 0.1)
        before, after = np.roll(corners, 1, 0) - corners, np.roll(corners, -1, 0) - corners
        cuts = [corners + np.sign(edge) * self.rounding * 0.7 for edge in (before, after)]
        return np.stack(cuts, axis=1).reshape(8, 2)

    @cached_property
    def normals(self) -> Array:
        """The outward direction of each edge of the outline."""
        edges = np.roll(self.outline, -1, 0) - self.outline
        normals: Array = edges[:, ::-1] * (1, -1) / np.hypot(*edges.T)[:, None]
        return normals

    @cached_property
    def _textures(self) -> dict[str, Image]:
        return {}

    def texture(self, name: str, light: float) -> Image:
        """The picture of a face or the back under this light. Fully lit ones are cached."""
        if light == 1 and name in self._textures:
            return self._textures[name]
        plain = self.back * light if name == BACK else self.ink(name) * (self.white * light / 255)
        texture = cv2.convertScaleAbs(plain * self.bevel)
        # Training's `ink` may give a new design each time that it is asked.
        if light == 1 and self.ink is own_face:
            self._textures[name] = texture
        return texture

    @cached_property
    def bevel(self) -> Image:
        """The share of light across a face, falling off at its rounded edge."""
        flat: Image = np.pad(np.ones((FACE_PX[1] - 2, FACE_PX[0] - 2), np.float32), 1)
        flat = cv2.GaussianBlur(flat, (0, 0), self.rounding * 0.6, borderType=cv2.BORDER_CONSTANT)
        return np.dstack([1 - self.seam * np.minimum(1.6 * (1 - flat), 1)] * 3)


@dataclass(frozen=True)
class DrawnFace:
    """A face or a back that points at the camera; it may be hidden by something else."""

    name: str
    quad: Array  # Pixels, clockwise from the top left of the upright face.
    number: int  # Its value in the `cover` image, which says what shows at each pixel.


def draw_tiles(
    canvas: Image, camera: Camera, tiles: Sequence[Tile], look: TileSet, cover: Image | None = None
) -> list[DrawnFace]:
    """Paint the tiles, and in `cover` the number of the face that shows at each pixel."""
    faces: list[DrawnFace] = []
    solids = sorted((_Solid(tile, look, camera) for tile in tiles), key=lambda solid: solid.order)
    # Tops of one height cannot hide each other, so each layer is shadows, sides, then tops.
    for _, members in groupby(solids, key=lambda solid: solid.order[0]):
        layer = list(members)
        shadow = np.zeros(canvas.shape[:2], np.uint8)
        for solid in layer:
            fill(shadow, solid.shadow(), [255])
        shade(canvas, shadow, 2 * camera.px_per_mm(layer[0].centre), look.shadow)
        for solid in layer:
            solid.draw_sides(canvas, cover)
        for solid in layer:
            if face := solid.draw_face(canvas, cover, len(faces) + 1):
                faces.append(face)
    return faces


class _Solid:
    def __init__(self, tile: Tile, look: TileSet, camera: Camera) -> None:
        self._tile, self._look, self._camera = tile, look, camera
        cos, sin = np.cos(tile.angle), np.sin(tile.angle)
        right, near, up = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
        # Across the face, down the face, and out of the face.
        self._axes = np.array(
            {"up": (right, near, up), "down": (-right, near, -up), "standing": (right, -up, near)}[
                tile.pose
            ]
        )
        height = look.length if tile.pose == "standing" else look.depth
        self.centre = np.array([*tile.place, tile.lift + height / 2])
        self._to_eye = camera.eye - self.centre
        self.order = (round(tile.lift + height), -float(np.hypot(*self._to_eye[:2])))
        # Three rings: the face, where white meets colour, and the back.
        depths = np.array([0.5, look.back_share - 0.5, -0.5]) * look.depth
        ring = self.centre + look.outline @ self._axes[:2]
        self._rings = ring + depths[:, None, None] * self._axes[2]
        self._pixels = camera.project(self._rings)

    def shadow(self) -> Array:
        points = self._rings[::2].reshape(-1, 3).copy()
        points[:, :2] += (points[:, 2:] - self._tile.lift) * self._look.light
        points[:, 2] = self._tile.lift
        return cv2.convexHull(self._camera.project(points).astype(np.float32))[:, 0]

    def _brightness(self, normals: Array) -> Array:
        level = self._look.side_light - 0.3 * normals[..., :2] @ self._look.light
        light: Array = level + (1 - level) * normals[..., 2]
        return light

    def draw_sides(self, canvas: Image, cover: Image | None) -> None:
        look, pixels = self._look, self._pixels
        normals = look.normals @ self._axes[:2]
        light = self._brightness(normals)
        light[::2] *= 1 - look.seam * 0.8  # The cut corners show as the gaps between tiles.
        seen = normals @ self._to_eye > 0
        colours = light[seen, None, None] * np.array([look.white, look.back])
        fill_each(canvas, pixels[_BAND_RINGS, _BAND_CORNERS[seen]].reshape(-1, 4, 2), colours)
        if cover is not None:
            fill(cover, cv2.convexHull(pixels.reshape(-1, 2).astype(np.float32))[:, 0], [0])

    def draw_face(self, canvas: Image, cover: Image | None, number: int) -> DrawnFace | None:
        look = self._look
        side = 1 if self._axes[2] @ self._to_eye > 0 else -1
        corners = _CORNER_SIGNS * (side * look.width / 2, look.length / 2)
        middle = self.centre + side * self._axes[2] * look.depth / 2
        quad = self._camera.project(middle + corners @ self._axes[:2])
        low = np.maximum(np.floor(quad.min(axis=0)), 0).astype(int)
        high = np.minimum(np.ceil(quad.max(axis=0)), self._camera.size).astype(int)
        if (high <= low).any() or cv2.contourArea(quad.astype(np.float32)) < 4:
            return None
        light = self._brightness(side * self._axes[2]).round(9)
        texture = look.texture(self._tile.name if side > 0 else BACK, float(light))
        warp = cv2.getPerspectiveTransform(_TEXTURE_CORNERS, (quad - low - 0.5).astype(np.float32))
        size = (int(high[0] - low[0]), int(high[1] - low[1]))
        painted = cv2.warpPerspective(texture, warp, size, borderMode=cv2.BORDER_REPLICATE)
        inside = np.zeros(painted.shape[:2], np.uint8)
        outline = self._pixels[0 if side > 0 else 2]
        fill(inside, outline - low, [255])
        area = np.s_[low[1] : high[1], low[0] : high[0]]
        cv2.copyTo(painted, inside, canvas[area])
        if cover is not None:
            fill(cover, outline, [number])
        return DrawnFace(self._tile.name if side > 0 else BACK, quad, number)
