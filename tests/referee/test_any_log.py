import json

from hypothesis import given
from hypothesis import strategies as st

import referee as r

seat = st.integers(0, 3)
when = st.floats(0, 60).map(lambda t: r.When(t, t - 0.1, t + 0.1))
tile = st.sampled_from([*r.KINDS, r.UNREAD])
events = st.one_of(
    st.builds(
        r.HandStart,
        when=when,
        seats=st.sampled_from([(0, 1, 2, 3), (0, 1, 3)]),
        oya=st.none() | seat,
    ),
    st.builds(r.Draw, when=when, actor=seat),
    st.builds(r.Discard, when=when, actor=seat, pai=tile, row=st.none() | seat),
    st.builds(r.Call, when=when, actor=seat, target=seat, pai=tile, consumed=st.just(())),
    st.builds(r.SetAside, when=when, actor=seat, pai=tile),
    st.builds(r.RiverSeen, when=when, actor=seat, rows=st.tuples(seat, seat)),
    st.builds(r.ConsoleTouch, when=when, actor=seat),
    st.builds(r.Signal, when=when),
    st.builds(r.Blind, when=when),
)


@given(st.lists(events, max_size=40, unique_by=lambda event: event.when.t))
def test_any_log_is_judged_the_same_in_any_order(log):
    rules = r.load_rule_book("tenhou")
    assert json.dumps(r.judge(log, rules).to_json()) == json.dumps(
        r.judge(log[::-1], rules).to_json()
    )
