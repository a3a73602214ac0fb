"""Reads the data folder: labelled photos under train/ and face artwork under art/."""

from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from pydantic import BaseModel, ValidationError
from tqdm import tqdm

from models.arrays import Array, Image
from models.crops import CLASSES, NOT_A_TILE
from models.simulator.artwork import FACE_PX, own_face
from models.training.errors import DataError
from referee import BACK, WILDCARD

FACE_NAMES = tuple(name for name in CLASSES if name not in (BACK, WILDCARD, NOT_A_TILE))
# The test videos are drawn with this set, so training on it would flatter their figures.
_HELD_OUT_ART = "fluffystuff"
# Likeness to the artwork above which a box is taken to fit an unturned face.
_ALIGNED = 0.6


class _Box(BaseModel):
    box: tuple[float, float, float, float]
    tile: str


class _Labels(BaseModel):
    image: str
    tiles: list[_Box]
    partial: bool = False


@dataclass(frozen=True)
class RealFace:
    name: str
    quad: Array  # Starts at the face's top left if `aligned`.
    aligned: bool


@dataclass(frozen=True)
class Photo:
    source: str
    image: Image
    faces: list[RealFace]
    complete: bool  # Every face in it has a box.


@dataclass(frozen=True)
class Sources:
    artwork: list[dict[str, list[Image]]]  # Per set, the ink of each name.
    photos: list[Photo]
    photo_ink: dict[str, dict[str, list[Image]]]  # Per source, ink lifted from its photos.


def load_sources(data: Path) -> Sources:
    folders = sorted(data.glob("train/*/labels.jsonl"))
    if not folders:
        raise DataError(data, "no train/*/labels.jsonl in this folder")
    artwork = [{name: [own_face(name)] for name in FACE_NAMES}]
    for path in sorted(data.glob("art/*/labels.jsonl")):
        if path.parent.name.lower() != _HELD_OUT_ART:
            artwork.append(_art_set(path))
    templates = {
        name: np.array([_sketch(ink) for art in artwork for ink in art.get(name, [])])
        for name in FACE_NAMES
    }
    photos = []
    photo_ink: dict[str, dict[str, list[Image]]] = defaultdict(lambda: defaultdict(list))
    with ProcessPoolExecutor(initializer=cv2.setNumThreads, initargs=(1,)) as workers:
        for path in tqdm(folders, "photos"):
            source, read = path.parent.name, _read(path)
            studied = workers.map(partial(_study, templates), read, chunksize=4)
            for (labels, image), (faces, inks) in zip(read, studied, strict=True):
                photos.append(Photo(source, image, faces, not labels.partial))
                for name, ink in inks:
                    photo_ink[source][name].append(ink)
    return Sources(artwork, photos, {source: dict(ink) for source, ink in photo_ink.items()})


def _study(
    templates: dict[str, Array], photo: tuple[_Labels, Image]
) -> tuple[list[RealFace], list[tuple[str, Image]]]:
    """A photo's faces, and the ink of those that lie square to it."""
    labels, image = photo
    faces = [_oriented(image, box, templates) for box in labels.tiles]
    square = [face for face in faces if face.aligned and face.name in FACE_NAMES]
    return faces, [(face.name, _ink(_cut(image, face.quad))) for face in square]


def _read(path: Path) -> list[tuple[_Labels, Image]]:
    found = []
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            labels = _Labels.model_validate_json(line)
        except ValidationError as error:
            raise DataError(path, f"line {number}: {error.errors()[0]['msg']}") from error
        data = np.fromfile(path.parent / labels.image, np.uint8)
        image = cv2.imdecode(data, cv2.IMREAD_COLOR) if data.size else None
        if image is None:
            raise DataError(path, f"line {number}: {labels.image} is not a picture")
        found.append((labels, image))
    return found


def _art_set(path: Path) -> dict[str, list[Image]]:
    faces = defaultdict(list)
    for labels, image in _read(path):
        for box in labels.tiles:
            faces[box.tile].append(_ink(_cut(image, _corners(box)), trim=True))
    return dict(faces)


def _corners(box: _Box) -> Array:
    left, top, right, bottom = box.box
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]])


def _cut(image: Image, quad: Array) -> Image:
    size = (FACE_PX[0] * 3, FACE_PX[1] * 3)
    target = np.array([[0, 0], [size[0], 0], size], np.float32)
    warp = cv2.getAffineTransform(quad[:3].astype(np.float32), target)
    face = cv2.warpAffine(image, warp, size, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(face, FACE_PX, interpolation=cv2.INTER_AREA)


def _ink(face: Image, trim: bool = False) -> Image:
    """The print alone, on white, so that it can be laid on any tile."""
    paper = np.percentile(face[4:-4, 3:-3].reshape(-1, 3), 85, axis=0)
    ink = np.minimum(face / np.maximum(paper, 1) * 1.04, 1)
    if trim and ink[:2].mean() < 0.9 and ink[:, :1].mean() < 0.95:
        # A drawing of a whole tile: its own outline would show as a frame.
        ink = cv2.resize(ink[8:-3, 3:-3], FACE_PX)
    inside: Image = np.pad(np.ones((FACE_PX[1] - 4, FACE_PX[0] - 4, 1)), ((2, 2), (2, 2), (0, 0)))
    inside = cv2.blur(inside, (3, 3))[..., None]
    return np.asarray(cv2.convertScaleAbs(1 - (1 - ink) * inside, alpha=255))


def _sketch(ink: Image) -> Array:
    """A unit vector of where a face is dark and where it is red, whatever its margin."""
    dark = 255 - ink.min(axis=2)
    x, y, width, height = cv2.boundingRect((dark > 0.5 * dark.max()).astype(np.uint8))
    pad_x, pad_y = max(0, (30 - width) // 2), max(0, (40 - height) // 2)
    area = np.s_[max(y - pad_y, 0) : y + height + pad_y, max(x - pad_x, 0) : x + width + pad_x]
    red = np.maximum(ink[..., 2].astype(np.float32) - ink[..., 1], 0)
    planes = [
        cv2.GaussianBlur(cv2.resize(plane[area], (16, 20), interpolation=cv2.INTER_AREA), (3, 3), 0)
        for plane in (dark.astype(np.float32), red)
    ]
    sketch = np.concatenate([(plane - plane.mean()).ravel() for plane in planes])
    unit: Array = sketch / (np.linalg.norm(sketch) + 1e-6)
    return unit


def _oriented(image: Image, box: _Box, templates: dict[str, Array]) -> RealFace:
    """Find which way up a face lies by matching it with the artwork, as the labels do not say."""
    quads = [np.roll(_corners(box), -turns, axis=0) for turns in range(4)]
    tall = [np.hypot(*(quad[3] - quad[0])) / np.hypot(*(quad[1] - quad[0])) for quad in quads]
    if box.tile not in templates:
        return RealFace(box.tile, quads[0], False)
    if box.tile == "P":
        upright = int(np.argmax(tall))
        blank = _ink(_cut(image, quads[upright])).min(axis=2).mean() > 240
        return RealFace(box.tile, quads[upright], bool(blank and tall[upright] > 1.15))
    likeness = [(templates[box.tile] @ _sketch(_ink(_cut(image, q)))).max() for q in quads]
    upright = int(np.argmax(np.array(likeness) + 0.2 * np.log(tall)))
    return RealFace(box.tile, quads[upright], bool(likeness[upright] > _ALIGNED))
