import time
from itertools import islice
from unittest.mock import Mock

import pytest

from hardware import Camera, Recorder, VideoFile
from referee import Signal, When
from tenkame.service import status_board
from tenkame.service.config import Config
from tenkame.service.data_folder import DataFolder
from tenkame.service.upkeep.checks import table_checks
from tenkame.service.worker.messages import Status
from tenkame.service.worker.process import Worker
from tenkame.service.worker.reporter import PlayTeller, SightTeller
from tenkame.service.worker.supervisor import Supervisor
from tests.support.live import until


def test_corners_pinned_at_another_resolution_do_not_place_the_mask(tmp_path, demo_video):
    def watched(**table):
        config = Config.model_validate({"version": 1, "tables": {"1": {"camera": "a", **table}}})
        job = DataFolder(tmp_path).job(config, "1", time.monotonic())
        worker = Worker(job, Camera(job.source, time.monotonic, None), Recorder(tmp_path, 0), None)
        with VideoFile(demo_video) as video:
            for frame in islice(video.frames(), 3):
                worker._see(frame)
        return worker._status(frame.t, frame).model_copy(update={"cause": None})

    found = watched()
    pins = [(round(x + 8), round(y + 8)) for x, y in found.corners]
    assert watched(corners=pins, **{"corners-size": found.size}).corners == pins
    stale = watched(corners=pins, **{"corners-size": [round(0.75 * side) for side in found.size]})
    assert stale.corners == found.corners
    assert "Pin them again" in table_checks(stale)[0].en


def test_weights_that_are_not_there_are_named_for_as_long_as_the_worker_is_down(
    tmp_path, monkeypatch
):
    table = {"camera": "a.mp4", "weights": "tiles/mistyped"}
    config, board = (
        Config.model_validate({"version": 1, "tables": {"1": table}}),
        status_board.Board(),
    )
    supervisor = Supervisor(DataFolder(tmp_path).job(config, "1", time.monotonic()), board.hear)
    until(lambda: supervisor.restarts)
    supervisor.stop()
    for quiet in (60, 0):
        monkeypatch.setattr(status_board, "_QUIET_S", quiet)
        check = table_checks(board.entries()["1"].current)[0]
        assert check.verdict == "bad"
        assert "tiles/mistyped: detector.onnx is missing" in check.en


def test_what_was_held_back_is_due_the_moment_that_its_wait_ends():
    watcher = Mock(is_settling=False, is_overdue=False, take_finished=list, current=list)
    teller = PlayTeller("1", watcher)
    teller.hear(10.1, [Signal(when=When.at(10), kind="centre-button")], linked=True)
    teller.tell(10.1, 0)
    assert [teller.is_due(t) for t in (10.4, 10.6)] == [False, True]
    teller.tell(10.6, 0)
    due = []
    for watcher.is_settling, watcher.is_overdue in ((1, 1), (0, 0), (0, 0), (0, 1)):
        due.append(teller.is_due(11))
    assert due == [False, True, False, True]


@pytest.mark.parametrize(
    ("seen_until", "settled", "told"),
    [(10.4, 0, False), (10.4, 1, True), (11.2, 0, True), (10.0, 0, True)],
)
def test_a_hand_is_not_retold_while_a_tile_settles_unless_that_lasts_or_the_frames_stop(
    seen_until, settled, told
):
    watcher = Mock(is_settling=False, take_finished=list, current=Mock(return_value=[]))
    teller = PlayTeller("1", watcher)
    teller.tell(10, 0)
    watcher.is_settling = not settled
    teller.tell(seen_until, 0)
    assert watcher.current.call_count == 1 + told


def test_the_checks_do_not_pass_a_table_that_is_too_slow_or_a_stuck_button():
    status = Status(table="1", t=0, cause="too-slow", link="connected", link_problem="it sticks")
    assert [check.verdict for check in table_checks(status)] == ["bad", "poor"]


@pytest.mark.parametrize(("behind", "cause"), [(False, "starting"), (True, "too-slow")])
def test_a_table_that_has_just_shed_its_backlog_is_shown_as_too_slow(tmp_path, behind, cause):
    config = Config.model_validate({"version": 1, "tables": {"1": {"camera": "a"}}})
    job = DataFolder(tmp_path).job(config, "1", time.monotonic())
    worker = Worker(
        job, camera := Mock(dropped=0, damaged=0, problem=None), Recorder(tmp_path, 0), None
    )
    worker._watcher, worker._now = Mock(blind=None, corners=None), lambda: 13.0
    frame = Mock(t=13.0, size=(1920, 1080))
    for camera.behind, camera.frames.return_value in ((behind, []), (False, [frame])):
        worker._take_frames()
    assert worker._status(13.0, frame).cause == cause


def test_falling_behind_is_recorded_as_that():
    teller = SightTeller("1", 0)
    teller.frame(0.1, "dark", None)
    teller.no_frames(5, "too-slow")
    teller.frame(6, "dark", None)
    teller.frame(6.1, "dark", None)
    assert [spell.cause for spell in teller.tell(0)] == ["dark", "too-slow", "dark"]


@pytest.mark.parametrize(("wired", "heard"), [("centre-open", True), ("dice", False)])
def test_the_camera_watches_the_lid_unless_the_link_is_wired_to_it(tmp_path, wired, heard):
    table = {"camera": "a", "link": {"port": "a", "inputs": {wired: 1}}}
    config = Config.model_validate({"version": 1, "tables": {"1": table}})
    job = DataFolder(tmp_path).job(config, "1", time.monotonic())
    assert Worker(job, Mock(), Mock(), Mock(connected=True))._hears_the_lid is heard
