"""Files whose names are Shift_JIS bytes, as a zip file from Windows leaves them."""

import json
import os

import tenkame
from referee import rule_book_text
from tenkame.service.data_folder import DataFolder
from tests.referee.test_records import MJAI

NAME = os.fsdecode("東風戦".encode("shift_jis"))


def test_a_report_on_such_files_is_valid_text(tmp_path):
    (tmp_path / f"{NAME}.jsonl").write_text(MJAI)
    (tmp_path / f"{NAME}.toml").write_text(rule_book_text("sanma"))
    report = tenkame.judge(tmp_path / f"{NAME}.jsonl", rules=tmp_path / f"{NAME}.toml")
    assert report["source"].endswith(r"\x93\x8c\x95\x97\x90\xed.jsonl")
    assert json.loads(json.dumps(report, ensure_ascii=False).encode()) == report


def test_such_a_rule_book_is_listed_opened_and_saved_in_place(tmp_path):
    file = tmp_path / "rules" / f"{NAME}.TOML"
    file.parent.mkdir()
    file.write_text(rule_book_text("sanma"))
    (tmp_path / "rules" / "._twin.toml").write_bytes(b"\x00\x05\x16\x07")
    folder = DataFolder(tmp_path)
    (name,) = set(folder.rule_books()) - {"sanma", "tenhou", "yonma"}
    assert name.encode().decode() == folder.rules(name).name == folder.rules(NAME).name
    folder.save_rules(name, rule_book_text("yonma"))
    assert file.read_text() == rule_book_text("yonma")
