"""Opens what a camera's address names: a network stream, a USB device or a video file."""

import errno
import re
import ssl
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import quote

import av
from av.container import InputContainer

from hardware.camera.problems import CameraProblem
from hardware.video.container import open_video
from referee import CodedError

_TIMEOUTS_S = (6.0, 4.0)  # To open, and for each packet.
_PASSWORDS = re.compile(r"(://[^:/]*:).*(?=@)|((?:pass\w*|pwd|token)=)[^&\s]*", re.IGNORECASE)
# Matches the password: the text between "user:" and the @ before the host. The lookahead keeps
# "host:554/path" from being read as a user and a password.
_TYPED_PASSWORD = re.compile(r"^(//[^:/]*:)(?!\d+/)(.*?)(?=@[^@/?#]+(?:/|\?[^@]*$|$))")
# A network camera with its "rtsp://" mistyped or left out, which would be looked for as a file.
_MISTYPED = re.compile(r"rtsps?(?:[:;]|//)|\d+(?:\.\d+){3}(?:[:/]|$)|[^/]*:.*@", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    address: str
    size: tuple[int, int] = (1920, 1080)  # These two are asked of a USB camera.
    fps: int = 15
    latency: float = 0.0  # Seconds from capture until the picture leaves the camera.
    loop: bool = False  # A file starts again at its end.
    decoder: str | None = None  # The kind of GPU to try for a camera.
    tls_verify: bool = True  # These two are for rtsps://.
    ca_file: str | None = None  # Trusted in place of the system's authorities.
    logins: str | None = None  # The folder in which refused logins are remembered.


def kind_of_source(address: str) -> Literal["rtsp", "usb", "file"]:
    """Raises ValueError for any other protocol."""
    if address.lower().startswith(("rtsp://", "rtsps://")):
        return "rtsp"
    narrow = unicodedata.normalize("NFKC", address)  # Japanese keyboards type full-width letters.
    if "://" in narrow or _MISTYPED.match(narrow):
        raise CodedError("give an rtsp:// address, a USB camera or a video file", "camera")
    return "usb" if address.startswith(("/dev/video", "/dev/v4l/")) else "file"


def hide_passwords(text: str) -> str:
    """Replace any password with ***. It may stand before an @, or in a query parameter."""
    return _PASSWORDS.sub(lambda found: f"{found[1] or found[2]}***", text)


def host_and_login(address: str) -> tuple[str, str]:
    """A network camera's host and login. Some cameras take the login in the path instead."""
    authority, _, path = _escaped(address).partition("//")[2].partition("/")
    login, _, host = authority.partition("?")[0].rpartition("@")
    return host.lower(), login or path


def open_source(source: Source) -> tuple[InputContainer, av.VideoStream]:
    """Raises FFmpegError or OSError, and InputError for a file."""
    match kind_of_source(source.address):
        case "rtsp":
            container = _open_network(source)
        case "usb":
            options = {
                "input_format": "mjpeg",  # Uncompressed, most cameras manage 10 fps or less.
                "video_size": "{}x{}".format(*source.size),
                "framerate": str(source.fps),
            }
            container = _open(source.address, "v4l2", options)
        case "file":
            return open_video(Path(source.address))
    if not container.streams.video or container.streams.video[0].codec_context is None:
        container.close()
        raise OSError(None, "it sends no picture that can be decoded")
    return container, container.streams.video[0]


def _open_network(source: Source) -> InputContainer:
    address = _escaped(source.address)
    options = {
        "rtsp_transport": "tcp",  # Lost UDP packets would smear the picture.
        "allowed_media_types": "video",
        "fpsprobesize": "0",
        "tls_verify": str(int(source.tls_verify)),  # FFmpeg's default depends on its version.
    }
    if authorities := source.ca_file or ssl.get_default_verify_paths().cafile:
        options["ca_file"] = authorities
    try:
        return _open(address, "rtsp", options)
    except OSError as error:
        # FFmpeg has no error of its own for a certificate.
        if error.errno == errno.EIO and source.tls_verify and address.startswith("rtsps:"):
            raise OSError(None, CameraProblem.NOT_TRUSTED) from None
        raise


def _escaped(address: str) -> str:
    """Percent-encode the password, since a raw #, / or ? in it would cut the host name short."""
    scheme, rest = address.split(":", 1)
    rest = _TYPED_PASSWORD.sub(lambda found: found[1] + quote(found[2], "%"), rest)
    return f"{scheme.lower()}:{rest}"


def _open(address: str, demuxer: str, options: dict[str, str]) -> InputContainer:
    return av.open(
        address,
        format=demuxer,
        # Plain `options` reach the decoder too. Told to expect 1080 lines, the MJPEG decoder takes
        # a camera's 720 for half of an interlaced picture.
        container_options=options,
        metadata_errors="replace",  # A session's name may be in Shift_JIS.
        timeout=_TIMEOUTS_S,
    )
