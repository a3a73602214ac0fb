"""The same footage as a worse camera would have given it."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import cv2

from hardware import VideoFile, write_video
from models import Image

ALTERATIONS = ("turned", "720p", "10fps", "darkened", "recompressed", "all")
_DARKER = 0.4
_CRF, _HEAVY_CRF = 22, 34


def altered(video: Path, how: str, folder: Path) -> Path:
    """A copy in `folder`, with its truth and table log. `all` is every alteration at once."""
    copy = folder / f"{video.stem}-{how}.mp4"
    if copy.with_suffix(".table.jsonl").exists():
        return copy
    changes = set(ALTERATIONS) if how == "all" else {how}
    with VideoFile(video) as source:
        write_video(
            copy,
            _frames(source, changes),
            rate=10 if "10fps" in changes else source.rate,
            quality=_HEAVY_CRF if "recompressed" in changes else _CRF,
            preset="veryfast" if "recompressed" in changes else "ultrafast",
        )
    truth = json.loads(video.with_suffix(".truth.json").read_text(encoding="utf-8"))
    if "turned" in changes:
        for entry in truth["events"] + truth["incidents"]:
            entry |= {
                key: (entry[key] + 1) % 4 for key in ("actor", "target", "seat") if key in entry
            }
    del truth["corners"]
    copy.with_suffix(".truth.json").write_text(json.dumps(truth), encoding="utf-8")
    shutil.copyfile(video.with_suffix(".table.jsonl"), copy.with_suffix(".table.jsonl"))
    return copy


def _frames(source: VideoFile, changes: set[str]) -> Iterator[tuple[float, Image]]:
    tick = 0
    for frame in source.frames():
        t = frame.t
        if "10fps" in changes:
            if t < (tick - 0.4) / 10:
                continue
            t, tick = tick / 10, tick + 1
        image = frame.image()
        if "720p" in changes:
            scale = 720 / image.shape[0]
            image = cv2.resize(image, None, None, scale, scale, cv2.INTER_LINEAR)
        if "darkened" in changes:
            image = cv2.convertScaleAbs(image, alpha=_DARKER)
        if "turned" in changes:
            image = cv2.rotate(image, cv2.ROTATE_90_COUNTERCLOCKWISE)
        yield t, image
