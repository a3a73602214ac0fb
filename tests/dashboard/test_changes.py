"""Staff can enter whatever the camera could have seen, and take it back."""

from dataclasses import replace

import pytest

from referee import HandStart, parse_tiles, with_ids
from tests.support.games import TANYAO_PINFU, Table, opening, won
from tests.support.stored import decide, incidents
from tests.support.story import Story

PAID = [25000, 27000, 23000, 25000]


@pytest.fixture
def table(dashboard):
    table = Table(dashboard.archive)
    table.new_game()
    return table


def moves(staff, hand=1, kind="dahai"):
    return [e for e in staff.get(f"/api/hands/{hand}/events").json() if e["type"] == kind]


def change(staff, hand=1, **body):
    answer = staff.post(f"/api/hands/{hand}/changes", json=body)
    assert answer.is_success, answer.text
    return answer.json()


def scores(staff):
    return staff.get("/api/games/1").json()["standing"]["scores"]


def test_a_correction_and_a_decision_follow_their_move_however_it_is_retold(table, staff):
    story = opening().presses(2)
    story.log = with_ids(story.log)
    table.plays(story, swept=False)
    change(staff, action="change", event=moves(staff)[1]["id"], fields={"pai": "7p"})
    decide(table.archive, 1, "dismiss")
    del story.log[1]
    table.retells(story, late=9)
    assert [move["pai"] for move in moves(staff)] == ["7p", "9m", "9m"]
    assert [i.status for i in incidents(table.archive, rule="button-press")] == ["dismissed"]


def test_a_correction_whose_move_is_no_longer_told_is_listed_as_lapsed(table, staff):
    table.plays(opening(), swept=False)
    change(staff, action="change", event=moves(staff)[3]["id"], fields={"pai": "7p"})
    table.retells(Story().discards(0, "9m"))
    entry = staff.get("/api/games/1/log").json()[-1]
    assert (entry["who"], entry["was"]["pai"], entry["lapsed"]) == ("Sato", "9m", True)


def test_a_missed_riichi_is_added_moved_and_undone(table, staff):
    table.plays(won(ura_markers=("F",)))
    draws = moves(staff, kind="tsumo")
    change(staff, action="add", after=draws[0]["id"], move={"type": "reach", "actor": 1})
    assert scores(staff) == [25000, 32700, 17300, 25000]  # A double riichi.
    riichi = moves(staff, kind="reach")[0]["id"]
    change(staff, action="move", event=riichi, after=moves(staff, kind="hora")[0]["id"])
    assert scores(staff) == PAID  # Too late to count.
    table.undoes("moved")
    table.undoes("added")
    assert scores(staff) == PAID
    table.undoes("undone")
    assert scores(staff) == [25000, 32700, 17300, 25000]


def test_adding_or_striking_out_a_discard_accuses_nobody(table, staff):
    story = Story().discards(0, "1m", row=0)
    for turn in range(1, 28):
        story.draws(turn % 4).discards(turn % 4, "1m", row=turn // 24)
    table.plays(story)
    change(staff, action="strike", event=moves(staff)[1]["id"])
    change(
        staff,
        action="add",
        after=moves(staff)[5]["id"],
        move={"type": "dahai", "actor": 2, "pai": "E"},
    )
    assert (len(moves(staff)), incidents(table.archive)) == (28, [])
    (struck,) = staff.get("/api/hands/1/events?struck=true").json()
    change(staff, action="change", event=struck["id"], fields={})
    assert len(moves(staff)) == 29


@pytest.mark.parametrize(
    "win",
    [
        {"han": 2, "fu": 30},
        {"points": 2000},
        {"tiles": parse_tiles(TANYAO_PINFU), "pai": "4s"},
    ],
)
def test_a_win_that_was_not_seen_is_given_in_any_of_three_ways(table, staff, win):
    table.plays(opening())
    staff.post("/api/hands/1/answers", json={"wins": [{"actor": 1, "target": 2} | win]})
    assert scores(staff) == PAID


def test_staff_overrule_who_dealt_in_and_say_who_was_tenpai(table, staff):
    table.plays(won())
    staff.post("/api/hands/1/answers", json={"wins": [{"actor": 1, "target": 3, "pai": "4s"}]})
    assert scores(staff) == [25000, 27000, 25000, 23000]
    staff.post("/api/hands/1/answers", json={"ending": "exhaustive", "tenpai": [0], "riichi": [0]})
    assert scores(staff) == [27000, 24000, 24000, 24000]


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ({}, "empty"),
        ({"ending": "win"}, "who won"),
        ({"wins": [{"actor": 1, "target": 2, "han": 2}]}, "the fu"),
        ({"wins": [{"actor": 1, "target": 1, "points": 500}]}, "the dealer pays"),
        ({"wins": [{"actor": 1, "target": 2, "tiles": ["1m"] * 13, "pai": "1m"}]}, "do not win"),
        ({"ura_markers": ["0z"]}, "names of tiles"),
    ],
)
def test_an_answer_that_cannot_be_is_refused_and_leaves_nothing(table, staff, body, said):
    table.plays(opening())
    before = staff.get("/api/games/1/log").json()
    assert said in staff.post("/api/hands/1/answers", json=body).json()["detail"]
    assert staff.get("/api/games/1/log").json() == before


def test_a_hand_in_play_cannot_be_probed_or_opened_by_an_answer(table, staff):
    table.plays(won(riichi=True), swept=False)
    assert staff.get("/api/games/1").json()["questions"] == []
    for body in ({"ura_markers": ["1m"]}, {"wins": [{"actor": 1, "target": 2}]}):
        assert staff.post("/api/hands/1/answers", json=body).status_code == 409
    shown = {"type": "show", "actor": 0, "tiles": parse_tiles(TANYAO_PINFU)}
    body = {"action": "add", "after": moves(staff)[0]["id"], "move": shown}
    assert staff.post("/api/hands/1/changes", json=body).status_code == 409
    table.plays(opening(), swept=False)
    staff.post("/api/hands/2/answers", json={"ending": "abort"})
    staff.delete("/api/tables/1/game")
    assert not staff.get("/api/hands/2").json()["over"]


def test_a_hand_that_staff_add_unmasks_none_of_the_hand_in_play(table, staff):
    table.plays(opening(), swept=False)
    staff.post("/api/hands/1/answers", json={"ending": "abort"})
    staff.post("/api/games/1/hands", json={"ending": "abort"})
    table.enters("conduct", 0, hand="last")
    assert [clip.open_until for clip in table.archive.evidence.wanted()] == [0]


def test_a_hand_cut_in_two_is_joined_with_its_incidents(table, staff):
    table.plays(opening(), swept=False)
    rest = won()
    rest.log[0] = replace(rest.log[0], oya=None, dora_marker=None)
    table.plays(rest.staff_enter(3, "conduct"))
    assert table.game.stale
    assert change(staff, hand=2, action="join")["id"] == 1
    assert (scores(staff), table.game.stale, len(moves(staff))) == (PAID, False, 11)
    assert [i.hand_id for i in incidents(table.archive)] == [1]
    table.undoes("joined")
    assert [hand["id"] for hand in staff.get("/api/hands").json()] == [2, 1]
    assert [i.hand_id for i in incidents(table.archive)] == [2]


def test_two_hands_told_as_one_are_split(table, staff):
    story = won()
    second = won(dealer=1, winner=2, payer=3)
    for event in second.log:
        if not isinstance(event, HandStart):
            story.t += 1
            story.log.append(replace(event, when=type(event.when).at(story.t)))
    table.plays(story)
    made = change(staff, action="split", event=moves(staff)[7]["id"])
    assert (made["number"], made["result"]["question"]["needs"]) == (1, ["dora"])
    staff.post(f"/api/hands/{made['id']}/answers", json={"dora_markers": ["F"]})
    assert scores(staff) == [25000, 27000, 25000, 23000]
    table.undoes("split")
    assert scores(staff) == PAID
