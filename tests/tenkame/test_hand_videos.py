"""A hand's video of the mat, and erasing the recording that it is made from."""

from types import SimpleNamespace

import pytest

from dashboard import Archive, Spell
from hardware import VideoFile, record_file
from tenkame.service.config import Config
from tenkame.service.data_folder import DataFolder
from tenkame.service.running import Service
from tenkame.service.worker.messages import MESSAGE


def service_in(folder, archive, **config):
    return Service(DataFolder(folder), Config.model_validate({"version": 1} | config), archive)


@pytest.fixture
def archive(tmp_path):
    with Archive(tmp_path) as archive:
        yield archive


def test_the_mats_video_is_unmasked_follows_the_hands_end_and_is_erased(
    tmp_path, archive, demo_video
):
    record_file(demo_video, tmp_path / "footage" / "1", 0)
    corners = [(400, 700), (900, 700), (900, 200), (400, 200)]
    archive.spells.store(Spell(table="1", footage="1", start=0, end=60, at=0, corners=corners))
    service = service_in(tmp_path, archive)
    hand = SimpleNamespace(id=1, table="1", footage="1", start=5.0, end=5.5, over=False)
    assert service.videos.of_mat(hand) is None
    hand.over = True
    with VideoFile(made := service.videos.of_mat(hand)) as video:
        assert next(video.frames()).image()[:76, :, 1].std() > 2
    hand.start, hand.end = 5000.0, 5001.0
    assert service.videos.of_mat(hand) is None
    service.erase_footage("1", "1", 5, 6)
    assert not made.exists()


def segments(folder, starts):
    folder.mkdir(parents=True)
    for name in ("hand.json.gz", *(f"{start * 1000:014}.ts" for start in starts)):
        (folder / name).touch()
    return lambda: sorted(int(path.name[:11]) for path in folder.iterdir())


@pytest.mark.parametrize(
    ("start", "end", "left"), [(15, 25, [0, 30, 900]), (500, 901, [0, 10, 20, 30])]
)
def test_just_the_segments_that_overlap_are_erased(tmp_path, archive, start, end, left):
    kept = segments(tmp_path / "footage" / "1", [0, 10, 20, 30, 900])
    service_in(tmp_path, archive).erase_footage("1", "1", start, end)
    assert kept() == left


def test_a_box_is_told_to_erase_and_does(tmp_path, archive):
    broker = {"host": "127.0.0.1"}
    service_in(tmp_path, archive, broker=broker).erase_footage("up.1", "up.1", 15, 25)
    (own := tmp_path / "box").mkdir()
    with Archive(own) as boxs_archive:
        kept = segments(own / "footage" / "1", [0, 10, 20, 30])
        box = service_in(own, boxs_archive, broker=broker | {"box": "up"})._box
        box._hear("up", MESSAGE.validate_json(archive.relay.heads()["up.1"]))
        assert (kept(), len(boxs_archive.erasures.listed())) == ([0, 30], 1)
