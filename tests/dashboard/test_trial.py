"""The self-check on the floor, the drill, spot checks, and the trial's pass mark."""

import time
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import pytest

from dashboard import SeenHand, Spell
from dashboard.archive import drills
from dashboard.archive.self_checks import remedy_for
from dashboard.archive.trials import TrialCounts
from dashboard.web.trial_report import Share
from referee import Discard, Draw, HandEnd, Signal, When
from referee.self_check import SelfCheck
from tests.dashboard.shop import pressed_by, won
from tests.support.story import Story

TILES = [f"{number}{suit}" for suit in "mps" for number in range(1, 10)] * 2


def report(client):
    return client.get("/api/tables/1/trial").json()


def plays(dashboard, stories):
    """Hands of an hour ago, each a game of its own."""
    for story in stories:
        rules, key = dashboard.shop.rules("yonma"), str(dashboard.archive.revision())
        log = story.add(HandEnd).log
        dashboard.archive.hands.store(
            SeenHand(key, 0, "1", "1", rules, log, True, time.time() - 3600)
        )
        dashboard.archive.games.end("1")
    dashboard.archive.self_checks.catch_up()


def glared():
    story = Story().discards(0, "1m")
    for turn in range(1, 11):
        story.turn(turn % 4, "?", "?" if turn % 4 == 1 else TILES[turn])
    return story.ron(3)


def test_a_table_turns_amber_when_its_hands_stop_adding_up_and_recovers(dashboard, staff):
    plays(dashboard, [won() for _ in range(4)] + [glared(), glared()])
    assert "do not add up" not in staff.get("/").text
    plays(dashboard, [glared()])
    assert "do not add up. One river reads badly" in staff.get("/").text
    told = report(staff)
    assert (told["adding_up"]["part"], told["faults"]) == (4, {"tiles": 3})
    assert [(day[1]["part"], day[1]["whole"]) for day in told["by_day"]] == [(4, 7)]
    plays(dashboard, [won() for _ in range(3)])
    assert "do not add up" not in staff.get("/").text


def test_a_hand_is_checked_against_the_next_dealer_and_not_while_it_is_played(dashboard, staff):
    dashboard.sees(won(), swept=True)  # Seat 1 won, and so deals next.
    dashboard.sees(Story(dealer=0).discards(0, "1m"), key="next")
    assert report(staff)["adding_up"]["whole"] == 0
    dashboard.sees(Story(dealer=0).discards(0, "1m"), key="next", swept=True)
    assert report(staff)["adding_up"]["whole"] == 1


@pytest.mark.parametrize(
    ("doubtful", "remedy"),
    [
        ([(2, tile) for tile in TILES[:10]], "glare"),
        ([(seat, tile) for seat in range(4) for tile in ("1s", "P")], "learn"),
        ([(n % 4, tile) for n, tile in enumerate(TILES[:10])], "focus"),
        ([(n, tile) for n, tile in enumerate(["1m", "2m", "3m", "3m"])], "focus"),
        ([(0, "?")], "view"),
    ],
)
def test_the_remedy_follows_from_which_tiles_read_badly(doubtful, remedy):
    assert remedy_for([SelfCheck(("tiles",), 100, tuple(doubtful))]) == remedy


def test_a_table_in_a_trial_says_so_and_it_alone_is_silent(dashboard, staff, manager):
    assert "Begin with a silent trial?" in manager.get("/settings/tables/1").text
    assert staff.put("/api/tables/1/trial", json={"silent": True}).status_code == 403
    manager.put("/api/tables/1/trial", json={"silent": True})
    for table in "12":
        dashboard.sees(pressed_by(2), table)
    assert staff.get("/").text.count("In a silent trial") == 1
    assert [alert["link"] for alert in staff.get("/api/live").json()["alerts"]] == ["/incidents/2"]
    manager.put("/api/tables/1/trial", json={"silent": False})
    assert len(staff.get("/api/live").json()["alerts"]) == 2


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(later=0.0, time=lambda: time.time() + clock.later)
    monkeypatch.setattr(drills, "time", clock)
    return clock


def drill(dashboard, client, clock, change=lambda event: event):
    """A turn takes 2 s, and `change` is what the camera makes of each event."""
    story = Story().discards(0, TILES[0], row=0)
    for turn in range(1, 31):
        story.draws(turn % 4).discards(turn % 4, TILES[turn], row=int(turn > 24))
    story.presses(2)
    log = [replace(e, when=When.at(e.when.t - 1.8)) if e is story.log[26] else e for e in story.log]
    log = sorted(filter(None, map(change, log)), key=lambda event: event.when.t)
    dashboard.shop.health["1"] = {"t": 0}
    client.post("/api/tables/1/drill")
    began = client.get("/api/tables/1/drill").json()["at"]
    rules = dashboard.shop.rules("yonma")
    dashboard.archive.hands.store(SeenHand("drill", 0, "1", "1", rules, log, False, began))
    assert client.get("/api/live").json()["alerts"] == []
    for step, t in zip(drills.STEPS, (15.5, 22, 31.5, 47.5, 55.5, 60, 70), strict=True):
        assert f'id="step-{step}"' in client.get("/tables/1/drill").text
        dashboard.shop.health["1"], clock.later = {"t": t}, t
        for _ in range(2):  # Tapped twice.
            state = client.put("/api/tables/1/drill", json={"step": step}).json()["state"]
    assert state == "settling"
    clock.later += drills.SETTLES_S
    return client.get("/api/tables/1/drill").json()


def test_a_drill_that_is_followed_passes_and_leaves_no_incident_behind(dashboard, staff, clock):
    result = drill(dashboard, staff, clock)
    caught = [(each["rule"], each["seat"]) for step in result["done"] for each in step["caught"]]
    assert caught == [("premature-draw", 1), ("six-per-row", 0), ("button-press", 2)]
    assert result["state"] == "passed"
    assert staff.get("/api/incidents?status=open").json() == []
    assert staff.get("/api/tables/1").json()["game"] is None
    told = report(staff)
    assert (told["marks"]["drill"], told["sure"]["dismissed"]) == ("good", 0)
    assert staff.get("/tables/1/drill").text.count("Caught:") == 3


def early_at(t):
    def change(event):
        is_that = isinstance(event, Draw) and event.when.t == t
        return replace(event, when=When.at(t - 1.8)) if is_that else event

    return change


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (lambda e: None if isinstance(e, Signal) else e, "Missed. Check the link"),
        (lambda e: replace(e, reading=0.4) if isinstance(e, Discard) else e, "Focus the camera"),
        (lambda e: e if e.when.t < 6 else None, "Focus the camera"),
        (early_at(18), "False: "),
    ],
    ids=["no press", "blurred", "hardly a tile", "look-alike accused"],
)
def test_a_drill_that_is_not_followed_fails_and_says_why(dashboard, staff, clock, change, why):
    assert drill(dashboard, staff, clock, change)["state"] == "failed"
    assert why in staff.get("/tables/1/drill").text
    assert report(staff)["verdict"] == "not-yet"


def test_a_drill_in_the_dark_names_that(dashboard, staff, clock):
    dashboard.archive.spells.store(
        Spell(table="1", footage="1", start=5, end=70, at=0, cause="dark")
    )
    result = drill(dashboard, staff, clock, lambda e: e if e.when.t < 5 else None)
    assert (result["state"], result["blind"], result["remedy"]) == ("failed", ["dark"], None)


def test_a_drill_that_is_left_ends_by_itself_and_steps_cannot_be_skipped(staff, clock):
    first = staff.post("/api/tables/1/drill").json()["id"]
    assert staff.post("/api/tables/1/drill").json()["id"] == first
    assert staff.put("/api/tables/1/drill", json={"step": "press"}).status_code == 409
    assert "In a drill" in staff.get("/").text
    clock.later = 31 * 60
    assert "In a drill" not in staff.get("/").text
    assert staff.get("/api/tables/1/drill").json()["state"] == "stopped"


def test_three_moments_a_day_are_offered_from_hands_that_are_over(dashboard, staff):
    dashboard.sees(won(), key="in play")
    assert staff.get("/api/tables/1/spot-checks").json() is None
    assert staff.post("/api/tables/1/spot-checks", json={"hand": 1, "verdict": "right"}).is_error
    plays(dashboard, [won() for _ in range(6)])
    offered = set()
    for verdict in ("right", "unclear", "wrong", "right"):
        moment = staff.get("/api/tables/1/spot-checks").json()
        assert f'data-hand="{moment["hand"]}"' in staff.get("/tables/1/spot-check").text
        offered.add(moment["hand"])
        for _ in range(2):
            staff.post(
                "/api/tables/1/spot-checks", json={"hand": moment["hand"], "verdict": verdict}
            )
    assert (len(offered), staff.get("/api/tables/1/spot-checks").json()) == (4, None)
    assert report(staff)["spot_checks"] == Share.of(2, 3).model_dump()


def test_the_report_keeps_sure_from_review_and_the_camera_from_staff(dashboard, staff):
    dashboard.sees(pressed_by(2), swept=True)
    dashboard.sees(pressed_by(1), swept=True, key="false")
    dashboard.sees(Story().discards(0).presses(2, after=30), key="doubtful")
    for incident, action in ((1, "confirm"), (2, "dismiss")):
        staff.post(f"/api/incidents/{incident}/decisions", json={"action": action, "version": 0})
    dashboard.shop.health["1"] = {"t": 40}
    for rule in ("button-press", "premature-draw", "conduct"):  # The camera saw the first.
        staff.post("/api/tables/1/fouls", json={"rule": rule, "seat": 0})
    for _ in range(2):
        staff.post("/api/tables/1/misses", json={"rule": "six-per-row"})
    staff.delete("/api/tables/1/misses")
    told = report(staff)
    assert [told["sure"][key] for key in ("confirmed", "dismissed", "open")] == [1, 1, 0]
    assert told["review"]["open"] == 1
    assert (told["missed_entered"], told["missed_noted"], told["by_staff_alone"]) == (1, 1, 1)
    assert told["caught"] == {"part": 1, "whole": 3, "low": 0.0615, "high": 0.7923}


@pytest.mark.parametrize(
    ("changed", "verdict"),
    [
        ({}, "switch-on"),
        ({"hands": 60}, "too-early"),
        ({"raised": Counter({("sure", "open", "six-per-row"): 1})}, "too-early"),
        ({"raised": Counter({("sure", "dismissed", "six-per-row"): 2})}, "not-yet"),
        ({"raised": Counter({("review", "dismissed", "six-per-row"): 9})}, "switch-on"),
        ({"spot_checks": Counter(right=5)}, "too-early"),
        ({"spot_checks": Counter(right=8, wrong=2)}, "not-yet"),
        ({"entered": Counter({"premature-draw": 4})}, "not-yet"),
        ({"adding_up": 70}, "not-yet"),
    ],
)
def test_the_pass_mark(dashboard, staff, monkeypatch, changed, verdict):
    archive, changed = dashboard.archive, dict(changed)
    adding_up = changed.pop("adding_up", 90)
    checks = [(time.time(), SelfCheck(("wall",) * (n >= adding_up), 9, ())) for n in range(100)]
    counts = replace(TrialCounts(120, Counter(), Counter(), Counter(right=12)), **changed)
    passed = drills.Drill(
        id=1,
        at=0,
        state="passed",
        steps=[],
        done=[],
        discards=30,
        doubtful=0,
        blind=[],
        remedy=None,
    )
    monkeypatch.setattr(archive.trials, "counts", lambda *_: counts)
    monkeypatch.setattr(archive.self_checks, "since", lambda *_: checks)
    monkeypatch.setattr(archive.drills, "latest", lambda _: passed)
    assert f'data-verdict="{verdict}"' in staff.get("/tables/1/trial").text


def test_a_table_on_another_pc_is_not_marked_on_spot_checks(dashboard, staff):
    assert "spot-checks" in report(staff)["marks"]
    dashboard.shop.health["1"] = {"box": "annex"}
    assert "spot-checks" not in report(staff)["marks"]
