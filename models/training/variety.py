"""Augments each batch on the training device, so that no example looks the same twice."""

import torch
from torch import Tensor
from torch.nn import functional


def _between(low: float, high: float, batch: Tensor, chance: float = 1.0) -> Tensor:
    """A random number for each picture. With the remaining chance, it is zero."""
    value, die = torch.rand(2, len(batch), 1, 1, 1, device=batch.device)
    return (low + (high - low) * value) * (die < chance)


def _noise(batch: Tensor, *shape: int) -> Tensor:
    return torch.randn(len(batch), *shape, device=batch.device)


def relit(batch: Tensor) -> Tensor:
    """Change the lighting of pictures that are channels first, with values from 0 to 255."""
    grey = batch.mean(dim=1, keepdim=True)
    batch = torch.lerp(grey, batch, _between(0.8, 1.2, batch)).clamp(0, 255)
    batch = 255 * (batch / 255) ** _between(0.85, 1.18, batch)
    gain = _between(0.75, 1.2, batch) * (1 + 0.04 * _noise(batch, 3, 1, 1))
    return (batch * gain + torch.randn_like(grey) * _between(0, 3, batch, 0.3)).clamp(0, 255)


def recut(crops: Tensor, turns: Tensor) -> Tensor:
    """Turn crops clockwise by quarters, and bend and thicken their strokes at random."""
    side = crops.shape[-1]
    angle = turns * torch.pi / 2
    cos, sin, none = angle.cos(), angle.sin(), torch.zeros_like(angle)
    warp = torch.stack([cos, sin, none, -sin, cos, none], dim=1).view(-1, 2, 3)
    warp = warp + _noise(crops, 2, 3) * _between(0, 0.04, crops, 0.7)[:, 0]
    bumps = _noise(crops, 2, 7, 7) * _between(0.8 / side, 2.4 / side, crops, 0.65)
    steps = (torch.arange(side, device=crops.device) + 0.5) * 2 / side - 1
    axes = warp[..., None, None]
    grid = axes[:, :, 0] * steps + axes[:, :, 1] * steps[:, None] + axes[:, :, 2]
    grid = grid + functional.interpolate(bumps, (side, side), mode="bilinear")
    crops = functional.grid_sample(
        crops, grid.permute(0, 2, 3, 1), "bicubic", "border", align_corners=False
    )
    sign = _noise(crops, 1, 1, 1).sign()
    other = sign * functional.max_pool2d(sign * crops, 3, 1, 1)
    return torch.lerp(crops, other, _between(0, 0.35, crops, 0.5))
