"""Rendered hands through the real networks."""

from itertools import takewhile

import numpy as np
import pytest

from hardware import VideoFile, read_table_log
from tests.vision.table import film, plays, watch


def test_every_kind_of_call_and_kan_is_followed(reader):
    hand = film(
        "dahai 0 3m; chi 1 2m,4m; dahai 1 E; pon 3 E,E; dahai 3 9p; daiminkan 1 9p,9p,9p; tsumo 1;"
        "dahai 1 5sr; tsumo 2 hover=true; ankan 2 7s,7s,7s,7s; tsumo 2; dahai 2 P riichi=true;"
        "tsumo 3; kakan 3 E; tsumo 3; dahai 3 1p;"
        "hora 2 tiles=4m,5m,6m,2p,3p,6p,7p,8p,9s,9s; press 0",
        seed=31,
    )
    watcher, report = watch(reader, hand.frames(), hand.signals)
    assert plays(report["hands"][0]["events"]) == plays(hand.truth["events"])
    assert report["incidents"] == report["blind"] == []
    assert watcher.looks < hand.frame_count / 2


def test_three_players_and_one_hand_after_another(reader):
    hands = film(
        "nukidora 3 N; tsumo 3; dahai 3 1s; tsumo 0; dahai 0 C; tsumo 1; dahai 1 4p; tsumo 3;"
        "dahai 3 9m; tsumo 0; hora 0 9s tiles=1p,2p,3p,6p,7p,8p,2s,3s,4s,7s,8s,W,W; press 1",
        "dahai 0 S; tsumo 1; dahai 1 8s; tsumo 3; dahai 3 6p; tsumo 0 early=1; dahai 0 2s; press 3",
        seed=32,
        seats=(0, 1, 3),
    )
    _, report = watch(reader, hands.frames(), hands.signals, "tenhou")
    assert [(hand["seats"], hand["dealer"]) for hand in report["hands"]] == [
        ([0, 1, 3], 3),
        ([0, 1, 3], 0),
    ]
    assert plays(e for hand in report["hands"] for e in hand["events"]) == plays(
        hands.truth["events"]
    )
    found = [(i["rule"], i["seat"], i["hand"]) for i in report["incidents"]]
    assert found == [("premature-draw", 0, 1), ("button-press", 3, 1)]


def demo_frames(video, start=0.0):
    with VideoFile(video) as source:
        for frame in source.frames(start):
            yield frame.t, frame.image()


def foul_time(truth, rule):
    return next(incident["t"] for incident in truth["incidents"] if incident["rule"] == rule)


def test_starting_in_mid_hand_counts_the_tiles_already_there(reader, demo_video, demo_truth):
    start = foul_time(demo_truth, "six-per-row") - 8
    signals = read_table_log(demo_video.with_suffix(".table.jsonl"))
    corners = np.array(demo_truth["corners"])[[2, 0, 3, 1]]
    _, report = watch(reader, demo_frames(demo_video, start), signals, corners=corners)
    assert report["hands"][0]["dealer"] is None
    later = [(i["rule"], i["seat"]) for i in demo_truth["incidents"] if i["t"] > start + 3]
    assert [(i["rule"], i["seat"]) for i in report["incidents"]] == later


@pytest.mark.parametrize("landing", [26.02, 31.14, 33.03, 36.34])
def test_tiles_under_an_arm_in_the_first_frame_are_not_discards(reader, demo_video, landing):
    frames = takewhile(lambda frame: frame[0] < landing + 0.9, demo_frames(demo_video, landing))
    watcher, _ = watch(reader, frames)
    assert [event.pai for event in watcher.events() if event.type == "dahai"] == []


def test_with_no_link_the_centre_is_seen_to_open(reader, demo_video, demo_truth):
    press = demo_truth["incidents"][-1]
    _, report = watch(reader, demo_frames(demo_video, press["t"] - 5))
    found = [(i["rule"], i["seat"], i["t"], i["certainty"]) for i in report["incidents"]]
    assert found == [("button-press", press["seat"], pytest.approx(press["t"], abs=1), "review")]


@pytest.mark.parametrize("fault", ["dark", "covered", "gap"])
def test_a_foul_in_a_blind_spell_is_not_judged_and_play_is_picked_up(
    reader, demo_video, demo_truth, fault
):
    t = foul_time(demo_truth, "premature-draw")
    start, end = t - 1.5, t + 3

    def frames():
        for now, image in demo_frames(demo_video):
            if now > end + 12:
                return
            if not start < now < end:
                yield now, image
            elif fault != "gap":
                yield now, image // 40 if fault == "dark" else np.full_like(image, (90, 120, 170))

    _, report = watch(reader, frames())
    assert report["blind"] == [pytest.approx([start, end], abs=0.2)]
    assert report["incidents"] == []

    def discards(events):
        return [
            (e["actor"], e["pai"])
            for e in events
            if e["type"] == "dahai" and end + 1 < e["t"] < end + 10
        ]

    assert discards(report["hands"][0]["events"]) == discards(demo_truth["events"]) != []
