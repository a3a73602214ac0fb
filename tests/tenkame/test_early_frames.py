"""An opened incident's first pictures come before its clip, and no clip before its spells."""

import numpy as np
import pytest

from dashboard import Archive, Spell, WantedClip
from hardware import read_photo, record_file
from tenkame.service.data_folder import DataFolder
from tenkame.service.evidence.clip_cutting import cut_files
from tenkame.service.evidence.clips import can_be_cut, own_task
from tenkame.service.evidence.early_frames import EarlyFrames
from tenkame.service.intake import Intake
from tenkame.service.worker.messages import Sight
from tests.support.live import until

MOMENTS = [51.0, 51.5, 53.0]
WANTED = WantedClip(1, "1", "1", 47, 54, MOMENTS, open_until=60)


@pytest.fixture
def archive(tmp_path):
    with Archive(tmp_path) as archive:
        yield archive


def seen_until(archive, end, corners=None):
    archive.spells.store(Spell(table="1", footage="1", start=0, end=end, at=0, corners=corners))


def test_the_first_two_key_frames_are_masked_and_are_cut_again_if_their_moments_move(
    tmp_path, archive, demo_video, demo_truth
):
    record_file(demo_video, tmp_path / "footage" / "1", 0)
    seen_until(archive, 60, demo_truth["corners"])
    early = EarlyFrames(DataFolder(tmp_path), archive)
    assert early.wait_for(1, MOMENTS, 0, seconds=0) is None
    (task,) = early.tasks(WANTED)
    cut_files(task.cut(files := tmp_path / "files"))
    task.take(files)
    assert sorted(path.name for path in files.iterdir()) == ["0.jpg", "1.jpg"]
    for frame in (0, 1):
        assert early.wait_for(1, MOMENTS, frame, seconds=0) == (files / f"{frame}.jpg").read_bytes()
        picture = read_photo(files / f"{frame}.jpg")
        assert np.ptp(picture[:76], axis=(0, 1)).max() < 12
        assert picture[250:490, 250:490].std() > 20
    assert early.wait_for(1, MOMENTS, 2, seconds=0) is None
    assert early.tasks(WANTED) == []
    assert early.wait_for(1, moved := [50.0, 51.5], 0, seconds=0) is None
    assert early.tasks(WantedClip(1, "1", "1", 46, 54, moved, None))


def test_a_clip_waits_for_the_spell_that_places_its_mask_but_not_for_ever(tmp_path, archive):
    task = own_task(DataFolder(tmp_path), archive, WANTED)
    archive.clock.skip_to(WANTED.end + 4)
    seen_until(archive, WANTED.end - 1)
    assert not can_be_cut(archive, task)
    archive.clock.skip_to(WANTED.end + 20)
    assert can_be_cut(archive, task)


def test_a_growing_spell_is_stored_now_and_then_and_whenever_it_is_needed():
    kept = []
    intake = Intake(lambda spell: kept.append(spell.end))
    intake.start()

    def puts(*ends, start=0, cause=None):
        for end in ends:
            intake.put(Sight(table="1", start=start, end=end, at=0, cause=cause))

    try:
        for step, expected in (
            (lambda: puts(1, 1.4, 1.8), [1]),
            (lambda: intake.store_held("1"), [1, 1.8]),
            (lambda: puts(2.2, 4), [1, 1.8, 4]),
            (lambda: (puts(4.4), puts(5, 5.4, start=4.4, cause="dark")), [1, 1.8, 4, 4.4, 5]),
        ):
            step()
            until(lambda expected=expected: kept == expected, 10, lambda: kept)
    finally:
        intake.stop()
    assert kept[5:] == [5.4]
