import socket
import time
from itertools import islice, pairwise
from unittest.mock import MagicMock, Mock

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardware import (
    Camera,
    Footage,
    Recorder,
    Source,
    VideoFile,
    hide_passwords,
    kind_of_source,
    record_file,
)
from hardware.camera.sources import open_source
from hardware.camera.timestamps import Stamps
from hardware.video.decoder import Decoder
from hardware.video.timeline import timed_packets
from tests.support.cameras import camera_on, frames_until

RATE = 10


def numbered_video(path, codec="libx264", seconds=25, turned=0):
    """Each frame's brightness gives its number, and its top left corner is white."""
    with av.open(str(path), "w") as output:
        stream = output.add_stream(codec, RATE, {"g": "20"}, width=96, height=64)
        stream.pix_fmt = "yuvj422p" if codec == "mjpeg" else "yuv420p"
        if turned:
            stream.set_display_rotation(turned)
        for number in range(round(seconds * RATE)):
            image = np.full((64, 96, 3), 20 + number % 20 * 10, np.uint8)
            image[:16, :16] = 255
            output.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        output.mux(stream.encode())
    return path


def assert_in_step(frames, start=0.0):
    for frame in frames:
        number = round((int(frame.image()[32, 32, 1]) - 20) / 10)
        assert number == round((frame.t - start) * RATE) % 20


@pytest.mark.parametrize(("codec", "name"), [("libx264", "a.mp4"), ("mjpeg", "a.avi")])
def test_a_recording_reads_back_across_segments_with_its_times(tmp_path, codec, name):
    folder = tmp_path / "録画"
    record_file(numbered_video(tmp_path / name, codec), folder, 0)
    footage = Footage(folder)
    assert [start for start, _ in footage.segments()] == [0, 10, 20]
    frames = list(footage.frames(8.45, 21.05))
    assert [round(frame.t, 2) for frame in frames] == [n / 10 for n in range(85, 211)]
    assert_in_step(frames)
    start = footage.copy(8.5, 21, tmp_path / "copy.mp4")
    with VideoFile(tmp_path / "copy.mp4") as copy:
        copied = list(copy.frames())
    assert 5 < start <= 8.5
    assert 20.5 <= start + copied[-1].t <= 21.01
    assert_in_step(copied, -start)


def test_a_video_stored_sideways_is_recorded_the_way_it_is_watched(tmp_path):
    record_file(numbered_video(tmp_path / "a.mp4", seconds=1, turned=180), tmp_path / "out", 0)
    frame = next(Footage(tmp_path / "out").frames(0, 1))
    assert frame.image()[-4, -4, 1] > 240


def test_a_segment_cut_off_or_ruined_by_a_power_cut_is_only_a_gap(tmp_path):
    record_file(numbered_video(tmp_path / "a.mp4"), tmp_path, 0)
    first, second, _ = (path for _, path in Footage(tmp_path).segments())
    first.write_bytes(first.read_bytes()[: first.stat().st_size // 2])
    second.write_bytes(bytes(5000))
    times = [round(frame.t, 1) for frame in Footage(tmp_path).frames(0, 25)]
    assert {1.0, 4.0, 20.0, 24.9} <= set(times)
    assert not {9.0, 15.0} & set(times)
    assert Footage(tmp_path).copy(12, 15, tmp_path / "none.mp4") is None


def test_nothing_is_recorded_on_a_disk_that_is_too_full_or_cannot_be_written(tmp_path):
    video = numbered_video(tmp_path / "a.mp4", seconds=1)
    record_file(video, tmp_path / "full", 1e18)
    record_file(video, video / "not a folder", 0)
    assert not any(Footage(tmp_path / "full").segments())


@pytest.mark.parametrize(("codec", "name"), [("libx264", "a.mp4"), ("mjpeg", "a.avi")])
def test_a_file_is_played_on_our_clock_and_recorded_on_it(tmp_path, codec, name):
    recorder = Recorder(tmp_path / "out", 0)
    with camera_on(numbered_video(tmp_path / name, codec, 1.5), recorder) as camera:
        frames = frames_until(camera, lambda frames: len(frames) >= 10)
        assert frames[-1].t <= time.monotonic()
        frames_until(camera, lambda _: camera.problem == "the video has ended")
    recorder.close()
    assert_in_step(frames, camera.file_start)
    recorded = list(Footage(tmp_path / "out").frames(frames[0].t, frames[-1].t + 0.01))
    assert [f.t for f in recorded] == pytest.approx([f.t for f in frames], abs=0.002)


def test_a_file_can_be_taken_up_in_its_middle(tmp_path):
    camera = Camera(
        Source(str(numbered_video(tmp_path / "a.mp4", seconds=6))), time.monotonic, None, 3.9
    )
    camera.start()
    first = frames_until(camera, bool)[0]
    camera.stop()
    assert first.t - camera.file_start == pytest.approx(4, abs=0.001)  # The next key frame.


def test_a_reader_that_falls_behind_loses_frames_and_not_memory_and_they_are_counted(tmp_path):
    start = time.monotonic()
    video = numbered_video(tmp_path / "a.mp4", seconds=60)
    with camera_on(video, now=lambda: (time.monotonic() - start) * 1e6) as camera:
        while camera.problem is None:
            time.sleep(0.05)
        assert camera.received == 600
        assert camera.dropped >= 400


@pytest.mark.parametrize(("waited", "behind"), [(0, False), (5, True)])
def test_old_frames_are_this_pcs_fault_only_if_they_waited_in_it(tmp_path, waited, behind):
    now = [5.0 - waited]
    camera = Camera(Source(str(tmp_path / "a.mp4")), lambda: now[0], None)
    camera._paced = lambda *opened: (each for each in islice(timed_packets(*opened), 10))
    with av.open(str(numbered_video(tmp_path / "a.mp4", seconds=2))) as container:
        camera._read(container, container.streams.video[0])
        now[0] = 5.0
        seen = [frame for _ in range(5) for frame in camera.frames(0)]
    assert (camera.behind, bool(camera.dropped), not seen) == (behind,) * 3


def decoded(video, device):
    with av.open(str(video)) as container:
        decoder = Decoder(container.streams.video[0].codec_context, device)
        frames = (frame for packet in container.demux() for frame in decoder.decode(packet))
        return [int(frame.image()[32, 32, 1]) for frame in frames]


def test_a_camera_is_decoded_whether_or_not_its_device_is_there(tmp_path):
    video = numbered_video(tmp_path / "a.mp4", seconds=1)
    assert decoded(video, "cuda") == pytest.approx(range(20, 120, 10), abs=3)


def test_a_device_that_fails_is_named_once_and_left(tmp_path, monkeypatch, caplog):
    broken = Mock(decode=Mock(side_effect=av.error.ExternalError(5, "it fell off the bus")))
    monkeypatch.setattr("hardware.video.decoder._on_device", lambda *_: broken)
    assert len(decoded(numbered_video(tmp_path / "a.mp4", seconds=1), "cuda")) == 10
    assert caplog.text.count("cuda cannot decode this camera") == 1


def test_a_refusal_is_named_without_the_address():
    with socket.create_server(("127.0.0.1", 0)) as closed:
        port = closed.getsockname()[1]
    with camera_on(f"RTSP://admin:hunter2@127.0.0.1:{port}/a") as camera:
        frames_until(camera, lambda _: camera.problem)
    assert camera.problem == "Connection refused"


def stamped(packets):
    stamps, times = Stamps(), []
    for stamp, arrival in packets:
        stamps.add(stamp, arrival)
        times.append(stamp + stamps.offset)
    return times


def test_frames_that_come_in_a_rush_keep_the_time_they_were_taken():
    taken = [100 + n / 15 for n in range(150)]
    held_up = [
        (t - 37, 106.0 if 104 < t < 106 else t + 0.02 * (n % 3)) for n, t in enumerate(taken)
    ]
    assert stamped(held_up) == pytest.approx(taken, abs=0.001)


def test_a_camera_whose_clock_drifts_or_is_reset_is_followed():
    taken = [n / 15 for n in range(15 * 600)]
    times = stamped((t * 0.999 + (5000 if t < 300 else 0), t) for t in taken)
    assert times == pytest.approx(taken, abs=0.01)
    assert all(a < b for a, b in pairwise(times))


@given(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]), min_size=1))
def test_any_password_is_hidden(password):
    assert hide_passwords(f"at rtsp://me:{password}@cam:554/a") == "at rtsp://me:***@cam:554/a"


def test_a_password_among_the_parameters_is_hidden():
    assert (
        hide_passwords("rtsp://cam/user=a&Password=b&ch=1") == "rtsp://cam/user=a&Password=***&ch=1"
    )


@pytest.mark.parametrize(
    ("typed", "opened"),
    [
        ("me:P@ss#1?@cam:554/a", "me:P%40ss%231%3F@cam:554/a"),
        ("me:a/b c@cam", "me:a%2Fb%20c@cam"),
        ("me:a%23b@cam/a@b", "me:a%23b@cam/a@b"),
        ("cam:554/a@b/c", "cam:554/a@b/c"),
    ],
)
def test_a_password_is_taken_as_typed(monkeypatch, typed, opened):
    monkeypatch.setattr(av, "open", MagicMock())
    open_source(Source(f"rtsp://{typed}"))
    assert av.open.call_args.args == (f"rtsp://{opened}",)


@pytest.mark.parametrize("name", ["rtsp.mp4", "192.168.1.50.mp4", "/録画/19:00 @本店.mp4"])
def test_a_file_may_be_named_after_a_camera(name):
    assert kind_of_source(name) == "file"


@pytest.mark.parametrize(
    "address",
    [
        *("http://cam/a", "udp://cam", "file:///a.mp4", "ｒｔｓｐ：／／cam/a"),
        *("rtsp:/me:pw@cam/a", "rtsp//cam/a", "me:pw@cam/a", "192.168.1.50/stream1"),
    ],
)
def test_other_protocols_and_mistyped_addresses_are_refused(address):
    with pytest.raises(ValueError, match="rtsp://"):
        kind_of_source(address)
