"""The archive's own clock, which only goes forward, whatever is done to the PC's."""

import time

from dashboard.archive.database import Database

SAVE_EVERY_S = 5.0
_LONGEST_NIGHT_S = 24 * 3600


class Clock:
    """Seconds since the archive was made.

    It runs with `time.monotonic()`. Only the time that the service was off comes from the PC's
    date, and only if it is no more than a day: more could be a date set wrongly, and believing
    that would delete everything as too old.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        with database.reading() as db:
            saved = dict(db.execute("SELECT key, value FROM meta").fetchall())
        off = time.time() - saved["date"]
        # Times later than the saved one were given out before the power went.
        least = 3 * SAVE_EVERY_S if saved["date"] else 0
        self.origin: float = (
            time.monotonic() - saved["clock"] - max(off if off <= _LONGEST_NIGHT_S else 0, least)
        )

    def now(self) -> float:
        return time.monotonic() - self.origin

    def skip_to(self, t: float) -> None:
        """For a time known to have been given out. Call it before `origin` is handed on."""
        self.origin -= max(t - self.now(), 0)

    def date_of(self, t: float) -> float:
        return time.time() - (self.now() - t)

    def save(self) -> None:
        with self._database.writing(news=False) as db:
            values = [(self.now(), "clock"), (time.time(), "date")]
            db.executemany("UPDATE meta SET value = ? WHERE key = ?", values)
