"""Faces as makers whose tiles are not in the data might print them."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from models.arrays import Array, Image
from models.simulator.artwork import FACE_PX
from models.simulator.paint import clouds, hsv
from models.training.birds import strange_bird
from models.training.print import strange_flower
from models.training.sources import Sources
from referee import FLOWER, RED_FIVES

_WIDTH, _HEIGHT = FACE_PX
_GRID = np.dstack(np.meshgrid(np.arange(_WIDTH), np.arange(_HEIGHT))).astype(np.float32)
_PAPER = (255, 255, 255)


def design(rng: Generator, sources: Sources) -> Callable[[str], Image]:
    """The ink of each name in one made-up set."""
    japanese = [ink for name, ink in sources.photo_ink.items() if name.startswith("jp")]
    pools = [japanese or sources.artwork, sources.artwork, list(sources.photo_ink.values())]
    pool = pools[rng.choice(3, p=[0.42, 0.43, 0.15])] or sources.artwork
    chosen, artwork = pool[rng.integers(len(pool))], pool is sources.artwork

    sheen = 1 - rng.uniform(0, 0.05) * np.clip(1 + clouds(rng, FACE_PX, 3), 0, 3)[..., None]

    def pick(name: str) -> Image:
        sets = [chosen] if name in chosen else [s for s in sources.artwork + japanese if name in s]
        faces = sets[rng.integers(len(sets))][name]
        return faces[rng.integers(len(faces))]

    def ink(name: str) -> Image:
        if name == FLOWER and rng.random() < 0.3:
            return strange_flower(rng)
        if name == "1s" and rng.random() < 0.7:
            face = (
                strange_bird(rng) if rng.random() < 0.65 else _crossbred(rng, pick(name), sources)
            )
        elif name in RED_FIVES and rng.random() < 0.4:
            face = _dyed(pick(name[:2]), _red(rng))
        elif rng.random() < (0.55 if artwork else 0.2):
            face = _recoloured(rng, pick(name), name)
        else:
            face = pick(name)
        if name[1:2] == "m" and rng.random() < 0.5:
            face = _renumbered(rng, face)
        return np.asarray(cv2.convertScaleAbs(_reprinted(rng, face, artwork) * sheen))

    return ink


def _red(rng: Generator) -> Array:
    return hsv(rng.normal(0, 7), rng.uniform(0.7, 0.95), rng.uniform(0.55, 0.9))


def _dark(rng: Generator) -> Array:
    return hsv(rng.choice([130, 150, 225, 240]), rng.random(), rng.uniform(0.05, 0.6))


def _dyed(ink: Image, colour: Array) -> Image:
    depth = 255 - ink.min(axis=2, keepdims=True).astype(np.float32)
    depth /= max(float(depth.max()), 150)
    return np.asarray(cv2.convertScaleAbs(255 - depth * (255 - colour)))


def _recoloured(rng: Generator, ink: Image, name: str) -> Image:
    """Change the ink's colours.

    A plain five gets no red beyond its 萬, or it would be a red five.
    """
    if name == "C" or name in RED_FIVES:
        return _dyed(ink, _red(rng))
    if name[1:] == "m":
        gap = _gap(ink)
        return np.vstack([_dyed(ink, _dark(rng))[:gap], _dyed(ink, _red(rng))[gap:]])
    if name[1:] in ("p", "s") and name[0] != "5" and rng.random() < 0.35:
        gap = _gap(ink)
        top, bottom = (_dyed(ink, (_red if rng.random() < 0.3 else _dark)(rng)) for _ in range(2))
        return np.vstack([top[:gap], bottom[gap:]])
    redness = np.clip((ink[..., 2:] - ink[..., 1:2].astype(float)) / 40, 0, 1)
    return np.asarray(cv2.convertScaleAbs(ink * redness + _dyed(ink, _dark(rng)) * (1 - redness)))


def _crossbred(rng: Generator, bird: Image, sources: Sources) -> Image:
    """A 1s with the upper half of another maker's, facing either way and patchily recoloured."""
    others = [art["1s"][0] for art in sources.artwork if "1s" in art]
    if rng.random() < 0.5:
        bird = np.vstack([others[rng.integers(len(others))][: _HEIGHT // 2], bird[_HEIGHT // 2 :]])
    for colour in (_red(rng), _dark(rng)):
        patches = clouds(rng, FACE_PX, 4)[..., None] > rng.uniform(-0.3, 1.2)
        bird = np.where(patches, _dyed(bird, colour), bird)
    return np.ascontiguousarray(bird[:, :: rng.choice([-1, 1])])


def _gap(ink: Image) -> int:
    """The barest row a little above the middle, where a numeral ends."""
    first, last = int(0.36 * _HEIGHT), int(0.52 * _HEIGHT)
    return first + int(ink[first:last].min(axis=2).sum(axis=1).argmax())


def _renumbered(rng: Generator, ink: Image) -> Image:
    """Redraw a character tile's numeral with another width, height and slant than its 萬."""
    gap = _gap(ink)
    axes = np.diag(rng.uniform((0.8, 0.78), (1.2, 1.08))) + rng.normal(0, 0.1, (2, 2)) * (1, 0.7)
    middle = np.array([_WIDTH / 2, 0.6 * gap])
    warp = np.column_stack([axes, middle - axes @ middle + rng.normal(0, 1, 2)])
    numeral = cv2.warpAffine(ink[:gap], warp, FACE_PX, borderValue=_PAPER)
    numeral[gap:] = np.minimum(numeral[gap:], ink[gap:])
    return numeral


def _reprinted(rng: Generator, ink: Image, artwork: bool) -> Image:
    """Vary a face's margins, curves and line weight, and sometimes add wear."""
    scale = rng.uniform(0.78, 1.06) if artwork else rng.uniform(0.88, 1.08)
    axes = np.eye(2) / scale + rng.normal(0, 0.035 if artwork else 0.02, (2, 2))
    middle = np.array(FACE_PX) / 2
    warp = np.column_stack([axes, middle - axes @ middle + rng.normal(0, 0.8, 2)])
    bumps = rng.normal(0, rng.uniform(0, 1.3), (7, 5, 2)).astype(np.float32)
    source = cv2.transform(_GRID, warp) + cv2.resize(bumps, FACE_PX, interpolation=cv2.INTER_CUBIC)
    across, down = cv2.split(source)  # OpenCV 5.1 gives a blank picture for one map of pairs.
    ink = cv2.remap(ink, across, down, cv2.INTER_LINEAR, borderValue=_PAPER)
    if rng.random() < (0.6 if artwork else 0.3):
        pen = np.ones(rng.integers(1, 4, 2), np.uint8)
        other = cv2.erode(ink, pen) if rng.random() < 0.7 else cv2.dilate(ink, pen[:2, :2])
        share = rng.uniform(0.3, 0.9)
        ink = cv2.addWeighted(ink, 1 - share, other, share, 0)
    if rng.random() < 0.2:
        wear = cv2.resize(rng.uniform(0.5, 1.1, (6, 5)).astype(np.float32), FACE_PX)
        ink = cv2.convertScaleAbs(255 - (255 - ink) * np.minimum(wear, 1)[..., None])
    return ink
