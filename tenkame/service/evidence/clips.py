"""Gets each incident's clip and key frames into the archive."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from dashboard import IMPORTS, PLAN_HALF_MM, Archive, WantedClip
from tenkame.service.data_folder import DataFolder
from tenkame.service.evidence.clip_cutting import LEAD_IN_S, SETTLED_S, cut_files
from tenkame.service.evidence.cutter_pool import Task
from tenkame.service.worker.messages import Cut, Sight

_RECORDED_WITHIN_S = 3.0  # By then a moment's frames, and the corners to mask them by, are stored.


def is_recorded(wanted: WantedClip, now: float) -> bool:
    """`now` is on its table's clock. An import is recorded whole."""
    return wanted.footage != wanted.table or now > wanted.end + _RECORDED_WITHIN_S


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


def own_tasks(data: DataFolder, archive: Archive, clips: list[WantedClip]) -> Iterator[Task]:
    """For clips whose footage is on this PC. Their keys are their incidents."""
    for wanted in clips:
        if is_recorded(wanted, archive.clock.now()):
            cut = partial(cut_of, data, archive, wanted)
            yield Task(wanted.incident, cut, partial(_keep, archive, wanted))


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
