"""Follows the tiles that lie flat, by running the networks where `look_plan` asks for a look."""

from collections.abc import Iterator

import cv2
import numpy as np

from models import Array, Image, TileReader
from referee import BACK
from vision import observations
from vision.observations import moment
from vision.perceive.background import Background
from vision.perceive.faces import FURTHEST_MM, FaceFinder, is_printed
from vision.perceive.look_plan import PART_OF_A_TILE, LookPlan
from vision.perceive.moves import FINGERS_MM, arrival, departure, last_bare
from vision.perceive.patches import EDGES, RIVERS, unexplained_patches, where_faces_lie
from vision.perceive.touches import Touches
from vision.perceive.tracks import Sighting, Track
from vision.table.cells import CELL_MM, CELLS, DEPTH, ORIGIN, cells_around, places_of
from vision.table.plan import (
    RIVER_REACH,
    Frame,
    Mat,
    span,
)

_CONTEXT_MM = 34  # A look takes in this much of the plan around its cells.
_WHOLE_TILE_MM = 17  # From a tile's middle to its corner.
_PLAN_HALF = FURTHEST_MM + 20
_SECOND_LOOK_S = 0.4
# When to look again for a missing tile, which a sleeve of the mat's colour may have hidden.
_SLEEVE_GONE_S = 0.9
_SAME_TRACK_MM = 11
_OVERLAP_MM = 15
_CORNER_MM = 250
_NUDGE_MM = 45
_REJOIN_MM, _REJOIN_S = 130, 6.0
_FINGERTIPS_MM = 17  # Fingertips this close to a tile cannot be at its neighbour.
_CLEARLY_READ, _FAIRLY_READ = 0.9, 0.6
_RETRIES_S = (0.4, 0.8, 1.6, 3.2)  # Blur, shadows and a codec's smears pass in about this long.
_LIKELY_BOX = 0.3
_JUST_LAID_S, _WHOLE_ROW_S = 3.0, 0.8
_OTHER_HANDS_S = (2.0, 5.0)  # When to look for the other hands, once one has been laid open.
_SAME_COLOUR, _UNDER_A_HAND = 14, 0.2
_LONG_HIDDEN_S = 8.0
_FIRST_ARMS_S = 4.0  # By then, arms that were in the first frame have left.
_TILE_MM = 22
_OFF_CENTRE = np.abs(places_of(np.ones((CELLS, CELLS)))).reshape(CELLS, CELLS, 2)
# The rivers, and the corners that melds go to.
_FOR_FACES = RIVERS | ((DEPTH > 8) & (_OFF_CENTRE.min(axis=2) > _CORNER_MM))


class Tracker:
    def __init__(self, reader: TileReader, touches: Touches, ids: Iterator[int]) -> None:
        self._ids = ids
        self.tracks: list[Track] = []
        self.looks = 0
        self.scale = 1.0  # The tiles' size in the plan, relative to a standard tile.
        self._reader, self._touches = reader, touches
        self.plan = LookPlan()
        self._began, self._seen_until = np.inf, -np.inf
        self._edges_due: list[float] = []
        # Attempts at reading since the last change.
        self._tries = np.zeros((CELLS, CELLS), np.uint8)

    @property
    def lying(self) -> list[Track]:
        return [track for track in self.tracks if track.departure is None]

    def go_on_from(self, tracks: list[Track], seen_until: float) -> None:
        """Take over another tracker's tiles. Any further tile must have come after `seen_until`."""
        self.tracks, self._seen_until = tracks, seen_until

    def update(self, frame: Frame, mat: Mat, background: Background) -> bool:
        """Take the looks that are due; True if there were any."""
        self._began = min(self._began, frame.t)
        self.plan.note_changes(frame.t, background)
        np.putmask(self._tries, background.changed, 0)
        looks = self.looks
        for cells in self.plan.take_due(frame.t, background, self.tracks):
            self._look(frame, mat, background, cells)
            self._doubt(frame.t, cells, background)
        if self._edges_due and frame.t >= self._edges_due[0]:
            del self._edges_due[0]
            self._look_along_edges(frame, mat, background)
        return self.looks > looks

    def _look_along_edges(self, frame: Frame, mat: Mat, background: Background) -> None:
        """Look for other hands laid open, even where an arm seems to be.

        A row that comes with an arm can pass for part of it, and a missed one is a wrong payment.
        """
        finder = FaceFinder(self._reader, frame, mat, self.scale)
        for low, high in EDGES:
            self.looks += 1
            for face in finder.find(low, high, lambda _: True, []):
                if self._is_untracked(face.centre) and is_printed(face):
                    self._begin(frame.t, Sighting.of_face(face), background)

    def _is_untracked(self, place: Array) -> bool:
        return all(span(place, track.place) > _OVERLAP_MM for track in self.lying)

    def forget_swept(self, background: Background) -> None:
        """Drop faces that were swept away unnoticed, so that a new tile there gets a new track."""
        self.tracks = [
            k for k in self.tracks if k.is_back or k.departure or not _has_left_bare(k, background)
        ]

    def _doubt(self, t: float, cells: Image, background: Background) -> None:
        """Look again at a new thing that was not read as a tile, as a codec blurs it at first."""
        new = (cells & _FOR_FACES) > background.bare
        if t <= self._began or np.count_nonzero(new) < PART_OF_A_TILE:
            return
        new &= self.plan.before_change == self.plan.looked_at
        for track in self.lying:
            new[cells_around(track.place, _TILE_MM)] = False
        if np.count_nonzero(new) >= PART_OF_A_TILE:
            self.plan.ask(t + _SECOND_LOOK_S, new)

    def _look(self, frame: Frame, mat: Mat, background: Background, cells: Image) -> None:
        self.looks += 1
        x, y, width, height = cv2.boundingRect(cells.view(np.uint8))
        low = np.maximum(ORIGIN + np.array([x, y]) * CELL_MM - _CONTEXT_MM, -_PLAN_HALF)
        high = ORIGIN + np.array([x + width, y + height]) * CELL_MM + _CONTEXT_MM
        high = np.minimum(high, _PLAN_HALF)
        (left, top), (right, bottom) = low.tolist(), high.tolist()

        def within(place: Array, margin: float) -> bool:
            x, y = place.tolist()
            return bool(left + margin < x < right - margin and top + margin < y < bottom - margin)

        def in_view(place: Array) -> bool:
            return (
                within(place, _WHOLE_TILE_MM)
                and not background.cover[cells_around(place, 14)].any()
            )

        finder = FaceFinder(self._reader, frame, mat, self.scale)
        known = [
            track.outline(self.scale)
            for track in self.lying
            if not track.is_back and within(track.place, 0) and track.is_read(_FAIRLY_READ)
        ]
        faces = finder.find(low, high, in_view, known)
        expected = [track for track in self.lying if in_view(track.place)]
        taken = [face.quad for face in faces if face.is_tile]
        taken += [track.outline(self.scale) for track in expected if not track.is_back]
        new = [
            k.place
            for k in self.lying
            if not k.is_back and k.report.first_seen > frame.t - _JUST_LAID_S
        ]
        new += [
            face.centre
            for face in faces
            if face.is_tile
            and face.name != BACK
            and all(span(face.centre, k.place) > _SAME_TRACK_MM for k in expected)
        ]
        zone = where_faces_lie(new)
        # Look again soon, since hands hide parts of the row.
        if (laid_open := zone > RIVERS).any():
            self.plan.ask(frame.t + _WHOLE_ROW_S, laid_open)
            self._edges_due = self._edges_due or [frame.t + wait for wait in _OTHER_HANDS_S]
        for middle, degrees in unexplained_patches(cells, zone, taken, background, self.scale):
            if in_view(middle) and (face := finder.at_patch(middle, degrees)):
                faces.append(face)
        sightings = [Sighting.of_face(face) for face in faces if face.is_tile]
        fresh, missing = self._match(frame.t, sightings, expected, moved=False)
        # A tile can have moved only if it is gone from its place. Otherwise the sighting is a
        # second copy.
        gone = self._really_gone(finder, missing, sightings)
        fresh, gone = self._match(frame.t, fresh, gone, moved=True)
        unread = [track for track in gone if self._may_be_there(track, sightings, background)]
        for track in gone:
            if track in unread:
                continue
            move = departure(track.place, track.last_seen, frame.t, background, self._touches)
            track.went_missing(frame.t, move)
            if not track.is_back and track.reach < RIVER_REACH:
                self.plan.ask(frame.t + _SLEEVE_GONE_S, cells_around(track.place, 6))
        for track in self.tracks:
            missed = track.departure and not track.report.left_bare and not track.is_back
            if missed and _has_left_bare(track, background):
                track.mat_showed(frame.t)
        for sighting in fresh:
            self._begin(frame.t, sighting, background)
        self._join_slides(frame.t)
        seen = [track for track in self.lying if track.last_seen == moment(frame.t)]
        for track in seen:
            track.colour = background.colours_at(track.place)
        vague = [
            k.place
            for k in (*unread, *seen)
            if not k.is_back
            and (k in unread or len(k.report.looks) < 2 or not k.is_read(_CLEARLY_READ))
        ]
        vague += [
            face.centre
            for face in faces
            if not face.is_tile and face.found > _LIKELY_BOX and self._is_untracked(face.centre)
        ]
        self._retry(frame.t, vague)

    def _retry(self, t: float, places: list[Array]) -> None:
        """Look again where no tile was read well, less and less often until the place changes."""
        for place in places:
            cells = cells_around(place, 6)
            tries = int(self._tries[cells].max())
            if tries < len(_RETRIES_S) and not self.plan.is_waiting(cells):
                self._tries[cells] = tries + 1
                self.plan.ask(t + _RETRIES_S[tries], cells)

    def _may_be_there(
        self, track: Track, sightings: list[Sighting], background: Background
    ) -> bool:
        """Whether a tile that was not found may only be out of focus, or under a resting hand."""
        if background.bare[cells_around(track.place, 6)].mean() > 0.5 or any(
            span(track.place, other.place) < _SAME_TRACK_MM for other in sightings
        ):
            return False
        if background.resting[cells_around(track.place, 12)].mean() > _UNDER_A_HAND:
            return True
        if track.colour is None or track.is_back or not track.is_read(_FAIRLY_READ):
            return False
        if self._tries[cells_around(track.place, 6)].max() >= len(_RETRIES_S):
            return False
        change = background.colours_at(track.place) - track.colour
        return bool(
            np.abs(change - change.mean()).mean() < _SAME_COLOUR
            and abs(change.mean()) < 2 * _SAME_COLOUR
        )

    def count_found(self, frame: Frame, mat: Mat, tracks: list[observations.Track]) -> int:
        """How many of these faces in the rivers show at about their places."""
        corner = np.full(2, RIVER_REACH)
        finder = FaceFinder(self._reader, frame, mat, self.scale)
        faces = finder.find(-corner, corner, lambda _: True, [])
        found = [Sighting.of_face(face) for face in faces if face.is_tile]
        return sum(
            any(
                seen.name == k.name and span(seen.place, np.array(k.looks[-1].place)) < _OVERLAP_MM
                for seen in found
            )
            for k in tracks
        )

    def _match(
        self, t: float, sightings: list[Sighting], expected: list[Track], moved: bool
    ) -> tuple[list[Sighting], list[Track]]:
        """Pair sightings with tracks, best first; return what is left of each."""
        pairs = []
        for i, sighting in enumerate(sightings):
            for j, track in enumerate(expected):
                distance = span(sighting.place, track.place)
                if distance > _NUDGE_MM:
                    continue
                if sighting.name == track.name:
                    if distance < _SAME_TRACK_MM:
                        pairs.append((distance, i, j))
                    elif moved and not track.is_back:
                        # A poor reading is more likely wrong than a sign that tiles changed places.
                        poor = sighting.odds.max() < _CLEARLY_READ
                        pairs.append((distance + (2 * _NUDGE_MM if poor else 0), i, j))
                elif moved and distance < _SAME_TRACK_MM and _may_be_misread(track, sighting):
                    pairs.append((_NUDGE_MM + distance, i, j))  # A misreading, as a last resort.
        fresh, missing = dict(enumerate(sightings)), dict(enumerate(expected))
        for _, i, j in sorted(pairs):
            if i in fresh and j in missing:
                missing.pop(j).add(t, fresh.pop(i))
        return list(fresh.values()), list(missing.values())

    def _really_gone(
        self, finder: FaceFinder, missing: list[Track], sightings: list[Sighting]
    ) -> list[Track]:
        """The detector can miss a tile, so the classifier is asked about its place too."""
        faces = finder.name([(track.outline(self.scale), 0.0) for track in missing])
        gone = []
        for track, face in zip(missing, faces, strict=True):
            taken = any(span(track.place, other.place) < _OVERLAP_MM for other in sightings)
            if taken or face.name != track.name:
                gone.append(track)
            elif face.confidence >= _CLEARLY_READ and not track.is_back:
                track.add(finder.frame.t, Sighting.of_face(face))
        return gone

    def _begin(self, t: float, sighting: Sighting, background: Background) -> None:
        if any(
            span(track.place, sighting.place) < _SAME_TRACK_MM
            and (track.last_seen < moment(t) or track.name == sighting.name)
            for track in self.lying
        ):
            return  # It is a tile at the edge of this look, or one that has been found twice.
        middle = cells_around(sighting.place, 6)
        covered = float(background.covered_at[middle].min())
        grasped = bool(self._touches.near(sighting.place, _FINGERTIPS_MM, covered))
        since = last_bare(t, sighting.place, background, grasped)
        aside = np.abs(sighting.place).max() > RIVER_REACH
        earlier = [
            track
            for track in self.tracks
            if track.departure and span(track.place, sighting.place) < _SAME_TRACK_MM
        ]
        for track in reversed(earlier):
            # Resume the old track only if the tile was merely hidden. In a river, a called tile can
            # be replaced by another of its kind, but melds never leave.
            hidden = (aside and not track.is_back) or moment(since) < track.last_seen
            if track.name == sighting.name and hidden:
                track.came_back(t)
                track.add(t, sighting)
                return
        # This tile cannot have been here while another lay here that has since been pushed along.
        pushed_on = [
            seen.t
            for track in self.lying
            if track.last_seen == moment(t)
            for seen in track.report.path[:-1]
            if span(np.array(seen.place), sighting.place) < _OVERLAP_MM
        ]
        since = max([since, *pushed_on, *(track.last_seen for track in earlier)])
        as_it_was = float(self.plan.before_change[cells_around(sighting.place, 10)].max())
        uncovered = t < self._began + _FIRST_ARMS_S  # It may have lain there all along.
        if since < as_it_was - _LONG_HIDDEN_S and (aside or np.isinf(since)) and not uncovered:
            since = as_it_was  # A hand is laid open where it stood, so the mat never shows there.
        looked = self.plan.looked_at[middle].min() > -np.inf and not uncovered
        if np.isinf(since) and looked and self._touches.near(sighting.place, FINGERS_MM, covered):
            since = covered  # Glare hides the mat, but it was seen empty before the hand came.
        if not looked and sighting.name != BACK:  # Backs are often overlooked.
            since = max(since, self._seen_until)
        known = np.isfinite(since)
        came = arrival(sighting.place, since, t, background, self._touches) if known else None
        track = Track(observations.Track(next(self._ids), (sighting.as_look(t),), came))
        self.tracks.append(track)
        if not track.is_back:
            self.plan.ask(t + _SECOND_LOOK_S, cells_around(sighting.place, 6))

    def _join_slides(self, t: float) -> None:
        """Merge the two tracks of a pushed tile, which vanished just as it appeared nearby."""
        for old in [track for track in self.tracks if not track.is_back]:
            if old.departure is None or t > (window := old.departure.when).t + _REJOIN_S:
                continue
            candidates = [
                new
                for new in self.lying
                if (came := new.report.arrival)
                and new.name == old.name
                and new.report.first_seen > old.last_seen
                and came.when.earliest < window.latest + 0.3
                and abs(came.when.t - window.t) < 2
                and _could_slide(old, new)
            ]
            if candidates:
                new = min(candidates, key=lambda track: span(track.place, old.place))
                old.continue_as(new)
                self.tracks.remove(new)


def _may_be_misread(track: Track, sighting: Sighting) -> bool:
    """Whether a sighting with another name may still be of this track's tile.

    Glare on a pale mat passes for a white dragon, so a clear print in its place is a new tile.
    """
    is_printed_on = track.name == "P" and sighting.odds.max() >= _CLEARLY_READ
    return (sighting.name == BACK) == track.is_back and not is_printed_on


def _has_left_bare(track: Track, background: Background) -> bool:
    bare_at = background.bare_at[cells_around(track.place, 6)]
    return bool((bare_at > track.last_seen + 0.001).mean() > 0.6)


def _could_slide(old: Track, new: Track) -> bool:
    """Whether `new` could be `old`, slid along.

    A tile at right angles in the next river is more likely a second copy, discarded after the call.
    """
    across = abs(old.axis @ new.axis) < 0.5 and old.reach < RIVER_REACH
    return span(new.place, old.place) < (_NUDGE_MM if across else _REJOIN_MM)
