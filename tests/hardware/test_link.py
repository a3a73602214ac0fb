"""A Link and `tenkame link` against devices on pseudo-terminals."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from pydantic import ValidationError

from hardware import Link, LinkSettings, list_ports, read_table_log
from hardware.link import listener
from hardware.link import ports as serial_ports
from tests.support.peers import KINDS, FirmwarePeer, ModbusPeer

HELD = 600


def until(condition):
    deadline = time.monotonic() + 30
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return result


@pytest.fixture(params=["modbus", "lines"])
def wired(request, tmp_path, program):
    if request.param == "modbus":
        peer = ModbusPeer(tmp_path)
    else:
        peer = FirmwarePeer(tmp_path, program("micropython"))
    with peer:
        yield peer, LinkSettings(port=peer.port, protocol=request.param)


def test_each_contact_gives_its_signal_on_our_clock(wired):
    peer, settings = wired
    with Link(settings) as link:
        until(lambda: link.connected)
        assert link.problem is None
        for kind in KINDS:
            before = time.monotonic()
            peer.press(kind, HELD)
            [heard] = until(link.take)
            assert heard.kind == kind
            assert before - 0.1 <= heard.when.latest <= time.monotonic()
    assert not link.connected


def test_a_device_plugged_in_late_or_again_is_found_and_its_state_is_no_event(wired):
    peer, settings = wired
    peer.unplug()
    with Link(settings) as link:
        assert not link.connected
        assert "no such port" in link.problem
        for held, pressed in (KINDS[:2], KINDS[2:]):
            peer.press(held, HELD)
            peer.plug()
            until(lambda: link.connected)
            peer.press(pressed, HELD)
            assert [heard.kind for heard in until(link.take)] == [pressed]
            peer.unplug()
            until(lambda: not link.connected)
            assert link.problem


def test_a_silent_port_is_not_connected_and_is_left_when_its_name_moves(tmp_path, monkeypatch):
    monkeypatch.setattr(listener, "_SILENT_S", 0.3)
    near, far = os.openpty()
    name = tmp_path / "table"
    name.symlink_to(os.ttyname(far))
    with ModbusPeer(tmp_path) as peer, Link(LinkSettings(port=str(name))) as link:
        until(lambda: "no answer from Modbus address 1" in link.problem)
        assert link.port_open
        assert not link.connected
        assert os.read(near, 8) == bytes.fromhex("01 02 00 00 00 08 79 CC")
        name.unlink()
        name.symlink_to(peer.port)
        until(lambda: link.connected)
    assert peer.functions_asked == {2}
    os.close(near)
    os.close(far)


def test_a_hung_device_is_lost_until_it_talks_again(tmp_path, program, monkeypatch):
    monkeypatch.setattr(listener, "_SILENT_S", 0.5)
    with (
        FirmwarePeer(tmp_path, program("micropython")) as peer,
        Link(LinkSettings(port=peer.port, protocol="lines")) as link,
    ):
        until(lambda: link.connected)
        peer.process.send_signal(signal.SIGSTOP)
        until(lambda: "no heartbeat" in (link.problem or ""))
        assert not link.connected
        peer.process.send_signal(signal.SIGCONT)
        until(lambda: link.connected)
        assert link.take() == []


def test_a_stuck_centre_button_is_one_signal_and_then_a_problem(tmp_path, monkeypatch):
    monkeypatch.setattr(listener, "_BUTTON_STUCK_S", 0.3)
    with ModbusPeer(tmp_path) as peer, Link(LinkSettings(port=peer.port)) as link:
        until(lambda: link.connected)
        peer.press("centre-button", HELD)
        until(lambda: "held down" in (link.problem or ""))
        assert len(link.take()) == 1
        peer.press("centre-button", 0)
        until(lambda: link.problem is None)


def test_two_tables_cannot_share_a_port(tmp_path):
    with ModbusPeer(tmp_path) as peer:
        settings = LinkSettings(port=peer.port)
        with Link(settings), Link(settings) as second:
            assert "in use" in second.problem


def test_a_file_is_not_a_port_and_is_not_written_to(tmp_path):
    (file := tmp_path / "notes.txt").write_text("notes")
    with Link(LinkSettings(port=str(file))) as link:
        assert "not a serial port" in link.problem
    assert file.read_text() == "notes"


@pytest.fixture
def udev(tmp_path, monkeypatch):
    """Puts a device in a stand-in for /dev/serial."""
    ports = {}
    monkeypatch.setattr(serial_ports, "_SERIAL_LINKS", tmp_path)
    monkeypatch.setattr(serial_ports, "comports", lambda: list(ports.values()))

    def attach(device, socket, number):
        ports[socket] = SimpleNamespace(device=device, serial_number=number, description="USB")
        for name in (tmp_path / "by-id" / f"usb-{number}", tmp_path / "by-path" / socket):
            name.parent.mkdir(exist_ok=True)
            name.unlink(missing_ok=True)
            name.symlink_to(device)

    return attach


def test_ports_are_named_by_serial_number_or_else_by_socket(tmp_path, udev):
    for index, number in enumerate(["e661", None, "0001", "0001"]):
        udev(str(tmp_path / f"ttyUSB{index}"), f"socket{index}", number)
    names = [str(Path(name).relative_to(tmp_path)) for name, _ in list_ports()]
    assert names == ["by-id/usb-e661", "by-path/socket1", "by-path/socket2", "by-path/socket3"]


def test_an_adapter_given_by_its_passing_name_is_followed_to_its_next(tmp_path, udev):
    with ModbusPeer(tmp_path) as first, ModbusPeer(tmp_path) as again:
        passing = os.path.realpath(first.port)
        udev(passing, "socket", "e661")
        with Link(LinkSettings(port=passing)) as link:
            until(lambda: link.connected)
            udev(os.path.realpath(again.port), "socket", "e661")
            first.unplug()
            until(lambda: again.functions_asked and link.connected)


@pytest.mark.parametrize(
    "wrong",
    [
        {"port": "loop://"},
        {"port": " "},
        {"port": "a\0b"},
        {"protocol": "can"},
        {"baud": 300},
        {"address": 0},
        {"adress": 2},
        {"debounce-ms": -1},
        {"inputs": {}},
        {"inputs": {"lid": 1}},
        {"inputs": {"dice": 0}},
        {"inputs": {"dice": 1, "walls-up": 1}},
        {"inputs": {"dice": 9}, "protocol": "lines"},
        {"inputs": {"dice": 1}, "normally-closed": ["walls-up"]},
    ],
)
def test_settings_that_cannot_work_are_refused(wrong):
    with pytest.raises(ValidationError):
        LinkSettings.model_validate({"port": "p", **wrong})


def test_settings_take_the_configs_spelling_and_pythons():
    typed = LinkSettings.model_validate({"port": "p ", "protocol": "Lines", "debounce-ms": 5})
    assert typed == LinkSettings(port="p", protocol="lines", debounce_ms=5)


@contextmanager
def command(*arguments):
    line = [sys.executable, "-m", "tenkame", "link", *arguments]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
        try:
            yield run
        finally:
            run.kill()


def test_the_command_prints_a_table_log_and_tells_of_a_lost_link(wired, tmp_path):
    peer, settings = wired
    with command(peer.port, "--protocol", settings.protocol, "--json") as run:
        assert "connected" in run.stderr.readline()
        peer.press("centre-button", HELD)
        first = run.stdout.readline()
        peer.unplug()
        assert "link lost" in run.stderr.readline()
        peer.plug()
        assert "connected" in run.stderr.readline()
        peer.press("dice", HELD)
        second = run.stdout.readline()
        run.send_signal(signal.SIGINT if settings.protocol == "modbus" else signal.SIGTERM)
        assert run.communicate() == ("", "")
        assert run.returncode == 0
    (log := tmp_path / "log.jsonl").write_text(first + second)
    assert [heard.kind for heard in read_table_log(log)] == ["centre-button", "dice"]
    assert 0 < json.loads(first)["t"] < json.loads(second)["t"]


def test_the_command_refuses_a_missing_port_in_one_line(tmp_path):
    with command(str(tmp_path / "卓1")) as run:
        out, err = run.communicate()
    assert (run.returncode, out, err.count("\n")) == (2, "", 1)
    assert "卓1: no such port" in err


def test_pymodbus_is_not_imported_for_a_table_without_it():
    code = (
        "import sys, hardware;"
        "hardware.Link(hardware.LinkSettings(port='p', protocol='lines'));"
        "sys.exit('pymodbus' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
