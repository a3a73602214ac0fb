"""Scores `tenkame read` against labelled photos."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from hardware import VideoFile, write_photo
from tenkame import read_photo

_SIDES = {"bottom": "0", "right": "1", "top": "2", "left": "3"}
_LEAST_IOU = 0.4  # Labels are upright boxes, and some lie well inside or outside the face.


@dataclass
class PhotoScore:
    faces: int = 0
    found: int = 0
    named: int = 0
    invented: int = 0  # On fully labelled photos only.
    rivers: int = 0
    right_rivers: int = 0
    mistakes: list[str] = field(default_factory=list)

    def add(self, name: str, labels: dict[str, Any], reading: dict[str, Any]) -> None:
        unmatched = list(reading["tiles"])
        for label in labels["tiles"]:
            match = max(unmatched, key=lambda tile: _iou(label["box"], tile), default=None)
            if match and _iou(label["box"], match) >= _LEAST_IOU:
                unmatched.remove(match)
            else:
                match = None
            if label["tile"] in ("back", "unknown"):
                continue
            self.faces += 1
            self.found += match is not None
            if match and match["tile"] == label["tile"]:
                self.named += 1
            else:
                outcome = f"read as {match['tile']}" if match else "missed"
                self.mistakes.append(f"{name}: {label['tile']} at {label['box'][:2]} {outcome}")
        if not labels.get("partial"):
            self.invented += sum(tile["tile"] != "back" for tile in unmatched)
        for side, river in labels.get("rivers", {}).items():
            lengths = [len(row) for row in reading["rivers"].get(_SIDES[side], [])]
            self.rivers += 1
            if lengths == river["row_lengths"]:
                self.right_rivers += 1
            else:
                self.mistakes.append(f"{name}: {side} rows {lengths}, not {river['row_lengths']}")


def score_photos(folders: list[Path], every: int = 1) -> PhotoScore:
    score = PhotoScore()
    for folder in folders:
        for line in (folder / "labels.jsonl").read_text(encoding="utf-8").splitlines()[::every]:
            labels = json.loads(line)
            if labels["tiles"]:
                path = folder / labels["image"]
                score.add(path.name, labels, read_photo(path))
    return score


def _iou(box: list[float], tile: dict[str, Any]) -> float:
    quad, a = np.array(tile["quad"]), np.reshape(box, (2, 2))
    b = np.array([quad.min(axis=0), quad.max(axis=0)])
    shared = np.maximum(np.minimum(a[1], b[1]) - np.maximum(a[0], b[0]), 0).prod()
    return float(shared / ((a[1] - a[0]).prod() + (b[1] - b[0]).prod() - shared))


def still_rows(video: Path, t: float, folder: Path) -> dict[str, list[int]]:
    """The row lengths that `tenkame read` gives for one frame of a video."""
    with VideoFile(video) as source:
        write_photo(folder / "still.png", next(source.frames(t)).image())
    rivers = read_photo(folder / "still.png")["rivers"]
    return {seat: [len(row) for row in rows] for seat, rows in rivers.items()}


def true_rows(video: Path, t: float) -> dict[str, list[int]]:
    truth = json.loads(video.with_suffix(".truth.json").read_text(encoding="utf-8"))
    rivers: dict[int, list[int]] = defaultdict(list)  # The row of each tile lying there.
    for event in truth["events"]:
        if event["t"] < t and event["type"] == "dahai":
            rivers[event["actor"]].append(event["row"])
        elif event["t"] < t and event["type"] in ("chi", "pon", "daiminkan"):
            rivers[event["target"]].pop()
    return {str(seat): np.bincount(rows).tolist() for seat, rows in sorted(rivers.items())}
