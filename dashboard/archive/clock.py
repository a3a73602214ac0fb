"""The archive's own clock, which only goes forward, even if the PC's date is changed."""

import time

from dashboard.archive.database import Database

SAVE_EVERY_S = 5.0
_LONGEST_NIGHT_S = 24 * 3600


class Clock:
    """Seconds since the archive was made.

    It follows `time.monotonic()`. The PC's date is used only to add the time for which the service
    was off, and only up to a day. A longer gap could be a wrongly set date, and trusting it would
    delete everything as too old.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        with database.reading() as db:
            saved = dict(db.execute("SELECT key, value FROM meta").fetchall())
        off = time.time() - saved["date"]
        # The clock ran on for a few seconds after it was last saved. Skip those, so that no time is
        # used twice.
        least = 3 * SAVE_EVERY_S if saved["date"] else 0
        self.origin: float = (
            time.monotonic() - saved["clock"] - max(off if off <= _LONGEST_NIGHT_S else 0, least)
        )

    def now(self) -> float:
        return time.monotonic() - self.origin

    def skip_to(self, t: float) -> None:
        """Move the clock on to a time that is known to have been used.

        Call it before using `origin`.
        """
        self.origin -= max(t - self.now(), 0)

    def date_of(self, t: float) -> float:
        return time.time() - (self.now() - t)

    def save(self) -> None:
        with self._database.writing(news=False) as db:
            values = [(self.now(), "clock"), (time.time(), "date")]
            db.executemany("UPDATE meta SET value = ? WHERE key = ?", values)
