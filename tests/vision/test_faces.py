"""Faces that the detector boxes wrongly, or not at all."""

from types import SimpleNamespace

import numpy as np
import pytest

from models import CLASSES, NOT_A_TILE, Face
from models.crops import box_corners
from models.simulator import Film, Script
from tests.vision.table import SIZE, moves, watch
from vision.perceive.patches import where_faces_lie
from vision.perceive.tight_rows import mend_rows
from vision.table.cells import cells_around

ROW = ["3s", "5s", "6s", "6s", "7s"]


def box(x, score):
    return box_corners(np.array([x, 280, 21, 28, 0])), score


def name(boxes):
    """A classifier that reads a tile of the row only from a box that fits it."""
    faces = []
    for quad, score in boxes:
        index, off = divmod(quad.mean(axis=0)[0] + 10.5, 21)
        fits = abs(off - 10.5) < 4 and 0 <= index < len(ROW)
        odds = np.eye(len(CLASSES))[CLASSES.index(ROW[int(index)] if fits else NOT_A_TILE)]
        faces.append(Face(quad, score, odds))
    return faces


def read(faces):
    return [face.name for face in sorted(faces, key=lambda x: x.centre[0]) if face.is_tile]


def test_boxes_across_the_seams_of_a_row_are_put_right_from_its_clear_end():
    found = name([box(0, 0.9), box(28, 0.6), box(52, 0.6), box(73, 0.7), box(91, 0.5)])
    assert read(found) == ["3s"]
    assert read(mend_rows(found, [], name)) == ROW


def test_a_row_is_followed_only_as_far_as_the_detector_saw_something():
    assert read(mend_rows(name([box(0, 0.9), box(28, 0.6)]), [], name)) == ROW[:2]


def test_a_discard_that_the_detector_never_finds_is_read_from_its_patch(reader):
    pai = "9p"

    def find(image, least):
        boxes = reader.find(image, least)
        return [
            x for x, face in zip(boxes, reader.name(image, boxes), strict=True) if face.name != pai
        ]

    film = Film(Script(hands=[{"dealer": 0, "moves": moves(f"dahai 0 {pai}")}]), 31, SIZE, 10)
    blind = SimpleNamespace(name=reader.name, find=find, unlearnt=reader.unlearnt)
    watcher, _ = watch(blind, film.frames())
    assert [name for name, _ in watcher.view.tiles].count(pai) == 1


@pytest.mark.parametrize(("faces", "searched"), [(4, False), (8, True)])
def test_a_players_edge_is_searched_for_patches_only_beside_a_hand_laid_open(faces, searched):
    zone = where_faces_lie([np.array([280.0, 21.0 * i]) for i in range(faces)])
    assert zone[cells_around(np.array([280.0, -150.0]), 10)].all() == searched
    assert not zone[cells_around(np.array([-150.0, 280.0]), 10)].any()
