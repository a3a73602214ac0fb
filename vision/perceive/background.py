"""Background subtraction on a small copy of each frame: what covers the mat, and what changed."""

from collections import deque
from typing import TypeAlias

import cv2
import numpy as np

from models import Array, Image
from vision.perceive.arm_mask import Arm, find_arms
from vision.perceive.hand_colours import HandColours
from vision.table.cells import CELLS, DEPTH, cells_around
from vision.table.mat_colour import Felt, dot
from vision.table.plan import MAT_HALF, RIVER_REACH, THREE_ROWS_REACH

_MOVED_COLOUR, DIFFERENT_COLOUR = 22, 20  # Distances between colours.
_CHANGE_CELLS, _HAND_CELLS = 8, 150
_CHANGE_SETTLE_S = 0.1
_SLEEVE_S, _LOST_SLEEVE_S = 4.0, 1.0
_SHADOW_AHEAD_S, _JUST_LEFT_S = 0.3, 1.2
# Whatever stays still becomes background. That takes a moment for melds and resting hands along the
# edge, and a long time for an arm that reaches in.
_SHALLOW_MM, _SHALLOW_SETTLE_S, _DEEP_SETTLE_S = 100, 0.7, 10.0
_HEAP_SETTLE_S = 1.5  # Fallen tiles look like a hand with no sleeve, but lie quite still.
_LEARN_EVERY_S, _LEARNING_S = 0.45, 1.6
_COVERS_KEPT = 100  # Frames with movement: over 4 s at the highest rate.
_THREE_BY_THREE = np.ones((3, 3), np.uint8)
_ON_MAT = DEPTH > 0
_OUTSIDE_RIVERS = (DEPTH > 10) & (DEPTH < 150)
_RIVER_CELLS = DEPTH > MAT_HALF - RIVER_REACH
_WIDER_THAN_AN_ARM = np.ones((25, 25), np.uint8)
_PROBES = (np.indices((CELLS, CELLS)) % 7 == 0).all(axis=0)

# The time of the frame before, a frame's own time, and the cells that arms covered in it.
Cover: TypeAlias = tuple[float, float, Image]


class Background:
    """The table without arms, in cells, kept up to date as tiles come and go.

    This runs for every frame of every table. So pictures are held as planes of one colour each,
    in bytes where that will do, and only the cells that differ get a closer look.
    """

    def __init__(self, t: float, cells: Image) -> None:
        self.picture = _planes(cells)  # The latest frame, with its exposure undone.
        self._model = self.picture.astype(np.float32)
        self._sharp = cells.copy()
        self._former = self.picture.copy()  # The model before its latest run of changes.
        self._settled_at = np.full((CELLS, CELLS), -np.inf)
        self._in_picture = self.picture.max(axis=0) > 0
        self._inner = self._in_picture & (DEPTH > 10)
        self._felt = Felt(self._model, self._inner)
        self._was_bare = self._felt.showed
        self._moved_at = np.full((CELLS, CELLS), t, float)
        self._trusted = np.zeros((CELLS, CELLS), bool)  # The first frame may have arms in it.
        self._rested = np.zeros((CELLS, CELLS), bool)  # Where an arm-sized thing became background.
        # An arm may be resting in the first frame, and its leaving uncovers things too.
        self._bared_at = np.where(self._was_bare, -np.inf, t)
        self.arms: list[Arm] = []  # The same list for as long as nothing moves.
        self.hands = HandColours()
        self.cover = np.zeros((CELLS, CELLS), bool)
        self.covers: deque[Cover] = deque(maxlen=_COVERS_KEPT)
        # Hands that have kept still so long that tiles beside them are looked at. What lies
        # under them is unknown.
        self.resting = np.zeros((CELLS, CELLS), bool)
        self.moved = np.zeros((CELLS, CELLS), bool)  # Since the frame before.
        self.changed = np.zeros((CELLS, CELLS), bool)  # Came to rest in this frame.
        self.bare = self._felt.shows_in(self._model) & _ON_MAT
        self.bare_at = np.where(self.bare, t, -np.inf)  # When the mat last showed.
        # The frames on either side of the last cover.
        self.covered_at = np.full((CELLS, CELLS), t, float)
        self.uncovered_at = np.full((CELLS, CELLS), t, float)
        self.differed_at = np.full((CELLS, CELLS), -np.inf)  # While uncovered.
        self.obscured_since = t if _is_obscured(self.bare) else None
        self._t = self._learnt_at = self._quiet_until = self.still_since = t
        self._note_model()

    @property
    def bare_share(self) -> float:
        return float(self.bare[DEPTH > 10].mean())

    @property
    def scenery(self) -> Image:
        """The table as the camera last showed it with nothing over it."""
        return self._sharp.copy()

    def colour_at(self, place: Array) -> Image:
        """In the latest frame, as a picture of one pixel."""
        cells = np.sort(self.picture[:, *cells_around(place, 6)].reshape(3, -1))
        return cells[:, cells.shape[1] // 2].astype(np.float32).reshape(3, 1, 1)

    def colours_at(self, place: Array) -> Array:
        """The cells of about a tile's face, in the latest frame."""
        cells: Array = self.picture[:, *cells_around(place, 10)].astype(np.float32)
        return cells

    def mat_lost(self, t: float) -> Image:
        """Where the mat showed until an arm came, and not now that it has left."""
        lost: Image = (self.uncovered_at > t - _JUST_LEFT_S) & self._inner
        if lost.any():
            lost &= (self.bare_at > self.covered_at - _SHADOW_AHEAD_S) > (self.bare | self.cover)
            lost &= self._moved_at < t - _CHANGE_SETTLE_S
        return lost

    def rewind(self, t: float) -> None:
        """Forget any sighting of the bare mat after `t`."""
        np.minimum(self.bare_at, t, out=self.bare_at)

    def update(self, t: float, cells: Image) -> bool:
        """Learn from a frame. Returns False, and learns nothing, if it does not show the table."""
        picture = self._without_exposure(_planes(cells))
        if picture is None:
            return False
        moved = apart(picture, self.picture, _MOVED_COLOUR)
        if moved.any():
            self.still_since = t
        if self.still_since < t < self._quiet_until:
            self.changed = np.zeros_like(moved)
        elif not self._look(t, cells, picture, moved):
            return False
        np.copyto(self.bare_at, t, where=self.bare)
        self._t = t
        return True

    def _look(self, t: float, cells: Image, picture: Image, moved: Image) -> bool:
        light = picture.astype(np.float32)
        bare = self._felt.shows_in(light) & _ON_MAT
        differs = self._differences(picture, light, bare)
        if _share(differs, self._was_bare) > 0.7 or _share(differs, self._things) > 0.85:
            return False
        np.copyto(self._moved_at, t, where=_grown(moved))
        self.picture, self.moved = picture, moved
        shown_again = self._shown_again(differs, picture)
        differs.put(shown_again, False)

        sleeve = np.flatnonzero((differs & bare) > self._rested)
        sleeve = sleeve[self._felt.is_doubtful(light, sleeve)]
        bare.put(sleeve, False)
        # Tiles that seemed to vanish a moment ago and are back were under a sleeve of the mat's
        # colour. They are no arm.
        arms = find_arms(differs & ~bare, self._trusted & (self._bared_at < t - _SLEEVE_S))
        self.arms = [arm for arm in arms if not self._has_come_back(t, arm, picture)]
        cover = np.zeros_like(self.cover)
        patience = np.full((CELLS, CELLS), _CHANGE_SETTLE_S, np.float32)
        patience.put(sleeve, _SHALLOW_SETTLE_S)
        if any(self._has_lost_its_sleeve(t, arm) for arm in self.arms):
            cover |= differs  # Any of this may be the sleeve.
            patience[differs] = _LOST_SLEEVE_S
        for arm in self.arms:
            cover[arm.area] |= arm.mask
            patience[arm.area][_grown(arm.mask)] = _patience(arm)
        waiting = np.flatnonzero(differs)
        left = self._moved_at.take(waiting) + patience.take(waiting) - t
        settled = waiting[left <= 1e-6]
        self._bared_at.put(settled[bare.take(settled)], t)
        learning = t >= self._learnt_at + _LEARN_EVERY_S
        if learning:
            settled = np.append(settled, self._faint_changes(t, bare, ~(differs | cover)))
        settled = np.append(settled, shown_again)
        self._settle(t, settled, cells, light, bare)
        self._note_resting(settled, picture)
        self._rested.put(settled, cover.take(settled))
        self._quiet_until = t + left[left > 1e-6].min(initial=_LEARN_EVERY_S) - 1e-6
        if learning:
            self._learn(t, cells, light, ~(differs | cover), bare)

        self.uncovered_at.put(np.flatnonzero(self.cover > cover), t)
        self.covered_at.put(np.flatnonzero(cover > self.cover), self._t)
        self.differed_at.put(np.flatnonzero(differs > cover), t)
        self.cover, self.bare = cover, bare > cover
        self.covers.append((self._t, t, cover))
        return True

    def _shown_again(self, differs: Image, picture: Image) -> Array:
        """The cells that a resting hand has left, and that look as they did before it came."""
        at = np.flatnonzero(differs & self.resting)
        seen, former = (x.reshape(3, -1)[:, at].astype(np.int32) for x in (picture, self._former))
        again: Array = at[((seen - former) ** 2).sum(axis=0) < DIFFERENT_COLOUR**2]
        return (
            again[~self.hands.match(self._former.reshape(3, -1)[:, again])] if len(again) else again
        )

    def _note_resting(self, settled: Array, picture: Image) -> None:
        """Mark where hands have come to rest.

        By the edge, blobs include tiles, so colour decides.
        """
        if not len(settled):
            return
        swayed = _grown(self.resting).take(settled)
        if swayed.any():
            swayed[swayed] = self.hands.match(picture.reshape(3, -1)[:, settled[swayed]])
        self.resting.put(settled, swayed)
        just = np.zeros_like(self.resting)
        just.put(settled, True)
        for arm in self.arms:
            if not (still := arm.mask & just[arm.area]).any():
                continue
            reaches_in = arm.depth >= _SHALLOW_MM and arm.comes_from_edge
            hand, asked = np.zeros_like(still), arm.mask if reaches_in else still
            hand[asked] = self.hands.match(picture[:, *arm.area][:, asked])
            whole = reaches_in and np.count_nonzero(hand) > _HAND_CELLS
            self.resting[arm.area] |= still if whole else still & _grown(hand)

    def _has_lost_its_sleeve(self, t: float, arm: Arm) -> bool:
        if arm.comes_from_edge:
            return False
        return bool(self._moved_at[arm.area][arm.mask].max() > t - _LOST_SLEEVE_S)

    def _has_come_back(self, t: float, arm: Arm, picture: Image) -> bool:
        """Whether this "arm" is only the table reappearing after a sleeve had become background."""
        if arm.depth < _SHALLOW_MM:
            return False
        recent = self._settled_at[arm.area][arm.mask] > t - _SLEEVE_S
        if 2 * np.count_nonzero(recent) < len(recent):
            return False
        as_before = ~apart(picture, self._former, DIFFERENT_COLOUR)[arm.area][arm.mask]
        return bool((recent & as_before).mean() > 0.5)

    def _differences(self, picture: Image, light: Image, bare: Image) -> Image:
        """The cells that differ from the background by more than a shadow."""
        # Black cells lie outside the camera's picture, as after a knock.
        lit = (picture[0] | picture[1] | picture[2]) > 0
        differs: Image = (
            apart(picture, self._model_bytes, DIFFERENT_COLOUR) & self._in_picture & lit
        )
        # Grey mat that shows where a white glove had rested must not be taken for a shadow on the
        # glove.
        at = np.flatnonzero(differs > (bare & self._rested))
        seen, known = (planes.reshape(3, -1).take(at, axis=1) for planes in (light, self._model))
        differs.put(at[self._felt.only_shaded(seen, known)], False)
        return differs

    def _faint_changes(self, t: float, bare: Image, same: Image) -> Array:
        """Where the mat has come or gone in the rivers, though the colour is much as it was.

        A face can average out to a grey mat, and a pale mat passes for a shadow on a face.
        """
        flipped = (
            (bare != self._was_bare) & same & _RIVER_CELLS & (self._moved_at < t - _CHANGE_SETTLE_S)
        )
        return np.flatnonzero(
            cv2.morphologyEx(flipped.view(np.uint8), cv2.MORPH_OPEN, _THREE_BY_THREE)
        )

    def _settle(self, t: float, at: Array, cells: Image, light: Image, bare: Image) -> None:
        self.changed = np.zeros_like(bare)
        if len(at):
            steady = at[(self._settled_at.take(at) < t - _SLEEVE_S) > self.resting.take(at)]
            self._former.reshape(3, -1)[:, steady] = self._model_bytes.reshape(3, -1)[:, steady]
            self._settled_at.put(at, t)
            self._model.reshape(3, -1)[:, at] = seen = light.reshape(3, -1)[:, at]
            self._model_bytes.reshape(3, -1)[:, at] = seen
            self._sharp.reshape(-1, 3)[at] = cells.reshape(-1, 3)[at]
            self._was_bare.put(at, bare.take(at))
            self._trusted.put(at, True)
        if len(at) >= _CHANGE_CELLS:
            self.changed.put(at, True)
            self.changed = _without_specks(self.changed)

    def _learn(self, t: float, cells: Image, light: Image, same: Image, bare: Image) -> None:
        """Follow slow changes of light."""
        elapsed, self._learnt_at = min(t - self._learnt_at, 2 * _LEARN_EVERY_S), t
        self._trusted |= same & (self._moved_at < t - 1)
        brightness = dot(light, self._model) / (dot(self._model, self._model) + 1)
        steady = same & (np.abs(brightness - 1) < 0.1)
        for seen, known in zip(light, self._model, strict=True):
            cv2.accumulateWeighted(seen, known, elapsed / _LEARNING_S, steady.view(np.uint8))
        self._felt.learn(light, steady & bare, elapsed)
        if not _is_obscured(bare):
            self.obscured_since = None
        elif self.obscured_since is None:
            self.obscured_since = t - elapsed
        cv2.copyTo(cells, same.view(np.uint8), self._sharp)
        self._note_model()

    def _note_model(self) -> None:
        self._model_bytes = (self._model + 0.5).astype(np.uint8)
        self._things = self._inner > self._was_bare
        self._probes = np.flatnonzero(self._was_bare & _PROBES)

    def _without_exposure(self, picture: Image) -> Image | None:
        """Undo flicker and the camera's own gain, as measured on the bare mat."""
        if len(self._probes) == 0:
            return None
        seen = picture.reshape(3, -1).take(self._probes, axis=1)
        known = self._model.reshape(3, -1).take(self._probes, axis=1)
        gains = (known.sum(axis=0) + 1) / (seen.sum(axis=0, dtype=np.float32) + 1)
        gain = float(np.sort(gains)[len(gains) // 2])
        if not 0.25 < gain < 4:
            return None
        return cv2.convertScaleAbs(picture.reshape(-1, CELLS), alpha=gain).reshape(picture.shape)


def _patience(arm: Arm) -> float:
    if arm.depth < _SHALLOW_MM:
        return _SHALLOW_SETTLE_S
    off_the_rivers = DEPTH[arm.area][arm.mask].mean() < MAT_HALF - THREE_ROWS_REACH
    return _HEAP_SETTLE_S if off_the_rivers and not arm.comes_from_edge else _DEEP_SETTLE_S


def _is_obscured(bare: Image) -> bool:
    """Whether something covers the table. Normally some mat shows between arms, walls and hands."""
    return _share(cv2.dilate(bare.view(np.uint8), _WIDER_THAN_AN_ARM) == 0, _OUTSIDE_RIVERS) > 0.2


def _share(cells: Image, of: Image) -> float:
    return int(np.count_nonzero(cells & of)) / max(int(np.count_nonzero(of)), 1)


def _planes(cells: Image) -> Image:
    return np.array(cv2.split(cv2.GaussianBlur(cells, (3, 3), 0.6)))


def apart(a: Image, b: Image, distance: int) -> Image:
    """Where two pictures' colours are more than `distance` apart."""
    gap = cv2.absdiff(a.reshape(-1, a.shape[2]), b.reshape(-1, a.shape[2]))
    blue, green, red = cv2.multiply(gap, gap, scale=1 / 4).reshape(a.shape)
    further: Image = cv2.add(cv2.add(blue, green), red) > distance**2 // 4
    return further


def _grown(mask: Image) -> Image:
    return cv2.dilate(mask.view(np.uint8), _THREE_BY_THREE).view(bool)


def _without_specks(mask: Image) -> Image:
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    part = mask[y : y + height, x : x + width]
    labels: Image = cv2.connectedComponents(part.view(np.uint8))[1]
    part &= (np.bincount(labels.ravel()) >= _CHANGE_CELLS).take(labels)
    return mask
