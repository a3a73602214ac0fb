import json

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from hardware import InputError, write_photo
from models import NOT_A_TILE
from models.simulator.artwork import own_face
from tenkame.cli import app
from tenkame.inputs import tile_reader
from tenkame.learning import LAYOUTS, learn_tiles
from tenkame.service.config import create_config, edit_config
from tenkame.service.data_folder import DataFolder
from tenkame.service.running import Service
from tenkame.service.shop import LiveShop

STRANGE = ("1s", "flower", "Pw")
FELT = (70, 120, 30)


def shop_face(name):
    """This shop's bird is a triangle, its flower a cross, and its marked white has a red dot."""
    if name not in STRANGE:
        return own_face(name)
    face = np.full((64, 48, 3), 255, np.uint8)
    if name == "Pw":
        return cv2.circle(face, (24, 32), 5, (40, 40, 210), -1)
    if name == "1s":
        return cv2.fillPoly(face, [np.array([[24, 8], [42, 54], [6, 54]])], (150, 60, 20))
    return cv2.drawMarker(face, (24, 32), (30, 140, 220), cv2.MARKER_TILTED_CROSS, 30, 6)


def laid_out(rows, felt=FELT, degrees=0):
    picture = np.full((560, 640, 3), felt, np.uint8)
    for r, row in enumerate(rows):
        for c, name in enumerate(row):
            if name:
                top, left = 110 + 68 * r, 60 + 51 * c
                picture[top : top + 64, left : left + 48] = shop_face(name) * 0.9
    turn = cv2.getRotationMatrix2D((320, 280), degrees, 0.85)
    picture = cv2.warpAffine(picture, turn, (640, 560), borderValue=felt)
    return cv2.resize(picture, None, fx=0.55, fy=0.55, interpolation=cv2.INTER_AREA)


def laid_with(layout, **changes):
    return laid_out([[changes.get(name, name) for name in row] for row in LAYOUTS[layout]])


def names_in(picture, reader):
    faces = [face for face in reader.name(picture, reader.find(picture, 0.3)) if face.is_tile]
    return sorted(face.name for face in faces)


@pytest.fixture(scope="module")
def learnt(tmp_path_factory):
    """A four-player set with one flower and no red 5s, photographed askew."""
    folder = tmp_path_factory.mktemp("learn")
    rows = [[name for name in row if name != "5sr"] for row in LAYOUTS["yonma"][:4]]
    write_photo(folder / "牌.jpg", laid_out([*rows, ["flower"]], degrees=97))
    arguments = ["learn", str(folder / "牌.jpg"), "--out", str(folder / "店の牌"), "--json"]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    return folder / "店の牌", json.loads(result.stdout)


def test_the_report_says_what_was_new_and_what_was_absent(learnt):
    assert {"1s", "Pw"} <= set(learnt[1]["new"])
    assert learnt[1]["absent"] == ["5sr", "flower", "flower", "flower"]


def test_learnt_faces_are_named_on_another_table_and_the_rest_still_are(learnt, reader):
    rows = [["P", "Pw", "1s", "5m", "5mr", "flower"], ["2m", "3m", "5sr", "1p", "P", "C"]]
    river = laid_out(rows, felt=(130, 80, 40), degrees=200)
    assert names_in(river, reader) != sorted(rows[0] + rows[1])
    assert names_in(river, tile_reader(learnt[0])) == sorted(rows[0] + rows[1])


def test_sleeves_do_not_become_tiles(learnt, reader):
    rng = np.random.default_rng(0)
    y, x = np.mgrid[:240, :240]
    dots = np.hypot(x % 16 - 8, y % 16 - 8) < 4
    sleeves = [x < 0, x % 12 < 4, (x % 20 < 5) | (y % 20 < 5), dots]
    box = np.array([[0, 0], [21, 0], [21, 28], [0, 28]])
    boxes = [(box + corner, 0.5) for corner in rng.uniform(10, 200, (25, 2))]
    shop = tile_reader(learnt[0])
    for ink in sleeves:
        cloth = np.where(ink[..., None], (50, 50, 190), (230, 232, 235)).astype(np.uint8)
        before, after = ([f.name for f in r.name(cloth, boxes)] for r in (reader, shop))
        assert after.count(NOT_A_TILE) >= before.count(NOT_A_TILE) > 0


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"3p": "4p", "4p": "3p"}, "row 1, place 3 should be 3p, but looks like 4p"),
        ({"7s": None}, "no face was found at row 2, place 7, where 7s should be"),
        ({"Pw": "P", "flower": None}, "laid as P and Pw look the same"),
    ],
)
def test_a_slip_in_laying_out_is_named_and_nothing_is_written(tmp_path, changes, cause):
    with pytest.raises(InputError, match=cause):
        learn_tiles(laid_with("sanma", **changes), tmp_path / "out", "sanma")
    assert not (tmp_path / "out").exists()


def test_a_picture_of_a_few_tiles_is_refused(tmp_path):
    with pytest.raises(InputError, match="not in the order shown"):
        learn_tiles(laid_out([["1m", "2m", "3m"]]), tmp_path / "out")


def test_trained_networks_are_not_written_over(tmp_path):
    (tmp_path / "classifier.onnx").write_bytes(b"hours of work")
    with pytest.raises(InputError, match="not written over"):
        learn_tiles(laid_with("yonma"), tmp_path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"version": 2}, "version 2"), ({"classifier": "0"}, "another classifier"), (None, "damaged")],
)
def test_a_folder_that_cannot_be_trusted_is_refused(learnt, tmp_path, change, cause):
    for path in learnt[0].iterdir():
        (tmp_path / path.name).write_bytes(path.read_bytes())
    if change:
        with np.load(learnt[0] / "tiles.npz") as stored:
            np.savez(tmp_path / "tiles.npz", **{**stored, **change})
    else:
        (tmp_path / "tiles.npz").write_bytes((learnt[0] / "tiles.npz").read_bytes()[:5000])
    with pytest.raises(InputError, match=cause):
        tile_reader(tmp_path)


def test_learning_again_deletes_the_tables_old_folders_but_none_in_use_or_made_by_hand(tmp_path):
    data, photo = DataFolder(tmp_path), cv2.imencode(".png", laid_with("sanma"))[1].tobytes()
    for name in ("1-0000000a", "1-0000000b", "1-by-hand", "2-0000000c"):
        (tmp_path / "tiles" / name).mkdir(parents=True)
    tables = {
        table: {"camera": "a.mp4", "watching": False, "weights": f"tiles/1-0000000{letter}"}
        for table, letter in ("1a", "2b")
    }
    create_config(tmp_path)
    config = edit_config(tmp_path, lambda new: new.update(tables=tables), data.rules_of_tables)
    with data.open_archive() as archive:
        service = Service(data, config, archive)
        LiveShop(service).learn_tiles("1", photo, "sanma")
    assert {f"tiles/{folder.name}" for folder in (tmp_path / "tiles").iterdir()} == {
        service.config.tables["1"].weights,
        *("tiles/1-0000000b", "tiles/1-by-hand", "tiles/2-0000000c"),
    }


def test_the_layout_is_printed():
    result = CliRunner().invoke(app, ["learn", "--show-layout", "--layout", "sanma"])
    assert [line.split() for line in result.stdout.splitlines()[:4]] == LAYOUTS["sanma"]
