"""Works out how the table in a photo is tilted, from its tiles all having one size."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from models import Array, Face
from vision.table.plan import TILE_LENGTH, TILE_WIDTH, transform

_LEAST_FACES = 5
_SIZE = np.log([TILE_WIDTH, TILE_LENGTH])
_TOLERANCE = 0.07  # Of a side's length. Standing tiles are far outside it, and so are ignored.
_BOUNDS = ([-1.3, -1.3, -1, -np.inf], [1.3, 1.3, 2, np.inf])  # Of the lean, and the log scale.


def fit_plane(faces: Sequence[Face], size: tuple[int, int]) -> Array:
    """The homography from pixels to millimetres on the table, turned as little as can be."""
    middle, unit = np.array(size) / 2, max(size)
    to_view = np.array([[1, 0, -middle[0]], [0, 1, -middle[1]], [0, 0, unit]]) / unit
    quads = transform(to_view, np.array([face.quad for face in faces]))
    # A blank face does not say which of its sides is the long one, so only its area counts.
    upright = np.array([face.name not in ("P", "back", "1p") for face in faces])

    def log_sides(lean: Array) -> Array:
        flat = transform(_untilt(lean), quads)
        across = (flat[:, 1] - flat[:, 0] + flat[:, 2] - flat[:, 3]) / 2
        down = (flat[:, 3] - flat[:, 0] + flat[:, 2] - flat[:, 1]) / 2
        sides: Array = np.log(np.linalg.norm([across, down], axis=2).T + 1e-9) - _SIZE
        return np.where(upright[:, None], sides, sides.mean(axis=1, keepdims=True))

    def errors(guess: Array) -> Array:
        # Most cameras are neither fisheyes nor telescopes, and few faces prove no tilt.
        priors = guess[:3] * (0.03, 0.03, 0.15)
        return np.concatenate([(log_sides(guess[:3]) + guess[3]).ravel(), priors])

    lean = np.zeros(3)
    if len(faces) >= _LEAST_FACES:
        starts = [
            np.array([x, y, 0.0]) for x, y in ((0, 0), (0, 0.9), (0, -0.9), (0.9, 0), (-0.9, 0))
        ]
        fits = [_descend(errors, np.append(s, -np.median(log_sides(s)))) for s in starts]
        lean = min(fits, key=lambda fit: _cost(errors(fit)))[:3]
    scale = np.exp(-np.median(log_sides(lean)))
    plane: Array = np.diag([scale, scale, 1]) @ _untilt(lean) @ to_view
    return plane


def lies_in(plane: Array, face: Face) -> bool:
    """Whether a face has the size and shape of a tile lying on the table."""
    quad = transform(plane, face.quad)
    short, long = sorted(np.hypot(*(quad[[1, 3]] - quad[0]).T))
    area = short * long / (TILE_WIDTH * TILE_LENGTH)
    return bool(0.64 < area < 1.6 and short > 0.7 * TILE_WIDTH and long < 1.45 * TILE_LENGTH)


def _cost(errors: Array) -> float:
    """Cauchy's loss, under which a face far outside the tolerance hardly pulls."""
    return float(np.log1p((errors / _TOLERANCE) ** 2).sum())


def _descend(errors: Callable[[Array], Array], guess: Array) -> Array:
    """The nearest minimum of the cost, by reweighted Levenberg-Marquardt steps."""
    now, damping = errors(guess), 0.01
    for _ in range(40):
        slopes = np.array([errors(guess + nudge) - now for nudge in np.eye(4) * 1e-6]) / 1e-6
        weighted = slopes / (1 + (now / _TOLERANCE) ** 2)
        step = np.linalg.solve(weighted @ slopes.T + damping * np.eye(4), weighted @ now)
        tried = np.clip(guess - step, *_BOUNDS)
        if np.abs(tried - guess).max() < 1e-4:
            break
        if _cost(then := errors(tried)) < _cost(now):
            guess, now, damping = tried, then, damping / 4
        else:
            damping *= 8
    return guess


def _untilt(lean: Array) -> Array:
    """Turn the camera to look straight down. `lean` is radians in x and y, and log focal length."""
    focal = 0.85 * np.exp(lean[2])
    rotation = cv2.Rodrigues(np.array([lean[1], -lean[0], 0.0]))[0]
    turned: Array = rotation @ np.diag([1, 1, focal])
    return turned
