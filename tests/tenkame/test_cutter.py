import time

import psutil
import pytest

from hardware import VideoFile, record_file
from tenkame.service.children import Child, Priority
from tenkame.service.data_folder import DataFolder
from tenkame.service.evidence import cutter_pool
from tenkame.service.evidence.cutter_pool import Cutter, Task
from tenkame.service.status_board import Board
from tenkame.service.worker.messages import Cut, Status
from tests.support.live import until


class Room:
    """One clip to cut. Spare time never comes: the idle process is stopped as it starts."""

    def __init__(self, folder, footage):
        self.footage, self.frames, self.processes, self.priorities = footage, [], [], []
        self.board = Board()
        self.cutter = Cutter(DataFolder(folder), self.tasks, self.board)

    def tasks(self):
        return [] if self.frames else [Task("clip", "1", 6, self.cut, self.take)]

    def cut(self, folder):
        span = {"start": 5, "end": 6, "moments": [5.5], "open_until": None}
        return Cut(footage=self.footage, spells=[], plan_half_mm=370, folder=folder, **span)

    def take(self, files):
        with VideoFile(files / "clip.mp4") as clip:
            self.frames.append(len(list(clip.frames())))


@pytest.fixture
def room(tmp_path, demo_video, monkeypatch):
    record_file(demo_video, tmp_path / "footage", 0)
    room = Room(tmp_path, tmp_path / "footage")

    def starved(name, priority):
        child = Child(name, priority)
        process = psutil.Process(child.pid)
        if priority is Priority.SPARE_TIME:
            process.suspend()
        room.priorities.append(priority)
        room.processes.append(process)
        return child

    monkeypatch.setattr(cutter_pool, "Child", starved)
    room.cutter.start()
    until(lambda: room.processes)
    yield room
    room.cutter.stop()


def test_a_clip_waits_for_spare_time_until_it_is_opened_and_no_process_stays(room):
    until(lambda: room.processes[0].status() == psutil.STATUS_STOPPED)
    room.cutter.hurry("clip")
    assert until(lambda: room.frames) == [16]
    assert room.priorities == [Priority.SPARE_TIME, Priority.URGENT]
    until(lambda: not any(process.is_running() for process in room.processes))


def test_an_opened_clip_does_not_go_before_a_table_that_lags(room, monkeypatch):
    monkeypatch.setattr(cutter_pool, "_RECOVERED_S", 60)
    room.board.hear(Status(table="1", t=0, lag=1.4))
    room.cutter.hurry("clip")
    assert until(lambda: room.frames) == [16]
    assert room.priorities == [Priority.SPARE_TIME, Priority.TABLE]


def test_a_clip_is_cut_in_the_end_on_a_pc_with_no_spare_time(room, monkeypatch):
    monkeypatch.setattr(cutter_pool, "_STARVED_S", 0.3)
    assert until(lambda: room.frames) == [16]


def test_a_clip_that_nobody_opens_takes_no_time_from_a_table_that_lags(room, monkeypatch, caplog):
    room.board.hear(Status(table="1", t=0, lag=1.4))
    monkeypatch.setattr(cutter_pool, "_STARVED_S", 0)
    monkeypatch.setattr(cutter_pool, "_CUTTER_HUNG_S", 0)
    time.sleep(4 * cutter_pool._CHECK_TASKS_EVERY_S)
    assert len(room.processes) == 1
    assert "could not be cut" not in caplog.text
    monkeypatch.setattr(cutter_pool, "_CUTTER_HUNG_S", 300)
    monkeypatch.setattr(cutter_pool, "_CALM_FOR_S", 0)
    assert until(lambda: room.frames) == [16]


def test_a_table_on_another_box_or_with_no_picture_is_no_strain():
    board = Board()
    board.hear(Status(table="box.1", t=0, lag=2), box="box")
    board.hear(Status(table="1", t=0, lag=9, cause="no-signal"))
    assert not board.lagged_within(60)


def test_a_clip_whose_process_is_killed_is_cut_again(room, monkeypatch, caplog):
    monkeypatch.setattr(cutter_pool, "_RETRY_AFTER_S", 0.1)
    room.processes[0].kill()
    until(lambda: "could not be cut" in caplog.text)
    room.cutter.hurry("clip")
    assert until(lambda: room.frames) == [16]
