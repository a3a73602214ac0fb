"""No order of events, however illegal, crashes the referee or makes points."""

import json
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

import referee as r
from tests.referee.test_fouls_in_shown_hands import NOTEN, PINFU
from tests.support.story import Story

BOOKS = [r.load_rule_book(name) for name in r.SHIPPED_BOOKS]
HANDS = [
    tuple(r.parse_tiles(text))
    for text in (PINFU, NOTEN, "111222333p 11s 79s", "19m 19p 19s 1234567z")
]

seat = st.integers(0, 3)
when = st.integers(1, 600).map(lambda n: r.When(n / 10, n / 10 - 0.1, n / 10 + 0.1))
tile = st.sampled_from(["4s", "7s", "8s", "1p", "9m", "5pr", "N", "Pw", "flower", "?"])
tiles = st.lists(tile, min_size=1, max_size=4).map(tuple)
seats = st.sampled_from([(0, 1, 2, 3), (0, 1, 2), (0, 1, 3)])
rule = st.sampled_from(list(r.CAUSES))


def starts(when):
    tehais = st.none() | st.tuples(*[st.sampled_from(HANDS)] * 4)
    known = {
        "honba": seat,
        "kyotaku": seat,
        "dora_marker": tile,
        "bakaze": st.sampled_from(r.WINDS),
    }
    return st.builds(
        r.HandStart, when=when, seats=seats, oya=st.none() | seat, tehais=tehais, **known
    )


events = st.one_of(
    starts(when),
    st.builds(r.Draw, when=when, actor=seat, pai=tile),
    st.builds(r.Discard, when=when, actor=seat, pai=tile, row=st.none() | seat),
    st.builds(r.Call, when=when, actor=seat, target=seat, pai=tile, consumed=tiles),
    st.builds(r.ClosedKan, when=when, actor=seat, consumed=tiles),
    st.builds(r.AddedKan, when=when, actor=seat, pai=tile, consumed=tiles),
    st.builds(r.SetAside, when=when, actor=seat, pai=tile),
    st.builds(r.Riichi, when=when, actor=seat, open=st.booleans()),
    st.builds(r.RiichiWithdrawn, when=when, actor=seat),
    st.builds(r.Win, when=when, actor=seat, target=seat, pai=tile),
    st.builds(r.HandShown, when=when, actor=seat, tiles=st.sampled_from(HANDS) | tiles),
    st.builds(r.StaffEntry, when=when, actor=seat, rule=rule, pai=tile),
    st.builds(r.Indicator, when=when, dora_marker=tile),
    st.builds(r.RiverSeen, when=when, actor=seat, rows=st.tuples(seat, seat)),
    st.builds(r.HandCounted, when=when, actor=seat, size=st.integers(0, 18)),
    st.builds(r.TileExposed, when=when, actor=seat, pai=tile),
    *(
        st.builds(kind, when=when, actor=seat)
        for kind in (r.ConsoleTouch, r.Collapse, r.WallUnpushed)
    ),
    *(
        st.builds(kind, when=when)
        for kind in (r.Signal, r.Blind, r.DrawnHand, r.GameStart, r.HandEnd)
    ),
)


@settings(max_examples=400)
@given(
    starts(st.just(r.When.at(0))),
    st.lists(events, max_size=30, unique_by=lambda e: e.when.t),
    st.sampled_from(BOOKS),
)
def test_any_log_is_judged_the_same_in_any_order_and_can_be_exported(start, log, rules):
    judgement = r.judge([start, *log], rules)
    assert judgement.to_json() == r.judge([*log[::-1], start], rules).to_json()
    for export in (r.to_mjai, r.to_tenhou6):
        with suppress(r.RecordError):
            assert export(judgement, rules)[0]


@given(st.sampled_from(BOOKS), st.data())
def test_points_are_conserved_however_a_hand_ends(rules, data):
    hands = {seat: data.draw(st.sampled_from([PINFU, NOTEN])) for seat in range(4)}
    story = Story(rules, hands=hands, game=True, honba=data.draw(seat), kyotaku=data.draw(seat))
    before = rules.game.start_points * len(story.seats) + 1000 * story.log[1].kyotaku
    for player in story.seats:
        story.riichi(player, "W") if data.draw(st.booleans()) else story.turn(player, "2s")
    if data.draw(st.booleans()):
        story.staff_enter(data.draw(st.sampled_from(story.seats)), "empty-call", cause="otherwise")
    winners = data.draw(st.lists(st.sampled_from(story.seats[1:]), unique=True))
    ending = data.draw(
        st.sampled_from(
            [
                lambda: story.turn(0, "4s").ron(*winners),
                lambda: story.tsumo(0, "4s"),
                story.ends_drawn,
            ]
        )
    )
    ending()
    if story.result.kind is None:
        story.until(0)
    game = story.game
    assert sum(game.position.scores) + game.pot == before
    if story.deltas is not None:
        assert game.position.pot == game.pot
    elif story.result.question.needs != ("ura",):  # Else only a foul that staff must rule on.
        assert "staff" in {incident.penalty for incident in story.incidents}


@given(starts(when), st.lists(events, max_size=8))
def test_stored_events_read_back_the_same(start, log):
    stored = json.loads(json.dumps(r.store_events([start, *log])))
    restored = r.restore_events(stored)
    assert r.store_events(restored) == stored
    assert [event.to_json() for event in restored] == [e.to_json() for e in [start, *log]]
