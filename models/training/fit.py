"""The optimisation loop that both networks share, with checkpoints to resume from."""

import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from tqdm import tqdm

from models.training.examples import read_column
from models.training.warm_start import warm_start

_RATE = 3e-3
_WARM_RATE = 1e-3
_CHECKPOINT_EVERY_S = 30
_REPORT_EVERY = 50


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def quick_precision(device: torch.device) -> torch.autocast:
    """Use 16-bit arithmetic on a CPU that has it, which halves the time. Emulating it is slower."""
    native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.autocast("cpu", torch.bfloat16, enabled=native)


def resident(shards: list[Path], key: str, device: torch.device) -> Tensor:
    """One array over all shards: on the GPU if that leaves room to train, or else in memory."""
    size = sum(shard.stat().st_size for shard in shards)
    fits = device.type == "cuda" and 2.5 * size < torch.cuda.mem_get_info()[0]
    parts = (torch.from_numpy(part) for part in read_column(shards, key))
    return torch.cat([part.to(device) if fits else part for part in parts])


def fit(
    model: nn.Module,
    loss: Callable[[int], Tensor],
    *,
    steps: int,
    checkpoint: Path,
    network: Path | None,
) -> nn.Module:
    """Minimise `loss(step)` and return the running average of the weights, on the CPU.

    The weights begin as those of the exported `network`, if there is one.
    """
    rate = _WARM_RATE if network else _RATE
    if network:
        warm_start(model.train(), network, lambda: loss(0))
    groups = [
        {"params": [p for p in model.parameters() if p.ndim > 1], "weight_decay": 0.05},
        {"params": [p for p in model.parameters() if p.ndim <= 1], "weight_decay": 0.0},
    ]
    optimiser = torch.optim.AdamW(groups, lr=rate, fused=True)
    average = AveragedModel(model, multi_avg_fn=get_ema_multi_avg_fn(0.97), use_buffers=True)
    parts: dict[str, nn.Module | torch.optim.Optimizer] = {
        "model": model,
        "average": average,
        "optimiser": optimiser,
    }
    start = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu")
        start = saved["step"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])
    torch.backends.cudnn.benchmark = True
    model.train()
    saved_at = time.monotonic()
    bar = tqdm(range(start, steps), checkpoint.stem, total=steps, initial=start, mininterval=2)
    for step in bar:
        for group in optimiser.param_groups:
            # Warm up, hold, then fall to nothing over the last 60%.
            group["lr"] = rate * min((step + 1) / 150, 1, (steps - step) / (0.6 * steps))
        torch.manual_seed(step)  # A resumed run then sees what an unbroken one would.
        value = loss(step)
        optimiser.zero_grad()
        torch.autograd.backward(value)
        nn.utils.clip_grad_norm_(model.parameters(), 10)
        optimiser.step()
        if step % 8 == 0 or step + 1 == steps:
            average.update_parameters(model)
        if step % _REPORT_EVERY == 0:  # Reading the loss makes the CPU wait for the GPU.
            bar.set_postfix(loss=f"{value.item():.3f}", refresh=False)
        if time.monotonic() > saved_at + _CHECKPOINT_EVERY_S or step + 1 == steps:
            saved_at = time.monotonic()
            unfinished = checkpoint.with_suffix(".part")
            state = {name: part.state_dict() for name, part in parts.items()}
            torch.save({"step": step + 1, **state}, unfinished)
            unfinished.replace(checkpoint)
    return average.module.cpu().eval()
