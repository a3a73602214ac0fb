"""Trains the Ultralytics oriented-box network that finds faces."""

import os
from pathlib import Path

# Ultralytics reads these on import; without them it checks the network and installs packages.
os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false")

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from ultralytics import YOLO, settings
from ultralytics.cfg import get_cfg
from ultralytics.nn.tasks import OBBModel

from models.arrays import Array
from models.training.examples import read_column
from models.training.export import strip_origins
from models.training.fit import best_device, fit, quick_precision, resident
from models.training.scenes import PATCH_PX
from models.training.variety import relit

# Pictures are scaled so that tiles have one size. That needs one output level, not YOLO's three,
# and the work saved goes into width at the strides that matter.
_NETWORK = {
    "nc": 1,
    "reg_max": 8,
    "activation": "torch.nn.ReLU()",
    "backbone": [
        [-1, 1, "Conv", [16, 3, 2]],
        [-1, 1, "Conv", [32, 3, 2]],
        [-1, 1, "Bottleneck", [32]],
        [-1, 1, "Conv", [64, 3, 2]],
        [-1, 2, "Bottleneck", [64]],
        [-1, 1, "Conv", [96, 3, 2]],
        [-1, 2, "Bottleneck", [96]],
    ],
    "head": [
        [-1, 1, "nn.Upsample", [None, 2, "nearest"]],
        [[-1, 4], 1, "Concat", [1]],
        [-1, 1, "Conv", [48, 1, 1]],
        [-1, 1, "Conv", [48, 3, 1]],
        [[-1], 1, "OBB", ["nc", 1]],
    ],
}


def train_detector(
    shards: list[Path], steps: int, batch: int, work: Path, start: Path | None
) -> Path:
    settings.update(sync=False)
    device = best_device()
    patches = resident(shards, "patches", device)
    count = len(patches) // len(shards)
    boxes = [
        rows[rows[:, 0] == index, 1:]
        for rows in (part.reshape(-1, 6) for part in read_column(shards, "boxes"))
        for index in range(count)
    ]
    torch.manual_seed(0)
    model = OBBModel(_NETWORK, verbose=False).to(device, memory_format=torch.channels_last)
    model.args = get_cfg(overrides={"cls": 1.0})

    def loss(step: int) -> Tensor:
        rng = np.random.default_rng(step)
        picked = rng.integers(len(patches), size=batch)
        pictures, found = _mirrored(
            rng,
            patches[torch.from_numpy(picked)].to(device),
            np.concatenate([boxes[i] for i in picked]),
        )
        owners = np.repeat(np.arange(batch), [len(boxes[i]) for i in picked])
        given = {
            "img": relit(pictures.flip(3).permute(0, 3, 1, 2).float()) / 255,
            "batch_idx": torch.from_numpy(owners).float(),
            "cls": torch.zeros(len(owners)),
            "bboxes": torch.from_numpy(found),
        }
        with quick_precision(device):
            answers = model(given["img"])
        exact = {
            key: x.float() if isinstance(x, Tensor) else [y.float() for y in x]
            for key, x in answers.items()
        }
        total: Tensor = model.loss(given, exact)[0].sum() / batch
        return total

    trained = fit(model, loss, steps=steps, checkpoint=work / "detector.ckpt", network=start)
    trained.names = {0: "face"}
    torch.save({"model": trained, "train_args": {"task": "obb"}}, work / "detector.pt")
    exported = YOLO(work / "detector.pt").export(format="onnx", dynamic=True, imgsz=PATCH_PX)
    strip_origins(Path(exported))
    return Path(exported)


def _mirrored(rng: Generator, patches: Tensor, boxes: Array) -> tuple[Tensor, Array]:
    """Mirror a batch, and put its boxes in Ultralytics' units."""
    x, y, width, height, angle = boxes.T
    if rng.random() < 0.5:
        patches, x, angle = patches.flip(2), PATCH_PX - x, -angle
    if rng.random() < 0.5:
        patches, y, angle = patches.flip(1), PATCH_PX - y, -angle
    if rng.random() < 0.5:
        patches, x, y, angle = patches.transpose(1, 2).contiguous(), y, x, np.pi / 2 - angle
    # The longer side is the width, and its angle lies in [-45°, 135°).
    angle = (angle + np.pi / 2 * (height > width) + np.pi / 4) % np.pi - np.pi / 4
    sizes = np.column_stack([x, y, np.maximum(width, height), np.minimum(width, height)])
    return patches, np.column_stack([sizes / PATCH_PX, angle]).astype(np.float32)
