"""Every error has a code with Japanese wording, and names the field at fault."""

import ast
import pickle
import re
from pathlib import Path
from typing import get_args

import pytest

import dashboard as package
from dashboard.backups import BackupProblem
from dashboard.errors import BILINGUAL, JAPANESE_ONLY
from dashboard.web.words import PHRASES, Words
from hardware import CameraProblem, InputError
from referee import RecordError, rule_book_text
from tenkame.service.upkeep.checks import table_checks
from tenkame.service.worker.messages import Status

ROOT = Path(package.__file__).parents[1]
JAPANESE = re.compile("[ぁ-んァ-ン一-龥]")
# Where each kind of error takes its code. Its values follow.
CODE_AT = dict.fromkeys(("ArchiveError", "NotFound", "Conflict", "_Overtaken", "ShopError"), 0)
CODE_AT |= dict.fromkeys(("Refusal", "CodedError", "RuleBookError", "RecordError", "SightError"), 1)
CODE_AT["InputError"] = 2


def raised_codes():
    """Each code that the source gives literally, with the number of values that it passes."""
    for folder in ("dashboard", "hardware", "referee", "tenkame", "vision"):
        for path in (ROOT / folder).rglob("*.py"):
            text = path.read_text(encoding="utf-8")
            for call in ast.walk(ast.parse(text)) if any(k in text for k in CODE_AT) else ():
                at = CODE_AT.get(getattr(getattr(call, "func", None), "id", None))
                if at is not None and call.args[at:] and isinstance(call.args[at], ast.Constant):
                    yield call.args[at].value, len(call.args) - at - 1


def test_every_code_has_japanese_and_as_many_values_as_its_wording_has_blanks():
    raised = {*raised_codes(), (RecordError.code, 0)}
    raised |= {(f"backup-{problem}", 0) for problem in get_args(BackupProblem)}
    japanese = {code: pair[0] for code, pair in BILINGUAL.items()} | JAPANESE_ONLY
    assert {code for code, _ in raised} == japanese.keys()
    # That one only joins a setting's label to its advice, which are both translated already.
    assert [code for code, text in japanese.items() if not JAPANESE.search(text)] == ["bad-setting"]
    blanks = {code: pair[1].count("{}") for code, pair in BILINGUAL.items()}
    blanks |= {code: text.count("{}") for code, text in JAPANESE_ONLY.items()}
    assert [(code, given) for code, given in raised if given != blanks[code]] == []
    assert [code for code, text in japanese.items() if text.count("{}") > blanks[code]] == []


def test_no_phrase_is_left_in_english_on_japanese_pages():
    english = (key for key, (ja, _) in PHRASES.items() if not JAPANESE.search(ja))
    assert [key for key in english if re.search("[a-z]{2,} [a-z]{2,}", PHRASES[key][0])] == []


@pytest.mark.parametrize(
    ("old", "new", "code", "words"),
    [
        ("counter = 300", "counter = 3,00", "bad-toml", "行目の書き方に誤りがあります：counter"),
        ("counter = 300", "counter = '''300", "toml-unfinished", "閉じられていません"),
        ("counter = 300", "counter = -1", "bad-setting", "0〜1,000,000の整数"),
        ("counter = 300", "", "missing-key", "「scoring.counter」"),
        ("double-ron =", "dobule-ron =", "unknown-key", "近いのは「double-ron」"),
        ("swap-call", "swapcall", "unknown-key", "近いのは「swap-call」"),
        ('"no-calls"', '"no-call"', "unknown-value", "「no-call」は使えません"),
        ("yaku-tiles = []", 'yaku-tiles = ["5q"]', "bad-setting", "使えません"),
        ("version = 1", "version = 2", "bad-value", "「version」"),
    ],
)
def test_a_mistake_in_a_rule_books_text_is_explained_in_japanese(manager, old, new, code, words):
    version = manager.get("/api/rule-books/yonma").json()["version"]
    text = rule_book_text("yonma").replace(old, new)
    edit = {"base": "yonma", "name": "本店", "text": text, "version": version}
    said = manager.post("/api/rule-books/edits?lang=ja", json=edit).json()
    assert (said["code"], said["field"], words in said["detail"]) == (code, "text", True)
    assert not re.search("[a-z]{2,} [a-z]{2,}", said["detail"])


def test_an_archives_error_has_its_values_and_its_field(staff):
    staff.post("/api/tables/1/game", json={})
    answer = staff.patch("/api/games/1/standing?lang=ja", json={"scores": [100] * 4})
    assert answer.json() == {
        "detail": "点数と供託の合計が400点です。100,000点になるように入力してください。",
        "code": "total",
        "values": ["400", "100,000"],
        "field": "scores",
    }


def test_a_code_survives_being_wrapped_and_sent_from_another_process():
    inner = pickle.loads(pickle.dumps(InputError("a.jpg", "alike", "tile-twins", "1m", "E")))
    outer = InputError("the photo", "they are alike")
    outer.__cause__ = inner
    assert Words("ja").explain(outer).startswith("1萬と東の位置の牌")
    assert Words("en").explain(outer) == "The photo: they are alike."


def test_the_set_up_page_gives_no_reason_for_a_dead_camera_or_link_in_english():
    dead = Status(table="1", t=0, cause="no-signal", link="lost", link_problem="it is silent")
    general = table_checks(dead)[0].ja
    for problem in (*CameraProblem, "it cannot be read"):
        camera, link = table_checks(dead.model_copy(update={"problem": problem}))
        assert not re.search("[a-z]{2,} [a-z]{2,}", camera.ja + link.ja)
        assert (camera.ja != general) == isinstance(problem, CameraProblem)
