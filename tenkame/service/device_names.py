"""Replaces /dev/video0 and /dev/ttyUSB0 in the config with names that survive a restart.

Linux numbers USB devices in the order in which it finds them. After a restart, a number may belong
to another table's camera or buttons, and that table's fouls would be reported for this one.
"""

import logging
from collections.abc import Callable, Mapping
from typing import Any

from hardware import stable_camera_name, stable_port_name
from tenkame.service.config import Config

_log = logging.getLogger(__name__)


def has_unstable_names(config: Config) -> bool:
    return any(
        stable_camera_name(table.camera) != table.camera
        or (table.link and stable_port_name(table.link.port) != table.link.port)
        for table in config.tables.values()
    )


def use_stable_names(document: Any) -> None:
    """Edit the config's TOML document. It has not been validated yet, so any value may be wrong."""
    for table in _section(document, "tables").values():
        if isinstance(table, Mapping):
            _rename(table, "camera", stable_camera_name)
            _rename(_section(table, "link"), "port", stable_port_name)


def _section(parent: Any, key: str) -> Any:
    return parent[key] if isinstance(parent.get(key), Mapping) else {}


def _rename(section: Any, key: str, stable_name: Callable[[str], str]) -> None:
    typed = section.get(key)
    if isinstance(typed, str) and (stable := stable_name(typed.strip())) != typed.strip():
        section[key] = stable
        _log.info("%s is now named %s in the config", typed, stable)
