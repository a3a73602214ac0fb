"""What real cameras do, on stand-ins."""

import errno
import mmap
import os
import ssl
import time
from contextlib import ExitStack
from fractions import Fraction
from unittest.mock import MagicMock

import av
import numpy as np
import pytest
import trustme

from hardware import CameraProblem, list_cameras
from hardware.camera import logins, usb_names
from hardware.camera.logins import Logins
from tenkame.service.data_folder import DataFolder
from tenkame.service.upkeep.checks import table_checks
from tenkame.service.upkeep.doctor import examine
from tenkame.service.worker.messages import Status
from tests.support.cameras import camera_on, frames_until
from tests.support.live import MediaMtx, Shop
from tests.support.rtsp_camera import RtspCamera

USB = "/dev/video7"  # Never opened: each test replaces av.open.


def problem_with(address, **more):
    with camera_on(address, **more) as camera:
        frames_until(camera, lambda _: camera.problem)
        return camera.problem


def advice(problem):
    return table_checks(Status(table="1", t=0, cause="no-signal", problem=problem))[0]


def test_a_session_name_in_shift_jis_is_no_fault():
    with RtspCamera("卓1".encode("shift_jis")) as server, camera_on(server.url()) as camera:
        frames = frames_until(camera, lambda frames: frames or camera.stuck)
        assert [frame.size for frame in frames] == [(96, 64)]


def test_what_comes_before_the_first_key_frame_is_not_blamed_on_the_pc():
    with RtspCamera(before_key=60) as server, camera_on(server.url()) as camera:
        frames_until(camera, bool)
        assert camera.received > 50
        assert camera.dropped == 0


def test_a_wrong_password_is_tried_once_by_all_tables_and_their_restarts(tmp_path):
    folder = str(tmp_path / "logins")
    with RtspCamera() as server:
        with ExitStack() as stack:
            addresses = (server.url("wrong", f"channel{n}") for n in range(8))
            cameras = [stack.enter_context(camera_on(url, logins=folder)) for url in addresses]
            frames_until(cameras[0], lambda _: all(camera.problem for camera in cameras))
            time.sleep(1.2)  # Past the usual retry.
        problem = problem_with(server.url("wrong"), logins=folder)
        assert server.failed_logins == 1
        with camera_on(server.url("right"), logins=folder) as corrected:
            assert frames_until(corrected, bool)
    assert problem == f"{CameraProblem.LOGIN_REFUSED}; the next try is in 2 min"
    assert "MD5" in advice(problem).en
    assert "MD5" in advice(problem).ja
    assert not any(b"wrong" in path.read_bytes() for path in (tmp_path / "logins").iterdir())


def test_the_doctor_does_not_try_a_password_that_has_just_been_refused(tmp_path):
    with RtspCamera() as server:
        folder = Shop(tmp_path / "shop", tables={"1": {"camera": server.url("wrong")}}).folder
        problem_with(server.url("wrong"), logins=str(folder / "logins"))
        check = examine(DataFolder(folder))["1"][0]
    assert (check.verdict, server.failed_logins) == ("bad", 1)
    assert "MD5" in check.en


@pytest.mark.parametrize(
    ("lost", "verdict", "blamed"),
    [
        ({}, "good", "15 frames"),
        ({"dropped": 99}, "poor", "PC"),
        ({"damaged": 99}, "poor", "cable"),
    ],
)
def test_the_pc_is_blamed_only_for_frames_that_it_was_too_slow_for(lost, verdict, blamed):
    check = table_checks(Status(table="1", t=0, fps=15, frames=100, **lost))[1]
    assert check.verdict == verdict
    assert blamed in check.en


@pytest.fixture
def date(monkeypatch):
    clock = MagicMock(now=1e9)
    clock.time = lambda: clock.now
    monkeypatch.setattr(logins, "time", clock)
    return clock


def minutes_tried(date, logins_at):
    tried = []
    for minute in range(100):
        date.now = 1e9 + 60 * minute
        if not (login := logins_at(minute)).wait_s():
            login.refused()
            tried.append(minute)
    return tried


def test_a_refused_login_waits_longer_each_time_and_not_at_all_once_accepted(tmp_path, date):
    assert minutes_tried(date, lambda _: Logins(tmp_path, "cam", "a:b")) == [0, 2, 12, 32, 62, 92]
    assert not Logins(tmp_path, "other camera", "a:b").wait_s()
    Logins(tmp_path, "cam", "a:b").accepted()
    assert not Logins(tmp_path, "cam", "a:b").wait_s()


def test_staff_who_guess_at_a_password_get_four_tries_in_half_an_hour(tmp_path, date):
    tried = minutes_tried(date, lambda minute: Logins(tmp_path, "cam", f"a:{minute}"))
    assert tried[:6] == [0, 1, 2, 3, 30, 31]


def test_a_login_waits_also_on_a_disk_that_cannot_be_written(tmp_path, date):
    (tmp_path / "file").touch()
    login = Logins(tmp_path / "file", "cam", "a:b")
    assert minutes_tried(date, lambda _: login)[:3] == [0, 2, 12]


def test_setting_the_date_back_does_not_lengthen_the_wait(tmp_path, date):
    Logins(tmp_path, "cam", "a:b").refused()
    date.now -= 86_400
    assert Logins(tmp_path, "cam", "a:b").wait_s() == 120


@pytest.fixture
def authority(tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    return authority


def tls_camera(authority, name="127.0.0.1"):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(name).configure_cert(context)
    return RtspCamera(tls=context)


@pytest.mark.parametrize("trusted_for", [None, "another.example"])
def test_no_password_goes_to_a_camera_whose_certificate_is_not_trusted(
    tmp_path, authority, trusted_for
):
    with tls_camera(authority, trusted_for or "127.0.0.1") as server:
        problem = problem_with(server.url(), ca_file=trusted_for and str(tmp_path / "ca.pem"))
    assert (problem, server.requests) == (CameraProblem.NOT_TRUSTED, 0)
    assert "ca-file" in advice(problem).ja


@pytest.mark.parametrize("setting", ["ca_file", "tls_verify"])
def test_a_cameras_own_certificate_can_be_trusted_or_left_unchecked(tmp_path, authority, setting):
    value = {"ca_file": str(tmp_path / "ca.pem"), "tls_verify": False}[setting]
    with tls_camera(authority) as server, camera_on(server.url(), **{setting: value}) as camera:
        assert frames_until(camera, lambda frames: frames or camera.problem)


@pytest.fixture
def mjpeg_720p(tmp_path):
    with av.open(str(tmp_path / "usb.avi"), "w") as output:
        stream = output.add_stream("mjpeg", 15, width=1280, height=720, pix_fmt="yuvj422p")
        for _ in range(6):
            output.mux(stream.encode(av.VideoFrame.from_ndarray(np.zeros((72, 128, 3), np.uint8))))
    return str(tmp_path / "usb.avi")


def test_a_usb_camera_smaller_than_was_asked_for_gives_its_own_size(monkeypatch, mjpeg_720p):
    real_open = av.open

    def open_file(address, mode="r", format=None, *rest, **more):
        return real_open(mjpeg_720p, mode, "avi", *rest, **more)

    monkeypatch.setattr(av, "open", open_file)
    with camera_on(USB, now=iter(range(10**6)).__next__) as camera:
        frames_until(camera, lambda _: camera.received >= 6)
        camera.stop()
    sizes = [
        frame.size
        for queued in list(camera._queue.queue)[-3:]
        for frame in queued.decoder.decode(queued.packet)
    ]
    assert sizes == [(1280, 720)] * 3


def test_no_packet_points_into_a_usb_cameras_memory_when_it_is_unplugged(monkeypatch, mjpeg_720p):
    with av.open(mjpeg_720p) as file:
        stream, jpeg = file.streams.video[0], bytes(next(file.demux()))
        driver = mmap.mmap(-1, len(jpeg))
        driver.write(jpeg)

        def demux(_):
            for n in range(5):
                packet = av.Packet(driver)
                packet.time_base, packet.pts, packet.is_keyframe = Fraction(1, 15), n, True
                yield packet
                del packet
            raise OSError(errno.ENODEV, "No such device")

        device = MagicMock(demux=demux, streams=MagicMock(video=[stream]))
        device.__enter__.return_value = device
        # Unlike munmap, this raises BufferError while anything points into the memory.
        device.__exit__.side_effect = lambda *_: driver.close()
        gone = OSError(errno.ENOENT, "No such file")
        monkeypatch.setattr(av, "open", MagicMock(side_effect=[device, *[gone] * 99]))
        start = time.monotonic()
        with camera_on(USB, now=lambda: (time.monotonic() - start) * 1e6) as camera:
            while not (camera.problem or camera.stuck):
                time.sleep(0.01)
        assert (driver.closed, camera.problem) == (True, "it is unplugged")
        queued = camera._queue.get_nowait()
        assert queued.decoder.decode(queued.packet)[0].size == (1280, 720)


@pytest.mark.parametrize(
    ("number", "en", "ja"),
    [
        (errno.ENOSPC, "another USB controller", "帯域"),
        (errno.EACCES, "video group", "権限"),
        (errno.EINVAL, "MJPEG", "MJPEG"),
    ],
)
def test_a_usb_cameras_errors_are_explained(monkeypatch, number, en, ja):
    monkeypatch.setattr(av, "open", MagicMock(side_effect=OSError(number, os.strerror(number))))
    check = advice(problem_with(USB))
    assert en in check.en
    assert ja in check.ja


def test_usb_cameras_that_share_a_serial_number_are_listed_by_their_sockets(tmp_path, monkeypatch):
    monkeypatch.setattr(usb_names, "_CAMERA_LINKS", tmp_path)
    monkeypatch.setattr(usb_names, "_DEVICES", tmp_path)
    for n, number in enumerate(["A1B2", "SN0001", "SN0001", ""]):
        (usb := tmp_path / f"usb{n}").mkdir()
        (usb / "serial").write_text(f"{number}\n")
        (usb / "product").write_text("Webcam\n")
        links = {
            f"video{n}/device": usb / "interface",
            f"by-id/{number}-video-index0": tmp_path / f"video{n}",
            f"by-path/socket{n}-video-index0": tmp_path / f"video{n}",
        }
        for name, target in links.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).unlink(missing_ok=True)  # udev gives a shared name to one of them.
            (tmp_path / name).symlink_to(target)
    names = ["by-id/A1B2", "by-path/socket1", "by-path/socket2", "by-path/socket3"]
    assert list_cameras() == [
        (f"{tmp_path}/{name}-video-index0", f"Webcam (video{n})") for n, name in enumerate(names)
    ]


def test_a_mistyped_path_is_told_from_a_camera_that_is_off(program, tmp_path):
    with MediaMtx(program("mediamtx"), tmp_path) as server:
        assert problem_with(server.url("mistyped")) == CameraProblem.NO_SUCH_STREAM
