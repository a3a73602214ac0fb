"""Why a camera gives no picture, in words that never hold its address or password."""

import errno
from enum import StrEnum

import av


class CameraProblem(StrEnum):
    """The problems that `tenkame doctor` has advice for.

    `Camera.problem` starts with their text.
    """

    LOGIN_REFUSED = "it refused the user name or password"
    NOT_TRUSTED = "its TLS certificate is not trusted"
    NO_KEY_FRAME = "it has yet to send a key frame"
    USB_BANDWIDTH = "the USB bus has too little bandwidth left"
    USB_PERMISSION = "this user may not open it"
    USB_NO_MJPEG = "it does not offer MJPEG"
    USB_BUSY = "another program or table is using it"
    USB_UNPLUGGED = "it is unplugged"
    CONNECTION_REFUSED = "Connection refused"
    NO_SUCH_STREAM = "it has no stream at that path"


_USB: dict[int | None, str] = {
    errno.ENOSPC: CameraProblem.USB_BANDWIDTH,  # V4L2 reports this as "No space left on device".
    errno.EACCES: CameraProblem.USB_PERMISSION,
    errno.EINVAL: CameraProblem.USB_NO_MJPEG,
    errno.EBUSY: CameraProblem.USB_BUSY,
    errno.ENODEV: CameraProblem.USB_UNPLUGGED,
    errno.ENOENT: CameraProblem.USB_UNPLUGGED,
}


def problem_of(error: av.FFmpegError | OSError, is_usb: bool) -> str:
    if isinstance(error, av.error.ExitError):  # Our timeout.
        return "it sends nothing"
    if isinstance(error, ConnectionRefusedError):
        return CameraProblem.CONNECTION_REFUSED
    if isinstance(error, av.error.HTTPNotFoundError):  # RTSP has the same status codes.
        return CameraProblem.NO_SUCH_STREAM
    # Use only `strerror`, because the error's other fields hold the address and its password.
    return (_USB.get(error.errno) if is_usb else None) or error.strerror or "it cannot be read"
