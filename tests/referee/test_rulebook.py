from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import referee
from referee import RuleBookError, load_rule_book
from tests.support.story import Story

YONMA = (Path(referee.__file__).parent / "rules" / "books" / "yonma.toml").read_text(
    encoding="utf-8"
)


def saved(folder, text):
    path = folder / "店のルール.toml"
    path.write_bytes(text.encode())
    return str(path)


def test_a_copy_saved_by_notepad_is_the_same_book(tmp_path):
    assert load_rule_book(
        saved(tmp_path, "\ufeff" + YONMA.replace("\n", "\r\n"))
    ) == load_rule_book("Yonma")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("counter = 300", "counter = 300　# 積み棒　（一本）"),
        ("counter = 300", "　counter　＝　３００　＃積み棒"),
        ('renhou = "mangan"', "renhou = “ｍａｎｇａｎ”"),
        ("uma = [0, 0, 0]", "uma = ［０、０，−０］"),
        ("[game]", "# " + "." * 200 + "\n[game]"),
    ],
)
def test_a_book_typed_on_a_japanese_keyboard_is_the_same_book(tmp_path, old, new):
    assert old in YONMA
    assert load_rule_book(saved(tmp_path, YONMA.replace(old, new))) == load_rule_book("ｙｏｎｍａ")


def test_a_books_comments_are_left_as_typed(tmp_path):
    text = referee.rule_book_text(saved(tmp_path, YONMA + "　＃（ルール）　１\n"))
    assert text.endswith("\n #（ルール）　１\n")


def test_a_books_tiles_may_be_in_kanji(tmp_path):
    text = YONMA.replace("yaku-tiles = []", 'yaku-tiles = ["北", "發", "赤五筒", "１ｓ", "7z"]')
    assert load_rule_book(saved(tmp_path, text)).tiles.yaku_tiles == ["N", "F", "5pr", "1s", "C"]


def test_penalties_and_the_margin_are_settings(tmp_path):
    text = YONMA.replace("margin = 0.3", "margin = 1.5").replace('"chombo"', '"allowed"')
    assert Story(saved(tmp_path, text)).draws(1).discards(0).presses(2).findings == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "double-ron =",
            "dobule-ron =",
            "play: unknown key 'dobule-ron'; the nearest is 'double-ron'",
        ),
        ("swap-call", "swapcall", "fouls: unknown key 'swapcall'; the nearest is 'swap-call'"),
        ("when.only-said", "when.said", "fouls.false-win.when: .*the nearest is 'only-said'"),
        ("counter = 300", 'counter = "300"', "scoring.counter: .*integer"),
        ("yaku-tiles = []", 'yaku-tiles = ["5q"]', "tiles.yaku-tiles: '5q' is not tiles"),
        ("counter = 300", "counter = 3,00", "line 36.* in 'counter = 3,00'"),
        ("counter = 300", "counter = \u200b300", "ZERO WIDTH SPACE"),
        pytest.param("= 300", "= " + "9" * 5000, "a number is too long", id="long number"),
        pytest.param("version", "a." * 20_000 + "a", "line 2: .*too many", id="dotted key"),
        pytest.param("[game]", "[" + '"#" . ' * 9000 + "a]", "too many", id="dotted table"),
        ('"no-calls"', '"no-call"', "fouls.premature-draw.penalty: .*the nearest is 'no-calls'"),
        ("version = 1", "version = 2", "version"),
        ("[game]", "[game", "not valid TOML"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, message):
    with pytest.raises(RuleBookError, match=message):
        load_rule_book(saved(tmp_path, YONMA.replace(old, new)))


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(RuleBookError, match="sanma, tenhou, yonma"):
        load_rule_book("yonmaa")


@given(st.integers(0, len(YONMA)), st.text(max_size=6))
def test_damaged_text_loads_or_is_refused(tmp_path_factory, at, junk):
    with suppress(RuleBookError):
        book = load_rule_book(
            saved(tmp_path_factory.getbasetemp(), YONMA[:at] + junk + YONMA[at + 1 :])
        )
        assert book.version == 1


@pytest.mark.parametrize(
    ("book", "players", "size", "reds"),
    [("tenhou", 4, 136, 3), ("tenhou", 3, 108, 2), ("sanma", 3, 112, 4)],
)
def test_a_book_knows_its_set_of_tiles(book, players, size, reds):
    tiles = referee.load_rule_book(book).for_players(players).tile_set(players)
    assert sum(tiles.values()) == size
    assert sum(tiles.get(red, 0) for red in referee.RED_FIVES) == reds
    assert ("flower" in tiles, "2m" in tiles) == (book == "sanma", players == 4)
