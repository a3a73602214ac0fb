"""Remembers refused logins, so that trying again never makes a camera lock this PC out.

Hikvision's cameras do that after 5 to 7 failures. The record is a file for each camera, which
all tables, their restarted workers and `tenkame doctor` share.
"""

import hashlib
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from pydantic import TypeAdapter

_PAUSES_S = (120, 600, 1200, 1800)  # After a login's first refusal, its second, and so on.
_MOST_REFUSALS, _WITHIN_S = 4, 1800  # For one camera, counting all logins together.
_REMEMBERED = 20
# How long to wait for another table's login attempt. A refusal comes at once, so an attempt that
# takes longer than this has been accepted.
_TURN_S = 2.0
_REFUSALS = TypeAdapter(list[tuple[float, str]])  # The date, and a digest of the login.


class Logins:
    """The refusals of one camera. Without a writable `folder`, they are kept only in memory."""

    def __init__(self, folder: Path | None, host: str, login: str) -> None:
        self._file = folder and folder / f"{_digest(host)}.json"
        self._login = _digest(login)
        self._refusals: list[tuple[float, str]] = []
        self._unsaved = False

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Make tables that share a recorder log in one at a time, so one refusal stops them all."""
        with ExitStack() as stack:
            if self._file:
                with suppress(OSError):  # filelock's Timeout is one.
                    stack.enter_context(FileLock(self._file.with_suffix(".lock"), _TURN_S))
            yield

    def wait_s(self) -> float:
        """How long it is until this login may be tried."""
        self._load()
        now, until = time.time(), 0.0
        if any(at > now for at, _ in self._refusals):  # The PC's date was set back.
            self._save([(min(at, now), login) for at, login in self._refusals])
        if own := [at for at, login in self._refusals if login == self._login]:
            until = own[-1] + _PAUSES_S[min(len(own), len(_PAUSES_S)) - 1]
        if len(self._refusals) >= _MOST_REFUSALS:
            until = max(until, self._refusals[-_MOST_REFUSALS][0] + _WITHIN_S)
        return max(until - now, 0.0)

    def refused(self) -> None:
        self._load()
        self._save([*self._refusals, (time.time(), self._login)][-_REMEMBERED:])

    def accepted(self) -> None:
        self._load()
        others = [(at, login) for at, login in self._refusals if login != self._login]
        if others != self._refusals:
            self._save(others)

    def _load(self) -> None:
        if self._file and not self._unsaved:
            try:
                self._refusals = _REFUSALS.validate_json(self._file.read_bytes())
            except (OSError, ValueError):
                self._refusals = []

    def _save(self, refusals: list[tuple[float, str]]) -> None:
        self._refusals, self._unsaved = refusals, True
        if self._file:
            with suppress(OSError):
                part = self._file.with_suffix(f".{self._login}.part")
                part.write_bytes(_REFUSALS.dump_json(refusals))
                part.replace(self._file)
                self._unsaved = False


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
