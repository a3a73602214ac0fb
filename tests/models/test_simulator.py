from collections import Counter

import numpy as np
import pytest
from pydantic import ValidationError

from models.simulator import CONDITIONS, FOULS, Film, Script, seeded_script
from models.simulator.tiles import Tile
from referee import kind_of

SMALL = (320, 240)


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
        ({"type": "dahai", "actor": 0, "pai": "0z"}, "is not a tile"),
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
