"""Opens a video file with FFmpeg, or says why it cannot be read."""

from fractions import Fraction
from pathlib import Path

import av
from av.container import InputContainer

from hardware.errors import InputError
from hardware.video.photo import is_photo

_MAX_FRAME_PIXELS = 8192 * 4352
_OPTIONS = {
    # Playlists and similar formats make FFmpeg open other files and addresses, so only these
    # formats are allowed.
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,dhav,ifv,h264,hevc",
    "protocol_whitelist": "file",
    # FFmpeg would take an MPEG-TS clock that restarts for one that wraps, and add 26 hours.
    "correct_ts_overflow": "0",
    # The parts of a joined MPEG-TS file may number their streams differently.
    "merge_pmt_versions": "1",
}
# These have no timestamps. If one states no frame rate either, FFmpeg assumes 25 fps, and every
# time would be wrong: a table log's button press would be matched with the wrong player's fingers.
_RAW_STREAMS = ("h264", "hevc")
_NO_FRAME_RATE = (
    "this raw stream has no timestamps and states no frame rate; export it from the recorder as "
    "MP4, or give it the camera's rate, as in `ffmpeg -r 15 -i FILE -c copy FILE.mp4`"
)
_UNKNOWN_KIND = (
    "unknown kind of file; videos (MP4, MOV, MKV, AVI, TS, DAV) "
    "and game records (mjlog, tenhou.net/6, MJAI) are read"
)


def open_video(path: Path) -> tuple[InputContainer, av.VideoStream]:
    """The file and its main picture. Raises InputError."""
    try:
        with path.open("rb") as file:
            head = file.read(64)
    except IsADirectoryError as error:
        raise InputError(path, "this is a folder, not a video") from error
    except OSError as error:
        raise InputError(path, error.strerror) from error
    if not head:
        raise InputError(path, "the file is empty", "empty")
    if is_photo(head):
        raise InputError(path, "this is a photo; `tenkame read` reads photos", "a-photo")
    try:
        # Recorders write their titles in Shift_JIS.
        container = av.open(f"file:{path}", container_options=_OPTIONS, metadata_errors="replace")
    except (av.FFmpegError, OSError) as error:
        if head[4:8] != b"ftyp":  # How an MP4 file begins.
            raise InputError(path, _UNKNOWN_KIND, "unknown-kind") from error
        raise InputError(path, "the video is cut off: its index is missing", "cut-off") from error
    stream = container.streams.best("video")
    if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
        refusal = InputError(path, "it holds no picture that can be decoded", "no-picture")
    elif stream.width * stream.height > _MAX_FRAME_PIXELS:
        cause = f"{stream.width} x {stream.height} is over the limit of 8K"
        refusal = InputError(path, cause, "over-8k")
    elif container.format.name in _RAW_STREAMS and not stream.codec_context.framerate:
        refusal = InputError(path, _NO_FRAME_RATE, "no-frame-rate")
    else:
        return container, stream
    container.close()
    raise refusal


def container_aspect(stream: av.VideoStream) -> Fraction | None:
    """The container's pixel aspect ratio, if it differs from the codec's and so overrules it."""
    stated = stream.sample_aspect_ratio
    return stated if stated and stated != (stream.codec_context.sample_aspect_ratio or 1) else None
