"""Scores `tenkame read` against labelled photos."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

import numpy as np

import hardware
from hardware import InputError, VideoFile, write_photo
from models import Image
from models.variants import cut_face
from tenkame import read_photo
from tenkame.learning import LAYOUTS, learn_tiles
from tests.support.figures.intervals import share
from tests.support.figures.rivers import print_rivers

_SIDES = {"bottom": "0", "right": "1", "top": "2", "left": "3"}
_LEAST_IOU = 0.4  # Labels are upright boxes, and some lie well inside or outside the face.
_Photo = tuple[Path, dict[str, Any]]


@dataclass
class PhotoScore:
    faces: int = 0
    found: int = 0
    named: int = 0
    reported: int = 0  # On fully labelled photos only.
    invented: int = 0  # Reported tiles that match no label.
    rivers: int = 0
    right_rivers: int = 0
    photos: int = 0
    cpu_seconds: float = 0.0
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
            self.reported += sum(tile["tile"] != "back" for tile in reading["tiles"])
            for tile in (tile for tile in unmatched if tile["tile"] != "back"):
                self.invented += 1
                self.mistakes.append(f"{name}: {tile['tile']} at {tile['quad'][0]} has no label")
        for side, river in labels.get("rivers", {}).items():
            lengths = [len(row) for row in reading["rivers"].get(_SIDES[side], [])]
            self.rivers += 1
            if lengths == river["row_lengths"]:
                self.right_rivers += 1
            else:
                self.mistakes.append(f"{name}: {side} rows {lengths}, not {river['row_lengths']}")


def print_photos(tiles: Path) -> list[str]:
    """Print the figures in docs/developer/models.md, and return the mistakes."""
    sets = {"scenes": sorted(tiles.glob("scenes/*"))}
    sets |= {f"dev/{folder.name}": [folder] for folder in sorted(tiles.glob("dev/*"))}
    print_rivers()
    mistakes = []
    for title, folders in sets.items():
        mistakes += _print(title, score_photos(folders))
    return mistakes + _print("dev/jp_tray, once learnt", score_learnt(tiles / "dev" / "jp_tray"))


def _print(title: str, score: PhotoScore) -> list[str]:
    print(f"{title} (real photos)")
    print(f"  faces found and named  {share(score.named, score.faces)}")
    print(f"  faces found            {share(score.found, score.faces)}")
    print(f"  faces invented         {share(score.invented, score.reported)}")
    if score.rivers:
        print(f"  rivers, right rows     {share(score.right_rivers, score.rivers)}")
    print(f"  CPU                    {score.cpu_seconds / max(score.photos, 1):.1f} s a photo")
    return score.mistakes


def score_photos(folders: list[Path], every: int = 1) -> PhotoScore:
    return _score([photo for folder in folders for photo in _labelled(folder)[::every]], None)


def score_learnt(folder: Path, every: int = 1) -> PhotoScore:
    """Lay out the first labelled crop of each kind, learn from that, and read the other photos."""
    photos = _labelled(folder)
    crops: dict[str, Image] = {}
    used = set()
    for path, labels in photos:
        if new := [label for label in labels["tiles"] if label["tile"] not in crops]:
            used.add(path)
            image, found = hardware.read_photo(path), read_photo(path)["tiles"]
            for label in new:  # The labels' own boxes lie inside the face.
                quad = max(found, key=lambda tile: _iou(label["box"], tile))["quad"]
                crops.setdefault(label["tile"], cut_face(image, np.array(quad)))
    bare = np.full_like(crops["E"], 70)
    rows = [[crops.get(name, bare) for name in row] for row in LAYOUTS["yonma"]]
    grid = np.vstack([np.hstack(row + [bare] * (len(rows[0]) - len(row))) for row in rows])
    with TemporaryDirectory() as out:
        learn_tiles(np.pad(grid, ((80, 80), (80, 80), (0, 0)), constant_values=70), Path(out))
        return _score([photo for photo in photos if photo[0] not in used][::every], Path(out))


def _labelled(folder: Path) -> list[_Photo]:
    lines = (folder / "labels.jsonl").read_text(encoding="utf-8").splitlines()
    return [(folder / each["image"], each) for each in map(json.loads, lines) if each["tiles"]]


def _score(photos: list[_Photo], weights: Path | None) -> PhotoScore:
    score, start = PhotoScore(photos=len(photos)), process_time()
    for path, labels in photos:
        try:
            reading = read_photo(path, weights=weights)
        except InputError:  # Every face in it is then missed.
            reading = {"tiles": [], "rivers": {}}
        score.add(path.name, labels, reading)
    score.cpu_seconds = process_time() - start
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
