"""Crops at the trained detector's own boxes, so that the classifier can catch its mistakes."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from models.arrays import Array, Image
from models.crops import CLASSES, NOT_A_TILE, crop_face
from models.reader import Detector
from models.simulator.optics import degrade
from models.training.examples import (
    UNKNOWN_WAY_UP,
    Crop,
    overlap,
    photographed,
    pick_photo,
    save_shard,
)
from models.training.print import printed_matter
from models.training.scenes import SceneMaker
from models.training.sources import Photo, Sources
from referee import BACK

_SCENES_PER_SHARD = 400
_PHOTOS_PER_SHARD = 120
_ROOMS_PER_SHARD = 100
_LEAST_MINED_SCORE = 0.12
_MISTAKES_PER_PICTURE = 6


def write_mined_shard(sources: Sources, seed: int, path: Path, detector: Path) -> None:
    rng = np.random.default_rng([seed, 1])
    maker, finder = SceneMaker(sources, rng), Detector(detector)
    crops: list[Crop] = []
    for _ in range(_SCENES_PER_SHARD):
        scene = maker.scene()
        image = photographed(rng, scene.image)
        scale = len(image) / len(scene.image)
        outlines = [quad * scale for quad in [face.quad for face in scene.faces] + scene.hidden]
        # Photos are searched at every scale, so also run the detector at wrong scales.
        found = _find(finder, image, 0.5 / scale * np.exp(rng.uniform(-0.5, 0.7)))
        crops += _mistakes(rng, image, found, outlines)
        for face in scene.faces[:: max(1, len(scene.faces) // 8)]:
            crops += _hit(image, found, face.quad * scale, face.name, True)
    for _ in range(_ROOMS_PER_SHARD):
        crops += _from_a_seat(rng, finder, maker)
    complete = [photo for photo in sources.photos if photo.complete and len(photo.faces) > 1]
    for _ in range(_PHOTOS_PER_SHARD if complete else 0):
        crops += _from_photo(rng, finder, pick_photo(rng, complete))
    save_shard(path, crops)


def _from_a_seat(rng: Generator, finder: Detector, maker: SceneMaker) -> Iterator[Crop]:
    """What a low camera sees: standing tiles with their tops and sides, and the room behind."""
    scene = maker.standing()
    image = degrade(rng, scene.image)
    found = _find(finder, image, 0.5 * np.exp(rng.uniform(-0.3, 0.2)))
    outlines = [face.quad for face in scene.faces] + scene.hidden
    yield from _mistakes(rng, image, found, outlines, 0.2)
    for face in scene.faces:
        yield from _hit(image, found, face.quad, face.name, True)
    room = degrade(rng, printed_matter(rng, len(image)))
    yield from _mistakes(rng, room, _find(finder, room, np.exp(rng.uniform(-1.2, 0))), [])


def _from_photo(rng: Generator, finder: Detector, photo: Photo) -> Iterator[Crop]:
    outlines = [face.quad for face in photo.faces]
    width = np.median(np.ptp(np.array(outlines), axis=1).min(axis=1))
    scale = min(21 / width * np.exp(rng.uniform(-0.6, 1.1)), 700 / max(photo.image.shape))
    found = _find(finder, photo.image, scale)
    # Tiles that the edge of a photo cuts often have no label.
    limit = np.array(photo.image.shape[1::-1])
    inside = [quad for quad in found if ((quad > width / 2) & (quad < limit - width / 2)).all()]
    for mistake in _mistakes(rng, photo.image, inside, outlines, 0.2):
        # Most backs have no label either, so skip anything that is evenly and strongly coloured.
        middle = mistake[0][14:-14, 14:-14].reshape(-1, 3)
        if middle.std(axis=0).max() > 18 or np.ptp(middle.mean(axis=0)) < 50:
            yield mistake
    for index in rng.permutation(len(outlines))[:6]:
        face = photo.faces[index]
        if face.name in CLASSES:
            yield from _hit(photo.image, found, face.quad, face.name, face.aligned)


def _find(finder: Detector, image: Image, scale: float) -> list[Array]:
    view = cv2.resize(image, None, None, scale, scale, cv2.INTER_AREA)
    return [quad / scale for quad, _ in finder.find(view, _LEAST_MINED_SCORE)]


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
