import re
from pathlib import Path

import cv2
import numpy as np
import pytest

import models
from models.simulator.artwork import own_face
from models.training.birds import strange_bird


def test_the_shipped_weights_fit_their_budget():
    sizes = [path.stat().st_size for path in Path(models.__file__).parent.glob("weights/*.onnx")]
    assert len(sizes) == 2
    assert sum(sizes) < 15_000_000


@pytest.mark.parametrize("name", ["detector.onnx", "classifier.onnx"])
def test_the_shipped_weights_hold_no_path_date_or_stack_trace(name):
    stored = (Path(models.__file__).parent / "weights" / name).read_bytes()
    assert not re.findall(rb"\w{3}\.py\b|site-packages|/tmp/|/home/|20\d\d-\d\d-\d\d", stored)


@pytest.mark.parametrize("degrees", [0, 35, 90, 180, 250])
def test_a_face_is_found_named_and_its_top_left_told(reader, degrees):
    picture = np.full((480, 480, 3), (70, 120, 30), np.uint8)
    picture[198:282, 209:272] = cv2.resize(own_face("7m"), (63, 84)) * 0.9
    turn = cv2.getRotationMatrix2D((240, 240), degrees, 1)
    picture = cv2.warpAffine(picture, turn, (480, 480), borderMode=cv2.BORDER_REPLICATE)
    picture = cv2.resize(picture, (160, 160), interpolation=cv2.INTER_AREA)
    (face,) = reader.name(picture, reader.find(picture, 0.4))
    assert face.name == "7m"
    assert face.quad[0] == pytest.approx(turn @ (209, 198, 1) / 3, abs=3)


def test_most_birds_of_new_designs_are_named_one_of_bamboos(reader):
    rng, names = np.random.default_rng(12345), []
    box = np.array([[30, 26], [54, 26], [54, 58], [30, 58]], float)
    for _ in range(100):
        picture = np.full((84, 84, 3), (70, 120, 30), np.uint8)
        face = cv2.resize(strange_bird(rng), (24, 32), interpolation=cv2.INTER_AREA)
        picture[26:58, 30:54] = face * 0.9
        names.append(reader.name(picture, [(box, 1.0)])[0].name)
    assert names.count("1s") >= 70


def test_a_gpu_is_asked_for_where_the_runtime_has_one_and_the_cloud_never(monkeypatch):
    offered = [f"{name}ExecutionProvider" for name in ("Azure", "CPU", "CUDA")]
    asked = []
    monkeypatch.setattr("onnxruntime.get_available_providers", lambda: offered)
    monkeypatch.setattr("onnxruntime.InferenceSession", lambda *given: asked.append(given[2]))
    models.TileReader()
    assert asked == [["CUDAExecutionProvider", "CPUExecutionProvider"]] * 2


def test_bare_felt_is_not_a_tile(reader):
    felt = np.full((100, 100, 3), (70, 120, 30), np.uint8)
    assert reader.find(felt, 0.2) == []
    (face,) = reader.name(felt, [(np.array([[40, 36], [61, 36], [61, 64], [40, 64]], float), 1.0)])
    assert not face.is_tile
