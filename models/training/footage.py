"""Degrades a scene as a cheap overhead camera and its encoder would."""

from fractions import Fraction

import av
import cv2
import numpy as np
from numpy.random import Generator

from models.arrays import Image
from models.simulator.optics import degrade


def filmed(rng: Generator, image: Image, scale: float) -> Image:
    """A square picture at about `scale` times its size, as one frame of H.264."""
    side = 2 * round(len(image) * scale / 2)
    # Decoders and cameras often shrink without averaging.
    shrink = cv2.INTER_AREA if rng.random() < 0.7 else cv2.INTER_LINEAR
    frame = cv2.resize(image, (side, side), interpolation=shrink)
    if rng.random() < 0.15:  # A tile that is still sliding.
        streak = cv2.line(np.zeros((3, 3), np.float32), (1, 1), rng.integers(0, 3, 2).tolist(), [1])
        frame = cv2.filter2D(frame, -1, streak / streak.sum())
    gain = rng.uniform(0.35, 0.7) if rng.random() < 0.25 else 1
    glare = rng.uniform(20, 80) if rng.random() < 0.15 else 0
    frame = cv2.convertScaleAbs(degrade(rng, frame), alpha=gain, beta=glare * gain)
    return _encoded(frame, int(rng.integers(18, 38)), str(rng.choice(["ultrafast", "veryfast"])))


def _encoded(frame: Image, quantiser: int, preset: str) -> Image:
    encoder, decoder = av.CodecContext.create("libx264", "w"), av.CodecContext.create("h264", "r")
    assert isinstance(encoder, av.VideoCodecContext)
    encoder.height, encoder.width = frame.shape[:2]
    encoder.pix_fmt, encoder.time_base = "yuv420p", Fraction(1, 15)
    encoder.options = {"qp": str(quantiser), "preset": preset, "tune": "zerolatency"}
    encoder.thread_count = decoder.thread_count = 1
    planes = av.VideoFrame.from_ndarray(
        cv2.cvtColor(frame, cv2.COLOR_BGR2YUV_I420).astype(np.uint8), "yuv420p"
    )
    packets = [*encoder.encode(planes), *encoder.encode(None), None]
    (decoded,) = (picture for packet in packets for picture in decoder.decode(packet))
    return cv2.cvtColor(decoded.to_ndarray(), cv2.COLOR_YUV2BGR_I420)
