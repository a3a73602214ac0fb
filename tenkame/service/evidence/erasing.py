"""Deletes a stretch of the continuous recording, for a customer who asks."""

from itertools import takewhile
from pathlib import Path

from hardware import Footage
from tenkame.service.durable import sync

# A segment ends only at a key frame. Most cameras send one far more often than this.
_USUAL_SEGMENT_S = 60.0


def erase_recording(folder: Path, start: float, end: float) -> None:
    """Delete whole segments, so a few seconds on each side are lost too."""
    if not folder.is_dir():
        return
    footage = Footage(folder)
    for begins, path in list(takewhile(lambda found: found[0] <= end, footage.segments(start))):
        # Keep the first segment if it ended before `start`, as when the camera was switched off.
        if begins > start - _USUAL_SEGMENT_S or any(footage.frames(start, start + 1)):
            path.unlink(missing_ok=True)
    for path in folder.glob("hand.*"):  # The worker's copy of its hand, which it writes again.
        path.unlink(missing_ok=True)
    sync(folder)
