import gzip
import json
from contextlib import suppress
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee import (
    RecordError,
    Win,
    judge,
    load_rule_book,
    looks_like_record,
    read_record,
    to_mjai,
    to_tenhou6,
)
from tests.referee.test_fouls_in_shown_hands import NOTEN, PINFU
from tests.support.story import Story

RULES = load_rule_book("tenhou")


def played():
    story = Story(
        "tenhou",
        hands={0: NOTEN, 1: PINFU, 2: "1199m 2255p 3388s E", 3: "19m 19p 19s 1234567z"},
        game=True,
    )
    story.turn(0, "2p").calls(2).discards(2, "E").turn(3, "4m", "W").turn(0, "2m").riichi(1, "7m")
    return story.draws(2, "2p").kakan(2, "2p").turn(2, "4s").ron(1, ura_markers=("8m",)).judgement


TENHOU6 = to_tenhou6(played(), RULES)[0]
MJAI = to_mjai(judge(read_record(TENHOU6.encode()).events, RULES), RULES)[0]
MJLOG = (
    '<mjloggm ver="2.3"><GO type="169"/><INIT seed="0,0,0,1,2,108" ten="250,250,250,250" oya="0" '
    + " ".join(f'hai{s}="{",".join(str(s + 4 * i) for i in range(13))}"' for s in range(4))
    + '/><T52/><D52/><N who="1" m="33799"/><E1/></mjloggm>'
)


def moves(data):
    judgement = judge(read_record(data.encode() if isinstance(data, str) else data).events, RULES)
    return [
        (
            [e for e in hand["events"] if e["type"] not in ("start_kyoku", "end_kyoku")],
            hand["deltas"],
        )
        for hand in judgement.to_json(False)["hands"]
    ]


def test_a_hand_comes_back_from_either_export_with_its_score():
    assert moves(MJAI) == moves(TENHOU6)
    assert moves(MJAI)[0][1] == played().hands[0].result.deltas == [0, 8700, -7700, 0]
    assert json.loads(TENHOU6)["log"][0][16][2][3:] == [
        "30符4飜7700点",
        "立直(1飜)",
        "平和(1飜)",
        "裏ドラ(2飜)",
    ]
    assert '{"type":"reach_accepted","actor":1}' in MJAI


def test_an_mjlog_names_red_fives_and_decodes_calls():
    _, discard, chi, _ = moves(MJLOG)[0][0]
    assert discard == {"type": "dahai", "actor": 0, "pai": "5pr", "tsumogiri": True}
    assert (chi["type"], chi["target"], chi["pai"], chi["consumed"]) == (
        "chi",
        0,
        "5pr",
        ["6p", "7p"],
    )


@pytest.mark.parametrize("text", [MJAI, TENHOU6, MJLOG], ids=["mjai", "tenhou6", "mjlog"])
def test_a_record_reads_the_same_however_it_was_saved(text):
    for saved in (
        "\ufeff" + text,
        "\n\n" + text.replace("\n", "\r\n\r\n"),
        gzip.compress(text.encode()),
    ):
        assert moves(saved) == moves(text)


EVENTS = [json.loads(line) for line in MJAI.splitlines()]
VIEWER = "https://tenhou.net/6/#json="
OTHER_FORMS = {
    "array": json.dumps(EVENTS),
    "indented array": json.dumps(EVENTS, indent=2),
    "indented events": "\n".join(json.dumps(event, indent=2) for event in EVENTS),
    "an array a line": "\n".join(json.dumps([event]) for event in EVENTS),
    "old Mac line ends": MJAI.replace("\n", "\r"),
    "typed tiles": MJAI.replace('"E"', '"東"').replace('"4s"', '"４ｓ"'),
    "address": VIEWER + TENHOU6,
    "encoded address": VIEWER + quote(TENHOU6.strip()) + "&ts=0\n",
    "shortcut": f"[InternetShortcut]\r\nURL={VIEWER}{quote(TENHOU6)}\r\n",
    "array of games": f"[{TENHOU6}]",
}


@pytest.mark.parametrize("form", OTHER_FORMS)
def test_a_record_reads_the_same_in_any_wrapping(form):
    assert looks_like_record(OTHER_FORMS[form].encode()[:4096])
    assert moves(OTHER_FORMS[form]) == moves(MJAI)


def test_addresses_of_one_hand_each_make_one_game_until_the_round_goes_back():
    later = TENHOU6.replace('"log":[[[0,0,0]', '"log":[[[0,1,0]')
    record = read_record("".join(VIEWER + hand for hand in (TENHOU6, later, TENHOU6)).encode())
    assert (len(record.stated), len(record.games)) == (3, 2)


def with_lines(kind, **changes):
    """MJAI with these keys changed on each line of that type. None takes a key out."""
    lines = [event | changes if event["type"] == kind else event for event in EVENTS]
    return json.dumps([{k: v for k, v in line.items() if v is not None} for line in lines])


@pytest.mark.parametrize(
    "text",
    [
        with_lines("hora", ura_markers=None),
        with_lines("hora", ura_markers=[]),
        TENHOU6.replace("[18]", "[]"),
        MJLOG.replace("<E1/>", '<REACH who="1" step="1"/><E1/><AGARI who="1" fromWho="1" sc=""/>'),
    ],
    ids=["mjai, no key", "mjai, empty", "tenhou6", "mjlog"],
)
def test_a_riichi_win_without_ura_indicators_has_them_unknown(text):
    wins = [event for event in read_record(text.encode()).events if isinstance(event, Win)]
    assert [win.ura_markers for win in wins] == [None]


@pytest.mark.parametrize(
    "text",
    [
        with_lines("start_game", names=["表ソ 太郎", "B", "C", "D"]),
        json.dumps(json.loads(TENHOU6) | {"name": ["表ソ 太郎", "B", "C", "D"]}),
        MJLOG.replace(
            "<INIT", f'<UN n0="{quote("表ソ 太郎")}" n1="B" n2="C" n3="D"/><INIT'
        ).replace("<T52/>", '<UN n1="back"/><T52/>'),
    ],
    ids=["mjai", "tenhou6", "mjlog"],
)
def test_the_players_names_are_read(text):
    assert [game.names for game in read_record(text.encode()).games] == [
        ("表ソ 太郎", "B", "C", "D")
    ]


def test_a_rule_book_is_suggested_from_what_the_record_holds():
    online = with_lines("start_game", tenkame=None)
    assert read_record(online.encode()).rules == read_record(MJLOG.encode()).rules == "tenhou"
    assert read_record(online.replace('"4m"', '"Pw"').encode()).rules == "yonma"
    three = [
        {"type": "start_kyoku", "bakaze": "E", "kyoku": 1, "oya": 0, "tehais": [["?"] * 13] * 3},
        {"type": "nukidora", "actor": 0, "pai": "flower"},
    ]
    assert read_record(json.dumps(three).encode()).rules == "sanma"
    assert read_record(json.dumps(three).replace("flower", "N").encode()).rules == "tenhou"


def test_a_nameless_fourth_player_who_falls_to_no_points_still_plays():
    start = {"type": "start_kyoku", "bakaze": "E", "kyoku": 1, "oya": 0, "tehais": [["?"] * 13] * 4}
    hands = [start | {"scores": [25000] * 4}, start | {"scores": [50000, 25000, 25000, 0]}]
    judgement = judge(read_record(json.dumps(hands).encode()).events, RULES)
    assert [len(hand.start.seats) for hand in judgement.hands] == [4, 4]


BAD = {
    "entities": ('<!DOCTYPE a [<!ENTITY b "c">]><mjloggm>&b;</mjloggm>', "entities is refused"),
    "bomb": (gzip.compress(b" " * 50_000_000), "at most 4 MB"),
    "oversized": (" " * 4_000_001, "at most 4 MB"),
    "cut gzip": (gzip.compress(MJLOG.encode())[:60], "cut off"),
    "cut xml": (MJLOG[:-20], "cut-off XML"),
    "deep xml": ("<mjloggm>" + "<a>" * 200_000 + "</a>" * 200_000 + "</mjloggm>", "holds no hand"),
    "deep json": ('{"log":' + "[" * 200_000, "nested too deeply"),
    "other xml": ("<html/>", "not an mjlog"),
    "tile": (MJLOG.replace("T52", "T999"), "element 3 <T999>: there is no tile 999"),
    "type": (MJAI.replace('"dahai"', '"dahia"', 1), "line 4: .*the nearest is 'dahai'"),
    "field": (MJAI.replace('"actor":0,', "", 1), "line 3: tsumo needs actor"),
    "key": (MJAI.replace("ura_markers", "ura-markers"), "the nearest is 'ura_markers'"),
    "seat": (MJAI.replace('"actor":0', '"actor":7', 1), "line 3: actor"),
    "order": (TENHOU6.replace("22p2222", "2222p22"), "hand 0: .*no order of play"),
    "endless": (MJAI + '{"type":"tsumo","actor":0}\n' * 2000, "at most 1000 events"),
    "utf-16": (MJAI.encode("utf-16"), "save it as UTF-8"),
    "empty": ("", "empty"),
    "cut json": (MJAI[:-2], r"line \d+: the JSON is cut off"),
    "other json": ('{"name": "a"}', "neither MJAI nor tenhou.net/6"),
    "numbers": ("[1, 2]", "holds JSON objects"),
    "long number": ('{"type": "tsumo", "actor": ' + "9" * 5000 + "}", "too long"),
    "huge score": (MJAI.replace("25000", "9" * 30, 1), "line 2: a score is at most"),
    "address": ("https://tenhou.net/0/?log=2020010100gm-00a9", "download the record"),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_record_is_refused_with_its_cause(case):
    data, message = BAD[case]
    with pytest.raises(RecordError, match=message):
        moves(data)


@given(st.sampled_from([MJAI, TENHOU6, MJLOG]), st.data())
def test_a_damaged_record_is_judged_or_refused(text, data):
    for _ in range(data.draw(st.integers(1, 3))):
        at, length = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 3))
        text = (
            text[:at] + data.draw(st.text('0123456789-,"[]mpkr', max_size=2)) + text[at + length :]
        )
    with suppress(RecordError):
        assert moves(text)


def test_staff_entries_can_be_written_into_mjai():
    lines = MJAI.splitlines()
    lines.insert(4, '{"type":"foul","actor":1,"rule":"exposed-tile","pai":"4s"}')
    incidents = judge(
        read_record("\n".join(lines).encode()).events, load_rule_book("yonma")
    ).incidents
    assert [(i.rule, i.seat) for i in incidents] == [("exposed-tile", 1), ("check-tile-ron", 1)]


@pytest.mark.parametrize("left_out", [("kyotaku",), ("kyotaku", "honba", "scores")])
def test_sticks_and_counters_that_a_record_leaves_out_carry_over(left_out):
    hands = {0: NOTEN, 1: PINFU, 2: NOTEN, 3: "19m 19p 19s 123456z 5s"}
    story = Story("tenhou", hands=hands, game=True).turn(0, "W").riichi(1, "W").turn(2, "2s")
    story.draws(3, "C").ends_drawn().deals(0, hands, dora_marker="S").turn(0, "W")
    story.turn(1, "W").turn(2, "4s").ron(1)
    lines = [json.loads(line) for line in to_mjai(story.judgement, RULES)[0].splitlines()]
    bare = [{key: line[key] for key in line.keys() - left_out} for line in lines]
    assert moves(json.dumps(bare))[1][1] == [0, 1000 + 300 + 1000, -1300, 0]


def test_a_record_that_begins_in_mid_game_without_its_sticks_is_not_paid_as_if_there_were_none():
    assert moves(with_lines("start_kyoku", kyotaku=None))[0][1] == [0, 8700, -7700, 0]
    assert moves(with_lines("start_kyoku", kyotaku=None, bakaze="S"))[0][1] is None
