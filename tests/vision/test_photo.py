from collections import defaultdict

import cv2
import numpy as np
import pytest

from hardware import VideoFile
from tests.support.figures.rivers import right_rivers
from vision import SightError, read_tiles


@pytest.fixture(scope="module")
def still(demo_video, demo_truth):
    """The table just before the press, and its rivers."""
    t = demo_truth["incidents"][-1]["t"] - 0.75
    rivers = defaultdict(list)
    for event in demo_truth["events"]:
        if event["type"] == "dahai":
            rivers[event["actor"]].append(event)
        elif event["type"] in ("chi", "pon", "daiminkan"):
            rivers[event["target"]].pop()
    rows = {
        seat: [[e["pai"] for e in river if e["row"] == row] for row in range(river[-1]["row"] + 1)]
        for seat, river in rivers.items()
    }
    with VideoFile(demo_video) as video:
        return next(video.frames(t)).image(), rows


def rivers_in(image, reader):
    return {int(seat): rows for seat, rows in read_tiles(image, reader).to_json()["rivers"].items()}


@pytest.mark.parametrize(("turns", "scale"), [(0, 1), (1, 0.85), (2, 3)])
def test_rivers_are_read_at_any_turn_and_scale(reader, still, turns, scale):
    image = cv2.resize(
        np.rot90(still[0], turns), None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC
    )
    assert rivers_in(image, reader) == {(seat + turns) % 4: rows for seat, rows in still[1].items()}


def test_rivers_are_read_in_a_tilted_and_skewed_picture(reader, still):
    image, rows = still
    height, width = image.shape[:2]
    before = np.float32([[0, 0], [width, 0], [width, height], [0, height]])
    after = np.float32([[560, 0], [1850, 130], [2300, 1300], [0, 1050]])
    tilted = cv2.warpPerspective(image, cv2.getPerspectiveTransform(before, after), (2300, 1300))
    assert rivers_in(tilted, reader) == rows


@pytest.mark.parametrize("seed", [0, 1, 8, 10, 11, 12])
def test_full_rivers_that_touch_keep_their_own_tiles(seed):
    assert right_rivers(seed) == [True] * 4


def test_tiles_too_small_to_read_say_so(reader, still):
    with pytest.raises(SightError, match=r"too small to read: about 1\d px"):
        read_tiles(cv2.resize(still[0], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), reader)


@pytest.mark.parametrize("shape", [(600, 800, 3), (1, 1, 3), (3, 4000, 3)])
def test_a_picture_with_no_tiles_says_so(reader, shape):
    with pytest.raises(SightError, match="no table or tiles"):
        read_tiles(np.full(shape, 120, np.uint8), reader)
