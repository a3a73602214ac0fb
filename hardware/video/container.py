"""Opens a video file with FFmpeg, or says why it cannot be read."""

from fractions import Fraction
from pathlib import Path

import av
from av.container import InputContainer

from hardware.errors import InputError
from hardware.video.photo import is_photo

_MAX_PIXELS = 8192 * 4352
_OPTIONS = {
    # Playlists and the like make FFmpeg open other files and addresses, so only these pass.
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,dhav,ifv,h264,hevc",
    "protocol_whitelist": "file",
    # FFmpeg would take an MPEG-TS clock that restarts for one that wraps, and add 26 hours.
    "correct_ts_overflow": "0",
    # The parts of a joined MPEG-TS file may number their streams differently.
    "merge_pmt_versions": "1",
}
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
        raise InputError(path, "the file is empty")
    if is_photo(head):
        raise InputError(path, "this is a photo; `tenkame read` reads photos")
    try:
        # Recorders write their titles in Shift_JIS.
        container = av.open(f"file:{path}", container_options=_OPTIONS, metadata_errors="replace")
    except (av.FFmpegError, OSError) as error:
        is_mp4 = head[4:8] == b"ftyp"
        cause = "the video is cut off: its index is missing" if is_mp4 else _UNKNOWN_KIND
        raise InputError(path, cause) from error
    stream = container.streams.best("video")
    if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
        cause = "it holds no picture that can be decoded"
    elif stream.width * stream.height > _MAX_PIXELS:
        cause = f"{stream.width} x {stream.height} is over the limit of 8K"
    else:
        return container, stream
    container.close()
    raise InputError(path, cause)


def container_aspect(stream: av.VideoStream) -> Fraction | None:
    """A pixel's width over its height, where the container overrules what the codec says."""
    stated = stream.sample_aspect_ratio
    return stated if stated and stated != (stream.codec_context.sample_aspect_ratio or 1) else None
