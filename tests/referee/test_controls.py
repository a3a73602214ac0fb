"""A rule book as a list of settings, and changing them in its text."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee import SHIPPED_BOOKS, RuleBook, load_rule_book, parse_rule_book, rule_book_text
from referee.rules.controls import controls, differences, open_readings, settings_of
from referee.rules.editing import BadSetting, with_settings
from referee.rules.rulebook import Foul
from tenkame import score

YONMA = rule_book_text("yonma")
ROW = {"ron": "1,000", "from-other": "500", "from-dealer": "500"}
ROW |= {"dealer-ron": "2000", "dealer-from-each": "1000"}


def changed(text, changes):
    after = parse_rule_book(with_settings(text, changes))
    return {key: new for key, (_, new) in differences(parse_rule_book(text), after).items()}


def test_every_key_of_a_book_has_a_control():
    tree = load_rule_book("yonma").model_dump(by_alias=True)
    sections = tree.keys() - {"version", "fouls", "three-players"}
    assert len(sections) == len(RuleBook.model_fields) - 3
    keys = {f"{section}.{key}" for section in sections for key in tree[section]}
    keys |= {f"fouls.conduct.{key}" for key in Foul(penalty="staff").model_dump(by_alias=True)}
    assert keys - controls().keys() == {"fouls.conduct.when"}
    assert "fouls.conduct.when.shamisen-deal-in" in controls()


@pytest.mark.parametrize(("start", "goal"), [("yonma", "sanma"), ("sanma", "yonma")])
def test_one_book_can_be_turned_into_the_other_setting_by_setting(start, goal):
    text = with_settings(rule_book_text(start), settings_of(load_rule_book(goal)))
    assert differences(parse_rule_book(text), load_rule_book(goal)) == {}


@pytest.mark.parametrize("name", SHIPPED_BOOKS)
def test_settings_that_stay_the_same_leave_the_text_alone(name):
    text = rule_book_text(name)
    assert with_settings(text, settings_of(load_rule_book(name))) == text


def test_a_change_touches_its_own_line_and_keeps_its_comment():
    text = YONMA.replace("counter = 300", "counter = 300 # 積み棒")
    after = with_settings(text, {"scoring.counter": "１，５００"})
    assert after == text.replace("300 # 積み棒", "1500 # 積み棒")


@pytest.mark.parametrize(
    ("key", "typed", "value"),
    [
        ("play.premature-draw-margin", "０．５", 0.5),
        ("game.winds", "1", 1),
        ("game.uma", ["5,000", "−5000", "-10000"], [5000, -5000, -10000]),
        ("game.dealer-repeats", ["tenpai", "win"], ["win", "tenpai"]),
        ("tiles.red-fives", {"m": "0", "p": "0", "s": "0"}, {"m": 0, "p": 0, "s": 0}),
        ("tiles.red-fives", {"m": "", "p": "", "s": ""}, None),
        ("fouls.button-press.when.pressed-only", "", None),
        ("fouls.furiten-riichi.when.declared", "warning", "warning"),
        ("fouls.empty-call.check-tile", False, False),
        ("fouls.six-per-row.repeats", ["", "deposit", ""], ["warning", "deposit"]),
    ],
)
def test_a_value_as_a_form_sends_it(key, typed, value):
    assert changed(YONMA, {key: typed}) == {key: value}


def test_a_table_of_payments_skips_its_empty_rows():
    rows = [{"han": "1"} | ROW, {"han": "2"} | dict.fromkeys(ROW, ""), {"han": "13"} | ROW]
    (table,) = changed(YONMA, {"scoring.table": rows}).values()
    assert [(row["han"], row["ron"]) for row in table] == [(1, 1000), (13, 1000)]


def test_three_players_follow_a_change_unless_they_have_their_own_value():
    text = rule_book_text("tenhou")
    book = parse_rule_book(
        with_settings(text, {"scoring.open-tanyao": False, "three-players.scoring.counter": 600})
    )
    three = book.for_players(3).scoring
    assert (three.open_tanyao, three.counter, three.noten_pool) == (False, 600, 2000)
    assert differences(parse_rule_book(text), book) == {
        "scoring.open-tanyao": (True, False),
        "three-players.scoring.counter": (200, 600),
    }


def test_a_foul_that_is_written_as_a_table_of_its_own_can_be_changed():
    text = YONMA.replace('conduct = { penalty = "warning", when.shamisen-deal-in = "staff" }', "")
    text += '[fouls.conduct]\npenalty = "warning"\nwhen.shamisen-deal-in = "staff"\n'
    assert changed(text, {"fouls.conduct.penalty": "deposit"}) == {
        "fouls.conduct.penalty": "deposit"
    }


@pytest.mark.parametrize(
    ("key", "typed"),
    [
        ("scoring.counter", ""),
        ("scoring.counter", "-1"),
        ("scoring.fixed-fu", "25"),
        ("play.premature-draw-margin", "nan"),
        ("game.players", []),
        ("game.uma", ["0", "0", ""]),
        ("game.uma", ["10", "-10", "-20"]),
        ("scoring.table", [{"han": "1"} | ROW]),
        ("scoring.no-such-key", 1),
        ("version", 2),
    ],
)
def test_a_bad_value_names_its_setting(key, typed):
    with pytest.raises(BadSetting) as caught:
        with_settings(YONMA, {key: typed})
    assert caught.value.key == key


anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text("1m-\n\"'#staff", max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["m", "han"]), inner)
    ),
    max_leaves=4,
)


@settings(max_examples=60)
@given(st.sampled_from(list({c.kind: key for key, c in controls().items()}.values())), anything)
def test_any_value_changes_only_its_own_setting_or_is_refused(key, value):
    with suppress(BadSetting):
        assert changed(YONMA, {key: value}).keys() <= {key}


@pytest.mark.parametrize("name", ["yonma", "sanma"])
def test_a_reading_is_open_until_the_shop_changes_it(name):
    key = "play.premature-draw-margin"
    own = parse_rule_book(with_settings(rule_book_text(name), {key: 1}))
    assert open_readings(load_rule_book(name)) - open_readings(own) == {key}


@pytest.mark.parametrize(("closed_only", "chips"), [(False, [1, 1]), (True, [1, 0])])
def test_chips_may_be_for_closed_hands_only(tmp_path, closed_only, chips):
    book = tmp_path / "shop.toml"
    book.write_text(with_settings(YONMA, {"shop-points.closed-only": closed_only}))
    closed = score("234m 406p 678s 23s 88p", "4s", rules=book)
    called = score("406p 678s 23s 88p", "4s", chi="234m", rules=book)
    assert [closed["chips"], called["chips"]] == chips
