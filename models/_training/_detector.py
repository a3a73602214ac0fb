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

from models._arrays import Array, Image
from models._training._examples import load_column
from models._training._fit import best_device, fit
from models._training._scenes import PATCH_PX

_BATCH = 16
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


def train_detector(shards: list[Path], steps: int, work: Path) -> Path:
    settings.update(sync=False)
    patches = load_column(shards, "patches")
    boxes = [patch_boxes for shard in shards for patch_boxes in _boxes_by_patch(shard)]
    device = best_device()
    torch.manual_seed(0)
    model = OBBModel(_NETWORK, verbose=False).to(device, memory_format=torch.channels_last)
    model.args = get_cfg(overrides={"cls": 1.0})

    def loss(step: int) -> Tensor:
        rng = np.random.default_rng(step)
        varied = [_vary(rng, patches[i], boxes[i]) for i in rng.integers(len(patches), size=_BATCH)]
        pictures = torch.from_numpy(np.array([picture for picture, _ in varied]))
        owners = np.repeat(np.arange(_BATCH), [len(found) for _, found in varied])
        batch = {
            "img": pictures.to(device).permute(0, 3, 1, 2),
            "batch_idx": torch.from_numpy(owners).float(),
            "cls": torch.zeros(len(owners)),
            "bboxes": torch.from_numpy(np.concatenate([found for _, found in varied])),
        }
        total: Tensor = model.loss(batch)[0].sum() / _BATCH
        return total

    trained = fit(model, loss, steps=steps, rate=3e-3, checkpoint=work / "detector.ckpt")
    trained.names = {0: "face"}
    torch.save({"model": trained, "train_args": {"task": "obb"}}, work / "detector.pt")
    exported = YOLO(work / "detector.pt").export(format="onnx", dynamic=True, imgsz=PATCH_PX)
    return Path(exported)


def _boxes_by_patch(shard: Path) -> list[Array]:
    with np.load(shard) as stored:
        boxes, count = stored["boxes"].reshape(-1, 6), len(stored["patches"])
    return [boxes[boxes[:, 0] == index, 1:] for index in range(count)]


def _vary(rng: Generator, patch: Image, boxes: Array) -> tuple[Image, Array]:
    """Mirror and tint a patch, and put it and its boxes in Ultralytics' units."""
    x, y, width, height, angle = boxes.T
    if rng.random() < 0.5:
        patch, x, angle = patch[:, ::-1], PATCH_PX - x, -angle
    if rng.random() < 0.5:
        patch, y, angle = patch[::-1], PATCH_PX - y, -angle
    if rng.random() < 0.5:
        patch, x, y, angle = patch.transpose(1, 0, 2), y, x, np.pi / 2 - angle
    # The longer side is the width, and its angle lies in [-45°, 135°).
    angle = (angle + np.pi / 2 * (height > width) + np.pi / 4) % np.pi - np.pi / 4
    sizes = np.column_stack([x, y, np.maximum(width, height), np.minimum(width, height)])
    gain = rng.uniform(0.8, 1.25) * rng.normal(1, 0.04, 3) / 255
    rgb = np.minimum(patch[..., ::-1] * gain.astype(np.float32), 1)
    return rgb, np.column_stack([sizes / PATCH_PX, angle]).astype(np.float32)
