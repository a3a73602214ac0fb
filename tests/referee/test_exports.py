"""An export says what happened, and judging it again changes nothing."""

import json
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import referee as r
from referee import Position, RecordError, judge, read_record, to_mjai, to_tenhou6
from tests.referee.test_any_log import BOOKS, events
from tests.referee.test_fouls_in_shown_hands import NOTEN, PINFU
from tests.support.story import Story

EAST_1 = Position(wind=0, kyoku=1, honba=0, pot=0)


def verdict(judgement):
    """All that was decided, with each seat named by how far it sits from the first dealer."""
    first = judgement.hands[0].start
    order = sorted(first.seats, key=lambda seat: (seat - first.oya) % 4)

    def seated(values):
        return values and [values[seat] for seat in order]

    results = [
        (
            (result.kind, result.reason, result.question and result.question.needs),
            [seated(each) for each in (result.deltas, result.deposits, result.shop_points)],
            [(order.index(win.event.actor), win.value, seated(win.worth)) for win in result.wins],
        )
        for result in (hand.result for hand in judgement.hands)
    ]
    incidents = [
        (i.rule, i.finding.cause, i.seat in order and order.index(i.seat), i.certainty, i.penalty)
        for i in judgement.incidents
    ]
    return results, incidents


def again(text, rules):
    return judge(read_record(text.encode()).events, rules)


def lines_of(text, kind):
    return [line for line in map(json.loads, text.splitlines()) if line["type"] == kind]


def filmed(rules="yonma", seats=None):
    """Seat 3 deals and seat 0 declares riichi. No draw is seen, nor whether it was discarded."""
    story = Story(rules, seats, dealer=3).add(r.Indicator, dora_marker="8m", reading=0.85)
    story.discards(3, "W")
    for seat in story.seats:
        story.turn(seat, "?", "9p")
    story.riichi(0, "?", "W", confidence=0.95)
    for seat in story.seats[1:]:
        story.turn(seat, "?", "2s")
    return story.turn(0, "?", "C")


def won(rules="yonma", seats=None, **details):
    details = {"ura_markers": ("E",)} | details
    return filmed(rules, seats).turn(1, "?", "4s").shows(0, PINFU).ron(0, **details)


def ruled(story, verdict, **details):
    return story.add(r.Ruling, on=story.incidents[0].key, verdict=verdict, **details)


def drawn_early():
    story = filmed().draws(1).draws(2, confidence=0.85).discards(1, "9p").discards(2, "9s")
    return story.turn(3, "?", "4s").shows(2, PINFU).ron(2)


def typed(**win):
    wins = (r.StatedWin(actor=1, target=0, **win),)
    return filmed().add(r.Answer, ending="win", wins=wins)


STORIES = {
    "a riichi win": won,
    "three players on sides 0, 1 and 3": lambda: won("sanma", (0, 1, 3)),
    "ura that was not seen": lambda: won(ura_markers=None),
    "ura that staff gave": lambda: won(ura_markers=None).add(r.Answer, ura_markers=("1s",)),
    "no ura, by staff's word": lambda: won(ura_markers=None).add(r.Answer, ura_markers=()),
    "a payment that staff typed": lambda: typed(points=5200, chips=1),
    "han and fu that staff typed": lambda: typed(han=3, fu=40),
    "a hand that staff typed": lambda: typed(tiles=tuple(r.parse_tiles(PINFU)), pai="4s"),
    "a draw that staff typed": lambda: filmed().add(r.Answer, ending="exhaustive", tenpai=(0, 2)),
    "a void hand": lambda: filmed().add(r.Answer, ending="void"),
    "a press": lambda: filmed().presses(1),
    "a press by nobody seen": lambda: filmed().presses(),
    "a press that staff put down to a seat": lambda: ruled(filmed().presses(), "confirm", seat=2),
    "a dismissed press": lambda: ruled(filmed().presses(1), "dismiss"),
    "a doubtful early draw that bars a ron": drawn_early,
    "a dismissed early draw": lambda: ruled(drawn_early(), "dismiss"),
    "a penalty that staff chose": lambda: ruled(
        won().staff_enter(1, "collapse"), "confirm", penalty="deposit"
    ),
    "a dismissed miscount": lambda: ruled(filmed().draws(1).turn(1, "?", "9p"), "dismiss"),
    "a false win": lambda: filmed().turn(1, "?", "4s").shows(2, NOTEN).ron(2),
    "a draw put back for a pon": lambda: filmed().draws(1).calls(3).discards(3, "9p"),
    "a kan of odd tiles": lambda: filmed().add(r.ClosedKan, actor=1, consumed=("4s", "1p") * 2),
    "a blind spell": lambda: filmed().goes_blind(5).add(r.Discard, after=6, actor=3, pai="9p"),
    "a flower": lambda: filmed("sanma", (0, 1, 3)).draws(1).sets_aside(1).turn(1, "?", "9p"),
}


@pytest.mark.parametrize("start", [None, replace(EAST_1, wind=1, honba=2, pot=1000)], ids=bool)
@pytest.mark.parametrize("name", STORIES)
def test_a_filmed_hand_is_judged_the_same_from_its_mjai(name, start):
    story = STORIES[name]()
    judgement = judge(story.log, story.rules, start)
    text, _ = to_mjai(judgement, story.rules)
    assert verdict(again(text, story.rules)) == verdict(judgement)


@given(st.lists(events, max_size=30), st.sampled_from(BOOKS), st.sampled_from([0, 1, 3]))
def test_so_is_any_filmed_log(log, rules, dealer):
    seats = (0, 1, 2, 3) if 4 in rules.game.players else (0, 1, 3)
    log = [event for event in log if not isinstance(event, r.HandStart | r.GameStart)]
    log = [event for event in log if event.seats_named <= set(seats)]
    log = r.with_ids([r.HandStart(when=r.When.at(0), seats=seats, oya=dealer), *log])
    judgement = judge(log, rules, EAST_1)
    assert verdict(again(to_mjai(judgement, rules)[0], rules)) == verdict(judgement)


def test_the_standard_lines_alone_give_the_win_and_no_incident():
    story = won()
    text, _ = to_mjai(judge(story.log, story.rules, EAST_1), story.rules)
    assert not any("tsumogiri" in line for line in lines_of(text, "dahai"))
    assert [line["dora_marker"] for line in lines_of(text, "start_kyoku")] == ["8m"]
    assert lines_of(text, "dora") == []
    assert lines_of(text, "hora")[0]["deltas"] == [0, 8700, -7700, 0]
    lines = [json.loads(line) | {"tenkame": None} for line in text.splitlines()]
    judgement = again(json.dumps(lines), story.rules)
    assert (judgement.hands[0].result.deltas, judgement.incidents) == ([0, 8700, -7700, 0], [])


def test_an_export_can_be_put_right_by_hand():
    story = won(ura_markers=None)
    text, _ = to_mjai(judge(story.log, story.rules, EAST_1), story.rules)
    foul = '{"type":"foul","actor":2,"rule":"conduct"}\n'
    text = text.replace('{"type":"hora"', foul + '{"ura_markers":["E"],"type":"hora"')
    judgement = again(text, story.rules)
    assert judgement.hands[0].result.deltas == [0, 8700, -7700, 0]
    assert [incident.rule for incident in judgement.incidents] == ["conduct"]


def test_the_lines_are_in_strict_turns_from_the_first_dealer():
    story = Story("sanma", (0, 1, 3), dealer=3).discards(3, "E").draws(0).calls(1)
    story.discards(1, "9p").draws(3).draws(0).discards(3, "1s").discards(0, "C")
    lines = map(json.loads, to_mjai(story.judgement, story.rules)[0].splitlines())
    assert [f"{line['type']} {line['actor']}" for line in lines if "actor" in line] == [
        *("tsumo 0", "dahai 0", "pon 2", "dahai 2"),
        *("tsumo 0", "dahai 0", "tsumo 1", "dahai 1"),
    ]


@pytest.mark.parametrize("export", [to_mjai, to_tenhou6])
def test_names_sides_and_the_rule_book_are_kept(export):
    story = won("sanma", (0, 1, 3))
    text, _ = export(story.judgement, story.rules, [("佐藤", "", "", 'A "B"')])
    record = read_record(text.encode())
    (game,) = record.games
    assert (game.names, game.sides) == (('A "B"', "佐藤", "Seat 1", ""), (3, 0, 1))
    assert record.rules == "sanma"
    twice, _ = export(judge(record.events, story.rules), story.rules, [game.names], [game.sides])
    assert read_record(twice.encode()).games == record.games


@pytest.mark.parametrize("export", [to_mjai, to_tenhou6])
def test_several_games_stay_apart(export):
    story = Story("tenhou", hands={0: NOTEN, 1: PINFU, 2: NOTEN, 3: NOTEN}, game=True)
    story.turn(0, "4s").ron(1)
    one = to_mjai(story.judgement, story.rules)[0]
    text, _ = export(again(one + one, story.rules), story.rules, ["ABCD", "EFGH"])
    assert [game.names[0] for game in read_record(text.encode()).games] == ["A", "E"]
    assert [game.points[1] for game in again(text, story.rules).games] == [26000, 26000]


@pytest.mark.parametrize(
    ("story", "start", "payments", "words"),
    [
        (won(), EAST_1, [0, 8700, -7700, 0], "30符4飜7700点"),
        (won(), None, [0, 8700, -7700, 0], "30符4飜7700点"),
        (won(ura_markers=None), EAST_1, [0, 0, 0, 0], ""),
        (typed(points=5200), EAST_1, [0, -5200, 6200, 0], "5200点"),
    ],
)
def test_tenhou6_gives_points_only_beside_their_payments(story, start, payments, words):
    text, _ = to_tenhou6(judge(story.log, story.rules, start), story.rules)
    hand = json.loads(text)["log"][0]
    assert (hand[2], hand[16][1], hand[16][2][3]) == ([18], payments, words)


def test_nobody_is_judged_on_the_tiles_that_tenhou6_made_up():
    story = won()
    judgement = judge(story.log, story.rules, EAST_1)
    text, notes = to_tenhou6(judgement, story.rules)
    hand = json.loads(text)["log"][0]
    assert [len(hand[4 + 3 * seat]) for seat in range(4)] == [13] * 4
    assert any("MADE UP" in note for note in notes)
    assert verdict(again(text, story.rules)) == verdict(judgement)
    story = filmed().until(1).ends_drawn(tenpai=(0,))
    drawn = again(to_tenhou6(judge(story.log, story.rules, EAST_1), story.rules)[0], story.rules)
    assert (drawn.incidents, drawn.hands[0].result.deltas) == ([], None)


def test_tenhou6_makes_up_the_tiles_of_a_meld_and_says_what_it_cannot_hold():
    story = Story("sanma", (0, 1, 3), dealer=3).sets_aside(3).turn(3, "?", "E").calls(1)
    story.discards(1, "9p").draws(3).draws(0).discards(3, "1s").discards(0, "C").ron(1)
    text, notes = to_tenhou6(story.judgement, story.rules)
    hand = json.loads(text)["log"][0]
    assert [len(hand[4 + 3 * seat]) for seat in range(4)] == [13, 13, 13, 0]
    assert hand[10].count(41) >= 2
    assert 29 in hand[10]
    for words in ("flowers", "fouls", "scores"):
        assert any(words in note for note in notes)


@pytest.mark.parametrize("export", [to_mjai, to_tenhou6])
def test_a_late_flower_replacement_and_a_wildcard_export_as_legal_wins(export):
    flower = Story("sanma", hands={0: NOTEN, 1: PINFU, 2: NOTEN}).turn(0, "W")
    flower.draws(1, "flower").sets_aside(1).discards(1, "1p")
    flower.turn(2, "W").draws(1, "1p").turn(0, "W").tsumo(1, "4s")
    wild = Story(hands={0: NOTEN, 1: PINFU, 2: NOTEN, 3: NOTEN})
    wild.turn(0, "W").riichi(1, "W").turns(3).tsumo(1, "Pw")
    for story in (flower, wild):
        judgement = again(export(story.judgement, story.rules)[0], story.rules)
        assert (story.fouls, judgement.incidents, judgement.hands[0].result.kind) == ([], [], "win")


RULED = ruled(typed(han=3, fu=40).presses(1), "confirm", penalty="warning")
OUR_MJAI = to_mjai(judge(RULED.log, RULED.rules, EAST_1), RULED.rules)[0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"han":3', '"han":3000', "han must be from 0"),
        ('"han":3', '"pai":"0z"', "'0z' is not a tile"),
        ('"type":"answer"', '"type":"anwser"', "'anwser' is not an event"),
        ('"confidence":0.95', '"confidence":NaN', "confidence must be from 0 to 1"),
    ],
)
def test_nonsense_under_our_own_key_is_refused(old, new, message):
    assert old in OUR_MJAI
    with pytest.raises(RecordError, match=message):
        read_record(OUR_MJAI.replace(old, new).encode())


@given(st.data())
def test_a_damaged_export_is_judged_or_refused(data):
    at, length = data.draw(st.integers(0, len(OUR_MJAI))), data.draw(st.integers(0, 3))
    text = OUR_MJAI[:at] + data.draw(st.text("0123456789-e.", max_size=2)) + OUR_MJAI[at + length :]
    with suppress(RecordError):
        assert again(text, RULED.rules).hands
