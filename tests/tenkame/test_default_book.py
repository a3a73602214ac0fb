"""Which rule book an input is judged under when none is named."""

import json

import pytest
from typer.testing import CliRunner

import tenkame
from dashboard import IMPORTS, Archive
from referee import load_rule_book, read_record, to_mjai, to_tenhou6
from tenkame import video
from tenkame.cli import app
from tenkame.default_book import book_for_record
from tests.referee.test_records import MJAI
from tests.support.story import Story
from vision import Log


def book_for(text):
    return book_for_record(read_record(text.encode()))


def one_turn(book, players):
    return Story(book, hands={}, game=True, **({"seats": (0, 1, 2)} if players == 3 else {})).turn(
        0, "W"
    )


def without_our_key(text):
    lines = (json.loads(line) for line in text.splitlines())
    return "\n".join(
        json.dumps({k: v for k, v in line.items() if k != "tenkame"}) for line in lines
    )


@pytest.mark.parametrize("write", [to_mjai, to_tenhou6])
@pytest.mark.parametrize(("book", "players"), [("yonma", 4), ("sanma", 3), ("tenhou", 4)])
def test_an_export_is_judged_under_the_book_that_it_names(write, book, players):
    story = one_turn(book, players)
    assert book_for(write(story.judgement, story.rules)[0]) == book


def test_a_record_in_tenhous_own_format_is_judged_under_its_book(tmp_path):
    (tmp_path / "a.jsonl").write_text(MJAI)
    text = without_our_key(tenkame.export(tmp_path / "a.jsonl", "tenhou6")[0])
    (tmp_path / "a.json").write_text(text)
    assert "the rule book is tenhou" in tenkame.judge(tmp_path / "a.json")["notes"][0]
    assert "the rule book is" not in str(tenkame.judge(tmp_path / "a.json", rules="yonma")["notes"])


def test_an_mjai_record_of_four_that_shows_nothing_else_keeps_yonma():
    assert book_for(without_our_key(MJAI)) == "yonma"


@pytest.mark.parametrize("book", ["tenhou", "sanma"])
def test_an_mjai_record_of_three_gets_the_book_that_pays_as_it_does(book):
    story = Story(book, hands={1: "123456p 56789s 99m"}, game=True, seats=(0, 1, 2))
    story.turn(0, "4s").ron(1)
    assert book_for(without_our_key(to_mjai(story.judgement, story.rules)[0])) == book


def test_an_mjai_record_of_three_that_pays_nothing_gets_sanma():
    story = one_turn("sanma", 3)
    assert book_for(without_our_key(to_mjai(story.judgement, story.rules)[0])) == "sanma"


def test_a_video_of_three_is_decoded_and_judged_under_sanma(tmp_path, monkeypatch):
    books = []

    def retell(_, book):
        books.append(book)
        return one_turn("sanma", 3).log

    monkeypatch.setattr(video, "read_observations", lambda _: Log(hands=(), blind=()))
    monkeypatch.setattr(video, "retell_log", retell)
    (tmp_path / "film.mp4").write_bytes(b"\0\0\0\x18ftyp")
    assert "the rule book is sanma" in tenkame.judge(tmp_path / "film.mp4")["notes"][0]
    assert books[-1] == load_rule_book("sanma")


def test_an_import_chooses_the_same_book(tmp_path):
    story = one_turn("sanma", 3)
    (tmp_path / "a.jsonl").write_text(to_mjai(story.judgement, story.rules)[0])
    arguments = ["import", str(tmp_path / "a.jsonl"), "--data", str(tmp_path / "shop")]
    assert CliRunner().invoke(app, arguments).exit_code == 0
    with Archive(tmp_path / "shop") as archive:
        assert archive.hands.latest_rules(IMPORTS).name == "sanma"
