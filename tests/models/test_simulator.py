import json
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from pydantic import ValidationError

from models.simulator import CONDITIONS, Film, Move, Script, rehearse, seeded_script
from models.simulator.furniture import Stick
from models.simulator.tiles import Tile
from referee import FLOWER, KINDS, RED_FIVES, kind_of, parse_tiles
from tenkame.simulate import load_script

SMALL = (320, 240)
FOULS = ("short-row", "long-row", "premature-draw", "button-press")
STORED = Path(__file__).parent / "simulator_v1"  # Written by the first release.


@pytest.mark.parametrize("tile", [*KINDS, *RED_FIVES, FLOWER])
def test_a_script_takes_every_tile_by_its_own_name(tile):
    assert Move(type="dahai", actor=0, pai=tile).pai == tile


def test_a_seed_always_gives_the_same_film_and_another_seed_another():
    first, again, other = (Film(seeded_script(seed, turns=2), seed, SMALL) for seed in (1, 1, 2))
    assert first.truth == again.truth != other.truth
    assert np.array_equal(next(first.frames())[1], next(again.frames())[1])


@pytest.mark.parametrize("seed", range(8))
def test_fouls_come_on_demand_and_only_then(seed):
    players = 3 + seed % 2
    clean = Film(seeded_script(seed, players=players, hands=2, turns=50), seed, SMALL).truth
    assert clean["incidents"] == []
    dirty = Film(seeded_script(seed, players=players, turns=40, fouls=FOULS), seed, SMALL).truth
    rules = Counter(incident["rule"] for incident in dirty["incidents"])
    assert rules == {"six-per-row": 2, "premature-draw": 1, "button-press": 1}


@pytest.mark.parametrize("seed", range(20))
def test_seeded_play_shows_no_fifth_tile_of_a_kind(seed):
    moves = seeded_script(seed, players=3 + seed % 2, turns=50).hands[0].moves
    tiles = [tile for move in moves for tile in [move.pai, *move.consumed] if tile]
    assert max(Counter(map(kind_of, tiles)).values()) <= 4


def test_every_condition_at_once_changes_the_timing_and_not_the_play():
    script = seeded_script(4, hands=2, turns=12)
    plain, hard = Film(script, 4, SMALL, 0.1), Film(script, 4, SMALL, 0.1, CONDITIONS)
    moves = [
        [(e["type"], e["actor"], e.get("pai")) for e in f.truth["events"]] for f in (plain, hard)
    ]
    assert moves[0] == moves[1]
    assert hard.duration > plain.duration
    assert len(hard.truth["blind"]) == 1
    times = [t for t, _ in hard.frames()]
    assert times == sorted(times) != [t for t, _ in plain.frames()][: len(times)]


def test_a_scripted_draw_is_as_early_as_asked():
    moves = [
        {"type": "dahai", "actor": 0, "pai": "E"},
        {"type": "tsumo", "actor": 1},
        {"type": "dahai", "actor": 1, "pai": "5pr"},
        {"type": "tsumo", "actor": 2, "early": 0.8},
    ]
    truth = Film(Script(hands=[{"dealer": 0, "moves": moves}]), 0, SMALL).truth
    draw, discard = truth["events"][-2:]
    assert (draw["type"], discard["pai"]) == ("tsumo", "5pr")
    assert discard["t"] - draw["t"] == pytest.approx(0.8, abs=0.02)


@pytest.mark.parametrize(
    ("move", "message"),
    [
        ({"type": "dahai", "actor": 0, "pai": "0z"}, "the honours are 1z to 7z"),
        ({"type": "dahai", "actor": 0}, "needs pai"),
        ({"type": "pon", "actor": 0, "consumed": ["E", "E"]}, "must follow a discard"),
        ({"type": "kakan", "actor": 0, "pai": "E"}, "needs an earlier pon"),
    ],
)
def test_an_unplayable_script_is_refused(move, message):
    with pytest.raises(ValidationError, match=message):
        Script(hands=[{"dealer": 0, "moves": [move]}])


def test_a_turned_camera_loses_no_tile_when_a_hand_is_laid_open():
    film = Film(seeded_script(1, turns=1), 1, (480, 432), 1, {"rotation"})
    discard = Tile("E", np.array([0.0, 160.0]))
    blank = film._table.draw(film._camera)
    at_once, in_steps = blank.copy(), blank.copy()
    for still in (at_once, in_steps):
        film._repaint(still, np.array([discard.place]), [discard], film._sets[0], False)
    film._repaint(in_steps, np.array([[-170, 300], [170, 300]]), [discard], film._sets[0], False)
    near = film._camera.area_around(np.array([[*discard.place, 0]]), 12)
    assert np.abs(in_steps[near] - blank[near].astype(int)).mean() > 30
    assert np.abs(in_steps[near] - at_once[near].astype(int)).mean() < 3


def test_a_version_1_script_is_acted_as_its_stored_truth_says():
    stored = json.loads((STORED / "film.truth.json").read_text(encoding="utf-8"))
    truth = Film(load_script(STORED / "script.json"), 5, SMALL).truth
    assert {key: truth[key] for key in stored} == stored


@pytest.mark.parametrize("seed", range(6))
def test_habits_commit_no_foul_and_leave_every_tile_in_one_place_at_a_time(seed):
    script = seeded_script(seed, players=3 + seed % 2, hands=2, turns=30)
    performance = rehearse(script, seed, set(CONDITIONS) - {"dealt-by-hand"})
    assert performance.truth.incidents == []
    stage = performance.stage
    for hand in (*stage.hands.values(), *stage.off_hands.values()):
        assert hand.times == sorted(hand.times)
    in_time_order = {number: x for _, number, x in sorted(stage.changes, key=lambda c: c[0])}
    assert {number for number, thing in in_time_order.items() if thing} == set(stage.lying)
    for glide in stage.glides:
        assert not [
            t for t, n, _ in stage.changes if n == glide.number and glide.start < t < glide.end
        ]


def after_the_win(performance, kind):
    won = performance.truth.events[-1]["t"]
    return [x for t, _, x in performance.stage.changes if t > won + 0.01 and isinstance(x, kind)]


def laid_open(performance):
    won = performance.truth.events[-1]["t"]
    return [x.name for t, _, x in performance.stage.changes if x and round(t, 2) == won]


def off_hand_moves(performance):
    return any(len(hand.times) > 1 for hand in performance.stage.off_hands.values())


WINNING = list(parse_tiles("123456789p1122z"))
SIGNS = {
    "slid-discards": lambda p: any(g.after.pose == "up" for g in p.stage.glides),
    "wall-pushing": lambda p: any(g.after.angle != g.before.angle for g in p.stage.glides),
    "wall-parting": lambda p: any(g.after.pose == "down" for g in p.stage.glides),
    "two-handed": off_hand_moves,
    "resting": off_hand_moves,
    "resting-on-tiles": off_hand_moves,
    "fidgeting": off_hand_moves,
    "covered-shows": off_hand_moves,
    "unsorted-shows": lambda p: laid_open(p)[:13] != WINNING,
    "winning-tile-apart": lambda p: len(laid_open(p)) == 13,
    "winning-tile-among": lambda p: laid_open(p)[-1] != "E",
    "paying": lambda p: after_the_win(p, Stick),
    "peeking": lambda p: after_the_win(p, Tile),
    "pushing-over": lambda p: len(after_the_win(p, Tile)) >= 13,
    "dealer-draws": lambda p: p.truth.events[0]["type"] == "tsumo",
    "passers-by": lambda p: p.stage.passes,
}


@pytest.mark.parametrize("habit", SIGNS)
def test_a_habit_shows_when_it_is_named_and_not_otherwise(habit):
    turns = [
        Move(type=kind, actor=turn % 4, pai="9m")
        for turn in range(12)
        for kind in ("tsumo", "dahai")
    ]
    win = Move(type="hora", actor=0, tiles=WINNING, pai="E")
    moves = [*turns[1:], turns[0], win, Move(type="press", actor=1)]
    script = Script(hands=[{"dealer": 0, "moves": moves}])
    assert any(SIGNS[habit](rehearse(script, seed, {habit})) for seed in range(5))
    assert not SIGNS[habit](rehearse(script, 0))


def test_a_winning_tile_is_laid_apart_only_after_the_other_hand_has_drawn_it():
    turns = [
        Move(type=kind, actor=n % 4, pai="9m") for n in range(8) for kind in ("tsumo", "dahai")
    ]
    moves = [*turns[1:], turns[0], Move(type="hora", actor=0, tiles=WINNING, pai="E")]
    for seed in range(12):
        script = Script(hands=[{"dealer": 0, "moves": moves}])
        events = rehearse(script, seed, {"two-handed", "winning-tile-apart"}).truth.events
        assert max(events, key=lambda event: event["t"])["type"] == "hora"


def test_quick_draws_come_from_a_twentieth_of_a_second_after_a_slid_discard_first_touches():
    performance = rehearse(seeded_script(2, turns=50), 2, {"quick-draws", "slid-discards"})
    turns = [
        (discard["t"], draw["t"])
        for discard, draw in pairwise(performance.truth.events)
        if (discard["type"], draw["type"]) == ("dahai", "tsumo")
    ]
    assert 0.04 <= min(draw - discard for discard, draw in turns) < 0.08
    glides = performance.stage.glides
    assert sum(any(g.start < draw < g.end for g in glides) for _, draw in turns) >= 3


def test_a_script_typed_on_a_japanese_keyboard_is_the_same_script(tmp_path):
    text = (STORED / "script.json").read_text(encoding="utf-8")
    for clean, typed in (
        ('"E"', '"東"'),
        ("9p", "９ｐ"),
        ("dahai", "ＤＡＨＡＩ"),
        ("pon", " Pon "),
    ):
        text = text.replace(clean, typed)
    (tmp_path / "台本.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert load_script(tmp_path / "台本.json") == load_script(STORED / "script.json")
