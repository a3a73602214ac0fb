"""A USB device's number may pass to another table's device, so the config keeps a stable name."""

from unittest.mock import Mock

import pytest

from dashboard import Archive
from hardware.camera import usb_names
from hardware.link import ports
from tenkame.service import running
from tenkame.service.config import load_config
from tenkame.service.data_folder import DataFolder

CAMERA, PORT = "/dev/v4l/by-path/socket-1", "/dev/serial/by-path/socket-2"


@pytest.fixture
def service(tmp_path, monkeypatch):
    (tmp_path / "tenkame.toml").write_text(
        'version = 1\n[tables.1]\ncamera = "/dev/video0"  # By the door.\n'
        'link = { port = "/dev/ttyUSB0" }\n[tables.2]\ncamera = "/dev/video8"\n'
    )
    monkeypatch.setattr(usb_names, "_stable_names", lambda: {"video0": CAMERA})
    monkeypatch.setattr(ports, "_survey", lambda: {"/dev/ttyUSB0": (PORT, "adapter")})
    monkeypatch.setattr(running, "Supervisor", lambda job, _: Mock(job=job))
    with Archive(tmp_path) as archive:
        yield running.Service(DataFolder(tmp_path), load_config(tmp_path), archive)


def test_numbers_in_the_config_become_stable_names_at_the_start(service, tmp_path):
    with service.running():
        assert service.supervisors["1"].job.source.address == CAMERA
    tables = load_config(tmp_path).tables
    assert (tables["1"].camera, tables["1"].link.port) == (CAMERA, PORT)
    assert tables["2"].camera == "/dev/video8"  # It is not plugged in.
    assert "# By the door." in (tmp_path / "tenkame.toml").read_text()


def test_a_number_typed_on_the_set_up_page_is_stored_as_a_stable_name(service, tmp_path):
    service.change_config(lambda config: config["tables"]["2"].update(camera="/dev/video0"))
    assert load_config(tmp_path).tables["2"].camera == CAMERA
