"""The rule book's form and routes."""

import re

import pytest

from dashboard.web.rule_words import RuleWords
from dashboard.web.words import Words
from referee import SHIPPED_BOOKS, load_rule_book, parse_rule_book
from referee.rules.controls import controls, settings_of

JAPANESE = re.compile("[ぁ-ヿ一-鿿]")


def edit(client, base="yonma", name="ours", lang="en", **more):
    return client.post(
        f"/api/rule-books/edits?lang={lang}", json={"base": base, "name": name} | more
    )


@pytest.fixture
def ours(dashboard, manager):
    assert edit(manager).is_success
    return lambda: parse_rule_book(dashboard.shop.books["ours"])


def test_every_setting_has_its_words_in_both_languages():
    ja, en = RuleWords(Words("ja")), RuleWords(Words("en"))
    values = settings_of(load_rule_book("sanma"))
    for key, control in controls().items():
        for words in (ja, en):
            said = [words.title(key), words.help(key), words.wanted(control)]
            said += [words.option(key, option) for option in control.options]
            assert {bool(JAPANESE.search(text)) for text in said} == {words is ja}, key
            assert words.value(key, values[key])


@pytest.mark.parametrize("name", SHIPPED_BOOKS)
def test_the_page_has_a_control_for_every_setting(manager, name):
    shown = set(re.findall(r'data-key="(.*?)"', manager.get(f"/settings/rules?name={name}").text))
    missing = settings_of(load_rule_book(name)).keys() - shown
    # A foul with only one cause has its penalty set in one place.
    assert all(
        sum(k.startswith(key.rpartition(".")[0]) for k in controls()) == 1 for key in missing
    )
    assert all(".when." in key for key in missing)


def test_a_preview_says_what_changes_and_saves_nothing(dashboard, manager):
    changes = {"scoring.counter": "1500", "fouls.swap-call.penalty": "allowed"}
    answer = edit(manager, lang="ja", settings=changes, preview=True).json()
    assert [(c["label"], c["before"], c["after"]) for c in answer["changes"]] == [
        ("1本場の点数", "300", "1,500"),
        ("喰い替え", "和了放棄", "反則としない"),
    ]
    assert "ours" not in dashboard.shop.books


def test_a_save_is_logged_with_what_changed_and_can_switch_tables(dashboard, manager):
    edit(manager, settings={"scoring.counter": 1500}, tables=["2"])
    assert [own.rules for own in dashboard.shop.own.values()] == ["yonma", "ours"]
    logged = [line["subject"] for line in manager.get("/api/accesses").json()]
    assert logged[:2] == ["Four players → ours", "ours; A counter: 300 → 1,500"]


def test_two_managers_changes_both_stand(manager, ours):
    version = manager.get("/api/rule-books/ours").json()["version"]
    edit(manager, "ours", settings={"scoring.counter": 1500}, version=version)
    edit(manager, "ours", settings={"game.winds": 1}, version=version)
    assert (ours().scoring.counter, ours().game.winds) == (1500, 1)


def test_text_and_form_are_saved_together_but_stale_text_is_not(manager, ours):
    book = manager.get("/api/rule-books/ours").json()
    text = {"text": book["text"].replace("= 300\n", "= 600\n"), "version": book["version"]}
    edit(manager, "ours", settings={"game.winds": 1}, **text)
    stale = edit(manager, "ours", **text)
    assert (stale.status_code, stale.json()["field"]) == (409, "text")
    assert (ours().scoring.counter, ours().game.winds) == (600, 1)


@pytest.mark.parametrize(
    "name", ["ours", "ＯＵＲＳ", " o urs", "Yonma", "Four players", "", "../a"]
)
def test_a_shipped_book_is_not_saved_over_another_or_under_a_look_alike(manager, ours, name):
    answer = edit(manager, name=name, settings={"scoring.counter": 1500})
    assert (answer.is_success, answer.json()["field"]) == (False, "name")
    assert ours().scoring.counter == 300


def test_the_name_on_offer_is_free_and_a_shops_own_names_are_taken(manager):
    for name in ("当店の四人打ち", "東風戦（平日）"):
        assert edit(manager, name=name).is_success
    assert 'value="当店の四人打ち 2"' in manager.get("/settings/rules?name=yonma&lang=ja").text


def test_a_bad_value_is_explained_in_japanese_beside_its_control(manager):
    answer = edit(manager, lang="ja", settings={"tiles.flowers": "9"}).json()
    assert (answer["code"], answer["field"]) == ("bad-setting", "tiles.flowers")
    assert answer["detail"] == "「華牌の枚数」：0〜8の整数を入力してください。"


def test_an_earlier_version_is_put_back(manager, ours):
    edit(manager, "ours", settings={"scoring.counter": 1500})
    (version,) = manager.get("/api/rule-books/ours/versions").json()
    assert [(c["before"], c["after"]) for c in version["changes"]] == [("1,500", "300")]
    assert manager.post(f"/api/rule-books/ours/versions/{version['id']}/restore").is_success
    assert ours().scoring.counter == 300
    assert manager.post("/api/rule-books/ours/versions/99/restore").status_code == 404


def test_a_book_is_copied_renamed_and_deleted_but_not_in_use_or_shipped(manager, ours):
    assert manager.post("/api/rule-books/ours/copies", json={"name": "copy"}).is_success
    assert manager.patch("/api/rule-books/copy", json={"name": "Ours"}).status_code == 409
    assert manager.patch("/api/rule-books/copy", json={"name": "Copy"}).is_success
    manager.patch("/api/tables/1/settings", json={"rules": "ours"})
    refused = manager.delete("/api/rule-books/ours")
    assert (refused.status_code, "Table 1" in refused.json()["detail"]) == (409, True)
    assert manager.delete("/api/rule-books/yonma").status_code == 409
    assert manager.delete("/api/rule-books/Copy").is_success
    assert set(manager.get("/api/rule-books").json()) == {*SHIPPED_BOOKS, "ours"}
