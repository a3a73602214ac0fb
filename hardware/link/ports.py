"""Lists and opens serial ports, by names that stay the same when a device is plugged in again."""

import errno
import os
from pathlib import Path

import serial
from serial.tools.list_ports import comports

from hardware.link.settings import LinkSettings

_SERIAL_LINKS = Path("/dev/serial")  # Kept by udev.
_PARITIES = {"none": serial.PARITY_NONE, "even": serial.PARITY_EVEN, "odd": serial.PARITY_ODD}
_OPEN_FAILURES = {
    errno.ENOENT: "no such port; plug it in, or see `tenkame link` for a list",
    errno.EACCES: "permission denied; add this user to the dialout group",
    errno.EAGAIN: "in use by another program or table",
    errno.EBUSY: "in use by another program or table",
    None: "not a serial port, or not one that takes these settings",
}


def list_ports() -> list[tuple[str, str]]:
    """The stable name and the description of each."""
    return sorted(
        (name, f"{description} ({device})") for device, (name, description) in _survey().items()
    )


def stable_port_name(port: str) -> str:
    """A lasting name for a port such as /dev/ttyACM0, which may go to another device next time."""
    return port if Path(port).is_symlink() else _survey().get(port, (port,))[0]


def open_port(name: str, settings: LinkSettings) -> serial.Serial:
    """Open the port and assert DTR, without which a Pico sends nothing.

    Raises OSError, whose `strerror` can be shown to users.
    """
    try:
        return serial.Serial(
            name,
            settings.baud,
            parity=_PARITIES[settings.parity],
            timeout=0,
            write_timeout=0.5,
            exclusive=True,  # Two readers would each get half the bytes.
        )
    except Exception as error:  # pyserial lets termios.error and ValueError through.
        number = getattr(error, "errno", None)
        raise OSError(number, _OPEN_FAILURES.get(number) or os.strerror(number or 0)) from error


def _survey() -> dict[str, tuple[str, str]]:
    ports = comports()
    by_id, by_socket = (
        {str(link.resolve()): str(link) for link in sorted(_SERIAL_LINKS.glob(f"{folder}/*"))}
        for folder in ("by-id", "by-path")
    )
    numbers = [port.serial_number for port in ports]
    found = {}
    for port in ports:
        # Cheap adapters have no serial number, or all the same one, so a name by id could pass from
        # one table's adapter to another's. Those are named by their USB socket instead.
        unique = port.serial_number and numbers.count(port.serial_number) == 1
        name = (by_id.get(port.device) if unique else None) or by_socket.get(port.device)
        description = port.name if port.description == "n/a" else port.description
        found[port.device] = (name or port.device, description)
    return found
