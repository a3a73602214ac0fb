"""Each incident's clip and key frames: which are still to be cut, their files, and their expiry."""

import json
import os
import shutil
from pathlib import Path

from dashboard.archive.database import Database
from dashboard.archive.types import ClipState, WantedClip


class Evidence:
    """A clip is first cut masked, and again without the mask once its hand is over."""

    def __init__(self, database: Database, folder: Path) -> None:
        self._database, self._folder = database, folder

    def folder(self, incident: int, *, masked: bool) -> Path:
        """An incident's folder. It holds clip.mp4, and the key frames as 0.jpg, 1.jpg and so on."""
        return self._folder / str(incident) / ("masked" if masked else "open")

    def wanted(self) -> list[WantedClip]:
        """The clips to cut. Incidents with no clip yet come first, the newest first."""
        columns = """incidents.id, incidents.table_id, incidents.footage, clip_start, clip_end,
                     key_frames, over, hands.end, clip"""
        query = f"""
            SELECT {columns} FROM incidents LEFT JOIN hands ON hands.id = hand
            WHERE clip = 'wanted' AND +status != 'withdrawn'
            UNION ALL
            SELECT {columns} FROM incidents JOIN hands ON hands.id = hand
            WHERE clip = 'masked' AND over AND NOT stays_masked
        """
        with self._database.reading() as db:
            rows = db.execute(query).fetchall()
        rows.sort(key=lambda row: (row["clip"] != "wanted", -row["id"]))
        return [
            WantedClip(
                id_,
                table,
                footage,
                start,
                end,
                json.loads(moments),
                open_until=until if over else None,
                has_masked=clip == "masked",
            )
            for id_, table, footage, start, end, moments, over, until, clip in rows
        ]

    def uncut(self) -> list[tuple[str, int]]:
        """Each table that has incidents with no clip yet, and how many."""
        query = """SELECT table_id, count(*) FROM incidents
                   WHERE clip = 'wanted' GROUP BY table_id ORDER BY table_id"""
        with self._database.reading() as db:
            return [(table, count) for table, count in db.execute(query)]

    def put(self, clip: WantedClip, files: Path) -> None:
        """Move a clip's files into the archive.

        The times that were cut are stored with it, since the incident's own may have changed
        meanwhile.
        """
        masked = clip.open_until is None
        for path in files.iterdir():
            with path.open("rb") as file:
                os.fsync(file.fileno())
        folder = self.folder(clip.incident, masked=masked)
        shutil.rmtree(folder, ignore_errors=True)
        folder.parent.mkdir(parents=True, exist_ok=True)
        files.rename(folder)
        state: ClipState = "masked" if masked else "open"
        query = """UPDATE incidents SET clip = ?, clip_start = ?, clip_end = ?, key_frames = ?
                   WHERE id = ? AND clip != 'expired'"""
        values = [state, clip.start, clip.end, json.dumps(clip.moments), clip.incident]
        with self._database.writing() as db:
            is_wanted = db.execute(query, values).rowcount
        if not is_wanted:  # It was erased or deleted while it was being cut.
            shutil.rmtree(folder.parent, ignore_errors=True)

    def give_up(self, incident: int) -> None:
        """Note that an incident has no footage to cut from. Any masked clip stays."""
        query = """UPDATE incidents SET clip = replace(clip, 'wanted', 'missing'), stays_masked = 1
                   WHERE id = ?"""
        with self._database.writing() as db:
            db.execute(query, [incident])

    def expire(self, kept_before: float, limit: int = 200) -> int:
        """Delete the oldest clips, except those of held incidents, and return their number."""
        query = """
            UPDATE incidents SET clip = 'expired' WHERE id IN (
              SELECT id FROM incidents WHERE clip IN ('masked', 'open') AND NOT held AND kept < ?
              ORDER BY id LIMIT ?
            ) RETURNING id
        """
        with self._database.writing(news=False) as db:
            gone = [row[0] for row in db.execute(query, [kept_before, limit]).fetchall()]
        for incident in gone:
            shutil.rmtree(self._folder / str(incident), ignore_errors=True)
        return len(gone)

    def delete_strays(self) -> None:
        """Delete the folders of incidents that are gone or expired. A power cut can leave some."""
        folders = list(self._folder.glob("[0-9]*"))
        query = "SELECT id FROM incidents WHERE clip IN ('wanted', 'masked', 'open')"
        with self._database.reading() as db:
            kept = {str(row[0]) for row in db.execute(query)}
        for folder in folders:
            if folder.name not in kept:
                shutil.rmtree(folder, ignore_errors=True)
