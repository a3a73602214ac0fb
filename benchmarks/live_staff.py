"""Stand-ins for staff's phones in the live benchmark, which ask for all that the pages do."""

import re
import time
from dataclasses import dataclass
from itertools import cycle
from threading import Event, Thread
from typing import Any

import httpx

from dashboard import IncidentFilter

_REDRAW_EVERY_S, _PICTURES_EVERY_S = 1.9, 1.0
_GIVE_UP_S = 60.0
# At once, the clip's end is still being played. Three seconds is enough to pick up a phone.
OPENED_AFTER_S = (0.0, 3.0)


class FloorPhone(Thread):
    """Stays on the floor page, and notes when each incident could first be seen there."""

    def __init__(self, client: httpx.Client, tables: list[str], stopping: Event) -> None:
        super().__init__(daemon=True)
        self.first_seen: dict[int, float] = {}  # Unix times, by incident.
        self._client, self._tables, self._stopping = client, tables, stopping

    def run(self) -> None:
        urgent, drawn, pictured, posters = "", 0.0, 0.0, set[str]()
        while not self._stopping.is_set():
            before, urgent = urgent, _news(self._client, urgent)
            if urgent != before or time.time() > drawn + _REDRAW_EVERY_S:
                page = self._client.get("/").raise_for_status().text
                drawn = time.time()
                for incident in re.findall(r'id="incident-(\d+)"', page):
                    self.first_seen.setdefault(int(incident), drawn)
                for poster in set(re.findall(r'poster="(.*?)"', page)) - posters:
                    posters.add(poster)
                    self._client.get(poster)
            if time.time() > pictured + _PICTURES_EVERY_S:
                pictured = time.time()
                for table in self._tables:
                    self._client.get(f"/media/tables/{table}.jpg")


@dataclass(frozen=True)
class Opening:
    """Seconds from asking for an incident's page. They are infinite for what never came."""

    after: float  # How long the incident had been on the floor page.
    frames: float
    clip: float


class OpeningPhone(Thread):
    """Waits `pause` seconds, opens the next incident that appears, and so on."""

    def __init__(self, client: httpx.Client, shop: Any, pause: float, stopping: Event) -> None:
        super().__init__(daemon=True)
        self.openings: list[Opening] = []
        self._client, self._shop, self._pause, self._stopping = client, shop, pause, stopping

    def run(self) -> None:
        for after in cycle(OPENED_AFTER_S):
            if self._stopping.wait(self._pause) or (incident := self._next_incident()) is None:
                return
            time.sleep(after)
            self._open(incident, after)

    def _next_incident(self) -> int | None:
        last, urgent = self._newest(), ""
        while not self._stopping.is_set():
            urgent = _news(self._client, urgent)
            if (newest := self._newest()) > last:
                return newest
        return None

    def _newest(self) -> int:
        page = self._shop.archive.incidents.page(IncidentFilter(limit=1))
        return page[0].id if page else 0

    def _open(self, incident: int, after: float) -> None:
        opened, get = time.monotonic(), self._client.get

        def seconds_to_fetch(paths: set[str]) -> float:
            came = paths and all(get(path).is_success for path in sorted(paths))
            return time.monotonic() - opened if came else float("inf")

        page, urgent = get(f"/incidents/{incident}").text, ""
        frames = seconds_to_fetch(set(re.findall(r'"(/clips/[^"]+\.jpg[^"]*)"', page)))
        while "<video" not in page and time.monotonic() < opened + _GIVE_UP_S:
            before, urgent = urgent, _news(self._client, urgent)
            if urgent != before:
                page = get(f"/incidents/{incident}").text
        clip = seconds_to_fetch(set(re.findall(r'<video src="(.*?)"', page)))
        self.openings.append(Opening(after, frames, clip))


def _news(client: httpx.Client, after: str) -> str:
    return str(client.get("/api/live", params={"after": after}).json()["urgent"])
