"""A finished hand's videos, with no mask: the camera's own view, and the mat from above."""

from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

import numpy as np

from dashboard import IMPORTS, Archive, ShopError, StoredHand, WantedClip
from hardware import Footage
from models import Array
from tenkame.service.boxes.hub import is_remote
from tenkame.service.data_folder import DataFolder
from tenkame.service.evidence.clips import cut_of
from tenkame.service.evidence.cutter_pool import cut_now

_LONGEST_HAND_VIDEO_S = 1200.0
# In mat widths from this table's centre. With a chair between two tables, the other table's tiles
# are at least this far away.
_NEIGHBOUR_MATS = 2.0
_WIDE_VIEW_WAITS_MIN = 30


def _reach(mat: Array, size: tuple[int, int]) -> float:
    """From the mat's middle to the picture's furthest corner, in mat widths."""
    middle = mat.mean(axis=0)
    width = np.linalg.norm(mat - np.roll(mat, 1, axis=0), axis=1).mean()
    return float(np.linalg.norm(np.maximum(middle, size - middle)) / width)


def _name(hand: StoredHand) -> str:
    """The stem of a hand's video files.

    It holds the hand's times, which a split or a join changes.
    """
    return f"hand-{hand.id}_{hand.start:.1f}-{hand.end:.1f}"


class HandVideos:
    def __init__(self, data: DataFolder, archive: Archive) -> None:
        self._data, self._archive = data, archive
        self._copying, self._cutting = Lock(), Lock()
        self._deletions = 0  # Counted, so that a video being cut meanwhile is thrown away.

    def of(self, hand: StoredHand) -> tuple[Path, float] | None:
        """A hand's video as the camera saw it, and the `t` of its first frame.

        Raises ShopError while the video could reveal a hand in play at a neighbouring table.
        """
        if not hand.over or hand.footage is None or is_remote(hand.table):
            return None
        lately = self._archive.clock.now() < hand.end + 60 * _WIDE_VIEW_WAITS_MIN
        if hand.table != IMPORTS and lately and self._sees_far(hand, hand.footage):
            raise ShopError("wide", _WIDE_VIEW_WAITS_MIN)
        with self._copying:
            for made in self._data.scratch.glob(f"{_name(hand)}_view_*.mp4"):
                return made, float(made.stem.rpartition("_")[2])
            part = self._data.scratch / f"hand-{hand.id}.part"
            wanted = max(hand.start, hand.end - _LONGEST_HAND_VIDEO_S)
            start = Footage(self._data.footage(hand.footage)).copy(wanted, hand.end, part)
            if start is None:
                return None
            return part.rename(part.with_name(f"{_name(hand)}_view_{start:.3f}.mp4")), round(
                start, 3
            )

    def of_mat(self, hand: StoredHand) -> Path | None:
        """A hand's video of the mat from above. Encoding is slow, so only one is made at a time."""
        if not hand.over or hand.footage is None or is_remote(hand.table):
            return None
        made = self._data.scratch / f"{_name(hand)}_mat.mp4"
        start = max(hand.start, hand.end - _LONGEST_HAND_VIDEO_S)
        wanted = WantedClip(0, hand.table, hand.footage, start, hand.end, [], hand.end)
        with self._cutting, TemporaryDirectory(dir=self._data.scratch) as work:
            if made.exists():
                return made
            files, deletions = Path(work, "files"), self._deletions
            cut = cut_of(self._data, self._archive, wanted, files)
            finished = cut_now(cut, lambda: self._deletions == deletions)
            with self._copying:
                if finished and files.is_dir() and self._deletions == deletions:
                    return (files / "clip.mp4").rename(made)
        return None

    def delete(self, hands: list[int] | None = None) -> None:
        """Delete the videos made of these hands, or of all hands."""
        with self._copying:
            self._deletions += 1
            for hand in ["*"] if hands is None else hands:
                for made in self._data.scratch.glob(f"hand-{hand}[_.]*"):
                    made.unlink(missing_ok=True)

    def _sees_far(self, hand: StoredHand, footage: str) -> bool:
        """Whether the picture could hold a neighbouring table, whose hand may still be secret."""
        spells = self._archive.spells.between(footage, hand.start, hand.end)
        frames = Footage(self._data.footage(footage)).frames(hand.start, hand.end)
        if (frame := next(frames, None)) is None:
            return False
        mats = [np.array(spell.corners) for spell in spells if spell.corners]
        return not mats or any(_reach(mat, frame.size) > _NEIGHBOUR_MATS for mat in mats)
