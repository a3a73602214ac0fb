import os
import struct
import tracemalloc
import zlib
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tenkame
from hardware import InputError, VideoFile, decode_photo, open_photo, write_photo
from hardware.video import photo as photo_module

# libheif wrote these from `ramps`: one as six parts, and one padded to 64 x 64 and cropped again.
GRID, CROPPED = (
    Path(__file__).parent / "files" / name
    for name in ("grid-transposed.heic", "cropped-turned.heic")
)


def ramps(width, height):
    y, x = np.mgrid[:height, :width]
    return np.dstack([np.full_like(x, 60), y * 255 // height, x * 255 // width])


def png_header(width, height):
    chunk = b"IHDR" + struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n\0\0\0\r" + chunk + struct.pack(">I", zlib.crc32(chunk)) + bytes(99)


def jpeg_header(width, height):
    data = cv2.imencode(".jpg", np.zeros((17, 19, 3), np.uint8))[1].tobytes()
    return data.replace(struct.pack(">B2H", 8, 17, 19), struct.pack(">B2H", 8, height, width))


def heic_header(width, height):
    return GRID.read_bytes().replace(
        struct.pack(">2I", 150, 100), struct.pack(">2I", width, height)
    )


@pytest.mark.parametrize(
    ("path", "upright"),
    [(GRID, ramps(150, 100).swapaxes(0, 1)), (CROPPED, np.rot90(ramps(41, 31), -1))],
    ids=["grid", "cropped"],
)
def test_a_heic_photo_is_put_together_and_turned_upright(path, upright):
    assert np.abs(open_photo(path).image - upright).mean() < 4


def test_a_large_heic_photo_is_decoded_reduced(monkeypatch):
    monkeypatch.setattr(photo_module, "_WORKING_PIXELS", 5000)
    photo = open_photo(GRID)
    assert photo.shrink == 2
    assert np.abs(photo.image - ramps(75, 50).swapaxes(0, 1)).mean() < 4


def test_a_heic_photo_is_not_taken_for_a_video():
    with pytest.raises(InputError, match="this is a photo"):
        VideoFile(GRID)


@given(st.integers(0, 1900), st.binary(min_size=1, max_size=4), st.booleans())
def test_a_damaged_heic_photo_is_read_or_refused(at, junk, cut):
    data = GRID.read_bytes()
    with suppress(InputError):
        image = decode_photo(data[:at] + junk + (b"" if cut else data[at + len(junk) :]), "a").image
        assert image.shape[2] == 3


@pytest.mark.parametrize("header", [png_header, jpeg_header, heic_header])
@pytest.mark.parametrize("side", [20_000, 65_000])
def test_a_photo_over_the_limit_is_refused_from_its_header(header, side):
    with pytest.raises(InputError, match=f"{side} x {side}: the limit is 250 megapixels"):
        decode_photo(header(side, side), "a")


def progressive_header(width, height):
    return jpeg_header(width, height).replace(b"\xff\xc0", b"\xff\xc2")


def bmp_header(width, height):
    data = cv2.imencode(".bmp", np.zeros((17, 19, 3), np.uint8))[1].tobytes()
    return data.replace(struct.pack("<2I", 19, 17), struct.pack("<2I", width, height))


@pytest.mark.parametrize("header", [png_header, progressive_header, bmp_header])
def test_a_format_that_is_decoded_whole_has_a_lower_limit(header):
    with pytest.raises(InputError, match="the limit for its format is 65 megapixels"):
        decode_photo(header(9000, 8000), "a")


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".bmp", ".tiff"])
def test_each_usual_format_is_read(tmp_path, suffix):
    picture = ramps(48, 32)
    write_photo(tmp_path / f"a{suffix}", picture.astype(np.uint8))
    assert np.abs(open_photo(tmp_path / f"a{suffix}").image - picture).mean() < 4


def test_a_phones_200_megapixels_are_never_held_whole():
    data = jpeg_header(16_320, 12_240)  # The decoder fills in what is missing with grey.
    tracemalloc.start()
    photo = decode_photo(data, "a")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (photo.image.shape, photo.shrink) == ((3060, 4080, 3), 4)
    assert peak < 100e6


def test_tiles_in_a_reduced_photo_are_placed_in_the_originals_pixels(
    tmp_path, demo_video, monkeypatch
):
    with VideoFile(demo_video) as video:
        image = next(video.frames(20)).image()
    small, large = (tmp_path / os.fsdecode(f"{n}.bmp".encode("shift_jis")) for n in "小大")
    write_photo(small, image)
    write_photo(large, image.repeat(2, axis=0).repeat(2, axis=1))
    monkeypatch.setattr(photo_module, "_WORKING_PIXELS", image.size // 3)
    plain, reduced = (
        np.array([tile["quad"] for tile in tenkame.read_photo(path)["tiles"]])
        for path in (small, large)
    )
    assert len(plain) > 3
    assert reduced == pytest.approx(2 * plain + 0.5, abs=0.2)
