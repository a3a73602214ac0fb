import av
import numpy as np
import pytest

from hardware import InputError, VideoFile, read_photo, write_photo, write_video


def noise(seed):
    return np.random.default_rng(seed).integers(0, 255, (96, 128, 3), np.uint8)


def times(path):
    with VideoFile(path) as video:
        return [round(frame.t, 3) for frame in video.frames()]


@pytest.fixture
def video(tmp_path):
    path = tmp_path / "東1局: 録画.mp4"
    write_video(path, ((i / 10, noise(i)) for i in range(80)), rate=10)
    return path


def remux(source, path, **options):
    with av.open(str(source)) as old, av.open(str(path), "w", options=options) as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        for packet in old.demux():
            if packet.dts is not None:
                packet.stream = stream
                new.mux(packet)
    return path


def test_time_comes_from_timestamps_not_the_frame_rate(tmp_path):
    uneven = [0, 0.04, 0.2, 0.25, 0.9, 1.0]
    write_video(tmp_path / "a.mp4", ((t, noise(0)) for t in uneven), rate=25)
    assert times(tmp_path / "a.mp4") == uneven


@pytest.mark.parametrize("name", ["a.mkv", "a.ts", "a.MOV"])
def test_other_containers_start_at_zero_too(video, tmp_path, name):
    assert times(remux(video, tmp_path / name)) == times(video)


def test_a_phones_rotation_tag_is_obeyed(tmp_path):
    picture = np.zeros((64, 128, 3), np.uint8)
    picture[:, 100:] = 255
    with av.open(str(tmp_path / "a.mp4"), "w") as output:
        stream = output.add_stream("libx264", 10, width=128, height=64)
        stream.set_display_rotation(90)  # Anticlockwise, so the right edge becomes the top.
        output.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "bgr24")) + stream.encode())
    with VideoFile(tmp_path / "a.mp4") as video:
        frame = next(video.frames())
        assert frame.size == (64, 128)
        assert frame.image()[:20].min() > 200
        assert frame.part((0, 0, 64, 128), 2)[:10].min() > 200


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "the file is empty"),
        (b"hello\n" * 500, "unknown kind of file"),
        (b"ffconcat version 1.0\nfile other.mp4\n", "unknown kind of file"),
    ],
)
def test_a_file_that_cannot_be_opened_is_named(tmp_path, content, message):
    (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(InputError, match=f"a.mp4: {message}"):
        times(tmp_path / "a.mp4")


def test_a_photo_is_not_a_video(tmp_path):
    write_photo(tmp_path / "a.jpg", noise(0))
    with pytest.raises(InputError, match="this is a photo"):
        times(tmp_path / "a.jpg")


@pytest.mark.parametrize("name", ["index-first.mp4", "index-last.mp4", "a.mkv"])
def test_a_cut_off_video_says_so(video, tmp_path, name):
    path = remux(video, tmp_path / name, **({"movflags": "faststart"} if "first" in name else {}))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match="cut off"):
        times(path)


def test_a_written_video_is_h264_with_its_index_first(tmp_path):
    write_video(tmp_path / "clip.mp4", ((n / 10, noise(n)) for n in range(21)), rate=10)
    assert times(tmp_path / "clip.mp4") == pytest.approx(np.arange(21) / 10)
    data = (tmp_path / "clip.mp4").read_bytes()
    assert data.index(b"moov") < data.index(b"avc1", data.index(b"moov")) < data.index(b"mdat")


def test_a_photo_with_a_japanese_name_comes_back(tmp_path):
    write_photo(tmp_path / "卓.PNG", noise(1))
    assert (read_photo(tmp_path / "卓.PNG") == noise(1)).all()


@pytest.mark.parametrize(("content", "message"), [(b"", "empty"), (b"hello", "not a picture")])
def test_what_is_not_a_photo_is_named(tmp_path, content, message):
    (tmp_path / "a.jpg").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_photo(tmp_path / "a.jpg")
