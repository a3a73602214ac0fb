"""Polling and debouncing against a module on a bad wire, in simulated time."""

import heapq
import itertools
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pymodbus.framer import FramerRTU

from hardware import LinkSettings
from hardware.link.contacts import Contacts
from hardware.link.modbus import ModbusPoller
from referee import DOUBTFUL, SURE

DEFAULTS = LinkSettings(port="p")
FIRST_ON = bytes.fromhex("01 02 01 01 60 48")
TAPS = [(1 + 0.503 * n, 1.1 + 0.503 * n) for n in range(40)]


def framed(*body):
    return bytes(body) + FramerRTU.compute_CRC(bytes(body)).to_bytes(2)


def closed(*spells, inputs=1):
    return lambda t: inputs * any(start <= t < end for start, end in spells)


def clean(_poll, _t, _request, answer):
    return [(0.022, answer)]


def listen(inputs, wire=clean, seconds=5, settings=DEFAULTS):
    """`wire` turns a poll's answer into the (delay, bytes) that reach the port."""
    poller, contacts = ModbusPoller(settings), Contacts(settings)
    coming, signals, now = [], [], 0.0
    polls, order = itertools.count(), itertools.count()
    while now < seconds:
        if coming and coming[0][0] <= max(poller.due, now):
            now, _, chunk = heapq.heappop(coming)
            for reading in poller.feed(chunk, now):
                signals += contacts.feed(reading)
            continue
        now = max(poller.due, now)
        request = poller.request(now)
        size = (request[5] + 7) // 8
        answer = framed(request[0], 2, size, *inputs(now + 0.01).to_bytes(size, "little"))
        for delay, chunk in wire(next(polls), now, request, answer):
            heapq.heappush(coming, (now + delay, next(order), chunk))
    return signals


def kinds(signals):
    return [signal.kind for signal in signals]


def dribbled(data, gap):
    return [(gap * (n + 1), bytes([byte])) for n, byte in enumerate(data)]


def noise(seed):
    return random.Random(seed).randbytes(seed % 23)


WIRES = {
    "clean": clean,
    "echo": lambda n, t, request, answer: [(0.008, request), (0.022, answer)],
    "echo joined on": lambda n, t, request, answer: [(0.022, request + answer)],
    "echo, byte by byte": lambda n, t, request, answer: dribbled(request + answer, 0.002),
    "slow bytes": lambda n, t, request, answer: dribbled(answer, 0.012),
    "noise around": lambda n, t, request, answer: [(0.022, noise(n) + answer + noise(n + 1))],
    "a false start": lambda n, t, request, answer: [(0.022, FIRST_ON[: n % 6] + answer)],
    "doubled": lambda n, t, request, answer: [(0.022, answer), (0.024, answer)],
    "an old one replayed": lambda n, t, request, answer: [(0.022, answer), (0.024, FIRST_ON)],
    "another module": lambda n, t, request, answer: [(0.022, framed(2, 2, 1, 15) + answer)],
    "one in four lost": lambda n, t, request, answer: [(0.022, answer)] * bool(n % 4),
    "one in four spoilt": lambda n, t, request, answer: [
        (0.022, answer if n % 4 else answer[:3] + b"\x0f" + answer[4:])
    ],
}


@pytest.mark.parametrize("wire", WIRES)
def test_every_tap_of_100_ms_is_heard_once_and_on_time(wire):
    signals = listen(closed(*TAPS), WIRES[wire], seconds=22)
    assert kinds(signals) == ["centre-button"] * len(TAPS)
    for signal, (start, _) in zip(signals, TAPS, strict=True):
        assert signal.when.earliest <= start <= signal.when.latest
        assert signal.when.t == pytest.approx(start, abs=0.1)


def test_a_tap_is_sure_if_read_twice_and_doubtful_if_polls_were_too_slow_for_that():
    assert {signal.confidence for signal in listen(closed(*TAPS))} == {1}
    slow = listen(closed(*TAPS), WIRES["slow bytes"], seconds=22)
    assert DOUBTFUL <= min(signal.confidence for signal in slow) < SURE


@pytest.mark.parametrize("delay", [0.06, 0.09, 0.12, 0.18])
def test_a_module_slower_than_the_timeout_is_still_heard(delay):
    signals = listen(closed((2, 2.5)), lambda n, t, request, answer: [(delay, answer)])
    assert kinds(signals) == ["centre-button"]
    when = signals[0].when
    assert when.earliest <= 2 <= when.latest
    assert when.t == pytest.approx(2, abs=max(0.1, delay))


def test_a_spike_is_no_press():
    assert listen(closed(*((start, start + 0.015) for start, _ in TAPS)), seconds=22) == []


def test_a_chattering_contact_is_one_press_and_a_double_tap_two():
    chatter = [(1 + 0.13 * n, 1.1 + 0.13 * n) for n in range(20)]
    assert len(listen(closed(*chatter))) == 1
    assert len(listen(closed((1, 1.1), (1.2, 1.3)))) == 2


def test_the_state_found_at_the_start_or_after_silence_is_no_event():
    def silent(n, t, request, answer):
        return [] if 1 < t < 2 else [(0.022, answer)]

    assert listen(closed((0, 9))) == []
    assert listen(closed((1.5, 9)), silent) == []
    assert len(listen(closed((1.5, 3), (4, 4.1)), silent)) == 1


@pytest.mark.parametrize("outage", [0.3, 2])
def test_a_module_that_restarts_reading_nothing_does_not_press_a_held_contact(outage):
    blanks = [framed(1, 2, 1, 0)]

    def restarting(n, t, request, answer):
        if 1 < t < 1 + outage:
            return []
        return [(0.022, blanks.pop() if t > 1 and blanks else answer)]

    assert listen(closed((0, 9)), restarting) == []


def test_address_inputs_polarity_and_debounce_follow_the_settings():
    settings = LinkSettings(
        port="p", address=10, inputs={"dice": 12}, normally_closed=["dice"], debounce_ms=300
    )
    shut = closed((0, 1), (1.2, 3), (3.5, 9), inputs=1 << 11)
    [signal] = listen(shut, settings=settings)
    assert (signal.kind, round(signal.when.t, 1)) == ("dice", 3)


def test_a_module_with_four_inputs_is_asked_for_four():
    def small(n, t, request, answer):
        return [(0.022, answer if request[5] <= 4 else framed(1, 0x82, 2))]

    assert kinds(listen(closed((1, 1.1), inputs=8), small)) == ["dice"]


def test_a_refusal_is_told():
    poller = ModbusPoller(DEFAULTS)
    poller.request(0)
    assert poller.feed(framed(1, 0x82, 1), 0.02) == []
    assert "exception 1" in poller.why_silent()


@given(st.integers(1, 247), st.integers(1, 32))
def test_an_adapters_own_echo_is_never_an_answer(address, highest):
    poller = ModbusPoller(LinkSettings(port="p", address=address, inputs={"dice": highest}))
    assert poller.feed(poller.request(0) * 3, 0.01) == []


@given(st.lists(st.binary(max_size=40) | st.sampled_from([FIRST_ON[:n] for n in range(1, 6)])))
def test_noise_is_no_reading_and_does_not_hide_the_next_answer(chunks):
    poller = ModbusPoller(DEFAULTS)
    poller.request(0)
    heard = [reading for chunk in chunks for reading in poller.feed(chunk, 0)]
    assert not heard or FIRST_ON in b"".join(chunks)
    poller.request(0)
    assert [reading.inputs for reading in poller.feed(framed(1, 2, 1, 6), 0)] == [6]


@pytest.mark.parametrize(("baud", "silence"), [(4800, 0.008), (9600, 0.004), (115_200, 0.00175)])
@pytest.mark.parametrize("wire", ["slow bytes", "noise around", "doubled", "late", "slow"])
def test_the_bus_is_silent_for_three_and_a_half_characters_before_each_poll(baud, silence, wire):
    delays = {"late": 0.0249, "slow": 0.04}
    answers = WIRES.get(wire) or (lambda n, t, request, answer: [(delays[wire], answer)])
    heard, gaps = [], []

    def noting(n, t, request, answer):
        gaps.extend(t - at for at in heard[-8:] if at <= t)
        chunks = answers(n, t, request, answer)
        heard.extend(t + delay for delay, _ in chunks)
        return chunks

    listen(closed(), noting, 1, LinkSettings(port="p", baud=baud))
    assert min(gaps) > silence - 1e-9
