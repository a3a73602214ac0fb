import ipaddress
import json
import os
import shutil
import signal
import socket
from pathlib import Path

import cv2
import pytest
from filelock import FileLock
from hypothesis import settings

from models import TileReader
from tests.support.live import as_a_camera

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150
)
settings.load_profile("seeded")
cv2.setNumThreads(1)
# A shell's background job ignores Ctrl+C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _loopback_only(monkeypatch):
    connect = socket.socket.connect

    def checked(self, address):
        if self.family != socket.AF_UNIX:
            assert ipaddress.ip_address(address[0]).is_loopback, f"outside connection to {address}"
        connect(self, address)

    monkeypatch.setattr(socket.socket, "connect", checked)


@pytest.fixture(scope="session")
def shared():
    data = Path(os.environ.get("TENKAME_DATA", ROOT.parent / "shared" / "data"))
    if not data.is_dir():
        pytest.skip(f"the test data is not at {data}")
    return data


@pytest.fixture(scope="session")
def program():
    """Looks up a program that .ci/run installs, and skips the test without it."""

    def find(name):
        return shutil.which(name) or pytest.skip(f"{name} is not on PATH")

    return find


@pytest.fixture(scope="session")
def reader():
    return TileReader()


@pytest.fixture(scope="session")
def demo_video():
    return ROOT / "tenkame" / "demo_files" / "demo.mp4"


@pytest.fixture(scope="session")
def demo_truth(demo_video):
    return json.loads(demo_video.with_suffix(".truth.json").read_text())


@pytest.fixture(scope="session")
def camera_video(demo_video, tmp_path_factory):
    """The demo as a camera would send it: a key frame every second, and no B-frames."""
    path = tmp_path_factory.getbasetemp().parent / f"camera-{demo_video.stat().st_mtime_ns}.mp4"
    with FileLock(f"{path}.lock"):  # Several test processes want it at once.
        if not path.exists():
            as_a_camera(demo_video, path.with_suffix(".part"))
            path.with_suffix(".part").rename(path)
    return path
