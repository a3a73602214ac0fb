"""Deletes what is too old, and then the oldest footage for as long as the disk is too full."""

import heapq
import math
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dashboard import Archive
from hardware import SEGMENT_S, Footage
from tenkame.service.config import Keep
from tenkame.service.data_folder import DataFolder

_DAY_S = 24 * 3600
_IN_USE_S = 120.0  # Clips have yet to be cut from footage this new.
_LONGEST_SEGMENT_S = 60.0  # A segment ends only at a key frame.
_SCRATCH_S = 3600.0


def import_footage(now: float) -> str:
    """The name of an import's footage folder.

    It holds the time of import, from which its age counts.
    """
    return f"@{round(now * 1000)}"


def keep_up(data: DataFolder, archive: Archive, keep: Keep) -> None:
    now = archive.clock.now()

    def short_of(bytes_: float) -> bool:
        return shutil.disk_usage(data.path).free < bytes_

    for path in data.scratch.iterdir():
        with suppress(OSError):
            age = abs(time.time() - path.stat().st_mtime)
            if age > (_IN_USE_S if short_of(keep.free_gb * 1e9) else _SCRATCH_S):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
    # A worker's copy of the hand under way, left behind when its table was switched off.
    for path in data.footage().glob("*/hand.*"):
        with suppress(OSError):
            if abs(time.time() - path.stat().st_mtime) > _SCRATCH_S:
                path.unlink()
    uncut = archive.evidence.wanted()
    for recorded, t, path in heapq.merge(*map(_segments, _folders(data))):
        too_old = recorded < now - keep.footage_days * _DAY_S
        if recorded > now - _IN_USE_S or not (too_old or short_of(keep.free_gb * 1e9)):
            break
        needed = any(
            clip.start - _LONGEST_SEGMENT_S < t <= clip.end and clip.footage == path.parent.name
            for clip in uncut
        )
        if needed and recorded > now - keep.clip_days * _DAY_S:
            continue
        path.unlink(missing_ok=True)
        if path.parent.name.startswith("@"):
            with suppress(OSError):
                path.parent.rmdir()
    while archive.evidence.expire(now - keep.clip_days * _DAY_S):
        pass
    archive.close_abandoned_hands()
    archive.games.end_idle()
    archive.self_checks.catch_up()
    archive.forget(now - keep.record_days * _DAY_S)
    archive.database.keep_reserve()


def recorded_until(data: DataFolder) -> float:
    """The time, on the archive's clock, up to which footage exists."""
    newest = (t for folder in _folders(data) for t, _, _ in _segments(folder, math.inf))
    return max(newest, default=-math.inf) + SEGMENT_S


def _folders(data: DataFolder) -> Iterator[Path]:
    return data.footage().glob("*/")


def _segments(folder: Path, since: float = -math.inf) -> Iterator[tuple[float, float, Path]]:
    """A folder's segments, oldest first: when each was stored, its own start, and its path."""
    came = folder.name.removeprefix("@")
    imported = folder.name.startswith("@") and came.isdecimal()
    for t, path in Footage(folder).segments(since):
        yield int(came) / 1000 if imported else t, t, path
