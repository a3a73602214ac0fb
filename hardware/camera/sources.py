"""Opens what a camera's address names: a network stream, a USB device or a video file."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import quote

import av
from av.container import InputContainer

from hardware.video.reader import CONTAINERS

_TIMEOUTS_S = (6.0, 4.0)  # To open, and for each packet.
_USB_NAMES = (Path("/dev/v4l/by-id"), Path("/dev/v4l/by-path"))
_PASSWORDS = re.compile(r"(://[^:/]*:).*(?=@)|((?:pass\w*|pwd|token)=)[^&\s]*", re.IGNORECASE)
# From after the user's name to the @ before the host. A port and a path are no password.
_TYPED_PASSWORD = re.compile(r"^(//[^:/]*:)(?!\d+/)(.*?)(?=@[^@/?#]+(?:/|\?[^@]*$|$))")
# A network camera with its "rtsp://" mistyped or left out, which would be looked for as a file.
_MISTYPED = re.compile(r"rtsps?(?:[:;]|//)|\d+(?:\.\d+){3}(?:[:/]|$)|[^/]*:.*@", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    address: str
    size: tuple[int, int] = (1920, 1080)  # These two are asked of a USB camera.
    fps: int = 15
    latency: float = 0.0  # From light reaching the camera to the picture leaving it.
    loop: bool = False  # A file starts again at its end.
    decoder: str | None = None  # The kind of device to try for a camera.


def kind_of_source(address: str) -> Literal["rtsp", "usb", "file"]:
    """Raises ValueError for any other protocol."""
    if address.lower().startswith(("rtsp://", "rtsps://")):
        return "rtsp"
    narrow = unicodedata.normalize("NFKC", address)  # Japanese keyboards type full-width letters.
    if "://" in narrow or _MISTYPED.match(narrow):
        raise ValueError("give an rtsp:// address, a USB camera or a video file")
    return "usb" if address.startswith(("/dev/video", "/dev/v4l/")) else "file"


def hide_passwords(text: str) -> str:
    """Cameras take theirs before an @ or as a parameter."""
    return _PASSWORDS.sub(lambda found: f"{found[1] or found[2]}***", text)


def list_cameras() -> list[tuple[str, str]]:
    """Each USB camera's stable names: by its make and serial number, and by its socket."""
    return [
        (str(path), path.name.removesuffix("-video-index0").removeprefix("usb-").replace("_", " "))
        for folder in _USB_NAMES
        for path in sorted(folder.glob("*-video-index0"))
    ]


def open_source(source: Source) -> InputContainer:
    match kind_of_source(source.address):
        case "rtsp":
            scheme, rest = source.address.split(":", 1)
            # Left as typed, a # / or ? in the password would end the host's name early.
            rest = _TYPED_PASSWORD.sub(lambda found: found[1] + quote(found[2], "%"), rest)
            options = {
                "rtsp_transport": "tcp",  # Lost UDP packets would smear the picture.
                "allowed_media_types": "video",
                "fpsprobesize": "0",
            }
            return av.open(f"{scheme.lower()}:{rest}", "r", "rtsp", options, timeout=_TIMEOUTS_S)
        case "usb":
            options = {
                "input_format": "mjpeg",  # Uncompressed, most fall to 10 fps or less.
                "video_size": "{}x{}".format(*source.size),
                "framerate": str(source.fps),
            }
            return av.open(source.address, "r", "v4l2", options, timeout=_TIMEOUTS_S)
        case "file":
            options = {"format_whitelist": CONTAINERS, "protocol_whitelist": "file"}
            return av.open(f"file:{source.address}", "r", options=options)
