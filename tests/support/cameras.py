"""Runs a Camera in a test."""

import time
from contextlib import contextmanager

from hardware import Camera, Source


@contextmanager
def camera_on(address, recorder=None, now=time.monotonic, **more):
    camera = Camera(Source(str(address), **more), now, recorder)
    camera.start()
    try:
        yield camera
    finally:
        camera.stop()


def frames_until(camera, done):
    frames, deadline = [], time.monotonic() + 30
    while not done(frames):
        assert time.monotonic() < deadline
        frames += camera.frames(0.05)
    return frames
