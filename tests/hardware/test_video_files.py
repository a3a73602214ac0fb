"""Videos as recorders write them. Judging, importing and playing them must agree."""

import os
import struct
import time
from fractions import Fraction
from itertools import pairwise

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardware import Camera, Footage, InputError, Source, VideoFile, record_file, write_video
from hardware.video.timeline import Clock

RATE, COUNT = 10, 60
BITS = 2 ** np.arange(6)
CODES = [n ^ n >> 1 for n in range(64)]  # One bit changes at a time, as in smooth motion.
EVENLY = [(n, n / RATE) for n in range(COUNT)]


def film(path, numbers=range(COUNT), stamp=lambda n: n, b_frames=3, aspect=None, **options):
    """Each frame's lower half shows its number in Gray code, and its top left corner is white."""
    with av.open(str(path), "w", options=options) as output:
        settings = {"g": "20", "bf": str(b_frames), "b_strategy": "0", "sc_threshold": "0"}
        stream = output.add_stream("libx264", RATE, settings, width=96, height=64)
        if aspect:
            stream.codec_context.sample_aspect_ratio = aspect
        for number in numbers:
            image = np.zeros((64, 96, 3), np.uint8)
            image[32:] = np.repeat(255 * (CODES[number] & BITS > 0), 16)[:, None]
            image[:16, :16] = 255
            frame = av.VideoFrame.from_ndarray(image, "bgr24")
            frame.pts = stamp(number)
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
    return path


def numbered(frames, start=0.0):
    return [
        (CODES.index(BITS[f.image()[48, 8::16, 1] > 128].sum()), round(f.t - start, 2))
        for f in frames
    ]


def judged(path):
    with VideoFile(path) as video:
        return list(video.frames())


def imported(path):
    record_file(path, path.parent / "footage", 0)
    return list(Footage(path.parent / "footage").frames(0, 1e6))


def played(path):
    """As a camera, whose clock runs ahead when the file asks it to wait."""
    now = [0.0]
    camera = Camera(Source(str(path), latency=1e6), lambda: now[0], None)

    def pause(seconds):
        now[0] += seconds + 1e-6
        return camera._stopping.wait(0.01 if camera.problem else 0)

    camera._pause = pause
    camera.start()
    while camera.problem is None:
        time.sleep(0.01)
    camera.stop()
    camera._now = lambda: 0.0
    return [frame for _ in range(camera.received) for frame in camera.frames(0)]


def joined(folder, starts, **more):
    """Three MPEG-TS files end to end, whose clocks start at these frame numbers."""
    parts = []
    for index, start in enumerate(starts):
        options = {key: values[index] for key, values in more.items()}
        numbers, shift = range(20 * index, 20 * index + 20), start - 20 * index
        parts.append(film(folder / "part.ts", numbers, shift.__add__, **options).read_bytes())
    (folder / "joined.ts").write_bytes(b"".join(parts))
    return folder / "joined.ts"


def remuxed(source, path, restamp=None, change=None):
    with av.open(str(source)) as old, av.open(str(path), "w") as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        for index, packet in enumerate(packet for packet in old.demux() if packet.size):
            if restamp:
                packet.time_base = Fraction(1, RATE)
                packet.pts = packet.dts = restamp(index)
                packet.duration = 1
            if change:
                packet.update(change(index, bytes(packet)))
            packet.stream = stream
            new.mux(packet)
    return path


def dav(folder):
    """Dahua's container: a header with the date and a millisecond count before each frame."""
    chunks = []
    with av.open(str(film(folder / "a.h264", b_frames=0))) as raw:
        for n, packet in enumerate(packet for packet in raw.demux() if packet.size):
            date = 26 << 26 | 1 << 22 | 5 << 17 | 12 << 12 | n // RATE
            about = bytes([0x80, 0, 96 // 8, 64 // 8, 0x81, 0, 0x08, RATE])
            size = 24 + len(about) + packet.size + 8
            kind = 0xFD if packet.is_keyframe else 0xFC
            head = struct.pack("<4sB3xIIIHBx", b"DHAV", kind, n, size, date, 100 * n, len(about))
            chunks += [head, about, bytes(packet), struct.pack("<4sI", b"dhav", size)]
    (folder / "a.dav").write_bytes(b"".join(chunks))
    return folder / "a.dav"


def titled(folder):
    path = film(folder / "a.mkv")
    path.write_bytes(path.read_bytes().replace(b"Lavf", "卓上".encode("shift_jis")))
    return path


FILES = {
    "clock restarts": lambda folder: joined(folder, [0, 0, 0]),
    "clock restarts after an hour": lambda folder: joined(folder, [36_000, 9, 29]),
    "clock steps back a little": lambda folder: joined(folder, [10, 26, 43]),
    "parts are encoded differently": lambda folder: joined(folder, [9, 9, 9], b_frames=[0, 3, 0]),
    "late mkv": lambda folder: film(folder / "a.mkv", stamp=lambda n: n + 36_000),
    "late mp4": lambda folder: film(folder / "a.mp4", stamp=lambda n: n + 36_000),
    "late flv": lambda folder: film(folder / "a.flv", stamp=lambda n: n + 36_000),
    "b-frames in avi": lambda folder: film(folder / "a.avi"),
    "b-frames in asf": lambda folder: film(folder / "a.asf"),
    "b-frames in mpeg": lambda folder: film(folder / "a.mpg"),
    "b-frames with no container": lambda folder: film(folder / "a.h264"),
    "b-frames stamped in decoding order": lambda folder: remuxed(
        film(folder / "a.mp4"), folder / "a.mkv", restamp=lambda n: n
    ),
    "dav": dav,
    "shift_jis title": titled,
    "shift_jis name": lambda folder: film(folder / os.fsdecode("卓1.mp4".encode("shift_jis"))),
}


@pytest.mark.parametrize("make", FILES.values(), ids=FILES)
def test_every_frame_has_its_time_however_the_file_was_written(tmp_path, make):
    path = make(tmp_path)
    assert numbered(judged(path)) == EVENLY
    assert numbered(imported(path)) == EVENLY
    live = numbered(played(path))
    assert live == EVENLY[: len(live)]
    assert len(live) >= COUNT - 2  # A decoder holds back two frames, and a camera has no end.


def test_joined_parts_may_number_their_streams_differently(tmp_path):
    path = joined(tmp_path, [0, 0, 0], mpegts_start_pid=["256", "300", "301"])
    missing = set(range(COUNT)) - {number for number, _ in numbered(judged(path))}
    assert len(missing) <= 2  # FFmpeg loses a packet at each change.


def test_recordings_that_do_not_follow_each_other_are_joined_with_a_gap(tmp_path):
    parts = (film(tmp_path / "part.ts", numbers).read_bytes() for numbers in (range(22), range(60)))
    (tmp_path / "a.ts").write_bytes(b"".join(parts))
    after = [(n, round(t + 2.2, 2)) for n, t in EVENLY]
    assert numbered(judged(tmp_path / "a.ts")) == EVENLY[:22] + after[45:]


def test_reading_can_start_after_a_restart(tmp_path):
    with VideoFile(joined(tmp_path, [0, 0, 0])) as video:
        assert numbered(video.frames(4.45)) == EVENLY[45:]
        assert video.duration is None  # FFmpeg's estimate was that of the last part.


@pytest.mark.parametrize("name", ["a.ts", "a.mp4"])
def test_a_jump_forward_stays_a_gap_since_play_may_have_gone_on(tmp_path, name):
    path = film(tmp_path / name, stamp=lambda n: n + 600 * (n >= 23))
    expected = [(n, round(t + 60 * (n >= 23), 2)) for n, t in EVENLY]
    assert numbered(judged(path)) == expected
    assert numbered(imported(path)) == expected


def placed(stamps):
    clock = Clock(1 / RATE, 0, None)
    ahead = [*stamps[32:], *[None] * 32]
    return [clock.place(stamp, n % 20 == 0, ahead[n]) for n, stamp in enumerate(stamps)]


@pytest.mark.parametrize("wrong", [-5000, -0.8, 4, 5000])
@pytest.mark.parametrize("run", [1, 5])
def test_a_few_stray_timestamps_move_nothing_else(wrong, run):
    true = [n / RATE for n in range(100)]
    stamps = [t + 50 + wrong * (40 <= n < 40 + run) for n, t in enumerate(true)]
    assert placed(stamps) == pytest.approx(true)


@pytest.mark.parametrize("stamp", [lambda n: n // RATE, lambda n: 7, lambda n: None])
def test_frames_without_timestamps_of_their_own_are_spaced_by_the_frame_rate(stamp):
    assert placed([stamp(n) for n in range(50)]) == pytest.approx(np.arange(50) / RATE)


@given(st.lists(st.tuples(st.integers(-1000, 1000), st.integers(40, 70)), min_size=1, max_size=5))
def test_no_jump_takes_time_from_the_frames(parts):
    stamps = [1000 * start + n / RATE for start, length in parts for n in range(length)]
    assert all(b - a > 0.099 for a, b in pairwise(placed(stamps)))


def test_frames_that_cannot_be_decoded_leave_a_gap_and_an_end_of_them_is_refused(tmp_path):
    def ruined(numbers):
        def change(index, data):
            return data[:4] + bytes(len(data) - 4) if index in numbers else data

        return remuxed(film(tmp_path / "a.mp4"), tmp_path / "ruined.mp4", change=change)

    assert numbered(judged(ruined(range(20, 40)))) == EVENLY[:20] + EVENLY[40:]
    with pytest.raises(InputError, match=r"cut off at 1\.9 s of 6\.0 s"):
        judged(ruined(range(20, 60)))


@pytest.mark.parametrize(("aspect", "size"), [(2, (192, 64)), (Fraction(1, 2), (96, 128))])
@pytest.mark.parametrize("read", [judged, imported, played])
def test_pixels_that_are_not_square_are_stretched(tmp_path, read, aspect, size):
    frame = read(film(tmp_path / "a.mp4", range(5), aspect=Fraction(aspect)))[0]
    corner = (16 * size[1] // 64, 16 * size[0] // 96)
    assert frame.size == size
    for image in (frame.image(), frame.part((0, 0, *size))):
        white = image[..., 1] > 128
        assert (white[:, 0].sum(), white[0].sum()) == corner
        assert white.shape == size[::-1]


@pytest.mark.parametrize("read", [judged, imported, played])
def test_a_shape_of_pixel_that_only_the_container_states_is_obeyed(tmp_path, read):
    path = film(tmp_path / "a.mp4", range(5), aspect=Fraction(1))
    square, wide = (b"pasp" + struct.pack(">II", n, 1) for n in (1, 2))
    path.write_bytes(path.read_bytes().replace(square, wide))
    assert read(path)[0].size == (192, 64)


def test_a_frame_knows_its_latest_key_frame(tmp_path):
    frames = judged(film(tmp_path / "a.mp4"))
    assert [frame.keyed_at for frame in frames] == [2 * (n // 20) for n in range(COUNT)]


def test_a_video_can_be_written_under_a_shift_jis_name(tmp_path):
    path = tmp_path / os.fsdecode("卓1.mp4".encode("shift_jis"))
    write_video(path, [(0, np.zeros((64, 96, 3), np.uint8))], rate=RATE)
    assert len(judged(path)) == 1


def without_frame_rate(folder):
    with av.open(str(folder / "a.hevc"), "w") as output:
        settings = {"x265-params": "vui-timing-info=0:log-level=error:pools=none"}
        stream = output.add_stream("libx265", RATE, settings, width=96, height=64)
        output.mux(stream.encode(av.VideoFrame(96, 64, "yuv420p")) + stream.encode())
    return folder / "a.hevc"


def without_usability_information(folder):
    """x264 always states its rate, so this is a stream of three grey frames with that cut out."""
    (folder / "a.h264").write_bytes(
        bytes.fromhex(
            "000000016742c00ad909640000000168cb83cb200000016588840df2628001f93aebc0000000"
            "01419a381be58000000001419a5405f960"
        )
    )
    return folder / "a.h264"


@pytest.mark.parametrize("make", [without_frame_rate, without_usability_information])
def test_a_raw_stream_that_states_no_frame_rate_is_not_given_one(tmp_path, make):
    with pytest.raises(InputError, match="states no frame rate"):
        VideoFile(make(tmp_path))
