"""A worker that is replaced in mid-hand, given the frames of a video by hand."""

import time
from types import SimpleNamespace

import pytest

from hardware import Recorder, VideoFile
from referee import Signal, When, restore_events
from tenkame.service.config import Config
from tenkame.service.data_folder import DataFolder
from tenkame.service.worker import process
from tenkame.service.worker.messages import Play
from tenkame.service.worker.saved_hand import KEPT_S, SavedHand, save_hand, take_up_hand
from vision import read_log


def work(folder, video, start, end, *, clock=0.0, heard=()):
    """One worker's life over a part of the video, which ends with no warning. Returns its plays."""
    config = Config.model_validate({"version": 1, "tables": {"1": {"camera": "a"}}})
    now, sent = clock + start, []
    job = DataFolder(folder).job(config, "1", time.monotonic())
    camera = SimpleNamespace(file_start=None, problem=None, behind=False, dropped=0, damaged=0)
    with pytest.MonkeyPatch.context() as patch, VideoFile(video) as source:
        patch.setattr(process, "send", sent.append)
        patch.setattr(process.Worker, "_now", lambda _: now)
        patch.setattr(process.Worker, "_pictures", lambda *_: [])
        saved = take_up_hand(folder / "footage" / "1", now)
        worker = process.Worker(job, camera, Recorder(folder, 0), None, saved)
        worker._play.hear(now, list(heard), linked=False)
        for index, frame in enumerate(source.frames(start)):
            if frame.t > end:
                break
            now = frame.t = clock + frame.t
            worker._see(frame)
            if index % 10 == 0:
                worker._report()
    return [message for message in sent if isinstance(message, Play)]


def discards(play):
    return [event for event in restore_events(play.events) if event.type == "dahai"]


@pytest.fixture(scope="module")
def crashed(tmp_path_factory, demo_video):
    folder = tmp_path_factory.mktemp("crashed")
    plays = work(folder, demo_video, 0, 12, heard=[Signal(when=When.at(4), kind="dice")])
    return plays[-1], (folder / "footage" / "1" / "hand.json").read_bytes()


def restarted(folder, crashed):
    (folder / "footage" / "1").mkdir(parents=True)
    (folder / "footage" / "1" / "hand.json").write_bytes(crashed[1])
    return crashed[0]


def test_the_same_hand_goes_on_with_what_was_discarded_meanwhile(
    tmp_path, crashed, demo_video, demo_truth
):
    before = restarted(tmp_path, crashed)
    after = work(tmp_path, demo_video, 18, 24)
    assert {(play.key, play.finished) for play in after} == {(before.key, False)}
    assert after[0].revision > before.revision
    true = [(e["actor"], e["pai"]) for e in demo_truth["events"] if e["type"] == "dahai"]
    told, earlier = discards(after[-1]), discards(before)
    assert len(told) >= sum(e["type"] == "dahai" and e["t"] < 22 for e in demo_truth["events"])
    assert [(event.actor, event.pai) for event in told] == true[: len(told)]
    assert [event.id for event in told[: len(earlier)]] == [event.id for event in earlier]
    events = restore_events(after[-1].events)
    blind = [(e.when.earliest, e.when.latest) for e in events if e.type == "blind"]
    assert blind == [(pytest.approx(11, abs=2), pytest.approx(18, abs=1))]
    assert "dice:4.000" in [event.id for event in events]


def test_other_rivers_end_the_hand_without_unmasking_it(tmp_path, crashed, demo_video):
    before = restarted(tmp_path, crashed)
    after = work(tmp_path, demo_video, 0, 3.5, clock=100)
    last = [play for play in after if play.key == before.key][-1]
    assert last.finished
    assert "end_kyoku" not in [event["type"] for event in last.events]
    assert len(discards(last)) == len(discards(before))
    assert read_log(last.observations).hands[0].tracks


def saved_at(folder, t):
    fields = {"observations": None, "signals": [], "unlinked": [], "last_finished": None}
    save_hand(folder, SavedHand(t=t, key="a", revision=1, **fields))


@pytest.mark.parametrize(("age", "taken"), [(20, True), (KEPT_S + 1, False), (-5, False)])
def test_only_a_recent_hand_is_taken_up(tmp_path, age, taken):
    saved_at(tmp_path, 5000 - age)
    assert (take_up_hand(tmp_path, 5000) is not None) == taken


def test_a_hand_that_brings_down_every_worker_is_given_up(tmp_path):
    saved_at(tmp_path, 0)
    assert [bool(take_up_hand(tmp_path, 1)) for _ in range(7)] == [True] * 5 + [False] * 2


def test_a_saved_hand_that_the_power_cut_short_is_passed_over(tmp_path):
    saved_at(tmp_path, 0)
    assert (tmp_path / "hand.json").stat().st_mode & 0o077 == 0
    (tmp_path / "hand.json").write_bytes((tmp_path / "hand.json").read_bytes()[:20])
    assert take_up_hand(tmp_path, 1) is None
