"""USB cameras, by names that mean the same camera after a restart."""

from pathlib import Path

_NAMES = Path("/dev/v4l")  # Kept by udev.
_DEVICES = Path("/sys/class/video4linux")


def list_cameras() -> list[tuple[str, str]]:
    """The stable name and the description of each.

    Cheap cameras have no serial number or all the same one, so that one table's name could pass to
    another table's camera. Those are known by the USB socket that they are in.
    """
    by_id, by_socket = (
        {link.resolve().name: link for link in sorted(_NAMES.glob(f"{folder}/*-video-index0"))}
        for folder in ("by-id", "by-path")
    )
    numbers = {device: _attribute(device, "serial") for device in by_id | by_socket}
    found = []
    for device, number in numbers.items():
        unique = number and list(numbers.values()).count(number) == 1
        names = by_socket | by_id if unique else by_id | by_socket
        found.append(
            (str(names[device]), f"{_attribute(device, 'product') or 'camera'} ({device})")
        )
    return sorted(found)


def _attribute(device: str, name: str) -> str:
    """Of the USB device, which is the parent of the camera's interface."""
    try:
        usb = (_DEVICES / device / "device").resolve().parent
        return (usb / name).read_text(encoding="utf-8", errors="replace").strip()
    except OSError:
        return ""
