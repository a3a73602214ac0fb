"""Runs the two shipped networks."""

import math
import os
from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read on import.

import cv2
import numpy as np
import onnxruntime

from models.arrays import Array, Image
from models.crops import CLASSES, NOT_A_TILE, box_corners, crop_face
from models.red_ink import weigh_fives
from models.shop_tiles import LEARNT_FILE, ShopTiles
from models.tile_set import within_set
from referee import WILDCARD

NETWORKS = ("detector.onnx", "classifier.onnx")
_SHIPPED = Path(__file__).parent / "weights"
_STRIDE = 16  # The detector halves a picture four times.
_MAX_OVERLAP = 0.3
_CROPS_AT_ONCE = 64
# Listed explicitly, because ONNX Runtime also offers a provider that calls a cloud service.
_PROVIDERS = ("CUDAExecutionProvider", "CPUExecutionProvider")


@dataclass(frozen=True)
class Face:
    """A place in a picture, and what the networks make of it."""

    quad: Array  # Clockwise from the top left of the upright face.
    found: float  # The detector's score.
    odds: Array  # For each of CLASSES.

    @cached_property
    def name(self) -> str:
        return CLASSES[int(self.odds.argmax())]

    @cached_property
    def centre(self) -> Array:
        centre: Array = self.quad.mean(axis=0)
        return centre

    @cached_property
    def size(self) -> float:
        """The length of its longer side."""
        return float(max(np.hypot(*self.across), np.hypot(*self.down)))

    @cached_property
    def confidence(self) -> float:
        return float(self.odds.max())

    @property
    def is_tile(self) -> bool:
        """Whether it is a tile.

        A higher detector score outweighs more doubt from the classifier.
        """
        return bool(self.odds[CLASSES.index(NOT_A_TILE)] < min(self.found, 0.7))

    @cached_property
    def across(self) -> Array:
        """From the face's left edge to its right."""
        across: Array = (self.quad[1] - self.quad[0] + self.quad[2] - self.quad[3]) / 2
        return across

    @cached_property
    def down(self) -> Array:
        """From the face's top edge to its bottom."""
        down: Array = (self.quad[3] - self.quad[0] + self.quad[2] - self.quad[1]) / 2
        return down


def _load(path: Path) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # The inputs are small, and a box runs many tables.
    # The arena would keep the peak memory of the largest input.
    options.enable_cpu_mem_arena = False
    options.enable_mem_pattern = False  # This would reserve a large block for every input shape.
    offered = [name for name in _PROVIDERS if name in onnxruntime.get_available_providers()]
    try:
        return onnxruntime.InferenceSession(path.read_bytes(), options, offered)
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise ValueError(f"{path.name} is missing or is not an ONNX model") from error


class Detector:
    """Finds faces and backs that are 13 to 32 pixels wide."""

    def __init__(self, path: Path) -> None:
        self._network = _load(path)

    def find(self, image: Image, least: float) -> list[tuple[Array, float]]:
        """The corners and score of each box that scores at least `least`, best first."""
        below, right = (-side % _STRIDE for side in image.shape[:2])
        padded = cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_CONSTANT, value=(90,) * 3)
        blob = cv2.dnn.blobFromImage(padded, 1 / 255, swapRB=True)
        rows = self._network.run(None, {"images": blob})[0][0].T
        rows = rows[rows[:, 4] >= least].astype(float)  # x, y, width, height, score, angle
        boxes = [((x, y), (w, h), math.degrees(angle)) for x, y, w, h, _, angle in rows.tolist()]
        kept = cv2.dnn.NMSBoxesRotated(boxes, rows[:, 4].tolist(), least, _MAX_OVERLAP)
        return [(box_corners(rows[i, [0, 1, 2, 3, 5]]), float(rows[i, 4])) for i in kept]


class TileReader(Detector):
    """Also names what it finds, from crops of any size, with a shop's own tiles if it has them."""

    def __init__(self, weights: Path | None = None) -> None:
        """Raises ValueError if the folder does not hold both networks, or is damaged."""
        self.folder = weights or _SHIPPED
        detector, classifier = (self.folder / name for name in NETWORKS)
        super().__init__(detector)
        self._classifier = _load(classifier)
        self.digest = sha256(classifier.read_bytes()).hexdigest()
        learnt = self.folder / LEARNT_FILE
        self._shop = ShopTiles.load(learnt, self.digest) if learnt.exists() else None
        self._names: frozenset[str] | None = None

    def name(self, image: Image, boxes: Sequence[tuple[Array, float]]) -> list[Face]:
        """Classify each box, and turn its corners to start at the face's top left."""
        faces = []
        for start in range(0, len(boxes), _CROPS_AT_ONCE):
            batch = boxes[start : start + _CROPS_AT_ONCE]
            crops = np.array([crop_face(image, quad) for quad, _ in batch])
            odds, ways_up, *features = self._classify(crops)
            odds = weigh_fives(odds, crops, lambda balanced: self._classify(balanced)[0])
            if self._shop:
                odds = self._shop.correct(odds, features[0])
            if self._names is not None:
                odds = within_set(odds, self._names)
            for (quad, found), chances, way_up in zip(batch, odds, ways_up, strict=True):
                faces.append(Face(np.roll(quad, -int(way_up.argmax()), axis=0), found, chances))
        return faces

    def _classify(self, crops: Array) -> list[Array]:
        """The odds of each class, the scores of each way up, and the features if there are any."""
        names, *rest = self._classifier.run(None, {"crops": crops})
        # Networks trained by the last release have no class for the marked white tile.
        if names.shape[1] < len(CLASSES):
            names = np.insert(names, CLASSES.index(WILDCARD), -20, axis=1)
        odds = np.exp(names - names.max(axis=1, keepdims=True))
        return [odds / odds.sum(axis=1, keepdims=True), *rest]

    def features(self, crops: Array) -> Array:
        """What the classifier's last layer is given for each crop."""
        _, _, *features = self._classifier.run(None, {"crops": np.ascontiguousarray(crops)})
        if not features:
            raise ValueError("classifier.onnx is too old to learn tiles with; train it again")
        return np.asarray(features[0])

    def only(self, names: Collection[str]) -> "TileReader":
        """The same networks, for a set of tiles that has no other faces than these."""
        narrowed = copy(self)
        narrowed._names = frozenset(names)
        return narrowed

    def unlearnt(self) -> "TileReader":
        """The same networks, without a shop's tiles."""
        plain = copy(self)
        plain._shop = None
        return plain
