"""Draws what was seen over the picture it was seen in."""

from collections.abc import Sequence

import cv2
import numpy as np

from models import Array, Image
from referee import BACK
from vision.photo.reader import PhotoReading, tile_name
from vision.watcher import View

_SEAT_COLOURS = ((60, 60, 255), (255, 160, 0), (255, 0, 255), (0, 215, 255))
_FACE_COLOUR, _BACK_COLOUR, _TEXT_COLOUR = (0, 230, 0), (190, 190, 190), (255, 255, 255)


def annotate_photo(image: Image, reading: PhotoReading) -> Image:
    """Outline and name every tile; a line in the seat's colour joins each row of a river."""
    zoom = max(1.0, 1400 / max(image.shape[:2]))
    canvas = cv2.resize(image, None, None, zoom, zoom, cv2.INTER_CUBIC)
    colours = {}
    for seat, rows in reading.rivers.items():
        for row in rows:
            colours.update({id(face): _SEAT_COLOURS[seat] for face in row})
            _line(
                canvas, np.array([face.centre for face in row]) * zoom, _SEAT_COLOURS[seat], False
            )
    for face in reading.faces:
        _tile(canvas, face.quad * zoom, tile_name(face), colours.get(id(face), _FACE_COLOUR))
    return canvas


def annotate_frame(image: Image, view: View | None, captions: Sequence[str]) -> Image:
    canvas = image.copy()
    if view is not None:
        _line(canvas, view.corners, _TEXT_COLOUR, True)
        for name, outline in view.tiles:
            _tile(canvas, outline, name, _FACE_COLOUR)
        for seat, place in view.fingertips:
            cv2.circle(
                canvas, place.round().astype(int).tolist(), 9, _SEAT_COLOURS[seat], -1, cv2.LINE_AA
            )
    size = canvas.shape[0] / 1400
    for line, caption in enumerate(captions, 1):
        _label(canvas, caption, np.array([12, 44 * size * line]), size, _TEXT_COLOUR)
    return canvas


def _tile(canvas: Image, quad: Array, name: str, colour: tuple[int, ...]) -> None:
    _line(canvas, quad, _BACK_COLOUR if name == BACK else colour, True)
    if name != BACK:
        size = float(np.clip(np.ptp(quad[:, 0]) / 95, 0.35, 0.9))
        _label(canvas, name, quad.min(axis=0) + np.array([2, 26 * size]), size, colour)


def _line(canvas: Image, points: Array, colour: tuple[int, ...], closed: bool) -> None:
    cv2.polylines(canvas, [points.round().astype(np.int32)], closed, colour, 1, cv2.LINE_AA)


def _label(canvas: Image, text: str, corner: Array, size: float, colour: tuple[int, ...]) -> None:
    x, y = corner.round().astype(int).tolist()
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, size, 1)
    cv2.rectangle(canvas, (x - 1, y - height), (x + width, y + 2), (0, 0, 0), -1)
    cv2.putText(canvas, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, size, colour, 1, cv2.LINE_AA)
