"""Real hands acted out in the simulator, and told from sightings with no pixels."""

import pytest

from models.simulator import HandScript, Move, Script, rehearse
from referee import KINDS, judge, load_rule_book
from tests.support.figures.cases import real_case
from tests.support.figures.false_alarms import false_alarms, judged, recoveries
from tests.support.figures.records import tenhou_files
from tests.support.figures.sightings import Glimpses, Slips
from tests.support.figures.videos import VideoScore
from vision.decode.story import decode_hand


@pytest.fixture(scope="module")
def records(shared):
    return tenhou_files(shared / "logs")


@pytest.mark.parametrize("seed", range(12))
def test_a_hand_seen_well_is_told_move_for_move_with_its_fouls_and_its_score(records, seed):
    case = real_case(records, seed, fouls=seed % 2 == 1)
    performance = rehearse(case.script, seed, case.conditions)
    glimpses = Glimpses(performance, seed, Slips())
    judgement, score = judged(case, performance, glimpses, glimpses.end), VideoScore()
    truth = vars(performance.truth) | {
        "events": sorted(performance.truth.events, key=lambda e: e["t"])
    }
    score.add("hand", truth, judgement.to_json())
    assert score.mistakes == []
    assert case.hands[0]["deltas"] in (None, judgement.hands[0].result.deltas)


@pytest.mark.parametrize("seed", [0, 5, 7])
def test_no_moment_of_a_legal_hand_or_of_its_sweeping_shows_an_incident(records, seed):
    case = real_case(records, seed, fouls=False, count=2)
    performance = rehearse(case.script, seed, {"late-pickup"})
    glimpses = Glimpses(performance, seed, Slips())
    moments = [tick / 2 for tick in range(int(2 * glimpses.end) + 2)]
    assert [t for t in moments[-80:] if judged(case, performance, glimpses, t).incidents] == []


def test_missed_misread_and_invented_tiles_accuse_no_one_for_sure(records):
    slips = Slips(
        missed=0.005,
        misread=0.005,
        invented=0.003,
        draw_missed=0.05,
        slide_missed=0.003,
        shadow=0.1,
    )
    counts, mistakes = false_alarms(records, 2000, slips, 500)
    assert counts["sure"] == 0, mistakes
    assert counts["review"] <= 2, mistakes


def test_with_one_move_deleted_the_story_is_right_again_within_two_turns(records):
    assert recoveries(records, 12, 500)[1] == []


@pytest.mark.parametrize(
    ("turns", "last", "rule"),
    [
        (66, {"type": "dahai", "pai": "E", "riichi": True}, None),
        (67, {"type": "dahai", "pai": "E", "riichi": True}, "riichi-without-draw"),
        (69, {"type": "ankan", "consumed": ["E"] * 4}, None),
        (70, {"type": "ankan", "consumed": ["E"] * 4}, "last-tile-kan"),
    ],
)
def test_the_wall_is_counted_though_some_draws_go_unseen(turns, last, rule):
    moves = []
    for turn in range(turns):
        moves += [Move(type="tsumo", actor=turn % 4)] * (turn > 0)
        moves += [Move(type="dahai", actor=turn % 4, pai=KINDS[turn % 27])]
    moves[-1] = Move(actor=moves[-1].actor, **last)
    performance = rehearse(Script(hands=[HandScript(dealer=0, moves=moves)]), 1)
    glimpses = Glimpses(performance, 1, Slips(draw_missed=0.1))
    book = load_rule_book("tenhou")
    incidents = judge(decode_hand(glimpses.log, book), book).incidents
    assert [(i.rule, i.certainty) for i in incidents] == [(rule, "review")] * bool(rule)
