"""The serial link: contacts in the table, heard through an input module or a microcontroller."""

from hardware.link.listener import Link
from hardware.link.ports import list_ports, stable_port_name
from hardware.link.settings import LinkSettings

__all__ = ["Link", "LinkSettings", "list_ports", "stable_port_name"]
