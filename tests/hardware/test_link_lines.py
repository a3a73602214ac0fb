"""The firmware under MicroPython and its lines' decoder, in simulated time."""

import subprocess
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardware import LinkSettings
from hardware.link.contacts import Contacts
from hardware.link.line_protocol import LineDecoder
from tests.support.peers import BOARD, FIRMWARE

START = 5000.0  # Our clock when the device starts.


def line(boot, number, ms, inputs):
    body = f"TK1 {boot:08x} {number} {ms} {inputs:02x}".encode()
    return b"%s *%08x\r\n" % (body, zlib.crc32(body))


def sent(*spells, seconds=4, boot=1, start=START, rate=1.0):
    """(our time, line) from a device whose first contact is closed in `spells`, in its ms."""
    times = sorted({*range(100, seconds * 1000, 100), *(ms for spell in spells for ms in spell)})
    return [
        (start + ms / 1000 / rate, line(boot, n, ms, any(a <= ms < b for a, b in spells)))
        for n, ms in enumerate(times, 1)
    ]


def presses(arrivals):
    decoder, contacts = LineDecoder(), Contacts(LinkSettings(port="p", protocol="lines"))
    readings = (reading for now, chunk in arrivals for reading in decoder.feed(chunk, now))
    signals = [signal for reading in readings for signal in contacts.feed(reading)]
    return [round(signal.when.t - START, 2) for signal in signals]


def held_back(arrivals, start, end):
    late = b"".join(chunk for t, chunk in arrivals if start <= t - START < end)
    rest = [(t, chunk) for t, chunk in arrivals if not start <= t - START < end]
    return sorted([(START + end - 1e-6, late), *rest])


def test_a_tap_is_timed_by_the_device():
    assert presses(sent((1230, 1260), (2010, 2020), (3050, 3900))) == [1.23, 3.05]


def test_lines_that_waited_in_a_buffer_keep_their_time():
    arrivals = sent((1230, 1300), (5550, 5650), (9010, 9100), seconds=10)
    assert presses(held_back(arrivals, 1, 8)) == [1.23, 5.55, 9.01]


@pytest.mark.parametrize("rate", [0.995, 1.005])
def test_a_drifting_clock_is_followed_through_uneven_delays(rate):
    arrivals = sent((590_050, 590_150), seconds=600, rate=rate)
    arrivals = [(t + n * 7 % 40 / 1000, chunk) for n, (t, chunk) in enumerate(arrivals)]
    assert presses(arrivals) == [pytest.approx(590.05 / rate, abs=0.03)]


@pytest.mark.parametrize("line_by_line", [False, True])
def test_what_was_buffered_before_we_listened_is_no_event(line_by_line):
    arrivals = sent((530, 730), (9050, 9150), seconds=10)
    stale = [(START + 8 + n / 1000, chunk) for n, (_, chunk) in enumerate(arrivals[:15])]
    if not line_by_line:
        stale = [(START + 8, b"".join(chunk for _, chunk in stale))]
    assert presses(stale + [each for each in arrivals if each[0] > START + 8.05]) == [9.05]


def test_a_reboot_with_a_contact_closed_is_no_press():
    again = sent((0, 1000), (2050, 2150), boot=2, start=START + 4)
    assert presses(sent() + again) == [6.05]


def test_replayed_lines_are_no_press_even_from_an_earlier_boot():
    first = sent((1230, 1330))
    replay = [(t + 4, chunk) for t, chunk in first]
    assert presses(first + replay) == [1.23]
    second = sent((2050, 2150), boot=2, start=START + 4)
    assert presses(first + sorted(replay + second)) == [1.23, 6.05]


def test_a_lost_line_is_made_good_by_the_next_heartbeat():
    arrivals = [each for each in sent((1230, 1600)) if b" 1230 " not in each[1]]
    assert presses(arrivals) == [1.25]


def test_a_contact_that_closed_while_lines_were_being_lost_is_no_event():
    assert presses(each for each in sent((1500, 3500)) if not 1 < each[0] - START < 2) == []


@given(st.integers(1, 40), st.binary(max_size=100))
def test_noise_and_chunk_sizes_change_nothing(size, noise):
    arrivals = [(t, noise + chunk) for t, chunk in sent((530, 630), seconds=1)]
    pieces = [(t, data[n : n + size]) for t, data in arrivals for n in range(0, len(data), size)]
    assert presses(pieces) == [0.53]


def test_no_flipped_bit_makes_a_press():
    arrivals = sent(seconds=1)
    t, good = arrivals[5]
    for bit in range(8 * len(good)):
        spoilt = (int.from_bytes(good) ^ 1 << bit).to_bytes(len(good))
        assert presses([*arrivals[:5], (t, spoilt), *arrivals[6:]]) == []


def test_an_endless_line_takes_no_memory():
    decoder = LineDecoder()
    for _ in range(100):
        decoder.feed(b"TK1 " * 1000, START)
    assert len(decoder._pending) <= 64


@pytest.mark.parametrize("first_tick", [0, -1500], ids=["plain", "ticks wrap"])
def test_the_firmware_debounces_numbers_and_keeps_a_heartbeat(program, first_tick):
    script = f"""
import time, main
first = time.ticks_add(0, {first_tick})
reporter = main.Reporter("00000001", first, 0)
for ms in range(1, 2000):
    spike, bouncing = 720 <= ms < 723, 1220 <= ms < 1230 and ms % 2 == 0
    text = reporter.sample(time.ticks_add(first, ms), int(spike or bouncing or 1230 <= ms < 1680))
    if text:
        print(text)
"""
    lines = subprocess.check_output(
        [program("micropython"), "-c", script], env={"MICROPYPATH": f"{BOARD}:{FIRMWARE}"}
    ).splitlines()
    times = [*range(100, 1201, 100), *range(1235, 1685, 100), *range(1685, 2000, 100)]
    expected = [line(1, n, ms, 1235 <= ms < 1685).strip() for n, ms in enumerate(times, 1)]
    assert lines == expected
