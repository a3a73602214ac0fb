"""What can befall a camera over a table, in a rendered hand."""

from functools import cache
from itertools import islice

import cv2
import numpy as np
import pytest

from hardware import VideoFile, write_video
from tests.vision.table import Frame, plays, watch
from vision import Watcher
from vision.table.mat import find_mat
from vision.table.plan import Mat

FAULT_AT = 5.5


@pytest.fixture(scope="module")
def opening(demo_video):
    with VideoFile(demo_video) as video:
        frames = video.frames()
        return [(frame.t, frame.image()) for frame in (next(frames) for _ in range(210))]


def shifted(image, right, down, degrees=0.0):
    turn = cv2.getRotationMatrix2D((560, 450), degrees, 1) + np.array([[0, 0, right], [0, 0, down]])
    return cv2.warpAffine(image, turn, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


@cache
def grain(number):
    return np.random.default_rng(number).integers(0, 9, (900, 1120, 3), np.uint8)


def test_a_found_mat_that_does_not_fit_is_believed_only_if_it_stays(reader, opening, monkeypatch):
    true = find_mat(opening[0][1])
    wrong = Mat(true.corners + np.array([[0, 0], [-150, 0], [-150, 0], [0, 0]]))
    finds = iter([wrong, true])
    monkeypatch.setattr("vision.table.sight.find_mat", lambda _: next(finds))
    watcher, _ = watch(reader, opening[:10])
    assert watcher.corners == pytest.approx(true.corners, abs=3)

    monkeypatch.setattr("vision.table.sight.find_mat", lambda _: true)
    monkeypatch.setattr("vision.table.sight.fits_the_mat", lambda *_: False)
    assert watch(reader, opening[:15])[0].blind == "no-table"
    assert watch(reader, opening[:45])[0].blind is None


def half_covered(image):
    image = image.copy()
    image[:, :700] = (200, 205, 210)
    return image


@pytest.mark.parametrize(
    ("cause", "fault"),
    [
        ("dark", lambda image: image // 40),
        ("covered", lambda image: np.full_like(image, (90, 120, 170))),
        ("covered", half_covered),
        ("moved", lambda image: shifted(image, 420, 60)),
        ("moved", lambda image: shifted(image, 0, 300)),
    ],
)
def test_a_fault_makes_the_table_blind_and_says_why(reader, opening, cause, fault):
    watcher = Watcher(reader, start=3)
    for t, image in opening[45:195]:
        watcher.see(Frame(t, image if t < FAULT_AT else fault(image)))
        assert t > FAULT_AT or watcher.blind is None
    assert (watcher.blind, watcher.corners) == (cause, None)
    (spell,) = (event.when for event in watcher.events() if event.type == "blind")
    assert spell.earliest == pytest.approx(FAULT_AT, abs=1)


def test_a_mat_that_the_picture_just_cuts_keeps_its_true_corners(reader, opening, demo_truth):
    watcher = Watcher(reader)
    watcher.see(Frame(0, shifted(opening[0][1], 250, 0)))
    assert watcher.corners == pytest.approx(np.add(demo_truth["corners"], (250, 0)), abs=15)


@pytest.mark.parametrize(
    ("off", "blind"), [((12, -10), None), ((90, 0), "corners"), ((0, -90), "corners")]
)
def test_given_corners_must_fit_the_mat(reader, opening, demo_truth, off, blind):
    watcher = Watcher(reader, np.add(demo_truth["corners"], off))
    watcher.see(Frame(*opening[0]))
    assert watcher.blind == blind


@pytest.mark.parametrize("corner", range(4))
@pytest.mark.parametrize(
    "towards", [(1 / 3, 0), (0, 1 / 3), (1 / 3, 1 / 3), (0.1, 0.1), (-0.15, 0)]
)
def test_one_corner_pinned_in_the_wrong_place_is_blind(
    reader, opening, demo_truth, corner, towards
):
    corners = np.roll(np.array(demo_truth["corners"]), -corner, axis=0)
    corners[0] += np.array(towards) @ (corners[[1, 3]] - corners[0])
    watcher = Watcher(reader, corners)
    watcher.see(Frame(*opening[0]))
    assert (watcher.blind, watcher.corners) == ("corners", None)
    assert "corners do not fit" in watcher.problem


@pytest.mark.parametrize("flip", [None, 0, 1])
def test_a_mirrored_picture_is_blind_from_its_start(reader, demo_video, flip):
    watcher = Watcher(reader, start=40)
    with VideoFile(demo_video) as video:
        for frame in islice(video.frames(40), 20):
            image = frame.image()
            watcher.see(Frame(frame.t, image if flip is None else cv2.flip(image, flip)))
    if flip is None:
        assert (watcher.blind, watcher.problem) == (None, None)
    else:
        assert (watcher.blind, watcher.corners) == ("mirrored", None)
        assert "mirrored" in watcher.problem


def test_a_picture_squeezed_to_half_its_width_is_judged_as_it_is(reader, opening, demo_truth):
    frames = ((t, cv2.resize(image, (700, 1126))) for t, image in opening)
    watcher, report = watch(reader, frames)
    seen, true = (
        plays(e for e in events if e["type"] == "dahai" and e["t"] < 13.5)
        for events in (report["hands"][0]["events"], demo_truth["events"])
    )
    assert (seen, watcher.blind) == (true, None)


def test_a_frozen_picture_is_blind_even_through_an_encoder(reader, opening, tmp_path):
    stuck = next(image for t, image in opening if t >= FAULT_AT)
    frames = ((t, image if t < FAULT_AT else stuck) for t, image in opening[45:])
    write_video(tmp_path / "frozen.mp4", frames, rate=15, preset="ultrafast")
    watcher = Watcher(reader)
    with VideoFile(tmp_path / "frozen.mp4") as video:
        for frame in video.frames():
            watcher.see(frame)
    assert watcher.blind == "frozen"


def test_a_table_at_which_nothing_moves_is_watched_at_a_third_of_the_rate(reader, opening):
    watcher, looked = Watcher(reader), []
    for number in range(225):
        looked.append(watcher.wants(number / 15))
        watcher.see(Frame(number / 15, cv2.add(opening[0][1], grain(number % 20))))
        assert watcher.blind is None
    assert sum(looked[75:]) == 50


def test_a_small_knock_is_corrected_for_and_no_discard_is_lost(reader, opening, demo_truth):
    frames = ((t, image if t < FAULT_AT else shifted(image, 22, -14, 1.5)) for t, image in opening)
    watcher, report = watch(reader, frames)
    seen, true = (
        plays(e for e in events if e["type"] == "dahai" and e["t"] < 13.5)
        for events in (report["hands"][0]["events"], demo_truth["events"])
    )
    assert (seen, report["incidents"], watcher.blind) == (true, [], None)
