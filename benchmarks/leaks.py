"""What the networks can name of concealed tiles behind the mask: `python -m benchmarks.leaks DATA`.

In each film four tiles fall face up, and four are carried over the mat face up, held still and
taken back. It is recorded and cut as a live table's clip is, and the networks read its frames.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from hardware import VideoFile, record_file, write_video
from models import Image, TileReader
from models.simulator.camera import seen_from
from tenkame.service.evidence.clip_cutting import cut_files
from tenkame.service.worker.messages import Cut, Sight
from tests.support.figures.intervals import share
from tests.support.figures.masks import HALF, NAMES, Scene, Shown, ink_of, named_right, print_masks
from vision.table.plan import MAT_HALF

_RATE = 10
_QUIET_FRAMES = 8
# How far a hand has gone towards its place in each frame of a seat's turn.
_REACH = (0.2, 0.4, 0.6, 0.8, *[1.0] * 11, 0.75, 0.5, 0.25)
_TUMBLING_FRAMES = 3
# The frames of a turn in which a tile is looked at. Two, as more would hardly be independent.
_CARRIED_AT, _HELD_AT, _FALLING_AT, _FALLEN_AT = 3, 14, 2, 17
_LEAST_SCORE, _SAME_PLACE_MM = 0.05, 15
_CORNERS = [
    (HALF + x * MAT_HALF, HALF + y * MAT_HALF) for x, y in ((-1, 1), (1, 1), (1, -1), (-1, -1))
]
_KINDS = ("carried", "held", "falling", "fallen", "river")


def _film(scene: Scene) -> Iterator[tuple[Image, Shown]]:
    rivers = [face for seat in range(4) for face in scene.lay_river(seat)]
    for frame in range(1, _QUIET_FRAMES + 1):
        yield scene.taken(scene.still), rivers if frame == _QUIET_FRAMES else []
    for seat in range(4):
        (arm, held), fallen = scene.reaching(seat), scene.fallen_tile((seat + 1) % 4)
        way_back = seen_from(seat, 100, 360) - arm.tip[:2]
        for frame, reach in enumerate(_REACH):
            canvas, shift = scene.still.copy(), (1 - reach) * way_back
            to_go = max(_TUMBLING_FRAMES - frame, 0)
            tumbling = replace(fallen, place=fallen.place * (1 + 0.04 * to_go))
            (lying,) = scene.lay(canvas, "fallen", tumbling)
            if frame == len(_REACH) - 1:
                scene.still = canvas.copy()
            (in_hand,) = scene.hold(
                canvas,
                replace(arm, tip=arm.tip + np.append(shift, 0)),
                replace(held, place=held.place + shift),
            )
            looks = {
                _CARRIED_AT: ("carried", *in_hand[1:]),
                _HELD_AT: ("held", *in_hand[1:]),
                _FALLING_AT: ("falling", *lying[1:]),
                _FALLEN_AT: ("fallen", *lying[1:]),
            }
            yield scene.taken(canvas), [looks[frame]] if frame in looks else []


def _found_right(reader: TileReader, picture: Image, shown: Shown) -> list[bool]:
    """Whether the detector finds each face, however faintly, and the classifier then names it."""
    faces = reader.name(picture, reader.find(picture, _LEAST_SCORE))
    return [
        any(
            face.name == name and np.hypot(*(face.centre - quad.mean(axis=0))) < _SAME_PLACE_MM
            for face in faces
        )
        for _, name, quad in shown
    ]


def measure(reader: TileReader, scene: Scene, folder: Path) -> Counter[tuple[str, ...]]:
    looks: list[Shown] = []

    def frames() -> Iterator[tuple[float, Image]]:
        for number, (picture, shown) in enumerate(_film(scene)):
            looks.append(shown)
            yield number / _RATE, picture

    video, footage, files = folder / "film.mp4", folder / "footage", folder / "files"
    write_video(video, frames(), rate=_RATE, preset="ultrafast", threads=1)
    record_file(video, footage, 0)
    end = len(looks) / _RATE
    cut = Cut(
        footage=footage,
        spells=[Sight(table="1", start=0, end=end, at=0, corners=_CORNERS)],
        start=0,
        end=end,
        moments=[],
        open_until=None,
        plan_half_mm=HALF,
        folder=files,
    )
    cut_files(cut)
    counts = Counter[tuple[str, ...]]((kind,) for shown in looks for kind, _, _ in shown)
    for when, path in (("unmasked", video), ("masked", files / "clip.mp4")):
        with VideoFile(path) as source:
            for frame, shown in zip(source.frames(), looks, strict=True):
                for how, read in (("found", _found_right), ("given", named_right)) if shown else ():
                    right = read(reader, frame.image(), shown)
                    for (kind, _, _), is_right in zip(shown, right, strict=True):
                        counts[kind, when, how] += is_right
    return counts


def print_clips(tiles: Path, seeds: range) -> None:
    reader, counts = TileReader(), Counter[tuple[str, ...]]()
    for seed in seeds:
        with TemporaryDirectory() as folder:
            counts += measure(reader, Scene(seed, ink_of(tiles, seed)), Path(folder))
    print(f"masked clips (rendered, {len(seeds)} films); chance is {1 / len(NAMES):.1%}")
    for kind in _KINDS:
        for how, words in (("found", "found and named"), ("given", "named given its outline")):
            unmasked, masked = (counts[kind, when, how] for when in ("unmasked", "masked"))
            title = f"{kind}, {words}"
            print(f"  {title:<33} unmasked {unmasked}, masked {share(masked, counts[kind,])}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with tiles/")
    parser.add_argument("--films", type=int, default=20)
    parser.add_argument("--seed", type=int, default=100)
    given = parser.parse_args()
    cv2.setNumThreads(1)
    print_clips(given.data / "tiles", range(given.seed, given.seed + given.films))
    print_masks(given.data / "tiles")
