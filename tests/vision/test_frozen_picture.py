"""A still table through a real encoder, with and without a sensor behind it."""

from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from hardware import VideoFile
from vision.table.frozen_picture import Pulse

RATE, SIDE = 5, 352
CONSTANT_QUALITY, CONSTANT_RATE = {"crf": "26"}, {"b": "150k", "maxrate": "150k", "bufsize": "300k"}


@pytest.fixture(scope="module")
def table(demo_video):
    with VideoFile(demo_video) as video:
        image = next(video.frames()).image()[100:800, 210:910]
    return cv2.cvtColor(cv2.resize(image, (SIDE, SIDE)), cv2.COLOR_BGR2YUV_I420)


def stopped(table, options, *, noisy, seconds, key_every=2, reach=0, clock=False):
    """Whether the picture is called frozen, for each frame."""
    encoder, decoder = av.CodecContext.create("libx264", "w"), av.CodecContext.create("h264", "r")
    encoder.width = encoder.height = SIDE
    encoder.pix_fmt, encoder.time_base, encoder.framerate = "yuv420p", Fraction(1, RATE), RATE
    encoder.gop_size, encoder.thread_count, decoder.thread_count = key_every * RATE, 1, 1
    encoder.options = {"preset": "superfast", "tune": "zerolatency", **options}
    # What a camera's noise reduction leaves: one pixel in five is one level brighter.
    rng, pulse, keyed_at, answers = np.random.default_rng(0), Pulse(), 0, []
    noise = (rng.random(2 * table.size) < 0.2 * noisy).view(np.uint8)
    for number in range(seconds * RATE):
        picture = cv2.add(table, noise[rng.integers(table.size) :][: table.size].reshape(-1, SIDE))
        if clock:
            cv2.putText(picture, str(number // RATE), (0, 9), 0, 0.3, 235)
        frame = av.VideoFrame.from_ndarray(picture, "yuv420p")
        frame.pts = number
        (seen,) = decoder.decode(*encoder.encode(frame))
        keyed_at = number / RATE if seen.key_frame else keyed_at
        cells = cv2.resize(seen.to_ndarray()[:SIDE], (176, 176), interpolation=cv2.INTER_AREA)
        pulse.update(number / RATE, cv2.merge([cells] * 3), keyed_at, reach)
        answers.append(pulse.stopped)
    return answers


@pytest.mark.parametrize(
    ("options", "key_every"), [(CONSTANT_QUALITY, 2), (CONSTANT_RATE, 2), (CONSTANT_QUALITY, 30)]
)
def test_an_idle_table_whose_noise_the_encoder_drops_is_not_frozen(table, options, key_every):
    assert not any(stopped(table, options, noisy=True, seconds=80, key_every=key_every))


@pytest.mark.parametrize(
    ("options", "more", "within"),
    [
        (CONSTANT_QUALITY, {}, 15),
        (CONSTANT_QUALITY, {"clock": True}, 30),
        (CONSTANT_RATE, {}, 40),
        (CONSTANT_QUALITY, {"key_every": 300}, 66),
        (CONSTANT_QUALITY, {"key_every": 300, "reach": 40}, 11),
        (CONSTANT_RATE, {"reach": 200}, 6),
    ],
)
def test_a_frozen_picture_is_found_out_and_stays_so(table, options, more, within):
    answers = stopped(table, options, noisy=False, seconds=within + 20, **more)
    assert all(answers[within * RATE :])
