import cv2
import numpy as np
import pytest

from models import CLASSES
from models.simulator.artwork import own_face

QUAD = np.array([[30, 26], [51, 26], [51, 54], [30, 54]], float)


def read(reader, name, lamp=(1, 1, 1), saturation=1.0):
    picture = np.full((80, 80, 3), (70, 120, 30), np.float32)
    picture[26:54, 30:51] = cv2.resize(own_face(name), (21, 28), interpolation=cv2.INTER_AREA) * 0.8
    grey = picture.mean(axis=2, keepdims=True)
    picture = (grey + (picture - grey) * saturation) * lamp
    return reader.name(cv2.convertScaleAbs(picture), [(QUAD, 1.0)])[0]


@pytest.mark.parametrize("lamp", [(1, 1, 1), (0.65, 0.9, 1.25), (1.2, 1.05, 0.7), (1, 1.2, 0.85)])
@pytest.mark.parametrize("name", ["5m", "5mr", "5p", "5pr", "5s", "5sr"])
def test_a_fives_colour_is_told_in_a_pale_picture_under_any_lamp(reader, name, lamp):
    assert read(reader, name, lamp, saturation=0.4).name == name


def test_no_five_is_certain_of_its_colour(reader):
    face = read(reader, "5mr")
    assert face.name == "5mr"
    assert face.odds[CLASSES.index("5m")] > 0.004
    assert face.odds.sum() == pytest.approx(1)
