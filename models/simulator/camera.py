"""A pinhole camera over a table measured in millimetres.

The origin is the middle of the mat; x runs towards seat 1, y towards seat 0 and z up.
"""

from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Array


def turn(angle: float) -> Array:
    """The 2 x 2 matrix that rotates the table's plane, clockwise in the picture."""
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, -sin], [sin, cos]])


def seat_angle(seat: int) -> float:
    """The rotation from seat 0's view of the table to this seat's."""
    return -seat * np.pi / 2


def seen_from(seat: int, right: float, near: float) -> Array:
    """Table coordinates for a place `right` of the centre and `near` this seat, as they see it."""
    place: Array = turn(seat_angle(seat)) @ (right, near)
    return place


@dataclass(frozen=True)
class Camera:
    eye: Array
    matrix: Array  # 3 x 4, table to pixels.
    focal: float
    size: tuple[int, int]

    @classmethod
    def aimed(
        cls,
        target: Array,
        *,
        distance: float,
        px_per_mm: float,
        size: tuple[int, int],
        tilt: float = 0.0,
        bearing: float = 0.0,
        roll: float = 0.0,
        stretch: float = 1.0,
    ) -> "Camera":
        """A camera that looks at `target`, `tilt` radians from straight down.

        It leans towards seat 0's side, rotated by `bearing`. `stretch` undoes foreshortening, as
        rectifying a tilted picture does.
        """
        right = np.array([*turn(bearing)[:, 0], 0.0])
        near = np.array([*turn(bearing)[:, 1], 0.0])
        up = np.array([0.0, 0.0, 1.0])
        back = np.sin(tilt) * near + np.cos(tilt) * up
        axes = np.array([right, np.cos(tilt) * near - np.sin(tilt) * up, -back])
        eye = np.array([target[0], target[1], 0.0]) + distance * back
        focal = px_per_mm * distance
        lens = np.eye(3)
        lens[:2, :2] = turn(bearing + roll) @ np.diag([focal, focal * stretch])
        lens[:2, 2] = np.array(size) / 2
        return cls(eye, lens @ np.column_stack([axes, -axes @ eye]), focal, size)

    def zoomed(self, factor: int) -> "Camera":
        """The same view with more pixels, for drawing smooth edges."""
        return replace(
            self,
            matrix=np.diag([factor, factor, 1.0]) @ self.matrix,
            focal=self.focal * factor,
            size=(self.size[0] * factor, self.size[1] * factor),
        )

    def cropped(self, area: tuple[slice, slice]) -> "Camera":
        rows, columns = area
        shift = np.array([[1, 0, -columns.start], [0, 1, -rows.start], [0, 0, 1]])
        size = (columns.stop - columns.start, rows.stop - rows.start)
        return replace(self, matrix=shift @ self.matrix, size=size)

    def area_around(self, points: Array, margin: float) -> tuple[slice, slice] | None:
        """The part of the picture within `margin` millimetres of the points, if there is any."""
        pixels, pad = self.project(points), margin * self.px_per_mm(points[0])
        left, top = np.maximum(pixels.min(axis=0) - pad, 0).astype(int).tolist()
        right, bottom = np.minimum(pixels.max(axis=0) + pad, self.size).astype(int).tolist()
        return np.s_[top:bottom, left:right] if left < right and top < bottom else None

    def project(self, points: Array) -> Array:
        seen = points @ self.matrix[:, :3].T + self.matrix[:, 3]
        pixels: Array = seen[..., :2] / np.maximum(seen[..., 2:], 1.0)
        return pixels

    def px_per_mm(self, point: Array) -> float:
        return float(self.focal / max(self.matrix[2, :3] @ point + self.matrix[2, 3], 50.0))

    def plane(self, height: float = 0.0) -> Array:
        """The homography from a level plane to pixels."""
        last = self.matrix[:, 3] + height * self.matrix[:, 2]
        return np.column_stack([self.matrix[:, :2], last])
