"""The latest status of every table, on this PC or a box. A silent table is shown as blind."""

import logging
import math
import time
from collections import defaultdict
from dataclasses import dataclass, field
from threading import Lock

from dashboard import TableStatus
from tenkame.service.worker.messages import Picture, Status

_log = logging.getLogger(__name__)
_QUIET_S = 4.0
_QUIET_WHILE_STARTING_S = 10.0
_LAGGING_S = 1.0  # A table this far behind its camera is short of CPU time.


@dataclass
class Entry:
    status: Status
    heard_at: float
    box: str | None = None
    logged: str = ""
    pictures: dict[bool, tuple[float, bytes]] = field(default_factory=dict)
    # Summed over the table's restarts.
    totals: dict[str, float] = field(default_factory=lambda: defaultdict(float))

    @property
    def current(self) -> Status:
        status, age = self.status, time.monotonic() - self.heard_at
        patience = _QUIET_WHILE_STARTING_S if status.cause == "starting" else _QUIET_S
        if age < patience or (status.off and not self.box):
            return status.model_copy(update={"t": status.t + age})
        return Status(
            table=status.table,
            t=status.t + age,
            name=status.name,
            chairs=status.chairs,
            cause="box-silent" if self.box else "worker-down",
            problem=status.problem if status.cause == "worker-down" and not self.box else None,
            link="none" if status.link == "none" else "lost",
        )

    def log_change(self) -> None:
        status = self.current
        state = f"{'off' if status.off else status.cause or 'watching'}, link: {status.link}"
        if state != self.logged:
            self.logged = state
            trouble = "".join(f" ({why})" for why in (status.problem, status.link_problem) if why)
            _log.info("table %s: %s%s", status.table, state, trouble)


class Board:
    def __init__(self) -> None:
        self._entries: dict[str, Entry] = {}
        self._lock = Lock()
        self._lagged_at = -math.inf

    def hear(self, status: Status, box: str | None = None) -> None:
        """Raises ValueError for a status that the dashboard could not show."""
        _told(Entry(status, time.monotonic(), box))
        with self._lock:
            entry = self._entries.setdefault(status.table, Entry(status, time.monotonic(), box))
            before = entry.current
            for key in ("frames", "dropped", "damaged"):
                count, earlier = getattr(status, key), getattr(entry.status, key)
                entry.totals[key] += count - earlier if count >= earlier else count
            if before.cause:
                entry.totals["blind"] += time.monotonic() - entry.heard_at
            if box is None:  # A worker does not know what its table is called.
                status.name, status.chairs = before.name, before.chairs
                if status.cause == "too-slow" or (status.cause is None and status.lag > _LAGGING_S):
                    self._lagged_at = time.monotonic()
            entry.status, entry.heard_at = status, time.monotonic()
            entry.log_change()

    def lagged_within(self, seconds: float) -> bool:
        """Whether a table on this PC has been short of CPU time in the last `seconds`."""
        return time.monotonic() < self._lagged_at + seconds

    def show(self, picture: Picture) -> None:
        if entry := self._entries.get(picture.table):
            entry.pictures[picture.whole] = (time.monotonic(), picture.jpeg)

    def name(self, table: str, name: str, chairs: list[str]) -> None:
        with self._lock:
            entry = self._entries[table]
            entry.status = entry.status.model_copy(update={"name": name, "chairs": chairs})

    def remove(self, table: str) -> None:
        with self._lock:
            self._entries.pop(table, None)

    def entries(self) -> dict[str, Entry]:
        with self._lock:
            return dict(self._entries)

    def picture(self, table: str, whole: bool) -> bytes | None:
        entry = self._entries.get(table)
        taken, jpeg = entry.pictures.get(whole, (0.0, None)) if entry else (0.0, None)
        return jpeg if time.monotonic() < taken + _QUIET_S else None

    def tables(self) -> list[TableStatus]:
        return [_told(entry) for entry in self.entries().values()]


def _told(entry: Entry) -> TableStatus:
    status = entry.current
    state = "off" if status.off else "blind" if status.cause else "watching"
    known = {"id": status.table, "name": status.name or status.table, "box": entry.box}
    return TableStatus.model_validate(status.model_dump() | known | {"state": state})
