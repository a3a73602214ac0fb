"""Refits the classifier's scores for the two picture faces, the 1s and the flowers.

Makers draw these far more freely than other faces, so they need the most examples. Only their two
rows of the last layer change. A short training of the whole network gains as much on them, but
forgets details of other faces.
"""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor
from torch.nn import functional

from models.crops import CLASSES
from models.reader import NETWORKS, TileReader
from models.training.errors import DataError
from models.training.examples import load_column
from referee import FLOWER

_PICTURES = _BIRD, _FLOWER = [CLASSES.index("1s"), CLASSES.index(FLOWER)]
_ONE_IN = 4  # Crops of other faces are plentiful, so a sample stands for them.
_BATCH = 64
_RESTRAINT = 1e-3  # The L2 penalty on changes to the weights.
_ITERATIONS = 60


def refit_pictures(reader: TileReader, shards: list[Path], work: Path) -> Path:
    """Write the reader's classifier with both rows refitted on the shards' crops.

    Raises DataError if it has no last layer like those that `tenkame train` makes.
    """
    source = reader.folder / NETWORKS[1]
    network = onnx.load(source)
    stored = {each.name: each for each in network.graph.initializer}
    layer = [stored[name] for name in ("name.weight", "name.bias") if name in stored]
    if len(layer) < 2 or layer[0].dims[0] != len(CLASSES):
        raise DataError(source, "not a network that this version of tenkame train makes")
    weight, bias = (torch.tensor(numpy_helper.to_array(each)) for each in layer)
    features, classes, counts = _examples(reader, shards)
    scores, rows = features @ weight.T + bias, torch.eye(len(CLASSES))[_PICTURES]
    change = torch.zeros(len(_PICTURES), weight.shape[1], requires_grad=True)
    shift = torch.zeros(len(_PICTURES), requires_grad=True)
    optimiser = torch.optim.LBFGS(
        [change, shift], max_iter=_ITERATIONS, line_search_fn="strong_wolfe"
    )

    def loss() -> Tensor:
        optimiser.zero_grad()
        changed = scores + (features @ change.T + shift) @ rows
        errors = functional.cross_entropy(changed, classes, reduction="none")
        value = errors @ counts / counts.sum() + _RESTRAINT * change.square().sum()
        torch.autograd.backward(value)
        return value

    optimiser.step(loss)
    for each, values, step in zip(layer, (weight, bias), (change, shift), strict=True):
        values[_PICTURES] += step.detach()
        each.CopyFrom(numpy_helper.from_array(values.numpy(), each.name))
    onnx.save(network, work / source.name)
    return work / source.name


def _examples(reader: TileReader, shards: list[Path]) -> tuple[Tensor, Tensor, Tensor]:
    """The features and classes of a sample of the crops, and how much each counts."""
    classes = load_column(shards, "classes")
    is_picture = np.isin(classes, _PICTURES)
    kept = is_picture | (np.arange(len(classes)) % _ONE_IN == 0)
    counts = np.where(is_picture, 1, _ONE_IN).astype(np.float32)
    # The 1s is drawn far more often for variety. That must not make it likelier than a flower.
    counts[classes == _BIRD] = np.sum(classes == _FLOWER) / max(np.sum(classes == _BIRD), 1)
    crops = load_column(shards, "crops")[kept]
    features = [
        reader.features(np.rot90(crops[start : start + _BATCH], turns, (1, 2)))
        for turns, start in enumerate(range(0, len(crops), _BATCH))
    ]
    return (
        torch.from_numpy(np.concatenate(features)),
        torch.from_numpy(classes[kept]),
        torch.from_numpy(counts[kept]),
    )
