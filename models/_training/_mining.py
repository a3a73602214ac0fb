"""Crops at the trained detector's own boxes, so that the classifier can catch its mistakes."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from models._arrays import Array, Image
from models._crops import CLASSES, NOT_A_TILE, crop_face
from models._reader import Detector
from models._training._examples import UNKNOWN_WAY_UP, Crop, overlap, pick_photo, save_shard
from models._training._scenes import SceneMaker
from models._training._sources import Photo, Sources
from models.simulator._optics import degrade
from models.simulator._paint import any_colour, disc, fill, hsv, stroke
from referee import BACK

_SCENES_PER_SHARD = 400
_PHOTOS_PER_SHARD = 120
_LEAST_SCORE = 0.12
_MISTAKES_PER_PICTURE = 6


def write_mined_shard(sources: Sources, detector: Path, seed: int, path: Path) -> None:
    rng = np.random.default_rng([seed, 1])
    maker, finder = SceneMaker(sources, rng), Detector(detector)
    crops: list[Crop] = []
    for _ in range(_SCENES_PER_SHARD):
        scene = maker.scene()
        outlines = [face.quad for face in scene.faces] + scene.hidden
        image = degrade(rng, _with_clutter(rng, scene.image, outlines))
        # Photos are searched at every scale, so the detector is also asked at wrong ones.
        found = _find(finder, image, 0.5 * np.exp(rng.uniform(-0.5, 0.7)))
        crops += _mistakes(rng, image, found, outlines)
        for face in scene.faces[:: max(1, len(scene.faces) // 8)]:
            crops += _hit(image, found, face.quad, face.name, True)
    complete = [photo for photo in sources.photos if photo.complete and len(photo.faces) > 1]
    for _ in range(_PHOTOS_PER_SHARD if complete else 0):
        crops += _from_photo(rng, finder, pick_photo(rng, complete))
    save_shard(path, crops)


def _from_photo(rng: Generator, finder: Detector, photo: Photo) -> Iterator[Crop]:
    outlines = [face.quad for face in photo.faces]
    width = np.median(np.ptp(np.array(outlines), axis=1).min(axis=1))
    scale = min(21 / width * np.exp(rng.uniform(-0.6, 1.1)), 700 / max(photo.image.shape))
    found = _find(finder, photo.image, scale)
    # Tiles that the edge of a photo cuts often have no label.
    limit = np.array(photo.image.shape[1::-1])
    inside = [quad for quad in found if ((quad > width / 2) & (quad < limit - width / 2)).all()]
    for mistake in _mistakes(rng, photo.image, inside, outlines, 0.2):
        # Nor do most backs, so anything evenly and strongly coloured is left alone.
        middle = mistake[0][14:-14, 14:-14].reshape(-1, 3)
        if middle.std(axis=0).max() > 18 or np.ptp(middle.mean(axis=0)) < 50:
            yield mistake
    for index in rng.permutation(len(outlines))[:6]:
        face = photo.faces[index]
        if face.name in CLASSES:
            yield from _hit(photo.image, found, face.quad, face.name, face.aligned)


def _find(finder: Detector, image: Image, scale: float) -> list[Array]:
    view = cv2.resize(image, None, None, scale, scale, cv2.INTER_AREA)
    return [quad / scale for quad, _ in finder.find(view, _LEAST_SCORE)]


def _mistakes(
    rng: Generator, image: Image, found: list[Array], outlines: list[Array], most: float = 0.3
) -> Iterator[Crop]:
    wrong = [quad for quad in found if all(overlap(quad, face) < most for face in outlines)]
    for index in rng.permutation(len(wrong))[:_MISTAKES_PER_PICTURE]:
        yield crop_face(image, wrong[index]), CLASSES.index(NOT_A_TILE), UNKNOWN_WAY_UP


def _hit(image: Image, found: list[Array], quad: Array, name: str, upright: bool) -> Iterator[Crop]:
    box = max(found, key=lambda box: overlap(box, quad), default=None)
    if box is not None and overlap(box, quad) > 0.55:
        box = min((np.roll(box, k, axis=0) for k in range(4)), key=lambda b: np.abs(b - quad).sum())
        way_up = 0 if upright and name not in (BACK, "P") else UNKNOWN_WAY_UP
        yield crop_face(image, box), CLASSES.index(name), way_up


def _with_clutter(rng: Generator, image: Image, outlines: list[Array]) -> Image:
    """Add what real tables have beside their tiles: grooves, lamps, printed dice and lettering."""
    cluttered = image.copy()
    square = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]])
    for _ in range(rng.poisson(2)):
        place, size = rng.uniform(0, len(image), 2), rng.uniform(10, 28)
        pale = hsv(rng.uniform(0, 360), rng.uniform(0, 0.25), rng.uniform(0.6, 1))
        ink = rng.choice([(30, 30, 30), (40, 40, 210), tuple(any_colour(rng))])
        match rng.integers(4):
            case 0:
                shape = square * (size * rng.uniform(1, 8), size) + place + rng.normal(0, 3, (5, 2))
                stroke(
                    cluttered, shape, ink if rng.random() < 0.3 else (25, 25, 25), rng.uniform(1, 4)
                )
            case 1:
                for share in (1.1, 0.85, 0.6)[: rng.integers(2, 4)]:
                    disc(cluttered, place, size * share, pale if share == 0.85 else any_colour(rng))
            case 2:
                fill(cluttered, square[:4] * size * 1.5 + place, any_colour(rng) * 0.4)
                fill(cluttered, square[:4] * size * 0.8 + place, pale)
                for pip in rng.permutation(square[:4])[: rng.integers(1, 5)]:
                    disc(cluttered, pip * size * 0.4 + place, size * 0.17, ink)
            case _:
                fill(cluttered, square[:4] * (200, size * 1.5) + place, any_colour(rng) * 0.25)
                text = "".join(rng.choice(list("0123456789AMOSREX"), 7))
                corner = (place + np.array([-120, size])).astype(int).tolist()
                colour = (pale if rng.random() < 0.5 else ink).tolist()
                cv2.putText(cluttered, text, corner, 0, size / 12, colour, int(rng.integers(1, 4)))
    tiles = np.zeros(image.shape[:2], np.uint8)
    for outline in outlines:
        fill(tiles, (outline - outline.mean(axis=0)) * 1.25 + outline.mean(axis=0), [1])
    return cv2.copyTo(image, tiles, cluttered)
