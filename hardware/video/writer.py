"""Writes video files, as H.264 that browsers play."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from numpy.typing import NDArray

from hardware.errors import InputError
from hardware.video.timeline import TICK


def write_video(
    path: Path,
    frames: Iterable[tuple[float, NDArray[Any]]],
    *,
    rate: float,
    quality: int = 23,
    preset: str = "veryfast",
    threads: int = 0,
) -> None:
    """Write (seconds, picture) pairs as MP4. `quality` is x264's CRF: lower is better.

    With `threads` at 0, x264 chooses how many to use.
    """
    try:
        with av.open(str(path.resolve()), "w", "mp4", options={"movflags": "faststart"}) as output:
            options = {"crf": str(quality), "preset": preset, "threads": str(threads)}
            stream = output.add_stream("libx264", Fraction(rate).limit_denominator(1001), options)
            stream.pix_fmt = "yuv420p"
            stream.codec_context.time_base = TICK
            for index, (t, image) in enumerate(frames):
                if index == 0:  # yuv420p needs even sides.
                    stream.height, stream.width = (side // 2 * 2 for side in image.shape[:2])
                frame = av.VideoFrame.from_ndarray(image[: stream.height, : stream.width], "bgr24")
                frame.pts, frame.time_base = round(t / TICK), TICK
                output.mux(stream.encode(frame))
            output.mux(stream.encode())
    except (OSError, av.FFmpegError) as error:
        raise InputError(path, f"cannot be written: {error.strerror}") from error
