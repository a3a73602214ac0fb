"""USB cameras, by names that mean the same camera after a restart."""

from pathlib import Path

_CAMERA_LINKS = Path("/dev/v4l")  # Kept by udev.
_DEVICES = Path("/sys/class/video4linux")


def list_cameras() -> list[tuple[str, str]]:
    """The stable name and the description of each USB camera."""
    return sorted(
        (name, f"{_attribute(device, 'product') or 'camera'} ({device})")
        for device, name in _stable_names().items()
    )


def stable_camera_name(address: str) -> str:
    """A lasting name for a camera such as /dev/video0, whose number may go to another next time.

    Any other address, or that of a camera that is not plugged in, is returned as it is.
    """
    if not address.startswith("/dev/video"):
        return address
    return _stable_names().get(address.removeprefix("/dev/"), address)


def _stable_names() -> dict[str, str]:
    """Each camera's stable name, by its device name such as "video0".

    Cheap cameras have no serial number, or all the same one, so a name by id could pass from one
    table's camera to another's. Those are named by their USB socket instead.
    """
    by_id, by_socket = (
        {
            link.resolve().name: link
            for link in sorted(_CAMERA_LINKS.glob(f"{folder}/*-video-index0"))
        }
        for folder in ("by-id", "by-path")
    )
    numbers = {device: _attribute(device, "serial") for device in by_id | by_socket}
    found = {}
    for device, number in numbers.items():
        unique = number and list(numbers.values()).count(number) == 1
        names = by_socket | by_id if unique else by_id | by_socket
        found[device] = str(names[device])
    return found


def _attribute(device: str, name: str) -> str:
    """Read an attribute of the USB device, which is the parent of the camera's interface."""
    try:
        usb = (_DEVICES / device / "device").resolve().parent
        return (usb / name).read_text(encoding="utf-8", errors="replace").strip()
    except OSError:
        return ""
