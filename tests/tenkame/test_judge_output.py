"""What `tenkame judge` says of money: the standing, questions, records' figures and the ledger."""

import json

import pytest
from typer.testing import CliRunner

import tenkame
from dashboard import Archive
from referee import to_mjai
from tenkame.cli import app
from tests.dashboard.shop import Dashboard
from tests.referee.test_exports import won
from tests.referee.test_records import MJAI, with_lines
from tests.support.games import Table
from tests.support.story import Story
from tests.tenkame.test_mistakes import saved


def judged(*arguments):
    result = CliRunner().invoke(app, ["judge", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return " ".join(result.stdout.split())


@pytest.fixture
def film(monkeypatch, tmp_path):
    """A video in which seat 0 wins 7,700 from seat 1, and then deals and wins 5,800 from seat 2."""
    story = won().deals(0, dora_marker="8m").discards(0, "W").turn(1, "?", "W").turn(2, "?", "4s")
    story.shows(0, "123456p 56789s 99m").ron(0)
    monkeypatch.setattr("tenkame.judging.watch_video", lambda *_, **__: story.log)
    (tmp_path / "film.mp4").write_bytes(b"\0\0\0\x18ftyp")
    return tmp_path / "film.mp4"


def test_the_standing_is_carried_from_hand_to_hand(film):
    options = ("--standing", "東４", "--honba", "１", "--sticks", 1)
    report = json.loads(judged(film, *options, "--scores", "30,000 20,000 25,000 24,000", "--json"))
    assert [hand["deltas"] for hand in report["hands"]] == [
        [7700 + 300 + 2000, -8000, 0, 0],
        [5800, 0, -5800, 0],
    ]
    assert report["games"][0]["scores"] == [44800, 12000, 19200, 24000]
    assert "total 44,800 12,000 19,200 24,000 0" in judged(
        film, *options, "--scores", "30000 20000 25000 24000"
    )


def test_without_it_a_win_has_its_worth_and_a_question_but_no_payment(film):
    report = tenkame.judge(film)
    assert (report["hands"][0]["deltas"], report["games"]) == (None, [])
    assert report["hands"][0]["result"]["wins"][0]["points"] == 7700
    text = judged(film)
    for words in ("worth 7,700 before counters", "4 han 30 fu", "How many counters", "--standing"):
        assert words in text


@pytest.mark.parametrize("when", ["exported", "judged again"])
def test_an_export_takes_the_standing_then_or_later(film, tmp_path, when):
    early, late = ({"standing": "E1"}, {}) if when == "exported" else ({}, {"standing": "E1"})
    (tmp_path / "a.jsonl").write_text(tenkame.export(film, "mjai", **early)[0])
    report = tenkame.judge(tmp_path / "a.jsonl", **late)
    assert report["games"][0]["scores"] == [25000, 38500, 17300, 19200]
    assert report["games"][0]["sides"] == [3, 0, 1, 2]


def test_a_records_own_standing_outranks_the_option(tmp_path):
    (tmp_path / "a.jsonl").write_text(MJAI)
    report = tenkame.judge(tmp_path / "a.jsonl", rules="tenhou", standing="S2", honba=3)
    assert report["hands"][0]["deltas"] == [0, 8700, -7700, 0]
    assert "the standing given is not used" in report["notes"][0]


def test_the_records_figure_is_shown_with_why_ours_is_not_given(tmp_path):
    (tmp_path / "a.json").write_text(with_lines("hora", ura_markers=None))
    text = judged(tmp_path / "a.json", "--rules", "tenhou")
    assert "the record pays 0 +8,700 -7,700 0, and ours is not known" in text
    assert "What were the ura indicators?" in text


def test_the_records_figure_is_shown_with_how_ours_was_reached(tmp_path):
    (tmp_path / "a.json").write_text(with_lines("hora", deltas=[0, 9000, -8000, 0]))
    text = judged(tmp_path / "a.json", "--rules", "yonma")
    assert "the record pays 0 +9,000 -8,000 0, and we make it 0 +8,700 -7,700 0" in text
    assert "4 han 30 fu (riichi 1, pinfu 1, ura-dora 2)" in text
    assert "try --rules tenhou" in text


def test_a_mistake_file_is_judged_with_what_staff_wrote(tmp_path):
    with Archive(tmp_path) as archive:
        table = Table(archive)
        table.new_game()
        table.plays(won())
        path = saved(Dashboard(archive).signed_in("staff"), tmp_path)
    assert "Staff wrote: '裏ドラが違う' Today's result is the same as" in judged(path)


def test_a_players_name_is_shown_but_cannot_steer_the_terminal(tmp_path):
    story = Story("tenhou", hands={}, game=True).turn(0, "W")
    (tmp_path / "a.jsonl").write_text(to_mjai(story.judgement, story.rules, [["\x1b[2J佐藤"]])[0])
    text = judged(tmp_path / "a.jsonl")
    assert ("[2J佐藤" in text, "\x1b" in text) == (True, False)
