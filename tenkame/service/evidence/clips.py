"""Gets each incident's clip and key frames into the archive."""

import math
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from dashboard import IMPORTS, PLAN_HALF_MM, Archive, WantedClip
from tenkame.service.data_folder import DataFolder
from tenkame.service.evidence.clip_cutting import LEAD_IN_S, SETTLED_S, cut_files
from tenkame.service.evidence.cutter_pool import Task
from tenkame.service.worker.messages import Cut, Sight

_RECORDED_WITHIN_S = 3.0  # A table that keeps up has stored a moment's frames and spell by then.
_SPELL_WITHIN_S = 15.0  # No spell is expected after this: the table may be switched off.


def is_recorded(wanted: WantedClip, now: float) -> bool:
    """Whether another PC can be asked for the clip. `now` is on that PC's clock."""
    return wanted.footage != wanted.table or now > wanted.end + _RECORDED_WITHIN_S


def can_be_cut(archive: Archive, task: Task) -> bool:
    """Whether the spells that place its mask are stored. A frame without one would be blank.

    A table on a busy PC reports them seconds late.
    """
    until = task.until + SETTLED_S
    if task.table == IMPORTS or archive.clock.now() > until + _SPELL_WITHIN_S:
        return True
    return bool(archive.spells.between(task.table, until, math.inf))


def cut_of(data: DataFolder, archive: Archive, wanted: WantedClip, folder: Path) -> Cut:
    spells = archive.spells.between(
        wanted.footage, wanted.start - LEAD_IN_S, wanted.end + SETTLED_S
    )
    return Cut(
        footage=data.footage(wanted.footage),
        spells=[Sight(**spell.model_dump()) for spell in spells],
        start=wanted.start,
        end=wanted.end,
        moments=wanted.moments,
        open_until=wanted.open_until,
        plan_half_mm=PLAN_HALF_MM,
        folder=folder,
    )


def own_task(data: DataFolder, archive: Archive, wanted: WantedClip) -> Task:
    """The task for a clip whose footage is on this PC. Its key is the incident's id."""
    cut, take = partial(cut_of, data, archive, wanted), partial(_keep, archive, wanted)
    return Task(wanted.incident, wanted.table, wanted.end, cut, take)


def cut_imported(data: DataFolder, archive: Archive) -> None:
    for wanted in archive.evidence.wanted():
        if wanted.table == IMPORTS:
            with TemporaryDirectory(dir=data.scratch) as work:
                files = Path(work, "files")
                cut_files(cut_of(data, archive, wanted, files))
                _keep(archive, wanted, files)


def _keep(archive: Archive, wanted: WantedClip, files: Path) -> None:
    if files.is_dir():
        archive.evidence.put(wanted, files)
    else:
        archive.evidence.give_up(wanted.incident)
