"""`tenkame train`: make examples, train the detector, mine its errors, train the classifier."""

import shutil
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path

from models.crops import CLASSES
from models.reader import NETWORKS, TileReader
from models.training.errors import DataError

_RECIPE = 4  # Raise this when the examples change, so that an older run is not resumed.


@dataclass(frozen=True)
class _Work:
    """The amount of work at an `effort` of 1."""

    patch_shards: int
    crop_shards: int  # More for the classifier alone, made while the detector trains.
    mined_shards: int
    detector_steps: int
    detector_batch: int
    classifier_steps: int
    classifier_batch: int


_ON_A_CPU = _Work(56, 0, 20, 10_000, 16, 13_000, 64)
_ON_A_GPU = _Work(48, 64, 32, 3_500, 128, 8_000, 1024)


def train(
    data: Path,
    out: Path,
    effort: float = 1.0,
    corrections: Path | None = None,
    start: Path | None = None,
    pictures_only: bool = False,
) -> None:
    """Write both networks to `out`, going on from whatever an interrupted run left in it.

    `effort` scales the examples and the steps. `corrections` is a folder of more crops for the
    classifier, and `start` a folder of networks to train further. With `pictures_only`, the
    networks of `start`, or else the shipped ones, change only in their scores for 1s and flowers.
    Raises DataError for an unusable folder, and ImportError without the `train` extra.
    """
    # Imported here so that judging needs no torch, and starts without the simulator.
    from models.training.classifier import train_classifier
    from models.training.corrections import load_corrections
    from models.training.examples import save_shard, write_shard
    from models.training.fit import best_device
    from models.training.mining import write_mined_shard
    from models.training.pictures import refit_pictures
    from models.training.workers import ShardWriters

    def scaled(count: int) -> int:
        return max(min(count, 1), round(count * effort))

    corrected = load_corrections(corrections) if corrections else []
    begun, first_detector, first_classifier = "", None, None
    if start:
        try:
            begun = f"-{TileReader(start).digest[:8]}"
        except ValueError as error:
            raise DataError(start, str(error)) from error
        first_detector, first_classifier = (start / name for name in NETWORKS)
    device = best_device().type
    plan = _ON_A_CPU if device == "cpu" else _ON_A_GPU
    work = out / f"work-{_RECIPE}-{device}-{effort:g}-{len(CLASSES)}{begun}"
    if pictures_only:  # Another detector makes other mistakes, so its mined crops cannot be shared.
        work = work.with_name(f"{work.name}-kept")
    with ShardWriters(data) as writers:
        patches = writers.start(work / "examples", scaled(plan.patch_shards), write_shard)
        crops = writers.start(
            work / "crops", scaled(plan.crop_shards), partial(write_shard, with_patches=False)
        )
        shards = patches()
        if pictures_only:
            detector = work / NETWORKS[0]
            shutil.copyfile(TileReader(start).folder / NETWORKS[0], detector)
        else:
            from models.training.detector import train_detector

            detector = train_detector(
                shards, scaled(plan.detector_steps), plan.detector_batch, work, first_detector
            )
        mistakes = writers.start(
            work / "mined", scaled(plan.mined_shards), partial(write_mined_shard, detector=detector)
        )
        shards, mined = shards + crops(), mistakes()
    # Other corrections need a new classifier, but the same examples and detector.
    digest = sha256(b"".join(crop.tobytes() + bytes([name]) for crop, name, _ in corrected))
    own = work / f"classifier-{digest.hexdigest()[:8]}"
    own.mkdir(exist_ok=True)
    save_shard(own / "corrected.npz", corrected)
    if pictures_only:
        classifier = refit_pictures(
            TileReader(start), [own / "corrected.npz", *shards, *mined], own
        )
    else:
        steps, batch = scaled(plan.classifier_steps), plan.classifier_batch
        classifier = train_classifier(
            shards, mined, own / "corrected.npz", steps, batch, own, first_classifier
        )
    for network in (detector, classifier):
        shutil.copyfile(network, out / network.name)
