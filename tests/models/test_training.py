import json
from datetime import date

import cv2
import numpy as np
import pytest

from hardware import write_photo
from models import CLASSES, DataError, TileReader, crop_face, train
from models.simulator.artwork import own_face
from models.training import examples
from models.training.corrections import load_corrections
from models.training.designs import design
from models.training.footage import filmed
from models.training.sources import load_sources
from models.training.workers import ShardWriters


def add_source(folder, image, tiles):
    (folder / "images").mkdir(parents=True)
    write_photo(folder / "images" / "a.png", image)
    line = json.dumps({"image": "images/a.png", "tiles": tiles})
    (folder / "labels.jsonl").write_text(f"\ufeff{line}\r\n\r\n", encoding="utf-8")


@pytest.fixture
def data(tmp_path):
    """One photo of a 3m lying with its top to the left, and one set of artwork."""
    photo = np.full((200, 200, 3), 60, np.uint8)
    photo[50:98, 40:104] = np.rot90(own_face("3m"))
    add_source(tmp_path / "train" / "jp_shop", photo, [{"box": [40, 50, 104, 98], "tile": "3m"}])
    for name in ("plain", "fluffystuff"):
        add_source(tmp_path / "art" / name, own_face("E"), [{"box": [0, 0, 48, 64], "tile": "E"}])
    for name in ("dev", "scenes"):
        add_source(tmp_path / name / "held", photo, [])
    return tmp_path


@pytest.fixture
def corrections(tmp_path):
    """As they might come back from a Windows or Mac disk."""
    folder = tmp_path / "訂正"
    box = np.array([[0, 0], [48, 0], [48, 64], [0, 64]], float)
    for name, face in (("5MR", "5mr"), ("Pw", "P")):
        (folder / name).mkdir(parents=True)
        write_photo(folder / name / "1.png", crop_face(own_face(face), box))
        (folder / name / "._1.png").write_bytes(b"resource fork")
    (folder / "version").write_bytes(b"\xef\xbb\xbf1\r\n")
    return folder


def test_corrections_are_read_with_their_names(corrections):
    assert [CLASSES[name] for _, name, _ in load_corrections(corrections)] == ["5mr", "Pw"]


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("version", b"2", "version '2'"),
        ("Pw/2.png", b"", "48 by 48"),
        ("10m/1.png", b"", "not the name of a tile"),
    ],
)
def test_unusable_corrections_are_refused(corrections, file, content, cause):
    (corrections / file).parent.mkdir(exist_ok=True)
    (corrections / file).write_bytes(content)
    with pytest.raises(DataError, match=cause):
        load_corrections(corrections)


@pytest.mark.parametrize(("corrected", "times"), [(0, 1), (5, 40), (500, 2), (5000, 1)])
def test_corrections_are_shown_more_often_the_fewer_they_are(corrected, times):
    shown = np.bincount(examples.showings(np.full(10_000, CLASSES.index("1p")), corrected))
    assert (shown[0], shown[-1]) == (times, 1)


def test_held_out_pictures_are_never_read(data):
    sources = load_sources(data)
    assert [photo.source for photo in sources.photos] == ["jp_shop"]
    assert len(sources.artwork) == 2  # The simulator's own, and "plain".


def test_the_way_up_of_a_labelled_face_is_worked_out(data):
    (face,) = load_sources(data).photos[0].faces
    assert face.aligned
    assert face.quad[0].tolist() == [40, 98]


def test_a_folder_with_no_labels_is_refused(tmp_path):
    with pytest.raises(DataError, match="no train/"):
        load_sources(tmp_path)


def test_only_a_red_five_is_ever_red_at_its_top(data):
    sources, rng = load_sources(data), np.random.default_rng(0)

    def red_share(face):
        ink = face[:22][face[:22].min(axis=2) < 180].astype(int)
        return np.mean(ink[:, 2] > ink[:, 1] + 40)

    for _ in range(40):
        ink = design(rng, sources)
        for five in ("5m", "5p", "5s"):
            assert red_share(ink(five)) < 0.5 < red_share(ink(f"{five}r"))


def test_a_filmed_face_is_still_that_face(reader):
    picture = np.full((160, 160, 3), (70, 120, 30), np.uint8)
    picture[48:112, 56:104] = own_face("5pr") * 0.9
    box = np.array([[56, 48], [104, 48], [104, 112], [56, 112]]) / 2
    frames = [filmed(np.random.default_rng(seed), picture, 0.5) for seed in range(5)]
    assert [reader.name(frame, [(box, 1.0)])[0].name for frame in frames] == ["5pr"] * 5


def write_seed(sources, seed, path):
    path.write_text(f"{sources.photos[0].source} {seed}")


def test_only_missing_shards_are_written(data):
    (data / "shards").mkdir()
    (data / "shards" / "0001.npz").write_text("kept")
    with ShardWriters(data) as writers:
        paths = writers.start(data / "shards", 3, write_seed)()
    assert [path.read_text() for path in paths] == ["jp_shop 0", "kept", "jp_shop 2"]


def test_a_crop_is_turned_the_way_that_its_label_says():
    torch = pytest.importorskip("torch", reason="the train extra is not installed")
    from models.training.variety import recut

    crops = torch.zeros(4, 3, 48, 48)
    crops[..., :24, :24] = 255
    quarters = recut(crops, torch.arange(4))[:, 0].reshape(4, 2, 24, 2, 24).mean(dim=(2, 4))
    assert quarters.flatten(1).argmax(dim=1).tolist() == [0, 1, 3, 2]  # Clockwise.


def test_boxes_are_mirrored_with_their_patches():
    torch = pytest.importorskip("torch", reason="the train extra is not installed")
    from models.training.detector import _mirrored

    patches = torch.zeros(1, 160, 160, 3)
    patches[0, 30:50, 90:120] = 1
    for seed in range(12):
        boxes = np.array([[105.0, 40, 30, 20, 0]])
        turned, ((x, y, _, _, angle),) = _mirrored(np.random.default_rng(seed), patches, boxes)
        end = np.array([x, y]) * 160 + 13 * np.array([np.cos(angle), np.sin(angle)])
        assert turned[0, int(end[1]), int(end[0]), 0] == 1


@pytest.mark.parametrize("on_video", [False, True])
def test_the_shipped_networks_agree_with_fresh_examples(data, reader, monkeypatch, on_video):
    """Labels that drifted from their pictures would train a useless network without an error."""
    monkeypatch.setattr(examples, "_FILMED_SHARE", on_video)
    monkeypatch.setattr(examples, "PATCHES_PER_SHARD", 30)
    monkeypatch.setattr(examples, "_REAL_CROPS_PER_SHARD", 8)
    examples.write_shard(load_sources(data), 999, data / "shard.npz")
    with np.load(data / "shard.npz") as shard:
        whole = np.array([[5.5, 5.5], [42.5, 5.5], [42.5, 42.5], [5.5, 42.5]])
        names = [reader.name(crop, [(whole, 1.0)])[0].name for crop in shard["crops"]]
        assert np.mean([CLASSES.index(name) for name in names] == shard["classes"]) > 0.85
        found = [
            [quad.mean(axis=0) for quad, _ in reader.find(patch, 0.25)]
            for patch in shard["patches"]
        ]
        hits = [
            any(np.hypot(*(c - box[1:3])) < 5 for c in found[int(box[0])]) for box in shard["boxes"]
        ]
        assert np.mean(hits) > 0.85


def test_training_goes_on_from_the_networks_that_it_is_given(data, reader, tmp_path):
    pytest.importorskip("torch", reason="the train extra is not installed")
    with pytest.raises(DataError, match="is missing"):
        train(data, tmp_path / "out", effort=0.001, start=data)
    train(data, tmp_path / "out", effort=0.001, start=reader.folder)
    picture = np.full((128, 128, 3), (70, 120, 30), np.uint8)
    picture[50:78, 54:75] = cv2.resize(own_face("7p"), (21, 28), interpolation=cv2.INTER_AREA)
    trained = TileReader(tmp_path / "out")
    assert [face.name for face in trained.name(picture, trained.find(picture, 0.5))] == ["7p"]


def test_refitting_the_pictures_changes_no_other_score(data, reader, tmp_path):
    pytest.importorskip("torch", reason="the train extra is not installed")
    out = tmp_path / "out"
    train(data, out, effort=0.001, start=reader.folder, pictures_only=True)
    assert (out / "detector.onnx").read_bytes() == (reader.folder / "detector.onnx").read_bytes()
    crops = {"crops": np.random.default_rng(0).integers(0, 256, (4, 48, 48, 3), np.uint8)}
    before, after = (each._classifier.run(None, crops)[0] for each in (reader, TileReader(out)))
    assert {CLASSES[i] for i in np.nonzero(before != after)[1]} == {"1s", "flower"}


def test_training_makes_networks_that_load(data, corrections, tmp_path):
    pytest.importorskip("torch", reason="the train extra is not installed")
    train(data, tmp_path / "out", effort=0.001, corrections=corrections)
    box = np.array([[0, 0], [48, 0], [48, 64], [0, 64]], float)
    (face,) = TileReader(tmp_path / "out").name(own_face("E"), [(box, 1.0)])
    assert face.odds.sum() == pytest.approx(1)
    assert TileReader(tmp_path / "out").features(np.zeros((1, 48, 48, 3), np.uint8)).size == 256
    for network in (tmp_path / "out").glob("*.onnx"):
        for trace in (tmp_path.name, "classifier.py", "site-packages", date.today().isoformat()):
            assert trace.encode() not in network.read_bytes()
