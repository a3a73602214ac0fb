"""Arms: a sleeve, a hand with fingers, and the shadow of both."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from models.arrays import Array, Image
from models.simulator.camera import Camera
from models.simulator.paint import any_colour, hsv, shade, stroke_each

_Limb = tuple[Array, Array, float]  # Two ends and a thickness, in millimetres.


@dataclass(frozen=True)
class Person:
    skin: Array
    cloth: Image  # A repeating square of the sleeve's pattern.
    cuff: float  # Millimetres of bare arm above the wrist.
    size: float

    @classmethod
    def random(cls, rng: Generator) -> "Person":
        skin = hsv(rng.uniform(10, 28), rng.uniform(0.2, 0.55), rng.uniform(0.5, 0.95))
        pale = np.full(3, rng.uniform(200, 245))
        if rng.random() < 0.07:
            skin = pale  # A glove.
        period = int(rng.integers(8, 40))
        cloth = np.zeros((period, period, 3), np.uint8)
        colours = rng.permutation(
            [pale if rng.random() < 0.4 else any_colour(rng), any_colour(rng)]
        )
        cloth[:] = colours[0]
        band = max(1, int(period * rng.uniform(0.1, 0.5)))
        pattern = rng.choice(["plain", "stripes", "checks", "dots"], p=[0.4, 0.25, 0.2, 0.15])
        if pattern in ("stripes", "checks"):
            cloth[:band] = colours[1]
        if pattern == "checks":
            cloth[:, :band] = colours[1]
        if pattern == "dots":
            cloth[:band, :band] = colours[1]
        return cls(skin, cloth, float(rng.choice([10, 30, 120, 220])), rng.uniform(0.88, 1.1))


@dataclass(frozen=True)
class Arm:
    person: Person
    shoulder: Array
    tip: Array  # Between the ends of the first two fingers.
    side: int = 1  # 1 for a right arm, -1 for a left.
    spread: float = 0.3  # 0 is a pinch, 1 an open hand.

    def limbs(self) -> tuple[list[_Limb], list[_Limb]]:
        """The arm's bare segments and its sleeved ones, each in drawing order."""
        reach = self.tip[:2] - self.shoulder[:2]
        length = float(np.hypot(*reach))
        outward = np.array([-reach[1], reach[0]]) / length * self.side
        bend = outward * np.clip(0.3 * (720 - length), 15, 110)
        elbow = np.array([*(self.shoulder[:2] + 0.3 * reach + bend), 150.0])
        ahead = (self.tip - elbow)[:2] / np.hypot(*(self.tip - elbow)[:2])
        axes = np.array([[*ahead, 0], [-ahead[1] * self.side, ahead[0] * self.side, 0], [0, 0, 1]])

        def at(forward: float, out: float, up: float) -> Array:
            point: Array = self.tip + np.array([forward, out, up]) @ axes * self.person.size
            return point

        wrist, fan = at(-145, 10, 50), 1 + 0.7 * self.spread
        bare = [(at(-120, -12, 35), at(-70, -36, 22), 25.0)]
        bare.append((bare[0][1], at(-28, -22 - 30 * self.spread, 2), 19.0))
        for out, short in ((42, 36), (25, 12), (8, 2), (-10, 6)):
            knuckle, joint = at(-68 - short / 3, out, 45), at(-32 - short / 2, out * fan, 32)
            bare += [(joint, at(-6 - short, out * fan * 0.85, 4), 15.0), (knuckle, joint, 18.0)]
        bare += [(at(-85, out, 45), wrist, 44.0) for out in (28, 2)]
        bare.append((wrist, elbow, 54.0))
        cuff = wrist + (elbow - wrist) * min(1, (self.person.cuff + 35) / _span(wrist, elbow))
        return bare, [(cuff, elbow, 72.0), (elbow, self.shoulder, 88.0)]


def _span(a: Array, b: Array) -> float:
    return float(np.linalg.norm(a - b))


def draw_arm(
    canvas: Image, camera: Camera, arm: Arm, light: Array, cover: Image | None = None
) -> None:
    bare, sleeved = arm.limbs()
    shadow = np.zeros(canvas.shape[:2], np.uint8)
    scale = camera.px_per_mm(np.array([*arm.tip[:2], 0.0]))
    ends = np.array([limb[:2] for limb in bare + sleeved])
    thickness = np.array([limb[2] for limb in bare + sleeved])
    cast = ends + ends[..., 2:] * np.array([*light, -1])
    stroke_each(shadow, camera.project(cast), [255], thickness * scale, smooth=False)
    shade(canvas, shadow, 9 * scale, 0.35)

    pixels = camera.project(ends)
    widths = thickness * [camera.px_per_mm(start) for start in ends[:, 0]]
    skin, cloth = np.s_[: len(bare)], np.s_[len(bare) :]
    for share, brightness in ((1.0, 0.72), (0.8, 0.88), (0.5, 1.0)):
        stroke_each(canvas, pixels[skin], arm.person.skin * brightness, widths[skin] * share)
    sleeve = np.zeros_like(shadow)
    for share, brightness in ((1.0, 165), (0.85, 215), (0.55, 255)):
        stroke_each(sleeve, pixels[cloth], [brightness], widths[cloth] * share)
    _dress(canvas, sleeve, arm, pixels[cloth][0], scale)
    if cover is not None:
        stroke_each(cover, pixels, [0], widths)


def _dress(canvas: Image, sleeve: Image, arm: Arm, forearm: Array, scale: float) -> None:
    """Lay the cloth over the sleeve's shading, so that its pattern moves with the arm."""
    x, y, width, height = cv2.boundingRect(sleeve)
    if width == 0:
        return
    along = (forearm[1] - forearm[0]) / max(_span(*forearm), 1e-6) * scale
    warp = np.array([[along[0], -along[1], forearm[0, 0] - x], [*along[::-1], forearm[0, 1] - y]])
    cloth = cv2.warpAffine(arm.person.cloth, warp, (width, height), borderMode=cv2.BORDER_WRAP)
    area = np.s_[y : y + height, x : x + width]
    lit = cv2.multiply(cloth, cv2.merge([sleeve[area]] * 3), scale=1 / 255)
    cv2.copyTo(lit, (sleeve[area] > 120).view(np.uint8), canvas[area])
