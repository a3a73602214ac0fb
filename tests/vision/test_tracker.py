from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

from models import CLASSES, NOT_A_TILE, Face
from models.simulator import Film, Script
from referee import parse_tiles
from tests.support.figures.cases import short_case
from tests.vision.sightings import Table
from tests.vision.table import SIZE, Frame, moves, watch
from vision.perceive.background import Background
from vision.perceive.faces import blank_if_found, lies_flat
from vision.perceive.look_plan import LookPlan
from vision.perceive.moves import last_bare
from vision.perceive.touches import Touches
from vision.perceive.tracker import Tracker
from vision.perceive.tracks import Sighting, Track
from vision.table.cells import CELLS, cells_around
from vision.table.plan import MAT_HALF, span


def finding(reader, find):
    return SimpleNamespace(name=reader.name, find=find, unlearnt=reader.unlearnt)


class Overlooking:
    """A reader whose detector misses the first discard whenever it sees two faces side by side."""

    def __init__(self, reader):
        self.name, self._find, self.overlooked = reader.name, reader.find, 0
        self.unlearnt = reader.unlearnt

    def find(self, image, least):
        boxes = self._find(image, least)
        faces = sorted(
            (f for f in self.name(image, boxes) if f.name == "7m"), key=lambda f: f.centre[0]
        )
        if len(faces) == 2 and not self.overlooked:
            self.overlooked += 1
            return [box for box in boxes if span(np.mean(box[0], axis=0), faces[0].centre) > 5]
        return boxes


def test_a_tile_laid_beside_its_twin_is_not_the_twin_moving(reader):
    play = moves(
        "dahai 0 7m; tsumo 1; dahai 1 E; tsumo 2; dahai 2 1p; tsumo 3; dahai 3 9s; tsumo 0;"
        "dahai 0 7m"
    )
    film = Film(Script(hands=[{"dealer": 0, "moves": play}]), 31, SIZE, 10)
    flawed = Overlooking(reader)
    _, report = watch(flawed, film.frames())
    assert flawed.overlooked == 1
    assert [e["pai"] for e in report["hands"][0]["events"] if e["type"] == "dahai"] == [
        "7m",
        "E",
        "1p",
        "9s",
        "7m",
    ]


def test_a_tile_laid_in_its_neighbours_shadow_on_a_dark_mat_has_its_own_time(reader):
    play = moves(
        "dahai 1 7m row=1; tsumo 2; dahai 2 E; tsumo 3; dahai 3 1p; tsumo 0; dahai 0 9s; tsumo 1;"
        "dahai 1 6m row=1"
    )
    film = Film(Script(hands=[{"dealer": 1, "moves": play}]), 1003, (1024, 864), 10)
    _, report = watch(reader, film.frames())

    def landings(events):
        return [event["t"] for event in events if event["type"] == "dahai"]

    assert landings(report["hands"][0]["events"]) == pytest.approx(
        landings(film.truth["events"]), abs=0.5
    )


@pytest.mark.parametrize(("found", "is_tile"), [(0.93, True), (0.4, False)])
def test_a_blank_face_is_believed_on_its_outline(found, is_tile):
    odds = (
        np.array([0.15, 0.85]) @ np.eye(len(CLASSES))[[CLASSES.index(x) for x in ("P", NOT_A_TILE)]]
    )
    face = blank_if_found(Face(np.zeros((4, 2)), found, odds))
    assert (face.is_tile, face.name == "P") == (is_tile, is_tile)


def test_a_discard_into_glare_that_always_hid_the_mat_is_dated_by_the_hand_that_laid_it(reader):
    case = short_case(4021)
    film = Film(case.script, 4021, case.size, case.rate, case.conditions)
    _, report = watch(reader, film.frames())
    found, true = (
        [e for e in events if e["type"] == "dahai"][-1]
        for events in (report["hands"][0]["events"], film.truth["events"])
    )
    assert (found["pai"], found["t"]) == (true["pai"], pytest.approx(true["t"], abs=0.5))


def test_a_tile_that_the_detector_finds_twice_is_one_discard(reader):
    twice = finding(reader, lambda *looked: reader.find(*looked) * 2)
    film = Film(Script(hands=[{"dealer": 0, "moves": moves("dahai 0 7m")}]), 31, SIZE, 10)
    watcher, _ = watch(twice, film.frames())
    assert [name for name, _ in watcher.view.tiles].count("7m") == 1


def test_a_discard_that_one_look_cannot_read_has_not_gone(reader):
    film = Film(Script(hands=[{"dealer": 0, "moves": moves("dahai 0 7m; tsumo 1")}]), 31, SIZE, 10)
    frames = list(film.frames())
    watcher, _ = watch(reader, frames)
    tracker, (end, picture) = watcher._observer.tracker, frames[-1]
    tracker._reader = SimpleNamespace(
        find=lambda *_: [], name=lambda image, boxes: reader.name(image * 0, boxes)
    )
    tracker.plan.ask(end)
    names = []
    for step in range(1, 15):
        watcher.see(Frame(end + step / 5, picture + np.uint8(step % 2)))
        tracker._reader = reader
        names.append([name for name, _ in watcher.view.tiles].count("7m"))
    assert names == [1] * 14


def test_a_tile_that_is_not_found_at_first_is_looked_for_again(reader):
    film = Film(Script(hands=[{"dealer": 0, "moves": moves("dahai 0 7m; tsumo 1")}]), 31, SIZE, 10)
    frames = list(film.frames())
    (_, before), (_, after) = frames[0], frames[-1]
    missed = []

    def find(image, least):
        boxes = reader.find(image, least)
        if missed or "7m" not in [face.name for face in reader.name(image, boxes)]:
            return boxes
        missed.append(True)
        return []

    # With no hand in the picture, nothing else asks for another look.
    laid = before.copy()
    laid[250:550, 300:600] = after[250:550, 300:600]
    stills = [(t / 10, (before if t < 20 else laid) + np.uint8(t % 2)) for t in range(40)]
    watcher, _ = watch(finding(reader, find), stills)
    assert missed
    assert "7m" in [name for name, _ in watcher.view.tiles]


@pytest.mark.parametrize(("seat", "column", "slid"), [(3, 4, True), (2, 5, False)])
def test_a_called_tiles_twin_in_the_next_river_did_not_slide_there(reader, seat, column, slid):
    table, tracker = Table(), Tracker(reader, Touches(count()), count())
    table.take(5, table.discard(1, 3, "6s", column=2, row=1), 2)
    table.discard(4.6, seat, "6s", column=column, row=1)
    tracker.tracks = [Track(face.track()) for face in table.tracks[-2:]]
    tracker._join_slides(6)
    assert len(tracker.tracks) == 2 - slid


def test_a_second_hand_laid_open_is_read_though_it_passes_for_an_arm(reader, monkeypatch):
    shows = [
        {"type": "show", "actor": seat, "tiles": parse_tiles(tiles)}
        for seat, tiles in ((0, "123456789m1122z"), (2, "123456789p3344z"))
    ]
    play = [*moves("dahai 0 7s; tsumo 1; dahai 1 8s"), *shows, *moves("press 1")]
    film = Film(Script(hands=[{"dealer": 0, "moves": play}]), 31, SIZE, 10)
    take_due = LookPlan.take_due

    def but_for_seat_two(plan, *given):
        return (cells for cells in take_due(plan, *given) if not cells[: CELLS // 6].any())

    monkeypatch.setattr(LookPlan, "take_due", but_for_seat_two)
    watcher, _ = watch(reader, film.frames())
    read = {track.name for track in watcher.hand_log().tracks}
    assert read >= {f"{number}p" for number in range(1, 10)}


@pytest.mark.parametrize(("was", "is_new"), [("P", True), ("7s", False)])
def test_a_clear_print_where_a_blank_seemed_to_lie_is_a_new_tile(reader, was, is_new):
    track = Track(Table().discard(1, 0, was).track())
    sighting = Sighting(track.place, track.axis, np.eye(len(CLASSES))[CLASSES.index("4s")])
    tracker = Tracker(reader, Touches(count()), count())
    fresh, gone = tracker._match(9, [sighting], [track], moved=True)
    assert len(fresh) == len(gone) == is_new


@pytest.mark.parametrize(("grasped", "since"), [(True, 30), (False, 2)])
def test_fingertips_date_a_tile_where_the_mat_has_long_not_shown(grasped, since):
    background = Background(2.0, np.full((CELLS, CELLS, 3), 140, np.uint8))
    background.covered_at[:], background.uncovered_at[:] = 30, 30.6
    assert last_bare(30.6, np.array([18.0, -83.0]), background, grasped) == since


@pytest.mark.parametrize(("past_the_edge", "lies"), [(10, True), (30, False)])
def test_a_meld_seen_from_a_slant_may_seem_just_past_the_mat(past_the_edge, lies):
    outline = Track(Table().lay(1, 0, "F", 300, MAT_HALF + past_the_edge).track()).outline()
    assert lies_flat(outline) == lies


def test_a_face_where_the_mat_has_shown_is_forgotten_between_hands(reader):
    table, tracker = Table(), Tracker(reader, Touches(count()), count())
    tracker.tracks = swept, lying = [
        Track(table.lay(1, seat, "N", 200, 320).track()) for seat in (0, 1)
    ]
    background = Background(0.0, np.full((CELLS, CELLS, 3), 140, np.uint8))
    background.bare_at[cells_around(swept.place, 14)] = 9
    tracker.forget_swept(background)
    assert tracker.tracks == [lying]


@pytest.mark.parametrize(("near", "lies"), [(34, False), (80, True)])
def test_a_die_on_the_console_is_never_followed_as_a_tile(near, lies):
    assert lies_flat(Track(Table().lay(1, 0, "P", 30, near).track()).outline()) == lies
