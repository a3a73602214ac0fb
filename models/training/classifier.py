"""Trains the network that names a crop and says which way up it lies."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.crops import CLASSES, CROP_PX
from models.training.examples import UNKNOWN_WAY_UP, load_column, showings
from models.training.export import strip_origins
from models.training.fit import best_device, fit, quick_precision, resident
from models.training.variety import recut, relit

_MINED_SHARE = 0.18  # The least share of a batch that is mined hard examples.
_SKETCH_PX = 9


class _Classifier(nn.Module):
    """Takes crops as OpenCV holds them; scores each class and quarter turn, from features."""

    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        before = 3
        for width, stride in ((24, 2), (32, 1), (64, 2), (64, 1), (96, 2), (96, 1), (128, 2)):
            convolution = nn.Conv2d(before, width, 3, stride, 1, bias=False)
            layers += [convolution, nn.BatchNorm2d(width), nn.ReLU(inplace=True)]
            before = width
        self.features = nn.Sequential(
            *layers,
            nn.Flatten(),
            nn.Linear(before * (CROP_PX // 16) ** 2, 256, bias=False),
            nn.BatchNorm1d(256),
            nn.ReLU(),
            nn.Dropout(0.15),
        )
        self.name = nn.Linear(256, len(CLASSES))
        self.way_up = nn.Linear(256, 4)
        # Used only in training. Redrawing the face forces the features to keep its appearance,
        # which `tenkame learn` relies on.
        self.sketch = nn.Linear(256, 3 * _SKETCH_PX**2)

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        light = crops.float().permute(0, 3, 1, 2)
        # Normalise only the exposure, so that a blank face stays blank and a back keeps its colour.
        features = self.features(light / (light.mean(dim=(1, 2, 3), keepdim=True) + 1) - 1)
        return self.name(features), self.way_up(features), features


def _sketch(crops: Tensor) -> Tensor:
    """Where the face, without its surroundings, is darker than its own mean."""
    face = functional.avg_pool2d(crops[..., 6:-6, 6:-6], (CROP_PX - 12) // _SKETCH_PX)
    return (face / (face.mean(dim=(2, 3), keepdim=True) + 4) - 1).flatten(1)


def train_classifier(
    shards: list[Path],
    mined: list[Path],
    corrected: Path,
    steps: int,
    batch: int,
    work: Path,
    start: Path | None,
) -> Path:
    device, files = best_device(), [corrected, *shards, *mined]
    crops = resident(files, "crops", device)
    classes, ways_up = (load_column(files, key) for key in ("classes", "ways_up"))
    mined_from = min(len(load_column([corrected, *shards], "classes")), len(crops) - 1)
    pool = torch.from_numpy(showings(classes, len(load_column([corrected], "classes")))).to(device)
    labels = torch.from_numpy(np.stack([classes, ways_up])).to(device)
    from_mined = round(_MINED_SHARE * batch)
    torch.manual_seed(0)
    model = _Classifier().to(device, memory_format=torch.channels_last)

    def loss(_: int) -> Tensor:
        picked = pool[torch.randint(len(pool), (batch,), device=device)]
        picked[:from_mined] = torch.randint(mined_from, len(crops), (from_mined,), device=device)
        turns = torch.randint(4, (batch,), device=device)
        upright = crops[picked.to(crops.device)].to(device).permute(0, 3, 1, 2).float()
        varied = relit(recut(upright, turns))
        with quick_precision(device):
            answers = model(varied.permute(0, 2, 3, 1).contiguous())
        names, ways, features = (answer.float() for answer in answers)
        name, way_up = labels[:, picked]
        way_up = torch.where(way_up == UNKNOWN_WAY_UP, way_up, turns)
        return (
            functional.cross_entropy(names, name, label_smoothing=0.02)
            + 0.3 * functional.cross_entropy(ways, way_up)
            + 4 * functional.mse_loss(model.sketch(features), _sketch(varied))
        )

    trained = fit(model, loss, steps=steps, checkpoint=work / "classifier.ckpt", network=start)
    path = work / "classifier.onnx"
    torch.onnx.export(
        trained,
        (torch.zeros(2, CROP_PX, CROP_PX, 3, dtype=torch.uint8),),
        path,
        input_names=["crops"],
        output_names=["names", "ways_up", "features"],
        dynamic_shapes=({0: "count"},),
        external_data=False,
        verbose=False,
    )
    strip_origins(path)
    return path
