"""The referee against 700 real games."""

import re

import pytest

import referee
import tenkame
from tests.support.figures.planting import PLANTERS
from tests.support.figures.records import adds_up, score_altered, score_records, tenhou_files
from tests.support.story import changed

TENHOU = referee.load_rule_book("tenhou")


@pytest.fixture(scope="module")
def files(shared):
    return tenhou_files(shared / "logs")


def read(path):
    return referee.read_record(path.read_bytes())


def test_no_incident_the_recorded_deltas_and_twins_alike(files):
    score = score_records(files)
    assert score.counts["deltas"] > 8000
    assert score.counts["twins"] > 200
    assert score.counts["adds up"] == len(files)
    assert score.mistakes == ["tenhou6/4p-3949e21e.json hand 0: deltas"]


@pytest.mark.parametrize("rules", ["yonma", "sanma"])
def test_the_ledger_adds_up_under_another_book_too(shared, files, rules):
    for path in (*files[::25], shared / "logs" / "mjai" / "3p-15ad49da.jsonl"):
        assert adds_up(tenkame.judge(path, rules=rules)), path


def test_a_game_without_its_sticks_is_paid_the_same(files):
    carried = 0
    for path in [path for path in files if path.parent.name == "mjai"][::8]:
        text = path.read_text(encoding="utf-8")
        carried += len(re.findall(r'"kyotaku": ?[1-9]', text))
        record = referee.read_record(re.sub(r'"kyotaku": ?\d+,', "", text).encode())
        hands = referee.judge(record.events, TENHOU).hands
        assert {hand.start.kyotaku for hand in hands} == {None}
        assert [hand.result.deltas for hand in hands] == record.stated, path
    assert carried > 5


def test_the_one_record_we_differ_from_loses_a_riichi_stick(shared):
    record = read(shared / "logs" / "tenhou6" / "4p-3949e21e.json")
    result = referee.judge(record.events, TENHOU).hands[0].result
    assert result.deposits == [0, 0, 1000, 0]
    assert sum(record.stated[0]) == 0
    assert [a - b for a, b in zip(result.deltas, record.stated[0], strict=True)] == [1000, 0, 0, 0]


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("mjlog/4p-31b3bf33.mjlog", changed("tenhou", "scoring", round_up_to_mangan=True)),
        (
            "mjlog/4p-f2987acf.mjlog",
            changed("tenhou", "scoring", round_up_to_mangan=True, counter=1500),
        ),
        ("mjlog/4p-b32e000a.mjlog", TENHOU),
        ("mjlog/4p-ecb19c57.mjlog", TENHOU),
        (
            "tenhou6/3p-1fb78cb5.json",
            changed("tenhou", "play", kokushi_robs_closed_kan=True).model_copy(
                update={"three_players": None}
            ),
        ),
        ("tenhou6/4p-12eefa57.json", TENHOU),
        ("tenhou6/4p-525896bd.json", TENHOU),
        ("tenhou6/4p-741d9067.json", TENHOU),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_lobbies_and_sites_agree_under_their_own_rules(shared, name, rules):
    record = read(shared / "logs" / name)
    judgement = referee.judge(record.events, rules)
    assert ([hand.result.deltas for hand in judgement.hands], judgement.incidents) == (
        record.stated,
        [],
    )


def test_each_next_hand_and_each_games_end_is_foreseen(files):
    ended = 0
    for path in (path for path in files[::2] if path.parent.name == "mjlog"):
        record = read(path)
        first = next(e for e in record.events if isinstance(e, referee.HandStart))
        stated = referee.judge(record.events, TENHOU)
        bare = [
            referee.HandStart(
                when=e.when, seats=e.seats, oya=e.oya, tehais=e.tehais, dora_marker=e.dora_marker
            )
            if isinstance(e, referee.HandStart) and e is not first
            else e
            for e in record.events
        ]
        foreseen = referee.judge(bare, TENHOU)
        assert [hand.position for hand in foreseen.hands] == [
            hand.position for hand in stated.hands
        ], path
        if record.final_scores:
            ended += 1
            assert (foreseen.games[0].over, list(foreseen.games[0].position.scores)) == (
                True,
                record.final_scores,
            ), path
    assert ended > 250


def test_planted_fouls_are_found_and_hidden_tiles_raise_none(files):
    score = score_altered(files, planted_each=12, filmed_every=5)
    assert score.mistakes == []
    assert all(score.counts[rule] == 12 for rule in PLANTERS), score.counts


@pytest.mark.parametrize("export", [referee.to_mjai, referee.to_tenhou6])
def test_exported_games_read_back_the_same(files, export):
    for path in files[::12]:
        judgement = referee.judge(read(path).events, TENHOU)
        again = referee.read_record(export(judgement, TENHOU)[0].encode())
        assert referee.judge(again.events, TENHOU).to_json(False) == judgement.to_json(False), path
        assert again.stated == [hand.result.deltas for hand in judgement.hands], path
