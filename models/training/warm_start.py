"""Turns an exported network back into one that can be trained further."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from models.crops import CLASSES
from models.training.errors import DataError
from referee import WILDCARD


def warm_start(model: nn.Module, network: Path, run: Callable[[], object]) -> None:
    """Make `model` answer as `network` does. `run` puts a typical batch through the model.

    Raises DataError if the network has other layers.
    """
    stored = _stored(network)
    hooks = []
    for (name, layer), (_, after) in pairwise([*model.named_modules(), ("", None)]):
        if not isinstance(layer, nn.Conv2d | nn.Linear) or name == "sketch":  # Never exported.
            continue
        weight = stored.get(f"{name}.weight")
        if weight is None or weight.shape != layer.weight.shape:
            raise DataError(network, "not a network that tenkame train makes")
        layer.weight.data.copy_(weight)
        bias = stored.get(f"{name}.bias", stored.get(f"{name}.weight_bias"))
        if isinstance(after, nn.BatchNorm1d | nn.BatchNorm2d):
            hooks.append(after.register_forward_pre_hook(partial(_unfold, bias)))
        elif bias is not None and layer.bias is not None:
            layer.bias.data.copy_(bias)
    with torch.no_grad():
        run()
    for hook in hooks:
        hook.remove()


def _stored(network: Path) -> dict[str, Tensor]:
    arrays = {x.name: onnx.numpy_helper.to_array(x) for x in onnx.load(network).graph.initializer}
    # The network has no class for the marked white tile.
    if len(arrays.get("name.bias", CLASSES)) < len(CLASSES):
        for key, filler in (("name.weight", 0), ("name.bias", -5)):
            arrays[key] = np.insert(arrays[key], CLASSES.index(WILDCARD), filler, axis=0)
    return {name: torch.tensor(array) for name, array in arrays.items()}


def _unfold(bias: Tensor, norm: nn.BatchNorm1d | nn.BatchNorm2d, given: tuple[Tensor]) -> None:
    """Make a batch norm add only the bias, as exporting folded it into the layer before."""
    variance, mean = torch.var_mean(given[0].float().transpose(0, 1).flatten(1), 1, correction=0)
    norm.running_mean, norm.running_var = mean, variance
    norm.weight.data.copy_((variance + norm.eps).sqrt())
    norm.bias.data.copy_(mean + bias.to(mean.device))
