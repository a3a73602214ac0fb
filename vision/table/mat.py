"""Finds the mat: the large, evenly coloured square with something else in its middle."""

from collections.abc import Iterator
from itertools import combinations, islice

import cv2
import numpy as np

from models import Array, Image
from vision.table.plan import Mat

_SEARCHED_PX = 540  # The shorter side of the picture that is searched.
_LEAST_SHARE = 0.015  # Of the picture.
_LEAST_MAT_SCORE, _CLEAR_SCORE, _AS_GOOD = 0.6, 0.88, 0.08
# Tolerances as (log brightness, colourfulness). The loose ones can take in the frame too.
_TOLERANCES = ((0.16, 0.035), (0.3, 0.05), (0.55, 0.09))
_SAME_MAT_COLOUR = np.array([0.25, 0.04, 0.04])


def find_mat(image: Image) -> Mat | None:
    """Find the mat, also in a picture that a recorder squeezed to half its width or height."""
    height, width = image.shape[:2]
    squeezes = [(1, 1)]
    if width < height:
        squeezes.append((2, 1))
    elif width > 2 * height:
        squeezes.append((1, 2))
    found = [each for squeeze in squeezes if (each := _find_square(image, np.array(squeeze)))]
    return max(found, key=lambda each: each[0])[1] if found else None


def _find_square(image: Image, squeeze: Array) -> tuple[float, Mat] | None:
    scale = squeeze * min(1.0, _SEARCHED_PX / (squeeze * image.shape[1::-1]).min())
    small = cv2.medianBlur(cv2.resize(image, None, None, scale[0], scale[1], cv2.INTER_AREA), 5)
    if min(small.shape[:2]) < 64:
        return None
    colours = brightness_and_hue(small)
    found: list[tuple[float, Array]] = []
    for region in _regions(colours):
        corners = _fit_corners(region)
        if corners is not None and (score := _score(region, corners, small)) > _LEAST_MAT_SCORE:
            found.append((score, corners))
            if score > _CLEAR_SCORE:
                break
    if not found:
        return None
    best = in_seat_order(_uncut(_likeliest(found), small.shape[1::-1]))
    return max(score for score, _ in found), Mat((best + 0.5) / scale)


def _likeliest(found: list[tuple[float, Array]]) -> Array:
    """The best square.

    If a nearly as good one lies just inside it, that is the mat in its frame.
    """
    found = sorted(found, key=lambda each: -each[0])
    top, best = found[0]
    for score, corners in found:
        size = Mat(corners).px_per_mm / Mat(best).px_per_mm
        apart = np.hypot(*(corners - best).mean(axis=0)) / np.hypot(*(best[0] - best[1]))
        if score > top - _AS_GOOD and 0.72 < size < 0.9 and apart < 0.05:
            return corners
    return best


def _on_edge(corners: Array, size: tuple[int, ...]) -> Array:
    """For each corner, whether it is on the picture's left, top, right and bottom edge."""
    return np.hstack([corners < 2, corners > np.array(size) - 3])


def _uncut(corners: Array, size: tuple[int, ...]) -> Array:
    """Extend a mat that the picture's edge cuts off, until it is square."""
    on_edge = _on_edge(corners, size)
    cuts = np.flatnonzero((on_edge & np.roll(on_edge, -1, axis=0)).any(axis=1))
    if len(cuts) != 1:
        return corners
    cut, kept = (np.roll(corners, -cuts[0], axis=0)[ends] for ends in ([0, 1], [3, 2]))
    stretch = np.hypot(*(kept[0] - kept[1])) / np.hypot(*(cut - kept).T).mean()
    return np.vstack([kept, kept + (cut - kept) * max(stretch, 1)])


def in_seat_order(corners: Array) -> Array:
    """Bottom-left, bottom-right, top-right, top-left, from corners in any order."""
    offsets = corners - corners.mean(axis=0)
    ring = corners[np.argsort(-np.arctan2(offsets[:, 1], offsets[:, 0]))]
    edges = np.roll(ring, -1, axis=0) - ring
    return np.roll(ring, -int(np.argmax(edges[:, 0] / np.hypot(*edges.T))), axis=0)


def brightness_and_hue(image: Image) -> Image:
    light = image.astype(np.float32) + 12  # The offset keeps noise in the dark from being colour.
    total = light.sum(axis=2, keepdims=True)
    return np.dstack([np.log(total), light[..., ::2] / total])


def common_colours(samples: Array, reach: Array) -> Iterator[tuple[Array, float]]:
    """Each colour that samples lie within `reach` of, and their share, commonest first."""
    seeds = samples[:: max(1, len(samples) // 150)]
    alike = (np.abs(seeds[:, None] - samples) < reach).all(axis=2)
    while alike.any():
        commonest = alike[alike.sum(axis=1).argmax()].copy()
        yield np.median(samples[commonest], axis=0), float(commonest.mean())
        alike[:, commonest] = False


def _regions(colours: Image) -> Iterator[Image]:
    """Patches of each common colour, at each tolerance."""
    height, width = colours.shape[:2]
    samples = colours[height // 6 : -height // 6 : 9, width // 6 : -width // 6 : 9].reshape(-1, 3)
    for colour, share in islice(common_colours(samples, _SAME_MAT_COLOUR), 5):
        if share < _LEAST_SHARE:
            return
        for brightness, hue in _TOLERANCES:
            reach = np.array([brightness, hue, hue])
            mask = cv2.inRange(colours, colour - reach, colour + reach)
            mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
            yield from _patches(mask)


def _patches(mask: Image) -> Iterator[Image]:
    """The largest part with its big neighbours, as an arm can cut a mat in two; then it alone."""
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=4)
    areas = stats[1:, cv2.CC_STAT_AREA]
    if count == 1 or areas.max() < _LEAST_SHARE * mask.size / 2:
        return
    largest = (labels == 1 + areas.argmax()).view(np.uint8)
    reach = int(0.35 * np.sqrt(areas.max())) * 2 + 1
    around = cv2.dilate(largest, np.ones((reach, reach), np.uint8)) > 0
    parts = [k for k in np.unique(labels[around]) if k and areas[k - 1] > areas.max() / 300]
    if len(parts) > 1:
        yield np.isin(labels, parts).view(np.uint8)
    yield largest


def _fit_corners(region: Image) -> Array | None:
    """Of the straight stretches of the outline, the four that enclose the region best."""
    contours, _ = cv2.findContours(region, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    points = np.concatenate(contours)[:, 0].astype(float)
    coarse = cv2.morphologyEx(region[::4, ::4].copy(), cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
    best, best_fit = None, 0.0
    for lines in combinations(_edges(points), 4):
        corners = _quadrilateral(np.array(lines))
        if corners is not None:
            inside = _filled(coarse.shape, corners / 4)
            # Gaps inside are tiles and arms, so they count for less than mat left outside.
            fit = np.sum(inside & coarse) - 0.3 * np.sum(inside > coarse)
            if fit > best_fit:
                best, best_fit = corners, fit
    return best


def _edges(points: Array) -> list[Array]:
    """Lines that the mat's edges may lie on.

    In play, arms and standing tiles hide most of an edge and have longer straight sides of their
    own. What is left of it lies on the outline's convex hull, unless a sleeve has the mat's colour.
    """
    pixels = points.astype(np.int32)
    hull = cv2.convexHull(pixels)
    rim = cv2.polylines(np.zeros(pixels.max(axis=0)[::-1] + 1, np.uint8), [hull], True, [1], 6)
    edges = list(islice(_straight_lines(points[rim[pixels[:, 1], pixels[:, 0]] > 0]), 5))
    middle = np.array([*hull[:, 0].mean(axis=0), 1])
    for line in islice(_straight_lines(points), 7):
        if not any(_is_same_line(line, edge, middle) for edge in edges):
            edges.append(line)
    return edges


def _is_same_line(a: Array, b: Array, middle: Array) -> bool:
    facing = a[:2] @ b[:2]
    return bool(abs(facing) > 0.9995 and abs(a @ middle - np.sign(facing) * (b @ middle)) < 3)


def _straight_lines(points: Array) -> Iterator[Array]:
    """Lines (a, b, c) with ax + by + c = 0, by random consensus, the longest first."""
    rng = np.random.default_rng(0)
    least = max(12, len(points) // 60)
    points = np.column_stack([points, np.ones(len(points))])
    while len(points) >= least:
        first = rng.integers(len(points), size=120)
        second = (first + rng.integers(least // 2, 6 * least, size=120)) % len(points)
        lines = np.cross(points[first], points[second])
        lines = lines[np.hypot(*lines[:, :2].T) > 0]
        lines /= np.hypot(*lines[:, :2].T)[:, None]
        if len(lines) == 0:
            return
        near = np.abs(points @ lines[(np.abs(lines @ points.T) < 2).sum(axis=1).argmax()]) < 3
        if near.sum() < least:
            return
        on_line = points[near, :2].astype(np.float32)
        dx, dy, x, y = cv2.fitLine(on_line, cv2.DIST_HUBER, 0, 0.01, 0.01)[:, 0]
        line = np.array([-dy, dx, dy * x - dx * y])
        yield line
        points = points[np.abs(points @ line) > 5]


def _quadrilateral(lines: Array) -> Array | None:
    """The corners where two pairs of roughly parallel lines cross, if they are roughly square."""
    parallel = np.abs(lines[:, :2] @ lines[:, :2].T)
    partner = 1 + int(parallel[0, 1:].argmax())
    c, d = (index for index in (1, 2, 3) if index != partner)
    if min(parallel[0, partner], parallel[c, d]) < 0.8 or parallel[0, c] > 0.5:
        return None
    crossings = np.cross(lines[[0, c, partner, d]], lines[[c, partner, d, 0]])
    if np.abs(crossings[:, 2]).min() < 0.5:
        return None
    corners: Array = crossings[:, :2] / crossings[:, 2:]
    sides = np.hypot(*(corners - np.roll(corners, 1, axis=0)).T)
    convex = cv2.isContourConvex(corners.astype(np.float32))
    return corners if convex and sides.min() > 0.62 * sides.max() else None


def _filled(shape: tuple[int, ...], corners: Array) -> Image:
    return cv2.fillConvexPoly(np.zeros(shape[:2], np.uint8), corners.round().astype(np.int32), [1])


def _score(region: Image, corners: Array, image: Image) -> float:
    """Near 1 for a well-filled square with an edge all round and a console in the middle."""
    middle = corners.mean(axis=0)
    rings = [_filled(region.shape, middle + (corners - middle) * k) for k in (0.16, 0.96, 1, 1.06)]
    console, most, whole, beyond = rings
    if not (console.any() and (whole > most).any()) or (beyond > whole).sum() < 0.06 * whole.sum():
        return 0.0  # The edge of the picture is no edge of a mat.
    if _on_edge(corners, region.shape[::-1]).sum(axis=1).max() > 1:
        return 0.0  # What fills a corner of the picture is the floor.
    filled = float(np.mean(region[most > console] > 0))
    edge = float(np.mean(region[whole > most] > 0) - np.mean(region[beyond > whole] > 0))
    busy = image[console > 0].std(axis=0).max() > 8
    large = min(1.0, 0.6 + 2 * float(whole.mean()))
    return min(1.0, filled / 0.6) * (0.45 + 0.55 * edge) * (1.0 if busy else 0.5) * large
