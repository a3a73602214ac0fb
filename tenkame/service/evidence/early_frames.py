"""An opened incident's first key frames, which are cut before its clip so that they show at once.

They are always masked, and are kept only in memory: the clip brings its own.
"""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Condition

from dashboard import Archive, WantedClip
from tenkame.service.data_folder import DataFolder
from tenkame.service.evidence.clips import cut_of
from tenkame.service.evidence.cutter_pool import Task
from tenkame.service.worker.messages import Cut

_EARLY_FRAMES = 2  # The incident's page shows no more than these until it has the clip.
_MOST_INCIDENTS = 20


def task_key(incident: int) -> Hashable:
    return "early frames", incident


class EarlyFrames:
    def __init__(self, data: DataFolder, archive: Archive) -> None:
        self._data, self._archive = data, archive
        self._jpegs: dict[int, tuple[list[float], list[bytes]]] = {}  # With their moments.
        self._arrived = Condition()

    def tasks(self, wanted: WantedClip) -> list[Task]:
        """None if it has them, or has a clip."""
        moments = wanted.moments[:_EARLY_FRAMES]
        if wanted.has_masked or not moments or self._of(wanted.incident, moments) is not None:
            return []
        early = replace(wanted, start=moments[0], end=moments[-1], moments=moments, open_until=None)
        cut, take = partial(self._cut, early), partial(self._take, early)
        return [Task(task_key(wanted.incident), wanted.table, early.end, cut, take, True)]

    def wait_for(
        self, incident: int, moments: list[float], frame: int, seconds: float
    ) -> bytes | None:
        """`moments` are the times of all the incident's key frames, which can still change."""
        if not 0 <= frame < min(len(moments), _EARLY_FRAMES):
            return None
        with self._arrived:
            early = moments[:_EARLY_FRAMES]
            self._arrived.wait_for(lambda: self._of(incident, early) is not None, seconds)
            jpegs = self._of(incident, early)
        return jpegs[frame] if jpegs else None

    def _of(self, incident: int, moments: list[float]) -> list[bytes] | None:
        cut_for, jpegs = self._jpegs.get(incident, (None, []))
        return jpegs if cut_for == moments else None

    def _cut(self, early: WantedClip, folder: Path) -> Cut:
        cut = cut_of(self._data, self._archive, early, folder)
        return cut.model_copy(update={"key_frames_only": True})

    def _take(self, early: WantedClip, files: Path) -> None:
        jpegs = [path.read_bytes() for path in sorted(files.glob("*.jpg"))]
        with self._arrived:
            self._jpegs[early.incident] = (early.moments, jpegs)
            if len(self._jpegs) > _MOST_INCIDENTS:
                del self._jpegs[next(iter(self._jpegs))]
            self._arrived.notify_all()
