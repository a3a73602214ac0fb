"""Turns rendered scenes and real photos into the examples that the two networks learn from."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from models.arrays import Array, Image
from models.crops import CLASSES, CROP_PX, NOT_A_TILE, box_corners, box_of, crop_face
from models.simulator.optics import degrade
from models.training.footage import filmed
from models.training.scenes import PATCH_PX, TILE_WIDTHS_PX, ZOOM, Scene, SceneMaker
from models.training.sources import Photo, Sources
from referee import BACK

PATCHES_PER_SHARD = 500
UNKNOWN_WAY_UP = -100  # The label that torch's losses skip.
_REAL_PATCH_SHARE = 0.14
_REAL_CROPS_PER_SHARD = 1600
_FILMED_SHARE = 0.45
_CORRECTED_SHARE = 0.1

Crop = tuple[Image, int, int]  # Picture, class, and 0 or UNKNOWN_WAY_UP.


def write_shard(sources: Sources, seed: int, path: Path, with_patches: bool = True) -> None:
    """Save patches with their boxes, and upright crops with their classes."""
    rng = np.random.default_rng([seed, 0 if with_patches else 2])
    maker = SceneMaker(sources, rng)
    # The labels are axis-aligned boxes. They fit only faces that are not rotated, so the other
    # faces cannot be used to teach angles.
    square_on = [
        photo
        for photo in sources.photos
        if photo.complete
        and len(photo.faces) > 5
        and np.mean([f.aligned for f in photo.faces]) > 0.7
    ]
    patches, boxes = [], []
    crops: list[Crop] = []
    for index in range(PATCHES_PER_SHARD):
        if with_patches and square_on and rng.random() < _REAL_PATCH_SHARE:
            patch, quads = _real_patch(rng, pick_photo(rng, square_on))
        else:
            scene = maker.scene()
            seen = photographed(rng, scene.image)
            shrink = cv2.INTER_AREA if len(seen) > PATCH_PX else cv2.INTER_LINEAR
            patch = cv2.resize(seen, (PATCH_PX, PATCH_PX), interpolation=shrink)
            quads = [face.quad / ZOOM for face in scene.faces]
            crops += _scene_crops(rng, scene, seen, len(seen) / len(scene.image))
        patches.append(patch)
        boxes += [(index, *box_of(quad)) for quad in quads]
    photos = [photo for photo in sources.photos if photo.faces]
    for _ in range(_REAL_CROPS_PER_SHARD // 4 if photos else 0):
        crops += _real_crops(rng, pick_photo(rng, photos))
    more = {"patches": np.array(patches), "boxes": np.array(boxes, np.float32)}
    save_shard(path, crops, **(more if with_patches else {}))


def photographed(rng: Generator, image: Image) -> Image:
    """A scene as a phone or an overhead camera gives it, at that camera's own resolution."""
    if rng.random() < _FILMED_SHARE:
        return filmed(rng, image, rng.uniform(0.4, 0.75))
    side = PATCH_PX if rng.random() < 0.5 else len(image)
    return degrade(rng, cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA))


def save_shard(path: Path, crops: list[Crop], **more: Array) -> None:
    """Save a shard atomically, so that an interrupted run can trust the files that it finds."""
    arrays: dict[str, Array] = {
        "crops": np.array([crop[0] for crop in crops], np.uint8).reshape(-1, CROP_PX, CROP_PX, 3),
        "classes": np.array([crop[1] for crop in crops], np.int64),
        "ways_up": np.array([crop[2] for crop in crops], np.int64),
    }
    unfinished = path.with_suffix(".part.npz")
    np.savez(unfinished, allow_pickle=False, **arrays, **more)
    unfinished.replace(path)


def pick_photo(rng: Generator, photos: list[Photo]) -> Photo:
    """Pick a photo, weighted by its number of faces and towards Japanese sets."""
    weights = np.array([len(p.faces) ** 0.8 * (6 if p.source[:2] == "jp" else 1) for p in photos])
    return photos[int(rng.choice(len(photos), p=weights / weights.sum()))]


def _real_patch(rng: Generator, photo: Photo) -> tuple[Image, list[Array]]:
    quads = np.array([face.quad for face in photo.faces])
    width = np.median(np.ptp(quads, axis=1).min(axis=1))
    scale = np.exp(rng.uniform(*np.log(TILE_WIDTHS_PX))) / width
    middle = quads[rng.integers(len(quads))].mean(axis=0) + rng.normal(0, 30 / scale, 2)
    degrees = rng.uniform(0, 360) if rng.random() < 0.5 else rng.normal(0, 4)
    warp = cv2.getRotationMatrix2D(middle.tolist(), degrees, scale * ZOOM)
    warp[:, 2] += PATCH_PX * ZOOM / 2 - middle
    fill = np.median(photo.image[::20, ::20].reshape(-1, 3), axis=0).tolist()
    large = cv2.warpAffine(photo.image, warp, (PATCH_PX * ZOOM,) * 2, borderValue=fill)
    patch = cv2.resize(large, (PATCH_PX, PATCH_PX), interpolation=cv2.INTER_AREA)
    moved = (quads @ warp[:, :2].T + warp[:, 2]) / ZOOM
    return degrade(rng, patch), [
        quad
        for quad in moved
        if (np.abs(quad.mean(axis=0) - PATCH_PX / 2) < PATCH_PX / 2 - 2).all()
    ]


def _as_detected(rng: Generator, quad: Array) -> Array:
    """A face's outline with a detector's errors."""
    box = box_of(quad)
    box[:2] += rng.normal(0, 0.05, 2) * box[2:4].min()
    box[2:4] *= np.exp(rng.normal(0, 0.05) + rng.normal(0, 0.05, 2))
    box[4] += rng.normal(0, 0.06 if rng.random() < 0.8 else 0.2)
    return box_corners(box)


def _scene_crops(rng: Generator, scene: Scene, image: Image, scale: float) -> Iterator[Crop]:
    quads = [face.quad * scale for face in scene.faces]
    for index in rng.permutation(len(quads))[:16]:
        name = scene.faces[index].name
        inside = np.abs(quads[index] - len(image) / 2).max() < len(image) / 2 + 2
        if inside and (name != BACK or rng.random() < 0.35):
            crop = crop_face(image, _as_detected(rng, quads[index]))
            yield crop, CLASSES.index(name), UNKNOWN_WAY_UP if name in (BACK, "P") else 0
    hidden = [quad * scale for quad in scene.hidden]
    yield from _counterexamples(rng, image, quads, hidden)
    for index in rng.permutation(len(scene.decoys))[:2]:
        quad = _as_detected(rng, scene.decoys[index] * scale)
        inside = np.abs(quad - len(image) / 2).max() < len(image) / 2
        if inside and all(overlap(quad, face) < 0.25 for face in quads + hidden):
            yield crop_face(image, quad), CLASSES.index(NOT_A_TILE), UNKNOWN_WAY_UP
    if quads and rng.random() < 0.3:
        yield _half(rng, image, quads[rng.integers(len(quads))])


def _half(rng: Generator, image: Image, quad: Array) -> Crop:
    """A counterexample cut from half of a face, since half a 4p must not be read as a 2p."""
    quad = np.roll(quad, rng.choice([0, 0, 1, 2, 2, 3]), axis=0)
    quad[2:] = quad[1::-1] + (quad[2:] - quad[1::-1]) * rng.uniform(0.35, 0.52)
    return crop_face(image, _as_detected(rng, quad)), CLASSES.index(NOT_A_TILE), UNKNOWN_WAY_UP


def _counterexamples(
    rng: Generator, image: Image, quads: list[Array], hidden: list[Array]
) -> Iterator[Crop]:
    """Bright boxes that fit no face: tiles' sides, sticks, dice, cuffs and gaps between tiles."""
    faces = np.array(quads + hidden, np.float32).reshape(-1, 4, 2)
    found = []
    for _ in range(8):
        if len(faces) and rng.random() < 0.65:
            box = box_of(faces[rng.integers(len(faces))].astype(float))
            box[:2] += rng.normal(0, 0.7, 2) * np.abs(box[2:4]).max()
            box[2:4] = np.abs(box[2:4]) * np.exp(rng.normal(0, 0.3, 2)) + 3
        else:
            sides = len(image) * rng.uniform(0.08, 0.22) * rng.uniform(0.75, 1.3, 2)
            box = np.array([*rng.uniform(0, len(image), 2), *sides, rng.uniform(0, np.pi)])
        quad = box_corners(box).astype(np.float32)
        if all(overlap(quad, face) < 0.33 for face in faces):
            found.append(crop_face(image, quad))
    found.sort(key=lambda crop: -float(crop[10:-10, 10:-10].min(axis=2).mean()))
    for crop in found[:1] + found[2:3] * int(rng.random() < 0.5):
        yield crop, CLASSES.index(NOT_A_TILE), UNKNOWN_WAY_UP


def overlap(a: Array, b: Array) -> float:
    a, b = a.astype(np.float32), b.astype(np.float32)
    shared = cv2.intersectConvexConvex(a, b)[0]
    return shared / (cv2.contourArea(a) + cv2.contourArea(b) - shared + 1e-6)


def _real_crops(rng: Generator, photo: Photo) -> Iterator[Crop]:
    for index in rng.permutation(len(photo.faces))[:4]:
        face = photo.faces[index]
        if face.name not in CLASSES:
            continue
        crop = crop_face(photo.image, _as_detected(rng, face.quad))
        small = tuple(rng.integers(20, CROP_PX + 1) - rng.integers(0, 6, 2))
        if rng.random() < 0.2:
            crop = filmed(rng, crop, rng.uniform(0.5, 1))
        else:
            crop = degrade(rng, cv2.resize(crop, small, interpolation=cv2.INTER_AREA))
        known = face.aligned and face.name != "P"
        yield (
            cv2.resize(crop, (CROP_PX,) * 2),
            CLASSES.index(face.name),
            0 if known else UNKNOWN_WAY_UP,
        )
    if photo.complete and photo.source[:2] == "jp" and rng.random() < 0.3:
        yield from _counterexamples(rng, photo.image, [face.quad for face in photo.faces], [])
    if face.aligned and rng.random() < 0.08:
        yield _half(rng, photo.image, face.quad)


def showings(classes: Array, corrected: int) -> Array:
    """Each crop's index, as many times as it is to be shown; the first `corrected` are staff's."""
    # Characters differ by a stroke or two, so they are shown twice as often.
    characters = [i for i, name in enumerate(CLASSES) if name[1:2] == "m" or name in list("ESWNFC")]
    times = 1 + np.isin(classes, characters)
    # Corrections are few and show known faults, so they are repeated. Some are staff's own slips,
    # so their share is capped.
    times[:corrected] = np.clip(_CORRECTED_SHARE * len(classes) // max(corrected, 1), 1, 40)
    return np.repeat(np.arange(len(classes)), times)


def read_column(shards: list[Path], key: str) -> Iterator[Array]:
    """One of the arrays that `save_shard` saves, from each shard in turn."""

    def read(shard: Path) -> Array:
        with np.load(shard) as stored:
            part: Array = stored[key]
        return part

    with ThreadPoolExecutor(8) as readers:
        yield from readers.map(read, shards)


def load_column(shards: list[Path], key: str) -> Array:
    return np.concatenate(list(read_column(shards, key)))
