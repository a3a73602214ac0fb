import cv2
import numpy as np
import pytest

from models.simulator.artwork import own_face
from tests.vision.table import Frame
from vision.table.plan import Mat
from vision.table.survey import Survey

PX_PER_MM = 1.4


@pytest.mark.parametrize(("length", "mat"), [(26, 720), (28, 670), (33, 620)])
def test_the_scale_comes_from_the_tiles(reader, length, mat):
    side, high = round(mat * PX_PER_MM), round(length * PX_PER_MM)
    wide = round(0.75 * high)
    picture = np.full((side, side, 3), (70, 120, 30), np.uint8)
    for i, name in enumerate(["1m", "9p", "E", "3s", "7m", "C", "2p", "6s", "W", "4m", "8s", "1p"]):
        top, left = side // 2 + 100 + i // 6 * high, side // 2 + (i % 6 - 3) * wide
        face = cv2.resize(own_face(name), (wide - 1, high - 1), interpolation=cv2.INTER_AREA)
        picture[top : top + high - 1, left : left + wide - 1] = face * 0.9
    survey = Survey(reader)
    survey.update(Frame(0, picture), Mat(np.array([[0, 1], [1, 1], [1, 0], [0, 0]]) * side), 0)
    assert survey.scale == pytest.approx(length / 28 * 670 / mat, rel=0.04)
